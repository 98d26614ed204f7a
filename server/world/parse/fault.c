#include "server/world/parse/fault.h"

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
