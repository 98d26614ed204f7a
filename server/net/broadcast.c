// A client's delta has up to three parts: its events, the patch of a view that it shares with others, and a
// patch of its own. Shared parts are encoded once a tick. A client that has too much unsent is marked as
// behind and gets no more deltas; when its socket has drained, it gets a new snapshot and then the events
// that it must not miss.
#include "server/net/broadcast.h"

#include "server/sim/workers.h"

enum { SMALL_FRAME = 2048, MAX_GATHERED = 64 << 10, FRAMES_PER_JOB = 32 };

static const Buffer NOTHING = {0};

static uv_buf_t part_of(const Buffer *buffer) {
  return bytes_at(buffer->data, buffer->size);
}

static uv_buf_t unsent_part(const Server *server, const OutgoingFrame *frame) {
  return bytes_at(server->outgoing.data + frame->offset + frame->sent, frame->size - frame->sent);
}

// A client's frames are next to each other. Only its first is tried, so that they stay in order.
static void try_frame(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const Server *server = context;
  OutgoingFrame *frame = &server->outgoing_frames.items[index];
  if (!index || frame[-1].client != frame->client)
    frame->sent = connection_try_send(frame->client->connection, unsent_part(server, frame));
}

// The system calls are most of the work of sending, so a live session's workers share them.
static void flush(Server *server) {
  const Session *session = server_session(server);
  if (session)
    workers_run(session->sim->workers, try_frame, server, server->outgoing_frames.count, FRAMES_PER_JOB);
  EACH(frame, server->outgoing_frames) {
    uv_buf_t rest = unsent_part(server, frame);
    client_note_sent(frame->client, frame->sent);
    if (rest.len)
      client_write(frame->client, &rest, 1);
  }
  server->outgoing.size = server->outgoing_frames.count = 0;
}

// Completes the frame that was begun in `outgoing` with these parts. Small frames are collected and then
// written in one run, because a system call between one client's encoding and the next would evict the state
// from the CPU cache.
static void send_frame(Client *client, size_t start, const Buffer *first, const Buffer *second,
                       const Buffer *third) {
  Server *server = client->server;
  Buffer *outgoing = &server->outgoing;
  size_t offset = start - FRAME_LENGTH_SIZE;
  uv_buf_t parts[] = {bytes_at(outgoing->data + offset, outgoing->size - offset), part_of(first),
                      part_of(second), part_of(third)};
  size_t rest = first->size + second->size + third->size;
  framing_end_before(outgoing, start, rest);
  if (rest > SMALL_FRAME) {
    flush(server);
    client_write(client, parts, LENGTH_OF(parts));
    return;
  }
  for (size_t i = 1; i < LENGTH_OF(parts); i++)
    buffer_append(outgoing, parts[i].base, parts[i].len);
  ARRAY_PUSH(server->outgoing_frames, (OutgoingFrame){client, offset, outgoing->size - offset, 0});
  if (outgoing->size > MAX_GATHERED)
    flush(server);
}

static void send_delta(Client *client, const PackedEvents *events, const Buffer *shared, const Buffer *own) {
  Server *server = client->server;
  if (!events->count && !shared->size && !own->size)
    return;
  size_t start = framing_begin(&server->outgoing);
  pack_array(&server->outgoing, 2U + (shared->size > 0) + (own->size > 0));
  pack_int(&server->outgoing, server->tick);
  pack_array(&server->outgoing, events->count);
  send_frame(client, start, &events->bytes, shared, own);
}

static void send_events(Client *client, const PackedEvents *events) {
  send_delta(client, events, &NOTHING, &NOTHING);
  flush(client->server);
}

static void send_notice(Client *client, EventType type, const Detail *details, uint32_t count) {
  if (client->stage != CLIENT_FOLLOWING)
    return;
  Lens lens = shared_view_lens(SHARED_VIEW_HOST, 0);
  PackedEvents events = {.count = 1};
  Event event = {.type = type, .details = {details, count}};
  pack_event(&events.bytes, &event, client->server->scene.state, client->server->tick, &lens);
  send_events(client, &events);
  buffer_free(&events.bytes);
}

void broadcast_notice(Client *client, EventType type, const char *text) {
  send_notice(client, type, &STRING_DETAIL("text", text), 1);
}

void broadcast_logged_warning(Client *client, const char *text) {
  Detail details[] = {STRING_DETAIL("text", text), BOOL_DETAIL("logged", true)};
  send_notice(client, EVENT_WARNING, details, LENGTH_OF(details));
}

static bool shares_patches(const Client *client) {
  return !client->viewed_player || client->sight.uses_shared_map;
}

static void send_schema(Client *client) {
  Server *server = client->server;
  const Buffer *schema = scene_schema(&server->scene, shared_view_of_client(client), client->language);
  size_t start = framing_begin(&server->outgoing);
  pack_map(&server->outgoing, 2);
  pack_string(&server->outgoing, "type");
  pack_string(&server->outgoing, "schema");
  pack_string(&server->outgoing, "schema");
  send_frame(client, start, schema, &NOTHING, &NOTHING);
  client->needs_schema = false;
}

static void send_snapshot(Client *client) {
  Server *server = client->server;
  Buffer own = {0};
  if (client->viewed_player)
    sight_snapshot(&client->sight, &server->scene, client->viewed_player, client->language, &own);
  else
    sight_free(&client->sight);
  const Buffer *shared = &NOTHING;
  if (shares_patches(client))
    shared = scene_snapshot(&server->scene, shared_view_of_client(client), client->language);
  Buffer *head = &server->outgoing;
  size_t start = framing_begin(&server->outgoing);
  pack_map(head, 4);
  pack_string(head, "type");
  pack_string(head, "snapshot");
  pack_string(head, "tick");
  pack_int(head, server->tick);
  pack_string(head, "you");
  if (client->sight.self)
    pack_int(head, client->sight.self);
  else
    pack_nil(head);
  pack_string(head, "patches");
  pack_array(head, (size_t)(shared->size > 0) + (own.size > 0));
  send_frame(client, start, shared, &own, &NOTHING);
  client->lag_limit = LAG_BYTES + 2 * (shared->size + own.size) + client->missed.bytes.size +
                      scene_schema(&server->scene, shared_view_of_client(client), client->language)->size;
  buffer_free(&own);
}

static void check_lag(Client *client) {
  if (client->stage != CLIENT_BEHIND && connection_unsent(client->connection) > client->lag_limit) {
    client->stage = CLIENT_BEHIND;
    client->server->skips++;
  }
}

static void start_following(Client *client) {
  if (client->needs_schema)
    send_schema(client);
  send_snapshot(client);
  client->stage = CLIENT_FOLLOWING;
  if (client->missed.last_dropped)
    broadcast_notice(
        client, EVENT_WARNING,
        client_phrase(client, "More was said than could be kept for you; the earliest lines are left out."));
  send_events(client, &(PackedEvents){client->missed.bytes, client->missed.events.count});
  backlog_free(&client->missed);
  send_events(client, &client->events);
  if (client->delayed.size)
    client_write(client, (uv_buf_t[]){part_of(&client->delayed)}, 1);
  buffer_free(&client->delayed);
}

void broadcast_snapshot(Client *client) {
  if (connection_unsent(client->connection) > LAG_BYTES ||
      (client->stage == CLIENT_BEHIND && connection_unsent(client->connection)))
    client->stage = CLIENT_BEHIND;
  else
    start_following(client);
}

static void send_tick(Client *client, const Frame *frame, bool with_changes) {
  Server *server = client->server;
  if (client->stage == CLIENT_JOINING ||
      (client->viewed_player && !sight_can_follow(&client->sight, frame->state, client->viewed_player))) {
    start_following(client);
    return;
  }
  SharedViewType view = shared_view_of_client(client);
  const PackedEvents *events =
      client->viewed_player ? &client->events : shared_events_for(server, frame, view, client->language);
  const Buffer *shared = &NOTHING;
  server->own_patch.size = 0;
  if (with_changes && shares_patches(client))
    shared = scene_delta(&server->scene, view, client->language);
  if (with_changes && client->viewed_player)
    sight_delta(&client->sight, &server->scene, client->language, &server->own_patch);
  send_delta(client, events, shared, &server->own_patch);
}

void broadcast_frame(Server *server, const Frame *frame, bool with_changes) {
  EACH(client, server->clients)
    if (client_is_admitted(*client))
      check_lag(*client);
  route_events(server, frame);
  EACH(client, server->clients) {
    if (client + 1 != client_end)
      sight_prefetch(&client[1]->sight, &server->scene);
    if (client_is_admitted(*client) && (*client)->stage != CLIENT_BEHIND)
      send_tick(*client, frame, with_changes);
    packed_events_clear(&(*client)->events);
  }
  flush(server);
}
