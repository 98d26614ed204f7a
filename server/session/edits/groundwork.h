// The bulk of carrying a live session over, which is done while that session runs on: the new session is
// made, and a copy of the state is merged into it as a draft. carry.h explains what is left to do.
#pragma once
#include "server/session/edits/changed.h"
#include "server/session/save.h"

typedef struct Carry Carry;

struct Groundwork {
  // Noted from the session.
  const World *world;
  uint64_t seed;
  uint32_t threads;
  Buffer state;    // packed, until it is drafted
  Changed changed; // since the state of the draft

  Session *successor; // carrying over takes it
  Carry *carry;
};

// The session must have had a tick.
Groundwork groundwork_for(const Session *session);
// To be called after each tick that the session has from then on.
void groundwork_follow(Groundwork *groundwork, const Session *session);
// Takes as long as a first tick and a merge. Any thread may call it, while the session's own follows.
void groundwork_lay(Groundwork *groundwork, const World *edited);
// Once it is laid: brings the draft up to date, so that less is left to do a tick later.
void groundwork_catch_up(Groundwork *groundwork, const Session *session);
// Before the edited world is freed.
void groundwork_free(Groundwork *groundwork);
