// Random small worlds for testing the planner. `agent` is to meet the goal `solve`.
#pragma once
#include "proto/base/buffer.h"
#include "server/world/world.h"

// Appends the world's YAML. Without `expects`, the agent needs nobody else in order to carry out a plan.
void puzzle_write(Buffer *out, uint64_t seed, SearchMode search, bool expects);
