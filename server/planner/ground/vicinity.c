// The part of a large world that lies around an actor: breadth first along references, and into what is
// there.
#include "server/planner/ground/world_query.h"

// So that one crowd, or one long set, does not fill it.
enum { MOST_PER_FIELD = 16 };

typedef struct Explorer {
  const View *view;
  Entities *found;
  Map is_found;
  uint32_t size;
} Explorer;

static void reach(Explorer *explorer, Entity entity) {
  if (explorer->found->count >= explorer->size || !view_kind(explorer->view, entity) ||
      map_get(&explorer->is_found, (uint64_t)entity))
    return;
  map_put(&explorer->is_found, (uint64_t)entity, true);
  ARRAY_PUSH(*explorer->found, entity);
}

static void reach_from(Explorer *explorer, Entity entity) {
  const View *view = explorer->view;
  EACH(field, view_kind(view, entity)->fields) {
    bool is_single = (*field)->shape == SHAPE_SINGLE;
    if ((*field)->seen_by == SEEN_BY_ENGINE ||
        (is_single ? (*field)->type : (*field)->key).base != TYPE_ENTITY)
      continue;
    const Pairs *pairs = is_single ? NULL : view_cells(view, entity, *field);
    if (is_single)
      reach(explorer, view_cell(view, entity, *field, 0));
    for (uint32_t i = 0; pairs && i < LESSER(pairs->count, MOST_PER_FIELD); i++)
      reach(explorer, pairs->items[i].key);
  }
  ReferrerList contents = view->referrers(view, entity, schema_builtin(view->state->schema, FIELD_AT), false);
  for (uint32_t i = 0; i < LESSER(contents.count, MOST_PER_FIELD); i++)
    reach(explorer, contents.items[i].entity);
}

void query_find_vicinity(WorldQuery *query, const PlanRequest *request, uint32_t size) {
  Explorer explorer = {request->view, &query->vicinity, .size = size};
  Parameters parameters = request->goal->is.parameters;
  query->vicinity.count = 0;
  reach(&explorer, request->actor);
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY)
      reach(&explorer, request->arguments[i]);
  for (uint32_t i = 0; i < query->vicinity.count && query->vicinity.count < size; i++)
    reach_from(&explorer, query->vicinity.items[i]);
  map_free(&explorer.is_found);
}
