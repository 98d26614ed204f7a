// Answers a client's hello: checks its key for the role that it asks for, and its token for the name.
#include "proto/base/unicode.h"
#include "proto/model/labels.h"
#include "server/net/broadcast.h"

typedef struct Hello {
  Role role;
  const char *key;
  const char *name;
  char token_hash[TOKEN_HASH_LENGTH + 1]; // empty without a token
  Tick tick;
  bool returning;
  bool is_hosted; // the game itself joins it: in this process, or with the host's key
} Hello;

// The game's own players need no token to get their names back, in a later run or wherever a save is loaded.
// No token has such a hash.
static void claim_as_hosted(Hello *hello) {
  Buffer folded = {0};
  unicode_fold(&folded, hello->name);
  snprintf(hello->token_hash, sizeof hello->token_hash, "local-%016llx",
           (unsigned long long)hash_string(buffer_string(&folded)));
  buffer_free(&folded);
}

static bool read_hello(Client *client, const Packed *packed, Hello *hello) {
  Arena *arena = &client->server->scratch;
  if (packed_int(packed_get(packed, "version")) != WIRE_VERSION)
    return client_refuse(client, "version", "this server speaks version %d of the protocol", WIRE_VERSION);
  const char *role = packed_string(packed_get(packed, "role"), arena);
  while (role && strcmp(role, role_name(hello->role)) != 0)
    if (++hello->role == ROLE_COUNT)
      return client_refuse(client, "bad_message", "a role is player, spectator or host");
  const char *token = packed_string(packed_get(packed, "token"), arena);
  if (token && (strlen(token) < MIN_TOKEN_LENGTH || strlen(token) > MAX_TOKEN_LENGTH))
    return client_refuse(client, "bad_message", "a token has %d to %d characters", MIN_TOKEN_LENGTH,
                         MAX_TOKEN_LENGTH);
  hello->key = packed_string(packed_get(packed, "key"), arena);
  hello->name = packed_string(packed_get(packed, "name"), arena);
  hello->is_hosted = hello->role != ROLE_HOST &&
                     (client->is_local || (packed_bool(packed_get(packed, "hosted")) &&
                                           server_admits(client->server, hello->key, ROLE_HOST)));
  if (hello->is_hosted && hello->name)
    claim_as_hosted(hello);
  else if (token)
    sha256_hex(token, strlen(token), hello->token_hash);
  const Packed *tick = packed_get(packed, "tick");
  const Packed *loads = packed_get(packed, "loads");
  hello->returning = tick && tick->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
                     (!loads || packed_int(loads) == client->server->loads);
  hello->tick = hello->returning ? packed_int32(tick) : -1;
  const char *language = packed_string(packed_get(packed, "language"), arena);
  client->marks_acks = packed_bool(packed_get(packed, "mark_acks"));
  client->language_tag = string_copy(language ? language : "");
  client->language = schema_language(client->server->scene.state->schema, language);
  return true;
}

static void refuse_taken_name(Client *client, const char *name) {
  Buffer message = {0};
  blank_fill(&message, client_phrase(client, "someone else has the name $what here; choose another"),
             PHRASE_BLANK, name);
  client_refuse(client, "name_taken", "%s", buffer_string(&message));
  buffer_free(&message);
}

static bool is_banned(const Server *server, const char *token_hash) {
  EACH(seat, server->seats.banned)
    if (strcmp((*seat)->token_hash, token_hash) == 0)
      return true;
  return false;
}

static ClientSeat *claim_name(Client *client, const Hello *hello) {
  Server *server = client->server;
  ClientSeat *seat = seat_of_player(server, hello->name, false);
  bool is_claimed = seat && *seat->token_hash &&
                    !(seat_is_kept_for_host(seat) && (client->has_host_key || hello->is_hosted));
  Error error;
  if ((seat && seat->banned) || is_banned(server, hello->token_hash))
    client_refuse(client, "banned", "the host has banned you");
  else if (is_claimed && !secret_matches(hello->token_hash, seat->token_hash))
    refuse_taken_name(client, seat->name);
  else if (!session_accepts_name(server_session(server), seat ? seat->name : hello->name, &error))
    client_refuse(client, "bad_name", "%s", error.message);
  else if (is_claimed)
    return seat;
  else if (server->seats.by_key.entries.count >= MAX_NAMES)
    client_refuse(client, "full", "this session has had %d names already", MAX_NAMES);
  else if (!connection_may_claim(client->connection))
    client_refuse(client, "too_fast", "your address has joined under too many names");
  if (client->stage == CLIENT_CLOSING)
    return NULL;
  seat = seat_of_player(server, hello->name, true);
  memcpy(seat->token_hash, hello->token_hash, sizeof seat->token_hash);
  seat_keep_claim(server, seat);
  return seat;
}

static bool seat_player(Client *client, const Hello *hello) {
  if (!hello->name)
    return client_refuse(client, "bad_name", "a player needs a name, in UTF-8");
  if (!*hello->token_hash)
    return client_refuse(client, "bad_message", "a player needs a token");
  ClientSeat *seat = claim_name(client, hello);
  if (!seat)
    return false;
  seat_take(seat, client);
  client->viewed_player = string_copy(seat->name);
  if (hello->returning)
    backlog_copy(&seat->recent, hello->tick, &client->missed);

  return true;
}

// A host with a token gets a sender number from the token's hash, so that it finds its seat again after
// reconnecting. Those are in the upper half of the range, and hosts without a token use the lower.
static void seat_host(Client *client, const Hello *hello) {
  enum { HALF = 1 << (SENDER_BITS - 1) };
  Server *server = client->server;
  uint64_t sender =
      *hello->token_hash ? HALF + hash_string(hello->token_hash) % HALF : 1 + client->serial % (HALF - 1);
  seat_take(seat_of_host(server, (int64_t)sender), client);
  if (!server_session(server))
    return;
  resend_host_steps(client, hello->tick);
  if (!hello->returning)
    resend_open_dialogue(client);
}

// A recording has no players, so there the players' link is for watching too.
const char *server_key(const Server *server, Role role) {
  return role == ROLE_HOST && server->given_host_key ? server->given_host_key
                                                     : server->credentials.keys[role];
}

bool server_admits(const Server *server, const char *key, Role role) {
  if (secret_matches(key, server_key(server, ROLE_HOST)) || secret_matches(key, server_key(server, role)))
    return true;
  return role != ROLE_HOST && (!server->keyed || (!server_session(server) &&
                                                  secret_matches(key, server_key(server, ROLE_PLAYER))));
}

static const char *why_denied(const Server *server, const char *key, Role role) {
  if (key && strcmp(key, HOST_KEY_PLACEHOLDER) == 0)
    return "replace the word " HOST_KEY_PLACEHOLDER
           " in this link with the host's key that the server was given";
  if (role == ROLE_HOST)
    return "only the host's link lets one in as host";
  if (server_admits(server, key, ROLE_PLAYER))
    return "this link is for playing; ask the host for the spectators' link";
  if (server_admits(server, key, ROLE_SPECTATOR))
    return "this link is for watching; ask the host for the players' link";
  return "this server admits only holders of its link; ask the host for it";
}

static bool admit(Client *client, const Hello *hello) {
  Server *server = client->server;
  Role role = hello->role == ROLE_PLAYER && !server_session(server) ? ROLE_SPECTATOR : hello->role;
  if (!server_admits(server, hello->key, role))
    return client_refuse(client, "denied", "%s", why_denied(server, hello->key, role));
  client->has_host_key = !hello->is_hosted && server_admits(server, hello->key, ROLE_HOST);
  client->role = role;
  if (client->role == ROLE_HOST)
    seat_host(client, hello);
  return client->role != ROLE_PLAYER || seat_player(client, hello);
}

// The host's key is new for each session and is kept when that is resumed, so its hash names the session.
static json_t *session_id(const Server *server) {
  enum { DIGITS = 16 };
  char hash[SHA256_HEX_LENGTH + 1];
  sha256_hex(server->credentials.keys[ROLE_HOST], KEY_LENGTH, hash);
  return json_stringn(hash, DIGITS);
}

void take_hello(Client *client, const Packed *packed) {
  Hello hello = {0};
  if (!read_hello(client, packed, &hello) || !admit(client, &hello))
    return;
  const ClientSeat *seat = client->seat;
  client->stage = CLIENT_JOINING;
  client->welcomed = true;
  client_tell(client, json_pack("{sssissss*sIsisosi}", "type", "welcome", "version", WIRE_VERSION, "role",
                                role_name(client->role), "name", client->viewed_player, "last_command",
                                (json_int_t)(seat ? seat->last_id : 0), "window",
                                client->role == ROLE_HOST ? HOST_WINDOW : PLAYER_WINDOW, "session",
                                session_id(client->server), "loads", client->server->loads));
  send_status(client);
  if (client->role != ROLE_PLAYER || seat->present || client->server->playback.paused)
    broadcast_snapshot(client);
  if (client->server->feed.joined)
    client->server->feed.joined(client->server->feed.context);
}
