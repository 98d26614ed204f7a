// Works out what a list of effects would do, without doing it.
#pragma once

#include "server/lang/effects.h"
#include "server/lang/evaluate.h"

// One effect with its operands worked out, for one member of its loop.
typedef struct Write {
  const Effect *effect;
  Entity entity;
  Value key;
  Value value; // what is assigned, added or subtracted; for a spawn, the position, and `key` is the container
  Entity teller;
} Write;
typedef ARRAY(Write) Writes;

typedef struct Resolver {
  Scope *scope;
  Writes *out;
  // For one who is about to carry the writes out; else NULL, and a text to fill in is none.
  Value (*make_text)(void *context, Scope *scope, const Prose *prose);
  // Likewise, for a spawn with a name: carries out the writes from `first` on, which are the spawn and its
  // `with`.
  Entity (*make_entity)(void *context, uint32_t first);
  void *context;
} Resolver;

// Appends the writes, reading the view as it is. A spawn is followed by the writes of its `with`, whose
// entity is NONE. One with a name is made at once, and is a single write with the new entity.
void effects_resolve(Resolver resolver, Effects effects);
