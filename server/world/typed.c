#include "server/world/typed.h"

#include "server/world/compiler.h"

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

bool typed_condition(Typed typed, const char *source, Conditions *out, Error *error) {
  Compiler compiler = start(typed, source);
  Condition *condition = ARENA_NEW(typed.arena, Condition);
  condition->expr = compile_value(&compiler, arena_string(typed.arena, source), BOOL_TYPE);
  *out = (Conditions){condition, condition->expr != NULL};
  return finish(&compiler, error);
}

bool typed_effect(Typed typed, const char *source, Effects *out, Error *error) {
  Compiler compiler = start(typed, source);
  EffectArray effects = {0};
  if (!compile_effect(&compiler, arena_string(typed.arena, source), (Place){0}, &effects))
    effects.count = 0;
  ARENA_KEEP(typed.arena, *out, effects);
  ARRAY_FREE(effects);
  return finish(&compiler, error);
}
