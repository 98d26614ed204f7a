// The input is a map in JSON; after a form feed may come XML, as both its tileset and its template.
#include "tests/support/loading.h"

static const char WORLD[] =
    "world: {player: {kind: guard}}\n"
    "kinds:\n"
    "  tree: {fields: {wood: int}}\n"
    "  guard: {fields: {hp: int, post: tree, skills: 'set of [ride, fence]', mood: {fear: int}}}\n"
    "entities: {old_hall: {kind: tree}}\n"
    "map: {tiled: map.tmj}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *text = (const char *)data;
  const char *feed = memchr(text, '\f', size);
  size_t first = feed ? (size_t)(feed - text) : size;
  const char *xml = feed ? feed + 1 : "";
  size_t rest = feed ? size - first - 1 : 0;
  Source sources[] = {{"world.yaml", WORLD, strlen(WORLD)},
                      {"map.tmj", text, first},
                      {"ground.tsx", xml, rest},
                      {"guard.tx", xml, rest}};
  load_or_refuse(sources, LENGTH_OF(sources));
  return 0;
}
