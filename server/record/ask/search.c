// Searches a recording's events, and counts them for the timeline. The SQL event log and the index of
// touched.h give the next tick that can match; from there the recording is played up to the next keyframe.
// One answer plays only a few such stretches, and says from which tick to go on.
#include "proto/base/unicode.h"
#include "server/record/ask/questions.h"
#include "server/record/file/counts.h"
#include "server/record/listing.h"
#include "server/record/write/logs.h"

enum {
  STRETCHES_PER_ANSWER = 6, // from one keyframe to the next; this many take half a second at worst
  TIMELINE_MARKS = 400,
  EVENTS_PER_MARK = 500, // at most, so that a busy hour takes no longer than a quiet one
};

typedef struct EventSearch {
  const Query *query;
  Replay *replay;
  EventType type; // EVENT_TYPE_COUNT for any
  Entity actor;   // NONE until it has been met
  Buffer wanted;  // the text, folded
  Buffer line;
  Buffer folded;
  json_t *events;
} EventSearch;

static bool matches(EventSearch *search, const Event *event, uint32_t language) {
  const Frame *frame = &search->replay->frame;
  const Record *actor = state_remains(frame->state, event->actor);
  if ((search->query->event && event->type != search->type) || !event_in_language(event, language) ||
      (search->query->actor && (!actor || strcmp(actor->name, search->query->actor) != 0)))
    return false;
  if (!search->query->text)
    return true;
  buffer_truncate(&search->line, 0);
  buffer_truncate(&search->folded, 0);
  event_describe(&search->line, event, frame->state, frame->tick, language);
  const Detail *dialogue = event_detail(event, "dialogue"); // which a line's description leaves out
  if (dialogue && dialogue->type == DETAIL_STRING)
    buffer_format(&search->line, "\n%s", dialogue->string);
  unicode_fold(&search->folded, search->line.data);
  return strstr(buffer_string(&search->folded), buffer_string(&search->wanted));
}

static void collect(EventSearch *search) {
  const Frame *frame = &search->replay->frame;
  uint32_t language = schema_language(frame->state->schema, search->query->language);
  EACH(event, frame->events->all)
    if (matches(search, event, language))
      json_array_append_new(search->events, event_json(event, frame->state, frame->tick, language));
  if (search->query->actor && !search->actor)
    search->actor = state_find(frame->state, search->query->actor);
}

static int64_t next_logged(const EventSearch *search, Tick tick, int64_t to) {
  const Recording *recording = search->replay->recording;
  const Query *query = search->query;
  return first_number(
      SQL(recording->database,
          "SELECT tick FROM event_log WHERE session = ?1 AND tick BETWEEN ?2 AND ?3 "
          "AND (event = ?4 OR event = 'population' AND instr(details, CASE ?4 WHEN 'spawn' THEN '\"+' "
          "WHEN 'remove' THEN '\"-' END)) AND (?5 IS NULL OR actor = ?5) ORDER BY tick LIMIT 1",
          sql_number(recording->number), sql_number(tick), sql_number(to), sql_text(query->event),
          sql_text(query->actor)),
      INT32_MAX);
}

// Format 1 logged rule events, and later ones count them. A resumed session may have both.
static Tick next_rule(const EventSearch *search, Tick tick) {
  int64_t counted = next_counted_rule(search->replay->recording, tick);
  int64_t logged = next_logged(search, tick, LESSER(counted, search->query->to));
  return value_saturate(LESSER(counted, logged));
}

// The first tick from this one on that may hold a match, as far as can be told without playing.
static int64_t skip_ahead(const EventSearch *search, Tick tick) {
  const Recording *recording = search->replay->recording;
  const Query *query = search->query;
  if (query->event && always_logged(search->type))
    return next_logged(search, tick, query->to);
  if (search->type == EVENT_RULE)
    tick = next_rule(search, tick);
  TickSpan span;
  while (search->actor && tick <= query->to &&
         untouched_span(recording->database, search->replay->keyframe.segment, tick, TOUCHED_BY_EVENT,
                        search->actor, &span))
    tick = span.until + 1;
  return tick;
}

// Stops only between ticks, so it may find more than the limit.
// Moves `tick` to the first that it did not read.
static bool search_stretch(EventSearch *search, int64_t *tick, Error *error) {
  Replay *replay = search->replay;
  Tick end = stretch_end(replay->recording, (Tick)*tick, search->query->to);
  for (bool read = replay_seek(replay, (Tick)*tick, error); read; read = replay_next(replay, error)) {
    collect(search);
    *tick = replay->frame.tick + 1;
    if (*tick > end || json_array_size(search->events) >= search->query->limit)
      return true;
  }
  return false;
}

json_t *answer_search(Inquiry *inquiry, const Query *query, Error *error) {
  EventSearch search = {query, inquiry->replay, .type = event_type_named(query->event ? query->event : "")};
  if (query->event && search.type == EVENT_TYPE_COUNT) {
    error_set(error, STATUS_BAD_INPUT, "there is no event `%s`", query->event);
    return NULL;
  }
  search.events = json_array();
  unicode_fold(&search.wanted, query->text ? query->text : "");
  int64_t tick = query->from;
  bool read = true;
  for (int played = 0; read && played < STRETCHES_PER_ANSWER && tick <= query->to &&
                       json_array_size(search.events) < query->limit;
       played++) {
    tick = skip_ahead(&search, (Tick)tick);
    read = tick > query->to || search_stretch(&search, &tick, error);
  }
  json_t *answer = read ? json_pack("{sOso}", "events", search.events, "next",
                                    tick > query->to ? json_null() : json_integer(tick))
                        : NULL;
  json_decref(search.events);
  buffer_free(&search.wanted);
  buffer_free(&search.line);
  buffer_free(&search.folded);
  return answer;
}

// False if there may be more events than were counted.
static bool add_marks(const Recording *recording, Tick from, Tick to, json_t *marks) {
  RuleCount rules = rules_counted(recording, from, to);
  SqlRows rows = SQL(
      recording->database,
      "SELECT min(tick), event, sum(count) FROM (SELECT * FROM (SELECT tick, "
      "CASE substr(one.value, 1, 1) WHEN '+' THEN 'spawn' WHEN '-' THEN 'remove' ELSE event END AS event, "
      "1 AS count FROM event_log LEFT JOIN json_each(iif(event = 'population', details, NULL)) AS one "
      "WHERE session = ?1 AND tick BETWEEN ?2 AND ?3 LIMIT ?4) "
      "UNION ALL SELECT ?5, 'rule', ?6 WHERE ?6) GROUP BY event ORDER BY 1, 2",
      sql_number(recording->number), sql_number(from), sql_number(to), sql_number(EVENTS_PER_MARK),
      sql_number(rules.first), sql_number(rules.count));
  EACH(row, rows)
    json_array_append_new(marks, json_pack("{sIsssI}", "tick", (json_int_t)(*row)[0].number, "event",
                                           (*row)[1].data, "count", (json_int_t)(*row)[2].number));
  int64_t logged = -rules.count;
  EACH(row, rows)
    logged += (*row)[2].number;
  return logged < EVENTS_PER_MARK;
}

json_t *answer_timeline(Inquiry *inquiry, const Query *query, Error *error) {
  (void)error;
  const Recording *recording = &inquiry->recording;
  int64_t width = GREATER((int64_t)query->to - query->from, 0) / TIMELINE_MARKS + 1;
  json_t *marks = json_array();
  bool complete = true;
  for (int64_t from = query->from; from <= query->to; from += width)
    complete &= add_marks(recording, (Tick)from, (Tick)LESSER(from + width - 1, query->to), marks);
  return json_pack("{sisisososb}", "first", recording->first, "last", recording->last, "segments",
                   list_segments(recording->database, recording->number), "marks", marks, "complete",
                   complete);
}
