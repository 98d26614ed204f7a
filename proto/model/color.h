// The colours that an entity's `color` may name.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { NO_PALETTE_COLOR = -1 };

typedef struct Color {
  uint32_t rgb;
  int palette; // its number among a terminal's eight colours, or NO_PALETTE_COLOR
} Color;

// Reads a common name such as "red" in any letter case, "#rgb" or "#rrggbb".
bool color_parse(const char *text, Color *color);
