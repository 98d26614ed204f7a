// Answers what clients ask, or passes it on to the feed. Clients take turns, a question each, and the loop
// gets a turn every millisecond, so that no flood of questions can hold up a tick or another client.
#include <assert.h>

#include "proto/wire/json.h"
#include "server/net/internal.h"

enum { SLICE_NANOSECONDS = 1000000 };

static const char *string_at(const json_t *arguments, const char *key) {
  const char *string = json_string_value(json_object_get(arguments, key));
  return string ? string : "";
}

static void send_answer(Client *client, const json_t *arguments, json_t *value, const char *refusal) {
  client_tell(client, json_pack("{sssO?so*so*}", "type", "answer", "id", json_object_get(arguments, "id"),
                                "value", value, "error", refusal_json(refusal)));
}

static void send_packed_answer(Client *client, const json_t *arguments, const Buffer *value) {
  Buffer head = {0};
  size_t start = framing_begin(&head);
  const json_t *id = json_object_get(arguments, "id");
  pack_map(&head, 4);
  pack_string(&head, "type");
  pack_string(&head, "answer");
  pack_string(&head, "id");
  pack_json(&head, id ? id : json_null());
  pack_string(&head, "tick");
  pack_int(&head, client->server->tick);
  pack_string(&head, "value");
  framing_end_before(&head, start, value->size);
  if (client->has_host_key) // a save may be large
    client->lag_limit = GREATER(client->lag_limit, LAG_BYTES + value->size);
  client_write(client, (uv_buf_t[]){bytes_at(head.data, head.size), bytes_at(value->data, value->size)}, 2);
  buffer_free(&head);
}

// NULL unless the client has the view of a player in a live session.
static const Session *session_seen(const Client *client) {
  const Session *session = server_session(client->server);
  return session && state_record(session->sim->state, client->sight.self) ? session : NULL;
}

static void send_offers(Client *client, const json_t *arguments) {
  const Session *session = session_seen(client);
  Entity thing = value_saturate(json_integer_value(json_object_get(arguments, "entity")));
  arena_reset(&client->server->scratch);
  send_answer(client, arguments,
              session ? session_offers(session, client->sight.self, thing, &client->server->scratch)
                      : json_array(),
              NULL);
}

static void send_sight(Client *client, const json_t *arguments) {
  const Session *session = session_seen(client);
  send_answer(client, arguments, session ? session_sight(session, client->sight.self) : json_null(), NULL);
}

static void suggest(Client *client, const json_t *arguments) {
  const Session *session = session_seen(client);
  Suggestions suggestions = {0};
  arena_reset(&client->server->scratch);
  if (session && client->role == ROLE_PLAYER)
    session_suggest(session, client->sight.self, &client->server->scratch, &suggestions);
  json_t *list = json_array();
  EACH(suggestion, suggestions)
    json_array_append_new(list, json_string(*suggestion));
  ARRAY_FREE(suggestions);
  send_answer(client, arguments, list, NULL);
}

static void send_audio(Client *client, const json_t *arguments) {
  const Feed *feed = &client->server->feed;
  size_t size = 0;
  const char *sound = feed->asset(feed->context, string_at(arguments, "hash"), &size);
  uint64_t offset = (uint64_t)json_integer_value(json_object_get(arguments, "offset"));
  if (!sound || offset > size) {
    send_answer(client, arguments, NULL,
                sound ? "the offset is beyond the sound's end" : "there is no such sound");
    return;
  }
  Buffer value = {0};
  pack_map(&value, 2);
  pack_string(&value, "size");
  pack_int(&value, (int64_t)size);
  pack_string(&value, "data");
  pack_bytes(&value, sound + offset, LESSER(size - offset, AUDIO_CHUNK_BYTES));
  send_packed_answer(client, arguments, &value);
  buffer_free(&value);
}

static void ask_feed(Client *client, json_t *arguments) {
  Server *server = client->server;
  ClientQuestion *question = NEW(ClientQuestion);
  *question = (ClientQuestion){string_at(arguments, "what"), json_incref(arguments), client->has_host_key,
                               server, client->serial};
  server->feed.ask(server->feed.context, question);
}

static void answer(Client *client, json_t *arguments) {
  const char *what = string_at(arguments, "what");
  if (client_has_too_much_unread(client))
    client_refuse(client, "too_fast", "the client asks more than it reads");
  else if (strcmp(what, "suggest") == 0)
    suggest(client, arguments);
  else if (strcmp(what, "offers") == 0)
    send_offers(client, arguments);
  else if (strcmp(what, "sight") == 0)
    send_sight(client, arguments);
  else if (strcmp(what, "audio") == 0)
    send_audio(client, arguments);
  else if (client->has_host_key ||
           (strcmp(what, "layer") == 0 && (!client->viewed_player || client->sight.sees_map)))
    ask_feed(client, arguments);
  else
    send_answer(client, arguments, NULL, "that question needs the host's link");
}

static void answer_next(Server *server) {
  Client *client = server->askers.items[0];
  assert(client->unanswered.count > 0);
  json_t *arguments = client->unanswered.items[0];
  ARRAY_REMOVE(server->askers, 0);
  ARRAY_REMOVE(client->unanswered, 0);
  if (client->unanswered.count)
    ARRAY_PUSH(server->askers, client);
  if (client_is_admitted(client))
    answer(client, arguments);
  json_decref(arguments);
}

static void answer_some(uv_idle_t *idle) {
  Server *server = idle->data;
  for (uint64_t start = uv_hrtime(); server->askers.count && uv_hrtime() - start < SLICE_NANOSECONDS;)
    answer_next(server);
  if (!server->askers.count)
    uv_idle_stop(idle);
}

void take_question(Client *client, const Packed *message) {
  Server *server = client->server;
  json_t *arguments = packed_json(message);
  if (client->role == ROLE_HOST && strcmp(string_at(arguments, "what"), "save") == 0) {
    answer(client, arguments); // at once, so that it has nothing that the host sends later
    json_decref(arguments);
    return;
  }
  if (client->unanswered.count >= MAX_UNANSWERED ||
      (!client->is_local && !rate_take(&client->questions, QUESTION_RATE, uv_now(server->loop)))) {
    send_answer(client, arguments, NULL, "too many questions; ask again in a moment");
    json_decref(arguments);
    return;
  }
  if (!client->unanswered.count)
    ARRAY_PUSH(server->askers, client);
  ARRAY_PUSH(client->unanswered, arguments);
  uv_idle_start(&server->answering, answer_some);
}

void questions_forget(Client *client) {
  Server *server = client->server;
  for (uint32_t i = 0; client->unanswered.count && i < server->askers.count; i++)
    if (server->askers.items[i] == client)
      ARRAY_REMOVE(server->askers, i);
  EACH(arguments, client->unanswered)
    json_decref(*arguments);
  ARRAY_FREE(client->unanswered);
}

// NULL if it has gone.
static Client *asker_of(const ClientQuestion *question) {
  EACH(client, question->server->clients)
    if ((*client)->serial == question->asker)
      return *client;
  return NULL;
}

static void question_free(ClientQuestion *question) {
  json_decref(question->arguments);
  free(question);
}

void server_answer(ClientQuestion *question, json_t *value, const Error *error) {
  Client *client = asker_of(question);
  if (client)
    send_answer(client, question->arguments, json_incref(value), value ? NULL : error->message);
  json_decref(value);
  question_free(question);
}

void server_answer_packed(ClientQuestion *question, const Buffer *value) {
  Client *client = asker_of(question);
  if (client)
    send_packed_answer(client, question->arguments, value);
  question_free(question);
}
