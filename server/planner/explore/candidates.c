// The values of an attempt's variables. A literal may narrow them down, as `to in at.exits` does. Otherwise a
// variable of a large kind takes the entities that have been found so far, and each that is found later: what
// is in the places that have been reached, what is nearest on the map, and in the end all the rest.
#include "server/planner/explore/internal.h"

enum { PAGE = 16, FIRST_RADIUS = 8 };

typedef enum Narrowing { NOT_NARROWED, NARROWED_LOOSELY, NARROWED, NEEDS_BRANCHING } Narrowing;

typedef struct Narrower {
  Explorer *explorer;
  const Attempt *attempt;
  uint32_t variable;
  CellName open;
} Narrower;

static const Parameter *parameter_of(const Method *method, uint32_t variable) {
  bool is_parameter = method->action && variable <= method->action->is.parameters.count;
  return is_parameter ? &method->action->is.parameters.items[variable - 1] : NULL;
}

static Type type_of(const Method *method, uint32_t variable) {
  const Parameter *parameter = parameter_of(method, variable);
  return parameter ? parameter->type : loop_type(method->loop);
}

static bool is_one_of_nearest(Explorer *explorer, const Attempt *attempt, const Parameter *parameter,
                              Value value) {
  Values *scratch = &explorer->grounder.scratch;
  if (parameter->nearest->variables & attempt->method->variables & ~attempt->bound)
    return true;
  uint32_t first = scratch->count;
  push_nearest(&explorer->grounder, parameter, &attempt->binding);
  bool is_one = false;
  while (scratch->count > first)
    is_one |= scratch->items[--scratch->count] == value;
  return is_one;
}

bool bind_given(Explorer *explorer, Attempt *attempt, uint32_t variable, Value value) {
  const Parameter *parameter = parameter_of(attempt->method, variable);
  Type type = type_of(attempt->method, variable);
  bind_variable(&attempt->binding, variable, type.base, value);
  attempt->bound |= 1U << variable;
  if (type.base != TYPE_ENTITY)
    return !parameter || parameter_may_be(parameter, value);
  return symbol_is(&explorer->grounder, value, type.kind) &&
         (!parameter || !parameter->nearest || is_one_of_nearest(explorer, attempt, parameter, value));
}

static void try_candidate(Explorer *explorer, Attempt attempt, uint32_t variable, Value value) {
  Grounder *grounder = &explorer->grounder;
  const Method *method = attempt.method;
  if (!bind_given(explorer, &attempt, variable, value) ||
      (parameter_of(method, variable) && skips_absent(grounder->domain, method->action, variable) &&
       is_away(grounder, value)))
    return;
  if (attempt.binding.symbols >> variable & 1 && is_unborn(grounder, value))
    wait_for(explorer, &attempt,
             value_subgoal(explorer, open_cell(explorer, (CellName){.holder = value}, NULL), point_at(true)));
  else
    advance(explorer, attempt);
}

// Pops them from `scratch`.
static void try_candidates(Explorer *explorer, const Attempt *attempt, uint32_t variable, uint32_t first) {
  Values *scratch = &explorer->grounder.scratch;
  for (uint32_t i = first, end = scratch->count; i < end && !explorer->grounder.refusal; i++)
    try_candidate(explorer, *attempt, variable, scratch->items[i]);
  scratch->count = first;
}

static bool is_known(const Narrower *narrower, const Expr *expr) {
  return !(expr->variables & narrower->attempt->method->variables & ~narrower->attempt->bound);
}

static Narrowing read_operand(Narrower *narrower, const Expr *expr, Value *value) {
  if (!is_known(narrower, expr))
    return NOT_NARROWED;
  Reading reading = {narrower->explorer, .attempt = narrower->attempt};
  Interval bounds = read_bounds(&reading, expr);
  *value = bounds.least;
  narrower->open = is_open(reading.other) ? reading.other : reading.place;
  if (is_point(bounds))
    return expr->type.base == TYPE_ENTITY && is_unborn(&narrower->explorer->grounder, *value) ? NOT_NARROWED
                                                                                              : NARROWED;
  return is_open(narrower->open) ? NEEDS_BRANCHING : NOT_NARROWED;
}

static bool is_written(Explorer *explorer, const Field *field, const Kind *kind) {
  bool may_be_actor = symbol_is(&explorer->grounder, ACTOR_SYMBOL, kind);
  return mobility_of(explorer, field, kind) || (may_be_actor && mobility_of(explorer, field, NULL)) ||
         explorer->grounder.goal->counts_on.count;
}

// `x.field = e` and `e in x.field`. Where steps write the field, those who hold it now are only the first to
// try.
static Narrowing push_holders(Narrower *narrower, const Expr *cell, const Expr *held) {
  Explorer *explorer = narrower->explorer;
  const Field *field = cell->field;
  if (!expr_is_variable(cell->a, narrower->variable) || held->type.base != TYPE_ENTITY ||
      field->seen_by == SEEN_BY_ENGINE)
    return NOT_NARROWED;
  bool is_fixed = !is_written(explorer, field, type_of(narrower->attempt->method, narrower->variable).kind);
  Value symbol;
  Narrowing narrowing = read_operand(narrower, held, &symbol);
  if (narrowing != NARROWED || !symbol)
    return is_fixed && narrowing == NEEDS_BRANCHING ? NEEDS_BRANCHING : NOT_NARROWED;
  uint32_t first = explorer->grounder.scratch.count;
  explorer_push_list(explorer, (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY, symbol, .field = field});
  while (!is_fixed && explorer->grounder.scratch.count > first)
    find_entity(explorer, explorer->grounder.scratch.items[--explorer->grounder.scratch.count], 0);
  return is_fixed ? NARROWED_LOOSELY : NOT_NARROWED;
}

// `x in e.field`.
static Narrowing push_keys(Narrower *narrower, const Expr *cell) {
  Explorer *explorer = narrower->explorer;
  Value holder;
  Narrowing narrowing = read_operand(narrower, cell->a, &holder);
  if (narrowing != NARROWED || !symbol_is(&explorer->grounder, holder, cell->field->owner))
    return narrowing;
  const Kind *kind = holder == ACTOR_SYMBOL ? NULL : explorer->query.symbols.items[holder].kind;
  Direction movable = mobility_of(explorer, cell->field, kind);
  bool may_grow =
      (cell->field->shape == SHAPE_SET ? movable & UP : movable) || explorer->grounder.goal->counts_on.count;
  bool can_list = cell->field->key.base == TYPE_ENTITY || cell->field->key.base == TYPE_WORD;
  if (may_grow && (can_list || parameter_of(narrower->attempt->method, narrower->variable)))
    return NOT_NARROWED;
  explorer->has_gaps |= may_grow;
  explorer_push_list(explorer,
                     (WorldQuestion){ASK_KEYS, cell->field->key.base, holder, .field = cell->field});
  return movable ? NARROWED_LOOSELY : NARROWED;
}

static Narrowing push_equal(Narrower *narrower, const Expr *side, const Expr *other) {
  if (side->op == EXPR_FIELD && !side->b)
    return push_holders(narrower, side, other);
  Value value;
  Narrowing narrowing =
      expr_is_variable(side, narrower->variable) ? read_operand(narrower, other, &value) : NOT_NARROWED;
  if (narrowing == NARROWED)
    ARRAY_PUSH(narrower->explorer->grounder.scratch, value);
  return narrowing;
}

// Pushes on `scratch` the only values with which the condition can hold. With NARROWED, it holds for each.
static Narrowing push_narrowed(Narrower *narrower, const Expr *condition) {
  if (!(condition->variables >> narrower->variable & 1) || !condition->b)
    return NOT_NARROWED;
  if (condition->op == EXPR_FIELD && expr_is_variable(condition->b, narrower->variable))
    return push_keys(narrower, condition);
  if (condition->op == EXPR_FIELD)
    return condition->field->shape == SHAPE_SET ? push_holders(narrower, condition, condition->b)
                                                : NOT_NARROWED;
  if (condition->op == EXPR_EQUAL) {
    Narrowing first = push_equal(narrower, condition->a, condition->b);
    return first ? first : push_equal(narrower, condition->b, condition->a);
  }
  if (condition->op != EXPR_AND && condition->op != EXPR_OR)
    return NOT_NARROWED;
  Narrowing narrowing = push_narrowed(narrower, condition->a);
  if (narrowing != NEEDS_BRANCHING && (condition->op == EXPR_AND) == !narrowing)
    narrowing = push_narrowed(narrower, condition->b);
  return narrowing == NARROWED ? NARROWED_LOOSELY : narrowing;
}

static void push_newborn(Explorer *explorer, Type type) {
  Grounder *grounder = &explorer->grounder;
  EACH(spawner, grounder->domain->spawners) {
    const Kind *kind = spawner->effect->spawn->kind;
    if (type.base == TYPE_ENTITY && kind_is(kind, type.kind) && is_for_actor(grounder, spawner->action)) {
      Value symbol = ask(grounder, (WorldQuestion){ASK_NOTHING, TYPE_ENTITY, .key = unborn_entity(kind, 0)});
      ARRAY_PUSH(grounder->scratch, symbol);
    }
  }
}

static bool bind_by_literal(Explorer *explorer, Attempt attempt, uint32_t variable, uint32_t index,
                            bool may_go_by_place) {
  const Literal *literal = &attempt.method->literals.items[index];
  Values *scratch = &explorer->grounder.scratch;
  Narrower narrower = {explorer, &attempt, .variable = variable};
  uint32_t first = scratch->count;
  Narrowing narrowing = NOT_NARROWED;
  if (!literal->is_equal && !literal->value) {
    narrowing = push_narrowed(&narrower, literal->expr);
  } else if (literal->is_equal && literal->expr->op == EXPR_FIELD && !literal->expr->b &&
             literal->expr->type.base == TYPE_ENTITY) {
    Expr held = {.op = EXPR_CONSTANT, .value = literal->value, .type = literal->expr->type};
    narrowing = push_holders(&narrower, literal->expr, &held);
  }
  if (narrowing == NOT_NARROWED || narrowing == NEEDS_BRANCHING)
    scratch->count = first;
  if (narrowing == NOT_NARROWED ||
      (narrowing == NEEDS_BRANCHING && is_actors_place(narrower.open) && !may_go_by_place))
    return false;
  OpenCell *cell = narrowing == NEEDS_BRANCHING ? open_cell(explorer, narrower.open, &attempt.binding) : NULL;
  note_stall(&attempt, (Stall){.cell = cell, .literal = literal});
  if (cell) {
    branch_on(explorer, &attempt, cell);
    return true;
  }
  if (narrowing == NARROWED)
    attempt.met |= (uint64_t)1 << index;
  else
    push_newborn(explorer, type_of(attempt.method, variable));
  try_candidates(explorer, &attempt, variable, first);
  return true;
}

void find_entity(Explorer *explorer, Value symbol, int32_t cost) {
  if ((uint32_t)symbol >= explorer->is_found.count)
    ARRAY_RESIZE(explorer->is_found, explorer->query.symbols.count);
  if (!symbol || explorer->is_found.items[symbol] || is_unborn(&explorer->grounder, symbol))
    return;
  explorer->is_found.items[symbol] = true;
  ARRAY_PUSH(explorer->found, (FoundEntity){symbol, cost});
}

static void offer_to(Explorer *explorer, const OpenBinder *binder, FoundEntity finding) {
  if (!symbol_is(&explorer->grounder, finding.symbol, binder->kind))
    return;
  Attempt attempt = binder->attempt;
  attempt.cost = GREATER(attempt.cost, finding.cost);
  attempt.chosen |= 1U << binder->variable;
  try_candidate(explorer, attempt, binder->variable, finding.symbol);
}

static void drop_idle_binders(Explorer *explorer) {
  uint32_t kept = 0;
  EACH(binder, explorer->binders)
    if (is_wanted(explorer, (*binder)->attempt.method))
      explorer->binders.items[kept++] = *binder;
  explorer->binders.count = kept;
  spend(&explorer->grounder, kept / 8);
}

bool offer_found(Explorer *explorer) {
  if (explorer->offered == explorer->found.count)
    return false;
  drop_idle_binders(explorer);
  if (!explorer->binders.count)
    return false;
  FoundEntity finding = explorer->found.items[explorer->offered++];
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  const Value *contents =
      explorer_ask(explorer, (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY, finding.symbol, INT32_MAX, .field = at,
                                             .skips_absent = true});
  for (Value i = 1; i <= *contents; i++)
    find_entity(explorer, contents[i], finding.cost);
  // A binder that this opens has been given the entity already.
  for (uint32_t i = 0, end = explorer->binders.count; i < end; i++)
    offer_to(explorer, explorer->binders.items[i], finding);
  return true;
}

static void queue_stream(Explorer *explorer, MemberStream *stream) {
  stream->is_queued = true;
  enqueue_errand(explorer, STREAMING, stream->cost, stream);
}

static void open_stream(Explorer *explorer, MemberStream first) {
  uint64_t key = table_key(OF_STREAM, first.kind, pair_key(first.radius, first.cost));
  MemberStream *stream = table_get(explorer, key);
  if (!stream) {
    stream = arena_copy(&explorer->grounder.arena, &first, sizeof first);
    map_put(&explorer->table, key, (uintptr_t)stream);
  }
  if (!stream->is_queued)
    queue_stream(explorer, stream);
}

static bool stream_outwards(Explorer *explorer, MemberStream *stream) {
  Grounder *grounder = &explorer->grounder;
  uint32_t first = grounder->scratch.count;
  const Terrain *terrain = grounder->terms.terrain;
  int32_t tiles = radius_of(terrain, length_of_whole(terrain, stream->radius));
  explorer_push_list(explorer, (WorldQuestion){ASK_AROUND, TYPE_ENTITY, .key = tiles, .kind = stream->kind});
  for (uint32_t i = first; i < grounder->scratch.count; i++) {
    FoundEntity finding = {grounder->scratch.items[i],
                           straight_distance(explorer, grounder->scratch.items[i])};
    enqueue_errand(explorer, FINDING, finding.cost, arena_copy(&grounder->arena, &finding, sizeof finding));
  }
  grounder->scratch.count = first;
  spend(grounder, (uint32_t)(stream->radius * LESSER(stream->radius, 4096) / 256));
  stream->cost = stream->radius;
  stream->radius *= 2;
  return tiles < terrain->width + terrain->height;
}

static bool stream_page(Explorer *explorer, MemberStream *stream) {
  const Value *page = explorer_ask(
      explorer, (WorldQuestion){ASK_LATER, TYPE_ENTITY, stream->after, PAGE, .kind = stream->kind});
  for (Value i = 1; i <= *page; i++) {
    find_entity(explorer, page[i], 0);
    stream->after = page[i];
  }
  return *page == PAGE;
}

// One that has come to its end stays queued, so that it is not begun again.
void stream_members(Explorer *explorer, MemberStream *stream) {
  drop_idle_binders(explorer);
  stream->is_queued = false;
  EACH(binder, explorer->binders)
    stream->is_queued |= (*binder)->kind == stream->kind;
  if (stream->is_queued && (stream->radius ? stream_outwards : stream_page)(explorer, stream))
    queue_stream(explorer, stream);
}

static bool is_placed(const Domain *domain, const Kind *kind) {
  EACH(other, domain->world->schema->kinds)
    if (domain->kinds[(*other)->index].is_placed && kinds_overlap(*other, kind))
      return true;
  return false;
}

// Where nothing ties the members to places, or the cost turns on which is chosen, all of them come at once.
static void open_binder(Explorer *explorer, const Attempt *attempt, uint32_t variable, const Kind *kind) {
  Grounder *grounder = &explorer->grounder;
  const Action *action = attempt->method->action;
  bool is_priced = action && action->cost->variables >> variable & 1 && !action->destination;
  bool goes_by_place = !is_priced && is_placed(grounder->domain, kind);
  open_stream(explorer, (MemberStream){kind, .cost = goes_by_place ? LAST_COST : 0});
  if (goes_by_place && grounder->walks)
    open_stream(explorer, (MemberStream){kind, .radius = FIRST_RADIUS});
  if (goes_by_place) {
    const Field *at = schema_builtin(grounder->domain->world->schema, FIELD_AT);
    demand_cell(explorer, open_cell(explorer, (CellName){at, .holder = ACTOR_SYMBOL}, NULL), NULL);
  }
  OpenBinder *binder =
      arena_copy(&grounder->arena, &(OpenBinder){*attempt, variable, kind}, sizeof(OpenBinder));
  ARRAY_PUSH(explorer->binders, binder);
  spend(grounder, explorer->offered / 16);
  for (uint32_t i = 0; i < explorer->offered && !grounder->refusal; i++)
    offer_to(explorer, binder, explorer->found.items[i]);
}

static void bind_to_all(Explorer *explorer, const Attempt *attempt, uint32_t variable) {
  Grounder *grounder = &explorer->grounder;
  const Parameter *parameter = parameter_of(attempt->method, variable);
  Type type = type_of(attempt->method, variable);
  uint32_t first = grounder->scratch.count;
  if (parameter && parameter->nearest)
    push_nearest(grounder, parameter, &attempt->binding);
  else if (parameter && type.base == TYPE_POSITION)
    push_positions(grounder, attempt->method->action, &attempt->binding, attempt->bound);
  else if (type.base == TYPE_WORD || (parameter && type.base == TYPE_INT))
    push_every_value(grounder, type, parameter ? parameter->least : 0, parameter ? parameter->most : 0);
  else if (type.base != TYPE_ENTITY)
    explorer->has_gaps = true;
  else if (is_large_kind(grounder, type.kind))
    open_binder(explorer, attempt, variable, type.kind);
  else
    push_list(grounder, (WorldQuestion){ASK_MEMBERS, TYPE_ENTITY, .kind = type.kind}, true);
  push_newborn(explorer, type);
  scratch_make_distinct(grounder, first);
  try_candidates(explorer, attempt, variable, first);
}

// Positions come last, as the others may name them; so does a `nearest` that reads others.
static uint32_t next_unnarrowed(const Attempt *attempt) {
  const Method *method = attempt->method;
  uint32_t unbound = method->variables & ~attempt->bound;
  for (uint32_t left = unbound; left; left &= left - 1) {
    const Parameter *parameter = parameter_of(method, (uint32_t)__builtin_ctz(left));
    if (!parameter || (parameter->type.base != TYPE_POSITION &&
                       !(parameter->nearest && parameter->nearest->variables & unbound)))
      return (uint32_t)__builtin_ctz(left);
  }
  return (uint32_t)__builtin_ctz(unbound);
}

static bool bind_by_any_literal(Explorer *explorer, const Attempt *attempt, bool may_go_by_place) {
  const Method *method = attempt->method;
  for (uint32_t i = 0; i < method->literals.count; i++)
    for (uint32_t left = method->literals.items[i].expr->variables & method->variables & ~attempt->bound;
         left; left &= left - 1)
      if (bind_by_literal(explorer, *attempt, (uint32_t)__builtin_ctz(left), i, may_go_by_place))
        return true;
  return false;
}

// `x in at.exits` and `at.north = x` hold only in the places that refer to x.
bool wait_for_places(Explorer *explorer, const Attempt *attempt, const Literal *literal, OpenCell *place) {
  const Expr *expr = literal->expr;
  if (literal->is_equal || literal->value || !expr->b)
    return false;
  bool is_in_set = expr->op == EXPR_FIELD && expr->field->shape == SHAPE_SET;
  const Expr *const sides[] = {is_in_set ? expr : expr->a, expr->b, expr->a};
  uint32_t tries = is_in_set ? 1 : expr->op == EXPR_EQUAL ? 2 : 0;
  for (uint32_t i = 0; i < tries; i++) {
    const Expr *cell = sides[i];
    Value held;
    if (cell->op != EXPR_FIELD || (cell->b && !is_in_set) || cell->a->op != EXPR_FIELD ||
        cell->a->field != place->name.field || !expr_is_variable(cell->a->a, SELF) ||
        sides[i + 1]->type.base != TYPE_ENTITY || cell->field->seen_by == SEEN_BY_ENGINE ||
        is_written(explorer, cell->field, cell->field->owner) ||
        read_operand(&(Narrower){explorer, .attempt = attempt}, sides[i + 1], &held) != NARROWED || !held)
      continue;
    Values *scratch = &explorer->grounder.scratch;
    uint32_t first = scratch->count;
    demand_cell(explorer, place, attempt->method);
    explorer_push_list(explorer, (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY, held, .field = cell->field});
    for (uint32_t next = first, end = scratch->count; next < end; next++)
      wait_for(explorer, attempt, value_subgoal(explorer, place, point_at(scratch->items[next])));
    scratch->count = first;
    return true;
  }
  return false;
}

// Going through all the places that the actor can get to is the last resort.
void bind_next(Explorer *explorer, const Attempt *attempt) {
  if (bind_by_any_literal(explorer, attempt, false) || bind_by_any_literal(explorer, attempt, true))
    return;
  note_stall(attempt, (Stall){0});
  bind_to_all(explorer, attempt, next_unnarrowed(attempt));
}
