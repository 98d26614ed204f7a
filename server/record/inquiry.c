#include "server/record/inquiry.h"

#include "server/record/ask/questions.h"

enum { DEFAULT_LIMIT = 200, MAX_LIMIT = 10000 };

typedef struct QuestionType {
  const char *name;
  json_t *(*answer)(Inquiry *inquiry, const Query *query, Error *error);
  bool needs_actor;
  bool needs_field;
} QuestionType;

static const QuestionType QUESTION_TYPES[] = {
    {"why", answer_why, true, false},
    {"history", answer_history, true, true},
    {"search", answer_search, false, false},
    {"timeline", answer_timeline, false, false},
};

Inquiry *inquiry_open(const char *path, int64_t number, Error *error) {
  Inquiry *inquiry = NEW(Inquiry);
  if (!recording_open(path, ACCESS_READ, number, &inquiry->recording, error)) {
    free(inquiry);
    return NULL;
  }
  inquiry->replay = replay_new(&inquiry->recording);
  inquiry->rerun = rerun_new(&inquiry->recording, 1);
  return inquiry;
}

void inquiry_close(Inquiry *inquiry) {
  if (!inquiry)
    return;
  follower_stop(&inquiry->follower, inquiry->rerun);
  rerun_free(inquiry->rerun);
  replay_free(inquiry->replay);
  database_close(inquiry->recording.database);
  free(inquiry);
}

void inquiry_set_threads(Inquiry *inquiry, uint32_t threads) {
  inquiry->rerun->threads = threads;
}

static const char *string_argument(const json_t *arguments, const char *key) {
  const char *string = json_string_value(json_object_get(arguments, key));
  return string && *string ? string : NULL;
}

static Value number_argument(const json_t *arguments, const char *key, Value fallback) {
  const json_t *number = json_object_get(arguments, key);
  return json_is_integer(number) ? value_saturate(json_integer_value(number)) : fallback;
}

static Query read_query(const Recording *recording, const json_t *arguments) {
  Value from = number_argument(arguments, "from", recording->first);
  Value to = number_argument(arguments, "to", recording->last);
  Value limit = number_argument(arguments, "limit", DEFAULT_LIMIT);
  return (Query){
      .actor = string_argument(arguments, "actor"),
      .field = string_argument(arguments, "field"),
      .belief = string_argument(arguments, "belief"),
      .deed = string_argument(arguments, "deed"),
      .wants_mind = json_is_true(json_object_get(arguments, "mind")),
      .text = string_argument(arguments, "text"),
      .event = string_argument(arguments, "event"),
      .language = string_argument(arguments, "language"),
      .tick = number_argument(arguments, "tick", recording->last),
      .is_about_now = !json_is_integer(json_object_get(arguments, "tick")),
      .from = GREATER(from, recording->first),
      .to = LESSER(to, recording->last),
      .limit = (uint32_t)LESSER(GREATER(limit, 1), MAX_LIMIT),
  };
}

static json_t *answer_question(Inquiry *inquiry, const char *question, const json_t *arguments,
                               Error *error) {
  Recording *recording = &inquiry->recording;
  const QuestionType *type = QUESTION_TYPES;
  while (type < QUESTION_TYPES + LENGTH_OF(QUESTION_TYPES) && strcmp(type->name, question) != 0)
    type++;
  if (type == QUESTION_TYPES + LENGTH_OF(QUESTION_TYPES)) {
    error_set(error, STATUS_BAD_INPUT, "there is no question `%s`", question);
    return NULL;
  }
  if (!recording_find(recording->database, recording->number, recording, error))
    return NULL;
  Query asked = read_query(recording, arguments);
  if ((type->needs_actor && !asked.actor) || (type->needs_field && !asked.field)) {
    error_set(error, STATUS_BAD_INPUT, "`%s` needs %s", question, asked.actor ? "a `field`" : "an `actor`");
    return NULL;
  }
  json_t *answer = type->answer(inquiry, &asked, error);
  if (database_ok(recording->database, error))
    return answer;
  json_decref(answer);
  return NULL;
}

json_t *inquiry_answer(Inquiry *inquiry, const char *question, const json_t *arguments, Error *error) {
  database_begin_read(inquiry->recording.database);
  json_t *answer = answer_question(inquiry, question, arguments, error);
  database_end_read(inquiry->recording.database);
  return answer;
}
