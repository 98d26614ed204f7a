// Binds an action's parameters one by one, and gives up on a binding as soon as a need rules it out.
#include "server/planner/ground/internal.h"

typedef struct ActionBinder {
  Grounder *grounder;
  const Action *action;
  Binding *binding;

  int32_t variable;    // on whose behalf
  uint32_t first_need; // in `open_needs`
  const Effect *effect;
} ActionBinder;

Binding move_binding(const Grounder *grounder, const Move *move) {
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  Parameters parameters = move->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    bind_variable(&binding, i + 1, parameters.items[i].type.base,
                  grounder->arguments.items[move->arguments + i]);
  return binding;
}

// Whether it only compares parameters, as `other != self` does.
static bool is_formality(const Expr *expr) {
  if (!expr || expr->op == EXPR_VARIABLE || expr->op == EXPR_CONSTANT || expr->op == EXPR_ENTITY)
    return true;
  return operator_is_pure(expr->op) && is_formality(expr->a) && is_formality(expr->b);
}

static void note_miss(const ActionBinder *binder, Need need, uint32_t bound) {
  Grounder *grounder = binder->grounder;
  if (grounder->breadth != GROUND_THOROUGH || (need.source && is_formality(need.source)))
    return;
  TaskVariable *variable = &grounder->variables.items[binder->variable];
  Miss miss = {variable->miss, binder->effect, {binder->action, *binder->binding, bound, need}};
  variable->miss = arena_copy(&grounder->arena, &miss, sizeof miss);
  spend(grounder, 4);
}

bool open_need(Grounder *grounder, Need need) {
  if (need.term != TERM_TRUE)
    ARRAY_PUSH(grounder->open_needs, need);
  return need.term != TERM_FALSE || grounder->breadth == GROUND_STEPS;
}

// Opens the needs that `bound` is enough for and `before` was not.
static bool open_needs(const ActionBinder *binder, uint32_t before, uint32_t bound) {
  EACH(need, binder->action->needs) {
    uint32_t reads = need->expr->variables | 1U << SELF;
    if (reads & ~bound || !(reads & ~before))
      continue;
    TermId term = translate(binder->grounder, binder->binding, need->expr);
    if (!open_need(binder->grounder, (Need){.term = term, .source = need->expr})) {
      note_miss(binder, (Need){.source = need->expr}, bound);
      return false;
    }
  }
  return true;
}

// A plan that is being checked answers for what others have changed only as each step comes up. That is not
// watched, so that a filter on something restless wakes nobody.
static bool passes_now(const ActionBinder *binder, const Criterion *criterion) {
  const Grounder *grounder = binder->grounder;
  Parameters parameters = binder->action->is.parameters;
  Value symbol = binder->binding->values[criterion->parameter + 1];
  if (criterion->is_of_range && is_unborn(grounder, symbol)) // where it appears is known only then
    return true;
  if (grounder->breadth != GROUND_STEPS)
    return is_found_nearest(grounder, &parameters.items[criterion->parameter], binder->binding, symbol);
  if (grounder->moves.count || criterion->is_of_range)
    return true;
  const WorldQuery *query = grounder->query;
  Scope scope =
      scope_in(query->view, query->request->actor, grounder->steps.items->arguments, parameters.count);
  scope.planning = true;
  return evaluate(&scope, criterion->expr);
}

// Those that hold now, and that no step changes, are left out of the task.
static bool open_criteria(const ActionBinder *binder) {
  Grounder *grounder = binder->grounder;
  EACH(criterion, binder->action->criteria) {
    if (!criterion_varies(grounder, criterion) && passes_now(binder, criterion))
      continue;
    TermId term = translate(grounder, binder->binding, criterion->expr);
    if (!open_need(grounder, (Need){.term = term, .source = criterion->expr}))
      return false;
  }
  return true;
}

static TermId is_someone(Grounder *grounder, TermId entity) {
  return apply_operator(grounder, EXPR_NOT_EQUAL, entity, TERM_FALSE);
}

static bool open_unwritten_needs(const ActionBinder *binder, Move *move) {
  Grounder *grounder = binder->grounder;
  const Action *action = binder->action;
  Binding *binding = binder->binding;
  for (uint32_t variable = 0; variable <= action->is.parameters.count; variable++) {
    Value symbol = binding->values[variable];
    if (binding->symbols >> variable & 1 &&
        !open_need(grounder, (Need){symbol ? existence_term(grounder, symbol) : TERM_FALSE, .about = symbol,
                                    .meaning = "$ to exist still"}))
      return false;
  }
  if (action->together) {
    TermId partner = translate(grounder, binding, action->together);
    TermId is_other = term_not(&grounder->terms, equal(grounder, partner, ACTOR_SYMBOL));
    if (!open_need(grounder, (Need){both(grounder, is_other, is_someone(grounder, partner)),
                                    .meaning = "someone to do it together with"}))
      return false;
  }
  return !domain_walks(grounder->domain, action) || open_journey(grounder, binding, move);
}

static bool fulfils_goal(const ActionBinder *binder) {
  const Goal *goal = binder->grounder->goal;
  if (goal->action != binder->action)
    return false;
  for (uint32_t i = 0; i < binder->action->is.parameters.count; i++) {
    uint8_t variable = goal->action_arguments[i];
    if (variable != SELF && binder->grounder->goal_binding.values[variable] != binder->binding->values[i + 1])
      return false;
  }
  return true;
}

static void add_move(const ActionBinder *binder) {
  Grounder *grounder = binder->grounder;
  const Action *action = binder->action;
  Move move = {
      .action = action, .arguments = grounder->arguments.count, .needs.first = grounder->needs.count};
  uint32_t crossings = grounder->crossings.count;
  if (!open_criteria(binder) || !open_unwritten_needs(binder, &move)) {
    grounder->crossings.count = crossings;
    note_miss(binder, ARRAY_LAST(grounder->open_needs), UINT32_MAX);
    return;
  }
  for (uint32_t i = 0; i < action->is.parameters.count; i++)
    ARRAY_PUSH(grounder->arguments, binder->binding->values[i + 1]);
  for (uint32_t i = binder->first_need; i < grounder->open_needs.count; i++, move.needs.count++) {
    ARRAY_PUSH(grounder->needs, grounder->open_needs.items[i]);
    want(grounder, grounder->open_needs.items[i].term, UP);
  }
  move.cost =
      term_apply(&grounder->terms, EXPR_MAX, translate(grounder, binder->binding, action->cost), TERM_FALSE);
  want(grounder, move.cost, DOWN);
  want(grounder, move.waypoint, BOTH_WAYS);
  want(grounder, move.way, DOWN);
  uint32_t index = grounder->moves.count;
  ARRAY_PUSH(grounder->moves, move);
  spend(grounder, 4);
  if (index >= grounder->move_limit)
    grounder->refusal = "it has too many possible steps to look at";
  add_updates(grounder, index);
  if (fulfils_goal(binder))
    add_update(grounder, index, done_term(grounder), TERM_TRUE, TERM_TRUE, false);
}

// A move's needs lie side by side, so they go to the end with the new one.
void move_add_need(Grounder *grounder, Move *move, Need need) {
  uint32_t first = grounder->needs.count;
  ARRAY_RESERVE(grounder->needs, first + move->needs.count + 1);
  if (move->needs.first + move->needs.count != first) {
    memcpy(grounder->needs.items + first, grounder->needs.items + move->needs.first,
           move->needs.count * sizeof(Need));
    grounder->needs.count += move->needs.count;
    move->needs.first = first;
  }
  ARRAY_PUSH(grounder->needs, need);
  move->needs.count++;
}

// False if it was so already.
static bool mark_tried(const ActionBinder *binder, GroundMemo memo, uint32_t bound) {
  uint64_t key =
      binding_hash(memo_key(memo, binder->action->is.index, bound), binder->binding, bound & ~(1U << SELF));
  if (map_get(&binder->grounder->tried, key))
    return false;
  map_put(&binder->grounder->tried, key, true);
  return true;
}

// It does, unless its goal is about them or the action's needs ask for them.
bool skips_absent(const Domain *domain, const Action *action, uint32_t variable) {
  const Kind *kind = kind_of_type(action->is.parameters.items[variable - 1].type);
  if (!kind || !kind_has_players(domain->world->schema, kind))
    return false;
  EACH(need, action->needs)
    if (expr_reads_builtin(need->expr, variable, FIELD_AWAY) &&
        !expr_rules_out(need->expr, variable, FIELD_AWAY))
      return false;
  return true;
}

bool is_away(Grounder *grounder, Value symbol) {
  const Schema *schema = grounder->domain->world->schema;
  return symbol_is(grounder, symbol, schema->player_kind) &&
         ask(grounder,
             (WorldQuestion){ASK_CELL, TYPE_BOOL, symbol, .field = schema_builtin(schema, FIELD_AWAY)});
}

static bool push_implied_by_needs(const ActionBinder *binder, uint32_t variable, uint32_t bound) {
  Grounder *grounder = binder->grounder;
  if (binder->action->is.parameters.items[variable - 1].type.base != TYPE_ENTITY ||
      grounder->breadth == GROUND_THOROUGH)
    return false;
  uint32_t first = grounder->scratch.count;
  EACH(need, binder->action->needs)
    if (push_implied(
            grounder, binder->binding, need->expr,
            (Sought){variable, bound, skips_absent(grounder->domain, binder->action, variable), true})) {
      scratch_make_distinct(grounder, first);
      return true;
    }
  return false;
}

// The parameter to bind next, whose candidates are pushed on `scratch`: one that is given, or that the needs
// tell from the others, or else the one with the fewest values. Positions come last, as the others may name
// them.
static uint32_t choose_parameter(const ActionBinder *binder, uint32_t bound, uint32_t settled) {
  Grounder *grounder = binder->grounder;
  Parameters parameters = binder->action->is.parameters;
  uint32_t best = 0;
  uint32_t position = 0;
  const ValueSpan *fewest = NULL;
  for (uint32_t variable = 1; variable <= parameters.count; variable++) {
    const Parameter *parameter = &parameters.items[variable - 1];
    if (settled >> variable & 1 || (parameter->nearest && parameter->nearest->variables & ~bound))
      continue;
    if (parameter->type.base == TYPE_POSITION && !(bound >> variable & 1)) {
      position = position ? position : variable;
      continue;
    }
    const ValueSpan *span = parameter_span(grounder, binder->action, variable - 1);
    if (parameter->nearest && span->open)
      push_nearest(grounder, parameter, binder->binding);
    else if (bound >> variable & 1)
      ARRAY_PUSH(grounder->scratch, binder->binding->values[variable]);
    else if (parameter->nearest || !push_implied_by_needs(binder, variable, bound)) {
      if (!fewest || (!span->open && (fewest->open || span->values.count < fewest->values.count))) {
        best = variable;
        fewest = span;
      }
      continue;
    }
    return variable;
  }
  if (!fewest) {
    push_positions(grounder, binder->action, binder->binding, bound);
    return position;
  }
  const Parameter *parameter = &parameters.items[best - 1];
  if (fewest->open && skips_absent(grounder->domain, binder->action, best))
    push_present(grounder, parameter->type.kind);
  else if (fewest->open)
    push_every_value(grounder, parameter->type, parameter->least, parameter->most);
  EACH(value, fewest->values)
    ARRAY_PUSH(grounder->scratch, *value);
  return best;
}

// `settled` is those of the `bound` that have been held against what their parameters allow.
static void bind_rest(const ActionBinder *binder, uint32_t bound, uint32_t settled) {
  Grounder *grounder = binder->grounder;
  Parameters parameters = binder->action->is.parameters;
  if (settled == (2U << parameters.count) - 1) {
    if (mark_tried(binder, MEMO_MOVE, bound))
      add_move(binder);
    return;
  }
  uint32_t first = grounder->scratch.count;
  uint32_t variable = choose_parameter(binder, bound, settled);
  uint32_t bit = 1U << variable;
  const ValueSpan *span = parameter_span(grounder, binder->action, variable - 1);
  bool must_be_present = !(bound & bit) && skips_absent(grounder->domain, binder->action, variable);
  if (grounder->scratch.count == first)
    note_miss(binder, (Need){0}, bound & ~bit);
  for (uint32_t i = first; i < grounder->scratch.count && spend(grounder, 1); i++) {
    Value value = grounder->scratch.items[i];
    if (bound & bit ? value != binder->binding->values[variable]
                    : must_be_present && is_away(grounder, value))
      continue;
    uint32_t open = grounder->open_needs.count;
    bind_variable(binder->binding, variable, parameters.items[variable - 1].type.base, value);
    if (span_holds(grounder, span, value) && open_needs(binder, bound, bound | bit))
      bind_rest(binder, bound | bit, settled | bit);
    grounder->open_needs.count = open;
  }
  grounder->scratch.count = first;
}

void ground_action(Grounder *grounder, const Action *action, Binding *binding, uint32_t bound,
                   uint32_t variable, const Effect *effect) {
  ActionBinder binder = {grounder, action, binding, (int32_t)variable, grounder->open_needs.count, effect};
  if ((mark_tried(&binder, MEMO_BOUND, bound) || grounder->breadth == GROUND_THOROUGH) &&
      open_needs(&binder, 0, bound))
    bind_rest(&binder, bound, 1U << SELF);
  grounder->open_needs.count = binder.first_need;
}

void ground_step(Grounder *grounder, const Step *step) {
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++) {
    ValueType type = parameters.items[i].type.base;
    bind_variable(&binding, i + 1, type, query_encode(grounder->query, type, step->arguments[i]));
    if (type == TYPE_ENTITY)
      reads_add(grounder->query->reads, topic_of(CHANNEL_EXISTENCE, step->arguments[i]));
  }
  ActionBinder binder = {grounder, step->action, &binding, NO_INDEX, grounder->open_needs.count, NULL};
  open_needs(&binder, 0, UINT32_MAX);
  add_move(&binder);
  grounder->open_needs.count = binder.first_need;
}
