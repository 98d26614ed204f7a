#include "server/lang/tiles.h"
#include "server/world/check/check.h"

static const Expr *make_clamped(Compiler *compiler, const Expr *coordinate, int32_t size) {
  const Expr *above = make_operator(compiler, EXPR_MAX, coordinate, make_constant(compiler, INT_TYPE, 0));
  return make_operator(compiler, EXPR_MIN, above, make_constant(compiler, INT_TYPE, size - 1));
}

// The arithmetic of position_at, stopping at the map's edges.
static const Expr *make_position(Compiler *compiler, const Expr *x, const Expr *y) {
  const Terrain *terrain = &compiler->world->schema->terrain;
  const Expr *row = make_operator(compiler, EXPR_MULTIPLY, make_clamped(compiler, y, terrain->height),
                                  make_constant(compiler, INT_TYPE, MAX_MAP_SIDE));
  const Expr *offset = make_operator(compiler, EXPR_ADD, row, make_clamped(compiler, x, terrain->width));
  Expr position = *make_operator(compiler, EXPR_ADD, offset, make_constant(compiler, INT_TYPE, 1));
  position.type = POSITION_TYPE;
  return make_renamed(compiler, &position);
}

static bool is_signed_number(const Syntax *syntax) {
  bool is_negated = syntax->type == SYNTAX_OPERATOR && syntax->op == EXPR_NEGATE;
  return (is_negated ? syntax->a : syntax)->type == SYNTAX_NUMBER;
}

static const Expr *check_position(Compiler *compiler, const Syntax *list, const Type *hint) {
  if (terrain_is_hosts(&compiler->world->schema->terrain) && list->a &&
      (!hint || hint->base == TYPE_POSITION || is_signed_number(list->a)))
    return check_host_position(compiler, list);
  bool is_pair = list->a && list->a->next && !list->a->next->next;
  if (!is_pair && hint && hint->base == TYPE_POSITION)
    return fail(compiler, list->span.start, "a position is two whole numbers, such as [3, 4]");
  if (!is_pair || (hint && hint->base != TYPE_POSITION && !is_signed_number(list->a)))
    return fail(compiler, list->span.start,
                "a list fits only after `in`, in an effect on a set, or as a position such as [3, 4]");
  const Expr *x = check_as(compiler, list->a, INT_TYPE);
  const Expr *y = check_as(compiler, list->a->next, INT_TYPE);
  const Terrain *terrain = &compiler->world->schema->terrain;
  if (!terrain->width)
    return fail(compiler, list->span.start, "a position needs a `map`, and this world has none");
  if (x->op == EXPR_CONSTANT && y->op == EXPR_CONSTANT && !on_map(terrain, (Point){x->value, y->value}))
    return fail(compiler, list->span.start, "[%d, %d] is off the map, which is %d by %d", x->value, y->value,
                terrain->width, terrain->height);
  return make_position(compiler, x, y);
}

static const Expr *cell_of(Compiler *compiler, const Expr *table, const Expr *key) {
  if (table->op == EXPR_IF)
    return make_if(compiler, table->a, cell_of(compiler, table->b, key), cell_of(compiler, table->c, key));
  return make_field(compiler, table->a, table->field, key);
}

static const Expr *check_index(Compiler *compiler, const Syntax *syntax) {
  const Expr *table = check_any(compiler, syntax->a, NULL);
  const Field *field = collection_of(table);
  if (!field || field->shape != SHAPE_TABLE)
    return fail(compiler, syntax->span.start,
                "`%.*s` is not a field such as `int per person`, so it takes no [ ]",
                SHOW_SPAN(syntax->a->span));
  return cell_of(compiler, table, check_as(compiler, syntax->b, collection_key(compiler, table)));
}

// `world.seconds > 3s` would compare seconds with ticks.
static void refuse_mixed_units(Compiler *compiler, const Syntax *clock, const Syntax *duration) {
  if (duration->type == SYNTAX_DURATION && span_is(clock->span, "world.seconds"))
    fail(compiler, duration->span.start, "`%.*s` is a number of ticks; use it with `world.tick`",
         SHOW_SPAN(duration->span));
}

static const Expr *check_operator(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  Operator op = syntax->op;
  if (syntax->b) {
    refuse_mixed_units(compiler, syntax->a, syntax->b);
    refuse_mixed_units(compiler, syntax->b, syntax->a);
  }
  if (op == EXPR_EQUAL || op == EXPR_NOT_EQUAL)
    return check_equality(compiler, op, syntax->a, syntax->b);
  if (op == EXPR_NEGATE && syntax->a->type == SYNTAX_NUMBER)
    return check_literal(compiler, syntax->a, -1);
  if (op != EXPR_NOT && op != EXPR_AND && op != EXPR_OR)
    return check_arithmetic(compiler, op, syntax->a, syntax->b, hint);
  const Expr *a = check_as(compiler, syntax->a, BOOL_TYPE);
  return make_operator(compiler, op, a, syntax->b ? check_as(compiler, syntax->b, BOOL_TYPE) : NULL);
}

static const Expr *check_if(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  const Expr *then = check_single(compiler, syntax->b, hint);
  const Expr *condition = check_as(compiler, syntax->a, BOOL_TYPE);
  const Expr *otherwise = check_single(compiler, syntax->c, hint ? hint : &then->type);
  if (!hint && span_is(syntax->b->span, "none"))
    then = check_single(compiler, syntax->b, &otherwise->type);
  if (then->type.base != otherwise->type.base && !types_compare(then->type, otherwise->type))
    return fail_type(compiler, syntax->c->span, otherwise->type, then->type);
  return make_if(compiler, condition, then, otherwise);
}

static const Expr *check_by_type(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  switch (syntax->type) {
  case SYNTAX_NUMBER:
    return check_literal(compiler, syntax, 1);
  case SYNTAX_ID:
    return check_living_entity(compiler, syntax);
  case SYNTAX_STRING: {
    if (is_quoted_name(compiler, syntax, hint))
      return check_living_entity(compiler, syntax);
    const Expr *text = check_string(compiler, syntax);
    if (text->op == EXPR_FORMAT)
      return fail(compiler, syntax->span.start,
                  "text with a `$` to fill in must be the whole value of an effect");
    return text;
  }
  case SYNTAX_DURATION:
    return check_duration(compiler, syntax);
  case SYNTAX_PATH:
    return check_path(compiler, syntax, hint);
  case SYNTAX_INDEX:
    return check_index(compiler, syntax);
  case SYNTAX_CALL:
    return check_call(compiler, syntax, hint);
  case SYNTAX_LIST:
    return check_position(compiler, syntax, hint);
  case SYNTAX_OPERATOR:
    return check_operator(compiler, syntax, hint);
  case SYNTAX_IN:
    return check_membership(compiler, syntax);
  case SYNTAX_IF:
    return check_if(compiler, syntax, hint);
  default:
    return fail(compiler, syntax->span.start,
                "`for` fits only in effects, and alone in a function such as `all`, `sum` or `max`");
  }
}

const Expr *check_any(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  const char *start = syntax->span.start;
  if (compiler->depth >= MAX_EXPRESSION_DEPTH)
    fail(compiler, start, "this is nested more deeply than the limit of %d levels", MAX_EXPRESSION_DEPTH);
  if (++compiler->steps > MAX_EXPRESSION_SIZE)
    fail(compiler, start, "with its derived fields spelled out, this is past the limit of %d parts",
         MAX_EXPRESSION_SIZE);
  spend(compiler, start, 1);
  if (failed(compiler))
    return fail_quietly(compiler, start);
  Span outer = compiler->span;
  compiler->span = syntax->span;
  compiler->depth++;
  const Expr *expr = check_by_type(compiler, syntax, hint);
  compiler->depth--;
  compiler->span = outer;
  return failed(compiler) ? fail_quietly(compiler, start) : expr;
}

const Expr *check_single(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  const Expr *expr = check_any(compiler, syntax, hint);
  const Field *field = collection_of(expr);
  if (!field)
    return expr;
  return fail(compiler, syntax->span.start,
              field->shape == SHAPE_SET ? "`%.*s` is a whole set; use `in`, `count` or `for` on it"
                                        : "`%.*s` holds many values; pick one with [ ]",
              SHOW_SPAN(syntax->span));
}

const Expr *check_as(Compiler *compiler, const Syntax *syntax, Type type) {
  const Expr *expr = check_single(compiler, syntax, &type);
  if (type.base == TYPE_POSITION && expr->type.base == TYPE_ENTITY) {
    Span outer = compiler->span;
    compiler->span = syntax->span;
    expr = make_tile(compiler, expr);
    compiler->span = outer;
  }
  if (type.base == TYPE_NUMBER)
    expr = make_widened(compiler, expr);
  return types_meet(expr->type, type) ? expr : fail_type(compiler, syntax->span, expr->type, type);
}

const Expr *fail_type(Compiler *compiler, Span span, Type found, Type wanted) {
  if (failed(compiler))
    return fail_quietly(compiler, span.start);
  const Schema *schema = compiler->world->schema;
  const char *advice = "";
  if (wanted.base == TYPE_BOOL && type_is_numeric(found.base))
    advice = "; compare it, as with `> 0`";
  else if (wanted.base == TYPE_BOOL && found.base == TYPE_ENTITY)
    advice = "; compare it, as with `!= none`";
  else if (wanted.base == TYPE_INT && found.base == TYPE_NUMBER)
    advice = "; use `round` or `floor`";
  return fail(compiler, span.start, "`%.*s` is %s, but this must be %s%s", SHOW_SPAN(span),
              type_describe(&compiler->scratch, schema, found),
              type_describe(&compiler->scratch, schema, wanted), advice);
}

const char *unquote(Compiler *compiler, Span string) {
  char *text = arena_zeroed(compiler->arena, (size_t)(string.end - string.start));
  char *out = text;
  for (const char *at = string.start + 1; at < string.end - 1; at++) {
    bool escaped = *at == '\\';
    at += escaped;
    *out++ = (char)(escaped && *at == 'n' ? '\n' : *at);
  }
  return text;
}
