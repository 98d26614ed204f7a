// Who holds what, and whose turn is next.
#include "server/sim/actions/activity.h"

static Topic claim_topic(Entity thing) {
  return topic_of(CHANNEL_ACTIONS, thing);
}

// NULL if nobody claims it.
static Entities *line_of(const Sim *sim, Entity thing) {
  const Record *record = state_record(sim->state, thing);
  if (!record || record->slot >= sim->actions->lines.count)
    return NULL;
  Entities *line = &sim->actions->lines.items[record->slot];
  return line->count ? line : NULL;
}

Entity claims_first_in_line(const Sim *sim, Entity thing) {
  const Entities *line = line_of(sim, thing);
  return line ? line->items[0] : NONE;
}

bool actions_claimed(const Sim *sim, Entity thing, Entity actor, Reads *reads) {
  reads_add(reads, claim_topic(thing));
  Entity first = claims_first_in_line(sim, thing);
  return first && first != actor;
}

Entity claims_awaited(const Sim *sim, Entity actor, const Activity *activity) {
  EACH(thing, activity->claims)
    if (actions_claimed(sim, *thing, actor, NULL))
      return *thing;
  return NONE;
}

void claims_join_line(Sim *sim, Entity actor, Activity *activity, Entity thing) {
  const Record *record = state_record(sim->state, thing);
  if (!record)
    return;
  EACH(claimed, activity->claims)
    if (*claimed == thing)
      return;
  if (sim->actions->lines.count <= record->slot)
    ARRAY_RESIZE(sim->actions->lines, sim->state->slot_count);
  ARRAY_PUSH(sim->actions->lines.items[record->slot], actor);
  ARRAY_PUSH(activity->claims, thing);
}

void claims_announce(Sim *sim, Entity actor, const Activity *activity) {
  EACH(thing, activity->claims)
    if (claims_first_in_line(sim, *thing) == actor)
      wakeups_announce(sim, claim_topic(*thing));
}

static void leave_line(Sim *sim, Entity actor, Entity thing) {
  Entities *line = line_of(sim, thing);
  if (!line)
    return;
  uint32_t place = 0;
  while (line->items[place] != actor)
    place++;
  ARRAY_REMOVE(*line, place);
  if (place)
    return;
  wakeups_announce(sim, claim_topic(thing));
  if (line->count)
    activity_wake_at(sim, line->items[0], sim->tick);
}

void claims_release(Sim *sim, Entity actor, Activity *activity) {
  EACH(thing, activity->claims)
    leave_line(sim, actor, *thing);
  activity->claims.count = 0;
}

void claims_forget(Sim *sim, Entity removed) {
  Entities *line = line_of(sim, removed);
  if (line)
    line->count = 0;
}
