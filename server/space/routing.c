// Deals a tick's path finding out to the workers. A search that takes long goes on in later ticks instead,
// one at a time. Its walker waits, unless it has a provisional route.
#include "server/sim/workers.h"
#include "server/space/movement.h"

enum {
  WARY_WORK = 3 * QUICK_WORK_OF_WAY,  // among dangers that stay, as each cluster with a toll takes a flood
  HASTY_WORK = QUICK_WORK_OF_WAY / 4, // the same while long searches wait, as what does not finish is lost
  LONG_WORK_PER_TICK = 160000,        // for one such search, and at least for all
  LEAST_WAVE = 8,
  SEARCHES_PER_BATCH = 8,
};

// What its search may take before it is put off.
static uint32_t allowance_of(const Sim *sim, const Stride *move) {
  const Record *record = move->record;
  bool is_wary = sim_traits(sim, record)->avoid && !sim->space->kinds[record->kind->index].avoids_roamers;
  if (!is_wary)
    return QUICK_WORK_OF_WAY;
  return sim->space->movement->provisional.count && !move->mover->route.waypoints.count ? HASTY_WORK
                                                                                        : WARY_WORK;
}

static void serve_request(void *context, uint32_t index, uint32_t worker) {
  const Sim *sim = context;
  const Movement *movement = sim->space->movement;
  Stride *move = &movement->moves.items[(uint32_t)movement->wave[index]];
  Tolls tolls;
  tolls_init(&tolls, sim, move->record);
  Pathfinder *finder = pathfinder_borrow(sim, worker);
  bool has_old_aim = move->mover->route.waypoints.count;
  SearchOutcome outcome = route_continue(finder, &tolls, &move->mover->route, move->work);
  move->turned_provisional = !has_old_aim && outcome == SEARCH_FOUND && move->mover->route.is_provisional;
  move->work = pathfinder_give_back(sim, finder);
  static const Decision DECISIONS[] = {[SEARCH_FOUND] = DECIDED_TO_STEP,
                                       [SEARCH_FAILED] = DECIDED_NO_WAY,
                                       [SEARCH_UNFINISHED] = DECIDED_TO_SEARCH_LONG};
  if (outcome != SEARCH_FAILED || !has_old_aim) // else it asks again, for where the target is now
    move->decision = (uint8_t)DECISIONS[outcome];
}

bool routing_gather(Sim *sim) {
  Movement *movement = sim->space->movement;
  bool reads_only_map = true;
  movement->order.count = 0;
  EACH(move, movement->moves) {
    if (!move->needs_search)
      continue;
    const Expr *avoid = sim_traits(sim, move->record)->avoid;
    reads_only_map &= !avoid || is_just_a_layer(avoid);
    move->work = allowance_of(sim, move);
    move->mover->asked = LESSER(move->mover->asked, sim->tick);
    ARRAY_PUSH(movement->order, pair_key(move->mover->asked, (int32_t)(move - movement->moves.items)));
  }
  numbers_sort_unique(&movement->order, &movement->spare);
  return reads_only_map;
}

// As many as the budget allows for, of the requests from that one on.
static uint32_t wave_size(const Movement *movement, uint32_t first, int64_t budget) {
  uint32_t count = 0;
  for (; first + count < movement->order.count; count++) {
    budget -= movement->moves.items[(uint32_t)movement->order.items[first + count]].work;
    if (budget < 0 && count >= LEAST_WAVE)
      break;
  }
  return count;
}

void routing_serve(Sim *sim, int64_t *budget) {
  Movement *movement = sim->space->movement;
  const Numbers *requests = &movement->order;
  // The budget is looked at between waves, whose sizes do not depend on the number of threads.
  for (uint32_t served = 0, count; *budget > 0 && served < requests->count; served += count) {
    count = wave_size(movement, served, *budget);
    movement->wave = requests->items + served;
    workers_run(sim->workers, serve_request, sim, count, SEARCHES_PER_BATCH);
    for (uint32_t i = 0; i < count; i++) {
      const Stride *move = &movement->moves.items[(uint32_t)movement->wave[i]];
      *budget -= move->work;
      sim->space->counts.tiles_searched += move->work;
      if (move->turned_provisional)
        ARRAY_PUSH(movement->provisional, move->record->id);
    }
  }
}

void routing_queue(Sim *sim, const Record *record) {
  Mover *mover = mover_of(sim, record);
  route_clear(&mover->route);
  mover->long_search = LONG_SEARCH_QUEUED;
  ARRAY_PUSH(sim->space->movement->long_searchers, record->id);
}

// Returns whether the walker is done with it. If it has failed, the walker tries afresh.
static bool search_on(Sim *sim, const Record *record, uint32_t work) {
  GraphSearch *search = &sim->space->movement->long_search;
  Mover *mover = mover_of(sim, record);
  if (mover->long_search == LONG_SEARCH_NONE)
    return true;
  Tolls tolls;
  tolls_init(&tolls, sim, record);
  if (mover->long_search == LONG_SEARCH_QUEUED)
    graph_search_begin(search, &tolls, mover->route.start, mover->route.aim);
  mover->long_search = LONG_SEARCH_RUNNING;
  SearchOutcome outcome = graph_search_run(search, &tolls, work);
  if (outcome == SEARCH_UNFINISHED)
    return false;
  if (outcome == SEARCH_FOUND)
    graph_search_trace(search, &mover->route.waypoints);
  mover->long_search = LONG_SEARCH_NONE;
  mover_wake_at(sim, record, GREATER(mover->ready, sim->tick + 1));
  return true;
}

// If nobody stands and waits, it is the turn of the first who still has a provisional route.
static bool has_searcher(Sim *sim) {
  Movement *movement = sim->space->movement;
  while (!movement->long_searchers.count && movement->provisional.count) {
    const Record *record = state_record(sim->state, movement->provisional.items[0]);
    ARRAY_REMOVE(movement->provisional, 0);
    const Mover *mover = record ? body_of(sim, record)->mover : NULL;
    if (mover && mover->route.is_provisional && mover->route.waypoints.count)
      routing_queue(sim, record);
  }
  return movement->long_searchers.count;
}

void routing_search_on(Sim *sim, int64_t spare) {
  Movement *movement = sim->space->movement;
  GraphSearch *search = &movement->long_search;
  search->work = 0;
  uint32_t budget = LONG_WORK_PER_TICK + (uint32_t)GREATER(spare, 0);
  while (search->work < budget && has_searcher(sim)) {
    const Record *record = state_record(sim->state, movement->long_searchers.items[0]);
    if (record && !search_on(sim, record, LESSER(budget - search->work, LONG_WORK_PER_TICK)))
      break;
    ARRAY_REMOVE(movement->long_searchers, 0);
    search->blocks.count = 0;
  }
  sim->space->counts.tiles_searched += search->work;
  if (!movement->long_searchers.count)
    graph_search_free(search);
}
