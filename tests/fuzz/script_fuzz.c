// Reads a script, and plays its first lines in a world with a map, so that commands are fuzzed too.
#include "server/cli/script.h"
#include "tests/support/worlds.h"

enum { MOST_LINES = 12 };

static const char WORLD[] =
    "world: {player: {kind: person, pos: [1, 1]}}\n"
    "map: {size: [6, 6]}\n"
    "kinds: {person: {speed: 20, fields: {n: int, pose: [up, down], likes: set of item, nick: text}}, item: "
    "{}}\n"
    "entities: {bob: {kind: person, pos: [2, 2]}, item: {kind: item, count: 3, pos: [3, 3]}}\n"
    "actions:\n"
    "  give: {by: person, with: {it: item, to: person, n: 1..3}, effects: it.at = to, verbs: [give $n $it to "
    "$to, give]}\n"
    "  pose: {by: person, with: {way: [up, down]}, effects: pose = way, verbs: [get $way], tell: $self is "
    "$way.}\n"
    "dialogue: {hello: {for: person, on: talk, lines: [Hi], choices: {a: {text: A}}}}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  CommandScript script = {0};
  Error error;
  if (script_parse(&script, "script", (const char *)data, size, &error) && script.lines.count) {
    World *world = world_from_text(WORLD);
    Session *session = session_new(world, 1, 1);
    for (uint32_t i = 0; i < LESSER(script.lines.count, MOST_LINES); i++) {
      session_tick(session, &script.lines.items[i].command, 1);
      session_run(session, 2);
    }
    session_free(session);
    world_free(world);
  }
  script_free(&script);
  return 0;
}
