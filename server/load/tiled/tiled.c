#include "server/load/tiled/tiled.h"

#include <math.h>

bool may_visit(Tiled *tiled, int64_t tiles, const json_t *json) {
  bool was_within = tiled->work <= MAX_TILED_WORK;
  tiled->work += was_within ? tiles : 0;
  if (was_within && tiled->work > MAX_TILED_WORK)
    report_error(tiled->loader, json_place(tiled, json),
                 "the layers and objects are past the limit of %d tiles in all", MAX_TILED_WORK);
  return tiled->work <= MAX_TILED_WORK;
}

static void read_layer_look(Tiled *tiled, Layer *layer) {
  EACH_JSON(property, layer->json, "properties")
    if (strcmp(snake_cased(tiled, string_at(property, "name")), "above") == 0)
      layer->is_above = flag_value(property) > 0;
  layer->is_invisible |= !is_visible(layer->json);
  if (json_object_get(layer->json, "opacity"))
    layer->transparency =
        1 - (1 - layer->transparency) * LESSER(GREATER(number_at(layer->json, "opacity"), 0), 1);
  layer->is_invisible |= layer->transparency >= 1;
}

void each_layer(Tiled *tiled, Layer group, void (*visit)(Tiled *tiled, Layer layer)) {
  EACH_JSON(json, group.json, "layers") {
    Layer layer = group;
    layer.json = json;
    read_layer_look(tiled, &layer);
    int mark = wall_mark_with_defaults(tiled, json, "layer");
    bool is_named_so = names_walls(tiled, string_at(json, "name"));
    layer.of_walls = mark < 0 ? group.of_walls || is_named_so : mark;
    layer.offset_x += tiled->isometric ? 0 : number_at(json, "offsetx"); // there it stands for height
    layer.offset_y += tiled->isometric ? 0 : number_at(json, "offsety");
    visit(tiled, layer);
    each_layer(tiled, layer, visit);
  }
}

Tile layer_shift(const Tiled *tiled, Layer layer) {
  return (Tile){(int64_t)floor(0.5 + layer.offset_x / tiled->tile_width),
                (int64_t)floor(0.5 + layer.offset_y / tiled->tile_height)};
}

static void read_layer(Tiled *tiled, Layer layer) {
  if (strcmp(string_at(layer.json, "type"), "tilelayer") == 0)
    read_tile_layer(tiled, layer);
  draw_image_layer(tiled, layer);
  each_object(tiled, layer, place_object);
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
  ARRAY_FREE(tiled->definitions);
  ARRAY_FREE(tiled->meanings);
  ARRAY_FREE(tiled->object_names);
  ARRAY_FREE(tiled->references);
  ARRAY_FREE(tiled->placed);
  map_free(&tiled->places);
  map_free(&tiled->tile_maps_by_tileset);
  map_free(&tiled->definitions_by_key);
  map_free(&tiled->meanings_by_tile);
  map_free(&tiled->names_by_object);
  map_free(&tiled->unknown_names);
  map_free(&tiled->art_numbers);
  names_free(&tiled->walls.listed);
  names_free(&tiled->walls.senses);
  json_decref(tiled->files);
}

static void read_map(Tiled *tiled, const json_t *map, Place named_at) {
  Loader *loader = tiled->loader;
  uint32_t earlier_errors = loader->error_count;
  tiled->art->tile_width = tiled->tile_width;
  tiled->art->tile_height = tiled->tile_height;
  read_project(tiled, map);
  EACH_JSON(reference, map, "tilesets") {
    Tileset tileset = read_tileset(tiled, reference);
    ARRAY_PUSH(tiled->tilesets, tileset);
  }
  ARRAY_SORT(tiled->tilesets, compare_tilesets);
  if (!read_map_bounds(tiled, map))
    return;
  each_layer(tiled, (Layer){.json = map}, read_layer);
  resolve_references(tiled);
  EACH(placed, tiled->placed)
    place_named_entity(loader, placed->name, placed->position, placed->values);
  settle_player_start(tiled);
  if (loader->error_count == earlier_errors) // else the walls may be in what could not be read
    check_walls(tiled, named_at);
}

void read_tiled_map(Loader *loader, const Node *path, const Node *walls, MapArt *art) {
  Tiled tiled = {.loader = loader, .files = json_object(), .art = art};
  ARRAY_PUSH(tiled.all_places, path->place);
  read_wall_names(&tiled, walls);
  const json_t *map = read_tiled_file(&tiled, path->text, path->place);
  if (map && read_tile_size(&tiled, map))
    read_map(&tiled, map, path->place);
  tiled_free(&tiled);
}
