// The triggers in a keyframe: a map of
//   runaway: a number
//   truths:  [entity, [reaction, …], …]
//   notes:   [[entity, [heading, [key, value, …], …]], …]
//   prompts: [[the firing's columns, first, checked], …]
//   labels:  see labels.h
// Reading the state in has made every entity a newcomer, so the next tick sets all watches again.
#include "server/triggers/internal.h"

enum { LOOK_AHEAD = 8 };
enum { PROMPT_FIRST = FIRING_COLUMNS, PROMPT_CHECKED, PROMPT_COLUMNS };

typedef struct TriggerWriter {
  LabelWriter labels;
  ReactionList held;
  ARRAY(MapEntry) sorted;
  PackedRows truths;
  PackedRows notes;
  PackedRows prompts;
} TriggerWriter;

static int compare_keys(const void *left, const void *right) {
  return COMPARE(((const MapEntry *)left)->key, ((const MapEntry *)right)->key);
}

static void save_page(TriggerWriter *writer, Buffer *out, const Page *page) {
  writer->sorted.count = 0;
  for (uint32_t i = 0; i < page->by_key.capacity; i++)
    if (page->by_key.entries[i].value)
      ARRAY_PUSH(writer->sorted, page->by_key.entries[i]);
  ARRAY_SORT(writer->sorted, compare_keys);
  pack_int(out, (int64_t)page->heading);
  pack_array(out, writer->sorted.count * 2);
  EACH(note, writer->sorted) {
    pack_int(out, (int64_t)note->key);
    pack_int(out, (Value)note->value);
  }
}

static void save_notes(TriggerWriter *writer, Entity entity, const Notes *notes) {
  Buffer *out = rows_add(&writer->notes);
  pack_array(out, 2);
  pack_int(out, entity);
  pack_array(out, notes->count * 2);
  EACH(page, *notes)
    save_page(writer, out, page);
}

static void save_truths(TriggerWriter *writer, const Triggers *triggers, const Record *record) {
  writer->held.count = 0;
  for (const Kind *kind = record->kind; kind; kind = kind->parent)
    EACH(reaction, triggers->reactions.watched[kind->index])
      if ((*reaction)->has_bit && edges_bit(triggers, record, *reaction))
        ARRAY_PUSH(writer->held, *reaction);
  if (!writer->held.count)
    return;
  pack_int(rows_add(&writer->truths), record->id);
  pack_array(rows_add(&writer->truths), writer->held.count);
  EACH(reaction, writer->held)
    labels_save_reaction(&writer->labels, &writer->truths.bytes, *reaction);
}

typedef struct ListedMemory {
  const TriggerMemory *memory;
  const Record *record;
} ListedMemory;

// Each level is found through the one before.
static void prefetch_memories(const ListedMemory *coming) {
  prefetch(coming[3 * LOOK_AHEAD].memory);
  prefetch(coming[3 * LOOK_AHEAD].record);
  const Notes *notes = &coming[2 * LOOK_AHEAD].memory->notes;
  prefetch_bytes(notes->items, notes->count * sizeof(Page));
  EACH(page, coming[LOOK_AHEAD].memory->notes)
    prefetch_bytes(page->by_key.entries, page->by_key.capacity * sizeof(MapEntry));
}

static void save_memories(TriggerWriter *writer, const Sim *sim) {
  const Triggers *triggers = sim->triggers;
  ARRAY(ListedMemory) memories = {0};
  EACH_SLOT(id, slot, sim->state, ROOT_KIND)
    if (triggers->memories.items[slot])
      ARRAY_PUSH(memories, (ListedMemory){triggers->memories.items[slot], state_remains(sim->state, *id)});
  EACH(listed, memories) {
    if (listed_end - listed > 3 * LOOK_AHEAD)
      prefetch_memories(listed);
    save_truths(writer, triggers, listed->record);
    if (listed->memory->notes.count)
      save_notes(writer, listed->record->id, &listed->memory->notes);
  }
  ARRAY_FREE(memories);
}

void triggers_save(const Sim *sim, Buffer *out) {
  const Triggers *triggers = sim->triggers;
  TriggerWriter writer = {.labels = labels_begin(sim)};
  save_memories(&writer, sim);
  EACH(prompt, triggers->prompts) {
    Buffer *row = rows_add(&writer.prompts);
    pack_array(row, PROMPT_COLUMNS);
    labels_save_firing(&writer.labels, row, &prompt->firing);
    pack_bool(row, prompt->first);
    pack_bool(row, prompt->checked);
  }
  pack_map(out, 5);
  pack_string(out, "runaway");
  pack_int(out, triggers->runaway);
  rows_finish(out, "truths", &writer.truths);
  rows_finish(out, "notes", &writer.notes);
  rows_finish(out, "prompts", &writer.prompts);
  labels_finish(&writer.labels, out);
  ARRAY_FREE(writer.held);
  ARRAY_FREE(writer.sorted);
}

static void restore_truths(Sim *sim, const LabelReader *labels, const Packed *truths) {
  for (uint32_t i = 0; i + 1 < packed_count(truths); i += 2) {
    const Record *record = state_record(sim->state, saved_value(truths, i));
    const Packed *held = packed_item(truths, i + 1);
    for (uint32_t j = 0; record && j < packed_count(held); j++) {
      const Reaction *reaction = labels_reaction(labels, held, j);
      if (reaction && reaction->has_bit && subject_includes(sim, reaction->subject, record))
        edges_remember(sim, &(Firing){.reaction = reaction, .self = record->id}, true);
    }
  }
}

// The entity is the row's first item, and its pages are the last.
static void restore_notes(Sim *sim, const Packed *row) {
  if (!state_record(sim->state, saved_value(row, 0)))
    return;
  Notes *notes = triggers_notes_to_change(sim, saved_value(row, 0));
  const Packed *pages = packed_item(row, packed_count(row) - 1);
  for (uint32_t i = 0; i + 1 < packed_count(pages); i += 2) {
    uint64_t heading = (uint64_t)packed_int(packed_item(pages, i));
    const Packed *page = packed_item(pages, i + 1);
    for (uint32_t j = 0; j + 1 < packed_count(page); j += 2)
      notes_put(notes, heading, (uint64_t)packed_int(packed_item(page, j)), saved_value(page, j + 1));
  }
}

// An edit may have given it another way to fire.
static bool is_cued(const Trigger *trigger) {
  return trigger->cue != CUE_NONE && trigger->cue != CUE_WHEN && trigger->cue != CUE_EVERY;
}

static void restore_prompts(Triggers *triggers, const LabelReader *labels, const Packed *rows) {
  bool first = true;
  for (uint32_t i = 0; i < packed_count(rows); i++) {
    const Packed *row = packed_item(rows, i);
    first |= packed_bool(packed_item(row, PROMPT_FIRST));
    Cueing prompt = {.first = first, .checked = packed_bool(packed_item(row, PROMPT_CHECKED))};
    if (!labels_restore_firing(labels, row, &prompt.firing) || !is_cued(prompt.firing.reaction->trigger))
      continue;
    first = false;
    ARRAY_PUSH(triggers->prompts, prompt);
  }
}

static void restore_first_names(Sim *sim) {
  Reactions *reactions = &sim->triggers->reactions;
  reactions->first_names = first_names_read(sim->state);
  EACH(reaction, reactions->all)
    reaction->label_hash = first_name_hash(&reactions->first_names, LABEL_SCOPE, reaction->label_hash);
}

void triggers_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  Triggers *triggers = sim->triggers;
  restore_first_names(sim);
  triggers->suspects.count = 0;
  if (!packed_get(saved, "labels")) {
    rounds_assume_fired(sim);
    return;
  }
  LabelReader labels = labels_read(sim, saved, earlier);
  triggers->runaway = packed_int32(packed_get(saved, "runaway"));
  restore_truths(sim, &labels, packed_get(saved, "truths"));
  const Packed *notes = packed_get(saved, "notes");
  for (uint32_t i = 0; i < packed_count(notes); i++)
    restore_notes(sim, packed_item(notes, i));
  restore_prompts(triggers, &labels, packed_get(saved, "prompts"));
  if (earlier)
    edges_shorten_intervals(sim);
  labels_free(&labels);
}
