// One player's own view: the entities that the client holds, kept in step with FIELD_PERCEIVES.
#pragma once
#include "server/net/views/scene.h"

typedef struct Held {
  Entity entity; // NONE in a free place
  uint32_t state_slot;
  uint8_t sent; // an Acquaintance: what the client has
  uint8_t wanted;
} Held;

// A zeroed one sees nothing.
typedef struct Sight {
  Entity self;
  bool sees_map;
  // The map comes from CROWD_MAP, and this holds only the rest. Slots are then ids, as they are there;
  // otherwise they are places in `held`, from 1, which keeps the gaps between them small.
  bool beside_crowd;
  ARRAY(Held) held;
  Map places; // by entity: 1 + its index in `held`
  ARRAY(uint32_t) free_places;
} Sight;

// Starts anew with the player of that name, who may not exist, and appends a patch of all that they see.
void sight_snapshot(Sight *sight, Scene *scene, const char *name, uint32_t language, Buffer *out);
// False if the client needs a snapshot: the player has come or gone, now sees in another way, or far less.
bool sight_can_follow(const Sight *sight, const State *state, const char *name);
// Appends the tick's patch, unless it is empty. Call it for every tick since the snapshot.
void sight_delta(Sight *sight, Scene *scene, uint32_t language, Buffer *out);
// Each sight is read once a tick and is cold by then, so ask for it a client ahead.
void sight_prefetch(const Sight *sight, const Scene *scene);
void sight_free(Sight *sight);
