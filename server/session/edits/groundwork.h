// What an edit needs that does not depend on the moment, and so can be made while the session runs on.
#pragma once
#include "server/session/save.h"

struct Groundwork {
  // Noted from the session.
  const World *world;
  uint64_t seed;
  uint32_t threads;
  uint32_t entities;
  bool needs_origin;

  Sim *origin; // the session's Sim as first populated, from which the first edit learns what was scattered
  Session *successor; // has no entities yet. Carrying over takes it
};

Groundwork groundwork_for(const Session *session);
// Takes as long as a first tick. It only reads the two worlds, so any thread may call it.
void groundwork_lay(Groundwork *groundwork, const World *edited);
// Before either world is freed.
void groundwork_free(Groundwork *groundwork);

// Whether editing this state of that world needs an origin.
bool origin_is_needed(const World *world, const State *state);
Sim *origin_new(const World *world, uint64_t seed);
