// `played` counts, the marks of `fire: once` and the counters of spawned names have names in their keys.
// Those of what is gone are kept, so that it finds them if it is put back.
#include "server/session/edits/carry.h"

enum { DROPPED = -1 };

Value world_mark(const State *state, const char *key) {
  Value text = texts_find_plain(&state->texts, key);
  return text ? state_get(state, WORLD_ENTITY, schema_builtin(state->schema, FIELD_MARKS), text) : 0;
}

void set_world_mark(State *state, const char *key, Value value) {
  if (world_mark(state, key) != value)
    state_set(state, WORLD_ENTITY, schema_builtin(state->schema, FIELD_MARKS),
              texts_add_plain(&state->texts, key), value);
}

// For a name that the old world does not have: the new thing that says it had it; else the name itself.
static const char *claimant_of(const Pairing *pairing, const char *name) {
  for (uint32_t edited = 0; edited < pairing->edited.count; edited++)
    EACH(former, pairing->edited.items[edited].was)
      if (pairing->origins[edited] == UNPAIRED && strcmp(former->name, name) == 0)
        return pairing->edited.items[edited].name;
  return name;
}

// Whether it has passed to something that brings its own marks along.
static bool is_name_taken(const Pairing *pairing, const char *name) {
  for (uint32_t edited = 0; edited < pairing->edited.count; edited++)
    if (pairing->origins[edited] != UNPAIRED && strcmp(pairing->edited.items[edited].name, name) == 0)
      return true;
  return false;
}

// The name that its marks go under from now on, or NULL if they are dropped.
static const char *rename_marked(const Pairing *pairing, const char *name) {
  int32_t old = pairing_find_old(pairing, name);
  if (old != UNPAIRED && pairing->successors[old] != UNPAIRED)
    return pairing->edited.items[pairing->successors[old]].name;
  return is_name_taken(pairing, name) ? NULL : claimant_of(pairing, name);
}

// The key is a prefix, a name, and perhaps a space and more.
static const char *rename_key(Carry *carry, const char *key, const char *prefix, const Pairing *pairing,
                              Traces *traces) {
  const char *start = key + strlen(prefix);
  const char *rest = strchrnul(start, ' ');
  const char *name = arena_substring(&carry->arena, start, (size_t)(rest - start));
  int32_t old = pairing_find_old(pairing, name);
  if (traces && old != UNPAIRED)
    *(*prefix ? &traces[old].has_fired_once : &traces[old].was_played) = true;
  name = rename_marked(pairing, name);
  return name ? arena_format(&carry->arena, "%s%s%s", prefix, name, rest) : NULL;
}

static const char *rename_mark(Carry *carry, const char *key) {
  const Renames *renames = carry->renames;
  const struct {
    const char *prefix;
    const Pairing *pairing;
    Traces *traces;
  } sorts[] = {{"once rule ", &renames->rules, carry->rule_traces},
               {"once dialogue ", &renames->dialogues, carry->dialogue_traces},
               {"spawned ", &renames->kinds, NULL}};
  for (size_t i = 0; i < LENGTH_OF(sorts); i++)
    if (strncmp(key, sorts[i].prefix, strlen(sorts[i].prefix)) == 0)
      return rename_key(carry, key, sorts[i].prefix, sorts[i].pairing, sorts[i].traces);
  return key;
}

// The new number of a key of that table, or DROPPED.
static Value carried_key(Carry *carry, BuiltinField table, Value old) {
  Value *known = &carry->mark_keys[old];
  if (!*known) {
    const char *key = texts_get(&carry->old_state->texts, old, 0);
    key = table == FIELD_MARKS
              ? rename_mark(carry, key)
              : rename_key(carry, key, "", &carry->renames->dialogues, carry->dialogue_traces);
    *known = key ? texts_add_plain(&carry->sim->state->texts, key) : DROPPED;
  }
  return *known;
}

static const Pairs *old_table(const Carry *carry, const Record *old, BuiltinField table) {
  return record_pairs(carry->old_state, old, schema_builtin(carry->old_world->schema, table));
}

static void carry_table(Carry *carry, Transit *transit, BuiltinField table) {
  State *state = carry->sim->state;
  const Field *field = schema_builtin(state->schema, table);
  empty_table(state, transit->record, field);
  EACH(cell, *old_table(carry, transit->old, table)) {
    Value key = carried_key(carry, table, cell->key);
    if (key != DROPPED)
      state_set(state, transit->id, field, key, cell->value);
    transit->has_marks = true;
  }
}

void carry_marks(Carry *carry, Transit *transit) {
  carry_table(carry, transit, FIELD_PLAYED);
  carry_table(carry, transit, FIELD_MARKS);
}

void trace_marks(Carry *carry, const Record *old) {
  EACH(cell, *old_table(carry, old, FIELD_PLAYED))
    carried_key(carry, FIELD_PLAYED, cell->key);
  EACH(cell, *old_table(carry, old, FIELD_MARKS))
    carried_key(carry, FIELD_MARKS, cell->key);
}

// A rule or dialogue of the old world.
typedef struct OldTrigger {
  Carry *carry;
  const Trigger *trigger;
  bool is_rule;
  Traces traces;
} OldTrigger;

static const Trigger *edited_trigger(const OldTrigger *old, uint32_t index) {
  const World *world = old->carry->world;
  return old->is_rule ? &world->rules.items[index].trigger : &world->dialogues.items[index].trigger;
}

static Loss loss_of_trigger(const OldTrigger *old, const char *what, bool is_played) {
  const char *label =
      arena_format(&old->carry->arena, "%s %s", old->is_rule ? "rule" : "dialogue", old->trigger->is.name);
  return (Loss){label, NULL, what, hash_string(label), is_played};
}

static bool could_be_renamed(const void *context, uint32_t index) {
  const OldTrigger *old = context;
  const Trigger *edited = edited_trigger(old, index);
  const Kind *kind = renamed_kind(old->carry->renames, old->trigger->is.subject.kind);
  return (edited->once || old->traces.was_played) &&
         (!kind || kinds_are_related(kind, edited->is.subject.kind));
}

// Deleting one loses nothing. Renaming it without a `was` does, and shows as a new one that could be it.
static void check_gone(const OldTrigger *old, const Pairing *pairing) {
  Losses *losses = &old->carry->losses;
  const Definition *definition = &old->trigger->is;
  bool has_traces = old->traces.has_fired_once || old->traces.was_played;
  const char *successor =
      has_traces ? pairing_guess(pairing, definition->index, could_be_renamed, old) : NULL;
  if (successor || (has_traces && is_name_taken(pairing, definition->name))) {
    Loss loss = loss_of_trigger(
        old,
        old->is_rule ? "is gone, and what has taken its place does not know that it has fired"
                     : "is gone, and what has taken its place does not know that it was played",
        true);
    losses_add(losses, loss);
    losses_hint(losses, loss, successor, definition->name);
  } else if (!old->is_rule) {
    losses_add(losses,
               loss_of_trigger(old, "is gone, and with it whatever of it was still to be said", false));
  }
}

static void check_words(const OldTrigger *old, Type old_list, Type list) {
  const Pairing *words = renames_of_words(old->carry->renames, old_list, list);
  for (uint32_t word = 0; word < words->old.count; word++) {
    const char *successor =
        words->successors[word] == UNPAIRED ? pairing_guess(words, word, NULL, NULL) : NULL;
    Loss loss = loss_of_trigger(old, "may fire once more: its words have changed", true);
    if (successor) {
      losses_add(&old->carry->losses, loss);
      losses_hint(&old->carry->losses, loss, successor, words->old.items[word].name);
      return;
    }
  }
}

// A mark is for the values of parameters, by their names.
static void check_parameters(const OldTrigger *old, Parameters edited) {
  bool are_same = edited.count == old->trigger->is.parameters.count;
  EACH(origin, old->trigger->is.parameters) {
    const Parameter *parameter = parameters_find(edited, origin->name);
    are_same = are_same && parameter && parameter->type.base == origin->type.base;
    if (are_same && parameter->type.base == TYPE_WORD)
      check_words(old, origin->type, parameter->type);
  }
  if (!are_same)
    losses_add(&old->carry->losses,
               loss_of_trigger(old, "may fire once more: its parameters have changed", true));
}

static void check_trigger(const OldTrigger *old) {
  const Renames *renames = old->carry->renames;
  const Pairing *pairing = old->is_rule ? &renames->rules : &renames->dialogues;
  int32_t successor = pairing->successors[old->trigger->is.index];
  if (successor == UNPAIRED)
    check_gone(old, pairing);
  else if (old->traces.has_fired_once && edited_trigger(old, (uint32_t)successor)->once)
    check_parameters(old, edited_trigger(old, (uint32_t)successor)->is.parameters);
}

void list_lost_triggers(Carry *carry) {
  EACH(rule, carry->old_world->rules)
    check_trigger(&(OldTrigger){carry, &rule->trigger, true, carry->rule_traces[rule->trigger.is.index]});
  EACH(dialogue, carry->old_world->dialogues)
    check_trigger(
        &(OldTrigger){carry, &dialogue->trigger, false, carry->dialogue_traces[dialogue->trigger.is.index]});
}
