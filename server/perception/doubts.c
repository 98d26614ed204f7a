// Casts doubt on a view's entities, and settles it by writing the player's cells.
#include "server/perception/views.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

static void doubt_entity(PlayerView *view, Entity entity) {
  if (entity)
    ARRAY_PUSH(view->doubts, entity);
}

static void doubt_references(const Sim *sim, PlayerView *view, const Record *record) {
  EACH(each, sim->perception->references[record->kind->index]) {
    const Field *field = *each;
    if (field->shape == SHAPE_SINGLE) {
      doubt_entity(view, record->values[field->offset]);
      continue;
    }
    EACH(pair, *record_pairs(sim->state, record, field)) {
      doubt_entity(view, field->key.base == TYPE_ENTITY ? pair->key : NONE);
      doubt_entity(view, field->type.base == TYPE_ENTITY ? pair->value : NONE);
    }
  }
}

void view_doubt(const Sim *sim, PlayerView *view, const Record *record) {
  doubt_entity(view, record->id);
  doubt_references(sim, view, record);
}

void view_doubt_with_contents(const Sim *sim, PlayerView *view, const Record *record) {
  const Field *at = schema_builtin(sim->world->schema, FIELD_AT);
  Entities holders = {0};
  // Nothing is inside itself, except in a damaged recording.
  for (uint32_t next = 0; record && next <= sim->state->slot_count; next++) {
    view_doubt(sim, view, record);
    ReferrerList contents = referrers_through(sim, record->id, at);
    EACH(content, contents)
      ARRAY_PUSH(holders, content->entity);
    record = next < holders.count ? state_remains(sim->state, holders.items[next]) : NULL;
  }
  ARRAY_FREE(holders);
}

static bool is_shown(const Sim *sim, const Outlook *outlook, Referrer referrer) {
  const Field *field = sim->world->schema->fields.items[referrer.field];
  if (referrer.entity == outlook->viewer)
    return field->seen_by <= SEEN_BY_SELF;
  return field->seen_by == SEEN_BY_ALL && outlook_sees(sim, outlook, referrer.entity, NULL) &&
         kind_counterpart(state_record(sim->state, referrer.entity)->kind->seen_as, field);
}

static bool is_mentioned(const Sim *sim, const Outlook *outlook, Entity entity) {
  ReferrerList referrers = referrers_of(sim, entity);
  EACH(referrer, referrers)
    if (referrer->field != AT_OF_ABSENT && is_shown(sim, outlook, *referrer))
      return true;
  return false;
}

static Acquaintance cell_for(const Sim *sim, const Outlook *outlook, bool sees_all_map, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  if (!record)
    return UNKNOWN;
  if (outlook_sees(sim, outlook, entity, NULL))
    return sees_all_map && record->values[FIELD_POS] && entity != outlook->viewer ? UNKNOWN : IN_SIGHT;
  if (record->values[FIELD_HIDDEN])
    return UNKNOWN;
  return is_nowhere(record) || is_mentioned(sim, outlook, entity) ? KNOWN_BY_NAME : UNKNOWN;
}

static void doubt_cells(const Sim *sim, PlayerView *view) {
  const Field *perceives = schema_builtin(sim->world->schema, FIELD_PERCEIVES);
  EACH(cell, *state_pairs(sim->state, view->outlook.viewer, perceives))
    doubt_entity(view, cell->key);
}

// All cells but those of entities that are nowhere and known by name, which need no second look; and the
// entities that are nowhere and have no cell.
static void doubt_cells_and_nowhere(const Sim *sim, PlayerView *view) {
  const Field *perceives = schema_builtin(sim->world->schema, FIELD_PERCEIVES);
  const Entities *nowhere = &sim->perception->nowhere;
  uint32_t next = 0;
  EACH(cell, *state_pairs(sim->state, view->outlook.viewer, perceives)) {
    while (next < nowhere->count && nowhere->items[next] < cell->key)
      doubt_entity(view, nowhere->items[next++]);
    bool is_common = next < nowhere->count && nowhere->items[next] == cell->key;
    next += is_common;
    if (!is_common || cell->value != KNOWN_BY_NAME)
      doubt_entity(view, cell->key);
  }
  while (next < nowhere->count)
    doubt_entity(view, nowhere->items[next++]);
}

static void doubt_map(const Sim *sim, PlayerView *view) {
  const Outlook *outlook = &view->outlook;
  const Terrain *terrain = sim->perception->terrain;
  Range range = range_of(terrain, outlook);
  if (range == RANGE_NONE)
    return;
  Box box = box_around(terrain, outlook->tile, outlook->sight);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    const Spot *spot = sweep.spot;
    bool has_no_cell = range == RANGE_ALL && spot->standing;
    if (has_no_cell && sim->perception->references[spot->kind].count == 1) // only `at`, which is none
      continue;
    if (outlook_covers(terrain, outlook, spot->tile))
      view_doubt(sim, view, state_record(sim->state, spot->entity));
  }
}

static void build(Sim *sim, PlayerView *view) {
  const Record *player = state_record(sim->state, view->outlook.viewer);
  view_enlist(sim->perception, view, outlook_of(sim, player, NULL));
  view_mark_unsure(sim->perception, view); // the tick's end tells whether it need stay so
  doubt_cells_and_nowhere(sim, view);
  doubt_map(sim, view);
  view_doubt_with_contents(sim, view, player);
  view_doubt_with_contents(sim, view, state_record(sim->state, view->outlook.room));
  view_doubt_with_contents(sim, view, state_record(sim->state, WORLD_ENTITY));
  entities_order(&view->doubts, 0);
}

static void doubt_what_differs(const Sim *sim, PlayerView *view, const Outlook *after) {
  const Terrain *terrain = sim->perception->terrain;
  const Outlook before = view->outlook;
  Box box = box_union(box_around(terrain, before.tile, before.sight),
                      box_around(terrain, after->tile, after->sight));
  Circle was = view->circle;
  Circle is = circle_of(after);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    Value tile = sweep.spot->tile;
    if (terrain->walls ? outlook_covers(terrain, &before, tile) != outlook_covers(terrain, after, tile)
                       : circle_holds(was, tile) != circle_holds(is, tile))
      view_doubt(sim, view, state_remains(sim->state, sweep.spot->entity));
  }
}

void view_follow(Sim *sim, PlayerView *view) {
  Perception *perception = sim->perception;
  const Record *player = state_record(sim->state, view->outlook.viewer);
  if (!view->built || !player)
    return;
  Outlook outlook = outlook_of(sim, player, NULL);
  if (memcmp(&outlook, &view->outlook, sizeof outlook) == 0)
    return;
  Range range = range_of(perception->terrain, &outlook);
  if (range != range_of(perception->terrain, &view->outlook) || outlook.room != view->outlook.room ||
      (range != RANGE_NONE && tile_distance(outlook.tile, view->outlook.tile) > outlook.sight + 1)) {
    view_delist(perception, view);
    return;
  }
  if (range == RANGE_NEAR || range == RANGE_FAR)
    doubt_what_differs(sim, view, &outlook);
  view_relist(perception, view, outlook);
}

static void write_cell(Sim *sim, const PlayerView *view, BuiltinField field, Entity key, Value value) {
  state_set(sim->state, view->outlook.viewer, schema_builtin(sim->world->schema, field), key, value);
}

// From the last, or each would shift all the player's other cells. Those doubts become NONE.
static void drop_cells(Sim *sim, PlayerView *view, bool sees_all_map) {
  Entities *doubts = &view->doubts;
  entities_order(doubts, 0);
  for (uint32_t i = doubts->count; i-- > 0;) {
    if (cell_for(sim, &view->outlook, sees_all_map, doubts->items[i]) == UNKNOWN) {
      write_cell(sim, view, FIELD_PERCEIVES, doubts->items[i], UNKNOWN);
      doubts->items[i] = NONE;
    }
  }
}

void view_settle(Sim *sim, PlayerView *view) {
  enum { MANY_DOUBTS = 256 };
  if (!view->built)
    build(sim, view);
  if (!view->doubts.count)
    return;
  bool sees_all_map = range_of(sim->perception->terrain, &view->outlook) == RANGE_ALL;
  write_cell(sim, view, FIELD_SEES_ALL_MAP, NONE, sees_all_map);
  if (view->doubts.count > MANY_DOUBTS)
    drop_cells(sim, view, sees_all_map);
  EACH(entity, view->doubts)
    write_cell(sim, view, FIELD_PERCEIVES, *entity,
               (Value)cell_for(sim, &view->outlook, sees_all_map, *entity));
  if (view->doubts.capacity > MANY_DOUBTS)
    ARRAY_FREE(view->doubts);
  view->doubts.count = 0;
}

void view_empty(Sim *sim, PlayerView *view) {
  view_delist(sim->perception, view);
  doubt_cells(sim, view);
  while (view->doubts.count)
    write_cell(sim, view, FIELD_PERCEIVES, view->doubts.items[--view->doubts.count], UNKNOWN);
  write_cell(sim, view, FIELD_SEES_ALL_MAP, NONE, false);
}
