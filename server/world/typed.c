#include "server/world/typed.h"

#include "server/world/compiler.h"
#include "server/world/lexer.h"

typedef ARRAY(const char *) TypedItems;

static Compiler start(Typed typed, const char *source) {
  Compiler compiler = {
      .world = typed.world, .state = typed.state, .texts = &typed.state->texts, .arena = typed.arena};
  compiler_enter(&compiler, typed.self, source);
  return compiler;
}

static bool finish(Compiler *compiler, Error *error) {
  bool compiled = !compiler->fault.at || error_set(error, STATUS_BAD_INPUT, "%s", compiler->fault.message);
  compiler_free(compiler);
  return compiled;
}

// The items of `[a, b]`, or else the whole source as one.
static TypedItems split_list(Arena *arena, const char *source) {
  TypedItems items = {0};
  Token token = token_at(source);
  const char *start = token.span.end;
  for (int depth = span_is(token.span, "["); depth && token.type != TOKEN_END;) {
    token = token_at(token.span.end);
    depth += span_is(token.span, "[") + span_is(token.span, "(") - span_is(token.span, "]") -
             span_is(token.span, ")");
    if (depth == span_is(token.span, ",")) {
      ARRAY_PUSH(items, arena_substring(arena, start, (size_t)(token.span.start - start)));
      start = token.span.end;
    }
  }
  if (!items.count || !span_is(token.span, "]") || token_at(token.span.end).type != TOKEN_END) {
    items.count = 0;
    ARRAY_PUSH(items, arena_string(arena, source));
  }
  return items;
}

bool typed_condition(Typed typed, const char *source, Conditions *out, Error *error) {
  Compiler compiler = start(typed, source);
  TypedItems items = split_list(typed.arena, source);
  Condition *conditions = ARENA_ARRAY(typed.arena, Condition, items.count);
  for (uint32_t i = 0; i < items.count && !compiler.fault.at; i++)
    conditions[i].expr = compile_value(&compiler, token_at(items.items[i]).span.start, BOOL_TYPE);
  *out = (Conditions){conditions, compiler.fault.at ? 0 : items.count};
  ARRAY_FREE(items);
  return finish(&compiler, error);
}

bool typed_effect(Typed typed, const char *source, Effects *out, Error *error) {
  Compiler compiler = start(typed, source);
  EffectArray effects = {0};
  TypedItems items = split_list(typed.arena, source);
  EACH(item, items)
    if (!compile_effect(&compiler, *item, (Place){0}, &effects)) {
      effects.count = 0;
      break;
    }
  ARRAY_FREE(items);
  ARENA_KEEP(typed.arena, *out, effects);
  ARRAY_FREE(effects);
  return finish(&compiler, error);
}
