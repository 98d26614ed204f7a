// For fuzzers of what authors write.
#pragma once
#include "server/load/load.h"

// Loads the files and simulates a few ticks. Aborts unless there is either a world or an error.
void load_or_refuse(const Source *sources, uint32_t count);
