#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"
#include "server/load/translation/checks.h"

// Without the line break that ends a block of YAML.
static const char *keep_source(Loader *loader, const Node *scalar) {
  size_t length = strlen(scalar->text);
  while (length && scalar->text[length - 1] == '\n')
    length--;
  return arena_substring(&loader->world->arena, scalar->text, length);
}

// Past the last error that is shown, looking for the nearest names is wasted.
static bool is_worth_compiling(const Loader *loader, const Node *node) {
  return !node_is_blank(node) && !has_enough_errors(loader);
}

const Expr *read_expression(Loader *loader, const Node *node, Type type, const char *fallback) {
  if (!is_worth_compiling(loader, node))
    return fallback ? compile_value(&loader->compiler, fallback, type) : NULL;
  const char *source = keep_source(loader, node);
  const Expr *expr = compile_value(&loader->compiler, source, type);
  if (!expr)
    report_fault(loader, node, source);
  return expr;
}

const Expr *read_duration(Loader *loader, const Node *node, const char *fallback) {
  Compiler *compiler = &loader->compiler;
  if (!is_worth_compiling(loader, node))
    return fallback ? compile_duration(compiler, fallback) : NULL;
  const char *source = keep_source(loader, node);
  compiler->allows_random = true;
  const Expr *expr = compile_duration(compiler, source);
  compiler->allows_random = false;
  if (!expr)
    report_fault(loader, node, source);
  return expr;
}

const Expr *read_destination(Loader *loader, const Node *node) {
  if (!is_worth_compiling(loader, node))
    return NULL;
  // YAML reads an unquoted `[x, y]` as a list.
  if (node->type == NODE_LIST) {
    const char *items = "";
    if (node->count == 2)
      items = arena_format(&loader->arena, "%s, %s", node->first->text, node->last->text);
    node = node_scalar(loader, arena_format(&loader->arena, "[%s]", items), node->place);
  }
  const char *source = keep_source(loader, node);
  loader->compiler.allows_random = true;
  const Expr *expr = compile_destination(&loader->compiler, source);
  loader->compiler.allows_random = false;
  if (!expr)
    report_fault(loader, node, source);
  return expr;
}

Tick read_fixed_duration(Loader *loader, const Node *node, Tick fallback) {
  const Expr *expr = read_duration(loader, node, NULL);
  if (expr && expr->op != EXPR_CONSTANT)
    report_error(loader, node->place, "this takes a fixed duration, such as `2s`");
  return expr && expr->op == EXPR_CONSTANT ? expr->value : fallback;
}

void append_conditions(Loader *loader, const Node *node, ConditionArray *out) {
  EACH_ITEM(item, node) {
    const Prose *otherwise = read_prose(loader, node_get(item, "else"));
    EACH_ITEM(check, item->type == NODE_MAP ? node_get(item, "check") : item) {
      const Expr *expr = read_expression(loader, check, BOOL_TYPE, NULL);
      if (expr)
        ARRAY_PUSH(*out, (Condition){expr, otherwise, check->place});
    }
  }
}

Conditions read_conditions(Loader *loader, const Node *node) {
  ConditionArray all = {0};
  append_conditions(loader, node, &all);
  Conditions conditions;
  ARENA_KEEP(&loader->world->arena, conditions, all);
  ARRAY_FREE(all);
  return conditions;
}

Effects read_effects(Loader *loader, const Node *node) {
  EffectArray all = {0};
  uint32_t variable_count = loader->compiler.variable_count;
  EACH_ITEM(item, node) {
    const char *source = keep_source(loader, item);
    if (is_worth_compiling(loader, item) && !compile_effect(&loader->compiler, source, item->place, &all))
      report_fault(loader, item, source);
  }
  loader->compiler.variable_count = variable_count;
  Effects effects;
  ARENA_KEEP(&loader->world->arena, effects, all);
  ARRAY_FREE(all);
  return effects;
}

Effects read_expected_effects(Loader *loader, const Node *node) {
  Effects effects = read_effects(loader, node);
  EACH(effect, effects)
    if (effect->spawn && effect->spawn->is_named)
      report_error(loader, effect->place, "`%s` makes nothing itself, so a spawn in it takes no `as`",
                   node->key);
    else if (effect_is_on_beliefs(effect))
      report_error(loader, effect->place, "`%s` takes no `inform` or `forget`", node->key);
  return effects;
}

static bool compile_text(Loader *loader, const Node *scalar, const char *source, Template *out) {
  loader->compiler.language = scalar->language;
  bool compiled = compile_template(&loader->compiler, source, out);
  loader->compiler.language = 0;
  return compiled;
}

// Gives the original where the translation does not fit it. The original's own faults are reported where it
// is read for itself.
static Template read_translated_template(Loader *loader, const Node *scalar, const char *source) {
  Compiler *compiler = &loader->compiler;
  const Translation *translation = scalar->translation;
  uint32_t first_draw = compiler->draw;
  Template original;
  bool can_compare = compile_template(compiler, keep_source(loader, translation->original), &original);
  compiler->draw = first_draw;
  Template template;
  bool compiled = compile_text(loader, scalar, source, &template);
  if (compiled)
    check_plural_forms(loader, scalar, template);
  if (compiled && (!can_compare || compare_placeholders(compiler, original, template, source)))
    return template;
  if (!compiled && !translation->is_draft)
    report_fault(loader, scalar, source);
  else if (compiler->fault.message &&
           report_mismatch(loader, translation, scalar->place, compiler->fault.message))
    return template;
  return original;
}

Template read_template(Loader *loader, const Node *scalar) {
  Template template = {0};
  check_comment_in_text(loader, scalar, true);
  if (!is_worth_compiling(loader, scalar))
    return template;
  const char *source = keep_source(loader, scalar);
  const Node *original = scalar->translation ? scalar->translation->original : NULL;
  if (original && (strchr(source, '$') || strchr(original->text, '$')))
    return read_translated_template(loader, scalar, source);
  if (!compile_text(loader, scalar, source, &template))
    report_fault(loader, scalar, source);
  return template;
}

const Prose *read_prose(Loader *loader, const Node *node) {
  const Schema *schema = loader->world->schema;
  const Node *original = given_in_language(loader, node, 0);
  if (!original) {
    if (node && node->count)
      report_missing(
          loader, node,
          arena_format(&loader->arena, "text in `%s`, the first language", schema->languages.items[0]));
    return NULL;
  }
  Template *by_language = ARENA_ARRAY(&loader->world->arena, Template, schema->languages.count);
  // A `random` draws the same in every language, and translations use up no draws.
  uint32_t first_draw = loader->compiler.draw;
  by_language[0] = read_template(loader, original);
  uint32_t next_draw = loader->compiler.draw;
  for (uint32_t language = 1; language < schema->languages.count; language++) {
    const Node *text = in_language(loader, node, language);
    loader->compiler.draw = first_draw;
    by_language[language] = text == original ? by_language[0] : read_template(loader, text);
  }
  loader->compiler.draw = next_draw;
  return arena_copy(&loader->world->arena, &(Prose){by_language}, sizeof(Prose));
}

const char *read_inlined_source(Loader *loader, const Node *node) {
  if (node->type != NODE_LIST)
    return keep_string(loader, node->text);
  Buffer all = {0};
  EACH_CHILD(item, node)
    buffer_format(&all, "%s(%s)", all.size ? " and " : "", item->text);
  const char *source = keep_string(loader, all.size ? all.data : "true");
  buffer_free(&all);
  return source;
}

void report_inlined_fault(Loader *loader, const Node *node, const char *source) {
  if (node->type != NODE_LIST) {
    report_fault(loader, node, source);
    return;
  }
  EACH_CHILD(item, node) {
    const char *next = source + strlen("() and ") + strlen(item->text);
    if (!item->next || (uintptr_t)loader->compiler.fault.at < (uintptr_t)next) {
      report_fault(loader, item, source + 1);
      return;
    }
    source = next;
  }
}
