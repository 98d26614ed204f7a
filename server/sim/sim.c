// Puts the parts together, and tells each of every change.
#include "server/sim/sim.h"

#include "server/sim/actions.h"
#include "server/sim/aggregates.h"
#include "server/sim/drifts.h"
#include "server/sim/effects.h"
#include "server/sim/perception.h"
#include "server/sim/presence.h"
#include "server/sim/referrers.h"
#include "server/sim/space.h"
#include "server/sim/story.h"
#include "server/sim/workers.h"

static void notice(void *context, const Record *record, const Change *change) {
  Sim *sim = context;
  presence_notice(sim, record, change);
  wakeups_notice(sim, record, change);
  referrers_notice(sim, record, change);
  space_notice(sim, record, change);
  aggregates_notice(sim, record, change);
  perception_notice(sim, record, change);
  drifts_notice(sim, record, change);
  story_notice(sim, record, change);
}

Sim *sim_new(const World *world, uint64_t seed, uint32_t threads) {
  Sim *sim = NEW(Sim);
  *sim = (Sim){.world = world, .state = state_new(world->schema), .seed = seed, .tick = -1};
  EACH(text, world->texts.all)
    texts_add(&sim->state->texts, text->strings);
  sim->state->texts.pinned = sim->state->texts.all.count; // expressions name them by number
  sim->named = NEW_ARRAY(Entity, world->entities.count);
  sim->workers = workers_new(threads);
  sim->effect_scratch = effect_scratch_new();
  sim->wakeups = wakeups_new();
  sim->presence = presence_new();
  sim->referrers = referrers_new();
  sim->space = space_new(sim);
  sim->aggregates = aggregates_new(sim);
  sim->perception = perception_new(sim);
  sim->drifts = drifts_new(sim);
  sim->actions = actions_new(sim);
  sim->story = story_new(sim);
  sim->state->observer = notice;
  sim->state->observer_context = sim;
  return sim;
}

void sim_free(Sim *sim) {
  if (!sim)
    return;
  story_free(sim->story);
  actions_free(sim->actions);
  drifts_free(sim->drifts);
  perception_free(sim->perception);
  aggregates_free(sim->aggregates);
  space_free(sim->space);
  referrers_free(sim->referrers);
  presence_free(sim->presence);
  wakeups_free(sim->wakeups);
  effect_scratch_free(sim->effect_scratch);
  workers_free(sim->workers);
  events_free(&sim->events);
  state_free(sim->state);
  free(sim->named);
  free(sim);
}

Value sim_random(const Sim *sim, Entity entity, uint64_t draw, Value limit) {
  uint64_t hash = hash_combine(hash_combine(sim->seed, pair_key(sim->tick, entity)), draw);
  return limit > 0 ? (Value)((hash >> 32) * (uint64_t)limit >> 32) : 0;
}
