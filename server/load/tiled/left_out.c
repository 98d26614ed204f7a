// Other programs read a map too, so a class, name or property that means nothing here is only warned of.
#include <strings.h>

#include "server/load/tiled/tiled.h"

enum { FEW_WARNINGS = 500, MOST_UNKNOWN_NAMES = 1000 };

// A name that many objects share is reported again only while there are few warnings. Looking for what it
// may be a slip for is slow, so only so many different ones are reported.
bool is_worth_reporting(Tiled *tiled, Place place, const char *scope, const char *name) {
  Loader *loader = tiled->loader;
  if (has_enough_errors(loader) || tiled->unknown_names.count > MOST_UNKNOWN_NAMES)
    return false;
  uint64_t key = hash_combine(hash_string(scope), hash_string(name));
  uint64_t reports = map_get(&tiled->unknown_names, key);
  map_put(&tiled->unknown_names, key, reports + 1);
  if (reports)
    return reports <= FEW_WARNINGS && loader->warning_count <= FEW_WARNINGS;
  if (tiled->unknown_names.count <= MOST_UNKNOWN_NAMES)
    return true;
  report_warning(loader, place, "this map has more than %d unknown names; the others are left out unchecked",
                 MOST_UNKNOWN_NAMES);
  return false;
}

// `door2` is no slip for `door1`, nor `Player1` for `player`.
static bool differ_only_in_number(const char *a, const char *b) {
  size_t length = strcspn(a, "0123456789");
  return length == strcspn(b, "0123456789") && strncasecmp(a, b, length) == 0;
}

static bool is_slip(const Spelling *spelling) {
  return spelling->nearest && !differ_only_in_number(spelling->typed, spelling->nearest);
}

void report_left_out(Tiled *tiled, Place place, const char *what, const Spelling *spelling) {
  Loader *loader = tiled->loader;
  const char *message =
      arena_format(&loader->arena, "%s `%.200s`, so this is left out", what, spelling->typed);
  if (is_slip(spelling))
    report_alert(loader, place,
                 arena_format(&loader->arena, "%s%s", message, spelling_hint(&loader->arena, spelling)));
  else
    report_warning(loader, place, "%s", message);
}

// Many tilesets give every tile a class, so only a very near miss is reported: `water` is no slip for `gate`.
void check_tile_class(Tiled *tiled, const json_t *tile) {
  enum { LETTERS_PER_SLIP = 4 };
  Spelling spelling = {.typed = class_of(tiled, tile)};
  Place place = json_place(tiled, tile);
  if (!*spelling.typed || names_walls(tiled, written_class(tile)) ||
      !is_worth_reporting(tiled, place, "a tile's class", spelling.typed))
    return;
  spelling_offer_names(&spelling, &tiled->loader->world->schema->kinds_by_name);
  if (is_slip(&spelling) && (size_t)spelling.distance * LETTERS_PER_SLIP <= strlen(spelling.typed))
    report_left_out(tiled, place, "there is no kind", &spelling);
}

void report_stray(Tiled *tiled, Stray stray) {
  const World *world = tiled->loader->world;
  bool has_class = *stray.class_name;
  Spelling spelling = {.typed = has_class ? stray.class_name : stray.name};
  if (!is_worth_reporting(tiled, stray.place, has_class ? "a class" : "a name", spelling.typed))
    return;
  if (!has_class)
    spelling_offer(&spelling, "player");
  spelling_offer_names(&spelling, has_class ? &world->schema->kinds_by_name : &world->entities_by_name);
  report_left_out(tiled, stray.place, has_class ? "there is no kind" : "there is no entity", &spelling);
}
