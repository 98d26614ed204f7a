#include <unistd.h>

#include "server/cli/common.h"
#include "server/cli/launcher.h"
#include "server/cli/outputs.h"
#include "server/cli/recordings.h"
#include "server/cli/serving.h"
#include "server/cli/verifying.h"
#include "server/host/replay_server.h"
#include "server/record/read/replay.h"

static bool write_state(const Invocation *invocation, Replay *replay, Tick tick, Error *error) {
  if (!replay_seek(replay, tick, error) || !state_options_check(invocation, replay->schema, error))
    return false;
  World *world = NULL;
  if (option_given(invocation, "layer") &&
      !(world = segment_world(replay->recording->database, replay->keyframe.segment, error)))
    return false;
  bool written = state_options_write(invocation, replay->state, tick, world, error);
  world_free(world);
  return written;
}

static bool print_events(const Invocation *invocation, Replay *replay, Tick start, Error *error) {
  Printer printer = {.invocation = invocation};
  bool read = replay_seek(replay, start, error);
  if (read && !option_given(invocation, "at"))
    printer_print(&printer, &replay->frame);
  while (read && replay->frame.tick != replay->recording->last && (read = replay_next(replay, error)))
    printer_print(&printer, &replay->frame);
  printer_free(&printer);
  return read;
}

static bool show_in_terminal(const Invocation *invocation, const Recording *recording, Error *error) {
  char number[24];
  snprintf(number, sizeof number, "%lld", (long long)recording->number);
  const char *at = option_text(invocation, "at", NULL);
  const char *language = option_text(invocation, "lang", NULL);
  const char *server[] = {"replay",
                          database_path(recording->database),
                          "--serve",
                          "--listen",
                          "127.0.0.1:0",
                          "--session",
                          number,
                          at ? "--at" : NULL,
                          at,
                          NULL};
  return launch_served(server, "host_url", (const char *[]){language ? "--lang" : NULL, language, NULL},
                       error);
}

static bool serve_recording(const Invocation *invocation, Recording *recording, Tick start, Error *error) {
  Arena arena = {0};
  ServerOptions options;
  uv_loop_t loop;
  uv_loop_init(&loop);
  ReplayServer *replayer = NULL;
  if (serving_options(invocation, &arena, &options, error))
    replayer = replay_server_open(&loop, recording, start, &options, error);
  database_end_read(recording->database); // from now on it follows the file
  if (replayer) {
    if (!option_given(invocation, "at"))
      replay_server_autoplay(replayer);
    serving_run(&loop, replay_server_listener(replayer), invocation);
  }
  bool served = replayer && replay_server_close(replayer, error);
  uv_loop_close(&loop);
  arena_free(&arena);
  return served;
}

static bool replay_recording(const Invocation *invocation, Recording *recording, Error *error) {
  bool verifies = option_given(invocation, "verify");
  bool serves = option_given(invocation, "serve");
  bool writes = option_given(invocation, "dump") || option_given(invocation, "png") ||
                option_given(invocation, "layer");
  if (verifies || writes || serves) { // a server may be pruning it
    database_begin_read(recording->database);
    if (!recording_find(recording->database, recording->number, recording, error))
      return false;
  }
  Tick tick = verifies || writes ? recording->last : recording->first;
  if (serves && (verifies || writes))
    return error_set(error, STATUS_BAD_INPUT, "--serve does not go with --verify, --dump or --png");
  if (!serves && option_given(invocation, "listen"))
    return error_set(error, STATUS_BAD_INPUT, "--listen goes with --serve");
  if (!option_tick(invocation, "at", &tick, error) || !recording_has_tick(recording, tick, error))
    return false;
  if (serves)
    return serve_recording(invocation, recording, tick, error);
  if (verifies && !verify_and_report(invocation, recording, tick, error))
    return false;
  if (verifies && !writes)
    return true;
  if (!writes && !invocation->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
    return show_in_terminal(invocation, recording, error);
  Replay *replay = replay_new(recording);
  bool done = (writes ? write_state : print_events)(invocation, replay, tick, error);
  replay_free(replay);
  return done;
}

static bool run(const Invocation *invocation, Error *error) {
  Recording recording;
  if (!outputs_check(invocation, (CommandFiles){.recording = invocation->arguments.items[0]}, error) ||
      !open_chosen_recording(invocation, ACCESS_READ, &recording, error))
    return false;
  bool done = replay_recording(invocation, &recording, error);
  database_close(recording.database);
  return done;
}

const Program replay_program = {
    .name = "troupe replay",
    .arguments = "DB",
    .summary = "Plays a recording in the terminal or to any client, prints its events, or verifies it.",
    .example = "troupe replay troupe.db --at 400",
    .options =
        (const Option[]){
            SESSION_OPTION,
            {"at", "TICK", "the moment to start at, to end a --dump or --png at, or to verify"},
            {"lang", "LANG", "the language of the text (default: its listener's, or the world's first)"},
            {"verify", NULL, "simulate it again, and name the first tick and field that differ"},
            STATE_OPTIONS,
            THREADS_OPTION,
            {"serve", NULL, "play it to any client, and print the links"},
            SERVING_OPTIONS,
            {0},
        },
    .run = run,
};
