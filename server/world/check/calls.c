// The language's own functions.
#include "server/lang/lengths.h"
#include "server/world/check/check.h"

typedef struct BuiltinFunction BuiltinFunction;
struct BuiltinFunction {
  const char *name;
  Operator op;
  uint32_t least_arguments;
  uint32_t most_arguments;
  const char *usage;
  const Expr *(*check)(Compiler *compiler, const BuiltinFunction *function, const Syntax *arguments,
                       const Type *hint);
};

static const Expr *fail_usage(Compiler *compiler, const BuiltinFunction *function) {
  return fail(compiler, compiler->span.start, "`%s` is written `%s`", function->name, function->usage);
}

static const Expr *make_aggregate(Compiler *compiler, Operator op, Loop loop, const Expr *body) {
  Operator join = op == EXPR_SUM ? EXPR_ADD : op == EXPR_ALL ? EXPR_AND : EXPR_OR;
  const Expr *total = NULL;
  const Expr *sets = loop.set;
  close_loop(compiler, &loop);
  do {
    const Loop *kept = keep_loop(compiler, loop, next_alternative(&sets));
    const Expr *part =
        make(compiler,
             (Expr){.op = operator_for(op, body->type.base), .type = body->type, .a = body, .loop = kept});
    total = total ? make_operator(compiler, join, total, part) : part;
  } while (sets);
  return total;
}

static bool is_its_variable(const Syntax *loop) {
  size_t length = (size_t)(loop->name.end - loop->name.start);
  Span body = loop->a->span;
  return (size_t)(body.end - body.start) == length && memcmp(body.start, loop->name.start, length) == 0;
}

static const Expr *check_aggregate(Compiler *compiler, const BuiltinFunction *function,
                                   const Syntax *argument, const Type *hint) {
  if (argument->type != SYNTAX_FOR)
    return fail_usage(compiler, function);
  Loop loop = open_loop(compiler, argument);
  const Expr *body;
  if (function->op == EXPR_SUM)
    body = check_numeric(compiler, argument->a, hint);
  else if (function->op == EXPR_ANY && is_its_variable(argument))
    body = make_constant(compiler, BOOL_TYPE, true);
  else
    body = check_as(compiler, argument->a, BOOL_TYPE);
  return make_aggregate(compiler, function->op, loop, body);
}

// For `kind`, `set`, `p for p in … if …`, and `CONDITION for p in …`.
static Loop open_selection(Compiler *compiler, const Syntax *argument) {
  if (argument->type != SYNTAX_FOR)
    return open_loop_in(compiler, argument);
  Loop loop = open_loop(compiler, argument);
  if (!is_its_variable(argument)) {
    const Expr *condition = check_as(compiler, argument->a, BOOL_TYPE);
    loop.filter = loop.filter ? make_operator(compiler, EXPR_AND, loop.filter, condition) : condition;
  }
  return loop;
}

static const Expr *check_count(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                               const Type *hint) {
  (void)hint;
  Loop loop = open_selection(compiler, argument);
  return make_aggregate(compiler, function->op, loop, make_constant(compiler, INT_TYPE, 1));
}

static const Expr *check_nearest(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                                 const Type *hint) {
  (void)hint;
  Loop loop = open_selection(compiler, argument);
  close_loop(compiler, &loop);
  if (!loop.kind)
    return fail_usage(compiler, function);
  const Expr *self = current_self(compiler);
  if (self->op != EXPR_VARIABLE || self->value != SELF)
    return fail(compiler, compiler->span.start,
                "a derived field that uses `nearest` can only be read on `self`");
  return make_nearest(compiler, keep_loop(compiler, loop, NULL));
}

// Over whichever of the sets the holder has, if several kinds declare it.
static const Expr *make_extreme(Compiler *compiler, Expr expr, Loop loop) {
  const Expr *sets = loop.set;
  if (sets && sets->op == EXPR_IF) {
    loop.set = sets->b;
    const Expr *then = make_extreme(compiler, expr, loop);
    loop.set = sets->c;
    return make_if(compiler, sets->a, then, make_extreme(compiler, expr, loop));
  }
  close_loop(compiler, &loop);
  expr.loop = keep_loop(compiler, loop, sets);
  return make(compiler, expr);
}

static const Expr *make_best(Compiler *compiler, Loop loop, const Expr *score) {
  if (failed(compiler))
    return score;
  return make_extreme(compiler,
                      (Expr){EXPR_BEST, .a = score, .type = compiler->variables[loop.variable].type}, loop);
}

static const Expr *check_best(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                              const Type *hint) {
  (void)hint;
  if (argument->type != SYNTAX_FOR || !argument->score || !is_its_variable(argument))
    return fail_usage(compiler, function);
  Syntax members = *argument;
  members.score = NULL;
  Loop loop = open_loop(compiler, &members);
  return make_best(compiler, loop, check_numeric(compiler, argument->score, &NUMBER_TYPE));
}

static const Expr *make_random(Compiler *compiler, const BuiltinFunction *function, const Expr *limit) {
  if (!compiler->allows_random)
    return fail(compiler, compiler->span.start, "`%s` is only for effects, durations, movement and text",
                function->name);
  Value draw = (Value)(compiler->draw++ & INT32_MAX);
  return make(
      compiler,
      (Expr){.op = EXPR_RANDOM, .type = INT_TYPE, .a = limit, .value = draw, .variables = 1U << SELF});
}

// The next `count` items, of which `draw` picks one by its number. Halving keeps a long list shallow.
static const Expr *pick_item(Compiler *compiler, const Expr *draw, const Syntax **items, Interval numbers,
                             const Type *hint) {
  if (numbers.least == numbers.most) {
    const Syntax *item = *items;
    *items = item->next;
    return hint && hint->base == TYPE_POSITION ? check_as(compiler, item, *hint)
                                               : check_single(compiler, item, hint);
  }
  Value middle = (numbers.least + numbers.most) / 2;
  const Expr *lower = pick_item(compiler, draw, items, (Interval){numbers.least, middle}, hint);
  Span span = (*items)->span;
  const Expr *upper = pick_item(compiler, draw, items, (Interval){middle + 1, numbers.most}, hint);
  if (lower->type.base != upper->type.base && !types_compare(lower->type, upper->type))
    return fail_type(compiler, span, upper->type, lower->type);
  return make_if(compiler,
                 make_operator(compiler, EXPR_LESS_EQUAL, draw, make_constant(compiler, INT_TYPE, middle)),
                 lower, upper);
}

static const Expr *check_pick(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                              const Type *hint) {
  if (argument->type == SYNTAX_LIST && argument->a) {
    Value count = 0;
    for (const Syntax *item = argument->a; item; item = item->next)
      count++;
    const Expr *draw = make_random(compiler, function, make_constant(compiler, INT_TYPE, count));
    return pick_item(compiler, draw, &(const Syntax *){argument->a}, (Interval){0, count - 1}, hint);
  }
  // Each member draws a lot of its own.
  Loop loop = open_selection(compiler, argument);
  return make_best(compiler, loop,
                   make_random(compiler, function, make_constant(compiler, INT_TYPE, INT32_MAX)));
}

static const Expr *check_on_numbers(Compiler *compiler, const BuiltinFunction *function,
                                    const Syntax *arguments, const Type *hint) {
  if (function->op != EXPR_ABS && !arguments->next) {
    if (arguments->type != SYNTAX_FOR)
      return fail_usage(compiler, function);
    Loop loop = open_loop(compiler, arguments);
    const Expr *score = check_numeric(compiler, arguments->a, hint);
    Operator op = function->op == EXPR_MAX ? EXPR_HIGHEST : EXPR_LOWEST;
    return make_extreme(compiler, (Expr){op, .a = score, .type = score->type}, loop);
  }
  const Expr *result = check_arithmetic(compiler, function->op, arguments, arguments->next, hint);
  for (const Syntax *argument = arguments->next; argument && (argument = argument->next);)
    result = make_operator(compiler, function->op, result,
                           check_numeric(compiler, argument, hint ? hint : &result->type));
  return result;
}

static const Expr *check_on_fraction(Compiler *compiler, const BuiltinFunction *function,
                                     const Syntax *argument, const Type *hint) {
  (void)hint;
  const Expr *operand = check_numeric(compiler, argument, &NUMBER_TYPE);
  bool is_whole = operand->type.base == TYPE_INT && !operator_has(function->op, OP_GIVES_NUMBER);
  return is_whole ? operand : make_operator(compiler, function->op, make_widened(compiler, operand), NULL);
}

static const Expr *check_relation(Compiler *compiler, const BuiltinFunction *function,
                                  const Syntax *arguments, const Type *hint) {
  (void)hint;
  bool is_distance = function->op == EXPR_DISTANCE;
  Type operand = is_distance ? POSITION_TYPE : ANY_ENTITY_TYPE(compiler->world->schema);
  const Expr *a = check_as(compiler, arguments, operand);
  const Expr *b = check_as(compiler, arguments->next, operand);
  Type type = {.base = is_distance ? length_type(&compiler->world->schema->terrain) : TYPE_BOOL};
  return make(compiler, (Expr){.op = function->op, .type = type, .a = a, .b = b});
}

static const Expr *check_random(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                                const Type *hint) {
  (void)hint;
  return make_random(compiler, function, check_as(compiler, argument, INT_TYPE));
}

static const Expr *check_played(Compiler *compiler, const BuiltinFunction *function, const Syntax *argument,
                                const Type *hint) {
  (void)hint;
  (void)function;
  const World *world = compiler->world;
  Spelling spelling = {.typed = argument->type == SYNTAX_STRING && !argument->a
                                    ? unquote(compiler, argument->name)
                                    : span_string(compiler, argument->span)};
  const Dialogue *dialogue = names_get(&world->dialogues_by_name, spelling.typed);
  if (!dialogue) {
    spelling_offer_names(&spelling, &world->dialogues_by_name);
    return fail_unknown(compiler, argument->span.start, "unknown dialogue", &spelling);
  }
  const Syntax *listener = argument->next;
  const Expr *holder =
      listener ? check_as(compiler, listener, ANY_ENTITY_TYPE(world->schema)) : current_self(compiler);
  return make_field(compiler, holder, schema_builtin(world->schema, FIELD_PLAYED),
                    make_constant(compiler, TEXT_TYPE, listener ? dialogue->heard_key : dialogue->name_text));
}

static const Expr *check_on_minds(Compiler *compiler, const BuiltinFunction *function,
                                  const Syntax *arguments, const Type *hint) {
  if (function->op == EXPR_BELIEVES)
    return check_believed(compiler, arguments, arguments->next, hint);
  if (function->op == EXPR_TRUTH)
    return check_believed(compiler, NULL, arguments, hint);
  return function->op == EXPR_SOURCE ? check_teller(compiler, arguments) : check_age(compiler, arguments);
}

static const BuiltinFunction BUILTINS[] = {
    {"all", EXPR_ALL, 1, 1, "all(CONDITION for x in KIND)", check_aggregate},
    {"any", EXPR_ANY, 1, 1, "any(CONDITION for x in KIND)", check_aggregate},
    {"sum", EXPR_SUM, 1, 1, "sum(NUMBER for x in KIND)", check_aggregate},
    {"count", EXPR_SUM, 1, 1, "count(x for x in KIND if CONDITION)", check_count},
    {"nearest", EXPR_NEAREST, 1, 1, "nearest(KIND)", check_nearest},
    {"best", EXPR_BEST, 1, 1, "best(x for x in KIND by NUMBER)", check_best},
    {"pick", EXPR_BEST, 1, 1, "pick(x for x in KIND if CONDITION)", check_pick},
    {"min", EXPR_MIN, 1, UINT32_MAX, "min(a, b)` or `min(NUMBER for x in KIND)", check_on_numbers},
    {"max", EXPR_MAX, 1, UINT32_MAX, "max(a, b)` or `max(NUMBER for x in KIND)", check_on_numbers},
    {"abs", EXPR_ABS, 1, 1, "abs(a)", check_on_numbers},
    {"round", EXPR_ROUND, 1, 1, "round(a)", check_on_fraction},
    {"floor", EXPR_FLOOR, 1, 1, "floor(a)", check_on_fraction},
    {"sqrt", EXPR_SQRT, 1, 1, "sqrt(a)", check_on_fraction},
    {"distance", EXPR_DISTANCE, 2, 2, "distance(a, b)", check_relation},
    {"sees", EXPR_SEES, 2, 2, "sees(a, b)", check_relation},
    {"believes", EXPR_BELIEVES, 2, 2, "believes(WHO, EXPRESSION)", check_on_minds},
    {"truth", EXPR_TRUTH, 1, 1, "truth(EXPRESSION)", check_on_minds},
    {"age", EXPR_LEARNED_AT, 1, 1, "age(X.FIELD)` or `age(X)", check_on_minds},
    {"source", EXPR_SOURCE, 1, 1, "source(X.FIELD)` or `source(DEED)", check_on_minds},
    {"random", EXPR_RANDOM, 1, 1, "random(n)", check_random},
    {"played", EXPR_FIELD, 1, 2, "played(DIALOGUE)` or `played(DIALOGUE, PLAYER)", check_played},
};

const Expr *check_call(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  Spelling spelling = {.typed = span_string(compiler, syntax->name)};
  const Function *own = names_get(&compiler->world->functions_by_name, spelling.typed);
  if (own)
    return check_own_call(compiler, own, syntax, hint);
  uint32_t count = 0;
  for (const Syntax *argument = syntax->a; argument; argument = argument->next)
    count++;
  for (const BuiltinFunction *function = BUILTINS; function < BUILTINS + LENGTH_OF(BUILTINS); function++) {
    if (!span_is(syntax->name, function->name))
      continue;
    if (count < function->least_arguments || count > function->most_arguments)
      return fail_usage(compiler, function);
    return function->check(compiler, function, syntax->a, hint);
  }
  spelling_offer_names(&spelling, &compiler->world->functions_by_name);
  for (size_t i = 0; i < LENGTH_OF(BUILTINS); i++)
    spelling_offer(&spelling, BUILTINS[i].name);
  return fail_unknown(compiler, syntax->name.start, "unknown function", &spelling);
}
