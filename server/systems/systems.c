#include "server/systems/systems.h"

#include "server/agents/agents.h"
#include "server/beliefs/beliefs.h"
#include "server/dialogue/dialogue.h"
#include "server/effects/effects.h"
#include "server/perception/perception.h"
#include "server/sim/aggregates.h"
#include "server/sim/drifts.h"
#include "server/sim/hindsight.h"
#include "server/sim/presence.h"
#include "server/sim/referrers.h"
#include "server/sim/workers.h"
#include "server/space/space.h"
#include "server/systems/truth.h"
#include "server/triggers/triggers.h"

#define SYSTEM(prefix) .name = #prefix, .open = prefix##_open, .close = prefix##_close
#define SAVED(prefix) .save = prefix##_save, .restore = prefix##_restore
#define SAVED_AHEAD(prefix) SAVED(prefix), .save_ahead = prefix##_save_ahead, .save_rest = prefix##_save_rest

// They are opened, told and restored in this order. Aggregates are last, as they count the finished state.
static const System SYSTEMS[] = {
    {SYSTEM(presence), .notice = presence_notice},
    {SYSTEM(wakeups), SAVED_AHEAD(wakeups), .is_lost_in_edits = true, .notice = wakeups_notice,
     .prefetch_move = wakeups_prefetch_move},
    {SYSTEM(referrers), .notice = referrers_notice},
    {SYSTEM(drifts), SAVED(drifts), .carry = drifts_carry, .notice = drifts_notice},
    {SYSTEM(space), SAVED(space), .carry = space_carry, .notice = space_notice,
     .prefetch_tile = space_prefetch_tile},
    {SYSTEM(senses), .restore = senses_restore, .notice = senses_notice, .moved = senses_moved},
    {SYSTEM(perception), .notice = perception_notice, .moved = perception_moved,
     .prefetch_move = perception_prefetch_move, .senses_changed = perception_senses_changed,
     .screen_changed = perception_screen_changed},
    {SYSTEM(beliefs), .restore = beliefs_restore, .notice = beliefs_notice, .moved = beliefs_moved,
     .senses_changed = beliefs_senses_changed, .screen_changed = beliefs_screen_changed},
    {SYSTEM(effects), .restore = deeds_restore, .notice = deeds_notice},
    {SYSTEM(actions), SAVED(actions), .carry = actions_carry, .prefetch_claims = actions_prefetch_claims,
     .removing = actions_stop},
    {SYSTEM(triggers), SAVED(triggers), .notice = triggers_notice, .removing = triggers_forget,
     .step_started = triggers_step_started, .step_ended = triggers_step_ended},
    {SYSTEM(dialogue), SAVED(dialogue), .notice = dialogue_notice, .removing = dialogue_forget,
     .step_ended = dialogue_step_ended},
    {SYSTEM(agents), SAVED_AHEAD(agents), .carry = agents_carry},
    {SYSTEM(aggregates), .restore = aggregates_restore, .notice = aggregates_notice},
};

// Unrolled over the constant table, this is a plain call for each system that has the function.
#define TELL_EVERYONE(function, ...)                                                                \
  _Pragma("GCC unroll 16") for (size_t i = 0; i < LENGTH_OF(SYSTEMS); i++) if (SYSTEMS[i].function) \
      SYSTEMS[i]                                                                                    \
          .function(__VA_ARGS__)

static void notice(void *sim, const Record *record, const Change *change) {
  TELL_EVERYONE(notice, sim, record, change);
}

static void moved(Sim *sim, const Record *record, Value from, Value to) {
  TELL_EVERYONE(moved, sim, record, from, to);
}

static void prefetch_move(const Sim *sim, const Record *record, Value from, uint32_t level) {
  TELL_EVERYONE(prefetch_move, sim, record, from, level);
  if (sim->hindsight)
    hindsight_prefetch_move(sim, record, level);
}

static void prefetch_tile(const Sim *sim, const Record *record) {
  TELL_EVERYONE(prefetch_tile, sim, record);
}

static void prefetch_claims(const Sim *sim, const RecordBatch *things) {
  TELL_EVERYONE(prefetch_claims, sim, things);
}

static void senses_changed(Sim *sim, const Record *record) {
  TELL_EVERYONE(senses_changed, sim, record);
}

static void screen_changed(Sim *sim, Value tile) {
  TELL_EVERYONE(screen_changed, sim, tile);
}

static void removing(Sim *sim, Entity entity) {
  TELL_EVERYONE(removing, sim, entity);
}

static void step_started(Sim *sim, Entity actor, const Step *step) {
  TELL_EVERYONE(step_started, sim, actor, step);
}

static void step_ended(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses) {
  TELL_EVERYONE(step_ended, sim, actor, step, witnesses);
}

static const System EVERYONE = {.moved = moved,
                                .prefetch_move = prefetch_move,
                                .prefetch_tile = prefetch_tile,
                                .prefetch_claims = prefetch_claims,
                                .senses_changed = senses_changed,
                                .screen_changed = screen_changed,
                                .removing = removing,
                                .step_started = step_started,
                                .step_ended = step_ended};

State *state_for_world(const World *world) {
  State *state = state_new(world->schema);
  EACH(text, world->texts.all)
    texts_add(&state->texts, text->strings);
  state->texts.pinned = state->texts.all.count; // expressions name them by number
  return state;
}

Sim *sim_new(const World *world, uint64_t seed, uint32_t threads) {
  Sim *sim = NEW(Sim);
  *sim = (Sim){.world = world, .state = state_for_world(world), .seed = seed, .tick = -1};
  sim->named = NEW_ARRAY(Entity, world->entities.count);
  sim->workers = workers_new(threads);
  sim->truth = truth_of(sim);
  sim->everyone = &EVERYONE;
  TELL_EVERYONE(open, sim);
  sim->state->observer = notice;
  sim->state->observer_context = sim;
  return sim;
}

void sim_free(Sim *sim) {
  if (!sim)
    return;
  for (size_t i = LENGTH_OF(SYSTEMS); i-- > 0;)
    SYSTEMS[i].close(sim);
  workers_free(sim->workers);
  events_free(&sim->events);
  state_free(sim->state);
  free(sim->named);
  free(sim);
}

void sim_populate(Sim *sim) {
  sim_create_named(sim);
  space_scatter(sim);
  deeds_begin(sim);
  beliefs_begin(sim);
}

uint32_t systems_count(void) {
  return LENGTH_OF(SYSTEMS);
}

void systems_save_ahead(const Sim *sim, uint32_t index, Buffer *out) {
  if (SYSTEMS[index].save_ahead)
    SYSTEMS[index].save_ahead(sim, out);
}

void systems_save_one(const Sim *sim, uint32_t index, bool for_edit, const Buffer *ahead, Buffer *out) {
  const System *system = &SYSTEMS[index];
  if (!system->save || (for_edit && (system->is_lost_in_edits || system->carry)))
    return;
  pack_string(out, system->name);
  if (ahead && system->save_rest)
    system->save_rest(sim, ahead, out);
  else
    system->save(sim, out);
}

void systems_restore(Sim *sim, const Packed *parts, const Earlier *earlier) {
  for (const System *system = SYSTEMS; system < SYSTEMS + LENGTH_OF(SYSTEMS); system++) {
    if (earlier && earlier->live && system->carry)
      system->carry(sim, earlier);
    else if (system->restore)
      system->restore(sim, packed_get(parts, system->name), earlier);
  }
}
