#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/load/tiled/tiled.h"

static const Map *index_tiles(Tiled *tiled, const json_t *tileset) {
  uint64_t known = map_get(&tiled->tile_maps_by_tileset, (uintptr_t)tileset);
  if (known)
    return tiled->tile_maps.items[known - 1];
  Map *tiles = ARENA_NEW(&tiled->loader->arena, Map);
  EACH_JSON(tile, tileset, "tiles")
    map_put(tiles, (uint64_t)integer_at(tile, "id"), tile_index + 1);
  ARRAY_PUSH(tiled->tile_maps, tiles);
  map_put(&tiled->tile_maps_by_tileset, (uintptr_t)tileset, tiled->tile_maps.count);
  if (json_is_object(json_object_get(tileset, "tiles")))
    report_error(tiled->loader, json_place(tiled, tileset),
                 "this is from before Tiled 1.2; save it again with a newer one");
  return tiles;
}

Tileset read_tileset(Tiled *tiled, const json_t *reference) {
  const char *source = string_at(reference, "source");
  const json_t *json = *source ? read_tiled_file(tiled, source, json_place(tiled, reference)) : reference;
  return (Tileset){(uint32_t)integer_at(reference, "firstgid"), json, index_tiles(tiled, json)};
}

// Its highest four bits say how the tile is flipped or turned.
static uint32_t unflipped(uint32_t gid) {
  return gid & 0x0FFFFFFF;
}

const Tileset *tileset_of(const Tiled *tiled, uint32_t gid) {
  ARRAY_RANK(begun, tiled->tilesets, tileset, tileset->first_gid <= unflipped(gid));
  return begun && unflipped(gid) ? &tiled->tilesets.items[begun - 1] : NULL;
}

uint32_t tile_id(const Tileset *tileset, uint32_t gid) {
  return unflipped(gid) - tileset->first_gid;
}

const json_t *tile_of(const Tileset *tileset, uint32_t gid) {
  uint64_t index = tileset ? map_get(tileset->tiles, tile_id(tileset, gid)) : 0;
  return index ? json_array_get(json_object_get(tileset->json, "tiles"), index - 1) : NULL;
}

// A tile of a collection is its image, or a part of that.
static double tile_side(const Tileset *tileset, uint32_t gid, const char *side, const char *of_image,
                        const char *of_sheet) {
  const json_t *tile = tile_of(tileset, gid);
  double pixels = number_at(tile, json_object_get(tile, side) ? side : of_image);
  return pixels > 0 ? pixels : number_at(tileset->json, of_sheet);
}

double tile_width_of(const Tileset *tileset, uint32_t gid) {
  return tile_side(tileset, gid, "width", "imagewidth", "tilewidth");
}

double tile_height_of(const Tileset *tileset, uint32_t gid) {
  return tile_side(tileset, gid, "height", "imageheight", "tileheight");
}

bool has_collision_shapes(const json_t *tile) {
  return json_array_size(json_object_get(json_object_get(tile, "objectgroup"), "objects")) > 0;
}

const char *snake_cased(Tiled *tiled, const char *name) {
  Buffer words = {0};
  for (const char *at = name + strspn(name, " "); at[strspn(at, " ")]; at++) {
    if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
      buffer_add(&words, "_");
    buffer_append(&words, *at == ' ' || *at == '-' ? "_" : at, 1);
    at += *at == ' ' ? strspn(at, " ") - 1 : 0;
  }
  Buffer folded = {0};
  unicode_fold(&folded, buffer_string(&words));
  const char *snake = arena_string(&tiled->loader->arena, buffer_string(&folded));
  buffer_free(&words);
  buffer_free(&folded);
  return snake;
}

// Tiled 1.9 saved "class" where all other versions save "type".
const char *written_class(const json_t *json) {
  return string_at(json, *string_at(json, "class") ? "class" : "type");
}

const char *class_of(Tiled *tiled, const json_t *json) {
  const char *name = written_class(json);
  return schema_kind(tiled->loader->world->schema, name) ? name : snake_cased(tiled, name);
}
