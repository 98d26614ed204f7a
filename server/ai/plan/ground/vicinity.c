// The part of a large world that lies around an actor: breadth first along references, and into what is
// there.
#include "server/ai/plan/ground/survey.h"
#include "server/sim/referrers.h"

// So that one crowd, or one long set, does not fill it.
enum { MOST_PER_FIELD = 16 };

typedef struct Explorer {
  const Sim *sim;
  Entities *found;
  Map is_found;
  uint32_t size;
} Explorer;

static void reach(Explorer *explorer, Entity entity) {
  if (explorer->found->count >= explorer->size || !state_record(explorer->sim->state, entity) ||
      map_get(&explorer->is_found, (uint64_t)entity))
    return;
  map_put(&explorer->is_found, (uint64_t)entity, true);
  ARRAY_PUSH(*explorer->found, entity);
}

static void reach_from(Explorer *explorer, const Record *record) {
  const Sim *sim = explorer->sim;
  EACH(field, record->kind->fields) {
    bool is_single = (*field)->shape == SHAPE_SINGLE;
    if ((*field)->seen_by == SEEN_BY_ENGINE ||
        (is_single ? (*field)->type : (*field)->key).base != TYPE_ENTITY)
      continue;
    const Pairs *pairs = is_single ? NULL : record_pairs(sim->state, record, *field);
    if (is_single)
      reach(explorer, record->values[(*field)->offset]);
    for (uint32_t i = 0; pairs && i < LESSER(pairs->count, MOST_PER_FIELD); i++)
      reach(explorer, pairs->items[i].key);
  }
  ReferrerList contents = referrers_through(sim, record->id, schema_builtin(sim->world->schema, FIELD_AT));
  for (uint32_t i = 0; i < LESSER(contents.count, MOST_PER_FIELD); i++)
    reach(explorer, contents.items[i].entity);
}

void survey_find_vicinity(Survey *survey, const PlanRequest *request, uint32_t size) {
  Explorer explorer = {request->sim, &survey->vicinity, .size = size};
  Parameters parameters = request->goal->is.parameters;
  survey->vicinity.count = 0;
  reach(&explorer, request->actor);
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY)
      reach(&explorer, request->arguments[i]);
  for (uint32_t i = 0; i < survey->vicinity.count && survey->vicinity.count < size; i++)
    reach_from(&explorer, state_record(request->sim->state, survey->vicinity.items[i]));
  map_free(&explorer.is_found);
}
