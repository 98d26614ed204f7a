#include "server/lang/writes.h"

static Value resolve_value(Resolver resolver, const Expr *expr) {
  while (expr->op == EXPR_IF)
    expr = evaluate(resolver.scope, expr->a) ? expr->b : expr->c;
  if (expr->op != EXPR_FORMAT || !resolver.make_text)
    return evaluate(resolver.scope, expr);
  return resolver.make_text(resolver.context, resolver.scope, expr->text);
}

static void resolve_list(Resolver resolver, Effects effects, bool of_spawn);

// Off the map, `near` something means in the same room, or in it if it is a room.
static Entity room_near(Scope *scope, const Expr *near) {
  Entity neighbour = near->op == EXPR_TILE ? evaluate(scope, near->a) : NONE;
  Entity room = view_builtin(scope->view, neighbour, FIELD_AT);
  return room ? room : neighbour;
}

static void resolve_spawn(Resolver resolver, const Effect *effect) {
  const Spawn *spawn = effect->spawn;
  Write write = {.effect = effect};
  if (spawn->near)
    write.value = evaluate(resolver.scope, spawn->near);
  if (spawn->near && !write.value)
    write.key = room_near(resolver.scope, spawn->near);
  if (spawn->inside)
    write.key = evaluate(resolver.scope, spawn->inside);
  uint32_t first = resolver.out->count;
  ARRAY_PUSH(*resolver.out, write);
  resolver.scope->variables[spawn->variable] = NONE;
  resolve_list(resolver, spawn->with, true);
  if (!spawn->is_named)
    return;
  assert(resolver.make_entity); // the loader allows no name in what is only expected
  Entity entity = resolver.make_entity(resolver.context, first);
  resolver.scope->variables[spawn->variable] = resolver.out->items[first].entity = entity;
  resolver.out->count = first + 1;
}

static void resolve_write(Resolver resolver, const Effect *effect, bool of_spawn) {
  Write write = {effect, .entity = evaluate(resolver.scope, effect->target->a)};
  if (!write.entity && !of_spawn)
    return;
  if (effect->target->b)
    write.key = resolve_value(resolver, effect->target->b);
  write.value = resolve_value(resolver, effect->value);
  if (effect->teller)
    write.teller = evaluate(resolver.scope, effect->teller);
  ARRAY_PUSH(*resolver.out, write);
}

static void resolve_removal(Resolver resolver, const Effect *effect) {
  Entity entity = evaluate(resolver.scope, effect->value);
  if (entity)
    ARRAY_PUSH(*resolver.out, (Write){effect, .entity = entity});
}

static void resolve_one(Resolver resolver, const Effect *effect, bool of_spawn) {
  if (effect->condition && !evaluate(resolver.scope, effect->condition)) {
    if (effect->spawn)
      resolver.scope->variables[effect->spawn->variable] = NONE;
    return;
  }
  switch (effect_outcome(effect)) {
  case WRITES_CELL:
    resolve_write(resolver, effect, of_spawn);
    break;
  case REMOVES_ENTITY:
    resolve_removal(resolver, effect);
    break;
  case SPAWNS_ENTITY:
    resolve_spawn(resolver, effect);
    break;
  }
}

static void resolve_list(Resolver resolver, Effects effects, bool of_spawn) {
  EACH(effect, effects) {
    if (!effect->loop)
      resolve_one(resolver, effect, of_spawn);
    else
      for (Walk walk = walk_begin(resolver.scope, effect->loop); walk_next(&walk);)
        resolve_one(resolver, effect, of_spawn);
  }
}

void effects_resolve(Resolver resolver, Effects effects) {
  resolve_list(resolver, effects, false);
}
