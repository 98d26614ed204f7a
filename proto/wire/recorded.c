#include "proto/wire/recorded.h"

#include "proto/wire/mirror.h"
#include "proto/wire/patch.h"
#include "proto/wire/translations.h"
#include "proto/wire/whole_state.h"

// Changes are [last_id, patch], as is a keyframe's state in formats 1 and 2. The id is nil in changes that
// add nothing, which makes one tick's bytes more like the next's.
enum { STATE_LAST_ID, STATE_PATCH };

// A detail is plain msgpack, except that arrays begin with one of these.
enum { TAG_ENTITY, TAG_TEXT, TAG_LIST };

enum { ITEM_TYPE, ITEM_ACTOR, ITEM_FOR_SPECTATORS, ITEM_LANGUAGE, ITEM_LISTENERS, ITEM_DETAILS, EVENT_ITEMS };

struct StatePacker {
  PatchWriter writer;
  Digest digest;
};

StatePacker *state_packer_new(void) {
  return NEW(StatePacker);
}

void state_packer_free(StatePacker *packer) {
  if (!packer)
    return;
  patch_writer_free(&packer->writer);
  digest_free(&packer->digest);
  free(packer);
}

static bool pack_digest(StatePacker *packer, Buffer *out, const State *state, size_t more) {
  patch_delta(&packer->writer, state, RECORDING_LENS, (Filter){0}, &packer->digest);
  if (patch_is_empty(&packer->writer) && !more)
    return false;
  pack_array(out, CHANGES_ITEMS + more);
  if (packer->writer.entered.count)
    pack_int(out, state->last_id);
  else
    pack_nil(out);
  patch_end(&packer->writer, out);
  return true;
}

bool pack_changes(StatePacker *packer, Buffer *out, const State *state, size_t more) {
  digest_make(&packer->digest, state, NULL);
  return pack_digest(packer, out, state, more);
}

void pack_changes_up_to(StatePacker *packer, Buffer *out, const State *state, Entity last) {
  digest_make(&packer->digest, state, NULL);
  ARRAY_RANK(kept, packer->digest.entities, touched, touched->record->id <= last);
  packer->digest.entities.count = kept;
  if (!pack_digest(packer, out, state, 0))
    pack_nil(out);
}

static bool unpack_changes(const Packed *packed, State *state, Error *error) {
  Mirror mirror = {.state = state};
  bool applied = mirror_apply(&mirror, packed_item(packed, STATE_PATCH), error);
  state->last_id = GREATER(state->last_id, packed_int32(packed_item(packed, STATE_LAST_ID)));
  mirror.state = NULL;
  mirror_free(&mirror);
  return applied;
}

static bool is_chunk(const Packed *packed) {
  return packed && packed->type == MSGPACK_OBJECT_MAP;
}

typedef LIST(const Packed) Chunks;

// In format 3, one chunk may stand for a list of them.
static Chunks chunks_in(const Packed *packed) {
  return is_chunk(packed) ? (Chunks){packed, 1} : (Chunks){packed_item(packed, 0), packed_count(packed)};
}

// As staged_state.h describes them.
static bool unpack_stages(const Packed *stages, uint32_t count, State *state, Error *error) {
  size_t entities = 0;
  for (uint32_t i = 0; i < count; i += 2) {
    Chunks chunks = chunks_in(&stages[i]);
    EACH(chunk, chunks)
      entities += state_chunk_size(chunk);
  }
  state_reserve(state, (uint32_t)entities);
  for (uint32_t i = 0; i < count; i += 2) {
    Chunks chunks = chunks_in(&stages[i]);
    EACH(chunk, chunks)
      if (!unpack_state_chunk(chunk, state, error))
        return false;
    if (i + 1 < count && packed_count(&stages[i + 1]) && !unpack_changes(&stages[i + 1], state, error))
      return false;
    state_settle(state);
  }
  return true;
}

bool unpack_state(const Packed *packed, State *state, Error *error) {
  if (!state->last_id && is_chunk(packed))
    return unpack_stages(packed, 1, state, error);
  if (!state->last_id && chunks_in(packed_item(packed, 0)).count)
    return unpack_stages(packed_item(packed, 0), packed_count(packed), state, error);
  return unpack_changes(packed, state, error);
}

static void pack_detail(Buffer *out, const Detail *detail, uint32_t language_count) {
  switch (detail->type) {
  case DETAIL_BOOL:
    pack_bool(out, detail->number);
    return;
  case DETAIL_NUMBER:
    pack_int(out, detail->number);
    return;
  case DETAIL_REAL:
    pack_number(out, (Value)detail->number);
    return;
  case DETAIL_STRING:
    pack_string(out, detail->string);
    return;
  case DETAIL_ENTITY:
    pack_array(out, 2);
    pack_int(out, TAG_ENTITY);
    pack_int(out, detail->number);
    return;
  case DETAIL_TEXT:
    pack_array(out, 2);
    pack_int(out, TAG_TEXT);
    pack_translations(out, detail->strings, language_count);
    return;
  case DETAIL_LIST:
    pack_array(out, (size_t)detail->count + 1);
    pack_int(out, TAG_LIST);
    break;
  case DETAIL_MAP:
    pack_map(out, detail->count);
    break;
  }
  EACH(item, *detail) {
    if (detail->type == DETAIL_MAP)
      pack_string(out, item->key);
    pack_detail(out, item, language_count);
  }
}

void pack_events(Buffer *out, const Event *events, uint32_t count, uint32_t language_count) {
  pack_array(out, count);
  for (uint32_t i = 0; i < count; i++) {
    const Event *event = &events[i];
    pack_array(out, EVENT_ITEMS);
    pack_string(out, event_type_name(event->type));
    pack_int(out, event->actor);
    pack_bool(out, event->for_spectators);
    pack_int(out, event->language);
    pack_array(out, event->listeners.count);
    EACH(listener, event->listeners)
      pack_int(out, *listener);
    Detail details = {.type = DETAIL_MAP, .count = event->details.count, .items = event->details.items};
    pack_detail(out, &details, language_count);
  }
}

static bool read_detail(const Packed *packed, Detail *detail, Arena *arena, uint32_t language_count);

static bool read_items(const Packed *packed, Detail *detail, Arena *arena, uint32_t language_count) {
  bool is_map = packed->type == MSGPACK_OBJECT_MAP;
  detail->type = is_map ? DETAIL_MAP : DETAIL_LIST;
  detail->count = is_map ? packed->via.map.size : packed_count(packed) - 1;
  Detail *items = ARENA_ARRAY(arena, Detail, detail->count);
  detail->items = items;
  for (uint32_t i = 0; i < detail->count; i++) {
    items[i].key = is_map ? packed_string(&packed->via.map.ptr[i].key, arena) : NULL;
    const Packed *value = is_map ? &packed->via.map.ptr[i].val : packed_item(packed, i + 1);
    if ((is_map && !items[i].key) || !read_detail(value, &items[i], arena, language_count))
      return false;
  }
  return true;
}

static bool read_tagged(const Packed *packed, Detail *detail, Arena *arena, uint32_t language_count) {
  int64_t tag = packed_int(packed_item(packed, 0));
  if (tag == TAG_LIST)
    return read_items(packed, detail, arena, language_count);
  if (tag == TAG_TEXT) {
    detail->type = DETAIL_TEXT;
    detail->strings = packed_translations(packed_item(packed, 1), language_count, arena);
    return detail->strings != NULL;
  }
  detail->type = DETAIL_ENTITY;
  detail->number = packed_int32(packed_item(packed, 1));
  return tag == TAG_ENTITY;
}

static bool read_detail(const Packed *packed, Detail *detail, Arena *arena, uint32_t language_count) {
  switch (packed->type) {
  case MSGPACK_OBJECT_MAP:
    return read_items(packed, detail, arena, language_count);
  case MSGPACK_OBJECT_ARRAY:
    return read_tagged(packed, detail, arena, language_count);
  case MSGPACK_OBJECT_BOOLEAN:
    detail->type = DETAIL_BOOL;
    detail->number = packed->via.boolean;
    return true;
  case MSGPACK_OBJECT_FLOAT32:
    detail->type = DETAIL_REAL;
    detail->number = packed_number(packed);
    return true;
  case MSGPACK_OBJECT_STR:
  case MSGPACK_OBJECT_NIL:
    detail->type = DETAIL_STRING;
    detail->string = packed_string(packed, arena);
    return true;
  default:
    detail->type = DETAIL_NUMBER;
    detail->number = packed_int(packed);
    return true;
  }
}

static bool read_event(const Packed *packed, Events *events, uint32_t language_count) {
  const char *type = packed_string(packed_item(packed, ITEM_TYPE), &events->arena);
  const Packed *packed_details = packed_item(packed, ITEM_DETAILS);
  int64_t language = packed_int(packed_item(packed, ITEM_LANGUAGE));
  Detail details = {0};
  if (!type || !packed_details || packed_details->type != MSGPACK_OBJECT_MAP || language < EVERY_LANGUAGE ||
      language >= GREATER(language_count, 1) ||
      !read_items(packed_details, &details, &events->arena, language_count))
    return false;
  const Packed *packed_listeners = packed_item(packed, ITEM_LISTENERS);
  Entity *listeners = ARENA_ARRAY(&events->arena, Entity, packed_count(packed_listeners));
  for (uint32_t i = 0; i < packed_count(packed_listeners); i++)
    listeners[i] = packed_int32(packed_item(packed_listeners, i));
  Event event = {.type = event_type_named(type),
                 .actor = packed_int32(packed_item(packed, ITEM_ACTOR)),
                 .for_spectators = packed_bool(packed_item(packed, ITEM_FOR_SPECTATORS)),
                 .language = (int32_t)language,
                 .listeners = {listeners, packed_count(packed_listeners)},
                 .details = {details.items, details.count}};
  if (event.type != EVENT_TYPE_COUNT)
    ARRAY_PUSH(events->all, event);
  return true;
}

bool unpack_events(const Packed *packed, Events *events, uint32_t language_count, Error *error) {
  for (uint32_t i = 0; i < packed_count(packed); i++)
    if (!read_event(packed_item(packed, i), events, language_count))
      return error_set(error, STATUS_BAD_INPUT, "an event is damaged");
  return true;
}
