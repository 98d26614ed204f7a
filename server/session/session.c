#include "server/session/session.h"

#include "server/agents/agents.h"
#include "server/beliefs/beliefs.h"
#include "server/dialogue/dialogue.h"
#include "server/effects/effects.h"
#include "server/perception/perception.h"
#include "server/session/players.h"
#include "server/sim/aggregates.h"
#include "server/sim/drifts.h"
#include "server/sim/presence.h"
#include "server/space/space.h"

Session *session_new(const World *world, uint64_t seed, uint32_t threads) {
  Session *session = NEW(Session);
  session->sim = sim_new(world, seed, threads);
  session->players = players_new();
  return session;
}

void session_free(Session *session) {
  if (!session)
    return;
  players_free(session->players);
  writes_free(&session->writes);
  sim_free(session->sim);
  free(session);
}

static void end_phase(Session *session, Phase phase) {
  beliefs_settle(session->sim);
  aggregates_refresh(session->sim);
  if (session->phase_ended)
    session->phase_ended(session->phase_context, phase);
}

static void begin_tick(Sim *sim) {
  beliefs_end_restoring(sim);
  state_settle(sim->state);
  events_clear(&sim->events);
  sim->tick++;
  sim->draws = 0;
  wakeups_begin_tick(sim);
  actions_begin_tick(sim);
  if (sim->tick == 0)
    sim_populate(sim);
  beliefs_settle(sim);
  aggregates_refresh(sim);
}

Frame session_tick(Session *session, const Command *commands, uint32_t count) {
  Sim *sim = session->sim;
  begin_tick(sim);

  writes_apply(sim, &session->writes);
  commands_advance(session, commands, count);
  end_phase(session, PHASE_COMMANDS);

  actions_advance(sim);
  end_phase(session, PHASE_ACTIONS);
  agents_note_met_goals(sim->agents);

  space_advance(sim);
  drifts_advance(sim);
  end_phase(session, PHASE_MOVEMENT);

  dialogue_advance(sim);
  deeds_advance(sim);
  end_phase(session, PHASE_STORY);

  agents_advance(sim->agents);
  end_phase(session, PHASE_AGENTS);

  presence_advance(sim);
  beliefs_settle(sim);
  perception_advance(sim);
  commands_conclude(session);
  end_phase(session, PHASE_PERCEPTION);
  assert(!sim->cause.effect && !wakeups_pending(sim, INBOX_AGGREGATES));
  return (Frame){sim->tick, sim->state, &sim->events};
}

bool session_wants_tick(const Session *session) {
  return !session->sim->world->turn_based || session->sim->tick < 0 || session->players->busy.count;
}

const char *phase_name(Phase phase) {
  static const char *const NAMES[PHASE_COUNT] = {"commands", "actions", "movement",
                                                 "story",    "agents",  "perception"};
  return NAMES[phase];
}
