#include "client/term/text/editor.h"

#include <utf8proc.h>

#include "client/term/text/columns.h"
#include "proto/base/unicode.h"

// A line may be longer than a server takes, so that one that is cut here is refused there.
enum { MAX_LINE_BYTES = 4000, MAX_HISTORY = 1000 };

static void splice(Editor *editor, size_t from, size_t to, const char *text) {
  Buffer line = {0};
  buffer_append(&line, editor->line.data, from);
  buffer_add(&line, text);
  editor->cursor = line.size;
  buffer_add(&line, buffer_string(&editor->line) + to);
  buffer_free(&editor->line);
  editor->line = line;
}

void editor_type(Editor *editor, wchar_t character) {
  char typed[5] = {0};
  utf8proc_encode_char((utf8proc_int32_t)character, (utf8proc_uint8_t *)typed);
  Buffer printable = {0};
  unicode_printable(&printable, typed);
  if (strcmp(buffer_string(&printable), typed) == 0 && editor->line.size + printable.size <= MAX_LINE_BYTES)
    splice(editor, editor->cursor, editor->cursor, typed);
  buffer_free(&printable);
}

static size_t destination(const Editor *editor, CursorMotion motion) {
  const char *line = buffer_string(&editor->line);
  size_t at = editor->cursor;
  switch (motion) {
  case MOTION_LEFT:
    return character_before(line, at);
  case MOTION_RIGHT:
    return at + character_size(line + at);
  case MOTION_WORD_LEFT:
    while (at && line[at - 1] == ' ')
      at--;
    while (at && line[at - 1] != ' ')
      at--;
    return at;
  case MOTION_WORD_RIGHT:
    at += strspn(line + at, " ");
    return at + strcspn(line + at, " ");
  case MOTION_START:
    return 0;
  default:
    return editor->line.size;
  }
}

void editor_move(Editor *editor, CursorMotion motion) {
  editor->cursor = destination(editor, motion);
}

void editor_erase(Editor *editor, CursorMotion motion) {
  size_t other = destination(editor, motion);
  splice(editor, LESSER(editor->cursor, other), GREATER(editor->cursor, other), "");
}

void editor_replace(Editor *editor, const char *text) {
  splice(editor, 0, editor->line.size, text);
}

static void show_recalled(Editor *editor) {
  editor_replace(editor, editor->recalled ? editor->history.items[editor->history.count - editor->recalled]
                                          : buffer_string(&editor->draft));
}

void editor_recall_older(Editor *editor) {
  if (editor->recalled == editor->history.count)
    return;
  if (!editor->recalled) {
    buffer_truncate(&editor->draft, 0);
    buffer_add(&editor->draft, buffer_string(&editor->line));
  }
  editor->recalled++;
  show_recalled(editor);
}

void editor_recall_newer(Editor *editor) {
  if (!editor->recalled)
    return;
  editor->recalled--;
  show_recalled(editor);
}

static void remember(Editor *editor, const char *line) {
  if (editor->history.count && strcmp(ARRAY_LAST(editor->history), line) == 0)
    return;
  if (editor->history.count == MAX_HISTORY) {
    free(editor->history.items[0]);
    ARRAY_REMOVE(editor->history, 0);
  }
  ARRAY_PUSH(editor->history, string_copy(line));
}

const char *editor_enter(Editor *editor) {
  while (editor->line.size && editor->line.data[editor->line.size - 1] == ' ')
    buffer_truncate(&editor->line, editor->line.size - 1);
  bool blank = editor->line.size == 0;
  if (!blank)
    remember(editor, editor->line.data + strspn(editor->line.data, " "));
  editor->recalled = 0;
  editor_replace(editor, "");
  return blank ? NULL : ARRAY_LAST(editor->history);
}

void editor_free(Editor *editor) {
  EACH(line, editor->history)
    free(*line);
  ARRAY_FREE(editor->history);
  buffer_free(&editor->line);
  buffer_free(&editor->draft);
}
