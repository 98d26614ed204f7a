#include "proto/wire/schemas.h"

#include "proto/wire/coordinates.h"

#include <stdio.h>

#include "proto/model/labels.h"

static const char *const BASES[] = {"bool", "int", "word", "text", "entity", "position", "number"};
static const char *const SHAPES[] = {"single", "set", "table"};
static const char *const SEEN_BY[] = {"all", "self", "host", "engine"};

static void pack_string_entry(Buffer *out, const char *key, const char *string) {
  pack_string(out, key);
  pack_string(out, string);
}

static void pack_int_entry(Buffer *out, const char *key, int64_t number) {
  pack_string(out, key);
  pack_int(out, number);
}

static void pack_strings(Buffer *out, const char *const *strings, uint32_t count) {
  pack_array(out, count);
  for (uint32_t i = 0; i < count; i++)
    pack_string(out, strings[i]);
}

static bool has_label(Label label, const Lens *lens) {
  return label && (lens->language == EVERY_LANGUAGE || label[lens->language]);
}

// A string or nil; or a list of those, for every language.
static void pack_label(Buffer *out, const Schema *schema, Label label, const Lens *lens) {
  if (!label)
    pack_nil(out);
  else if (lens->language == EVERY_LANGUAGE)
    pack_strings(out, label, schema->languages.count);
  else
    pack_string(out, label[lens->language]);
}

static void pack_label_entry(Buffer *out, const Schema *schema, const char *key, Label label,
                             const Lens *lens) {
  if (!has_label(label, lens))
    return;
  pack_string(out, key);
  pack_label(out, schema, label, lens);
}

static void pack_type(Buffer *out, const Schema *schema, const char *key, const Type *type,
                      const Lens *lens) {
  bool has_labels = false;
  EACH(word, type->words)
    has_labels |= has_label(schema_word_label(schema, *type, *word), lens);
  pack_string(out, key);
  pack_map(out, 1U + (type->kind != NULL) + (type->words.count > 0) + has_labels);
  pack_string_entry(out, "base", BASES[type->base]);
  if (type->kind)
    pack_int_entry(out, "kind", type->kind->index);
  if (!type->words.count)
    return;
  pack_string(out, "words");
  pack_array(out, type->words.count);
  EACH(word, type->words)
    pack_int(out, *word);
  if (!has_labels)
    return;
  pack_string(out, "labels");
  pack_array(out, type->words.count);
  EACH(word, type->words)
    pack_label(out, schema, schema_word_label(schema, *type, *word), lens);
}

static bool is_shown(const Schema *schema, const Field *field, const Lens *lens) {
  return field->seen_by <= lens->reach && lens_shows_kind(lens, schema, field->owner);
}

static void pack_bound(Buffer *out, const char *key, const Field *field, Value bound) {
  pack_string(out, key);
  if (field->type.base == TYPE_NUMBER)
    pack_number(out, bound);
  else
    pack_int(out, bound);
}

static void pack_field(Buffer *out, const Schema *schema, const Field *field, const Lens *lens) {
  bool shown = is_shown(schema, field, lens);
  bool keyed = field->shape != SHAPE_SINGLE;
  uint32_t bounds = 0U + (field->min != INT32_MIN) + (field->max != INT32_MAX);
  pack_map(out, (shown ? 5U + keyed + bounds + has_label(field->label, lens) : 1) + field->labelled);
  pack_int_entry(out, "kind", field->owner->index);
  if (field->labelled) {
    pack_string(out, "labelled");
    pack_bool(out, true);
  }
  if (!shown)
    return;
  pack_string_entry(out, "name", field->name);
  pack_string_entry(out, "shape", SHAPES[field->shape]);
  pack_string_entry(out, "seen_by", SEEN_BY[field->seen_by]);
  pack_label_entry(out, schema, "label", field->label, lens);
  pack_type(out, schema, "type", &field->type, lens);
  if (keyed)
    pack_type(out, schema, "key", &field->key, lens);
  if (field->min != INT32_MIN)
    pack_bound(out, "min", field, field->min);
  if (field->max != INT32_MAX)
    pack_bound(out, "max", field, field->max);
}

// The words of a secret field would give it away, so only those that a shown field lists are sent.
static void pack_words(Buffer *out, const Schema *schema, const Lens *lens) {
  bool *listed = NEW_ARRAY(bool, schema->words.count);
  listed[NONE] = true;
  EACH(field, schema->fields) {
    if (!is_shown(schema, *field, lens))
      continue;
    EACH(word, (*field)->type.words)
      listed[*word] = true;
    EACH(word, (*field)->key.words)
      listed[*word] = true;
  }
  pack_array(out, schema->words.count);
  for (uint32_t i = 0; i < schema->words.count; i++)
    pack_string(out, listed[i] || lens->reach >= SEEN_BY_HOST ? schema->words.items[i] : NULL);
  free(listed);
}

static void pack_terrain(Buffer *out, const Terrain *terrain) {
  pack_map(out, 2U + (terrain->walls != NULL) + (terrain->art != NULL));
  if (terrain->art)
    pack_string_entry(out, "art", terrain->art);
  pack_int_entry(out, "width", terrain->width);
  pack_int_entry(out, "height", terrain->height);
  if (!terrain->walls)
    return;
  size_t tiles = (size_t)terrain->width * (size_t)terrain->height;
  uint8_t *bits = NEW_ARRAY(uint8_t, (tiles + 7) / 8);
  for (size_t i = 0; i < tiles; i++)
    bits[i / 8] |= (uint8_t)((terrain->walls[i] != 0) << i % 8);
  pack_string(out, "walls");
  pack_bytes(out, bits, (tiles + 7) / 8);
  free(bits);
}

static void pack_kind(Buffer *out, const Schema *schema, const Kind *kind, const Lens *lens) {
  char withheld[16];
  snprintf(withheld, sizeof withheld, "~withheld_%u", kind->index);
  bool shown = lens_shows_kind(lens, schema, kind);
  bool tells_disguise = kind_is_disguised(kind) && lens->reach >= SEEN_BY_HOST;
  bool tells_players = kind == schema->player_kind && lens->reach == SEEN_BY_ENGINE;
  Label label = shown ? kind->label : NULL;
  pack_map(out, 1U + (kind->parent != NULL) + tells_disguise + tells_players + has_label(label, lens));
  pack_string_entry(out, "name", shown ? kind->name : withheld);
  pack_label_entry(out, schema, "label", label, lens);
  if (kind->parent)
    pack_int_entry(out, "parent", kind->parent->index);
  if (tells_disguise)
    pack_int_entry(out, "seen_as", kind->seen_as->index);
  if (tells_players) {
    pack_string(out, "of_players");
    pack_bool(out, true);
  }
}

static void pack_phrases(Buffer *out, const Schema *schema, const Lens *lens) {
  uint32_t count = 0;
  EACH(phrase, schema->phrases.entries)
    count += has_label(phrase->value, lens);
  pack_map(out, count);
  EACH(phrase, schema->phrases.entries)
    pack_label_entry(out, schema, phrase->name, phrase->value, lens);
}

static void pack_images(Buffer *out, const Schema *schema) {
  pack_string(out, "images");
  pack_map(out, schema->images.entries.count);
  EACH(image, schema->images.entries)
    pack_string_entry(out, image->name, image->value);
}

void pack_schema(Buffer *out, const Schema *schema, const Lens *lens) {
  // The list would show a client what is hidden, so only a recording has it.
  bool has_images = lens->reach == SEEN_BY_ENGINE && schema->images.entries.count;
  pack_map(out, 7U + has_images + terrain_is_hosts(&schema->terrain));
  if (has_images)
    pack_images(out, schema);
  if (terrain_is_hosts(&schema->terrain)) {
    pack_string(out, "space");
    pack_lattice(out, &schema->terrain.lattice);
  }
  pack_string(out, "phrases");
  pack_phrases(out, schema, lens);
  pack_string(out, "kinds");
  pack_array(out, schema->kinds.count);
  EACH(kind, schema->kinds)
    pack_kind(out, schema, *kind, lens);
  pack_string(out, "fields");
  pack_array(out, schema->fields.count);
  EACH(field, schema->fields)
    pack_field(out, schema, *field, lens);
  pack_string(out, "words");
  pack_words(out, schema, lens);
  pack_string(out, "languages");
  if (lens->language == EVERY_LANGUAGE || !schema->languages.count)
    pack_strings(out, schema->languages.items, schema->languages.count);
  else
    pack_strings(out, &schema->languages.items[lens->language], 1);
  pack_string(out, "layers");
  pack_strings(out, schema->layers.items, schema->layers.count);
  pack_string(out, "map");
  if (terrain_is_map(&schema->terrain))
    pack_terrain(out, &schema->terrain);
  else
    pack_nil(out);
}

// `count` if the string is none of them.
static uint32_t index_among(const Packed *string, const char *const *names, uint32_t count) {
  uint32_t index = 0;
  while (index < count && !packed_equals(string, names[index]))
    index++;
  return index;
}

static bool is_index(const Packed *packed, uint32_t count) {
  return packed && packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER && packed->via.u64 < count;
}

// The schema has its languages already.
static Label read_label(Schema *schema, const Packed *packed) {
  if (!packed || packed->type == MSGPACK_OBJECT_NIL)
    return NULL;
  const char **label = ARENA_ARRAY(&schema->arena, const char *, GREATER(schema->languages.count, 1));
  label[0] = packed_string(packed, &schema->arena);
  for (uint32_t i = 0; i < LESSER(packed_count(packed), schema->languages.count); i++)
    label[i] = packed_string(packed_item(packed, i), &schema->arena);
  return label;
}

static void read_phrases(Schema *schema, const Packed *map) {
  for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
    const char *english = packed_string(&map->via.map.ptr[i].key, &schema->arena);
    Label label = read_label(schema, &map->via.map.ptr[i].val);
    if (english && label)
      names_put(&schema->phrases, english, label);
  }
}

static void read_images(Schema *schema, const Packed *map) {
  for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
    const char *path = packed_string(&map->via.map.ptr[i].key, &schema->arena);
    if (path)
      names_put(&schema->images, path, packed_string(&map->via.map.ptr[i].val, &schema->arena));
  }
}

// Adds the kinds up to `count`. Each is added only when a field first needs it, since by then its parent has
// all the fields that it inherits.
static bool add_kinds(Schema *schema, const Packed *kinds, uint32_t count) {
  while (schema->kinds.count < count) {
    const Packed *kind = packed_item(kinds, schema->kinds.count);
    const char *name = packed_string(packed_get(kind, "name"), &schema->arena);
    const Packed *parent = packed_get(kind, "parent");
    if (!name || !is_index(parent, schema->kinds.count) ||
        schema->kinds.items[parent->via.u64]->depth + 1 >= MAX_KIND_DEPTH)
      return false;
    Kind *added = schema_add_kind(schema, name, schema->kinds.items[parent->via.u64]);
    const Packed *seen_as = packed_get(kind, "seen_as");
    if (is_index(seen_as, added->index))
      added->seen_as = schema->kinds.items[seen_as->via.u64]->seen_as;
    if (packed_bool(packed_get(kind, "of_players")))
      schema->player_kind = added;
  }
  return true;
}

static bool add_fields(Schema *schema, const Packed *kinds, const Packed *fields) {
  for (uint32_t i = BUILTIN_FIELD_COUNT; i < packed_count(fields); i++) {
    const Packed *owner = packed_get(packed_item(fields, i), "kind");
    if (!is_index(owner, packed_count(kinds)) || !add_kinds(schema, kinds, (uint32_t)owner->via.u64 + 1))
      return false;
    const char *name = packed_string(packed_get(packed_item(fields, i), "name"), &schema->arena);
    schema_add_field(schema, schema->kinds.items[owner->via.u64],
                     name ? name : arena_format(&schema->arena, "~withheld_%u", i));
  }
  if (!add_kinds(schema, kinds, packed_count(kinds)))
    return false;
  EACH(kind, schema->kinds)
    (*kind)->label = read_label(schema, packed_get(packed_item(kinds, (*kind)->index), "label"));
  // If a kind gained a field after its child was added, two fields would share one offset.
  EACH(kind, schema->kinds) {
    const Kind *parent = (*kind)->parent;
    if (parent && ((*kind)->fields.count < parent->fields.count ||
                   (*kind)->fields.items[parent->fields.count - 1] != ARRAY_LAST(parent->fields)))
      return false;
  }
  return true;
}

static bool read_words_allowed(Schema *schema, const Packed *packed, Type *type) {
  const Packed *words = packed_get(packed, "words");
  type->words.count = packed_count(words);
  type->words.items = ARENA_ARRAY(&schema->arena, Value, type->words.count);
  for (uint32_t i = 0; i < type->words.count; i++) {
    if (!is_index(packed_item(words, i), schema->words.count))
      return false;
    type->words.items[i] = (Value)packed_int(packed_item(words, i));
    Label label = read_label(schema, packed_item(packed_get(packed, "labels"), i));
    if (label)
      schema_label_word(schema, *type, type->words.items[i], label);
  }
  return true;
}

static bool read_type(Schema *schema, const Packed *packed, Type *type) {
  type->base = index_among(packed_get(packed, "base"), BASES, LENGTH_OF(BASES));
  const Packed *kind = packed_get(packed, "kind");
  if (is_index(kind, schema->kinds.count))
    type->kind = schema->kinds.items[kind->via.u64];
  return type->base < LENGTH_OF(BASES) && (type->kind || type->base != TYPE_ENTITY) &&
         read_words_allowed(schema, packed, type);
}

static void read_bound(const Packed *packed, Value *bound) {
  if (packed)
    *bound = packed->type == MSGPACK_OBJECT_FLOAT32 ? packed_number(packed) : packed_int32(packed);
}

static bool read_field(Schema *schema, const Packed *packed, Field *field) {
  if (field->index < BUILTIN_FIELD_COUNT)
    return read_words_allowed(schema, packed_get(packed, "type"), &field->type);
  field->seen_by = SEEN_BY_ENGINE;
  field->labelled = packed_bool(packed_get(packed, "labelled"));
  if (!packed_get(packed, "name"))
    return true;
  field->shape = index_among(packed_get(packed, "shape"), SHAPES, LENGTH_OF(SHAPES));
  field->seen_by = index_among(packed_get(packed, "seen_by"), SEEN_BY, LENGTH_OF(SEEN_BY));
  field->label = read_label(schema, packed_get(packed, "label"));
  read_bound(packed_get(packed, "min"), &field->min);
  read_bound(packed_get(packed, "max"), &field->max);
  return field->shape < LENGTH_OF(SHAPES) && field->seen_by < LENGTH_OF(SEEN_BY) &&
         read_type(schema, packed_get(packed, "type"), &field->type) &&
         (field->shape == SHAPE_SINGLE || read_type(schema, packed_get(packed, "key"), &field->key)) &&
         // The bounds of any other type must include 0, or clamping could turn a checked value into an index
         // that is out of range.
         (type_is_numeric(field->type.base) || (field->min <= 0 && field->max >= 0));
}

static bool read_names(Schema *schema, const Packed *packed) {
  const Packed *words = packed_get(packed, "words");
  for (uint32_t i = 1; i < packed_count(words); i++) {
    const char *word = packed_string(packed_item(words, i), &schema->arena);
    if (schema_add_word(schema, word ? word : arena_format(&schema->arena, "~withheld_%u", i)) != (Value)i)
      return false;
  }
  const Packed *languages = packed_get(packed, "languages");
  for (uint32_t i = 0; i < packed_count(languages); i++) {
    ARRAY_PUSH(schema->languages, packed_string(packed_item(languages, i), &schema->arena));
    if (!ARRAY_LAST(schema->languages))
      return false;
  }
  const Packed *layers = packed_get(packed, "layers");
  for (uint32_t i = 0; i < packed_count(layers); i++) {
    ARRAY_PUSH(schema->layers, packed_string(packed_item(layers, i), &schema->arena));
    if (!ARRAY_LAST(schema->layers))
      return false;
  }
  return true;
}

static bool read_terrain(Schema *schema, const Packed *map) {
  if (!map || map->type == MSGPACK_OBJECT_NIL)
    return true;
  if (!is_index(packed_get(map, "width"), MAX_MAP_SIDE + 1) ||
      !is_index(packed_get(map, "height"), MAX_MAP_SIDE + 1))
    return false;
  Terrain *terrain = &schema->terrain;
  terrain->width = (int32_t)packed_int(packed_get(map, "width"));
  terrain->height = (int32_t)packed_int(packed_get(map, "height"));
  terrain->art = packed_string(packed_get(map, "art"), &schema->arena);
  const Packed *walls = packed_get(map, "walls");
  if (!walls || walls->type == MSGPACK_OBJECT_NIL)
    return true;
  size_t tiles = (size_t)terrain->width * (size_t)terrain->height;
  if (walls->type != MSGPACK_OBJECT_BIN || walls->via.bin.size != (tiles + 7) / 8)
    return false;
  terrain->walls = arena_take(&schema->arena, tiles);
  for (size_t i = 0; i < tiles; i++)
    terrain->walls[i] = (uint8_t)walls->via.bin.ptr[i / 8] >> i % 8 & 1;
  return true;
}

static bool read_space(Schema *schema, const Packed *space) {
  Lattice lattice;
  if (!space || !unpack_lattice(space, &lattice))
    return !space;
  schema->terrain = terrain_of_lattice(&lattice);
  return true;
}

Schema *unpack_schema(const Packed *packed, Error *error) {
  Schema *schema = schema_new();
  const Packed *kinds = packed_get(packed, "kinds");
  const Packed *fields = packed_get(packed, "fields");
  bool valid = packed_count(kinds) > WORLD_KIND && packed_count(kinds) <= MAX_KINDS &&
               packed_count(fields) >= BUILTIN_FIELD_COUNT && packed_count(fields) <= MAX_FIELDS &&
               read_names(schema, packed) && add_fields(schema, kinds, fields) &&
               read_terrain(schema, packed_get(packed, "map")) &&
               read_space(schema, packed_get(packed, "space"));
  for (uint32_t i = 0; valid && i < schema->fields.count; i++)
    valid = read_field(schema, packed_item(fields, i), schema->fields.items[i]);
  read_phrases(schema, packed_get(packed, "phrases"));
  read_images(schema, packed_get(packed, "images"));
  if (valid)
    return schema;
  schema_free(schema);
  error_set(error, STATUS_BAD_INPUT, "the schema is damaged");
  return NULL;
}
