// Watches in a keyframe. There are more of them than of anything else, so they are bytes, with numbers as
// varints, and not msgpack's arrays. They are a map of
//   shapes: for each watch, the gap from the owner before, its tag and inbox, the mask of the owner's
//           fields that it reads, its count of links, and for each link twice its channel, plus 1 if it is
//           about the owner
//   abouts: by channel, what each other link is about, as the difference from the one before
#include "proto/base/varint.h"
#include "server/sim/wakeups/watches.h"

enum { OWNERS_AT_ONCE = 256, RECENT_CHANNELS = 256 };

typedef struct ChannelColumn {
  uint32_t channel;
  uint32_t about; // the latest
  Buffer written;
  ByteCursor unread;
} ChannelColumn;

typedef struct ChannelColumns {
  ARRAY(ChannelColumn) all;
  Map by_channel;                   // to 1 + an index
  uint32_t recent[RECENT_CHANNELS]; // the same by the channel's low bits, which spares most look-ups
} ChannelColumns;

static ChannelColumn *look_up_column(ChannelColumns *columns, uint32_t channel) {
  uint64_t found = map_get(&columns->by_channel, channel);
  if (!found) {
    ARRAY_PUSH(columns->all, (ChannelColumn){.channel = channel});
    map_put(&columns->by_channel, channel, found = columns->all.count);
  }
  return &columns->all.items[found - 1];
}

static inline ChannelColumn *column_of(ChannelColumns *columns, uint32_t channel) {
  uint32_t *recent = &columns->recent[channel % RECENT_CHANNELS];
  if (*recent && columns->all.items[*recent - 1].channel == channel)
    return &columns->all.items[*recent - 1];
  ChannelColumn *column = look_up_column(columns, channel);
  *recent = (uint32_t)(column - columns->all.items) + 1;
  return column;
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
  char *next = buffer_room(shapes, ((size_t)count + 3) * LONGEST_VARINT);
  next = varint_put(next, key_code(watch->key));
  next = varint_put(next, watch->is_far ? 0 : watch->own_fields);
  next = varint_put(next, count);
  for (uint32_t link = watch->first_link; link; link = links[link].next_of_watch) {
    Topic topic = links[link].topic;
    bool is_about_owner = (Entity)topic == key_sleeper(watch->key).owner;
    next = varint_put(next, 2 * (uint64_t)topic_channel(topic) + is_about_owner);
    if (is_about_owner)
      continue;
    ChannelColumn *column = column_of(abouts, topic_channel(topic));
    varint_write(&column->written, zigzag((int32_t)((uint32_t)topic - column->about)));
    column->about = (uint32_t)topic;
  }
  buffer_commit(shapes, next);
}

typedef ARRAY(uint32_t) WatchIndexes;

typedef struct WatchWriter {
  const Wakeups *wakeups;
  Buffer shapes;
  ChannelColumns abouts;
  Entity owner; // the latest
  WatchIndexes watches;
  WatchIndexes links;
} WatchWriter;

typedef ARRAY(const Owner *) Owners;

// A chain ends in index 0. There is no branch, as whether one goes on is a coin toss.
static void drop_ended(WatchIndexes *chains) {
  uint32_t kept = 0;
  EACH(index, *chains) {
    uint32_t next = *index;
    chains->items[kept] = next;
    kept += next != 0;
  }
  chains->count = kept;
}

// Brings their watches and links into the cache. Each is found only through the one before, so the chains are
// followed abreast, in loops so short that their misses overlap.
static void prefetch_watches(WatchWriter *writer, const Owners *owners) {
  const Watch *watches = writer->wakeups->watches.items;
  const WatchLink *links = writer->wakeups->links.items;
  writer->watches.count = writer->links.count = 0;
  EACH(owner, *owners) {
    ARRAY_PUSH(writer->watches, (*owner)->near);
    if ((*owner)->far)
      ARRAY_PUSH(writer->watches, (*owner)->far);
  }
  for (drop_ended(&writer->watches); writer->watches.count; drop_ended(&writer->watches)) {
    ARRAY_RESERVE(writer->links, writer->links.count + writer->watches.count);
    uint32_t *first_links = writer->links.items + writer->links.count;
    writer->links.count += writer->watches.count;
    EACH(index, writer->watches) {
      const Watch *watch = &watches[*index];
      prefetch(&watch->key);
      *first_links++ = watch->first_link;
      *index = watch->next;
    }
  }
  for (drop_ended(&writer->links); writer->links.count; drop_ended(&writer->links)) {
    EACH(index, writer->links) {
      prefetch(&links[*index].topic);
      *index = links[*index].next_of_watch;
    }
  }
}

// The oldest near one is first, so that restoring gives the same chains.
static void save_watches_of(WatchWriter *writer, const Owner *owner) {
  const Watch *watches = writer->wakeups->watches.items;
  writer->watches.count = 0;
  for (uint32_t index = owner->far; index; index = watches[index].next)
    ARRAY_PUSH(writer->watches, index);
  for (uint32_t index = owner->near; index; index = watches[index].next)
    ARRAY_PUSH(writer->watches, index);
  while (writer->watches.count) {
    const Watch *watch = &watches[writer->watches.items[--writer->watches.count]];
    if (key_inbox(watch->key) == INBOX_AGGREGATES)
      continue;
    varint_write(&writer->shapes, (uint64_t)(key_sleeper(watch->key).owner - writer->owner));
    writer->owner = key_sleeper(watch->key).owner;
    save_watch(writer->wakeups, watch, &writer->shapes, &writer->abouts);
  }
}

static void save_and_empty(WatchWriter *writer, Owners *owners) {
  prefetch_watches(writer, owners);
  EACH(owner, *owners)
    save_watches_of(writer, *owner);
  owners->count = 0;
}

void watches_save(const Sim *sim, const Entities *ids, Buffer *out) {
  WatchWriter writer = {.wakeups = sim->wakeups};
  Owners owners = {0};
  EACH(id, *ids) {
    uint32_t slot = state_slot(sim->state, *id);
    const Owner *owner = slot == NO_SLOT ? NULL : &sim->wakeups->owners.items[slot];
    if (owner && (owner->near || owner->far))
      ARRAY_PUSH(owners, owner);
    if (owners.count == OWNERS_AT_ONCE)
      save_and_empty(&writer, &owners);
  }
  save_and_empty(&writer, &owners);
  pack_map(out, 2);
  pack_string(out, "shapes");
  pack_and_free(out, &writer.shapes);
  pack_string(out, "abouts");
  pack_map(out, writer.abouts.all.count);
  EACH(column, writer.abouts.all) {
    pack_int(out, column->channel);
    pack_bytes(out, column->written.data, column->written.size);
  }
  ARRAY_FREE(owners);
  ARRAY_FREE(writer.watches);
  ARRAY_FREE(writer.links);
  columns_free(&writer.abouts);
}

static void read_own_fields(const Record *owner, uint32_t mask, Reads *out) {
  for (uint32_t fields = mask; fields; fields &= fields - 1)
    if ((uint32_t)__builtin_ctz(fields) < owner->kind->fields.count)
      ARRAY_PUSH(*out, field_topic(owner->kind->fields.items[__builtin_ctz(fields)], owner->id));
}

static void read_links(Entity owner, ByteCursor *shapes, ChannelColumns *abouts, Reads *out) {
  for (uint64_t left = varint_read(shapes); left && !shapes->failed; left--) {
    uint64_t link = varint_read(shapes);
    ChannelColumn *column = link % 2 ? NULL : column_of(abouts, (uint32_t)(link / 2));
    if (column)
      column->about += (uint32_t)unzigzag(varint_read(&column->unread));
    ARRAY_PUSH(*out, topic_of((uint32_t)(link / 2), column ? (int32_t)column->about : owner));
  }
}

void watches_restore(Sim *sim, const Packed *saved, const Entities *outdated) {
  ChannelColumns abouts = {0};
  const Packed *columns = packed_get(saved, "abouts");
  for (uint32_t i = 0; columns && columns->type == MSGPACK_OBJECT_MAP && i < columns->via.map.size; i++)
    column_of(&abouts, (uint32_t)packed_int(&columns->via.map.ptr[i].key))->unread =
        packed_bytes(&columns->via.map.ptr[i].val);
  Reads reads = {0};
  uint32_t owner = NONE;
  for (ByteCursor shapes = packed_bytes(packed_get(saved, "shapes")); shapes.left && !shapes.failed;) {
    owner += (uint32_t)varint_read(&shapes);
    SleeperKey key = coded_key((Entity)owner, (uint32_t)varint_read(&shapes));
    uint32_t own_fields = (uint32_t)varint_read(&shapes);
    reads.count = 0;
    read_links((Entity)owner, &shapes, &abouts, &reads);
    const Record *record = state_record(sim->state, (Entity)owner);
    if (!record || entities_have(outdated, record->id))
      continue;
    read_own_fields(record, own_fields, &reads);
    wake_on(sim, key_inbox(key), key_sleeper(key), &reads);
  }
  ARRAY_FREE(reads);
  columns_free(&abouts);
}
