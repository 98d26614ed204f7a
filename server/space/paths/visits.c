#include "server/space/paths/visits.h"

enum {
  GREED = 20,        // the actor's estimates are raised by one part in this, which saves work on open ground
  WARY_GREED = 8,    // the same with `avoid`, whose tolls they know nothing of
  ROAMING_GREED = 4, // and among dangers that roam
  ENTRY_WORK = 3,
  NEW_BLOCK_WORK = 3,
};

// In the units of marks.
static inline int32_t estimate_from(const MarkBounds *bounds, Aim aim, const Cluster *cluster,
                                    uint32_t node) {
  if (!cluster->marks)
    return octile_cost(point_of(cluster->nodes[node].tile), point_of(aim.tile), aim.range);
  const Marks *marks = &cluster->marks[node];
  int16_t most = 0;
#pragma GCC unroll 3
  for (int k = 0; k < LANDMARKS; k++) {
    int16_t beyond = (int16_t)(bounds->far.from[k] - marks->from[k]);
    int16_t before = (int16_t)(marks->from[k] - bounds->near.from[k]);
    int16_t apart = (int16_t)GREATER(beyond, before);
    most = (int16_t)GREATER(most, apart);
  }
  return most;
}

// What an end multiplies estimates by for its ranks.
static inline int64_t weight_of(const GraphSearch *search, End end) {
  const Tolls *tolls = search->tolls;
  int32_t greed =
      !tolls->avoid ? RANK_UNIT / GREED : RANK_UNIT / (tolls->are_fleeting ? ROAMING_GREED : WARY_GREED);
  return (end == FROM_ACTOR ? RANK_UNIT + greed : -RANK_UNIT) * (INT64_C(1) << graph_of(search)->mark_bits);
}

static inline int64_t bias_of(int32_t estimate, int64_t weight, uint32_t place) {
  return (estimate * weight & -RANK_UNIT) + place;
}

// Of equal keys the newest block comes first, which is likely to be further along.
static inline uint64_t item_of(const GraphSearch *search, uint32_t index) {
  int64_t key = search->blocks.items[index].best >> NODE_BITS;
  key = LESSER(GREATER(key, 0), (INT64_C(1) << (64 - INDEX_BITS)) - 1);
  return (uint64_t)key << INDEX_BITS | (~index & ((1U << INDEX_BITS) - 1));
}

static uint32_t index_of_item(uint64_t item) {
  return ~(uint32_t)item & ((1U << INDEX_BITS) - 1);
}

static inline void block_enqueue(GraphSearch *search, uint32_t index, int64_t best) {
  VisitBlock *block = &search->blocks.items[index];
  if (best == block->best)
    return;
  block->best = best;
  if (is_open(best))
    queue_push(&search->queues[block->end], item_of(search, index));
}

void block_rank(GraphSearch *search, uint32_t index) {
  VisitBlock block = search->blocks.items[index];
  const Visit *visits = &search->visits.items[block.first];
  int64_t best = INT64_MAX;
  for (uint32_t i = 0; i < block.count; i++)
    best = LESSER(best, rank_of(&visits[i]));
  block_enqueue(search, index, best);
}

void visits_unindex(GraphSearch *search) {
  scratch_map_empty(&search->blocks_by_key);
  search->queues[FROM_ACTOR].count = search->queues[FROM_TARGET].count = 0;
}

void graph_search_reindex(GraphSearch *search) {
  visits_unindex(search);
  for (uint32_t index = 0; index < search->blocks.count; index++) {
    VisitBlock *block = &search->blocks.items[index];
    uint64_t key = 0;
    for (uint32_t i = block->first; i < block->first + block->count; i++)
      key = part_key(key, search->visits.items[i].node.tile, search->visits.items[i].node.direction);
    *scratch_map_at(&search->blocks_by_key, block_key(key, block->end)) = index + 1;
    block->best = INT64_MAX;
    block_rank(search, index);
  }
}

static inline uint32_t *find_block(GraphSearch *search, End end, Part part) {
  search->work += ENTRY_WORK + part.count / 8;
  return scratch_map_at(&search->blocks_by_key, block_key(part.key, end));
}

// A node by which an end comes into a part. Its visit is closed, as no way goes back as it came.
typedef struct PartEntry {
  const uint16_t *row; // the costs from it to each node of the part
  uint32_t place;      // its own among those
  int64_t cost;
  uint32_t parent;
} PartEntry;

static inline int64_t cost_through(PartEntry entry, uint32_t place) {
  return entry.row[place] == UNREACHED ? ENDLESS_COST : entry.cost + entry.row[place];
}

// This and the next return the least rank of the block's visits.
static inline int64_t lower_block(GraphSearch *search, uint32_t index, PartEntry entry) {
  Visit *visits = block_visits(search, index);
  uint32_t count = search->blocks.items[index].count;
  visit_close(&visits[entry.place]);
  int64_t best = INT64_MAX;
  for (uint32_t i = 0; i < count; i++) {
    visit_lower(&visits[i], cost_through(entry, i), entry.parent);
    best = LESSER(best, rank_of(&visits[i]));
  }
  return best;
}

// Without an entry's row, its visits have not been reached. Most blocks are entered only once, as they are
// made.
__attribute__((always_inline)) static inline int64_t
add_block(GraphSearch *search, End end, const Cluster *cluster, Part part, PartEntry entry) {
  search->work += NEW_BLOCK_WORK;
  ARRAY_PUSH(search->blocks, (VisitBlock){search->visits.count, part.count, (uint8_t)end, INT64_MAX});
  ARRAY_RESERVE(search->visits, search->visits.count + part.count);
  Visit *visits = &search->visits.items[search->visits.count];
  search->visits.count += part.count;
  const GraphNode *nodes = cluster->nodes + part.first;
  MarkBounds bounds = search->bounds;
  int64_t weight = weight_of(search, end);
  int64_t best = INT64_MAX;
  for (uint32_t i = 0; i < part.count; i++) {
    int64_t bias = bias_of(estimate_from(&bounds, search->aim, cluster, part.first + i), weight, i);
    visits[i] = (Visit){entry.row ? cost_through(entry, i) : ENDLESS_COST, bias, nodes[i], entry.parent};
    int64_t rank = i == entry.place ? INT64_MAX : rank_of(&visits[i]);
    best = LESSER(best, rank);
  }
  if (entry.row)
    visit_close(&visits[entry.place]);
  return best;
}

uint32_t block_for(GraphSearch *search, End end, const Cluster *cluster, Part part) {
  uint32_t *known = find_block(search, end, part);
  if (!*known) {
    add_block(search, end, cluster, part, (PartEntry){0});
    *known = search->blocks.count;
  }
  return *known - 1;
}

void block_enter(GraphSearch *search, End end, const Cluster *cluster, uint32_t node, int64_t cost,
                 uint32_t parent) {
  Part part = cluster->parts[cluster->nodes[node].part];
  uint32_t *known = find_block(search, end, part);
  PartEntry entry = {cluster_costs_from(cluster, node), node - part.first, cost, parent};
  int64_t best =
      *known ? lower_block(search, *known - 1, entry) : add_block(search, end, cluster, part, entry);
  *known = *known ? *known : search->blocks.count;
  block_enqueue(search, *known - 1, best);
}

void visits_estimate_anew(GraphSearch *search) {
  EACH(block, search->blocks) {
    Visit *visits = &search->visits.items[block->first];
    const Cluster *cluster = graph_cluster(graph_of(search), point_of(visits->node.tile));
    uint32_t first = cluster->parts[visits->node.part].first;
    for (uint32_t i = 0; i < block->count; i++)
      visits[i].bias = bias_of(estimate_from(&search->bounds, search->aim, cluster, first + i),
                               weight_of(search, FROM_TARGET), i);
  }
  graph_search_reindex(search);
}

static inline Visit *best_visit(const GraphSearch *search, uint32_t index) {
  VisitBlock block = search->blocks.items[index];
  return &search->visits.items[block.first + (uint32_t)(block.best & (RANK_UNIT - 1))];
}

// A block is not ranked anew when its best visit is closed, but only if it comes to the top again. Most never
// do.
int64_t visits_least_key(GraphSearch *search, End end) {
  for (Numbers *queue = &search->queues[end]; queue->count;) {
    uint64_t item = queue->items[0];
    uint32_t index = index_of_item(item);
    bool is_current = is_open(search->blocks.items[index].best) && item_of(search, index) == item;
    if (is_current && is_open(best_visit(search, index)->bias))
      return (int64_t)(item >> INDEX_BITS);
    queue_pop(queue);
    if (is_current)
      block_rank(search, index);
  }
  return ENDLESS_COST;
}

Visit *visits_next(const GraphSearch *search, End end) {
  return best_visit(search, index_of_item(search->queues[end].items[0]));
}
