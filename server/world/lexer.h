// Splits the language's short strings into tokens.
#pragma once
#include "proto/base/memory.h"

enum { LONGEST_NAME = 200 };

typedef struct Span {
  const char *start;
  const char *end;
} Span;

// The arguments of "%.*s", cut to a length that suits a message.
#define SHOW_SPAN(span) (int)LESSER((span).end - (span).start, 120), (span).start

typedef enum TokenType {
  TOKEN_END,
  TOKEN_NAME, // with any `.name` that follows it
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_OPEN_STRING, // which is never closed
  TOKEN_SYMBOL,      // an operator, or any other one character
} TokenType;

typedef struct Token {
  TokenType type;
  Span span;
} Token;

// The first token at or after `text`.
Token token_at(const char *text);
// Where the name at `text` ends: letters of any script, `_`, and digits after the first.
const char *name_end(const char *text);
// Whether the grammar gives the name a meaning, so that it cannot be an entity's, field's or variable's.
bool name_is_reserved(const char *name);

static inline bool span_is(Span span, const char *text) {
  size_t length = (size_t)(span.end - span.start);
  return *span.start == *text && strncmp(span.start, text, length) == 0 && !text[length];
}
