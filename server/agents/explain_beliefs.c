// The beliefs and memories on which an actor's goals and plan rest.
#include "server/agents/explainer.h"
#include "server/beliefs/beliefs.h"
#include "server/lang/forecast.h"

typedef struct Grounds {
  const Explainer *explainer;
  Forecast forecast; // what the steps so far will have written is no matter of belief
  CellReads cells;
  Map listed;
  json_t *beliefs;
  CellReads mistaken; // those of the beliefs that are false
} Grounds;

static void grounds_free(Grounds *grounds) {
  forecast_free(&grounds->forecast);
  ARRAY_FREE(grounds->cells);
  ARRAY_FREE(grounds->mistaken);
  map_free(&grounds->listed);
}

static bool is_new(Grounds *grounds, uint64_t key) {
  bool is_listed = map_get(&grounds->listed, key);
  map_put(&grounds->listed, key, true);
  return !is_listed;
}

static void add_deed(Grounds *grounds, Entity entity) {
  const Explainer *explainer = grounds->explainer;
  const Record *deed = state_record(explainer->sim->state, entity);
  if (deed && minds_is_deed(&explainer->sim->world->minds, deed->kind) && is_new(grounds, (uint64_t)entity))
    json_array_append_new(grounds->beliefs, memory_json(explainer->sim, explainer->actor, deed));
}

static void add_cells(Grounds *grounds) {
  const Explainer *explainer = grounds->explainer;
  EACH(cell, grounds->cells) {
    uint32_t field = field_is_place(cell->field) ? FIELD_POS : cell->field->index;
    bool is_foreseen =
        map_get(&grounds->forecast.cells, hash_of_cell(cell->entity, cell->field->index, cell->key));
    if (is_foreseen || cell->in_crowd ||
        conviction_of(explainer->sim, explainer->actor, cell->entity, cell->field).provenance <=
            PROVENANCE_IN_SIGHT ||
        !is_new(grounds, hash_of_cell(cell->entity, field, 0)))
      continue;
    json_array_append_new(grounds->beliefs,
                          belief_json(explainer->sim, explainer->actor, cell->entity, cell->field));
    if (!belief_is_true(explainer->sim, explainer->actor, cell->entity, cell->field))
      ARRAY_PUSH(grounds->mistaken, *cell);
  }
  grounds->cells.count = 0;
}

// A side of an `and` counts even while the other is false, as an earlier step may see to that one.
static void add_expr(Grounds *grounds, const Scope *scope, const Expr *expr) {
  if (expr->op == EXPR_AND && junction_is_written(expr)) {
    add_expr(grounds, scope, expr->a);
    add_expr(grounds, scope, expr->b);
    return;
  }
  beliefs_list_reads(scope, expr, &grounds->cells);
  add_cells(grounds);
}

static void add_conditions(Grounds *grounds, const Scope *scope, Conditions conditions) {
  EACH(condition, conditions)
    add_expr(grounds, scope, condition->expr);
}

static Scope add_call(Grounds *grounds, Parameters parameters, const Value *arguments) {
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY)
      add_deed(grounds, arguments[i]);
  Scope scope = scope_in(grounds->explainer->view, grounds->explainer->actor, arguments, parameters.count);
  scope.planning = true;
  return scope;
}

static void add_goal(Grounds *grounds, const ActiveGoal *active) {
  Scope scope = add_call(grounds, active->goal->is.parameters, active->arguments);
  add_conditions(grounds, &scope, active->goal->when);
  add_conditions(grounds, &scope, active->goal->during);
  add_conditions(grounds, &scope, active->goal->want);
}

static void add_step(Grounds *grounds, const Step *step) {
  const Expr *destination = step->action->destination;
  Scope scope = add_call(grounds, step->action->is.parameters, step->arguments);
  add_conditions(grounds, &scope, step->action->needs);
  if (destination && destination->type.base == TYPE_ENTITY)
    beliefs_list_place_reads(scope.view, evaluate(&scope, destination), &grounds->cells);
  if (destination)
    add_expr(grounds, &scope, destination);
  plan_foresee(&grounds->forecast, grounds->explainer->actor, step);
}

json_t *explain_beliefs(const Explainer *explainer) {
  const Mind *mind = explainer->mind;
  Grounds grounds = {explainer, .beliefs = json_array()};
  if (!mind || !explainer->view->believer)
    return grounds.beliefs;
  forecast_begin(&grounds.forecast, explainer->view);
  EACH(active, mind->goals)
    if (active->tag == mind->pursued || active->standing == STANDING_STUCK)
      add_goal(&grounds, active);
  if (mind->pursued)
    EACH(step, mind->plan)
      add_step(&grounds, step);
  grounds_free(&grounds);
  return grounds.beliefs;
}

void explain_ignorance(Buffer *out, const Explainer *explainer, const ActiveGoal *active, Steps steps) {
  Grounds grounds = {explainer, .beliefs = json_array()};
  forecast_begin(&grounds.forecast, &explainer->sim->truth);
  EACH(step, steps)
    add_step(&grounds, step);
  if (!grounds.mistaken.count)
    add_goal(&grounds, active);
  Factors factors = {0};
  EACH(cell, grounds.mistaken) {
    Buffer fact = {0};
    belief_show(&fact, explainer->sim, NONE, cell->entity, cell->field, "is");
    factors_say(&factors, "that %s", fact.data);
    buffer_free(&fact);
  }
  if (factors.count)
    buffer_format(out, "%s does not know ", explainer->name);
  factors_show(out, &factors, NULL, NULL);
  factors_free(&factors);
  json_decref(grounds.beliefs);
  grounds_free(&grounds);
}
