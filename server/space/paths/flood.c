#include "server/space/paths/flood.h"

#include "server/space/regions.h"

// Dial's algorithm on masks: the tiles at one cost follow from those that cost a step less, all at once.
// The loops over rows become a few vector instructions.

enum { FRONTS = 8 }; // more than a step can cost
enum { MASK_WORDS = sizeof(Mask) / sizeof(uint64_t) };

// With an empty row above and below.
typedef struct Wavefront {
  uint16_t rows[CLUSTER_SIDE + 2];
} Wavefront;

// The tiles that can be entered from each diagonal without cutting a corner.
typedef struct Diagonals {
  Mask from_north_west;
  Mask from_north_east;
  Mask from_south_west;
  Mask from_south_east;
} Diagonals;

static Diagonals diagonals_of(const Mask *open) {
  Wavefront padded = {0};
  memcpy(padded.rows + 1, open->rows, sizeof open->rows);
  Diagonals diagonals;
  for (int y = 0; y < CLUSTER_SIDE; y++) {
    uint16_t from_west = open->rows[y] & (uint16_t)(open->rows[y] << 1);
    uint16_t from_east = open->rows[y] & open->rows[y] >> 1;
    diagonals.from_north_west.rows[y] = from_west & padded.rows[y];
    diagonals.from_north_east.rows[y] = from_east & padded.rows[y];
    diagonals.from_south_west.rows[y] = from_west & padded.rows[y + 2];
    diagonals.from_south_east.rows[y] = from_east & padded.rows[y + 2];
  }
  return diagonals;
}

static inline uint16_t straight_from(const Wavefront *front, int y) {
  return (uint16_t)(front->rows[y + 1] << 1) | front->rows[y + 1] >> 1 | front->rows[y] | front->rows[y + 2];
}

static inline uint16_t diagonal_from(const Wavefront *front, const Diagonals *diagonals, int y) {
  uint16_t north = front->rows[y];
  uint16_t south = front->rows[y + 2];
  return ((uint16_t)(north << 1) & diagonals->from_north_west.rows[y]) |
         (north >> 1 & diagonals->from_north_east.rows[y]) |
         ((uint16_t)(south << 1) & diagonals->from_south_west.rows[y]) |
         (south >> 1 & diagonals->from_south_east.rows[y]);
}

// Gives the cost to the wanted tiles among those reached, and returns how many they are.
static inline uint32_t note_cost(const Mask *reached, const Mask *wanted, uint16_t cost, uint16_t *costs) {
  uint64_t a[MASK_WORDS];
  uint64_t b[MASK_WORDS];
  memcpy(a, reached, sizeof a);
  memcpy(b, wanted, sizeof b);
  if (!((a[0] & b[0]) | (a[1] & b[1]) | (a[2] & b[2]) | (a[3] & b[3])))
    return 0;
  uint32_t count = 0;
  for (uint32_t word = 0; word < MASK_WORDS; word++)
    for (uint64_t bits = a[word] & b[word]; bits; bits &= bits - 1, count++)
      costs[64 * word + (uint32_t)__builtin_ctzll(bits)] = cost;
  return count;
}

static void flood_by_cost(const Mask *open, const Mask *stops, const Mask *sources, const Mask *wanted,
                          uint16_t *costs) {
  const Mask spreads = *open;
  const Mask sought = *wanted;
  const Diagonals diagonals = diagonals_of(open);
  Wavefront fronts[FRONTS] = {0};
  memcpy(fronts[0].rows + 1, sources->rows, sizeof sources->rows);
  Mask unseen = *open;
  mask_unite(&unseen, stops);
  mask_subtract(&unseen, sources);
  Mask unseen_before = {0};
  uint32_t missing = note_cost(wanted, wanted, UNREACHED, costs);
  missing -= note_cost(sources, wanted, 0, costs);
  for (uint32_t cost = STRAIGHT_COST; missing; cost++) {
    const Wavefront *straight = &fronts[(cost - STRAIGHT_COST) % FRONTS];
    const Wavefront *diagonal = &fronts[(cost - DIAGONAL_COST) % FRONTS];
    Mask reached;
    Mask spreading;
#pragma GCC unroll 2
    for (int y = 0; y < CLUSTER_SIDE; y++) {
      reached.rows[y] =
          (straight_from(straight, y) | diagonal_from(diagonal, &diagonals, y)) & unseen.rows[y];
      unseen.rows[y] ^= reached.rows[y];
      spreading.rows[y] = reached.rows[y] & spreads.rows[y];
    }
    memcpy(fronts[cost % FRONTS].rows + 1, spreading.rows, sizeof spreading.rows);
    missing -= note_cost(&reached, &sought, (uint16_t)cost, costs);
    if (cost % FRONTS)
      continue;
    if (!memcmp(&unseen, &unseen_before, sizeof unseen))
      return;
    unseen_before = unseen;
  }
}

// What is reached by steps in only two neighbouring directions, of which one is diagonal, in one row.
typedef struct Octants {
  uint32_t steep_east;
  uint32_t steep_west;
  uint32_t level_east;
  uint32_t level_west;
} Octants;

// A carry runs to the end of the open tiles.
static inline uint32_t slide_east(uint32_t tiles, uint32_t open) {
  return tiles | ((((open | tiles) + tiles) ^ (open | tiles)) & open);
}

static inline uint32_t slide_west(uint32_t tiles, uint32_t open) {
#pragma GCC unroll 4
  for (int shift = 1; shift < CLUSTER_SIDE; shift *= 2) {
    tiles |= tiles >> shift & open;
    open &= open >> shift;
  }
  return tiles;
}

// The tiles that cost no more to get to than over open ground, row by row northwards or southwards.
static void add_direct_tiles(const Mask *open, uint32_t source, int down, Mask *direct) {
  int y = (int)(source / CLUSTER_SIDE);
  uint32_t tile = 1U << source % CLUSTER_SIDE;
  Octants reached = {tile, tile, slide_east(tile, open->rows[y]), slide_west(tile, open->rows[y])};
  for (;;) {
    direct->rows[y] =
        (uint16_t)(reached.steep_east | reached.steep_west | reached.level_east | reached.level_west);
    uint32_t before = open->rows[y];
    y += down;
    if (y < 0 || y == CLUSTER_SIDE)
      return;
    uint32_t row = open->rows[y];
    uint32_t from_west = row & row << 1 & before;
    uint32_t from_east = row & row >> 1 & before;
    reached = (Octants){(reached.steep_east & row) | (reached.steep_east << 1 & from_west),
                        (reached.steep_west & row) | (reached.steep_west >> 1 & from_east),
                        slide_east(reached.level_east << 1 & from_west, row),
                        slide_west(reached.level_west >> 1 & from_east, row)};
  }
}

static void note_direct_costs(const Mask *tiles, uint32_t source, uint16_t *costs) {
  uint64_t words[MASK_WORDS];
  memcpy(words, tiles, sizeof words);
  Point from = point_at_offset((Point){0, 0}, source);
  for (uint32_t word = 0; word < MASK_WORDS; word++) {
    for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
      uint32_t offset = 64 * word + (uint32_t)__builtin_ctzll(bits);
      costs[offset] = (uint16_t)octile_cost(from, point_at_offset((Point){0, 0}, offset), 0);
    }
  }
}

static bool is_empty(const Mask *mask) {
  return !memcmp(mask, &(Mask){0}, sizeof *mask);
}

static bool is_full(const Mask *mask) {
  uint16_t all = UINT16_MAX;
  for (int y = 0; y < CLUSTER_SIDE; y++)
    all &= mask->rows[y];
  return all == UINT16_MAX;
}

// Most tiles have nothing in the way, and only the others need a flood.
static void flood_from_tile(const Mask *open, const Mask *stops, uint32_t source, const Mask *wanted,
                            uint16_t *costs) {
  note_direct_costs(wanted, source, costs);
  if (is_full(open))
    return;
  Mask direct;
  add_direct_tiles(open, source, -1, &direct);
  add_direct_tiles(open, source, 1, &direct);
  Mask hidden = *wanted;
  mask_subtract(&hidden, &direct);
  if (is_empty(&hidden))
    return;
  note_cost(&hidden, &hidden, UNREACHED, costs);
  Mask passable = *open;
  mask_unite(&passable, stops);
  Mask joined = connected_part(&passable, source);
  mask_intersect(&hidden, &joined);
  Mask sources = mask_of(source);
  if (!is_empty(&hidden))
    flood_by_cost(open, stops, &sources, &hidden, costs);
}

void flood_cluster(const Mask *open, const Mask *stops, const Mask *sources, const Mask *wanted,
                   uint16_t *costs) {
  uint32_t first = mask_first(sources);
  Mask others = *sources;
  if (first < CLUSTER_TILES)
    others.rows[first / CLUSTER_SIDE] &= others.rows[first / CLUSTER_SIDE] - 1;
  if (first < CLUSTER_TILES && is_empty(&others))
    flood_from_tile(open, stops, first, wanted, costs);
  else
    flood_by_cost(open, stops, sources, wanted, costs);
}
