#include "server/session/edits/carry.h"

static Value in_session(const Entity *named, Type type, Value value) {
  return type.base == TYPE_ENTITY && value ? named[value - 1] : value;
}

static void note_starts(Starts starts, const Entity *named, Value *values) {
  EACH(start, starts) {
    const Field *field = start->field;
    if (field->shape != SHAPE_SINGLE)
      continue;
    if (start->value && (field->index == FIELD_AT || field->index == FIELD_POS))
      values[FIELD_AT] = values[FIELD_POS] = NONE;
    values[field->offset] = in_session(named, field->type, start->value);
  }
}

void find_start_values(const World *world, const Blueprint *blueprint, const Entity *named, Values *out) {
  out->count = 0;
  ARRAY_RESIZE(*out, blueprint->kind->fields.count);
  note_starts(world->traits[blueprint->kind->index].starts, named, out->items);
  note_starts(blueprint->starts, named, out->items);
}

static int compare_keys(const void *left, const void *right) {
  return COMPARE(((const Pair *)left)->key, ((const Pair *)right)->key);
}

void find_start_cells(const World *world, const Blueprint *blueprint, const Entity *named, const Field *field,
                      Pairs *out) {
  out->count = 0;
  Starts starts = starts_for(world, blueprint, field);
  EACH(start, starts) {
    if (start->field != field)
      continue;
    Pair cell = {in_session(named, field->key, start->key), in_session(named, field->type, start->value)};
    if (cell.key && cell.value)
      ARRAY_PUSH(*out, cell);
  }
  ARRAY_SORT(*out, compare_keys);
}

static bool any_differs(Starts starts, const Entity *named, const Entity *others) {
  EACH(start, starts) {
    const Field *field = start->field;
    if (in_session(named, field->key, start->key) != in_session(others, field->key, start->key) ||
        in_session(named, field->type, start->value) != in_session(others, field->type, start->value))
      return true;
  }
  return false;
}

bool starts_differ(const World *world, const Blueprint *blueprint, const Entity *named,
                   const Entity *others) {
  return any_differs(world->traits[blueprint->kind->index].starts, named, others) ||
         any_differs(blueprint->starts, named, others);
}
