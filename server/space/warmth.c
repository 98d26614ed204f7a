#include "server/space/warmth.h"

#include "server/world/traversal.h"

static bool note_layer(const Expr *expr, void *layers) {
  if (expr->op == EXPR_INFLUENCE && expr->value < 32)
    *(uint32_t *)layers |= 1U << expr->value;
  return true;
}

uint32_t layers_consulted(const Traits *traits) {
  uint32_t layers = 0;
  traits_each_expr(traits, note_layer, &layers);
  return layers;
}

static void fetch_surroundings(const Space *space, const Record *record, Value tile) {
  Box box = box_around(space->terrain, tile, 1);
  size_t corners[] = {
      tile_index(space->terrain, box.low), tile_index(space->terrain, (Point){box.low.x, box.high.y}),
      tile_index(space->terrain, (Point){box.high.x, box.low.y}), tile_index(space->terrain, box.high)};
  for (size_t i = 0; i < LENGTH_OF(corners); i++) {
    fetch(&space->ground.obstacles[corners[i]]);
    for (uint32_t layers = space->layers_consulted[record->kind->index]; layers; layers &= layers - 1)
      fetch(&space->influence.layers[__builtin_ctz(layers)][corners[i]]);
  }
}

static void fetch_cells(const Space *space, Value tile) {
  Box box = box_around(space->terrain, tile, 2);
  fetch(grid_cell(&space->grid, position_of(box.low)));
  fetch(grid_cell(&space->grid, tile));
  fetch(grid_cell(&space->grid, position_of(box.high)));
}

static void fetch_spots(const Space *space, Value tile) {
  const Spots *spots = &grid_cell(&space->grid, tile)->spots;
  fetch(spots->items);
  fetch(spots->items + spots->count / 2);
  fetch(spots->items + spots->count);
}

static void fetch_mover(const Mover *mover) {
  fetch(mover);
  fetch(&mover->idle);
}

static void fetch_record(const Record *record) {
  fetch(record);
  fetch(&record->values[FIELD_IS_PLAYER]);
}

void moves_find(const Sim *sim, const Sleeper *sleepers, Move *moves, uint32_t count) {
  const Space *space = sim->space;
  for (uint32_t i = 0; i < count; i++) {
    moves[i] = (Move){.record = state_remains(sim->state, sleepers[i].owner)};
    fetch_record(moves[i].record);
  }
  for (uint32_t i = 0; i < count; i++)
    fetch(body_of(sim, moves[i].record));
  for (Move *move = moves; move < moves + count; move++) {
    const Body *body = body_of(sim, move->record);
    move->mover = body->mover;
    move->slot = move->record->slot;
    move->tile = body->mover ? body->tile : NONE;
    if (!move->tile)
      continue;
    fetch_mover(move->mover);
    fetch_surroundings(space, move->record, move->tile);
    fetch_cells(space, move->tile);
  }
  for (const Move *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    if (move->mover->journey != JOURNEY_UNDER_WAY) {
      fetch_spots(space, move->tile);
      continue;
    }
    fetch(move->mover->route.items);
    const Record *target = state_remains(sim->state, move->mover->target);
    if (target)
      fetch_record(target);
  }
}

void moves_prepare(const Sim *sim, const Move *moves, uint32_t count) {
  const Space *space = sim->space;
  for (const Move *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    fetch_record(move->record);
    fetch_mover(move->mover);
    fetch_cells(space, move->tile);
    fetch(&space->bodies.items[move->slot]);
    fetch(&space->grid.ranks.items[move->slot]);
    fetch(&space->ground.obstacles[tile_index(space->terrain, point_of(move->tile))]);
  }
  for (const Move *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    fetch_spots(space, move->tile);
    wakeups_prefetch(sim, state_remains(sim->state, move->record->id)); // the write will look it up so
    fetch(move->mover->route.items);
  }
  const Record *walkers[WARM_BATCH];
  uint32_t walking = 0;
  for (const Move *move = moves; move < moves + count; move++)
    if (move->tile && move->mover->journey == JOURNEY_UNDER_WAY)
      walkers[walking++] = move->record;
  wakeups_warm(sim, walkers, walking);
}
