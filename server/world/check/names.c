// What a bare name means: the first that fits of a variable, a field of self, an entity and a word.
#include <strings.h>

#include "server/world/check/check.h"

// Gives NULL if the path does not start with a name of its sort; else takes that off the path.
typedef const Expr *Meaning(Compiler *compiler, const char *name, Span *path, const Type *hint);

static uint32_t first_visible(const Compiler *compiler) {
  return compiler->inlining ? compiler->inlining->first_variable : SELF + 1;
}

int find_variable(const Compiler *compiler, Span name) {
  for (uint32_t i = compiler->variable_count; i-- > first_visible(compiler);)
    if (span_is(name, compiler->variables[i].name))
      return (int)i;
  return -1;
}

const Expr *current_self(Compiler *compiler) {
  if (compiler->inlining)
    return compiler->inlining->self;
  Span outer = compiler->span;
  const char *name = compiler->variables[SELF].name;
  compiler->span = (Span){name, name + strlen(name)};
  const Expr *self = make_variable(compiler, SELF);
  compiler->span = outer;
  return self;
}

static const Kind *self_kind(const Compiler *compiler) {
  return compiler->inlining ? compiler->inlining->owner : compiler->variables[SELF].type.kind;
}

static const Expr *as_literal(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  take_name(path);
  if (strcmp(name, "self") == 0)
    return current_self(compiler);
  if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
    return make_constant(compiler, BOOL_TYPE, *name == 't');
  if (strcmp(name, "none") != 0)
    return NULL;
  bool takes_none = hint && hint->base != TYPE_BOOL && !type_is_numeric(hint->base);
  return make_constant(compiler, takes_none ? *hint : ANY_ENTITY_TYPE(compiler->world->schema), NONE);
}

static const Expr *as_variable(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  (void)hint;
  Span span = take_name(path);
  int variable = find_variable(compiler, span);
  if (variable < 0)
    return find_argument(compiler, name);
  return compiler->variables[variable].faulty ? fail_quietly(compiler, span.start)
                                              : make_variable(compiler, (uint32_t)variable);
}

static const Expr *as_field(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  if (!world_member(compiler->world, self_kind(compiler), name) && strcmp(name, "tile") != 0)
    return NULL;
  return check_member(compiler, current_self(compiler), path, hint);
}

static const Expr *as_entity(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  (void)hint;
  Span span = take_name(path);
  if (compiler->state) {
    const Record *record = state_record(compiler->state, state_find(compiler->state, name));
    return record ? make_constant(compiler, ENTITY_TYPE(record->kind), record->id) : NULL;
  }
  const Blueprint *entity = names_get(&compiler->world->entities_by_name, name);
  if (!entity)
    return NULL;
  if (!entity->kind)
    return fail_quietly(compiler, span.start);
  Value index = (Value)(entity - compiler->world->entities.items);
  return make(compiler, (Expr){.op = EXPR_ENTITY, .type = ENTITY_TYPE(entity->kind), .value = index});
}

static const Expr *as_word(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  (void)hint;
  take_name(path);
  Value word = schema_word(compiler->world->schema, name);
  if (word == NONE)
    return NULL;
  Type type = {.base = TYPE_WORD, .words = {arena_copy(compiler->arena, &word, sizeof word), 1}};
  return make_constant(compiler, type, word);
}

// In `foe: nearest wolf if wolf.awake`, the kind's name stands for the one that is being tried.
static const Expr *as_candidate(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  (void)hint;
  take_name(path);
  for (uint32_t i = first_visible(compiler); i < compiler->variable_count; i++)
    if (compiler->variables[i].is_candidate && !strcmp(compiler->variables[i].type.kind->name, name))
      return make_variable(compiler, i);
  return NULL;
}

// YAML and Python write `True` and `False`. A world may have names that are spelled so, and those come first.
static const Expr *as_capitalized_bool(Compiler *compiler, const char *name, Span *path, const Type *hint) {
  (void)hint;
  take_name(path);
  bool is_true = strcasecmp(name, "true") == 0;
  return is_true || strcasecmp(name, "false") == 0 ? make_constant(compiler, BOOL_TYPE, is_true) : NULL;
}

static Meaning *const MEANINGS[] = {as_literal, as_variable,  as_field,           as_entity,
                                    as_word,    as_candidate, as_capitalized_bool};

static bool fits(const Expr *expr, bool has_more, const Type *hint) {
  bool has_fields =
      !collection_of(expr) && (expr->type.base == TYPE_ENTITY || expr->type.base == TYPE_POSITION);
  if (has_more || (hint && hint->base == TYPE_POSITION))
    return has_fields;
  return !hint || (types_compare(expr->type, *hint) && !collection_of(expr));
}

// Takes the first name, or a field with its groups, off the path. If no meaning fits, it gives the
// first that there is, for the caller to complain of; NULL if there is none.
static const Expr *find_meaning(Compiler *compiler, Span *path, const Type *hint) {
  const Span whole = *path;
  Span after = whole;
  Span first = take_name(&after);
  const char *name = span_string(compiler, first);
  const Expr *misfit = NULL;
  for (size_t i = 0; i < LENGTH_OF(MEANINGS); i++) {
    Span rest = whole;
    compiler->span = first;
    const Expr *expr = MEANINGS[i](compiler, name, &rest, hint);
    if (expr && (failed(compiler) || fits(expr, rest.start < rest.end, hint))) {
      *path = rest;
      return expr;
    }
    if (expr && !misfit) {
      misfit = expr;
      *path = rest;
    }
  }
  return misfit;
}

static void offer_visible_names(Compiler *compiler, Spelling *spelling, const Type *hint) {
  const World *world = compiler->world;
  if (hint)
    EACH(word, hint->words)
      spelling_offer(spelling, world->schema->words.items[*word]);
  for (uint32_t i = first_visible(compiler); i < compiler->variable_count; i++)
    spelling_offer(spelling, compiler->variables[i].name);
  if (compiler->inlining && compiler->inlining->function)
    EACH(parameter, compiler->inlining->function->parameters)
      spelling_offer(spelling, parameter->name);
  EACH(entry, world->members_by_name.entries)
    if (world_member(world, self_kind(compiler), entry->name)) {
      const char *last = strrchr(entry->name, '.');
      if (last && strcmp(last + 1, spelling->typed) == 0) {
        spelling->nearest = entry->name;
        return;
      }
      spelling_offer(spelling, entry->name);
    }
  if (!compiler->state)
    spelling_offer_names(spelling, &world->entities_by_name);
  else
    EACH_MEMBER(record, compiler->state, world->schema->kinds.items[ROOT_KIND])
      spelling_offer(spelling, record->name);
  static const char *const LITERALS[] = {"self", "true", "false", "none"};
  for (size_t i = 0; i < LENGTH_OF(LITERALS); i++)
    spelling_offer(spelling, LITERALS[i]);
}

static const Expr *fail_name(Compiler *compiler, Span span, const Type *hint) {
  const World *world = compiler->world;
  Spelling spelling = {.typed = span_string(compiler, span)};
  const char *name = spelling.typed;
  if (schema_kind(world->schema, name))
    return fail(compiler, span.start,
                "`%s` is a kind, not one entity; use a parameter, `nearest(%s)` or a `for`", name, name);
  const Member *member = names_get(&world->members_by_name, name);
  if (member && member->owner->index == WORLD_KIND)
    return fail(compiler, span.start, "`%s` belongs to the world; write `world.%s`", name, name);
  if (member && compiler->inlining && compiler->inlining->function)
    return fail(compiler, span.start, "`%s` is a field of `%s`; in a function, say whose: `self.%s`", name,
                member->owner->name, name);
  if (names_get(&world->functions_by_name, name))
    return fail(compiler, span.start, "`%s` is a function; call it as `%s(…)`", name, name);
  if (member)
    return fail(compiler, span.start, "`%s` is a field of `%s`, but `self` is of kind `%s`", name,
                member->owner->name, self_kind(compiler)->name);
  if (hint && hint->base == TYPE_TEXT)
    return fail(compiler, span.start, "unknown name `%.200s`; text goes in double quotes", name);
  offer_visible_names(compiler, &spelling, hint);
  if (!spelling.nearest)
    spelling_offer_names(&spelling, &world->schema->kinds_by_name);
  bool is_doubtful =
      !spelling.nearest || (spelling.distance > 1 && !schema_word(world->schema, spelling.nearest));
  if (is_doubtful && hint && hint->base == TYPE_WORD)
    return fail(compiler, span.start, "`%.200s` is not %s", name,
                type_describe(&compiler->scratch, world->schema, *hint));
  return fail_unknown(compiler, span.start, "unknown name", &spelling);
}

static const Expr *check_first(Compiler *compiler, Span *path, const Type *hint) {
  const Expr *expr = find_meaning(compiler, path, hint);
  if (expr)
    return expr;
  Span name = take_name(path);
  return fail_name(compiler, name, path->start < path->end ? NULL : hint);
}

bool is_quoted_name(const Compiler *compiler, const Syntax *syntax, const Type *hint) {
  return compiler->state && !compiler->inlining && syntax->type == SYNTAX_STRING && !syntax->a && hint &&
         (hint->base == TYPE_ENTITY || hint->base == TYPE_POSITION);
}

const Expr *check_living_entity(Compiler *compiler, const Syntax *syntax) {
  Entity entity = syntax->type == SYNTAX_ID ? value_saturate(strtoll(syntax->name.start, NULL, 10))
                                            : state_find(compiler->state, unquote(compiler, syntax->name));
  const Record *record = state_record(compiler->state, entity);
  if (!record)
    return fail(compiler, syntax->span.start, "there is no entity `%.*s`", SHOW_SPAN(syntax->span));
  return make_constant(compiler, ENTITY_TYPE(record->kind), record->id);
}

static const Expr *check_owner(Compiler *compiler, const Syntax *syntax) {
  Type entity = ANY_ENTITY_TYPE(compiler->world->schema);
  return check_single(compiler, syntax, is_quoted_name(compiler, syntax, &entity) ? &entity : NULL);
}

const Expr *check_path(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  Span path = syntax->name;
  const Expr *expr = syntax->a ? check_owner(compiler, syntax->a) : check_first(compiler, &path, hint);
  while (path.start < path.end && !failed(compiler)) {
    compiler->span.start = syntax->span.start;
    expr = check_member(compiler, expr, &path, hint);
  }
  return expr;
}

const Expr *check_path_in_text(Compiler *compiler, Span *path) {
  Span rest = *path;
  const Expr *expr = check_first(compiler, &rest, NULL);
  while (rest.start < rest.end && !failed(compiler) && fits(expr, true, NULL))
    expr = check_member(compiler, expr, &rest, NULL);
  if (rest.start < rest.end)
    path->end = rest.start - 1;
  return expr;
}

static bool is_one_name(const Syntax *syntax) {
  return syntax->type == SYNTAX_PATH && !syntax->a && name_end(syntax->name.start) >= syntax->name.end;
}

const Expr *peek_name(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  if (failed(compiler) || !is_one_name(syntax))
    return NULL;
  Span outer = compiler->span;
  uint32_t draw = compiler->draw;
  Span path = syntax->name;
  const Expr *expr = find_meaning(compiler, &path, hint);
  compiler->span = outer;
  compiler->draw = draw;
  return expr;
}

const Kind *peek_kind(Compiler *compiler, const Syntax *syntax) {
  return is_one_name(syntax) ? schema_kind(compiler->world->schema, span_string(compiler, syntax->name))
                             : NULL;
}

const Kind *check_kind(Compiler *compiler, Span name) {
  const Schema *schema = compiler->world->schema;
  Spelling spelling = {.typed = span_string(compiler, name)};
  const Kind *kind = schema_kind(schema, spelling.typed);
  if (kind)
    return kind;
  spelling_offer_names(&spelling, &schema->kinds_by_name);
  fail_unknown(compiler, name.start, "unknown kind", &spelling);
  return schema->kinds.items[ROOT_KIND];
}
