// `[x, y, z]` and `.x` in the host's space: the arithmetic of proto/model/lattice.c, as expressions.
#include "server/world/check/check.h"

static const Lattice *lattice_of(const Compiler *compiler) {
  return &compiler->world->schema->terrain.lattice;
}

static const Expr *with_int(Compiler *compiler, Operator op, const Expr *a, Value b) {
  return make_operator(compiler, op, a, make_constant(compiler, INT_TYPE, b));
}

// From steps to units, or back. It takes whichever of the precision and its inverse is exact as a float.
static const Expr *rescale(Compiler *compiler, const Expr *amount, bool to_units) {
  double precision = lattice_length(lattice_of(compiler), 1);
  bool is_fine = precision < 1;
  const Expr *factor = make_constant(compiler, NUMBER_TYPE, number_of(is_fine ? 1 / precision : precision));
  return make_operator(compiler, is_fine == to_units ? EXPR_DIVIDE : EXPR_MULTIPLY, amount, factor);
}

// From the first point, stopping at the bounds.
static const Expr *make_steps(Compiler *compiler, const Expr *coordinate, uint32_t axis) {
  const Lattice *lattice = lattice_of(compiler);
  const Expr *half = make_constant(compiler, NUMBER_TYPE, number_of(0.5));
  const Expr *steps = make_operator(compiler, EXPR_ADD, rescale(compiler, coordinate, false), half);
  steps = with_int(compiler, EXPR_SUBTRACT, make_operator(compiler, EXPR_FLOOR, steps, NULL),
                   lattice->first[axis]);
  return with_int(compiler, EXPR_MIN, with_int(compiler, EXPR_MAX, steps, 0), lattice->count[axis] - 1);
}

static const Expr *make_point(Compiler *compiler, const Expr *const *coordinates) {
  const Lattice *lattice = lattice_of(compiler);
  const Expr *steps[MAX_AXES];
  for (uint32_t i = 0; i < MAX_AXES; i++)
    steps[i] = make_steps(compiler, coordinates[lattice->axes[i]], lattice->axes[i]);
  const Expr *x =
      make_operator(compiler, EXPR_ADD, with_int(compiler, EXPR_MULTIPLY, steps[ACROSS], lattice->spread),
                    with_int(compiler, EXPR_MODULO, steps[THINNEST], lattice->spread));
  const Expr *y =
      make_operator(compiler, EXPR_ADD, with_int(compiler, EXPR_MULTIPLY, steps[ALONG], lattice->spread),
                    with_int(compiler, EXPR_DIVIDE, steps[THINNEST], lattice->spread));
  const Expr *offset =
      make_operator(compiler, EXPR_ADD, with_int(compiler, EXPR_MULTIPLY, y, MAX_MAP_SIDE), x);
  Expr position = *with_int(compiler, EXPR_ADD, offset, 1);
  position.type = POSITION_TYPE;
  return make_renamed(compiler, &position);
}

static const Expr *check_constant_point(Compiler *compiler, const Syntax *list,
                                        const Expr *const *coordinates) {
  Coordinates place;
  for (uint32_t axis = 0; axis < MAX_AXES; axis++)
    place.at[axis] = number_decimal(coordinates[axis]->value);
  Value position = lattice_position(lattice_of(compiler), place);
  if (position)
    return make_constant(compiler, POSITION_TYPE, position);
  Buffer refusal = {0};
  lattice_show_refusal(&refusal, lattice_of(compiler), place);
  const Expr *failure = fail(compiler, list->span.start, "%s", refusal.data);
  buffer_free(&refusal);
  return failure;
}

const Expr *check_host_position(Compiler *compiler, const Syntax *list) {
  uint32_t dimensions = lattice_of(compiler)->dimensions;
  const Expr *zero = make_constant(compiler, NUMBER_TYPE, 0);
  const Expr *coordinates[MAX_AXES] = {zero, zero, zero};
  const Syntax *item = list->a;
  uint32_t count = 0;
  bool is_constant = true;
  for (; item && count < dimensions; item = item->next, count++) {
    coordinates[count] = make_widened(compiler, check_numeric(compiler, item, &NUMBER_TYPE));
    is_constant &= coordinates[count]->op == EXPR_CONSTANT;
  }
  if (item || count < 2)
    return fail(compiler, list->span.start, "a position is %s",
                dimensions == 2 ? "two numbers, such as [3, -4.5]"
                                : "two or three numbers, such as [3, 0.5, -4]");
  return is_constant ? check_constant_point(compiler, list, coordinates) : make_point(compiler, coordinates);
}

const Expr *make_host_coordinate(Compiler *compiler, const Expr *position, uint32_t axis) {
  const Lattice *lattice = lattice_of(compiler);
  const Expr *offset = with_int(compiler, EXPR_SUBTRACT, position, 1);
  const Expr *x = with_int(compiler, EXPR_MODULO, offset, MAX_MAP_SIDE);
  const Expr *y = with_int(compiler, EXPR_DIVIDE, offset, MAX_MAP_SIDE);
  const Expr *steps = with_int(compiler, EXPR_DIVIDE, axis == lattice->axes[ACROSS] ? x : y, lattice->spread);
  if (axis == lattice->axes[THINNEST]) {
    const Expr *row = with_int(compiler, EXPR_MODULO, y, lattice->spread);
    steps = make_operator(compiler, EXPR_ADD, with_int(compiler, EXPR_MULTIPLY, row, lattice->spread),
                          with_int(compiler, EXPR_MODULO, x, lattice->spread));
  }
  const Expr *units = rescale(compiler, with_int(compiler, EXPR_ADD, steps, lattice->first[axis]), true);
  return make_if(compiler, with_int(compiler, EXPR_NOT_EQUAL, position, NONE), units,
                 make_constant(compiler, NUMBER_TYPE, 0));
}
