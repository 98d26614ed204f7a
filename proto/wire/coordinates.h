// A place in the host's space, as two or three floats.
#pragma once
#include "proto/model/lattice.h"
#include "proto/wire/pack.h"

void pack_coordinates(Buffer *out, const Lattice *lattice, Coordinates coordinates);
// Gives how many there are, or 0 if it is no list of two or three floats.
uint32_t unpack_coordinates(const Packed *packed, Coordinates *coordinates);

// The schema's `space`.
void pack_lattice(Buffer *out, const Lattice *lattice);
bool unpack_lattice(const Packed *packed, Lattice *lattice);
