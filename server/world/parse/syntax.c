#include "server/world/parse/syntax.h"

enum { MAX_BRACKET_DEPTH = 100 };

typedef struct Parser {
  Compiler *compiler;
  Token token;
  const char *consumed; // the end of the token before
  uint32_t depth;
} Parser;

// From the loosest to the tightest.
typedef enum Level {
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARE,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_SIGN
} Level;

typedef struct Infix {
  const char *text;
  Level level;
  Operator op;
} Infix;

static const Infix INFIXES[] = {
    {"or", LEVEL_OR, EXPR_OR},
    {"and", LEVEL_AND, EXPR_AND},
    {"=", LEVEL_COMPARE, EXPR_EQUAL},
    {"==", LEVEL_COMPARE, EXPR_EQUAL},
    {"!=", LEVEL_COMPARE, EXPR_NOT_EQUAL},
    {"<", LEVEL_COMPARE, EXPR_LESS},
    {"<=", LEVEL_COMPARE, EXPR_LESS_EQUAL},
    {">", LEVEL_COMPARE, EXPR_GREATER},
    {">=", LEVEL_COMPARE, EXPR_GREATER_EQUAL},
    {"in", LEVEL_COMPARE, EXPR_FIELD},
    {"not", LEVEL_COMPARE, EXPR_NOT}, // of `not in`
    {"+", LEVEL_SUM, EXPR_ADD},
    {"-", LEVEL_SUM, EXPR_SUBTRACT},
    {"*", LEVEL_PRODUCT, EXPR_MULTIPLY},
    {"/", LEVEL_PRODUCT, EXPR_DIVIDE},
    {"%", LEVEL_PRODUCT, EXPR_MODULO},
};

static const struct {
  const char *name;
  int32_t milliseconds;
} UNITS[] = {{"ms", 1},
             {"tick", 1000 / TICKS_PER_SECOND},
             {"ticks", 1000 / TICKS_PER_SECOND},
             {"s", 1000},
             {"m", 60000},
             {"h", 3600000}};

// What people bring from other languages.
static const char *const HABITS[][2] = {
    {"&&", "write `and`"},
    {"||", "write `or`"},
    {"!", "write `not`"},
    {"is", "compare with `=`"},
    {"at", "a spawn takes `in ENTITY`, `near POSITION` or `with pos = POSITION`"},
    {"$", "`$` is only for text"},
    {"?", "write `a if condition else b`"},
    {",", "give several as a list: [a, b]"},
    {";", "give several as a list: [a, b]"},
    {"+=", "that is an effect, where a value or condition belongs"},
    {"-=", "that is an effect, where a value or condition belongs"},
    {"..", "a range is only for `with`; write `n >= 1 and n <= 5`, or `1 + random(5)`"},
    {"second", "the units are `ms`, `s`, `m`, `h` and `ticks`"},
    {"sec", "the units are `ms`, `s`, `m`, `h` and `ticks`"},
    {"seconds", "the units are `ms`, `s`, `m`, `h` and `ticks`"},
    {"min", "the units are `ms`, `s`, `m`, `h` and `ticks`"},
    {"minutes", "the units are `ms`, `s`, `m`, `h` and `ticks`"},
};

static Syntax *expression(Parser *parser);

static Span advance(Parser *parser) {
  Span span = parser->token.span;
  parser->consumed = span.end;
  parser->token = token_at(span.end);
  return span;
}

static bool sees(const Parser *parser, const char *text) {
  return span_is(parser->token.span, text) && !failed(parser->compiler);
}

static bool accept(Parser *parser, const char *text) {
  bool seen = sees(parser, text);
  if (seen)
    advance(parser);
  return seen;
}

// Makes a node that reaches from `start` to what has just been read.
static Syntax *finish(Parser *parser, const char *start, Syntax syntax) {
  syntax.span = (Span){start, GREATER(start, parser->consumed)};
  return arena_copy(&parser->compiler->scratch, &syntax, sizeof syntax);
}

static Syntax *unexpected(Parser *parser, const char *wanted) {
  Span found = parser->token.span;
  for (size_t i = 0; i < LENGTH_OF(HABITS); i++)
    if (span_is(found, HABITS[i][0]))
      fail(parser->compiler, found.start, "unexpected `%s`; %s", HABITS[i][0], HABITS[i][1]);
  if (parser->token.type == TOKEN_END)
    fail(parser->compiler, found.start, "expected %s, but the expression ends here", wanted);
  else if (parser->token.type == TOKEN_OPEN_STRING)
    fail(parser->compiler, found.start, "this text has no closing quote");
  else
    fail(parser->compiler, found.start, "expected %s, not `%.*s`", wanted, SHOW_SPAN(found));
  return finish(parser, found.start, (Syntax){.type = SYNTAX_LIST});
}

static void expect(Parser *parser, const char *text) {
  if (!accept(parser, text))
    unexpected(parser, arena_format(&parser->compiler->scratch, "`%s`", text));
}

static Span expect_name(Parser *parser, const char *wanted) {
  if (parser->token.type != TOKEN_NAME)
    unexpected(parser, wanted);
  return advance(parser);
}

static Syntax *operation(Parser *parser, Level level);

static Syntax *loop_around(Parser *parser, Syntax *body) {
  if (!accept(parser, "for"))
    return body;
  Syntax loop = {.type = SYNTAX_FOR, .a = body, .name = expect_name(parser, "a name for the variable")};
  expect(parser, "in");
  loop.b = operation(parser, LEVEL_SIGN);
  if (accept(parser, "if"))
    loop.c = operation(parser, LEVEL_OR);
  if (accept(parser, "by"))
    loop.score = expression(parser);
  if (sees(parser, "for"))
    fail(parser->compiler, parser->token.span.start, "only one `for` fits here; nest `any`, `all` or `sum`");
  return finish(parser, body->span.start, loop);
}

static Syntax *items_until(Parser *parser, const char *closer) {
  Syntax *first = NULL;
  for (Syntax **link = &first; !sees(parser, closer); link = &(*link)->next) {
    *link = loop_around(parser, expression(parser));
    if (!accept(parser, ","))
      break;
  }
  expect(parser, closer);
  return first;
}

// `KEY: "text"`. A key may be several tokens, as `pt-BR` and `-1` are.
static Syntax *entry(Parser *parser) {
  const char *start = parser->token.span.start;
  while (parser->token.type != TOKEN_END && !strchr(":,)}", *parser->token.span.start))
    advance(parser);
  if (parser->token.span.start == start)
    return unexpected(parser, "a key, such as `other: \"…\"`");
  Syntax syntax = {.type = SYNTAX_ENTRY, .name = {start, parser->consumed}};
  expect(parser, ":");
  if (parser->token.type != TOKEN_STRING)
    return unexpected(parser, "text in quotes");
  Span text = advance(parser);
  syntax.a = finish(parser, text.start, (Syntax){.type = SYNTAX_STRING, .name = text});
  return finish(parser, start, syntax);
}

// At least one.
static Syntax *entries_until(Parser *parser, const char *closer) {
  Syntax *first = entry(parser);
  for (Syntax *last = first; accept(parser, ",") && !sees(parser, closer); last = last->next)
    last->next = entry(parser);
  expect(parser, closer);
  return first;
}

static Syntax *primary(Parser *parser) {
  Token token = parser->token;
  const char *start = token.span.start;
  if (accept(parser, "(")) {
    Syntax *inner = expression(parser);
    expect(parser, ")");
    return inner;
  }
  if (accept(parser, "["))
    return finish(parser, start, (Syntax){.type = SYNTAX_LIST, .a = items_until(parser, "]")});
  if (accept(parser, "{"))
    return finish(parser, start, (Syntax){.type = SYNTAX_STRING, .a = entries_until(parser, "}")});
  if (parser->compiler->state && token_at(token.span.end).type == TOKEN_NUMBER && accept(parser, "@"))
    return finish(parser, start, (Syntax){.type = SYNTAX_ID, .name = advance(parser)});
  if (token.type != TOKEN_NAME && token.type != TOKEN_NUMBER && token.type != TOKEN_STRING)
    return unexpected(parser, "a value");
  Syntax syntax = {.type = SYNTAX_PATH, .name = advance(parser)};
  if (token.type != TOKEN_NAME) {
    syntax.type = token.type == TOKEN_NUMBER ? SYNTAX_NUMBER : SYNTAX_STRING;
  } else if (accept(parser, "(")) {
    syntax.type = SYNTAX_CALL;
    syntax.a = items_until(parser, ")");
  }
  return finish(parser, start, syntax);
}

static Syntax *postfixed(Parser *parser) {
  const char *start = parser->token.span.start;
  Syntax *left = primary(parser);
  for (;;) {
    Syntax syntax = {.a = left};
    if (accept(parser, ".")) {
      syntax.type = SYNTAX_PATH;
      syntax.name = expect_name(parser, "a field's name");
    } else if (accept(parser, "[")) {
      syntax.type = SYNTAX_INDEX;
      syntax.b = expression(parser);
      expect(parser, "]");
    } else {
      break;
    }
    left = finish(parser, start, syntax);
  }
  for (size_t i = 0; parser->token.type == TOKEN_NAME && i < LENGTH_OF(UNITS); i++)
    if (accept(parser, UNITS[i].name))
      return finish(parser, start,
                    (Syntax){.type = SYNTAX_DURATION, .a = left, .milliseconds = UNITS[i].milliseconds});
  return left;
}

static Syntax *prefixed(Parser *parser, Level level) {
  const char *start = parser->token.span.start;
  Syntax syntax = {.type = SYNTAX_OPERATOR};
  if (level <= LEVEL_NOT && accept(parser, "not")) {
    syntax.op = EXPR_NOT;
    syntax.a = operation(parser, LEVEL_NOT);
  } else if (accept(parser, "-")) {
    syntax.op = EXPR_NEGATE;
    syntax.a = operation(parser, LEVEL_SIGN);
  } else {
    accept(parser, "+");
    return postfixed(parser);
  }
  return finish(parser, start, syntax);
}

static const Infix *next_infix(const Parser *parser, Level level) {
  for (size_t i = 0; parser->token.type != TOKEN_END && i < LENGTH_OF(INFIXES); i++)
    if (sees(parser, INFIXES[i].text))
      return INFIXES[i].level >= level ? &INFIXES[i] : NULL;
  return NULL;
}

static Syntax *infixed(Parser *parser, const char *start, Syntax *left, const Infix *infix) {
  advance(parser);
  if (infix->op == EXPR_NOT)
    expect(parser, "in");
  bool membership = infix->op == EXPR_NOT || infix->op == EXPR_FIELD;
  Syntax syntax = {.type = membership ? SYNTAX_IN : SYNTAX_OPERATOR, .op = infix->op, .a = left};
  syntax.b = operation(parser, infix->level + 1);
  if (infix->level == LEVEL_COMPARE && next_infix(parser, LEVEL_COMPARE))
    fail(parser->compiler, parser->token.span.start, "comparisons do not chain; join them with `and`");
  return finish(parser, start, syntax);
}

// Reads operators of this level and tighter ones.
static Syntax *operation(Parser *parser, Level level) {
  const char *start = parser->token.span.start;
  if (parser->depth >= MAX_BRACKET_DEPTH)
    fail(parser->compiler, start, "this is nested more deeply than the limit of %d", MAX_BRACKET_DEPTH);
  if (failed(parser->compiler))
    return unexpected(parser, "a value");
  parser->depth++;
  Syntax *left = prefixed(parser, level);
  for (const Infix *infix; (infix = next_infix(parser, level));)
    left = infixed(parser, start, left, infix);
  parser->depth--;
  return left;
}

// Reads `a if b else c if d else e`. In an effect, an `if` without `else` is left for the whole effect.
static Syntax *conditional(Parser *parser, bool in_effect) {
  Syntax *whole = NULL;
  Syntax **last = &whole;
  for (;;) {
    const char *start = parser->token.span.start;
    *last = operation(parser, LEVEL_OR);
    Parser before = *parser;
    if (!accept(parser, "if"))
      break;
    Syntax *condition = operation(parser, LEVEL_OR);
    if (in_effect && !sees(parser, "else")) {
      *parser = before;
      break;
    }
    expect(parser, "else");
    *last = finish(parser, start, (Syntax){.type = SYNTAX_IF, .a = condition, .b = *last});
    last = &(*last)->c;
  }
  for (Syntax *branch = whole; branch != *last; branch = branch->c)
    branch->span.end = GREATER(branch->span.start, parser->consumed);
  return whole;
}

static Syntax *expression(Parser *parser) {
  return conditional(parser, false);
}

// In a spawn's `with`, `and` starts the next change.
static Syntax *change(Parser *parser, bool in_spawn) {
  const char *start = parser->token.span.start;
  Syntax syntax = {.type = SYNTAX_CHANGE, .op = EXPR_EQUAL, .a = postfixed(parser)};
  if (accept(parser, "+="))
    syntax.op = EXPR_ADD;
  else if (accept(parser, "-="))
    syntax.op = EXPR_SUBTRACT;
  else if (!accept(parser, "=") && !accept(parser, "=="))
    unexpected(parser, "an effect's `=`, `+=` or `-=`");
  syntax.b = in_spawn ? operation(parser, LEVEL_NOT) : conditional(parser, true);
  return finish(parser, start, syntax);
}

static void accept_alias(Parser *parser, Syntax *spawn) {
  if (!spawn->alias.start && accept(parser, "as"))
    spawn->alias = expect_name(parser, "a name for the new entity");
}

// `as NAME` may follow any part.
static Syntax *spawn(Parser *parser, const char *start) {
  Syntax syntax = {.type = SYNTAX_SPAWN, .name = expect_name(parser, "a kind")};
  accept_alias(parser, &syntax);
  if (accept(parser, "near"))
    syntax.a = postfixed(parser);
  else if (accept(parser, "in"))
    syntax.b = postfixed(parser);
  accept_alias(parser, &syntax);
  if (accept(parser, "with")) {
    syntax.c = change(parser, true);
    for (Syntax *last = syntax.c; accept(parser, "and"); last = last->next)
      last->next = change(parser, true);
  }
  accept_alias(parser, &syntax);
  return finish(parser, start, syntax);
}

static Syntax *inform(Parser *parser, const char *start) {
  Syntax syntax = {.type = SYNTAX_INFORM, .a = postfixed(parser)};
  if (accept(parser, "that"))
    syntax.b = change(parser, false);
  else
    syntax.b = accept(parser, "of") ? postfixed(parser) : unexpected(parser, "`of` or `that`");
  if (accept(parser, "from"))
    syntax.c = postfixed(parser);
  return finish(parser, start, syntax);
}

// These verbs may also be the names of fields.
static bool accept_verb(Parser *parser, const char *verb) {
  Token next = token_at(parser->token.span.end);
  return (next.type != TOKEN_SYMBOL || span_is(next.span, "(") || span_is(next.span, "@")) &&
         accept(parser, verb);
}

static Syntax *effect(Parser *parser) {
  const char *start = parser->token.span.start;
  Syntax *body;
  if (accept_verb(parser, "remove"))
    body = finish(parser, start, (Syntax){.type = SYNTAX_REMOVE, .a = conditional(parser, true)});
  else if (accept_verb(parser, "spawn"))
    body = spawn(parser, start);
  else if (accept_verb(parser, "inform"))
    body = inform(parser, start);
  else if (accept_verb(parser, "forget"))
    body = finish(parser, start, (Syntax){.type = SYNTAX_INFORM, .b = postfixed(parser)});
  else
    body = change(parser, false);
  if (!accept(parser, "if"))
    return loop_around(parser, body);
  return finish(parser, start, (Syntax){.type = SYNTAX_IF, .a = operation(parser, LEVEL_OR), .b = body});
}

static Parser parser_at(Compiler *compiler, const char *source) {
  return (Parser){.compiler = compiler, .token = token_at(source), .consumed = source};
}

static const Syntax *parse_whole(Compiler *compiler, const char *source, Syntax *(*rule)(Parser *)) {
  Parser parser = parser_at(compiler, source);
  const Syntax *syntax = rule(&parser);
  if (parser.token.type != TOKEN_END)
    unexpected(&parser, "an operator or the end");
  return syntax;
}

const Syntax *parse_expression(Compiler *compiler, const char *source) {
  return parse_whole(compiler, source, expression);
}

const Syntax *parse_effect(Compiler *compiler, const char *source) {
  return parse_whole(compiler, source, effect);
}

static Syntax *ranking(Parser *parser) {
  const char *start = parser->token.span.start;
  Syntax syntax = {.type = SYNTAX_FOR, .c = accept(parser, "if") ? operation(parser, LEVEL_OR) : NULL};
  expect(parser, "by");
  syntax.score = expression(parser);
  return finish(parser, start, syntax);
}

const Syntax *parse_ranking(Compiler *compiler, const char *source) {
  return parse_whole(compiler, source, ranking);
}

const Syntax *parse_bracketed(Compiler *compiler, const char *source, const char **end) {
  Parser parser = parser_at(compiler, source);
  const Syntax *syntax = primary(&parser);
  *end = parser.consumed;
  return syntax;
}

const Syntax *parse_cases(Compiler *compiler, const char *source, const char **end) {
  Parser parser = parser_at(compiler, source);
  expect(&parser, "(");
  Syntax *syntax = expression(&parser);
  expect(&parser, ",");
  syntax->next = entries_until(&parser, ")");
  *end = parser.consumed;
  return syntax;
}
