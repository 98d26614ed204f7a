#include "client/lib/internal.h"
#include "proto/wire/schemas.h"

static void refuse_message(TroupeClient *client, const char *cause) {
  Error error;
  error_set(&error, STATUS_FAILED, "the server sent something that cannot be read: %s", cause);
  client_end(client, false, error.message);
}

static int32_t tick_of(const Packed *number) {
  return (int32_t)GREATER(packed_int32(number), 0);
}

static void reach_tick(TroupeClient *client, const Packed *tick) {
  client->status.tick = tick_of(tick);
  client->status.last_tick = GREATER(client->status.last_tick, client->status.tick);
}

static void take_session(TroupeClient *client, const char *session) {
  if (client->session && strcmp(client->session, session) != 0)
    commands_abandon(client);
  char *copy = string_copy(session);
  free(client->session);
  client->session = copy;
}

static void take_welcome(TroupeClient *client, const Packed *message) {
  const char *session = packed_string(packed_get(message, "session"), &client->scratch);
  take_session(client, session ? session : "");
  const Packed *role = packed_get(message, "role");
  TroupeRole watcher = packed_equals(role, "host") ? TROUPE_HOST : TROUPE_SPECTATOR;
  client->status.role = packed_equals(role, "player") ? TROUPE_PLAYER : watcher;
  CommandQueue *commands = &client->commands;
  int64_t last = packed_int(packed_get(message, "last_command"));
  commands->last_wire_id = GREATER(commands->last_wire_id, LESSER(last, UINT32_MAX));
  commands->window = (uint32_t)GREATER(packed_int32(packed_get(message, "window")), 1);
}

static void take_status(TroupeClient *client, const Packed *message) {
  TroupeStatus *status = &client->status;
  const Packed *speed = packed_get(message, "speed");
  bool fraction = speed && (speed->type == MSGPACK_OBJECT_FLOAT32 || speed->type == MSGPACK_OBJECT_FLOAT64);
  double given = fraction ? speed->via.f64 : (double)packed_int(speed);
  status->speed = given > 0.001 && given < 1e6 ? given : 1;
  status->replay = packed_equals(packed_get(message, "mode"), "replay");
  status->paused = packed_bool(packed_get(message, "paused"));
  int64_t loads = packed_int(packed_get(message, "loads"));
  client->was_loaded |= client->received_tick >= 0 && loads != client->loads;
  client->loads = loads;
  if (client->received_tick < 0)
    client->known_loads = loads;
  status->first_tick = tick_of(packed_get(message, "first"));
  status->last_tick = tick_of(packed_get(message, "last"));
  reach_tick(client, packed_get(message, "tick"));
  if (client_is_online(client))
    client_notify(client, TROUPE_STATUS, 0, true, NULL);
}

static void free_schema(Schema **schema) {
  if (*schema)
    schema_free(*schema);
  *schema = NULL;
}

static void empty_mirror(TroupeClient *client) {
  if (client->mirror.state)
    mirror_free(&client->mirror);
  client->mirror = (Mirror){0};
}

void client_forget_mirror(TroupeClient *client) {
  empty_mirror(client);
  free_schema(&client->schema);
  free_schema(&client->next_schema);
}

static void take_schema(TroupeClient *client, const Packed *message) {
  if (client->events_only) {
    const Packed *map = packed_get(packed_get(message, "schema"), "map");
    client->terrain.width = packed_int32(packed_get(map, "width"));
    client->terrain.height = packed_int32(packed_get(map, "height"));
    return;
  }
  Error error;
  free_schema(&client->next_schema);
  client->next_schema = unpack_schema(packed_get(message, "schema"), &error);
  if (!client->next_schema)
    refuse_message(client, error.message);
}

static bool apply_patches(TroupeClient *client, const Packed *list, uint32_t first) {
  Error error = {.message = "entities came before the schema"};
  bool applied = client->mirror.state != NULL;
  for (uint32_t i = first; applied && i < packed_count(list); i++)
    applied = mirror_apply(&client->mirror, packed_item(list, i), &error);
  if (!applied)
    refuse_message(client, error.message);
  client->layer.stale |= packed_count(list) > first;
  return applied;
}

static bool refill_mirror(TroupeClient *client, const Packed *patches) {
  empty_mirror(client);
  if (client->next_schema) {
    free_schema(&client->schema);
    client->schema = client->next_schema;
    client->next_schema = NULL;
    client->terrain = terrain_is_map(&client->schema->terrain) ? client->schema->terrain : (Terrain){0};
  }
  if (client->schema)
    client->mirror.state = state_new(client->schema);
  if (!apply_patches(client, patches, 0))
    return false;
  state_settle(client->mirror.state);
  return true;
}

static void take_snapshot(TroupeClient *client, const Packed *message) {
  if (!client->events_only && !refill_mirror(client, packed_get(message, "patches")))
    return;
  reach_tick(client, packed_get(message, "tick"));
  client->received_tick = client->status.tick;
  client->status.self = packed_int32(packed_get(message, "you"));
  if (!client_is_online(client)) {
    client->status.connection = TROUPE_ONLINE;
    client_notify(client, TROUPE_JOINED, 0, true, NULL);
    commands_resend(client);
    questions_resend(client);
  }
  if (client->was_loaded)
    client_notify(client, TROUPE_LOADED, 0, true, NULL);
  client->was_loaded = false;
  if (!client->events_only)
    client_notify(client, TROUPE_SNAPSHOT, 0, true, NULL);
}

static void take_delta(TroupeClient *client, const Packed *delta) {
  enum { TICK, EVENTS, FIRST_PATCH };
  if (client->mirror.state)
    state_settle(client->mirror.state);
  if (!client->events_only && !apply_patches(client, delta, FIRST_PATCH))
    return;
  reach_tick(client, packed_item(delta, TICK));
  client->received_tick = client->status.tick;
  client->world_events = packed_item(delta, EVENTS);
  client->next_world_event = 0;
  if (!client->events_only)
    client_notify(client, TROUPE_DELTA, 0, true, NULL);
}

static void take_ping(TroupeClient *client, const Packed *message) {
  if (packed_get(message, "tick"))
    reach_tick(client, packed_get(message, "tick"));
  Buffer *out = &client->transport.outgoing;
  size_t start = client_message_begin(out, "pong", 1);
  pack_string(out, "id");
  pack_int(out, packed_int(packed_get(message, "id")));
  framing_end(out, start);
}

static void take_answer(TroupeClient *client, const Packed *message) {
  if (packed_get(message, "tick"))
    reach_tick(client, packed_get(message, "tick"));
  questions_take_answer(client, message);
}

static void take_error(TroupeClient *client, const Packed *message) {
  const char *reason = packed_string(packed_get(message, "message"), &client->scratch);
  reason = reason ? reason : "the server refused the connection";
  if (packed_bool(packed_get(message, "retry")))
    client_drop(client, reason);
  else
    client_end(client, client->status.connection == TROUPE_CONNECTING, reason);
}

static const struct {
  const char *type;
  void (*take)(TroupeClient *client, const Packed *message);
} TAKERS[] = {
    {"ack", commands_take_ack},  {"answer", take_answer}, {"ping", take_ping},       {"status", take_status},
    {"snapshot", take_snapshot}, {"schema", take_schema}, {"welcome", take_welcome}, {"error", take_error},
};

void client_take_message(TroupeClient *client, const Packed *message) {
  if (message->type == MSGPACK_OBJECT_ARRAY) {
    take_delta(client, message);
    return;
  }
  const Packed *type = packed_get(message, "type");
  for (size_t i = 0; i < LENGTH_OF(TAKERS); i++)
    if (packed_equals(type, TAKERS[i].type))
      TAKERS[i].take(client, message);
}
