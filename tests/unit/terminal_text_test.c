#include <unistd.h>

#include "client/term/text/columns.h"
#include "client/term/text/completion.h"
#include "client/term/text/editor.h"
#include "client/term/text/line_reader.h"
#include "proto/base/unicode.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static void type(Editor *editor, const wchar_t *text) {
  for (; *text; text++)
    editor_type(editor, *text);
}

static void measures_wide_and_combining_characters(void **unused) {
  (void)unused;
  const char *text = "e\u0301日x";
  assert_int_equal(columns_of(text, strlen(text)), 4);
  assert_int_equal(columns_fit(text, 1), strlen("e\u0301"));
  assert_int_equal(columns_fit(text, 2), strlen("e\u0301"));
  assert_int_equal(columns_fit(text, 3), strlen("e\u0301日"));
}

static void wraps_at_spaces_and_within_long_words(void **unused) {
  (void)unused;
  assert_int_equal(columns_wrap("one two three", 9), strlen("one two"));
  assert_int_equal(columns_wrap("one two three", 7), strlen("one two"));
  assert_int_equal(columns_wrap("  indivisible", 6), 6);
  assert_int_equal(columns_wrap("日本語", 5), strlen("日本"));
  assert_int_equal(columns_wrap("日本語", 1), strlen("日"));
}

static void add_without_spaces(Buffer *out, const char *text, size_t size) {
  for (size_t i = 0; i < size; i++)
    buffer_append(out, text + i, text[i] != ' ');
}

static void wrapping_loses_nothing_and_never_overflows(void **unused) {
  (void)unused;
  static const char *const PIECES[] = {" ", " ", "a", "word", "日", "e\u0301", "😀", "ß,"};
  Random random = {1};
  for (int round = 0; round < 2000; round++) {
    Buffer text = {0};
    Buffer expected = {0};
    Buffer wrapped = {0};
    for (int32_t count = random_below(&random, 40); count--;)
      buffer_add(&text, PIECES[random_below(&random, LENGTH_OF(PIECES))]);
    add_without_spaces(&expected, text.data, text.size);
    int width = 2 + random_below(&random, 20);
    for (const char *rest = buffer_string(&text); *rest;) {
      size_t size = columns_wrap(rest, width);
      assert_in_range(columns_of(rest, size), 1, width);
      assert_true(unicode_valid(rest, size));
      assert_int_not_equal(strncmp(rest, "\u0301", 2), 0);
      add_without_spaces(&wrapped, rest, size);
      rest = columns_next_row(rest, size);
    }
    assert_string_equal(buffer_string(&wrapped), buffer_string(&expected));
    buffer_free(&text);
    buffer_free(&expected);
    buffer_free(&wrapped);
  }
}

static void edits_by_whole_characters_and_words(void **unused) {
  (void)unused;
  Editor editor = {0};
  type(&editor, L"go to cafe\u0301 日本");
  editor_erase(&editor, MOTION_WORD_LEFT);
  editor_move(&editor, MOTION_LEFT);
  editor_erase(&editor, MOTION_LEFT);
  type(&editor, L"\x1b\x07\x9b\x202e!");
  assert_string_equal(editor.line.data, "go to caf! ");
  editor_move(&editor, MOTION_START);
  editor_move(&editor, MOTION_WORD_RIGHT);
  editor_erase(&editor, MOTION_WORD_RIGHT);
  assert_string_equal(editor_enter(&editor), "go caf!");
  assert_null(editor_enter(&editor));
  editor_free(&editor);
}

static void history_keeps_the_unfinished_line(void **unused) {
  (void)unused;
  Editor editor = {0};
  for (const wchar_t *const *line = (const wchar_t *[]){L"one", L"two", L"two", NULL}; *line; line++) {
    type(&editor, *line);
    editor_enter(&editor);
  }
  type(&editor, L"thr");
  for (int i = 0; i < 2; i++)
    editor_recall_older(&editor);
  assert_string_equal(editor.line.data, "one");
  editor_recall_older(&editor);
  assert_string_equal(editor.line.data, "one");
  for (int i = 0; i < 3; i++)
    editor_recall_newer(&editor);
  assert_string_equal(editor.line.data, "thr");
  editor_free(&editor);
}

static void assert_completes(const char *typed, uint32_t count, const char *shared_start) {
  static const char *const POSSIBLE[] = {"go to the security desk", "go to the lobby", "Öffne Tür", "Ölen",
                                         "look"};
  Phrases commands = {0};
  Phrases matches = {0};
  Buffer shared = {0};
  for (size_t i = 0; i < LENGTH_OF(POSSIBLE); i++)
    phrases_add(&commands, POSSIBLE[i]);
  completion_find(&commands, typed, &matches);
  completion_shared_start(&matches, &shared);
  assert_int_equal(matches.all.count, count);
  assert_string_equal(buffer_string(&shared), shared_start);
  buffer_free(&shared);
  phrases_free(&matches);
  phrases_free(&commands);
}

static void completes_by_start_and_then_by_words(void **unused) {
  (void)unused;
  assert_completes("g", 2, "go to the ");
  assert_completes("GO sec", 1, "go to the security desk");
  assert_completes("lo", 1, "look");
  assert_completes("lob", 1, "go to the lobby");
  assert_completes("ö", 2, "Ö");
  assert_completes("desk go", 0, "");
}

static void reads_lines_however_they_were_saved(void **unused) {
  (void)unused;
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  const char text[] = "\uFEFFlook \r\n\r\n\t go\rsay a\0z\nlast";
  LineReader reader = {.descriptor = ends[0]};
  Buffer lines = {0};
  for (size_t at = 0; !reader.ended; at++) {
    assert_true(at < sizeof text - 1 ? write(ends[1], text + at, 1) == 1 : close(ends[1]) == 0);
    line_reader_fill(&reader);
    for (const char *line; (line = line_reader_next(&reader));)
      buffer_format(&lines, "[%s]", line);
  }
  assert_string_equal(lines.data, "[look][][go][say a\xFFz][last]");
  buffer_free(&lines);
  line_reader_free(&reader);
  close(ends[0]);
}

int main(void) {
  columns_use_utf8();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(measures_wide_and_combining_characters),
      cmocka_unit_test(wraps_at_spaces_and_within_long_words),
      cmocka_unit_test(wrapping_loses_nothing_and_never_overflows),
      cmocka_unit_test(edits_by_whole_characters_and_words),
      cmocka_unit_test(history_keeps_the_unfinished_line),
      cmocka_unit_test(completes_by_start_and_then_by_words),
      cmocka_unit_test(reads_lines_however_they_were_saved),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
