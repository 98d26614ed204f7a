#include "server/triggers/first_names.h"

#include <inttypes.h>

// A mark's key is this, the hash of a scope and a name, and the hash that stands for that name.
#define PREFIX "first name "

Map first_names_read(const State *state) {
  Map first_names = {0};
  EACH(mark, *state_pairs(state, WORLD_ENTITY, schema_builtin(state->schema, FIELD_MARKS))) {
    const char *key = texts_get(&state->texts, mark->key, 0);
    if (strncmp(key, PREFIX, strlen(PREFIX)) != 0)
      continue;
    char *rest;
    uint64_t subject = strtoull(key + strlen(PREFIX), &rest, 16);
    map_put(&first_names, subject, strtoull(rest, NULL, 16));
  }
  return first_names;
}

typedef struct Following {
  State *state;
  Renames *renames;
  Tick tick;
  Map before;
  Map after;
  Buffer text;
} Following;

static void set_mark(Following *following, uint64_t subject, uint64_t first, bool is_set) {
  State *state = following->state;
  buffer_truncate(&following->text, 0);
  buffer_format(&following->text, PREFIX "%" PRIx64 " %" PRIx64, subject, first);
  state_set(state, WORLD_ENTITY, schema_builtin(state->schema, FIELD_MARKS),
            texts_add_plain(&state->texts, following->text.data), is_set);
}

static void give(Following *following, uint64_t scope, uint64_t name_hash, uint64_t first) {
  uint64_t subject = hash_combine(scope, name_hash);
  if (map_get(&following->after, subject))
    set_mark(following, subject, map_get(&following->after, subject), false);
  map_put(&following->after, subject, first);
  set_mark(following, subject, first, true);
}

static uint64_t hash_name(Following *following, const char *prefix, const char *name) {
  buffer_truncate(&following->text, 0);
  buffer_format(&following->text, "%s%s", prefix, name);
  return hash_string(following->text.data);
}

static void follow_pairing(Following *following, const Pairing *pairing, uint64_t scope, const char *prefix) {
  ARRAY(MapEntry) moved = {0};
  for (uint32_t old = 0; old < pairing->old.count; old++) {
    int32_t successor = pairing->successors[old];
    if (successor == UNPAIRED ||
        strcmp(pairing->old.items[old].name, pairing->edited.items[successor].name) == 0)
      continue;
    uint64_t name_hash = hash_name(following, prefix, pairing->old.items[old].name);
    uint64_t first = first_name_hash(&following->before, scope, name_hash);
    ARRAY_PUSH(moved, (MapEntry){hash_name(following, prefix, pairing->edited.items[successor].name), first});
    // Whatever takes the old name later starts with a clean slate.
    give(following, scope, name_hash,
         hash_combine(hash_combine(first, name_hash), (uint32_t)following->tick));
  }
  EACH(entry, moved)
    give(following, scope, entry->key, entry->value);
  ARRAY_FREE(moved);
}

static void follow_words(Following *following, const Trigger *old, const Trigger *edited,
                         const char *prefix) {
  uint64_t label =
      first_name_hash(&following->before, LABEL_SCOPE, hash_name(following, prefix, old->is.name));
  EACH(parameter, edited->is.parameters) {
    const Parameter *origin = parameters_find(old->is.parameters, parameter->name);
    if (origin && origin->type.base == TYPE_WORD && parameter->type.base == TYPE_WORD)
      follow_pairing(following, renames_of_words(following->renames, origin->type, parameter->type),
                     word_scope(label, parameter->name), "");
  }
}

void first_names_follow(State *state, Renames *renames, Tick tick) {
  Following following = {state, renames, tick, first_names_read(state), .after = first_names_read(state)};
  follow_pairing(&following, &renames->rules, LABEL_SCOPE, "rule ");
  follow_pairing(&following, &renames->dialogues, LABEL_SCOPE, "dialogue ");
  EACH(rule, renames->old->rules) {
    const Rule *edited = renamed_rule(renames, rule);
    if (edited)
      follow_words(&following, &rule->trigger, &edited->trigger, "rule ");
  }
  EACH(dialogue, renames->old->dialogues) {
    const Dialogue *edited = renamed_dialogue(renames, dialogue);
    if (edited)
      follow_words(&following, &dialogue->trigger, &edited->trigger, "dialogue ");
  }
  map_free(&following.before);
  map_free(&following.after);
  buffer_free(&following.text);
}
