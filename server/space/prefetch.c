#include "server/space/prefetch.h"

#include "server/sim/system.h"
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
      prefetch(layer_address(&space->influence.layers[__builtin_ctz(layers)], corners[i]));
}

static void prefetch_mover(const Mover *mover) {
  prefetch_to_write(mover);
  prefetch_to_write(&mover->route.start);
  prefetch_to_write(&mover->least);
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

static void find_record(const Sim *sim, Stride *move, Entity owner) {
  *move = (Stride){.record = state_remains(sim->state, owner), .direction = NO_DIRECTION};
  prefetch_record(move->record);
}

static void find_body(const Sim *sim, Stride *move) {
  if (!move->record || move->record->removed)
    return;
  move->slot = move->record->slot;
  prefetch(body_of(sim, move->record));
  Value tile = move->record->values[FIELD_POS];
  if (tile && on_map(sim->space->terrain, point_of(tile)))
    prefetch_tiles(sim->space, move->record, tile);
}

static void find_mover(const Sim *sim, Stride *move) {
  move->mover = move->record && !move->record->removed ? body_of(sim, move->record)->mover : NULL;
  move->tile = move->mover ? body_of(sim, move->record)->tile : NONE;
  if (!move->tile)
    return;
  prefetch_mover(move->mover);
  prefetch_for_roaming(sim, move);
}

static void prefetch_choices(const Sim *sim, const Stride *move) {
  if (!move->tile)
    return;
  const Roam *roam = sim_traits(sim, move->record)->roam;
  if (mover_has_target(move->mover)) {
    prefetch_next_step(move->mover);
    prefetch_place(sim->state, GREATER(move->mover->target, NONE));
  } else if (roam && roam->skip.count) {
    grid_prefetch_spots(&sim->space->grid, move->tile);
  }
}

static void prefetch_target(const Sim *sim, const Stride *move) {
  if (move->tile && mover_has_target(move->mover))
    prefetch_position(state_remains(sim->state, GREATER(move->mover->target, NONE)));
}

void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, Pipeline at) {
  AT_STAGE(i, at, FINDING_STAGES)
    prefetch_place(sim->state, sleepers[i].owner);
  AT_STAGE(i, at, 5)
    find_record(sim, &moves[i], sleepers[i].owner);
  AT_STAGE(i, at, 4)
    find_body(sim, &moves[i]);
  AT_STAGE(i, at, 3)
    find_mover(sim, &moves[i]);
  AT_STAGE(i, at, 2)
    prefetch_choices(sim, &moves[i]);
  AT_STAGE(i, at, 1)
    prefetch_target(sim, &moves[i]);
}

// The tile that it is about to step onto, as far as that is known, and else its own.
static Value tile_ahead(const Stride *move) {
  return move->direction == NO_DIRECTION ? move->tile
                                         : position_of(point_step(point_of(move->tile), move->direction));
}

static bool will_step(const Stride *move) {
  return move->tile && move->decision == DECIDED_TO_STEP;
}

static void prefetch_walker(const Sim *sim, const Stride *move) {
  const Space *space = sim->space;
  if (!move->tile)
    return;
  prefetch_position(move->record);
  prefetch_mover(move->mover);
  prefetch_to_write(&space->bodies.items[move->slot]);
  if (!will_step(move))
    return;
  prefetch_to_write(&move->record->values[FIELD_POS]);
  prefetch(grid_cell(&space->grid, move->tile));
  prefetch(&grid_cell(&space->grid, tile_ahead(move))->kinds);
  prefetch(&space->grid.ranks.items[move->slot]);
  if (space->movement->changes_ground)
    prefetch(&space->ground.obstacles[tile_index(space->terrain, point_of(tile_ahead(move)))]);
}

static void prefetch_step(const Sim *sim, const Stride *move) {
  const Grid *grid = &sim->space->grid;
  if (!will_step(move))
    return;
  grid_prefetch_move(grid, move->slot, move->tile, tile_ahead(move));
  prefetch_place(sim->state, move->record->id); // the write will look it up so
  prefetch_next_step(move->mover);
}

void moves_prefetch(const Sim *sim, const Stride *const *moves, Pipeline at) {
  AT_STAGE(i, at, MOVING_STAGES)
    prefetch_walker(sim, moves[i]);
  AT_STAGE(i, at, MOVING_STAGES - 1)
    prefetch_step(sim, moves[i]);
  for (uint32_t level = 0; level < MOVE_PREFETCH_LEVELS; level++)
    AT_STAGE(i, at, MOVE_PREFETCH_LEVELS - level)
      if (will_step(moves[i]))
        sim->everyone->prefetch_move(sim, moves[i]->record, moves[i]->tile, level);
}

static void prefetch_layers(const Space *space, uint32_t layers, const Record *record) {
  Value tile = record->values[FIELD_POS];
  if (!tile || !on_map(space->terrain, point_of(tile)))
    return;
  for (; layers; layers &= layers - 1)
    prefetch(layer_address(&space->influence.layers[__builtin_ctz(layers)],
                           tile_index(space->terrain, point_of(tile))));
}

void space_prefetch_tile(const Sim *sim, const Record *record) {
  prefetch_layers(sim->space, sim->space->kinds[record->kind->index].layers_consulted, record);
}

void prefetch_influence(const Sim *sim, const Expr *expr, const RecordBatch *records) {
  KindLayers read = {0};
  expr_each(expr, note_consulted, &read);
  EACH_IN_BATCH(record, records)
    prefetch_layers(sim->space, read.layers_consulted, record);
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
