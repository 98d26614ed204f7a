#include "server/world/check/check.h"

enum { MOST_NAMES_OFFERED = 20000 };

void compiler_enter(Compiler *compiler, const Kind *self, const char *name) {
  compiler->variable_count = 0;
  compiler->draw = (uint32_t)hash_string(name);
  compiler_declare(compiler, (Variable){.name = "self", .type = ENTITY_TYPE(self)});
}

void compiler_declare(Compiler *compiler, Variable variable) {
  compiler->variables[compiler->variable_count++] = variable;
}

void compiler_free(Compiler *compiler) {
  arena_free(&compiler->scratch);
}

static void begin(Compiler *compiler, const char *source) {
  arena_reset(&compiler->scratch);
  compiler->fault = (Fault){0};
  compiler->span = (Span){source, source + strlen(source)};
  compiler->steps = 0;
  compiler->saw_unit = false;
  spend_on_source(compiler, source);
}

static const Expr *unless_failed(const Compiler *compiler, const Expr *expr) {
  return failed(compiler) ? NULL : expr;
}

const Expr *compile_value(Compiler *compiler, const char *source, Type type) {
  begin(compiler, source);
  return unless_failed(compiler, check_as(compiler, parse_expression(compiler, source), type));
}

const Expr *compile_single(Compiler *compiler, const char *source) {
  begin(compiler, source);
  return unless_failed(compiler, check_single(compiler, parse_expression(compiler, source), NULL));
}

const Expr *compile_call(Compiler *compiler, const Function *function, const Expr **arguments) {
  begin(compiler, function->source);
  const Expr *expr = check_function(compiler, function, arguments, NULL);
  if (!failed(compiler) && collection_of(expr))
    fail(compiler, function->source, "`%s` gives many values", function->name);
  return unless_failed(compiler, expr);
}

const Expr *compile_destination(Compiler *compiler, const char *source) {
  begin(compiler, source);
  Type entity = ANY_ENTITY_TYPE(compiler->world->schema);
  const Syntax *syntax = parse_expression(compiler, source);
  const Expr *expr = check_single(compiler, syntax, syntax->type == SYNTAX_LIST ? &POSITION_TYPE : &entity);
  if (expr->type.base != TYPE_ENTITY && expr->type.base != TYPE_POSITION)
    fail(compiler, syntax->span.start, "`%.*s` is %s, but this must be an entity or a position",
         SHOW_SPAN(syntax->span), type_describe(&compiler->scratch, compiler->world->schema, expr->type));
  return unless_failed(compiler, expr);
}

const Expr *compile_duration(Compiler *compiler, const char *source) {
  const Expr *expr = compile_value(compiler, source, INT_TYPE);
  if (!expr)
    return NULL;
  bool constant = expr->op == EXPR_CONSTANT;
  if (constant && expr->value < 0)
    fail(compiler, source, "a duration cannot be negative");
  else if (constant && expr->value && !compiler->saw_unit)
    fail(compiler, source, "a duration needs a unit: `%ds` or `%d ticks`", expr->value, expr->value);
  else if (!constant && !compiler->saw_unit)
    fail(compiler, source, "a duration needs a unit: `(%.*s) ticks`", SHOW_SPAN(compiler->span));
  return unless_failed(compiler, expr);
}

static Loop *loop_of_parameter(Compiler *compiler, const Syntax *filter, const Syntax *score) {
  Loop *loop = ARENA_NEW(compiler->arena, Loop);
  loop->variable = (uint8_t)(compiler->variable_count - 1);
  Variable *variable = &compiler->variables[loop->variable];
  loop->kind = variable->type.kind;
  variable->is_candidate = true;
  if (filter)
    loop->filter = check_as(compiler, filter, BOOL_TYPE);
  if (score)
    loop->score = check_numeric(compiler, score, &NUMBER_TYPE);
  variable->is_candidate = false;
  return loop;
}

const Expr *compile_nearest(Compiler *compiler, const char *source, const char *filter) {
  begin(compiler, source);
  const Loop *loop = loop_of_parameter(compiler, filter ? parse_expression(compiler, filter) : NULL, NULL);
  return unless_failed(compiler, make_nearest(compiler, loop));
}

const Expr *compile_best(Compiler *compiler, const char *source, const char *rest) {
  begin(compiler, source);
  const Syntax *syntax = parse_ranking(compiler, rest);
  const Loop *loop = loop_of_parameter(compiler, syntax->c, syntax->score);
  return unless_failed(compiler, make_nearest(compiler, loop));
}

static const Expr *check_alone(Compiler *compiler, const Member *member) {
  compiler_enter(compiler, member->owner, member->name);
  begin(compiler, member->derived);
  return unless_failed(compiler, check_derived(compiler, member, make_variable(compiler, SELF), NULL));
}

bool compile_derived(Compiler *compiler, const Member *member) {
  return check_alone(compiler, member);
}

bool compile_derived_type(Compiler *compiler, const Member *member, Type *type) {
  const Expr *expr = check_alone(compiler, member);
  compiler->fault = (Fault){0};
  if (expr)
    *type = expr->type;
  return expr;
}

bool compile_function(Compiler *compiler, const Function *function) {
  compiler_enter(compiler, compiler->world->schema->kinds.items[ROOT_KIND], function->name);
  begin(compiler, function->source);
  const Expr *arguments[MAX_PARAMETERS];
  for (uint32_t i = 0; i < function->parameters.count; i++)
    arguments[i] = make_variable(compiler, open_variable(compiler, "", function->parameters.items[i].type));
  check_function(compiler, function, arguments, NULL);
  return !failed(compiler);
}

bool compile_effect(Compiler *compiler, const char *source, Place place, EffectArray *out) {
  begin(compiler, source);
  bool allowed_random = compiler->allows_random;
  compiler->allows_random = true;
  check_effect(compiler, parse_effect(compiler, source), (Effect){.source = source, .place = place}, out);
  compiler->allows_random = allowed_random;
  return !failed(compiler);
}

bool compile_template(Compiler *compiler, const char *source, Template *out) {
  begin(compiler, source);
  bool allowed_random = compiler->allows_random;
  compiler->allows_random = true;
  *out = check_template(compiler, source);
  compiler->allows_random = allowed_random;
  return !failed(compiler);
}

void list_quotations(Compiler *compiler, const char *source, bool is_effect, Quotations *out) {
  uint64_t work = compiler->work;
  begin(compiler, source);
  const Syntax *syntax = is_effect ? parse_effect(compiler, source) : parse_expression(compiler, source);
  if (!failed(compiler))
    find_quotations(compiler, syntax, out);
  compiler->work = work;
}

void spelling_offer_names(Spelling *spelling, const Names *names) {
  for (uint32_t i = 0; i < LESSER(names->entries.count, MOST_NAMES_OFFERED); i++)
    spelling_offer(spelling, names->entries.items[i].name);
}

const char *spelling_hint(Arena *arena, const Spelling *spelling) {
  return spelling->nearest ? arena_format(arena, "; did you mean `%s`?", spelling->nearest) : "";
}
