#include "server/space/prefetch.h"

#include "server/world/traversal.h"

static bool note_consulted(const Expr *expr, void *context) {
  KindLayers *kind = context;
  if (expr->op == EXPR_INFLUENCE && expr->value < 32)
    kind->layers_consulted |= 1U << expr->value;
  if (expr->op == EXPR_FIELD && expr->field->shape == SHAPE_SINGLE && expr->field->type.base == TYPE_ENTITY &&
      expr_is_variable(expr->a, SELF))
    kind->reference_consulted = expr->field;
  return true;
}

void find_consulted(const Traits *traits, KindLayers *out) {
  traits_each_expr(traits, note_consulted, out);
}

static void prefetch_tiles(const Space *space, const Record *record, Value tile) {
  Box box = box_around(space->terrain, tile, 1);
  size_t corners[] = {
      tile_index(space->terrain, box.low), tile_index(space->terrain, (Point){box.low.x, box.high.y}),
      tile_index(space->terrain, (Point){box.high.x, box.low.y}), tile_index(space->terrain, box.high)};
  for (size_t i = 0; i < LENGTH_OF(corners); i++)
    prefetch(&space->ground.obstacles[corners[i]]);
  for (uint32_t layers = space->kinds[record->kind->index].layers_consulted; layers; layers &= layers - 1)
    for (size_t i = 0; i < LENGTH_OF(corners); i++)
      prefetch(&space->influence.layers[__builtin_ctz(layers)][corners[i]]);
}

static void prefetch_mover(const Mover *mover) {
  prefetch(mover);
  prefetch(&mover->route.start);
  prefetch(&mover->least);
}

static void prefetch_next_step(const Mover *mover) {
  if (mover->route.steps.count)
    prefetch(&ARRAY_LAST(mover->route.steps));
}

// Enough of it to tell where it is.
static void prefetch_position(const Record *record) {
  if (!record)
    return;
  prefetch(record);
  prefetch(&record->values[FIELD_IS_PLAYER]);
}

static void prefetch_for_roaming(const Sim *sim, const Stride *move) {
  const Field *reference = sim->space->kinds[move->record->kind->index].reference_consulted;
  if (reference)
    prefetch_position(state_remains(sim->state, state_get(sim->state, move->record->id, reference, 0)));
  if (sim_traits(sim, move->record)->roam && sim_traits(sim, move->record)->roam->skip.count)
    grid_prefetch_cells(&sim->space->grid, move->tile);
}

void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, uint32_t count) {
  const Space *space = sim->space;
  for (uint32_t i = 0; i < count; i++) {
    moves[i] = (Stride){.record = state_remains(sim->state, sleepers[i].owner), .direction = NO_DIRECTION};
    prefetch_record(moves[i].record);
  }
  for (Stride *move = moves; move < moves + count; move++) {
    if (!move->record || move->record->removed)
      continue;
    move->slot = move->record->slot;
    move->tile = move->record->values[FIELD_POS];
    prefetch(body_of(sim, move->record));
    if (move->tile && on_map(space->terrain, point_of(move->tile)))
      prefetch_tiles(space, move->record, move->tile);
  }
  for (Stride *move = moves; move < moves + count; move++) {
    move->mover = move->record && !move->record->removed ? body_of(sim, move->record)->mover : NULL;
    move->tile = move->mover ? body_of(sim, move->record)->tile : NONE;
    if (!move->tile)
      continue;
    prefetch_mover(move->mover);
    prefetch_for_roaming(sim, move);
  }
  for (const Stride *move = moves; move < moves + count; move++) {
    if (!move->tile)
      continue;
    const Roam *roam = sim_traits(sim, move->record)->roam;
    if (mover_has_target(move->mover)) {
      prefetch_next_step(move->mover);
      prefetch_position(state_remains(sim->state, GREATER(move->mover->target, NONE)));
    } else if (roam && roam->skip.count) {
      grid_prefetch_spots(&space->grid, move->tile);
    }
  }
}

// The tile that it is about to step onto, as far as that is known, and else its own.
static Value tile_ahead(const Stride *move) {
  return move->direction == NO_DIRECTION ? move->tile
                                         : position_of(point_step(point_of(move->tile), move->direction));
}

void moves_prefetch(const Sim *sim, const Stride *const *moves, uint32_t count) {
  const Space *space = sim->space;
  RecordBatch stepping;
  stepping.count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const Stride *move = moves[i];
    if (!move->tile)
      continue;
    prefetch_position(move->record);
    prefetch_mover(move->mover);
    prefetch(&space->bodies.items[move->slot]);
    if (move->decision != DECIDED_TO_STEP)
      continue;
    stepping.records[stepping.count++] = move->record;
    prefetch(grid_cell(&space->grid, move->tile));
    prefetch(&grid_cell(&space->grid, tile_ahead(move))->kinds);
    prefetch(&space->grid.ranks.items[move->slot]);
    if (space->movement->changes_ground)
      prefetch(&space->ground.obstacles[tile_index(space->terrain, point_of(tile_ahead(move)))]);
  }
  for (uint32_t i = 0; i < count; i++) {
    const Stride *move = moves[i];
    if (!move->tile || move->decision != DECIDED_TO_STEP)
      continue;
    grid_prefetch_spots(&space->grid, move->tile);
    if (grid_cell(&space->grid, tile_ahead(move)) != grid_cell(&space->grid, move->tile))
      grid_prefetch_spots(&space->grid, tile_ahead(move));
    prefetch(state_remains(sim->state, move->record->id)); // the write will look it up so
    prefetch_next_step(move->mover);
  }
  wakeups_prefetch_writes(sim, &stepping, schema_builtin(sim->world->schema, FIELD_POS));
}

void space_prefetch_surroundings(const Sim *sim, const RecordBatch *actors) {
  const Space *space = sim->space;
  Value tiles[BATCH_SIZE];
  uint32_t count = 0;
  EACH_IN_BATCH(actor, actors) {
    Value tile = actor->values[FIELD_POS];
    if (tile && on_map(space->terrain, point_of(tile)))
      grid_prefetch_cells(&space->grid, tiles[count++] = tile);
  }
  for (uint32_t i = 0; i < count; i++)
    grid_prefetch_spots(&space->grid, tiles[i]);
}

void space_prefetch_movers(const Sim *sim, const RecordBatch *actors) {
  EACH_IN_BATCH(actor, actors)
    prefetch(body_of(sim, actor));
  EACH_IN_BATCH(actor, actors)
    if (body_of(sim, actor)->mover)
      prefetch_mover(body_of(sim, actor)->mover);
}
