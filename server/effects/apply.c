// Applies a list of effects in two passes: all operands are worked out against the state as it is, and only
// then is anything written.
#include "server/effects/effects.h"

#include "server/beliefs/beliefs.h"
#include "server/lang/prose.h"
#include "server/sim/aggregates.h"
#include "server/space/space.h"

enum { FEW_CELLS = 16, MAX_TRANSLATION_BYTES = 4 * MAX_TEXT_BYTES, TOO_LONG = -1 };

// All that one list of effects does to one cell.
typedef struct PendingCell {
  const Field *field;
  Entity entity;
  Value key;
  Merge merge;
  const Effect *last_effect;
} PendingCell;

struct EffectScratch {
  Writes writes; // a stack: a removal can set off other effects
  ARRAY(PendingCell) cells;
  Map cells_by_hash; // 1 + an index, for those after the first few
  ARRAY(WrittenCell) written;
};

void effects_open(Sim *sim) {
  sim->effect_scratch = NEW(EffectScratch);
}

void effects_close(Sim *sim) {
  EffectScratch *scratch = sim->effect_scratch;
  ARRAY_FREE(scratch->writes);
  ARRAY_FREE(scratch->cells);
  ARRAY_FREE(scratch->written);
  free(scratch);
}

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
Value effects_make_text(Sim *sim, Scope *scope, const Prose *prose) {
  const char **strings = (const char **)prose_render(&sim->events.arena, scope, prose);
  if (strlen(strings[0]) > MAX_TEXT_BYTES)
    return TOO_LONG;
  for (uint32_t language = 1; language < sim->state->texts.language_count; language++)
    if (strlen(strings[language]) > MAX_TRANSLATION_BYTES)
      strings[language] = NULL;
  return texts_add(&sim->state->texts, strings);
}

static Value make_text(void *sim, Scope *scope, const Prose *prose) {
  return effects_make_text(sim, scope, prose);
}

static bool is_too_long(const Write *write) {
  const Field *field = write->effect->target->field;
  return (field->type.base == TYPE_TEXT && write->value == TOO_LONG) ||
         (field->key.base == TYPE_TEXT && write->key == TOO_LONG);
}

static bool is_cell(const PendingCell *cell, Entity entity, const Field *field, Value key) {
  return cell->entity == entity && cell->field == field && cell->key == key;
}

static PendingCell *cell_for(Sim *sim, Entity entity, const Field *field, Value key) {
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
  ARRAY_PUSH(scratch->cells, (PendingCell){field, entity, key,
                                           .merge = merge_begin(field->type.base,
                                                                state_get(sim->state, entity, field, key))});
  return &ARRAY_LAST(scratch->cells);
}

static void gather(Sim *sim, Entity entity, Write write) {
  if (is_too_long(&write)) {
    warn_of_long_text(sim, write.effect);
    return;
  }
  PendingCell *cell = cell_for(sim, entity, write.effect->target->field, write.key);
  cell->last_effect = write.effect;
  merge_write(&cell->merge, effect_merging(write.effect), write.value);
}

static bool write_cell(Sim *sim, const PendingCell *cell) {
  sim->cause.effect = cell->last_effect;
  return sim_write(sim, cell->entity, cell->field, cell->key,
                   merge_result(&cell->merge, cell->field->min, cell->field->max));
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
  Entity entity = effects_spawn(sim, spawn->kind);
  if (spawn->is_invented && minds_is_deed(&sim->world->minds, spawn->kind))
    sim_write(sim, entity, sim->world->minds.deed.real, 0, false);
  if (position || write.key)
    sim_set_builtin(sim, entity, position ? FIELD_POS : FIELD_AT, position ? position : write.key);
  return entity;
}

// Makes the entity of the spawn at `index`, with the writes of its `with`, which follow it.
static Entity spawn_whole(Sim *sim, const Writes *writes, uint32_t index, uint32_t end) {
  Entity entity = spawn(sim, writes->items[index]);
  while (++index < end && !writes->items[index].entity && !writes->items[index].effect->spawn)
    gather(sim, entity, writes->items[index]);
  write_gathered(sim);
  return entity;
}

static Entity make_entity(void *context, uint32_t first) {
  Sim *sim = context;
  const Writes *writes = &sim->effect_scratch->writes;
  return spawn_whole(sim, writes, first, writes->count);
}

// A removal can set off other effects, which grow `writes`, so they are reached by index.
static void carry_out(Sim *sim, const Writes *writes, uint32_t index, uint32_t end) {
  Write write = writes->items[index];
  switch (effect_outcome(write.effect)) {
  case WRITES_CELL:
    sim->cause.effect = write.effect;
    if (!effect_is_on_beliefs(write.effect) && write.entity)
      gather(sim, write.entity, write);
    else if (write.entity && !is_too_long(&write))
      beliefs_apply(sim, &write);
    break;
  case SPAWNS_ENTITY:
    // One with a name is reported only now, as the cells may have hidden or moved it.
    effects_report_spawn(sim,
                         write.effect->spawn->is_named ? write.entity : spawn_whole(sim, writes, index, end));
    break;
  case REMOVES_ENTITY:
    sim->cause.effect = write.effect;
    effects_remove(sim, write.entity);
    break;
  }
}

// Telling a deed to one who remembers it already changes no cell, but both now know that the other knows.
static void tell_minds(Sim *sim, const Writes *writes, uint32_t first) {
  EffectScratch *scratch = sim->effect_scratch;
  scratch->written.count = 0;
  for (const Write *write = writes->items + first; write < writes->items + writes->count; write++) {
    const Field *field = write->entity ? effect_field(write->effect) : NULL;
    FieldRole role = field ? minds_role(&sim->world->minds, field) : (FieldRole){0};
    if (role.is_learned)
      ARRAY_PUSH(scratch->written, (WrittenCell){write->entity, field});
    if (role.is_memory && write->effect->type == EFFECT_INSERT)
      memories_note_telling(sim, sim->cause.actor, write->entity, write->key);
  }
}

WrittenCells effects_written(const Sim *sim) {
  return (WrittenCells){sim->effect_scratch->written.items, sim->effect_scratch->written.count};
}

void effects_apply(Sim *sim, Scope *scope, Effects effects) {
  if (!effects.count)
    return;
  beliefs_settle(sim);
  Writes *writes = &sim->effect_scratch->writes;
  uint32_t first = writes->count;
  Cause outer_cause = sim->cause;
  sim->cause.actor = scope->variables[SELF];
  sim->cause.arguments = &scope->variables[SELF + 1];
  Scope drawing = *scope;
  drawing.view = &sim->truth;
  drawing.salt += ++sim->draws << 8;
  effects_resolve((Resolver){&drawing, writes, make_text, make_entity, sim}, effects);
  uint32_t end = writes->count;
  for (EffectOutcome outcome = 0; outcome <= LAST_OUTCOME; outcome++) {
    for (uint32_t i = first; i < end; i++)
      if (effect_outcome(writes->items[i].effect) == outcome)
        carry_out(sim, writes, i, end);
    if (outcome == WRITES_CELL)
      write_gathered(sim);
  }
  assert(!sim->effect_scratch->cells.count);
  if (sim->beliefs && end > first)
    tell_minds(sim, writes, first);
  else
    sim->effect_scratch->written.count = 0;
  writes->count = first;
  sim->cause = outer_cause;
  beliefs_settle(sim);
  aggregates_refresh(sim);
}
