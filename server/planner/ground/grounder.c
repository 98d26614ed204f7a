#include "server/planner/ground/internal.h"

static void want_variable(void *context, uint32_t index, Direction direction) {
  Grounder *grounder = context;
  TaskVariable *variable = &grounder->variables.items[index];
  grounder->effort++;
  variable->read = true;
  if (variable->movable && direction & ~variable->wanted)
    ARRAY_PUSH(grounder->pending, (Value)index);
  variable->wanted |= direction;
}

void want(Grounder *grounder, TermId term, Direction direction) {
  term_each_variable(grounder->terms.all.items, term, direction, want_variable, grounder);
}

void want_operands(Grounder *grounder, const Update *update) {
  Direction wanted = grounder->variables.items[update->variable].wanted;
  if (wanted && (update->condition | update->value) > TERM_TRUE) {
    want(grounder, update->condition, BOTH_WAYS);
    want(grounder, update->value, wanted);
  }
}

bool parameter_may_be(const Parameter *parameter, Value value) {
  if (parameter->type.base == TYPE_INT)
    return value >= parameter->least && value <= parameter->most;
  bool allowed = parameter->type.base != TYPE_WORD;
  EACH(word, parameter->type.words)
    allowed |= *word == value;
  return allowed;
}

// Binds the parameter that the expression is, if it is one. False if it has another value already.
static bool unify(const Action *action, const Expr *expr, Value value, Binding *binding, uint32_t *bound) {
  if (!expr || expr->op != EXPR_VARIABLE || (uint32_t)expr->value > action->is.parameters.count)
    return true;
  uint32_t variable = (uint32_t)expr->value;
  if (*bound >> variable & 1)
    return binding->values[variable] == value;
  const Parameter *parameter = &action->is.parameters.items[variable - 1];
  bind_variable(binding, variable, parameter->type.base, value);
  *bound |= 1U << variable;
  return parameter_may_be(parameter, value);
}

static void ground_writer(Grounder *grounder, const EffectWriter *writer, uint32_t index) {
  WorldQuestion cell = grounder->variables.items[index].question;
  const Action *action = writer->action;
  const Effect *effect = writer->effect;
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  uint32_t bound = 1U << SELF;
  bool fits = false;
  switch (effect_outcome(effect)) {
  case WRITES_CELL:
    fits = writer_reaches(grounder, writer, cell.about, cell.key) &&
           unify(action, effect->target->a, cell.about, &binding, &bound) &&
           unify(action, effect->target->b, cell.key, &binding, &bound);
    break;
  case SPAWNS_ENTITY:
    fits =
        spawn_changes(grounder, effect->spawn, &grounder->variables.items[index]) && can_do(grounder, action);
    break;
  case REMOVES_ENTITY:
    fits = writer_reaches(grounder, writer, cell.about, cell.key) &&
           unify(action, effect->value, cell.about, &binding, &bound);
    break;
  }
  if (fits)
    ground_action(grounder, action, &binding, bound, index, effect->target ? effect : NULL);
}

static void ground_goal_action(Grounder *grounder, uint32_t index) {
  const Goal *goal = grounder->goal;
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  uint32_t bound = 1U << SELF;
  for (uint32_t i = 0; i < goal->action->is.parameters.count; i++) {
    if (goal->action_arguments[i] == SELF)
      continue;
    bind_variable(&binding, i + 1, goal->action->is.parameters.items[i].type.base,
                  grounder->goal_binding.values[goal->action_arguments[i]]);
    bound |= 1U << (i + 1);
  }
  if (can_do(grounder, goal->action))
    ground_action(grounder, goal->action, &binding, bound, index, NULL);
}

// Grounds the steps that may move the variable in those directions.
static void regress(Grounder *grounder, uint32_t index, Direction direction) {
  uint32_t aspect = grounder->variables.items[index].aspect;
  if (aspect == ASPECT_DONE) {
    ground_goal_action(grounder, index);
  } else if (aspect == ASPECT_PLACE) {
    EACH(action, grounder->domain->journeys)
      if (can_do(grounder, *action))
        ground_action(grounder, *action, &(Binding){1U << SELF, {ACTOR_SYMBOL}}, 1U << SELF, index, NULL);
  } else {
    if (is_spawned(grounder, &grounder->variables.items[index]) &&
        grounder->variables.items[index].movable & direction)
      EACH(writer, grounder->domain->spawners)
        ground_writer(grounder, writer, index);
    if (aspect != ASPECT_TALLY)
      EACH(writer, *domain_writers(grounder->domain, aspect))
        if (writer->direction & direction)
          ground_writer(grounder, writer, index);
  }
}

static void pursue_pending(Grounder *grounder) {
  for (uint32_t i = 0; i < grounder->pending.count && !grounder->refusal; i++) {
    uint32_t index = (uint32_t)grounder->pending.items[i];
    TaskVariable *variable = &grounder->variables.items[index];
    Direction fresh = variable->wanted & ~variable->pursued;
    bool is_new = !variable->pursued;
    if (!fresh)
      continue;
    variable->pursued |= fresh;
    for (int32_t update = variable->last_update; update != NO_INDEX;
         update = grounder->earlier_update.items[update])
      want_operands(grounder, &grounder->updates.items[update]);
    if (is_new)
      track(grounder, index);
    if (grounder->breadth != GROUND_STEPS)
      regress(grounder, index, fresh);
  }
  grounder->pending.count = 0;
}

static bool comes_before(const Update *a, const Update *b) {
  return a->variable != b->variable ? a->variable < b->variable : a->rank < b->rank;
}

// Drops the updates that nothing reads, and puts the rest by move and then by variable, else in order.
static void arrange_updates(Grounder *grounder) {
  Update *made =
      arena_copy(&grounder->arena, grounder->updates.items, grounder->updates.count * sizeof(Update));
  uint32_t count = 0;
  for (uint32_t i = 0; i < grounder->updates.count; i++)
    if (grounder->variables.items[made[i].variable].read) {
      grounder->moves.items[made[i].move].updates.count++;
      made[count++] = made[i];
    }
  grounder->updates.count = 0;
  EACH(move, grounder->moves)
    range_lay_out(&move->updates, &grounder->updates.count);
  for (uint32_t i = 0; i < count; i++) {
    Range *range = &grounder->moves.items[made[i].move].updates;
    Update *updates = grounder->updates.items + range->first;
    uint32_t at = range->count++;
    for (; at && comes_before(&made[i], &updates[at - 1]); at--)
      updates[at] = updates[at - 1];
    updates[at] = made[i];
  }
}

static void bind_goal(Grounder *grounder) {
  Parameters parameters = grounder->goal->is.parameters;
  grounder->goal_binding = (Binding){1U << SELF, {ACTOR_SYMBOL}};
  for (uint32_t i = 0; i < parameters.count; i++) {
    ValueType type = parameters.items[i].type.base;
    bind_variable(&grounder->goal_binding, i + 1, type,
                  ask(grounder, (WorldQuestion){ASK_ARGUMENT, type, .key = (Value)i}));
  }
}

void grounder_begin(Grounder *grounder) {
  terms_reset(&grounder->terms);
  arena_reset(&grounder->arena);
  map_recycle(&grounder->cells);
  map_recycle(&grounder->tried);
  map_recycle(&grounder->known);
  grounder->effort = 0;
  grounder->refusal = NULL;
  grounder->questions.count = grounder->variables.count = grounder->moves.count = 0;
  grounder->arguments.count = grounder->needs.count = grounder->updates.count = 0;
  grounder->earlier_update.count = grounder->spawned.count = grounder->removers.count = 0;
  grounder->nearest.count = grounder->holders.count = grounder->sweeping.count = 0;
  grounder->omissions = (Omissions){0};
  grounder->crossings.count = 0;
  EACH(remover, grounder->domain->removers)
    if (can_do(grounder, remover->action))
      ARRAY_PUSH(grounder->removers, remover);
  find_unborn(grounder);
  find_journeys(grounder);
  bind_goal(grounder);
}

static void add_goal_need(Grounder *grounder, Need need) {
  ARRAY_PUSH(grounder->needs, need);
  want(grounder, need.term, UP);
}

static void translate_goal(Grounder *grounder) {
  const Goal *goal = grounder->goal;
  Binding scope = grounder->goal_binding;
  if (goal->form == GOAL_DO)
    add_goal_need(grounder, (Need){done_term(grounder), .meaning = goal->action->is.name});
  EACH(condition, goal->want)
    add_goal_need(grounder, (Need){translate(grounder, &scope, condition->expr), .source = condition->expr});
  grounder->wants = (Range){0, grounder->needs.count};
  grounder->during = TERM_TRUE;
  EACH(condition, goal->during)
    grounder->during = both(grounder, grounder->during, translate(grounder, &scope, condition->expr));
  want(grounder, grounder->during, UP);
  bool estimates = goal->estimate && grounder->breadth != GROUND_STEPS;
  grounder->estimate = estimates ? translate(grounder, &scope, goal->estimate) : TERM_FALSE;
  want(grounder, grounder->estimate, DOWN);
}

static void make_moves(Grounder *grounder, bool minds_sides) {
  grounder->minds_sides = minds_sides;
  grounder_begin(grounder);
  translate_goal(grounder);
  if (grounder->breadth == GROUND_STEPS)
    EACH(step, grounder->steps)
      ground_step(grounder, step);
  pursue_pending(grounder);
}

bool ground(Grounder *grounder) {
  make_moves(grounder, false);
  if (!grounder->refusal && must_mind_sides(grounder))
    make_moves(grounder, true);
  confine_variables(grounder);
  EACH(variable, grounder->variables)
    grounder->omissions.has_unborn |=
        variable->wanted && variable->aspect != ASPECT_TALLY && is_spawned(grounder, variable);
  if (grounder->refusal)
    return false;
  assert(!grounder->cases.count && !grounder->scratch.count && !grounder->open_needs.count);
  add_journeys(grounder);
  arrange_updates(grounder);
  return !grounder->refusal;
}

void grounder_free(Grounder *grounder) {
  terms_free(&grounder->terms);
  arena_free(&grounder->arena);
  map_free(&grounder->cells);
  map_free(&grounder->tried);
  map_free(&grounder->known);
  ARRAY_FREE(grounder->questions);
  ARRAY_FREE(grounder->variables);
  ARRAY_FREE(grounder->moves);
  ARRAY_FREE(grounder->arguments);
  ARRAY_FREE(grounder->needs);
  ARRAY_FREE(grounder->updates);
  ARRAY_FREE(grounder->cases);
  ARRAY_FREE(grounder->open_needs);
  ARRAY_FREE(grounder->scratch);
  ARRAY_FREE(grounder->earlier_update);
  ARRAY_FREE(grounder->pending);
  ARRAY_FREE(grounder->nearest);
  ARRAY_FREE(grounder->holders);
  ARRAY_FREE(grounder->sweeping);
  ARRAY_FREE(grounder->unborn);
  ARRAY_FREE(grounder->spawned);
  ARRAY_FREE(grounder->removers);
  ARRAY_FREE(grounder->crossings);
}
