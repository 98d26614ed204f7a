// The index from a change of an entity's own field to the few conditions that it can have turned.
//
// The constants that conditions compare a field with cut its values into intervals. A change can only turn
// those whose constant lies between the old value and the new, and two binary searches find them. Unlike a
// Rete network (Forgy, 1982), it holds nothing for any entity, so one index serves them all.
#pragma once
#include "proto/base/sort.h"
#include "server/triggers/reactions.h"

// A condition may differ between a cell's values below a level and those from it on. A level orders the
// values of all of a field's cells on one line.
typedef struct FieldIndex {
  ARRAY(int64_t) levels;     // ascending
  ARRAY(uint32_t) starts;    // where each level's reactions begin, and then where the last one's end
  ARRAY(uint32_t) reactions; // by level
  ARRAY(uint32_t) readers;   // reactions that any change of the field can turn
} FieldIndex;

typedef struct Thresholds {
  LIST(FieldIndex) fields;
  Map mentioned; // the entities that indexed conditions name, by their index in the world's
} Thresholds;

// A reaction that is to be looked at for an entity. They sort by entity.
typedef uint64_t Suspect;
typedef Numbers Suspects;

static inline Suspect suspect_of(Entity entity, uint32_t reaction) {
  return pair_key(entity, (int32_t)reaction);
}

// Sets `indexed` of the reactions that it takes on.
void thresholds_init(Thresholds *thresholds, Reactions *reactions, const World *world);
void thresholds_free(Thresholds *thresholds);
// Appends the reactions that a CHANGE_SET may have turned, for whatever kind they are.
void thresholds_crossed(const FieldIndex *index, const Change *change, Suspects *out);
