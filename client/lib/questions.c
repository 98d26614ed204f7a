// A question is kept until its answer comes, and asked again after a lost connection.
#include "client/lib/internal.h"
#include "proto/base/unicode.h"

enum { MAX_SUBJECT_BYTES = 1000 };

PendingQuestion *question_begin(TroupeClient *client, int64_t id, TroupeEventType answer, const char *what,
                                uint32_t key_count) {
  ARRAY_PUSH(client->questions, (PendingQuestion){.id = id, .answer = answer});
  PendingQuestion *question = &ARRAY_LAST(client->questions);
  question->frame_start = client_message_begin(&question->frame, "ask", key_count + 2);
  pack_string(&question->frame, "id");
  pack_int(&question->frame, id);
  pack_string(&question->frame, "what");
  pack_string(&question->frame, what);
  return question;
}

static void ask(TroupeClient *client, const PendingQuestion *question) {
  buffer_append(&client->transport.outgoing, question->frame.data, question->frame.size);
}

int64_t question_send(TroupeClient *client, PendingQuestion *question) {
  framing_end(&question->frame, question->frame_start);
  if (client_is_online(client))
    ask(client, question);
  return question->id;
}

void questions_resend(TroupeClient *client) {
  EACH(question, client->questions)
    ask(client, question);
}

void question_free(PendingQuestion *question) {
  buffer_free(&question->frame);
  buffer_free(&question->gathered);
  free(question->audio);
}

static void deliver(TroupeClient *client, PendingQuestion *question, const Packed *answer) {
  const Packed *value = packed_get(answer, "value");
  const char *refusal = packed_string(packed_get(answer, "error"), &client->scratch);
  if (question->answer == TROUPE_LAYER) {
    watched_layer_take(client, question->id, value, refusal);
  } else if (question->answer == TROUPE_AUDIO && !refusal) {
    audio_take_part(client, question, value);
  } else {
    client_notify(client, question->answer, question->id, !refusal, refusal);
    ARRAY_LAST(client->notices).details = value;
  }
}

void questions_take_answer(TroupeClient *client, const Packed *answer) {
  int64_t id = packed_int(packed_get(answer, "id"));
  for (uint32_t i = 0; i < client->questions.count; i++) {
    PendingQuestion question = client->questions.items[i];
    if (question.id == id) {
      ARRAY_REMOVE(client->questions, i);
      deliver(client, &question, answer);
      question_free(&question);
      return;
    }
  }
}

int64_t troupe_ask_suggestions(TroupeClient *client) {
  GUARD(client, 0);
  return question_send(client, question_begin(client, ++client->last_id, TROUPE_SUGGESTIONS, "suggest", 0));
}

static bool could_be_name(const char *text) {
  return !text || (strlen(text) <= MAX_SUBJECT_BYTES && unicode_valid(text, strlen(text)));
}

// `key` says what `name` is.
static int64_t ask_why(TroupeClient *client, const char *actor, const char *key, const char *name,
                       int32_t tick) {
  int64_t id = ++client->last_id;
  if (!could_be_name(actor) || !could_be_name(name)) {
    client_notify(client, TROUPE_WHY, id, false, "that is not a name: it is too long, or not UTF-8");
    return id;
  }
  PendingQuestion *question = question_begin(client, id, TROUPE_WHY, "why", tick < 0 ? 2 : 3);
  pack_string(&question->frame, "actor");
  pack_string(&question->frame, actor);
  pack_string(&question->frame, key);
  pack_string(&question->frame, name);
  if (tick >= 0) {
    pack_string(&question->frame, "tick");
    pack_int(&question->frame, tick);
  }
  return question_send(client, question);
}

int64_t troupe_ask_why(TroupeClient *client, const char *actor, const char *field, int32_t tick) {
  GUARD(client, 0);
  return ask_why(client, actor, "field", field, tick);
}

int64_t troupe_ask_why_believes(TroupeClient *client, const char *actor, const char *belief, int32_t tick) {
  GUARD(client, 0);
  return ask_why(client, actor, "belief", belief, tick);
}

int64_t troupe_ask_why_remembers(TroupeClient *client, const char *actor, const char *deed, int32_t tick) {
  GUARD(client, 0);
  return ask_why(client, actor, "deed", deed, tick);
}
