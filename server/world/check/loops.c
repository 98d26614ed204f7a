// The loops of aggregates and effects, and their variables.
#include "server/world/check/check.h"

uint8_t open_variable(Compiler *compiler, const char *name, Type type) {
  if (compiler->variable_count == MAX_VARIABLES) {
    fail(compiler, compiler->span.start, "this needs more than the limit of %d parameters and loops at once",
         MAX_VARIABLES - 1);
    return MAX_VARIABLES;
  }
  compiler_declare(compiler, (Variable){.name = name, .type = type});
  return (uint8_t)(compiler->variable_count - 1);
}

void close_loop(Compiler *compiler, const Loop *loop) {
  compiler->variable_count = loop->variable;
}

static Loop open_named(Compiler *compiler, const char *name, Loop loop) {
  Type type = loop.set ? collection_key(compiler, loop.set) : ENTITY_TYPE(loop.kind);
  if (type.base == TYPE_TEXT)
    fail(compiler, compiler->span.start,
         "aliases differ by language, so they cannot be counted or gone through");
  loop.variable = open_variable(compiler, name, type);
  return loop;
}

Loop open_loop_over(Compiler *compiler, const Expr *set) {
  return open_named(compiler, "", (Loop){.set = set});
}

// A loop without a variable over the kind or set that the syntax names.
static Loop check_source(Compiler *compiler, const Syntax *syntax) {
  const Kind *kind = peek_kind(compiler, syntax);
  const Expr *named = peek_name(compiler, syntax, NULL);
  if (kind && !(named && collection_of(named)))
    return (Loop){.kind = kind};
  const Expr *set = check_any(compiler, syntax, NULL);
  if (collection_of(set))
    return (Loop){.set = set};
  fail(compiler, syntax->span.start, "`%.*s` is neither a kind nor a set", SHOW_SPAN(syntax->span));
  return (Loop){.kind = compiler->world->schema->kinds.items[ROOT_KIND]};
}

Loop open_loop_in(Compiler *compiler, const Syntax *syntax) {
  return open_named(compiler, "", check_source(compiler, syntax));
}

const char *check_variable_name(Compiler *compiler, Span span) {
  const char *name = arena_substring(compiler->arena, span.start, (size_t)(span.end - span.start));
  if (name_is_reserved(name) || strchr(name, '.'))
    fail(compiler, span.start, "`%.200s` cannot be the name of a variable", name);
  return name;
}

Loop open_loop(Compiler *compiler, const Syntax *syntax) {
  const char *name = check_variable_name(compiler, syntax->name);
  if (syntax->score)
    fail(compiler, syntax->score->span.start, "`by` fits only in `best(x for x in KIND by NUMBER)`");
  Loop loop = open_named(compiler, name, check_source(compiler, syntax->b));
  if (syntax->c)
    loop.filter = check_as(compiler, syntax->c, BOOL_TYPE);
  return loop;
}

const Loop *keep_loop(Compiler *compiler, Loop loop, const Expr *set) {
  loop.set = set;
  return arena_copy(compiler->arena, &loop, sizeof loop);
}
