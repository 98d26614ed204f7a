// Which obstacles a way has to pass, however far apart they are.
#pragma once
#include "server/space/paths/tolls.h"

// Finds a way with the fewest obstacles, whatever its length, and replaces `tiles` with theirs, last first.
// It looks at every obstacle on the map, and at no other tile. Adds to `*work`.
bool door_search(const Tolls *tolls, Value from, Aim aim, Numbers *tiles, uint32_t *work);
