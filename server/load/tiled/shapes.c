// Which tiles an object stands on or covers.
#include <math.h>

#include "server/load/tiled/tiled.h"

typedef struct Vertex {
  double x;
  double y;
} Vertex;

typedef ARRAY(Vertex) Corners;

enum { FINE_STEPS = 4096, FARTHEST = 1 << 30 }; // within a tile, and in tiles

// How far along its box an object's x and y are: 0 at the left or top, 1 at the right or bottom.
static Vertex anchor_of(const Tileset *tileset) {
  if (!tileset->json)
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

static Vertex size_of(const json_t *json) {
  return (Vertex){number_at(json, "width"), number_at(json, "height")};
}

Outline outline_of(const Tiled *tiled, Layer layer, const Object *object) {
  const json_t *json = object->merged;
  Outline outline = {.object = object};
  outline.x = (number_at(json, "x") + layer.offset_x) / tiled->tile_width - (double)tiled->origin.x;
  outline.y = (number_at(json, "y") + layer.offset_y) / tiled->tile_height - (double)tiled->origin.y;
  Vertex anchor = anchor_of(&object->tileset);
  Vertex size = size_of(json);
  outline.left = -anchor.x * size.x;
  outline.top = -anchor.y * size.y;
  if (tiled->isometric && object->tileset.json) { // the picture stands upright on the near corner of its tile
    outline.left = -(size.x + tiled->tile_width) / 2;
    outline.top = -(size.y + tiled->tile_height) / 2;
  }
  return outline;
}

static Vertex turned(Vertex point, double degrees) {
  double angle = degrees * M_PI / 180;
  return (Vertex){point.x * cos(angle) - point.y * sin(angle), point.x * sin(angle) + point.y * cos(angle)};
}

// Rounded to a fine grid, so that no machine's last bit of a sine moves anything to another tile.
static double snapped(double number) {
  return round(fmin(fmax(number, -FARTHEST), FARTHEST) * FINE_STEPS) / FINE_STEPS;
}

// From pixels in the object's box to the world's tiles.
static Vertex to_map(const Tiled *tiled, Outline outline, Vertex point) {
  point = turned((Vertex){outline.left + point.x, outline.top + point.y},
                 number_at(outline.object->merged, "rotation"));
  return (Vertex){snapped(outline.x + point.x / tiled->tile_width),
                  snapped(outline.y + point.y / tiled->tile_height)};
}

static Tile tile_under(Vertex point) {
  return (Tile){(int64_t)floor(point.x), (int64_t)floor(point.y)};
}

static bool is_line(const json_t *shape) {
  return json_array_size(json_object_get(shape, "polyline")) > 0;
}

// In the shape's own pixels; none for a rectangle or an ellipse.
static Corners points_of(const json_t *shape) {
  Corners points = {0};
  EACH_JSON(point, shape, is_line(shape) ? "polyline" : "polygon")
    ARRAY_PUSH(points, (Vertex){number_at(point, "x"), number_at(point, "y")});
  return points;
}

// The same, but at least one for any shape.
static Corners corners_of(const json_t *shape) {
  enum { ELLIPSE_CORNERS = 64 };
  static const Vertex BOX[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  Corners corners = points_of(shape);
  const json_t *ellipse = json_object_get(shape, "ellipse");
  bool is_round = ellipse && !json_is_false(ellipse);
  size_t count = corners.count ? 0 : is_round ? ELLIPSE_CORNERS : LENGTH_OF(BOX);
  Vertex size = size_of(shape);
  for (size_t i = 0; i < count; i++) {
    Vertex unit = is_round ? turned((Vertex){1, 0}, 360.0 * (double)i / ELLIPSE_CORNERS) : BOX[i];
    ARRAY_PUSH(corners, (Vertex){(unit.x + 1) * size.x / 2, (unit.y + 1) * size.y / 2});
  }
  return corners;
}

typedef struct Extent {
  Vertex least;
  Vertex most;
} Extent;

static Extent extent_of(Corners corners) {
  Extent extent = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  EACH(corner, corners) {
    extent.least = (Vertex){fmin(extent.least.x, corner->x), fmin(extent.least.y, corner->y)};
    extent.most = (Vertex){fmax(extent.most.x, corner->x), fmax(extent.most.y, corner->y)};
  }
  return extent;
}

static Vertex middle_of(Extent extent) {
  return (Vertex){(extent.least.x + extent.most.x) / 2, (extent.least.y + extent.most.y) / 2};
}

Tile outline_middle(const Tiled *tiled, Outline outline) {
  Corners points = points_of(outline.object->merged);
  Extent extent = points.count ? extent_of(points) : (Extent){.most = size_of(outline.object->merged)};
  ARRAY_FREE(points);
  return tile_under(to_map(tiled, outline, middle_of(extent)));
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

// Each `fill_` gives whether it made any wall.
static bool fill_area(Tiled *tiled, Corners corners, const json_t *written) {
  const Terrain *terrain = &tiled->loader->world->schema->terrain;
  Extent extent = extent_of(corners);
  int32_t left = within(extent.least.x, terrain->width);
  int32_t top = within(extent.least.y, terrain->height);
  int32_t right = within(extent.most.x + 1, terrain->width);
  int32_t bottom = within(extent.most.y + 1, terrain->height);
  bool made_any = false;
  if (!may_visit(tiled, (int64_t)(right - left) * (bottom - top) * corners.count, written))
    return false;
  for (int32_t y = top; y < bottom; y++)
    for (int32_t x = left; x < right; x++)
      if (surrounds(corners, (Vertex){x + 0.5, y + 0.5}))
        made_any |= put_wall(tiled, (Tile){x, y});
  return made_any;
}

// How far along the way, from 0 to 1, it leaves that column or row.
static double leaving_time(double from, double to, int64_t tile) {
  return ((double)(tile + (to > from)) - from) / (to - from);
}

// Amanatides and Woo's grid traversal. Each tile shares a side with the last, so nobody slips through.
static bool fill_segment(Tiled *tiled, Vertex from, Vertex to, const json_t *written) {
  Tile tile = tile_under(from);
  Tile last = tile_under(to);
  int64_t steps = llabs(last.x - tile.x) + llabs(last.y - tile.y);
  if (!may_visit(tiled, steps, written))
    return false;
  bool made_any = put_wall(tiled, tile);
  for (; steps > 0; steps--) {
    if (tile.y == last.y ||
        (tile.x != last.x && leaving_time(from.x, to.x, tile.x) <= leaving_time(from.y, to.y, tile.y)))
      tile.x += to.x > from.x ? 1 : -1;
    else
      tile.y += to.y > from.y ? 1 : -1;
    made_any |= put_wall(tiled, tile);
  }
  return made_any;
}

static void draw_back(Vertex *end, Vertex next) {
  const double hair = 0.25 / FINE_STEPS;
  end->x += hair * COMPARE(next.x, end->x);
  end->y += hair * COMPARE(next.y, end->y);
}

// A line that ends on a tile's edge does not enter that tile, which may be a doorway.
static bool fill_line(Tiled *tiled, Corners points, const json_t *written) {
  Vertex *first = points.items;
  Vertex *last = &ARRAY_LAST(points);
  if (first->x != last->x || first->y != last->y) {
    draw_back(first, first[1]);
    draw_back(last, last[-1]);
  }
  bool made_any = false;
  for (const Vertex *from = first; from < last; from++)
    made_any |= fill_segment(tiled, from[0], from[1], written);
  return made_any;
}

static bool fill_shape(Tiled *tiled, const json_t *shape, Corners corners, const json_t *written) {
  return is_line(shape) ? fill_line(tiled, corners, written) : fill_area(tiled, corners, written);
}

void fill_with_walls(Tiled *tiled, Outline outline) {
  const Object *object = outline.object;
  const json_t *written = object->sources[FROM_OBJECT];
  Corners corners = corners_of(object->merged);
  EACH(corner, corners)
    *corner = to_map(tiled, outline, *corner);
  if (!fill_shape(tiled, object->merged, corners, written))
    report_warning(tiled->loader, object->place,
                   "this wall covers the centre of no tile, so it blocks nothing");
  ARRAY_FREE(corners);
}

// From a collision shape's own pixels to those of the object's box, in which the tile is stretched and
// flipped.
static Vertex to_box(const Object *object, const json_t *shape, Vertex point) {
  const uint32_t flipped_horizontally = 1U << 31;
  const uint32_t flipped_vertically = 1U << 30;
  point = turned(point, number_at(shape, "rotation"));
  double x = (point.x + number_at(shape, "x")) / fmax(tile_width_of(&object->tileset, object->gid), 1);
  double y = (point.y + number_at(shape, "y")) / fmax(tile_height_of(&object->tileset, object->gid), 1);
  Vertex size = size_of(object->merged);
  return (Vertex){size.x * (object->gid & flipped_horizontally ? 1 - x : x),
                  size.y * (object->gid & flipped_vertically ? 1 - y : y)};
}

// A shape that is too small to cover a tile's centre, such as a tree's trunk, blocks the tile under it.
static void fill_collision_shape(Tiled *tiled, Outline outline, const json_t *shape) {
  const json_t *written = outline.object->sources[FROM_OBJECT];
  Corners corners = corners_of(shape);
  if (may_visit(tiled, PROPERTY_WORK + corners.count, written)) {
    EACH(corner, corners)
      *corner = to_map(tiled, outline, to_box(outline.object, shape, *corner));
    if (!fill_shape(tiled, shape, corners, written))
      put_wall(tiled, tile_under(middle_of(extent_of(corners))));
  }
  ARRAY_FREE(corners);
}

void fill_collision_shapes(Tiled *tiled, Outline outline) {
  if (tiled->isometric) { // the shapes are drawn on the upright picture, and not on the ground
    put_wall(tiled, outline_middle(tiled, outline));
    return;
  }
  EACH_JSON(shape, json_object_get(outline.object->sources[FROM_TILE], "objectgroup"), "objects")
    fill_collision_shape(tiled, outline, shape);
}
