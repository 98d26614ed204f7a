#include "server/space/prefetch.h"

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

static void prefetch_surroundings(const Space *space, const Record *record, Value tile) {
  Box box = box_around(space->terrain, tile, 1);
  size_t corners[] = {
      tile_index(space->terrain, box.low), tile_index(space->terrain, (Point){box.low.x, box.high.y}),
      tile_index(space->terrain, (Point){box.high.x, box.low.y}), tile_index(space->terrain, box.high)};
  for (size_t i = 0; i < LENGTH_OF(corners); i++) {
    prefetch(&space->ground.obstacles[corners[i]]);
    for (uint32_t layers = space->kinds[record->kind->index].layers_consulted; layers; layers &= layers - 1)
      prefetch(&space->influence.layers[__builtin_ctz(layers)][corners[i]]);
  }
}

static void prefetch_cells(const Space *space, Value tile) {
  Box box = box_around(space->terrain, tile, 2);
  prefetch(grid_cell(&space->grid, position_of(box.low)));
  prefetch(grid_cell(&space->grid, tile));
  prefetch(grid_cell(&space->grid, position_of(box.high)));
}

static void prefetch_spots(const Space *space, Value tile) {
  const Spots *spots = &grid_cell(&space->grid, tile)->spots;
  prefetch(spots->items);
  prefetch(spots->items + spots->count / 2);
  prefetch(spots->items + spots->count);
}

static void prefetch_mover(const Mover *mover) {
  prefetch(mover);
  prefetch(&mover->route.detours);
}

static void prefetch_record(const Record *record) {
  prefetch(record);
  prefetch(&record->values[FIELD_IS_PLAYER]);
}

void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, uint32_t count) {
  const Space *space = sim->space;
  for (uint32_t i = 0; i < count; i++) {
    moves[i] = (Stride){.record = state_remains(sim->state, sleepers[i].owner)};
    prefetch_record(moves[i].record);
  }
  for (uint32_t i = 0; i < count; i++)
    prefetch(body_of(sim, moves[i].record));
  for (Stride *move = moves; move < moves + count; move++) {
    const Body *body = body_of(sim, move->record);
    move->mover = body->mover;
    move->slot = move->record->slot;
    move->tile = body->mover ? body->tile : NONE;
    if (!move->tile)
      continue;
    prefetch_mover(move->mover);
    prefetch_surroundings(space, move->record, move->tile);
    prefetch_cells(space, move->tile);
  }
  for (const Stride *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    if (move->mover->journey != JOURNEY_UNDER_WAY) {
      prefetch_spots(space, move->tile);
      continue;
    }
    prefetch(move->mover->route.steps.items);
    const Record *target = state_remains(sim->state, GREATER(move->mover->target, NONE));
    if (target)
      prefetch_record(target);
  }
}

void moves_prefetch(const Sim *sim, const Stride *moves, uint32_t count) {
  const Space *space = sim->space;
  for (const Stride *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    prefetch_record(move->record);
    prefetch_mover(move->mover);
    prefetch_cells(space, move->tile);
    prefetch(&space->bodies.items[move->slot]);
    prefetch(&space->grid.ranks.items[move->slot]);
    prefetch(&space->ground.obstacles[tile_index(space->terrain, point_of(move->tile))]);
  }
  for (const Stride *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    prefetch_spots(space, move->tile);
    wakeups_prefetch(sim, state_remains(sim->state, move->record->id)); // the write will look it up so
    prefetch(move->mover->route.steps.items);
  }
  const Record *walkers[PREFETCH_BATCH];
  uint32_t walking = 0;
  for (const Stride *move = moves; move < moves + count; move++)
    if (move->tile && move->mover->journey == JOURNEY_UNDER_WAY)
      walkers[walking++] = move->record;
  wakeups_prefetch_watches(sim, walkers, walking);
}
