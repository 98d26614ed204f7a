// Bold and italic, from the markup of a line or a choice.
#pragma once
#include <troupe/client.h>

#include "proto/base/arena.h"

// A text has one for each character, and so keeps them when it is made printable.
typedef uint8_t Emphasis;
enum { EMPHASIS_BOLD = 1, EMPHASIS_ITALIC = 2 };

// For the `text` under this path of the event. NULL if it has no markup.
const Emphasis *emphasis_of(Arena *arena, const TroupeEvent *event, const char *path, const char *text);
