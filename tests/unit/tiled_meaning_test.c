// What the layers, objects and properties of a map become. The maps are 6 by 4 tiles of 16 pixels.
#include "server/load/load.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static const char KINDS[] = "kinds:\n"
                            "  house: {}\n"
                            "  door: {}\n"
                            "  guard:\n"
                            "    fields:\n"
                            "      hp: {type: int, start: 5}\n"
                            "      heading: [south, north, north_east]\n"
                            "      skills: set of [ride, fence, swim]\n"
                            "      home: house\n"
                            "      job: {post: house, wage: int, shift: {heading: [south, north]}}\n"
                            "entities: {door1: {kind: door}, kay: {kind: guard, hp: 50, job: {wage: 1}}}\n";

static const char PROJECT[] =
    "{\"propertyTypes\": ["
    "{\"name\": \"Guard\", \"type\": \"class\", \"useAs\": [\"object\", \"tile\"], \"members\": ["
    "  {\"name\": \"hp\", \"type\": \"int\", \"value\": 30},"
    "  {\"name\": \"image\", \"type\": \"file\", \"value\": \"\"},"
    "  {\"name\": \"job\", \"type\": \"class\", \"propertyType\": \"Job\", \"value\": {\"wage\": 8}}]},"
    "{\"name\": \"Job\", \"type\": \"class\", \"useAs\": [\"property\"], \"members\": ["
    "  {\"name\": \"wage\", \"type\": \"int\", \"value\": 7},"
    "  {\"name\": \"shift\", \"type\": \"class\", \"propertyType\": \"Shift\", \"value\": {}}]},"
    "{\"name\": \"Shift\", \"type\": \"class\", \"members\": ["
    "  {\"name\": \"heading\", \"type\": \"int\", \"propertyType\": \"Heading\", \"value\": 1}]},"
    "{\"name\": \"Heading\", \"type\": \"enum\", \"storageType\": \"int\", \"values\": [\"South\", "
    "\"North\"]},"
    "{\"name\": \"Skills\", \"type\": \"enum\", \"storageType\": \"int\", \"valuesAsFlags\": true,"
    "  \"values\": [\"Ride\", \"Fence\", \"Swim\"]},"
    "{\"name\": \"Rock\", \"type\": \"class\", \"useAs\": [\"object\", \"layer\"], \"members\": ["
    "  {\"name\": \"solid\", \"type\": \"bool\", \"value\": true}]}]}";

#define TOP_ROW "<data encoding='csv'>1,1,1,1,1,1, 0,0,0,0,0,0, 0,0,0,0,0,0, 0,0,0,0,0,0</data>"
#define LAYER(attributes, inside) "<layer width='6' height='4' " attributes ">" inside TOP_ROW "</layer>"
#define OBJECTS(name, inside) "<objectgroup name='" name "'>" inside "</objectgroup>"
#define PROPERTIES(inside) "<properties>" inside "</properties>"
#define TILESET(inside) "<tileset firstgid='1' tilewidth='16' tileheight='16'>" inside "</tileset>"
#define SHAPE(box) TILESET("<tile id='0'><objectgroup><object " box "/></objectgroup></tile>")

static const char TOP_WALL[] = "###### ...... ...... ......";
static const char NO_WALL[] = "...... ...... ...... ......";

// One map at a time.
typedef struct Bench {
  Arena arena;
  const char *map_keys;   // more of the YAML's
  const char *attributes; // more of the map's
  bool has_project;
  World *world;
  Buffer report;
} Bench;

static int open_bench(void **state) {
  Bench *bench = *state = NEW(Bench);
  bench->map_keys = bench->attributes = "";
  return 0;
}

static int close_bench(void **state) {
  Bench *bench = *state;
  world_free(bench->world);
  buffer_free(&bench->report);
  arena_free(&bench->arena);
  free(bench);
  return 0;
}

static void load_file(Bench *bench, const char *name, const char *text) {
  const char *yaml = arena_format(&bench->arena, "%smap: {tiled: %s, %s}\n", KINDS, name, bench->map_keys);
  Source sources[] = {{"world.yaml", yaml, strlen(yaml)},
                      {name, text, strlen(text)},
                      {"game.tiled-project", PROJECT, strlen(PROJECT)}};
  Diagnostics diagnostics = {0};
  world_free(bench->world);
  bench->world = world_load_sources((Sources){sources, 2 + bench->has_project}, &diagnostics);
  buffer_truncate(&bench->report, 0);
  EACH(diagnostic, diagnostics.all)
    diagnostic_describe(&bench->report, diagnostic);
  diagnostics_free(&diagnostics);
}

static void load(Bench *bench, const char *inside) {
  load_file(bench, "maps/m.tmx",
            arena_format(&bench->arena,
                         "<map width='6' height='4' tilewidth='16' tileheight='16' %s>%s</map>",
                         bench->attributes, inside));
}

static const Terrain *terrain_of(const Bench *bench) {
  if (!bench->world)
    fail_msg("%s", buffer_string(&bench->report));
  return &bench->world->schema->terrain;
}

static bool is_wall(const Terrain *terrain, int x, int y) {
  return terrain->walls && terrain->walls[y * terrain->width + x];
}

// `expected` has a space between rows.
static void assert_walls(Bench *bench, const char *inside, const char *expected) {
  load(bench, inside);
  const Terrain *terrain = terrain_of(bench);
  const char *picture = "";
  for (int y = 0; y < terrain->height; y++)
    for (int x = 0; x < terrain->width; x++)
      picture = arena_format(&bench->arena, "%s%s%s", picture, y && !x ? " " : "",
                             is_wall(terrain, x, y) ? "#" : ".");
  if (strcmp(picture, expected) != 0)
    fail_msg("%s gives\n%s, not\n%s", inside, picture, expected);
}

static void assert_reported(const Bench *bench, const char *part) {
  if (!strstr(buffer_string(&bench->report), part))
    fail_msg("expected %s in:\n%s", part, buffer_string(&bench->report));
}

// The first values that the entity has of its own for a field, with a space between them.
static void assert_start(Bench *bench, const char *name, const char *field, const char *expected) {
  terrain_of(bench);
  const World *world = bench->world;
  const Blueprint *entity = names_get(&world->entities_by_name, name);
  assert_non_null(entity);
  const char *shown = "";
  EACH(start, entity->starts) {
    if (strcmp(start->field->name, field) != 0)
      continue;
    bool is_set = start->field->shape == SHAPE_SET;
    ValueType type = is_set ? start->field->key.base : start->field->type.base;
    Value value = is_set ? start->key : start->value;
    const char *text = arena_format(&bench->arena, "%d", value);
    if (type == TYPE_WORD)
      text = world->schema->words.items[value];
    else if (type == TYPE_TEXT)
      text = texts_get(&world->texts, value, 0);
    else if (type == TYPE_ENTITY && value)
      text = world->entities.items[value - 1].name;
    else if (type == TYPE_POSITION)
      text = arena_format(&bench->arena, "%d,%d", position_x(value), position_y(value));
    shown = arena_format(&bench->arena, "%s%s%s", shown, *shown ? " " : "", text);
  }
  assert_string_equal(shown, expected);
}

static void layers_are_walls_by_their_usual_names(void **state) {
  static const char *const WALLS[] = {"house-collisions", "Walls 2",        "CastleWalls", "Walls level 3",
                                      "collision_water",  "COLLISIONLAYER", "Colliders",   "Obstacles",
                                      "blocked",          "Non-walkable",   "Kollision",   "wall_tiles",
                                      "Barriers",         "NoWalk",         "nowalk",      "Hitboxes"};
  static const char *const OTHERS[] = {"Wall torches", "wallpaper",    "no collision",
                                       "Above walls",  "solid colour", "walkable",
                                       "Coliseum",     "Walk",         ""};
  Bench *bench = *state;
  for (size_t i = 0; i < LENGTH_OF(WALLS); i++) {
    assert_walls(bench, arena_format(&bench->arena, LAYER("name='%s'", ""), WALLS[i]), TOP_WALL);
    assert_int_equal(bench->report.size, 0);
  }
  for (size_t i = 0; i < LENGTH_OF(OTHERS); i++) {
    assert_walls(bench, arena_format(&bench->arena, LAYER("name='%s'", ""), OTHERS[i]), NO_WALL);
    assert_reported(bench, "world.yaml:12:14: warning: this map has no walls. Call their layer `walls`");
  }
  assert_walls(bench, "<group name='Collision'><group>" LAYER("", "") "</group></group>", TOP_WALL);
  assert_walls(bench, LAYER("class='Collider'", ""), TOP_WALL);
  assert_walls(bench, LAYER("name='walls'", PROPERTIES("<property name='solid' value='false'/>")), NO_WALL);
}

static void tiles_are_walls_by_their_usual_properties(void **state) {
  static const char *const CASES[][3] = {
      {"collide", "true", TOP_WALL},   {"ge_collide", "true", TOP_WALL},   {"isSolid", "1", TOP_WALL},
      {"walkable", "false", TOP_WALL}, {"ge_collide_up", "true", NO_WALL}, {"collides", "false", NO_WALL},
      {"walkable", "true", NO_WALL},   {"no_collision", "true", NO_WALL},  {"wall", "brick", NO_WALL},
      {"on_collide", "1", NO_WALL},    {"passable", "false", TOP_WALL}};
  Bench *bench = *state;
  for (size_t i = 0; i < LENGTH_OF(CASES); i++)
    assert_walls(bench,
                 arena_format(&bench->arena,
                              TILESET("<tile id='0'>" PROPERTIES(
                                  "<property name='%s' value='%s'/>") "</tile>") LAYER("", ""),
                              CASES[i][0], CASES[i][1]),
                 CASES[i][2]);
}

static void the_world_can_name_what_marks_walls(void **state) {
  Bench *bench = *state;
  const char *map = TILESET("<tile id='7'>" PROPERTIES("<property name='deep' value='true'/>") "</tile>")
      LAYER("name='Garden Fences'", "") LAYER("name='walls' offsety='16'", "")
          LAYER("offsety='32'", PROPERTIES("<property name='wet' type='bool' value='true'/>"))
              OBJECTS("", "<object type='Hedge' y='48' width='32' height='16'/>");
  bench->map_keys = "walls: [garden_fences, Wet, Hedge, deep]";
  assert_walls(bench, map, "###### ...... ###### ##....");
  assert_int_equal(bench->report.size, 0);
  bench->map_keys = "walls: []";
  assert_walls(bench, LAYER("name='walls'", ""), NO_WALL);
  assert_int_equal(bench->report.size, 0);
  bench->map_keys = "walls: Garden Fenses";
  load(bench, map);
  assert_null(bench->world);
  assert_reported(bench, "no layer, class or property `Garden Fenses`; did you mean `Garden Fences`?");
}

static void an_offset_moves_tiles_as_it_does_objects(void **state) {
  Bench *bench = *state;
  assert_walls(bench,
               "<group offsety='20'>" LAYER("name='walls' offsetx='-23' offsety='12'", "")
                   OBJECTS("", "<object type='guard' x='8' y='20'/>") "</group>",
               "...... ...... #####. ......");
  assert_start(bench, "guard_1", "pos", "0,2");
  load(bench, TILESET("<tile id='0' type='house'/>") LAYER("offsety='16'", ""));
  assert_start(bench, "house_6", "pos", "5,1");
  load(bench, TILESET("<tile id='0' type='house'/>") LAYER("name='town' offsetx='16'", ""));
  assert_reported(bench, "the offset of the layer `town` moves a `house` off the map");
}

static void a_line_is_a_wall_along_it(void **state) {
  static const char *const CASES[][2] = {{"8,8 88,8", TOP_WALL},
                                         {"0,16 32,16", "...... ##.... ...... ......"},
                                         {"80,16 48,16", "...... ...##. ...... ......"},
                                         {"8,8 40,40 40,99", "##.... .##... ..#... ..#..."},
                                         {"48,32 16,32 16,0 48,0 48,32", ".###.. .#.#.. .###.. ......"}};
  Bench *bench = *state;
  for (size_t i = 0; i < LENGTH_OF(CASES); i++)
    assert_walls(bench,
                 arena_format(&bench->arena,
                              OBJECTS("collisions", "<object><polyline points='%s'/></object>"), CASES[i][0]),
                 CASES[i][1]);
}

// The ends have fractions, so that no line passes just through a corner.
static void a_line_has_the_tiles_of_all_its_points_and_no_more(void **state) {
  enum { SAMPLES = 20000 };
  Bench *bench = *state;
  Random random = {1};
  for (int round = 0; round < 50; round++) {
    double ends[4];
    for (int i = 0; i < 4; i++)
      ends[i] = random_below(&random, i % 2 ? 64 : 96) + 0.1 + 0.17 * i * i / 2;
    char expected[sizeof NO_WALL];
    memcpy(expected, NO_WALL, sizeof expected);
    for (int i = 0; i <= SAMPLES; i++) {
      int x = (int)((ends[0] + (ends[2] - ends[0]) * i / SAMPLES) / 16);
      int y = (int)((ends[1] + (ends[3] - ends[1]) * i / SAMPLES) / 16);
      expected[y * 7 + x] = '#';
    }
    assert_walls(bench,
                 arena_format(&bench->arena,
                              OBJECTS("walls", "<object><polyline points='%g,%g %g,%g'/></object>"), ends[0],
                              ends[1], ends[2], ends[3]),
                 expected);
  }
}

static void a_tile_object_blocks_where_its_collision_shapes_are(void **state) {
  Bench *bench = *state;
  assert_walls(bench, SHAPE("width='16' height='16'") OBJECTS("", "<object gid='1' x='16' y='32'/>"),
               "...... .#.... ...... ......");
  assert_walls(bench,
               SHAPE("x='7' y='14' width='1' height='1'")
                   OBJECTS("", "<object name='oak' gid='1' y='48' width='48' height='48'/>"),
               "...... ...... .#.... ......");
  assert_walls(bench,
               SHAPE("y='8' width='8' height='8'")
                   OBJECTS("", "<object gid='2147483649' y='64' width='64' height='64'/>"),
               "...... ...... ..##.. ..##..");
}

static void an_object_is_a_wall_by_its_class_or_else_its_name(void **state) {
  Bench *bench = *state;
  bench->has_project = true;
  assert_walls(bench,
               OBJECTS("", "<object type='collision' width='16' height='16'/>"
                           "<object name='North wall' x='32' width='16' height='16'/>"
                           "<object name='wall' type='event' x='48' width='16' height='16'/>"
                           "<object type='Rock' x='64' width='16' height='16'/>"),
               "#.#.#. ...... ...... ......");
  assert_walls(bench, LAYER("class='Rock'", ""), TOP_WALL);
}

static void a_polygon_stands_on_its_middle(void **state) {
  Bench *bench = *state;
  load(bench, OBJECTS("", "<object type='house' x='80' y='0'><polygon points='0,0 -80,0 -80,48'/></object>"));
  assert_start(bench, "house_1", "pos", "2,1");
}

static void an_infinite_map_takes_in_its_entities(void **state) {
  Bench *bench = *state;
  bench->attributes = "infinite='1'";
  assert_walls(bench,
               "<layer name='empty'><data encoding='csv'/></layer>"
               "<layer name='walls'><data><chunk width='2' height='1'><tile/><tile "
               "gid='1'/></chunk></data></layer>" OBJECTS(
                   "", "<object type='house' x='-8' y='70'/><object name='camera' x='-900' y='900'/>"),
               "..#.... ....... ....... ....... .......");
  assert_start(bench, "house_1", "pos", "0,4");
}

static void names_that_are_near_known_ones_are_only_warned_of(void **state) {
  Bench *bench = *state;
  bench->map_keys = "walls: []";
  load(bench, OBJECTS("", "\n<object type='ball'/>\n<object name='door1'/><object name='door2'/>\n"
                          "<object name='Player1'/>\n<object type='horse'/>"));
  assert_non_null(bench->world);
  assert_string_equal(
      buffer_string(&bench->report),
      "maps/m.tmx:2:1: warning: there is no kind `ball`, so this is left out\n"
      "maps/m.tmx:3:23: warning: there is no entity `door2`, so this is left out\n"
      "maps/m.tmx:4:1: warning: there is no entity `Player1`, so this is left out\n"
      "maps/m.tmx:5:1: warning: there is no kind `horse`, so this is left out; did you mean `house`?\n");
}

static void values_are_respelled_and_references_resolved(void **state) {
  Bench *bench = *state;
  load(bench,
       OBJECTS(
           "",
           "<object type='Guard'>" PROPERTIES(
               "<property name='Heading' value='NorthEast'/><property name='home' value='Old Hall'/>"
               "<property name='skills' type='list'><item value='Swim'/><item value='ride'/></property>"
               "<property name='title'>Sir\nBors</property>") "</object>"
                                                              "<object name='Kay'>" PROPERTIES(
                                                                  "<property name='home' type='object' "
                                                                  "value='9'/>") "</object>"
                                                                                 "<object id='9' name='Old "
                                                                                 "Hall' type='house'/>"));
  assert_start(bench, "guard_1", "heading", "north_east");
  assert_start(bench, "guard_1", "home", "old_hall");
  assert_start(bench, "guard_1", "skills", "swim ride");
  assert_start(bench, "guard_1", "title", "Sir\nBors");
  assert_start(bench, "kay", "home", "old_hall");
}

static void a_member_of_a_class_refers_to_an_object_in_json_too(void **state) {
  Bench *bench = *state;
  load_file(
      bench, "m.tmj",
      "{\"width\": 6, \"height\": 4, \"tilewidth\": 16, \"tileheight\": 16, \"layers\": [{\"objects\": ["
      "{\"type\": \"guard\", \"properties\": [{\"name\": \"job\", \"type\": \"class\", \"value\": {\"post\": "
      "2}}]},"
      "{\"id\": 2, \"type\": \"house\"}]}]}");
  assert_start(bench, "guard_1", "job.post", "house_1");
}

static void the_project_gives_defaults_and_the_names_of_enums(void **state) {
  Bench *bench = *state;
  bench->has_project = true;
  load(bench,
       TILESET("<tile id='0' type='Guard'/>") OBJECTS(
           "", "<object name='a' type='Guard'/><object name='kay' type='Guard'/><object id='4' type='house'/>"
               "<object name='b' type='Guard'>" PROPERTIES(
                   "<property name='hp' type='int' value='2'/>"
                   "<property name='skills' type='int' propertytype='Skills' value='5'/>"
                   "<property name='job' type='class' propertytype='Job'>" PROPERTIES(
                       "<property name='post' type='object' value='4'/>") "</property>") "</object>")
           LAYER("", ""));
  static const char *const EXPECTED[][3] = {
      {"a", "hp", "30"},      {"a", "job.wage", "8"},       {"a", "job.shift.heading", "north"},
      {"a", IMAGE_FIELD, ""}, {"guard_6", "hp", "30"},      {"b", "hp", "2"},
      {"b", "job.wage", "7"}, {"b", "job.post", "house_1"}, {"b", "skills", "ride swim"},
      {"kay", "hp", "50"},    {"kay", "job.wage", "1"}};
  for (size_t i = 0; i < LENGTH_OF(EXPECTED); i++)
    assert_start(bench, EXPECTED[i][0], EXPECTED[i][1], EXPECTED[i][2]);
  assert_string_equal(ARRAY_LAST(bench->world->sources).path, "game.tiled-project");
  load(bench,
       OBJECTS("", "<object name='kay'>" PROPERTIES("<property name='job.wage' value='2'/>") "</object>"));
  assert_reported(bench, "`job.wage` is given twice");
}

static void damaged_xml_is_refused_at_its_place(void **state) {
  static const char *const CASES[][2] = {
      {"\n<layer></group>", "m.tmx:2:10: this is not valid XML: mismatched tag"},
      {"\n<layer name='a' width='2' height='1'><data encoding='csv'>1,-1</data></layer>",
       "m.tmx:2:1: the data of the layer `a` is damaged, or is not 2 tiles"},
      {"<layer width='2' height='1'><data encoding='csv'>1,2,3</data></layer>", "is not 2 tiles"},
      {"<layer width='1' height='1'><data encoding='csv'>4294967296</data></layer>", "is damaged"},
      {"<layer width='1' height='1'><data encoding='base64'>AQ?AAA==</data></layer>", "is damaged"},
      {"", "this is not a map of Tiled's"}};
  Bench *bench = *state;
  for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
    load(bench, CASES[i][0]);
    assert_null(bench->world);
    assert_reported(bench, CASES[i][1]);
  }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_bench, close_bench)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(layers_are_walls_by_their_usual_names),
      TEST(tiles_are_walls_by_their_usual_properties),
      TEST(the_world_can_name_what_marks_walls),
      TEST(an_offset_moves_tiles_as_it_does_objects),
      TEST(a_line_is_a_wall_along_it),
      TEST(a_line_has_the_tiles_of_all_its_points_and_no_more),
      TEST(a_tile_object_blocks_where_its_collision_shapes_are),
      TEST(an_object_is_a_wall_by_its_class_or_else_its_name),
      TEST(a_polygon_stands_on_its_middle),
      TEST(an_infinite_map_takes_in_its_entities),
      TEST(names_that_are_near_known_ones_are_only_warned_of),
      TEST(values_are_respelled_and_references_resolved),
      TEST(a_member_of_a_class_refers_to_an_object_in_json_too),
      TEST(the_project_gives_defaults_and_the_names_of_enums),
      TEST(damaged_xml_is_refused_at_its_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
