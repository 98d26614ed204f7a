#include "server/load/tiled/tiled.h"

#include "server/load/forms.h"

static const char *const WALL_LAYERS[] = {"wall", "walls", "collision", "collisions", NULL};

typedef struct Bounds {
  int64_t left;
  int64_t top;
  int64_t right;
  int64_t bottom;
} Bounds;

bool may_visit(Tiled *tiled, int64_t tiles, const json_t *json) {
  bool was_within = tiled->work <= MAX_TILED_WORK;
  tiled->work += was_within ? tiles : 0;
  if (was_within && tiled->work > MAX_TILED_WORK)
    report_error(tiled->loader, json_place(tiled, json),
                 "the layers and objects are past the limit of %d tiles in all", MAX_TILED_WORK);
  return tiled->work <= MAX_TILED_WORK;
}

static void add_chunks(const json_t *group, Bounds *bounds) {
  EACH_JSON(layer, group, "layers") {
    add_chunks(layer, bounds);
    EACH_JSON(chunk, layer, "chunks") {
      bounds->left = LESSER(bounds->left, integer_at(chunk, "x"));
      bounds->top = LESSER(bounds->top, integer_at(chunk, "y"));
      bounds->right = GREATER(bounds->right, integer_at(chunk, "x") + integer_at(chunk, "width"));
      bounds->bottom = GREATER(bounds->bottom, integer_at(chunk, "y") + integer_at(chunk, "height"));
    }
  }
}

static bool read_grid(Tiled *tiled, const json_t *map) {
  Place place = json_place(tiled, map);
  const char *orientation = string_at(map, "orientation");
  tiled->isometric = strcmp(orientation, "isometric") == 0;
  tiled->tile_height = number_at(map, "tileheight");
  tiled->tile_width =
      number_at(map, tiled->isometric ? "tileheight" : "tilewidth"); // as objects are measured
  if (!json_is_array(json_object_get(map, "layers")) || tiled->tile_width < 1 || tiled->tile_height < 1) {
    report_error(tiled->loader, place,
                 "this is not a map of Tiled's: it needs `layers`, `tilewidth` and `tileheight`");
    return false;
  }
  if (strcmp(orientation, "hexagonal") == 0 || strcmp(orientation, "staggered") == 0) {
    report_error(tiled->loader, place,
                 "this map is %s, but tiles must form a square grid: orthogonal or isometric", orientation);
    return false;
  }
  Bounds bounds = {0, 0, integer_at(map, "width"), integer_at(map, "height")};
  add_chunks(map, &bounds);
  tiled->left = bounds.left;
  tiled->top = bounds.top;
  return set_map_size(tiled->loader, bounds.right - bounds.left, bounds.bottom - bounds.top, place);
}

static void read_layer_look(Tiled *tiled, Layer *layer) {
  int above = flag_property(tiled, layer->json, (const char *const[]){"above", NULL});
  layer->is_above = above < 0 ? layer->is_above : above;
  layer->is_invisible |= !is_visible(layer->json);
  if (json_object_get(layer->json, "opacity"))
    layer->transparency =
        1 - (1 - layer->transparency) * LESSER(GREATER(number_at(layer->json, "opacity"), 0), 1);
  layer->is_invisible |= layer->transparency >= 1;
}

static void read_layers(Tiled *tiled, Layer group) {
  EACH_JSON(json, group.json, "layers") {
    Layer layer = group;
    layer.json = json;
    read_layer_look(tiled, &layer);
    int mark = wall_mark(tiled, json);
    bool is_named_so = word_index(WALL_LAYERS, snake_cased(tiled, string_at(json, "name"))) >= 0;
    layer.of_walls = mark < 0 ? group.of_walls || is_named_so : mark;
    layer.offset_x += tiled->isometric ? 0 : number_at(json, "offsetx");
    layer.offset_y += tiled->isometric ? 0 : number_at(json, "offsety");
    if (strcmp(string_at(json, "type"), "tilelayer") == 0)
      read_tile_layer(tiled, layer);
    draw_image_layer(tiled, layer);
    read_object_layer(tiled, layer);
    read_layers(tiled, layer);
  }
}

static int compare_tilesets(const void *a, const void *b) {
  return COMPARE(((const Tileset *)a)->first_gid, ((const Tileset *)b)->first_gid);
}

static void tiled_free(Tiled *tiled) {
  EACH(tiles, tiled->tile_maps)
    map_free(*tiles);
  ARRAY_FREE(tiled->tile_maps);
  ARRAY_FREE(tiled->all_places);
  ARRAY_FREE(tiled->tilesets);
  ARRAY_FREE(tiled->meanings);
  ARRAY_FREE(tiled->object_names);
  ARRAY_FREE(tiled->links);
  map_free(&tiled->places);
  map_free(&tiled->tile_maps_by_tileset);
  map_free(&tiled->meanings_by_tile);
  map_free(&tiled->names_by_object);
  map_free(&tiled->unknown_names);
  map_free(&tiled->art_numbers);
  json_decref(tiled->files);
}

void read_tiled_map(Loader *loader, const Node *path, MapArt *art) {
  if (path_ends_with(path->text, ".tmx")) {
    report_error(loader, path->place, "this is Tiled's XML; save the map as JSON (.tmj)");
    return;
  }
  Tiled tiled = {.loader = loader, .files = json_object(), .art = art};
  ARRAY_PUSH(tiled.all_places, path->place);
  const json_t *map = read_tiled_file(&tiled, path->text, path->place);
  if (map && read_grid(&tiled, map)) {
    art->tile_width = tiled.tile_width;
    art->tile_height = tiled.tile_height;
    EACH_JSON(reference, map, "tilesets") {
      Tileset tileset = read_tileset(&tiled, reference);
      ARRAY_PUSH(tiled.tilesets, tileset);
    }
    ARRAY_SORT(tiled.tilesets, compare_tilesets);
    read_layers(&tiled, (Layer){.json = map});
    resolve_links(&tiled);
  }
  tiled_free(&tiled);
}
