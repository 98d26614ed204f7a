// What the tick's thread hands to the writer's: plain copies, which cost little to make.
#pragma once
#include "server/record/recorder.h"
#include "server/record/write/segment_start.h"

typedef struct SpawnCopy {
  uint16_t kind;
  const char *name;
} SpawnCopy;

typedef struct TextCopy {
  Value number;
  const char *const *strings;
} TextCopy;

typedef struct TickCopy {
  uint32_t change_count; // its share of the batch's changes and events
  size_t event_bytes;
  LIST(const Command) commands;
  const SpawnCopy *spawns; // one for each CHANGE_ADD
} TickCopy;

typedef enum ItemType { ITEM_SEGMENT_START, ITEM_TICK, ITEM_KEYFRAME, ITEM_MEMO, ITEM_REFUSAL } ItemType;

typedef struct Item {
  ItemType type;
  Tick tick;
  // The texts that are new since the item before, with their numbers, for the writer's mirror.
  LIST(const TextCopy) texts;
  union {
    SegmentStart *segment_start;
    TickCopy copy;
    Buffer parts;
    SessionMemo memo;
    const char *refused; // the player whose command was refused
  };
} Item;

// A zeroed one is empty.
typedef struct Batch {
  ARRAY(Item) items;
  ARRAY(Change) changes;
  Buffer events;
  Arena arena;
  size_t bytes; // in all of these, roughly
} Batch;

// How many of the session's texts and entities are in this batch or an earlier one.
typedef struct CopyProgress {
  uint32_t sweeps;
  uint32_t texts; // of those added since that sweep
  Entity last_id;
} CopyProgress;

void batch_add_segment_start(Batch *batch, SegmentStart *segment_start, const State *state,
                             CopyProgress *sent);
// A command whose ack is `unrecorded` is counted, and not copied.
void batch_add_tick(Batch *batch, const Sim *sim, const Command *commands, uint32_t count,
                    CopyProgress *sent);
// Takes over the buffer.
void batch_add_keyframe(Batch *batch, Tick tick, Buffer parts);
void batch_add_memo(Batch *batch, SessionMemo memo);
void batch_clear(Batch *batch);
void batch_free(Batch *batch);
