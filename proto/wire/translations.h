// A text in every language: a list of strings, or one string if they are all alike.
#pragma once
#include "proto/base/arena.h"
#include "proto/wire/pack.h"

void pack_translations(Buffer *out, const char *const *strings, uint32_t count);
// `count` strings in the arena, or NULL if the value is no such text.
const char *const *packed_translations(const Packed *packed, uint32_t count, Arena *arena);
