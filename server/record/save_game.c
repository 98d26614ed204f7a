// A save is MAGIC, and then one msgpack map under zstd with a checksum.
#include "server/record/save_game.h"

#include "proto/wire/recorded.h"
#include "proto/wire/schemas.h"
#include "server/beliefs/beliefs.h"
#include "server/load/load.h"
#include "server/perception/perception.h"
#include "server/record/file/blob.h"
#include "server/session/reload.h"
#include "server/sim/aggregates.h"

static const char MAGIC[] = "Troupe save\n";

enum { SAVE_FORMAT = 1, MAGIC_SIZE = sizeof MAGIC - 1 };

// Gives the sources that are not assets, which the caller frees, and a hash of all.
typedef ARRAY(const Source *) Documents;
static uint64_t survey_sources(const World *world, Documents *documents) {
  Map assets = {0};
  EACH(asset, world->assets)
    map_put(&assets, (uintptr_t)asset->source, hash_string(asset->hash) | 1);
  uint64_t hash = 0;
  EACH(source, world->sources) {
    uint64_t known = map_get(&assets, (uintptr_t)source);
    if (!known)
      ARRAY_PUSH(*documents, source);
    hash = hash_combine(hash_combine(hash, hash_string(source->path)),
                        known ? known : hash_bytes(source->data, source->size));
  }
  map_free(&assets);
  return hash;
}

static void pack_entry(Buffer *out, const char *key, int64_t number) {
  pack_string(out, key);
  pack_int(out, number);
}

static void pack_world(Buffer *out, const World *world) {
  Documents documents = {0};
  pack_entry(out, "fingerprint", (int64_t)survey_sources(world, &documents));
  pack_string(out, "sources");
  pack_array(out, documents.count);
  EACH(source, documents) {
    pack_array(out, 2);
    pack_string(out, (*source)->path);
    pack_bytes(out, (*source)->data, (*source)->size);
  }
  ARRAY_FREE(documents);
  pack_string(out, "schema");
  pack_schema(out, world->schema, &RECORDING_LENS);
}

static void pack_extras(Buffer *out, SaveExtras extras) {
  pack_string(out, "commands");
  pack_array(out, extras.commands.count);
  EACH(command, extras.commands) {
    pack_array(out, 3);
    pack_string(out, command->who);
    pack_string(out, command->text);
    pack_bool(out, command->trusted);
  }
  pack_string(out, "claims");
  pack_array(out, extras.claims.count);
  EACH(claim, extras.claims) {
    pack_array(out, 2);
    pack_string(out, claim->name);
    pack_string(out, claim->token_hash);
  }
}

void save_game_write(const Session *session, SaveExtras extras, Buffer *out) {
  enum { ENTRIES = 12 };
  const Sim *sim = session->sim;
  Buffer map = {0};
  pack_map(&map, ENTRIES);
  pack_entry(&map, "format", SAVE_FORMAT);
  pack_entry(&map, "engine", ENGINE_VERSION);
  pack_entry(&map, "seed", (int64_t)sim->seed);
  pack_entry(&map, "tick", sim->tick);
  pack_world(&map, sim->world);
  SavedSession saved = session_save_whole(session);
  pack_string(&map, "state");
  buffer_append(&map, saved.state.data, saved.state.size);
  pack_string(&map, "parts");
  buffer_append(&map, saved.parts.data, saved.parts.size);
  saved_session_free(&saved);
  pack_string(&map, "writes");
  pack_cell_writes(&map, &session->writes.waiting);
  pack_extras(&map, extras);
  Buffer compressed = {0};
  blob_in_haste(&compressed, &map);
  buffer_add(out, MAGIC);
  buffer_append(out, compressed.data, compressed.size);
  buffer_free(&compressed);
  buffer_free(&map);
}

static bool refuse_damaged(Error *error) {
  return error_set(error, STATUS_BAD_INPUT, "the save is damaged or cut short");
}

static bool open_save(ByteCursor bytes, Unpacked *out, Error *error) {
  const uint8_t *magic = cursor_take(&bytes, MAGIC_SIZE);
  if (!magic || memcmp(magic, MAGIC, MAGIC_SIZE) != 0)
    return error_set(error, STATUS_BAD_INPUT, "these bytes are not a Troupe save");
  if (bytes_expand(bytes.at, bytes.left, &out->bytes) ||
      !unpack(out->bytes.data, out->bytes.size, &out->value, error))
    return refuse_damaged(error);
  int64_t format = packed_int(packed_get(&out->value.data, "format"));
  if (format > SAVE_FORMAT)
    return error_set(error, STATUS_BAD_INPUT,
                     "the save has format %lld, and this Troupe knows formats up to %d; use a newer Troupe",
                     (long long)format, SAVE_FORMAT);
  int32_t tick = packed_int32(packed_get(&out->value.data, "tick"));
  return (format == SAVE_FORMAT && tick >= 0 && tick < INT32_MAX) || refuse_damaged(error);
}

// NULL if this engine does not load it. Its lines are silent, which changes nothing that is carried over.
static World *saved_world(const Packed *saved, Arena *arena) {
  Source *sources = ARENA_ARRAY(arena, Source, packed_count(saved));
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    const char *path = packed_string(packed_item(packed_item(saved, i), 0), arena);
    ByteCursor data = packed_bytes(packed_item(packed_item(saved, i), 1));
    sources[i] = (Source){path ? path : "", (const char *)data.at, data.left};
  }
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources, packed_count(saved)}, &diagnostics);
  diagnostics_free(&diagnostics);
  return world;
}

static void make_session(const Packed *save, const State *state, const World *world, bool accepts_losses,
                         uint32_t threads, LoadedGame *out, Error *error) {
  Documents documents = {0};
  bool same_world = (int64_t)survey_sources(world, &documents) == packed_int(packed_get(save, "fingerprint"));
  ARRAY_FREE(documents);
  int64_t engine = packed_int(packed_get(save, "engine"));
  World *old_world = same_world ? NULL : saved_world(packed_get(save, "sources"), &out->arena);
  Moment moment = {state, packed_int32(packed_get(save, "tick")),
                   (uint64_t)packed_int(packed_get(save, "seed")), packed_get(save, "parts"),
                   .world = same_world ? world : old_world};
  // Under the same world, any loss comes from a new engine. The player cannot avoid that, so it is accepted.
  out->session =
      same_world && engine == ENGINE_VERSION
          ? session_restore(&moment, threads)
          : session_carry_over(&moment, world, accepts_losses || same_world, threads, &out->losses, error);
  world_free(old_world);
}

static void read_extras(const Packed *save, LoadedGame *out) {
  const Packed *saved = packed_get(save, "commands");
  Command *commands = ARENA_ARRAY(&out->arena, Command, packed_count(saved));
  uint32_t count = 0;
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    const Packed *row = packed_item(saved, i);
    commands[count] = (Command){packed_string(packed_item(row, 0), &out->arena),
                                packed_string(packed_item(row, 1), &out->arena),
                                .trusted = packed_bool(packed_item(row, 2))};
    count += commands[count].who && commands[count].text;
  }
  session_adopt_commands(out->session, commands, count);

  saved = packed_get(save, "claims");
  SavedClaim *claims = ARENA_ARRAY(&out->arena, SavedClaim, packed_count(saved));
  out->claims.items = claims;
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    SavedClaim *claim = &claims[out->claims.count];
    *claim = (SavedClaim){packed_string(packed_item(packed_item(saved, i), 0), &out->arena),
                          packed_string(packed_item(packed_item(saved, i), 1), &out->arena)};
    out->claims.count += claim->name && claim->token_hash;
  }
}

// A game reads its positions back as soon as the save is loaded, so its writes cannot wait for a tick. They
// become part of the state that the new recording starts from.
static void apply_saved_writes(Session *session) {
  Sim *sim = session->sim;
  if (sim->tick < 0 || !session->writes.waiting.all.count)
    return;
  beliefs_end_restoring(sim);
  writes_apply(sim, &session->writes);
  session->writes.written.count = 0;
  beliefs_settle(sim);
  aggregates_refresh(sim);
  perception_advance(sim);
  state_settle(sim->state);
  events_clear(&sim->events);
}

bool save_game_read(ByteCursor bytes, const World *world, bool accepts_losses, uint32_t threads,
                    LoadedGame *out, Error *error) {
  Unpacked blob = {0};
  if (!open_save(bytes, &blob, error)) {
    unpacked_free(&blob);
    return false;
  }
  const Packed *save = &blob.value.data;
  Schema *schema = unpack_schema(packed_get(save, "schema"), error);
  State *state = schema ? state_new(schema) : NULL;
  CellWrites writes = {0};
  if (state && unpack_state(packed_get(save, "state"), state, error) &&
      unpack_cell_writes(packed_get(save, "writes"), &writes, error)) {
    state_settle(state);
    make_session(save, state, world, accepts_losses, threads, out, error);
  } else {
    refuse_damaged(error);
  }
  if (out->session) {
    out->session->writes.waiting = writes;
    apply_saved_writes(out->session);
    read_extras(save, out);
  } else {
    cell_writes_free(&writes);
  }
  state_free(state);
  schema_free(schema);
  unpacked_free(&blob);
  return out->session != NULL;
}

void loaded_game_free(LoadedGame *loaded) {
  buffer_free(&loaded->losses);
  arena_free(&loaded->arena);
}
