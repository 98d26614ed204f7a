// Reads what the systems of an earlier engine saved in a keyframe.
#pragma once

#include "proto/base/arena.h"
#include "proto/wire/pack.h"

// The parts as this engine lays them out. They point into `parts`, which may be NULL, and into the arena.
const Packed *parts_migrated(const Packed *parts, Arena *arena);
