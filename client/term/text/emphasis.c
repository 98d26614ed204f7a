#include "client/term/text/emphasis.h"

static Emphasis emphasis_named(const char *name) {
  if (strcmp(name, "b") == 0 || strcmp(name, "bold") == 0)
    return EMPHASIS_BOLD;
  return strcmp(name, "i") == 0 || strcmp(name, "italic") == 0 ? EMPHASIS_ITALIC : 0;
}

const Emphasis *emphasis_of(Arena *arena, const TroupeEvent *event, const char *path, const char *text) {
  size_t size = strlen(text);
  Emphasis *marks = NULL;
  TroupeMarkup markup;
  for (size_t i = 0; troupe_event_markup(event, path, i, &markup); i++) {
    marks = marks ? marks : ARENA_ARRAY(arena, Emphasis, size + 1);
    for (size_t at = markup.start; at < markup.end; at++)
      marks[at] |= emphasis_named(markup.name);
  }
  for (size_t at = 0, characters = 0; marks && at < size; at++)
    if ((text[at] & 0xC0) != 0x80)
      marks[characters++] = marks[at];
  return marks;
}
