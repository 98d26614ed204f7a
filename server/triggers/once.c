// A mark lies on the youngest entity that its binding names. So it goes when a passer-by does, and no
// entity gathers marks about those who come after it.
//
// A mark's key is a text, and texts are kept for ever, so keys must not name entities. They name the
// nodes of a binary tree instead: a binding takes the first free node on the path that its fingerprint
// spells, and stores part of the fingerprint there. A refunded mark keeps its node, and is negative.
#include "server/triggers/once.h"

#include <inttypes.h>

typedef struct Mark {
  Entity holder; // NONE if the binding names an entity that is gone, and so cannot come again
  Value value;
  Buffer key;
  Value found;
} Mark;

static Entity youngest_named(const Sim *sim, const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  Entity youngest = firing->self;
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (parameters.items[i].type.base != TYPE_ENTITY || !firing->arguments[i])
      continue;
    if (!state_record(sim->state, firing->arguments[i]))
      return NONE;
    youngest = GREATER(youngest, firing->arguments[i]);
  }
  return youngest;
}

static const Field *marks_field(const Sim *sim) {
  return schema_builtin(sim->world->schema, FIELD_MARKS);
}

// Finds the mark of the firing, or of a player's choice in it, or the place for that. The caller frees its
// key.
static Mark find_mark(const Sim *sim, const Firing *firing, const Choice *choice, Entity chooser) {
  uint64_t path = hash_combine(firing_fingerprint(sim, firing, 0), (uint32_t)firing->self);
  if (choice)
    path = hash_combine(hash_combine(path, hash_string(choice->name)), (uint32_t)chooser);
  Entity youngest = youngest_named(sim, firing);
  Mark mark = {.holder = youngest ? GREATER(youngest, chooser) : NONE, .value = (Value)(path >> 33 | 1)};
  for (uint64_t node = 1;; node = node * 2 + (path & 1), path >>= 1) {
    buffer_truncate(&mark.key, 0);
    buffer_format(&mark.key, "once %s %" PRIu64, firing->reaction->label, node);
    Value key = texts_find_plain(&sim->state->texts, mark.key.data);
    mark.found = key ? state_get(sim->state, mark.holder, marks_field(sim), key) : 0;
    if (!mark.found || llabs(mark.found) == mark.value)
      return mark;
  }
}

static Value read_mark(Mark mark) {
  buffer_free(&mark.key);
  return mark.found;
}

static void write_mark(Sim *sim, Mark mark, Value sign) {
  if (mark.holder) {
    Value key = texts_add_plain(&sim->state->texts, mark.key.data);
    state_set(sim->state, mark.holder, marks_field(sim), key, sign * mark.value);
  }
  buffer_free(&mark.key);
}

// Covers a dialogue that was played before its author made it `once`.
static bool was_played(const Sim *sim, const Firing *firing) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  return dialogue && !dialogue->trigger.is.parameters.count &&
         state_get(sim->state, firing->self, played, dialogue->name_text);
}

bool once_is_spent(const Sim *sim, const Firing *firing) {
  return firing->reaction->trigger->once &&
         (was_played(sim, firing) || read_mark(find_mark(sim, firing, NULL, NONE)) > 0);
}

bool once_was_refunded(const Sim *sim, const Firing *firing) {
  return firing->reaction->trigger->once && read_mark(find_mark(sim, firing, NULL, NONE)) < 0;
}

void once_spend(Sim *sim, const Firing *firing) {
  if (firing->reaction->trigger->once)
    write_mark(sim, find_mark(sim, firing, NULL, NONE), 1);
}

void once_refund(Sim *sim, const Firing *firing) {
  write_mark(sim, find_mark(sim, firing, NULL, NONE), -1);
}

bool once_was_chosen(const Sim *sim, const Firing *firing, const Choice *choice, Entity chooser) {
  return choice->once && read_mark(find_mark(sim, firing, choice, chooser));
}

void once_choose(Sim *sim, const Firing *firing, const Choice *choice, Entity chooser) {
  if (choice->once)
    write_mark(sim, find_mark(sim, firing, choice, chooser), 1);
}
