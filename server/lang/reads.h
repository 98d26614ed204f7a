// Read sets: what an answer depends on, so that whoever asked can sleep until one of those things changes.
#pragma once

#include "proto/base/sort.h"
#include "proto/model/state.h"

// Something that can change: a channel, and which entity, kind or area it is about.
typedef uint64_t Topic;
typedef Numbers Reads; // topics; may hold repeats

// Channels below these are the indexes of fields. All cells of a set or table share one topic.
typedef enum Channel {
  CHANNEL_TICK = MAX_FIELDS, // about a tick, or EVERY_TICK: it has begun
  CHANNEL_EXISTENCE,         // of an entity: it was removed
  CHANNEL_MEMBERS,           // of a kind: one was added or removed
  CHANNEL_REFERRERS,         // of an entity: a cell began or ceased to refer to it
  CHANNEL_AGGREGATE,
  CHANNEL_ACTIONS = CHANNEL_TICK + 16, // each system numbers its own from here
  CHANNEL_DIALOGUE = CHANNEL_TICK + 32,
  CHANNEL_SENSES = CHANNEL_TICK + 48,
  CHANNEL_BELIEFS = CHANNEL_TICK + 56,
  CHANNEL_SPACE = CHANNEL_TICK + 64,
} Channel;

enum { EVERY_TICK = 0 };

static inline Topic topic_of(uint32_t channel, int32_t about) {
  return pair_key((int32_t)channel, about);
}

static inline uint32_t topic_channel(Topic topic) {
  return (uint32_t)(topic >> 32);
}

// That field of that entity, or with NONE of any entity.
static inline Topic field_topic(const Field *field, Entity entity) {
  return topic_of(field->index, entity);
}

// `reads` may be NULL.
static inline void reads_add(Reads *reads, Topic topic) {
  if (reads)
    ARRAY_PUSH(*reads, topic);
}

// For an answer that depends on whether the entity is absent.
static inline void reads_add_presence(Reads *reads, const Record *record) {
  if (reads && record && record->values[FIELD_IS_PLAYER])
    ARRAY_PUSH(*reads, topic_of(FIELD_AWAY, record->id));
}
