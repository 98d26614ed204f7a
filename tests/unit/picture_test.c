// Reads back what picture_write draws.
#include <stb_image.h>
#include <unistd.h>

#include "server/cli/picture.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

enum { TILE = 16, COLUMNS = 12, CHANNELS = 3 };

static const char WORLD[] =
    "kinds:\n"
    "  fire: {color: \"#ff0000\", emits: {heat: {strength: 90, radius: 2, decay: 50}}}\n"
    "  ice: {hidden: true, color: \"#00ff00\", emits: {heat: {strength: -90, radius: 0, decay: 0}}}\n"
    "map:\n"
    "  legend: {\".\": floor, \"#\": wall, f: fire, i: ice}\n"
    "  rows: [\"#...f.....i.\"]\n";

typedef struct Pixel {
  uint8_t red;
  uint8_t green;
  uint8_t blue;
} Pixel;

// The middle of each tile.
static void draw(const char *layer, Pixel *tiles) {
  char path[] = "/tmp/troupe-picture-XXXXXX";
  close(mkstemp(path));
  Sim *sim = map_open(WORLD, 1, 1);
  Error error;
  assert_true(picture_write(path, sim->state, sim->world, layer, &error));
  int width;
  int height;
  Pixel *pixels = (Pixel *)stbi_load(path, &width, &height, NULL, CHANNELS);
  assert_int_equal(width, COLUMNS * TILE);
  assert_int_equal(height, TILE);
  for (int x = 0; x < COLUMNS; x++)
    tiles[x] = pixels[TILE / 2 * width + x * TILE + TILE / 2];
  stbi_image_free(pixels);
  map_close(sim);
  unlink(path);
}

static void walls_and_entities_show_but_not_the_hidden(void **unused) {
  Pixel tiles[COLUMNS];
  draw(NULL, tiles);
  assert_memory_equal(&tiles[4], &((Pixel){255, 0, 0}), sizeof(Pixel));
  assert_memory_not_equal(&tiles[0], &tiles[2], sizeof(Pixel));
  assert_memory_equal(&tiles[10], &tiles[2], sizeof(Pixel));
}

static void a_layer_is_brighter_where_it_is_stronger(void **unused) {
  Pixel tiles[COLUMNS];
  draw("heat", tiles);
  assert_true(tiles[3].red > tiles[2].red && tiles[2].red > tiles[1].red);
  assert_memory_equal(&tiles[1], &tiles[7], sizeof(Pixel));
  assert_true(tiles[10].blue > 2 * tiles[10].red);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(walls_and_entities_show_but_not_the_hidden),
      cmocka_unit_test(a_layer_is_brighter_where_it_is_stronger),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
