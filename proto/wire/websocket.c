#include "proto/wire/websocket.h"

#include <assert.h>
#include <openssl/rand.h>

enum {
  FINAL_BIT = 0x80,
  RESERVED_BITS = 0x70,
  OPCODE_BITS = 0x0F,
  MASKED_BIT = 0x80,
  LENGTH_IN_2_BYTES = 126,
  LENGTH_IN_8_BYTES = 127,
  SHORT_HEADER = 2,
  MASK_SIZE = 4,
  CLOSE_CODE_SIZE = 2,
};

// How many bytes of length follow a header's second byte.
static size_t extended_length_size(uint8_t length) {
  if (length == LENGTH_IN_8_BYTES)
    return 8;
  return length == LENGTH_IN_2_BYTES ? 2 : 0;
}

static void append_big_endian(Buffer *out, uint64_t number, size_t size) {
  while (size--)
    buffer_append(out, &(uint8_t){(uint8_t)(number >> 8 * size)}, 1);
}

static void apply_mask(char *bytes, size_t size, const uint8_t mask[MASK_SIZE]) {
  uint32_t whole_mask;
  memcpy(&whole_mask, mask, MASK_SIZE);
  size_t done = 0;
  for (; done + MASK_SIZE <= size; done += MASK_SIZE) {
    uint32_t word;
    memcpy(&word, bytes + done, MASK_SIZE);
    word ^= whole_mask;
    memcpy(bytes + done, &word, MASK_SIZE);
  }
  for (; done < size; done++)
    bytes[done] = (char)(bytes[done] ^ mask[done % MASK_SIZE]);
}

void websocket_write(Buffer *out, WebSocketOpcode opcode, const void *payload, size_t size, bool masked) {
  uint8_t length = size > UINT16_MAX ? LENGTH_IN_8_BYTES : (uint8_t)LESSER(size, LENGTH_IN_2_BYTES);
  append_big_endian(out, FINAL_BIT | opcode, 1);
  append_big_endian(out, masked ? MASKED_BIT | length : length, 1);
  append_big_endian(out, size, extended_length_size(length));
  uint8_t mask[MASK_SIZE] = {0};
  if (masked) {
    RAND_bytes(mask, MASK_SIZE);
    buffer_append(out, mask, MASK_SIZE);
  }
  buffer_append(out, payload, size);
  apply_mask(out->data + out->size - size, size, mask);
}

void websocket_write_close(Buffer *out, CloseCode code, const char *reason, bool masked) {
  Buffer payload = {0};
  append_big_endian(&payload, code, CLOSE_CODE_SIZE);
  buffer_add(&payload, reason);
  assert(payload.size <= WEBSOCKET_MAX_CONTROL);
  websocket_write(out, WEBSOCKET_CLOSE, payload.data, payload.size, masked);
  buffer_free(&payload);
}

static bool has_whole_header(const WebSocketReader *reader) {
  return reader->header_size >= SHORT_HEADER &&
         reader->header_size == SHORT_HEADER + extended_length_size(reader->header[1]);
}

static WebSocketOpcode opcode_of(const WebSocketReader *reader) {
  return reader->header[0] & OPCODE_BITS;
}

// The messages form one stream, so it does not matter where they are fragmented.
static bool carries_data(const WebSocketReader *reader) {
  return opcode_of(reader) == WEBSOCKET_BINARY || opcode_of(reader) == WEBSOCKET_CONTINUATION;
}

static bool begin_payload(WebSocketReader *reader) {
  reader->missing = reader->header_size == SHORT_HEADER ? reader->header[1] : 0;
  for (size_t i = SHORT_HEADER; i < reader->header_size; i++)
    reader->missing = reader->missing << 8 | reader->header[i];
  if (reader->header[0] & RESERVED_BITS || reader->header[1] & MASKED_BIT)
    return false;
  bool is_control = opcode_of(reader) >= WEBSOCKET_CLOSE && opcode_of(reader) <= WEBSOCKET_PONG;
  return carries_data(reader) ||
         (is_control && reader->header[0] & FINAL_BIT && reader->missing <= WEBSOCKET_MAX_CONTROL);
}

// Returns how many of the bytes belong to this frame.
static size_t take_payload(WebSocketReader *reader, const char *data, size_t size, FrameReader *frames) {
  size_t taken = (size_t)LESSER(size, reader->missing);
  if (carries_data(reader)) {
    framing_feed(frames, data, taken);
  } else {
    memcpy(reader->control + reader->control_size, data, taken);
    reader->control_size += (uint8_t)taken;
  }
  reader->missing -= taken;
  return taken;
}

static void end_frame(WebSocketReader *reader, Buffer *replies) {
  reader->closed = opcode_of(reader) == WEBSOCKET_CLOSE;
  if (reader->closed)
    websocket_write_close(replies, CLOSE_NORMAL, "", true);
  else if (opcode_of(reader) == WEBSOCKET_PING)
    websocket_write(replies, WEBSOCKET_PONG, reader->control, reader->control_size, true);
  reader->header_size = reader->control_size = 0;
}

bool websocket_read(WebSocketReader *reader, const char *data, size_t size, FrameReader *frames,
                    Buffer *replies) {
  for (const char *end = data + size; data < end && !reader->closed;) {
    if (has_whole_header(reader)) {
      data += take_payload(reader, data, (size_t)(end - data), frames);
    } else {
      reader->header[reader->header_size++] = (uint8_t)*data++;
      if (has_whole_header(reader) && !begin_payload(reader))
        return false;
    }
    if (has_whole_header(reader) && !reader->missing)
      end_frame(reader, replies);
  }
  return true;
}
