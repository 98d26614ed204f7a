#include "server/world/parse/fault.h"

enum { MAX_WORK = 10000000, MAX_SOURCE_LENGTH = 1 << 18, BYTES_PER_WORK = 32 };

static const Expr STAND_IN = {.op = EXPR_CONSTANT, .source = ""};

const Expr *fail(Compiler *compiler, const char *at, const char *format, ...) {
  if (failed(compiler))
    return &STAND_IN;
  Buffer message = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&message, format, arguments);
  va_end(arguments);
  compiler->fault = (Fault){.at = at, .message = arena_string(&compiler->scratch, buffer_string(&message))};
  buffer_free(&message);
  return &STAND_IN;
}

const Expr *fail_quietly(Compiler *compiler, const char *at) {
  if (!failed(compiler))
    compiler->fault.at = at;
  return &STAND_IN;
}

const Expr *fail_unknown(Compiler *compiler, const char *at, const char *what, const Spelling *spelling) {
  if (!failed(compiler)) {
    fail(compiler, at, "%s `%.200s`%s", what, spelling->typed, spelling_hint(&compiler->scratch, spelling));
    compiler->fault.unknown = spelling->typed;
  }
  return &STAND_IN;
}

void spend(Compiler *compiler, const char *at, size_t work) {
  compiler->work += work;
  if (compiler->work > MAX_WORK)
    fail(compiler, at, "the world's expressions and texts are past the limit of %d parts in all", MAX_WORK);
}

void spend_on_source(Compiler *compiler, const char *source) {
  size_t length = strlen(source);
  if (length > MAX_SOURCE_LENGTH)
    fail(compiler, source, "one expression or text is limited to %d KiB", MAX_SOURCE_LENGTH >> 10);
  spend(compiler, source, length / BYTES_PER_WORK);
}
