// What commands, goals and `why` ask about steps.
#include "proto/model/show.h"
#include "server/actions/activity.h"
#include "server/actions/secrets.h"
#include "server/perception/perception.h"
#include "server/sim/bindings.h"
#include "server/world/phrases.h"

const Step *actions_current(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  return activity ? &activity->step : NULL;
}

Stage actions_stage(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  return activity ? activity->stage : STAGE_IDLE;
}

Endings actions_endings(const Sim *sim) {
  return (Endings){sim->actions->endings.items, sim->actions->endings.count};
}

static int compare_ids(const void *a, const void *b) {
  return COMPARE(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

void actions_list_host_steps(const Sim *sim, Tick after, Events *out) {
  const Map *by_id = &sim->actions->by_host_id;
  ARRAY(MapEntry) steps = {0};
  for (uint32_t i = 0; i < by_id->capacity; i++)
    if (by_id->entries[i].value)
      ARRAY_PUSH(steps, by_id->entries[i]);
  ARRAY_SORT(steps, compare_ids);
  // The same session, but that its events go to `out`.
  Sim redirected = *sim;
  redirected.events = *out;
  EACH(step, steps) {
    const Activity *activity = activity_of(sim, (Entity)step->value);
    if (activity->awaiting != AWAITING_HOST || activity->ends <= after)
      continue;
    if (activity->stage == STAGE_WALKING)
      host_walk_report(&redirected, EVENT_START, activity, NULL);
    else
      report_step(&redirected, EVENT_START, (Entity)step->value, activity, NULL);
  }
  *out = redirected.events;
  ARRAY_FREE(steps);
}

// Giving this reason first keeps a step that cannot be taken anyway from testing a secret.
static const Condition *plainly_unmet(Scope *scope, const Action *action) {
  Knowledge knowledge = {.sim = scope_sim(scope), .player = scope->variables[SELF]};
  const Condition *found = NULL;
  EACH(need, action->needs)
    if (!found && knowledge_judge(&knowledge, *scope, need->expr) == IMPOSSIBLE &&
        !evaluate(scope, need->expr) && !need_waits_for_arrival(scope, action, need))
      found = need;
  knowledge_free(&knowledge);
  return found;
}

const char *const *actions_refusal(const Sim *sim, Entity actor, const Step *step, Arena *arena) {
  const Definition *action = &step->action->is;
  Scope scope = step_scope(sim, actor, step);
  const Condition *need = plainly_unmet(&scope, step->action);
  bool fits = subject_includes(sim, action->subject, state_record(sim->state, actor));
  for (uint32_t i = 0; i < action->parameters.count; i++)
    fits = fits && parameter_allows(sim, &action->parameters.items[i], step->arguments[i]);
  if (!fits && !need)
    return phrase_everywhere(arena, sim->world, "You cannot do that now.", NULL);
  EACH(each, step->action->needs)
    if (!need && !evaluate(&scope, each->expr) && !need_waits_for_arrival(&scope, step->action, each))
      need = each;
  return need ? failure_for_players(&scope, (Failure){.need = need}, arena) : NULL;
}

static void add_name(Buffer *out, const Sim *sim, const char *before, Entity entity) {
  buffer_add(out, before);
  show_value(out, sim->state, TYPE_ENTITY, entity);
}

static void describe_running(Buffer *out, const Sim *sim, const Activity *activity) {
  if (activity->awaiting == AWAITING_DIALOGUE)
    buffer_add(out, "running until its dialogue is over");
  else if (activity->awaiting == AWAITING_HOST)
    buffer_format(out, "waiting for the host's `done %lld`, at most until tick %d",
                  (long long)activity->host_id, activity->deadline);
  else if (activity->expecting)
    buffer_format(out, "waiting for what it expects, at most until tick %d", activity->deadline);
  else
    buffer_format(out, "running until tick %d", GREATER(activity->ends, sim->tick + 1));
  if (activity->partner)
    add_name(out, sim, ", together with ", activity->partner);
}

void actions_describe(Buffer *out, const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  switch (actions_stage(sim, actor)) {
  case STAGE_IDLE:
    buffer_add(out, "not begun");
    break;
  case STAGE_IN_LINE: {
    Entity thing = claims_awaited(sim, actor, activity);
    buffer_add(out, "waiting for its turn");
    if (thing) {
      add_name(out, sim, " at ", thing);
      add_name(out, sim, ", behind ", claims_first_in_line(sim, thing));
    }
    break;
  }
  case STAGE_WALKING:
    buffer_add(out, "walking to ");
    show_value(out, sim->state, activity->destination < 0 ? TYPE_POSITION : TYPE_ENTITY,
               operator_apply(EXPR_ABS, activity->destination, 0));
    if (activity->host_id)
      buffer_format(out, ", until the host's `done %lld`", (long long)activity->host_id);
    break;
  case STAGE_INVITING:
    add_name(out, sim, "waiting for an answer from ", activity->partner);
    break;
  case STAGE_RUNNING:
    describe_running(out, sim, activity);
    break;
  case STAGE_JOINED:
    add_name(out, sim, "led by ", activity->partner);
    break;
  }
}
