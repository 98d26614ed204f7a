// Ties watches to the topics that they read.
#include "server/sim/wakeups/watches.h"

static uint32_t first_link(const Wakeups *wakeups, Topic topic) {
  return (uint32_t)map_get(&wakeups->topics, topic);
}

static uint32_t link_add(Sim *sim, uint32_t watch, Topic topic, uint32_t next_of_watch) {
  Wakeups *wakeups = sim->wakeups;
  uint32_t index = wakeups->free_link;
  if (index) {
    wakeups->free_link = wakeups->links.items[index].next;
    prefetch_to_write(&wakeups->links.items[wakeups->free_link]);
  } else {
    index = wakeups->links.count;
    ARRAY_PUSH(wakeups->links, (WatchLink){0});
  }
  uint32_t next = first_link(wakeups, topic);
  wakeups->links.items[index] = (WatchLink){topic, watch, next_of_watch, 0, next};
  wakeups->links.items[next].previous = index;
  map_put(&wakeups->topics, topic, index);
  ++*link_count(wakeups, topic);
  const Schema *schema = sim->world->schema;
  uint32_t about =
      topic_channel(topic) < schema->fields.count ? state_slot(sim->state, (Entity)topic) : NO_SLOT;
  if (about != NO_SLOT)
    wakeups->owners.items[about].watched_fields |=
        offset_bit(schema->fields.items[topic_channel(topic)]->offset);
  return index;
}

// Returns the watch's next link.
static uint32_t link_remove(Wakeups *wakeups, uint32_t index) {
  WatchLink link = wakeups->links.items[index];
  wakeups->links.items[link.next].previous = link.previous;
  if (link.previous)
    wakeups->links.items[link.previous].next = link.next;
  else
    map_put(&wakeups->topics, link.topic, link.next);
  --*link_count(wakeups, link.topic);
  wakeups->links.items[index].next = wakeups->free_link;
  wakeups->free_link = index;
  return link.next_of_watch;
}

// Makes the watch's links those in `wanted`, keeping the ones that it has.
static void relink(Sim *sim, uint32_t watch) {
  Wakeups *wakeups = sim->wakeups;
  // Link 0 stands before the first, so that the first needs no case of its own.
  wakeups->links.items[0].next_of_watch = wakeups->watches.items[watch].first_link;
  uint32_t last = 0;
  uint32_t link = wakeups->links.items[0].next_of_watch;
  EACH(topic, wakeups->wanted) {
    while (link && wakeups->links.items[link].topic < *topic)
      link = link_remove(wakeups, link);
    if (!link || wakeups->links.items[link].topic != *topic)
      link = link_add(sim, watch, *topic, link);
    wakeups->links.items[last].next_of_watch = link;
    last = link;
    link = wakeups->links.items[link].next_of_watch;
  }
  while (link)
    link = link_remove(wakeups, link);
  wakeups->links.items[last].next_of_watch = 0;
  wakeups->watches.items[watch].first_link = wakeups->links.items[0].next_of_watch;
}

static uint32_t watch_add(Wakeups *wakeups, Owner *owner, SleeperKey key, bool is_far) {
  uint32_t index = wakeups->free_watch;
  if (index) {
    wakeups->free_watch = wakeups->watches.items[index].next;
    prefetch_to_write(&wakeups->watches.items[wakeups->free_watch]);
  } else {
    index = wakeups->watches.count;
    ARRAY_PUSH(wakeups->watches, (Watch){0});
  }
  uint32_t *first = is_far ? &owner->far : &owner->near;
  wakeups->watches.items[index] = (Watch){.key = key, .next = *first, .is_far = is_far};
  if (is_far) {
    wakeups->watches.items[*first].previous = index;
    map_put(&wakeups->far_watches, key, index);
  }
  *first = index;
  return index;
}

static void watch_remove(Wakeups *wakeups, Owner *owner, uint32_t index) {
  Watch *watch = &wakeups->watches.items[index];
  for (uint32_t link = watch->first_link; link;)
    link = link_remove(wakeups, link);
  if (watch->is_far) {
    wakeups->watches.items[watch->next].previous = watch->previous;
    *(watch->previous ? &wakeups->watches.items[watch->previous].next : &owner->far) = watch->next;
    map_put(&wakeups->far_watches, watch->key, 0);
  } else {
    uint32_t *place = &owner->near;
    while (*place != index)
      place = &wakeups->watches.items[*place].next;
    *place = watch->next;
  }
  *watch = (Watch){.next = wakeups->free_watch};
  wakeups->free_watch = index;
}

void watches_end_all(Wakeups *wakeups, const Record *owner) {
  Owner *ended = &wakeups->owners.items[owner->slot];
  while (ended->near || ended->far)
    watch_remove(wakeups, ended, ended->near ? ended->near : ended->far);
  *ended = (Owner){0};
}

static uint32_t watch_find(const Wakeups *wakeups, const Owner *owner, SleeperKey key, uint32_t *near_count) {
  for (uint32_t index = owner->near; index; index = wakeups->watches.items[index].next, ++*near_count)
    if (wakeups->watches.items[index].key == key)
      return index;
  return owner->far ? (uint32_t)map_get(&wakeups->far_watches, key) : 0;
}

// Whether one of these topics is a field that the entity has.
static bool has_field_of(const Sim *sim, const Topic *topics, uint32_t count, Entity entity) {
  const Schema *schema = sim->world->schema;
  for (uint32_t i = 0; i < count && topic_channel(topics[i]) < schema->fields.count; i++) {
    const Record *record = (Entity)topics[i] == entity ? state_record(sim->state, entity) : NULL;
    if (record && kind_is(record->kind, schema->fields.items[topic_channel(topics[i])]->owner))
      return true;
  }
  return false;
}

// A removal announces the entity's fields too, so who watches one of those needs no link for that. Among many
// topics, finding out would cost more than it saves.
static void drop_implied(const Sim *sim, Numbers *sorted) {
  enum { FEW_TOPICS = 16 };
  if (sorted->count > FEW_TOPICS)
    return;
  uint32_t kept = 0;
  EACH(topic, *sorted)
    if (topic_channel(*topic) != CHANNEL_EXISTENCE || !has_field_of(sim, sorted->items, kept, (Entity)*topic))
      sorted->items[kept++] = *topic;
  sorted->count = kept;
}

// Moves the reads into the watch's mask where it can, and the rest into `wanted`.
static void split_reads(Sim *sim, Watch *watch, const Record *record, const Reads *reads) {
  const Schema *schema = sim->world->schema;
  Wakeups *wakeups = sim->wakeups;
  wakeups->wanted.count = 0;
  if (!watch->is_far)
    watch->own_fields = 0;
  EACH(topic, *reads) {
    bool is_own =
        !watch->is_far && (Entity)*topic == record->id && topic_channel(*topic) < schema->fields.count;
    const Field *field = is_own ? schema->fields.items[topic_channel(*topic)] : NULL;
    if (field && field->offset < MASK_BITS && kind_is(record->kind, field->owner))
      watch->own_fields |= offset_bit(field->offset);
    else
      ARRAY_PUSH(wakeups->wanted, *topic);
  }
  numbers_sort_unique(&wakeups->wanted, &wakeups->spare);
  drop_implied(sim, &wakeups->wanted);
}

static void gather_own_fields(const Wakeups *wakeups, Owner *owner) {
  owner->own_fields = 0;
  for (uint32_t index = owner->near; index; index = wakeups->watches.items[index].next)
    owner->own_fields |= wakeups->watches.items[index].own_fields;
}

static uint64_t signature_of(const Reads *reads) {
  uint64_t signature = 1;
  EACH(topic, *reads)
    signature += hash_number(*topic + 1);
  return signature;
}

bool wakeups_has_watch(const Sim *sim, Inbox inbox, Sleeper sleeper, const Reads *reads) {
  const Wakeups *wakeups = sim->wakeups;
  const Owner *owner = &wakeups->owners.items[state_record(sim->state, sleeper.owner)->slot];
  uint32_t index = watch_find(wakeups, owner, sleeper_key(inbox, sleeper), &(uint32_t){0});
  return index ? wakeups->watches.items[index].signature == signature_of(reads) : !reads->count;
}

static void note_change(Wakeups *wakeups, Inbox inbox, Entity owner) {
  if (inbox != INBOX_AGGREGATES)
    ARRAY_PUSH(wakeups->changed, owner);
}

void wake_on(Sim *sim, Inbox inbox, Sleeper sleeper, const Reads *reads) {
  Wakeups *wakeups = sim->wakeups;
  const Record *record = state_record(sim->state, sleeper.owner);
  if (!record)
    return;
  Owner *owner = &wakeups->owners.items[record->slot];
  SleeperKey key = sleeper_key(inbox, sleeper);
  uint32_t near_count = 0;
  uint32_t index = watch_find(wakeups, owner, key, &near_count);
  if (!reads || !reads->count) {
    if (index) {
      note_change(wakeups, inbox, sleeper.owner);
      watch_remove(wakeups, owner, index);
      gather_own_fields(wakeups, owner);
    }
    return;
  }
  uint64_t signature = signature_of(reads);
  if (!index)
    index = watch_add(wakeups, owner, key, near_count == MAX_NEAR_WATCHES);
  Watch *watch = &wakeups->watches.items[index];
  if (watch->signature == signature)
    return;
  note_change(wakeups, inbox, sleeper.owner);
  watch->signature = signature;
  uint32_t own_fields = watch->own_fields;
  split_reads(sim, watch, record, reads);
  if (watch->own_fields != own_fields)
    gather_own_fields(wakeups, owner);
  relink(sim, index);
}
