// Tiled has no notion of a wall, so authors mark walls with names of their own choice: of a layer, a class or
// a property. This recognises the usual ones, unless the world lists its own under `walls`.
#include "server/load/forms.h"
#include "server/load/tiled/tiled.h"

typedef enum WallSense { SAYS_NOTHING, SAYS_WALL, SAYS_OPEN } WallSense;

typedef struct NameSense {
  bool is_label; // as the name of a layer, class or object, it makes walls
  WallSense as_property;
} NameSense;

static const char *const COLLISION_STEMS[] = {"collis", "collid", "colisi", "kollis", "obstacle", NULL};
static const char *const WALL_WORDS[] = {
    "wall",       "walls",      "solid",   "solids",   "blocked", "blocking", "blocker", "blockers",
    "impassable", "unwalkable", "barrier", "barriers", "hitbox",  "hitboxes", "nowalk",  NULL};
static const char *const OPEN_WORDS[] = {"walkable", "passable", NULL};
static const char *const NEGATIONS[] = {"no", "non", "not", NULL};
static const char *const PREPOSITIONS[] = {"above", "over", "on", "under", "below", "behind", NULL};
static const char *const FILLERS[] = {"layer", "level", "map",    "tile",    "tiles",
                                      "mask",  "zone",  "object", "objects", NULL};

static bool is_collision_word(const char *word) {
  for (const char *const *stem = COLLISION_STEMS; *stem; stem++)
    if (strncmp(word, *stem, strlen(*stem)) == 0)
      return true;
  return false;
}

// The last word decides: `castle_walls` are walls, but `wall_torches` are not, and the property `collide_up`
// blocks only one side of a tile. A layer such as `collision_water` counts too.
static NameSense guess_sense(Tiled *tiled, const char *snake) {
  char *rest = arena_string(&tiled->loader->arena, snake);
  const char *last = "";
  bool has_collision = false;
  bool is_negated = false;
  for (const char *word; (word = strsep(&rest, "_0123456789.,:;/()[]{}<>@#$%&*+=!?'\""));) {
    if (!has_collision && is_among_keys(PREPOSITIONS, word))
      return (NameSense){0};
    is_negated |= is_among_keys(NEGATIONS, word);
    has_collision |= is_collision_word(word);
    last = *word && !is_among_keys(FILLERS, word) ? word : last;
  }
  bool ends_in_wall = is_collision_word(last) || is_among_keys(WALL_WORDS, last);
  bool ends_in_open = is_among_keys(OPEN_WORDS, last);
  if (is_negated ? ends_in_open || strcmp(last, "walk") == 0 : ends_in_wall)
    return (NameSense){true, SAYS_WALL};
  return (NameSense){has_collision && !is_negated, ends_in_open ? SAYS_OPEN : SAYS_NOTHING};
}

static NameSense find_sense(Tiled *tiled, const char *name) {
  const char *snake = snake_cased(tiled, name);
  if (!tiled->walls.list)
    return guess_sense(tiled, snake);
  WallName *listed = names_get(&tiled->walls.listed, snake);
  if (!listed)
    return (NameSense){0};
  listed->is_found = true;
  return (NameSense){true, SAYS_WALL};
}

static NameSense sense_of(Tiled *tiled, const char *name) {
  const NameSense *known = names_get(&tiled->walls.senses, name);
  if (known)
    return *known;
  NameSense sense = find_sense(tiled, name);
  names_put(&tiled->walls.senses, name, arena_copy(&tiled->loader->arena, &sense, sizeof sense));
  return sense;
}

void read_wall_names(Tiled *tiled, const Node *list) {
  tiled->walls.list = list;
  EACH_ITEM(item, list)
    if (!node_is_blank(item))
      names_put(&tiled->walls.listed, snake_cased(tiled, item->text),
                arena_copy(&tiled->loader->arena, &(WallName){.node = item}, sizeof(WallName)));
}

bool names_walls(Tiled *tiled, const char *name) {
  return *name && sense_of(tiled, name).is_label;
}

int wall_mark(Tiled *tiled, const json_t *json) {
  int mark = -1;
  const json_t *properties = properties_of(json);
  for (size_t i = 0; i < json_array_size(properties) && may_visit(tiled, PROPERTY_WORK / 10, json); i++) {
    const json_t *property = json_array_get(properties, i);
    WallSense sense = sense_of(tiled, string_at(property, "name")).as_property;
    int flag = sense ? flag_value(property) : -1;
    if (flag >= 0)
      mark = GREATER(mark, flag == (sense == SAYS_WALL));
  }
  return names_walls(tiled, written_class(json)) && mark < 0 ? 1 : mark;
}

int wall_mark_with_defaults(Tiled *tiled, const json_t *json, const char *use) {
  int own = wall_mark(tiled, json);
  int inherited = wall_mark(tiled, custom_type(tiled, use, written_class(json)));
  return own < 0 ? inherited : own;
}

// A listed name may be that of a tile which the map does not use.
static void look_at_all_tiles(Tiled *tiled) {
  EACH(tileset, tiled->tilesets)
    EACH_JSON(tile, tileset->json, "tiles")
      if (may_visit(tiled, 1, tile))
        wall_mark_with_defaults(tiled, tile, "tile");
}

static void check_listed_names(Tiled *tiled) {
  look_at_all_tiles(tiled);
  EACH(entry, tiled->walls.listed.entries) {
    const WallName *name = entry->value;
    if (!name->is_found)
      report_unknown_name(tiled->loader, name->node->place, "the map has no layer, class or property",
                          name->node->text, &tiled->walls.senses);
  }
}

void check_walls(Tiled *tiled, Place named_at) {
  Loader *loader = tiled->loader;
  if (tiled->walls.list)
    check_listed_names(tiled);
  bool has_none_on_purpose = tiled->walls.list && !tiled->walls.listed.entries.count;
  if (!loader->world->schema->terrain.walls && !has_none_on_purpose)
    report_alert(
        loader, named_at,
        "this map has no walls. Call their layer `walls` or `collision` in Tiled, or list the layers, "
        "classes or properties that mark them, as in `walls: [Fences]`; `walls: []` says that it has none");
}
