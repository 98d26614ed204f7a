// One connection to the server, from its hello to its end.
#pragma once
#include "proto/wire/framing.h"
#include "server/net/quotas.h"
#include "server/net/server.h"
#include "server/net/transport/listener.h"
#include "server/net/views/packed_events.h"
#include "server/net/views/sight.h"

typedef struct ClientSeat ClientSeat;

typedef enum ClientStage {
  CLIENT_HANDSHAKING,
  CLIENT_JOINING, // until the tick in which its player joins
  CLIENT_FOLLOWING,
  CLIENT_BEHIND, // it gets no deltas until its socket has drained
  CLIENT_CLOSING,
} ClientStage;

typedef struct Client Client;
struct Client {
  Server *server;
  Connection *connection;
  ClientStage stage;
  Role role;
  uint32_t language;
  bool has_host_key; // in whatever role
  bool is_local;     // it is in this process
  bool marks_acks;   // it wants to know where among the events each of its commands ended
  bool welcomed;
  bool needs_schema;
  char *viewed_player; // the name of the player whose view it has; NULL for the view of its role
  Sight sight;
  PackedEvents events; // this tick's, if it has a player's view
  Client *next_viewer; // with the same player's view
  size_t lag_limit;
  uint64_t sent_at;

  ClientSeat *seat; // NULL for a spectator
  Backlog missed;   // events kept for it while it gets no deltas
  Buffer delayed;   // acks that must be sent after `missed`
  char *language_tag;
  FrameReader reader;
  uint64_t serial;
  uint32_t index; // in the server's list
  uint64_t heard_at;
  uint64_t pinged_at;
  size_t unsent_at_heartbeat;
  Rate messages;
  Rate questions;
  ARRAY(json_t *) unanswered; // its questions that wait for their turn, the oldest first
};

// The listener's handlers.
void *client_opened(void *context, Connection *connection, Admission admission);
void client_received(void *owner, const char *data, size_t size);
void client_drained(void *owner);
void client_closed(void *owner);

// Acts on the whole messages that have been received, as far as its seat allows.
void client_take_messages(Client *client);
const char *role_name(Role role);
void client_write(Client *client, const uv_buf_t *parts, unsigned count);
// For what was written past client_write.
void client_note_sent(Client *client, size_t bytes);
// Frames the message, sends it and releases it.
void client_tell(Client *client, json_t *message);
// Sends an error, and closes the connection. The code must be a constant. Returns false.
bool client_refuse(Client *client, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
bool client_has_too_much_unread(const Client *client);
// Pings it, or drops it, if the time has come.
void client_heartbeat(Client *client);

static inline bool client_is_admitted(const Client *client) {
  return client->stage != CLIENT_HANDSHAKING && client->stage != CLIENT_CLOSING;
}

// The handlers for each type of message. They read strings into the server's `scratch`.
void take_hello(Client *client, const Packed *packed);
void take_command(Client *client, const Packed *message);
void take_question(Client *client, const Packed *message);

// Drops its questions that wait.
void questions_forget(Client *client);

// Releases the message.
void frame_json(Buffer *out, json_t *message);
// A reason as a JSON string, or NULL for NULL. It mends a reason that was cut off inside a UTF-8 character.
json_t *refusal_json(const char *reason);
// One of the engine's phrases in the client's language. Takes NULL for the client.
const char *client_phrase(const Client *client, const char *english);
