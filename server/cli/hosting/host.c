#include "server/cli/hosting/host.h"

#include "server/cli/hosting/links.h"

static void fail(Host *host) {
  host->failed = true;
  uv_stop(&host->loop);
}

static void run_tick(Host *host) {
  meter_begin_tick(&host->meter);
  CommandList commands = server_take_commands(host->server);
  Frame frame = session_tick(host->session, commands.items, commands.count);
  if (host->recorder &&
      !recorder_add(host->recorder, host->session, commands.items, commands.count, &(Error){0}))
    fail(host);
  meter_end_phase(&host->meter, (Phase)PHASE_RECORDING);
  server_publish(host->server, &frame);
  if (!host->recorder)
    server_stored(host->server, frame.tick);
  meter_end_phase(&host->meter, (Phase)PHASE_SENDING);
  meter_end_tick(&host->meter);
}

static bool disk_is_behind(const Host *host) {
  return host->recorder && recorder_is_behind(host->recorder);
}

// A slow disk stops the clock, and the recorder's progress starts it again.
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

// Points the questions and the kept links at the file that the recorder writes to.
static void use_file(Host *host, const char *path) {
  host->desk_path = path;
  host->desk = desk_new(&host->loop, path, recorder_session(host->recorder));
  links_keep(host->server, host->recorder);
}

static void follow_recorder(Host *host) {
  RecorderStatus status = recorder_status(host->recorder);
  if (status.path != host->desk_path) {
    Buffer warning = {0};
    buffer_format(&warning, RECORDING_MOVED, host->desk_path, status.path);
    server_warn(host->server, warning.data, NULL);
    buffer_free(&warning);
    desk_close(host->desk);
    use_file(host, status.path);
  }
  server_stored(host->server, status.stored);
}

static void on_progress(uv_async_t *progress) {
  Host *host = progress->data;
  follow_recorder(host);
  if (recorder_status(host->recorder).failed)
    fail(host);
  pacer_wake(&host->pacer);
}

// Waits until all ticks so far are on disk.
static bool store_all(Host *host, Error *error) {
  if (!host->recorder)
    return true;
  bool stored = recorder_flush(host->recorder, error);
  follow_recorder(host);
  return stored;
}

static Verdict control(void *context, const char *verb, const char *argument, Error *error) {
  Host *host = context;
  bool reloads = strcmp(verb, "reload") == 0;
  // What was sent before must not be left waiting, or be read under other rules.
  if ((reloads || strcmp(verb, "pause") == 0) && !host->pacer.paused && server_has_commands(host->server))
    tick_if_wanted(host);
  if (reloads)
    return host_reload(host, argument, error) && store_all(host, error) ? VERDICT_DONE : VERDICT_REFUSED;
  Verdict verdict = pacer_control(&host->pacer, verb, argument, error);
  // A host who is told that the clock stands takes its tick for stored.
  if (verdict == VERDICT_DONE && host->pacer.paused && !store_all(host, error))
    return VERDICT_REFUSED;
  if (verdict == VERDICT_DONE)
    server_set_playback(host->server, (Playback){.paused = host->pacer.paused, .speed = host->pacer.speed});
  return verdict;
}

static void ask(void *context, Question *question) {
  Host *host = context;
  const Sim *sim = host->session->sim;
  Error error;
  if (desk_needs_file(question) && !host->recorder) {
    error_set(&error, STATUS_BAD_INPUT, "that needs a recording, and this server runs with --no-record");
    server_answer(question, NULL, &error);
    return;
  }
  if (desk_needs_file(question) && !disk_is_behind(host))
    store_all(host, &error);
  desk_ask(host->desk, question, (Showing){host->world, sim->state, sim->tick, host->session});
}

static const char *find_audio(void *context, const char *hash, size_t *size) {
  const Host *host = context;
  EACH(sound, host->world->sounds) {
    if (strcmp(sound->hash, hash) == 0) {
      *size = sound->source->size;
      return sound->source->data;
    }
  }
  return NULL;
}

static void report_metrics(void *context, Buffer *out) {
  Host *host = context;
  meter_report(&host->meter, host->session, host->recorder, out);
}

static const Session *session_of(void *context) {
  return ((const Host *)context)->session;
}

static void wake(void *context) {
  pacer_wake(&((Host *)context)->pacer);
}

// A claim is kept as the token's hash, followed by this if the player is banned.
static const char CLAIM_TOPIC[] = "claim";
static const char BANNED[] = " banned";

static void keep_claim(void *context, const NameClaim *claim) {
  Host *host = context;
  if (!host->recorder)
    return;
  char value[TOKEN_HASH_LENGTH + sizeof BANNED];
  snprintf(value, sizeof value, "%s%s", claim->token_hash, claim->banned ? BANNED : "");
  recorder_remember(host->recorder, (Memo){CLAIM_TOPIC, claim->name, value});
  if (claim->banned) // `ban` is acknowledged next
    recorder_flush(host->recorder, &(Error){0});
}

static void restore_claims(Host *host) {
  Memos memos = recorder_memos(host->recorder);
  EACH(memo, memos) {
    if (strcmp(memo->topic, CLAIM_TOPIC) != 0)
      continue;
    char hash[TOKEN_HASH_LENGTH + 1];
    snprintf(hash, sizeof hash, "%.*s", (int)strcspn(memo->value, " "), memo->value);
    server_restore_claim(host->server, &(NameClaim){memo->name, hash, strstr(memo->value, BANNED) != NULL});
  }
}

Feed host_feed(Host *host) {
  return (Feed){.context = host,
                .control = control,
                .ask = ask,
                .audio = find_audio,
                .metrics = report_metrics,
                .session = session_of,
                .commands_waiting = wake,
                .keep_claim = keep_claim};
}

void host_show(Host *host, Session *session) {
  host->session = session;
  session->phase_ended = meter_end_phase;
  session->phase_context = &host->meter;
  server_reset(host->server, session->sim->state, session->sim->tick, true);
}

void host_start(Host *host) {
  uv_async_init(&host->loop, &host->progress, on_progress);
  host->progress.data = host;
  pacer_start(&host->pacer, &host->loop, tick_if_wanted, host);
  if (host->recorder) {
    use_file(host, recorder_status(host->recorder).path);
    recorder_on_progress(host->recorder, signal_progress, &host->progress);
    restore_claims(host);
  } else {
    host->desk = desk_new(&host->loop, "", 0); // for the questions that need no file
  }
  host_show(host, host->session);
  if (host->session->sim->tick < 0)
    run_tick(host);
}

bool host_stop(Host *host, Error *error) {
  store_all(host, error); // closing says why if this fails
  bool closed = !host->recorder || recorder_close(host->recorder, host->session, error);
  host->recorder = NULL;
  pacer_close(&host->pacer);
  uv_close((uv_handle_t *)&host->progress, NULL);
  desk_close(host->desk);
  return closed;
}
