// The first values of fields. A scalar's type comes from its field, never from its spelling.
#include <utf8proc.h>

#include "proto/model/color.h"
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"
#include "server/load/forms.h"

// The `index`th cell that the field inherits, or NULL.
static const Start *inherited_cell(Starts inherited, const Field *field, uint32_t index) {
  EACH(start, inherited)
    if (start->field == field && index-- == 0)
      return start;
  return NULL;
}

const char *read_plain_text(Loader *loader, const Node *scalar) {
  check_comment_in_text(loader, scalar, false);
  size_t length = strlen(scalar->text);
  while (length && scalar->text[length - 1] == '\n')
    length--;
  return arena_substring(&loader->arena, scalar->text, length);
}

static Value read_text(Loader *loader, const Node *node, Value inherited) {
  Texts *texts = &loader->world->texts;
  if (node->type != NODE_SCALAR) {
    node = arena_copy(&loader->arena, node, sizeof *node);
    validate(loader, (Node *)node, &TEXT_FORM);
  }
  const char *strings[MAX_LANGUAGES];
  for (uint32_t language = 0; language < texts->language_count; language++) {
    const Node *text = in_language(loader, node, language);
    strings[language] = text ? read_plain_text(loader, text) : texts_get(texts, inherited, language);
  }
  return texts_add(texts, strings);
}

static const Node *nth_item(const Node *node, uint32_t index) {
  EACH_ITEM(item, node)
    if (index-- == 0)
      return item;
  return NULL;
}

// The nth alias of every language is one text, which is empty in a language that has fewer.
static void read_aliases(Loader *loader, const Field *field, const Node *node, Starts inherited,
                         StartArray *out) {
  Texts *texts = &loader->world->texts;
  bool inherits = node->type == NODE_MAP && !given_in_language(loader, node, 0);
  for (uint32_t index = 0;; index++) {
    const Start *original = inherits ? inherited_cell(inherited, field, index) : NULL;
    const char *strings[MAX_LANGUAGES];
    bool found = original != NULL;
    for (uint32_t language = 0; language < texts->language_count; language++) {
      const Node *alias = nth_item(in_language(loader, node, language), index);
      strings[language] = alias ? read_plain_text(loader, alias)
                                : texts_get(texts, original ? original->key : NONE, language);
      found |= alias != NULL;
    }
    if (found && index == MAX_ALIASES)
      report_error(loader, node->place, "an entity is limited to %d aliases", MAX_ALIASES);
    if (!found || index == MAX_ALIASES)
      return;
    Value text = texts_add(texts, strings);
    if (text)
      ARRAY_PUSH(*out, (Start){field, text, true});
  }
}

static Value read_reference(Loader *loader, const char *name, Place place, const Kind *kind) {
  const Blueprint *entity = strcmp(name, "none") == 0 ? NULL : read_entity(loader, name, place);
  if (entity && !kind_is(entity->kind, kind)) {
    report_error(loader, place, "`%s` is of kind `%s`, but this must be of kind `%s`", name,
                 entity->kind->name, kind->name);
    return NONE;
  }
  return entity ? (Value)(entity - loader->world->entities.items) + 1 : NONE;
}

static Value read_listed_word(Loader *loader, const Node *node, Type type) {
  const Schema *schema = loader->world->schema;
  Spelling spelling = {.typed = node->text};
  Value word = schema_word(schema, node->text);
  if ((word || strcmp(node->text, "none") == 0) && type_has_word(type, word))
    return word;
  EACH(known, type.words)
    spelling_offer(&spelling, schema->words.items[*known]);
  report_error(loader, node->place, "`%.200s` is not %s%s", node->text,
               type_describe(&loader->arena, schema, type), spelling_hint(&loader->arena, &spelling));
  return NONE;
}

// An int may also be a duration, which counts in ticks.
static Value read_int(Loader *loader, const Node *node, Value least, Value most) {
  Token amount = token_at(node->text);
  if (amount.type != TOKEN_NUMBER || token_at(amount.span.end).type != TOKEN_NAME)
    return read_integer(loader, node, least, most, 0);
  Node ticks = *node;
  ticks.text = arena_format(&loader->arena, "%d", read_fixed_duration(loader, node, GREATER(least, 0)));
  return read_integer(loader, &ticks, least, most, 0);
}

static Value read_value(Loader *loader, const Node *node, Type type, Value least, Value most) {
  if (type.base == TYPE_TEXT)
    return read_text(loader, node, NONE);
  if (type.base == TYPE_POSITION)
    return strcmp(node->text, "none") == 0 ? NONE : read_position(loader, node);
  if (node->type != NODE_SCALAR || (type.base == TYPE_BOOL && parse_bool(node->text) < 0)) {
    report_error(loader, node->place, "this must be %s",
                 type_describe(&loader->arena, loader->world->schema, type));
    return NONE;
  }
  if (type.base == TYPE_BOOL)
    return read_flag(node);
  if (type.base == TYPE_INT)
    return read_int(loader, node, least, most);
  if (type.base == TYPE_NUMBER)
    return read_number(loader, node, least, most, 0);
  return type.base == TYPE_WORD ? read_listed_word(loader, node, type)
                                : read_reference(loader, node->text, node->place, type.kind);
}

static void read_set(Loader *loader, const Field *field, const Node *node, StartArray *out) {
  if (node->type == NODE_MAP) {
    report_error(loader, node->place, "`%s` is a set, so it takes a list", field->name);
    return;
  }
  EACH_ITEM(item, node) {
    if (node_is_blank(item) || strcmp(item->text, "none") == 0)
      continue;
    ARRAY_PUSH(*out, (Start){field, read_value(loader, item, field->key, INT32_MIN, INT32_MAX), true});
  }
}

static void read_table(Loader *loader, const Field *field, const Node *node, StartArray *out) {
  if (node->type != NODE_MAP) {
    report_error(loader, node->place, "`%s` holds a value for each key, so it takes a map such as {ada: 3}",
                 field->name);
    return;
  }
  EACH_CHILD(entry, node) {
    Node name = {.type = NODE_SCALAR, .text = entry->key, .place = entry->key_place};
    Value key = read_value(loader, &name, field->key, INT32_MIN, INT32_MAX);
    if (!node_is_blank(entry))
      ARRAY_PUSH(*out, (Start){field, key, read_value(loader, entry, field->type, field->min, field->max)});
  }
}

static bool is_one_grapheme(const char *text) {
  utf8proc_int32_t previous = -1;
  utf8proc_int32_t state = 0;
  for (utf8proc_ssize_t size; *text; text += size) {
    utf8proc_int32_t code;
    size = utf8proc_iterate((const utf8proc_uint8_t *)text, (int)strnlen(text, 4), &code);
    if (size <= 0 || (previous >= 0 && utf8proc_grapheme_break_stateful(previous, code, &state)))
      return false;
    previous = code;
  }
  return true;
}

static void check_look(Loader *loader, const Field *field, const Node *node) {
  Color color;
  if (field->index == FIELD_GLYPH && !is_one_grapheme(node->text))
    report_error(loader, node->place, "a glyph is one character, not `%.100s`", node->text);
  if (field->index == FIELD_COLOR && !color_parse(node->text, &color))
    report_error(loader, node->place, "`%.100s` is not a colour; give a name such as `red`, or \"#rrggbb\"",
                 node->text);
  if (field->index == FIELD_DOING || field->index == FIELD_AWAY)
    report_error(loader, node->key_place, "`%s` is kept by the engine, and can only be read", field->name);
}

void read_field_start(Loader *loader, const Field *field, const Node *node, Starts inherited,
                      StartArray *out) {
  if (node_is_blank(node)) {
    if (field->type.base == TYPE_TEXT)
      check_comment_in_text(loader, node, false);
    return;
  }
  check_look(loader, field, node);
  if (field->shape == SHAPE_SINGLE && field->type.base == TYPE_TEXT) {
    const Start *original = node->type == NODE_MAP ? inherited_cell(inherited, field, 0) : NULL;
    ARRAY_PUSH(*out,
               (Start){.field = field, .value = read_text(loader, node, original ? original->value : NONE)});
    return;
  }
  uint32_t count_before = out->count;
  if (field->index == FIELD_ALIASES)
    read_aliases(loader, field, node, inherited, out);
  else if (field->shape == SHAPE_SET)
    read_set(loader, field, node, out);
  else if (field->shape == SHAPE_TABLE)
    read_table(loader, field, node, out);
  else
    ARRAY_PUSH(*out, (Start){.field = field,
                             .value = read_value(loader, node, field->type, field->min, field->max)});
  if (out->count == count_before)
    ARRAY_PUSH(*out, (Start){.field = field});
}

void report_unknown_field(Loader *loader, const Kind *kind, const char *name, Place place) {
  if (has_enough_errors(loader))
    return;
  Spelling spelling = {.typed = name};
  EACH(entry, loader->world->members_by_name.entries)
    if (world_member(loader->world, kind, entry->name))
      spelling_offer(&spelling, entry->name);
  if (strcmp(name, "count") != 0)
    spelling_offer(&spelling, "count");
  report_unknown(loader, place, arena_format(&loader->arena, "`%s` has no field", kind->name), &spelling);
}

// `image: ""` takes away the kind's picture.
static void read_image_start(Loader *loader, const Field *image, const Node *node, StartArray *out) {
  if (!node_is_blank(node))
    ARRAY_PUSH(*out, (Start){.field = image, .value = read_image(loader, node)});
  else if (!node->plain)
    ARRAY_PUSH(*out, (Start){.field = image});
}

static void read_member_start(Loader *loader, const Kind *kind, const char *name, const Node *entry,
                              Starts inherited, StartArray *out) {
  const Member *member = world_member(loader->world, kind, name);
  const Field *image = image_field(loader, kind, name);
  if (image) {
    read_image_start(loader, image, entry, out);
  } else if (!member) {
    report_unknown_field(loader, kind, name, entry->key_place);
  } else if (member->derived) {
    report_error(loader, entry->key_place, "`%s` is derived, so it takes no value", name);
  } else if (member->is_group) {
    if (entry->type != NODE_MAP && !node_is_blank(entry))
      report_error(loader, entry->place, "`%s` is a group, so it takes a map of its fields", name);
    for (const Node *inner = entry->type == NODE_MAP ? entry->first : NULL; inner; inner = inner->next)
      read_member_start(loader, kind, arena_format(&loader->arena, "%s.%s", name, inner->key), inner,
                        inherited, out);
  } else if (!member->faulty) {
    read_field_start(loader, member->field, entry, inherited, out);
  }
}

void read_start(Loader *loader, const Kind *kind, const Node *entry, Starts inherited, StartArray *out) {
  read_member_start(loader, kind, entry->key, entry, inherited, out);
}
