// Turns a world's files into a World.
#pragma once
#include <jansson.h>

#include "proto/base/buffer.h"
#include "proto/base/error.h"
#include "server/load/dependencies.h"
#include "server/world/world.h"

typedef struct Diagnostic {
  bool is_error; // else a warning
  bool is_alert; // a warning that is printed whenever a command loads the world, not only by `check`
  Place place;   // its file as the user would open it; line 0 is the whole file
  const char *message;
  const char *language; // that a text is not translated into; else NULL
} Diagnostic;

// How far a world is translated into one language.
typedef struct Coverage {
  const char *language;
  uint32_t texts;
  uint32_t untranslated;
  uint32_t to_review;
} Coverage;

// A zeroed one is empty.
typedef struct Diagnostics {
  ARRAY(Diagnostic) all;    // in order of place
  ARRAY(Coverage) coverage; // from world_check
  Arena arena;
} Diagnostics;

// These give NULL if there was any error. A path names a directory or one file.
World *world_load(const char *path, Diagnostics *diagnostics);
// The same, and adds to `dependencies` even if it fails, unless that is NULL.
World *world_load_watched(const char *path, Dependencies *dependencies, Diagnostics *diagnostics);
// As world_load, with the warnings that take a closer look: dialogue that can never fire, and the like.
World *world_check(const char *path, Diagnostics *diagnostics);
// From the `sources` of a world that was loaded before, in their order, which it copies.
World *world_load_sources(Sources sources, Diagnostics *diagnostics);

// From the files of a folder, in any order, with their paths inside it. It copies what it needs.
World *world_load_files(Sources files, Diagnostics *diagnostics);

typedef struct TranslationFile {
  const char *path; // it lasts as long as the diagnostics, as does the coverage's language
  Buffer contents;
  Coverage coverage;
} TranslationFile;

// Makes the XLIFF file of a language, which may be new to the world. False if there was any error.
bool world_translate(const char *path, const char *language, TranslationFile *out, Diagnostics *diagnostics);

// Appends `file:line:col: message` and a line break, safe for a terminal.
void diagnostic_describe(Buffer *out, const Diagnostic *diagnostic);
void diagnostics_describe_errors(Buffer *out, const Diagnostics *diagnostics);
void diagnostics_describe_alerts(Buffer *out, const Diagnostics *diagnostics);
void diagnostics_print_errors_and_alerts(const Diagnostics *diagnostics);
void diagnostics_free(Diagnostics *diagnostics);

// For editors: what one YAML file of a world may hold.
json_t *language_json_schema(void);

// For commands that only need the world: prints its errors and alerts, and fails with bad input.
World *world_open(const char *path, Error *error);
World *world_open_watched(const char *path, Dependencies *dependencies, Error *error);
