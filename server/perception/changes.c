// Tells the views of the changes that concern them.
#include "server/perception/views.h"
#include "server/sim/referrers.h"

void perception_open(Sim *sim) {
  const Schema *schema = sim->world->schema;
  Perception *perception = sim->perception = NEW(Perception);
  perception->schema = schema;
  perception->terrain = &sim->senses->terrain;
  perception->references = NEW_ARRAY(FieldList, schema->kinds.count);
  EACH(kind, schema->kinds)
    EACH(field, (*kind)->fields)
      if (field_shows_entities(*field))
        ARRAY_PUSH(perception->references[(*kind)->index], *field);
  witnesses_init(&perception->witnesses, sim->world);
}

void perception_close(Sim *sim) {
  Perception *perception = sim->perception;
  for (uint32_t kind = 0; kind < perception->schema->kinds.count; kind++)
    ARRAY_FREE(perception->references[kind]);
  free(perception->references);
  views_free(perception);
  witnesses_free(&perception->witnesses);
  ARRAY_FREE(perception->nowhere);
  ARRAY_FREE(perception->replaced);
  ARRAY_FREE(perception->renamed);
  free(perception);
}

static void dirty_crossings(const Sim *sim, const PlayerViews *views, const Record *record, Value from,
                            Value to) {
  const Terrain *terrain = sim->perception->terrain;
  EACH(each, *views) {
    PlayerView *view = *each;
    if (viewpoint_is_round(terrain, &view->viewpoint)
            ? circle_holds(view->circle, from) != circle_holds(view->circle, to)
            : viewpoint_covers(terrain, &view->viewpoint, from) !=
                  viewpoint_covers(terrain, &view->viewpoint, to))
      view_dirty(sim, view, record);
  }
}

void perception_moved(Sim *sim, const Record *record, Value from, Value to) {
  Perception *perception = sim->perception;
  if (!perception->built)
    return;
  const PlayerViews *left = views_near(perception, from);
  const PlayerViews *entered = views_near(perception, to);
  dirty_crossings(sim, left, record, from, to);
  if (entered != left)
    dirty_crossings(sim, entered, record, from, to);
  dirty_crossings(sim, &perception->far, record, from, to);
  if (!from || !to)
    dirty_crossings(sim, &perception->all_seeing, record, from, to);
  PlayerView *view = record->values[FIELD_IS_PLAYER] ? view_of(perception, record->id) : NULL;
  if (view)
    view_follow(sim, view);
}

void perception_prefetch_move(const Sim *sim, const Record *record, Value from, uint32_t level) {
  enum { MOST_VIEWS = 4 }; // in a crowd, they are in the cache anyway
  (void)record;
  if (level > 2 || !sim->perception->built)
    return;
  const PlayerViews *views = views_near(sim->perception, from);
  if (level == 0)
    prefetch(views);
  else if (level == 1 && views->count)
    prefetch(views->items);
  for (uint32_t i = 0; level == 2 && i < LESSER(views->count, MOST_VIEWS); i++)
    prefetch(views->items[i]);
}

static void visit_with_contents(const Sim *sim, PlayerView *view, void *record) {
  view_dirty_with_contents(sim, view, record);
}

static void dirty_in_place(const Sim *sim, Entity place, const Record *record) {
  const Record *holder = state_record(sim->state, place);
  if (holder)
    views_overlooking(sim, holder, visit_with_contents, (void *)record);
}

void perception_senses_changed(Sim *sim, const Record *record) {
  if (!sim->perception->built)
    return;
  views_overlooking(sim, record, visit_with_contents, (void *)record);
  Entities inside = {0};
  ARRAY_PUSH(inside, record->id);
  referrers_add_contents(sim, &inside, 0);
  EACH(entity, inside) {
    PlayerView *view = view_of(sim->perception, *entity);
    if (view)
      view_delist(sim->perception, view);
  }
  ARRAY_FREE(inside);
}

// Delisting takes a view out of the list that is being gone through, so that is done from its end.
static void delist_in_range(Perception *perception, const PlayerViews *views, Value tile) {
  for (uint32_t i = views->count; i-- > 0;)
    if (circle_holds(views->items[i]->circle, tile))
      view_delist(perception, views->items[i]);
}

void perception_screen_changed(Sim *sim, Value tile) {
  delist_in_range(sim->perception, views_near(sim->perception, tile), tile);
  delist_in_range(sim->perception, &sim->perception->far, tile);
}

static void visit_with_references(const Sim *sim, PlayerView *view, void *context) {
  const Change *change = context;
  const Field *field = sim->world->schema->fields.items[change->field];
  if (field->type.base == TYPE_ENTITY) {
    ARRAY_PUSH(view->dirty, change->before);
    ARRAY_PUSH(view->dirty, change->after);
  }
  if (field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY)
    ARRAY_PUSH(view->dirty, change->key);
}

static void notice_player(const Sim *sim, const Record *record, const Change *change) {
  Perception *perception = sim->perception;
  PlayerView *view = view_of(perception, record->id);
  bool is_player = record->values[FIELD_IS_PLAYER] && !record->removed;
  if (view && !is_player)
    view_remove(perception, record->id);
  else if (!view && is_player && !record->values[FIELD_AWAY])
    view_add(perception, record->id);
  else if (view && (change->field == FIELD_AT || change->field == FIELD_AWAY))
    view_delist(perception, view);
  else if (view && view->built && is_hosts_sighting(sim, (Referrer){change->field, record->id}))
    view_dirty_with_contents(sim, view, state_remains(sim->state, change->key));
}

static bool may_change_being_nowhere(const Change *change) {
  if (change->type != CHANGE_SET || change->field == FIELD_HIDDEN || change->field == FIELD_AWAY)
    return true;
  return (change->field == FIELD_AT || change->field == FIELD_POS) && !(change->before && change->after);
}

static void dirty_views(const Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_REMOVE) {
    dirty_in_place(sim, record->values[FIELD_AT], record);
    const Kind *players = sim->world->schema->player_kind;
    if (players && minds_memory(&sim->world->minds, players)) // so they may know it from anywhere
      EACH(view, sim->perception->views)
        if ((*view)->built)
          ARRAY_PUSH((*view)->dirty, record->id);
    return;
  }
  if (change->field == FIELD_HIDDEN) {
    EACH(view, sim->perception->views)
      if ((*view)->built)
        view_dirty_with_contents(sim, *view, record);
  } else if (change->field == FIELD_AWAY) {
    views_overlooking(sim, record, visit_with_contents, (void *)record);
  } else if (change->field == FIELD_AT) {
    dirty_in_place(sim, change->before, record);
    dirty_in_place(sim, change->after, record);
  }
  if (field_shows_entities(sim->world->schema->fields.items[change->field]))
    views_overlooking(sim, record, visit_with_references, (void *)change);
}

static void note_renamed(Perception *perception, Entity entity) {
  if (perception->renamed.count > perception->nowhere.count) {
    perception->lost_track = true;
    perception->renamed.count = 0;
  }
  ARRAY_PUSH(perception->renamed, entity);
}

bool perception_take_renamed(Sim *sim, Entities *out) {
  Perception *perception = sim->perception;
  EACH(entity, perception->renamed)
    ARRAY_PUSH(*out, *entity);
  bool is_whole = !perception->lost_track;
  perception->renamed.count = 0;
  perception->lost_track = false;
  return is_whole;
}

const Entities *perception_nowhere(const Sim *sim) {
  return &sim->perception->nowhere;
}

void perception_notice(Sim *sim, const Record *record, const Change *change) {
  Perception *perception = sim->perception;
  if (change->type == CHANGE_SET && (change->field == FIELD_TITLE || change->field == FIELD_ALIASES) &&
      entities_have(&perception->nowhere, record->id))
    note_renamed(perception, record->id);
  if (may_change_being_nowhere(change) &&
      !(perception->replaced.count && ARRAY_LAST(perception->replaced) == record->id))
    ARRAY_PUSH(perception->replaced, record->id);
  if (change->type != CHANGE_SET)
    witnesses_keep_up(&perception->witnesses, record);
  if (change->type == CHANGE_ADD)
    return;
  if (record->values[FIELD_IS_PLAYER] || change->field == FIELD_IS_PLAYER)
    notice_player(sim, record, change);
  if (perception->built)
    dirty_views(sim, record, change);
}

// Put off until views are needed, as every new entity is nowhere for a moment.
static void update_nowhere(Sim *sim) {
  Perception *perception = sim->perception;
  Entities *nowhere = &perception->nowhere;
  EACH(entity, perception->replaced) {
    uint32_t rank = entities_rank(nowhere, *entity);
    bool was = rank < nowhere->count && nowhere->items[rank] == *entity;
    if (was == is_nowhere(state_record(sim->state, *entity)))
      continue;
    if (was) {
      ARRAY_REMOVE(*nowhere, rank);
    } else {
      ARRAY_INSERT(*nowhere, rank, *entity);
      note_renamed(perception, *entity);
    }
    EACH(view, perception->views)
      if ((*view)->built)
        ARRAY_PUSH((*view)->dirty, *entity);
  }
  ARRAY_EMPTY(perception->replaced);
}

void perception_refresh(Sim *sim, Entity player) {
  PlayerView *view = view_of(sim->perception, player);
  if (!view)
    return;
  senses_settle(sim);
  update_nowhere(sim);
  view_follow(sim, view);
  view_settle(sim, view);
}

// Leaving made each of these views unsure.
static void drop_views_of_absent(Sim *sim) {
  Perception *perception = sim->perception;
  for (uint32_t i = perception->unsure.count; i-- > 0;) {
    PlayerView *view = perception->unsure.items[i];
    if (state_builtin(sim->state, view->viewpoint.viewer, FIELD_AWAY)) {
      view_empty(sim, view);
      view_remove(perception, view->viewpoint.viewer);
    }
  }
}

void perception_advance(Sim *sim) {
  Perception *perception = sim->perception;
  update_nowhere(sim);
  drop_views_of_absent(sim);
  uint32_t kept = 0;
  EACH(each, perception->unsure) {
    PlayerView *view = *each;
    view_follow(sim, view);
    view_settle(sim, view);
    view->unsure = sight_varies(sim_traits(sim, state_record(sim->state, view->viewpoint.viewer)));
    if (view->unsure)
      perception->unsure.items[kept++] = view;
  }
  perception->unsure.count = kept;
  EACH(view, perception->views)
    if ((*view)->built)
      view_settle(sim, *view);
}
