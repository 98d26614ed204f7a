// Each tick takes the clients' commands from the server, simulates, queues the result for the recorder and
// sends it to the clients. Acks are held back until the recorder's thread reports that their tick is on disk,
// so an acknowledged command survives a crash. Keyframes are saved in the pauses between ticks.
// The server calls back into this file through a Feed.
#include <assert.h>

#include "server/host/internal.h"
#include "server/host/links.h"
#include "server/host/saves.h"
#include "server/sim/workers.h"

enum { CHANGES_WORTH_A_THREAD = 2000, BUSY_TICK_NANOSECONDS = 1000 * 1000 * 1000 / TICKS_PER_SECOND / 4 };

static void fail(Host *host) {
  host->failed = true;
  uv_stop(host->loop);
}

static void encode_part(void *context, uint32_t part, uint32_t worker) {
  (void)worker;
  const Host *host = context;
  recorder_encode(host->recorder, host->session, (TickPart)part);
}

static void record(Host *host, CommandList commands) {
  if (!recorder_add(host->recorder, host->session, commands.items, commands.count, &(Error){0}))
    fail(host);
  tick_metrics_end_phase(&host->metrics, (Phase)PHASE_RECORDING);
}

// Both only read the session, so a busy tick is encoded by workers while it is being sent.
static void record_and_send(Host *host, const Frame *frame, CommandList commands) {
  Workers *workers = host->session->sim->workers;
  bool side_by_side = host->recorder && frame->state->changes.count >= CHANGES_WORTH_A_THREAD;
  if (side_by_side)
    workers_start(workers, encode_part, host, TICK_PARTS);
  else if (host->recorder)
    record(host, commands);
  server_publish(host->server, frame);
  if (!host->recorder)
    server_stored(host->server, frame->tick);
  tick_metrics_end_phase(&host->metrics, (Phase)PHASE_SENDING);
  if (side_by_side) {
    workers_finish(workers);
    record(host, commands);
  }
}

static void warn_of_writes(Host *host) {
  HostWrites *writes = &host->session->writes;
  Tick tick = host->session->sim->tick;
  if (!writes->warnings || tick < host->quiet_until)
    return;
  Buffer text = {0};
  buffer_add(&text, writes->first_warning.message);
  if (writes->warnings > 1)
    buffer_format(&text, " (and %u more)", writes->warnings - 1);
  server_warn_hosts(host->server, text.data);
  buffer_free(&text);
  writes->warnings = 0;
  host->quiet_until = ticks_after(tick, TICKS_PER_SECOND);
}

static void run_tick(Host *host) {
  assert(!host->failed);
  tick_metrics_begin_tick(&host->metrics);
  CommandList commands = server_take_commands(host->server);
  Frame frame = session_tick(host->session, commands.items, commands.count);
  record_and_send(host, &frame, commands);
  warn_of_writes(host);
  reloads_follow_tick(host);
  bool was_timed = !host->pacer.paused && !host->pacer.is_driven;
  tick_metrics_end_tick(&host->metrics, was_timed ? host->pacer.due : UINT64_MAX);
  if (!host->recorder)
    return;
  if (was_timed && uv_hrtime() + host->metrics.last_stage > pacer_next_due(&host->pacer))
    recorder_put_off_keyframe(host->recorder);
  tick_metrics_end_stage(&host->metrics, recorder_save_if_due(host->recorder, host->session));
}

static bool disk_is_behind(const Host *host) {
  return host->recorder && recorder_is_behind(host->recorder);
}

// While the disk is behind, no tick runs and the pacer sleeps. on_progress wakes it again.
static bool tick_if_wanted(void *context) {
  Host *host = context;
  if (host->failed || disk_is_behind(host) ||
      !(session_wants_tick(host->session) || server_has_commands(host->server)))
    return false;
  run_tick(host);
  return true;
}

static void signal_progress(void *context) {
  uv_async_send(context);
}

// Makes the query worker and the stored links refer to the file that the recorder now writes to.
static void use_file(Host *host, const char *path) {
  host->file_path = path;
  host->queries = query_worker_new(host->loop, path, recorder_session(host->recorder));
  if (host->options.server.listen)
    links_keep(host->server, host->recorder, host->options.log);
}

static void pass_to_worker(Host *host, ClientQuestion *question, bool is_stored) {
  const Sim *sim = host->session->sim;
  bool is_busy = !host->pacer.paused && host->metrics.last_tick > BUSY_TICK_NANOSECONDS;
  query_worker_ask(host->queries, question,
                   (QueryContext){host->world, sim->state, sim->tick, host->session, is_stored, is_busy});
}

static void release_questions(Host *host, uint64_t rounds) {
  while (host->early_questions.count && host->early_questions.items[0].round <= rounds) {
    ClientQuestion *question = host->early_questions.items[0].question;
    ARRAY_REMOVE(host->early_questions, 0);
    pass_to_worker(host, question, true);
  }
}

static void follow_recorder(Host *host) {
  RecorderStatus status = recorder_status(host->recorder);
  if (status.path != host->file_path) {
    Buffer warning = {0};
    buffer_format(&warning, RECORDING_MOVED, host->file_path, status.path);
    server_warn(host->server, warning.data, NULL);
    buffer_free(&warning);
    query_worker_close(host->queries);
    use_file(host, status.path);
  }
  server_stored(host->server, status.stored);
  release_questions(host, status.failed ? UINT64_MAX : status.rounds);
}

static void on_progress(uv_async_t *progress) {
  Host *host = progress->data;
  follow_recorder(host);
  reloads_follow_recorder(host);
  if (recorder_status(host->recorder).failed)
    fail(host);
  pacer_wake(&host->pacer);
}

bool host_store_all(Host *host, Error *error) {
  if (!host->recorder)
    return true;
  bool stored = recorder_flush(host->recorder, error);
  follow_recorder(host);
  return stored;
}

void host_run_waiting_commands(Host *host) {
  if (!host->pacer.paused && server_has_commands(host->server))
    tick_if_wanted(host);
}

static Verdict control(void *context, const char *verb, const char *argument, Error *error) {
  Host *host = context;
  if (strcmp(verb, "reload") == 0)
    return reloads_take_command(host, argument, error);
  if (strcmp(verb, "pause") == 0)
    host_run_waiting_commands(host);
  Verdict verdict = pacer_control(&host->pacer, verb, argument, error);
  if (verdict == VERDICT_DONE && strcmp(verb, "speed") != 0)
    host->is_held = false;
  // Once `pause` is acknowledged, the host may fork at this tick, so it must be on disk by then.
  if (verdict == VERDICT_DONE && host->pacer.paused && !host_store_all(host, error))
    return VERDICT_REFUSED;
  if (verdict == VERDICT_DONE)
    server_set_playback(host->server, (Playback){.paused = host->pacer.paused, .speed = host->pacer.speed});
  return verdict;
}

static void ask(void *context, ClientQuestion *question) {
  Host *host = context;
  Error error;
  if (strcmp(question->what, "save") == 0) {
    saves_answer(host, question);
  } else if (question_needs_file(question) && !host->recorder) {
    error_set(&error, STATUS_BAD_INPUT, "that needs a recording, and this %s",
              host->options.server.shares_process ? "session has none" : "server runs with --no-record");
    server_answer(question, NULL, &error);
  } else if (host->recorder && !disk_is_behind(host) &&
             query_worker_wants_file(host->queries, question,
                                     tick_metrics_rerun_nanoseconds(&host->metrics, host->session))) {
    ARRAY_PUSH(host->early_questions, (EarlyQuestion){question, recorder_hurry(host->recorder)});
  } else {
    pass_to_worker(host, question, false);
  }
}

static const char *find_asset_data(void *context, const char *hash, size_t *size) {
  const Host *host = context;
  EACH(asset, host->world->assets) {
    if (strcmp(asset->hash, hash) == 0) {
      *size = asset->source->size;
      return asset->source->data;
    }
  }
  return NULL;
}

static void report_metrics(void *context, Buffer *out) {
  Host *host = context;
  tick_metrics_report(&host->metrics, host->session, host->recorder, out);
}

static const Session *session_of(void *context) {
  return ((const Host *)context)->session;
}

static CellWrites *writes_of(void *context) {
  return &((Host *)context)->session->writes.waiting;
}

static void wake(void *context) {
  pacer_wake(&((Host *)context)->pacer);
}

// A player's claim to a name is stored as the hash of their token, followed by BANNED if they are banned.
static const char CLAIM_TOPIC[] = "claim";
static const char BANNED[] = " banned";

static void keep_claim(void *context, const NameClaim *claim) {
  Host *host = context;
  if (!host->recorder)
    return;
  char value[TOKEN_HASH_LENGTH + sizeof BANNED];
  snprintf(value, sizeof value, "%s%s", claim->token_hash, claim->banned ? BANNED : "");
  recorder_remember(host->recorder, (SessionMemo){CLAIM_TOPIC, claim->name, value});
  if (claim->banned) // the ack of `ban` promises that it is stored
    recorder_flush(host->recorder, &(Error){0});
}

static const char LOADS_TOPIC[] = "loads";

void host_keep_loads(Host *host) {
  if (!host->recorder)
    return;
  char count[sizeof "4294967295"];
  snprintf(count, sizeof count, "%u", server_loads(host->server));
  recorder_remember(host->recorder, (SessionMemo){LOADS_TOPIC, "", count});
}

static void restore_memos(Host *host) {
  SessionMemos memos = recorder_memos(host->recorder);
  EACH(memo, memos) {
    if (strcmp(memo->topic, LOADS_TOPIC) == 0)
      server_restore_loads(host->server, (uint32_t)strtoul(memo->value, NULL, 10));
    if (strcmp(memo->topic, CLAIM_TOPIC) != 0)
      continue;
    char hash[TOKEN_HASH_LENGTH + 1];
    snprintf(hash, sizeof hash, "%.*s", (int)strcspn(memo->value, " "), memo->value);
    server_restore_claim(host->server, &(NameClaim){memo->name, hash, strstr(memo->value, BANNED) != NULL});
  }
}

static bool open_server(Host *host, const ServerOptions *options, Error *error) {
  Feed feed = {.context = host,
               .control = control,
               .ask = ask,
               .asset = find_asset_data,
               .metrics = report_metrics,
               .session = session_of,
               .commands_waiting = wake,
               .keep_claim = keep_claim,
               .writes = writes_of,
               .load = saves_load};
  host->server = server_open(host->loop, options, &feed, error);
  return host->server != NULL;
}

void host_set_session(Host *host, Session *session) {
  if (session != host->session) { // it is the old one under edited files, so the writes are meant for it
    session->writes = host->session->writes;
    host->session->writes = (HostWrites){0};
  }
  host->session = session;
  session->phase_ended = tick_metrics_end_phase;
  session->phase_context = &host->metrics;
  tick_metrics_begin_segment(&host->metrics);
  server_reset(host->server, session->sim->state, session->sim->tick, true);
}

// Listening comes first, so that a port in use adds no empty session to the file.
static bool begin_session(Host *host, Error *error) {
  const HostOptions *options = &host->options;
  if (!open_server(host, &options->server, error))
    return false;
  host->session = session_new(host->world, options->seed, options->threads);
  if (!options->recording_path)
    return true;
  host->recorder = recorder_begin(options->recording_path, host->session, options->log, error);
  return host->recorder != NULL;
}

// Here listening comes last, since the session's number tells where its links were kept.
static bool resume_session(Host *host, Error *error) {
  const HostOptions *options = &host->options;
  Edit edit = {host->world, options->accepts_losses};
  host->world = NULL; // recorder_resume owns it now
  Resumed resumed;
  if (!recorder_resume(options->recording_path, options->session_number, edit, options->threads, options->log,
                       &resumed, error))
    return false;
  host->world = resumed.world;
  host->session = resumed.session;
  host->recorder = resumed.recorder;
  Arena arena = {0};
  ServerOptions with_old_links = options->server;
  if (options->server.listen)
    with_old_links.secrets_path = links_path(host->recorder, &arena, error);
  bool opened = open_server(host, &with_old_links, error);
  arena_free(&arena);
  return opened;
}

void host_use_recorder(Host *host, Recorder *recorder) {
  host->recorder = recorder;
  recorder_keep(recorder, host->options.kept);
  if (host->options.server.shares_process)
    recorder_count_time(recorder, &host->metrics.ticks.nanoseconds);
  use_file(host, recorder_status(recorder).path);
  recorder_on_progress(recorder, signal_progress, &host->progress);
}

static void set_paused(Host *host, bool paused) {
  pacer_control(&host->pacer, paused ? "pause" : "resume", "", &(Error){0});
  server_set_playback(host->server, (Playback){.paused = paused, .speed = host->pacer.speed});
}

static void start_ticking(Host *host) {
  uv_async_init(host->loop, &host->progress, on_progress);
  host->progress.data = host;
  pacer_start(&host->pacer, host->loop, tick_if_wanted, host);
  if (host->options.server.shares_process)
    pacer_drive(&host->pacer);
  if (host->recorder) {
    host_use_recorder(host, host->recorder);
    restore_memos(host);
  } else {
    host->queries = query_worker_new(host->loop, "", 0); // for the questions that need no file
  }
  host_set_session(host, host->session);
  if (host->session->sim->tick < 0)
    run_tick(host);
  if (host->options.starts_paused)
    set_paused(host, true);
}

static void host_free(Host *host) {
  reloads_free(host);
  ARRAY_FREE(host->early_questions);
  session_free(host->session);
  world_free(host->world);
  free(host);
}

Host *host_open(uv_loop_t *loop, World *world, const HostOptions *options, Error *error) {
  assert(options->resumes ? options->recording_path != NULL : world != NULL);
  Host *host = NEW(Host);
  *host = (Host){.options = *options, .world = world, .loop = loop};
  if ((options->resumes ? resume_session : begin_session)(host, error)) {
    start_ticking(host);
    return host;
  }
  if (host->recorder)
    recorder_close(host->recorder, NULL, &(Error){0});
  if (host->server)
    server_shut_down(host->server);
  host_free(host);
  return NULL;
}

Server *host_server(const Host *host) {
  return host->server;
}

Tick host_tick(const Host *host) {
  return host->session->sim->tick;
}

void host_hold(Host *host) {
  host->is_held = !host->pacer.paused;
  set_paused(host, true);
}

void host_release(Host *host) {
  if (host->is_held)
    set_paused(host, false);
  host->is_held = false;
}

uint32_t host_advance(Host *host, double seconds) {
  return pacer_advance(&host->pacer, seconds);
}

bool host_wants_writes(const Host *host, double seconds) {
  return host->pacer.paused || pacer_is_due(&host->pacer, seconds);
}

void host_finish_writes(Host *host) {
  if (!host->failed && host->recorder && host->session->writes.waiting.all.count)
    run_tick(host);
}

bool host_has_failed(const Host *host) {
  return host->failed;
}

bool host_close(Host *host, Error *error) {
  host_finish_writes(host);
  host_store_all(host, error); // closing says why if this fails
  host->closing = true;
  bool closed = !host->recorder || recorder_close(host->recorder, host->session, error);
  host->recorder = NULL;
  pacer_close(&host->pacer);
  uv_close((uv_handle_t *)&host->progress, NULL);
  query_worker_close(host->queries);
  server_shut_down(host->server);
  host_free(host);
  return closed;
}
