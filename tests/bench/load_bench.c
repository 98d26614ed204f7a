// Times loading, at a usual size and at ten times that.
#include <stdio.h>
#include <sys/stat.h>

#include "proto/base/file.h"
#include "server/load/load.h"
#include "tests/support/machine.h"
#include "tests/support/random.h"

enum { REPEATS = 3, COUNTERS = 200 };

typedef struct Folder {
  char path[64];
  Buffer text; // of the next file
} Folder;

static void write_file(Folder *folder, const char *name, int number, const char *ending) {
  char path[256];
  snprintf(path, sizeof path, "%s/%s%d%s", folder->path, name, number, ending);
  Error error;
  if (!file_write(path, folder->text.data, folder->text.size, &error))
    exit((int)error_print(&error));
  buffer_truncate(&folder->text, 0);
}

static void write_speaker(Folder *folder) {
  buffer_add(&folder->text, "world: {languages: [en, de], player: {kind: ai}}\n"
                            "kinds:\n  ai:\n    fields:\n      recipes: set of [screw, plate]\n"
                            "      mood: {hope: int}\n      memories:\n        items:\n");
  for (int i = 0; i < COUNTERS; i++)
    buffer_format(&folder->text, "          item%d: int\n", i);
  write_file(folder, "world", 0, ".yaml");
}

static void write_yaml_dialogue(Folder *folder, int count) {
  write_speaker(folder);
  for (int i = 0; i < count; i++) {
    buffer_format(
        &folder->text,
        "dialogue:\n  talk%d:\n    for: ai\n    fire: once\n"
        "    when: [memories.items.item%d >= %d, mood.hope > 10]\n    before: recipes += screw\n"
        "    lines:\n      en:\n        - That makes $memories.items.item0 of them.\n"
        "        - {text: It will have to do., length: 2s}\n"
        "      de:\n        - Das macht $memories.items.item0 davon.\n        - Das muss reichen.\n",
        i, i % COUNTERS, i);
    write_file(folder, "talk", i, ".yaml");
  }
}

static void write_ron_dialogue(Folder *folder, int count) {
  write_speaker(folder);
  for (int i = 0; i < count; i++) {
    buffer_format(
        &folder->text,
        "(\n  metadata: (\n    id: \"talk%d\", watch_keys: [MemoryGroup(Items)], fire_mode: Once,\n"
        "    conditions: [(t: MemoryAmount, c: (value: ItemsItem%d, comparison: Greater, threshold: %d))],\n"
        "    before_dialogue: [(t: GrantRecipes, c: (recipes: [Screw, Plate]))],\n  ),\n  dialogue: {\n"
        "    \"en\": [(text: \"That makes one more.\", length: 2.5), (text: \"It will do.\", length: 2.0)],\n"
        "    \"de\": [(text: \"Das macht eins mehr. Das muss reichen.\", length: 4.0)],\n  },\n)\n",
        i, i % COUNTERS, i);
    write_file(folder, "talk", i, ".d_group.ron");
  }
}

static void write_entities(Folder *folder, int count) {
  Random random = {1};
  buffer_add(&folder->text,
             "map: {size: [1000, 1000]}\nkinds: {unit: {fields: {hp: int, friend: unit}}}\nentities:\n");
  for (int i = 0; i < count; i++)
    buffer_format(&folder->text, "  unit%d: {kind: unit, pos: [%d, %d], hp: %d, friend: unit%d}\n", i,
                  i % 1000, i / 1000, i % 30, random_below(&random, count));
  write_file(folder, "world", 0, ".yaml");
}

static void write_aliases(Folder *folder, int count) {
  buffer_add(&folder->text, "map: {size: [1000, 1000]}\nkinds: {unit: {fields: {hp: int, friend: unit}}}\n"
                            "x-unit: &unit {kind: unit, hp: 30, friend: unit0}\nentities:\n");
  for (int i = 0; i < count; i++)
    buffer_format(&folder->text, "  unit%d: {<<: *unit, pos: [%d, %d]}\n", i, i % 1000, i / 1000);
  write_file(folder, "world", 0, ".yaml");
}

static void write_actions(Folder *folder, int count) {
  buffer_add(&folder->text, "entities: {agent: {kind: solver}}\nkinds:\n  solver:\n    fields:\n");
  for (int i = 0; i <= count; i++)
    buffer_format(&folder->text, "      fact%d: bool\n", i);
  buffer_add(&folder->text, "actions:\n");
  for (int i = 0; i < count; i++)
    buffer_format(
        &folder->text,
        "  step%d: {by: solver, needs: [fact%d, not fact%d], effects: [fact%d = true, fact%d = false]}\n", i,
        i, i + 1, i + 1, i / 2);
  write_file(folder, "world", 0, ".yaml");
}

enum { MAP_WIDTH = 1000 };

// Both formats get the same tiles, with a comma between them.
static void add_tiles(Folder *folder, int tiles) {
  Random random = {1};
  for (int i = 0; i < tiles; i++)
    buffer_format(&folder->text, "%s%d", i ? "," : "", 1 + random_below(&random, 8));
}

static void write_json_map(Folder *folder, int tiles) {
  buffer_add(&folder->text, "map: {tiled: map0.tmj}\n");
  write_file(folder, "world", 0, ".yaml");
  buffer_format(&folder->text,
                "{\"width\":%d,\"height\":%d,\"tilewidth\":16,\"tileheight\":16,"
                "\"tilesets\":[{\"firstgid\":1,\"tiles\":[{\"id\":1,\"type\":\"wall\"}]}],"
                "\"layers\":[{\"type\":\"tilelayer\",\"width\":%d,\"height\":%d,\"data\":[",
                MAP_WIDTH, tiles / MAP_WIDTH, MAP_WIDTH, tiles / MAP_WIDTH);
  add_tiles(folder, tiles);
  buffer_add(&folder->text, "]}]}");
  write_file(folder, "map", 0, ".tmj");
}

static void write_xml_map(Folder *folder, int tiles) {
  buffer_add(&folder->text, "map: {tiled: map0.tmx}\n");
  write_file(folder, "world", 0, ".yaml");
  buffer_format(&folder->text,
                "<map width='%d' height='%d' tilewidth='16' tileheight='16'>"
                "<tileset firstgid='1'><tile id='1' type='wall'/></tileset>"
                "<layer width='%d' height='%d'><data encoding='csv'>",
                MAP_WIDTH, tiles / MAP_WIDTH, MAP_WIDTH, tiles / MAP_WIDTH);
  add_tiles(folder, tiles);
  buffer_add(&folder->text, "</data></layer></map>");
  write_file(folder, "map", 0, ".tmx");
}

static void write_xml_objects(Folder *folder, int count) {
  buffer_add(&folder->text, "map: {tiled: map0.tmx}\nkinds: {unit: {fields: {hp: int, friend: unit}}}\n");
  write_file(folder, "world", 0, ".yaml");
  buffer_add(&folder->text, "<map width='1000' height='1000' tilewidth='1' tileheight='1'><objectgroup>\n");
  for (int i = 0; i < count; i++)
    buffer_format(&folder->text,
                  "<object id='%d' type='Unit' x='%d' y='%d'><properties><property name='hp' value='%d'/>"
                  "<property name='friend' type='object' value='%d'/></properties></object>\n",
                  i + 1, i % 1000, i / 1000, i % 30, count - i);
  buffer_add(&folder->text, "</objectgroup></map>");
  write_file(folder, "map", 0, ".tmx");
}

static double time_loading(void (*write)(Folder *, int), int count) {
  Folder folder = {.path = "/tmp/troupe-load-XXXXXX"};
  if (!mkdtemp(folder.path))
    exit(STATUS_FAILED);
  write(&folder, count);
  double best = 1e9;
  for (int i = 0; i < REPEATS; i++) {
    Error error;
    double start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    World *world = world_open(folder.path, &error);
    double taken = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - start;
    if (!world)
      exit(STATUS_FAILED);
    world_free(world);
    best = LESSER(best, taken);
  }
  folder_remove(folder.path);
  buffer_free(&folder.text);
  return best;
}

int main(void) {
  static const struct {
    const char *name;
    void (*write)(Folder *, int);
    int count;
    const char *target;
  } WORKLOADS[] = {
      {"YAML dialogue files, in two languages", write_yaml_dialogue, 10000, "under 1,000 ms"},
      {"RON dialogue files, in two languages", write_ron_dialogue, 10000, "under 1,000 ms"},
      {"entities, each written out", write_entities, 300000, "linear"},
      {"entities, each merged from an anchor", write_aliases, 300000, "linear"},
      {"actions, with a field each", write_actions, 20000, "linear"},
      {"tiles of a .tmj map in CSV", write_json_map, 1000000, "linear"},
      {"tiles of a .tmx map in CSV", write_xml_map, 1000000, "linear"},
      {"objects of a .tmx map, with two properties each", write_xml_objects, 100000, "linear"},
  };
  puts("| world | a tenth of it, ms | whole, ms | growth per item | target |\n|---|---|---|---|---|");
  for (size_t i = 0; i < LENGTH_OF(WORKLOADS); i++) {
    double tenth = time_loading(WORKLOADS[i].write, WORKLOADS[i].count / 10);
    double whole = time_loading(WORKLOADS[i].write, WORKLOADS[i].count);
    printf("| %d %s | %.1f | %.0f | %.2fx | %s |\n", WORKLOADS[i].count, WORKLOADS[i].name, tenth, whole,
           whole / tenth / 10, WORKLOADS[i].target);
  }
  printf("\nCPU time from a folder of generated files to a compiled world, the best of %d runs, with the "
         "files in the "
         "system's cache.\n",
         REPEATS);
  return 0;
}
