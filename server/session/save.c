#include "server/session/save.h"

#include "server/session/migration.h"
#include "server/session/save_transfer.h"

void session_save(const Session *session, Buffer *out) {
  pack_map(out, systems_saved_count() + 1);
  systems_save(session->sim, out);
  pack_string(out, "players");
  players_save(session, out);
}

void session_restore_parts(Session *session, const Packed *parts, const Earlier *earlier) {
  Sim *sim = session->sim;
  Arena arena = {0};
  systems_restore(sim, parts_migrated(parts, &arena), earlier);
  arena_free(&arena);
  players_restore(session, packed_get(parts, "players"));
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
