// What a file holds: its sessions, their segments and keyframes, and the worlds that they ran under.
#pragma once
#include "proto/model/state.h"
#include "server/record/file/blob.h"
#include "server/world/world.h"

enum { LATEST_SESSION = 0 };

// A recorded session. Until tick 0 is stored, `last` is -1.
typedef struct Recording {
  Database *database;
  int64_t number;
  uint64_t seed;
  Tick first;
  Tick last;
} Recording;

// Also brings one up to date that is still growing.
bool recording_find(Database *database, int64_t number, Recording *out, Error *error);
// Opens the file as well. Close `database` when done.
bool recording_open(const char *path, Access access, int64_t number, Recording *out, Error *error);
bool recording_has_tick(const Recording *recording, int64_t tick, Error *error);

// A segment's first keyframe has the tick at which the segment before it ends.
typedef struct Keyframe {
  int64_t id; // 0 if there is none
  int64_t segment;
  Tick tick;
  uint64_t hash;
  int64_t engine;
} Keyframe;

// The latest at or before the tick.
Keyframe keyframe_up_to(const Recording *recording, Tick tick);
// The one from which that tick is played: the latest before it, or else the first of all.
Keyframe keyframe_leading_to(const Recording *recording, Tick tick);
Keyframe keyframe_after(const Recording *recording, Keyframe keyframe);
Keyframe keyframe_first(const Recording *recording);
// The tick at which the next segment takes over, or INT32_MAX.
Tick segment_end(const Recording *recording, int64_t segment);

// These fail the database, and give NULL, if what they read is damaged.
Schema *segment_schema(Database *database, int64_t segment);
State *keyframe_state(Database *database, Keyframe keyframe, const Schema *schema);
const Packed *keyframe_parts(Database *database, Keyframe keyframe, Unpacked *out);
// Fails with STATUS_NO if this engine does not accept the stored sources.
World *segment_world(Database *database, int64_t segment, Error *error);
// The two halves of that. The second needs no database, so any thread may run it.
Sources segment_sources(Database *database, int64_t segment, Arena *arena);
World *recorded_world(Sources sources, Error *error);
// Appends the asset that has this hash, in any session. False if there is none.
bool stored_asset(Database *database, const char *hash, Buffer *out);
