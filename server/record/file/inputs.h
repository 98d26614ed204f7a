// The host's writes of one tick, as a recording keeps them beside that tick's changes. Nearly every written
// value is still in its cell when the tick ends, and so is among the changes. Then only the cell is named
// here.
#pragma once
#include "server/session/session.h"

// Appends one value. The state is as the tick left it.
void pack_written(Buffer *out, const HostCells *written, const State *state);
// Adds the writes of an entry of the deltas column, to which `state` has been brought. False if it is
// damaged.
bool written_decode(ByteCursor entry, const State *state, CellWrites *out);
