#include "server/perception/views.h"

#include "server/sim/referrers.h"

static uint32_t view_rank(const PlayerViews *views, Entity player) {
  ARRAY_RANK(before, *views, view, (*view)->viewpoint.viewer < player);
  return before;
}

// Every list is in the players' order, so that audiences seldom need sorting.
static void views_add(PlayerViews *views, PlayerView *view) {
  uint32_t rank = view_rank(views, view->viewpoint.viewer);
  ARRAY_INSERT(*views, rank, view);
}

static void views_drop(PlayerViews *views, PlayerView *view) {
  uint32_t rank = view_rank(views, view->viewpoint.viewer);
  ARRAY_REMOVE(*views, rank);
}

PlayerView *view_of(const Perception *perception, Entity entity) {
  const PlayerViews *views = &perception->views;
  uint32_t rank = view_rank(views, entity);
  return rank < views->count && views->items[rank]->viewpoint.viewer == entity ? views->items[rank] : NULL;
}

void view_mark_unsure(Perception *perception, PlayerView *view) {
  if (!view->unsure)
    views_add(&perception->unsure, view);
  view->unsure = true;
}

void view_add(Perception *perception, Entity player) {
  PlayerView *view = NEW(PlayerView);
  view->viewpoint.viewer = player;
  views_add(&perception->views, view);
  view_mark_unsure(perception, view);
}

static void view_free(PlayerView *view) {
  ARRAY_FREE(view->dirty);
  free(view);
}

void view_remove(Perception *perception, Entity player) {
  PlayerView *view = view_of(perception, player);
  view_delist(perception, view);
  views_drop(&perception->unsure, view);
  views_drop(&perception->views, view);
  view_free(view);
}

static size_t square_count(const Terrain *terrain) {
  return (size_t)((terrain->width >> view_square_bits(terrain)) + 1) *
         (size_t)((terrain->height >> view_square_bits(terrain)) + 1);
}

void views_free(Perception *perception) {
  EACH(view, perception->views)
    view_free(*view);
  for (size_t i = 0; perception->squares && i < square_count(perception->terrain); i++)
    ARRAY_FREE(perception->squares[i]);
  free(perception->squares);
  ARRAY_FREE(perception->views);
  ARRAY_FREE(perception->far);
  ARRAY_FREE(perception->all_seeing);
  ARRAY_FREE(perception->unsure);
}

SightRange range_of(const Terrain *terrain, const Viewpoint *viewpoint) {
  if (!viewpoint->tile || viewpoint->sight < 0)
    return RANGE_NONE;
  // One who remembers what it has seen needs a cell for each.
  if (viewpoint_is_round(terrain, viewpoint) && !viewpoint->remembers &&
      viewpoint->sight >= terrain->width + terrain->height)
    return RANGE_ALL;
  return is_near_sight(terrain, viewpoint->sight) ? RANGE_NEAR : RANGE_FAR;
}

static Box squares_covered(const Terrain *terrain, const Viewpoint *viewpoint) {
  return box_coarse(box_around(terrain, viewpoint->tile, viewpoint->sight), VIEW_SQUARE_BITS);
}

static void change_squares(Perception *perception, PlayerView *view,
                           void (*change)(PlayerViews *, PlayerView *)) {
  if (!perception->squares)
    perception->squares = NEW_ARRAY(PlayerViews, square_count(perception->terrain));
  Box box = squares_covered(perception->terrain, &view->viewpoint);
  int bits = view_square_bits(perception->terrain);
  for (int32_t y = box.low.y; y <= box.high.y; y++)
    for (int32_t x = box.low.x; x <= box.high.x; x++)
      change((PlayerViews *)views_near(perception, position_at(x << bits, y << bits)), view);
}

static void change_lists(Perception *perception, PlayerView *view,
                         void (*change)(PlayerViews *, PlayerView *)) {
  SightRange range = range_of(perception->terrain, &view->viewpoint);
  if (range == RANGE_NEAR)
    change_squares(perception, view, change);
  else if (range != RANGE_NONE)
    change(range == RANGE_FAR ? &perception->far : &perception->all_seeing, view);
}

void view_enlist(Perception *perception, PlayerView *view, Viewpoint viewpoint) {
  view->viewpoint = viewpoint;
  view->circle = circle_of(&viewpoint);
  view->built = true;
  perception->built++;
  change_lists(perception, view, views_add);
}

void view_delist(Perception *perception, PlayerView *view) {
  view_mark_unsure(perception, view);
  if (!view->built)
    return;
  change_lists(perception, view, views_drop);
  view->built = false;
  view->dirty.count = 0;
  perception->built--;
}

void view_relist(Perception *perception, PlayerView *view, Viewpoint viewpoint) {
  bool moves = false;
  if (range_of(perception->terrain, &viewpoint) == RANGE_NEAR) {
    Box before = squares_covered(perception->terrain, &view->viewpoint);
    Box after = squares_covered(perception->terrain, &viewpoint);
    moves = memcmp(&before, &after, sizeof before) != 0;
  }
  if (moves)
    change_squares(perception, view, views_drop);
  view->viewpoint = viewpoint;
  view->circle = circle_of(&viewpoint);
  if (moves)
    change_squares(perception, view, views_add);
}

static void visit_if_built(const Sim *sim, PlayerView *view, PlayerViewVisit *visit, void *context) {
  if (view && view->built)
    visit(sim, view, context);
}

static void visit_those_inside(const Sim *sim, Entity room, PlayerViewVisit *visit, void *context) {
  const Perception *perception = sim->perception;
  ReferrerList inside = referrers_through(sim, room, schema_builtin(sim->world->schema, FIELD_AT));
  if (inside.count > perception->views.count) {
    EACH(view, perception->views)
      if ((*view)->viewpoint.room == room)
        visit_if_built(sim, *view, visit, context);
    return;
  }
  EACH(occupant, inside)
    if (state_builtin(sim->state, occupant->entity, FIELD_IS_PLAYER))
      visit_if_built(sim, view_of(perception, occupant->entity), visit, context);
}

static void visit_those_covering(const Sim *sim, const PlayerViews *views, Value tile, PlayerViewVisit *visit,
                                 void *context) {
  EACH(view, *views)
    if (viewpoint_covers(sim->perception->terrain, &(*view)->viewpoint, tile))
      visit(sim, *view, context);
}

void views_overlooking(const Sim *sim, const Record *record, PlayerViewVisit *visit, void *context) {
  const Perception *perception = sim->perception;
  if (record->id == WORLD_ENTITY)
    EACH(view, perception->views)
      visit_if_built(sim, *view, visit, context);
  for (uint32_t links = 0; record && links < sim->state->slot_count; links++) {
    Value tile = record->values[FIELD_POS];
    if (tile && on_map(perception->terrain, point_of(tile))) {
      visit_those_covering(sim, views_near(perception, tile), tile, visit, context);
      visit_those_covering(sim, &perception->far, tile, visit, context);
      visit_those_covering(sim, &perception->all_seeing, tile, visit, context);
    }
    if (record->values[FIELD_IS_PLAYER])
      visit_if_built(sim, view_of(perception, record->id), visit, context);
    visit_those_inside(sim, record->id, visit, context);
    EACH_HOSTS_VIEWER(viewer, sim, record->id)
      visit_if_built(sim, view_of(perception, viewer->entity), visit, context);
    record = state_record(sim->state, record->values[FIELD_AT]);
  }
}
