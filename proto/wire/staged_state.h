// Packs a keyframe's state in stages, one after each of some consecutive ticks, and each stage in jobs that
// threads can share. The value, which unpack_state reads, is
//   [chunks, changes, chunks, changes, …]
// Each list of chunks has the next entities as they were at its stage. The changes that follow bring all
// entities so far up to the next tick, and are nil if there are none.
#pragma once
#include "proto/wire/recorded.h"

// In the units of state_chunk_ends.
typedef struct StageSizes {
  size_t chunk;
  size_t stage; // 0 packs it all in one
} StageSizes;

// A zeroed one has not begun.
typedef struct StagedState {
  Buffer bytes;
  uint32_t stages_left; // the value is complete at 0

  const State *state;
  size_t chunk_work;
  Entity packed_until;
  Entities ends;       // of this stage's chunks
  StatePacker *packer; // of this stage's changes; NULL in the first
  Buffer *pieces;      // by job
} StagedState;

// These two begin a stage, and return the number of its jobs. Of several stages, the last has only changes,
// and the one before has about one chunk, which leaves those two time for the rest of the keyframe.
uint32_t staged_state_first(StagedState *staged, const State *state, StageSizes sizes);
uint32_t staged_state_next(StagedState *staged, StatePacker *packer);
// Any thread may run any of them.
void staged_state_run_job(const StagedState *staged, uint32_t job);
void staged_state_end_stage(StagedState *staged);
// Leaves it zeroed.
void staged_state_free(StagedState *staged);
