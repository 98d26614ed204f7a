#include "server/record/file/touched.h"

void touched_mark(Touched *touched, uint32_t column, Entity entity) {
  if (column >= touched->count)
    ARRAY_RESIZE(*touched, column + 1);
  Bits *bits = &touched->items[column];
  uint32_t byte = (uint32_t)entity / 8;
  if (byte >= bits->count)
    ARRAY_RESIZE(*bits, byte + 1);
  bits->items[byte] |= (uint8_t)(1U << entity % 8);
}

void touched_take(Touched *touched, Buffer *out) {
  pack_array(out, touched->count);
  EACH(bits, *touched) {
    pack_bytes(out, bits->items, bits->count);
    bits->count = 0;
  }
}

void touched_free(Touched *touched) {
  EACH(bits, *touched)
    ARRAY_FREE(*bits);
  ARRAY_FREE(*touched);
}

bool keyframe_touched(Database *database, Keyframe keyframe, uint32_t column, Entity entity) {
  Row row = first_row(SQL(database, "SELECT touched FROM keyframes WHERE id = ?", sql_number(keyframe.id)));
  if (!row || !row[0].size)
    return true;
  Unpacked blob = {0};
  const Packed *bits = packed_item(blob_unpack(database, row[0], &blob), column);
  uint32_t byte = (uint32_t)entity / 8;
  bool touched = bits && bits->type == MSGPACK_OBJECT_BIN && byte < bits->via.bin.size &&
                 (uint8_t)bits->via.bin.ptr[byte] >> entity % 8 & 1;
  unpacked_free(&blob);
  return touched;
}
