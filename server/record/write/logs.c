#include "server/record/write/logs.h"

#include "proto/model/show.h"
#include "proto/wire/numbered_names.h"

enum { LONGEST_RUN = 16 }; // a longer row would spill into a page of its own, and waste most of that

// `join` and `leave` get no ack, so they are logged as answered in their own tick.
void log_commands(Database *database, int64_t session, Tick tick, const Command *commands, uint32_t count) {
  for (uint32_t position = 0; position < count; position++) {
    const Command *command = &commands[position];
    SQL(database, "INSERT INTO command_log VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?8, ?2, NULL), NULL)",
        sql_number(session), sql_number(tick), sql_number(position), sql_text(command->who),
        sql_text(command->text), sql_number(command->id), sql_number(command->trusted),
        sql_number(command_comes_or_goes(command)));
  }
}

// Whether the command's row has all that the ack's details have.
static bool only_repeats(const json_t *details, const char *command) {
  const char *named = json_string_value(json_object_get(details, "command"));
  bool ok = json_is_true(json_object_get(details, "ok"));
  bool has_error = json_is_string(json_object_get(details, "error"));
  return named && strcmp(named, command) == 0 && ok != has_error &&
         json_object_size(details) == 3U + has_error;
}

// Writes an ack's outcome into its command's row. Takes over the details, and returns what event_log should
// hold: the details, or just the command's position if its row now says the same.
static json_t *log_outcome(Database *database, int64_t session, Tick tick, const char *actor,
                           json_t *details) {
  const char *who = json_string_value(json_object_get(details, "who"));
  SqlRow command = first_row(
      SQL(database,
          "UPDATE command_log SET ack_tick = ?4, error = ?5 WHERE session = ?1 AND (tick, position) = "
          "(SELECT tick, position FROM command_log INDEXED BY commands_unanswered "
          "WHERE session = ?1 AND who = coalesce(?2, 'host') AND id = ?3 AND ack_tick IS NULL "
          "ORDER BY tick, position LIMIT 1) RETURNING tick, position, text",
          sql_number(session), sql_text(who ? who : actor),
          sql_number(json_integer_value(json_object_get(details, "id"))), sql_number(tick),
          sql_text(json_string_value(json_object_get(details, "error")))));
  if (!command || command[0].number != tick || !only_repeats(details, command[2].data))
    return details;
  json_decref(details);
  return json_integer(command[1].number);
}

bool always_logged(EventType type) {
  return type != EVENT_GOAL && type != EVENT_MET && type != EVENT_DROPPED && type != EVENT_REPLAN &&
         type != EVENT_START && type != EVENT_DONE && type != EVENT_FAIL && type != EVENT_STOP &&
         type != EVENT_RULE;
}

bool is_logged(const Event *event, const Sim *sim) {
  if (event->type == EVENT_RULE || always_logged(event->type))
    return event->type != EVENT_RULE;
  const Record *actor = state_remains(sim->state, event->actor);
  return actor && actor->values[FIELD_IS_PLAYER];
}

// Its text by language, or NULL if it is not one of the view `lines`.
static json_t *texts_json(const Event *event, const Schema *schema) {
  const Detail *text = event_detail(event, "text");
  bool is_line = event->type == EVENT_SAY || event->type == EVENT_CHAT;
  if (!is_line || !text || (text->type != DETAIL_TEXT && text->type != DETAIL_STRING))
    return NULL;
  json_t *texts = json_object();
  for (uint32_t language = 0; language < schema->languages.count; language++)
    if (event_in_language(event, language))
      json_object_set_new(texts, schema->languages.items[language],
                          json_string(text->type == DETAIL_TEXT ? text->strings[language] : text->string));
  return texts;
}

// Releases the value, which may be NULL.
static SqlValue json_cell(Buffer *out, json_t *value) {
  buffer_truncate(out, 0);
  if (!value)
    return sql_text(NULL);
  json_append(out, value);
  return sql_text(buffer_string(out));
}

static void log_event(Database *database, int64_t session, const Frame *frame, const Event *event,
                      uint32_t position) {
  const Record *actor = state_remains(frame->state, event->actor);
  json_t *details = event_json(event, frame->state, frame->tick, (uint32_t)GREATER(event->language, 0));
  json_object_del(details, "tick");
  json_object_del(details, "event");
  json_object_del(details, "actor");
  json_object_del(details, "listeners");
  if (event->type == EVENT_ACK)
    details = log_outcome(database, session, frame->tick, actor ? actor->name : NULL, details);
  Buffer cells[3] = {0};
  SQL(database, "INSERT INTO event_log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sql_number(session),
      sql_number(frame->tick), sql_number(position), sql_text(event_type_name(event->type)),
      sql_text(actor ? actor->name : NULL), json_cell(&cells[0], details),
      json_cell(&cells[1], texts_json(event, frame->state->schema)),
      json_cell(&cells[2], event_listeners_json(event, frame->state)));
  for (size_t index = 0; index < LENGTH_OF(cells); index++)
    buffer_free(&cells[index]);
}

// The name of what is spawned or removed, if that says all there is to say. Else NULL.
static const char *plain_population_change(const Event *event, const State *state) {
  if ((event->type != EVENT_SPAWN && event->type != EVENT_REMOVE) || event->actor || event->listeners.count ||
      event->details.count != 2)
    return NULL;
  const Record *record = state_remains(state, (Entity)event_detail(event, "entity")->number);
  return record && number_in_name(record->name, event_detail(event, "kind")->string) ? record->name : NULL;
}

// Stores the run of such events that begins at `first` as one row, and gives its length.
static uint32_t log_population(Database *database, int64_t session, const Frame *frame, uint32_t first,
                               const uint32_t *positions) {
  const Event *events = frame->events->all.items;
  json_t *run = json_object();
  uint32_t end = first;
  uint32_t limit = LESSER(frame->events->all.count, first + LONGEST_RUN);
  for (const char *name; end < limit && (name = plain_population_change(&events[end], frame->state)); end++) {
    char position[12];
    snprintf(position, sizeof position, "%u", positions[end]);
    json_object_set_new(run, position, json_pack("s+", events[end].type == EVENT_SPAWN ? "+" : "-", name));
  }
  Buffer details = {0};
  SQL(database, "INSERT INTO event_log VALUES (?, ?, ?, 'population', NULL, ?, NULL, '[]')",
      sql_number(session), sql_number(frame->tick), sql_number(positions[first]), json_cell(&details, run));
  buffer_free(&details);
  return end - first;
}

void log_events(Database *database, int64_t session, const Frame *frame, const uint32_t *positions) {
  for (uint32_t index = 0; index < frame->events->all.count;) {
    const Event *event = &frame->events->all.items[index];
    if (plain_population_change(event, frame->state))
      index += log_population(database, session, frame, index, positions);
    else
      log_event(database, session, frame, event, positions[index++]);
  }
}
