#include "server/session/edits/groundwork.h"

#include "server/sim/workers.h"
#include "server/space/space.h"

Groundwork groundwork_for(const Session *session) {
  const Sim *sim = session->sim;
  return (Groundwork){sim->world, sim->seed, workers_count(sim->workers),
                      state_count(sim->state, sim->world->schema->kinds.items[ROOT_KIND]),
                      .needs_origin = origin_is_needed(sim->world, sim->state)};
}

void groundwork_lay(Groundwork *groundwork, const World *edited) {
  if (groundwork->needs_origin)
    groundwork->origin = origin_new(groundwork->world, groundwork->seed);
  groundwork->successor = session_new(edited, groundwork->seed, groundwork->threads);
  Sim *sim = groundwork->successor->sim;
  workers_stop(sim->workers); // or they would keep this thread's priority
  state_take_memory(sim->state, groundwork->entities);
  space_take_memory(sim, groundwork->entities);
}

void groundwork_free(Groundwork *groundwork) {
  sim_free(groundwork->origin);
  session_free(groundwork->successor);
}
