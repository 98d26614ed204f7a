// The input is an XLIFF file.
#include "tests/support/loading.h"

static const char WORLD[] =
    "world: {player: {kind: guest}}\n"
    "kinds: {guest: {fields: {coins: int, motto: text, posture: [standing, seated]}}}\n"
    "entities: {regular: {kind: guest, count: 2, aliases: [old hand]}}\n"
    "actions:\n"
    "  pay: {by: guest, with: {to: guest}, verbs: [pay $to], tell: $self pays $to.}\n"
    "rules: {swear: {for: guest, when: coins = 0, effects: 'motto = \"Onward, $self\"'}}\n"
    "dialogue:\n"
    "  boast:\n"
    "    for: guest\n"
    "    when: coins = 0\n"
    "    lines: [I have $coins coins., {text: [Yes., I am $posture.]}]\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source sources[] = {{"world.yaml", WORLD, strlen(WORLD)}, {"de.xlf", (const char *)data, size}};
  load_or_refuse(sources, LENGTH_OF(sources));
  return 0;
}
