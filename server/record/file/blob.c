#include "server/record/file/blob.h"

#include <zstd.h>

#include "proto/base/rescue.h"
#include "server/record/file/shredding.h"

enum {
  LEVEL = 6,
  HASTY_LEVEL = 1,
  SMALL_BYTES = 16 << 10, // shredding a smaller value gains less than its headers cost
  LARGE_BYTES = 4 << 20,  // only the largest worlds have such blobs, and they have no time to spare
  MAX_BLOB_BYTES = 1 << 30,
  MAX_RATIO = 1 << 15, // zstd can do no better, so a header that claims more is wrong
};

// Takes in the bytes up to `end`, and ends a block of the frame there.
static void compress_up_to(ZSTD_CCtx *context, ZSTD_inBuffer *in, size_t end, ZSTD_EndDirective then,
                           Buffer *out) {
  in->size = end;
  for (size_t pending = 1; pending;) {
    buffer_reserve(out, ZSTD_compressBound(end - in->pos));
    ZSTD_outBuffer written = {out->data, out->capacity - 1, out->size};
    pending = ZSTD_compressStream2(context, &written, in, then);
    if (ZSTD_isError(pending)) // only a lack of memory
      out_of_memory();
    buffer_truncate(out, written.pos);
  }
}

static SqlValue compress(Buffer *out, const Shredded *runs, int level) {
  buffer_truncate(out, 0);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  if (!context)
    out_of_memory();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(context, runs->bytes.size);
  ZSTD_inBuffer in = {.src = runs->bytes.data};
  EACH(cut, runs->cuts)
    compress_up_to(context, &in, *cut, ZSTD_e_flush, out);
  compress_up_to(context, &in, runs->bytes.size, ZSTD_e_end, out);
  ZSTD_freeCCtx(context);
  return sql_blob(out);
}

SqlValue blob_compress(Buffer *out, const void *data, size_t size) {
  Shredded whole = {.bytes = {(char *)data, .size = size}};
  return compress(out, &whole, size > LARGE_BYTES ? HASTY_LEVEL : LEVEL);
}

SqlValue blob_in_haste(Buffer *out, const Buffer *value) {
  return compress(out, &(Shredded){.bytes = *value}, HASTY_LEVEL);
}

SqlValue blob_of(Buffer *out, const Buffer *value) {
  Shredded shredded = {0};
  if (value->size < SMALL_BYTES || value->size > LARGE_BYTES || !shred(value->data, value->size, &shredded))
    return blob_compress(out, value->data, value->size);
  SqlValue blob = compress(out, &shredded, LEVEL);
  shredded_free(&shredded);
  return blob;
}

const char *bytes_expand(const void *data, size_t size, Buffer *out) {
  buffer_truncate(out, 0);
  unsigned long long whole = ZSTD_getFrameContentSize(data, size);
  if (whole > MAX_BLOB_BYTES || whole > size * MAX_RATIO)
    return "a blob is not zstd";
  buffer_reserve(out, whole);
  size_t result = ZSTD_decompress(out->data, whole, data, size);
  if (ZSTD_isError(result))
    return ZSTD_getErrorName(result);
  buffer_truncate(out, result);
  return NULL;
}

bool blob_expand(Database *database, SqlValue blob, Buffer *out) {
  const char *damage = bytes_expand(blob.data, blob.size, out);
  return !damage || database_damaged(database, "%s", damage);
}

bool blob_expand_value(Database *database, SqlValue blob, Buffer *out) {
  if (!blob_expand(database, blob, out))
    return false;
  if (!is_shredded(out))
    return true;
  Buffer shredded = *out;
  *out = (Buffer){0};
  bool whole = unshred(&shredded, LARGE_BYTES, out);
  buffer_free(&shredded);
  return whole || database_damaged(database, "a blob's streams do not fit together");
}

const Packed *blob_unpack(Database *database, SqlValue blob, Unpacked *out) {
  msgpack_unpacked_destroy(&out->value);
  if (!blob_expand_value(database, blob, &out->bytes))
    return NULL;
  Error error;
  if (unpack(out->bytes.data, out->bytes.size, &out->value, &error))
    return &out->value.data;
  database_damaged(database, "%s", error.message);
  return NULL;
}

void unpacked_free(Unpacked *unpacked) {
  msgpack_unpacked_destroy(&unpacked->value);
  buffer_free(&unpacked->bytes);
}
