// Loops. As a query planner picks an index, a walk looks in its filter for a part that narrows the members:
// `x.field = e` is answered from the referrers of e, and a bound on `distance` or a `sees` from the map. The
// whole filter is still checked for each, so narrowing changes no result.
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
  walk->referrers = view->referrers(view, entity, reference->field, false);
  walk->absent = view->referrers(view, entity, reference->field, true);
  reads_add(walk->scope->reads, topic_of(CHANNEL_REFERRERS, entity));
  return true;
}

static bool narrow(Walk *walk, const Expr *filter) {
  const View *view = walk->scope->view;
  if (!filter || !view->is_indexed)
    return false;
  if (filter->op == EXPR_AND)
    return narrow(walk, filter->a) || narrow(walk, filter->b);
  if (filter->op == EXPR_EQUAL)
    walk->by_referrers =
        narrow_to_referrers(walk, filter->a, filter->b) || narrow_to_referrers(walk, filter->b, filter->a);
  else if (view_count(view, walk->loop->kind) > CROWD)
    walk->by_map = view->begin_nearby(&walk->nearby, walk->scope, walk->loop, filter);
  return walk->by_referrers || walk->by_map;
}

Walk walk_begin(Scope *scope, const Loop *loop) {
  return walk_begin_for(scope, loop, NULL);
}

Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted) {
  assert(loop->variable > SELF && loop->variable < MAX_VARIABLES && !loop->kind != !loop->set);
  Walk walk = {.scope = scope, .loop = loop, .outer_salt = scope->salt};
  scope->in_crowd &= ~(1U << loop->variable);
  if (!loop->kind) {
    walk.pairs = view_cells(scope->view, evaluate_holder(scope, loop->set), loop->set->field);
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
  if (walk->skips_absent && !walk->by_referrers && !walk->by_map)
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
static Value next_member(Walk *walk) {
  const View *view = walk->scope->view;
  if (walk->pairs)
    return walk->cursor < walk->pairs->count ? walk->pairs->items[walk->cursor++].key : NONE;
  if (walk->by_map)
    return view->next_nearby(view, &walk->nearby, walk->loop->kind);
  if (!walk->by_referrers)
    return view->member(view, walk->loop->kind, &walk->cursor, walk->skips_absent);
  for (Entity entity; (entity = next_referrer(walk));)
    if (kind_is(state_remains(view->state, entity)->kind, walk->loop->kind))
      return entity;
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
