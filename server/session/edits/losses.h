// The list of what an edit does not carry over. Entities that fare alike share a line.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/buffer.h"
#include "proto/base/map.h"

typedef struct Loss {
  const char *subject; // such as an entity
  const char *field;   // or NULL
  const char *what;
  uint64_t group; // tells apart losses that have the same field and words
  bool is_played; // play has made it, so the files cannot bring it back
} Loss;

typedef struct LossLine {
  Loss first;
  uint32_t count;
  const char *first_played;
  uint32_t played_count;
  const char *hint; // or NULL
} LossLine;

// A zeroed one is empty.
typedef struct Losses {
  ARRAY(LossLine) lines;
  Map lines_by_key; // to 1 + the index
  uint32_t count;
  uint32_t played_count;
  Arena arena;
} Losses;

// The strings must outlive the list. True for the first played loss of a line, which may then be given a
// hint.
bool losses_add(Losses *losses, Loss loss);
// Says how to tell a renaming, on the line of that loss. Does nothing if `successor` is NULL.
void losses_hint(Losses *losses, Loss loss, const char *successor, const char *former_name);
void losses_list(const Losses *losses, bool only_played, Buffer *out);
void losses_free(Losses *losses);
