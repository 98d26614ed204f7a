#include "tests/support/worlds.h"

#include <stdio.h>

#include "server/load/load.h"

World *world_from_text(const char *yaml) {
  return world_from_texts(yaml, NULL);
}

World *world_from_texts(const char *yaml, const char *yarn) {
  Source sources[] = {{"world.yaml", yaml, strlen(yaml)}, {"story.yarn", yarn, yarn ? strlen(yarn) : 0}};
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources, yarn ? 2 : 1}, &diagnostics);
  if (!world) {
    Buffer report = {0};
    EACH(diagnostic, diagnostics.all)
      diagnostic_describe(&report, diagnostic);
    fprintf(stderr, "%s\n%s", yaml, buffer_string(&report));
    _Exit(STATUS_BAD_INPUT);
  }
  diagnostics_free(&diagnostics);
  return world;
}

World *sample_world(const char *name) {
  char path[1024];
  snprintf(path, sizeof path, "%s/worlds/%s", TROUPE_SOURCE_DIR, name);
  Error error;
  World *world = world_open(path, &error);
  if (!world)
    _Exit((int)error_print(&error));
  return world;
}

Frame session_command(Session *session, const char *who, const char *text) {
  return session_tick(session, &(Command){.who = who, .text = text, .trusted = true}, 1);
}

void session_run(Session *session, Tick ticks) {
  for (Tick tick = 0; tick < ticks; tick++)
    session_tick(session, NULL, 0);
}

bool session_holds(const Session *session, const char *condition) {
  Error error;
  bool holds = session_expect(session, "host", condition, &error);
  if (!holds && error.status != STATUS_NO)
    _Exit((int)error_print(&error));
  return holds;
}
