#include <math.h>

#include "server/load/tiled/tiled.h"

typedef struct Vertex {
  double x;
  double y;
} Vertex;

// How far along its box an object's x and y are: 0 at the left or top, 1 at the right or bottom.
static Vertex anchor_of(const Tileset *tileset) {
  if (!tileset)
    return (Vertex){0, 0};
  const char *alignment = string_at(tileset->json, "objectalignment");
  if (!*alignment || strcmp(alignment, "unspecified") == 0)
    return (Vertex){0, 1};
  return (Vertex){strstr(alignment, "left")    ? 0
                  : strstr(alignment, "right") ? 1
                                               : 0.5,
                  strstr(alignment, "top")      ? 0
                  : strstr(alignment, "bottom") ? 1
                                                : 0.5};
}

Outline outline_of(const Tiled *tiled, Layer layer, const json_t *object, const Tileset *tileset) {
  Outline outline = {.json = object};
  outline.x = (number_at(object, "x") + layer.offset_x) / tiled->tile_width - (double)tiled->left;
  outline.y = (number_at(object, "y") + layer.offset_y) / tiled->tile_height - (double)tiled->top;
  Vertex anchor = anchor_of(tileset);
  outline.left = -anchor.x * number_at(object, "width");
  outline.top = -anchor.y * number_at(object, "height");
  if (tiled->isometric && tileset) { // the picture stands upright on the near corner of its tile
    outline.left = -(number_at(object, "width") + tiled->tile_width) / 2;
    outline.top = -(number_at(object, "height") + tiled->tile_height) / 2;
  }
  return outline;
}

static Vertex turned(Vertex point, double degrees) {
  double angle = degrees * M_PI / 180;
  return (Vertex){point.x * cos(angle) - point.y * sin(angle), point.x * sin(angle) + point.y * cos(angle)};
}

// Rounded to a fine grid, so that no machine's last bit of a sine moves anything to another tile.
static double snapped(double number) {
  return round(number * 4096) / 4096;
}

// From the object's own pixels to the world's tiles.
static Vertex to_map(const Tiled *tiled, Outline outline, Vertex point) {
  point = turned(point, number_at(outline.json, "rotation"));
  return (Vertex){snapped(outline.x + point.x / tiled->tile_width),
                  snapped(outline.y + point.y / tiled->tile_height)};
}

Value outline_position(const Tiled *tiled, Outline outline) {
  const Terrain *terrain = &tiled->loader->world->schema->terrain;
  Vertex middle = {outline.left + number_at(outline.json, "width") / 2,
                   outline.top + number_at(outline.json, "height") / 2};
  middle = to_map(tiled, outline, middle);
  bool inside = middle.x >= 0 && middle.y >= 0 && middle.x < terrain->width && middle.y < terrain->height;
  return inside ? position_at((int32_t)middle.x, (int32_t)middle.y) : NONE;
}

typedef ARRAY(Vertex) Corners;

static Corners corners_of(const Tiled *tiled, Outline outline) {
  enum { ELLIPSE_CORNERS = 64 };
  static const Vertex BOX[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  Corners corners = {0};
  EACH_JSON(point, outline.json, "polygon")
    ARRAY_PUSH(corners, to_map(tiled, outline, (Vertex){number_at(point, "x"), number_at(point, "y")}));
  const json_t *ellipse = json_object_get(outline.json, "ellipse");
  bool is_round = ellipse && !json_is_false(ellipse);
  size_t count = corners.count ? 0 : is_round ? ELLIPSE_CORNERS : LENGTH_OF(BOX);
  for (size_t i = 0; i < count; i++) {
    Vertex unit = is_round ? turned((Vertex){1, 0}, 360.0 * (double)i / ELLIPSE_CORNERS) : BOX[i];
    Vertex corner = {outline.left + (unit.x + 1) * number_at(outline.json, "width") / 2,
                     outline.top + (unit.y + 1) * number_at(outline.json, "height") / 2};
    ARRAY_PUSH(corners, to_map(tiled, outline, corner));
  }
  return corners;
}

static bool surrounds(Corners corners, Vertex point) {
  bool inside = false;
  for (uint32_t i = 0; i < corners.count; i++) {
    Vertex a = corners.items[i];
    Vertex b = corners.items[(i + 1) % corners.count];
    if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
      inside = !inside;
  }
  return inside;
}

static int32_t within(double number, int32_t limit) {
  return (int32_t)fmin(fmax(number, 0), limit);
}

void fill_with_walls(Tiled *tiled, Outline outline) {
  const Terrain *terrain = &tiled->loader->world->schema->terrain;
  Corners corners = corners_of(tiled, outline);
  int32_t left = terrain->width, top = terrain->height, right = 0, bottom = 0;
  EACH(corner, corners) {
    left = LESSER(left, within(corner->x, terrain->width));
    top = LESSER(top, within(corner->y, terrain->height));
    right = GREATER(right, within(corner->x + 1, terrain->width));
    bottom = GREATER(bottom, within(corner->y + 1, terrain->height));
  }
  bool covers_any = false;
  if (!may_visit(tiled, (int64_t)(right - left) * (bottom - top) * corners.count, outline.json))
    bottom = top;
  for (int32_t y = top; y < bottom; y++)
    for (int32_t x = left; x < right; x++)
      if (surrounds(corners, (Vertex){x + 0.5, y + 0.5})) {
        set_wall(tiled->loader, x, y);
        covers_any = true;
      }
  if (!covers_any)
    report_warning(tiled->loader, outline.place,
                   "this wall covers the centre of no tile, so it blocks nothing");
  ARRAY_FREE(corners);
}
