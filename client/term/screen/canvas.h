// The terminal, through curses. All text reaches it by canvas_text, which lets no control character by.
#pragma once
#include <curses.h>

#include "proto/base/buffer.h"

typedef struct Box {
  int x;
  int y;
  int width;
  int height;
} Box;

// Colours are a terminal's numbers plus one, so that a zeroed style is the terminal's own.
#define INK(color) ((color) + 1)
typedef struct Style {
  attr_t attributes;
  int ink;
  int paper;
} Style;

#define PLAIN ((Style){0})
#define FAINT ((Style){.attributes = A_DIM})
#define STRONG ((Style){.attributes = A_BOLD})

typedef struct Canvas {
  int colors; // how many may be used: 0 under NO_COLOR
  Buffer scratch;
} Canvas;

// From here until canvas_close, a crash or an exit gives the terminal back as it was.
void canvas_open(Canvas *canvas);
void canvas_close(Canvas *canvas);
void canvas_resize(void);

// Writes at the left of a box's first row, ending in "…" if it does not fit, and takes what it used off
// the box.
void canvas_text(Canvas *canvas, Box *row, Style style, const char *text);
void canvas_span(Canvas *canvas, Box *row, Style style, const char *text, size_t size);
// The same, at the right.
void canvas_text_right(Canvas *canvas, Box *row, Style style, const char *text);
// `character` is one column wide.
void canvas_fill(Canvas *canvas, Box box, Style style, const char *character);
// How many columns canvas_text would need.
int canvas_measure(Canvas *canvas, const char *text);
// The nearest to an entity's `color` that the terminal has, or 0.
int canvas_ink(const Canvas *canvas, const char *color);

// These cut a part off a box and return it; there may be less than was asked for.
Box cut_top(Box *box, int height);
Box cut_bottom(Box *box, int height);
Box cut_left(Box *box, int width);
Box cut_right(Box *box, int width);
