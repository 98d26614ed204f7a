#include "proto/wire/framing.h"

#include <assert.h>

#include "proto/base/platform/sockets.h"

enum { LARGE_BUFFER = 1 << 20 };

size_t framing_begin(Buffer *out) {
  buffer_append(out, "\0\0\0", FRAME_LENGTH_SIZE);
  return out->size;
}

void framing_end(Buffer *out, size_t start) {
  framing_end_before(out, start, 0);
}

void framing_end_before(Buffer *out, size_t start, size_t rest) {
  assert(start >= FRAME_LENGTH_SIZE && start <= out->size);
  uint32_t length = htonl((uint32_t)(out->size - start + rest));
  memcpy(out->data + start - FRAME_LENGTH_SIZE, &length, FRAME_LENGTH_SIZE);
}

void framing_feed(FrameReader *reader, const void *data, size_t size) {
  if (reader->consumed == reader->bytes.size && reader->bytes.capacity > LARGE_BUFFER)
    buffer_free(&reader->bytes);
  else if (reader->consumed)
    buffer_drop_front(&reader->bytes, reader->consumed);
  reader->consumed = 0;
  buffer_append(&reader->bytes, data, size);
}

Framed framing_next(FrameReader *reader, size_t limit, msgpack_unpacked *message, Error *error) {
  size_t waiting = reader->bytes.size - reader->consumed;
  if (waiting < FRAME_LENGTH_SIZE)
    return FRAMED_NOTHING_YET;
  const char *start = reader->bytes.data + reader->consumed;
  uint32_t length;
  memcpy(&length, start, FRAME_LENGTH_SIZE);
  length = ntohl(length);
  if (length > limit) {
    error_set(error, STATUS_BAD_INPUT, "a frame of %u bytes is over the limit of %zu", length, limit);
    return FRAMED_TOO_LARGE;
  }
  if (waiting - FRAME_LENGTH_SIZE < length)
    return FRAMED_NOTHING_YET;
  reader->consumed += FRAME_LENGTH_SIZE + (size_t)length;
  if (unpack(start + FRAME_LENGTH_SIZE, length, message, error))
    return FRAMED_MESSAGE;
  msgpack_unpacked_destroy(message);
  return FRAMED_MALFORMED;
}

void framing_free(FrameReader *reader) {
  buffer_free(&reader->bytes);
  reader->consumed = 0;
}
