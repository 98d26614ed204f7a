// XLIFF 1.2, the file that translators' tools take: a list of units, each with a source and a target.
#pragma once
#include "proto/base/buffer.h"
#include "server/load/node.h"

typedef struct XliffNote {
  const char *from; // or NULL
  const char *text;
} XliffNote;

typedef struct XliffUnit {
  const char *id; // these four are never NULL
  const char *source;
  const char *target;
  const char *state;
  const char *previous_source; // that the target was written for, if that is known and was another
  bool approved;
  Place place;                 // as read, of the target; as written, of the source in the world
  LIST(const XliffNote) notes; // by translators
  // These are only written.
  const char *guidance; // a note to translators, or NULL
  bool is_closed;       // it is not to be translated
} XliffUnit;

typedef struct Xliff {
  const char *path;
  const char *original; // these three are "" where the file does not say
  const char *source_language;
  const char *target_language;
  ARRAY(XliffUnit) units;
} Xliff;

// False if it cannot be read, having reported why.
bool xliff_read(Loader *loader, const char *path, const char *data, size_t size, Xliff *out);
bool xliff_awaits_review(const XliffUnit *unit);
// Its `original`, without reading further or reporting anything; "" if there is none.
const char *xliff_original(Loader *loader, const char *data, size_t size);
void xliff_write(Buffer *out, const Xliff *xliff);
// The text as XML can hold it: most control characters become U+FFFD.
const char *xliff_text(Arena *arena, const char *text);
