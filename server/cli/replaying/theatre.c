#include "server/cli/replaying/theatre.h"

#include "server/cli/hosting/desk.h"
#include "server/cli/hosting/serving.h"
#include "server/net/pacer.h"
#include "server/record/inquiry.h"
#include "server/record/read/replay.h"

enum { LOOK_FOR_MORE_MS = 250 };

typedef struct Theatre {
  uv_loop_t loop;
  Recording *recording;
  Replay *replay;
  Inquiry *inquiry;
  Server *server;
  Desk *desk;
  Pacer pacer;
  uv_timer_t follower;
  bool awaits_audience; // and then starts to play
  int64_t shown_segment;
  World *world; // loaded only for questions about influence
  int64_t world_segment;
  Buffer sound;
  Error failure;
} Theatre;

static void tell_status(Theatre *theatre) {
  const Recording *recording = theatre->recording;
  server_set_playback(theatre->server, (Playback){theatre->pacer.paused, theatre->pacer.speed,
                                                  recording->first, recording->last});
}

static void show_anew(Theatre *theatre) {
  const Replay *replay = theatre->replay;
  server_reset(theatre->server, replay->state, replay->frame.tick,
               replay->keyframe.segment != theatre->shown_segment);
  theatre->shown_segment = replay->keyframe.segment;
  server_announce(theatre->server, &replay->frame);
}

// The replay may have let go of the state that the server was showing, so that is replaced even now.
static bool give_up(Theatre *theatre, const Error *error) {
  theatre->failure = *error;
  show_anew(theatre);
  uv_stop(&theatre->loop);
  return false;
}

static bool play_next(Theatre *theatre) {
  Replay *replay = theatre->replay;
  Error error;
  if (replay->frame.tick >= theatre->recording->last || theatre->failure.status)
    return false;
  if (!replay_next(replay, &error))
    return give_up(theatre, &error);
  if (replay->keyframe.segment == theatre->shown_segment)
    server_publish(theatre->server, &replay->frame);
  else
    show_anew(theatre);
  if (replay->frame.tick == theatre->recording->last)
    tell_status(theatre);
  return true;
}

static bool jump(Theatre *theatre, Tick tick, Error *error) {
  if (!replay_seek(theatre->replay, tick, error))
    return give_up(theatre, error);
  show_anew(theatre);
  pacer_wake(&theatre->pacer);
  return true;
}

// Takes in what a server has added or pruned meanwhile.
static void follow(Theatre *theatre) {
  Recording *recording = theatre->recording;
  Recording known = *recording;
  Error error;
  if (!recording_find(recording->database, recording->number, recording, &error)) {
    give_up(theatre, &error);
  } else if (recording->first != known.first || recording->last != known.last) {
    tell_status(theatre);
    if (theatre->replay->frame.tick < recording->first)
      jump(theatre, recording->first, &error);
    pacer_wake(&theatre->pacer);
  }
}

// Until database_end_read, the ticks from `first` to `last` are there to be read.
static void hold_recording(Theatre *theatre) {
  database_begin_read(theatre->recording->database);
  follow(theatre);
}

static void look_for_more(uv_timer_t *timer) {
  Theatre *theatre = timer->data;
  hold_recording(theatre);
  database_end_read(theatre->recording->database);
}

static bool play_tick(void *context) {
  Theatre *theatre = context;
  hold_recording(theatre);
  bool played = play_next(theatre);
  database_end_read(theatre->recording->database);
  return played;
}

static bool jump_near(Theatre *theatre, int64_t tick, Error *error) {
  const Recording *recording = theatre->recording;
  hold_recording(theatre);
  bool jumped = jump(theatre, (Tick)LESSER(GREATER(tick, recording->first), recording->last), error);
  database_end_read(recording->database);
  return jumped;
}

static bool seek(Theatre *theatre, const char *argument, Error *error) {
  char *end;
  long long tick = strtoll(argument, &end, 10);
  if (end == argument || *end)
    return error_set(error, STATUS_BAD_INPUT, "say which tick, as in `seek 400`");
  return jump_near(theatre, tick, error);
}

static bool next_event(Theatre *theatre, const char *actor, Error *error) {
  if (!*actor)
    return error_set(error, STATUS_BAD_INPUT, "say whose next event, as in `next ada`");
  for (json_int_t from = theatre->replay->frame.tick + 1; from;) {
    json_t *question = json_pack("{sssIsi}", "actor", actor, "from", from, "limit", 1);
    json_t *answer = inquiry_answer(theatre->inquiry, "search", question, error);
    json_decref(question);
    if (!answer)
      return false;
    const json_t *event = json_array_get(json_object_get(answer, "events"), 0);
    Tick found = event ? (Tick)json_integer_value(json_object_get(event, "tick")) : -1;
    from = json_integer_value(json_object_get(answer, "next"));
    json_decref(answer);
    if (found >= 0)
      return jump_near(theatre, found, error);
  }
  return error_set(error, STATUS_NO, "%s has no later event", actor);
}

static Verdict control(void *context, const char *verb, const char *argument, Error *error) {
  Theatre *theatre = context;
  Verdict verdict;
  if (strcmp(verb, "seek") == 0)
    verdict = seek(theatre, argument, error) ? VERDICT_DONE : VERDICT_REFUSED;
  else if (strcmp(verb, "next") == 0)
    verdict = next_event(theatre, argument, error) ? VERDICT_DONE : VERDICT_REFUSED;
  else
    verdict = pacer_control(&theatre->pacer, verb, argument, error);
  tell_status(theatre);
  return verdict;
}

static void joined(void *context) {
  Theatre *theatre = context;
  if (theatre->awaits_audience)
    control(theatre, "resume", "", &(Error){0});
  theatre->awaits_audience = false;
}

static void ask(void *context, Question *question) {
  Theatre *theatre = context;
  const Replay *replay = theatre->replay;
  if (strcmp(question->what, "layer") == 0 && theatre->world_segment != replay->keyframe.segment) {
    world_free(theatre->world);
    theatre->world_segment = replay->keyframe.segment;
    theatre->world = segment_world(theatre->recording->database, theatre->world_segment, &(Error){0});
  }
  desk_ask(theatre->desk, question, (Showing){theatre->world, replay->state, replay->frame.tick, NULL});
}

static const char *audio(void *context, const char *hash, size_t *size) {
  Theatre *theatre = context;
  buffer_truncate(&theatre->sound, 0);
  if (!stored_sound(theatre->recording->database, hash, &theatre->sound))
    return NULL;
  *size = theatre->sound.size;
  return buffer_string(&theatre->sound);
}

static void perform(Theatre *theatre, const Invocation *invocation) {
  const Recording *recording = theatre->recording;
  theatre->desk = desk_new(&theatre->loop, database_path(recording->database), recording->number);
  show_anew(theatre);
  pacer_start(&theatre->pacer, &theatre->loop, play_tick, theatre);
  pacer_control(&theatre->pacer, "pause", "", &(Error){0});
  tell_status(theatre);
  uv_timer_init(&theatre->loop, &theatre->follower);
  theatre->follower.data = theatre;
  uv_timer_start(&theatre->follower, look_for_more, LOOK_FOR_MORE_MS, LOOK_FOR_MORE_MS);
  serving_run(&theatre->loop, theatre->server, invocation);
  uv_close((uv_handle_t *)&theatre->follower, NULL);
  pacer_close(&theatre->pacer);
  desk_close(theatre->desk);
}

bool theatre_serve(const Invocation *invocation, Recording *recording, Tick start, Error *error) {
  Theatre theatre = {.recording = recording,
                     .replay = replay_new(recording),
                     .awaits_audience = !option_given(invocation, "at")};
  Arena arena = {0};
  ServerOptions options = {0};
  if (serving_options(invocation, &arena, &options, error) && replay_seek(theatre.replay, start, error))
    theatre.inquiry = inquiry_open(database_path(recording->database), recording->number, error);
  bool served = false;
  if (theatre.inquiry) {
    uv_loop_init(&theatre.loop);
    Feed feed = {&theatre, .control = control, .ask = ask, .audio = audio, .joined = joined};
    theatre.server = server_open(&theatre.loop, &options, &feed, error);
    served = theatre.server;
    if (served)
      perform(&theatre, invocation);
    serving_finish(&theatre.loop, theatre.server);
  }
  if (theatre.failure.status)
    *error = theatre.failure;
  inquiry_close(theatre.inquiry);
  replay_free(theatre.replay);
  world_free(theatre.world);
  buffer_free(&theatre.sound);
  arena_free(&arena);
  return served && !theatre.failure.status;
}
