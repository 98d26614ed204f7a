// In a large world, what is done for one entity is a dozen cache misses, each of which needs the one before.
// Asking for a whole batch's memory level by level makes them overlap (group prefetching; Chen and others,
// 2004). None of this changes any result.
#pragma once
#include "proto/model/state.h"

enum { BATCH_SIZE = 32 };

typedef struct RecordBatch {
  uint32_t count;
  const Record *records[BATCH_SIZE];
} RecordBatch;

#define EACH_IN_BATCH(record, batch)                                 \
  for (const Record *const *record##_at = (batch)->records, *record; \
       record##_at != (batch)->records + (batch)->count && (record = *record##_at, true); record##_at++)

static inline uint32_t batches_in(uint32_t count) {
  return (count + BATCH_SIZE - 1) / BATCH_SIZE;
}

// The index after the last of the batch that begins at `first`, among `count` items.
static inline uint32_t batch_end(uint32_t first, uint32_t count) {
  return LESSER(first + BATCH_SIZE, count);
}

// Where the work on each item is long enough to hide a cache miss, a pipeline does better than a batch: while
// one item is worked on, each level of memory is fetched for a later one.
//   EACH_IN_PIPELINE(at, count, 2) {
//     AT_STAGE(i, at, 2) prefetch(&pointers[i]);
//     AT_STAGE(i, at, 1) prefetch(pointers[i]);
//     AT_STAGE(i, at, 0) work(pointers[i]);
//   }
typedef struct Pipeline {
  int32_t current; // below 0 while it fills
  int32_t count;
} Pipeline;

enum { ITEMS_PER_STAGE = 2 };

#define EACH_IN_PIPELINE(at, items, stages) \
  for (Pipeline at = {-(stages)*ITEMS_PER_STAGE, (int32_t)(items)}; (at).current < (at).count; (at).current++)
// Declares `index` as that of the item which is so many stages ahead, if there is one.
#define AT_STAGE(index, at, stage)                                                   \
  for (uint32_t index = (uint32_t)((at).current + (int32_t)(stage)*ITEMS_PER_STAGE); \
       (index) < (uint32_t)(at).count; (index) = UINT32_MAX)

// Takes NULL.
static inline void prefetch_record(const Record *record) {
  if (!record)
    return;
  prefetch(record);
  prefetch(&record->values[FIELD_AWAY]);
  prefetch(&record->values[BUILTIN_FIELD_COUNT]);
}

// Does nothing for an entity that is gone.
static inline void record_batch_add(RecordBatch *batch, const State *state, Entity entity) {
  const Record *record = state_remains(state, entity);
  prefetch_record(record);
  if (record)
    batch->records[batch->count++] = record;
}

static inline void prefetch_entry(const Map *map, uint64_t key) {
  if (map->count)
    prefetch(&map->entries[map_home(map, key)]);
}
