// For authors: what holds a step up, and what made one fail.
#include <ctype.h>

#include "server/actions/activity.h"
#include "server/sim/bindings.h"
#include "server/space/space.h"

static void add_awaited(Factors *factors, const Sim *sim, const Activity *activity) {
  const Schema *schema = sim->world->schema;
  EACH(expectation, *activity->expectations) {
    if (expectation_is_met(sim, expectation, NULL))
      continue;
    if (expectation->test == TEST_GONE)
      factors_say(factors, "%s %s still there", state_name(sim->state, expectation->entity),
                  factors_verb(factors));
    else if (expectation->test == TEST_SPAWNED)
      factors_say(factors, "there %s no new %s yet", factors_verb(factors),
                  schema->kinds.items[expectation->about]->name);
    else
      factors_add_cell(factors, &sim->truth, expectation->entity, schema->fields.items[expectation->about],
                       expectation->key);
  }
}

const char *actions_explain_delay(Buffer *cause, const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  Stage stage = actions_stage(sim, actor);
  if (stage == STAGE_WALKING)
    return host_does_walks(sim) ? NULL : space_explain_walk(cause, sim, actor);
  Factors factors = {0};
  Entity claimed = stage == STAGE_IN_LINE ? claims_awaited(sim, actor, activity) : NONE;
  if (claimed)
    factors_say(&factors, "%s has claimed %s", state_name(sim->state, claims_first_in_line(sim, claimed)),
                state_name(sim->state, claimed));
  else if (stage == STAGE_INVITING)
    factors_say(&factors, "%s has not answered", state_name(sim->state, activity->partner));
  else if (stage == STAGE_RUNNING && activity->awaiting == AWAITING_HOST)
    factors_say(&factors, "the host has not sent `done %lld`", (long long)activity->host_id);
  else if (stage == STAGE_RUNNING && activity->expecting && !activity->awaiting)
    add_awaited(&factors, sim, activity);
  bool waits = factors.count;
  blame_factors(cause, sim, &factors);
  factors_free(&factors);
  return !waits ? NULL : stage == STAGE_RUNNING ? "is still waiting in" : "waits to";
}

static void add_gone(Factors *factors, const Sim *sim, Entity entity) {
  if (entity > NONE && !state_record(sim->state, entity))
    factors_add_gone(factors, &sim->truth, entity);
}

void activity_remember_failure(const Sim *sim, Entity actor, const Activity *activity, Failure failure) {
  const Step *step = &activity->step;
  Parameters parameters = step->action->is.parameters;
  Scope scope = step_scope(sim, actor, step);
  Factors factors = {.tense = TENSE_PAST};
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY)
      add_gone(&factors, sim, step->arguments[i]);
  add_gone(&factors, sim, activity->destination);
  if (failure.need)
    factors_add(&factors, &scope, failure.need->expr);
  else if (activity->expecting && sim->tick >= activity->deadline)
    add_awaited(&factors, sim, activity);
  Buffer text = {0};
  blame_because(&text, sim, &factors);
  buffer_format(&text, "%s failed in ", state_name(sim->state, actor));
  bindings_show(&text, sim, &step->action->is, step->arguments);
  buffer_format(&text, " at tick %d: ", sim->tick);
  if (failure.need) {
    buffer_add(&text, "it needs ");
    quote_expr(&text, &scope, failure.need->expr);
  } else { // a sentence, of which this makes a clause
    buffer_format(&text, "%c%.*s", tolower(*failure.reason), (int)strlen(failure.reason) - 2,
                  failure.reason + 1);
  }
  hindsight_remember(sim, RECALL_STEP_FAILED, 0, text.data);
  buffer_free(&text);
}
