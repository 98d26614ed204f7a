#include "server/world/renames.h"

typedef ARRAY(FormerName) FormerNameList;

static void match(const Renames *renames, Pairing *pairing) {
  pairing_begin(pairing);
  pairing_match_names(pairing, renames->knows_old_files);
}

static void list_definitions(const World *world, Namings *kinds, Namings *rules, Namings *dialogues) {
  EACH(kind, world->schema->kinds)
    ARRAY_PUSH(*kinds, (Naming){(*kind)->name, .was = world->traits[(*kind)->index].was});
  EACH(rule, world->rules)
    ARRAY_PUSH(*rules, (Naming){rule->trigger.is.name, .was = rule->trigger.was});
  EACH(dialogue, world->dialogues)
    ARRAY_PUSH(*dialogues, (Naming){dialogue->trigger.is.name, .was = dialogue->trigger.was});
}

Renames *renames_new(const World *old, const World *edited, bool knows_old_files) {
  Renames *renames = NEW(Renames);
  *renames = (Renames){.old = old, .edited = edited, .knows_old_files = knows_old_files};
  list_definitions(old, &renames->kinds.old, &renames->rules.old, &renames->dialogues.old);
  list_definitions(edited, &renames->kinds.edited, &renames->rules.edited, &renames->dialogues.edited);
  match(renames, &renames->kinds);
  match(renames, &renames->rules);
  match(renames, &renames->dialogues);
  return renames;
}

void renames_free(Renames *renames) {
  pairing_free(&renames->kinds);
  pairing_free(&renames->rules);
  pairing_free(&renames->dialogues);
  EACH(pairing, renames->others)
    pairing_free(*pairing);
  ARRAY_FREE(renames->others);
  map_free(&renames->others_by_key);
  arena_free(&renames->arena);
  free(renames);
}

const Kind *renamed_kind(const Renames *renames, const Kind *old) {
  int32_t index = renames->kinds.successors[old->index];
  return index == UNPAIRED ? NULL : renames->edited->schema->kinds.items[index];
}

const Rule *renamed_rule(const Renames *renames, const Rule *old) {
  int32_t index = renames->rules.successors[old->trigger.is.index];
  return index == UNPAIRED ? NULL : &renames->edited->rules.items[index];
}

const Dialogue *renamed_dialogue(const Renames *renames, const Dialogue *old) {
  int32_t index = renames->dialogues.successors[old->trigger.is.index];
  return index == UNPAIRED ? NULL : &renames->edited->dialogues.items[index];
}

// Its `origins` are NULL until it has been matched.
static Pairing *pairing_between(Renames *renames, const void *old, const void *edited) {
  uint64_t key = hash_combine(hash_number((uintptr_t)old), (uintptr_t)edited);
  if (!map_get(&renames->others_by_key, key)) {
    ARRAY_PUSH(renames->others, ARENA_NEW(&renames->arena, Pairing));
    map_put(&renames->others_by_key, key, renames->others.count);
  }
  return renames->others.items[map_get(&renames->others_by_key, key) - 1];
}

static void list_fields(const World *world, const Kind *kind, Namings *out) {
  EACH(field, kind->fields) {
    const Member *member = world_member(world, kind, (*field)->name);
    ARRAY_PUSH(*out, (Naming){(*field)->name, .was = member ? member->was : (FormerNames){0}});
  }
}

const Pairing *renames_of_fields(Renames *renames, const Kind *old_kind, const Kind *kind) {
  Pairing *pairing = pairing_between(renames, old_kind, kind);
  if (!pairing->origins) {
    list_fields(renames->old, old_kind, &pairing->old);
    list_fields(renames->edited, kind, &pairing->edited);
    match(renames, pairing);
  }
  return pairing;
}

const Field *renamed_field(Renames *renames, const Kind *old_kind, const Kind *kind, const Field *old) {
  if (!kind_is(old_kind, old->owner))
    return NULL;
  int32_t offset = renames_of_fields(renames, old_kind, kind)->successors[old->offset];
  return offset == UNPAIRED ? NULL : kind->fields.items[offset];
}

// A `was` in another list is a guess for this one, so that an author need write it only once.
static void list_words(Renames *renames, const World *world, Type list, Namings *out) {
  FormerNameList names = {0};
  EACH(word, list.words) {
    Naming naming = {.name = world->schema->words.items[*word]};
    names.count = 0;
    for (const RenamedWord *renamed = names_get(&world->renamed_words, naming.name); renamed;
         renamed = renamed->next)
      EACH(former, renamed->was)
        ARRAY_PUSH(names, (FormerName){former->name,
                                       renamed->list == list.words.items ? FORMER_STATED : FORMER_GUESSED});
    ARENA_KEEP(&renames->arena, naming.was, names);
    ARRAY_PUSH(*out, naming);
  }
  ARRAY_FREE(names);
}

const Pairing *renames_of_words(Renames *renames, Type old_list, Type list) {
  Pairing *pairing = pairing_between(renames, old_list.words.items, list.words.items);
  if (!pairing->origins) {
    list_words(renames, renames->old, old_list, &pairing->old);
    list_words(renames, renames->edited, list, &pairing->edited);
    match(renames, pairing);
  }
  return pairing;
}

bool rename_word(Renames *renames, Type old_list, Type list, Value *word) {
  const char *name = renames->old->schema->words.items[*word];
  const Pairing *pairing = renames_of_words(renames, old_list, list);
  int32_t old = pairing_find_old(pairing, name);
  if (old == UNPAIRED) { // effects can store a word that is not in the field's list
    bool is_none = !*word;
    *word = schema_word(renames->edited->schema, name);
    return is_none || *word;
  }
  if (pairing->successors[old] == UNPAIRED)
    return false;
  *word = list.words.items[pairing->successors[old]];
  return true;
}
