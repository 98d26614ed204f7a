#include "server/record/write/batch.h"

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

static void copy_new_texts(Batch *batch, Item *item, const Texts *texts, Sent *sent) {
  uint32_t count = texts->all.count - sent->texts;
  const char *const **copies = ARENA_ARRAY(&batch->arena, const char *const *, count);
  for (uint32_t index = 0; index < count; index++) {
    const char **strings = ARENA_ARRAY(&batch->arena, const char *, texts->language_count);
    for (uint32_t language = 0; language < texts->language_count; language++)
      strings[language] = copy_string(batch, texts_get(texts, (Value)sent->texts, language));
    copies[index] = strings;
    sent->texts++;
  }
  item->texts.items = copies;
  item->texts.count = count;
}

void batch_add_opening(Batch *batch, Opening *opening, const State *state, Sent *sent) {
  Item item = {ITEM_OPENING, opening->tick, .opening = opening};
  *sent = (Sent){.last_id = state->last_id};
  copy_new_texts(batch, &item, &state->texts, sent);
  size_t bytes = opening->state.size + opening->parts.size;
  EACH(source, opening->sources)
    bytes += source->size;
  add(batch, item, bytes);
}

static void copy_commands(Batch *batch, TickCopy *copy, const Command *commands, uint32_t count) {
  Command *copies = arena_copy(&batch->arena, commands, count * sizeof(Command));
  for (uint32_t index = 0; index < count; index++) {
    copies[index].who = copy_string(batch, commands[index].who);
    copies[index].text = copy_string(batch, commands[index].text);
  }
  copy->commands.items = copies;
  copy->commands.count = count;
}

static const Birth *copy_births(Batch *batch, const State *state, Sent *sent) {
  Birth *births = ARENA_ARRAY(&batch->arena, Birth, state->last_id - sent->last_id);
  for (Birth *birth = births; sent->last_id < state->last_id; birth++) {
    const Record *record = state_remains(state, ++sent->last_id);
    *birth = (Birth){record->kind->index, copy_string(batch, record->name)};
  }
  return births;
}

void batch_add_tick(Batch *batch, const Sim *sim, const Command *commands, uint32_t count, Sent *sent) {
  const State *state = sim->state;
  Item item = {ITEM_TICK, sim->tick, .copy = {.change_count = state->changes.count}};
  copy_new_texts(batch, &item, &state->texts, sent);
  copy_commands(batch, &item.copy, commands, count);
  item.copy.births = copy_births(batch, state, sent);

  size_t change_bytes = state->changes.count * sizeof(Change);
  if (change_bytes) {
    ARRAY_RESERVE(batch->changes, batch->changes.count + state->changes.count);
    memcpy(batch->changes.items + batch->changes.count, state->changes.items, change_bytes);
    batch->changes.count += state->changes.count;
  }
  size_t before = batch->events.size;
  if (sim->events.all.count)
    pack_events(&batch->events, sim->events.all.items, sim->events.all.count, state->texts.language_count);
  item.copy.event_bytes = batch->events.size - before;
  add(batch, item, change_bytes + item.copy.event_bytes + count * sizeof(Command));
}

void batch_add_keyframe(Batch *batch, Tick tick, Buffer parts) {
  add(batch, (Item){ITEM_KEYFRAME, tick, .parts = parts}, parts.size);
}

void batch_add_memo(Batch *batch, Memo memo) {
  Memo copy = {copy_string(batch, memo.topic), copy_string(batch, memo.name), copy_string(batch, memo.value)};
  add(batch, (Item){ITEM_MEMO, .memo = copy}, 0);
}

void batch_add_refusal(Batch *batch, const char *who, Tick tick) {
  add(batch, (Item){ITEM_REFUSAL, tick, .refused = copy_string(batch, who)}, 0);
}

void batch_clear(Batch *batch) {
  EACH(item, batch->items) {
    if (item->type == ITEM_OPENING)
      opening_free(item->opening);
    if (item->type == ITEM_KEYFRAME)
      buffer_free(&item->parts);
  }
  // The making of a large world, or a slow spell of the disk, must not hold on to its memory.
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
