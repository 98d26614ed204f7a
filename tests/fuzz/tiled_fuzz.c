// The input is a map, in XML if it starts with `<` and else in JSON. After a form feed may come XML, as both
// its tileset and its template, and after another its project.
#include "server/world/lexer.h"
#include "tests/support/loading.h"

#define WORLD(map)                                                                                \
  "world: {player: {kind: guard}}\n"                                                              \
  "kinds:\n"                                                                                      \
  "  tree: {fields: {wood: int}}\n"                                                               \
  "  guard: {fields: {hp: int, post: tree, skills: 'set of [ride, fence]', mood: {fear: int}}}\n" \
  "entities: {old_hall: {kind: tree}}\n"                                                          \
  "map: {tiled: " map "}\n"

// Takes what stands before the next form feed.
static Source take_part(const char *path, Span *rest) {
  const char *start = rest->start;
  const char *feed = memchr(start, '\f', (size_t)(rest->end - start));
  rest->start = feed ? feed + 1 : rest->end;
  return (Source){path, start, (size_t)((feed ? feed : rest->end) - start)};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Span rest = {(const char *)data, (const char *)data + size};
  bool is_xml = size && *data == '<';
  const char *world = is_xml ? WORLD("map.tmx") : WORLD("map.tmj");
  Source map = take_part(is_xml ? "map.tmx" : "map.tmj", &rest);
  Source tileset = take_part("ground.tsx", &rest);
  Source project = take_part("game.tiled-project", &rest);
  Source sources[] = {
      {"world.yaml", world, strlen(world)}, map, tileset, {"guard.tx", tileset.data, tileset.size}, project};
  load_or_refuse(sources, LENGTH_OF(sources) - (project.size == 0));
  return 0;
}
