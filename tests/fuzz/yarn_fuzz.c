// The input is a *.yarn file. If it loads, its node `Start` is played, with an edit in the middle.
#include "server/session/reload.h"
#include "tests/support/loading.h"
#include "tests/support/worlds.h"

static const char WORLD[] =
    "world: {languages: [en, de], player: {kind: guest, at: hall}, fields: {day: int}}\n"
    "kinds:\n"
    "  room: {}\n"
    "  guest: {fields: {coins: int, mood: [calm, cross]}, derived: {rich: coins > 9}}\n"
    "entities: {hall: {kind: room}, penny: {kind: guest, at: hall}}\n"
    "functions: {twice: {with: {n: int}, is: n * 2}}\n";

static World *load_quietly(const Source *sources, uint32_t count) {
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources, count}, &diagnostics);
  diagnostics_free(&diagnostics);
  return world;
}

static void play_on(Session *session) {
  static const char *const COMMANDS[] = {"next", "1",    "next", "talk to penny", "next", "2",
                                         "bye",  "next", "1"};
  for (size_t i = 0; i < LENGTH_OF(COMMANDS); i++)
    session_command(session, "ann", COMMANDS[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source sources[] = {{"world.yaml", WORLD, strlen(WORLD)}, {"a.yarn", (const char *)data, size}};
  load_or_refuse(sources, LENGTH_OF(sources));
  World *world = load_quietly(sources, LENGTH_OF(sources));
  if (!world)
    return 0;
  Session *session = session_new(world, 1, 1);
  session_command(session, "ann", "join");
  session_command(session, "host", "play Start ann");
  play_on(session);
  Buffer losses = {0};
  World *edited = load_quietly(sources, LENGTH_OF(sources));
  Session *reloaded = session_reload(session, NULL, edited, false, &losses, &(Error){0});
  if (!reloaded)
    abort();
  play_on(reloaded);
  buffer_free(&losses);
  session_free(reloaded);
  session_free(session);
  world_free(edited);
  world_free(world);
  return 0;
}
