// Takes an attempt one move further: it waits for a subgoal, branches on a cell, binds a variable or is
// complete.
#include "server/planner/explore/internal.h"

// What to do about a literal that is not yet decided, the most telling first.
typedef enum Approach {
  WAIT_FOR_VALUE,     // it asks for one value of one cell
  WAIT_FOR_CONDITION, // it has nothing to do with the rest of the attempt
  BRANCH_ON_CELL,
  BRANCH_ON_PLACE, // only once all variables are bound, as binding them may fix the place
  NO_APPROACH,
} Approach;

typedef struct NextMove {
  Approach approach;
  uint32_t literal;
  CellName cell;
  Value value;
  bool uses_support;
} NextMove;

void note_stall(const Attempt *attempt, Stall stall) {
  Method *method = attempt->method;
  stall.progress = 1U + (stall.subgoal != NULL) +
                   2 * (attempt->parts_met + attempt->has_way + (uint32_t)__builtin_popcountll(attempt->met) +
                        (uint32_t)__builtin_popcount(attempt->bound));
  if (stall.progress <= method->stall.progress)
    return;
  method->stall = stall;
  method->stall.unmet.action = method->action;
  method->stall.unmet.binding = attempt->binding;
  method->stall.unmet.bound = attempt->bound;
  if (stall.literal)
    method->stall.unmet.need.source = stall.literal->source;
}

static bool may_hold(const Literal *literal, Interval value) {
  bool includes = value.least <= literal->value && literal->value <= value.most;
  return literal->is_equal ? includes : !(includes && is_point(value));
}

static bool must_hold(const Literal *literal, Interval value) {
  return !may_hold(&(Literal){.value = literal->value, .is_equal = !literal->is_equal}, value);
}

// Whether the expression is an open cell that holds a name or a flag, and nothing but that.
static bool is_just_a_cell(Explorer *explorer, const Attempt *attempt, const Expr *expr, CellName *name) {
  if (expr->op != EXPR_FIELD || type_is_numeric(expr->type.base))
    return false;
  Reading reading = {explorer, .attempt = attempt};
  read_bounds(&reading, expr);
  *name = reading.last;
  return is_open(*name) && name->field;
}

static bool equals_point(Explorer *explorer, const Attempt *attempt, const Expr *cell, const Expr *other,
                         NextMove *move) {
  if (!is_just_a_cell(explorer, attempt, cell, &move->cell))
    return false;
  Interval value = read_bounds(&(Reading){explorer, .attempt = attempt}, other);
  move->value = value.least;
  return is_point(value);
}

static bool is_equation(const Literal *literal) {
  return !literal->value && literal->expr->op == (literal->is_equal ? EXPR_NOT_EQUAL : EXPR_EQUAL);
}

static bool asks_for_one_value(Explorer *explorer, const Attempt *attempt, const Literal *literal,
                               NextMove *move) {
  const Expr *expr = literal->expr;
  move->value = literal->is_equal ? literal->value : !literal->value;
  bool is_one = is_equation(literal) ? equals_point(explorer, attempt, expr->a, expr->b, move) ||
                                           equals_point(explorer, attempt, expr->b, expr->a, move)
                                     : (literal->is_equal || expr->type.base == TYPE_BOOL) &&
                                           is_just_a_cell(explorer, attempt, expr, &move->cell);
  // A reference also becomes none when what it refers to is removed.
  return is_one &&
         (move->value || move->cell.field->type.base != TYPE_ENTITY || !explorer->grounder.removers.count);
}

static bool reads_own(const Expr *expr, const Field *field) {
  if (!expr)
    return false;
  return (expr->op == EXPR_FIELD && expr->field == field && expr_is_variable(expr->a, SELF)) ||
         reads_own(expr->a, field) || reads_own(expr->b, field) || reads_own(expr->c, field);
}

// Whether other parts of the attempt have to agree with this literal on where the actor is.
static bool shares_place(const Attempt *attempt, uint32_t index, const Field *field) {
  const Method *method = attempt->method;
  for (uint32_t i = 0; i < method->literals.count; i++)
    if (i != index && !(attempt->met >> i & 1) && reads_own(method->literals.items[i].expr, field))
      return true;
  return method->writer && !method->subgoal && reads_own(method->writer->effect->value, field);
}

static NextMove approach_to(Explorer *explorer, const Attempt *attempt, uint32_t index,
                            const Reading *reading) {
  const Literal *literal = &attempt->method->literals.items[index];
  NextMove move = {WAIT_FOR_VALUE, index, .uses_support = reading->uses_support};
  if (asks_for_one_value(explorer, attempt, literal, &move))
    return move;
  const Field *other = reading->other.field;
  bool compares_references = is_equation(literal) && other && other->type.base == TYPE_ENTITY;
  move.cell = is_open(reading->other) ? reading->other : reading->place;
  if (attempt->method->is_atom || compares_references) {
    move.approach = BRANCH_ON_CELL;
  } else if (is_open(reading->place) && shares_place(attempt, index, reading->place.field)) {
    move.approach = BRANCH_ON_PLACE;
    move.cell = reading->place;
  } else {
    move.approach = WAIT_FOR_CONDITION;
  }
  return move;
}

typedef struct NameFinder {
  Explorer *explorer;
  const Attempt *attempt;
  uint32_t unbound;
} NameFinder;

static bool note_named(const Expr *expr, void *context) {
  NameFinder *finder = context;
  Explorer *explorer = finder->explorer;
  if (operator_has(expr->op, OP_LOOPS))
    finder->unbound |= 1U << expr->loop->variable;
  if (expr->type.base != TYPE_ENTITY || expr->variables & finder->unbound)
    return true;
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  WorldQuestion question = {ASK_VALUE, TYPE_ENTITY, .expr = expr, .binding = &finder->attempt->binding};
  for (Value symbol = ask(&explorer->grounder, question); symbol && spend(&explorer->grounder, 1);
       symbol = *explorer_ask(explorer, (WorldQuestion){ASK_CELL, TYPE_ENTITY, symbol, .field = at}))
    ARRAY_PUSH(explorer->named, symbol);
  return true;
}

// What cannot be followed is taken to hold. All that it names, and whatever holds that, may then matter.
static void take_on_trust(Explorer *explorer, const Attempt *attempt, const Expr *expr) {
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  expr_each(expr, note_named, &(NameFinder){explorer, attempt, 0});
  demand_cell(explorer, open_cell(explorer, (CellName){at, .holder = ACTOR_SYMBOL}, NULL), NULL);
}

// Marks the literals that hold and chooses the next move. False if one cannot hold.
static bool review_literals(Explorer *explorer, Attempt *attempt, NextMove *next) {
  const Method *method = attempt->method;
  for (uint32_t i = 0; i < method->literals.count; i++) {
    const Literal *literal = &method->literals.items[i];
    if (attempt->met >> i & 1 || literal->expr->variables & method->variables & ~attempt->bound)
      continue;
    Reading reading = {explorer, .attempt = attempt};
    Interval value = read_bounds(&reading, literal->expr);
    if (!may_hold(literal, value)) {
      note_stall(attempt, (Stall){.literal = literal});
      return false;
    }
    bool is_undecided = is_open(reading.place) || is_open(reading.other) ||
                        (reading.is_opaque && is_composite(literal->expr));
    if (is_undecided && !must_hold(literal, value)) {
      NextMove move = next->approach == WAIT_FOR_VALUE ? *next : approach_to(explorer, attempt, i, &reading);
      *next = move.approach < next->approach ? move : *next;
      continue;
    }
    if (reading.is_opaque)
      take_on_trust(explorer, attempt, literal->expr);
    attempt->met |= (uint64_t)1 << i;
  }
  return true;
}

static void make_move(Explorer *explorer, Attempt attempt, NextMove move) {
  const Literal *literal = &attempt.method->literals.items[move.literal];
  if (move.approach >= BRANCH_ON_CELL) {
    OpenCell *cell = open_cell(explorer, move.cell, &attempt.binding);
    note_stall(&attempt, (Stall){.cell = cell, .literal = literal});
    if (!is_actors_place(move.cell) || !wait_for_places(explorer, &attempt, literal, cell))
      branch_on(explorer, &attempt, cell);
    return;
  }
  Subgoal *subgoal = move.approach == WAIT_FOR_VALUE
                         ? value_subgoal(explorer, open_cell(explorer, move.cell, NULL), point_at(move.value))
                         : condition_subgoal(explorer, &attempt, *literal, move.uses_support);
  if (!subgoal->is_reached)
    note_stall(&attempt, (Stall){.subgoal = subgoal, .literal = literal});
  attempt.met |= (uint64_t)1 << move.literal;
  wait_for(explorer, &attempt, subgoal);
}

static void wait_for_part(Explorer *explorer, Attempt attempt) {
  const Method *method = attempt.method;
  // Without recursion, as there may be very many.
  for (; attempt.parts_met + 1 < method->parts.count && method->parts.items[attempt.parts_met]->is_reached;
       attempt.parts_met++) {
    attempt.support = support_with(explorer, attempt.support, method->parts.items[attempt.parts_met], NONE);
    attempt.cost = GREATER(attempt.cost, method->parts.items[attempt.parts_met]->cost);
  }
  Stall stall = {.subgoal = method->parts.items[attempt.parts_met]};
  if (method->blockers)
    stall.unmet.need = need_of_barrier(method->blockers[attempt.parts_met], TERM_FALSE);
  note_stall(&attempt, stall);
  attempt.parts_met++;
  wait_for(explorer, &attempt, stall.subgoal);
}

// False if it has branched instead, on a cell that the expression leaves open.
static bool read_or_branch(Explorer *explorer, const Attempt *attempt, const Expr *expr, Interval *value) {
  Reading reading = {explorer, .attempt = attempt};
  *value = read_bounds(&reading, expr);
  if (is_point(*value) || !(is_open(reading.place) || is_open(reading.other)))
    return true;
  branch_on(explorer, attempt,
            open_cell(explorer, is_open(reading.other) ? reading.other : reading.place, &attempt->binding));
  return false;
}

static void wait_for_way(Explorer *explorer, Attempt attempt) {
  const Expr *destination = attempt.method->action->destination;
  Interval target = point_at(NONE);
  bool is_position = destination->type.base == TYPE_POSITION;
  if (!is_position && !read_or_branch(explorer, &attempt, destination, &target))
    return;
  bool is_known = is_position ? is_foreseen(&explorer->grounder, destination)
                              : is_point(target) && !is_unborn(&explorer->grounder, target.least);
  if (is_known && !is_position && !target.least) {
    note_stall(&attempt, (Stall){.unmet.need.meaning = "somewhere to go to"});
    return;
  }
  // Whoever needs a barrier opened has a way through it, and so has one to it.
  const OpenCell *changed = attempt.method->cell;
  bool is_on_the_way = changed && changed->name.holder == target.least && is_barrier(explorer, target.least);
  Subgoal *way = is_known && !is_on_the_way ? way_subgoal(explorer, &attempt, target.least) : NULL;
  if (way)
    note_stall(&attempt, (Stall){.subgoal = way, .unmet.need = need_of_way(target.least, TERM_FALSE)});
  attempt.has_way = true;
  if (way)
    wait_for(explorer, &attempt, way);
  else
    advance(explorer, attempt);
}

// A number counts as having all values between its present one and those that steps lead to.
static bool find_written(Explorer *explorer, const Attempt *attempt, Interval *value) {
  const EffectWriter *writer = attempt->method->writer;
  const OpenCell *cell = attempt->method->cell;
  const Field *field = cell->name.field;
  *value = point_at(field ? NONE : !cell->present);
  if (!field || writer->clears)
    return true;
  Merging merging = effect_merging(writer->effect);
  if (merging_adds(merging)) {
    Interval amount = read_bounds(&(Reading){explorer, .attempt = attempt}, writer->effect->value);
    Direction sign = (amount.most > 0 ? UP : STILL) | (amount.least < 0 ? DOWN : STILL);
    Direction way = merging == MERGE_ADDS ? sign : direction_reversed(sign);
    *value = (Interval){way & DOWN ? field->min : cell->present, way & UP ? field->max : cell->present};
  } else if (type_is_numeric(field->type.base)) {
    *value = read_bounds(&(Reading){explorer, .attempt = attempt}, writer->effect->value);
    *value = (Interval){GREATER(LESSER(value->least, field->max), field->min),
                        LESSER(GREATER(value->most, field->min), field->max)};
  } else if (!read_or_branch(explorer, attempt, writer->effect->value, value)) {
    return false;
  }
  if (type_is_numeric(field->type.base))
    *value = (Interval){LESSER(value->least, cell->present), GREATER(value->most, cell->present)};
  else if (!is_point(*value))
    explorer->has_gaps = true; // whoever waits for one value does not hear of it
  else if (field->type.base == TYPE_ENTITY && !symbol_is(&explorer->grounder, value->least, field->type.kind))
    *value = point_at(NONE);
  return true;
}

// Steps that lead nowhere are a unit cheaper than they are. Those of the usual cost then follow at once on
// the walk that allows them, before the walk spreads any further.
static int32_t cost_after(Explorer *explorer, const Attempt *attempt) {
  const Method *method = attempt->method;
  const Field *field = method->cell ? method->cell->name.field : NULL;
  Value cost = read_bounds(&(Reading){explorer, .attempt = attempt}, method->action->cost).least;
  bool leads_somewhere = field && field->type.base == TYPE_ENTITY;
  int64_t extra = leads_somewhere ? GREATER(cost, 0) : GREATER(cost, 1) - 1;
  return (int32_t)LESSER(attempt->cost + extra, LAST_COST);
}

static void complete(Explorer *explorer, Attempt attempt) {
  const Method *method = attempt.method;
  if (method->action && explorer->has_set_aside &&
      *explorer_ask(explorer, (WorldQuestion){ASK_SET_ASIDE, TYPE_BOOL, .action = method->action,
                                              .binding = &attempt.binding}))
    return;
  Interval value = method->gives;
  if (method->writer && !method->subgoal && !find_written(explorer, &attempt, &value))
    return;
  if (method->action)
    attempt.cost = cost_after(explorer, &attempt);
  offer(explorer, method->subgoal ? method->subgoal : value_subgoal(explorer, method->cell, value), &attempt);
}

void advance(Explorer *explorer, Attempt attempt) {
  Method *method = attempt.method;
  NextMove next = {.approach = NO_APPROACH};
  if (!spend(&explorer->grounder, 1) || !is_wanted(explorer, method) ||
      !review_literals(explorer, &attempt, &next))
    return;
  if (next.approach < BRANCH_ON_PLACE)
    make_move(explorer, attempt, next);
  else if (method->variables & ~attempt.bound)
    bind_next(explorer, &attempt);
  else if (next.approach == BRANCH_ON_PLACE)
    make_move(explorer, attempt, next);
  else if (attempt.parts_met < method->parts.count)
    wait_for_part(explorer, attempt);
  else if (method->action && !attempt.has_way && domain_walks(explorer->grounder.domain, method->action))
    wait_for_way(explorer, attempt);
  else
    complete(explorer, attempt);
}
