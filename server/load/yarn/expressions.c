// Parses Yarn's expressions, by precedence climbing.
#include <ctype.h>

#include "server/load/yarn/syntax.h"

// Unlike in most languages, `and`, `or` and `xor` bind alike.
typedef enum YarnLevel {
  YARN_JUNCTION,
  YARN_EQUALITY,
  YARN_ORDER,
  YARN_SUM,
  YARN_PRODUCT,
  YARN_UNARY
} YarnLevel;

typedef struct YarnOperator {
  const char *spelling;
  Operator op;
  YarnLevel level;
} YarnOperator;

static const YarnOperator YARN_OPERATORS[] = {
    {"&&", EXPR_AND, YARN_JUNCTION},         {"and", EXPR_AND, YARN_JUNCTION},
    {"||", EXPR_OR, YARN_JUNCTION},          {"or", EXPR_OR, YARN_JUNCTION},
    {"^", EXPR_NOT_EQUAL, YARN_JUNCTION},    {"xor", EXPR_NOT_EQUAL, YARN_JUNCTION},
    {"==", EXPR_EQUAL, YARN_EQUALITY},       {"is", EXPR_EQUAL, YARN_EQUALITY},
    {"eq", EXPR_EQUAL, YARN_EQUALITY},       {"!=", EXPR_NOT_EQUAL, YARN_EQUALITY},
    {"neq", EXPR_NOT_EQUAL, YARN_EQUALITY},  {"<=", EXPR_LESS_EQUAL, YARN_ORDER},
    {"lte", EXPR_LESS_EQUAL, YARN_ORDER},    {">=", EXPR_GREATER_EQUAL, YARN_ORDER},
    {"gte", EXPR_GREATER_EQUAL, YARN_ORDER}, {"<", EXPR_LESS, YARN_ORDER},
    {"lt", EXPR_LESS, YARN_ORDER},           {">", EXPR_GREATER, YARN_ORDER},
    {"gt", EXPR_GREATER, YARN_ORDER},        {"+", EXPR_ADD, YARN_SUM},
    {"-", EXPR_SUBTRACT, YARN_SUM},          {"*", EXPR_MULTIPLY, YARN_PRODUCT},
    {"/", EXPR_DIVIDE, YARN_PRODUCT},        {"%", EXPR_MODULO, YARN_PRODUCT},
};

static YarnExpr *new_expr(YarnParser *parser, YarnSort sort) {
  parser_skip_spaces(parser);
  YarnExpr *expr = ARENA_NEW(&parser->loader->arena, YarnExpr);
  *expr = (YarnExpr){sort, .depth = 1, .span = {parser->at, parser->at}, .place = parser_place(parser)};
  return expr;
}

static void make_literal(YarnExpr *expr, const YarnType *type, Value value) {
  expr->type = type;
  expr->slot = type->slot;
  expr->value = value;
}

static void parse_number(YarnParser *parser, YarnExpr *expr) {
  const char *end = parser->at + strspn(parser->at, "0123456789");
  if (*end == '.' && isdigit((unsigned char)end[1]))
    end += 1 + strspn(end + 1, "0123456789");
  make_literal(expr, &parser->yarn->number, 0);
  if (!number_parse(arena_substring(&parser->loader->arena, parser->at, (size_t)(end - parser->at)),
                    &expr->value))
    parser_fail(parser, "this number is too large");
  parser->at = end;
}

static void parse_string(YarnParser *parser, YarnExpr *expr) {
  const char *end = parser->at + 1;
  while (*end && !strchr("\"\r\n", *end))
    end += end[0] == '\\' && (end[1] == '"' || end[1] == '\\') ? 2 : 1;
  char *text = arena_zeroed(&parser->loader->world->arena, (size_t)(end - parser->at));
  expr->sort = YARN_STRING;
  expr->text = text;
  make_literal(expr, &parser->yarn->string, NONE);
  for (const char *at = parser->at + 1; at < end; at++) {
    at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
    *text++ = *at;
  }
  if (*end != '"')
    parser_fail(parser, "this string has no closing `\"`");
  parser->at = end + (*end == '"');
}

// Yarn 2 allows dots, which here lead into a group of fields.
YarnVariable *parse_yarn_variable(YarnParser *parser) {
  parser_skip_spaces(parser);
  Place place = parser_place(parser);
  if (*parser->at != '$' || yarn_name_end(parser->at + 1) == parser->at + 1)
    parser_fail(parser, "expected a variable, such as `$gold`");
  const char *start = parser->at + (*parser->at == '$');
  for (parser->at = yarn_name_end(start);
       *parser->at == '.' && yarn_name_end(parser->at + 1) > parser->at + 1;)
    parser->at = yarn_name_end(parser->at + 1);
  const char *name = arena_substring(&parser->loader->arena, start, (size_t)(parser->at - start));
  YarnVariable *variable = names_get(&parser->yarn->variables, name);
  if (variable)
    return variable;
  variable = ARENA_NEW(&parser->loader->arena, YarnVariable);
  *variable = (YarnVariable){keep_string(parser->loader, name), place, .slot = slot_new(parser->yarn, NULL)};
  if (*name)
    names_put(&parser->yarn->variables, variable->name, variable);
  return variable;
}

static void parse_case(YarnParser *parser, YarnExpr *expr, const char *enumeration) {
  expr->sort = YARN_CASE;
  expr->text = parser_take_name(parser);
  if (!expr->text)
    parser_fail(parser, "expected the name of an enum's case; a number begins with a digit, as in `0.5`");
  expr->type = enumeration ? enum_named(parser->loader, enumeration) : NULL;
  expr->slot = expr->type ? expr->type->slot : slot_new(parser->yarn, NULL);
  if (!enumeration && expr->text)
    ARRAY_PUSH(parser->yarn->cases, expr);
}

static void take_part(YarnParser *parser, YarnExpr *expr, const YarnExpr *part) {
  expr->depth = GREATER(expr->depth, part->depth + 1);
  if (expr->depth > MAX_YARN_DEPTH)
    parser_fail(parser, "an expression is limited to %d levels", MAX_YARN_DEPTH);
}

static void parse_call(YarnParser *parser, YarnExpr *expr, const char *name) {
  expr->sort = YARN_CALL;
  expr->text = name;
  expr->slot = slot_new(parser->yarn, NULL);
  bool is_closed = parser_take(parser, ")");
  for (const YarnExpr **last = &expr->a; !is_closed && !parser->has_failed;) {
    YarnExpr *argument = (YarnExpr *)parse_yarn_expression(parser);
    take_part(parser, expr, argument);
    *last = argument;
    last = &argument->next;
    is_closed = parser_take(parser, ")");
    if (!is_closed && !parser_take(parser, ","))
      parser_fail(parser, "expected `,` or `)` in the call of `%.100s`", name);
  }
  ARRAY_PUSH(parser->yarn->calls, (LateCall){expr, parser->node});
}

static bool is_other_quote(const char *text) {
  static const char *const QUOTES[] = {"'", "“", "”", "„", "‘", "’", "«"};
  for (size_t i = 0; i < LENGTH_OF(QUOTES); i++)
    if (strncmp(text, QUOTES[i], strlen(QUOTES[i])) == 0)
      return true;
  return false;
}

static void parse_named(YarnParser *parser, YarnExpr *expr) {
  const char *start = parser->at;
  const char *name = parser_take_name(parser);
  if (name && (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)) {
    make_literal(expr, &parser->yarn->boolean, *name == 't');
  } else if (name && parser_take(parser, "(")) {
    parse_call(parser, expr, name);
  } else if (parser_take(parser, ".")) {
    parse_case(parser, expr, name);
  } else {
    parser->at = start;
    if (!name)
      parser_fail(parser, "expected a value here");
    else if (strcmp(name, "null") == 0)
      parser_fail(parser, "Yarn has no `null`; a variable is a number, a string or a bool");
    else
      parser_fail(parser,
                  "`%.100s` means nothing here; write `$%.100s` for a variable, or `\"%.100s\"` for a string",
                  name, name, name);
  }
}

static void join_operands(YarnParser *parser, YarnExpr *expr, YarnLevel level) {
  Yarn *yarn = parser->yarn;
  bool is_logical = level == YARN_JUNCTION || expr->op == EXPR_NOT;
  if (expr->b)
    slots_join(yarn, expr->a->slot, expr->b->slot);
  if (level != YARN_EQUALITY && expr->op != EXPR_ADD)
    slots_join(yarn, expr->a->slot, is_logical ? yarn->boolean.slot : yarn->number.slot);
  expr->slot = is_logical || level <= YARN_ORDER ? yarn->boolean.slot : expr->a->slot;
  expr->is_junction = level == YARN_JUNCTION;
  take_part(parser, expr, expr->a);
  if (expr->b)
    take_part(parser, expr, expr->b);
}

static const YarnExpr *parse_level(YarnParser *parser, YarnLevel level);

static const YarnExpr *parse_operand(YarnParser *parser) {
  YarnExpr *expr = new_expr(parser, YARN_CONSTANT);
  bool is_minus = parser_take(parser, "-");
  if (is_minus || parser_take(parser, "!") || parser_take_word(parser, "not")) {
    expr->sort = YARN_OPERATOR;
    expr->op = is_minus ? EXPR_NEGATE : EXPR_NOT;
    expr->a = parse_level(parser, YARN_UNARY);
    join_operands(parser, expr, YARN_UNARY);
  } else if (parser_take(parser, "(")) {
    YarnExpr *inner = (YarnExpr *)parse_yarn_expression(parser);
    if (!parser_take(parser, ")"))
      parser_fail(parser, "expected `)`");
    inner->span.start = expr->span.start;
    expr = inner;
  } else if (isdigit((unsigned char)*parser->at)) {
    parse_number(parser, expr);
  } else if (*parser->at == '"') {
    parse_string(parser, expr);
  } else if (is_other_quote(parser->at)) {
    parser_fail(parser, "a string takes straight double quotes, as in `\"yes\"`");
  } else if (*parser->at == '$') {
    expr->sort = YARN_VARIABLE;
    expr->variable = parse_yarn_variable(parser);
    expr->slot = expr->variable->slot;
  } else {
    parse_named(parser, expr);
  }
  expr->span.end = parser->at;
  return expr;
}

static const YarnOperator *take_operator(YarnParser *parser, YarnLevel least) {
  const char *start = parser->at;
  parser_skip_spaces(parser);
  bool is_end =
      parser_is_at_line_end(parser) || *parser->at == '}' || (parser->at[0] == '>' && parser->at[1] == '>');
  for (const YarnOperator *op = YARN_OPERATORS; !is_end && op < YARN_OPERATORS + LENGTH_OF(YARN_OPERATORS);
       op++)
    if (op->level >= least && *op->spelling == *parser->at &&
        (isalpha((unsigned char)*op->spelling) ? parser_take_word(parser, op->spelling)
                                               : parser_take(parser, op->spelling)))
      return op;
  parser->at = start;
  return NULL;
}

static const YarnExpr *parse_level(YarnParser *parser, YarnLevel level) {
  if (parser->depth > MAX_YARN_NESTING + MAX_YARN_DEPTH)
    parser_fail(parser, "an expression is limited to %d levels", MAX_YARN_DEPTH);
  if (parser->has_failed)
    return new_expr(parser, YARN_CONSTANT);
  parser->depth++;
  const YarnExpr *left = parse_operand(parser);
  for (const YarnOperator *op; !parser->has_failed && (op = take_operator(parser, level));) {
    YarnExpr *expr = new_expr(parser, YARN_OPERATOR);
    *expr = (YarnExpr){YARN_OPERATOR, op->op, .a = left, .b = parse_level(parser, op->level + 1),
                       .place = left->place};
    expr->span = (Span){left->span.start, expr->b->span.end};
    join_operands(parser, expr, op->level);
    left = expr;
  }
  parser->depth--;
  return left;
}

const YarnExpr *parse_yarn_expression(YarnParser *parser) {
  return parse_level(parser, YARN_JUNCTION);
}

const YarnExpr *parse_yarn_value(YarnParser *parser, const YarnType *type) {
  const YarnExpr *expr = parse_yarn_expression(parser);
  slots_join(parser->yarn, expr->slot, type->slot);
  return expr;
}

const YarnExpr *yarn_update(YarnParser *parser, YarnVariable *variable, Operator op,
                            const YarnExpr *operand) {
  YarnExpr *parts = ARENA_ARRAY(&parser->loader->arena, YarnExpr, 2);
  parts[0] = (YarnExpr){YARN_VARIABLE, .slot = variable->slot, .variable = variable, .span = operand->span,
                        .place = operand->place};
  parts[1] =
      (YarnExpr){YARN_OPERATOR, op, .a = parts, .b = operand, .span = operand->span, .place = operand->place};
  join_operands(parser, &parts[1], YARN_SUM);
  return &parts[1];
}
