// Finds the door that stands between an actor and its target.
#include "server/space/internal.h"
#include "server/space/paths.h"

static Entity door_at(const Sim *sim, Value tile) {
  Entity first = NONE;
  EACH(spot, grid_cell(&sim->space->grid, tile)->spots)
    if (spot->tile == tile && spot->blocks && is_door(&sim->world->traits[spot->kind]) &&
        (!first || spot->entity < first))
      first = spot->entity;
  return first;
}

static Entity first_door(const Sim *sim, Value from, Value to) {
  Tolls tolls = {.ground = &sim->space->ground, .passage = PASSAGE_CLEARED};
  Route route = {0};
  Pathfinder *finder = pathfinder_new(sim->space->terrain);
  pathfinder_begin(finder, &tolls, to);
  pathfinder_route(finder, from, 0, &route);
  pathfinder_free(finder);
  Entity door = NONE;
  for (Point point = point_of(from); !door && route.count;) {
    point = point_step(point, route_direction(route.items[--route.count]));
    door = door_at(sim, position_of(point));
  }
  ARRAY_FREE(route);
  return door;
}

// A way that is open adds no reads: should a door shut on it, the journey fails there.
Entity space_barrier(const Sim *sim, Entity actor, Destination target, Reads *reads) {
  const Space *space = sim->space;
  if (!space->has_doors)
    return NONE;
  Value from = space_tile_of(sim, actor, NULL);
  Value to = space_aim(sim, target, NULL);
  if (!from || !to || ground_has_way(&space->ground, PASSAGE_NOW, from, to))
    return NONE;
  space_tile_of(sim, actor, reads);
  space_aim(sim, target, reads);
  reads_add_openings(sim, from, to, reads);
  return ground_has_way(&space->ground, PASSAGE_CLEARED, from, to) ? first_door(sim, from, to) : NONE;
}
