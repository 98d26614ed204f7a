// Cuts a stream of bytes into frames: a length in four bytes, then one msgpack value.
#pragma once
#include "proto/wire/pack.h"

#define WIRE_MAGIC "\x89TRP"

enum {
  WIRE_VERSION = 1,
  WIRE_MAGIC_SIZE = 4,
  FRAME_LENGTH_SIZE = 4,
  MAX_CLIENT_FRAME = 8 << 10,
  MAX_SERVER_FRAME = 1 << 30,
  MAX_HOST_FRAME = MAX_SERVER_FRAME, // a host sends back the saves that it was sent
};

// Pack one value between these two; the first returns the `start` that the second takes.
size_t framing_begin(Buffer *out);
void framing_end(Buffer *out, size_t start);
// For a value whose last `rest` bytes are sent from elsewhere.
void framing_end_before(Buffer *out, size_t start, size_t rest);

// A zeroed one is empty.
typedef struct FrameReader {
  Buffer bytes;
  size_t consumed;
} FrameReader;

typedef enum Framed { FRAMED_MESSAGE, FRAMED_NOTHING_YET, FRAMED_TOO_LARGE, FRAMED_MALFORMED } Framed;

void framing_feed(FrameReader *reader, const void *data, size_t size);
// A message is valid until the next feed; release it with msgpack_unpacked_destroy. For the other
// outcomes there is nothing to release, and the last two set the error.
Framed framing_next(FrameReader *reader, size_t limit, msgpack_unpacked *message, Error *error);
void framing_free(FrameReader *reader);
