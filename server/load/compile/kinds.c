#include "server/load/compile/compile.h"

static const Kind *root_kind(const Loader *loader) {
  return loader->world->schema->kinds.items[ROOT_KIND];
}

static void declare_built_in_fields(Loader *loader) {
  EACH(field, root_kind(loader)->fields) {
    if ((*field)->seen_by == SEEN_BY_ENGINE)
      continue;
    Member member = {.name = (*field)->name, .owner = root_kind(loader), .field = *field};
    names_put(&loader->world->members_by_name, member.name,
              arena_copy(&loader->world->arena, &member, sizeof member));
  }
}

// The kinds whose declarations wait for those of the kinds that they name.
typedef struct Descent Descent;
struct Descent {
  const Node *node;
  const Descent *child;
  uint32_t length;
};

static const Kind *declare_kind(Loader *loader, const Node *node, const Descent *child);

// Declares the kind that `is` or `seen_as` names. NULL after an error.
static const Kind *declare_named(Loader *loader, const Descent *descent, const Node *name) {
  const Node *kinds = node_get(loader->root, "kinds");
  const Node *node = node_find(kinds, name->text);
  const Descent *circle = descent;
  while (circle && circle->node != node)
    circle = circle->child;
  bool inherits = strcmp(name->key, "is") == 0;
  if (strcmp(name->text, "world") == 0) {
    report_error(loader, name->place, "there is one `world`, and no kind can %s it",
                 inherits ? "inherit from" : "be seen as");
  } else if (!node) {
    Spelling spelling = {.typed = name->text};
    for (const Node *kind = kinds->first; kind && !has_enough_errors(loader); kind = kind->next)
      spelling_offer(&spelling, kind->key);
    report_unknown(loader, name->place, "unknown kind", &spelling);
  } else if (circle) {
    report_error(loader, name->place, "`%.200s` %s itself", descent->node->key,
                 inherits ? "inherits from" : "is seen as a kind that leads back to");
  } else {
    const Kind *kind = descent->length < MAX_KIND_DEPTH ? declare_kind(loader, node, descent) : NULL;
    if (kind && !(inherits && kind->depth + 1 >= MAX_KIND_DEPTH))
      return may_inherit(loader, kind->fields.count, name->place) ? kind : NULL;
    report_error(loader, name->place, "kinds inherit through at most %d levels", MAX_KIND_DEPTH - 1);
  }
  return NULL;
}

// After an error it is the root, so that the kind's own fields can still be checked.
static const Kind *declare_parent(Loader *loader, const Descent *descent) {
  const Node *is = node_get(descent->node, "is");
  const Kind *parent = is && strcmp(is->text, "entity") != 0 ? declare_named(loader, descent, is) : NULL;
  return parent ? parent : root_kind(loader);
}

static const Kind *declare_kind(Loader *loader, const Node *node, const Descent *child) {
  Schema *schema = loader->world->schema;
  const Kind *known = schema_kind(schema, node->key);
  if (known && known->index <= WORLD_KIND)
    report_error(loader, node->key_place, "`%s` is a built-in kind%s", node->key,
                 known->index == WORLD_KIND ? "; give it fields under the top-level `world`"
                                            : "; choose another name");
  if (known)
    return known;
  if (!name_is_reserved(node->key))
    check_name(loader, node->key, node->key_place, "a kind");
  const Descent descent = {node, child, child ? child->length + 1 : 1};
  const Kind *parent = declare_parent(loader, &descent);
  const Node *seen_as = node_get(node, "seen_as");
  const Kind *disguise = seen_as ? declare_named(loader, &descent, seen_as) : NULL;
  Kind *kind = schema_add_kind(schema, node->key, parent);
  ARRAY_PUSH(loader->kind_nodes, node);
  declare_fields(loader, kind, node);
  if (disguise) {
    kind->seen_as = disguise->seen_as;
    borrow_fields(loader, kind);
  }
  return kind;
}

void declare_kinds(Loader *loader) {
  const Node *world = node_get(loader->root, "world");
  const Node *kinds = node_get(loader->root, "kinds");
  const Node *clock = node_get(world, "clock");
  loader->world->turn_based = read_word(clock, (const char *const[]){"real", "turns", NULL});
  loader->may_have_images = world_may_have_images(loader);
  declare_built_in_fields(loader);
  add_implied_fields(loader);
  ARRAY_PUSH(loader->kind_nodes, NULL);
  ARRAY_PUSH(loader->kind_nodes, world);
  declare_fields(loader, loader->world->schema->kinds.items[WORLD_KIND], world);
  if (node_count(kinds) > MAX_KINDS - WORLD_KIND - 1)
    report_error(loader, kinds->key_place, "a world is limited to %d kinds", MAX_KINDS - WORLD_KIND - 1);
  else
    EACH_CHILD(kind, kinds)
      declare_kind(loader, kind, NULL);
  name_image_fields(loader);
  EACH(entry, loader->fields)
    read_field_type(loader, entry);
  EACH(kind, loader->world->schema->kinds)
    if (kind_is_disguised(*kind))
      check_disguise(loader, *kind);
}
