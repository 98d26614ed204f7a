// What expressions and clients ask of the map.
#include <math.h>

#include "server/space/internal.h"

Value space_locate(const State *state, Entity entity, Reads *reads) {
  // Only a damaged recording has a chain of carriers that is longer than this.
  for (uint32_t links = 0; links < state->slot_count; links++) {
    const Record *record = state_record(state, entity);
    reads_add_presence(reads, record);
    if (!record || record_is_absent(record))
      break;
    reads_add(reads, topic_of(FIELD_POS, entity));
    Value position = record->values[FIELD_POS];
    if (position)
      return on_map(&state->schema->terrain, point_of(position)) ? position : NONE;
    reads_add(reads, topic_of(FIELD_AT, entity));
    entity = record->values[FIELD_AT];
  }
  return NONE;
}

Value space_tile_of(const Sim *sim, Entity entity, Reads *reads) {
  return sim->space->terrain->width ? space_locate(sim->state, entity, reads) : NONE;
}

Value space_aim(const Sim *sim, Entity actor, Destination target, Reads *reads) {
  if (target >= 0) {
    const View *view = sim_beliefs(sim, actor);
    return view->believer ? view->tile(view, target, reads) : space_tile_of(sim, target, reads);
  }
  Value position = operator_apply(EXPR_NEGATE, target, 0);
  return on_map(sim->space->terrain, point_of(position)) ? position : NONE;
}

Aim aim_of(const Sim *sim, Entity actor, Destination target, Value reach, Reads *reads) {
  Value tile = space_aim(sim, actor, target, reads);
  if (reach > 0)
    return (Aim){tile, LESSER(reach, unlimited_length(sim->space->terrain))};
  if (target >= 0 || !tile)
    return (Aim){tile, 1};
  reads_add(reads, topic_of(CHANNEL_SOLID, tile));
  return (Aim){tile, ground_at(&sim->space->ground, point_of(tile)) != 0};
}

static bool is_within_aim(const Sim *sim, Entity actor, Destination target, Aim aim, Reads *reads) {
  Value from = space_tile_of(sim, actor, reads);
  if (from && aim.tile && terrain_is_hosts(sim->space->terrain))
    return length_between(sim->space->terrain, from, aim.tile) <= aim.range;
  if (from && aim.tile)
    return aim_covers(sim->space->terrain, aim, from);
  return !from && !aim.tile && target > 0 && state_record(sim->state, target) &&
         state_record(sim->state, actor);
}

bool space_within_reach(const Sim *sim, Entity actor, Destination target, Value reach, Reads *reads) {
  return is_within_aim(sim, actor, target, aim_of(sim, actor, target, reach, reads), reads);
}

bool space_truly_within_reach(const Sim *sim, Entity actor, Destination target, Value reach) {
  return is_within_aim(sim, actor, target, aim_of(sim, NONE, target, reach, NULL), NULL);
}

Value space_influence(const Sim *sim, uint32_t layer, Value position, Reads *reads) {
  if (!position || !on_map(sim->space->terrain, point_of(position)))
    return 0;
  reads_add(reads, square_topic(CHANNEL_LAYERS + layer, SQUARE_BITS, position));
  return influence_at(&sim->space->influence, layer, point_of(position));
}

bool space_occupied(const Sim *sim, const Kind *kind, Value position, Reads *reads) {
  if (!position || !on_map(sim->space->terrain, point_of(position)))
    return false;
  reads_add(reads,
            square_topic(kind_channel(kind, 0), scale_bits(0) + sim->space->terrain->fine_bits, position));
  Box box = box_around(sim->space->terrain, position, 0);
  for (Sweep sweep = sweep_begin(&sim->space->grid, box, kind); sweep_next_around(&sweep, position, 0);)
    if (sweep.spot->standing)
      return true;
  return false;
}

bool space_blocked(const Sim *sim, Value position, Reads *reads) {
  if (!position || terrain_is_hosts(sim->space->terrain) ||
      !ground_at(&sim->space->ground, point_of(position)))
    return false;
  reads_add(reads, topic_of(CHANNEL_SOLID, position));
  return true;
}

Entity obstacle_after(const Sim *sim, Value tile, uint8_t obstacles, Entity after) {
  Entity first = NONE;
  EACH(spot, grid_cell(&sim->space->grid, tile)->spots)
    if (spot->tile == tile && spot->blocks & obstacles && spot->entity > after &&
        (!first || spot->entity < first))
      first = spot->entity;
  return first;
}

// Positions are ordered by y and then x.
static bool is_closer(Value centre, Value tile, Value best) {
  if (!best)
    return true;
  int64_t difference = squared_distance(centre, tile) - squared_distance(centre, best);
  return difference < 0 || (difference == 0 && tile < best);
}

static Value closest_in_cell(const Space *space, Point corner, Value centre, Value best) {
  uint8_t taken[CELL_SIDE] = {0}; // a bit for each tile
  EACH(spot, grid_cell(&space->grid, position_of(corner))->spots)
    taken[position_y(spot->tile) - corner.y] |= (uint8_t)(1 << (position_x(spot->tile) - corner.x));
  for (int32_t row = 0; row < CELL_SIDE; row++) {
    for (int32_t column = 0; column < CELL_SIDE; column++) {
      Point point = {corner.x + column, corner.y + row};
      if (!(taken[row] >> column & 1) && !ground_at(&space->ground, point) &&
          is_closer(centre, position_of(point), best))
        best = position_of(point);
    }
  }
  return best;
}

Value space_near(const Sim *sim, Value position) {
  const Terrain *terrain = sim->space->terrain;
  if (!position || !on_map(terrain, point_of(position)))
    return NONE;
  if (terrain_is_hosts(terrain)) // only the host knows where there is room
    return position;
  for (int32_t radius = 2;; radius *= 2) {
    Box cells = box_coarse(box_around(terrain, position, radius), CELL_BITS);
    Value best = NONE;
    for (int32_t y = cells.low.y; y <= cells.high.y; y++)
      for (int32_t x = cells.low.x; x <= cells.high.x; x++)
        best = closest_in_cell(sim->space, (Point){x * CELL_SIDE, y * CELL_SIDE}, position, best);
    if (radius >= GREATER(terrain->width, terrain->height) ||
        (best && squared_distance(position, best) <= (int64_t)radius * radius))
      return best;
  }
}
