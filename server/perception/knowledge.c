// Conditions are judged in a three-valued logic after Kleene: a read that the player cannot make gives 0 and
// lowers the certainty, and `and` or `or` is certain again if one side is enough to decide it.
#include "server/perception/perception.h"

#include "proto/base/sort.h"
#include "server/perception/senses.h"
#include "server/space/space.h"

// The `at` of something out of sight. It cannot be anything that the player sees into.
enum { ELSEWHERE = STRANGER - 1 };

void knowledge_free(Knowledge *knowledge) {
  ARRAY_FREE(knowledge->near_misses);
  ARRAY_FREE(knowledge->seen);
  ARRAY_FREE(knowledge->mentioned);
}

// Reading through it keeps track of how certain the answer is.
static Knowledge *knowledge_behind(const View *view) {
  return (Knowledge *)view; // its first member
}

static const Pairs *perceived(const Knowledge *knowledge) {
  const State *state = knowledge->sim->state;
  return state_pairs(state, knowledge->player, schema_builtin(state->schema, FIELD_PERCEIVES));
}

static bool sees_all_map(const Knowledge *knowledge) {
  return state_builtin(knowledge->sim->state, knowledge->player, FIELD_SEES_ALL_MAP);
}

static bool stands_in_the_open(const Record *record) {
  return record->values[FIELD_POS] && !record_conceals(record);
}

Acquaintance knowledge_of(const Knowledge *knowledge, Entity entity) {
  const Record *record = state_record(knowledge->sim->state, entity);
  if (!record)
    return UNKNOWN;
  if (stands_in_the_open(record) && sees_all_map(knowledge))
    return IN_SIGHT;
  return (Acquaintance)pairs_get(perceived(knowledge), entity);
}

const Kind *knowledge_kind(const Knowledge *knowledge, const Record *record) {
  return record->id == knowledge->player ? record->kind : record->kind->seen_as;
}

bool knowledge_may_be(const Knowledge *knowledge, const Record *record, const Kind *kind) {
  const Kind *apparent = knowledge_kind(knowledge, record);
  return kind_is(apparent, kind) || (apparent == kind->seen_as && record->id != knowledge->player);
}

static void list_seen(const Knowledge *knowledge, Entities *out) {
  const State *state = knowledge->sim->state;
  EACH(cell, *perceived(knowledge))
    if (cell->value == IN_SIGHT && cell->key != WORLD_ENTITY && state_record(state, cell->key))
      ARRAY_PUSH(*out, cell->key);
  if (sees_all_map(knowledge))
    EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
      if (stands_in_the_open(record))
        ARRAY_PUSH(*out, record->id);
}

static void sort_by_distance(const Sim *sim, Value from, Entities *entities) {
  Numbers order = {0};
  Numbers spare = {0};
  EACH(entity, *entities)
    ARRAY_PUSH(order, pair_key(length_between(&sim->senses->terrain, from, space_tile_of(sim, *entity, NULL)),
                               *entity));
  numbers_sort_unique(&order, &spare);
  entities->count = 0;
  EACH(key, order)
    ARRAY_PUSH(*entities, (Entity)*key);
  ARRAY_FREE(order);
  ARRAY_FREE(spare);
}

const Entities *knowledge_seen(Knowledge *knowledge) {
  if (!knowledge->is_listed) {
    knowledge->is_listed = true;
    list_seen(knowledge, &knowledge->seen);
    Value here = space_tile_of(knowledge->sim, knowledge->player, NULL);
    if (here)
      sort_by_distance(knowledge->sim, here, &knowledge->seen);
  }
  knowledge->work += knowledge->seen.count;
  return &knowledge->seen;
}

// `unwanted` is sorted.
static void list_names(const Knowledge *knowledge, const Entities *unwanted, Entities *out) {
  uint32_t next = 0;
  EACH(cell, *perceived(knowledge)) {
    while (next < unwanted->count && unwanted->items[next] < cell->key)
      next++;
    bool is_wanted = next == unwanted->count || unwanted->items[next] != cell->key;
    if (is_wanted && cell->value == KNOWN_BY_NAME && state_record(knowledge->sim->state, cell->key))
      ARRAY_PUSH(*out, cell->key);
  }
}

void knowledge_list_names(const Knowledge *knowledge, Entities *out) {
  list_names(knowledge, &(Entities){0}, out);
}

const Entities *knowledge_mentioned(Knowledge *knowledge) {
  if (!knowledge->has_mentioned)
    list_names(knowledge, perception_nowhere(knowledge->sim), &knowledge->mentioned);
  knowledge->has_mentioned = true;
  return &knowledge->mentioned;
}

// Lowers the certainty, and gives the value that is then assumed.
static Value unknown(Knowledge *knowledge, Certainty certainty) {
  knowledge->certainty = GREATER(knowledge->certainty, certainty);
  return 0;
}

static bool is_in_sight(const Knowledge *knowledge, Entity entity) {
  return knowledge_of(knowledge, entity) == IN_SIGHT;
}

static bool sees_into(const Knowledge *knowledge, Entity holder) {
  const Sim *sim = knowledge->sim;
  return is_in_sight(knowledge, holder) &&
         (holder == knowledge->player || holder == state_builtin(sim->state, knowledge->player, FIELD_AT) ||
          !(senses_of(sim, state_record(sim->state, holder), NULL) & SENSE_CONCEALS));
}

static bool recalls(const Knowledge *knowledge, Entity deed) {
  return perception_recalls(knowledge->sim, knowledge->player, deed);
}

// A reference to what is hidden looks like none.
static Value as_shown(const Knowledge *knowledge, ValueType type, Value value) {
  bool is_hidden = type == TYPE_ENTITY && value != knowledge->player &&
                   state_builtin(knowledge->sim->state, value, FIELD_HIDDEN) && !recalls(knowledge, value);
  return is_hidden ? NONE : value;
}

// The holder's own field that the player is shown as this one, or NULL.
static const Field *readable_field(Knowledge *knowledge, Entity holder, const Field *field) {
  const Record *record = state_record(knowledge->sim->state, holder);
  bool is_own = holder == knowledge->player;
  bool is_public = field->seen_by == SEEN_BY_ALL && !kind_is_disguised(field->owner);
  if (!holder)
    return NULL;
  if (is_own ? field->seen_by == SEEN_BY_HOST : !is_public)
    unknown(knowledge, SECRET);
  else if (!is_in_sight(knowledge, holder) && !recalls(knowledge, holder) &&
           !(record && field->index == FIELD_TITLE))
    unknown(knowledge, field->index == FIELD_TITLE ? SECRET : ASSUMED);
  else if (kind_is(knowledge_kind(knowledge, record), field->owner))
    return kind_counterpart(record->kind, field);
  return NULL;
}

static Value read_cell(Scope *scope, const Expr *expr) {
  Knowledge *knowledge = knowledge_behind(scope->view);
  const State *state = knowledge->sim->state;
  Entity holder = evaluate(scope, expr->a);
  Value key = expr->b ? evaluate(scope, expr->b) : 0;
  if (expr->field->index == FIELD_AT && holder && !is_in_sight(knowledge, holder))
    return ELSEWHERE;
  const Field *field = readable_field(knowledge, holder, expr->field);
  if (!field)
    return 0;
  if (field->key.base == TYPE_ENTITY && key == ELSEWHERE)
    return unknown(knowledge, ASSUMED);
  if (field->key.base == TYPE_ENTITY && key == STRANGER)
    EACH(pair, *state_pairs(state, holder, field))
      ARRAY_PUSH(knowledge->near_misses, pair->key);
  return as_shown(knowledge, field->type.base, state_get(state, holder, field, key));
}

static bool are_same_entity(Knowledge *knowledge, Entity a, Entity b) {
  Entity lesser = LESSER(a, b);
  Entity greater = GREATER(a, b);
  if (greater < ELSEWHERE)
    return a == b;
  if (greater == STRANGER && lesser == STRANGER)
    return unknown(knowledge, SECRET);
  if (greater == STRANGER && lesser < ELSEWHERE)
    ARRAY_PUSH(knowledge->near_misses, lesser);
  else if (!sees_into(knowledge, lesser))
    unknown(knowledge, ASSUMED);
  return false;
}

typedef struct Judgement {
  bool holds;
  Certainty certainty;
} Judgement;

static Judgement judge(Scope *scope, const Expr *condition) {
  Knowledge *knowledge = knowledge_behind(scope->view);
  Certainty outer = knowledge->certainty;
  knowledge->certainty = CERTAIN;
  Judgement judgement = {.holds = evaluate(scope, condition)};
  judgement.certainty = knowledge->certainty;
  knowledge->certainty = outer;
  return judgement;
}

// `decisive` is the value with which one side settles it: false for `and`, true for `or`.
static bool join(Scope *scope, const Expr *expr, bool decisive) {
  Judgement a = judge(scope, expr->a);
  if (a.holds == decisive && a.certainty == CERTAIN)
    return decisive;
  Judgement b = judge(scope, expr->b);
  Certainty certainty = GREATER(a.certainty, b.certainty);
  if (a.holds == decisive)
    certainty = LESSER(certainty, a.certainty);
  if (b.holds == decisive)
    certainty = LESSER(certainty, b.certainty);
  unknown(knowledge_behind(scope->view), certainty);
  return a.holds == decisive || b.holds == decisive ? decisive : !decisive;
}

static bool is_of_kind(Knowledge *knowledge, Entity entity, const Kind *kind) {
  const Record *record = state_record(knowledge->sim->state, entity);
  if (entity && (!record || (kind_is_disguised(kind) && entity != knowledge->player)))
    return unknown(knowledge, SECRET);
  return record && kind_is(knowledge_kind(knowledge, record), kind);
}

static Entity nearest_seen(const Scope *outer, const Loop *loop) {
  Scope scope = *outer; // a walk that is left early leaves its traces
  for (Walk walk = walk_begin(&scope, loop); walk_next(&walk);)
    if (scope.variables[loop->variable] != scope.variables[SELF])
      return scope.variables[loop->variable];
  return NONE;
}

static Value answer_question(Scope *scope, const Expr *expr) {
  Knowledge *knowledge = knowledge_behind(scope->view);
  Value a = expr->a ? evaluate(scope, expr->a) : 0;
  switch (expr->op) {
  case EXPR_ENTITY:
    return knowledge_of(knowledge, scope_sim(scope)->named[expr->value])
               ? scope_sim(scope)->named[expr->value]
               : STRANGER;
  case EXPR_IS:
    return is_of_kind(knowledge, a, expr->kind);
  case EXPR_NEAREST:
    return nearest_seen(scope, expr->loop);
  case EXPR_TILE:
    return !a || is_in_sight(knowledge, a) ? space_tile_of(scope_sim(scope), a, NULL)
                                           : unknown(knowledge, ASSUMED);
  case EXPR_SEES:
    return a == knowledge->player ? is_in_sight(knowledge, evaluate(scope, expr->b))
                                  : unknown(knowledge, SECRET);
  default: // influence and who stands where, to which hidden entities add; and what is in anyone's mind
    return unknown(knowledge, SECRET);
  }
}

static bool intercept(Scope *scope, const Expr *expr, Value *out) {
  switch (expr->op) {
  case EXPR_FIELD:
    *out = read_cell(scope, expr);
    return true;
  case EXPR_AND:
  case EXPR_OR:
    *out = join(scope, expr, expr->op == EXPR_OR);
    return true;
  case EXPR_EQUAL:
  case EXPR_NOT_EQUAL: {
    if (expr->a->type.base != TYPE_ENTITY)
      return false;
    Entity a = evaluate(scope, expr->a);
    *out = are_same_entity(knowledge_behind(scope->view), a, evaluate(scope, expr->b)) ==
           (expr->op == EXPR_EQUAL);
    return true;
  }
  case EXPR_ENTITY:
  case EXPR_IS:
  case EXPR_NEAREST:
  case EXPR_TILE:
  case EXPR_INFLUENCE:
  case EXPR_OCCUPIED:
  case EXPR_SEES:
  case EXPR_BELIEVES:
  case EXPR_LEARNED_AT:
  case EXPR_SOURCE:
  case EXPR_HEEDS:
    *out = answer_question(scope, expr);
    return true;
  case EXPR_TRUTH:
    *out = evaluate(scope, expr->a);
    return true;
  default:
    return false;
  }
}

// Only those in sight.
static Entity known_member(const View *view, const Kind *kind, uint32_t *cursor, bool skips_absent) {
  (void)skips_absent; // they are not in sight
  Knowledge *knowledge = knowledge_behind(view);
  if (!*cursor) {
    unknown(knowledge, kind_is_disguised(kind) ? SECRET : ASSUMED);
    knowledge_seen(knowledge);
  }
  while (*cursor < knowledge->seen.count) {
    const Record *record = state_record(view->state, knowledge->seen.items[(*cursor)++]);
    if (kind_is(knowledge_kind(knowledge, record), kind))
      return record->id;
  }
  return NONE;
}

static Pair next_known_cell(const View *view, Entity holder, const Field *field, uint32_t *cursor) {
  Knowledge *knowledge = knowledge_behind(view);
  const Field *readable = readable_field(knowledge, holder, field);
  const Pairs *cells = state_pairs(view->state, readable ? holder : NONE, readable ? readable : field);
  while (*cursor < cells->count) {
    Pair cell = cells->items[(*cursor)++];
    if (as_shown(knowledge, field->key.base, cell.key) && as_shown(knowledge, field->type.base, cell.value))
      return cell;
  }
  return (Pair){0};
}

static void make_view(Knowledge *knowledge) {
  View *view = &knowledge->view;
  *view = knowledge->sim->truth;
  view->is_indexed = false;
  view->total = NULL;
  view->intercept = intercept;
  view->member = known_member;
  view->next_cell = next_known_cell;
}

Likelihood knowledge_judge(Knowledge *knowledge, Scope scope, const Expr *condition) {
  if (!knowledge->view.state)
    make_view(knowledge);
  scope.view = &knowledge->view;
  knowledge->work++;
  Judgement judgement = judge(&scope, condition);
  if (judgement.holds || judgement.certainty == SECRET)
    return LIKELY;
  return judgement.certainty == ASSUMED ? DOUBTFUL : IMPOSSIBLE;
}
