// The first fault sticks. What is parsed or checked after it is a harmless stand-in, so callers need
// not test each result.
#pragma once
#include "server/world/compiler.h"

static inline bool failed(const Compiler *compiler) {
  return compiler->fault.at != NULL;
}

// These give a stand-in.
const Expr *fail(Compiler *compiler, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
// For a use of something whose own error has been reported.
const Expr *fail_quietly(Compiler *compiler, const char *at);
// "WHAT `typed`", with the nearest name that was offered.
const Expr *fail_unknown(Compiler *compiler, const char *at, const char *what, const Spelling *spelling);

// Counts work against a limit for the whole world, as a few derived fields can stand for any amount.
void spend(Compiler *compiler, const char *at, size_t work);
// The same, for reading a whole string.
void spend_on_source(Compiler *compiler, const char *source);

// A copy that lasts as long as the fault would.
static inline const char *span_string(Compiler *compiler, Span span) {
  return arena_substring(&compiler->scratch, span.start, (size_t)(span.end - span.start));
}
