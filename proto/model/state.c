#include "proto/model/state.h"

enum { GARBAGE_BYTES_PER_ENTITY = 64, LOOK_AHEAD = 16 };

State *state_new(const Schema *schema) {
  State *state = NEW(State);
  state->schema = schema;
  state->populations = NEW_ARRAY(Population, schema->kinds.count);
  texts_init(&state->texts, schema->languages.count);
  ARRAY_PUSH(state->tables, (Pairs){0});
  return state;
}

void state_free(State *state) {
  if (!state)
    return;
  EACH(page, state->pages)
    free(*page);
  pool_free(&state->record_memory);
  EACH(table, state->tables)
    ARRAY_FREE(*table);
  for (uint32_t kind = 0; kind < state->schema->kinds.count; kind++)
    ARRAY_FREE(state->populations[kind].ids);
  free(state->populations);
  texts_free(&state->texts);
  ARRAY_FREE(state->changes);
  ARRAY_FREE(state->pages);
  ARRAY_FREE(state->tables);
  ARRAY_FREE(state->free_tables);
  ARRAY_FREE(state->free_slots);
  ARRAY_FREE(state->removed);
  free(state->by_name.entries);
  free(state);
}

// The state's hash is the sum of its parts' hashes, so that a write swaps one term for another.
static uint64_t record_hash(const Record *record) {
  return hash_combine(hash_combine(hash_string(record->name), hash_string(record->kind->name)),
                      (uint32_t)record->id);
}

static inline uint64_t hashable(const State *state, ValueType type, Value value) {
  if (type == TYPE_WORD)
    return state->schema->word_hashes.items[value];
  return type == TYPE_TEXT ? state->texts.all.items[value].hash : (uint32_t)value;
}

static inline uint64_t cell_hash(const State *state, Entity entity, const Field *field, Value key,
                                 Value value) {
  uint64_t content = hashable(state, field->type.base, value);
  uint64_t which = key ? hashable(state, field->key.base, key) : 0;
  if (!content || (key && !which)) // a text that only a translation has must not count
    return 0;
  return hash_number(field->name_hash + (uint32_t)entity * 0x9E3779B97F4A7C15U + which * 0xC2B2AE3D27D4EB4FU +
                     content * 0x165667B19E3779F9U);
}

static uint64_t cells_hash(const State *state, const Record *record) {
  uint64_t sum = 0;
  EACH(field, record->kind->fields) {
    if ((*field)->shape == SHAPE_SINGLE)
      sum += cell_hash(state, record->id, *field, 0, record->values[(*field)->offset]);
    else
      EACH(pair, *record_pairs(state, record, *field))
        sum += cell_hash(state, record->id, *field, pair->key, pair->value);
  }
  return sum;
}

// Inlined, the change is written straight into the log. By way of the stack, reading it back would stall.
__attribute__((always_inline)) static inline void log_change(State *state, const Record *record,
                                                             Change change) {
  ARRAY_RESERVE(state->changes, state->changes.count + 1);
  Change *logged = &state->changes.items[state->changes.count++];
  logged->entity = change.entity;
  logged->type = change.type;
  logged->field = change.field;
  logged->key = change.key;
  logged->before = change.before;
  logged->after = change.after;
  if (state->observer)
    state->observer(state->observer_context, record, logged);
}

static void population_add(Population *population, Entity id) {
  population->alive++;
  uint32_t index = entities_rank(&population->ids, id);
  if (index == population->ids.count || population->ids.items[index] != id)
    ARRAY_INSERT(population->ids, index, id);
}

// Dropping the gone only when they are many keeps a removal's cost constant.
static void population_tidy(const State *state, Population *population) {
  if (population->ids.count - population->alive <= population->alive / 4)
    return;
  uint32_t kept = 0;
  EACH(id, population->ids)
    if (state_record(state, *id))
      population->ids.items[kept++] = *id;
  population->ids.count = kept;
}

static void put_in_page(State *state, Record *record) {
  uint32_t index = (uint32_t)record->id >> PAGE_BITS;
  if (index >= state->pages.count)
    ARRAY_RESIZE(state->pages, index + 1);
  if (!state->pages.items[index])
    state->pages.items[index] = NEW(RecordPage);
  RecordPage *page = state->pages.items[index];
  Record **place = &page->records[record->id & (PAGE_SIZE_IN_RECORDS - 1)];
  page->count += !*place; // a mirror may get an entity back in the tick in which it lost it
  *place = record;
  page->slots[record->id & (PAGE_SIZE_IN_RECORDS - 1)] = record->slot + 1;
}

static void take_from_page(State *state, const Record *record) {
  if (state_remains(state, record->id) != record)
    return;
  RecordPage **page = &state->pages.items[(uint32_t)record->id >> PAGE_BITS];
  (*page)->records[record->id & (PAGE_SIZE_IN_RECORDS - 1)] = NULL;
  if (--(*page)->count == 0) {
    free(*page);
    *page = NULL;
  }
}

// Its name follows its values.
static size_t record_size(const Kind *kind, const char *name) {
  return sizeof(Record) + kind->fields.count * sizeof(Value) + strlen(name) + 1;
}

void state_reserve(State *state, uint32_t count) {
  state->reserved = count;
  name_index_reserve(&state->by_name, count);
}

const Record *state_add(State *state, Entity id, const Kind *kind, const char *name) {
  Record *record = pool_take(&state->record_memory, record_size(kind, name));
  record->kind = kind;
  record->name = memcpy(record->values + kind->fields.count, name, strlen(name) + 1);
  record->id = id;
  record->slot =
      state->free_slots.count ? state->free_slots.items[--state->free_slots.count] : state->slot_count++;
  put_in_page(state, record);
  for (const Kind *ancestor = kind; ancestor; ancestor = ancestor->parent)
    population_add(&state->populations[ancestor->index], id);
  name_index_add(state, name, id);
  state->last_id = GREATER(state->last_id, id);
  state->hash += record_hash(record);
  log_change(state, record, (Change){.entity = id, .type = CHANGE_ADD});
  return record;
}

void state_remove(State *state, Entity entity) {
  Record *record = (Record *)state_record(state, entity);
  if (!record)
    return;
  name_index_remove(state, record->name, entity);
  record->removed = true;
  state->pages.items[entity >> PAGE_BITS]->slots[entity & (PAGE_SIZE_IN_RECORDS - 1)] = 0;
  ARRAY_PUSH(state->removed, record);
  for (const Kind *ancestor = record->kind; ancestor; ancestor = ancestor->parent)
    state->populations[ancestor->index].alive--;
  state->hash -= record_hash(record) + cells_hash(state, record);
  log_change(state, record, (Change){.entity = entity, .type = CHANGE_REMOVE});
}

static uint32_t pairs_rank(const Pairs *pairs, Value key) {
  ARRAY_RANK(before, *pairs, pair, pair->key < key);
  return before;
}

Value pairs_get(const Pairs *pairs, Value key) {
  uint32_t index = pairs_rank(pairs, key);
  return index < pairs->count && pairs->items[index].key == key ? pairs->items[index].value : 0;
}

static Value new_table(State *state) {
  if (state->free_tables.count)
    return state->free_tables.items[--state->free_tables.count];
  ARRAY_PUSH(state->tables, (Pairs){0});
  return (Value)state->tables.count - 1;
}

// A table that was once large gives its memory back.
static void remove_pair(Pairs *pairs, uint32_t index) {
  enum { SMALL_TABLE = 8 };
  ARRAY_REMOVE(*pairs, index);
  if (pairs->capacity > SMALL_TABLE && pairs->count < pairs->capacity / 4) {
    pairs->capacity /= 2;
    pairs->items = reallocate(pairs->items, pairs->capacity, sizeof(Pair));
  }
}

// Returns the value that the cell had.
static Value swap_in_table(State *state, Value *table, Value key, Value value) {
  if (!*table && value)
    *table = new_table(state);
  Pairs *pairs = &state->tables.items[*table];
  bool is_last = pairs->count && ARRAY_LAST(*pairs).key < key; // as whenever a table is restored
  uint32_t index = is_last ? pairs->count : pairs_rank(pairs, key);
  if (index == pairs->count || pairs->items[index].key != key) {
    if (value)
      ARRAY_INSERT(*pairs, index, (Pair){key, value});
    return 0;
  }
  Value before = pairs->items[index].value;
  if (value)
    pairs->items[index].value = value;
  else
    remove_pair(pairs, index);
  return before;
}

void state_set(State *state, Entity entity, const Field *field, Value key, Value value) {
  Record *record = (Record *)state_record(state, entity);
  if (!record || !kind_is(record->kind, field->owner))
    return;
  value = LESSER(GREATER(value, field->min), field->max);
  Value *stored = &record->values[field->offset];
  Value before = *stored;
  if (field->shape == SHAPE_SINGLE)
    *stored = value;
  else
    before = swap_in_table(state, stored, key, value);
  if (before == value)
    return;
  state->hash += cell_hash(state, entity, field, key, value) - cell_hash(state, entity, field, key, before);
  log_change(state, record, (Change){entity, CHANGE_SET, field->index, key, before, value});
}

void state_set_lingering(State *state, Entity player, bool lingers) {
  Record *record = (Record *)state_record(state, player);
  if (!record)
    return;
  record->lingers = lingers;
  Value away = record->values[FIELD_AWAY];
  if (away && state->observer)
    state->observer(state->observer_context, record,
                    &(Change){player, CHANGE_SET, FIELD_AWAY, 0, away, away});
}

bool state_is_concealed(const State *state, Entity entity) {
  const Record *link = state_remains(state, entity);
  // Only a damaged recording has a chain of containers that is longer than this.
  for (uint32_t links = 0; link && links < state->slot_count; links++) {
    if (record_conceals(link))
      return true;
    link = state_remains(state, link->values[FIELD_AT]);
  }
  return false;
}

static void forget(State *state, Record *record) {
  EACH(field, record->kind->fields) {
    Value table = record->values[(*field)->offset];
    if ((*field)->shape != SHAPE_SINGLE && table) {
      ARRAY_FREE(state->tables.items[table]);
      ARRAY_PUSH(state->free_tables, table);
    }
  }
  for (const Kind *ancestor = record->kind; ancestor; ancestor = ancestor->parent)
    population_tidy(state, &state->populations[ancestor->index]);
  ARRAY_PUSH(state->free_slots, record->slot);
  take_from_page(state, record);
  pool_give_back(&state->record_memory, record, record_size(record->kind, record->name));
}

static void mark_texts(const State *state, const Field *field, bool *held) {
  EACH_MEMBER(record, state, field->owner) {
    if (field->shape == SHAPE_SINGLE) {
      held[record->values[field->offset]] = true;
      continue;
    }
    EACH(pair, *record_pairs(state, record, field)) {
      held[field->key.base == TYPE_TEXT ? pair->key : NONE] = true;
      held[field->type.base == TYPE_TEXT ? pair->value : NONE] = true;
    }
  }
}

static void collect_texts(State *state) {
  bool *held = NEW_ARRAY(bool, state->texts.all.count);
  EACH(field, state->schema->fields)
    if ((*field)->type.base == TYPE_TEXT || (*field)->key.base == TYPE_TEXT)
      mark_texts(state, *field, held);
  texts_sweep(&state->texts, held);
  free(held);
}

void state_settle(State *state) {
  ARRAY_EMPTY(state->changes);
  while (state->removed.count)
    forget(state, state->removed.items[--state->removed.count]);
  // Marking visits every entity, so a large world waits for more garbage.
  if (texts_want_sweep(&state->texts, (size_t)state->slot_count * GARBAGE_BYTES_PER_ENTITY))
    collect_texts(state);
}

const Pairs *state_pairs(const State *state, Entity entity, const Field *field) {
  const Record *record = state_record(state, entity);
  return record && kind_is(record->kind, field->owner) ? record_pairs(state, record, field)
                                                       : state->tables.items;
}

const Record *state_next_member(const State *state, const Kind *kind, uint32_t *cursor) {
  const Entities *ids = &state->populations[kind->index].ids;
  while (*cursor < ids->count) {
    if (*cursor + LOOK_AHEAD < ids->count) // in a large world, each record is a cache miss
      __builtin_prefetch(state_remains(state, ids->items[*cursor + LOOK_AHEAD]));
    const Record *record = state_record(state, ids->items[(*cursor)++]);
    if (record && kind_is(record->kind, kind))
      return record;
  }
  return NULL;
}
