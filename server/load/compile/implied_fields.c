// The kind `deed`, and the fields `memories.deeds`, `facing`, `in_sight` and `way_cost`, exist only in worlds
// that use them. They are added to the tree as if the author had written them, so that all later steps treat
// them as any other.
#include "server/load/compile/compile.h"

static const char *const DIRECTION_WORDS[] = {"north", "northeast", "east", "southeast",
                                              "south", "southwest", "west", "northwest"};

static Node *put_implied(Loader *loader, Node *map, const char *key, Node *node) {
  node->is_implied = true;
  return node_put(loader, map, key, node);
}

static Node *put_text(Loader *loader, Node *map, const char *key, const char *text, Place place) {
  return put_implied(loader, map, key, node_scalar(loader, text, place));
}

// Makes it if it is missing or blank. NULL if it is something else, which has been reported or will be.
static Node *map_in(Loader *loader, Node *map, const char *key, Place place) {
  if (map && node_is_blank(map))
    node_become(map, node_new(loader, NODE_MAP, map->place));
  if (!map || map->type != NODE_MAP)
    return NULL;
  Node *child = node_find(map, key);
  if (child && node_is_blank(child))
    node_become(child, node_new(loader, NODE_MAP, child->place));
  child = child ? child : put_implied(loader, map, key, node_new(loader, NODE_MAP, place));
  return child->type == NODE_MAP ? child : NULL;
}

static Node *parent_of(const Loader *loader, const Node *kind) {
  const Node *is = node_get(kind, "is");
  return is ? node_find(node_get(loader->root, "kinds"), is->text) : NULL;
}

typedef bool KindTest(const Loader *loader, const Node *kind, const char *name);

// A circle of `is` is reported later.
static bool holds_of_an_ancestor(const Loader *loader, const Node *kind, KindTest *test, const char *name) {
  for (uint32_t depth = 0; depth < MAX_KIND_DEPTH && (kind = parent_of(loader, kind)); depth++)
    if (test(loader, kind, name))
      return true;
  return false;
}

static bool has_key(const Loader *loader, const Node *kind, const char *key) {
  (void)loader;
  return node_get(kind, key);
}

static bool declares(const Loader *loader, const Node *kind, const char *name) {
  (void)loader;
  return node_find(node_get(kind, "fields"), name) || node_find(node_get(kind, "derived"), name);
}

// Facing.

// As a key with a value, or in an expression. The word alone may be prose.
static bool mentions_facing(const Node *node) {
  if (node->key && strcmp(node->key, "facing") == 0 && node->type == NODE_SCALAR)
    for (size_t i = 0; i < LENGTH_OF(DIRECTION_WORDS); i++)
      if (strcmp(node->text, DIRECTION_WORDS[i]) == 0)
        return true;
  if (strstr(node->text, ".facing") || strstr(node->text, "$facing") || strstr(node->text, "facing =") ||
      strstr(node->text, "facing !=") || strstr(node->text, "facing in ["))
    return true;
  EACH_CHILD(child, node)
    if (mentions_facing(child))
      return true;
  return false;
}

static void add_facing_to(Loader *loader, Node *kind) {
  Node *field = map_in(loader, map_in(loader, kind, "fields", kind->key_place), "facing", kind->key_place);
  if (!field)
    return;
  Node *words = put_implied(loader, field, "type", node_new(loader, NODE_LIST, kind->key_place));
  for (size_t i = 0; i < LENGTH_OF(DIRECTION_WORDS); i++)
    node_append(loader, words, node_scalar(loader, DIRECTION_WORDS[i], kind->key_place));
  put_text(loader, field, "start", "south", kind->key_place);
}

// A world's own `facing` wins.
static void add_facing(Loader *loader, const Node *kinds) {
  const Node *cone = NULL;
  bool is_own = declares(loader, node_get(loader->root, "world"), "facing") ||
                node_find(node_get(loader->root, "entities"), "facing");
  EACH_CHILD(kind, kinds) {
    cone = cone ? cone : node_get(kind, "field_of_view");
    is_own |= declares(loader, kind, "facing");
  }
  if (is_own && cone)
    report_error(loader, cone->key_place,
                 "`field_of_view` needs the built-in `facing`; rename this world's own");
  loader->has_facing = !is_own && (cone || mentions_facing(loader->root));
  for (Node *kind = loader->has_facing ? node_first(kinds) : NULL; kind; kind = kind->next)
    if (!parent_of(loader, kind) && !kind->is_implied)
      add_facing_to(loader, kind);
}

// The host's space.

static bool sees_by_host(const Loader *loader, const Node *kind, const char *name) {
  (void)name;
  return has_hosts_sight(loader, kind);
}

static void add_hosts_field(Loader *loader, Node *kind, const char *name, const char *type) {
  if (declares(loader, kind, name)) {
    report_error(loader, kind->key_place, "`space: host` needs the built-in `%s`; rename this kind's own",
                 name);
    return;
  }
  Node *field = map_in(loader, map_in(loader, kind, "fields", kind->key_place), name, kind->key_place);
  if (!field)
    return;
  put_text(loader, field, "type", type, kind->key_place);
  put_text(loader, field, "seen_by", "host", kind->key_place);
}

static void add_hosts_fields(Loader *loader, const Node *kinds) {
  EACH_CHILD(kind, kinds) {
    if (!parent_of(loader, kind) && !kind->is_implied)
      add_hosts_field(loader, kind, "way_cost", "number per entity");
    if (has_hosts_sight(loader, kind) && !holds_of_an_ancestor(loader, kind, sees_by_host, NULL))
      add_hosts_field(loader, kind, "in_sight", "set of entity");
  }
}

// Deeds.

static void add_deed_kind(Loader *loader, Node *kinds, Place place) {
  Node *deed = map_in(loader, kinds, "deed", place);
  put_text(loader, deed, "hidden", "true", place);
  Node *fields = map_in(loader, deed, "fields", place);
  put_text(loader, fields, "actor", "entity", place);
  put_text(loader, fields, "where",
           node_get(loader->root, "map") || is_hosts_space(loader) ? "position" : "entity", place);
  put_text(loader, fields, "time", "int", place);
  Node *real = map_in(loader, fields, "real", place);
  put_text(loader, real, "type", "bool", place);
  put_text(loader, real, "start", "true", place);
  put_text(loader, real, "seen_by", "host", place);
}

static const Node *parameters_of(const Loader *loader, const Node *kind) {
  const Node *of = node_get(kind, "of");
  return of ? node_get(node_get(node_get(loader->root, "actions"), of->text), "with") : NULL;
}

static bool will_have(const Loader *loader, const Node *kind, const char *name) {
  return declares(loader, kind, name) || node_find(parameters_of(loader, kind), name);
}

// The type of a field that holds the parameter's values.
static Node *type_of_parameter(Loader *loader, const Node *parameter) {
  Token first = token_at(parameter->text);
  if (parameter->type == NODE_LIST) {
    Node *words = node_new(loader, NODE_LIST, parameter->place);
    EACH_CHILD(word, parameter)
      node_append(loader, words,
                  node_scalar(loader, word->first ? word->first->key : word->text, word->place));
    return words;
  }
  Token second = token_at(first.span.end);
  Span kind = second.type == TOKEN_NAME ? second.span : first.span; // after `nearest` or `best`
  const char *name = arena_substring(&loader->arena, kind.start, (size_t)(kind.end - kind.start));
  return node_scalar(loader, first.type == TOKEN_NAME ? name : "int", parameter->place);
}

static void add_parameter_fields(Loader *loader, Node *kind, const Node *deed) {
  EACH_CHILD(parameter, parameters_of(loader, kind)) {
    if (declares(loader, deed, parameter->key) ||
        world_member(loader->world, loader->world->schema->kinds.items[ROOT_KIND], parameter->key)) {
      report_error(loader, parameter->key_place,
                   "`%s` records this action, and every deed has `%s` already; rename the parameter",
                   kind->key, parameter->key);
      continue;
    }
    Node *fields = map_in(loader, kind, "fields", kind->key_place);
    if (fields && !declares(loader, kind, parameter->key) &&
        !holds_of_an_ancestor(loader, kind, will_have, parameter->key))
      put_implied(loader, fields, parameter->key, type_of_parameter(loader, parameter));
  }
}

static void add_memory(Loader *loader, Node *kind) {
  Place place = node_get(kind, "remembers")->key_place;
  Node *group = map_in(loader, map_in(loader, kind, "fields", place), "memories", place);
  if (!group || node_find(group, "type") || node_find(group, "deeds"))
    report_error(loader, place, "`remembers` needs the built-in `memories.deeds`; rename this kind's own");
  else
    put_text(loader, group, "deeds", "set of deed", place);
}

static void add_deeds(Loader *loader, Node *kinds) {
  const Node *use = NULL;
  const Node *remembers = NULL;
  EACH_CHILD(kind, kinds) {
    const Node *is = node_get(kind, "is");
    remembers = remembers ? remembers : node_get(kind, "remembers");
    use = !use && is && strcmp(is->text, "deed") == 0 ? is : use;
  }
  if (node_find(kinds, "deed")) {
    if (remembers)
      report_error(loader, remembers->key_place,
                   "`remembers` needs the built-in kind `deed`; rename this world's own");
    return;
  }
  if (!use && !remembers)
    return;
  add_deed_kind(loader, kinds, (use ? use : remembers)->key_place);
  EACH_CHILD(kind, kinds) {
    add_parameter_fields(loader, kind, node_get(kinds, "deed"));
    if (node_get(kind, "remembers") && !holds_of_an_ancestor(loader, kind, has_key, "remembers"))
      add_memory(loader, kind);
  }
}

void add_implied_fields(Loader *loader) {
  Node *kinds = node_get(loader->root, "kinds");
  if (!kinds || kinds->type != NODE_MAP)
    return;
  add_deeds(loader, kinds);
  add_facing(loader, kinds);
  if (is_hosts_space(loader))
    add_hosts_fields(loader, kinds);
}
