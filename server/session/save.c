#include "server/session/save.h"

#include "proto/wire/whole_state.h"
#include "server/session/migration.h"
#include "server/session/save_transfer.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { ENTITIES_WORTH_A_THREAD = 5000 };

typedef struct Saving {
  const Sim *sim;
  Buffer *state; // may be NULL
  bool for_edit;
  Buffer *parts; // by system
} Saving;

// The state is the longest job, so it goes first. Neighbouring buffers share a cache line, so each job fills
// one of its own.
static void save_piece(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const Saving *saving = context;
  Buffer piece = {0};
  if (index) {
    systems_save_one(saving->sim, index - 1, saving->for_edit, &piece);
    saving->parts[index - 1] = piece;
  } else if (saving->state) {
    pack_whole_state(saving->state, saving->sim->state);
  }
}

static void save(const Session *session, Buffer *state, bool for_edit, Buffer *parts) {
  const Sim *sim = session->sim;
  uint32_t count = systems_count();
  Saving saving = {sim, state, for_edit, NEW_ARRAY(Buffer, count)};
  workers_run(sim->workers, save_piece, &saving, count + 1,
              sim->state->slot_count < ENTITIES_WORTH_A_THREAD ? count + 1 : 1);
  size_t entries = 1;
  size_t size = 0;
  for (uint32_t i = 0; i < count; i++) {
    entries += saving.parts[i].size > 0;
    size += saving.parts[i].size;
  }
  Buffer players = {0};
  pack_string(&players, "players");
  players_save(session, &players);
  pack_map(parts, entries);
  buffer_reserve(parts, size + players.size);
  for (uint32_t i = 0; i < count; i++) {
    buffer_append(parts, saving.parts[i].data, saving.parts[i].size);
    buffer_free(&saving.parts[i]);
  }
  buffer_append(parts, players.data, players.size);
  buffer_free(&players);
  free(saving.parts);
}

void session_save(const Session *session, Buffer *out) {
  save(session, NULL, false, out);
}

bool session_save_for_edit(const Session *session, EditParts *out, Error *error) {
  *out = (EditParts){0};
  save(session, NULL, true, &out->bytes);
  return unpack(out->bytes.data, out->bytes.size, &out->unpacked, error);
}

void edit_parts_free(EditParts *parts) {
  msgpack_unpacked_destroy(&parts->unpacked);
  buffer_free(&parts->bytes);
}

SavedSession session_save_whole(const Session *session) {
  SavedSession saved = {.hash = session->sim->state->hash};
  save(session, &saved.state, false, &saved.parts);
  return saved;
}

void saved_session_free(SavedSession *saved) {
  buffer_free(&saved->state);
  buffer_free(&saved->parts);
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
  space_hold(session->sim);
  transfer_cells(moment->state, session->sim->state);
  space_catch_up(session->sim);
  session_restore_parts(session, moment->parts, NULL);
  return session;
}
