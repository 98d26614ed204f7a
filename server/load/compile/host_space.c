// `world: {space: host}`, its `bounds`, and the keys that have no meaning there.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

static const Coordinates DEFAULT_FROM = {{-250, -30, -250}};
static const Coordinates DEFAULT_TO = {{250, 30, 250}};

typedef struct MapKey {
  const char *name;
  const char *advice;
} MapKey;

static const MapKey WORLD_KEYS[] = {{"map", "the game has the ground"},
                                    {"scatter", "have the game spawn them"}};

static const MapKey KIND_KEYS[] = {
    {"speed", "the game does the walking"},  {"solid", "the game does the walking"},
    {"yields", "the game does the walking"}, {"avoid", "the game does the walking"},
    {"roam", "use a goal with a `goto`"},    {"emits", "use `distance`"},
    {"field_of_view", "use `sight: host`"},  {"opaque", "use `conceals` or `sight: host`"}};

static void refuse_keys(Loader *loader, const Node *map, const MapKey *keys, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (node_get(map, keys[i].name))
      report_error(loader, node_get(map, keys[i].name)->key_place,
                   "`%s` is for a map of tiles, and this world has `space: host`; %s", keys[i].name,
                   keys[i].advice);
}

// Gives how many there are, or 0 after an error.
static uint32_t read_coordinates(Loader *loader, const Node *node, Coordinates *out) {
  uint32_t errors = loader->error_count;
  uint32_t count = 0;
  *out = (Coordinates){0};
  if (node->type != NODE_LIST || node->count < 2 || node->count > MAX_AXES) {
    if (!node->faulty)
      report_error(loader, node->place, "a position is two or three numbers, such as [3, 0.5, -4]");
    return 0;
  }
  Value furthest = number_of(FURTHEST_COORDINATE);
  EACH_CHILD(item, node)
    out->at[count++] = number_decimal(read_number(loader, item, -furthest, furthest, 0));
  return loader->error_count == errors ? count : 0;
}

static Lattice read_bounds(Loader *loader, const Node *bounds) {
  Lattice fallback = lattice_covering(MAX_AXES, DEFAULT_FROM, DEFAULT_TO);
  if (!node_get(bounds, "from") || !node_get(bounds, "to"))
    return fallback;
  Coordinates from;
  Coordinates to;
  uint32_t dimensions = read_coordinates(loader, node_get(bounds, "from"), &from);
  uint32_t other = read_coordinates(loader, node_get(bounds, "to"), &to);
  if (!dimensions || !other)
    return fallback;
  bool is_box = dimensions == other;
  for (uint32_t axis = 0; axis < dimensions; axis++)
    is_box &= from.at[axis] < to.at[axis];
  if (is_box)
    return lattice_covering(dimensions, from, to);
  report_error(loader, bounds->key_place,
               "`to` must have as many numbers as `from`, and each must be greater");
  return fallback;
}

void declare_space(Loader *loader) {
  const Node *world = node_get(loader->root, "world");
  const Node *bounds = node_get(world, "bounds");
  if (!node_get(world, "space")) {
    if (bounds)
      report_error(loader, bounds->key_place, "`bounds` is only for `space: host`");
    return;
  }
  Lattice lattice = read_bounds(loader, bounds);
  loader->world->schema->terrain = terrain_of_lattice(&lattice);
  refuse_keys(loader, loader->root, WORLD_KEYS, LENGTH_OF(WORLD_KEYS));
  EACH_CHILD(kind, node_get(loader->root, "kinds"))
    refuse_keys(loader, kind, KIND_KEYS, LENGTH_OF(KIND_KEYS));
  const Node *walk = node_find(node_get(loader->root, "actions"), HOST_WALK);
  if (walk)
    report_error(loader, walk->key_place,
                 "with `space: host`, `" HOST_WALK "` is the step of walking; choose another name");
}

Value read_host_position(Loader *loader, const Node *node) {
  const Lattice *lattice = &loader->world->schema->terrain.lattice;
  Coordinates coordinates;
  uint32_t count = read_coordinates(loader, node, &coordinates);
  Value position = count ? lattice_position(lattice, coordinates) : NONE;
  if (count > lattice->dimensions) {
    report_error(loader, node->place, "`world.bounds` has two axes, so a position is two numbers");
  } else if (count && !position) {
    Buffer refusal = {0};
    lattice_show_refusal(&refusal, lattice, coordinates);
    report_error(loader, node->place, "%s", refusal.data);
    buffer_free(&refusal);
  }
  return position;
}

bool has_hosts_sight(const Loader *loader, const Node *kind) {
  const Node *sight = node_get(kind, "sight");
  return sight && is_hosts_space(loader) && strcmp(sight->text, "host") == 0;
}

void check_typed_positions(Loader *loader, const Node *verbs, const Action *action) {
  EACH(parameter, action->is.parameters)
    if (verbs && is_hosts_space(loader) && parameter->type.base == TYPE_POSITION)
      report_error(
          loader, verbs->key_place,
          "players cannot type `%s`, a position in the host's space; use `playable: true`, and have the "
          "game give the action as data",
          parameter->name);
}
