#include <openssl/evp.h>
#include <zlib.h>
#include <zstd.h>

#include "server/load/tiled/tiled.h"

enum { GID_BYTES = 4 };

static TiledMeaning find_meaning(Tiled *tiled, const json_t *tile, uint32_t gid) {
  Node *entity = new_blueprint_node(tiled, class_of(tiled, tile), tile);
  if (entity) {
    const Kind *kind = schema_kind(tiled->loader->world->schema, entity->first->text);
    add_properties(tiled, kind, tile, entity);
    add_tile_image(tiled, kind, tileset_of(tiled, gid), gid, entity);
    return (TiledMeaning){.entity = entity};
  }
  int mark = wall_mark(tiled, tile);
  bool collides = json_array_size(json_object_get(json_object_get(tile, "objectgroup"), "objects")) > 0;
  return (TiledMeaning){.is_wall = mark < 0 ? collides : mark};
}

static TiledMeaning meaning_of(Tiled *tiled, uint32_t gid) {
  const json_t *tile = tile_of(tileset_of(tiled, gid), gid);
  if (!tile)
    return (TiledMeaning){0};
  if (!map_get(&tiled->meanings_by_tile, (uintptr_t)tile)) {
    TiledMeaning meaning = find_meaning(tiled, tile, gid);
    ARRAY_PUSH(tiled->meanings, meaning);
    map_put(&tiled->meanings_by_tile, (uintptr_t)tile, tiled->meanings.count);
  }
  return tiled->meanings.items[map_get(&tiled->meanings_by_tile, (uintptr_t)tile) - 1];
}

bool tile_makes_entity(Tiled *tiled, uint32_t gid) {
  return meaning_of(tiled, gid).entity != NULL;
}

static bool inflate_exactly(const unsigned char *packed, size_t packed_size, unsigned char *out,
                            size_t size) {
  z_stream stream = {
      .next_in = (Bytef *)packed, .avail_in = (uInt)packed_size, .next_out = out, .avail_out = (uInt)size};
  const int zlib_or_gzip = MAX_WBITS + 32;
  bool whole = inflateInit2(&stream, zlib_or_gzip) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return whole && !stream.avail_out;
}

static bool decode(const char *text, const char *compression, unsigned char *out, size_t size) {
  size_t length = strlen(text);
  unsigned char *packed = allocate(length + 1, 1);
  int decoded = EVP_DecodeBlock(packed, (const unsigned char *)text, (int)length);
  for (const char *padding = strchr(text, '='); padding && *padding == '='; padding++)
    decoded--;
  size_t packed_size = (size_t)GREATER(decoded, 0);
  bool whole = false;
  if (strcmp(compression, "zstd") == 0)
    whole = ZSTD_decompress(out, size, packed, packed_size) == size;
  else if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0)
    whole = inflate_exactly(packed, packed_size, out, size);
  else if (!*compression && packed_size == size)
    whole = memcpy(out, packed, size);
  free(packed);
  return whole;
}

static bool read_gids(const json_t *layer, const json_t *data, uint32_t *gids, size_t count) {
  if (json_is_string(data)) {
    bool whole = decode(json_string_value(data), string_at(layer, "compression"), (unsigned char *)gids,
                        count * GID_BYTES);
    for (size_t i = 0; whole && i < count; i++)
      gids[i] = le32toh(gids[i]);
    return whole;
  }
  bool whole = json_array_size(data) == count;
  for (size_t i = 0; whole && i < count; i++) {
    const json_t *gid = json_array_get(data, i);
    whole = json_is_number(gid) && json_number_value(gid) >= 0 && json_number_value(gid) <= UINT32_MAX;
    gids[i] = whole ? (uint32_t)json_number_value(gid) : 0;
  }
  return whole;
}

static void read_block(Tiled *tiled, Layer layer, const json_t *block) {
  Loader *loader = tiled->loader;
  const Terrain *terrain = &loader->world->schema->terrain;
  int64_t left = integer_at(block, "x") - tiled->left;
  int64_t top = integer_at(block, "y") - tiled->top;
  int64_t width = integer_at(block, "width");
  int64_t height = integer_at(block, "height");
  if (left < 0 || top < 0 || width < 1 || height < 1 || left + width > terrain->width ||
      top + height > terrain->height) {
    report_error(loader, json_place(tiled, block), "the layer `%.100s` does not fit the map's size",
                 string_at(layer.json, "name"));
    return;
  }
  if (!may_visit(tiled, width * height, block))
    return;
  size_t count = (size_t)(width * height);
  uint32_t *gids = NEW_ARRAY(uint32_t, count);
  if (!read_gids(layer.json, json_object_get(block, "data"), gids, count)) {
    report_error(loader, json_place(tiled, block),
                 "the data of the layer `%.100s` is damaged, or is not %zu tiles",
                 string_at(layer.json, "name"), count);
    count = 0;
  }
  TiledMeaning meaning = {0};
  for (size_t i = 0; i < count; i++) {
    if (!gids[i])
      continue;
    if (!i || gids[i] != gids[i - 1])
      meaning = meaning_of(tiled, gids[i]);
    int32_t x = (int32_t)(left + (int64_t)i % width);
    int32_t y = (int32_t)(top + (int64_t)i / width);
    if (meaning.entity)
      add_placed_entity(loader, NULL, meaning.entity, position_at(x, y), 0);
    else if (meaning.is_wall || layer.of_walls)
      set_wall(loader, x, y);
  }
  draw_tiles(tiled, layer, (TileBlock){left, top, width, gids, count});
  free(gids);
}

void read_tile_layer(Tiled *tiled, Layer layer) {
  if (!json_object_get(layer.json, "chunks"))
    read_block(tiled, layer, layer.json);
  EACH_JSON(chunk, layer.json, "chunks")
    read_block(tiled, layer, chunk);
}
