#include "proto/model/lattice.h"

#include <math.h>

// Further from 0 than this many steps, a float could not tell neighbouring points apart.
enum { FURTHEST_STEP = 1 << 21 };

static void order_axes(Lattice *lattice) {
  uint8_t thinnest = MAX_AXES - 1;
  for (uint8_t axis = MAX_AXES - 1; axis-- > 0;)
    thinnest = lattice->count[axis] < lattice->count[thinnest] ? axis : thinnest;
  lattice->axes[ACROSS] = thinnest == 0;
  lattice->axes[ALONG] = thinnest == 2 ? 1 : 2;
  lattice->axes[THINNEST] = thinnest;
}

// As wide as it can be while the tiles fit on a map, and a squared distance in tiles fits in a Value.
static int32_t widest_spread(const Lattice *lattice) {
  double diagonal = 0;
  int32_t side = 0;
  for (int axis = 0; axis < MAX_AXES; axis++) {
    diagonal += (double)lattice->count[axis] * lattice->count[axis];
    side = GREATER(side, lattice->count[axis]);
  }
  return LESSER(MAX_MAP_SIDE / side, (int32_t)sqrt(INT32_MAX / diagonal));
}

bool lattice_init(Lattice *lattice, uint32_t dimensions, Coordinates from, Coordinates to,
                  int32_t precision) {
  *lattice = (Lattice){dimensions, precision, .count = {1, 1, 1}};
  if (dimensions < 2 || dimensions > MAX_AXES || precision < 1)
    return false;
  for (uint32_t axis = 0; axis < dimensions; axis++) {
    double first = floor(from.at[axis] * GRAINS_PER_UNIT / precision + 0.5);
    double last = floor(to.at[axis] * GRAINS_PER_UNIT / precision + 0.5);
    if (!(first >= -FURTHEST_STEP && first <= last && last <= FURTHEST_STEP))
      return false;
    lattice->first[axis] = (int32_t)first;
    lattice->count[axis] = (int32_t)(last - first) + 1;
  }
  order_axes(lattice);
  lattice->spread = widest_spread(lattice);
  return lattice->spread * lattice->spread >= lattice->count[lattice->axes[THINNEST]];
}

// The precisions are round, so that a round coordinate stays as it was written.
Lattice lattice_covering(uint32_t dimensions, Coordinates from, Coordinates to) {
  static const int32_t TENTHS[] = {10, 20, 25, 50};
  Lattice lattice;
  for (int32_t power = 1;; power *= 10)
    for (size_t i = 0; i < LENGTH_OF(TENTHS); i++)
      if (power * TENTHS[i] % 10 == 0 && lattice_init(&lattice, dimensions, from, to, power * TENTHS[i] / 10))
        return lattice;
}

Value lattice_position(const Lattice *lattice, Coordinates coordinates) {
  int32_t steps[MAX_AXES] = {0};
  for (uint32_t axis = 0; axis < lattice->dimensions; axis++) {
    double step = coordinates.at[axis] * GRAINS_PER_UNIT / lattice->precision - lattice->first[axis] + 0.5;
    if (!(step >= 0 && step < lattice->count[axis]))
      return NONE;
    steps[axis] = (int32_t)step;
  }
  int32_t spread = lattice->spread;
  int32_t level = steps[lattice->axes[THINNEST]];
  return position_at(steps[lattice->axes[ACROSS]] * spread + level % spread,
                     steps[lattice->axes[ALONG]] * spread + level / spread);
}

// From the first point, in the order of the lattice's `axes`.
typedef struct LatticeSteps {
  int32_t at[MAX_AXES];
} LatticeSteps;

static LatticeSteps steps_of(const Lattice *lattice, Value position) {
  int32_t spread = lattice->spread;
  int32_t x = position_x(position);
  int32_t y = position_y(position);
  return (LatticeSteps){{x / spread, y / spread, y % spread * spread + x % spread}};
}

Coordinates lattice_coordinates(const Lattice *lattice, Value position) {
  LatticeSteps steps = steps_of(lattice, position);
  Coordinates coordinates;
  for (int i = 0; i < MAX_AXES; i++)
    coordinates.at[lattice->axes[i]] =
        lattice_length(lattice, lattice->first[lattice->axes[i]] + steps.at[i]);
  return coordinates;
}

Coordinates lattice_corner(const Lattice *lattice, bool is_highest) {
  Coordinates corner;
  for (int axis = 0; axis < MAX_AXES; axis++)
    corner.at[axis] =
        lattice_length(lattice, lattice->first[axis] + (is_highest ? lattice->count[axis] - 1 : 0));
  return corner;
}

int64_t lattice_squared_distance(const Lattice *lattice, Value from, Value to) {
  LatticeSteps a = steps_of(lattice, from);
  LatticeSteps b = steps_of(lattice, to);
  int64_t sum = 0;
  for (int i = 0; i < MAX_AXES; i++)
    sum += (int64_t)(a.at[i] - b.at[i]) * (a.at[i] - b.at[i]);
  return sum;
}

Value lattice_convert(const Lattice *from, const Lattice *to, Value position) {
  return position > 0 && from->dimensions && to->dimensions
             ? lattice_position(to, lattice_coordinates(from, position))
             : NONE;
}

void lattice_show(Buffer *out, const Lattice *lattice, Coordinates coordinates) {
  for (uint32_t axis = 0; axis < lattice->dimensions; axis++)
    buffer_format(out, "%s%.8g", axis ? ", " : "[", coordinates.at[axis]);
  buffer_add(out, "]");
}

void lattice_show_refusal(Buffer *out, const Lattice *lattice, Coordinates coordinates) {
  lattice_show(out, lattice, coordinates);
  buffer_add(out, " is outside `world.bounds`, which reach from ");
  lattice_show(out, lattice, lattice_corner(lattice, false));
  buffer_add(out, " to ");
  lattice_show(out, lattice, lattice_corner(lattice, true));
}
