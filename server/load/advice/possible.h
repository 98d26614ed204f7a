// What a world can bring about by itself, estimated generously from its starts and effects.
#pragma once
#include "server/world/world.h"

typedef struct Possible {
  const World *world;
  Interval *ranges; // by field: the numbers that it can hold
  bool *any_word;   // by field: whether it can hold, or have as a member, a word that `words` lacks
  Map words;        // of a field's index and a word
  bool *has_kinds;  // by kind: whether there is ever an entity of it
} Possible;

Possible possible_in(const World *world);
void possible_free(Possible *possible);
// One of the conditions that cannot hold, by itself or with those before it; else NULL.
const Condition *first_impossible(const Possible *possible, Conditions conditions);
