// Deals a tick's path finding out to the workers. Those who head for one place at the same tolls form a
// party, which shares one search.
#include "server/sim/workers.h"
#include "server/space/movement.h"

// The budget is looked at between waves, whose sizes do not depend on the number of threads.
enum { LEAST_WAVE = 8, WAVE_GROWTH = 16, PARTIES_PER_BATCH = 4 };

typedef struct RouteRequest {
  uint64_t errand; // these two are the same for a whole party
  int32_t range;
  Stride *move;
} RouteRequest;

typedef struct Party {
  const RouteRequest *requests;
  uint32_t count;
  Tick asked; // the earliest of its members'
  uint32_t work;
} Party;

struct Routing {
  ARRAY(RouteRequest) requests;
  ARRAY(Party) parties;
  Party *wave;
  ARRAY(Pathfinder *) finders; // by worker
};

Routing *routing_new(void) {
  return NEW(Routing);
}

void routing_free(Routing *routing) {
  EACH(finder, routing->finders)
    pathfinder_free(*finder);
  ARRAY_FREE(routing->finders);
  ARRAY_FREE(routing->requests);
  ARRAY_FREE(routing->parties);
  free(routing);
}

static uint64_t errand_of(const Sim *sim, const Stride *move) {
  const Expr *avoid = sim_traits(sim, move->record)->avoid;
  int32_t tolls = 0;
  if (avoid)
    tolls = avoid->variables >> SELF & 1 ? -move->record->id : move->record->kind->index + 1;
  return pair_key(move->mover->route_aim.tile, tolls);
}

static int compare_requests(const void *first, const void *second) {
  const RouteRequest *a = first;
  const RouteRequest *b = second;
  if (a->errand != b->errand)
    return COMPARE(a->errand, b->errand);
  return a->range != b->range ? COMPARE(a->range, b->range) : COMPARE(a->move, b->move);
}

static int compare_parties(const void *first, const void *second) {
  const Party *a = first;
  const Party *b = second;
  return a->asked != b->asked ? COMPARE(a->asked, b->asked) : COMPARE(a->requests, b->requests);
}

static void form_parties(const Sim *sim, Routing *routing, Strides *moves) {
  routing->requests.count = routing->parties.count = 0;
  EACH(move, *moves) {
    if (move->decision == DECIDED_TO_SEARCH) {
      move->mover->asked = LESSER(move->mover->asked, sim->tick);
      ARRAY_PUSH(routing->requests, (RouteRequest){errand_of(sim, move), move->mover->route_aim.range, move});
    }
  }
  ARRAY_SORT(routing->requests, compare_requests);
  EACH(request, routing->requests) {
    if (!routing->parties.count || ARRAY_LAST(routing->parties).requests->errand != request->errand ||
        request[-1].range != request->range)
      ARRAY_PUSH(routing->parties, (Party){.requests = request, .asked = NEVER});
    Party *party = &ARRAY_LAST(routing->parties);
    party->count++;
    party->asked = LESSER(party->asked, request->move->mover->asked);
  }
  ARRAY_SORT(routing->parties, compare_parties);
}

static void serve_party(void *context, uint32_t index, uint32_t worker) {
  const Sim *sim = context;
  const Routing *routing = sim->space->movement->routing;
  Party *party = &routing->wave[index];
  Pathfinder *finder = routing->finders.items[worker];
  Tolls tolls = tolls_of(sim, party->requests->move->record);
  pathfinder_begin(finder, &tolls, party->requests->move->mover->route_aim);
  for (uint32_t i = 0; i < party->count; i++) {
    Stride *move = party->requests[i].move;
    bool found =
        pathfinder_route(finder, move->mover->route_start, party->count - i - 1, &move->mover->route);
    move->decision = found ? DECIDED_TO_STEP : DECIDED_NO_WAY;
  }
  party->work = pathfinder_work(finder);
}

void routing_serve(Sim *sim, Strides *moves, int64_t *budget) {
  Space *space = sim->space;
  Routing *routing = space->movement->routing;
  form_parties(sim, routing, moves);
  while (routing->parties.count && routing->finders.count < workers_count(sim->workers))
    ARRAY_PUSH(routing->finders, pathfinder_new(space->terrain));
  uint32_t served = 0;
  int64_t spent = 0;
  while (*budget > spent && served < routing->parties.count) {
    // As many as the rest of the budget is likely to cover, by what those so far have cost.
    int64_t likely = LESSER(served * (*budget - spent) / (spent + 1), (int64_t)served * WAVE_GROWTH);
    uint32_t count = (uint32_t)LESSER(GREATER(likely, LEAST_WAVE), routing->parties.count - served);
    routing->wave = routing->parties.items + served;
    workers_run(sim->workers, serve_party, sim, count, PARTIES_PER_BATCH);
    for (uint32_t i = 0; i < count; i++)
      spent += routing->wave[i].work;
    served += count;
  }
  *budget -= spent;
  space->counts.tiles_searched += (uint64_t)spent;
}
