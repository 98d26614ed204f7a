#include "proto/model/show.h"
#include "server/cli/agones.h"
#include "server/cli/common.h"
#include "server/cli/host_key.h"
#include "server/cli/outputs.h"
#include "server/cli/recordings.h"
#include "server/cli/serving.h"
#include "server/host/host.h"
#include "server/host/watcher.h"
#include "server/load/load.h"

enum { IDLE_CHECK_MS = 250 };

typedef struct ServeCommand {
  const Invocation *invocation;
  HostOptions options;
  Arena arena; // for what the options point to
  int64_t idle_seconds;
  uv_loop_t loop;
  Host *host;
  FileWatcher watcher;
  uv_timer_t idle_timer;
  Agones *agones; // or NULL
} ServeCommand;

static bool read_recording_options(const Invocation *invocation, HostOptions *options, Error *error) {
  static const char *const NEED_A_RECORDING[] = {"db", "keep", "resume", "session"};
  bool records = !option_given(invocation, "no-record");
  for (size_t i = 0; !records && i < LENGTH_OF(NEED_A_RECORDING); i++)
    if (option_given(invocation, NEED_A_RECORDING[i]))
      return error_set(error, STATUS_BAD_INPUT, "--no-record does not go with --%s", NEED_A_RECORDING[i]);
  options->recording_path = records ? option_text(invocation, "db", "troupe.db") : NULL;
  options->resumes = option_given(invocation, "resume");
  options->accepts_losses = option_given(invocation, "accept-losses");
  return option_keep(invocation, &options->kept, error);
}

static bool option_seed(const Invocation *invocation, uint64_t *seed, Error *error) {
  uint32_t random = 0;
  uv_random(NULL, NULL, &random, sizeof random, 0, NULL);
  int64_t number = random;
  bool valid = option_number(invocation, "seed", 0, INT64_MAX, &number, error);
  *seed = (uint64_t)number;
  return valid;
}

static bool read_options(ServeCommand *command, Error *error) {
  const Invocation *invocation = command->invocation;
  HostOptions *options = &command->options;
  options->world_path = invocation->arguments.count ? invocation->arguments.items[0] : NULL;
  options->starts_paused = option_given(invocation, "paused");
  if (!read_recording_options(invocation, options, error))
    return false;
  if (!options->world_path && (!options->resumes || option_given(invocation, "watch")))
    return error_set(error, STATUS_BAD_INPUT, "which world? Give one%s",
                     options->resumes ? " to watch" : ", or --resume");
  if (option_given(invocation, options->resumes ? "seed" : "session"))
    return error_set(error, STATUS_BAD_INPUT,
                     options->resumes ? "a resumed session keeps its seed" : "--session needs --resume");
  return option_seed(invocation, &options->seed, error) &&
         option_threads(invocation, &options->threads, error) &&
         option_session(invocation, &options->session_number, error) &&
         option_number(invocation, "idle-exit", 1, INT32_MAX, &command->idle_seconds, error) &&
         serving_options(invocation, &command->arena, &options->server, error) &&
         option_host_key(invocation, &command->arena, &options->server.host_key, error);
}

static void print_reload(void *context, Tick tick) {
  const ServeCommand *command = context;
  if (command->invocation->json)
    json_print_line(json_pack("{sssi}", "event", "reloaded", "tick", tick));
  else
    printf("Reloaded at tick %d.\n", tick);
  fflush(stdout);
}

static void reload_saved(void *context) {
  host_reload(context);
}

static void check_idle(uv_timer_t *timer) {
  ServeCommand *command = timer->data;
  uint64_t idle_since =
      GREATER(server_last_client_at(host_server(command->host)), agones_allocated_at(command->agones));
  if (idle_since && uv_now(timer->loop) - idle_since >= (uint64_t)command->idle_seconds * 1000)
    uv_stop(timer->loop);
}

static bool run_and_close(ServeCommand *command, Error *error) {
  const Server *server = host_server(command->host);
  if (command->options.watcher)
    watcher_start(&command->watcher, &command->loop, reload_saved, command->host);
  uv_timer_init(&command->loop, &command->idle_timer);
  command->idle_timer.data = command;
  if (command->idle_seconds)
    uv_timer_start(&command->idle_timer, check_idle, IDLE_CHECK_MS, IDLE_CHECK_MS);
  command->agones = agones_start(&command->loop, command->host, &command->options.server);

  serving_run(&command->loop, server, command->invocation);

  agones_close(command->agones);
  watcher_close(&command->watcher);
  uv_close((uv_handle_t *)&command->idle_timer, NULL);
  bool stored = host_close(command->host, error);
  agones_finish(command->agones);
  return stored;
}

static bool load_and_host(ServeCommand *command, Error *error) {
  HostOptions *options = &command->options;
  options->server.watches_files = option_given(command->invocation, "watch");
  options->watcher = options->server.watches_files ? &command->watcher : NULL;
  Dependencies *dependencies = options->watcher ? &command->watcher.dependencies : NULL;
  World *world = NULL;
  if (options->world_path && !(world = world_open_watched(options->world_path, dependencies, error)))
    return false;
  if (!outputs_check(command->invocation,
                     (CommandFiles){options->recording_path, options->world_path, .world = world}, error)) {
    world_free(world);
    return false;
  }
  uv_loop_init(&command->loop);
  command->host = host_open(&command->loop, world, options, error);
  bool done = command->host && run_and_close(command, error);
  uv_loop_close(&command->loop);
  return done;
}

static bool serve(const Invocation *invocation, Error *error) {
  ServeCommand command = {invocation,
                          .options = {.log = log_write, .reloaded = print_reload, .context = &command}};
  bool done = read_options(&command, error) && load_and_host(&command, error);
  dependencies_free(&command.watcher.dependencies);
  arena_free(&command.arena);
  return done;
}

const Program serve_program = {
    .name = "troupe serve",
    .arguments = "[WORLD]",
    .summary = "Hosts a session, records it, and prints the links to join it.",
    .example = "troupe serve worlds/tower --listen 0.0.0.0:7420",
    .options =
        (const Option[]){
            {"db", "FILE", "the recording to add the session to (default troupe.db)"},
            KEEP_OPTION,
            {"no-record", NULL, "write no recording"},
            {"seed", "N", "the seed of a new session (default: a random one)"},
            {"resume", NULL, "go on with a recorded session; under WORLD, if that is given"},
            {"session", "N", "which session to resume (default: the latest)"},
            {"accept-losses", NULL, "resume under WORLD even if that loses played data"},
            {"paused", NULL, "run no tick until the host says `resume` or `step`"},
            {"watch", NULL, "reload the world whenever one of its files is saved"},
            THREADS_OPTION,
            {"idle-exit", "SECONDS", "stop this long after the last client has gone"},
            {"host-key-file", "FILE", "take the host's key from this file, and print it nowhere"},
            SERVING_OPTIONS,
            {0},
        },
    .run = serve,
};
