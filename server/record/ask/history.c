#include "proto/model/show.h"
#include "server/record/ask/questions.h"

// Reading a keyframe costs less than playing a stretch.
enum { SAMPLED_KEYFRAMES = 2 * STRETCHES_PER_ANSWER };

typedef struct History {
  Replay *replay;
  Entity entity;
  const char *field;
  json_t *points;
} History;

typedef ARRAY(Stretch) Stretches;

// Adds the present value, unless it is the same as the last.
static void sample(History *history) {
  const State *state = history->replay->state;
  const Field *field = field_of(state, history->entity, history->field);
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

static bool play_through(History *history, const Query *query, Stretch stretch, Error *error) {
  Replay *replay = history->replay;
  Tick first = GREATER(stretch.from.tick + 1, query->from);
  Tick last = LESSER(stretch.end, query->to);
  if (first > last)
    return true;
  if (!replay_seek(replay, first, error))
    return false;
  sample(history);
  while (replay->frame.tick < last) {
    if (!replay_skip(replay, error))
      return false;
    if (changed_in_tick(history))
      sample(history);
  }
  return true;
}

static bool sample_keyframes(History *history, const Query *query, const Stretches *stretches, Error *error) {
  uint32_t step = stretches->count / SAMPLED_KEYFRAMES + 1;
  for (uint32_t index = 1; index < stretches->count; index += step) {
    if (!replay_load(history->replay, stretches->items[index].from, error))
      return false;
    sample(history);
  }
  if (!replay_seek(history->replay, query->to, error))
    return false;
  sample(history);
  return true;
}

// Keeps the last point, and others evenly.
static json_t *thinned(json_t *points, size_t limit) {
  size_t count = json_array_size(points);
  size_t kept = LESSER(count, limit);
  json_t *fewer = json_array();
  for (size_t index = 0; index < kept; index++)
    json_array_append(fewer, json_array_get(points, kept > 1 ? index * (count - 1) / (kept - 1) : count - 1));
  return fewer;
}

static Stretches stretches_with_changes(const History *history, const Query *query, const Field *field) {
  const Recording *recording = history->replay->recording;
  Stretches stretches = {0};
  Keyframe from = keyframe_leading_to(recording, query->from);
  while (from.id && from.tick < query->to) {
    Stretch stretch = stretch_from(recording, from);
    if (stretch_may_change(history->replay, stretch, history->entity, field->index))
      ARRAY_PUSH(stretches, stretch);
    from = stretch.next;
  }
  return stretches;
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
  const Field *field = actor ? field_named(actor, query->field, error) : NULL;
  if (!field)
    return NULL;
  History history = {inquiry->replay, actor->id, query->field, json_array()};
  Stretches stretches = stretches_with_changes(&history, query, field);
  bool complete = stretches.count <= STRETCHES_PER_ANSWER;
  bool read = replay_seek(inquiry->replay, query->from, error);
  if (read)
    sample(&history);
  for (uint32_t index = 0; read && complete && index < stretches.count; index++)
    read = play_through(&history, query, stretches.items[index], error);
  read = read && (complete || sample_keyframes(&history, query, &stretches, error));
  json_t *answer = read ? json_pack("{sosb}", "points", thinned(history.points, query->limit), "complete",
                                    complete && json_array_size(history.points) <= query->limit)
                        : NULL;
  json_decref(history.points);
  ARRAY_FREE(stretches);
  return answer;
}
