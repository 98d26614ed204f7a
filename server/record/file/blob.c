#include "server/record/file/blob.h"

#include <zstd.h>

enum {
  LEVEL = 6,
  LARGE_BYTES = 2 << 20, // only the largest worlds have such blobs, and they have no time to spare
  LARGE_LEVEL = 1,
  MAX_BLOB_BYTES = 1 << 30,
  MAX_RATIO = 1 << 15, // zstd can do no better, so a header that claims more is wrong
};

SqlValue blob_compress(Buffer *out, const void *data, size_t size) {
  buffer_truncate(out, 0);
  buffer_reserve(out, ZSTD_compressBound(size));
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, size > LARGE_BYTES ? LARGE_LEVEL : LEVEL);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  out->size = ZSTD_compress2(context, out->data, ZSTD_compressBound(size), data, size);
  ZSTD_freeCCtx(context);
  if (ZSTD_isError(out->size)) // with room for the worst case, only a lack of memory
    abort();
  out->data[out->size] = 0;
  return sql_blob(out);
}

bool blob_expand(Database *database, SqlValue blob, Buffer *out) {
  buffer_truncate(out, 0);
  unsigned long long size = ZSTD_getFrameContentSize(blob.data, blob.size);
  if (size > MAX_BLOB_BYTES || size > blob.size * MAX_RATIO)
    return database_damaged(database, "a blob is not zstd");
  buffer_reserve(out, size);
  size_t result = ZSTD_decompress(out->data, size, blob.data, blob.size);
  if (ZSTD_isError(result))
    return database_damaged(database, "%s", ZSTD_getErrorName(result));
  out->size = result;
  out->data[result] = 0;
  return true;
}

const Packed *blob_unpack(Database *database, SqlValue blob, Unpacked *out) {
  msgpack_unpacked_destroy(&out->value);
  if (!blob_expand(database, blob, &out->bytes))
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
