// The pictures that a world may have.
#pragma once
#include <stddef.h>

// The media type of a PNG, JPEG, GIF, WebP or SVG file; NULL for anything else.
const char *image_type(const char *data, size_t size);
