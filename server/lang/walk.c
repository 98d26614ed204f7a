// Loops. As a query planner picks an index, a walk looks in its filter for a part that narrows the members:
// `x.field = e` is answered from the referrers of e, `x in e.set` from that set, and a bound on `distance` or
// a `sees` from the map. The whole filter is still checked for each, so narrowing changes no result.
#include "server/lang/evaluate.h"

enum { CROWD = 32 };

static bool is_reference_of(const Expr *expr, uint8_t variable) {
  return expr->op == EXPR_FIELD && !expr->b && expr->field->type.base == TYPE_ENTITY &&
         expr->field->seen_by != SEEN_BY_ENGINE && expr_is_variable(expr->a, variable);
}

static bool narrow_to_referrers(Walk *walk, const Expr *reference, const Expr *target) {
  const View *view = walk->scope->view;
  uint8_t variable = walk->loop->variable;
  if (!is_reference_of(reference, variable) || target->variables >> variable & 1)
    return false;
  Entity entity = evaluate_operand(walk->scope, target);
  if (!entity)
    return false;
  reads_add(walk->scope->reads, topic_of(CHANNEL_REFERRERS, entity));
  if (view_believes(view, reference->field)) {
    walk->method = BY_BELIEFS;
    walk->field = reference->field;
    walk->holder = entity;
    return true;
  }
  walk->method = BY_REFERRERS;
  walk->referrers = view->referrers(view, entity, reference->field, false);
  walk->absent = view->referrers(view, entity, reference->field, true);
  return true;
}

static void take_from_set(Walk *walk, const Expr *set) {
  walk->method = BY_SET;
  walk->field = set->field;
  walk->holder = evaluate_holder(walk->scope, set, 0);
}

static bool is_membership(const Expr *expr, uint8_t variable) {
  return expr->op == EXPR_FIELD && expr->field->shape == SHAPE_SET && expr_is_variable(expr->b, variable) &&
         !(expr->a->variables >> variable & 1);
}

static bool narrow(Walk *walk, const Expr *filter) {
  const View *view = walk->scope->view;
  if (!filter || !view->is_indexed)
    return false;
  if (filter->op == EXPR_AND)
    return narrow(walk, filter->a) || narrow(walk, filter->b);
  if (filter->op == EXPR_EQUAL)
    return narrow_to_referrers(walk, filter->a, filter->b) || narrow_to_referrers(walk, filter->b, filter->a);
  if (is_membership(filter, walk->loop->variable))
    take_from_set(walk, filter);
  else if (view_count(view, walk->loop->kind) > CROWD &&
           view->begin_nearby(&walk->nearby, walk->scope, walk->loop, filter))
    walk->method = BY_MAP;
  return walk->method != BY_KIND;
}

Walk walk_begin(Scope *scope, const Loop *loop) {
  return walk_begin_for(scope, loop, NULL);
}

Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted) {
  assert(loop->variable > SELF && loop->variable < MAX_VARIABLES && !loop->kind != !loop->set);
  Walk walk = {.scope = scope, .loop = loop, .outer_salt = scope->salt};
  scope->in_crowd &= ~(1U << loop->variable);
  if (!loop->kind) {
    take_from_set(&walk, loop->set);
    return walk;
  }
  if (!narrow(&walk, loop->filter) && !narrow(&walk, wanted)) {
    reads_add(scope->reads, topic_of(CHANNEL_MEMBERS, loop->kind->index));
    scope->in_crowd |= (uint32_t)(view_count(scope->view, loop->kind) > CROWD) << loop->variable;
  }
  if (expr_rules_out(loop->filter, loop->variable, FIELD_AWAY) ||
      expr_rules_out(wanted, loop->variable, FIELD_AWAY))
    walk_skip_absent(&walk);
  return walk;
}

// The map and the referrers tell of a player's return by themselves.
void walk_skip_absent(Walk *walk) {
  const Kind *kind = walk->loop->kind;
  walk->skips_absent = kind && kind_has_players(walk->scope->view->state->schema, kind);
  walk->absent.count = 0;
  if (walk->skips_absent && walk->method == BY_KIND)
    reads_add(walk->scope->reads, topic_of(FIELD_AWAY, NONE));
}

static Entity next_referrer(Walk *walk) {
  ReferrerList *list = &walk->referrers;
  if (walk->absent.count && (!list->count || walk->absent.items->entity < list->items->entity))
    list = &walk->absent;
  if (!list->count)
    return NONE;
  list->count--;
  return (list->items++)->entity;
}

// NONE after the last.
static Value next_candidate(Walk *walk) {
  const View *view = walk->scope->view;
  switch ((WalkMethod)walk->method) {
  case BY_SET:
    return view_next_cell(view, walk->holder, walk->field, &walk->cursor).key;
  case BY_REFERRERS:
    return next_referrer(walk);
  case BY_BELIEFS:
    walk->cursor = (uint32_t)view->next_holder(view, walk->holder, walk->field, (Entity)walk->cursor,
                                               walk->scope->reads);
    return (Entity)walk->cursor;
  case BY_MAP:
    return view->next_nearby(view, &walk->nearby, walk->loop->kind);
  case BY_KIND:
    break;
  }
  return view->member(view, walk->loop->kind, &walk->cursor, walk->skips_absent);
}

// The kind and the map give only members.
static Value next_member(Walk *walk) {
  const Kind *kind = walk->method == BY_KIND || walk->method == BY_MAP ? NULL : walk->loop->kind;
  for (Value member; (member = next_candidate(walk));) {
    const Record *record = kind ? state_remains(walk->scope->view->state, member) : NULL;
    if (!kind || (record && kind_is(record->kind, kind)))
      return member;
  }
  return NONE;
}

void walk_end(Walk *walk) {
  walk->scope->salt = walk->outer_salt;
  walk->scope->in_crowd &= ~(1U << walk->loop->variable);
}

bool walk_next(Walk *walk) {
  Scope *scope = walk->scope;
  for (Value member; (member = next_member(walk));) {
    scope->variables[walk->loop->variable] = member;
    scope->salt = (walk->outer_salt + (uint32_t)member) * 0x9E3779B1U; // each member draws its own numbers
    if (!walk->loop->filter || evaluate(scope, walk->loop->filter))
      return true;
  }
  walk_end(walk);
  return false;
}
