#include "proto/wire/staged_state.h"

#include "proto/wire/whole_state.h"

enum { MOST_STAGES = 40 }; // each adds changes that a reader has to apply

static uint32_t job_count(const StagedState *staged) {
  return (staged->packer != NULL) + staged->ends.count;
}

// Keeps this stage's share of the chunks that are left. One is kept back for the last stage but one.
static uint32_t begin_stage(StagedState *staged) {
  if (staged->stages_left > 2) {
    uint32_t shares = staged->stages_left - 2;
    staged->ends.count = GREATER((staged->ends.count + shares - 2) / shares, 1);
  }
  staged->pieces = NEW_ARRAY(Buffer, job_count(staged));
  return job_count(staged);
}

uint32_t staged_state_first(StagedState *staged, const State *state, StageSizes sizes) {
  *staged = (StagedState){.state = state, .chunk_work = sizes.chunk, .stages_left = 1};
  state_chunk_ends(state, NONE, sizes.chunk, &staged->ends);
  size_t work = (staged->ends.count - 1) * sizes.chunk;
  if (sizes.stage)
    staged->stages_left = 2 + (uint32_t)LESSER((work + sizes.stage - 1) / sizes.stage, MOST_STAGES);
  pack_array(&staged->bytes, sizes.stage ? 2 * (staged->stages_left - 1) : 1);
  return begin_stage(staged);
}

uint32_t staged_state_next(StagedState *staged, StatePacker *packer) {
  staged->packer = packer;
  staged->ends.count = 0;
  if (staged->stages_left > 1)
    state_chunk_ends(staged->state, staged->packed_until, staged->chunk_work, &staged->ends);
  return begin_stage(staged);
}

// Neighbouring buffers share a cache line, so each job fills one of its own.
void staged_state_run_job(const StagedState *staged, uint32_t job) {
  Buffer piece = {0};
  if (staged->packer && job == 0) {
    // The last changes also bring the entities that are newer than every chunk.
    Entity last = staged->ends.count ? staged->packed_until : INT32_MAX;
    pack_changes_up_to(staged->packer, &piece, staged->state, last);
  } else {
    uint32_t chunk = job - (staged->packer != NULL);
    Entity after = chunk ? staged->ends.items[chunk - 1] : staged->packed_until;
    pack_state_chunk(&piece, staged->state, after, staged->ends.items[chunk]);
  }
  staged->pieces[job] = piece;
}

void staged_state_end_stage(StagedState *staged) {
  uint32_t count = job_count(staged);
  size_t size = 0;
  for (uint32_t job = 0; job < count; job++)
    size += staged->pieces[job].size;
  buffer_reserve(&staged->bytes, size + LONGEST_VARINT);
  for (uint32_t job = 0; job < count; job++) {
    if (job == count - staged->ends.count)
      pack_array(&staged->bytes, staged->ends.count);
    buffer_append(&staged->bytes, staged->pieces[job].data, staged->pieces[job].size);
    buffer_free(&staged->pieces[job]);
  }
  free(staged->pieces);
  staged->pieces = NULL;
  if (staged->ends.count)
    staged->packed_until = ARRAY_LAST(staged->ends);
  staged->stages_left--;
}

void staged_state_free(StagedState *staged) {
  buffer_free(&staged->bytes);
  ARRAY_FREE(staged->ends);
  free(staged->pieces);
  *staged = (StagedState){0};
}
