#include "server/cli/hosting/desk.h"

#include "server/record/inquiry.h"
#include "server/space/space.h"

enum { MAX_WAITING = 64, MAX_LAYER_TILES = 512 * 512 };

struct Desk {
  uv_loop_t *loop;
  char *path;
  int64_t session_number;
  bool closed;
  ARRAY(Question *) waiting; // the first is being worked on

  // The worker's, until it is done.
  uv_work_t work;
  Question *in_hand;
  Inquiry *inquiry;
  json_t *answer;
  Error error;
};

Desk *desk_new(uv_loop_t *loop, const char *path, int64_t session_number) {
  Desk *desk = NEW(Desk);
  *desk =
      (Desk){.loop = loop, .path = string_copy(path), .session_number = session_number, .work.data = desk};
  return desk;
}

static void desk_free(Desk *desk) {
  if (desk->inquiry)
    inquiry_close(desk->inquiry);
  ARRAY_FREE(desk->waiting);
  free(desk->path);
  free(desk);
}

static int32_t number_at(const json_t *arguments, const char *key, int32_t fallback) {
  const json_t *number = json_object_get(arguments, key);
  return json_is_integer(number) ? value_saturate(json_integer_value(number)) : fallback;
}

static Area area_asked(const json_t *arguments, const Terrain *terrain) {
  Area area = {.x = LESSER(GREATER(number_at(arguments, "x", 0), 0), terrain->width),
               .y = LESSER(GREATER(number_at(arguments, "y", 0), 0), terrain->height)};
  area.width = LESSER(GREATER(number_at(arguments, "width", INT32_MAX), 0), terrain->width - area.x);
  area.height = LESSER(GREATER(number_at(arguments, "height", INT32_MAX), 0), terrain->height - area.y);
  return area;
}

static void read_layer(Showing showing, uint32_t layer, Area area, bool sees_hidden, int32_t *values) {
  const Sim *live = showing.live ? showing.live->sim : NULL;
  if (live)
    space_read_layer(live, layer, area, values);
  else
    space_compute_layer(showing.world, showing.state, layer, area, values);
  if (!sees_hidden)
    space_censor_layer(showing.world, showing.state, live, layer, area, values);
}

static void pack_layer(Buffer *out, Area area, const int32_t *values) {
  const char *const keys[] = {"x", "y", "width", "height"};
  const int32_t numbers[] = {area.x, area.y, area.width, area.height};
  pack_map(out, LENGTH_OF(keys) + 1);
  for (size_t i = 0; i < LENGTH_OF(keys); i++) {
    pack_string(out, keys[i]);
    pack_int(out, numbers[i]);
  }
  size_t tiles = (size_t)area.width * (size_t)area.height;
  pack_string(out, "values");
  pack_array(out, tiles);
  for (size_t i = 0; i < tiles; i++)
    pack_int(out, values[i]);
}

static void answer_layer(Question *question, Showing showing) {
  const Schema *schema = showing.state->schema;
  const char *name = json_string_value(json_object_get(question->arguments, "name"));
  uint32_t layer = 0;
  while (name && layer < schema->layers.count && strcmp(schema->layers.items[layer], name) != 0)
    layer++;
  Area area = area_asked(question->arguments, &schema->terrain);
  int64_t tiles = (int64_t)area.width * area.height;
  Error error = {0};
  if (!name || layer == schema->layers.count || !showing.world)
    error_set(&error, STATUS_BAD_INPUT, "there is no such layer");
  else if (tiles > MAX_LAYER_TILES)
    error_set(&error, STATUS_BAD_INPUT, "ask for at most %d tiles at a time", MAX_LAYER_TILES);
  if (error.status) {
    server_answer(question, NULL, &error);
    return;
  }
  int32_t *values = NEW_ARRAY(int32_t, (size_t)tiles + 1);
  Buffer packed = {0};
  read_layer(showing, layer, area, question->sees_hidden, values);
  pack_layer(&packed, area, values);
  server_answer_packed(question, &packed);
  buffer_free(&packed);
  free(values);
}

static void work(uv_work_t *request) {
  Desk *desk = request->data;
  if (!desk->inquiry)
    desk->inquiry = inquiry_open(desk->path, desk->session_number, &desk->error);
  desk->answer = desk->inquiry ? inquiry_answer(desk->inquiry, desk->in_hand->what, desk->in_hand->arguments,
                                                &desk->error)
                               : NULL;
}

static void take_next(Desk *desk);

static void after_work(uv_work_t *request, int status) {
  (void)status;
  Desk *desk = request->data;
  server_answer(desk->in_hand, desk->answer, &desk->error);
  ARRAY_REMOVE(desk->waiting, 0);
  if (desk->waiting.count)
    take_next(desk);
  else if (desk->closed)
    desk_free(desk);
}

static void take_next(Desk *desk) {
  desk->in_hand = desk->waiting.items[0];
  uv_queue_work(desk->loop, &desk->work, work, after_work);
}

static bool is_given(const Question *question, const char *key) {
  const json_t *value = json_object_get(question->arguments, key);
  return json_is_integer(value) || json_string_length(value);
}

static bool is_about_now(const Question *question) {
  return strcmp(question->what, "why") == 0 && !is_given(question, "tick");
}

bool desk_needs_file(const Question *question) {
  return strcmp(question->what, "layer") != 0 && (!is_about_now(question) || is_given(question, "field"));
}

void desk_ask(Desk *desk, Question *question, Showing showing) {
  Error error;
  if (strcmp(question->what, "layer") == 0) {
    answer_layer(question, showing);
  } else if (showing.live && !desk_needs_file(question)) {
    const char *actor = json_string_value(json_object_get(question->arguments, "actor"));
    server_answer(question, inquiry_why_now(showing.live, actor ? actor : "", &error), &error);
  } else if (desk->waiting.count >= MAX_WAITING) {
    error_set(&error, STATUS_FAILED, "%d questions are waiting already; ask again in a moment", MAX_WAITING);
    server_answer(question, NULL, &error);
  } else {
    if (!showing.live && is_about_now(question))
      json_object_set_new(question->arguments, "tick", json_integer(showing.tick));
    ARRAY_PUSH(desk->waiting, question);
    if (desk->waiting.count == 1)
      take_next(desk);
  }
}

void desk_close(Desk *desk) {
  Error error;
  error_set(&error, STATUS_FAILED, "the server is stopping");
  while (desk->waiting.count > 1)
    server_answer(desk->waiting.items[--desk->waiting.count], NULL, &error);
  desk->closed = true;
  if (!desk->waiting.count)
    desk_free(desk);
}
