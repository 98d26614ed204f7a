// Finds the rectangle of Tiled's tiles that becomes the world's map.
#include "server/load/tiled/tiled.h"

static void take_in(Tiled *tiled, Tile first, Tile last) {
  Bounds *bounds = &tiled->bounds;
  *bounds = (Bounds){LESSER(bounds->left, first.x), LESSER(bounds->top, first.y),
                     GREATER(bounds->right, last.x + 1), GREATER(bounds->bottom, last.y + 1)};
}

static void take_in_chunks(Tiled *tiled, Layer layer) {
  Tile shift = layer_shift(tiled, layer);
  EACH_JSON(chunk, layer.json, "chunks") {
    Tile first = {integer_at(chunk, "x") + shift.x, integer_at(chunk, "y") + shift.y};
    take_in(tiled, first,
            (Tile){first.x + integer_at(chunk, "width") - 1, first.y + integer_at(chunk, "height") - 1});
  }
}

// A note or a camera's zone far away does not make the map grow.
static void take_in_entity(Tiled *tiled, Layer layer, const Object *object) {
  Tile middle = outline_middle(tiled, outline_of(tiled, layer, object));
  if (object_is_entity(tiled, object))
    take_in(tiled, middle, middle);
}

static void take_in_entities(Tiled *tiled, Layer layer) {
  each_object(tiled, layer, take_in_entity);
}

bool read_tile_size(Tiled *tiled, const json_t *map) {
  Place place = json_place(tiled, map);
  const char *orientation = string_at(map, "orientation");
  tiled->isometric = strcmp(orientation, "isometric") == 0;
  tiled->tile_height = number_at(map, "tileheight");
  tiled->tile_width =
      number_at(map, tiled->isometric ? "tileheight" : "tilewidth"); // as objects are measured
  if (!json_is_array(json_object_get(map, "layers")) || tiled->tile_width < 1 || tiled->tile_height < 1) {
    report_error(tiled->loader, place,
                 "this is not a map of Tiled's: it needs layers, `tilewidth` and `tileheight`");
    return false;
  }
  if (strcmp(orientation, "hexagonal") == 0 || strcmp(orientation, "staggered") == 0) {
    report_error(tiled->loader, place,
                 "this map is %s, but tiles must form a square grid: orthogonal or isometric", orientation);
    return false;
  }
  return true;
}

bool read_map_bounds(Tiled *tiled, const json_t *map) {
  tiled->bounds = (Bounds){0, 0, integer_at(map, "width"), integer_at(map, "height")};
  each_layer(tiled, (Layer){.json = map}, take_in_chunks);
  if (is_infinite(map))
    each_layer(tiled, (Layer){.json = map}, take_in_entities);
  Bounds bounds = tiled->bounds;
  tiled->origin = (Tile){bounds.left, bounds.top};
  return set_map_size(tiled->loader, bounds.right - bounds.left, bounds.bottom - bounds.top,
                      json_place(tiled, map));
}

Value tile_position(const Tiled *tiled, Tile tile) {
  const Terrain *terrain = &tiled->loader->world->schema->terrain;
  bool inside = tile.x >= 0 && tile.y >= 0 && tile.x < terrain->width && tile.y < terrain->height;
  return inside ? position_at((int32_t)tile.x, (int32_t)tile.y) : NONE;
}

bool put_wall(Tiled *tiled, Tile tile) {
  bool inside = tile_position(tiled, tile) != NONE;
  if (inside)
    set_wall(tiled->loader, (int32_t)tile.x, (int32_t)tile.y);
  return inside;
}
