// Tiled has no notion of where players start. Unless the world says where, an object with one of the usual
// names marks the place.
#include "server/load/forms.h"
#include "server/load/tiled/tiled.h"

static const char *const START_WORDS[] = {"start", "starting", "spawn", "startpoint", "spawnpoint", NULL};
static const char *const PLAYER_WORDS[] = {"player", "players", "playerstart", "playerspawn", NULL};
static const char *const FILLERS[] = {"point", "position", "pos", "location", "marker", NULL};

static StartSense start_sense(Tiled *tiled, const char *name) {
  char *rest = arena_string(&tiled->loader->arena, snake_cased(tiled, name));
  StartSense sense = NAMES_NOTHING;
  for (const char *word; (word = strsep(&rest, "_0123456789"));) {
    if (is_among_keys(PLAYER_WORDS, word))
      sense = NAMES_PLAYER;
    else if (is_among_keys(START_WORDS, word))
      sense = GREATER(sense, NAMES_START);
    else if (*word && !is_among_keys(FILLERS, word))
      return NAMES_OTHER;
  }
  return sense;
}

// A `SpawnPoint` that is called `Goblin` is not the player's.
static StartSense object_sense(Tiled *tiled, Stray stray) {
  StartSense of_name = start_sense(tiled, stray.name);
  StartSense of_class = start_sense(tiled, stray.class_name);
  if (kind_of_class(tiled, snake_cased(tiled, stray.name)))
    return NAMES_OTHER;
  if (of_name == NAMES_PLAYER || of_class == NAMES_PLAYER)
    return NAMES_PLAYER;
  return of_name == NAMES_OTHER || of_class == NAMES_OTHER ? NAMES_OTHER : GREATER(of_name, of_class);
}

bool offer_player_start(Tiled *tiled, Stray stray, Value position) {
  StartSense sense =
      position && tiled->loader->player.blueprint.kind ? object_sense(tiled, stray) : NAMES_OTHER;
  if (sense < NAMES_START || sense <= tiled->start.sense)
    return false;
  if (tiled->start.position)
    report_stray(tiled, tiled->start.object);
  stray.name = arena_string(&tiled->loader->arena, stray.name);
  tiled->start = (PlayerStart){sense, stray, position};
  return true;
}

static bool gives_place(const Node *values) {
  return node_get(values, "pos") || node_get(values, "at");
}

static bool has_own_start(const Loader *loader) {
  for (const Kind *kind = loader->player.blueprint.kind; kind && kind->index > WORLD_KIND;
       kind = kind->parent)
    if (gives_place(node_get(node_get(node_get(loader->root, "kinds"), kind->name), "start")))
      return true;
  return loader->player.blueprint.placement.position || gives_place(loader->player.node);
}

void settle_player_start(Tiled *tiled) {
  if (!tiled->start.position)
    return;
  if (has_own_start(tiled->loader))
    report_stray(tiled, tiled->start.object);
  else
    tiled->loader->player.blueprint.placement.position = tiled->start.position;
}
