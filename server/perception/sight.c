#include "server/perception/sight.h"
#include "server/space/space.h"

Viewpoint viewpoint_of(const Sim *sim, const Record *viewer, Reads *reads) {
  Viewpoint viewpoint = {viewer->id, viewer->values[FIELD_AT], space_tile_of(sim, viewer->id, reads),
                         UNLIMITED_SIGHT};
  if (record_is_absent(viewer))
    viewpoint.room = NONE;
  reads_add_presence(reads, viewer);
  reads_add(reads, topic_of(FIELD_AT, viewer->id));
  const Expr *sight = sim_traits(sim, viewer)->sight;
  if (sight && viewpoint.tile) {
    Scope scope = scope_of(sim, viewer->id, NULL, 0);
    scope.reads = reads;
    Value range = evaluate(&scope, sight);
    viewpoint.sight = LESSER(GREATER(range, -1), UNLIMITED_SIGHT);
  }
  return viewpoint;
}

static bool is_wall(const Terrain *terrain, int32_t x, int32_t y) {
  return terrain->walls[(ptrdiff_t)y * terrain->width + x];
}

// Bresenham's line, always drawn from the same end.
bool line_is_clear(const Terrain *terrain, Value from, Value to) {
  Point here = point_of(LESSER(from, to));
  Point end = point_of(GREATER(from, to));
  int32_t width = abs(end.x - here.x);
  int32_t height = end.y - here.y;
  int32_t across = COMPARE(end.x, here.x);
  int32_t error = width - height;
  for (int32_t left = GREATER(width, height); left > 0; left--) {
    bool sideways = 2 * error >= -height;
    bool down = 2 * error <= width;
    Point next = {here.x + (sideways ? across : 0), here.y + down};
    if (sideways && down && is_wall(terrain, here.x, next.y) && is_wall(terrain, next.x, here.y))
      return false;
    if (left > 1 && is_wall(terrain, next.x, next.y))
      return false;
    error += (down ? width : 0) - (sideways ? height : 0);
    here = next;
  }
  return true;
}

// Climbs from the target to whatever holds it. What is in something hidden, or carried by an absent player,
// is unseen too.
bool viewpoint_sees(const Sim *sim, const Viewpoint *viewpoint, Entity target, Reads *reads) {
  const Terrain *terrain = &sim->world->schema->terrain;
  if (target == viewpoint->viewer || target == WORLD_ENTITY)
    return true;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, target));
  const Record *link = state_record(sim->state, target);
  for (uint32_t links = 0; link && links < sim->state->slot_count; links++) {
    reads_add(reads, topic_of(FIELD_HIDDEN, link->id));
    reads_add_presence(reads, link);
    if (record_conceals(link))
      return false;
    if (link->id == viewpoint->room)
      return true;
    reads_add(reads, topic_of(FIELD_POS, link->id));
    Value position = link->values[FIELD_POS];
    if (position)
      return on_map(terrain, point_of(position)) && viewpoint_covers(terrain, viewpoint, position);
    reads_add(reads, topic_of(FIELD_AT, link->id));
    Entity holder = link->values[FIELD_AT];
    if (holder && (holder == viewpoint->viewer || holder == viewpoint->room))
      return true;
    link = state_record(sim->state, holder);
  }
  return false;
}

bool perception_sees(const Sim *sim, Entity viewer, Entity target, Reads *reads) {
  const Record *record = state_record(sim->state, viewer);
  if (!record)
    return false;
  Viewpoint viewpoint = viewpoint_of(sim, record, reads);
  return viewpoint_sees(sim, &viewpoint, target, reads);
}
