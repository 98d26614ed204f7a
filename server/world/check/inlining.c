// Derived fields and a world's own functions are spelled out where they are used, so that the evaluator, the
// planner and the triggers need not know of them.
#include "server/world/check/check.h"

static bool count_loop(const Expr *expr, void *context) {
  Compiler *compiler = context;
  while (operator_has(expr->op, OP_LOOPS) && compiler->variable_count <= expr->loop->variable)
    open_variable(compiler, "", INT_TYPE);
  return true;
}

// What is put into a body may stand inside the body's loops, and must not share their variables.
static const Expr *put_in(Compiler *compiler, const Expr *expr, Type type) {
  expr_each(expr, count_loop, compiler);
  Expr narrowed = *expr;
  if (type.base == TYPE_ENTITY && !failed(compiler) && !kind_is(expr->type.kind, type.kind))
    narrowed.type = type;
  return arena_copy(compiler->arena, &narrowed, sizeof narrowed);
}

static const Expr *check_body(Compiler *compiler, Inlining inlining, const Type *hint) {
  for (const Inlining *outer = compiler->inlining; outer; outer = outer->outer)
    if (outer->source == inlining.source)
      return fail(compiler, compiler->span.start,
                  inlining.function ? "`%s` calls itself" : "`%s` is derived from itself", inlining.name);
  spend_on_source(compiler, inlining.source);
  inlining.first_variable = compiler->variable_count;
  inlining.outer = compiler->inlining;
  compiler->inlining = &inlining;
  const Expr *expr =
      check_any(compiler, parse_expression(compiler, inlining.source), hint_without_fractions(hint));
  compiler->inlining = inlining.outer;
  return expr;
}

const Expr *check_derived(Compiler *compiler, const Member *member, const Expr *self, const Type *hint) {
  uint32_t variable_count = compiler->variable_count;
  Inlining inlining = {member->name, member->derived, member->owner,
                       .self = put_in(compiler, self, ENTITY_TYPE(member->owner))};
  const Expr *expr = check_body(compiler, inlining, hint);
  compiler->variable_count = variable_count;
  return expr;
}

const Expr *check_function(Compiler *compiler, const Function *function, const Expr **arguments,
                           const Type *hint) {
  uint32_t variable_count = compiler->variable_count;
  for (uint32_t i = 0; i < function->parameters.count; i++)
    arguments[i] = put_in(compiler, arguments[i], function->parameters.items[i].type);
  Inlining inlining = {
      function->name,         function->source, compiler->world->schema->kinds.items[ROOT_KIND],
      current_self(compiler), function,         .arguments = arguments};
  const Expr *expr = check_body(compiler, inlining, hint);
  compiler->variable_count = variable_count;
  return expr;
}

static const Expr *fail_arguments(Compiler *compiler, const Function *function) {
  const char *names = "";
  EACH(parameter, function->parameters)
    names = arena_format(&compiler->scratch, "%s%s%s", names, *names ? ", " : "", parameter->name);
  return fail(compiler, compiler->span.start, "`%s` is written `%s(%s)`", function->name, function->name,
              names);
}

const Expr *check_own_call(Compiler *compiler, const Function *function, const Syntax *call,
                           const Type *hint) {
  if (function->faulty)
    return fail_quietly(compiler, call->span.start);
  const Expr *arguments[MAX_PARAMETERS];
  const Syntax *argument = call->a;
  for (uint32_t i = 0; i < function->parameters.count; i++, argument = argument->next) {
    if (!argument)
      return fail_arguments(compiler, function);
    arguments[i] = check_as(compiler, argument, function->parameters.items[i].type);
  }
  if (argument || failed(compiler))
    return fail_arguments(compiler, function);
  const Expr *expr = check_function(compiler, function, arguments, hint);
  if (failed(compiler))
    compiler->fault.at = call->span.start;
  return make_renamed(compiler, expr);
}

const Expr *find_argument(Compiler *compiler, const char *name) {
  const Inlining *inlining = compiler->inlining;
  const Parameter *parameter =
      inlining && inlining->function ? parameters_find(inlining->function->parameters, name) : NULL;
  if (!parameter)
    return NULL;
  const Expr *argument = inlining->arguments[parameter - inlining->function->parameters.items];
  if (compiler->variable_count > inlining->first_variable && expr_has(argument, OP_READS_CHANCE))
    return fail(compiler, compiler->span.start,
                "`%s` reads `%s` in a loop, which would draw it anew for each member; store the draw in a "
                "field first",
                inlining->name, name);
  return argument;
}
