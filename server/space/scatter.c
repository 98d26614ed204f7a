// Places the entities of a world's `scatter` entries.
#include "server/space/internal.h"

typedef ARRAY(Value) FreeTiles;

static bool is_excluded(const Sim *sim, const Exclusion *exclusion, Value tile) {
  const Space *space = sim->space;
  if (exclusion->from.entity != WHOLE_KIND)
    return tile_distance(tile, space_tile_of(sim, sim->named[exclusion->from.entity], NULL)) <=
           exclusion->radius;
  Box box = box_around(space->terrain, tile, GREATER(exclusion->radius, 0));
  for (Sweep sweep = sweep_begin(&space->grid, box, exclusion->from.kind); sweep_next(&sweep);)
    if (squared_distance(tile, sweep.spot->tile) <= squared_reach(exclusion->radius))
      return true;
  return false;
}

static bool is_free(const Sim *sim, const Scatter *scatter, Value tile) {
  if (ground_at(&sim->space->ground, point_of(tile)) ||
      space_occupied(sim, sim->world->schema->kinds.items[ROOT_KIND], tile, NULL))
    return false;
  EACH(exclusion, scatter->keep_from)
    if (is_excluded(sim, exclusion, tile))
      return false;
  return true;
}

// Those in range whose coordinates are multiples of the spacing.
static void list_tiles(const Sim *sim, const Scatter *scatter, FreeTiles *tiles) {
  Value centre =
      scatter->around >= 0 ? space_tile_of(sim, sim->named[scatter->around], NULL) : scatter->position;
  if (!centre && scatter->around >= 0)
    return;
  int32_t range = centre ? GREATER(scatter->range, 0) : INT32_MAX;
  centre = centre ? centre : position_at(0, 0);
  Box box = box_around(sim->space->terrain, centre, range);
  int64_t spacing = GREATER(scatter->spacing, 1);
  for (int64_t y = (box.low.y + spacing - 1) / spacing * spacing; y <= box.high.y; y += spacing) {
    for (int64_t x = (box.low.x + spacing - 1) / spacing * spacing; x <= box.high.x; x += spacing) {
      Value tile = position_at((int32_t)x, (int32_t)y);
      if (squared_distance(centre, tile) <= squared_reach(range))
        ARRAY_PUSH(*tiles, tile);
    }
  }
}

static void warn_of_shortfall(Sim *sim, const Scatter *scatter, int32_t placed) {
  Place place = scatter->blueprint.place;
  const char *text =
      arena_format(&sim->events.arena, "%s:%u:%u: scatter found places for only %d of %d %s", place.file,
                   place.line, place.column, placed, scatter->count, scatter->blueprint.kind->name);
  EVENTS_ADD(&sim->events, EVENT_WARNING, NONE, STRING_DETAIL("text", text));
}

void space_scatter(Sim *sim) {
  FreeTiles tiles = {0};
  uint64_t draw = 0;
  EACH(scatter, sim->world->scatters) {
    tiles.count = 0;
    list_tiles(sim, scatter, &tiles);
    int32_t placed = 0;
    while (placed < scatter->count && tiles.count) {
      Value *drawn = &tiles.items[view_random(&sim->truth, NONE, draw++, (Value)tiles.count)];
      Value tile = *drawn;
      *drawn = tiles.items[--tiles.count];
      if (is_free(sim, scatter, tile)) {
        sim_set_builtin(sim, sim_create(sim, &scatter->blueprint, NULL), FIELD_POS, tile);
        placed++;
      }
    }
    if (placed < scatter->count)
      warn_of_shortfall(sim, scatter, placed);
  }
  ARRAY_FREE(tiles);
  doors_settle(sim); // the first state may be planned from before any tick
}
