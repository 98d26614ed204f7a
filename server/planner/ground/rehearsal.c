// Takes a plan's steps in thought, to learn which entities they change or come to refer to. Checking the plan
// then needs cases only for those, and not for all members of their kinds.
#include "server/lang/writes.h"
#include "server/planner/ground/internal.h"

// The world as the steps so far have left its cells.
typedef struct Rehearsal {
  View view;
  const View *base;
  Map written; // by cell_key: its value, with bit 32 set
} Rehearsal;

static Value rehearsed_cell(const View *view, Entity entity, const Field *field, Value key) {
  const Rehearsal *rehearsal = (const Rehearsal *)view; // its first member
  uint64_t written = map_get(&rehearsal->written, cell_key(field, entity, key));
  return written ? (Value)(uint32_t)written : view_cell(rehearsal->base, entity, field, key);
}

static Entity make_nothing(void *context, uint32_t first) {
  (void)context, (void)first;
  return NONE;
}

static void rehearse_write(Rehearsal *rehearsal, const Write *write, Entities *relevant) {
  const Field *field = effect_field(write->effect);
  if (!field)
    return;
  Value before = rehearsed_cell(&rehearsal->view, write->entity, field, write->key);
  Merge merge = merge_begin(field->type.base, before);
  merge_write(&merge, effect_merging(write->effect), write->value);
  Value after = merge_result(&merge, field->min, field->max);
  map_put(&rehearsal->written, cell_key(field, write->entity, write->key), pair_key(1, after));
  if (field->type.base == TYPE_ENTITY) {
    ARRAY_PUSH(*relevant, before);
    ARRAY_PUSH(*relevant, after);
  }
}

void query_rehearse(WorldQuery *query) {
  if (!query->steps.count)
    return;
  Rehearsal rehearsal = {*query->view, query->view, {0}};
  rehearsal.view.cell = rehearsed_cell;
  rehearsal.view.total = NULL;
  rehearsal.view.is_indexed = false;
  Writes writes = {0};
  query->relevant.count = query->changed.count = query->changed_by.count = 0;
  ARRAY_PUSH(query->relevant, query->request->actor);
  EACH(step, query->steps) {
    const Action *action = step->action;
    Scope scope =
        scope_in(&rehearsal.view, query->request->actor, step->arguments, action->is.parameters.count);
    scope.planning = true;
    const Effects lists[] = {action->expects, action->effects};
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
      writes.count = 0;
      effects_resolve((Resolver){&scope, &writes, .make_entity = make_nothing}, lists[i]);
      EACH(write, writes) {
        rehearse_write(&rehearsal, write, &query->relevant);
        ARRAY_PUSH(query->changed, write->entity);
        ARRAY_PUSH(query->changed_by, (Value)(step - query->steps.items));
      }
    }
    for (uint32_t i = 0; i < action->is.parameters.count; i++)
      if (action->is.parameters.items[i].type.base == TYPE_ENTITY)
        ARRAY_PUSH(query->relevant, step->arguments[i]);
  }
  entities_order(&query->relevant, 0);
  query->steps.count = 0;
  ARRAY_FREE(writes);
  map_free(&rehearsal.written);
}
