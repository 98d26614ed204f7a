#include "tests/support/loading.h"

#include "tests/support/worlds.h"

// Larger ones only make each input slow.
static bool is_small(const World *world) {
  int64_t entities = world->entities.count;
  EACH(scatter, world->scatters)
    entities += scatter->count;
  return entities < 1000 && world->schema->terrain.width * world->schema->terrain.height < 10000;
}

void load_or_refuse(const Source *sources, uint32_t count) {
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources, count}, &diagnostics);
  Buffer report = {0};
  bool refused = false;
  EACH(diagnostic, diagnostics.all) {
    diagnostic_describe(&report, diagnostic);
    refused |= diagnostic->is_error;
  }
  if (refused == (world != NULL))
    abort();
  if (world && is_small(world)) {
    Session *session = session_new(world, 1, 1);
    session_command(session, "ann", "join");
    session_command(session, "ann", "look");
    session_run(session, 3);
    session_free(session);
  }
  world_free(world);
  buffer_free(&report);
  diagnostics_free(&diagnostics);
}
