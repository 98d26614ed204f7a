// A paused search in a keyframe: one flat array of numbers.
#include "server/space/paths/graph_search.h"

enum { HEAD_NUMBERS = 6 + 2 * LANDMARKS, VISIT_NUMBERS = 2 + 3 * ENDS };

// Most visits are known to one end only.
static void pack_cost(Buffer *out, int64_t cost) {
  pack_int(out, cost == ENDLESS_COST ? -1 : cost);
}

void graph_search_save(const GraphSearch *search, Buffer *out) {
  pack_array(out, search->visits.count ? HEAD_NUMBERS + (size_t)search->visits.count * VISIT_NUMBERS : 0);
  if (!search->visits.count)
    return;
  pack_int(out, search->from);
  pack_int(out, search->aim.tile);
  pack_int(out, search->aim.range);
  pack_cost(out, search->cost);
  pack_int(out, search->meeting);
  pack_int(out, search->turn);
  for (int k = 0; k < LANDMARKS; k++) {
    pack_int(out, search->near.from[k]);
    pack_int(out, search->far.from[k]);
  }
  EACH(visit, search->visits) {
    pack_int(out, visit->id);
    pack_int(out, visit->estimate);
    for (End end = 0; end < ENDS; end++) {
      pack_cost(out, visit->costs[end]);
      pack_int(out, visit->parents[end]);
      pack_int(out, 2 * visit->directions[end] + visit->closed[end]);
    }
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

static Visit read_visit(SearchReader *reader, const Terrain *terrain, uint32_t count) {
  Visit visit = {.id = (uint32_t)read_number(reader, 0, UINT32_MAX)};
  visit.estimate = (int32_t)read_number(reader, 0, INT32_MAX / 2);
  for (End end = 0; end < ENDS; end++) {
    visit.costs[end] = read_cost(reader);
    visit.parents[end] = (uint32_t)read_number(reader, 0, count);
    int64_t flags = read_number(reader, 0, 2 * NO_DIRECTION + 1);
    visit.directions[end] = (uint8_t)(flags / 2);
    visit.closed[end] = flags % 2;
    Point beyond = tile_beyond(&visit, end);
    bool is_portal = visit.directions[end] != NO_DIRECTION && visit.costs[end] < ENDLESS_COST;
    reader->is_damaged |=
        !on_map(terrain, beyond) ||
        (is_portal && !on_map(terrain, point_step(beyond, direction_back(visit.directions[end]))));
  }
  return visit;
}

// A damaged one comes out as one that fails at once.
void graph_search_restore(GraphSearch *search, const Terrain *terrain, const Packed *saved) {
  SearchReader reader = {.numbers = saved};
  uint32_t count =
      packed_count(saved) > HEAD_NUMBERS ? (packed_count(saved) - HEAD_NUMBERS) / VISIT_NUMBERS : 0;
  search->from = read_tile(&reader, terrain);
  search->aim.tile = read_tile(&reader, terrain);
  search->aim.range = (int32_t)read_number(&reader, 0, UNLIMITED_SIGHT);
  search->cost = read_cost(&reader);
  search->meeting = (uint32_t)read_number(&reader, 0, count);
  search->turn = (uint32_t)read_number(&reader, 0, UINT32_MAX);
  for (int k = 0; k < LANDMARKS; k++) {
    search->near.from[k] = (int16_t)read_number(&reader, INT16_MIN, INT16_MAX);
    search->far.from[k] = (int16_t)read_number(&reader, INT16_MIN, INT16_MAX);
  }
  for (uint32_t i = 0; i < count; i++)
    ARRAY_PUSH(search->visits, read_visit(&reader, terrain, count));
  if (reader.is_damaged) {
    search->visits.count = 0;
    search->cost = ENDLESS_COST;
  }
  graph_search_reindex(search);
}
