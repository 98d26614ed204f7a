#include "server/cli/common.h"
#include "server/cli/hosting/agones.h"
#include "server/cli/hosting/host.h"
#include "server/cli/hosting/links.h"
#include "server/cli/hosting/serving.h"
#include "server/cli/hosting/watcher.h"
#include "server/cli/outputs.h"
#include "server/cli/recordings.h"
#include "server/load/load.h"

enum { IDLE_CHECK_MS = 250 };

typedef struct Serving {
  const Invocation *invocation;
  const char *db_path; // NULL under --no-record
  Tick kept;
  int64_t seed;
  uint32_t threads;
  int64_t session_number;
  int64_t idle_seconds;
  uint64_t fingerprint;
  Arena arena;
  ServerOptions options;
  Host host;
  Watcher watcher;
  uv_timer_t idle_timer;
} Serving;

static bool read_recording_options(Serving *serving, Error *error) {
  static const char *const NEED_A_RECORDING[] = {"db", "keep", "resume", "session"};
  const Invocation *invocation = serving->invocation;
  bool records = !option_given(invocation, "no-record");
  for (size_t i = 0; !records && i < LENGTH_OF(NEED_A_RECORDING); i++)
    if (option_given(invocation, NEED_A_RECORDING[i]))
      return error_set(error, STATUS_BAD_INPUT, "--no-record does not go with --%s", NEED_A_RECORDING[i]);
  serving->db_path = records ? option_text(invocation, "db", "troupe.db") : NULL;
  return option_keep(invocation, &serving->kept, error);
}

static bool read_options(Serving *serving, Error *error) {
  const Invocation *invocation = serving->invocation;
  bool resumes = option_given(invocation, "resume");
  if (!serving->host.world_path && (!resumes || option_given(invocation, "watch")))
    return error_set(error, STATUS_BAD_INPUT, "which world? Give one%s",
                     resumes ? " to watch" : ", or --resume");
  if (option_given(invocation, resumes ? "seed" : "session"))
    return error_set(error, STATUS_BAD_INPUT,
                     resumes ? "a resumed session keeps its seed" : "--session needs --resume");
  uint32_t seed = 0;
  uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL);
  serving->seed = seed;

  return option_number(invocation, "seed", 0, INT64_MAX, &serving->seed, error) &&
         option_threads(invocation, &serving->threads, error) &&
         option_number(invocation, "session", 1, INT32_MAX, &serving->session_number, error) &&
         option_number(invocation, "idle-exit", 1, INT32_MAX, &serving->idle_seconds, error) &&
         serving_options(invocation, &serving->arena, &serving->options, error);
}

static bool open_server(Serving *serving, Error *error) {
  Feed feed = host_feed(&serving->host);
  serving->host.server = server_open(&serving->host.loop, &serving->options, &feed, error);
  return serving->host.server != NULL;
}

// Listening comes first, so that a port in use adds no empty session to the file.
static bool begin(Serving *serving, Error *error) {
  Host *host = &serving->host;
  if (!open_server(serving, error))
    return false;
  host->session = session_new(host->world, (uint64_t)serving->seed, serving->threads);
  if (!serving->db_path)
    return true;
  host->recorder = recorder_begin(serving->db_path, host->session, error);
  return host->recorder != NULL;
}

static bool resume(Serving *serving, Error *error) {
  Host *host = &serving->host;
  Resumed resumed = {0};
  Edit edit = {host->world, option_given(serving->invocation, "accept-losses")};
  bool found = recorder_resume(serving->db_path, serving->session_number, edit, serving->threads, stderr,
                               &resumed, error);
  host->world = NULL;
  if (!found)
    return false;
  host->world = resumed.world;
  host->session = resumed.session;
  host->recorder = resumed.recorder;
  serving->options.secrets_path = links_path(host->recorder, &serving->arena, error);
  return open_server(serving, error);
}

static void reload_saved(void *context) {
  host_reload(context, "", &(Error){0}); // which reports what went wrong
}

static void check_idle(uv_timer_t *timer) {
  Serving *serving = timer->data;
  uint64_t attended = server_attended_at(serving->host.server);
  if (attended && uv_now(timer->loop) - attended >= (uint64_t)serving->idle_seconds * 1000)
    uv_stop(timer->loop);
}

static bool run_host(Serving *serving, Error *error) {
  Host *host = &serving->host;
  if (host->recorder)
    recorder_keep(host->recorder, serving->kept);
  host_start(host);
  if (option_given(serving->invocation, "watch"))
    watcher_start(&serving->watcher, &host->loop, host->world_path, serving->fingerprint, reload_saved, host);
  uv_timer_init(&host->loop, &serving->idle_timer);
  serving->idle_timer.data = serving;
  if (serving->idle_seconds)
    uv_timer_start(&serving->idle_timer, check_idle, IDLE_CHECK_MS, IDLE_CHECK_MS);
  Agones *agones = agones_start(&host->loop, host->server, serving->options.public_name != NULL);

  serving_run(&host->loop, host->server, serving->invocation);

  agones_close(agones);
  watcher_close(&serving->watcher);
  uv_close((uv_handle_t *)&serving->idle_timer, NULL);
  bool stored = host_stop(host, error);
  serving_finish(&host->loop, host->server);
  agones_finish(agones);
  return stored;
}

static bool load_and_host(Serving *serving, Error *error) {
  Host *host = &serving->host;
  if (option_given(serving->invocation, "watch"))
    serving->fingerprint = watcher_fingerprint(host->world_path);
  if (host->world_path && !(host->world = world_open(host->world_path, error)))
    return false;
  if (!outputs_check(serving->invocation,
                     (CommandFiles){serving->db_path, host->world_path, .world = host->world}, error))
    return false;
  uv_loop_init(&host->loop);
  if ((option_given(serving->invocation, "resume") ? resume : begin)(serving, error))
    return run_host(serving, error);
  if (host->recorder)
    recorder_close(host->recorder, NULL, &(Error){0});
  serving_finish(&host->loop, host->server);
  return false;
}

static bool serve(const Invocation *invocation, Error *error) {
  Serving serving = {
      .invocation = invocation,
      .host = {.world_path = invocation->arguments.count ? invocation->arguments.items[0] : NULL,
               .json = invocation->json}};
  bool done = read_recording_options(&serving, error) && read_options(&serving, error) &&
              load_and_host(&serving, error);
  if (serving.host.session)
    session_free(serving.host.session);
  if (serving.host.world)
    world_free(serving.host.world);
  arena_free(&serving.arena);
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
            {"watch", NULL, "reload the world whenever one of its files is saved"},
            THREADS_OPTION,
            {"idle-exit", "SECONDS", "stop this long after the last client has gone"},
            SERVING_OPTIONS,
            {0},
        },
    .run = serve,
};
