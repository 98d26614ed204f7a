#include "proto/wire/coordinates.h"

#include "proto/model/number.h"

void pack_coordinates(Buffer *out, const Lattice *lattice, Coordinates coordinates) {
  pack_array(out, lattice->dimensions);
  for (uint32_t axis = 0; axis < lattice->dimensions; axis++)
    pack_float(out, (float)coordinates.at[axis]);
}

uint32_t unpack_coordinates(const Packed *packed, Coordinates *coordinates) {
  uint32_t count = packed_count(packed);
  *coordinates = (Coordinates){0};
  if (count < 2 || count > MAX_AXES)
    return 0;
  for (uint32_t axis = 0; axis < count; axis++) {
    const Packed *item = &packed->via.array.ptr[axis];
    if (item->type != MSGPACK_OBJECT_FLOAT32)
      return 0;
    coordinates->at[axis] = item->via.f64;
  }
  return count;
}

void pack_lattice(Buffer *out, const Lattice *lattice) {
  pack_map(out, 3);
  pack_string(out, "from");
  pack_coordinates(out, lattice, lattice_corner(lattice, false));
  pack_string(out, "to");
  pack_coordinates(out, lattice, lattice_corner(lattice, true));
  pack_string(out, "precision");
  pack_float(out, (float)lattice_length(lattice, 1));
}

bool unpack_lattice(const Packed *packed, Lattice *lattice) {
  Coordinates from;
  Coordinates to;
  uint32_t dimensions = unpack_coordinates(packed_get(packed, "from"), &from);
  double precision = number_real(packed_number(packed_get(packed, "precision")));
  return unpack_coordinates(packed_get(packed, "to"), &to) == dimensions && precision > 0 &&
         precision <= FURTHEST_COORDINATE &&
         lattice_init(lattice, dimensions, from, to, (int32_t)lround(precision * GRAINS_PER_UNIT));
}
