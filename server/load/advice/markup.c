#include "server/load/advice/advice.h"

static const Node *find_markup(const Node *node) {
  static const char *const SIGNS[] = {"[b]", "[i]", "[/", "/]"};
  for (size_t i = 0; node->type == NODE_SCALAR && i < LENGTH_OF(SIGNS); i++)
    if (strstr(node->text, SIGNS[i]))
      return node;
  EACH_CHILD(child, node) {
    const Node *found = find_markup(child);
    if (found)
      return found;
  }
  return NULL;
}

void advise_on_markup(Loader *loader) {
  EACH_CHILD(dialogue, node_get(loader->root, "dialogue")) {
    const Node *text = find_markup(dialogue);
    if (text)
      report_warning(
          loader, text->place,
          "markup such as `[b]` is read only in Yarn, so here it is shown as it is written; take it "
          "out, or write `%.200s` as a Yarn node",
          dialogue->key);
  }
}
