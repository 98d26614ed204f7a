// Grounds just the steps of a plan, and goes through them from the present.
#include "server/planner/explain.h"
#include "server/planner/wording.h"

// How many steps and operations may be gone through in looking for needless ones, and in finding all steps'
// purposes.
enum { SKIPPING_EFFORT = 50 * 1000, PURPOSE_EFFORT = 40 * 1000 * 1000 };

// Sets `values` to the present.
static void rewind_values(Planner *planner) {
  const Grounder *grounder = &planner->grounder;
  ARRAY_RESERVE(planner->values, 2 * grounder->variables.count);
  for (uint32_t i = 0; i < grounder->variables.count; i++)
    planner->values.items[i] = grounder->variables.items[i].present;
}

static Valuation valuation_now(Planner *planner) {
  return (Valuation){planner->grounder.terms.all.items, planner->values.items, NULL,
                     &planner->grounder.effort, planner->grounder.terms.terrain};
}

// NULL if all hold.
static const Need *first_failing(Planner *planner, Range needs) {
  Valuation now = valuation_now(planner);
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++)
    if (!term_value(&now, planner->grounder.needs.items[i].term))
      return &planner->grounder.needs.items[i];
  return NULL;
}

// Gives its cost.
static int64_t take_step(Planner *planner, uint32_t index) {
  Grounder *grounder = &planner->grounder;
  grounder->effort++;
  const Move *move = &grounder->moves.items[index];
  Valuation before = valuation_now(planner);
  int64_t cost = term_value(&before, move->cost);
  if (!move->updates.count)
    return cost;
  Value *after = planner->values.items + grounder->variables.count;
  const Update *first = grounder->updates.items + move->updates.first;
  const Update *end = first + move->updates.count;
  for (const Update *update = first; update < end;) {
    uint32_t variable = update->variable;
    after[variable] = updates_combine(&before, &update, end);
  }
  for (const Update *update = first; update < end; update++)
    planner->values.items[update->variable] = after[update->variable];
  return cost;
}

// The cost of the steps from `first` on, or DEAD_END if they do not make a plan.
static int64_t rehearse(Planner *planner, uint32_t first, bool running) {
  const Grounder *grounder = &planner->grounder;
  int64_t cost = 0;
  rewind_values(planner);
  Valuation now = valuation_now(planner);
  for (uint32_t step = first; step < grounder->moves.count; step++) {
    if ((step > first && !term_value(&now, grounder->during)) ||
        (!(running && !step) && first_failing(planner, grounder->moves.items[step].needs)))
      return DEAD_END;
    cost += take_step(planner, step);
  }
  return first_failing(planner, grounder->wants) ? DEAD_END : cost;
}

static bool holds_for_real(const PlanRequest *request, const Step *step, Reads *reads) {
  const Definition *definition = step ? &step->action->is : &request->goal->is;
  const Value *arguments = step ? step->arguments : request->arguments;
  Scope scope = scope_in(request->view, request->actor, arguments, definition->parameters.count);
  scope.reads = reads;
  scope.planning = true;
  for (uint32_t i = 0; step && i < definition->parameters.count; i++)
    if (definition->parameters.items[i].type.base == TYPE_ENTITY && !view_kind(request->view, arguments[i]))
      return false;
  if (!step)
    return conditions_hold(&scope, request->goal->want);
  return conditions_hold(&scope, step->action->needs) && criteria_hold(&scope, step->action);
}

// For steps that have only to be possible.
static PlanCheck check_line(Planner *planner, const PlanRequest *request, Steps steps, bool running,
                            Reads *reads) {
  const Action *action = steps.items->action;
  bool may_be_barred = planner->domain->has_doors && action->destination;
  if (steps.count == 1 && (running || (!may_be_barred && holds_for_real(request, steps.items, reads))))
    return (PlanCheck){.valid = true};
  Goal aimless = *request->goal;
  aimless.form = GOAL_WANT;
  aimless.want.count = aimless.during.count = 0;
  aimless.action = NULL;
  PlanRequest only_steps = *request;
  only_steps.goal = &aimless;
  bool valid =
      planner_ground_steps(planner, &only_steps, steps, reads) && rehearse(planner, 0, running) != DEAD_END;
  return (PlanCheck){valid, 0, valid && !running && !holds_for_real(request, steps.items, reads)};
}

PlanCheck plan_check(Planner *planner, const PlanRequest *request, Steps steps, bool running, Reads *reads) {
  if (request->search == SEARCH_SHALLOW && steps.count)
    return check_line(planner, request, steps, running, reads);
  PlanCheck check = {0};
  if (!planner_ground_steps(planner, request, steps, reads))
    return check;
  int64_t least = DEAD_END;
  uint64_t end = 2 * planner->grounder.effort + SKIPPING_EFFORT;
  for (uint32_t skip = 0; skip <= steps.count; skip++) {
    if (planner->grounder.effort > end)
      skip = steps.count;
    int64_t cost = rehearse(planner, skip, running);
    if (cost != DEAD_END && cost <= least &&
        (skip < steps.count || query_goal_holds(&planner->query, request, reads))) {
      least = cost;
      check = (PlanCheck){true, skip, false};
    }
  }
  if (!check.valid && steps.count &&
      domain_makes_usable(planner->domain, steps.items[steps.count - 1].action))
    return check_line(planner, request, steps, running, reads);
  if (check.valid && request->goal->counts_on.count && (check.skip || !running))
    check.waits = !holds_for_real(request, check.skip < steps.count ? &steps.items[check.skip] : NULL, reads);
  return check;
}

const char *plan_flaw(Planner *planner, const PlanRequest *request, Steps steps, bool running,
                      Factors *factors) {
  const Grounder *grounder = &planner->grounder;
  if (grounder->refusal)
    return grounder->refusal;
  arena_reset(&planner->results);
  rewind_values(planner);
  Valuation now = valuation_now(planner);
  for (uint32_t step = 0; step < steps.count; step++) {
    if (step && !term_value(&now, grounder->during))
      return arena_format(&planner->results, "step %u would end the goal's `while`", step);
    const Need *need = running && !step ? NULL : first_failing(planner, grounder->moves.items[step].needs);
    if (need)
      return planner_word_flaw(planner, request, steps, step, need, factors);
    take_step(planner, step);
  }
  const Need *want = first_failing(planner, grounder->wants);
  return want ? planner_word_flaw(planner, request, steps, steps.count, want, factors)
              : "its steps no longer meet the goal";
}

// The first cell that the step changes and the term reads, or NULL.
static const Field *field_fed(const Grounder *grounder, uint32_t step, TermId term) {
  Range updates = grounder->moves.items[step].updates;
  for (uint32_t i = updates.first; i < updates.first + updates.count; i++) {
    uint32_t variable = grounder->updates.items[i].variable;
    const WorldQuestion *question = &grounder->variables.items[variable].question;
    if (question->ask == ASK_CELL && term_pull(grounder, term, variable))
      return question->field;
  }
  return NULL;
}

// A step may meet a need only through a later one, which passes on what it has made: `stock += bread`.
static Purpose refine_purpose(const Grounder *grounder, uint32_t omitted, TermId need, Purpose purpose) {
  if (field_fed(grounder, omitted, need))
    return purpose;
  for (uint32_t step = omitted + 1; step < purpose.needed_by; step++) {
    Range updates = grounder->moves.items[step].updates;
    for (uint32_t i = updates.first; i < updates.first + updates.count; i++) {
      const Field *field = field_fed(grounder, omitted, grounder->updates.items[i].value);
      if (field && !field_is_place(field))
        return (Purpose){field->name, step, NULL};
    }
  }
  return purpose;
}

// What goes wrong first if the step is left out and all others are taken regardless.
static Purpose purpose_of(Planner *planner, const PlanRequest *request, uint32_t omitted) {
  const Grounder *grounder = &planner->grounder;
  uint32_t count = grounder->moves.count;
  rewind_values(planner);
  Valuation now = valuation_now(planner);
  for (uint32_t step = 0; step <= count; step++) {
    const Need *need =
        first_failing(planner, step < count ? grounder->moves.items[step].needs : grounder->wants);
    if (need && step > omitted) {
      Purpose purpose = {need_text(planner, request, need), step, need->source};
      return request->is_for_author ? refine_purpose(grounder, omitted, need->term, purpose) : purpose;
    }
    if (step > omitted && step < count && !term_value(&now, grounder->during))
      return (Purpose){"the goal's `while`", count, NULL};
    if (step != omitted && step < count)
      take_step(planner, step);
  }
  return (Purpose){"a lower cost", count, NULL};
}

const Purpose *plan_purposes(Planner *planner, const PlanRequest *request, Steps steps) {
  arena_reset(&planner->results);
  Purpose *purposes = ARENA_ARRAY(&planner->results, Purpose, steps.count);
  bool is_grounded = planner_ground_steps(planner, request, steps, NULL);
  for (uint32_t i = 0; i < steps.count; i++)
    purposes[i] = is_grounded && planner->grounder.effort < PURPOSE_EFFORT
                      ? purpose_of(planner, request, i)
                      : (Purpose){"a part of it", steps.count, NULL};
  return purposes;
}
