#include "server/net/broadcast.h"

enum { SMALL_FRAME = 4096 };

static const Buffer NOTHING = {0};

static uv_buf_t part_of(const Buffer *buffer) {
  return (uv_buf_t){buffer->data, buffer->size};
}

static size_t begin_frame(Server *server) {
  server->head.size = 0;
  return framing_begin(&server->head);
}

// Ends the frame in `head` with these parts. Copying a few bytes costs less than having the kernel gather
// them.
static void send_frame(Client *client, size_t start, const Buffer *first, const Buffer *second,
                       const Buffer *third) {
  Buffer *head = &client->server->head;
  uv_buf_t parts[] = {{0}, part_of(first), part_of(second), part_of(third)};
  size_t rest = first->size + second->size + third->size;
  framing_end_before(head, start, rest);
  for (size_t i = 1; rest <= SMALL_FRAME && i < LENGTH_OF(parts); i++)
    buffer_append(head, parts[i].base, parts[i].len);
  parts[0] = part_of(head);
  client_write(client, parts, rest <= SMALL_FRAME ? 1 : LENGTH_OF(parts));
}

static void send_delta(Client *client, const News *news, const Buffer *shared, const Buffer *own) {
  Server *server = client->server;
  if (!news->count && !shared->size && !own->size)
    return;
  size_t start = begin_frame(server);
  pack_array(&server->head, 2U + (shared->size > 0) + (own->size > 0));
  pack_int(&server->head, server->tick);
  pack_array(&server->head, news->count);
  send_frame(client, start, &news->bytes, shared, own);
}

void broadcast_news(Client *client, const News *news) {
  send_delta(client, news, &NOTHING, &NOTHING);
}

static bool shares_patches(const Client *client) {
  return !client->eyes || client->sight.beside_crowd;
}

static void send_schema(Client *client) {
  Server *server = client->server;
  const Buffer *schema = scene_schema(&server->scene, crowd_of_client(client), client->language);
  size_t start = begin_frame(server);
  pack_map(&server->head, 2);
  pack_string(&server->head, "type");
  pack_string(&server->head, "schema");
  pack_string(&server->head, "schema");
  send_frame(client, start, schema, &NOTHING, &NOTHING);
  client->needs_schema = false;
}

static void send_snapshot(Client *client) {
  Server *server = client->server;
  Buffer own = {0};
  if (client->eyes)
    sight_snapshot(&client->sight, &server->scene, client->eyes, client->language, &own);
  else
    sight_free(&client->sight);
  const Buffer *shared = &NOTHING;
  if (shares_patches(client))
    shared = scene_snapshot(&server->scene, crowd_of_client(client), client->language);
  Buffer *head = &server->head;
  size_t start = begin_frame(server);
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
                      scene_schema(&server->scene, crowd_of_client(client), client->language)->size;
  buffer_free(&own);
}

static void check_lag(Client *client) {
  if (client->stage != STAGE_BEHIND && connection_unsent(client->connection) > client->lag_limit) {
    client->stage = STAGE_BEHIND;
    client->server->skips++;
  }
}

static void start_following(Client *client) {
  if (client->needs_schema)
    send_schema(client);
  send_snapshot(client);
  client->stage = STAGE_FOLLOWING;
  broadcast_news(client, &(News){client->missed.bytes, client->missed.events.count});
  backlog_free(&client->missed);
  broadcast_news(client, &client->news);
  if (client->delayed.size)
    client_write(client, &(uv_buf_t){client->delayed.data, client->delayed.size}, 1);
  buffer_free(&client->delayed);
}

void broadcast_snapshot(Client *client) {
  if (connection_unsent(client->connection) > LAG_BYTES ||
      (client->stage == STAGE_BEHIND && connection_unsent(client->connection)))
    client->stage = STAGE_BEHIND;
  else
    start_following(client);
}

static void send_tick(Client *client, const Frame *frame, bool with_changes) {
  Server *server = client->server;
  if (client->stage == STAGE_JOINING ||
      (client->eyes && !sight_can_follow(&client->sight, frame->state, client->eyes))) {
    start_following(client);
    return;
  }
  CrowdType crowd = crowd_of_client(client);
  const News *news = client->eyes ? &client->news : audience_bulletin(server, frame, crowd, client->language);
  const Buffer *shared = &NOTHING;
  server->tail.size = 0;
  if (with_changes && shares_patches(client))
    shared = scene_delta(&server->scene, crowd, client->language);
  if (with_changes && client->eyes)
    sight_delta(&client->sight, &server->scene, client->language, &server->tail);
  send_delta(client, news, shared, &server->tail);
}

void broadcast_frame(Server *server, const Frame *frame, bool with_changes) {
  EACH(client, server->clients)
    if (client_is_greeted(*client))
      check_lag(*client);
  audience_deal(server, frame);
  EACH(client, server->clients) {
    if (client + 1 != client_end)
      sight_prefetch(&client[1]->sight);
    if (client_is_greeted(*client) && (*client)->stage != STAGE_BEHIND)
      send_tick(*client, frame, with_changes);
    news_clear(&(*client)->news);
  }
}
