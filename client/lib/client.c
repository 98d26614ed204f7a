#include <stdio.h>

#include "client/lib/clock.h"
#include "client/lib/internal.h"
#include "proto/base/hex.h"
#include "proto/base/unicode.h"

enum {
  SILENCE_MS = 15000, // after which the server is taken to be gone
  HEARTBEAT_MS = 10000,
  FIRST_RETRY_MS = 50,
  MAX_RETRY_DOUBLINGS = 5,
};

size_t client_message_begin(Buffer *out, const char *type, uint32_t key_count) {
  size_t start = framing_begin(out);
  pack_map(out, key_count + 1);
  pack_string(out, "type");
  pack_string(out, type);
  return start;
}

static void say_hello(TroupeClient *client) {
  static const char *const ROLES[] = {"player", "spectator", "host"};
  const char *const texts[][2] = {
      {"role", ROLES[client->status.role]},
      {"key", *client->link.key ? client->link.key : NULL},
      {"name", client->name},
      {"token", client->token},
      {"language", client->language},
  };
  Buffer *out = &client->transport.outgoing;
  size_t start = client_message_begin(out, "hello", LENGTH_OF(texts) + 5);
  pack_string(out, "loads");
  pack_int(out, client->was_loaded ? -1 : client->loads);
  pack_string(out, "version");
  pack_int(out, WIRE_VERSION);
  for (size_t i = 0; i < LENGTH_OF(texts); i++) {
    pack_string(out, texts[i][0]);
    pack_string(out, texts[i][1]);
  }
  pack_string(out, "mark_acks");
  pack_bool(out, client->mark_acks);
  pack_string(out, "hosted");
  pack_bool(out, client->is_hosted);
  // Without a tick, a host is told again of all that waits for it.
  pack_string(out, "tick");
  if (client->received_tick < 0 || client->status.role == TROUPE_HOST)
    pack_nil(out);
  else
    pack_int(out, client->received_tick);
  framing_end(out, start);
}

void client_end(TroupeClient *client, bool refused, const char *reason) {
  transport_close(&client->transport);
  error_set(&client->problem, STATUS_FAILED, "%s", reason);
  client->status.connection = TROUPE_OFFLINE;
  client->status.refused = refused;
  client_notify(client, TROUPE_ENDED, 0, false, client->problem.message);
}

static void give_up(TroupeClient *client, const char *reason) {
  Error error;
  error_set(&error, STATUS_FAILED, "cannot reach %s, port %d: %s", client->link.address, client->link.port,
            reason);
  bool is_wrong_link =
      client->status.connection == TROUPE_CONNECTING && client->transport.upgrade.state == UPGRADE_REFUSED;
  client_end(client, client->transport.distrusts || is_wrong_link, error.message);
}

// The delay is jittered, so that the clients of a restarted server do not all reconnect at once.
static int64_t retry_delay(const TroupeClient *client, int64_t now) {
  uint64_t delay = (uint64_t)FIRST_RETRY_MS << LESSER(client->failures, MAX_RETRY_DOUBLINGS);
  return (int64_t)(delay + hash_combine(hash_string(client->token), (uint64_t)now) % delay / 2);
}

void client_drop(TroupeClient *client, const char *reason) {
  if (client->transport.local) {
    client_end(client, false, reason);
    return;
  }
  int64_t now = clock_ms();
  bool was_online = client_is_online(client);
  bool has_other_address = !client->transport.reached && client->address->ai_next;
  if (was_online) {
    client->lost_at = now;
    client->failures = 0;
  }
  bool out_of_time = client->status.connection == TROUPE_CONNECTING ||
                     (client->give_up_ms && now - client->lost_at >= client->give_up_ms);
  if (client->transport.distrusts || (out_of_time && !has_other_address)) {
    give_up(client, reason);
    return;
  }
  transport_close(&client->transport);
  error_set(&client->problem, STATUS_FAILED, "%s", reason);
  client->address = has_other_address ? client->address->ai_next : client->addresses;
  client->retry_at = has_other_address ? now : now + retry_delay(client, now);
  client->failures += !has_other_address;
  if (was_online) {
    client->status.connection = TROUPE_RECONNECTING;
    client_notify(client, TROUPE_DROPPED, 0, false, client->problem.message);
  }
}

static void dial(TroupeClient *client) {
  Error error;
  framing_free(&client->frames);
  client->frames = (FrameReader){0};
  client->drained = false;
  client->heard_at = client->spoke_at = clock_ms();
  if (transport_open(&client->transport, client->address, &error))
    say_hello(client);
  else
    client_drop(client, error.message);
}

static bool look_up(TroupeClient *client, Error *error) {
  char port[8];
  snprintf(port, sizeof port, "%d", client->link.port);
  sockets_start();
  int failure = getaddrinfo(client->link.address, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                            &client->addresses);
  client->address = client->addresses;
  return !failure ||
         error_set(error, STATUS_FAILED, "cannot find %s: %s", client->link.address, gai_strerror(failure));
}

// A host's token only tells its commands from those of other hosts. A player whom the host joins needs none.
static bool choose_token(TroupeClient *client, const TroupeOptions *options, Error *error) {
  char token[TOKEN_LENGTH + 1] = "";
  bool is_stored = options->name && !client->is_hosted;
  bool chosen = options->token || (is_stored ? token_for(&client->link, options->name, token, error)
                                             : hex_random(token, TOKEN_LENGTH, error));
  client->token = string_copy(options->token ? options->token : token);
  return chosen;
}

static bool check_name(const char *name, Error *error) {
  return !name || unicode_valid(name, strlen(name)) ||
         error_set(error, STATUS_BAD_INPUT, "the name is not UTF-8");
}

bool client_configure(TroupeClient *client, const TroupeOptions *options, Error *error) {
  client->name = options->name ? string_copy(options->name) : NULL;
  client->language = options->language ? string_copy(options->language) : NULL;
  client->events_only = options->events_only;
  client->mark_acks = options->mark_acks;
  client->give_up_ms = options->give_up_ms;
  return check_name(options->name, error) && choose_token(client, options, error);
}

// The link is set.
static void connect_by_link(TroupeClient *client, const TroupeOptions *options, bool may_host) {
  TroupeRole watcher = client->link.role == ROLE_HOST && may_host ? TROUPE_HOST : TROUPE_SPECTATOR;
  client->status.role = options->name ? TROUPE_PLAYER : watcher;
  Error error;
  if (client_configure(client, options, &error) && look_up(client, &error))
    dial(client);
  else
    client_end(client, error.status == STATUS_BAD_INPUT, error.message);
}

TroupeClient *troupe_connect(const TroupeOptions *options) {
  TroupeClient *client = client_new();
  GUARD(client, client);
  Error error;
  if (link_parse(options->link ? options->link : "", &client->link, &error))
    connect_by_link(client, options, !options->spectate);
  else
    client_end(client, error.status == STATUS_BAD_INPUT, error.message);
  return client;
}

TroupeClient *troupe_join(TroupeClient *host, const TroupeOptions *options) {
  TroupeClient *client = client_new();
  GUARD(client, client);
  LocalHost *local = host->transport.local;
  client->status.role = options->name ? TROUPE_PLAYER : TROUPE_SPECTATOR;
  client->is_hosted = local || host->link.role == ROLE_HOST;
  Error error;
  if (host->status.connection == TROUPE_OFFLINE) {
    client_end(client, false, "its host has ended");
  } else if (!local) {
    client->link = host->link;
    connect_by_link(client, options, false);
  } else if (client_configure(client, options, &error)) {
    local->methods->join(local, client);
  } else {
    client_end(client, error.status == STATUS_BAD_INPUT, error.message);
  }
  return client;
}

void client_flush(TroupeClient *client, bool with_writes) {
  if (client->is_lost || !transport_is_open(&client->transport))
    return;
  if (with_writes)
    writes_seal_if_room(client);
  transport_send(&client->transport, &(Error){0}); // the next poll meets a failure again
}

int32_t troupe_advance(TroupeClient *host, double seconds) {
  GUARD(host, 0);
  LocalHost *local = host->transport.local;
  if (local && host->status.role == TROUPE_HOST)
    return local->methods->advance(local, seconds);
  client_flush(host, true);
  return 0;
}

static void send_last_words(TroupeClient *client) {
  GUARD(client, );
  if (!client_is_online(client))
    return;
  writes_seal(client);
  if (!client->is_lost && transport_is_open(&client->transport))
    transport_finish(&client->transport);
}

void troupe_close(TroupeClient *client) {
  if (!client || client_is_stand_in(client))
    return;
  send_last_words(client);
  if (client->transport.local)
    client->transport.local->methods->release(client->transport.local, client);
  transport_close(&client->transport);
  if (client->addresses)
    freeaddrinfo(client->addresses);
  msgpack_unpacked_destroy(&client->message);
  framing_free(&client->frames);
  client_free_events(client);
  client_forget_mirror(client);
  commands_free(&client->commands);
  cell_writes_free(&client->writes);
  map_free(&client->field_numbers);
  EACH(question, client->questions)
    question_free(question);
  ARRAY_FREE(client->questions);
  ARRAY_FREE(client->layer.values);
  free(client->layer.name);
  free(client->name);
  free(client->language);
  free(client->token);
  free(client->session);
  free(client);
}

const TroupeStatus *troupe_status(const TroupeClient *client) {
  return &client->status;
}

// These three return whether they did anything that may have led to an event.

static bool take_frame(TroupeClient *client) {
  if (!transport_is_open(&client->transport))
    return false;
  client->world_events = NULL;
  msgpack_unpacked_destroy(&client->message);
  Error error;
  Framed framed = framing_next(&client->frames, MAX_SERVER_FRAME, &client->message, &error);
  if (framed == FRAMED_MESSAGE) {
    client_take_message(client, &client->message.data);
    return true;
  }
  client->message = (msgpack_unpacked){0};
  if (framed != FRAMED_NOTHING_YET)
    give_up(client, "what answers there is not a Troupe server, or wants another kind of link");
  return framed != FRAMED_NOTHING_YET;
}

static bool exchange_bytes(TroupeClient *client) {
  Transport *transport = &client->transport;
  if (!transport_is_open(transport))
    return false;
  if (!transport->local)
    writes_seal_if_room(client);
  // A server that has hung up may have said why, so read on after a failure to send.
  Error error;
  Error receiving;
  bool sent = transport_send(transport, &error);
  bool skip_read = client->drained && sent;
  Received received =
      skip_read ? RECEIVED_NOTHING : transport_receive(transport, &client->frames, &receiving);
  client->drained = received == RECEIVED_ALL;
  if (transport->bytes_sent != client->status.bytes_sent)
    client->spoke_at = clock_ms();
  client->status.bytes_sent = transport->bytes_sent;
  client->status.bytes_received = transport->bytes_received;
  if (received == RECEIVED_ALL || received == RECEIVED_SOME)
    client->heard_at = clock_ms();
  else if (!sent || received == RECEIVED_FAILURE)
    client_drop(client, sent ? receiving.message : error.message);
  return !sent || received != RECEIVED_NOTHING;
}

static int64_t next_deadline(const TroupeClient *client) {
  if (client->status.connection == TROUPE_OFFLINE)
    return NEVER;
  if (client->transport.local)
    return client_is_online(client) ? watched_layer_due(&client->layer) : NEVER;
  if (client->transport.socket < 0)
    return client->retry_at;
  int64_t deadline = client->heard_at + SILENCE_MS;
  if (client_is_online(client))
    deadline = LESSER(deadline, LESSER(client->spoke_at + HEARTBEAT_MS, watched_layer_due(&client->layer)));
  return deadline;
}

static bool keep_time(TroupeClient *client) {
  int64_t now = clock_ms();
  if (now < next_deadline(client))
    return false;
  if (!transport_is_open(&client->transport)) {
    dial(client);
  } else if (!client->transport.local && now >= client->heard_at + SILENCE_MS) {
    client_drop(client, "the server does not answer");
  } else if (now >= watched_layer_due(&client->layer)) {
    watched_layer_ask(client, now);
  } else {
    framing_end(&client->transport.outgoing, client_message_begin(&client->transport.outgoing, "ping", 0));
    client->spoke_at = now;
  }
  return true;
}

void client_dial_locally(TroupeClient *client) {
  LocalHost *local = client->transport.local;
  client->transport.connection = local->methods->connect(local);
  say_hello(client);
  while (client->status.connection == TROUPE_CONNECTING && (take_frame(client) || exchange_bytes(client)))
    continue;
}

static bool find_event(TroupeClient *client) {
  while (!client_has_event(client))
    if (!take_frame(client) && !exchange_bytes(client) && !keep_time(client))
      return false;
  return true;
}

const TroupeEvent *troupe_poll(TroupeClient *client) {
  GUARD(client, client_tell_loss(client));
  arena_reset(&client->scratch);
  LocalHost *local = client->transport.local;
  bool found = find_event(client);
  if (!found && local) {
    local->methods->run(local);
    found = find_event(client);
  }
  if (!found && local && client_is_online(client)) // a tick in which nothing happens sends no delta
    client->status.tick = client->status.last_tick = local->methods->tick(local);
  client->idle = !found;
  return found ? client_next_event(client) : NULL;
}

TroupeWait troupe_waiting_for(const TroupeClient *client) {
  int64_t deadline = next_deadline(client);
  TroupeWait wait = {client->transport.socket, transport_interest(&client->transport), -1};
  if (client->transport.connection && !client->is_lost)
    wait = client->transport.local->methods->waiting_for(client->transport.local);
  int until_deadline = (int)LESSER(GREATER(deadline - clock_ms(), 0), INT32_MAX);
  if (!client->idle || (!client->is_lost && client_has_event(client)))
    wait.timeout_ms = 0;
  else if (deadline != NEVER && (wait.timeout_ms < 0 || until_deadline < wait.timeout_ms))
    wait.timeout_ms = until_deadline;
  return wait;
}

const TroupeEvent *troupe_wait(TroupeClient *client, int timeout_ms) {
  int64_t deadline = timeout_ms < 0 ? NEVER : clock_ms() + timeout_ms;
  for (;;) {
    const TroupeEvent *event = troupe_poll(client);
    int64_t left = deadline - clock_ms();
    if (event || left <= 0 || client->status.connection == TROUPE_OFFLINE)
      return event;
    TroupeWait wait = troupe_waiting_for(client);
    socket_wait(wait.descriptor, wait.events,
                (int)LESSER(left, wait.timeout_ms < 0 ? INT32_MAX : wait.timeout_ms));
  }
}
