#include "tests/support/true_view.h"

typedef struct Viewer {
  const State *state;
  SeenBy reach;
  Entity self;
  uint32_t language;
} Viewer;

static bool is_secret(const Viewer *viewer, Entity entity) {
  return viewer->reach < SEEN_BY_HOST && entity != viewer->self &&
         state_builtin(viewer->state, entity, FIELD_HIDDEN);
}

static uint64_t value_hash(const Viewer *viewer, ValueType type, Value value) {
  if (type == TYPE_TEXT)
    return hash_string(texts_get(&viewer->state->texts, value, viewer->language));
  return type == TYPE_WORD ? hash_string(viewer->state->schema->words.items[value]) : (uint32_t)value;
}

static uint64_t cell_hash(const Viewer *viewer, const Record *record, const Field *field, Pair cell) {
  bool keyed = field->shape != SHAPE_SINGLE;
  uint64_t value = value_hash(viewer, field->type.base, cell.value);
  uint64_t key = keyed ? value_hash(viewer, field->key.base, cell.key) : 0;
  bool blank = value == value_hash(viewer, field->type.base, 0) ||
               (keyed && field->key.base == TYPE_TEXT && key == value_hash(viewer, TYPE_TEXT, 0));
  if (blank || (field->type.base == TYPE_ENTITY && is_secret(viewer, cell.value)) ||
      (keyed && field->key.base == TYPE_ENTITY && is_secret(viewer, cell.key)))
    return 0;
  return hash_combine(hash_combine(hash_combine(hash_string(field->name), (uint32_t)record->id), key), value);
}

static uint64_t entity_hash(const Viewer *viewer, const Record *record, Acquaintance sight, bool in_full) {
  const Kind *kind =
      viewer->reach < SEEN_BY_HOST && record->id != viewer->self ? record->kind->seen_as : record->kind;
  uint64_t sum = hash_combine(hash_combine(hash_string(record->name), hash_string(kind->name)),
                              pair_key(record->id, (int32_t)sight));
  EACH(place, kind->fields) {
    const Field *field = kind_field(record->kind, (*place)->name);
    if (!field)
      continue;
    bool anothers =
        field->seen_by == SEEN_BY_SELF && viewer->reach == SEEN_BY_SELF && record->id != viewer->self;
    if (field->seen_by > viewer->reach || anothers || (!in_full && field->index != FIELD_TITLE))
      continue;
    if (field->shape == SHAPE_SINGLE)
      sum += cell_hash(viewer, record, field, (Pair){0, record->values[field->offset]});
    else
      EACH(pair, *record_pairs(viewer->state, record, field))
        sum += cell_hash(viewer, record, field, *pair);
  }
  return sum;
}

static Acquaintance sight_of(const Viewer *viewer, const Record *record) {
  const State *state = viewer->state;
  Value cell = state_get(state, viewer->self, schema_builtin(state->schema, FIELD_PERCEIVES), record->id);
  if (is_secret(viewer, record->id) ||
      (viewer->reach == SEEN_BY_ALL && state_is_concealed(state, record->id)))
    return cell == KNOWN_BY_NAME ? KNOWN_BY_NAME : UNKNOWN;
  if (viewer->reach != SEEN_BY_SELF || record->id == viewer->self || record->id == WORLD_ENTITY ||
      (record->values[FIELD_POS] && !record->values[FIELD_AWAY] &&
       state_builtin(state, viewer->self, FIELD_SEES_ALL_MAP)))
    return IN_SIGHT;
  return (Acquaintance)cell;
}

uint64_t true_view(const State *state, SeenBy reach, const char *player, uint32_t language) {
  Viewer viewer = {state, reach, player ? state_find(state, player) : NONE, language};
  uint64_t sum = 0;
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    Acquaintance sight = sight_of(&viewer, record);
    sum += sight == UNKNOWN ? 0 : entity_hash(&viewer, record, sight, sight == IN_SIGHT);
  }
  return sum;
}

// Takes in every cell, so that anything that should not have been sent spoils the hash.
uint64_t mirrored_view(const Mirror *mirror) {
  Viewer viewer = {mirror->state, SEEN_BY_ENGINE, NONE, 0};
  uint64_t sum = 0;
  EACH_MEMBER(record, mirror->state, mirror->state->schema->kinds.items[ROOT_KIND])
    sum += entity_hash(&viewer, record, mirror_acquaintance(mirror, record->id), true);
  return sum;
}
