#include "server/load/compile/compile.h"

static const char *const OWN_KEYS[] = {"count", "around", "range", "spacing", "keep_from", "at", "pos", NULL};

static void read_centre(Loader *loader, const Node *node, Scatter *scatter) {
  const Node *around = node_get(node, "around");
  const Node *range = node_get(node, "range");
  scatter->around = -1;
  scatter->range = read_integer(loader, range, 0, INT32_MAX, INT32_MAX);
  if (!around && range)
    report_missing(loader, node, "`around`, the centre of its `range`");
  if (around && around->type == NODE_LIST) {
    scatter->position = read_position(loader, around);
  } else if (around) {
    const Blueprint *centre = read_entity(loader, around->text, around->place);
    scatter->around = centre ? (int32_t)(centre - loader->world->entities.items) : -1;
  }
}

static void read_exclusions(Loader *loader, const Node *keep_from, Scatter *scatter) {
  Exclusion *exclusions = ARENA_ARRAY(&loader->world->arena, Exclusion, node_count(keep_from));
  scatter->keep_from.items = exclusions;
  EACH_CHILD(entry, keep_from) {
    Exclusion *exclusion = &exclusions[scatter->keep_from.count++];
    exclusion->from = read_subject(loader, entry->key, entry->key_place);
    exclusion->radius = read_integer(loader, entry, 0, 2 * MAX_MAP_SIDE, 0);
  }
}

void compile_scatters(Loader *loader) {
  World *world = loader->world;
  const Node *list = node_get(loader->root, "scatter");
  if (node_count(list) && !node_get(loader->root, "map") && !loader->unread_texts.count)
    report_error(loader, list->key_place, "`scatter` needs a `map`, and this world has none");
  Scatter *scatters = ARENA_ARRAY(&world->arena, Scatter, node_count(list));
  world->scatters.items = scatters;
  uint64_t total = world->entities.count;
  EACH_CHILD(node, list) {
    Scatter *scatter = &scatters[world->scatters.count++];
    scatter->blueprint = read_blueprint(loader, node, OWN_KEYS);
    scatter->count = read_integer(loader, node_get(node, "count"), 0, MAX_ENTITIES, 0);
    scatter->spacing = read_integer(loader, node_get(node, "spacing"), 1, MAX_MAP_SIDE, 1);
    read_centre(loader, node, scatter);
    read_exclusions(loader, node_get(node, "keep_from"), scatter);
    if (node_get(node, "at") || node_get(node, "pos"))
      report_error(loader, node->place, "`scatter` chooses the places; say where with `around` and `range`");
    if (scatter->blueprint.kind)
      count_cells(loader, &scatter->blueprint, (uint32_t)scatter->count);
    if (total <= MAX_ENTITIES && (total += (uint64_t)scatter->count) > MAX_ENTITIES)
      report_error(loader, node->place, "a world is limited to %d entities at its start", MAX_ENTITIES);
  }
}
