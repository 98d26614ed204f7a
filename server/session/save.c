#include "server/session/save.h"

#include "server/session/migration.h"
#include "server/session/save_transfer.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { ENTITIES_WORTH_A_THREAD = 5000, BYTES_WORTH_A_THREAD = 1 << 20 };

// Packing a chunk takes about a millisecond, and a stage about ten. Smaller chunks compress less well.
enum { CHUNK_WORK = 256 << 10, STAGE_WORK = 10 * CHUNK_WORK };

// The jobs of one pause: those of the systems, and then those of the state. Either may be left out.
typedef struct Saving {
  const Sim *sim;
  bool for_edit;
  bool is_ahead; // the systems save only what they can a tick before the keyframe
  uint32_t system_jobs;
  Buffer *parts;       // by job
  const Buffer *ahead; // likewise, from the tick before; or NULL
  StagedState *state;
  uint32_t state_jobs;
} Saving;

// Neighbouring buffers share a cache line, so each job fills one of its own.
static void save_piece(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const Saving *saving = context;
  if (index >= saving->system_jobs) {
    staged_state_run_job(saving->state, index - saving->system_jobs);
    return;
  }
  Buffer piece = {0};
  if (saving->is_ahead)
    systems_save_ahead(saving->sim, index, &piece);
  else
    systems_save_one(saving->sim, index, saving->for_edit, saving->ahead ? &saving->ahead[index] : NULL,
                     &piece);
  saving->parts[index] = piece;
}

static void run_jobs(Saving *saving) {
  const Sim *sim = saving->sim;
  uint32_t count = saving->system_jobs + saving->state_jobs;
  bool is_small = sim->state->slot_count < ENTITIES_WORTH_A_THREAD && saving->state_jobs <= 2;
  workers_run(sim->workers, save_piece, saving, count, is_small ? count : 1);
  if (saving->state)
    staged_state_end_stage(saving->state);
}

typedef struct Joining {
  Buffer *parts;
  char *joined;
} Joining;

static void copy_part(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const Joining *joining = context;
  size_t offset = 0;
  for (uint32_t i = 0; i < index; i++)
    offset += joining->parts[i].size;
  if (joining->parts[index].size)
    memcpy(joining->joined + offset, joining->parts[index].data, joining->parts[index].size);
}

// Runs the jobs in `saving` too.
static void save_parts(const Session *session, Saving saving, Buffer *parts) {
  uint32_t count = saving.system_jobs = systems_count();
  saving.parts = NEW_ARRAY(Buffer, count);
  run_jobs(&saving);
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
  Joining joining = {saving.parts, buffer_room(parts, size + players.size)};
  workers_run(saving.sim->workers, copy_part, &joining, count, size < BYTES_WORTH_A_THREAD ? count : 1);
  buffer_commit(parts, joining.joined + size);
  for (uint32_t i = 0; i < count; i++)
    buffer_free(&saving.parts[i]);
  buffer_append(parts, players.data, players.size);
  buffer_free(&players);
  free(saving.parts);
}

void session_save(const Session *session, Buffer *out) {
  save_parts(session, (Saving){.sim = session->sim}, out);
}

bool session_save_for_edit(const Session *session, EditParts *out, Error *error) {
  *out = (EditParts){0};
  save_parts(session, (Saving){.sim = session->sim, .for_edit = true}, &out->bytes);
  return unpack(out->bytes.data, out->bytes.size, &out->unpacked, error);
}

void edit_parts_free(EditParts *parts) {
  msgpack_unpacked_destroy(&parts->unpacked);
  buffer_free(&parts->bytes);
}

static SavedSession save_last_stage(const Session *session, StagedSession *staged, uint32_t jobs) {
  SavedSession saved = {.hash = session->sim->state->hash};
  Saving saving = {.sim = session->sim, .ahead = staged->ahead, .state = &staged->state, .state_jobs = jobs};
  save_parts(session, saving, &saved.parts);
  saved.state = staged->state.bytes;
  staged->state.bytes = (Buffer){0};
  staged_session_free(staged);
  return saved;
}

SavedSession session_save_whole(const Session *session) {
  StagedSession staged = {0};
  uint32_t jobs = staged_state_first(&staged.state, session->sim->state, (StageSizes){.chunk = CHUNK_WORK});
  return save_last_stage(session, &staged, jobs);
}

bool session_save_stage(const Session *session, StagedSession *staged, StatePacker *packer,
                        SavedSession *out) {
  StagedState *state = &staged->state;
  uint32_t jobs = state->stages_left
                      ? staged_state_next(state, packer)
                      : staged_state_first(state, session->sim->state, (StageSizes){CHUNK_WORK, STAGE_WORK});
  if (state->stages_left == 1) {
    *out = save_last_stage(session, staged, jobs);
    return true;
  }
  Saving saving = {.sim = session->sim, .is_ahead = true, .state = state, .state_jobs = jobs};
  if (state->stages_left == 2) {
    saving.system_jobs = systems_count();
    saving.parts = staged->ahead = NEW_ARRAY(Buffer, saving.system_jobs);
  }
  run_jobs(&saving);
  return false;
}

void staged_session_free(StagedSession *staged) {
  for (uint32_t i = 0; staged->ahead && i < systems_count(); i++)
    buffer_free(&staged->ahead[i]);
  free(staged->ahead);
  staged->ahead = NULL;
  staged_state_free(&staged->state);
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
