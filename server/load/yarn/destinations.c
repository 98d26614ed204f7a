// The YAML dialogues that a node jumps or detours to, which take their parameters from it.
#include "server/load/yarn/syntax.h"

// One with a `when` fires by itself too, so it cannot count on being handed anything.
static bool is_sequel(const Loader *loader, const char *name) {
  const Node *own = is_yarn_node(loader, name) ? NULL : node_find(node_get(loader->root, "dialogue"), name);
  const Node *set_name = node_get(own, "set");
  const Node *set = set_name ? node_find(node_get(loader->root, "dialogue_sets"), set_name->text) : NULL;
  return own && !node_get(own, "when") && !node_get(set, "when");
}

static void add_sequels(Loader *loader, const Statement *statement, Node *list) {
  for (; statement; statement = statement->next) {
    const YarnExpr *title = statement->expr;
    bool leaves = statement->sort == STATEMENT_JUMP || statement->sort == STATEMENT_DETOUR;
    if (leaves && title->sort == YARN_STRING && is_sequel(loader, title->text))
      node_append(loader, list, node_scalar(loader, title->text, title->place));
    add_sequels(loader, statement->body, list);
  }
}

const Node *yarn_sequels(Loader *loader, const char *name) {
  const YarnNode *node =
      loader->yarn && !loader->yarn->is_broken ? names_get(&loader->yarn->nodes, name) : NULL;
  Node *list = node ? node_new(loader, NODE_LIST, node->place) : NULL;
  for (; node; node = node->next)
    add_sequels(loader, node->body, list);
  return list;
}
