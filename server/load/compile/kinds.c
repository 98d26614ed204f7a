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

// The kinds whose declarations wait for their parent's.
typedef struct Descent Descent;
struct Descent {
  const Node *node;
  const Descent *child;
  uint32_t length;
};

static const Kind *declare_kind(Loader *loader, const Node *node, const Descent *child);

// After an error it is the root, so that the kind's own fields can still be checked.
static const Kind *declare_parent(Loader *loader, const Descent *descent) {
  const Node *is = node_get(descent->node, "is");
  if (!is || strcmp(is->text, "entity") == 0)
    return root_kind(loader);
  const Node *kinds = node_get(loader->root, "kinds");
  const Node *node = node_find(kinds, is->text);
  const Descent *circle = descent;
  while (circle && circle->node != node)
    circle = circle->child;
  const Kind *parent = NULL;
  if (strcmp(is->text, "world") == 0) {
    report_error(loader, is->place, "there is one `world`, and no kind can inherit from it");
  } else if (!node) {
    Spelling spelling = {.typed = is->text};
    for (const Node *kind = kinds->first; kind && !has_enough_errors(loader); kind = kind->next)
      spelling_offer(&spelling, kind->key);
    report_unknown(loader, is->place, "unknown kind", &spelling);
  } else if (circle) {
    report_error(loader, is->place, "`%.200s` inherits from itself", descent->node->key);
  } else if (descent->length >= MAX_KIND_DEPTH ||
             ((parent = declare_kind(loader, node, descent)) && parent->depth + 1 >= MAX_KIND_DEPTH)) {
    report_error(loader, is->place, "kinds inherit through at most %d levels", MAX_KIND_DEPTH - 1);
    parent = NULL;
  }
  return parent && may_inherit(loader, parent->fields.count, is->place) ? parent : root_kind(loader);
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
  const Kind *parent = declare_parent(loader, &(Descent){node, child, child ? child->length + 1 : 1});
  Kind *kind = schema_add_kind(schema, node->key, parent);
  ARRAY_PUSH(loader->kind_nodes, node);
  declare_fields(loader, kind, node);
  return kind;
}

void declare_kinds(Loader *loader) {
  const Node *world = node_get(loader->root, "world");
  const Node *kinds = node_get(loader->root, "kinds");
  const Node *clock = node_get(world, "clock");
  loader->world->turn_based = read_word(clock, (const char *const[]){"real", "turns", NULL});
  declare_built_in_fields(loader);
  ARRAY_PUSH(loader->kind_nodes, NULL);
  ARRAY_PUSH(loader->kind_nodes, world);
  declare_fields(loader, loader->world->schema->kinds.items[WORLD_KIND], world);
  if (node_count(kinds) > MAX_KINDS - WORLD_KIND - 1)
    report_error(loader, kinds->key_place, "a world is limited to %d kinds", MAX_KINDS - WORLD_KIND - 1);
  else
    EACH_CHILD(kind, kinds)
      declare_kind(loader, kind, NULL);
  EACH(entry, loader->fields)
    read_field_type(loader, entry);
}
