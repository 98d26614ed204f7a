// The terminal, through curses. All text reaches it by canvas_text, which lets no control character by.
#pragma once
#include <curses.h>

#include "proto/base/buffer.h"

typedef struct ScreenRect {
  int x;
  int y;
  int width;
  int height;
} ScreenRect;

// Colours are a terminal's numbers plus one, so that a zeroed style is the terminal's own.
#define TERM_COLOR(color) ((color) + 1)
typedef struct Style {
  attr_t attributes;
  int foreground;
  int background;
} Style;

#define PLAIN ((Style){0})
#define FAINT ((Style){.attributes = A_DIM})
#define STRONG ((Style){.attributes = A_BOLD})

typedef struct TermCanvas {
  int colors; // how many may be used: 0 under NO_COLOR
  Buffer scratch;
} TermCanvas;

// From here until canvas_close, a crash or an exit gives the terminal back as it was.
void canvas_open(TermCanvas *canvas);
void canvas_close(TermCanvas *canvas);
void canvas_resize(void);

// Writes at the left of a box's first row, ending in "…" if it does not fit, and takes what it used off
// the box.
void canvas_text(TermCanvas *canvas, ScreenRect *row, Style style, const char *text);
void canvas_span(TermCanvas *canvas, ScreenRect *row, Style style, const char *text, size_t size);
// The same, at the right.
void canvas_text_right(TermCanvas *canvas, ScreenRect *row, Style style, const char *text);
// `character` is one column wide.
void canvas_fill(TermCanvas *canvas, ScreenRect box, Style style, const char *character);
// How many columns canvas_text would need.
int canvas_measure(TermCanvas *canvas, const char *text);
// The nearest to an entity's `color` that the terminal has, or 0.
int canvas_color(const TermCanvas *canvas, const char *color);

// These cut a part off a box and return it; there may be less than was asked for.
ScreenRect cut_top(ScreenRect *box, int height);
ScreenRect cut_bottom(ScreenRect *box, int height);
ScreenRect cut_left(ScreenRect *box, int width);
ScreenRect cut_right(ScreenRect *box, int width);
