// The parts of a tree know where in the source they stand, so those places are what is filled in.
#include "server/lang/quote.h"

#include <ctype.h>

#include "proto/model/show.h"

typedef struct Quoter {
  const Scope *scope;
  uint32_t known;     // a bit for each variable to fill in
  const Expr *holder; // may be NULL
  Map parts;          // from where one begins in the source to 1 + its index in `found`
  ARRAY(const Expr *) found;
} Quoter;

static bool is_name_byte(char byte) {
  return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

static size_t name_length(const char *at, const char *end) {
  const char *after = at;
  while (after < end && is_name_byte(*after))
    after++;
  return (size_t)(after - at);
}

// Shorthand has variables that the author did not write, and a plan may name what is not made yet.
static bool can_fill(const Quoter *quoter, const Expr *expr) {
  const Scope *scope = quoter->scope;
  return expr->op == EXPR_VARIABLE && quoter->known >> expr->value & 1 &&
         name_length(expr->source, expr->source + expr->source_length) == expr->source_length &&
         (expr->type.base != TYPE_ENTITY || state_remains(scope->view->state, scope->variables[expr->value]));
}

static bool find_parts(const Expr *expr, void *context) {
  Quoter *quoter = context;
  bool is_found = exprs_equal(expr, quoter->holder) || can_fill(quoter, expr);
  if (is_found && expr->source_length) {
    ARRAY_PUSH(quoter->found, expr);
    map_put(&quoter->parts, (uintptr_t)expr->source, quoter->found.count);
  }
  return !is_found;
}

// Appends the name, string or other byte at `at`, and returns how much of the source that was.
static size_t quote_token(Buffer *out, const Quoter *quoter, const char *at, const char *end) {
  const Scope *scope = quoter->scope;
  uint64_t number = map_get(&quoter->parts, (uintptr_t)at);
  const Expr *part = number ? quoter->found.items[number - 1] : NULL;
  if (part && !exprs_equal(part, quoter->holder)) {
    show_value(out, scope->view->state, part->type.base, scope->variables[part->value]);
    return part->source_length;
  }
  if (part && at + part->source_length < end && at[part->source_length] == '.')
    return part->source_length + 1;
  const char *closing = *at == '"' ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
  size_t length = closing ? (size_t)(closing - at + 1) : GREATER(name_length(at, end), 1);
  if (length == strlen("self") && !memcmp(at, "self", length) && quoter->known >> SELF & 1)
    show_value(out, scope->view->state, TYPE_ENTITY, scope->variables[SELF]);
  else
    buffer_append(out, at, length);
  return length;
}

// Frees the quoter.
static void quote_source(Buffer *out, Quoter *quoter, const char *source, size_t length) {
  for (size_t done = 0; done < length;)
    done += quote_token(out, quoter, source + done, source + length);
  map_free(&quoter->parts);
  ARRAY_FREE(quoter->found);
}

void quote_predicate(Buffer *out, const Scope *scope, const Expr *expr, const Expr *holder) {
  Quoter quoter = {scope, expr->variables, .holder = holder};
  expr_each(expr, find_parts, &quoter);
  quote_source(out, &quoter, expr->source, expr->source_length);
}

void quote_expr(Buffer *out, const Scope *scope, const Expr *expr) {
  quote_predicate(out, scope, expr, NULL);
}

void quote_conditions(Buffer *out, size_t start, const Scope *scope, Conditions conditions) {
  EACH(condition, conditions) {
    buffer_add(out, out->size > start ? " and " : "");
    quote_expr(out, scope, condition->expr);
  }
}

void quote_unmet(Buffer *out, size_t start, Scope *scope, Conditions conditions) {
  EACH(condition, conditions)
    if (!evaluate(scope, condition->expr))
      quote_conditions(out, start, scope, (Conditions){condition, 1});
}

void quote_effect(Buffer *out, const Scope *scope, uint32_t parameter_count, Effects parts) {
  Quoter quoter = {scope, .known = (2U << parameter_count) - 1};
  effects_each_expr(parts, find_parts, &quoter);
  quote_source(out, &quoter, parts.items->source, strlen(parts.items->source));
}
