// Answers what clients ask, or passes it on to the feed.
#include "proto/wire/json.h"
#include "server/net/hub.h"

static void send_answer(Client *client, json_t *id, json_t *value, const char *refusal) {
  client_tell(client, json_pack("{ssso?so*so*}", "type", "answer", "id", id, "value", value, "error",
                                refusal_json(refusal)));
}

static json_t *id_of(const Packed *message) {
  return packed_json(packed_get(message, "id"));
}

static void suggest(Client *client, const Packed *message) {
  const Session *session = server_session(client->server);
  Suggestions suggestions = {0};
  if (session && client->role == ROLE_PLAYER && state_record(session->sim->state, client->sight.self))
    session_suggest(session, client->sight.self, &client->server->scratch, &suggestions);
  json_t *list = json_array();
  EACH(suggestion, suggestions)
    json_array_append_new(list, json_string(*suggestion));
  ARRAY_FREE(suggestions);
  send_answer(client, id_of(message), list, NULL);
}

static void send_audio(Client *client, const Packed *message) {
  Server *server = client->server;
  const char *hash = packed_string(packed_get(message, "hash"), &server->scratch);
  size_t size = 0;
  const char *sound = hash ? server->feed.audio(server->feed.context, hash, &size) : NULL;
  uint64_t offset = (uint64_t)packed_int(packed_get(message, "offset"));
  json_t *id = id_of(message);
  if (!sound || offset > size) {
    send_answer(client, id, NULL, sound ? "the offset is beyond the sound's end" : "there is no such sound");
    return;
  }
  Buffer frame = {0};
  size_t start = framing_begin(&frame);
  pack_map(&frame, 3);
  pack_string(&frame, "type");
  pack_string(&frame, "answer");
  pack_string(&frame, "id");
  pack_json(&frame, id);
  pack_string(&frame, "value");
  pack_map(&frame, 2);
  pack_string(&frame, "size");
  pack_int(&frame, (int64_t)size);
  pack_string(&frame, "data");
  pack_bytes(&frame, sound + offset, LESSER(size - offset, AUDIO_CHUNK_BYTES));
  framing_end(&frame, start);
  client_write(client, &(uv_buf_t){frame.data, frame.size}, 1);
  buffer_free(&frame);
  json_decref(id);
}

static void ask_feed(Client *client, const Packed *message) {
  Server *server = client->server;
  Question *question = NEW(Question);
  *question = (Question){.arguments = packed_json(message),
                         .sees_hidden = client->has_host_key,
                         .server = server,
                         .asker = client->serial};
  const char *what = json_string_value(json_object_get(question->arguments, "what"));
  question->what = what ? what : "";
  server->feed.ask(server->feed.context, question);
}

void take_question(Client *client, const Packed *message) {
  const Packed *what = packed_get(message, "what");
  if (!rate_take(&client->questions, QUESTION_RATE, uv_now(client->server->loop)))
    send_answer(client, id_of(message), NULL, "too many questions; ask again in a moment");
  else if (packed_equals(what, "suggest"))
    suggest(client, message);
  else if (packed_equals(what, "audio"))
    send_audio(client, message);
  else if (client->has_host_key ||
           (packed_equals(what, "layer") && (!client->eyes || client->sight.sees_map)))
    ask_feed(client, message);
  else
    send_answer(client, id_of(message), NULL, "that question needs the host's link");
}

void server_answer(Question *question, json_t *value, const Error *error) {
  EACH(client, question->server->clients)
    if ((*client)->serial == question->asker)
      send_answer(*client, json_incref(json_object_get(question->arguments, "id")), json_incref(value),
                  value ? NULL : error->message);
  json_decref(value);
  json_decref(question->arguments);
  free(question);
}
