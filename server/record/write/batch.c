#include "server/record/write/batch.h"

#include <assert.h>

#include "proto/wire/recorded.h"

static const char *copy_string(Batch *batch, const char *string) {
  if (!string)
    return NULL;
  batch->bytes += strlen(string);
  return arena_string(&batch->arena, string);
}

static void add(Batch *batch, Item item, size_t bytes) {
  ARRAY_PUSH(batch->items, item);
  batch->bytes += sizeof item + bytes;
}

// Copies the texts that the writer does not have yet. A sweep frees unused texts and reuses their numbers, so
// after one, all are copied.
static void copy_new_texts(Batch *batch, Item *item, const Texts *texts, CopyProgress *sent) {
  bool copies_all = item->type == ITEM_SEGMENT_START || sent->sweeps != texts->sweeps;
  uint32_t count = copies_all ? texts->all.count : texts->added.count - sent->texts;
  TextCopy *copies = ARENA_ARRAY(&batch->arena, TextCopy, count);
  item->texts.items = copies;
  for (uint32_t index = 0; index < count; index++) {
    Value number = copies_all ? (Value)index : texts->added.items[sent->texts + index];
    if (!texts->all.items[number].strings)
      continue;
    const char **strings = ARENA_ARRAY(&batch->arena, const char *, texts->language_count);
    for (uint32_t language = 0; language < texts->language_count; language++)
      strings[language] = copy_string(batch, texts_get(texts, number, language));
    copies[item->texts.count++] = (TextCopy){number, strings};
  }
  sent->sweeps = texts->sweeps;
  sent->texts = texts->added.count;
}

void batch_add_segment_start(Batch *batch, SegmentStart *segment_start, const State *state,
                             CopyProgress *sent) {
  Item item = {ITEM_SEGMENT_START, segment_start->tick, .segment_start = segment_start};
  *sent = (CopyProgress){.last_id = state->last_id};
  copy_new_texts(batch, &item, &state->texts, sent);
  size_t bytes = segment_start->state.size + segment_start->parts.size;
  EACH(source, segment_start->sources)
    bytes += source->size;
  add(batch, item, bytes);
}

static bool is_unrecorded(const Event *event) {
  return event->type == EVENT_ACK && event_detail(event, "unrecorded");
}

// Whether the command was refused over the player's quota, so that it is only counted. Such acks come in the
// order of their commands; `next` is the event at which to go on looking.
static bool is_only_counted(const Sim *sim, const Command *command, uint32_t *next) {
  const Events *events = &sim->events;
  while (command->expendable && *next < events->all.count && !is_unrecorded(&events->all.items[*next]))
    ++*next;
  const Event *ack = command->expendable && *next < events->all.count ? &events->all.items[*next] : NULL;
  const Detail *who = ack ? event_detail(ack, "who") : NULL;
  bool is_its_ack =
      ack && event_detail(ack, "id")->number == command->id &&
      strcmp(who ? who->string : state_remains(sim->state, ack->actor)->name, command->who) == 0;
  *next += is_its_ack;
  return is_its_ack;
}

static void copy_commands(Batch *batch, TickCopy *copy, const Sim *sim, const Command *commands,
                          uint32_t count) {
  Command *copies = ARENA_ARRAY(&batch->arena, Command, count);
  copy->commands.items = copies;
  uint32_t next_event = 0;
  for (const Command *command = commands; count > 0; command++, count--) {
    const char *who = copy_string(batch, command->who);
    if (is_only_counted(sim, command, &next_event))
      add(batch, (Item){ITEM_REFUSAL, sim->tick, .refused = who}, 0);
    else
      copies[copy->commands.count++] =
          (Command){who, copy_string(batch, command->text), command->id, .trusted = command->trusted};
  }
}

static void copy_events(Batch *batch, const Sim *sim, bool has_unrecorded) {
  ARRAY(Event) recorded = {0};
  for (uint32_t i = 0; has_unrecorded && i < sim->events.all.count; i++)
    if (!is_unrecorded(&sim->events.all.items[i]))
      ARRAY_PUSH(recorded, sim->events.all.items[i]);
  uint32_t count = has_unrecorded ? recorded.count : sim->events.all.count;
  if (count)
    pack_events(&batch->events, has_unrecorded ? recorded.items : sim->events.all.items, count,
                sim->state->texts.language_count);
  ARRAY_FREE(recorded);
}

static const SpawnCopy *copy_spawns(Batch *batch, const State *state, CopyProgress *sent) {
  assert(sent->last_id <= state->last_id);
  SpawnCopy *spawns = ARENA_ARRAY(&batch->arena, SpawnCopy, state->last_id - sent->last_id);
  for (SpawnCopy *spawn = spawns; sent->last_id < state->last_id; spawn++) {
    const Record *record = state_remains(state, ++sent->last_id);
    *spawn = (SpawnCopy){record->kind->index, copy_string(batch, record->name)};
  }
  return spawns;
}

void batch_add_tick(Batch *batch, const Sim *sim, const Command *commands, uint32_t count,
                    CopyProgress *sent) {
  const State *state = sim->state;
  Item item = {ITEM_TICK, sim->tick, .copy = {.change_count = state->changes.count}};
  copy_new_texts(batch, &item, &state->texts, sent);
  copy_commands(batch, &item.copy, sim, commands, count);
  item.copy.spawns = copy_spawns(batch, state, sent);

  size_t change_bytes = state->changes.count * sizeof(Change);
  if (change_bytes) {
    ARRAY_RESERVE(batch->changes, batch->changes.count + state->changes.count);
    memcpy(batch->changes.items + batch->changes.count, state->changes.items, change_bytes);
    batch->changes.count += state->changes.count;
  }
  size_t before = batch->events.size;
  copy_events(batch, sim, item.copy.commands.count < count);
  item.copy.event_bytes = batch->events.size - before;
  add(batch, item, change_bytes + item.copy.event_bytes + count * sizeof(Command));
}

void batch_add_keyframe(Batch *batch, Tick tick, Buffer parts) {
  add(batch, (Item){ITEM_KEYFRAME, tick, .parts = parts}, parts.size);
}

void batch_add_memo(Batch *batch, SessionMemo memo) {
  SessionMemo copy = {copy_string(batch, memo.topic), copy_string(batch, memo.name),
                      copy_string(batch, memo.value)};
  add(batch, (Item){ITEM_MEMO, .memo = copy}, 0);
}

void batch_clear(Batch *batch) {
  EACH(item, batch->items) {
    if (item->type == ITEM_SEGMENT_START)
      segment_start_free(item->segment_start);
    if (item->type == ITEM_KEYFRAME)
      buffer_free(&item->parts);
  }
  // A batch that grew large, at a large world's first tick or while the disk was slow, gives its memory back.
  enum { KEPT_BYTES = 2 << 20 };
  if (batch->bytes > KEPT_BYTES) {
    ARRAY_FREE(batch->changes);
    buffer_free(&batch->events);
    arena_free(&batch->arena);
  }
  batch->items.count = batch->changes.count = 0;
  batch->bytes = 0;
  buffer_truncate(&batch->events, 0);
  arena_reset(&batch->arena);
}

void batch_free(Batch *batch) {
  batch_clear(batch);
  ARRAY_FREE(batch->items);
  ARRAY_FREE(batch->changes);
  buffer_free(&batch->events);
  arena_free(&batch->arena);
}
