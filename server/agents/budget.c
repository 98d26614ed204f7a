// Deals out a tick's planning work. Who takes a turn in a round is fixed before it starts, by the work that
// earlier rounds have spent, so the outcome does not depend on the number of threads or on their speed.
#include "server/agents/mind.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { WORK_PER_TICK = 600 * 1000, FIRST_ROUND = 4 };

typedef struct LaneRules {
  uint32_t turn;    // the work that one mind gets at a time
  uint32_t holders; // how many at the front keep an unfinished search, which takes memory; others start again
  uint32_t batch;   // turns to a job, up to BATCH_SIZE. So few are done sooner than another thread wakes
  uint32_t least_round; // the work that a round may have, however little is left
} LaneRules;

static const LaneRules RULES[LANE_COUNT] = {
    [LANE_QUICK] = {QUICK_WORK, 0, 6, 18 * QUICK_WORK},
    [LANE_SLOW] = {200 * 1000, 32, 1, 0},
    [LANE_LONG] = {200 * 1000, 2, 1, 0},
};

// What a lane has had in this tick.
typedef struct LaneUse {
  uint64_t spent;
  uint32_t turns;
} LaneUse;

static void drop_searches(Mind *mind, Lane lane) {
  EACH(active, mind->goals) {
    if (active->lane == lane) {
      planning_free(active->planning);
      active->planning = NULL;
    }
  }
}

static void join_lanes(Agents *agents, const Thought *thought) {
  Mind *mind = thought->mind;
  for (Lane lane = 0; thought->wanted_lanes >> lane; lane++) {
    if (!((thought->wanted_lanes & ~mind->lanes) >> lane & 1))
      continue;
    if (agents->lanes[lane].count >= RULES[lane].holders)
      drop_searches(mind, lane);
    ARRAY_PUSH(agents->lanes[lane], (LanePlace){mind->owner, thought->wanted_goal});
  }
  mind->lanes |= thought->wanted_lanes;
}

static Thought *thought_in_round(const Agents *agents, uint32_t index) {
  return &agents->thoughts.items[agents->round.items[index]];
}

static void prefetch_turns(const Agents *agents, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    prefetch_to_write(thought_in_round(agents, i));
  for (uint32_t i = first; i < end; i++)
    prefetch_to_write(&thought_in_round(agents, i)->mind->owner);
  RecordBatch actors;
  actors.count = 0;
  for (uint32_t i = first; i < end; i++)
    record_batch_add(&actors, agents->sim->state, thought_in_round(agents, i)->owner);
  minds_prefetch(agents, &actors, true);
  actions_prefetch_steps(agents->sim, &actors);
  space_prefetch_surroundings(agents->sim, &actors);
}

// The turns of a round, in batches.
typedef struct RoundOfTurns {
  Agents *agents;
  uint32_t batch;
} RoundOfTurns;

static void take_turns(void *context, uint32_t batch, uint32_t worker) {
  const RoundOfTurns *round = context;
  Agents *agents = round->agents;
  uint32_t first = batch * round->batch;
  uint32_t end = LESSER(first + round->batch, agents->round.count);
  prefetch_turns(agents, first, end);
  for (uint32_t i = first; i < end; i++)
    choice_make(&agents->thinkers[worker], thought_in_round(agents, i));
}

static void prefetch_minds_of(const Agents *agents, const LanePlace *places, uint32_t count) {
  RecordBatch actors;
  actors.count = 0;
  for (uint32_t i = 0; i < count; i++)
    record_batch_add(&actors, agents->sim->state, places[i].owner);
  minds_prefetch(agents, &actors, false);
}

// Takes the first `count` out of the lane, and makes their thoughts the round.
static void deal(Agents *agents, Lane lane, uint32_t count) {
  LanePlaces *queue = &agents->lanes[lane];
  agents->round.count = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (i % BATCH_SIZE == 0)
      prefetch_minds_of(agents, queue->items + i, batch_end(i, count) - i);
    Mind *mind = mind_of(agents, queue->items[i].owner);
    if (!mind)
      continue;
    uint32_t index = mind_thought(agents, mind);
    Thought *thought = &agents->thoughts.items[index];
    thought->lane = (uint8_t)lane;
    thought->turn = RULES[lane].turn;
    thought->spent = 0;
    thought->served_goal = queue->items[i].goal;
    thought->has_answer = false;
    ARRAY_PUSH(agents->round, index);
  }
  queue->count -= count;
  memmove(queue->items, queue->items + count, queue->count * sizeof(LanePlace));
}

static void run_round(Agents *agents, Lane lane, uint32_t count, LaneUse *tally) {
  count = LESSER(count, agents->lanes[lane].count);
  if (!count)
    return;
  deal(agents, lane, count);
  RoundOfTurns round = {agents, RULES[lane].batch};
  workers_run(agents->sim->workers, take_turns, &round, (agents->round.count + round.batch - 1) / round.batch,
              1);
  tally->turns += count;
  uint32_t staying = 0;
  EACH(index, agents->round) {
    Thought *thought = &agents->thoughts.items[*index];
    tally->spent += thought->spent;
    agents->counts.work += thought->spent;
    // Long searches run to their end a few at a time, so that some end soon and their memory is bounded.
    if (lane == LANE_LONG && thought->wanted_lanes >> lane & 1 && !thought->has_answer) {
      ARRAY_INSERT(agents->lanes[lane], staying, (LanePlace){.owner = thought->owner});
      staying++;
    } else {
      drop_searches(thought->mind, lane);
      thought->mind->lanes &= (uint8_t) ~(1U << lane);
    }
  }
  EACH(index, agents->round)
    join_lanes(agents, &agents->thoughts.items[*index]);
}

// Setting a search up cannot be cut short, so rounds start small and grow while turns prove cheap. Each ends
// with the threads waiting for one another, so the last ones may overspend rather than dwindle.
static uint32_t round_size(Lane lane, LaneUse tally, uint64_t left) {
  uint64_t usual = tally.turns ? tally.spent / tally.turns : 0;
  uint64_t affordable = GREATER(left, RULES[lane].least_round) / GREATER(usual, RULES[lane].turn);
  return (uint32_t)LESSER(GREATER(affordable, 1), FIRST_ROUND + 3 * tally.turns);
}

// The one whose turns in the quick lane have had the most work in this tick.
static uint32_t dearest_goal(const Agents *agents) {
  uint64_t *spent = NEW_ARRAY(uint64_t, agents->sim->world->goals.count);
  uint32_t dearest = 0;
  EACH(thought, agents->thoughts) {
    if (!thought->turn || thought->lane != LANE_QUICK)
      continue;
    spent[thought->served_goal] += thought->spent;
    dearest = spent[thought->served_goal] > spent[dearest] ? thought->served_goal : dearest;
  }
  free(spent);
  return dearest;
}

// So that a crowd with one goal holds up those with others for no more than a tick.
static void let_others_go_first(Agents *agents) {
  LanePlaces *queue = &agents->lanes[LANE_QUICK];
  uint32_t goal = dearest_goal(agents);
  uint32_t place = queue->count;
  LanePlaces others = {0};
  for (uint32_t i = queue->count; i-- > 0;) {
    if (queue->items[i].goal == goal)
      queue->items[--place] = queue->items[i];
    else
      ARRAY_PUSH(others, queue->items[i]);
  }
  EACH(other, others)
    queue->items[--place] = *other;
  ARRAY_FREE(others);
}

void budget_spend(Agents *agents) {
  const LanePlaces *quick = &agents->lanes[LANE_QUICK];
  const LanePlaces *slow = &agents->lanes[LANE_SLOW];
  EACH(thought, agents->thoughts)
    join_lanes(agents, thought);
  LaneUse tallies[LANE_COUNT] = {{0}};
  run_round(agents, LANE_LONG, quick->count || slow->count ? 1 : RULES[LANE_LONG].holders,
            &tallies[LANE_LONG]);
  while (quick->count || slow->count) {
    uint64_t spent = tallies[LANE_QUICK].spent + tallies[LANE_SLOW].spent + tallies[LANE_LONG].spent;
    // The lane that has had less goes next, and each gets a round in every tick.
    bool slow_is_due = !quick->count || (slow->count && tallies[LANE_SLOW].spent < tallies[LANE_QUICK].spent);
    Lane lane = slow_is_due ? LANE_SLOW : LANE_QUICK;
    if (spent + RULES[lane].turn > WORK_PER_TICK && tallies[lane].turns) {
      lane = LANE_QUICK;
      if (!quick->count || spent + RULES[lane].turn > WORK_PER_TICK)
        break;
    }
    uint64_t left = WORK_PER_TICK - LESSER(spent, WORK_PER_TICK);
    run_round(agents, lane, round_size(lane, tallies[lane], left), &tallies[lane]);
  }
  if (quick->count)
    let_others_go_first(agents);
}
