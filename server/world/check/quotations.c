// Text in an expression: `"Onward"`, or `{en: "Onward", de: "Vorwärts"}`. A translator's file may add to
// either.
#include "server/world/check/check.h"

// For each language, what is written here or NULL.
static const char **written_texts(Compiler *compiler, const Syntax *syntax) {
  const Schema *schema = compiler->world->schema;
  const char **texts = ARENA_ARRAY(compiler->arena, const char *, schema->languages.count);
  if (!syntax->a)
    texts[0] = unquote(compiler, syntax->name);
  for (const Syntax *entry = syntax->a; entry; entry = entry->next) {
    Span tag = entry->name;
    int language = schema_language_named(schema, tag.start, (size_t)(tag.end - tag.start));
    if (language < 0)
      fail(compiler, tag.start, "`%.*s` is not one of the world's `languages`", SHOW_SPAN(tag));
    else if (texts[language])
      fail(compiler, tag.start, "`%.*s` is given twice", SHOW_SPAN(tag));
    else
      texts[language] = unquote(compiler, entry->a->name);
  }
  if (!texts[0])
    fail(compiler, syntax->span.start, "this needs text in `%s`, the first language",
         schema->languages.items[0]);
  return texts;
}

static bool is_plain(Template template) {
  EACH(piece, template)
    if (piece->expr)
      return false;
  return true;
}

// A plain text is a constant, which plans can foresee. A translation must not take that away.
static Template check_translation(Compiler *compiler, Template original, const char *text) {
  Template template = check_template(compiler, text);
  if (!failed(compiler) && compare_placeholders(compiler, original, template, text) && is_plain(original) &&
      !is_plain(template))
    fail(compiler, text, "this translation has a `$` to fill in, and the original has none");
  return template;
}

// False if the language has no text of its own.
static bool check_language(Compiler *compiler, const char *written, QuotedTranslation given,
                           Template original, Template *out) {
  if (given.text) {
    *out = check_translation(compiler, original, given.text);
    if (!failed(compiler))
      return true;
    const char *message = compiler->fault.message;
    compiler->fault = (Fault){0};
    if (!given.is_draft && message)
      fail(compiler, given.text, "in %s: %s", given.place, message);
  }
  if (!written || !*written || failed(compiler))
    return false;
  *out = check_translation(compiler, original, written);
  return true;
}

// With fallbacks filled in. A `random` draws the same in every language.
static const Template *check_all_languages(Compiler *compiler, const Syntax *syntax, const char **written) {
  const Schema *schema = compiler->world->schema;
  const QuotedTranslation *given =
      compiler->translations ? names_get(compiler->translations, span_string(compiler, syntax->span)) : NULL;
  Template *templates = ARENA_ARRAY(compiler->arena, Template, schema->languages.count);
  bool *is_own = ARENA_ARRAY(&compiler->scratch, bool, schema->languages.count);
  uint32_t outer_language = compiler->language;
  uint32_t first_draw = compiler->draw;
  templates[0] = check_template(compiler, written[0]);
  uint32_t next_draw = compiler->draw;
  for (uint32_t language = 1; language < schema->languages.count && !failed(compiler); language++) {
    compiler->language = language;
    compiler->draw = first_draw;
    is_own[language] =
        check_language(compiler, written[language], given ? given[language] : (QuotedTranslation){0},
                       templates[0], &templates[language]);
  }
  compiler->language = outer_language;
  compiler->draw = next_draw;
  for (uint32_t language = 1; language < schema->languages.count; language++) {
    uint32_t serving = language;
    while (serving && !is_own[serving])
      serving = schema_fallback(schema, serving);
    templates[language] = templates[serving];
  }
  return templates;
}

static Value plain_text(Compiler *compiler, const Template *templates) {
  uint32_t count = compiler->world->schema->languages.count;
  const char **strings = ARENA_ARRAY(&compiler->scratch, const char *, count);
  for (uint32_t language = 0; language < count; language++)
    strings[language] = templates[language].count ? templates[language].items[0].literal : "";
  return *strings[0] ? texts_add(compiler->texts, strings) : NONE;
}

const Expr *check_string(Compiler *compiler, const Syntax *syntax) {
  const char **written = failed(compiler) ? NULL : written_texts(compiler, syntax);
  if (!written || failed(compiler))
    return fail_quietly(compiler, syntax->span.start);
  const Template *templates = check_all_languages(compiler, syntax, written);
  compiler->span = syntax->span;
  if (failed(compiler)) {
    compiler->fault.at = syntax->span.start;
    return fail_quietly(compiler, syntax->span.start);
  }
  if (is_plain(templates[0]))
    return make_constant(compiler, TEXT_TYPE, plain_text(compiler, templates));
  return make(compiler, (Expr){.op = EXPR_FORMAT,
                               .type = TEXT_TYPE,
                               .variables = template_variables(templates[0]),
                               .text = arena_copy(compiler->arena, &(Prose){templates}, sizeof(Prose))});
}

static bool is_a_look(const Compiler *compiler, const Syntax *target) {
  const Member *image = names_get(&compiler->world->members_by_name, "image");
  const char *dot = memrchr(target->span.start, '.', (size_t)(target->span.end - target->span.start));
  Span field = {dot ? dot + 1 : target->span.start, target->span.end};
  return span_is(field, "glyph") || span_is(field, "color") ||
         (span_is(field, "image") && image && image->field && image->field->is_image);
}

// The tail of a chain of `if` and `else` may be of any length, so it is followed by a loop.
void find_quotations(Compiler *compiler, const Syntax *syntax, Quotations *out) {
  for (; syntax && syntax->type == SYNTAX_IF; syntax = syntax->c)
    find_quotations(compiler, syntax->b, out);
  if (!syntax)
    return;
  if (syntax->type == SYNTAX_STRING)
    ARRAY_PUSH(*out, (Quotation){syntax->span, written_texts(compiler, syntax)});
  else if (syntax->type == SYNTAX_FOR)
    find_quotations(compiler, syntax->a, out);
  else if (syntax->type == SYNTAX_INFORM ||
           (syntax->type == SYNTAX_CHANGE && !is_a_look(compiler, syntax->a)))
    find_quotations(compiler, syntax->b, out);
  bool has_items = syntax->type == SYNTAX_CALL || syntax->type == SYNTAX_LIST;
  const Syntax *first = has_items ? syntax->a : syntax->type == SYNTAX_SPAWN ? syntax->c : NULL;
  for (const Syntax *item = first; item; item = item->next)
    find_quotations(compiler, item, out);
}
