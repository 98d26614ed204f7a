// The state that is being served, with what changed in its latest tick and the views that many clients share.
// sight.h has the view of a single player.
#pragma once
#include "proto/wire/patch.h"

// The views that many can share. SHARED_VIEW_MAP is all that is on the map, for players whose sight has no
// limit.
typedef enum SharedViewType {
  SHARED_VIEW_HOST,
  SHARED_VIEW_SPECTATORS,
  SHARED_VIEW_MAP,
  SHARED_VIEW_TYPE_COUNT
} SharedViewType;

// An encoding, and the generation of the state that it was made from.
typedef struct CachedEncoding {
  Buffer bytes;
  uint64_t generation;
} CachedEncoding;

typedef struct SharedView {
  CachedEncoding schema;
  CachedEncoding snapshot;
  CachedEncoding delta;
} SharedView;

typedef struct Scene {
  const State *state;
  uint64_t generation; // goes up with each scene_show
  uint64_t schema_generation;
  ARRAY(SharedView) shared_views; // by language, then type
  PatchWriter writer;

  // These describe the tick, once a delta has needed them.
  uint64_t digested;
  Digest digest;
  ARRAY(uint32_t) touched; // by the state's slot: the entity's place in the digest, if it is there at all
  // Also by slot: 0 if nothing visible changed, 1 + the direction if the entity only took a step, and
  // otherwise 1 + NO_DIRECTION. Most changes are steps, which each player's patch can then take from this
  // small array without reading the entity.
  ARRAY(uint8_t) motions;
  ARRAY(uint32_t) touched_slots;
  Entities outdated;     // have a public field that refers to what just hid or reappeared
  Entities own_outdated; // players with such a private field, sorted
  Entities crossed;      // came onto the open map, or left it
  ARRAY(uint64_t) work;  // scratch for a sight's update
} Scene;

// Sets the state to serve: the one after the next tick, or any other. `new_schema` says that its schema has
// changed.
void scene_show(Scene *scene, const State *state, bool new_schema);
void scene_free(Scene *scene);

// Each is one msgpack value, valid until the next scene_show. A delta is empty if nothing changed.
const Buffer *scene_schema(Scene *scene, SharedViewType type, uint32_t language);
const Buffer *scene_snapshot(Scene *scene, SharedViewType type, uint32_t language);
const Buffer *scene_delta(Scene *scene, SharedViewType type, uint32_t language);
Lens shared_view_lens(SharedViewType type, uint32_t language);

// Makes the tick's digest, `touched` and `crossed` valid.
void scene_digest(Scene *scene);

// What the tick did to the entity in that slot of the state, or NULL if no client can see a change.
static inline const EntityChanges *scene_touched(const Scene *scene, uint32_t slot) {
  return scene->motions.items[slot] ? &scene->digest.entities.items[scene->touched.items[slot]] : NULL;
}

static inline bool is_on_open_map(const Record *record) {
  return !record->removed && record->values[FIELD_POS] && !record_conceals(record);
}

static inline bool concealed_before(const EntityChanges *touched) {
  return value_before_tick(touched, FIELD_HIDDEN) || value_before_tick(touched, FIELD_AWAY);
}

static inline bool was_on_open_map(const EntityChanges *touched) {
  return !touched->added && value_before_tick(touched, FIELD_POS) && !concealed_before(touched);
}
