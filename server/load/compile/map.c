#include "proto/base/unicode.h"
#include "server/load/tiled/tiled.h"

enum { DEFAULT_TILE_SIZE = 16, MAX_TILE_SIZE = 4096 };

// One row of characters, and where it is in its scalar.
typedef struct MapRow {
  const Node *scalar;
  Span text;
} MapRow;
typedef ARRAY(MapRow) MapRows;

bool set_map_size(Loader *loader, int64_t width, int64_t height, Place place) {
  if (width < 1 || height < 1 || width > MAX_MAP_SIDE || height > MAX_MAP_SIDE ||
      width * height > MAX_TILES) {
    report_error(loader, place, "a map has sides from 1 to %d and at most %d tiles, and this is %lld by %lld",
                 MAX_MAP_SIDE, MAX_TILES, (long long)width, (long long)height);
    return false;
  }
  loader->world->schema->terrain = (Terrain){.width = (int32_t)width, .height = (int32_t)height};
  return true;
}

void set_wall(Loader *loader, int32_t x, int32_t y) {
  Schema *schema = loader->world->schema;
  Terrain *terrain = &schema->terrain;
  if (!terrain->walls)
    terrain->walls = ARENA_ARRAY(&schema->arena, uint8_t, terrain->width * terrain->height);
  terrain->walls[y * terrain->width + x] = 1;
}

static void read_size(Loader *loader, const Node *size) {
  if (size->count != 2)
    report_error(loader, size->place, "`size` is [width, height]");
  else if (!size->faulty)
    set_map_size(loader, strtoll(size->first->text, NULL, 10), strtoll(size->last->text, NULL, 10),
                 size->place);
}

static MapRows split_rows(Loader *loader, const Node *node) {
  MapRows rows = {0};
  EACH_ITEM(scalar, node) {
    if (!*scalar->text && !scalar->faulty)
      report_error(loader, scalar->place,
                   "this row is empty; put each row in quotes, as YAML reads `#` as a comment");
    for (const char *at = scalar->text + strspn(scalar->text, "\n"); *at && rows.count <= MAX_MAP_SIDE;) {
      const char *end = strchrnul(at, '\n');
      ARRAY_PUSH(rows, (MapRow){scalar, {at, end}});
      at = end + strspn(end, "\n");
    }
  }
  return rows;
}

static Place place_in_row(const MapRow *row, const char *at) {
  return node_place_of(row->scalar, (size_t)(at - row->scalar->text));
}

static const char *next_character(const char *at) {
  do
    at++;
  while ((*at & 0xC0) == 0x80);
  return at;
}

// Turns each kind's name into a map with `kind`, which its entities then share.
static void prepare_legend(Loader *loader, Node *legend) {
  EACH_CHILD(entry, legend) {
    if (unicode_length(entry->key) != 1)
      report_error(loader, entry->key_place, "a key of `legend` is one character, not `%.100s`", entry->key);
    if (entry->type != NODE_SCALAR || strcmp(entry->text, "floor") == 0 || strcmp(entry->text, "wall") == 0)
      continue;
    if (placeable_kind(loader, entry->text))
      continue;
    Node *name = node_scalar(loader, entry->text, entry->place);
    if (entry->faulty || !read_subject(loader, name->text, name->place).kind) {
      entry->text = "floor";
      continue;
    }
    node_become(entry, node_new(loader, NODE_MAP, entry->place));
    node_put(loader, entry, "kind", name);
  }
}

// False if the character means nothing.
static bool read_tile(Loader *loader, const Node *legend, const char *character, int32_t x, int32_t y) {
  const Node *entry = node_find(legend, character);
  const char *meaning = entry                      ? entry->text
                        : *character == '#'        ? "wall"
                        : strchr(". ", *character) ? "floor"
                                                   : NULL;
  if (!meaning)
    return false;
  if (entry && entry->type == NODE_MAP)
    add_placed_entity(loader, NULL, entry, position_at(x, y), 0);
  else if (strcmp(meaning, "wall") == 0)
    set_wall(loader, x, y);
  else if (strcmp(meaning, "floor") != 0)
    place_named_entity(loader, meaning, position_at(x, y), entry);
  return true;
}

static void read_row(Loader *loader, Node *legend, const MapRow *row, int32_t y) {
  int32_t width = loader->world->schema->terrain.width;
  int32_t x = 0;
  for (const char *at = row->text.start, *next; at < row->text.end; at = next, x++) {
    next = next_character(at);
    char character[8] = "";
    memcpy(character, at, LESSER((size_t)(next - at), sizeof character - 1));
    if (x >= width || read_tile(loader, legend, character, x, y) || has_enough_errors(loader))
      continue;
    Place place = place_in_row(row, at);
    report_error(loader, place, "`%s` is not in the `legend`", character);
    node_put(loader, legend, arena_string(&loader->arena, character), node_scalar(loader, "floor", place));
  }
  if (x != width && !has_enough_errors(loader))
    report_error(loader, place_in_row(row, row->text.start), "this row has %d tiles, but the first has %d", x,
                 width);
}

static void read_rows(Loader *loader, const Node *node, Node *legend) {
  MapRows rows = split_rows(loader, node);
  int64_t width = 0;
  for (const char *at = rows.count ? rows.items[0].text.start : NULL; at && at < rows.items[0].text.end;
       width++)
    at = next_character(at);
  legend = legend ? legend : node_new(loader, NODE_MAP, node->place);
  prepare_legend(loader, legend);
  if (set_map_size(loader, width, rows.count, node->key_place))
    for (uint32_t y = 0; y < rows.count; y++)
      read_row(loader, legend, &rows.items[y], (int32_t)y);
  ARRAY_FREE(rows);
}

// It is kept as one more file of the world, so that a recording stores and serves it as it does a sound.
static void keep_art(Loader *loader, const Node *map, const MapArt *art) {
  const Node *ground = node_get(map, "ground");
  const char *address = ground ? find_image(loader, ground->text, ground->place, false).address : NULL;
  bool has_usual_size = art->tile_width == DEFAULT_TILE_SIZE && art->tile_height == DEFAULT_TILE_SIZE;
  if (!address && !art->pieces.size && has_usual_size)
    return;
  Buffer json = {0};
  buffer_format(&json, "{\"tile\":[%g,%g],\"ground\":\"%s\",\"tiles\":[%s],\"pieces\":[%s]}", art->tile_width,
                art->tile_height, address ? address : "", buffer_string(&art->tiles),
                buffer_string(&art->pieces));
  const char *why;
  const Source *source = keep_source_file(loader, (Source){".map-art", json.data, json.size}, &why);
  if (source)
    loader->world->schema->terrain.art = add_asset(loader, source, IMAGE_HASH_LENGTH);
  else
    report_warning(loader, map->key_place, "the map's images are not drawn: %s", why);
  buffer_free(&json);
}

void compile_map(Loader *loader) {
  const Node *map = is_hosts_space(loader) ? NULL : node_get(loader->root, "map");
  const Node *size = node_get(map, "size");
  const Node *rows = node_get(map, "rows");
  const Node *tiled = node_get(map, "tiled");
  Node *legend = node_get(map, "legend");
  if ((size != NULL) + (rows != NULL) + (tiled != NULL) > 1)
    report_error(loader, map->key_place, "`map` takes only one of `size`, `rows` and `tiled`");
  else if (legend && (size || tiled))
    report_error(loader, legend->key_place, "`legend` is only for `rows`");
  const Node *tile_size = node_get(map, "tile_size");
  if (tile_size && tiled)
    report_error(loader, tile_size->key_place, "a Tiled map has its own `tile_size`");
  const Node *walls = node_get(map, "walls");
  if (walls && (size || rows))
    report_error(loader, walls->key_place, "`walls` is only for `tiled`");
  Value size_of_tile = read_integer(loader, tile_size, 1, MAX_TILE_SIZE, DEFAULT_TILE_SIZE);
  MapArt art = {.tile_width = size_of_tile, .tile_height = size_of_tile};
  if (rows)
    read_rows(loader, rows, legend);
  else if (size)
    read_size(loader, size);
  else if (tiled)
    read_tiled_map(loader, tiled, walls, &art);
  else if (map)
    report_missing(loader, map, "`size`, `rows` or `tiled`");
  keep_art(loader, map, &art);
  buffer_free(&art.tiles);
  buffer_free(&art.pieces);
}
