// Adds entities to a view's dirty set, and settles the set by writing the player's cells.
#include "server/perception/views.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

static void dirty_entity(PlayerView *view, Entity entity) {
  if (entity)
    ARRAY_PUSH(view->dirty, entity);
}

static void dirty_references(const Sim *sim, PlayerView *view, const Record *record) {
  EACH(each, sim->perception->references[record->kind->index]) {
    const Field *field = *each;
    if (field->shape == SHAPE_SINGLE) {
      dirty_entity(view, record->values[field->offset]);
      continue;
    }
    EACH(pair, *record_pairs(sim->state, record, field)) {
      dirty_entity(view, field->key.base == TYPE_ENTITY ? pair->key : NONE);
      dirty_entity(view, field->type.base == TYPE_ENTITY ? pair->value : NONE);
    }
  }
}

void view_dirty(const Sim *sim, PlayerView *view, const Record *record) {
  dirty_entity(view, record->id);
  dirty_references(sim, view, record);
}

void view_dirty_with_contents(const Sim *sim, PlayerView *view, const Record *record) {
  if (!record)
    return;
  uint32_t first = view->dirty.count;
  ARRAY_PUSH(view->dirty, record->id);
  referrers_add_contents(sim, &view->dirty, first);
  for (uint32_t i = first, end = view->dirty.count; i < end; i++)
    dirty_references(sim, view, state_remains(sim->state, view->dirty.items[i]));
}

static bool is_shown(const Sim *sim, const Viewpoint *viewpoint, Referrer referrer) {
  const Field *field = sim->world->schema->fields.items[referrer.field];
  if (referrer.entity == viewpoint->viewer)
    return field->seen_by <= SEEN_BY_SELF;
  return field->seen_by == SEEN_BY_ALL && viewpoint_sees(sim, viewpoint, referrer.entity, NULL) &&
         kind_counterpart(state_record(sim->state, referrer.entity)->kind->seen_as, field);
}

static bool is_mentioned(const Sim *sim, const Viewpoint *viewpoint, Entity entity) {
  ReferrerList referrers = referrers_of(sim, entity);
  EACH(referrer, referrers)
    if (referrer->field != AT_OF_ABSENT && is_shown(sim, viewpoint, *referrer))
      return true;
  return false;
}

bool perception_recalls(const Sim *sim, Entity player, Entity deed) {
  const Record *record = state_record(sim->state, player);
  const Field *memory = record ? minds_memory(&sim->world->minds, record->kind) : NULL;
  return memory && state_get(sim->state, player, memory, deed);
}

static Acquaintance present_cell(const Sim *sim, Entity player, Entity entity) {
  return (Acquaintance)state_get(sim->state, player, schema_builtin(sim->world->schema, FIELD_PERCEIVES),
                                 entity);
}

void perception_introduce(Sim *sim, Entity player, Entity entity) {
  const Minds *minds = &sim->world->minds;
  const Record *hearer = state_record(sim->state, player);
  const Record *record = state_record(sim->state, entity);
  if (hearer && record && hearer->values[FIELD_IS_PLAYER] && minds_memory(minds, hearer->kind) &&
      !minds_is_deed(minds, record->kind) && !present_cell(sim, player, entity))
    state_set(sim->state, player, schema_builtin(sim->world->schema, FIELD_PERCEIVES), entity, KNOWN_BY_NAME);
}

// For one who remembers: whether it can name an entity that it does not see, whatever refers to that.
static bool is_remembered(const Sim *sim, Entity player, const Record *record) {
  return minds_is_deed(&sim->world->minds, record->kind) ? perception_recalls(sim, player, record->id)
                                                         : present_cell(sim, player, record->id) != UNKNOWN;
}

static Acquaintance cell_for(const Sim *sim, const Viewpoint *viewpoint, bool sees_all_map, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  if (!record)
    return UNKNOWN;
  if (viewpoint_sees(sim, viewpoint, entity, NULL))
    return sees_all_map && record->values[FIELD_POS] && entity != viewpoint->viewer ? UNKNOWN : IN_SIGHT;
  if (viewpoint->remembers && is_remembered(sim, viewpoint->viewer, record))
    return KNOWN_BY_NAME;
  if (record->values[FIELD_HIDDEN])
    return UNKNOWN;
  return is_nowhere(record) || is_mentioned(sim, viewpoint, entity) ? KNOWN_BY_NAME : UNKNOWN;
}

static void dirty_cells(const Sim *sim, PlayerView *view) {
  const Field *perceives = schema_builtin(sim->world->schema, FIELD_PERCEIVES);
  EACH(cell, *state_pairs(sim->state, view->viewpoint.viewer, perceives))
    dirty_entity(view, cell->key);
}

// All cells but those of entities that are nowhere and known by name, which need no second look; and the
// entities that are nowhere and have no cell.
static void dirty_cells_and_nowhere(const Sim *sim, PlayerView *view) {
  const Field *perceives = schema_builtin(sim->world->schema, FIELD_PERCEIVES);
  const Entities *nowhere = &sim->perception->nowhere;
  uint32_t next = 0;
  EACH(cell, *state_pairs(sim->state, view->viewpoint.viewer, perceives)) {
    while (next < nowhere->count && nowhere->items[next] < cell->key)
      dirty_entity(view, nowhere->items[next++]);
    bool is_common = next < nowhere->count && nowhere->items[next] == cell->key;
    next += is_common;
    if (!is_common || cell->value != KNOWN_BY_NAME)
      dirty_entity(view, cell->key);
  }
  while (next < nowhere->count)
    dirty_entity(view, nowhere->items[next++]);
}

static void dirty_map(const Sim *sim, PlayerView *view) {
  const Viewpoint *viewpoint = &view->viewpoint;
  const Terrain *terrain = sim->perception->terrain;
  SightRange range = range_of(terrain, viewpoint);
  if (range == RANGE_NONE)
    return;
  Box box = box_around(terrain, viewpoint->tile, viewpoint->sight);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    const Spot *spot = sweep.spot;
    bool has_no_cell = range == RANGE_ALL && spot->standing;
    if (has_no_cell && sim->perception->references[spot->kind].count == 1) // only `at`, which is none
      continue;
    if (viewpoint_covers(terrain, viewpoint, spot->tile))
      view_dirty(sim, view, state_record(sim->state, spot->entity));
  }
}

static void build(Sim *sim, PlayerView *view) {
  const Record *player = state_record(sim->state, view->viewpoint.viewer);
  view_enlist(sim->perception, view, viewpoint_of(sim, player, NULL));
  view_mark_unsure(sim->perception, view); // the tick's end tells whether it need stay so
  dirty_cells_and_nowhere(sim, view);
  dirty_map(sim, view);
  EACH(sighting, *hosts_sightings(sim, player))
    view_dirty_with_contents(sim, view, state_record(sim->state, sighting->key));
  view_dirty_with_contents(sim, view, player);
  view_dirty_with_contents(sim, view, state_record(sim->state, view->viewpoint.room));
  view_dirty_with_contents(sim, view, state_record(sim->state, WORLD_ENTITY));
  entities_order(&view->dirty, 0);
}

static void dirty_what_differs(const Sim *sim, PlayerView *view, const Viewpoint *after) {
  const Terrain *terrain = sim->perception->terrain;
  const Viewpoint before = view->viewpoint;
  Box box = box_union(box_around(terrain, before.tile, before.sight),
                      box_around(terrain, after->tile, after->sight));
  Circle was = view->circle;
  Circle is = circle_of(after);
  bool are_round = viewpoint_is_round(terrain, &before) && viewpoint_is_round(terrain, after);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    Value tile = sweep.spot->tile;
    if (are_round ? circle_holds(was, tile) != circle_holds(is, tile)
                  : viewpoint_covers(terrain, &before, tile) != viewpoint_covers(terrain, after, tile))
      view_dirty(sim, view, state_remains(sim->state, sweep.spot->entity));
  }
}

void view_follow(Sim *sim, PlayerView *view) {
  Perception *perception = sim->perception;
  const Record *player = state_record(sim->state, view->viewpoint.viewer);
  if (!view->built || !player)
    return;
  Viewpoint viewpoint = viewpoint_of(sim, player, NULL);
  if (memcmp(&viewpoint, &view->viewpoint, sizeof viewpoint) == 0)
    return;
  SightRange range = range_of(perception->terrain, &viewpoint);
  if (range != range_of(perception->terrain, &view->viewpoint) || viewpoint.room != view->viewpoint.room ||
      viewpoint.is_unaware != view->viewpoint.is_unaware ||
      (range != RANGE_NONE && tile_distance(viewpoint.tile, view->viewpoint.tile) > viewpoint.sight + 1)) {
    view_delist(perception, view);
    return;
  }
  if (range == RANGE_NEAR || range == RANGE_FAR)
    dirty_what_differs(sim, view, &viewpoint);
  view_relist(perception, view, viewpoint);
}

static void write_cell(Sim *sim, const PlayerView *view, BuiltinField field, Entity key, Value value) {
  state_set(sim->state, view->viewpoint.viewer, schema_builtin(sim->world->schema, field), key, value);
}

// From the last, or each would shift all the player's other cells. Their entries in the set become NONE.
static void drop_cells(Sim *sim, PlayerView *view, bool sees_all_map) {
  Entities *dirty = &view->dirty;
  entities_order(dirty, 0);
  for (uint32_t i = dirty->count; i-- > 0;) {
    if (cell_for(sim, &view->viewpoint, sees_all_map, dirty->items[i]) == UNKNOWN) {
      write_cell(sim, view, FIELD_PERCEIVES, dirty->items[i], UNKNOWN);
      dirty->items[i] = NONE;
    }
  }
}

void view_settle(Sim *sim, PlayerView *view) {
  enum { MANY_DIRTY = 256 };
  if (sim->world->shuns_fast_paths)
    view_delist(sim->perception, view);
  if (!view->built)
    build(sim, view);
  if (!view->dirty.count)
    return;
  bool sees_all_map = range_of(sim->perception->terrain, &view->viewpoint) == RANGE_ALL;
  write_cell(sim, view, FIELD_SEES_ALL_MAP, NONE, sees_all_map);
  if (view->dirty.count > MANY_DIRTY)
    drop_cells(sim, view, sees_all_map);
  EACH(entity, view->dirty)
    write_cell(sim, view, FIELD_PERCEIVES, *entity,
               (Value)cell_for(sim, &view->viewpoint, sees_all_map, *entity));
  if (view->dirty.capacity > MANY_DIRTY)
    ARRAY_FREE(view->dirty);
  view->dirty.count = 0;
}

void view_empty(Sim *sim, PlayerView *view) {
  view_delist(sim->perception, view);
  dirty_cells(sim, view);
  const Record *player = state_record(sim->state, view->viewpoint.viewer);
  Acquaintance kept = minds_memory(&sim->world->minds, player->kind) ? KNOWN_BY_NAME : UNKNOWN;
  while (view->dirty.count)
    write_cell(sim, view, FIELD_PERCEIVES, view->dirty.items[--view->dirty.count], (Value)kept);
  write_cell(sim, view, FIELD_SEES_ALL_MAP, NONE, false);
}
