// Lines from a descriptor, for a loop that must not block.
#pragma once
#include "proto/base/buffer.h"

typedef struct LineReader {
  int descriptor;
  bool ended;
  bool after_return;
  Buffer text;
  size_t taken;
  size_t unfinished; // the size so far of the last line
} LineReader;

// Reads once; call it when the descriptor is ready. A line is cut off at 64 KiB.
void line_reader_fill(LineReader *reader);
// The next line, without a byte order mark or the space around it; NULL if there is
// none yet. Valid until the next call.
const char *line_reader_next(LineReader *reader);
void line_reader_free(LineReader *reader);
