#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/load/forms.h"
#include "server/load/tiled/tiled.h"

static const char *const WALL_PROPERTIES[] = {"wall", "solid", "collides", NULL};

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
const char *class_of(Tiled *tiled, const json_t *json) {
  const char *name = string_at(json, *string_at(json, "class") ? "class" : "type");
  return schema_kind(tiled->loader->world->schema, name) ? name : snake_cased(tiled, name);
}

int flag_property(Tiled *tiled, const json_t *json, const char *const *names) {
  EACH_JSON(property, json, "properties") {
    const json_t *value = json_object_get(property, "value");
    if (word_index(names, snake_cased(tiled, string_at(property, "name"))) >= 0)
      return json_is_true(value) || number_at(property, "value") != 0 ||
             parse_bool(string_at(property, "value")) > 0;
  }
  return -1;
}

int wall_mark(Tiled *tiled, const json_t *json) {
  int flag = flag_property(tiled, json, WALL_PROPERTIES);
  return flag < 0 && strcmp(class_of(tiled, json), "wall") == 0 ? 1 : flag;
}
