// A map as a PNG, for `--png FILE [--layer NAME]`.
#pragma once
#include "proto/base/error.h"
#include "proto/model/state.h"
#include "server/world/world.h"

// Whether there is a map to draw, with that layer unless it is NULL: worth asking before a long run.
bool picture_check(const Schema *schema, const char *layer, Error *error);
// The state may be a session's or a recording's. `world` is needed only with a `layer`.
bool picture_write(const char *path, const State *state, const World *world, const char *layer, Error *error);
