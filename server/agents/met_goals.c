// Drift and rules come between the end of a step and its actor's next thought, and may undo at once what the
// step has reached. So goals also look at their `want` as soon as the tick's steps have ended.
#include "server/agents/mind.h"
#include "server/sim/aggregates.h"
#include "server/sim/workers.h"

static void note_if_met(const Sim *sim, const Mind *mind, ActiveGoal *active) {
  if (active->standing == STANDING_ENDED || active->goal->form != GOAL_WANT)
    return;
  Scope scope = active_goal_scope(sim, mind, active);
  active->accomplished = conditions_hold(&scope, active->goal->want);
}

static void look_at_batch(void *context, uint32_t batch, uint32_t worker) {
  (void)worker;
  const Agents *agents = context;
  uint32_t first = batch * BATCH_SIZE;
  RecordBatch owners = sleepers_batch(agents->sim, &agents->woken, first);
  minds_prefetch(agents, &owners, true);
  for (uint32_t i = first; i < batch_end(first, agents->woken.count); i++) {
    Sleeper sleeper = agents->woken.items[i];
    const Mind *mind = sleeper.tag == TAG_GOALS ? mind_of(agents, sleeper.owner) : NULL;
    if (mind)
      EACH(active, mind->goals)
        note_if_met(agents->sim, mind, active);
  }
}

void agents_note_met_goals(Agents *agents) {
  Sim *sim = agents->sim;
  wakeups_take_all(sim, INBOX_AGENTS, &agents->woken);
  aggregates_expect_readers(sim, agents->woken.count);
  workers_run(sim->workers, look_at_batch, agents, batches_in(agents->woken.count), BATCHES_PER_JOB);
  EACH(sleeper, agents->woken) // they have yet to think
    wake_now(sim, INBOX_AGENTS, *sleeper);
}
