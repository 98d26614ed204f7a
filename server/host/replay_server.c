// A pacer steps a Replay tick by tick, and each frame goes to the same Server that a live session uses. A
// seek, or the start of a new segment, sends a fresh snapshot. Another process may be adding or pruning
// ticks, so each read is one transaction that begins by looking up the session's range again.
#include "server/host/replay_server.h"

#include "server/host/query_worker.h"
#include "server/net/pacer.h"
#include "server/record/inquiry.h"
#include "server/record/read/replay.h"

enum { LOOK_FOR_MORE_MS = 250 };

struct ReplayServer {
  uv_loop_t *loop;
  Recording *recording;
  Replay *replay;
  Inquiry *inquiry;
  Server *server;
  QueryWorker *queries;
  Pacer pacer;
  uv_timer_t follower;
  bool awaits_first_client; // and then starts to play
  int64_t shown_segment;
  World *world; // loaded only for questions about influence
  int64_t world_segment;
  Buffer asset;
  Error failure;
};

static void tell_status(ReplayServer *replayer) {
  const Recording *recording = replayer->recording;
  server_set_playback(replayer->server, (Playback){replayer->pacer.paused, replayer->pacer.speed,
                                                   recording->first, recording->last});
}

static void send_snapshot(ReplayServer *replayer) {
  const Replay *replay = replayer->replay;
  server_reset(replayer->server, replay->state, replay->frame.tick,
               replay->keyframe.segment != replayer->shown_segment);
  replayer->shown_segment = replay->keyframe.segment;
  server_announce(replayer->server, &replay->frame);
}

// A failed read may have freed the state that the server points to, so it must be given the current one.
static bool fail(ReplayServer *replayer, const Error *error) {
  replayer->failure = *error;
  send_snapshot(replayer);
  uv_stop(replayer->loop);
  return false;
}

static bool play_next(ReplayServer *replayer) {
  Replay *replay = replayer->replay;
  Error error;
  if (replay->frame.tick >= replayer->recording->last || replayer->failure.status)
    return false;
  if (!replay_next(replay, &error))
    return fail(replayer, &error);
  if (replay->keyframe.segment == replayer->shown_segment)
    server_publish(replayer->server, &replay->frame);
  else
    send_snapshot(replayer);
  if (replay->frame.tick == replayer->recording->last)
    tell_status(replayer);
  return true;
}

static bool jump(ReplayServer *replayer, Tick tick, Error *error) {
  if (!replay_seek(replayer->replay, tick, error))
    return fail(replayer, error);
  send_snapshot(replayer);
  pacer_wake(&replayer->pacer);
  return true;
}

// Catches up with the ticks that a recording server has added or pruned.
static void follow(ReplayServer *replayer) {
  Recording *recording = replayer->recording;
  Recording known = *recording;
  Error error;
  if (!recording_find(recording->database, recording->number, recording, &error)) {
    fail(replayer, &error);
  } else if (recording->first != known.first || recording->last != known.last) {
    tell_status(replayer);
    if (replayer->replay->frame.tick < recording->first)
      jump(replayer, recording->first, &error);
    pacer_wake(&replayer->pacer);
  }
}

// Until database_end_read, no tick from `first` to `last` can be pruned from under us.
static void begin_read(ReplayServer *replayer) {
  database_begin_read(replayer->recording->database);
  follow(replayer);
}

static void look_for_more(uv_timer_t *timer) {
  ReplayServer *replayer = timer->data;
  begin_read(replayer);
  database_end_read(replayer->recording->database);
}

static bool play_tick(void *context) {
  ReplayServer *replayer = context;
  begin_read(replayer);
  bool played = play_next(replayer);
  database_end_read(replayer->recording->database);
  return played;
}

static bool jump_near(ReplayServer *replayer, int64_t tick, Error *error) {
  const Recording *recording = replayer->recording;
  begin_read(replayer);
  bool jumped = jump(replayer, (Tick)LESSER(GREATER(tick, recording->first), recording->last), error);
  database_end_read(recording->database);
  return jumped;
}

static bool seek(ReplayServer *replayer, const char *argument, Error *error) {
  char *end;
  long long tick = strtoll(argument, &end, 10);
  if (end == argument || *end)
    return error_set(error, STATUS_BAD_INPUT, "say which tick, as in `seek 400`");
  return jump_near(replayer, tick, error);
}

static bool next_event(ReplayServer *replayer, const char *actor, Error *error) {
  if (!*actor)
    return error_set(error, STATUS_BAD_INPUT, "say whose next event, as in `next ada`");
  for (json_int_t from = replayer->replay->frame.tick + 1; from;) {
    json_t *question = json_pack("{sssIsi}", "actor", actor, "from", from, "limit", 1);
    json_t *answer = inquiry_answer(replayer->inquiry, "search", question, error);
    json_decref(question);
    if (!answer)
      return false;
    const json_t *event = json_array_get(json_object_get(answer, "events"), 0);
    Tick found = event ? (Tick)json_integer_value(json_object_get(event, "tick")) : -1;
    from = json_integer_value(json_object_get(answer, "next"));
    json_decref(answer);
    if (found >= 0)
      return jump_near(replayer, found, error);
  }
  return error_set(error, STATUS_NO, "%s has no later event", actor);
}

static Verdict control(void *context, const char *verb, const char *argument, Error *error) {
  ReplayServer *replayer = context;
  Verdict verdict;
  if (strcmp(verb, "seek") == 0)
    verdict = seek(replayer, argument, error) ? VERDICT_DONE : VERDICT_REFUSED;
  else if (strcmp(verb, "next") == 0)
    verdict = next_event(replayer, argument, error) ? VERDICT_DONE : VERDICT_REFUSED;
  else
    verdict = pacer_control(&replayer->pacer, verb, argument, error);
  tell_status(replayer);
  return verdict;
}

static void joined(void *context) {
  ReplayServer *replayer = context;
  if (replayer->awaits_first_client)
    control(replayer, "resume", "", &(Error){0});
  replayer->awaits_first_client = false;
}

static void ask(void *context, ClientQuestion *question) {
  ReplayServer *replayer = context;
  const Replay *replay = replayer->replay;
  if (strcmp(question->what, "layer") == 0 && replayer->world_segment != replay->keyframe.segment) {
    world_free(replayer->world);
    replayer->world_segment = replay->keyframe.segment;
    replayer->world = segment_world(replayer->recording->database, replayer->world_segment, &(Error){0});
  }
  query_worker_ask(replayer->queries, question,
                   (QueryContext){replayer->world, replay->state, replay->frame.tick, NULL, true, false});
}

static const char *asset(void *context, const char *hash, size_t *size) {
  ReplayServer *replayer = context;
  buffer_truncate(&replayer->asset, 0);
  if (!stored_asset(replayer->recording->database, hash, &replayer->asset))
    return NULL;
  *size = replayer->asset.size;
  return buffer_string(&replayer->asset);
}

static void start_paused(ReplayServer *replayer) {
  const Recording *recording = replayer->recording;
  replayer->queries = query_worker_new(replayer->loop, database_path(recording->database), recording->number);
  send_snapshot(replayer);
  pacer_start(&replayer->pacer, replayer->loop, play_tick, replayer);
  pacer_control(&replayer->pacer, "pause", "", &(Error){0});
  tell_status(replayer);
  uv_timer_init(replayer->loop, &replayer->follower);
  replayer->follower.data = replayer;
  uv_timer_start(&replayer->follower, look_for_more, LOOK_FOR_MORE_MS, LOOK_FOR_MORE_MS);
}

static void replay_server_free(ReplayServer *replayer) {
  inquiry_close(replayer->inquiry);
  replay_free(replayer->replay);
  world_free(replayer->world);
  buffer_free(&replayer->asset);
  free(replayer);
}

ReplayServer *replay_server_open(uv_loop_t *loop, Recording *recording, Tick start,
                                 const ServerOptions *options, Error *error) {
  ReplayServer *replayer = NEW(ReplayServer);
  *replayer = (ReplayServer){.loop = loop, .recording = recording, .replay = replay_new(recording)};
  Feed feed = {replayer, .control = control, .ask = ask, .asset = asset, .joined = joined};
  if (replay_seek(replayer->replay, start, error))
    replayer->inquiry = inquiry_open(database_path(recording->database), recording->number, error);
  if (replayer->inquiry)
    replayer->server = server_open(loop, options, &feed, error);
  if (!replayer->server) {
    replay_server_free(replayer);
    return NULL;
  }
  start_paused(replayer);
  return replayer;
}

void replay_server_autoplay(ReplayServer *replayer) {
  replayer->awaits_first_client = true;
}

const Server *replay_server_listener(const ReplayServer *replayer) {
  return replayer->server;
}

bool replay_server_close(ReplayServer *replayer, Error *error) {
  uv_close((uv_handle_t *)&replayer->follower, NULL);
  pacer_close(&replayer->pacer);
  query_worker_close(replayer->queries);
  server_shut_down(replayer->server);
  bool failed = replayer->failure.status != STATUS_DONE;
  if (failed)
    *error = replayer->failure;
  replay_server_free(replayer);
  return !failed;
}
