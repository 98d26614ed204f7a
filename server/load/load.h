// Turns a world's files into a World.
#pragma once
#include <jansson.h>

#include "proto/base/buffer.h"
#include "proto/base/error.h"
#include "server/world/world.h"

typedef struct Diagnostic {
  bool is_error; // else a warning
  Place place;   // its file as the user would open it; line 0 is the whole file
  const char *message;
  const char *language; // that a text is not translated into; else NULL
} Diagnostic;

// A zeroed one is empty.
typedef struct Diagnostics {
  ARRAY(Diagnostic) all; // in order of place
  Arena arena;
} Diagnostics;

// These give NULL if there was any error. A path names a directory or one file.
World *world_load(const char *path, Diagnostics *diagnostics);
// The same, with the warnings that take a closer look: dialogue that can never fire, and the like.
World *world_check(const char *path, Diagnostics *diagnostics);
// From the `sources` of a world that was loaded before, in their order, which it copies.
World *world_load_sources(Sources sources, Diagnostics *diagnostics);

// Appends `file:line:col: message` and a line break, safe for a terminal.
void diagnostic_describe(Buffer *out, const Diagnostic *diagnostic);
void diagnostics_free(Diagnostics *diagnostics);

// For editors: what one YAML file of a world may hold.
json_t *language_json_schema(void);

// For commands that only need the world: prints its errors to standard error, and fails with bad input.
World *world_open(const char *path, Error *error);
