// How much one client may ask of the server. docs/protocol.md states these.
#pragma once
#include "server/net/rate.h"

enum {
  DEFAULT_MAX_CLIENTS = 4096,
  MAX_CONNECTIONS_PER_ADDRESS = 64,
  MAX_NAMES = 100000,
  MIN_TOKEN_LENGTH = 16,
  MAX_TOKEN_LENGTH = 128,
  PLAYER_WINDOW = 64,
  HOST_WINDOW = 4096,

  HANDSHAKE_MS = 10000,
  PING_MS = 5000,
  SILENCE_MS = 30000,
  RECONNECT_WINDOW_MS = 10 * 60 * 1000, // how long a disconnected client's last acks and lines are kept
  LINGER_MS = 1000,                     // for a client to read why it is being closed

  // A client with this much unsent, beyond twice its snapshot, gets no more deltas.
  LAG_BYTES = 256 << 10,
  // With this much more unsent, such as answers that it asks for and never reads, it is disconnected.
  UNREAD_BYTES = 4 << 20,
  BACKLOG_BYTES = 1 << 20,       // of the lines that it misses meanwhile
  HOST_BACKLOG_BYTES = 64 << 20, // with a step for each actor of a large world
  RECENT_BYTES = 16 << 10,       // of the lines kept for a player whose connection may be dead
  AUDIO_CHUNK_BYTES = 64 << 10,
  MAX_UNANSWERED = 256,
};

#define CONNECTION_RATE ((RateLimit){.per_second = 10, .burst = 100})
#define NEW_NAME_RATE ((RateLimit){.per_second = 0.1, .burst = 32})
#define MESSAGE_RATE ((RateLimit){.per_second = 400, .burst = 1000})
#define COMMAND_RATE ((RateLimit){.per_second = 40, .burst = 200})
// In bytes of the recording, for a player's commands that are refused: under 30 MB a day.
#define REFUSAL_RATE ((RateLimit){.per_second = 300, .burst = 32 << 10})
#define CHAT_RATE ((RateLimit){.per_second = 2, .burst = 20})
#define QUESTION_RATE ((RateLimit){.per_second = 50, .burst = 200})
