// Text as a terminal lays it out: in columns, by whole characters with their accents. All of it has been
// through unicode_printable.
#pragma once
#include "proto/base/buffer.h"

// Makes the C library measure and write UTF-8, whatever the user's locale.
void columns_use_utf8(void);

// The size in bytes of the first character as a reader sees it, marks and joined parts included.
size_t character_size(const char *text);
// Where the character before `offset` starts.
size_t character_before(const char *text, size_t offset);
int columns_of(const char *text, size_t size);
// How many bytes fit in that many columns.
size_t columns_fit(const char *text, int columns);
// How many bytes go on the first row, breaking at a space if there is one. At least one character.
size_t columns_wrap(const char *text, int columns);
// What follows a row of that size.
const char *columns_next_row(const char *text, size_t size);
// Gives the text a capital first letter.
void capitalize(Buffer *text);
