// UTF-8 text as people read and type it.
#pragma once
#include "proto/base/buffer.h"

bool unicode_valid(const char *text, size_t size);
size_t unicode_length(const char *text);
// Appends the text with U+FFFD for each bad byte and each character that could steer a terminal.
// Line breaks and tabs become spaces.
void unicode_printable(Buffer *out, const char *text);
// Appends the text in capitals.
void unicode_upper(Buffer *out, const char *text);
// Appends the text in a form that is the same whatever its letter case or normal form.
void unicode_fold(Buffer *out, const char *text);
