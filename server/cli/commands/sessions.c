#include <stdio.h>

#include "proto/base/program.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/record/listing.h"

enum { PLAYERS_SHOWN = 5 };

static long long number_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

static const char *text_of(const json_t *string) {
  return json_is_string(string) ? json_string_value(string) : "";
}

static void describe_world(Buffer *out, const json_t *session) {
  const char *title = text_of(json_object_get(session, "title"));
  buffer_add(out, *title ? title : "untitled");
  const json_t *players = json_object_get(session, "players");
  for (size_t index = 0; index < LESSER(json_array_size(players), PLAYERS_SHOWN); index++)
    buffer_format(out, "%s%s", index ? ", " : ", with ", text_of(json_array_get(players, index)));
  if (json_array_size(players) > PLAYERS_SHOWN)
    buffer_format(out, " and %zu more", json_array_size(players) - PLAYERS_SHOWN);
  if (number_at(session, "parent"))
    buffer_format(out, "; forked from session %lld at tick %lld", number_at(session, "parent"),
                  number_at(session, "forked_at"));
  const json_t *segments = json_object_get(session, "segments");
  if (json_array_size(segments) > 1)
    buffer_format(out, "; %zu segments", json_array_size(segments));
  if (json_is_true(json_object_get(session, "recording")))
    buffer_add(out, "; being recorded");
}

static void print_session(const json_t *session) {
  long long first = number_at(session, "first_tick");
  long long last = number_at(session, "last_tick");
  unsigned long long seconds = (unsigned long long)GREATER(last, first) - (unsigned long long)first;
  seconds /= TICKS_PER_SECOND;
  char ticks[48] = "none";
  if (last >= first)
    snprintf(ticks, sizeof ticks, "%lld-%lld", first, last);
  Buffer line = {0};
  buffer_format(&line, "%7lld  %-20s  %-15s  %3llu:%02llu:%02llu  %-10lld  ", number_at(session, "session"),
                text_of(json_object_get(session, "started_at")), ticks, seconds / 3600, seconds / 60 % 60,
                seconds % 60, number_at(session, "seed"));
  describe_world(&line, session);
  Buffer shown = {0};
  unicode_printable(&shown, line.data);
  puts(shown.data);
  buffer_free(&shown);
  buffer_free(&line);
}

static bool list(const Invocation *invocation, Error *error) {
  Database *database = database_open(invocation->arguments.items[0], ACCESS_READ, error);
  if (!database)
    return false;
  json_t *sessions = list_sessions(database);
  bool listed = database_ok(database, error);
  if (listed && !invocation->json)
    printf("%7s  %-20s  %-15s  %9s  %-10s  %s\n", "session", "started", "ticks", "length", "seed", "world");
  for (size_t index = 0; listed && index < json_array_size(sessions); index++) {
    if (invocation->json)
      json_print_line(json_incref(json_array_get(sessions, index)));
    else
      print_session(json_array_get(sessions, index));
  }
  json_decref(sessions);
  database_close(database);
  return listed;
}

const Program sessions_program = {
    .name = "troupe sessions",
    .arguments = "DB",
    .summary = "Lists the sessions that a file has recorded.",
    .example = "troupe sessions troupe.db",
    .run = list,
};
