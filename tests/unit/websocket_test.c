#include "tests/support/test.h"

#include "proto/wire/websocket.h"
#include "tests/support/random.h"

// Takes the first frame off a client's bytes, and gives its payload unmasked.
static Buffer take_masked(Buffer *bytes, WebSocketOpcode opcode) {
  const uint8_t *frame = (const uint8_t *)bytes->data;
  assert_int_equal(frame[0], 0x80 | opcode);
  assert_true(frame[1] & 0x80);
  size_t size = frame[1] & 0x7F;
  size_t header = size == 127 ? 10 : size == 126 ? 4 : 2;
  for (size_t i = 2; i < header; i++)
    size = (i == 2 ? 0 : size << 8) | frame[i];
  assert_int_equal(header, size > 65535 ? 10 : size > 125 ? 4 : 2);
  Buffer payload = {0};
  buffer_append(&payload, frame + header + 4, size);
  for (size_t i = 0; i < size; i++)
    ((uint8_t *)payload.data)[i] ^= frame[header + i % 4];
  buffer_drop_front(bytes, header + 4 + size);
  return payload;
}

static void assert_same(const Buffer *one, const Buffer *other) {
  assert_int_equal(one->size, other->size);
  assert_memory_equal(buffer_string(one), buffer_string(other), one->size);
}

static Buffer random_bytes(Random *random, size_t size) {
  Buffer bytes = {0};
  while (bytes.size < size)
    buffer_append(&bytes, &(char){(char)random_below(random, 256)}, 1);
  return bytes;
}

static const size_t SIZES[] = {0, 1, 3, 4, 7, 125, 126, 127, 65535, 65536, 70001};

static void a_clients_frames_unmask_to_their_payload(void **unused) {
  Random random = {1};
  Buffer out = {0};
  for (size_t i = 0; i < LENGTH_OF(SIZES); i++) {
    Buffer payload = random_bytes(&random, SIZES[i]);
    websocket_write(&out, WEBSOCKET_BINARY, payload.data, payload.size, true);
    Buffer unmasked = take_masked(&out, WEBSOCKET_BINARY);
    assert_same(&unmasked, &payload);
    assert_int_equal(out.size, 0);
    buffer_free(&unmasked);
    buffer_free(&payload);
  }
  buffer_free(&out);
}

static void a_stream_reads_the_same_wherever_it_is_cut(void **unused) {
  for (uint64_t seed = 1; seed <= 20; seed++) {
    Random random = {seed};
    Buffer stream = {0}, sent = {0}, replies = {0};
    int pings = 0;
    for (int i = 0; i < 8; i++) {
      Buffer payload = random_bytes(&random, SIZES[random_below(&random, LENGTH_OF(SIZES))]);
      size_t start = stream.size;
      websocket_write(&stream, i % 2 ? WEBSOCKET_CONTINUATION : WEBSOCKET_BINARY, payload.data, payload.size,
                      false);
      if (i % 2 == 0) // each message comes in two fragments, and only the second is final
        stream.data[start] = WEBSOCKET_BINARY;
      buffer_append(&sent, payload.data, payload.size);
      buffer_free(&payload);
      bool is_ping = random_below(&random, 2);
      websocket_write(&stream, is_ping ? WEBSOCKET_PING : WEBSOCKET_PONG, "knock", 5, false);
      pings += is_ping;
    }
    websocket_write_close(&stream, CLOSE_GOING_AWAY, "bye", false);
    websocket_write(&stream, WEBSOCKET_BINARY, "late", 4, false);
    WebSocketReader reader = {0};
    FrameReader frames = {0};
    for (size_t at = 0, size; at < stream.size; at += size) {
      size = 1 + (size_t)random_below(&random, seed % 2 ? 5 : 100000);
      size = LESSER(size, stream.size - at);
      assert_true(websocket_read(&reader, stream.data + at, size, &frames, &replies));
    }
    assert_same(&frames.bytes, &sent);
    for (; pings >= 0; pings--) {
      Buffer reply = take_masked(&replies, pings ? WEBSOCKET_PONG : WEBSOCKET_CLOSE);
      assert_string_equal(reply.data, pings ? "knock" : "\x03\xE8");
      buffer_free(&reply);
    }
    assert_true(reader.closed && !replies.size);
    framing_free(&frames);
    buffer_free(&stream);
    buffer_free(&sent);
    buffer_free(&replies);
  }
}

static void what_no_server_may_send_is_refused(void **unused) {
  static const char BAD[][11] = {
      "\x81\x01",         // text
      "\xC2\x01",         // compressed
      "\x82\x81",         // masked
      "\x83\x01",         // a reserved opcode
      "\x8B\x01",         // another
      "\x09\x01",         // a ping in fragments
      "\x89\x7E\x00\x7E", // a long ping
      "\x88\x7F\xFF",     // a long close
  };
  for (size_t i = 0; i < LENGTH_OF(BAD); i++)
    assert_false(websocket_read(&(WebSocketReader){0}, BAD[i], sizeof BAD[i], NULL, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_clients_frames_unmask_to_their_payload),
      cmocka_unit_test(a_stream_reads_the_same_wherever_it_is_cut),
      cmocka_unit_test(what_no_server_may_send_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
