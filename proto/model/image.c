#include "proto/model/image.h"

#include "proto/base/memory.h"

static bool has_at(const char *data, size_t size, size_t offset, const char *mark) {
  return size >= offset + strlen(mark) && memcmp(data + offset, mark, strlen(mark)) == 0;
}

static bool is_svg(const char *data, size_t size) {
  size_t start = has_at(data, size, 0, "\xEF\xBB\xBF") ? 3 : 0;
  while (start < size && strchr(" \t\r\n", data[start]))
    start++;
  return has_at(data, size, start, "<") && memmem(data, size, "<svg", 4);
}

const char *image_type(const char *data, size_t size) {
  static const struct {
    size_t offset;
    const char *mark;
    const char *type;
  } TYPES[] = {{0, "\x89PNG", "image/png"},
               {0, "\xFF\xD8\xFF", "image/jpeg"},
               {0, "GIF8", "image/gif"},
               {8, "WEBP", "image/webp"}};
  for (size_t i = 0; i < LENGTH_OF(TYPES); i++)
    if (has_at(data, size, TYPES[i].offset, TYPES[i].mark))
      return TYPES[i].type;
  return is_svg(data, size) ? "image/svg+xml" : NULL;
}
