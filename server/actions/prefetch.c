// Fetches what a batch of actors' steps will touch; see server/sim/batches.h.
#include "server/actions/activity.h"
#include "server/perception/perception.h"
#include "server/space/space.h"

void actions_prefetch_steps(const Sim *sim, const RecordBatch *actors) {
  const Actions *actions = sim->actions;
  EACH_IN_BATCH(actor, actors)
    if (actor->slot < actions->by_slot.count)
      prefetch(&actions->by_slot.items[actor->slot]);
  EACH_IN_BATCH(actor, actors) {
    const Activity *activity = activity_of(sim, actor->id);
    if (activity) {
      prefetch(activity);
      prefetch(&activity->claims);
    }
  }
}

void actions_prefetch_claims(const Sim *sim, const RecordBatch *things) {
  EACH_IN_BATCH(thing, things)
    prefetch_entry(&sim->actions->lines, (uint64_t)thing->id);
  Entity firsts[BATCH_SIZE];
  for (uint32_t i = 0; i < things->count; i++)
    prefetch_place(sim->state, firsts[i] = claims_first_in_line(sim, things->records[i]->id));
  RecordBatch claimants;
  claimants.count = 0;
  for (uint32_t i = 0; i < things->count; i++)
    record_batch_add(&claimants, sim->state, firsts[i]);
  actions_prefetch_steps(sim, &claimants);
}

void actions_prefetch_arguments(const Sim *sim, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (parameters.items[i].type.base != TYPE_ENTITY)
      continue;
    prefetch_record(state_remains(sim->state, step->arguments[i]));
    if (step->action->claims.count)
      prefetch_entry(&sim->actions->lines, (uint64_t)step->arguments[i]);
  }
}

void actions_prefetch_changes(const Sim *sim, const RecordBatch *actors) {
  actions_prefetch_steps(sim, actors);
  space_prefetch_movers(sim, actors);
  Value tiles[BATCH_SIZE];
  for (uint32_t i = 0; i < actors->count; i++)
    tiles[i] = space_tile_of(sim, actors->records[i]->id, NULL);
  for (uint32_t level = 0; level < MOVE_PREFETCH_LEVELS; level++)
    for (uint32_t i = 0; i < actors->count; i++)
      perception_prefetch_move(sim, actors->records[i], tiles[i], level);
  wakeups_prefetch_watches(sim, actors, 1U << INBOX_ACTIONS | 1U << INBOX_MOVEMENT);
  EACH_IN_BATCH(actor, actors) {
    const Activity *activity = activity_of(sim, actor->id);
    if (!activity)
      continue;
    actions_prefetch_arguments(sim, &activity->step);
    prefetch_record(state_remains(sim->state, GREATER(activity->destination, NONE)));
    prefetch(activity->claims.items);
  }
}
