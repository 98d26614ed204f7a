// The engine's and the clients' own words to and from players, which a world may translate or reword. Code
// names a phrase by its English.
#pragma once
#include "proto/model/labels.h"
#include "server/world/world.h"

// A second blank, which few phrases have.
#define PHRASE_LIMIT "$limit"

typedef struct Phrase {
  const char *name; // its key under `world.phrases`; NULL ends the table
  const char *english;
  const char *guidance; // for translators, or NULL
  bool is_command;      // players type it
  bool takes_object;    // that command may have a blank for what it is done to
} Phrase;

extern const Phrase PHRASES[];

// Text that is no phrase, or that the world leaves alone, comes back as it is.
const char *phrase_in(const World *world, uint32_t language, const char *english);
// Appends it with `what` in its blank.
void phrase_fill(Buffer *out, const World *world, uint32_t language, const char *english, const char *what);
// A string per language. `what` is NULL for text that has no blank.
const char *const *phrase_everywhere(Arena *arena, const World *world, const char *english, const char *what);
