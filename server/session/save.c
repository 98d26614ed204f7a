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

void session_restore_parts(Session *session, const Packed *parts, const Earlier *earlier) {
  Sim *sim = session->sim;
  if (!earlier)
    wakeups_restore(sim, packed_get(parts, "wakeups"));
  drifts_restore(sim, packed_get(parts, "drifts"), earlier);
  space_restore(sim, packed_get(parts, "space"), !earlier);
  actions_restore(sim, packed_get(parts, "actions"), earlier);
  story_restore(sim, packed_get(parts, "story"), earlier);
  agents_restore(session->agents, packed_get(parts, "agents"), earlier);
  players_restore(session, packed_get(parts, "players"));
  aggregates_restore(sim);
  state_settle(sim->state);
  events_clear(&sim->events);
}

Session *session_restore(const Moment *moment, uint32_t threads) {
  Session *session = session_new(moment->world, moment->seed, threads);
  if (moment->tick < 0)
    return session;
  session->sim->tick = moment->tick;
  transfer_entities(moment->state, session->sim->state);
  sim_find_named(session->sim);
  transfer_cells(moment->state, session->sim->state);
  session_restore_parts(session, moment->parts, NULL);
  return session;
}
