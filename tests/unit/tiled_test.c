// The maps and ground.tsj under tests/tiled/ are as Tiled 1.8 saved them.
#include "proto/base/file.h"
#include "server/load/load.h"
#include "tests/support/test.h"

static const char WORLD[] = "world: {player: {kind: guard}}\n"
                            "kinds:\n"
                            "  tree: {fields: {wood: int}}\n"
                            "  house: {}\n"
                            "  guard: {fields: {hp: int, post: tree, skills: 'set of [ride, fence, swim]'}}\n"
                            "entities: {old_hall: {kind: house}}\n";

static Source read_sample(Arena *arena, const char *name, const char *path) {
  Buffer contents = {0};
  Error error;
  assert_true(file_read(arena_format(arena, "%s/tests/tiled/%s", TROUPE_SOURCE_DIR, name), 1 << 20, &contents,
                        &error));
  Source source = {path, arena_string(arena, contents.data), contents.size};
  buffer_free(&contents);
  return source;
}

// Loads a sample with `before` replaced, if that is not NULL.
static World *load_map(const char *name, const char *before, const char *after, Diagnostics *diagnostics) {
  Arena arena = {0};
  const char *ending = strrchr(name, '.');
  const char *yaml = arena_format(&arena, "%smap: {tiled: 'maps\\map%s'}\n", WORLD, ending);
  Source sources[] = {{"world.yaml", yaml, strlen(yaml)},
                      read_sample(&arena, name, arena_format(&arena, "maps/map%s", ending)),
                      read_sample(&arena, "ground.tsx", "maps/ground.tsx"),
                      read_sample(&arena, "ground.tsj", "maps/ground.tsj"),
                      read_sample(&arena, "guard.tx", "maps/guard.tx")};
  if (before) {
    const char *text = sources[1].data;
    const char *at = strstr(text, before);
    assert_non_null(at);
    sources[1].data = arena_format(&arena, "%.*s%s%s", (int)(at - text), text, after, at + strlen(before));
    sources[1].size = strlen(sources[1].data);
  }
  World *world = world_load_sources((Sources){sources, LENGTH_OF(sources)}, diagnostics);
  arena_free(&arena);
  return world;
}

static Value start_of(const Blueprint *blueprint, const char *field) {
  Value total = 0;
  EACH(start, blueprint->starts)
    total += strcmp(start->field->name, field) == 0 ? start->value : 0;
  return total;
}

static void draw(char picture[][9], const Blueprint *blueprint, char mark) {
  Value position = start_of(blueprint, "pos");
  if (position)
    picture[position_y(position)][position_x(position)] = mark;
}

// The corner of 8 by 5 tiles, with each entity as the first letter of its kind.
static void assert_picture(const World *world, const char *expected) {
  const Terrain *terrain = &world->schema->terrain;
  char picture[6][9] = {0};
  for (int y = 0; y < 5; y++) {
    for (int x = 0; x < 8; x++)
      picture[y][x] = terrain->walls[y * terrain->width + x] ? '#' : '.';
    picture[y][8] = '\n';
  }
  EACH(entity, world->entities)
    draw(picture, entity, *entity->kind->name);
  draw(picture, world->player, '@');
  assert_string_equal((const char *)picture, expected);
}

static void every_encoding_gives_the_same_walls(void **state) {
  (void)state;
  static const char *const NAMES[] = {"base64.tmj", "zlib.tmj", "gzip.tmj", "zstd.tmj", "infinite.tmj",
                                      "base64.tmx", "zlib.tmx", "gzip.tmx", "zstd.tmx", "infinite.tmx"};
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++) {
    Diagnostics diagnostics = {0};
    World *world = load_map(NAMES[i], NULL, NULL, &diagnostics);
    assert_int_equal(diagnostics.all.count, 1); // these samples have no objects
    assert_non_null(strstr(diagnostics.all.items[0].message, "players have no start"));
    diagnostics_free(&diagnostics);
    assert_picture(world, "###.##.t\n"
                          "#.......\n"
                          "........\n"
                          "........\n"
                          "........\n");
    world_free(world);
  }
}

static void objects_become_entities_and_walls(void **state) {
  Diagnostics diagnostics = {0};
  World *world = load_map(*state, NULL, NULL, &diagnostics);
  assert_int_equal(diagnostics.all.count, 0);
  assert_picture(world, "###.##.t\n"
                        "#@hgt...\n"
                        ".......#\n"
                        "###.#..#\n"
                        "....##.#\n");
  const Blueprint *guard = names_get(&world->entities_by_name, "sir_kay");
  const Blueprint *post = &world->entities.items[start_of(guard, "post") - 1];
  const Blueprint *hall = names_get(&world->entities_by_name, "old_hall");
  assert_string_equal(texts_get(&world->texts, start_of(guard, "title"), 0), "Sir Kay");
  assert_string_equal(texts_get(&world->texts, start_of(guard, "description"), 0), "Tall.\nSilent.");
  assert_string_equal(texts_get(&world->texts, start_of(hall, "color"), 0), "#336699");
  assert_int_equal(start_of(guard, "hp"), 20);
  assert_int_equal(start_of(guard, "skills"), 2);
  assert_string_equal(post->name, "tree_2");
  assert_int_equal(start_of(post, "wood"), 7);
  assert_int_equal(world->sources.count, 4);
  world_free(world);
}

static void faults_are_reported_at_their_places(void **state) {
  (void)state;
  static const char *const FAULTS[][4] = {
      {"zlib.tmj", "\"data\":\"eJ", "\"data\":\"eK",
       "maps/map.tmj:5:9: the data of the layer `ground` is damaged"},
      {"zstd.tmj", "\"height\":5,\n         \"id\"", "\"height\":4,\"id\"",
       "maps/map.tmj:5:9: the data of the layer"},
      {"csv.tmj", "[2, 3,", "[2,",
       "maps/map.tmj:5:9: the data of the layer `ground` is damaged, or is not 40 tiles"},
      {"csv.tmj", "\"height\":5", "\"height\":4", "maps/map.tmj:5:9: the layer `ground` does not fit"},
      {"csv.tmj", "\"height\":5", "\"height\":99999", "maps/map.tmj:1:1: a map has sides from 1 to 32768"},
      {"csv.tmj", "\"height\":5,", "\"height\":5", "maps/map.tmj:3:11: this is not valid JSON"},
      {"csv.tmj", "orthogonal", "hexagonal", "maps/map.tmj:1:1: this map is hexagonal"},
      {"csv.tmj", "ground.tsx", "../../ground.tsx",
       "cannot use `../../ground.tsx`: it is outside the world's folder"},
      {"csv.tmj", "\"offsetx\":16", "\"offsetx\":-99", "the middle of this object is off the map"},
      {"csv.tmj", "ride, fence", "ride, fense",
       "`fense` is not one of `ride`, `fence`, `swim`; did you mean `fence`?"},
      {"csv.tmj", "\"skills\"", "\"skils\"",
       "warning: `guard` has no field `skils`, so this is left out; did you mean `skills`?"},
      {"csv.tmj", "\"skills\"", "\"shader\"", "warning: `guard` has no field `shader`, so this is left out"},
      {"csv.tmj", "\"wall\"", "\"tre\"",
       "warning: there is no kind `tre`, so this is left out; did you mean `tree`?"},
      {"csv.tmj", "\"wall\"", "\" Camera Zone \"",
       "warning: there is no kind `camera_zone`, so this is left out"},
  };
  for (size_t i = 0; i < LENGTH_OF(FAULTS); i++) {
    Diagnostics diagnostics = {0};
    World *world = load_map(FAULTS[i][0], FAULTS[i][1], FAULTS[i][2], &diagnostics);
    Buffer report = {0};
    EACH(diagnostic, diagnostics.all)
      diagnostic_describe(&report, diagnostic);
    if (!strstr(buffer_string(&report), FAULTS[i][3]) || !world == !!strstr(FAULTS[i][3], "warning"))
      fail_msg("expected %s, not:\n%s", FAULTS[i][3], buffer_string(&report));
    world_free(world);
    buffer_free(&report);
    diagnostics_free(&diagnostics);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_encoding_gives_the_same_walls),
      cmocka_unit_test_prestate(objects_become_entities_and_walls, "csv.tmj"),
      cmocka_unit_test_prestate(objects_become_entities_and_walls, "csv.tmx"),
      cmocka_unit_test(faults_are_reported_at_their_places),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
