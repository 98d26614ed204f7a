// The candidates for a `nearest` that lie between two distances.
#pragma once
#include "proto/base/sort.h"
#include "server/space/internal.h"

enum { FIRST_RADIUS = 6, FEW_CANDIDATES = BATCH_SIZE };

// The squared distance, then the entity: both below 2^31.
typedef uint64_t RingCandidate;

// Those that come after `beyond`, and whose squared distance is at most `reach`.
typedef struct Ring {
  const Terrain *terrain;
  RingCandidate beyond;
  int64_t reach;
  uint32_t count;
  RingCandidate few[FEW_CANDIDATES];
  Numbers many; // used instead once `few` is full
  Numbers spare;
  bool has_unreachable;
} Ring;

// Adds those of the kind that are in the box.
void ring_fill(Ring *ring, const Sim *sim, const Kind *kind, Value from, Box box);
// Takes out the nearest.
Entity ring_take(Ring *ring);
// Fetches what trying the next BATCH_SIZE will read.
void ring_prefetch(const Ring *ring, const Sim *sim, NearestQuery query);
