#include "server/record/file/touched.h"

enum { SPANS_PER_LEVEL = 16, PIECE_ENTITIES = 8 * TOUCHED_PIECE_BYTES };

void touched_restart(TouchedIndex *touched, Tick since) {
  touched_free(touched);
  for (int level = 0; level < TOUCHED_LEVELS; level++)
    touched->levels[level].since = since;
}

static inline uint8_t *bits_of(TouchedLevel *level, uint32_t column, uint32_t number) {
  uint64_t key = pair_key((int32_t)column, (int32_t)number);
  uint64_t place = map_get(&level->places, key);
  if (!place) {
    ARRAY_PUSH(level->pieces, (TouchedPiece){column, .number = number});
    map_put(&level->places, key, place = level->pieces.count);
  }
  return level->pieces.items[place - 1].bits;
}

void touched_mark(TouchedLevel *level, uint32_t column, Entity entity) {
  uint8_t *bits = bits_of(level, column, (uint32_t)entity / PIECE_ENTITIES);
  bits[entity % PIECE_ENTITIES / 8] |= (uint8_t)(1U << entity % 8);
}

static void merge(TouchedLevel *into, const TouchedLevel *level) {
  EACH(piece, level->pieces) {
    uint8_t *merged = bits_of(into, piece->column, piece->number);
    for (uint32_t byte = 0; byte < TOUCHED_PIECE_BYTES; byte++)
      merged[byte] |= piece->bits[byte];
  }
}

// As [[column, number, bits], …], without the zeros at a piece's end. Formats 1 and 2 have each column's
// whole bitmap.
static void store_level(TouchedLevel *level, int number, Database *database, int64_t segment, Tick until) {
  Buffer packed = {0};
  Buffer blob = {0};
  pack_array(&packed, level->pieces.count);
  EACH(piece, level->pieces) {
    size_t size = TOUCHED_PIECE_BYTES;
    while (!piece->bits[size - 1])
      size--;
    pack_array(&packed, 3);
    pack_int(&packed, piece->column);
    pack_int(&packed, piece->number);
    pack_bytes(&packed, piece->bits, size);
  }
  touched_level_free(level);
  SQL(database, "INSERT INTO touches VALUES (?, ?, ?, ?, ?)", sql_number(segment), sql_number(number),
      sql_number(until), sql_number(level->since), blob_compress(&blob, packed.data, packed.size));
  level->since = until;
  buffer_free(&packed);
  buffer_free(&blob);
}

void touched_store(TouchedIndex *touched, const TouchedLevel *marks, Database *database, int64_t segment,
                   Tick until) {
  merge(&touched->levels[0], marks);
  uint32_t spans = ++touched->spans;
  for (int level = 0; level < TOUCHED_LEVELS; level++, spans /= SPANS_PER_LEVEL) {
    if (level + 1 < TOUCHED_LEVELS)
      merge(&touched->levels[level + 1], &touched->levels[level]);
    store_level(&touched->levels[level], level, database, segment, until);
    if (spans % SPANS_PER_LEVEL)
      return;
  }
}

void touched_level_free(TouchedLevel *level) {
  ARRAY_FREE(level->pieces);
  map_free(&level->places);
}

void touched_free(TouchedIndex *touched) {
  for (int level = 0; level < TOUCHED_LEVELS; level++)
    touched_level_free(&touched->levels[level]);
  touched->spans = 0;
}

static bool has_bit(const Packed *bitmap, Entity bit) {
  ByteCursor bytes = packed_bytes(bitmap);
  return (size_t)bit / 8 < bytes.left && bytes.at[bit / 8] >> bit % 8 & 1;
}

static bool is_marked(Database *database, SqlValue marks, uint32_t column, Entity entity) {
  Unpacked blob = {0};
  const Packed *items = blob_unpack(database, marks, &blob);
  bool marked = has_bit(packed_item(items, column), entity);
  for (uint32_t i = 0; i < packed_count(items); i++) {
    const Packed *piece = packed_item(items, i);
    marked |= packed_int(packed_item(piece, 0)) == column &&
              packed_int(packed_item(piece, 1)) == entity / PIECE_ENTITIES &&
              has_bit(packed_item(piece, 2), entity % PIECE_ENTITIES);
  }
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
