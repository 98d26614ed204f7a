#include "tests/support/churn.h"

#include <stdio.h>

static Field *add_field(Schema *schema, Kind *kind, const char *name, Type type, SeenBy seen_by) {
  Field *field = schema_add_field(schema, kind, name);
  field->type = type;
  field->seen_by = seen_by;
  return field;
}

static void add_keyed(Schema *schema, Kind *kind, const char *name, Type key, Type type, SeenBy seen_by) {
  Field *field = add_field(schema, kind, name, type, seen_by);
  field->shape = type.base == TYPE_BOOL ? SHAPE_SET : SHAPE_TABLE;
  field->key = key;
}

static Type enum_of(Schema *schema, const char *first, const char *second) {
  Value *words = ARENA_ARRAY(&schema->arena, Value, 2);
  words[0] = schema_add_word(schema, first);
  words[1] = schema_add_word(schema, second);
  return (Type){.base = TYPE_WORD, .words = {words, 2}};
}

Schema *churn_schema(void) {
  Schema *schema = schema_new();
  ARRAY_PUSH(schema->languages, "en");
  ARRAY_PUSH(schema->languages, "de");
  ARRAY_PUSH(schema->layers, "danger");
  schema->terrain = (Terrain){5, 3, ARENA_ARRAY(&schema->arena, uint8_t, 15)};
  schema->terrain.walls[1] = schema->terrain.walls[14] = 1;
  schema->fields.items[FIELD_DOING]->type = enum_of(schema, "walk", "rest");
  Type number = {.base = TYPE_INT};
  Type flag = {.base = TYPE_BOOL};
  Type text = {.base = TYPE_TEXT};
  Type entity = {.base = TYPE_ENTITY, .kind = schema->kinds.items[ROOT_KIND]};

  Kind *thing = schema_add_kind(schema, "thing", schema->kinds.items[ROOT_KIND]);
  add_field(schema, thing, "count", number, SEEN_BY_ALL);
  add_field(schema, thing, "owner", entity, SEEN_BY_ALL);
  add_field(schema, thing, "guilt", enum_of(schema, "innocent", "murderer"), SEEN_BY_HOST);
  add_field(schema, schema->kinds.items[WORLD_KIND], "day", number, SEEN_BY_ALL)->max = 1000;
  Kind *player = schema_add_kind(schema, "player", thing);
  add_field(schema, player, "memories.motto", text, SEEN_BY_SELF);
  add_keyed(schema, player, "memories.met", entity, flag, SEEN_BY_SELF);
  add_keyed(schema, player, "trust", entity, number, SEEN_BY_ALL);
  add_keyed(schema, player, "partner", entity, entity, SEEN_BY_ALL);
  add_keyed(schema, player, "skills", enum_of(schema, "cook", "ride"), flag, SEEN_BY_ALL);

  Kind *mimic = schema_add_kind(schema, "mimic", schema->kinds.items[ROOT_KIND]);
  mimic->seen_as = thing;
  add_field(schema, mimic, "prey", entity, SEEN_BY_ALL);
  add_field(schema, mimic, "owner", entity, SEEN_BY_ALL);
  add_field(schema, mimic, "count", number, SEEN_BY_ALL);
  return schema;
}

static void add(State *state, const char *kind, const char *name) {
  Entity id = state_add(state, state->last_id + 1, schema_kind(state->schema, kind), name)->id;
  state_set(state, id, schema_builtin(state->schema, FIELD_IS_PLAYER), 0, strcmp(kind, "player") == 0);
}

static void add_missing_players(State *state) {
  for (int i = 1; i <= CHURN_PLAYERS; i++) {
    char name[32];
    snprintf(name, sizeof name, "player_%d", i);
    if (!state_find(state, name))
      add(state, "player", name);
  }
}

State *churn_state(const Schema *schema) {
  State *state = state_new(schema);
  add(state, "world", "world");
  add_missing_players(state);
  return state;
}

static const Record *any_of(const State *state, Random *random, const Kind *kind) {
  int32_t left = random_below(random, (int32_t)GREATER(state_count(state, kind), 1));
  EACH_MEMBER(record, state, kind)
    if (left-- == 0)
      return record;
  return NULL;
}

static Value any_value(State *state, Random *random, const Type *type, Value before) {
  static const Value NUMBERS[] = {1, 2, -1, -33, 127, 128, 70000, INT32_MAX, INT32_MIN};
  static const char *const TEXTS[][CHURN_LANGUAGES] = {{"yes", "ja"}, {"ok", "ok"}, {"", "nur deutsch"}};
  switch (type->base) {
  case TYPE_BOOL:
    return 1;
  case TYPE_INT:
    return NUMBERS[random_below(random, LENGTH_OF(NUMBERS))];
  case TYPE_WORD:
    return type->words.items[random_below(random, (int32_t)type->words.count)];
  case TYPE_TEXT:
    return texts_add(&state->texts, TEXTS[random_below(random, LENGTH_OF(TEXTS))]);
  case TYPE_ENTITY:
    return any_of(state, random, type->kind)->id;
  default: {
    int32_t x = before ? position_x(before) : MAX_MAP_SIDE - 3;
    int32_t y = before ? position_y(before) : 0;
    x += random_below(random, 4) - 2;
    y += random_below(random, 3) - 1;
    return position_at(LESSER(GREATER(x, 0), MAX_MAP_SIDE - 1), GREATER(y, 0));
  }
  }
}

static void write_any(State *state, Random *random, const Record *record) {
  const Field *field = record->kind->fields.items[random_below(random, (int32_t)record->kind->fields.count)];
  if (random_below(random, 4) == 0)
    field = schema_builtin(state->schema, FIELD_POS);
  bool keeps_world_plain =
      record->id == WORLD_ENTITY &&
      (field->index == FIELD_HIDDEN || field->index == FIELD_AWAY || field->index == FIELD_AT);
  if (field->index == FIELD_IS_PLAYER || field->index == FIELD_PERCEIVES || keeps_world_plain)
    return;
  Value key = field->shape == SHAPE_SINGLE ? 0 : any_value(state, random, &field->key, 0);
  bool clears =
      random_below(random, field->index == FIELD_HIDDEN ? 3 : 4) >= (field->index == FIELD_HIDDEN ? 1 : 3);
  Value before = state_get(state, record->id, field, key);
  state_set(state, record->id, field, key, clears ? 0 : any_value(state, random, &field->type, before));
}

static void clear_references(State *state, const Record *holder, const Field *field, Entity gone) {
  if (field->shape == SHAPE_SINGLE) {
    if (field->type.base == TYPE_ENTITY && holder->values[field->offset] == gone)
      state_set(state, holder->id, field, 0, NONE);
    return;
  }
  for (uint32_t i = record_pairs(state, holder, field)->count; i-- > 0;) {
    Pair pair = record_pairs(state, holder, field)->items[i];
    if ((field->key.base == TYPE_ENTITY && pair.key == gone) ||
        (field->type.base == TYPE_ENTITY && pair.value == gone))
      state_set(state, holder->id, field, pair.key, 0);
  }
}

static void remove_entity(State *state, Entity gone) {
  EACH_MEMBER(holder, state, state->schema->kinds.items[ROOT_KIND])
    EACH(field, holder->kind->fields)
      clear_references(state, holder, *field, gone);
  state_remove(state, gone);
}

static void hide_the_hidden(State *state) {
  EACH_MEMBER(player, state, schema_kind(state->schema, "player"))
    EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
      if (record_conceals(record))
        state_set(state, player->id, schema_builtin(state->schema, FIELD_PERCEIVES), record->id, UNKNOWN);
}

void churn(State *state, Random *random, int32_t most) {
  const Kind *root = state->schema->kinds.items[ROOT_KIND];
  for (int32_t left = random_below(random, most + 1); left > 0; left--) {
    const Record *record = any_of(state, random, root);
    const Record *player = any_of(state, random, schema_kind(state->schema, "player"));
    int32_t choice = random_below(random, 100);
    char name[32];
    snprintf(name, sizeof name, choice % 2 ? "thing_%d" : "thing_0%d", random_below(random, 30));
    if (choice < 6 && !state_find(state, name))
      add(state, choice < 2 ? "mimic" : "thing", name);
    else if (choice < 9 && record->id != WORLD_ENTITY)
      remove_entity(state, record->id);
    else if (choice < 10)
      add_missing_players(state);
    else if (choice < 35 && player)
      state_set(state, player->id, schema_builtin(state->schema, FIELD_PERCEIVES), record->id, choice % 3);
    else
      write_any(state, random, choice < 50 && player ? player : record);
  }
  hide_the_hidden(state);
}
