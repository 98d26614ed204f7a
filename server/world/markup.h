// Yarn's markup, such as `[wave size=2]hello[/wave]`. It is read once a text is filled in.
#pragma once
#include "proto/model/event.h"

// The loader puts the first in place of the colon after a speaker's name, and the second on both sides of a
// value that is filled in for a property.
#define MARKUP_SPEAKER "\x1F"
#define MARKUP_VALUE "\x1E"

enum { MAX_MARKUP_TAGS = 256 };

typedef struct Marked {
  const char *name; // of the speaker, or NULL
  const char *text;
  Detail markup;       // a list of {name, range, properties}
  const char *problem; // with the first tag that was left as text, or NULL
} Marked;

// The result may point into the source. `language` is a tag such as "de", for `[plural]` and `[ordinal]`.
Marked markup_read(Arena *arena, const char *source, const char *language);
// The opening tags as they are written: a map from their names to maps of their properties.
Detail markup_tags(Arena *arena, const char *source);
// Sets `out` to what a speaker's name has in common with the entity's: `Old Tom` with `old_tom`.
void speaker_key(Buffer *out, const char *name);
