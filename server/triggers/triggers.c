#include "server/triggers/internal.h"

void triggers_open(Sim *sim) {
  Triggers *triggers = sim->triggers = NEW(Triggers);
  reactions_init(&triggers->reactions, sim->world);
  thresholds_init(&triggers->thresholds, &triggers->reactions, sim->world);
}

static void clear_slot(Triggers *triggers, uint32_t slot) {
  TriggerMemory *memory = triggers->memories.items[slot];
  if (memory)
    notes_free(&memory->notes);
  free(memory);
  triggers->memories.items[slot] = NULL;
}

void triggers_close(Sim *sim) {
  Triggers *triggers = sim->triggers;
  for (uint32_t slot = 0; slot < triggers->memories.count; slot++)
    clear_slot(triggers, slot);
  thresholds_free(&triggers->thresholds);
  reactions_free(&triggers->reactions);
  ARRAY_FREE(triggers->suspects);
  ARRAY_FREE(triggers->newcomers);
  ARRAY_FREE(triggers->prompts);
  ARRAY_FREE(triggers->memories);
  ARRAY_FREE(triggers->edges);
  ARRAY_FREE(triggers->turned);
  ARRAY_FREE(triggers->watchers);
  ARRAY_FREE(triggers->spare);
  ARRAY_FREE(triggers->bindings);
  ARRAY_FREE(triggers->still_held);
  ARRAY_FREE(triggers->woken);
  ARRAY_FREE(triggers->reads);
  free(triggers);
}

void triggers_set_responder(Sim *sim, const Responder *responder) {
  sim->triggers->responder = responder;
}

const Reactions *triggers_reactions(const Sim *sim) {
  return &sim->triggers->reactions;
}

TriggerMemory *memory_to_change(Triggers *triggers, const Record *record) {
  TriggerMemory **memory = &triggers->memories.items[record->slot];
  uint32_t words = triggers->reactions.bit_counts[record->kind->index] / WORD_BITS + 1;
  if (!*memory)
    *memory = (TriggerMemory *)NEW_ARRAY(char, sizeof(TriggerMemory) + words * sizeof(uint64_t));
  return *memory;
}

const Notes *triggers_notes(const Sim *sim, Entity entity) {
  static const Notes blank;
  const Record *record = state_record(sim->state, entity);
  const TriggerMemory *memory = record ? sim->triggers->memories.items[record->slot] : NULL;
  return memory ? &memory->notes : &blank;
}

Notes *triggers_notes_to_change(Sim *sim, Entity entity) {
  assert(state_record(sim->state, entity));
  return &memory_to_change(sim->triggers, state_record(sim->state, entity))->notes;
}

static void welcome(Triggers *triggers, const Record *record) {
  if (record->slot >= triggers->memories.count)
    ARRAY_RESIZE(triggers->memories, record->slot + 1);
  ARRAY_PUSH(triggers->newcomers, record->id);
}

void triggers_notice(Sim *sim, const Record *record, const Change *change) {
  Triggers *triggers = sim->triggers;
  if (change->type == CHANGE_SET) {
    const FieldIndex *index = &triggers->thresholds.fields.items[change->field];
    if (index->levels.count || index->readers.count)
      thresholds_crossed(index, change, &triggers->suspects);
  } else if (change->type == CHANGE_ADD) {
    welcome(triggers, record);
  } else {
    clear_slot(triggers, record->slot);
  }
}

// A name that comes to mean none changes no field, so the index cannot see it.
void triggers_forget(Sim *sim, Entity removed) {
  const World *world = sim->world;
  const Map *mentioned = &sim->triggers->thresholds.mentioned;
  if (!mentioned->count)
    return;
  const Blueprint *blueprint = names_get(&world->entities_by_name, state_remains(sim->state, removed)->name);
  if (blueprint && map_get(mentioned, (uint64_t)(blueprint - world->entities.items)))
    EACH_MEMBER(record, sim->state, world->schema->kinds.items[ROOT_KIND])
      ARRAY_PUSH(sim->triggers->newcomers, record->id);
}
