#include "server/space/ring.h"

#include <math.h>

#include "server/sim/system.h"
#include "server/space/prefetch.h"

enum { CELLS_AT_ONCE = 128, SPOTS_AT_ONCE = 64, WORTH_FETCHING_DEEPLY = 6 };

static void ring_offer(Ring *ring, Value from, Entity entity, Value tile) {
  int64_t squared = squared_separation(ring->terrain, from, tile);
  RingCandidate candidate = pair_key((int32_t)squared, entity);
  if (candidate <= ring->beyond || squared > ring->reach)
    return;
  for (uint32_t i = 0; ring->count == FEW_CANDIDATES && i < FEW_CANDIDATES; i++)
    ARRAY_PUSH(ring->many, ring->few[i]);
  if (ring->count < FEW_CANDIDATES)
    ring->few[ring->count] = candidate;
  else
    ARRAY_PUSH(ring->many, candidate);
  ring->count++;
}

static void ring_offer_spots(Ring *ring, const Grid *grid, const Kind *kind, Value from, const Spot **spots,
                             uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (spot_is(grid, spots[i], kind))
      ring_offer(ring, from, spots[i]->entity, spots[i]->tile);
}

// Cells are seldom in the cache, and which of them and of their spots have the kind is as good as random. So
// each pass picks those out without a branch, and fetches for the next.
static void ring_offer_cells(Ring *ring, const Grid *grid, const Kind *kind, Value from,
                             const GridCell **cells, uint32_t count) {
  KindMask family = grid->families[kind->index];
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    cells[kept] = cells[i];
    kept += (cells[i]->kinds & family) != 0;
  }
  for (uint32_t i = 0; i < kept; i++) {
    prefetch(cells[i]->spots.items);
    prefetch(cells[i]->spots.items + cells[i]->spots.count / 2);
    prefetch(cells[i]->spots.items + cells[i]->spots.count - 1);
  }
  const Spot *spots[SPOTS_AT_ONCE];
  uint32_t found = 0;
  for (uint32_t i = 0; i < kept; i++) {
    EACH(spot, cells[i]->spots) {
      spots[found] = spot;
      found += (uint32_t)(family >> spot->kind % 64 & 1);
      if (found == SPOTS_AT_ONCE) {
        ring_offer_spots(ring, grid, kind, from, spots, found);
        found = 0;
      }
    }
  }
  ring_offer_spots(ring, grid, kind, from, spots, found);
}

// How far to either side a circle extends at that height.
static int32_t half_chord(int64_t squared_radius, int64_t height) {
  return (int32_t)sqrt((double)GREATER(squared_radius - height * height, 0));
}

static void ring_fill_from_cells(Ring *ring, const Grid *grid, const Kind *kind, Value from, Box cells) {
  const GridCell *batch[CELLS_AT_ONCE];
  uint32_t count = 0;
  for (Point at = cells.low; at.y <= cells.high.y; at.y++) {
    int32_t height = abs(at.y * CELL_SIDE + CELL_SIDE / 2 - position_y(from));
    int32_t outer = half_chord(ring->reach, GREATER(height - CELL_SIDE / 2, 0));
    int32_t inner = half_chord((int64_t)(ring->beyond >> 32) - 1, height + CELL_SIDE / 2);
    int32_t first_inside = (position_x(from) - inner) / CELL_SIDE + 1;
    int32_t last = LESSER((position_x(from) + outer) / CELL_SIDE, cells.high.x);
    for (at.x = GREATER((position_x(from) - outer) / CELL_SIDE, cells.low.x); at.x <= last; at.x++) {
      if (at.x == first_inside)
        at.x = GREATER(at.x, LESSER((position_x(from) + inner) / CELL_SIDE, last));
      batch[count] = &grid->cells[at.y * grid->columns + at.x];
      prefetch(&batch[count++]->kinds);
      if (count == CELLS_AT_ONCE) {
        ring_offer_cells(ring, grid, kind, from, batch, count);
        count = 0;
      }
    }
  }
  ring_offer_cells(ring, grid, kind, from, batch, count);
}

void ring_fill(Ring *ring, const Sim *sim, const Kind *kind, Value from, Box box) {
  if (box_size(box_coarse(box, CELL_BITS)) > state_count(sim->state, kind)) {
    EACH_MEMBER(record, sim->state, kind)
      if (body_of(sim, record)->tile)
        ring_offer(ring, from, record->id, body_of(sim, record)->tile);
  } else if (!terrain_is_hosts(ring->terrain) &&
             (ring->beyond || ring->reach >= squared_reach(FIRST_RADIUS))) {
    ring_fill_from_cells(ring, &sim->space->grid, kind, from, box_coarse(box, CELL_BITS));
  } else {
    for (Sweep sweep = sweep_begin(&sim->space->grid, box, kind); sweep_next(&sweep);)
      ring_offer(ring, from, sweep.spot->entity, sweep.spot->tile);
  }
  if (ring->many.count)
    numbers_sort_unique(&ring->many, &ring->spare);
}

// Most searches end at the first, so a few are not worth sorting.
Entity ring_take(Ring *ring) {
  if (ring->many.count)
    return (Entity)(uint32_t)ring->many.items[ring->many.count - ring->count--];
  uint32_t nearest = 0;
  for (uint32_t i = 1; i < ring->count; i++)
    nearest = ring->few[i] < ring->few[nearest] ? i : nearest;
  RingCandidate taken = ring->few[nearest];
  ring->few[nearest] = ring->few[--ring->count];
  return (Entity)(uint32_t)taken;
}

// Beyond the first ring most are passed over, so for those it goes deeper.
void ring_prefetch(const Ring *ring, const Sim *sim, NearestQuery query) {
  const RingCandidate *next =
      ring->many.count ? ring->many.items + ring->many.count - ring->count : ring->few;
  uint32_t count = LESSER(ring->count, BATCH_SIZE);
  for (uint32_t i = 0; i < count; i++)
    prefetch_place(sim->state, (Entity)(uint32_t)next[i]);
  RecordBatch candidates;
  candidates.count = 0;
  for (uint32_t i = 0; i < count; i++)
    record_batch_add(&candidates, sim->state, (Entity)(uint32_t)next[i]);
  if (!ring->beyond || count < WORTH_FETCHING_DEEPLY)
    return;
  prefetch_influence(sim, query.loop->filter, &candidates);
  if (query.to_be_used)
    sim->everyone->prefetch_claims(sim, &candidates);
}
