#include "server/session/reload_starts.h"

// Starts refer to a world's entities and texts, and cells to a state's.
typedef struct Vocabulary {
  const Schema *schema;
  const Texts *texts;
  const World *world;
  const State *state;
} Vocabulary;

static uint64_t value_fingerprint(const Vocabulary *vocabulary, ValueType type, Value value) {
  if (type == TYPE_TEXT)
    return vocabulary->texts->all.items[value].hash;
  if (type == TYPE_WORD)
    return hash_string(vocabulary->schema->words.items[value]);
  if (type != TYPE_ENTITY || !value)
    return (uint32_t)value;
  if (vocabulary->world)
    return hash_string(vocabulary->world->entities.items[value - 1].name);
  const Record *record = state_record(vocabulary->state, value);
  return record ? hash_string(record->name) : 0;
}

static uint64_t cell_fingerprint(const Vocabulary *vocabulary, const Field *field, Value key, Value value) {
  if (!value)
    return 0;
  return hash_combine(key ? value_fingerprint(vocabulary, field->key.base, key) : 0,
                      value_fingerprint(vocabulary, field->type.base, value));
}

Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field) {
  EACH(start, blueprint->starts)
    if (start->field == field)
      return blueprint->starts;
  return world->traits[blueprint->kind->index].starts;
}

uint64_t starts_fingerprint(const World *world, const Blueprint *blueprint, const Field *field) {
  Vocabulary vocabulary = {world->schema, &world->texts, .world = world};
  Starts starts = starts_for(world, blueprint, field);
  uint64_t sum = 0;
  EACH(start, starts)
    if (start->field == field)
      sum = (field->shape == SHAPE_SINGLE ? 0 : sum) +
            cell_fingerprint(&vocabulary, field, start->key, start->value);
  return sum;
}

uint64_t cells_fingerprint(const State *state, const Record *record, const Field *field) {
  Vocabulary vocabulary = {state->schema, &state->texts, .state = state};
  if (field->shape == SHAPE_SINGLE)
    return cell_fingerprint(&vocabulary, field, 0, record->values[field->offset]);
  uint64_t sum = 0;
  EACH(pair, *record_pairs(state, record, field))
    sum += cell_fingerprint(&vocabulary, field, pair->key, pair->value);
  return sum;
}
