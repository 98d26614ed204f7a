#include "client/term/screen/side_pane.h"

#include <stdio.h>

#include "client/term/screen/map_pane.h"
#include "client/term/text/columns.h"
#include "proto/base/unicode.h"

enum { INDENT = 1, NUMBER_WIDTH = 4, MAX_WRAPPED_ROWS = 4 };

static void draw_bar(TermCanvas *canvas, ScreenRect box, double fill) {
  int halves = (int)(fill * 2 * box.width + 0.5);
  halves = fill > 0 ? GREATER(halves, 1) : 0;
  Style full = {.foreground = TERM_COLOR(COLOR_CYAN)};
  canvas_fill(canvas, cut_left(&box, halves / 2), full, "█");
  canvas_fill(canvas, cut_left(&box, halves % 2), full, "▌");
  canvas_fill(canvas, box, FAINT, "·");
}

static void draw_gauge(const PanelRow *row, TermCanvas *canvas, ScreenRect line) {
  ScreenRect label = cut_left(&line, line.width * 4 / 9);
  cut_left(&line, 1);
  ScreenRect number = cut_right(&line, GREATER(NUMBER_WIDTH, canvas_measure(canvas, row->value) + 1));
  canvas_text(canvas, &label, PLAIN, row->label);
  canvas_text_right(canvas, &number, PLAIN, row->value);
  draw_bar(canvas, line, row->fill);
}

static int glyph_width(const PanelRow *row) {
  return *row->glyph ? TILE_COLUMNS : 0;
}

static bool fits_one_line(const PanelRow *row, TermCanvas *canvas, int width) {
  return row->has_bar || !*row->value ||
         glyph_width(row) + canvas_measure(canvas, row->label) + 1 + canvas_measure(canvas, row->value) <=
             width;
}

// A value that does not fit beside its label goes under it. Returns the rows used; a box of no height
// only counts them.
static int draw_wrapped(const char *value, TermCanvas *canvas, ScreenRect box) {
  Buffer text = {0};
  unicode_printable(&text, value);
  cut_left(&box, INDENT);
  int rows = 0;
  for (const char *rest = buffer_string(&text); *rest && rows < MAX_WRAPPED_ROWS; rows++) {
    size_t size = columns_wrap(rest, box.width);
    const char *comma = rest[size] ? memrchr(rest, ',', size) : NULL;
    size = comma ? (size_t)(comma - rest) + 1 : size;
    ScreenRect line = cut_top(&box, 1);
    bool is_last = !box.height || rows == MAX_WRAPPED_ROWS - 1;
    canvas_span(canvas, &line, FAINT, rest, is_last ? strlen(rest) : size);
    rest = columns_next_row(rest, size);
  }
  buffer_free(&text);
  return rows;
}

static int draw_row(const PanelRow *row, TermCanvas *canvas, ScreenRect box) {
  bool one_line = fits_one_line(row, canvas, box.width);
  ScreenRect line = cut_top(&box, 1);
  if (row->has_bar) {
    draw_gauge(row, canvas, line);
    return 1;
  }
  Style own = {.foreground = canvas_color(canvas, row->color)};
  draw_glyph(canvas, cut_left(&line, glyph_width(row)), own, row->glyph);
  canvas_text(canvas, &line, *row->glyph ? PLAIN : own, row->label);
  cut_left(&line, 1);
  if (one_line || !box.height)
    canvas_text_right(canvas, &line, FAINT, row->value);
  return one_line ? 1 : 1 + draw_wrapped(row->value, canvas, box);
}

static int height_of(const Section *section, TermCanvas *canvas, int width) {
  int height = 1 + (section->omitted > 0);
  EACH(row, section->rows)
    height += draw_row(row, canvas, (ScreenRect){.width = width - INDENT});
  return height;
}

static void draw_section(const Section *section, TermCanvas *canvas, ScreenRect box) {
  ScreenRect heading = cut_top(&box, 1);
  cut_left(&box, INDENT);
  uint32_t drawn = 0;
  for (; drawn < section->rows.count && box.height; drawn++)
    cut_top(&box, draw_row(&section->rows.items[drawn], canvas, box));
  Buffer text = {0};
  uint32_t left_out = section->rows.count - drawn + section->omitted;
  if (left_out)
    buffer_format(&text, " +%u", left_out);
  canvas_text_right(canvas, &heading, FAINT, buffer_string(&text));
  buffer_truncate(&text, 0);
  unicode_printable(&text, section->heading);
  capitalize(&text);
  canvas_text(canvas, &heading, STRONG, buffer_string(&text));
  buffer_free(&text);
}

// Each section gets its heading and a row, in order, and then one more row in turn while there are any.
void side_pane_draw(const Panel *panel, TermCanvas *canvas, ScreenRect box) {
  uint32_t count = LESSER(panel->sections.count, (uint32_t)box.height / 2);
  int *wanted = NEW_ARRAY(int, count + 1);
  int *given = NEW_ARRAY(int, count + 1);
  for (uint32_t i = 0; i < count; i++)
    wanted[i] = height_of(&panel->sections.items[i], canvas, box.width);
  int spare = box.height;
  for (int round = 0; round < box.height; round++)
    for (uint32_t i = 0; i < count && spare; i++)
      if (given[i] < wanted[i]) {
        given[i]++;
        spare--;
      }
  bool has_gaps = spare >= (int)count - 1;
  for (uint32_t i = 0; i < count; i++) {
    draw_section(&panel->sections.items[i], canvas, cut_top(&box, given[i]));
    cut_top(&box, has_gaps);
  }
  free(given);
  free(wanted);
}
