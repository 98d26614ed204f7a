// The entities and their fields: a session's own, a recording's as it plays, and a client's mirror.
// A cell is (entity, field, key); the key is 0 for a single field. Every write is logged.
#pragma once
#include "proto/base/buffer.h"
#include "proto/base/pool.h"
#include "proto/model/name_index.h"
#include "proto/model/schema.h"
#include "proto/model/texts.h"

typedef struct Record {
  const Kind *kind;
  const char *name;
  Entity id;
  // A small number that a later entity reuses, for arrays kept beside the state. It differs after
  // restoring, so nothing that is simulated may depend on it.
  uint32_t slot;
  bool removed;   // this tick; its last values stay readable through state_remains
  bool lingers;   // a player who left in this tick, and is not yet absent
  Value values[]; // by offset; read a set or table through record_pairs
} Record;

typedef struct Pair {
  Value key;
  Value value;
} Pair;
typedef ARRAY(Pair) Pairs; // sorted by key

typedef enum ChangeType { CHANGE_SET, CHANGE_ADD, CHANGE_REMOVE } ChangeType;

typedef struct Change {
  Entity entity;
  uint16_t type;  // a ChangeType
  uint16_t field; // its index; this and the rest are for CHANGE_SET
  Value key;
  Value before;
  Value after;
} Change;

enum { PAGE_BITS = 8, PAGE_SIZE_IN_RECORDS = 1 << PAGE_BITS };

typedef struct RecordPage {
  Record *records[PAGE_SIZE_IN_RECORDS];
  uint32_t slots[PAGE_SIZE_IN_RECORDS]; // 1 + the slot of each that exists, else 0
  uint32_t count;
} RecordPage;

typedef struct Population {
  Entities ids; // ascending; may name entities that are gone
  uint32_t alive;
} Population;

typedef struct State {
  const Schema *schema;
  Texts texts;
  ARRAY(Change) changes; // since state_settle
  uint64_t hash;         // of all entities and cells, kept up as they change
  Entity last_id;
  uint32_t slot_count; // every slot is below this
  uint32_t reserved;   // see state_reserve
  // Called after each change, if set.
  void (*observer)(void *context, const Record *record, const Change *change);
  void *observer_context;

  Pool record_memory;
  ARRAY(RecordPage *) pages;
  Population *populations; // by kind, counting descendants
  ARRAY(Pairs) tables;     // [0] is empty
  ARRAY(Value) free_tables;
  ARRAY(uint32_t) free_slots;
  ARRAY(Record *) removed;
  NameIndex by_name;
} State;

// The schema must outlive the state, and not change.
State *state_new(const Schema *schema);
void state_free(State *state);

// Makes room for this many entities in all.
void state_reserve(State *state, uint32_t count);
// Adds an entity whose cells are all 0. The id is positive and not in use; a new one is last_id + 1.
const Record *state_add(State *state, Entity id, const Kind *kind, const char *name);
// Leaves references to it alone.
void state_remove(State *state, Entity entity);
// The one setter. Clamps to the field's bounds; does nothing if the entity is gone or lacks the field.
void state_set(State *state, Entity entity, const Field *field, Value key, Value value);
// Tells the observer as if `away` had changed, but logs nothing: nobody lingers between ticks.
void state_set_lingering(State *state, Entity player, bool lingers);
// Starts a new tick's log, and forgets the entities that were removed. Now and then it also frees the texts
// that no cell holds, so nothing else may keep a text's number or strings past this, unless the text is
// pinned.
void state_settle(State *state);

// How long an array by slot has to be, now or soon.
static inline uint32_t state_slots_wanted(const State *state) {
  return GREATER(state->slot_count, state->reserved);
}

// For filling a state outside a tick, when the log would grow larger than the state and nobody reads it.
static inline void state_drop_log(State *state) {
  state->changes.count = 0;
}

// The record of an entity that exists or was removed since state_settle, else NULL.
static inline const Record *state_remains(const State *state, Entity entity) {
  uint32_t page = (uint32_t)entity >> PAGE_BITS;
  if (page >= state->pages.count || !state->pages.items[page])
    return NULL;
  return state->pages.items[page]->records[entity & (PAGE_SIZE_IN_RECORDS - 1)];
}

// Fetches the address of its record, for a coming state_remains.
static inline void prefetch_place(const State *state, Entity entity) {
  uint32_t page = (uint32_t)entity >> PAGE_BITS;
  if (page < state->pages.count && state->pages.items[page])
    prefetch(&state->pages.items[page]->records[entity & (PAGE_SIZE_IN_RECORDS - 1)]);
}

static inline const Record *state_record(const State *state, Entity entity) {
  const Record *record = state_remains(state, entity);
  return record && !record->removed ? record : NULL;
}

#define NO_SLOT UINT32_MAX

// NO_SLOT unless the entity exists. It leaves the record alone, which in a large world is a cache miss.
static inline uint32_t state_slot(const State *state, Entity entity) {
  uint32_t page = (uint32_t)entity >> PAGE_BITS;
  if (page >= state->pages.count || !state->pages.items[page])
    return NO_SLOT;
  return state->pages.items[page]->slots[entity & (PAGE_SIZE_IN_RECORDS - 1)] - 1;
}

static inline bool record_is_absent(const Record *record) {
  return record->values[FIELD_AWAY] && !record->lingers;
}

// Whether others see neither it nor what it holds.
static inline bool record_conceals(const Record *record) {
  return record->values[FIELD_HIDDEN] || record_is_absent(record);
}

// Whether it conceals itself, or is in something that does, at any depth.
bool state_is_concealed(const State *state, Entity entity);

// The record must have the field, a set or table. Valid until the next write.
static inline const Pairs *record_pairs(const State *state, const Record *record, const Field *field) {
  return &state->tables.items[record->values[field->offset]];
}

Value pairs_get(const Pairs *pairs, Value key);

// 0 if the entity is gone or lacks the field.
static inline Value state_get(const State *state, Entity entity, const Field *field, Value key) {
  const Record *record = state_record(state, entity);
  if (!record || !kind_is(record->kind, field->owner))
    return 0;
  if (field->shape == SHAPE_SINGLE)
    return record->values[field->offset];
  return pairs_get(record_pairs(state, record, field), key);
}

// For the built-in fields that are single.
static inline Value state_builtin(const State *state, Entity entity, BuiltinField field) {
  const Record *record = state_record(state, entity);
  return record ? record->values[field] : 0;
}

// Empty if the entity is gone or lacks the field. Valid until the next write.
const Pairs *state_pairs(const State *state, Entity entity, const Field *field);
// NONE if there is no entity of that name.
Entity state_find(const State *state, const char *name);

static inline uint32_t state_count(const State *state, const Kind *kind) {
  return state->populations[kind->index].alive;
}

// The next entity of a kind from `*cursor` on, or NULL.
const Record *state_next_member(const State *state, const Kind *kind, uint32_t *cursor);

// Declares `id` and `slot` for each entity of a kind, in order of creation, without reading their records.
#define EACH_SLOT(id, slot, state, kind_index)   \
  EACH(id, (state)->populations[kind_index].ids) \
    for (uint32_t slot = state_slot(state, *id); slot != NO_SLOT; slot = NO_SLOT)

// Declares `record` as each entity of a kind, in order of creation.
#define EACH_MEMBER(record, state, kind)                                                  \
  for (uint32_t record##_cursor = 0, record##_once = 1; record##_once; record##_once = 0) \
    for (const Record *record; (record = state_next_member(state, kind, &record##_cursor));)
