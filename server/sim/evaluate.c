#include "server/sim/evaluate.h"

#include "server/sim/aggregates.h"
#include "server/sim/knowledge.h"
#include "server/sim/perception.h"
#include "server/sim/presence.h"
#include "server/sim/space.h"

enum { CROWD = 32 };

Scope scope_of(const Sim *sim, Entity self, const Value *arguments, uint32_t count) {
  Scope scope = {.sim = sim, .variables = {self}};
  for (uint32_t i = 0; i < count; i++)
    scope.variables[i + 1] = arguments[i];
  return scope;
}

// Saves a call for the leaves, which are most of every tree.
static inline Value operand(Scope *scope, const Expr *expr) {
  if (expr->op == EXPR_VARIABLE)
    return scope->variables[expr->value];
  return expr->op == EXPR_CONSTANT ? expr->value : evaluate(scope, expr);
}

// The entity whose field an EXPR_FIELD reads. Its removal announces its fields too.
static inline Entity field_holder(Scope *scope, const Expr *expr) {
  const Expr *holder = expr->a;
  Entity entity = holder->op == EXPR_ENTITY ? scope->sim->named[holder->value] : operand(scope, holder);
  if (scope->reads && entity) {
    bool in_crowd = holder->op == EXPR_VARIABLE && scope->in_crowd >> holder->value & 1;
    reads_add(scope->reads, field_topic(expr->field, in_crowd ? NONE : entity));
  }
  return entity;
}

static bool is_reference_of(const Expr *expr, uint8_t variable) {
  return expr->op == EXPR_FIELD && !expr->b && expr->field->type.base == TYPE_ENTITY &&
         expr->field->seen_by != SEEN_BY_ENGINE && expr_is_variable(expr->a, variable);
}

static bool narrow_to_referrers(Walk *walk, const Expr *reference, const Expr *target) {
  uint8_t variable = walk->loop->variable;
  if (!is_reference_of(reference, variable) || target->variables >> variable & 1)
    return false;
  Entity entity = operand(walk->scope, target);
  if (!entity)
    return false;
  walk->referrers = referrers_through(walk->scope->sim, entity, reference->field);
  walk->absent = referrers_absent(walk->scope->sim, entity, reference->field);
  reads_add(walk->scope->reads, topic_of(CHANNEL_REFERRERS, entity));
  return true;
}

static bool narrow(Walk *walk, const Expr *filter) {
  if (!filter)
    return false;
  if (filter->op == EXPR_AND)
    return narrow(walk, filter->a) || narrow(walk, filter->b);
  if (filter->op == EXPR_EQUAL)
    walk->by_referrers =
        narrow_to_referrers(walk, filter->a, filter->b) || narrow_to_referrers(walk, filter->b, filter->a);
  else if (state_count(walk->scope->sim->state, walk->loop->kind) > CROWD)
    walk->by_map = nearby_begin(&walk->nearby, walk->scope, walk->loop, filter);
  return walk->by_referrers || walk->by_map;
}

Walk walk_begin(Scope *scope, const Loop *loop) {
  return walk_begin_for(scope, loop, NULL);
}

Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted) {
  Walk walk = {.scope = scope, .loop = loop, .outer_salt = scope->salt};
  const State *state = scope->sim->state;
  scope->in_crowd &= ~(1U << loop->variable);
  if (scope->knowledge) {
    knowledge_begin_walk(&walk);
    return walk;
  }
  if (!loop->kind) {
    walk.pairs = state_pairs(state, field_holder(scope, loop->set), loop->set->field);
    return walk;
  }
  if (!narrow(&walk, loop->filter) && !narrow(&walk, wanted)) {
    reads_add(scope->reads, topic_of(CHANNEL_MEMBERS, loop->kind->index));
    scope->in_crowd |= (uint32_t)(state_count(state, loop->kind) > CROWD) << loop->variable;
  }
  if (rules_out_away(loop->filter, loop->variable) || rules_out_away(wanted, loop->variable))
    walk_skip_absent(&walk);
  return walk;
}

// The map and the referrers tell of a player's return by themselves.
void walk_skip_absent(Walk *walk) {
  const Kind *kind = walk->loop->kind;
  walk->skips_absent = kind && kind_has_players(walk->scope->sim->world->schema, kind);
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
  const State *state = walk->scope->sim->state;
  if (walk->scope->knowledge)
    return knowledge_next_member(walk);
  if (walk->pairs)
    return walk->cursor < walk->pairs->count ? walk->pairs->items[walk->cursor++].key : NONE;
  if (walk->by_map)
    return nearby_next(&walk->nearby, walk->scope->sim, walk->loop->kind);
  if (!walk->by_referrers) {
    const Record *record = walk->skips_absent
                               ? presence_next_member(walk->scope->sim, walk->loop->kind, &walk->cursor)
                               : state_next_member(state, walk->loop->kind, &walk->cursor);
    return record ? record->id : NONE;
  }
  for (Entity entity; (entity = next_referrer(walk));)
    if (kind_is(state_remains(state, entity)->kind, walk->loop->kind))
      return entity;
  return NONE;
}

static void walk_end(Walk *walk) {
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

static Value aggregate(Scope *scope, const Expr *expr) {
  const Loop *loop = expr->loop;
  bool is_of_whole_kind = loop->kind && !scope->knowledge;
  if (expr->op == EXPR_SUM && is_of_whole_kind && !loop->filter && expr->a->op == EXPR_CONSTANT) {
    reads_add(scope->reads, topic_of(CHANNEL_MEMBERS, loop->kind->index));
    return operator_apply(EXPR_MULTIPLY, state_count(scope->sim->state, loop->kind), expr->a->value);
  }
  Value kept;
  if (is_of_whole_kind && aggregates_lookup(scope, expr, &kept))
    return kept;
  int64_t sum = 0;
  for (Walk walk = walk_begin_for(scope, loop, expr->op == EXPR_ANY ? expr->a : NULL); walk_next(&walk);) {
    Value value = operand(scope, expr->a);
    if (expr->op == (value ? EXPR_ANY : EXPR_ALL)) {
      walk_end(&walk);
      return value != 0;
    }
    sum += value;
  }
  return expr->op == EXPR_SUM ? value_saturate(sum) : expr->op == EXPR_ALL;
}

static Value random_below(Scope *scope, const Expr *expr) {
  Value limit = operand(scope, expr->a);
  if (scope->planning)
    return GREATER(limit, 0) / 2;
  return sim_random(scope->sim, scope->variables[SELF], pair_key(expr->value, (int32_t)scope->salt), limit);
}

static Value compare_texts(Scope *scope, const Expr *expr, Value a, Value b) {
  const Text *texts = scope->sim->state->texts.all.items;
  return operator_apply(expr->op, texts[a].hash == texts[b].hash, true);
}

static Value existing(Scope *scope, Entity entity) {
  if (entity)
    reads_add(scope->reads, topic_of(CHANNEL_EXISTENCE, entity));
  return entity;
}

// Those that ask another part of the simulation.
static Value evaluate_question(Scope *scope, const Expr *expr) {
  const Sim *sim = scope->sim;
  Value a = expr->a ? operand(scope, expr->a) : 0;
  switch (expr->op) {
  case EXPR_ENTITY:
    return existing(scope, sim->named[expr->value]);
  case EXPR_IS:
    return state_record(sim->state, a) && kind_is(state_record(sim->state, a)->kind, expr->kind);
  case EXPR_TICK:
    reads_add(scope->reads, topic_of(CHANNEL_TICK, 0));
    return GREATER(sim->tick, 0);
  case EXPR_NEAREST:
    return space_nearest(scope, (NearestQuery){.loop = expr->loop, .within = INT32_MAX});
  case EXPR_TILE:
    return space_tile_of(sim, a, scope->reads);
  case EXPR_DISTANCE:
    return space_distance(a, operand(scope, expr->b));
  case EXPR_INFLUENCE:
    return space_influence(sim, (uint32_t)expr->value, a, scope->reads);
  case EXPR_OCCUPIED:
    return space_occupied(sim, expr->kind, a, scope->reads);
  case EXPR_SEES:
    return perception_sees(sim, a, operand(scope, expr->b), scope->reads);
  default:
    return NONE;
  }
}

Value evaluate(Scope *scope, const Expr *expr) {
  Value known;
  if (scope->knowledge && knowledge_evaluate(scope, expr, &known))
    return known;
  switch (expr->op) {
  case EXPR_CONSTANT:
    return expr->value;
  case EXPR_VARIABLE:
    return scope->variables[expr->value];
  case EXPR_FIELD: {
    Entity entity = field_holder(scope, expr);
    return state_get(scope->sim->state, entity, expr->field, expr->b ? operand(scope, expr->b) : 0);
  }
  case EXPR_AND:
    return evaluate(scope, expr->a) && evaluate(scope, expr->b);
  case EXPR_OR:
    return evaluate(scope, expr->a) || evaluate(scope, expr->b);
  case EXPR_IF:
    return evaluate(scope, evaluate(scope, expr->a) ? expr->b : expr->c);
  case EXPR_ALL:
  case EXPR_ANY:
  case EXPR_SUM:
    return aggregate(scope, expr);
  case EXPR_RANDOM:
    return random_below(scope, expr);
  default:
    break;
  }
  if (!operator_is_pure(expr->op))
    return evaluate_question(scope, expr);
  Value a = operand(scope, expr->a);
  Value b = expr->b ? operand(scope, expr->b) : 0;
  return expr->a->type.base == TYPE_TEXT ? compare_texts(scope, expr, a, b) : operator_apply(expr->op, a, b);
}

const Condition *first_unmet(Scope *scope, Conditions conditions) {
  EACH(condition, conditions)
    if (!evaluate(scope, condition->expr))
      return condition;
  return NULL;
}
