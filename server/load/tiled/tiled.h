// Maps as the Tiled editor saves them. Its XML is read into the shape of its JSON (xml.c). Then the layers
// are walked in their order, and each gives walls, entities and the map's picture.
#pragma once
#include <jansson.h>

#include "server/load/compile/compile.h"

typedef struct Tileset {
  uint32_t first_gid;
  const json_t *json;
  const Map *tiles; // by their own ids, to indexes in its "tiles", from 1
} Tileset;

// A column and a row, which may be off the map.
typedef struct Tile {
  int64_t x;
  int64_t y;
} Tile;

typedef struct Bounds {
  int64_t left;
  int64_t top;
  int64_t right; // this column and the bottom row are outside
  int64_t bottom;
} Bounds;

// What a tile of a tileset puts on the map.
typedef struct TiledMeaning {
  bool is_wall;
  const Node *entity;
} TiledMeaning;

// An object that stands for an entity of the YAML, until the references among its values are resolved.
typedef struct PlacedName {
  const char *name;
  Value position;
  const Node *values;
} PlacedName;

typedef struct WallName {
  const Node *node;
  bool is_found;
} WallName;

typedef struct WallNames {
  const Node *list; // the map's `walls`, or NULL
  Names listed;     // from those in the world's spelling, to WallNames
  Names senses;     // what each name that was met says
} WallNames;

// An object whose name and class are not those of an entity, a kind or walls.
typedef struct Stray {
  const char *name;
  const char *class_name;
  Place place;
} Stray;

// How surely a name marks where players start, the surest last.
typedef enum StartSense { NAMES_NOTHING, NAMES_OTHER, NAMES_START, NAMES_PLAYER } StartSense;

typedef struct PlayerStart {
  StartSense sense;
  Stray object;
  Value position;
} PlayerStart;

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
  ARRAY(const json_t *) definitions; // the project's types, and their members
  Map definitions_by_key;
  bool isometric;
  double tile_width;
  double tile_height;
  Bounds bounds; // in Tiled's tiles
  Tile origin;   // the one of those that is [0, 0] in the world
  int64_t work;  // tiles visited
  WallNames walls;
  ARRAY(TiledMeaning) meanings;
  Map meanings_by_tile; // to indexes in `meanings`, from 1
  ARRAY(const char *) object_names;
  Map names_by_object;      // to indexes in `object_names`, from 1
  ARRAY(Node *) references; // scalars that name an object or an entity
  ARRAY(PlacedName) placed;
  PlayerStart start; // the likeliest so far
  Map unknown_names; // from their hashes, to how often they were met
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

// A chunk of an infinite map, or a whole layer, in the world's tiles and before the layer's offset.
typedef struct TileBlock {
  int64_t left;
  int64_t top;
  int64_t width;
  uint32_t *gids;
  size_t count;
} TileBlock;

// Where an object has its properties from, the strongest first. All but the first may be NULL.
enum { FROM_OBJECT, FROM_TEMPLATE, FROM_TILE, FROM_CLASS, OBJECT_SOURCES };

typedef struct Object {
  const json_t *sources[OBJECT_SOURCES];
  json_t *merged;  // the first two as one
  Tileset tileset; // its `json` is NULL unless the object shows a tile
  uint32_t gid;
  const char *class_name; // in the world's spelling
  Place place;
} Object;

// tiled.c
// Compiles the map that the scalar names. `walls` may be NULL.
void read_tiled_map(Loader *loader, const Node *path, const Node *walls, MapArt *art);
// Counts tiles against a limit, so that a small file cannot ask for endless work.
bool may_visit(Tiled *tiled, int64_t tiles, const json_t *json);
// All that are inside the group, at any depth.
void each_layer(Tiled *tiled, Layer group, void (*visit)(Tiled *tiled, Layer layer));
// By how many tiles its offset moves the centres of its tiles.
Tile layer_shift(const Tiled *tiled, Layer layer);

// documents.c
// NULL after an error.
const json_t *read_tiled_file(Tiled *tiled, const char *path, Place named_at);
Place json_place(const Tiled *tiled, const json_t *object);
void note_json_place(Tiled *tiled, const json_t *object, Place place);
// These take XML's strings too, and give 0 and "" for what is missing.
double number_at(const json_t *object, const char *key);
int64_t integer_at(const json_t *object, const char *key);
const char *string_at(const json_t *object, const char *key);
// Of a layer or an object.
bool is_visible(const json_t *json);
bool is_infinite(const json_t *map);

// Declares `item` as each element of the array under a key.
#define EACH_JSON(item, object, key)                                                              \
  for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                    \
    for (const json_t *item; (item = json_array_get(json_object_get(object, key), item##_index)); \
         item##_index++)

// xml.c: NULL after an error.
json_t *read_tiled_xml(Tiled *tiled, const Source *source);

// grid.c. The first two give false after an error.
bool read_tile_size(Tiled *tiled, const json_t *map);
bool read_map_bounds(Tiled *tiled, const json_t *map);
// These take the world's tiles, and give NONE or false for one that is off the map.
Value tile_position(const Tiled *tiled, Tile tile);
bool put_wall(Tiled *tiled, Tile tile);

// project.c
void read_project(Tiled *tiled, const json_t *map);
// The class or enum of this name for a "property", "object", "tile" or "layer"; or NULL.
const json_t *custom_type(const Tiled *tiled, const char *use, const char *name);
const json_t *class_member(const Tiled *tiled, const json_t *type, const char *name);

// tilesets.c
// From an entry of a map's "tilesets", or a template's "tileset". Its `json` is NULL after an error.
Tileset read_tileset(Tiled *tiled, const json_t *reference);
// The map's tileset that has this tile, or NULL.
const Tileset *tileset_of(const Tiled *tiled, uint32_t gid);
// Its number within the tileset.
uint32_t tile_id(const Tileset *tileset, uint32_t gid);
// What the tileset says about the tile, or NULL.
const json_t *tile_of(const Tileset *tileset, uint32_t gid);
// In pixels.
double tile_width_of(const Tileset *tileset, uint32_t gid);
double tile_height_of(const Tileset *tileset, uint32_t gid);
bool has_collision_shapes(const json_t *tile);
// Of an object, tile or layer. class_of gives it in the world's spelling: `IronOre` is `iron_ore`.
const char *written_class(const json_t *json);
const char *class_of(Tiled *tiled, const json_t *json);
const char *snake_cased(Tiled *tiled, const char *name);

// walls.c
void read_wall_names(Tiled *tiled, const Node *list);
// Whether a layer, class or object of this name is walls.
bool names_walls(Tiled *tiled, const char *name);
// 1 or 0 if a property or the name of its class says whether it is a wall; else -1.
int wall_mark(Tiled *tiled, const json_t *json);
// The same, with the properties that its class gives it. `use` is as for custom_type.
int wall_mark_with_defaults(Tiled *tiled, const json_t *json, const char *use);
// Once all layers are read.
void check_walls(Tiled *tiled, Place named_at);

// tile_layers.c
void read_tile_layer(Tiled *tiled, Layer layer);
bool tile_makes_entity(Tiled *tiled, uint32_t gid);

// objects.c
void each_object(Tiled *tiled, Layer layer, void (*visit)(Tiled *tiled, Layer layer, const Object *object));
bool object_is_entity(Tiled *tiled, const Object *object);
void place_object(Tiled *tiled, Layer layer, const Object *object);
// NULL if it names no kind that a map can place.
const Kind *kind_of_class(const Tiled *tiled, const char *class_name);
// A map with `kind`, at the place of the JSON.
Node *new_blueprint_node(Tiled *tiled, const Kind *kind, const json_t *json);

// player_start.c
// False if the object is no likelier as the players' start than an earlier one.
bool offer_player_start(Tiled *tiled, Stray stray, Value position);
// Once the named entities are placed.
void settle_player_start(Tiled *tiled);

// properties.c
typedef struct FirstValues {
  const Kind *kind;
  Node *node;           // a map that gets them
  const Node *declared; // the entity in the YAML, or NULL
} FirstValues;

// Of an object, tile, layer or class: an array, or NULL.
const json_t *properties_of(const json_t *json);
// 1 or 0 for a bool or a number; else -1.
int flag_value(const json_t *property);
// Adds those that the node lacks.
void add_properties(Tiled *tiled, FirstValues to, const json_t *json);
// Once all objects have their names.
void resolve_references(Tiled *tiled);

// left_out.c
bool is_worth_reporting(Tiled *tiled, Place place, const char *scope, const char *name);
void report_left_out(Tiled *tiled, Place place, const char *what, const Spelling *spelling);
void report_stray(Tiled *tiled, Stray stray);
// For a painted tile whose class is no kind.
void check_tile_class(Tiled *tiled, const json_t *tile);

// shapes.c
// Where an object lies in the world's tiles, whose centres are at halves.
typedef struct Outline {
  const Object *object;
  double x; // what it turns around
  double y;
  double left; // of its box, from there and in pixels
  double top;
} Outline;

Outline outline_of(const Tiled *tiled, Layer layer, const Object *object);
Tile outline_middle(const Tiled *tiled, Outline outline);
// Makes walls of the tiles whose centres it covers, or that a line passes through.
void fill_with_walls(Tiled *tiled, Outline outline);
// The same, for the collision shapes of the tile that it shows.
void fill_collision_shapes(Tiled *tiled, Outline outline);

// art.c
// Gives an entity's node the image of the tile that it is made from, unless it has one. Takes a NULL tileset.
void add_tile_image(Tiled *tiled, const Kind *kind, const Tileset *tileset, uint32_t gid, Node *node);
// These add to the map's art. The first changes the block's gids.
void draw_tiles(Tiled *tiled, Layer layer, TileBlock block);
void draw_object(Tiled *tiled, Layer layer, Outline outline);
void draw_image_layer(Tiled *tiled, Layer layer);
