// Steps from a live session to its successor under an edited world.
#include "proto/base/sort.h"
#include "server/actions/resuming.h"
#include "server/sim/bindings.h"

enum { LOOK_AHEAD = 8 };

bool step_carry(const Sim *sim, const Step *old, const Earlier *earlier, Step *step) {
  *step = (Step){.action = names_get(&sim->world->actions_by_name, old->action->is.name)};
  return step->action && bindings_carry(sim, step->action->is.parameters, old->arguments,
                                        (Rebinding){earlier, &old->action->is}, step->arguments);
}

static void carry_activity(Sim *sim, const Activity *old, const Earlier *earlier) {
  Activity renamed = *old;
  Activity *activity =
      step_carry(sim, &old->step, earlier, &renamed.step) ? activity_resume(sim, &renamed, true) : NULL;
  if (activity && activity->expecting)
    EACH(expectation, *old->expectations)
      expectation_count_on(sim, activity, *expectation, expectation_name(earlier->live, expectation),
                           earlier);
}

static void carry_lines(Sim *sim, const Sim *live) {
  const Map *lines = &live->actions->lines;
  Numbers things = {0};
  Numbers spare = {0};
  for (uint32_t i = 0; i < lines->capacity; i++)
    if (lines->entries[i].value)
      ARRAY_PUSH(things, lines->entries[i].key);
  numbers_sort_unique(&things, &spare);
  Entities line = {0};
  EACH(thing, things) {
    line.count = 0;
    claims_list_line(live, (Entity)*thing, &line);
    EACH(actor, line)
      claim_resume(sim, *actor, (Entity)*thing);
  }
  ARRAY_FREE(line);
  ARRAY_FREE(things);
  ARRAY_FREE(spare);
}

static void cut_lost_host_steps(Sim *sim, const Sim *live) {
  EACH(old, live->actions->activities) {
    if (!old->actor || !old->host_id || map_get(&sim->actions->by_host_id, (uint64_t)old->host_id))
      continue;
    cut_steps_add(sim, (CutStep){old->host_id, old->actor, state_record(live->state, old->actor)->name,
                                 old->stage == STAGE_WALKING ? HOST_WALK : old->step.action->is.name});
  }
}

// Each is an actor and then the index of its activity.
static Numbers list_by_actor(const Actions *actions) {
  Numbers listed = {0};
  Numbers spare = {0};
  for (uint32_t i = 0; i < actions->activities.count; i++)
    if (actions->activities.items[i].actor)
      ARRAY_PUSH(listed, pair_key(actions->activities.items[i].actor, (int32_t)i));
  numbers_sort_by_high_half(&listed, &spare);
  ARRAY_FREE(spare);
  return listed;
}

static void prefetch_activity(const Sim *sim, const Sim *live, uint64_t entry) {
  const Activity *old = &live->actions->activities.items[(uint32_t)entry];
  prefetch(old);
  prefetch(&old->host_id);
  prefetch_record(state_remains(sim->state, (Entity)(entry >> 32)));
}

void actions_carry(Sim *sim, const Earlier *earlier) {
  const Sim *live = earlier->live;
  sim->actions->last_host_id = live->actions->last_host_id;
  EACH(cut, live->actions->cut_steps)
    cut_steps_add(sim, *cut);
  ARRAY_RESERVE(sim->actions->activities, live->actions->activities.count);
  Numbers by_actor = list_by_actor(live->actions);
  EACH(entry, by_actor) {
    if (entry_end - entry > LOOK_AHEAD)
      prefetch_activity(sim, live, entry[LOOK_AHEAD]);
    carry_activity(sim, &live->actions->activities.items[(uint32_t)*entry], earlier);
  }
  EACH(inviter, live->actions->inviters)
    invitation_resume(sim, *inviter);
  activities_check_partners(sim);
  carry_lines(sim, live);
  cut_lost_host_steps(sim, live);
  uint32_t waiting = 0;
  EACH(entry, by_actor) {
    if (entry_end - entry > LOOK_AHEAD)
      prefetch_record(state_remains(sim->state, (Entity)(entry[LOOK_AHEAD] >> 32)));
    activity_adopt(sim, (Entity)(*entry >> 32), &waiting);
  }
  ARRAY_FREE(by_actor);
}
