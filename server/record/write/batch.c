#include "server/record/write/batch.h"

#include "server/record/file/inputs.h"
#include "server/record/write/logs.h"

// After a tick that needed more, as a large world's first does, memory is given back.
enum { KEPT_BYTES = 1 << 20 };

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

void batch_add_segment_start(Batch *batch, SegmentStart *segment_start) {
  Item item = {ITEM_SEGMENT_START, segment_start->tick, .segment_start = segment_start};
  size_t bytes = saved_session_size(&segment_start->saved);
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

// Empties the bytes into the batch.
static PackedBytes keep_bytes(Batch *batch, Buffer *bytes) {
  PackedBytes kept = {arena_copy(&batch->arena, bytes->data, bytes->size), (uint32_t)bytes->size};
  batch->bytes += bytes->size;
  bytes->size = 0;
  if (bytes->capacity > KEPT_BYTES)
    buffer_free(bytes);
  return kept;
}

static void pack_listed_events(Buffer *out, const TickEncoder *encoder, const State *state) {
  if (encoder->events.count)
    pack_events(out, encoder->events.items, encoder->events.count, state->texts.language_count);
}

static void mention(Batch *batch, TickEncoder *encoder, const State *state, Entity entity) {
  const Record *record = map_get(&encoder->mentioned, (uint64_t)entity) ? NULL : state_remains(state, entity);
  if (!record)
    return;
  map_put(&encoder->mentioned, (uint64_t)entity, true);
  ARRAY_PUSH(encoder->mentions, (Mention){entity, record->kind->index, copy_string(batch, record->name)});
}

static void mention_in_detail(Batch *batch, TickEncoder *encoder, const State *state, const Detail *detail) {
  if (detail->type == DETAIL_ENTITY)
    mention(batch, encoder, state, (Entity)detail->number);
  if (detail->type == DETAIL_MAP || detail->type == DETAIL_LIST)
    EACH(item, *detail)
      mention_in_detail(batch, encoder, state, item);
}

static void copy_mentions(Batch *batch, TickEncoder *encoder, const State *state, TickCopy *copy) {
  encoder->mentions.count = 0;
  EACH(event, encoder->events) {
    mention(batch, encoder, state, event->actor);
    EACH(listener, event->listeners)
      mention(batch, encoder, state, *listener);
    EACH(detail, event->details)
      mention_in_detail(batch, encoder, state, detail);
  }
  ARENA_KEEP(&batch->arena, copy->mentions, encoder->mentions);
  map_free(&encoder->mentioned);
}

static void copy_events(Batch *batch, TickEncoder *encoder, const Sim *sim, TickCopy *copy) {
  encoder->positions.count = 0;
  Buffer *bytes = &encoder->parts[TICK_PART_EVENTS];
  copy->events = keep_bytes(batch, bytes);
  uint32_t logged = 0;
  EACH(event, encoder->events) {
    copy->rules += event->type == EVENT_RULE;
    if (!is_logged(event, sim))
      continue;
    ARRAY_PUSH(encoder->positions, (uint32_t)(event - encoder->events.items));
    encoder->events.items[logged++] = *event;
  }
  encoder->events.count = logged;
  pack_listed_events(bytes, encoder, sim->state);
  copy->logged = keep_bytes(batch, bytes);
  copy->positions = arena_copy(&batch->arena, encoder->positions.items, logged * sizeof(uint32_t));
  copy_mentions(batch, encoder, sim->state, copy);
  encoder->events.count = 0;
  if (encoder->events.capacity * sizeof(Event) > KEPT_BYTES)
    ARRAY_FREE(encoder->events);
}

static void mark_changes(TouchedLevel *touched, const State *state) {
  EACH(change, state->changes) {
    if (change->type == CHANGE_SET)
      touched_mark(touched, touched_column(change->field), change->entity);
    else if (change->type == CHANGE_ADD)
      EACH(field, state_remains(state, change->entity)->kind->fields)
        touched_mark(touched, touched_column((*field)->index), change->entity);
  }
}

static void encode_changes(Buffer *out, const TickEncoder *encoder, const Session *session) {
  const HostCells *written = &session->writes.written;
  pack_changes(encoder->packer, out, session->sim->state, written->count > 0);
  if (written->count)
    pack_written(out, written, session->sim->state);
}

// All that is touched is marked here, so that only one thread writes the marks.
static void encode_events(Buffer *out, TickEncoder *encoder, const Sim *sim) {
  EACH(event, sim->events.all) {
    if (is_unrecorded(event))
      continue;
    ARRAY_PUSH(encoder->events, *event);
    touched_mark(&encoder->touched, TOUCHED_BY_EVENT, event->actor);
  }
  pack_listed_events(out, encoder, sim->state);
  mark_changes(&encoder->touched, sim->state);
}

void tick_encode(TickEncoder *encoder, const Session *session, TickPart part) {
  Buffer bytes = encoder->parts[part]; // a copy, as the parts share a cache line
  encoder->parts[part] = (Buffer){0};
  if (part == TICK_PART_CHANGES)
    encode_changes(&bytes, encoder, session);
  else
    encode_events(&bytes, encoder, session->sim);
  encoder->parts[part] = bytes;
  encoder->is_encoded[part] = true;
}

void batch_add_tick(Batch *batch, TickEncoder *encoder, const Session *session, const Command *commands,
                    uint32_t count) {
  const Sim *sim = session->sim;
  for (TickPart part = 0; part < TICK_PARTS; part++) {
    if (!encoder->is_encoded[part])
      tick_encode(encoder, session, part);
    encoder->is_encoded[part] = false;
  }
  Item item = {ITEM_TICK, sim->tick, .copy.hash = sim->state->hash};
  copy_commands(batch, &item.copy, sim, commands, count);
  item.copy.deltas = keep_bytes(batch, &encoder->parts[TICK_PART_CHANGES]);
  copy_events(batch, encoder, sim, &item.copy);
  add(batch, item, count * sizeof(Command) + item.copy.mentions.count * sizeof(Mention));
}

void tick_encoder_free(TickEncoder *encoder) {
  state_packer_free(encoder->packer);
  touched_level_free(&encoder->touched);
  for (TickPart part = 0; part < TICK_PARTS; part++)
    buffer_free(&encoder->parts[part]);
  ARRAY_FREE(encoder->events);
  ARRAY_FREE(encoder->positions);
  ARRAY_FREE(encoder->mentions);
}

void batch_add_keyframe(Batch *batch, Tick tick, KeyframeCopy keyframe) {
  add(batch, (Item){ITEM_KEYFRAME, tick, .keyframe = keyframe}, saved_session_size(&keyframe.saved));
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
    if (item->type == ITEM_KEYFRAME) {
      saved_session_free(&item->keyframe.saved);
      touched_level_free(&item->keyframe.touched);
    }
  }
  (batch->bytes > KEPT_BYTES ? arena_free : arena_reset)(&batch->arena);
  batch->items.count = 0;
  batch->bytes = 0;
}

void batch_free(Batch *batch) {
  batch_clear(batch);
  ARRAY_FREE(batch->items);
  arena_free(&batch->arena);
}
