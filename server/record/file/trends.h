// A `number` that changes in every tick, such as a position that a game feeds, mostly goes on as it went. Its
// bits hardly compress, but their difference from a straight line through its last two values does.
#pragma once
#include "proto/base/map.h"
#include "proto/base/varint.h"

// By field and entity: the last two values of the block so far. A zeroed one is empty.
typedef Map Trends;

// Copies a field and its cells from a patch's columns. If the cells are those of a single `number`, it writes
// -1 - field, and each value's difference from its trend.
void trends_remove(Trends *trends, ByteCursor *in, Buffer *out);
// Copies them back as they were.
void trends_restore(Trends *trends, ByteCursor *in, Buffer *out);
