// Watches in a keyframe. There are more of them than of anything else, so they are bytes, with numbers as
// varints, and not msgpack's arrays. They are a map of
//   shapes: for each watch, the gap from the owner before, its tag and inbox, the mask of the owner's
//           fields that it reads, its count of links, and for each link twice its channel, plus 1 if it is
//           about the owner
//   abouts: by channel, what each other link is about, as the difference from the one before
#include "proto/base/varint.h"
#include "server/sim/wakeups/watches.h"

enum { STAGES = 5, LOOK_AHEAD = 4 * STAGES };

typedef struct ChannelColumn {
  uint32_t channel;
  uint32_t about; // the latest
  Buffer written;
  ByteCursor unread;
} ChannelColumn;

typedef struct ChannelColumns {
  ARRAY(ChannelColumn) all;
  Map by_channel; // to 1 + an index
} ChannelColumns;

static ChannelColumn *column_of(ChannelColumns *columns, uint32_t channel) {
  uint64_t found = map_get(&columns->by_channel, channel);
  if (!found) {
    ARRAY_PUSH(columns->all, (ChannelColumn){.channel = channel});
    map_put(&columns->by_channel, channel, found = columns->all.count);
  }
  return &columns->all.items[found - 1];
}

static void columns_free(ChannelColumns *columns) {
  EACH(column, columns->all)
    buffer_free(&column->written);
  ARRAY_FREE(columns->all);
  map_free(&columns->by_channel);
}

static void save_watch(const Wakeups *wakeups, const Watch *watch, Buffer *shapes, ChannelColumns *abouts) {
  const WatchLink *links = wakeups->links.items;
  uint32_t count = 0;
  for (uint32_t link = watch->first_link; link; link = links[link].next_of_watch)
    count++;
  varint_write(shapes, key_code(watch->key));
  varint_write(shapes, watch->is_far ? 0 : watch->own_fields);
  varint_write(shapes, count);
  for (uint32_t link = watch->first_link; link; link = links[link].next_of_watch) {
    Topic topic = links[link].topic;
    bool is_about_owner = (Entity)topic == key_sleeper(watch->key).owner;
    varint_write(shapes, 2 * (uint64_t)topic_channel(topic) + is_about_owner);
    if (is_about_owner)
      continue;
    ChannelColumn *column = column_of(abouts, topic_channel(topic));
    varint_write(&column->written, zigzag((int32_t)((uint32_t)topic - column->about)));
    column->about = (uint32_t)topic;
  }
}

// Fetches the coming watches in stages, as each link is found only through the one before.
static inline void prefetch_watches(const Wakeups *wakeups, const uint64_t *coming) {
  const Watch *watches = wakeups->watches.items;
  const WatchLink *links = wakeups->links.items;
  __builtin_prefetch(&watches[(uint32_t)coming[LOOK_AHEAD]]);
  for (int stage = 1; stage < STAGES; stage++) {
    uint32_t link = watches[(uint32_t)coming[LOOK_AHEAD - stage * (LOOK_AHEAD / STAGES)]].first_link;
    for (int fetched = 1; fetched < stage; fetched++)
      link = links[link].next_of_watch;
    __builtin_prefetch(&links[link]);
  }
  __asm__ volatile(""); // or GCC drops the call
}

// Each is an owner and then the index of a watch.
static Numbers list_by_owner(const Wakeups *wakeups) {
  Numbers listed = {0};
  Numbers spare = {0};
  ARRAY_RESERVE(listed, wakeups->watches.count);
  EACH(watch, wakeups->watches)
    if (watch->key && key_inbox(watch->key) != INBOX_AGGREGATES)
      ARRAY_PUSH(listed, pair_key(key_sleeper(watch->key).owner, (int32_t)(watch - wakeups->watches.items)));
  numbers_sort_by_high_half(&listed, &spare);
  ARRAY_FREE(spare);
  return listed;
}

void watches_save(const Wakeups *wakeups, Buffer *out) {
  Numbers listed = list_by_owner(wakeups);
  Buffer shapes = {0};
  ChannelColumns abouts = {0};
  uint64_t owner = NONE;
  EACH(entry, listed) {
    if (entry_end - entry > LOOK_AHEAD)
      prefetch_watches(wakeups, entry);
    varint_write(&shapes, (*entry >> 32) - owner);
    owner = *entry >> 32;
    save_watch(wakeups, &wakeups->watches.items[(uint32_t)*entry], &shapes, &abouts);
  }
  pack_map(out, 2);
  pack_string(out, "shapes");
  pack_bytes(out, shapes.data, shapes.size);
  pack_string(out, "abouts");
  pack_map(out, abouts.all.count);
  EACH(column, abouts.all) {
    pack_int(out, column->channel);
    pack_bytes(out, column->written.data, column->written.size);
  }
  ARRAY_FREE(listed);
  buffer_free(&shapes);
  columns_free(&abouts);
}

static void read_topics(const Record *owner, ByteCursor *shapes, ChannelColumns *abouts, Reads *out) {
  for (uint32_t fields = (uint32_t)varint_read(shapes); fields; fields &= fields - 1)
    if ((uint32_t)__builtin_ctz(fields) < owner->kind->fields.count)
      ARRAY_PUSH(*out, field_topic(owner->kind->fields.items[__builtin_ctz(fields)], owner->id));
  for (uint64_t left = varint_read(shapes); left && !shapes->failed; left--) {
    uint64_t link = varint_read(shapes);
    ChannelColumn *column = link % 2 ? NULL : column_of(abouts, (uint32_t)(link / 2));
    if (column)
      column->about += (uint32_t)unzigzag(varint_read(&column->unread));
    ARRAY_PUSH(*out, topic_of((uint32_t)(link / 2), column ? (int32_t)column->about : owner->id));
  }
}

void watches_restore(Sim *sim, const Packed *saved) {
  ChannelColumns abouts = {0};
  const Packed *columns = packed_get(saved, "abouts");
  for (uint32_t i = 0; columns && columns->type == MSGPACK_OBJECT_MAP && i < columns->via.map.size; i++)
    column_of(&abouts, (uint32_t)packed_int(&columns->via.map.ptr[i].key))->unread =
        packed_bytes(&columns->via.map.ptr[i].val);
  Reads reads = {0};
  uint32_t owner = NONE;
  for (ByteCursor shapes = packed_bytes(packed_get(saved, "shapes")); shapes.left && !shapes.failed;) {
    owner += (uint32_t)varint_read(&shapes);
    const Record *record = state_record(sim->state, (Entity)owner);
    if (!record) // it is damaged
      break;
    SleeperKey key = coded_key(record->id, (uint32_t)varint_read(&shapes));
    reads.count = 0;
    read_topics(record, &shapes, &abouts, &reads);
    wake_on(sim, key_inbox(key), key_sleeper(key), &reads);
  }
  ARRAY_FREE(reads);
  columns_free(&abouts);
}
