// From the game's options to a running session.
#include <troupe/host.h>

#include "proto/base/file.h"
#include "server/embed/embedded.h"
#include "server/load/load.h"

enum { DEFAULT_FRIENDS = 64, MOST_FRIENDS = 1000000, MOST_THREADS = 256 };

static bool check_options(const TroupeHostOptions *options, Error *error) {
  const char *fault = NULL;
  if (options->world && options->files)
    fault = "give either `world` or `files`, not both";
  else if (!options->world && !options->files && !options->resume)
    fault = "which world? Give `world`, `files` or `resume`";
  else if (!options->recording && (options->resume || options->keep_seconds))
    fault = "`resume` and `keep_seconds` need a `recording`";
  else if (!options->certificate != !options->private_key)
    fault = "`certificate` and `private_key` go together";
  else if (options->threads > MOST_THREADS || options->max_clients > MOST_FRIENDS ||
           options->file_count > UINT32_MAX)
    fault = "`threads` is at most 256, `max_clients` 1000000 and `file_count` 4294967295";
  return !fault || error_set(error, STATUS_BAD_INPUT, "%s", fault);
}

static World *load_files(const TroupeHostOptions *options, Diagnostics *diagnostics) {
  Source *sources = NEW_ARRAY(Source, options->file_count);
  for (size_t i = 0; i < options->file_count; i++)
    sources[i] = (Source){options->files[i].path, options->files[i].data, options->files[i].size};
  World *world = world_load_files((Sources){sources, (uint32_t)options->file_count}, diagnostics);
  free(sources);
  return world;
}

static World *load_world(const TroupeHostOptions *options, Error *error) {
  Diagnostics diagnostics = {0};
  World *world =
      options->world ? world_load(options->world, &diagnostics) : load_files(options, &diagnostics);
  Buffer errors = {0};
  diagnostics_describe_errors(&errors, &diagnostics);
  const char *text = buffer_string(&errors);
  size_t first = strcspn(text, "\n");
  log_write(text);
  if (!world)
    error_set(error, STATUS_BAD_INPUT, "%.*s%s", (int)first, text,
              first + 1 < errors.size ? "; the log has the other errors" : "");
  buffer_free(&errors);
  diagnostics_free(&diagnostics);
  return world;
}

static const char *kept(Embedded *embedded, const char *string) {
  return string ? arena_string(&embedded->arena, string) : NULL;
}

// A game gives the same options on its first run, when there is no recording yet.
static bool resumes(const TroupeHostOptions *given) {
  bool can_begin = given->recording && (given->world || given->files);
  return given->resume && !(can_begin && file_status(given->recording).failure == UV_ENOENT);
}

static HostOptions host_options(Embedded *embedded, const TroupeHostOptions *given) {
  uint32_t random = 0;
  uv_random(NULL, NULL, &random, sizeof random, 0, NULL);
  return (HostOptions){
      .world_path = kept(embedded, given->world),
      .recording_path = kept(embedded, given->recording),
      .kept = value_saturate((int64_t)given->keep_seconds * TICKS_PER_SECOND),
      .threads = GREATER(given->threads, 1),
      .seed = given->seed ? given->seed : random,
      .resumes = resumes(given),
      .accepts_losses = given->accept_losses,
      .starts_paused = given->paused,
      .server = {.listen = kept(embedded, given->listen),
                 .public_name = kept(embedded, given->public_name),
                 .certificate = kept(embedded, given->certificate),
                 .private_key = kept(embedded, given->private_key),
                 .max_clients = given->max_clients ? given->max_clients : DEFAULT_FRIENDS,
                 .shares_process = true},
      .log = log_write,
  };
}

static bool start_session(Embedded *embedded, const TroupeHostOptions *given, Error *error) {
  HostOptions options = host_options(embedded, given);
  World *world = NULL;
  if (!check_options(given, error) || ((given->world || given->files) && !(world = load_world(given, error))))
    return false;
  int failure = uv_loop_init(&embedded->loop);
  if (failure) {
    world_free(world);
    return error_set(error, STATUS_FAILED, "cannot make an event loop: %s", uv_strerror(failure));
  }
  embedded->host = host_open(&embedded->loop, world, &options, error);
  if (embedded->listens)
    pipe_signal_restore_handler(&embedded->pipe_signal);
  if (!embedded->host)
    uv_loop_close(&embedded->loop);
  return embedded->host != NULL;
}

TroupeClient *troupe_host(const TroupeHostOptions *options) {
  TroupeClient *client = client_new();
  GUARD(client, client);
  client->status.role = TROUPE_HOST;
  Embedded *embedded = embedded_new(client, options->listen != NULL);
  Error error;
  embedded_enter(embedded);
  bool started =
      client_configure(client,
                       &(TroupeOptions){.language = options->language, .events_only = options->events_only},
                       &error) &&
      start_session(embedded, options, &error);
  embedded_leave(embedded);
  if (started)
    embedded->local.methods->join(&embedded->local, client);
  else
    client_end(client, error.status == STATUS_BAD_INPUT, error.message);
  return client;
}

const char *troupe_link(TroupeClient *host, TroupeRole role, bool for_browser) {
  GUARD(host, "");
  const Embedded *embedded = (const Embedded *)host->transport.local;
  if (!embedded || !embedded->host || !embedded->listens || host != embedded->owner)
    return "";
  ServerLink link = server_link(host_server(embedded->host), client_wire_role(role));
  buffer_truncate(&host->title, 0);
  (for_browser ? link_format_for_browser : link_format)(&host->title, &link);
  return arena_string(&host->scratch, host->title.data);
}
