// The client reads a server's answer to its upgrade, and the frames after it, the same in whatever pieces
// they arrive. The first byte is the size of a piece.
#include "client/lib/upgrade.h"
#include "proto/wire/websocket.h"

typedef struct Reading {
  Upgrade upgrade;
  WebSocketReader websocket;
  FrameReader frames;
  Buffer replies;
  bool is_sound;
} Reading;

static bool take(Reading *reading, const char *data, size_t size) {
  Upgrade *upgrade = &reading->upgrade;
  if (upgrade->state == UPGRADE_PENDING) {
    if (!upgrade_read(upgrade, data, size, &(Error){0}))
      return false;
    data = upgrade->response.data;
    size = upgrade->state == UPGRADE_DONE ? upgrade->response.size : 0;
  }
  return websocket_read(&reading->websocket, data, size, &reading->frames, &reading->replies);
}

static Reading read_in_pieces(const char *data, size_t size, size_t piece) {
  Reading reading = {.upgrade.accept = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", .is_sound = true};
  for (size_t at = 0; at < size && reading.is_sound; at += piece)
    reading.is_sound = take(&reading, data + at, LESSER(piece, size - at));
  return reading;
}

// The replies are masked at random, so only their sizes can be compared.
static bool are_same(const Reading *a, const Reading *b) {
  const Buffer *bytes = &a->frames.bytes;
  return a->is_sound == b->is_sound && a->upgrade.state == b->upgrade.state &&
         a->websocket.closed == b->websocket.closed && a->replies.size == b->replies.size &&
         bytes->size == b->frames.bytes.size &&
         memcmp(buffer_string(bytes), buffer_string(&b->frames.bytes), bytes->size) == 0;
}

static void reading_free(Reading *reading) {
  buffer_free(&reading->upgrade.response);
  framing_free(&reading->frames);
  buffer_free(&reading->replies);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2 || size > UINT16_MAX) // a head that is too long is noticed only between pieces
    return -1;
  Reading whole = read_in_pieces((const char *)data + 1, size - 1, size);
  Reading pieces = read_in_pieces((const char *)data + 1, size - 1, GREATER(data[0], 1U));
  if (!are_same(&whole, &pieces))
    abort();
  reading_free(&whole);
  reading_free(&pieces);
  return 0;
}
