// Deals out a tick's planning work. Each round's shares are fixed before it starts, and what is left of
// them is dealt again, so the outcome does not depend on the number of threads or on their speed.
#include "server/ai/agents/mind.h"
#include "server/sim/workers.h"

enum {
  WORK_PER_TICK = 600 * 1000,
  WORK_PER_ACTOR = 200 * 1000, // in one tick: one search runs on one thread
  LEAST_SHARE = 2000,          // most plans take less, and need not be put down half made
  NOT_WORTH_DEALING = WORK_PER_TICK / 8,
  PLANS_PER_BATCH = 4, // so few are made sooner than another thread wakes
};

static void work(void *context, uint32_t index, uint32_t worker) {
  Agents *agents = context;
  choice_make(&agents->thinkers[worker], &agents->thoughts.items[agents->round.items[index]]);
}

// Gives the next in the queue their shares of `left`, and returns what they have spent.
static uint64_t run_round(Agents *agents, uint32_t *served, uint32_t left, Entities *sated) {
  uint32_t count = LESSER(agents->queue.count - *served, left / LEAST_SHARE);
  uint64_t spent = 0;
  agents->round.count = 0;
  for (uint32_t i = 0; i < count; i++) {
    Mind *mind = mind_of(agents, agents->queue.items[(*served)++]);
    if (!mind)
      continue;
    uint32_t index = mind_thought(agents, mind);
    Thought *thought = &agents->thoughts.items[index];
    thought->allowance = LESSER(left / count, WORK_PER_ACTOR - thought->spent);
    spent -= thought->spent;
    ARRAY_PUSH(agents->round, index);
  }
  workers_run(agents->sim->workers, work, agents, agents->round.count, PLANS_PER_BATCH);
  EACH(index, agents->round) {
    Thought *thought = &agents->thoughts.items[*index];
    spent += thought->spent;
    thought->mind->queued = thought->wants_work;
    if (thought->wants_work && thought->spent + LEAST_SHARE > WORK_PER_ACTOR)
      ARRAY_PUSH(*sated, thought->mind->owner);
    else if (thought->wants_work)
      ARRAY_PUSH(agents->queue, thought->mind->owner);
  }
  return spent;
}

void budget_spend(Agents *agents) {
  Entities *queue = &agents->queue;
  EACH(thought, agents->thoughts) {
    if (thought->wants_work && !thought->mind->queued) {
      thought->mind->queued = true;
      ARRAY_PUSH(*queue, thought->mind->owner);
    }
  }
  if (!queue->count)
    return;
  Entities sated = {0};
  uint32_t served = 0;
  uint64_t spent = 0;
  while (served < queue->count && spent + NOT_WORTH_DEALING < WORK_PER_TICK)
    spent += run_round(agents, &served, (uint32_t)(WORK_PER_TICK - spent), &sated);
  queue->count -= served;
  memmove(queue->items, queue->items + served, queue->count * sizeof(Entity));
  EACH(actor, sated)
    ARRAY_PUSH(*queue, *actor);
  ARRAY_FREE(sated);
}
