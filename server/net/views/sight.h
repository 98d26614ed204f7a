// One player's own view: the entities that the client holds, kept in step with FIELD_PERCEIVES.
#pragma once
#include "server/net/views/scene.h"

typedef struct SightEntry {
  Entity entity; // NONE in a free place
  uint32_t state_slot;
  uint8_t sent; // an Acquaintance: what the client has
  uint8_t wanted;
} SightEntry;

// A zeroed one sees nothing.
typedef struct Sight {
  Entity self;
  bool sees_map;
  // If true, the map comes from SHARED_VIEW_MAP and this holds only the rest. Slots are then entity ids, as
  // in that view. If false, a slot is 1 + an index in `held`, which keeps the gaps in a patch small.
  bool uses_shared_map;
  ARRAY(SightEntry) held;
  Map places; // by entity: 1 + its index in `held`
  ARRAY(uint32_t) free_places;
} Sight;

// Starts anew with the player of that name, who may not exist, and appends a patch of all that they see.
void sight_snapshot(Sight *sight, Scene *scene, const char *name, uint32_t language, Buffer *out);
// False if the client needs a snapshot: the player has come or gone, now sees in another way, or far less.
bool sight_can_follow(const Sight *sight, const State *state, const char *name);
// Appends the tick's patch, unless it is empty. Call it for every tick since the snapshot.
void sight_delta(Sight *sight, Scene *scene, uint32_t language, Buffer *out);
// A sight is read once a tick, so it is never in the CPU cache. Prefetch the next client's while encoding
// this one's.
void sight_prefetch(const Sight *sight, const Scene *scene);
void sight_free(Sight *sight);
