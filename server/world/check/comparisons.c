// `=`, `!=` and `in`, whose two sides tell each other's types.
#include "server/world/check/check.h"

// The entity whose `kind` the syntax reads, or NULL if it reads something else.
static const Expr *owner_of_kind(Compiler *compiler, const Syntax *syntax) {
  const size_t length = strlen("kind");
  if (syntax->type != SYNTAX_PATH || syntax->name.end - syntax->name.start < (ptrdiff_t)length)
    return NULL;
  Span last = {syntax->name.end - length, syntax->name.end};
  if (!span_is(last, "kind"))
    return NULL;
  Type entity = ANY_ENTITY_TYPE(compiler->world->schema);
  if (last.start == syntax->name.start) {
    if (syntax->a)
      return check_as(compiler, syntax->a, entity);
    return peek_name(compiler, syntax, NULL) ? NULL : current_self(compiler);
  }
  if (last.start[-1] != '.')
    return NULL;
  Syntax owner = *syntax;
  owner.span.end = owner.name.end = last.start - 1;
  return check_as(compiler, &owner, entity);
}

static const Expr *negated_if(Compiler *compiler, bool negate, const Expr *expr) {
  return negate ? make_operator(compiler, EXPR_NOT, expr, NULL) : expr;
}

const Expr *check_equality(Compiler *compiler, Operator op, const Syntax *left, const Syntax *right) {
  const Expr *owner = owner_of_kind(compiler, left);
  if (owner)
    return negated_if(compiler, op == EXPR_NOT_EQUAL,
                      make_is(compiler, owner, check_kind(compiler, right->span)));
  // A bare name on the left is read again once the right side has a type.
  const Expr *name = peek_name(compiler, left, NULL);
  uint32_t draw = compiler->draw;
  const Expr *a = name ? name : check_single(compiler, left, NULL);
  const Expr *b = check_single(compiler, right, &a->type);
  if (name || is_quoted_name(compiler, left, &b->type))
    a = check_single(compiler, left, &b->type);
  if (types_compare(a->type, b->type))
    return make_operator(compiler, op, check_beside(compiler, left, a, b, draw), b);
  if (a->op == EXPR_CONSTANT && b->op != EXPR_CONSTANT)
    return fail_type(compiler, left->span, a->type, b->type);
  return fail_type(compiler, right->span, b->type, a->type);
}

// A balanced `or` over the next `count` items, so that a long list stays shallow.
static const Expr *equals_any(Compiler *compiler, const Syntax *value, const Syntax **items, uint32_t count) {
  if (count == 0)
    return make_constant(compiler, BOOL_TYPE, false);
  if (count == 1) {
    const Syntax *item = *items;
    *items = item->next;
    return check_equality(compiler, EXPR_EQUAL, value, item);
  }
  uint32_t draw = compiler->draw;
  const Expr *first = equals_any(compiler, value, items, count / 2);
  compiler->draw = draw; // a `random` in the value is one draw, however often it is compared
  return make_operator(compiler, EXPR_OR, first, equals_any(compiler, value, items, count - count / 2));
}

static const Expr *check_in_list(Compiler *compiler, const Syntax *value, const Syntax *items) {
  uint32_t count = 0;
  for (const Syntax *item = items; item; item = item->next)
    count++;
  if (!count)
    check_single(compiler, value, NULL);
  return equals_any(compiler, value, &items, count);
}

static const Expr *check_in_collection(Compiler *compiler, const Syntax *syntax, const Expr *collection) {
  Type key_type = collection_key(compiler, collection);
  if (key_type.base == TYPE_TEXT)
    return fail(compiler, syntax->b->span.start,
                "aliases differ by language, so conditions cannot read them");
  const Expr *key = check_as(compiler, syntax->a, key_type);
  const Expr *found = NULL;
  for (const Expr *set; (set = next_alternative(&collection));) {
    const Expr *cell = make_field(compiler, set->a, set->field, key);
    if (cell->type.base != TYPE_BOOL)
      cell = make_operator(compiler, EXPR_NOT_EQUAL, cell, make_constant(compiler, cell->type, NONE));
    found = found ? make_operator(compiler, EXPR_OR, found, cell) : cell;
  }
  return found;
}

static const Expr *check_on_tile(Compiler *compiler, const Syntax *syntax, const Expr *tile) {
  const Kind *kind = peek_kind(compiler, syntax);
  if (kind && find_variable(compiler, syntax->name) < 0 && !find_argument(compiler, kind->name))
    return make(compiler, (Expr){.op = EXPR_OCCUPIED, .type = BOOL_TYPE, .a = tile, .kind = kind});
  const Expr *entity = check_as(compiler, syntax, ANY_ENTITY_TYPE(compiler->world->schema));
  const Expr *same = make_operator(compiler, EXPR_EQUAL, make_tile(compiler, entity), tile);
  const Expr *on_map =
      make_operator(compiler, EXPR_NOT_EQUAL, tile, make_constant(compiler, POSITION_TYPE, NONE));
  return make_operator(compiler, EXPR_AND, same, on_map);
}

static const Expr *check_in(Compiler *compiler, const Syntax *syntax) {
  if (syntax->b->type == SYNTAX_LIST)
    return check_in_list(compiler, syntax->a, syntax->b->a);
  const Kind *kind = peek_kind(compiler, syntax->b);
  const Expr *named = kind ? peek_name(compiler, syntax->b, NULL) : NULL;
  if (kind && !(named && (collection_of(named) || named->type.base == TYPE_POSITION)))
    return make_is(compiler, check_as(compiler, syntax->a, ENTITY_TYPE(kind)), kind);
  const Expr *place = check_any(compiler, syntax->b, NULL);
  if (collection_of(place))
    return check_in_collection(compiler, syntax, place);
  if (place->type.base == TYPE_POSITION)
    return check_on_tile(compiler, syntax->a, place);
  if (place->type.base == TYPE_ENTITY)
    return fail(compiler, syntax->b->span.start,
                "`%.*s` is not a set; to ask what is inside it, write `%.*s.at = %.*s`",
                SHOW_SPAN(syntax->b->span), SHOW_SPAN(syntax->a->span), SHOW_SPAN(syntax->b->span));
  return fail(compiler, syntax->b->span.start,
              "`in` takes a set, a list, a kind or a tile, and `%.*s` is none of them",
              SHOW_SPAN(syntax->b->span));
}

const Expr *check_membership(Compiler *compiler, const Syntax *syntax) {
  if (syntax->op != EXPR_NOT)
    return check_in(compiler, syntax);
  // What is negated is shown too, so it needs a source that says the opposite.
  Span whole = compiler->span;
  const char *positive =
      arena_format(compiler->arena, "%.*s in %.*s", SHOW_SPAN(syntax->a->span), SHOW_SPAN(syntax->b->span));
  const Expr *found = check_in(compiler, syntax);
  compiler->span = (Span){positive, positive + strlen(positive)};
  found = make_renamed(compiler, found);
  compiler->span = whole;
  return make_operator(compiler, EXPR_NOT, found, NULL);
}
