// Goes down the lists of a whole batch side by side; see batches.h.
#include "server/sim/wakeups/watches.h"

// Indexes of watches or of links, which have been asked for and are read in the next pass.
typedef struct Cursors {
  uint32_t count;
  uint32_t indexes[2 * BATCH_SIZE];
} Cursors;

static void cursors_add(Cursors *cursors, uint32_t index, const void *memory) {
  if (!index || cursors->count == LENGTH_OF(cursors->indexes))
    return;
  prefetch(memory);
  cursors->indexes[cursors->count++] = index;
}

// Empties it, so that a pass can fill it again as it reads.
static uint32_t begin_pass(Cursors *cursors) {
  uint32_t count = cursors->count;
  cursors->count = 0;
  return count;
}

// Gives the first link of each watch that is for one of the inboxes.
static Cursors follow_watches(const Wakeups *wakeups, Cursors *watches, uint32_t inboxes) {
  Cursors links;
  links.count = 0;
  for (uint32_t count; (count = begin_pass(watches));) {
    for (uint32_t i = 0; i < count; i++) {
      const Watch *watch = &wakeups->watches.items[watches->indexes[i]];
      cursors_add(watches, watch->next, &wakeups->watches.items[watch->next]);
      if (inboxes >> key_inbox(watch->key) & 1)
        cursors_add(&links, watch->first_link, &wakeups->links.items[watch->first_link]);
    }
  }
  return links;
}

static void prefetch_owners(const Wakeups *wakeups, const RecordBatch *batch) {
  EACH_IN_BATCH(record, batch)
    prefetch(&wakeups->owners.items[record->slot]);
}

void wakeups_prefetch_watches(const Sim *sim, const RecordBatch *owners, uint32_t inboxes) {
  enum { MOST_LINKS = 8 }; // of one watch
  const Wakeups *wakeups = sim->wakeups;
  prefetch_owners(wakeups, owners);
  Cursors watches;
  watches.count = 0;
  EACH_IN_BATCH(record, owners) {
    uint32_t first = wakeups->owners.items[record->slot].near;
    cursors_add(&watches, first, &wakeups->watches.items[first]);
  }
  Cursors links = follow_watches(wakeups, &watches, inboxes);
  for (uint32_t pass = 0, count; pass < MOST_LINKS && (count = begin_pass(&links)); pass++) {
    for (uint32_t i = 0; i < count; i++) {
      const WatchLink *link = &wakeups->links.items[links.indexes[i]];
      cursors_add(&links, link->next_of_watch, &wakeups->links.items[link->next_of_watch]);
      prefetch_to_write(&wakeups->links.items[link->next]);
      if (link->previous)
        prefetch_to_write(&wakeups->links.items[link->previous]);
      else
        prefetch_entry(&wakeups->topics, link->topic);
    }
  }
}

void wakeups_prefetch_topics(const Sim *sim, Entity owner, const Reads *reads) {
  for (uint32_t i = 0; i < LESSER(reads->count, BATCH_SIZE); i++) {
    Entity about = (Entity)reads->items[i];
    if (about == owner)
      continue;
    prefetch_entry(&sim->wakeups->topics, reads->items[i]);
    uint32_t slot = topic_channel(reads->items[i]) < CHANNEL_TICK ? state_slot(sim->state, about) : NO_SLOT;
    if (slot != NO_SLOT)
      prefetch_to_write(&sim->wakeups->owners.items[slot]);
  }
}

void watchers_prefetch(const Wakeups *wakeups, const Topic *topics, uint32_t count) {
  enum { MOST_WATCHERS = 3 }; // of one topic
  for (uint32_t i = 0; i < count; i++)
    prefetch_entry(&wakeups->topics, topics[i]);
  Cursors links;
  links.count = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t first = (uint32_t)map_get(&wakeups->topics, topics[i]);
    cursors_add(&links, first, &wakeups->links.items[first]);
  }
  for (uint32_t pass = 0; pass < MOST_WATCHERS && (count = begin_pass(&links)); pass++) {
    for (uint32_t i = 0; i < count; i++) {
      const WatchLink *link = &wakeups->links.items[links.indexes[i]];
      prefetch_to_write(&wakeups->watches.items[link->watch]);
      cursors_add(&links, link->next, &wakeups->links.items[link->next]);
    }
  }
}

// One level of the owner's own watches, of which there are several in a chain.
static void prefetch_near_watch(const Wakeups *wakeups, const Owner *owner, uint32_t level) {
  uint32_t index = owner->near;
  for (; index && level; level--)
    index = wakeups->watches.items[index].next;
  prefetch_to_write(&wakeups->watches.items[index]);
}

// One level of the way from a topic to its first watcher.
static void prefetch_first_watcher(const Wakeups *wakeups, Topic topic, uint32_t level) {
  if (level == 0) {
    prefetch_entry(&wakeups->topics, topic);
    return;
  }
  const WatchLink *link = &wakeups->links.items[(uint32_t)map_get(&wakeups->topics, topic)];
  prefetch(level == 1 ? (const void *)link : &wakeups->watches.items[link->watch]);
}

void wakeups_prefetch_move(const Sim *sim, const Record *record, Value from, uint32_t level) {
  (void)from;
  const Wakeups *wakeups = sim->wakeups;
  const Owner *owner = &wakeups->owners.items[record->slot];
  if (level == 0) {
    prefetch(owner);
    return;
  }
  if (owner->own_fields & offset_bit(FIELD_POS))
    prefetch_near_watch(wakeups, owner, level - 1);
  if (owner->watched_fields & offset_bit(FIELD_POS))
    prefetch_first_watcher(wakeups, topic_of(FIELD_POS, record->id), level - 1);
}
