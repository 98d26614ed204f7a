#include "server/record/file/touched.h"

enum { SPANS_PER_LEVEL = 16 };

void touched_restart(TouchedIndex *touched, Tick since) {
  touched_free(touched);
  for (int level = 0; level < TOUCHED_LEVELS; level++)
    touched->levels[level].since = since;
}

static uint8_t *bytes_of(TouchedLevel *level, uint32_t column, uint32_t at_least) {
  if (column >= level->columns.count)
    ARRAY_RESIZE(level->columns, column + 1);
  EntityBitmap *bits = &level->columns.items[column];
  if (at_least > bits->count)
    ARRAY_RESIZE(*bits, at_least);
  return bits->items;
}

void touched_mark(TouchedIndex *touched, uint32_t column, Entity entity) {
  uint32_t byte = (uint32_t)entity / 8;
  bytes_of(&touched->levels[0], column, byte + 1)[byte] |= (uint8_t)(1U << entity % 8);
}

static void merge(TouchedLevel *into, const TouchedLevel *level) {
  for (uint32_t column = 0; column < level->columns.count; column++) {
    const EntityBitmap *bits = &level->columns.items[column];
    uint8_t *merged = bytes_of(into, column, bits->count);
    for (uint32_t byte = 0; byte < bits->count; byte++)
      merged[byte] |= bits->items[byte];
  }
}

static void store_level(TouchedLevel *level, int number, Database *database, int64_t segment, Tick until) {
  Buffer packed = {0};
  Buffer blob = {0};
  pack_array(&packed, level->columns.count);
  EACH(bits, level->columns) {
    pack_bytes(&packed, bits->items, bits->count);
    bits->count = 0;
  }
  SQL(database, "INSERT INTO touches VALUES (?, ?, ?, ?, ?)", sql_number(segment), sql_number(number),
      sql_number(until), sql_number(level->since), blob_of(&blob, &packed));
  level->since = until;
  buffer_free(&packed);
  buffer_free(&blob);
}

void touched_store(TouchedIndex *touched, Database *database, int64_t segment, Tick until) {
  uint32_t spans = ++touched->spans;
  for (int level = 0; level < TOUCHED_LEVELS; level++, spans /= SPANS_PER_LEVEL) {
    if (level + 1 < TOUCHED_LEVELS)
      merge(&touched->levels[level + 1], &touched->levels[level]);
    store_level(&touched->levels[level], level, database, segment, until);
    if (spans % SPANS_PER_LEVEL)
      return;
  }
}

void touched_free(TouchedIndex *touched) {
  for (int level = 0; level < TOUCHED_LEVELS; level++) {
    EACH(bits, touched->levels[level].columns)
      ARRAY_FREE(*bits);
    ARRAY_FREE(touched->levels[level].columns);
  }
  touched->spans = 0;
}

static bool is_marked(Database *database, SqlValue marks, uint32_t column, Entity entity) {
  Unpacked blob = {0};
  const Packed *bits = packed_item(blob_unpack(database, marks, &blob), column);
  uint32_t byte = (uint32_t)entity / 8;
  bool marked = bits && bits->type == MSGPACK_OBJECT_BIN && byte < bits->via.bin.size &&
                (uint8_t)bits->via.bin.ptr[byte] >> entity % 8 & 1;
  unpacked_free(&blob);
  return marked;
}

bool untouched_span(Database *database, int64_t segment, Tick tick, uint32_t column, Entity entity,
                    TickSpan *out) {
  bool found = false;
  for (int level = 0; level < TOUCHED_LEVELS; level++) {
    SqlRow row = first_row(
        SQL(database,
            "SELECT since, until, marks FROM touches WHERE segment = ? AND level = ? AND until >= ? "
            "ORDER BY until LIMIT 1",
            sql_number(segment), sql_number(level), sql_number(tick)));
    if (!row || row[0].number >= tick || row[1].number < tick || is_marked(database, row[2], column, entity))
      break;
    *out = (TickSpan){value_saturate(row[0].number), value_saturate(LESSER(row[1].number, INT32_MAX - 1))};
    found = true;
  }
  return found;
}
