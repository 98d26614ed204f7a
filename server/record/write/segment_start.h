// What a segment starts with, copied out of a session so that another thread can store it.
#pragma once
#include "server/record/file/catalog.h"
#include "server/session/save.h"

typedef struct SegmentStart {
  Arena arena;
  const char *reason; // start, reload, resume or fork; NULL goes on with the stored segment
  const char *losses;
  Sources sources;
  const char **asset_hashes; // by source; NULL where it is not an asset
  Tick tick;
  Buffer schema;
  SavedSession saved;
} SegmentStart;

SegmentStart *segment_start_new(const Session *session, const char *reason, const char *losses);
void segment_start_free(SegmentStart *segment_start);

// `is_cancelled` is as for blob_of.
BlobPair keyframe_compress(const SavedSession *saved, const atomic_bool *is_cancelled);

// These are for the caller's transaction.
// Adds a session that begins at the session's tick, or at 0, and gives its number. `parent` may be 0.
int64_t session_store(Database *database, const Session *session, int64_t parent);
// Gives the segment's id.
int64_t segment_start_store(const SegmentStart *segment_start, Database *database, int64_t session);
// Does nothing if the segment has one at that tick.
void keyframe_insert(Database *database, int64_t session, int64_t segment, Tick tick, uint64_t hash,
                     const BlobPair *blobs);
// Compresses and inserts.
void keyframe_store(Database *database, int64_t session, int64_t segment, Tick tick,
                    const SavedSession *saved);
