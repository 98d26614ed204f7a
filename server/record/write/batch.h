// What the tick's thread hands to the writer's. It stands alone, so the writer needs no copy of the state.
#pragma once
#include "proto/wire/recorded.h"
#include "server/record/file/touched.h"
#include "server/record/recorder.h"
#include "server/record/write/segment_start.h"

// An entity that a logged event names.
typedef struct Mention {
  Entity entity;
  uint16_t kind;
  const char *name;
} Mention;

typedef LIST(const char) PackedBytes;

typedef struct TickCopy {
  uint64_t hash; // of the state after it
  PackedBytes deltas;
  PackedBytes events;
  LIST(const Command) commands;
  // The events that have rows in the log, packed as `events` are, and the place of each among those.
  PackedBytes logged;
  const uint32_t *positions;
  LIST(const Mention) mentions;
  uint32_t rules; // how many of the events are `rule`
} TickCopy;

typedef struct KeyframeCopy {
  SavedSession saved;
  TouchedLevel touched; // since the one before
} KeyframeCopy;

typedef enum ItemType { ITEM_SEGMENT_START, ITEM_TICK, ITEM_KEYFRAME, ITEM_MEMO, ITEM_REFUSAL } ItemType;

typedef struct Item {
  ItemType type;
  Tick tick;
  union {
    SegmentStart *segment_start;
    TickCopy copy;
    KeyframeCopy keyframe;
    SessionMemo memo;
    const char *refused; // the player whose command was refused
  };
} Item;

// A zeroed one is empty.
typedef struct Batch {
  ARRAY(Item) items;
  Arena arena;
  size_t bytes; // in both, roughly
} Batch;

// What the tick's thread keeps from one tick to the next. Start with {state_packer_new()}.
typedef struct TickEncoder {
  StatePacker *packer;
  TouchedLevel touched; // since the last keyframe
  Buffer parts[TICK_PARTS];
  bool is_encoded[TICK_PARTS];
  ARRAY(Event) events;
  ARRAY(uint32_t) positions;
  ARRAY(Mention) mentions;
  Map mentioned;
} TickEncoder;

// Different parts may be encoded at once. batch_add_tick does those that are left.
void tick_encode(TickEncoder *encoder, const Session *session, TickPart part);
void tick_encoder_free(TickEncoder *encoder);

// These two take over what they are given.
void batch_add_segment_start(Batch *batch, SegmentStart *segment_start);
void batch_add_keyframe(Batch *batch, Tick tick, KeyframeCopy keyframe);
// A command whose ack is `unrecorded` is counted, and not copied.
void batch_add_tick(Batch *batch, TickEncoder *encoder, const Session *session, const Command *commands,
                    uint32_t count);
void batch_add_memo(Batch *batch, SessionMemo memo);
void batch_clear(Batch *batch);
void batch_free(Batch *batch);
