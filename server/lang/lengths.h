// Distances on a map and in the host's space alike.
//
// A length is what authors write for `sight`, `noise` and `reach`, and what `distance` gives: an int of tiles
// on a map, and a number of units in the host's space. Both compare as Values. A radius is in tiles, and is
// for searching the indexes. In the host's space that may find some that are a little too far off.
#pragma once
#include "proto/model/number.h"
#include "server/lang/sight.h"
#include "server/lang/tiles.h"

static inline ValueType length_type(const Terrain *terrain) {
  return terrain_is_hosts(terrain) ? TYPE_NUMBER : TYPE_INT;
}

// The largest value of its type if either is NONE.
static inline Value length_between(const Terrain *terrain, Value from, Value to) {
  const Lattice *lattice = &terrain->lattice;
  if (!terrain_is_hosts(terrain))
    return tile_distance(from, to);
  return from && to
             ? number_of(lattice_length(lattice, sqrt((double)lattice_squared_distance(lattice, from, to))))
             : GREATEST_NUMBER;
}

// Further than any two positions are apart, and less far than what is nowhere.
static inline Value unlimited_length(const Terrain *terrain) {
  return terrain_is_hosts(terrain) ? GREATEST_NUMBER - 1 : UNLIMITED_SIGHT;
}

// As costs count it.
static inline Value length_rounded(const Terrain *terrain, Value length) {
  return terrain_is_hosts(terrain) ? operator_apply(EXPR_ROUND, length, 0) : length;
}

static inline Value whole_distance(const Terrain *terrain, Value from, Value to) {
  return length_rounded(terrain, length_between(terrain, from, to));
}

static inline Value length_of_whole(const Terrain *terrain, Value whole) {
  return terrain_is_hosts(terrain) ? number_of(whole) : whole;
}

// One that takes in all that is within the length, both by squared_distance and by squared_separation.
static inline int32_t radius_of(const Terrain *terrain, Value length) {
  const Lattice *lattice = &terrain->lattice;
  if (!terrain_is_hosts(terrain) || length < 0)
    return length;
  if (length >= GREATEST_NUMBER)
    return INT32_MAX;
  double tiles = (number_real(length) / lattice_length(lattice, 1) + 2) * lattice->spread;
  return (int32_t)LESSER(tiles, UNLIMITED_SIGHT);
}

// In tiles, and with the height. It orders positions exactly, and is below 2^31.
static inline int64_t squared_separation(const Terrain *terrain, Value from, Value to) {
  const Lattice *lattice = &terrain->lattice;
  if (!terrain_is_hosts(terrain))
    return squared_distance(from, to);
  return lattice_squared_distance(lattice, from, to) * lattice->spread * lattice->spread;
}

static inline int32_t radius_between(const Terrain *terrain, Value from, Value to) {
  return radius_of(terrain, length_between(terrain, from, to));
}
