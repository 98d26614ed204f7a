#include "server/record/file/blob.h"

#include <zstd.h>

#include "proto/base/rescue.h"
#include "server/record/file/shredding.h"

enum {
  LEVEL = 6,
  HASTY_LEVEL = 1,
  SHORTEST_MATCH = 7,     // in shredded runs, a shorter one is mostly chance, and costs more than it saves
  SMALL_BYTES = 16 << 10, // shredding a smaller value gains less than its headers cost
  LARGE_BYTES = 4 << 20,  // only the largest worlds have such blobs, and they have no time to spare
  SLICE_BYTES = 1 << 20,  // compressed between two looks at whether to go on
  MAX_BLOB_BYTES = 1 << 30,
  MAX_RATIO = 1 << 15, // zstd can do no better, so a header that claims more is wrong
};

static bool is_set(const atomic_bool *flag) {
  return flag && atomic_load(flag);
}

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

static SqlValue compress(Buffer *out, const Shredded *runs, int level, const atomic_bool *is_cancelled) {
  buffer_truncate(out, 0);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  if (!context)
    out_of_memory();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  if (runs->cuts.count)
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, SHORTEST_MATCH);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(context, runs->bytes.size);
  ZSTD_inBuffer in = {.src = runs->bytes.data};
  for (uint32_t run = 0; run <= runs->cuts.count && !is_set(is_cancelled); run++) {
    bool is_last = run == runs->cuts.count;
    size_t end = is_last ? runs->bytes.size : runs->cuts.items[run];
    while (end - in.pos > SLICE_BYTES && !is_set(is_cancelled))
      compress_up_to(context, &in, in.pos + SLICE_BYTES, ZSTD_e_flush, out);
    if (!is_set(is_cancelled))
      compress_up_to(context, &in, end, is_last ? ZSTD_e_end : ZSTD_e_flush, out);
  }
  ZSTD_freeCCtx(context);
  return sql_blob(out);
}

SqlValue blob_compress(Buffer *out, const void *data, size_t size) {
  return compress(out, &(Shredded){.bytes = {(char *)data, .size = size}},
                  size > LARGE_BYTES ? HASTY_LEVEL : LEVEL, NULL);
}

SqlValue blob_in_haste(Buffer *out, const Buffer *value) {
  return compress(out, &(Shredded){.bytes = *value}, HASTY_LEVEL, NULL);
}

SqlValue blob_of(Buffer *out, const Buffer *value, Effort effort, const atomic_bool *is_cancelled) {
  int level = effort == EFFORT_LIGHT || value->size > LARGE_BYTES ? HASTY_LEVEL : LEVEL;
  Shredded shredded = {0};
  bool is_worth_shredding = value->size >= SMALL_BYTES && value->size <= LARGE_BYTES && !is_set(is_cancelled);
  if (!is_worth_shredding || !shred(value->data, value->size, &shredded))
    return compress(out, &(Shredded){.bytes = *value}, level, is_cancelled);
  SqlValue blob = compress(out, &shredded, level, is_cancelled);
  shredded_free(&shredded);
  return blob;
}

void blob_pair_free(BlobPair *blobs) {
  buffer_free(&blobs->first);
  buffer_free(&blobs->second);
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
