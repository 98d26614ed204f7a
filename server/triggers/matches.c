#include "server/triggers/matches.h"

#include "server/sim/bindings.h"

typedef struct Matcher {
  const Reaction *reaction;
  uint32_t bound; // how many parameters have values
  void (*visit)(Scope *, void *);
  void *context;
} Matcher;

static void add_to_sieve(Loop *sieve, const Expr *expr, Arena *arena) {
  if (sieve->filter) {
    Expr both = {.op = EXPR_AND,
                 .a = sieve->filter,
                 .b = expr,
                 .variables = sieve->filter->variables | expr->variables};
    sieve->filter = arena_copy(arena, &both, sizeof both);
  } else {
    sieve->filter = expr;
  }
}

static void sort_into_sieves(Loop *sieves, uint32_t given, const Expr *expr, Arena *arena) {
  if (expr->op == EXPR_AND) {
    sort_into_sieves(sieves, given, expr->a, arena);
    sort_into_sieves(sieves, given, expr->b, arena);
    return;
  }
  uint32_t last = given;
  while (expr->variables >> (last + 1))
    last++;
  add_to_sieve(&sieves[last], expr, arena);
}

void matches_prepare(Reaction *reaction, Arena *arena) {
  const Trigger *trigger = reaction->trigger;
  Parameters parameters = trigger->is.parameters;
  Loop *sieves = ARENA_ARRAY(arena, Loop, parameters.count + 1);
  for (uint32_t i = trigger->given; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !parameters.items[i].nearest)
      sieves[i + 1] = (Loop){.variable = (uint8_t)(i + 1), .kind = parameters.items[i].type.kind};
  EACH(condition, trigger->when)
    sort_into_sieves(sieves, trigger->given, condition->expr, arena);
  reaction->sieves = sieves;
}

static void bind_next(Scope *scope, const Matcher *matcher);

static bool go_on_if_it_passes(Scope *scope, void *context) {
  const Matcher *matcher = context;
  const Expr *filter = matcher->reaction->sieves[matcher->bound].filter;
  if (!filter || evaluate(scope, filter))
    bind_next(scope, matcher);
  return true;
}

static void bind_next(Scope *scope, const Matcher *matcher) {
  Parameters parameters = matcher->reaction->trigger->is.parameters;
  if (matcher->bound == parameters.count) {
    matcher->visit(scope, matcher->context);
    return;
  }
  Matcher next = *matcher;
  const Loop *sieve = &matcher->reaction->sieves[++next.bound];
  if (!sieve->kind) {
    bindings_each(scope, (Parameters){parameters.items, next.bound}, matcher->bound, go_on_if_it_passes,
                  &next);
    return;
  }
  for (Walk walk = walk_begin(scope, sieve); walk_next(&walk);)
    bind_next(scope, &next);
}

void matches_each(Scope *scope, const Reaction *reaction, void (*visit)(Scope *, void *), void *context) {
  go_on_if_it_passes(scope, &(Matcher){reaction, reaction->trigger->given, visit, context});
}
