// Wake-ups in a keyframe: [watches, alarms, inboxes]. saved_watches.c has the first. The others are flat
// arrays of numbers in a fixed order, mostly differences from their neighbours, which compress well.
// If the watches were saved a tick ahead, two more follow: the owners whose watches have changed since, and
// all the watches of those.
#include "server/sim/changed_owners.h"
#include "server/sim/wakeups/watches.h"

enum { SAVED_WATCHES, SAVED_ALARMS, SAVED_INBOXES, SAVED_CHANGED_OWNERS, SAVED_CHANGED_WATCHES, SAVED_PARTS };

typedef struct Saver {
  Buffer numbers;
  uint32_t count;
  Entity owner;
  Numbers sorted;
  Numbers spare;
} Saver;

static void save_number(Saver *saver, int64_t number) {
  pack_int(&saver->numbers, number);
  saver->count++;
}

static void save_key(Saver *saver, SleeperKey key) {
  Sleeper sleeper = key_sleeper(key);
  save_number(saver, sleeper.owner - saver->owner);
  save_number(saver, key_code(key));
  saver->owner = sleeper.owner;
}

// Leaves out those who are gone, whether or not they have been tidied away.
static void sort_sleepers(Saver *saver, const State *state, const Numbers *sleepers) {
  saver->sorted.count = 0;
  EACH(key, *sleepers)
    if (state_slot(state, key_sleeper(*key).owner) != NO_SLOT)
      ARRAY_PUSH(saver->sorted, *key);
  numbers_sort_unique(&saver->sorted, &saver->spare);
}

static void save_sorted(Saver *saver) {
  save_number(saver, saver->sorted.count);
  EACH(key, saver->sorted)
    save_key(saver, *key);
}

static void end_array(Saver *saver, Buffer *out) {
  pack_array(out, saver->count);
  buffer_append(out, saver->numbers.data, saver->numbers.size);
  buffer_truncate(&saver->numbers, 0);
  saver->count = 0;
  saver->owner = NONE;
}

static void save_alarms(Saver *saver, const Sim *sim) {
  const Wakeups *wakeups = sim->wakeups;
  Numbers ticks = {0};
  alarms_list_ticks(wakeups, &ticks);
  numbers_sort_unique(&ticks, &saver->spare);
  EACH(tick, ticks) {
    sort_sleepers(saver, sim->state, &wakeups->due.items[map_get(&wakeups->alarms, *tick) - 1]);
    if (!saver->sorted.count)
      continue;
    save_number(saver, (Tick)*tick);
    save_sorted(saver);
  }
  ARRAY_FREE(ticks);
}

static void save_sleepers(const Sim *sim, Buffer *out) {
  const Wakeups *wakeups = sim->wakeups;
  Saver saver = {0};
  save_alarms(&saver, sim);
  end_array(&saver, out);
  for (int inbox = 0; inbox < INBOX_COUNT; inbox++) {
    sort_sleepers(&saver, sim->state, &wakeups->inboxes[inbox].sleepers);
    save_sorted(&saver);
  }
  end_array(&saver, out);
  buffer_free(&saver.numbers);
  ARRAY_FREE(saver.sorted);
  ARRAY_FREE(saver.spare);
}

void wakeups_save_ahead(const Sim *sim, Buffer *out) {
  watches_save(sim, &sim->state->populations[ROOT_KIND].ids, out);
}

void wakeups_save(const Sim *sim, Buffer *out) {
  pack_array(out, SAVED_CHANGED_OWNERS);
  wakeups_save_ahead(sim, out);
  save_sleepers(sim, out);
}

void wakeups_save_rest(const Sim *sim, const Buffer *ahead, Buffer *out) {
  pack_array(out, SAVED_PARTS);
  buffer_append(out, ahead->data, ahead->size);
  save_sleepers(sim, out);
  Entities changed = changed_owners_save(out, &sim->wakeups->changed);
  watches_save(sim, &changed, out);
  ARRAY_FREE(changed);
}

typedef struct WatchRestorer {
  const Packed *numbers;
  uint32_t next;
  uint32_t owner;
} WatchRestorer;

static bool has_more(const WatchRestorer *restorer) {
  return restorer->next < packed_count(restorer->numbers);
}

static uint32_t next_number(WatchRestorer *restorer) {
  return (uint32_t)packed_int(packed_item(restorer->numbers, restorer->next++));
}

static SleeperKey next_key(WatchRestorer *restorer) {
  restorer->owner += next_number(restorer);
  return coded_key((Entity)restorer->owner, next_number(restorer));
}

static void restore_sleepers(Sim *sim, WatchRestorer *restorer, Tick tick) {
  for (uint32_t left = next_number(restorer); left && has_more(restorer); left--) {
    SleeperKey key = next_key(restorer);
    wake_at(sim, key_inbox(key), key_sleeper(key), tick);
  }
}

// As formats 1 and 2 have them.
static void restore_listed_watches(Sim *sim, const Packed *saved) {
  Reads reads = {0};
  for (WatchRestorer watches = {.numbers = saved}; has_more(&watches);) {
    SleeperKey key = next_key(&watches);
    reads.count = 0;
    for (uint32_t left = next_number(&watches); left && has_more(&watches); left--) {
      uint32_t channel = next_number(&watches);
      ARRAY_PUSH(reads, topic_of(channel, (int32_t)(next_number(&watches) + watches.owner)));
    }
    wake_on(sim, key_inbox(key), key_sleeper(key), &reads);
  }
  ARRAY_FREE(reads);
}

void wakeups_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  if (earlier)
    return;
  wakeups_close(sim);
  wakeups_open(sim);
  ARRAY_RESIZE(sim->wakeups->owners, sim->state->slot_count);
  Entities changed = changed_owners_restore(packed_item(saved, SAVED_CHANGED_OWNERS));
  if (packed_count(packed_item(saved, SAVED_WATCHES)))
    restore_listed_watches(sim, packed_item(saved, SAVED_WATCHES));
  else
    watches_restore(sim, packed_item(saved, SAVED_WATCHES), &changed);
  watches_restore(sim, packed_item(saved, SAVED_CHANGED_WATCHES), &(Entities){0});
  ARRAY_FREE(changed);
  for (WatchRestorer alarms = {.numbers = packed_item(saved, SAVED_ALARMS)}; has_more(&alarms);) {
    Tick tick = (Tick)next_number(&alarms);
    restore_sleepers(sim, &alarms, tick);
  }
  for (WatchRestorer inboxes = {.numbers = packed_item(saved, SAVED_INBOXES)}; has_more(&inboxes);)
    restore_sleepers(sim, &inboxes, sim->tick);
}
