#include "server/session/save.h"

#include "server/ai/agents.h"
#include "server/session/save_transfer.h"
#include "server/sim/aggregates.h"
#include "server/sim/drifts.h"
#include "server/sim/space.h"
#include "server/sim/story.h"

static Buffer *part(Buffer *out, const char *name) {
  pack_string(out, name);
  return out;
}

void session_save(const Session *session, Buffer *out) {
  const Sim *sim = session->sim;
  pack_map(out, 7);
  wakeups_save(sim, part(out, "wakeups"));
  drifts_save(sim, part(out, "drifts"));
  space_save(sim, part(out, "space"));
  actions_save(sim, part(out, "actions"));
  story_save(sim, part(out, "story"));
  agents_save(session->agents, part(out, "agents"));
  players_save(session, part(out, "players"));
}

void session_restore_parts(Session *session, const Packed *parts, bool same_world) {
  Sim *sim = session->sim;
  if (same_world)
    wakeups_restore(sim, packed_get(parts, "wakeups"));
  drifts_restore(sim, packed_get(parts, "drifts"), same_world);
  space_restore(sim, packed_get(parts, "space"), same_world);
  actions_restore(sim, packed_get(parts, "actions"), same_world);
  story_restore(sim, packed_get(parts, "story"), same_world);
  agents_restore(session->agents, packed_get(parts, "agents"), same_world);
  players_restore(session, packed_get(parts, "players"));
  aggregates_restore(sim);
  state_settle(sim->state);
  events_clear(&sim->events);
}

Session *session_restore(const Moment *moment, uint32_t threads) {
  Session *session = session_new(moment->world, moment->seed, threads);
  if (moment->tick < 0)
    return session;
  State *state = session->sim->state;
  session->sim->tick = moment->tick;
  const Kind *everything = moment->state->schema->kinds.items[ROOT_KIND];
  EACH_MEMBER(old, moment->state, everything) {
    const Kind *kind = schema_kind(state->schema, old->kind->name);
    if (kind)
      state_add(state, old->id, kind, old->name);
  }
  state->last_id = moment->state->last_id;
  sim_find_named(session->sim);

  Transfer *transfer = transfer_new(moment->state, state);
  EACH_MEMBER(old, moment->state, everything) {
    const Record *record = state_record(state, old->id);
    if (!record)
      continue;
    const Field *const *origins = transfer_origins(transfer, old->kind, record->kind);
    EACH(field, record->kind->fields) {
      const Field *origin = origins[(*field)->offset];
      if (origin && old->values[origin->offset])
        transfer_cells(transfer, old, origin, *field);
    }
  }
  transfer_free(transfer);
  session_restore_parts(session, moment->parts, true);
  return session;
}
