// `sight`, `field_of_view`, `conceals`, `opaque` and `aware`.
#include "server/lang/sight.h"
#include "server/load/compile/compile.h"

static const char RUNNING[] = "~running";

void declare_senses(Loader *loader) {
  Schema *schema = loader->world->schema;
  EACH(kind, schema->kinds)
    if (node_get(loader->kind_nodes.items[(*kind)->index], "aware") && !kind_field(*kind, RUNNING))
      add_engine_field(loader, *kind, RUNNING, schema_builtin(schema, FIELD_DOING)->type);
}

static bool note_seeing(const Expr *expr, void *sees) {
  *(bool *)sees |= expr->op == EXPR_SEES;
  return true;
}

static bool note_belief(const Expr *expr, void *believes) {
  *(bool *)believes |=
      operator_has(expr->op, OP_READS_MINDS) ||
      (expr->op == EXPR_FIELD && expr->field->shape == SHAPE_TABLE && field_is_of_minds(expr->field));
  return true;
}

void check_sense(Loader *loader, const Node *node, const Expr *expr) {
  bool is_circular = false;
  expr_each(expr, note_belief, &is_circular);
  if (strcmp(node->key, "sight") != 0)
    expr_each(expr, note_seeing, &is_circular);
  if (is_circular)
    report_error(loader, node->place, "`%s` decides what is seen and believed, so it cannot ask that",
                 node->key);
}

static void read_sense(Loader *loader, const Expr **trait, const Node *node, Type type) {
  read_trait(loader, trait, node, type);
  if (node)
    check_sense(loader, node, *trait);
}

static void read_sight(Loader *loader, const Kind *kind, const Node *node, Traits *traits) {
  if (has_hosts_sight(loader, node)) {
    traits->sight = NULL;
    traits->in_sight = kind_field(kind, "in_sight");
  } else if (node_get(node, "sight")) {
    read_sense(loader, &traits->sight, node_get(node, "sight"), type_of_lengths(loader));
    traits->in_sight = NULL;
  }
}

static void check_field_of_view(Loader *loader, const Node *node, const Traits *traits) {
  const Expr *degrees = traits->field_of_view;
  if (loader->has_facing && !traits->facing)
    report_error(loader, node->key_place, "a deed sees nothing");
  else if (degrees && degrees->op == EXPR_CONSTANT && (degrees->value < 0 || degrees->value > FULL_CIRCLE))
    report_error(loader, node->place, "`field_of_view` is from 0 to 360 degrees, not %d", degrees->value);
  else if (!node_get(loader->root, "map") && !is_hosts_space(loader))
    report_warning(loader, node->key_place, "`field_of_view` does nothing in a world of rooms");
}

void read_senses(Loader *loader, const Kind *kind, const Node *node, Traits *traits) {
  read_sight(loader, kind, node, traits);
  read_sense(loader, &traits->field_of_view, node_get(node, "field_of_view"), INT_TYPE);
  read_sense(loader, &traits->conceals, node_get(node, "conceals"), BOOL_TYPE);
  read_sense(loader, &traits->opaque, node_get(node, "opaque"), BOOL_TYPE);
  traits->facing = loader->has_facing ? kind_field(kind, "facing") : NULL;
  // With `aware: doing != sleep`, one who is on the way to bed is not asleep yet.
  loader->compiler.running = traits->running = kind_field(kind, RUNNING);
  read_sense(loader, &traits->aware, node_get(node, "aware"), BOOL_TYPE);
  loader->compiler.running = NULL;
  if (node_get(node, "field_of_view"))
    check_field_of_view(loader, node_get(node, "field_of_view"), traits);
}

typedef struct ViewerSearch {
  const World *world;
  bool is_circular;
} ViewerSearch;

static bool check_viewer(const Expr *expr, void *context) {
  ViewerSearch *search = context;
  if (expr->op == EXPR_SEES)
    EACH(kind, search->world->schema->kinds)
      if (kind_is(*kind, expr->a->type.kind))
        expr_each(search->world->traits[(*kind)->index].sight, note_seeing, &search->is_circular);
  return !search->is_circular;
}

// `sees` needs the viewer's `sight`, so working that out must not lead to another `sees`.
void check_sights(Loader *loader) {
  const World *world = loader->world;
  for (uint32_t kind = WORLD_KIND; kind < world->schema->kinds.count && world->schema->terrain.width;
       kind++) {
    const Node *node = node_get(loader->kind_nodes.items[kind], "sight");
    ViewerSearch search = {.world = world};
    expr_each(world->traits[kind].sight, check_viewer, &search);
    if (node && search.is_circular)
      report_error(loader, node->place,
                   "`sight` cannot use `sees` with a viewer whose own `sight` uses it; try `distance`");
  }
}
