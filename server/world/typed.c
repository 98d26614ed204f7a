#include "server/world/typed.h"

#include "server/world/compiler.h"
#include "server/world/lists.h"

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

static const char *item_source(Typed typed, Span item) {
  return arena_substring(typed.arena, item.start, (size_t)(item.end - item.start));
}

bool typed_condition(Typed typed, const char *source, Conditions *out, Error *error) {
  Compiler compiler = start(typed, source);
  Spans items = split_list(source);
  Condition *conditions = ARENA_ARRAY(typed.arena, Condition, items.count);
  for (uint32_t i = 0; i < items.count && !compiler.fault.at; i++)
    conditions[i].expr =
        compile_value(&compiler, token_at(item_source(typed, items.items[i])).span.start, BOOL_TYPE);
  *out = (Conditions){conditions, compiler.fault.at ? 0 : items.count};
  ARRAY_FREE(items);
  return finish(&compiler, error);
}

bool typed_effect(Typed typed, const char *source, Effects *out, Error *error) {
  Compiler compiler = start(typed, source);
  EffectArray effects = {0};
  Spans items = split_list(source);
  EACH(item, items)
    if (!compile_effect(&compiler, item_source(typed, *item), (Place){0}, &effects)) {
      effects.count = 0;
      break;
    }
  ARRAY_FREE(items);
  ARENA_KEEP(typed.arena, *out, effects);
  ARRAY_FREE(effects);
  return finish(&compiler, error);
}
