// A field's values over a range of ticks. The index of touched.h skips the spans in which the field did not
// change, and the others are played. If that takes too much work, the rest is sampled at keyframes, and the
// answer says that it is not complete.
#include "proto/model/show.h"
#include "server/record/ask/questions.h"

// Work is counted in changes played.
enum { WORK_BUDGET = 4000000, WORK_OF_AN_ENTITY = 8, SAMPLED_KEYFRAMES = 24 };

typedef struct History {
  const Query *query;
  Replay *replay;
  Entity entity;
  json_t *points;
  bool complete;
  uint64_t work;
} History;

static Tick tick_of(const json_t *point) {
  return (Tick)json_integer_value(json_array_get(point, 0));
}

// Reduces the points to the limit: the first, and the last in each of that many equal intervals.
static void thin(History *history) {
  const Query *query = history->query;
  size_t count = json_array_size(history->points);
  if (count <= query->limit)
    return;
  int64_t share = ((int64_t)query->to - query->from) / GREATER(query->limit - 1, 1) + 1;
  json_t *fewer = json_array();
  for (size_t index = 0; index < count; index++) {
    json_t *point = json_array_get(history->points, index);
    const json_t *next = json_array_get(history->points, index + 1);
    if (!next || (index == 0 && query->limit > 1) ||
        (tick_of(point) - query->from) / share != (tick_of(next) - query->from) / share)
      json_array_append(fewer, point);
  }
  json_decref(history->points);
  history->points = fewer;
  history->complete = false;
}

// Adds the present value, unless it is the same as the last.
static void sample(History *history) {
  const State *state = history->replay->state;
  const Field *field = field_of(state, history->entity, history->query->field);
  if (!field)
    return;
  json_t *value = field_json(state, state_record(state, history->entity), field, 0);
  const json_t *last = json_array_get(history->points, json_array_size(history->points) - 1);
  if (!json_equal(json_array_get(last, 1), value))
    json_array_append_new(history->points, json_pack("[iO]", history->replay->frame.tick, value));
  json_decref(value);
}

static bool changed_in_tick(const History *history) {
  EACH(change, history->replay->state->changes)
    if (change->entity == history->entity)
      return true;
  return false;
}

static bool play_through(History *history, Tick first, Tick last, Error *error) {
  Replay *replay = history->replay;
  if (!replay_seek(replay, first, error))
    return false;
  sample(history);
  history->work += (uint64_t)WORK_OF_AN_ENTITY * replay->state->slot_count;
  while (replay->frame.tick < last) {
    if (!replay_skip(replay, error))
      return false;
    history->work += 1 + replay->state->changes.count;
    if (changed_in_tick(history))
      sample(history);
  }
  return true;
}

static bool sample_keyframes(History *history, Tick from, Error *error) {
  Replay *replay = history->replay;
  Tick to = history->query->to;
  history->complete = false;
  for (int64_t index = 1; index < SAMPLED_KEYFRAMES; index++) {
    Keyframe keyframe =
        keyframe_up_to(replay->recording, from + (Tick)((to - from) * index / SAMPLED_KEYFRAMES));
    if (keyframe.tick > replay->frame.tick && !replay_load(replay, keyframe, error))
      return false;
    sample(history);
  }
  return play_through(history, to, to, error);
}

static bool trace(History *history, Error *error) {
  const Query *query = history->query;
  Replay *replay = history->replay;
  if (!play_through(history, query->from, query->from, error))
    return false;
  for (Tick tick = query->from + 1; tick <= query->to;) {
    TickSpan span;
    if (!field_is_unchanged(replay, tick, history->entity, query->field, &span)) {
      if (history->work > WORK_BUDGET)
        return sample_keyframes(history, tick, error);
      span.until = stretch_end(replay->recording, tick, query->to);
      if (!play_through(history, tick, span.until, error))
        return false;
    }
    tick = span.until + 1;
  }
  return true;
}

// The entity is looked for at the end, and then at the beginning.
static const Record *find_actor(Replay *replay, const Query *query, Error *error) {
  if (!replay_seek(replay, query->to, error))
    return NULL;
  if (!state_find(replay->state, query->actor) && !replay_seek(replay, query->from, error))
    return NULL;
  return actor_named(replay->state, replay->frame.tick, query->actor, error);
}

json_t *answer_history(Inquiry *inquiry, const Query *query, Error *error) {
  const Record *actor = find_actor(inquiry->replay, query, error);
  if (!actor || !field_named(actor, query->field, error))
    return NULL;
  History history = {query, inquiry->replay, actor->id, json_array(), .complete = true};
  if (!trace(&history, error)) {
    json_decref(history.points);
    return NULL;
  }
  thin(&history);
  return json_pack("{sosb}", "points", history.points, "complete", history.complete);
}
