#include "server/sim/effects.h"

#include "server/sim/aggregates.h"
#include "server/sim/prose.h"
#include "server/sim/space.h"

enum { FEW_CELLS = 16, MAX_TEXT_BYTES = 64 << 10, MAX_TRANSLATION_BYTES = 4 * MAX_TEXT_BYTES, TOO_LONG = -1 };

// All that one list of effects does to one cell.
typedef struct Cell {
  const Field *field;
  Entity entity;
  Value key;
  Value base;
  bool inserted;
  int64_t added;
  const Effect *last_effect;
} Cell;

struct EffectScratch {
  Writes writes; // a stack: a removal can set off other effects
  ARRAY(Cell) cells;
  Map cells_by_hash; // 1 + an index, for those after the first few
};

EffectScratch *effect_scratch_new(void) {
  return NEW(EffectScratch);
}

void effect_scratch_free(EffectScratch *scratch) {
  ARRAY_FREE(scratch->writes);
  ARRAY_FREE(scratch->cells);
  free(scratch);
}

typedef struct Resolver {
  Scope *scope;
  Writes *out;
  Sim *writable; // if set, text is filled in and added to its state
} Resolver;

// At most once a minute for each field, as a rule may try again on every tick.
static void warn_of_long_text(Sim *sim, const Effect *effect) {
  enum { QUIET_TICKS = 60 * TICKS_PER_SECOND };
  Arena *arena = &sim->events.arena;
  const char *name = effect->target->field->name;
  const Field *marks = schema_builtin(sim->world->schema, FIELD_MARKS);
  Value key = texts_add_plain(&sim->state->texts, arena_format(arena, "too long %s", name));
  if (sim->tick < state_get(sim->state, WORLD_ENTITY, marks, key))
    return;
  state_set(sim->state, WORLD_ENTITY, marks, key, value_saturate((int64_t)sim->tick + QUIET_TICKS));
  const char *text =
      arena_format(arena, "`%s` is left out: it would make `%s` longer than the limit of %d bytes",
                   effect->source, name, MAX_TEXT_BYTES);
  EVENTS_ADD(&sim->events, EVENT_WARNING, NONE, STRING_DETAIL("text", text));
}

// Only the first language may decide what happens, so a translation that is too long falls back to it.
static Value fill_in(Sim *sim, Scope *scope, const Prose *prose) {
  const char **strings = (const char **)prose_render(&sim->events.arena, scope, prose);
  if (strlen(strings[0]) > MAX_TEXT_BYTES)
    return TOO_LONG;
  for (uint32_t language = 1; language < sim->state->texts.language_count; language++)
    if (strlen(strings[language]) > MAX_TRANSLATION_BYTES)
      strings[language] = NULL;
  return texts_add(&sim->state->texts, strings);
}

static Value resolve_value(Resolver resolver, const Expr *expr) {
  while (expr->op == EXPR_IF)
    expr = evaluate(resolver.scope, expr->a) ? expr->b : expr->c;
  if (expr->op != EXPR_FORMAT || !resolver.writable)
    return evaluate(resolver.scope, expr);
  return fill_in(resolver.writable, resolver.scope, expr->text);
}

static bool is_too_long(const Write *write) {
  const Field *field = write->effect->target->field;
  return (field->type.base == TYPE_TEXT && write->value == TOO_LONG) ||
         (field->key.base == TYPE_TEXT && write->key == TOO_LONG);
}

static void resolve_list(Resolver resolver, Effects effects, bool of_spawn);

// Off the map, `near` something means in the same room, or in it if it is a room.
static Entity room_near(Scope *scope, const Expr *near) {
  Entity neighbour = near->op == EXPR_TILE ? evaluate(scope, near->a) : NONE;
  Entity room = state_builtin(scope->sim->state, neighbour, FIELD_AT);
  return room ? room : neighbour;
}

static void resolve_spawn(Resolver resolver, const Effect *effect) {
  const Spawn *spawn = effect->spawn;
  Write write = {.effect = effect};
  if (spawn->near)
    write.value = evaluate(resolver.scope, spawn->near);
  if (spawn->near && !write.value)
    write.key = room_near(resolver.scope, spawn->near);
  if (spawn->inside)
    write.key = evaluate(resolver.scope, spawn->inside);
  ARRAY_PUSH(*resolver.out, write);
  resolver.scope->variables[spawn->variable] = NONE;
  resolve_list(resolver, spawn->with, true);
}

static void resolve_one(Resolver resolver, const Effect *effect, bool of_spawn) {
  Scope *scope = resolver.scope;
  if (effect->condition && !evaluate(scope, effect->condition))
    return;
  if (effect->type == EFFECT_SPAWN) {
    resolve_spawn(resolver, effect);
    return;
  }
  Write write = {.effect = effect};
  write.entity = evaluate(scope, effect->type == EFFECT_REMOVE ? effect->value : effect->target->a);
  if (!write.entity && !of_spawn)
    return;
  if (effect->type != EFFECT_REMOVE && effect->target->b)
    write.key = resolve_value(resolver, effect->target->b);
  if (effect->type <= EFFECT_SUBTRACT)
    write.value = resolve_value(resolver, effect->value);
  else
    write.value = effect->type == EFFECT_INSERT;
  ARRAY_PUSH(*resolver.out, write);
}

static void resolve_list(Resolver resolver, Effects effects, bool of_spawn) {
  EACH(effect, effects) {
    if (!effect->loop)
      resolve_one(resolver, effect, of_spawn);
    else
      for (Walk walk = walk_begin(resolver.scope, effect->loop); walk_next(&walk);)
        resolve_one(resolver, effect, of_spawn);
  }
}

void effects_resolve(Scope *scope, Effects effects, Writes *out) {
  resolve_list((Resolver){scope, out, NULL}, effects, false);
}

static bool is_cell(const Cell *cell, Entity entity, const Field *field, Value key) {
  return cell->entity == entity && cell->field == field && cell->key == key;
}

static Cell *cell_for(Sim *sim, Entity entity, const Field *field, Value key) {
  EffectScratch *scratch = sim->effect_scratch;
  for (uint32_t i = 0; i < LESSER(scratch->cells.count, FEW_CELLS); i++)
    if (is_cell(&scratch->cells.items[i], entity, field, key))
      return &scratch->cells.items[i];
  if (scratch->cells.count >= FEW_CELLS) {
    uint64_t hash = hash_combine(pair_key(entity, key), field->index);
    for (uint64_t found; (found = map_get(&scratch->cells_by_hash, hash)); hash++)
      if (is_cell(&scratch->cells.items[found - 1], entity, field, key))
        return &scratch->cells.items[found - 1];
    map_put(&scratch->cells_by_hash, hash, scratch->cells.count + 1);
  }
  ARRAY_PUSH(scratch->cells, (Cell){field, entity, key, .base = state_get(sim->state, entity, field, key)});
  return &ARRAY_LAST(scratch->cells);
}

static void gather(Sim *sim, Entity entity, Write write) {
  if (is_too_long(&write)) {
    warn_of_long_text(sim, write.effect);
    return;
  }
  Cell *cell = cell_for(sim, entity, write.effect->target->field, write.key);
  if (write.effect->type == EFFECT_ADD)
    cell->added += write.value;
  else if (write.effect->type == EFFECT_SUBTRACT)
    cell->added -= write.value;
  else if (!cell->inserted)
    cell->base = write.value;
  cell->last_effect = write.effect;
  cell->inserted |= write.effect->type == EFFECT_INSERT;
}

static bool write_cell(Sim *sim, const Cell *cell) {
  sim->cause.effect = cell->last_effect;
  return sim_write(sim, cell->entity, cell->field, cell->key, value_saturate(cell->base + cell->added));
}

static void write_gathered(Sim *sim) {
  EffectScratch *scratch = sim->effect_scratch;
  // Putting a into b fails while b is in a, and another write of this list may take b out.
  uint32_t refused = 0;
  EACH(cell, scratch->cells)
    if (!write_cell(sim, cell))
      scratch->cells.items[refused++] = *cell;
  for (uint32_t i = 0; i < refused; i++)
    write_cell(sim, &scratch->cells.items[i]);
  scratch->cells.count = 0;
  if (scratch->cells_by_hash.count)
    map_free(&scratch->cells_by_hash);
}

static Entity spawn(Sim *sim, Write write) {
  const Spawn *spawn = write.effect->spawn;
  Value position = write.value ? space_near(sim, write.value) : NONE;
  if ((spawn->near || spawn->inside) && !position && !write.key)
    return NONE;
  sim->cause.effect = write.effect;
  Entity entity = sim_spawn(sim, spawn->kind);
  if (position || write.key)
    sim_set_builtin(sim, entity, position ? FIELD_POS : FIELD_AT, position ? position : write.key);
  return entity;
}

void effects_apply(Sim *sim, Scope *scope, Effects effects) {
  if (!effects.count)
    return;
  Writes *writes = &sim->effect_scratch->writes;
  uint32_t first = writes->count;
  Cause outer_cause = sim->cause;
  sim->cause.actor = scope->variables[SELF];
  Scope drawing = *scope;
  drawing.salt += ++sim->draws << 8;
  resolve_list((Resolver){&drawing, writes, sim}, effects, false);
  uint32_t end = writes->count;
  for (uint32_t i = first; i < end; i++)
    if (writes->items[i].entity && writes->items[i].effect->type < EFFECT_REMOVE)
      gather(sim, writes->items[i].entity, writes->items[i]);
  write_gathered(sim);
  for (uint32_t i = first; i < end; i++) {
    if (writes->items[i].effect->type != EFFECT_SPAWN)
      continue;
    Entity entity = spawn(sim, writes->items[i]);
    while (i + 1 < end && !writes->items[i + 1].entity && writes->items[i + 1].effect->type != EFFECT_SPAWN)
      gather(sim, entity, writes->items[++i]);
    write_gathered(sim);
    sim_report_spawn(sim, entity);
  }
  for (uint32_t i = first; i < end; i++) {
    sim->cause.effect = writes->items[i].effect;
    if (sim->cause.effect->type == EFFECT_REMOVE)
      sim_remove(sim, writes->items[i].entity);
  }
  writes->count = first;
  sim->cause = outer_cause;
  aggregates_refresh(sim);
}
