// A whole field of an entity as an author would write it, the engine's own fields too.
#pragma once
#include "proto/model/state.h"

// 3, [ada, bo] or {ada: 2}. The order depends on no numbering, so equal fields read alike.
void show_cells(Buffer *out, const State *state, const Record *record, const Field *field);
