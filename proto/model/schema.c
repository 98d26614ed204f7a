#include "proto/model/schema.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

typedef struct Builtin {
  const char *name;
  ValueType type;
  Shape shape;
  ValueType key;
} Builtin;

// Authors cannot write a name that starts with "~", so the engine's fields clash with none of theirs.
static const Builtin BUILTINS[BUILTIN_FIELD_COUNT] = {
    [FIELD_TITLE] = {.name = "title", TYPE_TEXT},
    [FIELD_DESCRIPTION] = {.name = "description", TYPE_TEXT},
    [FIELD_ALIASES] = {.name = "aliases", TYPE_BOOL, SHAPE_SET, TYPE_TEXT},
    [FIELD_GLYPH] = {.name = "glyph", TYPE_TEXT},
    [FIELD_COLOR] = {.name = "color", TYPE_TEXT},
    [FIELD_HIDDEN] = {.name = "hidden", TYPE_BOOL},
    [FIELD_AT] = {.name = "at", TYPE_ENTITY},
    [FIELD_POS] = {.name = "pos", TYPE_POSITION},
    [FIELD_DOING] = {.name = "doing", TYPE_WORD},
    [FIELD_AWAY] = {.name = "away", TYPE_BOOL},
    [FIELD_IS_PLAYER] = {.name = "~is_player", TYPE_BOOL},
    [FIELD_PERCEIVES] = {.name = "~perceives", TYPE_INT, SHAPE_TABLE, TYPE_ENTITY},
    [FIELD_SEES_ALL_MAP] = {.name = "~sees_all_map", TYPE_BOOL},
    [FIELD_PLAYED] = {.name = "~played", TYPE_INT, SHAPE_TABLE, TYPE_TEXT},
    [FIELD_MARKS] = {.name = "~marks", TYPE_INT, SHAPE_TABLE, TYPE_TEXT},
};

static Type builtin_type(ValueType base, const Kind *root) {
  return (Type){.base = base, .kind = base == TYPE_ENTITY ? root : NULL};
}

Schema *schema_new(void) {
  Schema *schema = NEW(Schema);
  ARRAY_PUSH(schema->words, "none");
  ARRAY_PUSH(schema->word_hashes, 0);
  Kind *root = schema_add_kind(schema, "entity", NULL);
  for (int i = 0; i < BUILTIN_FIELD_COUNT; i++) {
    Field *field = schema_add_field(schema, root, BUILTINS[i].name);
    field->shape = BUILTINS[i].shape;
    field->type = builtin_type(BUILTINS[i].type, root);
    field->key = builtin_type(BUILTINS[i].key, root);
    field->seen_by = i >= FIELD_IS_PLAYER ? SEEN_BY_ENGINE : SEEN_BY_ALL;
  }
  schema_add_kind(schema, "world", root);
  return schema;
}

void schema_free(Schema *schema) {
  if (!schema)
    return;
  EACH(kind, schema->kinds)
    ARRAY_FREE((*kind)->fields);
  ARRAY_FREE(schema->kinds);
  ARRAY_FREE(schema->fields);
  ARRAY_FREE(schema->words);
  ARRAY_FREE(schema->word_hashes);
  ARRAY_FREE(schema->languages);
  ARRAY_FREE(schema->layers);
  names_free(&schema->kinds_by_name);
  names_free(&schema->words_by_name);
  ARRAY_FREE(schema->word_labels);
  map_free(&schema->word_labels_by_key);
  names_free(&schema->phrases);
  names_free(&schema->images);
  arena_free(&schema->arena);
  free(schema);
}

Kind *schema_add_kind(Schema *schema, const char *name, const Kind *parent) {
  Kind *kind = ARENA_NEW(&schema->arena, Kind);
  kind->name = arena_string(&schema->arena, name);
  kind->parent = parent;
  kind->seen_as = parent && kind_is_disguised(parent) ? parent->seen_as : kind;
  kind->index = (uint16_t)schema->kinds.count;
  if (parent) {
    kind->depth = (uint16_t)(parent->depth + 1);
    memcpy(kind->lineage, parent->lineage, sizeof kind->lineage);
    EACH(field, parent->fields)
      ARRAY_PUSH(kind->fields, *field);
  }
  kind->lineage[kind->depth] = kind;
  ARRAY_PUSH(schema->kinds, kind);
  names_put(&schema->kinds_by_name, kind->name, kind);
  return kind;
}

Field *schema_add_field(Schema *schema, Kind *kind, const char *name) {
  Field *field = ARENA_NEW(&schema->arena, Field);
  *field = (Field){.name = arena_string(&schema->arena, name),
                   .owner = kind,
                   .index = (uint16_t)schema->fields.count,
                   .offset = (uint16_t)kind->fields.count,
                   .type.base = TYPE_INT,
                   .min = INT32_MIN,
                   .max = INT32_MAX,
                   .is_image = strcmp(name, IMAGE_FIELD) == 0,
                   .name_hash = hash_string(name)};
  ARRAY_PUSH(schema->fields, field);
  ARRAY_PUSH(kind->fields, field);
  return field;
}

Field *schema_insert_field(Schema *schema, Kind *kind, const char *name) {
  Field *field = schema_add_field(schema, kind, name);
  Field **fields = schema->fields.items;
  for (; fields[field->index - 1]->owner->index > kind->index; field->index--) {
    Field *later = fields[field->index] = fields[field->index - 1];
    later->index++;
    if (kind_is(later->owner, kind))
      later->offset++;
  }
  fields[field->index] = field;
  EACH(other, schema->kinds)
    if (*other != kind && kind_is(*other, kind))
      ARRAY_INSERT((*other)->fields, field->offset, field);
  return field;
}

Value schema_add_word(Schema *schema, const char *word) {
  if (!schema_word(schema, word) && strcmp(word, schema->words.items[NONE]) != 0) {
    Value *index = ARENA_NEW(&schema->arena, Value);
    *index = (Value)schema->words.count;
    ARRAY_PUSH(schema->words, arena_string(&schema->arena, word));
    ARRAY_PUSH(schema->word_hashes, hash_string(word));
    names_put(&schema->words_by_name, ARRAY_LAST(schema->words), index);
  }
  return schema_word(schema, word);
}

const Kind *schema_kind(const Schema *schema, const char *name) {
  return names_get(&schema->kinds_by_name, name);
}

Value schema_word(const Schema *schema, const char *word) {
  const Value *index = names_get(&schema->words_by_name, word);
  return index ? *index : NONE;
}

const Field *kind_field(const Kind *kind, const char *name) {
  uint64_t hash = hash_string(name);
  EACH(field, kind->fields)
    if ((*field)->name_hash == hash && strcmp((*field)->name, name) == 0)
      return *field;
  return NULL;
}

const Field *kind_counterpart(const Kind *kind, const Field *field) {
  if (kind_is(kind, field->owner))
    return field;
  const Field *other = kind_field(kind, field->name);
  bool is_alike = other && other->seen_by == field->seen_by && other->shape == field->shape &&
                  other->type.base == field->type.base && other->key.base == field->key.base;
  return is_alike ? other : NULL;
}

static int tag_character(char character) {
  return character == '_' ? '-' : tolower((unsigned char)character);
}

int schema_language_named(const Schema *schema, const char *tag, size_t length) {
  for (uint32_t language = 0; language < schema->languages.count; language++) {
    const char *known = schema->languages.items[language];
    size_t same = 0;
    while (same < length && tag_character(known[same]) == tag_character(tag[same]))
      same++;
    if (same == length && !known[same])
      return (int)language;
  }
  return -1;
}

// The language of the tag's longest beginning that ends with a subtag and is shorter than `length`, or 0.
static uint32_t wider_language(const Schema *schema, const char *tag, size_t length) {
  while (length-- > 1) {
    int wider = tag_character(tag[length]) == '-' ? schema_language_named(schema, tag, length) : -1;
    if (wider >= 0)
      return (uint32_t)wider;
  }
  return 0;
}

uint32_t schema_language(const Schema *schema, const char *tag) {
  if (!tag)
    return 0;
  size_t length = strcspn(tag, ".");
  int exact = schema_language_named(schema, tag, length);
  return exact >= 0 ? (uint32_t)exact : wider_language(schema, tag, length);
}

uint32_t schema_fallback(const Schema *schema, uint32_t language) {
  const char *tag = schema->languages.items[language];
  return language ? wider_language(schema, tag, strlen(tag)) : 0;
}

bool languages_are_related(const char *a, const char *b) {
  size_t length = strcspn(a, "-_");
  return strcspn(b, "-_") == length && strncasecmp(a, b, length) == 0;
}

Value terrain_position(const Terrain *terrain, Coordinates coordinates) {
  if (terrain_is_hosts(terrain))
    return lattice_position(&terrain->lattice, coordinates);
  double x = floor(coordinates.at[0] + 0.5);
  double y = floor(coordinates.at[1] + 0.5);
  bool is_on_map = x >= 0 && y >= 0 && x < terrain->width && y < terrain->height;
  return is_on_map ? position_at((int32_t)x, (int32_t)y) : NONE;
}
