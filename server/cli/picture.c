#include "server/cli/picture.h"

#include <stb_image_write.h>

#include "proto/base/file.h"
#include "proto/model/color.h"
#include "server/space/space.h"

enum { CHANNELS = 3, LARGEST_TILE = 16, WANTED_SIDE = 2048 };
enum { FLOOR = 0x1E2420, OTHER_FLOOR = 0x222924, WALL = 0x6B6F76, PLAIN = 0xDDDDDD, OUTLINE = 0x000000 };

typedef struct Image {
  uint8_t *pixels;
  int32_t width; // in pixels, as is the rest
  int32_t height;
  int32_t tile;
} Image;

static int32_t layer_number(const Schema *schema, const char *name) {
  for (uint32_t i = 0; i < schema->layers.count; i++)
    if (strcmp(schema->layers.items[i], name) == 0)
      return (int32_t)i;
  return -1;
}

bool picture_check(const Schema *schema, const char *layer, Error *error) {
  if (!terrain_is_map(&schema->terrain))
    return error_set(error, STATUS_BAD_INPUT, "--png draws the map, and this world has none");
  if (!layer || layer_number(schema, layer) >= 0)
    return true;
  Buffer known = {0};
  EACH(name, schema->layers)
    buffer_format(&known, "%s%s", known.size ? ", " : "", *name);
  error_set(error, STATUS_BAD_INPUT, "--layer: nothing emits \"%s\"; the layers are: %s", layer,
            known.size ? known.data : "none");
  buffer_free(&known);
  return false;
}

static uint32_t blend(uint32_t from, uint32_t to, double part) {
  uint32_t blended = 0;
  for (int shift = 0; shift < 8 * CHANNELS; shift += 8)
    blended |= (uint32_t)((from >> shift & 0xFF) * (1 - part) + (to >> shift & 0xFF) * part) << shift;
  return blended;
}

// `strength` is from -1 to 1.
static uint32_t heat(uint32_t floor, double strength) {
  enum { WARM = 0xB8302A, HOT = 0xFFD27A, COLD = 0x3C8CFF };
  const double faintest = 0.15; // so that a layer's edge shows
  if (strength < 0)
    return blend(floor, COLD, faintest - strength * (1 - faintest));
  if (strength < 0.5)
    return blend(floor, WARM, faintest + 2 * strength * (1 - faintest));
  return blend(WARM, HOT, 2 * strength - 1);
}

static void paint(Image *image, int32_t x, int32_t y, uint32_t color) {
  uint8_t *pixel = image->pixels + ((size_t)y * (size_t)image->width + (size_t)x) * CHANNELS;
  for (int i = 0; i < CHANNELS; i++)
    pixel[i] = (uint8_t)(color >> 8 * (CHANNELS - 1 - i));
}

// `values` may be NULL.
static void draw_ground(Image *image, const Terrain *terrain, const int32_t *values) {
  size_t count = (size_t)terrain->width * (size_t)terrain->height;
  int64_t peak = 1;
  for (size_t i = 0; values && i < count; i++)
    peak = GREATER(peak, llabs(values[i]));
  for (size_t i = 0; i < count; i++) {
    int32_t x = (int32_t)(i % (size_t)terrain->width);
    int32_t y = (int32_t)(i / (size_t)terrain->width);
    uint32_t color = (x + y) % 2 ? FLOOR : OTHER_FLOOR;
    if (terrain->walls && terrain->walls[i])
      color = WALL;
    else if (values && values[i])
      color = heat(FLOOR, values[i] / (double)peak);
    for (int32_t row = 0; row < image->tile; row++)
      for (int32_t column = 0; column < image->tile; column++)
        paint(image, x * image->tile + column, y * image->tile + row, color);
  }
}

// A disc, with an outline where there is room, so that it shows on a layer of its own colour.
static void draw_entity(Image *image, Value position, uint32_t color) {
  int32_t size = image->tile;
  int32_t inner = size >= LARGEST_TILE / 2 ? size - 3 : size;
  for (int32_t row = 0; row < size; row++) {
    for (int32_t column = 0; column < size; column++) {
      int32_t dx = 2 * column + 1 - size; // in half pixels from the middle
      int32_t dy = 2 * row + 1 - size;
      if (dx * dx + dy * dy <= size * size)
        paint(image, position_x(position) * size + column, position_y(position) * size + row,
              dx * dx + dy * dy <= inner * inner ? color : OUTLINE);
    }
  }
}

static void draw_entities(Image *image, const State *state) {
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    if (!record->values[FIELD_POS] || record->values[FIELD_HIDDEN] || !space_locate(state, record->id, NULL))
      continue;
    Color color;
    bool has_color = color_parse(texts_get(&state->texts, record->values[FIELD_COLOR], 0), &color);
    draw_entity(image, record->values[FIELD_POS], has_color ? color.rgb : PLAIN);
  }
}

static void append_bytes(void *buffer, void *data, int size) {
  buffer_append(buffer, data, (size_t)size);
}

bool picture_write(const char *path, const State *state, const World *world, const char *layer,
                   Error *error) {
  const Terrain *terrain = &state->schema->terrain;
  if (!picture_check(layer ? world->schema : state->schema, layer, error))
    return false;
  int32_t *values = layer ? NEW_ARRAY(int32_t, (size_t)terrain->width * (size_t)terrain->height) : NULL;
  if (layer)
    space_compute_layer(world, state, (uint32_t)layer_number(world->schema, layer),
                        (Area){0, 0, terrain->width, terrain->height}, values);
  int32_t fitting = WANTED_SIDE / GREATER(terrain->width, terrain->height);
  Image image = {.tile = LESSER(GREATER(fitting, 1), LARGEST_TILE)};
  image.width = terrain->width * image.tile;
  image.height = terrain->height * image.tile;
  image.pixels = allocate((size_t)image.width * (size_t)image.height, CHANNELS);
  draw_ground(&image, terrain, values);
  draw_entities(&image, state);
  Buffer png = {0};
  bool written =
      stbi_write_png_to_func(append_bytes, &png, image.width, image.height, CHANNELS, image.pixels, 0)
          ? file_write(path, png.data, png.size, error)
          : error_set(error, STATUS_FAILED, "%s: the picture is too large for memory", path);
  buffer_free(&png);
  free(image.pixels);
  free(values);
  return written;
}
