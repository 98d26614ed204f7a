#include "server/record/write/segment_start.h"

#include <stdio.h>
#include <xxhash.h>

#include "proto/wire/schemas.h"

enum { LARGE_KEYFRAME_BYTES = 4 << 20 }; // a world with larger ones has little time to spare

static void copy_sources(SegmentStart *segment_start, const World *world) {
  Arena *arena = &segment_start->arena;
  Source *copies = ARENA_ARRAY(arena, Source, world->sources.count);
  for (uint32_t index = 0; index < world->sources.count; index++) {
    const Source *source = &world->sources.items[index];
    copies[index] = (Source){arena_string(arena, source->path), arena_copy(arena, source->data, source->size),
                             source->size};
  }
  segment_start->sources = (Sources){copies, world->sources.count};
  Names assets = {0};
  EACH(asset, world->assets)
    names_put(&assets, asset->source->path, arena_string(arena, asset->hash));
  segment_start->asset_hashes = ARENA_ARRAY(arena, const char *, world->sources.count);
  for (uint32_t index = 0; index < world->sources.count; index++)
    segment_start->asset_hashes[index] = names_get(&assets, copies[index].path);
  names_free(&assets);
}

SegmentStart *segment_start_new(const Session *session, const char *reason, const char *losses) {
  const Sim *sim = session->sim;
  SegmentStart *segment_start = NEW(SegmentStart);
  *segment_start = (SegmentStart){.reason = reason, .tick = sim->tick, .saved = session_save_whole(session)};
  segment_start->losses = arena_string(&segment_start->arena, losses);
  if (reason)
    copy_sources(segment_start, sim->world);
  pack_schema(&segment_start->schema, sim->state->schema, &RECORDING_LENS);
  return segment_start;
}

void segment_start_free(SegmentStart *segment_start) {
  buffer_free(&segment_start->schema);
  saved_session_free(&segment_start->saved);
  arena_free(&segment_start->arena);
  free(segment_start);
}

static const char *world_title(const World *world) {
  const Field *field = schema_builtin(world->schema, FIELD_TITLE);
  Starts starts = starts_for(world, &world->entities.items[0], field);
  Value title = NONE;
  EACH(start, starts)
    if (start->field == field)
      title = start->value;
  return texts_get(&world->texts, title, 0);
}

int64_t session_store(Database *database, const Session *session, int64_t parent) {
  const Sim *sim = session->sim;
  return first_number(SQL(database,
                          "INSERT INTO sessions (title, seed, first_tick, last_tick, parent, forked_at) "
                          "VALUES (?1, ?2, max(?3, 0), ?3, nullif(?4, 0), iif(?4, ?3, NULL)) RETURNING id",
                          sql_text(world_title(sim->world)), sql_number((int64_t)sim->seed),
                          sql_number(sim->tick), sql_number(parent)),
                      0);
}

// An asset is stored under the hash by which clients ask for it. The column `is_sound` marks all assets.
static void store_source(const SegmentStart *segment_start, Database *database, int64_t segment,
                         uint32_t position) {
  const Source *source = &segment_start->sources.items[position];
  XXH128_hash_t sum = XXH3_128bits(source->data, source->size);
  char digits[33];
  snprintf(digits, sizeof digits, "%016llx%016llx", (unsigned long long)sum.high64,
           (unsigned long long)sum.low64);
  const char *hash = segment_start->asset_hashes[position] ? segment_start->asset_hashes[position] : digits;
  if (!SQL(database, "SELECT 1 FROM files WHERE hash = ?", sql_text(hash)).count) {
    Buffer blob = {0};
    SQL(database, "INSERT INTO files VALUES (?, ?)", sql_text(hash),
        blob_compress(&blob, source->data, source->size));
    buffer_free(&blob);
  }
  SQL(database, "INSERT INTO sources VALUES (?, ?, ?, ?, ?)", sql_number(segment), sql_number(position),
      sql_text(source->path), sql_text(hash), sql_number(hash != digits));
}

int64_t segment_start_store(const SegmentStart *segment_start, Database *database, int64_t session) {
  int64_t segment;
  if (segment_start->reason) {
    Buffer blob = {0};
    segment = first_number(
        SQL(database, "INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            sql_number(session), sql_number(segment_start->tick), sql_text(segment_start->reason),
            sql_number(ENGINE_VERSION), sql_text(TROUPE_VERSION), sql_text(segment_start->losses),
            blob_of(&blob, &segment_start->schema, EFFORT_FULL, NULL)),
        0);
    buffer_free(&blob);
  } else {
    segment =
        first_number(SQL(database, "SELECT max(id) FROM segments WHERE session = ?", sql_number(session)), 0);
  }
  for (uint32_t position = 0; position < segment_start->sources.count; position++)
    store_source(segment_start, database, segment, position);
  keyframe_store(database, session, segment, segment_start->tick, &segment_start->saved);
  return segment;
}

BlobPair keyframe_compress(const SavedSession *saved, const atomic_bool *is_cancelled) {
  Effort effort = saved_session_size(saved) > LARGE_KEYFRAME_BYTES ? EFFORT_LIGHT : EFFORT_FULL;
  BlobPair blobs = {0};
  blob_of(&blobs.first, &saved->state, effort, is_cancelled);
  blob_of(&blobs.second, &saved->parts, effort, is_cancelled);
  return blobs;
}

void keyframe_insert(Database *database, int64_t session, int64_t segment, Tick tick, uint64_t hash,
                     const BlobPair *blobs) {
  SQL(database, "INSERT OR IGNORE INTO keyframes VALUES (NULL, ?, ?, ?, ?, ?, ?)", sql_number(session),
      sql_number(segment), sql_number(tick), sql_number((int64_t)hash), sql_blob(&blobs->first),
      sql_blob(&blobs->second));
}

void keyframe_store(Database *database, int64_t session, int64_t segment, Tick tick,
                    const SavedSession *saved) {
  BlobPair blobs = keyframe_compress(saved, NULL);
  keyframe_insert(database, session, segment, tick, saved->hash, &blobs);
  blob_pair_free(&blobs);
}
