// `$plural(n, one: "a coin", other: "$n coins")`, `$ordinal(n, …)` and `$select(x, open: "…", other: "…")`.
#include "server/world/check/check.h"

typedef ARRAY(TextCase) TextCases;

bool starts_selection(const char *name) {
  Span span = {name, name_end(name)};
  return *span.end == '(' && (span_is(span, "plural") || span_is(span, "ordinal") || span_is(span, "select"));
}

// A key is a plural category, or else a value of the selector's type.
static TextCase check_key(Compiler *compiler, Span key, Type type, bool counts) {
  for (Plural category = counts ? PLURAL_ZERO : PLURAL_OTHER; category <= PLURAL_OTHER; category++)
    if (span_is(key, PLURAL_NAMES[category]))
      return (TextCase){.category = category};
  bool is_name = name_end(key.start) > key.start;
  if (counts && is_name)
    return (TextCase){.value =
                          fail(compiler, key.start,
                               "`%.*s` is not a number, or `zero`, `one`, `two`, `few`, `many` or `other`",
                               SHOW_SPAN(key))};
  const char *quote = is_name && type.base == TYPE_TEXT ? "\"" : "";
  const char *source = arena_format(compiler->arena, "%s%s%s", quote, span_string(compiler, key), quote);
  const Expr *value = check_as(compiler, parse_expression(compiler, source), type);
  if (failed(compiler))
    compiler->fault.at = key.start;
  else if (type.base == TYPE_WORD && value->op == EXPR_CONSTANT && !type_has_word(type, value->value))
    fail(compiler, key.start, "this must be %s",
         type_describe(&compiler->scratch, compiler->world->schema, type));
  return (TextCase){.value = value};
}

static bool is_repeat(const TextCases *earlier, const TextCase *latest) {
  EACH(each, *earlier)
    if (each->category == latest->category && exprs_equal(each->value, latest->value))
      return true;
  return false;
}

static bool covers_all(const TextCases *cases, Type type) {
  uint32_t constants = 0;
  EACH(each, *cases) {
    if (!each->value && each->category == PLURAL_OTHER)
      return true;
    constants += each->value && each->value->op == EXPR_CONSTANT;
  }
  return constants == (type.base == TYPE_BOOL ? 2 : type.base == TYPE_WORD ? type.words.count : UINT32_MAX);
}

static void check_cases(Compiler *compiler, const Syntax *first, Type type, bool counts, TextCases *out) {
  for (const Syntax *entry = first; entry && !failed(compiler); entry = entry->next) {
    TextCase latest = check_key(compiler, entry->name, type, counts);
    spend(compiler, entry->name.start, 1 + out->count / 16);
    if (!failed(compiler) && is_repeat(out, &latest))
      fail(compiler, entry->name.start, "`%.*s` is given twice", SHOW_SPAN(entry->name));
    if (failed(compiler))
      return;
    latest.text = check_template(compiler, unquote(compiler, entry->a->name));
    if (failed(compiler))
      compiler->fault.at = entry->a->name.start;
    ARRAY_PUSH(*out, latest);
  }
}

Piece check_selection(Compiler *compiler, const char **at) {
  Span name = {*at, name_end(*at)};
  bool counts = !span_is(name, "select");
  const Syntax *syntax = parse_cases(compiler, name.end, at);
  const Expr *selector =
      counts ? check_numeric(compiler, syntax, NULL) : check_single(compiler, syntax, NULL);
  TextCases cases = {0};
  check_cases(compiler, syntax->next, selector->type, counts, &cases);
  if (!covers_all(&cases, selector->type))
    fail(compiler, name.start, "this `$%.*s` needs `other: \"…\"`, for the values that it does not name",
         SHOW_SPAN(name));
  Selection *selection = ARENA_NEW(compiler->arena, Selection);
  selection->language = counts ? compiler->world->schema->languages.items[compiler->language] : NULL;
  selection->type = span_is(name, "ordinal") ? PLURAL_ORDINAL : PLURAL_CARDINAL;
  ARENA_KEEP(compiler->arena, selection->cases, cases);
  ARRAY_FREE(cases);
  return (Piece){.expr = selector, .selection = selection};
}
