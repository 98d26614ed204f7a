// A whole session to and from a keyframe, and over to an edited world.
#pragma once
#include "proto/wire/staged_state.h"
#include "server/session/session.h"
#include "server/sim/earlier.h"

// Goes up with every change that makes the same world, seed and commands give another session, or
// that changes what a part saves.
enum { ENGINE_VERSION = 7 };

typedef struct Groundwork Groundwork;

// A session between two ticks.
typedef struct Moment {
  const State *state; // under any schema: it is read by name
  Tick tick;
  uint64_t seed;
  const Packed *parts; // from session_save; NULL if plans, timers and queues are not known
  const World *world;  // that it ran under; NULL if that no longer loads
  // These are only for carrying it over to an edited world, and may be NULL.
  const Session *live; // whose moment it is, in place of `parts`
  Groundwork *groundwork;
} Moment;

// Appends one value: all that the session has beside its state.
void session_save(const Session *session, Buffer *out);
// The same unpacked, and without what an edit of the world drops, or takes from the session directly.
typedef struct EditParts {
  Buffer bytes;
  msgpack_unpacked unpacked;
} EditParts;

// Free them even if this fails.
bool session_save_for_edit(const Session *session, EditParts *out, Error *error);
void edit_parts_free(EditParts *parts);

// All that a keyframe holds.
typedef struct SavedSession {
  uint64_t hash; // of the state
  Buffer state;  // for unpack_state
  Buffer parts;  // from session_save
} SavedSession;

// In a large world, this and session_save share their work among the session's threads.
SavedSession session_save_whole(const Session *session);
void saved_session_free(SavedSession *saved);

// A session that is being saved in stages. A zeroed one has not begun.
typedef struct StagedSession {
  StagedState state;
  Buffer *ahead; // by system: what the last stage but one has saved
} StagedSession;

// Saves it in short stages, one after each tick, of which there are two or more. The last fills `out`, zeroes
// `staged` and returns true.
bool session_save_stage(const Session *session, StagedSession *staged, StatePacker *packer,
                        SavedSession *out);
// Leaves it zeroed.
void staged_session_free(StagedSession *staged);

static inline size_t saved_session_size(const SavedSession *saved) {
  return saved->state.size + saved->parts.size;
}

// Under the moment's own world. It goes on exactly as the saved session would have.
Session *session_restore(const Moment *moment, uint32_t threads);

// The last step of restoring and of carrying over, once the state is in place.
void session_restore_parts(Session *session, const Packed *parts, const Earlier *earlier);
