#include <assert.h>

#include "proto/base/unicode.h"
#include "proto/model/labels.h"
#include "proto/wire/json.h"
#include "server/net/broadcast.h"

const char *role_name(Role role) {
  static const char *const NAMES[ROLE_COUNT] = {"player", "spectator", "host"};
  return NAMES[role];
}

void frame_json(Buffer *out, json_t *message) {
  size_t start = framing_begin(out);
  pack_json(out, message);
  framing_end(out, start);
  json_decref(message);
}

json_t *refusal_json(const char *reason) {
  if (!reason)
    return NULL;
  Buffer text = {0};
  unicode_printable(&text, reason);
  json_t *json = json_string(buffer_string(&text));
  buffer_free(&text);
  return json;
}

void client_note_sent(Client *client, size_t bytes) {
  client->server->bytes_sent += bytes;
  client->sent_at = uv_now(client->server->loop);
}

void client_write(Client *client, const uv_buf_t *parts, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    client_note_sent(client, parts[i].len);
  connection_send(client->connection, parts, count);
}

void client_tell(Client *client, json_t *message) {
  Buffer frame = {0};
  frame_json(&frame, message);
  client_write(client, (uv_buf_t[]){bytes_at(frame.data, frame.size)}, 1);
  buffer_free(&frame);
}

static bool may_retry(const char *code) {
  static const char *const PASSING[] = {"too_fast", "full", "timeout", "stopping"};
  for (size_t i = 0; i < LENGTH_OF(PASSING); i++)
    if (strcmp(code, PASSING[i]) == 0)
      return true;
  return false;
}

static CloseCode close_code_of(const char *code) {
  if (strcmp(code, "stopping") == 0)
    return CLOSE_GOING_AWAY;
  return may_retry(code) ? CLOSE_TRY_AGAIN_LATER : CLOSE_POLICY_VIOLATION;
}

const char *client_phrase(const Client *client, const char *english) {
  if (!client || !client->language_tag)
    return english;
  const Schema *schema = client->server->scene.state->schema;
  return schema_phrase(schema, schema_language(schema, client->language_tag), english);
}

bool client_refuse(Client *client, const char *code, const char *format, ...) {
  if (client->stage == CLIENT_CLOSING)
    return false;
  va_list arguments;
  va_start(arguments, format);
  Buffer text = {0};
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  client_tell(client, json_pack("{sssssosb}", "type", "error", "code", code, "message",
                                refusal_json(client_phrase(client, text.data)), "retry", may_retry(code)));
  buffer_free(&text);
  client->stage = CLIENT_CLOSING;
  client->server->refusals++;
  seat_vacate(client);
  connection_close(client->connection, close_code_of(code), code);
  return false;
}

void *client_opened(void *context, Connection *connection, Admission admission) {
  Server *server = context;
  Client *client = NEW(Client);
  *client = (Client){.server = server,
                     .connection = connection,
                     .is_local = connection_is_local(connection),
                     .needs_schema = true,
                     .lag_limit = LAG_BYTES,
                     .serial = ++server->client_serial,
                     .index = server->clients.count,
                     .heard_at = uv_now(server->loop)};
  ARRAY_PUSH(server->clients, client);
  if (admission == TOO_MANY_CLIENTS)
    client_refuse(client, "full", "the server is full");
  else if (admission == TOO_MANY_FROM_ADDRESS)
    client_refuse(client, "full", "your address has %d connections already", MAX_CONNECTIONS_PER_ADDRESS);
  else if (admission == TOO_OFTEN)
    client_refuse(client, "too_fast", "your address connects too often");
  else if (admission == NOT_ENCRYPTED)
    client_refuse(client, "denied", "this server wants TLS; use the link that it printed");
  return client;
}

static void take_message(Client *client, const Packed *message) {
  const Packed *type = packed_get(message, "type");
  if (client->stage == CLIENT_HANDSHAKING && packed_equals(type, "hello"))
    take_hello(client, message);
  else if (client->stage == CLIENT_HANDSHAKING)
    client_refuse(client, "bad_message", "the first message must be a hello");
  else if (!type)
    client_refuse(client, "bad_message", "a message must be a map with a type");
  else if (packed_equals(type, "command"))
    take_command(client, message);
  else if (packed_equals(type, "ask"))
    take_question(client, message);
  else if (packed_equals(type, "ping"))
    client_tell(client, json_pack("{sssosi}", "type", "pong", "id", packed_json(packed_get(message, "id")),
                                  "tick", client->server->tick));
}

bool client_has_too_much_unread(const Client *client) {
  return connection_unsent(client->connection) + client->delayed.size > client->lag_limit + UNREAD_BYTES;
}

static bool keeps_within_limits(Client *client) {
  if (client->is_local)
    return true;
  if (client->role != ROLE_HOST && !rate_take(&client->messages, MESSAGE_RATE, uv_now(client->server->loop)))
    return client_refuse(client, "too_fast", "more than %g messages a second", MESSAGE_RATE.per_second);
  if (client_has_too_much_unread(client))
    return client_refuse(client, "too_fast", "the client sends more than it reads");
  return true;
}

static bool is_held(const Client *client) {
  return client->seat && client->seat->is_held;
}

void client_take_messages(Client *client) {
  while (client->stage != CLIENT_CLOSING && !is_held(client)) {
    msgpack_unpacked message;
    Error error;
    size_t limit = client->role == ROLE_HOST ? MAX_HOST_FRAME : MAX_CLIENT_FRAME;
    Framed framed = framing_next(&client->reader, limit, &message, &error);
    if (framed == FRAMED_NOTHING_YET)
      return;
    if (framed != FRAMED_MESSAGE) {
      client_refuse(client, framed == FRAMED_TOO_LARGE ? "too_large" : "bad_message", "%s", error.message);
      return;
    }
    client->heard_at = uv_now(client->server->loop);
    arena_reset(&client->server->scratch);
    if (keeps_within_limits(client))
      take_message(client, &message.data);
    msgpack_unpacked_destroy(&message);
  }
}

void client_received(void *owner, const char *data, size_t size) {
  Client *client = owner;
  client->server->bytes_received += size;
  framing_feed(&client->reader, data, size);
  client_take_messages(client);
}

void client_drained(void *owner) {
  Client *client = owner;
  if (client->stage == CLIENT_BEHIND)
    broadcast_snapshot(client);
}

void client_heartbeat(Client *client) {
  if (client->is_local)
    return;
  uint64_t now = uv_now(client->server->loop);
  // A ping would be queued behind a long snapshot, so progress in reading that also shows that the client is
  // alive.
  size_t unsent = connection_unsent(client->connection);
  if (unsent < client->unsent_at_heartbeat || is_held(client))
    client->heard_at = now;
  client->unsent_at_heartbeat = unsent;
  uint64_t silence = now - client->heard_at;
  if (client->stage == CLIENT_HANDSHAKING && silence >= HANDSHAKE_MS) {
    client_refuse(client, "timeout", "no hello within %d seconds", HANDSHAKE_MS / 1000);
  } else if (silence >= SILENCE_MS) {
    client_refuse(client, "timeout", "nothing heard for %d seconds", SILENCE_MS / 1000);
  } else if (client_is_admitted(client) && now - LESSER(client->heard_at, client->sent_at) >= PING_MS &&
             now - client->pinged_at >= PING_MS) {
    client->pinged_at = now;
    client_tell(client, json_pack("{sssi}", "type", "ping", "tick", client->server->tick));
  }
}

void client_closed(void *owner) {
  Client *client = owner;
  Server *server = client->server;
  seat_vacate(client);
  assert(server->clients.items[client->index] == client);
  if (client->welcomed)
    server->last_client_at = uv_now(server->loop);
  Client *moved = server->clients.items[--server->clients.count];
  server->clients.items[client->index] = moved;
  moved->index = client->index;
  questions_forget(client);
  sight_free(&client->sight);
  buffer_free(&client->events.bytes);
  backlog_free(&client->missed);
  buffer_free(&client->delayed);
  framing_free(&client->reader);
  free(client->viewed_player);
  free(client->language_tag);
  free(client);
}
