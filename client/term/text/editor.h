// The command line: a text, a cursor and the lines entered before.
#pragma once
#include <wchar.h>

#include "proto/base/array.h"
#include "proto/base/buffer.h"

typedef struct Editor {
  Buffer line;
  size_t cursor; // in bytes
  ARRAY(char *) history;
  uint32_t recalled; // how far back in the history the line is from; 0 for a new one
  Buffer draft;      // the new line, while an old one is shown
} Editor;

typedef enum CursorMotion {
  MOTION_LEFT,
  MOTION_RIGHT,
  MOTION_WORD_LEFT,
  MOTION_WORD_RIGHT,
  MOTION_START,
  MOTION_END,
} CursorMotion;

// Ignores control characters, and whatever would make the line longer than a command may be.
void editor_type(Editor *editor, wchar_t character);
void editor_move(Editor *editor, CursorMotion motion);
// Erases from the cursor to where the motion leads.
void editor_erase(Editor *editor, CursorMotion motion);
void editor_replace(Editor *editor, const char *text);
void editor_recall_older(Editor *editor);
void editor_recall_newer(Editor *editor);
// Moves the line to the history and returns it, without the spaces around it; NULL if it was blank.
const char *editor_enter(Editor *editor);
void editor_free(Editor *editor);
