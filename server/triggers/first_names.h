// Notes and the order of variants hang on hashes of names. What is renamed with `was` keeps the hash of the
// name that it first had in the session. The world entity's marks hold those hashes, so that they outlive
// edits and engines.
#pragma once
#include "proto/model/state.h"
#include "server/world/renames.h"

// The scope of the labels of rules and dialogues.
enum { LABEL_SCOPE };

// That of the words which a rule's or dialogue's parameter takes.
static inline uint64_t word_scope(uint64_t label_hash, const char *parameter) {
  return hash_combine(label_hash, hash_string(parameter));
}

static inline uint64_t first_name_hash(const Map *first_names, uint64_t scope, uint64_t name_hash) {
  uint64_t first = first_names->count ? map_get(first_names, hash_combine(scope, name_hash)) : 0;
  return first ? first : name_hash;
}

// The caller frees it.
Map first_names_read(const State *state);
// Brings those of a state whose marks have been carried over up to date with the edit.
void first_names_follow(State *state, Renames *renames, Tick tick);
