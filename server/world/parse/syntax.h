// Expressions and effects as they are written, before names and types are known. It takes a tree of
// its own because a loop names its variable after using it.
#pragma once
#include "server/world/parse/fault.h"

typedef enum SyntaxType {
  SYNTAX_NUMBER,   // `name`
  SYNTAX_STRING,   // `name`, with its quotes; or `{a, a->next, …}`, a SYNTAX_ENTRY for each language
  SYNTAX_ENTRY,    // `name`: a
  SYNTAX_DURATION, // a, in units of `milliseconds`
  SYNTAX_PATH,     // `name` with its dots; or a.name
  SYNTAX_INDEX,    // a[b]
  SYNTAX_ID,       // @`name`, an entity's number
  SYNTAX_CALL,     // name(a, a->next, …)
  SYNTAX_LIST,     // [a, a->next, …]
  SYNTAX_OPERATOR, // `op` of a, or of a and b
  SYNTAX_IN,       // a in b
  SYNTAX_IF,       // b if a else c; an effect has no c
  SYNTAX_FOR,      // a for `name` in b if c by `score`
  SYNTAX_CHANGE,   // a = b, a += b or a -= b, as `op` is EXPR_EQUAL, EXPR_ADD or EXPR_SUBTRACT
  SYNTAX_REMOVE,   // a
  SYNTAX_SPAWN,    // `name` near a, or in b, as `alias`, with the changes c, c->next, …
  SYNTAX_INFORM,   // a of b, or that the change b, from c; without a, `forget` b
} SyntaxType;

typedef struct Syntax Syntax;
struct Syntax {
  SyntaxType type;
  Operator op;
  int32_t milliseconds;
  Span span;
  Span name;
  Span alias;
  Syntax *a;
  Syntax *b;
  Syntax *c;
  Syntax *score;
  Syntax *next;
};

// The results are in the compiler's scratch arena, and never NULL.
const Syntax *parse_expression(Compiler *compiler, const char *source);
const Syntax *parse_effect(Compiler *compiler, const char *source);
// `[if c] by score`, as a SYNTAX_FOR without more.
const Syntax *parse_ranking(Compiler *compiler, const char *source);
// Reads `(expression)` from the start of a longer text, and says where it ends.
const Syntax *parse_bracketed(Compiler *compiler, const char *source, const char **end);
// The same for `(expression, KEY: "text", …)`. The result's `next` is the first SYNTAX_ENTRY.
const Syntax *parse_cases(Compiler *compiler, const char *source, const char **end);
