// Positions in space that the host owns. A Value has room for 2^30 of them, so they are the points of a cubic
// lattice, as fine as the world's bounds allow.
//
// A point is stored as a tile of a large map, so that the map's indexes serve here too. Seen along the
// thinnest axis of the bounds, which is usually the height, each column of points owns a square of `spread`
// by `spread` tiles, and a point's place in that square is its place in the column. So two points are at most
// about as far apart on that map as they are in space.
#pragma once
#include "proto/base/buffer.h"
#include "proto/model/value.h"

enum { MAX_AXES = 3, GRAINS_PER_UNIT = 1000, FURTHEST_COORDINATE = 1000000 };

// Indexes into a lattice's `axes`.
enum { ACROSS, ALONG, THINNEST };

typedef struct Lattice {
  uint32_t dimensions; // 2 or 3; 0 unless the host owns the space
  int32_t precision;   // from one point to the next, in thousandths of a unit
  int32_t spread;
  int32_t first[MAX_AXES]; // by axis: the lowest point, in steps of the precision from 0
  int32_t count[MAX_AXES];
  uint8_t axes[MAX_AXES];
} Lattice;

// In the host's units. An axis that the lattice lacks is 0.
typedef struct Coordinates {
  double at[MAX_AXES];
} Coordinates;

// The finest that covers the box, whose corners are within FURTHEST_COORDINATE.
Lattice lattice_covering(uint32_t dimensions, Coordinates from, Coordinates to);
// False if the box has too many points at that precision, which may be any number.
bool lattice_init(Lattice *lattice, uint32_t dimensions, Coordinates from, Coordinates to, int32_t precision);

// The nearest point, or NONE if that is outside the bounds.
Value lattice_position(const Lattice *lattice, Coordinates coordinates);
Coordinates lattice_coordinates(const Lattice *lattice, Value position);
Coordinates lattice_corner(const Lattice *lattice, bool is_highest);
// In steps of the precision.
int64_t lattice_squared_distance(const Lattice *lattice, Value from, Value to);
// The same place in another lattice, or NONE.
Value lattice_convert(const Lattice *from, const Lattice *to, Value position);

// As `[1.5, 0, -3]`.
void lattice_show(Buffer *out, const Lattice *lattice, Coordinates coordinates);
// Says that the place is outside the bounds, and what those are.
void lattice_show_refusal(Buffer *out, const Lattice *lattice, Coordinates coordinates);

// A number of steps, in units.
static inline double lattice_length(const Lattice *lattice, double steps) {
  return steps * lattice->precision / GRAINS_PER_UNIT;
}
