#include "server/host/query_worker.h"

#include <assert.h>
#include <time.h>

#include "proto/base/rescue.h"
#include "server/host/background.h"
#include "server/record/inquiry.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { MAX_WAITING = 64, MAX_LAYER_TILES = 512 * 512 };
// Questions about the present, which an inspector asks again and again, get a fifth of a core in the long
// run. They may run so many seconds ahead of that.
enum { PARTS_OF_A_CORE = 5, SECONDS_IN_ADVANCE = 15, NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000 };

struct QueryWorker {
  uv_loop_t *loop;
  char *path;
  int64_t session_number;
  bool closed;
  uint64_t paid_off; // when the time spent on questions about the present will be within their share
  ARRAY(ClientQuestion *) waiting; // the first is the one that is running

  // While a question runs, only the pool's thread may touch these.
  uv_work_t work;
  ClientQuestion *current;
  uint32_t threads; // for simulating again
  Background background;
  Inquiry *inquiry;
  json_t *answer;
  Error error;
  bool had_memory;
  uint64_t spent; // in nanoseconds of the thread's CPU time
};

QueryWorker *query_worker_new(uv_loop_t *loop, const char *path, int64_t session_number) {
  QueryWorker *worker = NEW(QueryWorker);
  *worker = (QueryWorker){
      .loop = loop, .path = string_copy(path), .session_number = session_number, .work.data = worker};
  return worker;
}

static void query_worker_free(QueryWorker *worker) {
  if (worker->inquiry)
    inquiry_close(worker->inquiry);
  ARRAY_FREE(worker->waiting);
  free(worker->path);
  free(worker);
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

static void read_layer(QueryContext context, uint32_t layer, Area area, bool sees_hidden, int32_t *values) {
  const Sim *live = context.live ? context.live->sim : NULL;
  if (live)
    space_read_layer(live, layer, area, values);
  else
    space_compute_layer(context.world, context.state, layer, area, values);
  if (!sees_hidden)
    space_censor_layer(context.world, context.state, live, layer, area, values);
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

static void answer_layer(ClientQuestion *question, QueryContext context) {
  const Schema *schema = context.state->schema;
  const char *name = json_string_value(json_object_get(question->arguments, "name"));
  uint32_t layer = 0;
  while (name && layer < schema->layers.count && strcmp(schema->layers.items[layer], name) != 0)
    layer++;
  Area area = area_asked(question->arguments, &schema->terrain);
  int64_t tiles = (int64_t)area.width * area.height;
  Error error = {0};
  if (!name || layer == schema->layers.count || !context.world)
    error_set(&error, STATUS_BAD_INPUT, "there is no such layer");
  else if (tiles > MAX_LAYER_TILES)
    error_set(&error, STATUS_BAD_INPUT, "ask for at most %d tiles at a time", MAX_LAYER_TILES);
  if (error.status) {
    server_answer(question, NULL, &error);
    return;
  }
  int32_t *values = NEW_ARRAY(int32_t, (size_t)tiles + 1);
  Buffer packed = {0};
  read_layer(context, layer, area, question->sees_hidden, values);
  pack_layer(&packed, area, values);
  server_answer_packed(question, &packed);
  buffer_free(&packed);
  free(values);
}

static bool is_given(const ClientQuestion *question, const char *key) {
  const json_t *value = json_object_get(question->arguments, key);
  return json_is_integer(value) || json_string_length(value);
}

static bool is_about_now(const ClientQuestion *question) {
  return strcmp(question->what, "why") == 0 && !is_given(question, "tick");
}

static uint64_t thread_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void answer_current(void *context) {
  QueryWorker *worker = context;
  uint64_t began = thread_nanoseconds();
  if (!worker->inquiry)
    worker->inquiry = inquiry_open(worker->path, worker->session_number, &worker->error);
  if (worker->inquiry)
    inquiry_set_threads(worker->inquiry, worker->threads);
  worker->answer = worker->inquiry ? inquiry_answer(worker->inquiry, worker->current->what,
                                                    worker->current->arguments, &worker->error)
                                   : NULL;
  worker->spent = thread_nanoseconds() - began;
}

static void work(uv_work_t *request) {
  QueryWorker *worker = request->data;
  worker->had_memory = run_in_background(worker->background, answer_current, worker);
}

static void take_next(QueryWorker *worker);

static void after_work(uv_work_t *request, int status) {
  (void)status;
  QueryWorker *worker = request->data;
  if (!worker->had_memory)
    out_of_memory();
  if (!question_needs_file(worker->current))
    worker->paid_off = GREATER(worker->paid_off, uv_hrtime()) + PARTS_OF_A_CORE * worker->spent;
  server_answer(worker->current, worker->answer, &worker->error);
  ARRAY_REMOVE(worker->waiting, 0);
  if (worker->waiting.count)
    take_next(worker);
  else if (worker->closed)
    query_worker_free(worker);
}

static void take_next(QueryWorker *worker) {
  assert(worker->waiting.count > 0 && !worker->closed);
  worker->current = worker->waiting.items[0];
  uv_queue_work(worker->loop, &worker->work, work, after_work);
}

bool question_needs_file(const ClientQuestion *question) {
  return strcmp(question->what, "layer") != 0 && (!is_about_now(question) || is_given(question, "field") ||
                                                  is_given(question, "belief") || is_given(question, "deed"));
}

bool query_worker_wants_file(const QueryWorker *worker, const ClientQuestion *question,
                             uint64_t rerun_nanoseconds) {
  bool has_time = rerun_nanoseconds <= NANOSECONDS_PER_SECOND &&
                  worker->paid_off <= uv_hrtime() + (uint64_t)SECONDS_IN_ADVANCE * NANOSECONDS_PER_SECOND;
  return question_needs_file(question) || (is_about_now(question) && has_time);
}

void query_worker_ask(QueryWorker *worker, ClientQuestion *question, QueryContext context) {
  Error error;
  if (strcmp(question->what, "layer") == 0) {
    answer_layer(question, context);
  } else if (context.live && !context.is_stored && !question_needs_file(question)) {
    server_answer(question, inquiry_why_now(context.live, question->arguments, *worker->path, &error),
                  &error);
  } else if (worker->waiting.count >= MAX_WAITING) {
    error_set(&error, STATUS_FAILED, "%d questions are waiting already; ask again in a moment", MAX_WAITING);
    server_answer(question, NULL, &error);
  } else {
    if (!context.live && is_about_now(question))
      json_object_set_new(question->arguments, "tick", json_integer(context.tick));
    ARRAY_PUSH(worker->waiting, question);
    if (worker->waiting.count == 1) {
      worker->threads = context.live ? workers_count(context.live->sim->workers) : 1;
      worker->background = context.is_busy ? BACKGROUND_IDLE_TIME : BACKGROUND_LOW_PRIORITY;
      take_next(worker);
    }
  }
}

void query_worker_close(QueryWorker *worker) {
  Error error;
  error_set(&error, STATUS_FAILED, "the server is stopping");
  while (worker->waiting.count > 1)
    server_answer(worker->waiting.items[--worker->waiting.count], NULL, &error);
  worker->closed = true;
  if (!worker->waiting.count)
    query_worker_free(worker);
}
