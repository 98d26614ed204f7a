// The inside of Wakeups. A watch is one sleeper's interest; a link ties it to one topic.
#pragma once
#include "proto/base/sort.h"
#include "server/sim/wakeups.h"

// Most watches read mostly their owner's fields. An owner's first few keep those as a mask, which
// costs no link and no look-up; with more, going through them at each change would cost too much.
enum { MAX_NEAR_WATCHES = 8, MASK_BITS = 32, CHANNEL_COUNTERS = 1 << 16 };

// The owner, inbox and tag in one number, which sorts as sleepers are taken.
typedef uint64_t SleeperKey;

typedef struct Watch {
  SleeperKey key;
  uint64_t signature; // of the reads that it was last given
  union {
    uint32_t own_fields; // of a near watch: a bit per offset
    uint32_t previous;   // of a far one
  };
  uint32_t first_link;    // they are in order of topic
  uint32_t next;          // among the owner's near or far watches
  uint32_t woken_in : 31; // that round of its inbox
  uint32_t is_far : 1;
} Watch;

typedef struct WatchLink {
  Topic topic;
  uint32_t watch;
  uint32_t next_of_watch;
  uint32_t previous; // on the topic
  uint32_t next;
} WatchLink;

typedef struct Owner {
  uint32_t watched_fields; // a bit for each offset, modulo MASK_BITS, that may have a link
  uint32_t own_fields;     // of all its near watches
  uint32_t near;
  uint32_t far;
} Owner;

typedef struct Mailbox {
  Numbers sleepers;
  uint32_t round;
} Mailbox;

// Watches and links refer to each other by index, with 0 for none.
struct Wakeups {
  ARRAY(Watch) watches;
  ARRAY(WatchLink) links;
  uint32_t free_watch;
  uint32_t free_link;
  ARRAY(Owner) owners; // by slot
  Entities changed;    // the owners whose saved watches this tick has changed, with repeats
  Map far_watches;     // by key
  Map topics;          // the epoch of its last announcement, then its first link
  uint32_t epoch;      // moves on whenever announcing a topic again could wake someone new
  uint32_t links_by_channel[CHANNEL_COUNTERS][2]; // about NONE, and about anything else
  Mailbox inboxes[INBOX_COUNT];
  Map alarms; // by tick: 1 + an index into `due`
  ARRAY(Numbers) due;
  ARRAY(uint32_t) free_due;
  uint32_t removals;    // of entities, since the alarms were last rid of theirs
  uint32_t alarms_kept; // at that time
  Numbers wanted;
  Numbers spare;
};

enum { TAG_BITS = 28 };

static inline SleeperKey sleeper_key(Inbox inbox, Sleeper sleeper) {
  return pair_key(sleeper.owner, 0) | (uint64_t)inbox << TAG_BITS | (sleeper.tag & MAX_TAG);
}

static inline Sleeper key_sleeper(SleeperKey key) {
  return (Sleeper){(Entity)(key >> 32), (uint32_t)key & MAX_TAG};
}

static inline Inbox key_inbox(SleeperKey key) {
  return (Inbox)((uint32_t)key >> TAG_BITS);
}

// The inbox and tag as a keyframe has them.
static inline uint32_t key_code(SleeperKey key) {
  return key_sleeper(key).tag * INBOX_COUNT + key_inbox(key);
}

static inline SleeperKey coded_key(Entity owner, uint32_t code) {
  return sleeper_key((Inbox)(code % INBOX_COUNT), (Sleeper){owner, code / INBOX_COUNT});
}

static inline uint32_t *link_count(Wakeups *wakeups, Topic topic) {
  return &wakeups->links_by_channel[topic_channel(topic) % CHANNEL_COUNTERS][(uint32_t)topic != NONE];
}

static inline uint32_t offset_bit(uint32_t offset) {
  return 1U << offset % MASK_BITS;
}

// Appends those for which an alarm is set, in no order.
void alarms_list_ticks(const Wakeups *wakeups, Numbers *out);
// Fetches what announcing at most BATCH_SIZE topics will touch.
void watchers_prefetch(const Wakeups *wakeups, const Topic *topics, uint32_t count);
void watches_end_all(Wakeups *wakeups, const Record *owner);
// Those of some owners, which are in order and may be gone.
void watches_save(const Sim *sim, const Entities *ids, Buffer *out);
// Leaves out those of the `outdated` owners, which are in order.
void watches_restore(Sim *sim, const Packed *saved, const Entities *outdated);
