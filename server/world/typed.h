// Compiles what the host or a script types while a session runs.
#pragma once
#include "proto/base/error.h"
#include "proto/model/state.h"
#include "server/world/world.h"

// Names are those of the entities in `state`, players and spawned ones too; they become constants.
// New texts are added to the state's. `self` is of the given kind.
typedef struct Typed {
  const World *world;
  State *state;
  const Kind *self;
  Arena *arena; // holds the result
} Typed;

// Each takes one, or a list such as `[a, b]`.
bool typed_condition(Typed typed, const char *source, Conditions *out, Error *error);
bool typed_effect(Typed typed, const char *source, Effects *out, Error *error);
