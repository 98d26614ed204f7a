#include "server/record/write/logs.h"

#include "proto/model/show.h"

// Coming and going get no ack, so they count as done when they arrive.
void log_commands(Database *database, int64_t session, Tick tick, const Command *commands, uint32_t count) {
  for (uint32_t position = 0; position < count; position++) {
    const Command *command = &commands[position];
    SQL(database, "INSERT INTO command_log VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?8, ?2, NULL), NULL)",
        sql_number(session), sql_number(tick), sql_number(position), sql_text(command->who),
        sql_text(command->text), sql_number(command->id), sql_number(command->trusted),
        sql_number(command_comes_or_goes(command)));
  }
}

static void log_outcome(Database *database, int64_t session, Tick tick, const json_t *ack) {
  const char *who = json_string_value(json_object_get(ack, json_object_get(ack, "who") ? "who" : "actor"));
  SQL(database,
      "UPDATE command_log SET ack_tick = ?4, error = ?5 WHERE session = ?1 AND (tick, position) = "
      "(SELECT tick, position FROM command_log INDEXED BY commands_unanswered "
      "WHERE session = ?1 AND who = ?2 AND id = ?3 AND ack_tick IS NULL ORDER BY tick, position LIMIT 1)",
      sql_number(session), sql_text(who ? who : "host"),
      sql_number(json_integer_value(json_object_get(ack, "id"))), sql_number(tick),
      sql_text(json_string_value(json_object_get(ack, "error"))));
}

bool always_logged(EventType type) {
  return type != EVENT_GOAL && type != EVENT_MET && type != EVENT_DROPPED && type != EVENT_START &&
         type != EVENT_DONE && type != EVENT_FAIL && type != EVENT_STOP;
}

// Its text by language, or NULL if it has none.
static json_t *texts_json(const Event *event, const Schema *schema) {
  const Detail *text = event_detail(event, "text");
  if (!text || (text->type != DETAIL_TEXT && text->type != DETAIL_STRING))
    return NULL;
  json_t *texts = json_object();
  for (uint32_t language = 0; language < schema->languages.count; language++)
    if (event_in_language(event, language))
      json_object_set_new(texts, schema->languages.items[language],
                          json_string(text->type == DETAIL_TEXT ? text->strings[language] : text->string));
  return texts;
}

static json_t *listeners_json(const Event *event, const State *state) {
  json_t *listeners = json_array();
  EACH(listener, event->listeners)
    json_array_append_new(listeners, value_json(state, TYPE_ENTITY, *listener, 0));
  return listeners;
}

// Releases the value, which may be NULL.
static Cell json_cell(Buffer *out, json_t *value) {
  buffer_truncate(out, 0);
  if (!value)
    return sql_text(NULL);
  json_append(out, value);
  return sql_text(buffer_string(out));
}

void log_events(Database *database, int64_t session, const Frame *frame) {
  Buffer cells[3] = {0};
  EACH(event, frame->events->all) {
    const Record *actor = state_remains(frame->state, event->actor);
    if (!always_logged(event->type) && !(actor && actor->values[FIELD_IS_PLAYER]))
      continue;
    json_t *details = event_json(event, frame->state, frame->tick, (uint32_t)GREATER(event->language, 0));
    if (event->type == EVENT_ACK)
      log_outcome(database, session, frame->tick, details);
    json_object_del(details, "tick");
    json_object_del(details, "event");
    json_object_del(details, "actor");
    SQL(database, "INSERT INTO event_log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sql_number(session),
        sql_number(frame->tick), sql_number(event - frame->events->all.items),
        sql_text(event_type_name(event->type)), sql_text(actor ? actor->name : NULL),
        json_cell(&cells[0], details), json_cell(&cells[1], texts_json(event, frame->state->schema)),
        json_cell(&cells[2], listeners_json(event, frame->state)));
  }
  for (size_t index = 0; index < LENGTH_OF(cells); index++)
    buffer_free(&cells[index]);
}
