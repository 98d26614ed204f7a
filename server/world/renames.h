// What the kinds, fields, words, rules and dialogues of a world have become in an edited one.
#pragma once
#include "server/world/pairing.h"

typedef struct Renames {
  const World *old;
  const World *edited;
  bool knows_old_files; // else the old world is only a schema
  Pairing kinds;
  Pairing rules;
  Pairing dialogues;

  // Those of fields and words are made when they are first needed.
  ARRAY(Pairing *) others;
  Map others_by_key; // to 1 + the index
  Arena arena;
} Renames;

Renames *renames_new(const World *old, const World *edited, bool knows_old_files);
void renames_free(Renames *renames);

// These give NULL for what is gone.
const Kind *renamed_kind(const Renames *renames, const Kind *old);
const Rule *renamed_rule(const Renames *renames, const Rule *old);
const Dialogue *renamed_dialogue(const Renames *renames, const Dialogue *old);
// For an entity that goes from the one kind to the other.
const Field *renamed_field(Renames *renames, const Kind *old_kind, const Kind *kind, const Field *old);
// For a value that goes from the one list of words to the other. False if that has no place for it.
bool rename_word(Renames *renames, Type old_list, Type list, Value *word);

// By offset.
const Pairing *renames_of_fields(Renames *renames, const Kind *old_kind, const Kind *kind);
// By place in the lists.
const Pairing *renames_of_words(Renames *renames, Type old_list, Type list);
