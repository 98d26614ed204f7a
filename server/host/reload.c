// Carries a live session over to its world's edited files.
#include <strings.h>

#include "server/agents/agents.h"
#include "server/host/internal.h"
#include "server/load/load.h"
#include "server/session/reload.h"

// Writes to the log and warns the clients. The details quote the world's files, so only clients with the
// host's key get them.
static void report(Host *host, const char *headline, const Buffer *details) {
  Buffer text = {0};
  buffer_format(&text, "%s\n%s", headline, buffer_string(details));
  fputs(text.data, host->options.log);
  buffer_truncate(&text, text.size - 1);
  server_warn(host->server, text.data, headline);
  buffer_free(&text);
}

static World *load_again(Host *host, Error *error) {
  Diagnostics diagnostics = {0};
  World *world = world_load(host->options.world_path, &diagnostics);
  Buffer errors = {0};
  EACH(diagnostic, diagnostics.all)
    if (diagnostic->is_error)
      diagnostic_describe(&errors, diagnostic);
  if (!world) {
    report(host, "The world has errors, so it was not reloaded.", &errors);
    error_set(error, STATUS_BAD_INPUT, "%.*s", (int)strcspn(buffer_string(&errors), "\n"),
              buffer_string(&errors));
  }
  buffer_free(&errors);
  diagnostics_free(&diagnostics);
  return world;
}

static void switch_session(Host *host, World *world, Session *session, const Buffer *losses) {
  Session *old_session = host->session;
  World *old_world = host->world;
  host->metrics.earlier_plans += agents_counts(old_session->sim->agents).plans;
  recorder_reloaded(host->recorder, session, buffer_string(losses));
  host->world = world;
  host_set_session(host, session);
  session_free(old_session);
  world_free(old_world);
  pacer_wake(&host->pacer);
  if (host->options.reloaded)
    host->options.reloaded(host->options.context, session->sim->tick);
}

#define WAYS_ON "Mark what was renamed with `was: OLD_NAME`, or go on without that data with `reload accept`."

static void report_refusal(Host *host, Buffer *details, Error *error) {
  if (error->status != STATUS_NO) {
    buffer_format(details, "%s\n", error->message);
    report(host, "The edited world cannot take this session, so it was not reloaded.", details);
    return;
  }
  const char *first = buffer_string(details);
  size_t length = strcspn(first, "\n");
  error_set(error, STATUS_BAD_INPUT, "The edit would lose played data: %.*s%s. " WAYS_ON, (int)length, first,
            length + 1 < details->size ? "; the warning lists the rest" : "");
  buffer_add(details, WAYS_ON "\n");
  report(host, "The edit would lose played data, so the world was not reloaded.", details);
}

bool host_reload(Host *host, const char *argument, Error *error) {
  if (*argument && strcasecmp(argument, "accept") != 0)
    return error_set(error, STATUS_BAD_INPUT, "Write `reload`, or `reload accept`.");
  if (!host->options.world_path)
    return error_set(error, STATUS_BAD_INPUT,
                     "The world came from the recording; resume with WORLD to reload it.");
  World *world = load_again(host, error);
  if (!world)
    return false;
  if (worlds_are_same(world, host->world)) {
    world_free(world);
    return true;
  }
  Buffer details = {0};
  Session *session = session_reload(host->session, world, *argument != 0, &details, error);
  if (session) {
    if (details.size)
      report(host, "The world is reloaded, but not everything carries over.", &details);
    switch_session(host, world, session, &details);
  } else {
    report_refusal(host, &details, error);
    world_free(world);
  }
  buffer_free(&details);
  return session != NULL;
}
