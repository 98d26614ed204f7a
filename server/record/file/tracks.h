// Most of a map's changes are steps. Tick by tick, each costs an entity's number. As one track for each
// entity, they cost half, since a walker keeps its pace and mostly its direction.
#pragma once
#include "proto/base/buffer.h"

// Rearranges a block's column of deltas into a map. False if it has another shape than the writer gives it.
bool tracks_gather(const Buffer *column, Buffer *out);
// Appends the column as it was. False if the map is damaged.
bool tracks_spread(const Buffer *map, Buffer *out);
