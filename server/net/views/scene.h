// What each client sees of the state, and how it is sent. Those who see the same share one encoding.
#pragma once
#include "proto/wire/patch.h"

// The views that many can share. CROWD_MAP is all that is on the map, for players whose sight has no limit.
typedef enum CrowdType { CROWD_HOST, CROWD_SPECTATORS, CROWD_MAP, CROWD_TYPE_COUNT } CrowdType;

// Bytes that are made for the first client that needs them, and serve until the state moves on.
typedef struct Shared {
  Buffer bytes;
  uint64_t moment;
} Shared;

typedef struct Crowd {
  Shared schema;
  Shared snapshot;
  Shared delta;
} Crowd;

typedef struct Scene {
  const State *state;
  uint64_t moment; // counts the states that have been shown
  uint64_t schema_moment;
  ARRAY(Crowd) crowds; // by language, then type
  PatchWriter writer;

  // These describe the tick, once a delta has needed them.
  uint64_t digested;
  Digest digest;
  ARRAY(uint32_t) touched; // by the state's slot: the entity's place in the digest, if it is there at all
  // By slot too: 0 if no client can see a change, 1 + the direction if all that the entity did was step, else
  // 1 + NO_DIRECTION. Most changes are steps, and many sights can then pass one on from this small array
  // alone.
  ARRAY(uint8_t) motions;
  ARRAY(uint32_t) touched_slots;
  Entities outdated;     // have a field that all see, and that refers to what has hidden or shown itself
  Entities own_outdated; // the same for fields that only they themselves see, in order
  Entities crossed;      // came onto the open map, or left it
  ARRAY(uint64_t) work;  // scratch for a sight's update
} Scene;

// Takes the state after a tick or, with `new_schema` or without, any other.
void scene_show(Scene *scene, const State *state, bool new_schema);
void scene_free(Scene *scene);

// Each is one msgpack value, valid until the next scene_show. A delta is empty if nothing changed.
const Buffer *scene_schema(Scene *scene, CrowdType type, uint32_t language);
const Buffer *scene_snapshot(Scene *scene, CrowdType type, uint32_t language);
const Buffer *scene_delta(Scene *scene, CrowdType type, uint32_t language);
Lens crowd_lens(CrowdType type, uint32_t language);

// Makes the tick's digest, `touched` and `crossed` valid.
void scene_digest(Scene *scene);

// What the tick did to the entity in that slot of the state, or NULL if no client can see a change.
static inline const Touched *scene_touched(const Scene *scene, uint32_t slot) {
  return scene->motions.items[slot] ? &scene->digest.entities.items[scene->touched.items[slot]] : NULL;
}

static inline bool is_on_open_map(const Record *record) {
  return !record->removed && record->values[FIELD_POS] && !record_conceals(record);
}

static inline bool concealed_before(const Touched *touched) {
  return touched_before(touched, FIELD_HIDDEN) || touched_before(touched, FIELD_AWAY);
}

static inline bool was_on_open_map(const Touched *touched) {
  return !touched->added && touched_before(touched, FIELD_POS) && !concealed_before(touched);
}
