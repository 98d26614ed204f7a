// Who must look again: because something that it read has changed, or because its time has come.
// This is why no part of a tick scans all entities.
#pragma once
#include "proto/wire/pack.h"
#include "server/sim/sim.h"

// Something that can change: a channel, and which entity, kind or area it is about.
typedef uint64_t Topic;
typedef ARRAY(Topic) Reads; // may hold repeats

// Channels below these are the indexes of fields. All cells of a set or table share one topic.
typedef enum Channel {
  CHANNEL_TICK = MAX_FIELDS,
  CHANNEL_EXISTENCE, // of an entity: it was removed
  CHANNEL_MEMBERS,   // of a kind: one was added or removed
  CHANNEL_REFERRERS, // of an entity: a cell began or ceased to refer to it
  CHANNEL_AGGREGATE,
  CHANNEL_ACTIONS = CHANNEL_TICK + 16, // each part numbers its own from here
  CHANNEL_STORY = CHANNEL_TICK + 32,
  CHANNEL_SPACE = CHANNEL_TICK + 64,
} Channel;

static inline Topic topic_of(uint32_t channel, int32_t about) {
  return pair_key((int32_t)channel, about);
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

// Each is emptied by one phase of the tick.
typedef enum Inbox {
  INBOX_ACTIONS,
  INBOX_MOVEMENT,
  INBOX_SPACE,
  INBOX_TRIGGERS,
  INBOX_DIALOGUE,
  INBOX_AGENTS,
  INBOX_AGGREGATES,
  INBOX_COUNT,
} Inbox;

enum { MAX_TAG = (1 << 28) - 1 };

// An entity, and a number that tells apart the things that it waits for.
typedef struct Sleeper {
  Entity owner;
  uint32_t tag;
} Sleeper;
typedef ARRAY(Sleeper) Sleepers;

Wakeups *wakeups_new(void);
void wakeups_free(Wakeups *wakeups);

// Wakes the sleeper each time that one of these changes, instead of what it watched before.
// NULL or no reads ends the watch, as does the owner's removal. Setting the same again is cheap.
void wake_on(Sim *sim, Inbox inbox, Sleeper sleeper, const Reads *reads);
// Wakes it once, at that tick or, if that has come, now. This cannot be called off: the owner ignores
// a wake-up that it no longer needs.
void wake_at(Sim *sim, Inbox inbox, Sleeper sleeper, Tick tick);
void wake_now(Sim *sim, Inbox inbox, Sleeper sleeper);
// That tick or, if it is far off, one within the next minute. An owner whose reason to wake may go away sets
// its alarm for this and then sets it again, so that needless alarms do not pile up.
Tick wakeups_horizon(const Sim *sim, Entity owner, Tick tick);
// Says that a topic changed. Those of fields, existence, members, referrers and the tick are announced
// already.
void wakeups_announce(Sim *sim, Topic topic);
// The same for many, whose look-ups then overlap.
void wakeups_announce_all(Sim *sim, const Reads *topics);
// Whether anyone watches a topic of the channel, other than the one about NONE.
bool wakeups_heeded(const Sim *sim, uint32_t channel);
// Replaces `out` with those who were woken and still exist, each once, by owner and then tag.
void wakeups_take(Sim *sim, Inbox inbox, Sleepers *out);
bool wakeups_pending(const Sim *sim, Inbox inbox);

// A hint that this entity is about to be written to, or to set a watch.
void wakeups_prefetch(const Sim *sim, const Record *record);
// The same for the watches of a batch of at most WARM_BATCH.
enum { WARM_BATCH = 32 };
void wakeups_warm(const Sim *sim, const Record *const *records, uint32_t count);
void wakeups_notice(Sim *sim, const Record *record, const Change *change);
void wakeups_begin_tick(Sim *sim);
// Restoring replaces all watches, alarms and inboxes, and is only for the world that saved them.
void wakeups_save(const Sim *sim, Buffer *out);
void wakeups_restore(Sim *sim, const Packed *saved);
