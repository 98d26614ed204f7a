// How a Tiled map looks, for clients that draw it; docs/protocol.md gives the format. It has only what is
// there for all to see: no invisible layer, no name or property, and no tile that stands for an entity, since
// that may be hidden or in disguise. Tiles are numbered anew, so the numbers tell nothing of unused ones.
#include "server/load/tiled/tiled.h"

enum { MOST_TILES = 65535, FLIPS_SHIFT = 29 };

static FoundImage part_of_image(Tiled *tiled, const json_t *owner, int64_t x, int64_t y, int64_t width,
                                int64_t height) {
  const char *path = string_at(owner, "image");
  if (!*path || tiled->isometric || x < 0 || y < 0)
    return (FoundImage){0};
  if (width > 0 && height > 0)
    path = arena_format(&tiled->loader->arena, "%s#xywh=%lld,%lld,%lld,%lld", path, (long long)x,
                        (long long)y, (long long)width, (long long)height);
  return find_image(tiled->loader, path, json_place(tiled, owner), true);
}

static int64_t small_at(const json_t *json, const char *key) {
  return LESSER(GREATER(integer_at(json, key), 0), INT32_MAX / 2);
}

static FoundImage image_of_tile(Tiled *tiled, const Tileset *tileset, uint32_t gid) {
  const json_t *tile = tile_of(tileset, gid);
  if (*string_at(tile, "image"))
    return part_of_image(tiled, tile, small_at(tile, "x"), small_at(tile, "y"), small_at(tile, "width"),
                         small_at(tile, "height"));
  const json_t *sheet = tileset ? tileset->json : NULL;
  int64_t width = small_at(sheet, "tilewidth");
  int64_t height = small_at(sheet, "tileheight");
  int64_t margin = small_at(sheet, "margin");
  int64_t spacing = small_at(sheet, "spacing");
  int64_t columns = small_at(sheet, "columns");
  if (!columns && width) // Tiled saves it since 0.15
    columns = (small_at(sheet, "imagewidth") - margin + spacing) / (width + spacing);
  if (columns <= 0)
    return (FoundImage){0};
  int64_t id = tile_id(tileset, gid);
  return part_of_image(tiled, sheet, margin + id % columns * (width + spacing),
                       margin + id / columns * (height + spacing), width, height);
}

static FoundImage first_image_of_kind(Tiled *tiled, const Kind *kind) {
  EACH(tileset, tiled->tilesets)
    EACH_JSON(tile, tileset->json, "tiles")
      if (may_visit(tiled, PROPERTY_WORK, tile) && strcmp(class_of(tiled, tile), kind->name) == 0)
        return image_of_tile(tiled, tileset, tileset->first_gid + (uint32_t)integer_at(tile, "id"));
  return (FoundImage){0};
}

void add_tile_image(Tiled *tiled, const Kind *kind, const Tileset *tileset, uint32_t gid, Node *node) {
  if (!tileset || node_find(node, IMAGE_FIELD) || !kind_field(kind, IMAGE_FIELD))
    return;
  bool would_unmask =
      kind_is_disguised(kind) && strcmp(class_of(tiled, tile_of(tileset, gid)), kind->seen_as->name) != 0;
  FoundImage image =
      would_unmask ? first_image_of_kind(tiled, kind->seen_as) : image_of_tile(tiled, tileset, gid);
  Place from_the_top = {"", 1, 1}; // as the path now is
  if (image.address)
    node_put(tiled->loader, node, IMAGE_FIELD, node_scalar(tiled->loader, image.path, from_the_top));
}

// Its number among the art's tiles, from 1; 0 if it has no image.
static uint32_t add_tile(Tiled *tiled, FoundImage image, uint32_t flips, const json_t *offset) {
  MapArt *art = tiled->art;
  if (!image.address)
    return 0;
  if (art->tile_count == MOST_TILES) {
    report_warning(tiled->loader, json_place(tiled, NULL), "only %d different tiles of a map are drawn",
                   MOST_TILES);
    return 0;
  }
  buffer_format(&art->tiles, "%s{\"image\":\"%s\",\"flips\":%u,\"x\":%g,\"y\":%g}",
                art->tile_count ? "," : "", image.address, flips, number_at(offset, "x"),
                number_at(offset, "y"));
  return ++art->tile_count;
}

static uint32_t number_of_tile(Tiled *tiled, const Tileset *tileset, uint32_t gid) {
  if (!tileset || !tileset->json || tile_id(tileset, gid) > MAX_TILED_OBJECTS)
    return 0;
  uint64_t key = hash_combine(hash_combine((uintptr_t)tileset->json, tileset->first_gid), gid);
  if (!map_get(&tiled->art_numbers, key))
    map_put(&tiled->art_numbers, key,
            1 + add_tile(tiled, image_of_tile(tiled, tileset, gid), gid >> FLIPS_SHIFT,
                         json_object_get(tileset->json, "tileoffset")));
  return (uint32_t)map_get(&tiled->art_numbers, key) - 1;
}

// `x` and `y` are in the world's tiles.
static Buffer *begin_piece(Tiled *tiled, Layer layer, double x, double y) {
  Buffer *out = &tiled->art->pieces;
  if (tiled->last_drawn != layer.json)
    tiled->art->layer_count++;
  tiled->last_drawn = layer.json;
  buffer_format(out, "%s{\"layer\":%u,\"above\":%s,\"opacity\":%g,\"x\":%.10g,\"y\":%.10g",
                out->size ? "," : "", tiled->art->layer_count, layer.is_above ? "true" : "false",
                1 - layer.transparency, x * tiled->tile_width, y * tiled->tile_height);
  return out;
}

// A hole in the ground would show where something hidden lies, so a full layer goes on under its entities.
static void erase_entities(Tiled *tiled, uint32_t *gids, size_t count) {
  uint32_t ground = 0;
  bool is_full = true;
  for (size_t i = 0; i < count && is_full; i++) {
    is_full = gids[i] != 0;
    ground = ground || tile_makes_entity(tiled, gids[i]) ? ground : gids[i];
  }
  uint32_t last = 0;
  bool is_entity = false;
  for (size_t i = 0; i < count; i++) {
    if (gids[i] != last)
      is_entity = tile_makes_entity(tiled, gids[i]);
    last = gids[i];
    if (is_entity)
      gids[i] = is_full ? ground : 0;
    else
      ground = last;
  }
}

void draw_tiles(Tiled *tiled, Layer layer, TileBlock block) {
  if (layer.is_invisible)
    return;
  erase_entities(tiled, block.gids, block.count);
  Buffer runs = {0};
  bool has_image = false;
  for (size_t start = 0, end = 0; start < block.count; start = end) {
    uint32_t gid = block.gids[start];
    while (end < block.count && block.gids[end] == gid)
      end++;
    uint32_t number = number_of_tile(tiled, tileset_of(tiled, gid), gid);
    if (number && !has_image && start)
      buffer_format(&runs, "0,%zu", start);
    has_image |= number != 0;
    if (has_image)
      buffer_format(&runs, "%s%u,%zu", runs.size ? "," : "", number, end - start);
  }
  if (has_image)
    buffer_format(begin_piece(tiled, layer, (double)block.left + layer.offset_x / tiled->tile_width,
                              (double)block.top + layer.offset_y / tiled->tile_height),
                  ",\"columns\":%lld,\"runs\":[%s]}", (long long)block.width, runs.data);
  buffer_free(&runs);
}

void draw_object(Tiled *tiled, Layer layer, Outline outline) {
  const json_t *object = outline.object->merged;
  if (layer.is_invisible || !is_visible(object))
    return;
  uint32_t number = number_of_tile(tiled, &outline.object->tileset, outline.object->gid);
  if (number)
    buffer_format(begin_piece(tiled, layer, outline.x, outline.y),
                  ",\"tile\":%u,\"box\":[%g,%g,%g,%g],\"rotation\":%g}", number, outline.left, outline.top,
                  number_at(object, "width"), number_at(object, "height"), number_at(object, "rotation"));
}

void draw_image_layer(Tiled *tiled, Layer layer) {
  uint32_t number =
      layer.is_invisible ? 0 : add_tile(tiled, part_of_image(tiled, layer.json, 0, 0, 0, 0), 0, NULL);
  if (number)
    buffer_format(begin_piece(tiled, layer, layer.offset_x / tiled->tile_width - (double)tiled->origin.x,
                              layer.offset_y / tiled->tile_height - (double)tiled->origin.y),
                  ",\"tile\":%u}", number);
}
