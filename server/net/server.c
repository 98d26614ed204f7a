#include "server/net/address.h"
#include "server/net/broadcast.h"

enum { HEARTBEAT_MS = 1000 };

static void heartbeat(uv_timer_t *timer) {
  Server *server = timer->data;
  EACH(client, server->clients)
    client_heartbeat(*client);
  seats_tidy(&server->seats, uv_now(server->loop));
  if (server_has_commands(server)) // some that had to wait their turn
    server->feed.commands_waiting(server->feed.context);
}

static Handlers handlers_of(Server *server) {
  return (Handlers){server, client_opened, client_received, client_drained, client_closed, respond_with_page};
}

static bool start_listening(Server *server, const ServerOptions *options, Error *error) {
  ServerLink *link = &server->link;
  ListenerOptions listening = {.link = link,
                               .credentials = &server->credentials,
                               .shares_process = options->shares_process,
                               .origins = {options->origins.items, options->origins.count},
                               .proxies = options->proxies,
                               .max_clients =
                                   options->max_clients ? options->max_clients : DEFAULT_MAX_CLIENTS};
  if (!address_resolve(server->loop, options->listen, &listening.address, error))
    return false;
  bool asks_for_tls = options->tls || options->certificate;
  listening.tls = link->tls = asks_for_tls || !ip_is_loopback(ip_of_socket(&listening.address));
  address_to_advertise(&listening.address, link->address, sizeof link->address);
  if (options->public_name && !address_make_public(link, options->public_name, error))
    return false;
  listening.proxy_ends_tls = link->websocket && !asks_for_tls;
  // A public name on loopback means that a proxy lets outsiders in, so the key is needed.
  listening.keyed = server->keyed = listening.tls || options->public_name;
  server->credentials.certificate_path = options->certificate;
  server->credentials.private_key_path = options->private_key;
  if (!credentials_init(&server->credentials, listening.tls, options->secrets_path, error))
    return false;
  Error cause;
  if (!listener_open(&server->listener, server->loop, &listening, handlers_of(server), &cause))
    return error_set(error, cause.status, "cannot listen on %s: %s", options->listen, cause.message);
  if (!link->port)
    link->port = listener_port(server->listener);
  if (!link->websocket) // clients of a proxy are shown its certificate, not this one
    memcpy(link->pin, server->credentials.pin, sizeof link->pin);
  return true;
}

Server *server_open(uv_loop_t *loop, const ServerOptions *options, const Feed *feed, Error *error) {
  Server *server = NEW(Server);
  *server = (Server){.loop = loop, .feed = *feed, .playback.speed = 1, .given_host_key = options->host_key};
  server->file_problems = options->watches_files ? string_copy("") : NULL;
  uv_timer_init(loop, &server->heartbeat);
  uv_idle_init(loop, &server->answering);
  server->heartbeat.data = server->answering.data = server;
  uv_timer_start(&server->heartbeat, heartbeat, HEARTBEAT_MS, HEARTBEAT_MS);
  if (options->listen ? start_listening(server, options, error)
                      : credentials_init(&server->credentials, false, NULL, error))
    return server;
  server_shut_down(server);
  return NULL;
}

void server_close(Server *server) {
  server->feed.commands_waiting = NULL;
  EACH(client, server->clients)
    client_refuse(*client, "stopping", "the server is stopping");
  uv_close((uv_handle_t *)&server->heartbeat, NULL);
  uv_close((uv_handle_t *)&server->answering, NULL);
  if (server->listener)
    listener_close(server->listener);
}

void server_free(Server *server) {
  if (server->listener)
    listener_free(server->listener);
  credentials_free(&server->credentials);
  free(server->file_problems);
  ARRAY_FREE(server->clients);
  ARRAY_FREE(server->askers);
  seats_free(&server->seats);
  scene_free(&server->scene);
  EACH(shared, server->shared_events)
    buffer_free(&shared->events.bytes);
  ARRAY_FREE(server->shared_events);
  map_free(&server->viewers);

  arena_free(&server->scratch);
  buffer_free(&server->outgoing);
  ARRAY_FREE(server->outgoing_frames);
  buffer_free(&server->own_patch);
  buffer_free(&server->event);
  free(server);
}

void server_shut_down(Server *server) {
  server_close(server);
  while (uv_run(server->loop, UV_RUN_DEFAULT)) // an earlier uv_stop ends the first run at once
    continue;
  server_free(server);
}

Connection *server_connect_locally(Server *server) {
  return local_open(handlers_of(server));
}

ServerLink server_link(const Server *server, Role role) {
  ServerLink link = server->link;
  link.role = role;
  if (role == ROLE_HOST && server->given_host_key)
    memcpy(link.key, HOST_KEY_PLACEHOLDER, sizeof HOST_KEY_PLACEHOLDER);
  else if (role == ROLE_HOST || server->keyed)
    memcpy(link.key, server->credentials.keys[role], KEY_LENGTH);
  return link;
}

uint16_t server_port(const Server *server) {
  return listener_port(server->listener);
}

bool server_keep_secrets(const Server *server, const char *path, Error *error) {
  return credentials_save(&server->credentials, path, error);
}

void server_reset(Server *server, const State *state, Tick tick, bool new_schema) {
  bool is_first = !server->scene.state;
  server->tick = tick;
  scene_show(&server->scene, state, new_schema || is_first);
  if (is_first && server_session(server))
    seats_find_present(server);
  EACH(place, server->clients) {
    Client *client = *place;
    if (!client_is_admitted(client))
      continue;
    client->needs_schema |= new_schema;
    client->language = schema_language(state->schema, client->language_tag);
    sight_free(&client->sight);
    if (client->stage != CLIENT_JOINING)
      broadcast_snapshot(client);
  }
}

void server_note_load(Server *server) {
  server->loads++;
  server->tick = server_session(server)->sim->tick;
  seats_start_over(server);
  EACH(place, server->clients) {
    Client *client = *place;
    if (!client_is_admitted(client))
      continue;
    backlog_free(&client->missed);
    send_status(client);
    if (client->role == ROLE_HOST)
      resend_host_steps(client, -1);
    if (!client->seat || !client->seat->needs_join) // joining sends them too
      resend_open_dialogue(client);
  }
}

uint32_t server_loads(const Server *server) {
  return server->loads;
}

void server_restore_loads(Server *server, uint32_t loads) {
  server->loads = loads;
}

void server_publish(Server *server, const Frame *frame) {
  server->tick = frame->tick;
  scene_show(&server->scene, frame->state, false);
  broadcast_frame(server, frame, true);
  if (server_session(server))
    seats_note_acks(server, frame);
}

void server_announce(Server *server, const Frame *frame) {
  broadcast_frame(server, frame, false);
}

// NULL if the client is not told of them.
static json_t *problems_json(const Client *client) {
  if (!client->has_host_key || !client->server->file_problems)
    return NULL;
  json_t *list = json_array();
  char *lines = string_copy(client->server->file_problems);
  char *rest = NULL;
  for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    json_array_append_new(list, refusal_json(line));
  free(lines);
  return list;
}

void send_status(Client *client) {
  const Server *server = client->server;
  const Playback *playback = &server->playback;
  bool live = server->feed.session != NULL;
  client_tell(client,
              json_pack("{sssssbsfsisisisiss?so*}", "type", "status", "mode", live ? "live" : "replay",
                        "paused", playback->paused, "speed", playback->speed, "tick", server->tick, "first",
                        playback->first, "last", live ? server->tick : playback->last, "loads", server->loads,
                        "view", client->role == ROLE_HOST ? client->viewed_player : NULL, "problems",
                        problems_json(client)));
}

void server_report_files(Server *server, const char *problems) {
  if (strcmp(problems, server->file_problems ? server->file_problems : "") == 0)
    return;
  free(server->file_problems);
  server->file_problems = string_copy(problems);
  EACH(client, server->clients)
    if (client_is_admitted(*client) && (*client)->has_host_key)
      send_status(*client);
}

void server_set_playback(Server *server, Playback playback) {
  server->playback = playback;
  EACH(client, server->clients) {
    if (client_is_admitted(*client))
      send_status(*client);
    if ((*client)->stage == CLIENT_JOINING && playback.paused)
      broadcast_snapshot(*client);
  }
}

uint64_t server_last_client_at(const Server *server) {
  EACH(client, server->clients)
    if (client_is_admitted(*client))
      return uv_now(server->loop);
  return server->last_client_at;
}

void server_warn_hosts(Server *server, const char *text) {
  EACH(client, server->clients)
    if ((*client)->role == ROLE_HOST)
      broadcast_notice(*client, EVENT_WARNING, text);
}

void server_warn(Server *server, const char *for_hosts, const char *for_others) {
  EACH(client, server->clients)
    if ((*client)->has_host_key || for_others)
      broadcast_logged_warning(*client, (*client)->has_host_key ? for_hosts : for_others);
}
