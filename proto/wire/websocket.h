// WebSocket's frames (RFC 6455, section 5), without extensions. The client reads and writes them here. The
// server leaves all but its Close frame to libwebsockets.
#pragma once
#include "proto/wire/framing.h"

typedef enum WebSocketOpcode {
  WEBSOCKET_CONTINUATION = 0,
  WEBSOCKET_BINARY = 2,
  WEBSOCKET_CLOSE = 8,
  WEBSOCKET_PING = 9,
  WEBSOCKET_PONG = 10,
} WebSocketOpcode;

typedef enum CloseCode {
  CLOSE_NORMAL = 1000,
  CLOSE_GOING_AWAY = 1001,
  CLOSE_POLICY_VIOLATION = 1008,
  CLOSE_TRY_AGAIN_LATER = 1013,
} CloseCode;

enum { WEBSOCKET_MAX_HEADER = 10, WEBSOCKET_MAX_CONTROL = 125 };

// Appends one frame. A client must mask its frames, and a server must not.
void websocket_write(Buffer *out, WebSocketOpcode opcode, const void *payload, size_t size, bool masked);
// The reason has at most 123 bytes.
void websocket_write_close(Buffer *out, CloseCode code, const char *reason, bool masked);

// Reads a server's frames, in whatever pieces they arrive. A zeroed one is at the start of the stream.
typedef struct WebSocketReader {
  uint8_t header[WEBSOCKET_MAX_HEADER];
  uint8_t header_size;
  uint8_t control[WEBSOCKET_MAX_CONTROL]; // the payload of a ping, pong or close
  uint8_t control_size;
  uint64_t missing; // of the payload, once the header is whole
  bool closed;      // a Close frame has come, after which nothing counts
} WebSocketReader;

// Feeds the binary messages to `frames`, and appends to `replies` the answer to each ping and close. False if
// the bytes are not what a server may send.
bool websocket_read(WebSocketReader *reader, const char *data, size_t size, FrameReader *frames,
                    Buffer *replies);
