#include "server/sim/bindings.h"
#include "server/triggers/triggers.h"

LabelWriter labels_begin(const Sim *sim) {
  return (LabelWriter){sim, .numbers = NEW_ARRAY(uint32_t, triggers_reactions(sim)->all.count)};
}

void labels_save_reaction(LabelWriter *writer, Buffer *out, const Reaction *reaction) {
  uint32_t *number = &writer->numbers[reaction->number];
  if (!*number) {
    pack_string(rows_add(&writer->labels), reaction->label);
    *number = (uint32_t)writer->labels.count;
  }
  pack_int(out, *number - 1);
}

void labels_save_firing(LabelWriter *writer, Buffer *out, const Firing *firing) {
  labels_save_reaction(writer, out, firing->reaction);
  pack_int(out, firing->self);
  bindings_save(out, writer->sim, firing->reaction->trigger->is.parameters, firing->arguments);
}

void labels_finish(LabelWriter *writer, Buffer *out) {
  rows_finish(out, "labels", &writer->labels);
  free(writer->numbers);
}

// Gives the label's new spelling, or NULL if it is gone.
static const char *rename_label(const Renames *renames, const char *label, const Definition **origin,
                                Arena *arena) {
  const char *space = strchr(label, ' ');
  if (!space || !renames->knows_old_files)
    return label;
  bool is_rule = strncmp(label, "rule ", strlen("rule ")) == 0;
  const Pairing *pairing = is_rule ? &renames->rules : &renames->dialogues;
  *origin = names_get(is_rule ? &renames->old->rules_by_name : &renames->old->dialogues_by_name, space + 1);
  int32_t successor = *origin ? pairing->successors[(*origin)->index] : UNPAIRED;
  if (successor == UNPAIRED)
    return NULL;
  return arena_format(arena, "%.*s %s", (int)(space - label), label, pairing->edited.items[successor].name);
}

LabelReader labels_read(const Sim *sim, const Packed *saved, const Earlier *earlier) {
  LabelReader reader = {.sim = sim, .earlier = earlier};
  const Packed *labels = packed_get(saved, "labels");
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(labels); i++) {
    const char *label = packed_string(packed_item(labels, i), &arena);
    const Definition *origin = NULL;
    if (label && earlier)
      label = rename_label(earlier->renames, label, &origin, &arena);
    ARRAY_PUSH(reader.reactions, label ? names_get(&triggers_reactions(sim)->by_label, label) : NULL);
    ARRAY_PUSH(reader.origins, origin);
  }
  arena_free(&arena);
  return reader;
}

const Reaction *labels_reaction(const LabelReader *reader, const Packed *row, uint32_t column) {
  uint32_t number = (uint32_t)saved_value(row, column);
  return number < reader->reactions.count ? reader->reactions.items[number] : NULL;
}

bool labels_restore_firing(const LabelReader *reader, const Packed *row, Firing *firing) {
  *firing = (Firing){.reaction = labels_reaction(reader, row, FIRING_REACTION),
                     .self = saved_value(row, FIRING_SELF)};
  if (!firing->reaction)
    return false;
  Parameters parameters = firing->reaction->trigger->is.parameters;
  Rebinding rebinding = {reader->earlier, reader->origins.items[saved_value(row, FIRING_REACTION)]};
  for (uint32_t i = 0; i < parameters.count; i++)
    if (!bindings_restore(reader->sim, (Parameters){&parameters.items[i], 1},
                          packed_item(row, FIRING_ARGUMENTS), rebinding, &firing->arguments[i]))
      firing->arguments[i] = NONE;
  return true;
}

void labels_free(LabelReader *reader) {
  ARRAY_FREE(reader->reactions);
  ARRAY_FREE(reader->origins);
}
