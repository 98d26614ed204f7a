// Maps as the Tiled editor saves them: JSON, with tilesets and templates in JSON or XML.
#pragma once
#include <jansson.h>

#include "server/load/compile/compile.h"

typedef struct Tileset {
  uint32_t first_gid;
  const json_t *json;
  const Map *tiles; // by their own ids, to indexes in its "tiles", from 1
} Tileset;

// A property that names another object, until that has its entity's name.
typedef struct TiledLink {
  Node *scalar;
  int64_t object_id;
} TiledLink;

// What a tile of a tileset puts on the map.
typedef struct TiledMeaning {
  bool is_wall;
  const Node *entity;
} TiledMeaning;

// An object or a property counts as so many tiles.
enum { PROPERTY_WORK = 100 };

typedef struct Tiled {
  Loader *loader;
  json_t *files; // by path; owns all that was read
  Map places;    // of JSON objects, to indexes in `all_places`, from 1
  ARRAY(Place) all_places;
  ARRAY(Tileset) tilesets; // by first_gid
  ARRAY(Map *) tile_maps;
  Map tile_maps_by_tileset;
  bool isometric;
  double tile_width;
  double tile_height;
  int64_t left; // the column and row of Tiled's that are 0 in the world
  int64_t top;
  int64_t work; // tiles visited
  ARRAY(TiledMeaning) meanings;
  Map meanings_by_tile; // to indexes in `meanings`, from 1
  ARRAY(const char *) object_names;
  Map names_by_object; // to indexes in `object_names`, from 1
  ARRAY(TiledLink) links;
  Map unknown_names; // the hashes of those that have been reported
  MapArt *art;
  Map art_numbers;          // by tileset and gid: 1 + the tile's number in the art
  const json_t *last_drawn; // layer
} Tiled;

// What a layer has from the groups around it.
typedef struct Layer {
  const json_t *json;
  bool of_walls;
  double offset_x;
  double offset_y;
  bool is_invisible;
  bool is_above; // it is drawn over the entities
  double transparency;
} Layer;

// A chunk of an infinite map, or a whole layer, in the world's tiles.
typedef struct TileBlock {
  int64_t left;
  int64_t top;
  int64_t width;
  uint32_t *gids;
  size_t count;
} TileBlock;

// Compiles the map that the scalar names.
void read_tiled_map(Loader *loader, const Node *path, MapArt *art);
// Counts tiles against a limit, so that a small file cannot ask for endless work.
bool may_visit(Tiled *tiled, int64_t tiles, const json_t *json);

// documents.c
// NULL after an error. XML is given in the shape of Tiled's JSON, but with strings for all values.
const json_t *read_tiled_file(Tiled *tiled, const char *path, Place named_at);
Place json_place(const Tiled *tiled, const json_t *object);
// These give 0 and "" for what is missing.
double number_at(const json_t *object, const char *key);
int64_t integer_at(const json_t *object, const char *key);
const char *string_at(const json_t *object, const char *key);

// Of a layer or an object.
bool is_visible(const json_t *json);

// Declares `item` as each element of the array under a key.
#define EACH_JSON(item, object, key)                                                              \
  for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                    \
    for (const json_t *item; (item = json_array_get(json_object_get(object, key), item##_index)); \
         item##_index++)

// tilesets.c
// From an entry of a map's "tilesets", or a template's "tileset". Its `json` is NULL after an error.
Tileset read_tileset(Tiled *tiled, const json_t *reference);
// The map's tileset that has this tile, or NULL.
const Tileset *tileset_of(const Tiled *tiled, uint32_t gid);
// Its number within the tileset.
uint32_t tile_id(const Tileset *tileset, uint32_t gid);
// What the tileset says about the tile, or NULL.
const json_t *tile_of(const Tileset *tileset, uint32_t gid);
// Of an object, tile or layer, in the world's spelling: `IronOre` is `iron_ore`.
const char *class_of(Tiled *tiled, const json_t *json);
const char *snake_cased(Tiled *tiled, const char *name);
// 1 or 0 if it has a property of one of these names, which end in NULL; else -1.
int flag_property(Tiled *tiled, const json_t *json, const char *const *names);
// 1 or 0 if a property or its class says whether it is a wall; else -1.
int wall_mark(Tiled *tiled, const json_t *json);

// tile_layers.c
void read_tile_layer(Tiled *tiled, Layer layer);
bool tile_makes_entity(Tiled *tiled, uint32_t gid);

// objects.c
void read_object_layer(Tiled *tiled, Layer layer);
// A map with `kind` for what has this class, or NULL if that is no kind.
Node *new_blueprint_node(Tiled *tiled, const char *class_name, const json_t *json);
// Adds those that the node lacks, as values of the kind's fields.
void add_properties(Tiled *tiled, const Kind *kind, const json_t *json, Node *node);
void resolve_links(Tiled *tiled);

// shapes.c
// An object's outline in the world's tiles, whose centres are at halves.
typedef struct Outline {
  const json_t *json;
  Place place;
  double x; // what it turns around
  double y;
  double left; // of its box, from there and in pixels
  double top;
} Outline;

Outline outline_of(const Tiled *tiled, Layer layer, const json_t *object, const Tileset *tileset);
// The tile under its middle, or NONE if that is off the map.
Value outline_position(const Tiled *tiled, Outline outline);
// Makes walls of the tiles whose centres it covers.
void fill_with_walls(Tiled *tiled, Outline outline);

// art.c. A tileset may be NULL.
// Gives an entity's node the image of the tile that it is made from, unless it has one.
void add_tile_image(Tiled *tiled, const Kind *kind, const Tileset *tileset, uint32_t gid, Node *node);
// These add to the map's art. The first changes the block's gids.
void draw_tiles(Tiled *tiled, Layer layer, TileBlock block);
void draw_object(Tiled *tiled, Layer layer, Outline outline, const Tileset *tileset);
void draw_image_layer(Tiled *tiled, Layer layer);
