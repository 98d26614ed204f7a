#include <ctype.h>
#include <openssl/evp.h>
#include <zlib.h>
#include <zstd.h>

#include "proto/base/rescue.h"
#include "server/load/tiled/tiled.h"

enum { GID_BYTES = 4 };

static TiledMeaning find_meaning(Tiled *tiled, const json_t *tile, uint32_t gid) {
  const Kind *kind = kind_of_class(tiled, class_of(tiled, tile));
  if (kind) {
    FirstValues values = {.kind = kind, .node = new_blueprint_node(tiled, kind, tile)};
    add_properties(tiled, values, tile);
    add_properties(tiled, values, custom_type(tiled, "tile", written_class(tile)));
    add_tile_image(tiled, kind, tileset_of(tiled, gid), gid, values.node);
    return (TiledMeaning){.entity = values.node};
  }
  check_tile_class(tiled, tile);
  int mark = wall_mark_with_defaults(tiled, tile, "tile");
  return (TiledMeaning){.is_wall = mark < 0 ? has_collision_shapes(tile) : mark};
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

// Gives the size, or 0 if the text is not base64. White space is passed over.
static size_t decode_base64(const char *text, size_t length, unsigned char *out) {
  EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
  if (!context)
    out_of_memory();
  int size = 0;
  int rest = 0;
  EVP_DecodeInit(context);
  bool is_valid = EVP_DecodeUpdate(context, out, &size, (const unsigned char *)text, (int)length) >= 0 &&
                  EVP_DecodeFinal(context, out + size, &rest) >= 0;
  EVP_ENCODE_CTX_free(context);
  return is_valid ? (size_t)size + (size_t)rest : 0;
}

static bool unpack(const char *text, const char *compression, unsigned char *out, size_t size) {
  size_t length = strlen(text);
  unsigned char *packed = allocate(length + 1, 1);
  size_t packed_size = decode_base64(text, length, packed);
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

static const char *skip_space(const char *at) {
  while (isspace((unsigned char)*at))
    at++;
  return at;
}

static bool read_csv(const char *at, uint32_t *gids, size_t count) {
  for (size_t i = 0; i < count; i++) {
    at = skip_space(at);
    const char *start = at;
    uint64_t gid = 0;
    for (; isdigit((unsigned char)*at) && gid <= UINT32_MAX; at++)
      gid = 10 * gid + (uint64_t)(*at - '0');
    if (at == start || gid > UINT32_MAX)
      return false;
    gids[i] = (uint32_t)gid;
    at = skip_space(at);
    at += *at == ',';
  }
  return !*skip_space(at);
}

static bool read_gids(const json_t *layer, const json_t *data, uint32_t *gids, size_t count) {
  if (json_is_string(data) && strcmp(string_at(layer, "encoding"), "csv") == 0)
    return read_csv(json_string_value(data), gids, count);
  if (json_is_string(data)) {
    bool whole = unpack(json_string_value(data), string_at(layer, "compression"), (unsigned char *)gids,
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

static void place_tiles(Tiled *tiled, Layer layer, TileBlock block) {
  Tile shift = layer_shift(tiled, layer);
  TiledMeaning meaning = {0};
  for (size_t i = 0; i < block.count; i++) {
    if (!block.gids[i])
      continue;
    if (!i || block.gids[i] != block.gids[i - 1])
      meaning = meaning_of(tiled, block.gids[i]);
    if (!meaning.entity && !meaning.is_wall && !layer.of_walls)
      continue;
    Tile tile = {block.left + shift.x + (int64_t)i % block.width,
                 block.top + shift.y + (int64_t)i / block.width};
    if (!meaning.entity)
      put_wall(tiled, tile);
    else if (tile_position(tiled, tile))
      add_placed_entity(tiled->loader, NULL, meaning.entity, tile_position(tiled, tile), 0);
    else if (!has_enough_errors(tiled->loader))
      report_error(tiled->loader, json_place(tiled, layer.json),
                   "the offset of the layer `%.100s` moves a `%s` off the map", string_at(layer.json, "name"),
                   meaning.entity->first->text);
  }
}

static void read_block(Tiled *tiled, Layer layer, const json_t *block) {
  Loader *loader = tiled->loader;
  const Terrain *terrain = &loader->world->schema->terrain;
  int64_t left = integer_at(block, "x") - tiled->origin.x;
  int64_t top = integer_at(block, "y") - tiled->origin.y;
  int64_t width = integer_at(block, "width");
  int64_t height = integer_at(block, "height");
  if (width < 1 || height < 1 || width > terrain->width || height > terrain->height) {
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
  TileBlock tiles = {left, top, width, gids, count};
  place_tiles(tiled, layer, tiles);
  draw_tiles(tiled, layer, tiles);
  free(gids);
}

void read_tile_layer(Tiled *tiled, Layer layer) {
  if (!json_object_get(layer.json, "chunks"))
    read_block(tiled, layer, layer.json);
  EACH_JSON(chunk, layer.json, "chunks")
    read_block(tiled, layer, chunk);
}
