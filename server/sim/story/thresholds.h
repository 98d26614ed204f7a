// The index from a change of an entity's own field to the few conditions that it can have turned.
// One index serves all entities, so it holds nothing for any of them.
#pragma once
#include "server/sim/story/reactions.h"

// A condition may differ between a cell's values below `level` and those from it on.
typedef struct Threshold {
  int64_t level; // see threshold_level
  uint32_t reaction;
} Threshold;

typedef struct FieldIndex {
  ARRAY(Threshold) thresholds; // ascending
  ARRAY(uint32_t) readers;     // reactions that any change of the field can turn
} FieldIndex;

typedef struct Thresholds {
  LIST(FieldIndex) fields;
  Map mentioned; // the entities that indexed conditions name, by their index in the world's
} Thresholds;

// A reaction that is to be looked at for an entity. They sort by entity.
typedef uint64_t Suspect;
typedef ARRAY(Suspect) Suspects;

static inline Suspect suspect_of(Entity entity, uint32_t reaction) {
  return pair_key(entity, (int32_t)reaction);
}

// Orders the values of all of a field's cells on one line.
static inline int64_t threshold_level(Value key, int64_t value) {
  return key * ((int64_t)1 << 32) + (value - INT32_MIN);
}

// Sets `indexed` and `bounds` of the reactions that it takes on.
void thresholds_init(Thresholds *thresholds, Reactions *reactions, const Schema *schema);
void thresholds_free(Thresholds *thresholds);
// Appends the reactions that a CHANGE_SET may have turned, for whatever kind they are.
void thresholds_crossed(const FieldIndex *index, const Change *change, Suspects *out);
