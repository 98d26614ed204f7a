// What follows a dot. A reference may hold any descendant of its kind, and `at` anything at all, so a
// field is also looked for among the descendants.
#include "server/world/check/check.h"

Span take_name(Span *path) {
  const char *dot = memchr(path->start, '.', (size_t)(path->end - path->start));
  Span name = {path->start, dot ? dot : path->end};
  path->start = dot ? dot + 1 : path->end;
  return name;
}

// The next from `member` on that an entity of the kind may have.
static const Member *next_possible(const Member *member, const Kind *kind) {
  while (member && !kinds_meet(member->owner, kind))
    member = member->next;
  return member;
}

static const Member *first_possible(const Compiler *compiler, const char *name, const Kind *kind) {
  return next_possible(names_get(&compiler->world->members_by_name, name), kind);
}

static bool may_be_group(const Compiler *compiler, const char *name, const Kind *kind) {
  for (const Member *member = first_possible(compiler, name, kind); member;
       member = next_possible(member->next, kind))
    if (member->is_group)
      return true;
  return false;
}

static const Expr *inline_derived(Compiler *compiler, const Member *member, const Expr *owner,
                                  const Type *hint) {
  const char *use = compiler->span.start;
  const Expr *expr = check_derived(compiler, member, owner, hint);
  if (failed(compiler)) {
    compiler->fault.at = use;
    return expr;
  }
  bool is_own = compiler->inlining ? owner == compiler->inlining->self
                                   : owner->op == EXPR_VARIABLE && owner->value == SELF;
  bool is_named = owner->op == EXPR_ENTITY || owner->op == EXPR_CONSTANT;
  bool is_lasting = is_own || (is_named && owner->type.kind->index == WORLD_KIND);
  if (!collection_of(expr) && !(is_lasting && kind_is(owner->type.kind, member->owner))) {
    const Expr *exists = make_is(compiler, owner, member->owner);
    expr = expr->type.base == TYPE_BOOL
               ? make_operator(compiler, EXPR_AND, exists, expr)
               : make_if(compiler, exists, expr, make_constant(compiler, expr->type, NONE));
  }
  return make_renamed(compiler, expr);
}

static bool same_sort(const Expr *a, const Expr *b) {
  const Field *a_field = collection_of(a);
  const Field *b_field = collection_of(b);
  if (!a_field && !b_field && types_compare(a->type, b->type))
    return true;
  if (a->type.base != b->type.base || !a_field != !b_field)
    return false;
  return !a_field ||
         (a_field->shape == b_field->shape && a_field->key.base == b_field->key.base && a->op != EXPR_IF);
}

// Joins the readings of all possible members from this one on. Those of another type than `only` are left
// out.
static const Expr *read_members(Compiler *compiler, const Expr *owner, const Member *member, const Type *hint,
                                const Type *only, bool *is_derived) {
  const Kind *kind = owner->type.kind;
  const Expr *chain = NULL;
  const Member *last = NULL;
  for (; member && !failed(compiler); member = next_possible(member->next, kind)) {
    if (member->faulty)
      return fail_quietly(compiler, compiler->span.start);
    if (member->is_group)
      continue;
    const Expr *expr = member->field ? make_field(compiler, owner, member->field, NULL)
                                     : inline_derived(compiler, member, owner, hint);
    if (only && (expr->type.base != only->base || collection_of(expr)))
      continue;
    *is_derived |= !member->field;
    if (chain && !same_sort(expr, chain)) {
      if (hint && !only)
        return read_members(compiler, owner, first_possible(compiler, member->name, kind), hint, hint,
                            is_derived);
      return fail(compiler, compiler->span.start,
                  "`%s` has different types in `%s` and `%s`, and this could be either", member->name,
                  member->owner->name, last->owner->name);
    }
    chain = chain ? make_if(compiler, make_is(compiler, owner, member->owner), expr, chain) : expr;
    last = member;
  }
  return chain;
}

static const Expr *fail_member(Compiler *compiler, const Kind *kind, const char *name, const char *at) {
  if (may_be_group(compiler, name, kind))
    return fail(compiler, at, "`%s` is a group; name one of its fields", name);
  if (first_possible(compiler, name, kind))
    return fail(compiler, at, "`%s` has different types in different kinds, and none of them fits here",
                name);
  if (strcmp(name, "kind") == 0)
    return fail(compiler, at, "`kind` can only be compared, as in `x.kind = person`");
  Spelling spelling = {.typed = name};
  EACH(entry, compiler->world->members_by_name.entries)
    if (next_possible(entry->value, kind) &&
        !(strchr(name, '.') && may_be_group(compiler, entry->name, kind)))
      spelling_offer(&spelling, entry->name);
  spelling_offer(&spelling, "tile");
  if (kind->index == WORLD_KIND) {
    spelling_offer(&spelling, "tick");
    spelling_offer(&spelling, "seconds");
  }
  const char *what = kind->parent ? arena_format(&compiler->scratch, "`%s` has no field", kind->name)
                                  : "no kind has a field";
  return fail_unknown(compiler, at, what, &spelling);
}

static const Expr *check_built_in(Compiler *compiler, const Expr *owner, Span name) {
  if (span_is(name, "tile"))
    return make_tile(compiler, owner);
  if (owner->type.kind->index != WORLD_KIND || !(span_is(name, "tick") || span_is(name, "seconds")))
    return NULL;
  const Expr *tick = make(compiler, (Expr){.op = EXPR_TICK, .type = INT_TYPE});
  if (span_is(name, "tick"))
    return tick;
  return make_operator(compiler, EXPR_DIVIDE, tick, make_constant(compiler, INT_TYPE, TICKS_PER_SECOND));
}

// The arithmetic of position_x and position_y, but 0 for no position.
static const Expr *make_coordinate(Compiler *compiler, const Expr *position, Operator op) {
  const Expr *one = make_constant(compiler, INT_TYPE, 1);
  const Expr *offset =
      make_operator(compiler, EXPR_SUBTRACT, make_operator(compiler, EXPR_MAX, position, one), one);
  return make_operator(compiler, op, offset, make_constant(compiler, INT_TYPE, MAX_MAP_SIDE));
}

static const Expr *check_on_position(Compiler *compiler, const Expr *position, Span name) {
  const World *world = compiler->world;
  Spelling spelling = {.typed = span_string(compiler, name)};
  const char *const *layer = names_get(&world->layers_by_name, spelling.typed);
  if (layer) {
    Value index = (Value)(layer - world->schema->layers.items);
    return make(compiler, (Expr){.op = EXPR_INFLUENCE, .type = INT_TYPE, .a = position, .value = index});
  }
  static const char *const AXES[MAX_AXES] = {"x", "y", "z"};
  for (uint32_t axis = 0; axis < MAX_AXES && axis < world->schema->terrain.lattice.dimensions; axis++)
    if (span_is(name, AXES[axis]))
      return make_host_coordinate(compiler, position, axis);
  if (span_is(name, "x") || span_is(name, "y"))
    return make_coordinate(compiler, position, span_is(name, "x") ? EXPR_MODULO : EXPR_DIVIDE);
  spelling_offer_names(&spelling, &world->layers_by_name);
  return fail_unknown(compiler, name.start, "no kind emits", &spelling);
}

const Expr *check_member(Compiler *compiler, const Expr *owner, Span *path, const Type *hint) {
  Span span = take_name(path);
  compiler->span.end = span.end;
  if (collection_of(owner) || (owner->type.base != TYPE_ENTITY && owner->type.base != TYPE_POSITION))
    return fail(compiler, span.start, "only an entity has fields, so `.%.*s` does not fit here",
                SHOW_SPAN(span));
  if (owner->type.base == TYPE_POSITION)
    return check_on_position(compiler, owner, span);
  const Expr *built_in = check_built_in(compiler, owner, span);
  if (built_in)
    return built_in;
  const Kind *kind = owner->type.kind;
  const char *name = span_string(compiler, span);
  while (path->start < path->end && may_be_group(compiler, name, kind)) {
    compiler->span.end = span.end = take_name(path).end;
    name = span_string(compiler, span);
  }
  Type entity = ANY_ENTITY_TYPE(compiler->world->schema);
  bool is_derived = false;
  const Expr *expr = read_members(compiler, owner, first_possible(compiler, name, kind),
                                  path->start < path->end ? &entity : hint, NULL, &is_derived);
  if (is_derived)
    compiler->last_derived = expr;
  return expr ? expr : fail_member(compiler, kind, name, span.start);
}
