// Explains an actor at a past tick. Goals and plans are not recorded, so the session is simulated again from
// the keyframe before, and then asked as a live one would be. If this engine does not reproduce the
// recording, only the actor's recorded events are shown.
#include "proto/base/unicode.h"
#include "server/agents/agents.h"
#include "server/beliefs/beliefs.h"
#include "server/dialogue/dialogue.h"
#include "server/record/ask/questions.h"
#include "server/record/listing.h"
#include "server/session/save.h"
#include "server/triggers/triggers.h"

enum {
  RECORDED_EVENTS_SHOWN = 10,
  EVENTS_SEARCHED_FOR_REMOVAL = 200000,
  LEAST_PAST = 60 * TICKS_PER_SECOND,
  LEAST_SHARE_OF_INTERVAL = 4,
};

static void add_line(json_t *report, json_t *line) {
  json_array_append_new(json_object_get(report, "lines"), line);
}

static json_t *sentences_json(const Sim *sim, Entity actor, void (*explain)(const Sim *, Entity, Buffer *)) {
  Buffer lines = {0};
  explain(sim, actor, &lines);
  json_t *sentences = lines_json(buffer_string(&lines));
  buffer_free(&lines);
  return sentences;
}

static json_t *explain_session(Session *session, Entity actor, bool wants_mind) {
  const Sim *sim = session->sim;
  json_t *report = agents_explain(sim->agents, actor);
  json_object_update_new(report,
                         json_pack("{sisososb}", "tick", sim->tick, "dialogue",
                                   sentences_json(sim, actor, dialogue_explain), "rules",
                                   sentences_json(sim, actor, triggers_explain_rules), "explained", true));
  json_t *mind = wants_mind ? mind_json(sim, actor) : NULL;
  if (mind)
    json_object_set_new(mind, "sight", session_sight(session, actor));
  if (wants_mind)
    json_object_set_new(report, "mind", mind ? mind : json_null());
  json_object_set_new(report, "lines", report_lines(report, false));
  return report;
}

static json_t *text_json(const json_t *report, const json_t *lines) {
  Buffer text = {0};
  buffer_format(&text, "At tick %lld:\n", json_integer_value(json_object_get(report, "tick")));
  for (size_t index = 0; index < json_array_size(lines); index++) {
    unicode_printable(&text, json_string_value(json_array_get(lines, index)));
    buffer_add(&text, "\n");
  }
  json_t *json = json_string(text.data);
  buffer_free(&text);
  return json;
}

// Releases the report. `warning`, which may be NULL, is a last line.
static json_t *answer_with(json_t *report, json_t *warning) {
  json_t *lines = json_object_get(report, "lines");
  bool has_chains = json_is_true(json_object_get(report, "explained"));
  json_t *long_lines = has_chains ? report_lines(report, true) : json_copy(lines);
  if (warning) {
    json_array_append(lines, warning);
    json_array_append_new(long_lines, warning);
  }
  json_t *answer = json_pack("{sososo}", "text", text_json(report, lines), "text_with_chains",
                             text_json(report, long_lines), "report", report);
  json_decref(long_lines);
  return answer;
}

json_t *inquiry_why_now(Session *session, const json_t *arguments, Error *error) {
  const char *actor = json_string_value(json_object_get(arguments, "actor"));
  bool wants_mind = json_is_true(json_object_get(arguments, "mind"));
  const Record *record = actor_named(session->sim->state, session->sim->tick, actor ? actor : "", error);
  return record ? answer_with(explain_session(session, record->id, wants_mind), NULL) : NULL;
}

static const Record *seek_actor(Replay *replay, const Query *query, Error *error) {
  if (!replay_seek(replay, query->tick, error))
    return NULL;
  return actor_named(replay->state, query->tick, query->actor, error);
}

// All that can be said without simulating: what the actor was last recorded doing.
static json_t *explain_recorded(Inquiry *inquiry, const Query *query, const char *obstacle, Error *error) {
  Replay *replay = inquiry->replay;
  const Record *actor = seek_actor(replay, query, error);
  if (!actor)
    return NULL;
  Entity id = actor->id;
  json_t *report = json_pack("{sssisbs[]s[]s[]s[]s[]s[]}", "actor", actor->name, "tick", query->tick,
                             "explained", false, "goals", "plan", "beliefs", "dialogue", "rules", "lines");
  json_t *events = json_array();
  Buffer line = {0};
  bool playing = replay_load(replay, replay->keyframe, error);
  while (playing && replay->frame.tick < query->tick && (playing = replay_next(replay, error))) {
    EACH(event, replay->events.all) {
      if (event->actor != id || !event_in_language(event, 0))
        continue;
      buffer_truncate(&line, 0);
      event_describe(&line, event, replay->state, replay->frame.tick, 0);
      json_array_append_new(events, json_string(line.data));
      if (json_array_size(events) > RECORDED_EVENTS_SHOWN)
        json_array_remove(events, 0);
    }
  }
  buffer_free(&line);
  add_line(report,
           json_sprintf("Goals, plans and dialogue cannot be explained, as this engine does not do what "
                        "the recorded one did: %s.",
                        obstacle));
  json_object_set(report, "reason", json_array_get(json_object_get(report, "lines"), 0));
  if (json_array_size(events))
    add_line(report, json_string("The last recorded events:"));
  json_array_extend(json_object_get(report, "lines"), events);
  json_decref(events);
  return report;
}

// A cause may lie just before the nearest keyframe. Then the one before is taken, which adds at most a
// quarter to the longest time that an answer takes.
static Keyframe keyframe_to_follow_from(const Recording *recording, const Query *query) {
  Keyframe nearest = keyframe_leading_to(recording, query->tick);
  Keyframe latest = keyframe_up_to(recording, query->tick);
  if (query->is_about_now && latest.segment > nearest.segment) // the world was edited after the last tick
    return latest;
  Keyframe earlier = keyframe_leading_to(recording, nearest.tick);
  int64_t wanted = LESSER(LEAST_PAST, ((int64_t)nearest.tick - earlier.tick) / LEAST_SHARE_OF_INTERVAL);
  return earlier.segment == nearest.segment && query->tick - nearest.tick <= wanted ? earlier : nearest;
}

static json_t *answer_about_actor(Inquiry *inquiry, const Query *query, Error *error) {
  Rerun *rerun = inquiry->rerun;
  Keyframe keyframe = keyframe_to_follow_from(&inquiry->recording, query);
  if (!follower_reach(&inquiry->follower, rerun, keyframe, query->tick, query->actor, error)) {
    Error obstacle = *error;
    json_t *report =
        obstacle.status == STATUS_NO ? explain_recorded(inquiry, query, obstacle.message, error) : NULL;
    return report ? answer_with(report, NULL) : NULL;
  }
  const Record *actor = actor_named(rerun->session->sim->state, query->tick, query->actor, error);
  if (!actor)
    return NULL;
  json_t *warning = NULL;
  if (keyframe.engine != ENGINE_VERSION)
    warning =
        json_sprintf("Engine %lld recorded this. Engine %d gives the same state and events from tick %d "
                     "to here, but the goals and plans are its own, and may not be the ones held then.",
                     (long long)keyframe.engine, ENGINE_VERSION, GREATER(keyframe.tick, 0));
  return answer_with(explain_session(rerun->session, actor->id, query->wants_mind), warning);
}

// Derived fields and groups have no history of their own, and only the world knows of them.
static void mention_derived(Inquiry *inquiry, const Record *actor, const char *name, Error *error) {
  follower_stop(&inquiry->follower, inquiry->rerun);
  if (!rerun_load_world(inquiry->rerun, inquiry->replay->keyframe.segment, &(Error){0}))
    return;
  const World *world = inquiry->rerun->world;
  const Kind *kind = schema_kind(world->schema, actor->kind->name);
  const Member *member = kind ? world_member(world, kind, name) : NULL;
  if (member && member->derived)
    error_set(error, STATUS_BAD_INPUT, "%s.%s is derived from `%s`; ask about a field that it reads",
              actor->name, name, member->derived);
  else if (member && member->is_group)
    error_set(error, STATUS_BAD_INPUT, "%s.%s is a group; ask about one of its fields", actor->name, name);
}

static bool check_key(const Replay *replay, const Field *field, const char *key, Error *error) {
  if (field->shape == SHAPE_SINGLE)
    return error_set(error, STATUS_BAD_INPUT, "`%s` is no set or table, so it takes no [key]", field->name);
  if (field->key.base == TYPE_WORD && !schema_word(replay->schema, key))
    return error_set(error, STATUS_BAD_INPUT, "`%s` has no key `%s`", field->name, key);
  return true;
}

// Reads `field` or `field[key]`.
static bool read_field_ref(Inquiry *inquiry, const Record *actor, const char *typed, Arena *arena,
                           FieldRef *ref, Error *error) {
  const Replay *replay = inquiry->replay;
  char *text = arena_string(arena, typed);
  char *bracket = strchr(text, '[');
  char *last = text + strlen(text) - 1;
  *ref = (FieldRef){actor->id, text, NULL};
  if (bracket && *last == ']') {
    *bracket = *last = 0;
    ref->key = bracket + 1;
  }
  const Field *field = field_named(actor, text, error);
  if (!field)
    mention_derived(inquiry, actor, text, error);
  if (!field || !ref->key)
    return field;
  if (!check_key(replay, field, ref->key, error))
    return false;
  if (field->key.base == TYPE_ENTITY) {
    const Record *key = actor_named(replay->state, replay->frame.tick, ref->key, error);
    ref->key = key ? arena_string(arena, key->name) : NULL;
  }
  return ref->key;
}

static json_t *answer_about_field(Inquiry *inquiry, const Query *query, Error *error) {
  Replay *replay = inquiry->replay;
  const Record *actor = seek_actor(replay, query, error);
  if (!actor)
    return NULL;
  json_t *report = json_pack("{sssi}", "actor", actor->name, "tick", query->tick);
  Arena arena = {0};
  FieldRef ref;
  json_t *change = read_field_ref(inquiry, actor, query->field, &arena, &ref, error)
                       ? explain_last_change(inquiry, ref, error)
                       : NULL;
  arena_free(&arena);
  if (!change) {
    json_decref(report);
    return NULL;
  }
  json_object_set_new(report, "lines", json_pack("[O]", json_object_get(change, "text")));
  json_object_set_new(report, "change", change);
  return answer_with(report, NULL);
}

static json_t *answer_about_tellers(Inquiry *inquiry, const Query *query, Error *error) {
  json_t *report = explain_tellers(inquiry, query, error);
  return report ? answer_with(report, NULL) : NULL;
}

// Says so if the actor is missing because it was removed.
static void mention_removal(const Recording *recording, const Query *query, Error *error) {
  SqlRows rows =
      SQL(recording->database,
          "SELECT tick FROM (SELECT tick, event, details FROM event_log WHERE session = ?1 AND tick <= ?2 "
          "ORDER BY tick DESC LIMIT ?3) WHERE event = 'remove' AND json_extract(details, '$.entity') = ?4 "
          "OR event = 'population' AND instr(details, '\"-' || ?4 || '\"') LIMIT 1",
          sql_number(recording->number), sql_number(query->tick), sql_number(EVENTS_SEARCHED_FOR_REMOVAL),
          sql_text(query->actor));
  if (rows.count)
    error_set(error, STATUS_BAD_INPUT, "%s was removed at tick %lld; ask about an earlier tick", query->actor,
              (long long)first_number(rows, 0));
}

json_t *answer_why(Inquiry *inquiry, const Query *query, Error *error) {
  if (!recording_has_tick(&inquiry->recording, query->tick, error))
    return NULL;
  if (!!query->field + !!query->belief + !!query->deed > 1) {
    error_set(error, STATUS_BAD_INPUT, "ask about a field, a belief or a deed, one at a time");
    return NULL;
  }
  json_t *answer = query->field                   ? answer_about_field(inquiry, query, error)
                   : query->belief || query->deed ? answer_about_tellers(inquiry, query, error)
                                                  : answer_about_actor(inquiry, query, error);
  if (answer)
    return answer;
  const State *state = (query->field ? inquiry->replay : inquiry->rerun->replay)->state;
  if (state && !state_find(state, query->actor))
    mention_removal(&inquiry->recording, query, error);
  return NULL;
}
