// The types of fields, and their bounds.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

// Reads a type such as `set of [cook, ride]` from a scalar.
typedef struct TypeReader {
  Loader *loader;
  const Node *scalar;
  Token token;
} TypeReader;

static Place token_place(const TypeReader *reader) {
  return node_place_of(reader->scalar, (size_t)(reader->token.span.start - reader->scalar->text));
}

static const char *take_token(TypeReader *reader) {
  Span span = reader->token.span;
  reader->token = token_at(span.end);
  return arena_substring(&reader->loader->arena, span.start, (size_t)(span.end - span.start));
}

static bool accept(TypeReader *reader, const char *text) {
  return span_is(reader->token.span, text) && take_token(reader);
}

static bool fail_type_syntax(const TypeReader *reader) {
  if (token_at(reader->scalar->text).type == TOKEN_NUMBER)
    report_error(reader->loader, token_place(reader),
                 "a field needs its type; write `{type: %s, start: %.20s}`",
                 strchr(reader->scalar->text, '.') ? "number" : "int", reader->scalar->text);
  else
    report_error(reader->loader, token_place(reader),
                 "a type is `bool`, `int`, `number`, `text`, `position`, a kind, a list of words, `set of X` "
                 "or `X per Y`");
  return false;
}

static bool read_bracketed_words(TypeReader *reader, Type *type) {
  Node *list = node_new(reader->loader, NODE_LIST, reader->scalar->place);
  while (reader->token.type == TOKEN_NAME && list->count <= MAX_WORDS_IN_A_LIST) {
    node_append(reader->loader, list, node_scalar(reader->loader, take_token(reader), list->place));
    if (!accept(reader, ","))
      break;
  }
  if (list->count <= MAX_WORDS_IN_A_LIST && !accept(reader, "]"))
    return fail_type_syntax(reader);
  *type = read_word_list(reader->loader, list);
  return type->words.count > 0;
}

static bool read_simple_type(TypeReader *reader, Type *type) {
  static const char *const NAMES[] = {[TYPE_BOOL] = "bool",
                                      [TYPE_INT] = "int",
                                      [TYPE_TEXT] = "text",
                                      [TYPE_POSITION] = "position",
                                      [TYPE_NUMBER] = "number"};
  static const char *const HABITS[][2] = {{"string", "text"},   {"str", "text"},     {"integer", "int"},
                                          {"double", "number"}, {"float", "number"}, {"boolean", "bool"}};
  if (accept(reader, "["))
    return read_bracketed_words(reader, type);
  if (reader->token.type != TOKEN_NAME)
    return fail_type_syntax(reader);
  Place place = token_place(reader);
  Spelling spelling = {.typed = take_token(reader)};
  const Schema *schema = reader->loader->world->schema;
  *type = ENTITY_TYPE(schema_kind(schema, spelling.typed));
  // A world's own kind wins over any name but `bool`, `int` and `text`.
  for (size_t base = 0; base < LENGTH_OF(NAMES); base++)
    if (NAMES[base] && strcmp(spelling.typed, NAMES[base]) == 0 && (base <= TYPE_TEXT || !type->kind)) {
      *type = (Type){.base = (ValueType)base};
      return true;
    }
  if (type->kind)
    return true;
  if (reader->token.type == TOKEN_NAME && !span_is(reader->token.span, "per"))
    return fail_type_syntax(reader);
  for (size_t base = 0; base < LENGTH_OF(NAMES); base++)
    if (NAMES[base])
      spelling_offer(&spelling, NAMES[base]);
  if (!has_enough_errors(reader->loader))
    spelling_offer_names(&spelling, &schema->kinds_by_name);
  for (size_t i = 0; i < LENGTH_OF(HABITS); i++)
    if (strcmp(spelling.typed, HABITS[i][0]) == 0)
      spelling.nearest = HABITS[i][1];
  report_unknown(reader->loader, place, "unknown type or kind", &spelling);
  return false;
}

static bool read_key_type(TypeReader *reader, Field *field, Shape shape) {
  Place place = token_place(reader);
  field->shape = shape;
  if (!read_simple_type(reader, &field->key))
    return false;
  bool has_none = field->key.base == TYPE_WORD && type_has_word(field->key, NONE);
  if (field->key.base != TYPE_BOOL && field->key.base != TYPE_TEXT && field->key.base != TYPE_NUMBER &&
      !has_none)
    return true;
  report_error(reader->loader, place,
               "this must be a kind, `int`, `position`, or a list of words without `none`");
  return false;
}

static bool read_type(Loader *loader, const Node *node, Field *field) {
  if (node->type == NODE_LIST) {
    field->type = read_word_list(loader, node);
    return field->type.words.count > 0;
  }
  TypeReader reader = {loader, node, token_at(node->text)};
  bool read;
  if (span_is(token_at(reader.token.span.end).span, "of") && accept(&reader, "set") &&
      accept(&reader, "of")) {
    field->type = BOOL_TYPE;
    read = read_key_type(&reader, field, SHAPE_SET);
  } else {
    read = read_simple_type(&reader, &field->type) &&
           (!accept(&reader, "per") || read_key_type(&reader, field, SHAPE_TABLE));
  }
  return read && (reader.token.type == TOKEN_END || fail_type_syntax(&reader));
}

bool read_single_type(Loader *loader, const Node *node, Type *type) {
  Field field = {0};
  if (node->faulty || !read_type(loader, node, &field))
    return false;
  if (field.shape != SHAPE_SINGLE)
    report_error(loader, node->place, "this holds one value; pass the entity that has the set or table");
  *type = field.type;
  return field.shape == SHAPE_SINGLE;
}

static void read_bounds(Loader *loader, const Node *node, Field *field) {
  const Node *min = node_get(node, "min");
  const Node *max = node_get(node, "max");
  if ((min || max) && !type_is_numeric(field->type.base)) {
    report_error(loader, (min ? min : max)->key_place, "only an `int` or a `number` has `min` and `max`");
    return;
  }
  // What a table has not been given is 0, so that must be within its bounds.
  bool is_table = field->shape == SHAPE_TABLE;
  Value (*read_bound)(Loader *, const Node *, Value, Value, Value) =
      field->type.base == TYPE_NUMBER ? read_number : read_integer;
  field->min = read_bound(loader, min, INT32_MIN, is_table ? 0 : INT32_MAX, INT32_MIN);
  field->max = read_bound(loader, max, is_table ? 0 : field->min, INT32_MAX, INT32_MAX);
}

void read_field_type(Loader *loader, const FieldEntry *entry) {
  const Node *node = entry->node;
  const Node *type = node->type == NODE_MAP ? node_get(node, "type") : node;
  if (node_is_blank(type) && !node_find(node, "type"))
    report_missing(loader, node,
                   node->type == NODE_MAP ? "a `type`, such as `type: int`" : "a type, such as `int`");
  entry->member->faulty = node_is_blank(type) || !read_type(loader, type, entry->field);
  if (entry->member->faulty)
    return;
  read_bounds(loader, node, entry->field);
  declare_field_word_labels(loader, entry->field, node_get(node, "labels"));
  read_former_field_words(loader, entry->field, node_get(node, "was"));
}
