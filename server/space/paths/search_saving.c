// A paused search in a keyframe: one flat array of numbers.
#include "server/space/paths/graph_search.h"

enum { HEAD_NUMBERS = 7 + 2 * LANDMARKS, BLOCK_NUMBERS = 2, VISIT_NUMBERS = 5 };

static void pack_cost(Buffer *out, int64_t cost) {
  pack_int(out, cost == ENDLESS_COST ? -1 : cost);
}

static void save_visit(Buffer *out, const Visit *visit) {
  pack_cost(out, visit->cost);
  pack_int(out, visit->bias);
  pack_int(out, visit->parent);
  pack_int(out, visit->node.tile);
  pack_int(out, visit->node.direction);
}

void graph_search_save(const GraphSearch *search, Buffer *out) {
  size_t numbers =
      (size_t)search->blocks.count * BLOCK_NUMBERS + (size_t)search->visits.count * VISIT_NUMBERS;
  pack_array(out, search->blocks.count ? HEAD_NUMBERS + numbers : 0);
  if (!search->blocks.count)
    return;
  pack_int(out, search->from);
  pack_int(out, search->aim.tile);
  pack_int(out, search->aim.range);
  pack_cost(out, search->cost);
  pack_int(out, search->turn);
  for (int k = 0; k < LANDMARKS; k++) {
    pack_int(out, search->bounds.near.from[k]);
    pack_int(out, search->bounds.far.from[k]);
  }
  for (End end = 0; end < ENDS; end++)
    pack_int(out, search->meeting[end]);
  EACH(block, search->blocks) {
    pack_int(out, block->end);
    pack_int(out, block->count);
    for (uint32_t i = block->first; i < block->first + block->count; i++)
      save_visit(out, &search->visits.items[i]);
  }
}

typedef struct SearchReader {
  const Packed *numbers;
  uint32_t next;
  bool is_damaged;
} SearchReader;

static int64_t read_number(SearchReader *reader, int64_t least, int64_t most) {
  int64_t number = packed_int(packed_item(reader->numbers, reader->next++));
  reader->is_damaged |= number < least || number > most;
  return reader->is_damaged ? least : number;
}

static int64_t read_cost(SearchReader *reader) {
  int64_t cost = read_number(reader, -1, ENDLESS_COST);
  return cost < 0 ? ENDLESS_COST : cost;
}

static Value read_tile(SearchReader *reader, const Terrain *terrain) {
  Value tile = (Value)read_number(reader, 1, INT32_MAX);
  reader->is_damaged |= !on_map(terrain, point_of(tile));
  return tile;
}

static Visit read_visit(SearchReader *reader, const Terrain *terrain) {
  Visit visit = {.cost = read_cost(reader)};
  visit.bias = read_number(reader, -ENDLESS_COST, ENDLESS_COST << NODE_BITS);
  visit.parent = (uint32_t)read_number(reader, 0, UINT32_MAX);
  visit.node.tile = read_tile(reader, terrain);
  visit.node.direction = (uint8_t)read_number(reader, 0, NO_DIRECTION);
  reader->is_damaged |= !on_map(terrain, tile_beyond(visit.node));
  return visit;
}

static void read_block(SearchReader *reader, const Terrain *terrain, GraphSearch *search) {
  VisitBlock block = {.first = search->visits.count, .end = (uint8_t)read_number(reader, 0, ENDS - 1)};
  block.count = (uint16_t)read_number(reader, 1, (1 << NODE_BITS) - 1);
  ARRAY_PUSH(search->blocks, block);
  for (uint32_t i = 0; i < block.count; i++) {
    ARRAY_PUSH(search->visits, read_visit(reader, terrain));
    reader->is_damaged |= (ARRAY_LAST(search->visits).bias & ((1 << NODE_BITS) - 1)) >= block.count;
  }
}

static bool are_links_sound(const GraphSearch *search) {
  uint32_t greatest = GREATER(search->meeting[FROM_ACTOR], search->meeting[FROM_TARGET]);
  EACH(visit, search->visits)
    greatest = GREATER(greatest, visit->parent);
  return greatest <= search->visits.count && !search->meeting[FROM_ACTOR] == !search->meeting[FROM_TARGET];
}

// A damaged one comes out as one that fails at once.
void graph_search_restore(GraphSearch *search, const Terrain *terrain, const Packed *saved) {
  SearchReader reader = {.numbers = saved};
  search->from = read_tile(&reader, terrain);
  search->aim.tile = read_tile(&reader, terrain);
  search->aim.range = (int32_t)read_number(&reader, 0, UNLIMITED_SIGHT);
  search->cost = read_cost(&reader);
  search->turn = (uint32_t)read_number(&reader, 0, UINT32_MAX);
  for (int k = 0; k < LANDMARKS; k++) {
    search->bounds.near.from[k] = (int16_t)read_number(&reader, INT16_MIN, INT16_MAX);
    search->bounds.far.from[k] = (int16_t)read_number(&reader, INT16_MIN, INT16_MAX);
  }
  for (End end = 0; end < ENDS; end++)
    search->meeting[end] = (uint32_t)read_number(&reader, 0, UINT32_MAX);
  while (!reader.is_damaged && reader.next < packed_count(saved))
    read_block(&reader, terrain, search);
  search->is_paused = !reader.is_damaged && are_links_sound(search);
  if (!search->is_paused) {
    search->visits.count = search->blocks.count = 0;
    search->cost = ENDLESS_COST;
  }
  graph_search_reindex(search);
}
