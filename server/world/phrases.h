// The engine's own words to and from players, which a world may translate or reword. As with gettext, code
// names a phrase by its English, so that it reads as what it says.
#pragma once
#include "proto/base/buffer.h"
#include "server/world/world.h"

#define PHRASE_BLANK "$what"

typedef struct Phrase {
  const char *name; // its key under `world.phrases`; NULL ends the table
  const char *english;
} Phrase;

extern const Phrase PHRASES[];

// Text that is no phrase, or that the world leaves alone, comes back as it is.
const char *phrase_in(const World *world, uint32_t language, const char *english);
// Appends it with `what` in its blank.
void phrase_fill(Buffer *out, const World *world, uint32_t language, const char *english, const char *what);
// A string per language. `what` is NULL for text that has no blank.
const char *const *phrase_everywhere(Arena *arena, const World *world, const char *english, const char *what);
