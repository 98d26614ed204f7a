// Turns changes and the passing of ticks into full inboxes.
#include "server/sim/wakeups/watches.h"

enum { LOOK_AHEAD = 24, HORIZON = 1024, FEW_REMOVALS = 256 };

void wakeups_open(Sim *sim) {
  Wakeups *wakeups = sim->wakeups = NEW(Wakeups);
  ARRAY_PUSH(wakeups->watches, (Watch){0});
  ARRAY_PUSH(wakeups->links, (WatchLink){0});
  wakeups->epoch = 1;
  for (int inbox = 0; inbox < INBOX_COUNT; inbox++)
    wakeups->inboxes[inbox].round = 1;
}

void wakeups_close(Sim *sim) {
  Wakeups *wakeups = sim->wakeups;
  for (int inbox = 0; inbox < INBOX_COUNT; inbox++)
    ARRAY_FREE(wakeups->inboxes[inbox].sleepers);
  EACH(sleepers, wakeups->due)
    ARRAY_FREE(*sleepers);
  ARRAY_FREE(wakeups->due);
  ARRAY_FREE(wakeups->free_due);
  ARRAY_FREE(wakeups->watches);
  ARRAY_FREE(wakeups->links);
  ARRAY_FREE(wakeups->owners);
  ARRAY_FREE(wakeups->changed);
  ARRAY_FREE(wakeups->wanted);
  ARRAY_FREE(wakeups->spare);
  map_free(&wakeups->far_watches);
  map_free(&wakeups->topics);
  map_free(&wakeups->alarms);
  free(wakeups);
}

static void deliver(Wakeups *wakeups, SleeperKey key) {
  ARRAY_PUSH(wakeups->inboxes[key_inbox(key)].sleepers, key);
}

static void wake_watch(Wakeups *wakeups, Watch *watch) {
  uint32_t round = wakeups->inboxes[key_inbox(watch->key)].round;
  if (watch->woken_in != round)
    deliver(wakeups, watch->key);
  watch->woken_in = round & INT32_MAX;
}

void wake_now(Sim *sim, Inbox inbox, Sleeper sleeper) {
  deliver(sim->wakeups, sleeper_key(inbox, sleeper));
}

static Numbers *due_at(Wakeups *wakeups, Tick tick) {
  uint64_t found = map_get(&wakeups->alarms, (uint64_t)tick);
  if (!found) {
    if (!wakeups->free_due.count) {
      ARRAY_PUSH(wakeups->free_due, wakeups->due.count);
      ARRAY_PUSH(wakeups->due, (Numbers){0});
    }
    found = wakeups->free_due.items[--wakeups->free_due.count] + 1;
    map_put(&wakeups->alarms, (uint64_t)tick, found);
  }
  return &wakeups->due.items[found - 1];
}

void wake_at(Sim *sim, Inbox inbox, Sleeper sleeper, Tick tick) {
  assert(inbox < INBOX_COUNT && sleeper.tag <= MAX_TAG);
  Numbers *sleepers = tick > sim->tick ? due_at(sim->wakeups, tick) : &sim->wakeups->inboxes[inbox].sleepers;
  ARRAY_PUSH(*sleepers, sleeper_key(inbox, sleeper));
}

// Owners reach their horizons at different ticks.
Tick wakeups_horizon(const Sim *sim, Entity owner, Tick tick) {
  int64_t now = sim->tick;
  return tick - now <= HORIZON ? tick : value_saturate(now + HORIZON - (now + owner) % HORIZON);
}

static void release_due(Wakeups *wakeups, Tick tick, uint32_t index) {
  ARRAY_FREE(wakeups->due.items[index]);
  ARRAY_PUSH(wakeups->free_due, index);
  map_put(&wakeups->alarms, (uint64_t)tick, 0);
}

// Drops the alarms of entities that are gone.
static void tidy_alarms(Sim *sim) {
  Wakeups *wakeups = sim->wakeups;
  Numbers ticks = {0};
  alarms_list_ticks(wakeups, &ticks);
  wakeups->removals = wakeups->alarms_kept = 0;
  EACH(tick, ticks) {
    uint32_t index = (uint32_t)map_get(&wakeups->alarms, *tick) - 1;
    Numbers *due = &wakeups->due.items[index];
    uint32_t kept = 0;
    EACH(key, *due)
      if (state_record(sim->state, key_sleeper(*key).owner))
        due->items[kept++] = *key;
    due->count = kept;
    wakeups->alarms_kept += kept;
    if (!kept)
      release_due(wakeups, (Tick)*tick, index);
  }
  ARRAY_FREE(ticks);
}

void alarms_list_ticks(const Wakeups *wakeups, Numbers *out) {
  for (uint32_t i = 0; i < wakeups->alarms.capacity; i++)
    if (wakeups->alarms.entries[i].value)
      ARRAY_PUSH(*out, wakeups->alarms.entries[i].key);
}

// Returns whether anyone watches it.
static bool announce(Wakeups *wakeups, Topic topic) {
  if (!*link_count(wakeups, topic))
    return false;
  MapEntry *entry = map_probe(&wakeups->topics, topic);
  if (!entry->value || entry->value >> 32 == wakeups->epoch)
    return entry->value;
  uint32_t first = (uint32_t)entry->value;
  entry->value = (uint64_t)wakeups->epoch << 32 | first;
  for (uint32_t link = first; link; link = wakeups->links.items[link].next)
    wake_watch(wakeups, &wakeups->watches.items[wakeups->links.items[link].watch]);
  return true;
}

void wakeups_announce(Sim *sim, Topic topic) {
  announce(sim->wakeups, topic);
}

bool wakeups_heeded(const Sim *sim, uint32_t channel) {
  return *link_count(sim->wakeups, topic_of(channel, NONE + 1)) > 0;
}

bool wakeups_any_heeded(const Sim *sim) {
  return sim->wakeups->topics.count > 0;
}

void wakeups_announce_all(Sim *sim, const Reads *topics) {
  for (uint32_t i = 0; i < topics->count; i++) {
    if (i % BATCH_SIZE == 0)
      watchers_prefetch(sim->wakeups, topics->items + i, batch_end(i, topics->count) - i);
    announce(sim->wakeups, topics->items[i]);
  }
}

void wakeups_drop_unwatched(const Sim *sim, Reads *topics, uint32_t first) {
  const Map *watched = &sim->wakeups->topics;
  uint32_t kept = first;
  for (uint32_t i = first, fetched = first; i < topics->count; i++) {
    while (fetched < LESSER(i + LOOK_AHEAD, topics->count))
      prefetch_entry(watched, topics->items[fetched++]);
    Topic topic = topics->items[kept] = topics->items[i];
    kept += map_get(watched, topic) != 0;
  }
  topics->count = kept;
}

bool wakeups_pending(const Sim *sim, Inbox inbox) {
  return sim->wakeups->inboxes[inbox].sleepers.count > 0;
}

static void begin_round(Wakeups *wakeups, Mailbox *mailbox) {
  ARRAY_EMPTY(mailbox->sleepers);
  mailbox->round = mailbox->round % INT32_MAX + 1;
  wakeups->epoch = wakeups->epoch % UINT32_MAX + 1;
}

void wakeups_discard(Sim *sim, Inbox inbox) {
  begin_round(sim->wakeups, &sim->wakeups->inboxes[inbox]);
}

void wakeups_take_all(Sim *sim, Inbox inbox, Sleepers *out) {
  Wakeups *wakeups = sim->wakeups;
  Mailbox *mailbox = &wakeups->inboxes[inbox];
  ARRAY_EMPTY(*out);
  if (!mailbox->sleepers.count)
    return;
  Numbers spare = {0}; // not kept, as sorting swaps the two, and each inbox would grow to the largest
  numbers_sort_unique(&mailbox->sleepers, &spare);
  ARRAY_FREE(spare);
  ARRAY_RESERVE(*out, mailbox->sleepers.count);
  EACH(key, mailbox->sleepers)
    out->items[out->count++] = key_sleeper(*key);
  begin_round(wakeups, mailbox);
}

RecordBatch sleepers_batch(const Sim *sim, const Sleepers *sleepers, uint32_t first) {
  RecordBatch batch;
  batch.count = 0;
  for (uint32_t i = first; i < batch_end(first, sleepers->count); i++)
    record_batch_add(&batch, sim->state, sleepers->items[i].owner);
  return batch;
}

void wakeups_take(Sim *sim, Inbox inbox, Sleepers *out) {
  wakeups_take_all(sim, inbox, out);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < out->count; i++) {
    if (i % BATCH_SIZE == 0) {
      RecordBatch owners = sleepers_batch(sim, out, i);
      wakeups_prefetch_watches(sim, &owners, 0);
    }
    if (state_record(sim->state, out->items[i].owner))
      out->items[kept++] = out->items[i];
  }
  out->count = kept;
}

static void notice_field(Sim *sim, const Record *record, const Field *field) {
  Wakeups *wakeups = sim->wakeups;
  Owner *owner = &wakeups->owners.items[record->slot];
  uint32_t bit = offset_bit(field->offset);
  if (owner->own_fields & bit && field->offset < MASK_BITS)
    for (uint32_t index = owner->near; index; index = wakeups->watches.items[index].next)
      if (wakeups->watches.items[index].own_fields & bit)
        wake_watch(wakeups, &wakeups->watches.items[index]);
  bool has_bit_to_itself = record->kind->fields.count <= MASK_BITS;
  if (owner->watched_fields & bit && !announce(wakeups, field_topic(field, record->id)) && has_bit_to_itself)
    owner->watched_fields &= ~bit;
  if (*link_count(wakeups, field_topic(field, NONE)))
    wakeups_announce(sim, field_topic(field, NONE));
}

static void notice_removal(Sim *sim, const Record *record) {
  uint32_t watched = sim->wakeups->owners.items[record->slot].watched_fields;
  watches_end_all(sim->wakeups, record);
  sim->wakeups->removals++;
  EACH(field, record->kind->fields)
    if (watched & offset_bit((*field)->offset))
      wakeups_announce(sim, field_topic(*field, record->id));
  wakeups_announce(sim, topic_of(CHANNEL_EXISTENCE, record->id));
}

void wakeups_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_SET) {
    notice_field(sim, record, sim->world->schema->fields.items[change->field]);
    return;
  }
  if (change->type == CHANGE_REMOVE)
    notice_removal(sim, record);
  else
    ARRAY_RESIZE(sim->wakeups->owners, state_slots_wanted(sim->state));
  for (const Kind *kind = record->kind; kind; kind = kind->parent)
    wakeups_announce(sim, topic_of(CHANNEL_MEMBERS, kind->index));
}

void wakeups_begin_tick(Sim *sim) {
  Wakeups *wakeups = sim->wakeups;
  ARRAY_EMPTY(wakeups->changed);
  wakeups_announce(sim, topic_of(CHANNEL_TICK, EVERY_TICK));
  wakeups_announce(sim, topic_of(CHANNEL_TICK, sim->tick));
  if (wakeups->removals > FEW_REMOVALS + wakeups->alarms_kept)
    tidy_alarms(sim);
  uint64_t found = map_get(&wakeups->alarms, (uint64_t)sim->tick);
  if (!found)
    return;
  EACH(key, wakeups->due.items[found - 1])
    deliver(wakeups, *key);
  release_due(wakeups, sim->tick, (uint32_t)found - 1);
}
