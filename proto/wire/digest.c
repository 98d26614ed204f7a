// The log lists writes in the order in which they were made. A stable radix sort groups them by entity, and a
// second sort orders each entity's by field and key. Writes to one cell are then adjacent and still in order,
// so they merge into one change from the first value to the last, which is dropped if those are equal.
#include "proto/wire/digest.h"

enum { CHANGE_MARK = CHANGE_REMOVE + 1, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 24 };

typedef enum SortKey { BY_ENTITY, BY_KEY, BY_FIELD } SortKey;

static inline uint32_t sort_key(const Change *change, SortKey by) {
  if (by == BY_KEY)
    return (uint32_t)change->key ^ 0x80000000U;
  return by == BY_ENTITY ? (uint32_t)change->entity : change->field;
}

// A stable radix sort that skips the digits on which all agree. The result is in `*items`.
static inline void radix_sort(Change **items, Change **spare, uint32_t count, SortKey by) {
  uint32_t differing = 0;
  bool in_order = true;
  for (uint32_t i = 1; i < count; i++) {
    differing |= sort_key(*items + i, by) ^ sort_key(*items, by);
    in_order &= sort_key(*items + i - 1, by) <= sort_key(*items + i, by);
  }
  for (unsigned shift = 0; !in_order && shift < 32; shift += DIGIT_BITS) {
    if (!(differing >> shift & (DIGITS - 1)))
      continue;
    Change *from = *items;
    Change *to = *spare;
    uint32_t starts[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
      starts[(sort_key(from + i, by) >> shift & (DIGITS - 1)) + 1]++;
    for (uint32_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < count; i++)
      to[starts[sort_key(from + i, by) >> shift & (DIGITS - 1)]++] = from[i];
    *items = to;
    *spare = from;
  }
}

static bool comes_after(const Change *first, const Change *second) {
  return first->field != second->field ? first->field > second->field : first->key > second->key;
}

// Stable, so that the writes to one cell stay in order.
static void sort_cells(Change *cells, Change *spare, uint32_t count) {
  if (count > FEW) {
    Change *sorted = cells;
    radix_sort(&sorted, &spare, count, BY_KEY);
    radix_sort(&sorted, &spare, count, BY_FIELD);
    memmove(cells, sorted, count * sizeof *cells);
    return;
  }
  for (uint32_t i = 1; i < count; i++) {
    Change moved = cells[i];
    uint32_t place = i;
    for (; place && comes_after(&cells[place - 1], &moved); place--)
      cells[place] = cells[place - 1];
    cells[place] = moved;
  }
}

// Returns how many cells are left.
static uint32_t merge_writes(Change *cells, uint32_t count) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    Change cell = cells[i];
    while (i + 1 < count && !comes_after(&cells[i + 1], &cell))
      cell.after = cells[++i].after;
    if (cell.before != cell.after)
      cells[kept++] = cell;
  }
  return kept;
}

static bool is_engines(const Change *change) {
  return change->field >= FIELD_IS_PLAYER && change->field < BUILTIN_FIELD_COUNT;
}

static EntityChanges digest_entity(const Record *record, Change *changes, Change *spare, uint32_t count) {
  EntityChanges touched = {.record = record, .cells.items = changes};
  uint32_t writes = 0;
  for (uint32_t i = 0; i < count; i++) {
    touched.added |= changes[i].type == CHANGE_ADD;
    touched.marked |= changes[i].type == CHANGE_MARK;
    if (changes[i].type == CHANGE_SET && !touched.added)
      changes[writes++] = changes[i];
  }
  if (writes > 1) {
    sort_cells(changes, spare, writes);
    writes = merge_writes(changes, writes);
  }
  for (uint32_t i = 0; i < writes; i++) {
    if (is_engines(&changes[i]))
      spare[touched.engine_cell_count++] = changes[i];
    else
      changes[touched.cells.count++] = changes[i];
  }
  if (touched.engine_cell_count)
    memcpy(changes + touched.cells.count, spare, touched.engine_cell_count * sizeof *spare);
  return touched;
}

void digest_make(Digest *digest, const State *state, const Entities *marked) {
  uint32_t count = state->changes.count + (marked ? marked->count : 0);
  digest->entities.count = 0;
  if (!count)
    return;
  if (digest->cells.capacity / 64 > count + DIGITS) // frees what a world's huge first tick needed
    digest_free(digest);
  ARRAY_RESERVE(digest->cells, count);
  ARRAY_RESERVE(digest->spare, count);
  Change *sorted = digest->cells.items;
  Change *spare = digest->spare.items;
  if (state->changes.count)
    memcpy(sorted, state->changes.items, state->changes.count * sizeof(Change));
  for (uint32_t i = state->changes.count; i < count; i++)
    sorted[i] = (Change){.entity = marked->items[i - state->changes.count], .type = CHANGE_MARK};
  radix_sort(&sorted, &spare, count, BY_ENTITY);

  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && sorted[end].entity == sorted[first].entity)
      end++;
    prefetch_place(state, sorted[LESSER(first + DIGEST_LOOK_AHEAD, count - 1)].entity);
    const Record *record = state_remains(state, sorted[first].entity);
    if (end == first + 1 && sorted[first].type == CHANGE_SET && !is_engines(&sorted[first])) {
      ARRAY_PUSH(digest->entities, (EntityChanges){.record = record, .cells = {sorted + first, 1}});
      continue;
    }
    EntityChanges touched = digest_entity(record, sorted + first, spare, end - first);
    if (touched.cells.count || touched.engine_cell_count || touched.added || touched.marked ||
        touched.record->removed)
      ARRAY_PUSH(digest->entities, touched);
  }
}

Value value_before_tick(const EntityChanges *touched, BuiltinField field) {
  EACH(cell, touched->cells)
    if (cell->field >= field)
      return cell->field == field ? cell->before : touched->record->values[field];
  return touched->record->values[field];
}

void digest_free(Digest *digest) {
  ARRAY_FREE(digest->entities);
  ARRAY_FREE(digest->cells);
  ARRAY_FREE(digest->spare);
}
