// Compiles Yarn's expressions into the language's own trees, and reports where types do not fit.
#include "server/load/yarn/syntax.h"
#include "server/world/check/check.h"

static const YarnValue FAULTY;

bool report_yarn_fault(Loader *loader, Place place) {
  Compiler *compiler = &loader->compiler;
  if (!failed(compiler))
    return false;
  report_error(loader, place, "%s",
               compiler->fault.message ? compiler->fault.message : "this uses something that has an error");
  compiler->fault = (Fault){0};
  return true;
}

const Expr *make_yarn_call(Loader *loader, YarnFunction function, Type type, const Expr *a, const Expr *b) {
  Compiler *compiler = &loader->compiler;
  const Expr *draw = function >= YARN_RANDOM
                         ? make_constant(compiler, INT_TYPE, (Value)(compiler->draw++ & INT32_MAX))
                         : NULL;
  return make(compiler,
              (Expr){.op = EXPR_YARN, .type = type, .value = (Value)function, .a = a, .b = b, .c = draw});
}

const Expr *make_yarn_string(Loader *loader, const char *text) {
  return make_constant(&loader->compiler, TEXT_TYPE,
                       *text ? texts_add_plain(&loader->world->texts, text) : NONE);
}

const Expr *make_story_player(Loader *loader, const Dialogue *dialogue) {
  return make_variable(&loader->compiler, dialogue->trigger.is.parameters.count + 1);
}

const Expr *make_story_holder(Loader *loader, const Dialogue *dialogue) {
  Compiler *compiler = &loader->compiler;
  const Expr *player = make_story_player(loader, dialogue);
  Type any = ANY_ENTITY_TYPE(loader->world->schema);
  return make(compiler, (Expr){.op = EXPR_IF,
                               .type = any,
                               .a = player,
                               .b = player,
                               .c = make_constant(compiler, any, WORLD_ENTITY)});
}

static const Expr *make_raw_of_case(Loader *loader, const YarnType *type, uint32_t index) {
  const YarnExpr *raw = type->cases.items[index].raw;
  if (raw && raw->sort == YARN_STRING)
    return make_yarn_string(loader, raw->text);
  return make_constant(&loader->compiler, NUMBER_TYPE, raw ? raw->value : number_of(index));
}

YarnValue yarn_raw(Loader *loader, YarnValue value) {
  Compiler *compiler = &loader->compiler;
  const YarnType *type = value.type;
  if (!type || !type->cases.count)
    return value;
  const Expr *raw = make_raw_of_case(loader, type, 0);
  for (uint32_t i = 1; i < type->cases.count; i++) {
    const Expr *word = make_constant(compiler, type->type, type->type.words.items[i]);
    raw = make_if(compiler, make_operator(compiler, EXPR_EQUAL, value.expr, word),
                  make_raw_of_case(loader, type, i), raw);
  }
  return (YarnValue){raw, raw_type_of(loader->yarn, type)};
}

// A word, an entity and a text that is filled in all become strings.
YarnValue yarn_from_world(Loader *loader, const Expr *expr) {
  const YarnType *type = yarn_type_of(loader->yarn, expr->type);
  if (type == &loader->yarn->string && (expr->type.base != TYPE_TEXT || expr_has(expr, OP_READS_CHANCE)))
    expr = make_yarn_call(loader, YARN_TO_STRING, TEXT_TYPE, expr, NULL);
  return (YarnValue){make_widened(&loader->compiler, expr), type};
}

static const char *describe(Loader *loader, const YarnType *type) {
  return arena_format(&loader->arena, type->type.base == TYPE_WORD ? "a `%s`" : "a %s", type->name);
}

static const Expr *word_or_entity_named(Loader *loader, const Expr *name, Type type, Place place) {
  Compiler *compiler = &loader->compiler;
  if (name->op != EXPR_CONSTANT)
    return make_yarn_call(loader, YARN_TO_NAMED, type, name, NULL);
  const char *text = texts_get(&loader->world->texts, name->value, 0);
  Value word = schema_word(loader->world->schema, text);
  const Blueprint *entity = names_get(&loader->world->entities_by_name, text);
  if (type.base == TYPE_WORD && (word || strcmp(text, "none") == 0) && type_has_word(type, word))
    return make_constant(compiler, type, word);
  if (type.base == TYPE_ENTITY && entity && entity->kind && kind_is(entity->kind, type.kind))
    return make(compiler, (Expr){.op = EXPR_ENTITY,
                                 .type = ENTITY_TYPE(entity->kind),
                                 .value = (Value)(entity - loader->world->entities.items)});
  report_error(loader, place, "`%.200s` is not %s", text,
               type_describe(&loader->arena, loader->world->schema, type));
  return NULL;
}

const Expr *yarn_to_world(Loader *loader, YarnValue value, Type type, Place place) {
  if (!value.type)
    return NULL;
  const Expr *expr = value.expr;
  bool was_converted = (expr->op == EXPR_YARN && expr->value == YARN_TO_STRING && type.base != TYPE_TEXT) ||
                       expr->op == EXPR_WIDEN;
  if (was_converted && types_meet(expr->a->type, type))
    return expr->a;
  if (value.type->cases.count && type.base == TYPE_WORD && type_covers(type, value.type->type))
    return expr;
  YarnValue raw = yarn_raw(loader, value);
  if (raw.type != yarn_type_of(loader->yarn, type) || type.base == TYPE_POSITION) {
    report_error(loader, place, "this is %s, but it must be %s", describe(loader, value.type),
                 type_describe(&loader->arena, loader->world->schema, type));
    return NULL;
  }
  if (type.base == TYPE_WORD || type.base == TYPE_ENTITY)
    return word_or_entity_named(loader, raw.expr, type, place);
  return type.base == TYPE_INT ? make_operator(&loader->compiler, EXPR_ROUND, raw.expr, NULL) : raw.expr;
}

static YarnValue compile_case(Loader *loader, const YarnExpr *expr) {
  const YarnType *type = slot_type(loader->yarn, expr->slot);
  int index = type ? case_named(type, expr->text) : -1;
  if (index >= 0)
    return (YarnValue){make_constant(&loader->compiler, type->type, type->type.words.items[index]), type};
  if (!type || type->type.base != TYPE_WORD)
    report_error(loader, expr->place,
                 "`.%.200s` is not the case of exactly one enum; write the enum's name before it",
                 expr->text);
  else if (!type->place.file && names_an_entity(loader, type->name))
    report_error(loader, expr->place,
                 "`%.200s.%.200s` is the world's language, not Yarn; write `troupe(\"%.200s.%.200s\")`",
                 type->name, expr->text, type->name, expr->text);
  else if (!type->place.file)
    report_error(loader, expr->place, "there is no enum `%.200s`", type->name);
  else
    report_error(loader, expr->place, "the enum `%.200s` has no case `%.200s`", type->name, expr->text);
  return FAULTY;
}

static YarnValue report_operands(Loader *loader, const YarnExpr *expr, const char *wanted, YarnValue a,
                                 YarnValue b) {
  report_error(loader, expr->place, "`%.*s` needs %s, not %s%s%s", SHOW_SPAN(expr->span), wanted,
               describe(loader, a.type), expr->b ? " and " : "", expr->b ? describe(loader, b.type) : "");
  return FAULTY;
}

// One of the world's words is a string in Yarn, but it can be only those of its list.
static void check_compared_word(Loader *loader, const Expr *value, const YarnExpr *string) {
  const Schema *schema = loader->world->schema;
  if (string->sort != YARN_STRING || !*string->text || strcmp(string->text, "none") == 0 ||
      value->op != EXPR_YARN || value->value != YARN_TO_STRING || value->a->type.base != TYPE_WORD)
    return;
  Type type = value->a->type;
  Value word = schema_word(schema, string->text);
  if (word && type_has_word(type, word))
    return;
  Spelling spelling = {.typed = string->text};
  EACH(known, type.words)
    spelling_offer(&spelling, schema->words.items[*known]);
  report_warning(loader, string->place, "`%.200s` is not %s, so the two are never equal%s", string->text,
                 type_describe(&loader->arena, schema, type), spelling_hint(&loader->arena, &spelling));
}

static YarnValue compile_equality(Loader *loader, const YarnExpr *expr, YarnValue a, YarnValue b) {
  check_compared_word(loader, a.expr, expr->b);
  check_compared_word(loader, b.expr, expr->a);
  bool has_one_enum = !a.type->cases.count != !b.type->cases.count;
  YarnValue left = has_one_enum ? yarn_raw(loader, a) : a;
  YarnValue right = has_one_enum ? yarn_raw(loader, b) : b;
  if (left.type != right.type)
    return report_operands(loader, expr, "two values of one type", a, b);
  return (YarnValue){make_operator(&loader->compiler, expr->op, left.expr, right.expr),
                     &loader->yarn->boolean};
}

static YarnValue compile_operator(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr) {
  const Yarn *yarn = loader->yarn;
  YarnValue a = compile_yarn_value(loader, dialogue, expr->a);
  YarnValue b = expr->b ? compile_yarn_value(loader, dialogue, expr->b) : (YarnValue){NULL, a.type};
  if (!a.type || !b.type)
    return FAULTY;
  loader->compiler.span = expr->span;
  if (!expr->is_junction && (expr->op == EXPR_EQUAL || expr->op == EXPR_NOT_EQUAL))
    return compile_equality(loader, expr, a, b);
  if (expr->op == EXPR_ADD && a.type == &yarn->string && b.type == &yarn->string)
    return (YarnValue){make_yarn_call(loader, YARN_JOIN, TEXT_TYPE, a.expr, b.expr), a.type};
  const YarnType *wanted = expr->is_junction || expr->op == EXPR_NOT ? &yarn->boolean : &yarn->number;
  if (a.type != wanted || b.type != wanted)
    return report_operands(loader, expr,
                           expr->op == EXPR_ADD      ? "two numbers or two strings"
                           : wanted == &yarn->number ? "numbers"
                                                     : "bools",
                           a, b);
  const Expr *result = expr->op == EXPR_MODULO
                           ? make_yarn_call(loader, YARN_REMAINDER, NUMBER_TYPE, a.expr, b.expr)
                           : make_operator(&loader->compiler, expr->op, a.expr, b.expr);
  return (YarnValue){result, operator_has(expr->op, OP_GIVES_BOOL) ? &yarn->boolean : wanted};
}

static YarnValue compile_by_sort(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr) {
  switch (expr->sort) {
  case YARN_CONSTANT:
    return (YarnValue){make_constant(&loader->compiler, expr->type->type, expr->value), expr->type};
  case YARN_STRING:
    return (YarnValue){make_yarn_string(loader, expr->text), expr->type};
  case YARN_VARIABLE:
    return compile_yarn_variable(loader, dialogue, expr->variable, expr->place);
  case YARN_CASE:
    return compile_case(loader, expr);
  case YARN_CALL:
    return compile_yarn_call(loader, dialogue, expr);
  case YARN_OPERATOR:
    break;
  }
  return compile_operator(loader, dialogue, expr);
}

YarnValue compile_yarn_value(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr) {
  if (loader->yarn->depth == MAX_EXPRESSION_DEPTH) {
    report_error(loader, expr->place,
                 "with its smart variables spelled out, this is past the limit of %d levels",
                 MAX_EXPRESSION_DEPTH);
    return FAULTY;
  }
  loader->compiler.span = expr->span;
  loader->yarn->depth++;
  YarnValue value = compile_by_sort(loader, dialogue, expr);
  loader->yarn->depth--;
  loader->compiler.span = expr->span;
  return report_yarn_fault(loader, expr->place) ? FAULTY : value;
}

const Expr *compile_yarn_as(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr,
                            const YarnType *type) {
  YarnValue value = compile_yarn_value(loader, dialogue, expr);
  YarnValue fitted = value.type == type ? value : yarn_raw(loader, value);
  if (value.type && fitted.type != type)
    report_error(loader, expr->place, "`%.*s` is %s, but this must be %s", SHOW_SPAN(expr->span),
                 describe(loader, value.type), describe(loader, type));
  return fitted.type == type && !report_yarn_fault(loader, expr->place) ? fitted.expr : NULL;
}
