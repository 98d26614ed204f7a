// A world of any size: one map tiled with villages, under the rules in tests/bench/villages.
#pragma once
#include "proto/base/error.h"

// Farmers, soldiers and goblins.
enum { NPCS_PER_VILLAGE = 20 };

// Writes the world's files into the folder, which is made if it is missing.
bool villages_write(const char *folder, int32_t villages, Error *error);
