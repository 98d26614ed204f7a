// The starting values that minds know. They are kept once, in tables of the world entity, however many minds
// believe them.
#include "server/beliefs/internal.h"

static void record_value(Sim *sim, const Lesson *lesson, Entity subject) {
  Belief truth = belief_of_truth(subject, lesson->start->field);
  belief_cells(sim, &truth, &sim->beliefs->cells);
  tables_store(sim, WORLD_ENTITY, lesson->start, subject, &sim->beliefs->cells);
}

static void record_lesson(Sim *sim, const Lesson *lesson, bool only_named) {
  const Field *time = lesson->start->time;
  only_named = only_named && state_pairs(sim->state, WORLD_ENTITY, time)->count;
  EACH_MEMBER(record, sim->state, lesson->start->field->owner) {
    if (familiarity_with(sim, lesson, record) != KNOWN_AT_START ||
        state_get(sim->state, WORLD_ENTITY, time, record->id) ||
        (only_named && !names_get(&sim->world->entities_by_name, record->name)))
      continue;
    record_value(sim, lesson, record->id);
    if (lesson->twin)
      record_value(sim, lesson->twin, record->id);
    state_set(sim->state, WORLD_ENTITY, time, record->id, AT_THE_START);
  }
}

void starts_record(Sim *sim, bool only_named) {
  const Minds *minds = &sim->world->minds;
  EACH(kind, sim->world->schema->kinds) {
    const Mentality *mentality = minds_of(minds, *kind);
    if (!mentality || mentality == minds_of(minds, (*kind)->parent))
      continue;
    EACH(lesson, mentality->lessons)
      if (lesson->start)
        record_lesson(sim, lesson, only_named);
  }
}

static void index_position(Sim *sim, const Record *record, Value position) {
  Grid *grid = &sim->beliefs->start_grid;
  if (!position || !on_map(&sim->world->schema->terrain, point_of(position)))
    return;
  if (!grid->cells)
    grid_init(grid, sim->world->schema);
  grid_move(grid, NONE, (Spot){record->id, position, record->slot, record->kind->index, .standing = true});
}

static void index_reference(Sim *sim, const Field *field, Entity holder, ValueType type, Value target) {
  const Record *record = type == TYPE_ENTITY ? state_record(sim->state, target) : NULL;
  if (!record)
    return;
  ARRAY_PUSH(sim->beliefs->start_references, (StartReference){field->index, target, holder});
  sim->beliefs->is_holder.items[record->slot] |= field->index == FIELD_AT;
}

static int compare_references(const void *first, const void *second) {
  const StartReference *a = first;
  const StartReference *b = second;
  if (a->field != b->field)
    return COMPARE(a->field, b->field);
  return a->target != b->target ? COMPARE(a->target, b->target) : COMPARE(a->holder, b->holder);
}

void starts_index(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  EACH(tables, sim->world->minds.starts) {
    const Field *field = (*tables)->field;
    EACH(cell, *state_pairs(sim->state, WORLD_ENTITY, (*tables)->value)) {
      const Record *record = state_record(sim->state, cell->key);
      if (!record)
        continue;
      if (field->index == FIELD_POS)
        index_position(sim, record, cell->value);
      Belief start = {.subject = cell->key, .field = field, .keeper = WORLD_ENTITY, .tables = *tables};
      belief_cells(sim, &start, &beliefs->cells);
      EACH(held, beliefs->cells) {
        index_reference(sim, field, cell->key, field->key.base, held->key);
        index_reference(sim, field, cell->key, field->type.base, held->value);
      }
    }
  }
  ARRAY_SORT(beliefs->start_references, compare_references);
}

Entity starts_next_holder(const Sim *sim, Entity target, const Field *field, Entity after) {
  const Beliefs *beliefs = sim->beliefs;
  StartReference last = {field->index, target, after};
  ARRAY_RANK(rank, beliefs->start_references, reference, compare_references(reference, &last) <= 0);
  const StartReference *next =
      rank < beliefs->start_references.count ? &beliefs->start_references.items[rank] : NULL;
  return next && next->field == field->index && next->target == target ? next->holder : NONE;
}
