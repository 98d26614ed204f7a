#include "proto/model/color.h"

#include <strings.h>

#include "proto/base/memory.h"

static const struct {
  const char *name;
  Color color;
} NAMED[] = {
    {"black", {0x202020, 0}},
    {"red", {0xE5484D, 1}},
    {"green", {0x46A758, 2}},
    {"yellow", {0xF5D90A, 3}},
    {"blue", {0x3E8BFF, 4}},
    {"magenta", {0xD65FD6, 5}},
    {"cyan", {0x2AC3DE, 6}},
    {"white", {0xF0F0F0, 7}},
    {"gray", {0x8A8A8A, NO_PALETTE_COLOR}},
    {"grey", {0x8A8A8A, NO_PALETTE_COLOR}},
    {"orange", {0xFF8700, NO_PALETTE_COLOR}},
    {"brown", {0xAF5F00, NO_PALETTE_COLOR}},
    {"pink", {0xFF87AF, NO_PALETTE_COLOR}},
    {"purple", {0x875FD7, NO_PALETTE_COLOR}},
};

static bool parse_digits(const char *digits, Color *color) {
  size_t count = strspn(digits, "0123456789abcdefABCDEF");
  if (digits[count] || (count != 3 && count != 6))
    return false;
  uint32_t rgb = (uint32_t)strtoul(digits, NULL, 16);
  if (count == 3)
    rgb = ((rgb & 0xF00) << 8 | (rgb & 0xF0) << 4 | (rgb & 0xF)) * 0x11;
  *color = (Color){rgb, NO_PALETTE_COLOR};
  return true;
}

bool color_parse(const char *text, Color *color) {
  for (size_t i = 0; i < LENGTH_OF(NAMED); i++)
    if (strcasecmp(text, NAMED[i].name) == 0) {
      *color = NAMED[i].color;
      return true;
    }
  return text[0] == '#' && parse_digits(text + 1, color);
}
