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

typedef struct SeenLink {
  const Terrain *terrain;
  const Viewpoint *viewpoint;
  const Record *record;
  Reads *reads;
} SeenLink;

static inline Value link_field(void *context, BuiltinField field) {
  SeenLink *link = context;
  if (field == FIELD_AWAY) {
    reads_add_presence(link->reads, link->record);
    return record_is_absent(link->record);
  }
  reads_add(link->reads, topic_of(field, link->record->id));
  return link->record->values[field];
}

static inline Value link_apply(void *context, Operator op, Value a, Value b) {
  (void)context;
  return operator_apply(op, a, b);
}

static inline Value link_covers(void *context, Value position) {
  SeenLink *link = context;
  return position && on_map(link->terrain, point_of(position)) &&
         viewpoint_covers(link->terrain, link->viewpoint, position);
}

// Flattened, the rule's calls through its logic come down to plain tests.
__attribute__((flatten)) bool viewpoint_sees(const Sim *sim, const Viewpoint *viewpoint, Entity target,
                                             Reads *reads) {
  static const SightLogic ON_VALUES = {link_field, link_apply, link_covers};
  if (target == viewpoint->viewer || target == WORLD_ENTITY)
    return true;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, target));
  SeenLink link = {&sim->world->schema->terrain, viewpoint, state_record(sim->state, target), reads};
  // Only a damaged recording has a chain of holders that is longer than this.
  for (uint32_t links = 0; link.record && links < sim->state->slot_count; links++) {
    Sighting sighting = sight_of_link(&ON_VALUES, &link, link.record->id, viewpoint->viewer, viewpoint->room);
    if (sighting.is_seen || !sighting.may_be_seen)
      return sighting.is_seen;
    link.record = state_record(sim->state, sighting.holder);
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
