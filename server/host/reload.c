// A reload has four stages, and the session stands still only in the second and third.
//   1. On libuv's thread pool: the files are read, and the groundwork is laid.
//   2. On the loop's thread: the groundwork catches up with the session. A tick that is due then runs.
//   3. There too, between two ticks: the session is carried over.
//   4. The recorder stores the new session, and the pool frees the old one. Then the reload is acknowledged.
#include <strings.h>

#include "proto/base/rescue.h"
#include "server/agents/agents.h"
#include "server/host/background.h"
#include "server/host/internal.h"
#include "server/host/losses.h"
#include "server/load/load.h"
#include "server/session/reload.h"

struct Reload {
  Host *host;
  bool accepts_losses;
  bool is_command; // of a client, who waits for its ack
  uint64_t round;  // of the recorder, that stores it; 0 until it has been carried out
  Tick tick;

  // In the first stage, only the pool's thread may touch these, but for following the session.
  uv_work_t work;
  bool had_memory;
  World *edited;
  Buffer errors;
  Buffer alerts;
  Dependencies dependencies;
  Groundwork groundwork;
};

// What a reload leaves behind. Any may be NULL.
typedef struct Leftovers {
  uv_work_t work;
  Session *session;
  Groundwork groundwork;
  World *world;
} Leftovers;

static void free_leftovers(uv_work_t *work) {
  Leftovers *leftovers = work->data;
  session_free(leftovers->session);
  groundwork_free(&leftovers->groundwork);
  world_free(leftovers->world);
}

static void after_freeing(uv_work_t *work, int status) {
  (void)status;
  free(work->data);
}

static void discard(uv_loop_t *loop, Leftovers unwanted) {
  Leftovers *leftovers = NEW(Leftovers);
  *leftovers = unwanted;
  leftovers->work.data = leftovers;
  uv_queue_work(loop, &leftovers->work, free_leftovers, after_freeing);
}

static void report(Host *host, const char *headline, const Buffer *details) {
  host_report(host, headline, details, headline);
}

#define WAYS_ON "Mark what was renamed with `was: OLD_NAME`, or go on without that data with `reload accept`."

static void report_refusal(Host *host, Buffer *details, Error *error) {
  if (error->status != STATUS_NO) {
    buffer_format(details, "%s\n", error->message);
    report(host, "The edited world cannot take this session, so it was not reloaded.", details);
    return;
  }
  refuse_losses("The edit", details, WAYS_ON, error);
  buffer_add(details, WAYS_ON "\n");
  report(host, "The edit would lose played data, so the world was not reloaded.", details);
}

static void read_files(void *context) {
  Reload *reload = context;
  const Host *host = reload->host;
  Diagnostics diagnostics = {0};
  Dependencies *dependencies = host->options.watcher ? &reload->dependencies : NULL;
  reload->edited = world_load_watched(host->options.world_path, dependencies, &diagnostics);
  diagnostics_describe_errors(&reload->errors, &diagnostics);
  diagnostics_describe_alerts(&reload->alerts, &diagnostics);
  diagnostics_free(&diagnostics);
  if (reload->edited && !worlds_are_same(reload->edited, host->world))
    groundwork_lay(&reload->groundwork, reload->edited);
}

static void prepare(uv_work_t *work) {
  Reload *reload = work->data;
  reload->had_memory = run_in_background(BACKGROUND_LOW_PRIORITY, read_files, reload);
}

static void after_preparing(uv_work_t *work, int status);

static void begin(Reload *reload) {
  reload->groundwork = groundwork_for(reload->host->session);
  uv_queue_work(reload->host->loop, &reload->work, prepare, after_preparing);
}

// Ends the first, and begins the next. `refusal` is NULL if it was done.
static void conclude(Host *host, const Error *refusal) {
  Reload *reload = host->reloads.items[0];
  ARRAY_REMOVE(host->reloads, 0);
  if (host->reloads.count && !host->closing)
    begin(host->reloads.items[0]);
  if (reload->round && !refusal && host->options.reloaded)
    host->options.reloaded(host->options.context, reload->tick);
  if (reload->is_command && !host->closing)
    server_conclude(host->server, refusal);
  buffer_free(&reload->errors);
  buffer_free(&reload->alerts);
  free(reload);
}

static void switch_session(Reload *reload, Session *session, const Buffer *losses, Leftovers *leftovers) {
  Host *host = reload->host;
  if (losses->size)
    report(host, "The world is reloaded, but not everything carries over.", losses);
  leftovers->session = host->session;
  leftovers->world = host->world;
  host->metrics.earlier_plans += agents_counts(host->session->sim->agents).plans;
  recorder_reloaded(host->recorder, session, buffer_string(losses));
  reload->round = host->recorder ? recorder_hurry(host->recorder) : 1;
  reload->tick = session->sim->tick;
  host->world = reload->edited;
  host_set_session(host, session);
  pacer_wake(&host->pacer);
}

static bool carry_over(Reload *reload, Leftovers *leftovers, Error *error) {
  Host *host = reload->host;
  if (!reload->edited) {
    const char *errors = buffer_string(&reload->errors);
    report(host, "The world has errors, so it was not reloaded.", &reload->errors);
    return error_set(error, STATUS_BAD_INPUT, "%.*s", (int)strcspn(errors, "\n"), errors);
  }
  if (worlds_are_same(reload->edited, host->world))
    return true;
  host_run_waiting_commands(host);
  Buffer details = {0};
  Session *session = session_reload(host->session, &reload->groundwork, reload->edited,
                                    reload->accepts_losses, &details, error);
  if (session)
    switch_session(reload, session, &details, leftovers);
  else
    report_refusal(host, &details, error);
  if (!session)
    buffer_add(&reload->errors, buffer_string(&details));
  buffer_free(&details);
  return session != NULL;
}

static void after_preparing(uv_work_t *work, int status) {
  (void)status;
  Reload *reload = work->data;
  Host *host = reload->host;
  if (!reload->had_memory)
    out_of_memory();
  if (host->options.watcher)
    watcher_follow(host->options.watcher, &reload->dependencies);
  if (reload->groundwork.successor && !host->closing) {
    groundwork_catch_up(&reload->groundwork, host->session);
    pacer_run_due(&host->pacer);
  }
  Leftovers leftovers = {.world = reload->edited};
  Error error;
  if (!host->closing && reload->alerts.size) // first, as a loss may come from a misspelt name
    host_warn(host, reload->alerts.data, NULL);
  bool done = !host->closing && carry_over(reload, &leftovers, &error);
  if (done && !reload->round && host->refused_edit)
    host_warn(host, "The files are in order again, and match the running world.\n", NULL);
  host->refused_edit = !done;
  if (!host->closing)
    server_report_files(host->server, buffer_string(&reload->errors));
  leftovers.groundwork = reload->groundwork;
  discard(host->loop, leftovers);
  if (!done || !reload->round || !host->recorder)
    conclude(host, done ? NULL : &error);
}

void reloads_follow_tick(Host *host) {
  Reload *reload = host->reloads.count ? host->reloads.items[0] : NULL;
  if (reload && !reload->round)
    groundwork_follow(&reload->groundwork, host->session);
}

void reloads_follow_recorder(Host *host) {
  const Reload *reload = host->reloads.count ? host->reloads.items[0] : NULL;
  RecorderStatus status = recorder_status(host->recorder);
  if (reload && reload->round && status.rounds >= reload->round && !status.failed)
    conclude(host, NULL);
}

static void add(Host *host, bool accepts_losses, bool is_command) {
  Reload *reload = NEW(Reload);
  *reload = (Reload){host, accepts_losses, is_command, .work.data = reload};
  ARRAY_PUSH(host->reloads, reload);
  if (host->reloads.count == 1)
    begin(reload);
}

Verdict reloads_take_command(Host *host, const char *argument, Error *error) {
  if (*argument && strcasecmp(argument, "accept") != 0) {
    error_set(error, STATUS_BAD_INPUT, "Write `reload`, or `reload accept`.");
    return VERDICT_REFUSED;
  }
  if (!host->options.world_path) {
    error_set(error, STATUS_BAD_INPUT,
              host->options.server.shares_process
                  ? "The world did not come from a path, so it has no files to read again."
                  : "The world came from the recording; resume with WORLD to reload it.");
    return VERDICT_REFUSED;
  }
  add(host, *argument != 0, true);
  return VERDICT_PENDING;
}

void host_reload(Host *host) {
  assert(host->options.world_path);
  if (host->reloads.count < 2) // one that has not begun will read the same files
    add(host, false, false);
}

void reloads_free(Host *host) {
  EACH(reload, host->reloads) {
    buffer_free(&(*reload)->errors);
    buffer_free(&(*reload)->alerts);
    free(*reload);
  }
  ARRAY_FREE(host->reloads);
}
