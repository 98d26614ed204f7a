#include "server/session/edits/groundwork.h"

#include "proto/wire/recorded.h"
#include "proto/wire/whole_state.h"
#include "server/session/edits/carry.h"
#include "server/sim/workers.h"

Groundwork groundwork_for(const Session *session) {
  const Sim *sim = session->sim;
  assert(sim->tick >= 0);
  Groundwork groundwork = {sim->world, sim->seed, .threads = workers_count(sim->workers)};
  pack_state_chunk(&groundwork.state, sim->state, NONE, sim->state->last_id);
  return groundwork;
}

void groundwork_follow(Groundwork *groundwork, const Session *session) {
  changed_note(&groundwork->changed, session->sim->state);
}

static State *take_copy(Groundwork *groundwork) {
  State *copy = state_for_world(groundwork->world);
  msgpack_unpacked packed;
  Error error;
  bool is_read = unpack(groundwork->state.data, groundwork->state.size, &packed, &error) &&
                 unpack_state(&packed.data, copy, &error);
  assert(is_read);
  (void)is_read;
  msgpack_unpacked_destroy(&packed);
  buffer_free(&groundwork->state);
  return copy;
}

void groundwork_lay(Groundwork *groundwork, const World *edited) {
  State *copy = take_copy(groundwork);
  groundwork->successor = session_new(edited, groundwork->seed, groundwork->threads);
  Sim *sim = groundwork->successor->sim;
  groundwork->carry = carry_new(groundwork->world, true, copy, sim);
  if (!edited->shuns_fast_paths)
    carry_draft(groundwork->carry, copy, &(Changed){0});
  workers_stop(sim->workers); // or they would keep this thread's priority
  state_free(copy);
}

void groundwork_catch_up(Groundwork *groundwork, const Session *session) {
  if (!groundwork->successor->sim->world->shuns_fast_paths &&
      carry_draft(groundwork->carry, session->sim->state, &groundwork->changed))
    groundwork->changed.count = 0;
}

void groundwork_free(Groundwork *groundwork) {
  buffer_free(&groundwork->state);
  ARRAY_FREE(groundwork->changed);
  carry_free(groundwork->carry);
  session_free(groundwork->successor);
}
