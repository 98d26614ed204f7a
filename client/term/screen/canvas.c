#include "client/term/screen/canvas.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/term/text/columns.h"
#include "proto/base/unicode.h"
#include "proto/model/color.h"

enum { ESCAPE_DELAY_MS = 50 };

static void give_terminal_back(void) {
  if (stdscr && !isendwin())
    endwin();
}

// This is not async-signal-safe, but the process is crashing anyway, and the user's shell should be left
// usable.
static void on_crash(int signal_number) {
  give_terminal_back(); // NOLINT(bugprone-signal-handler)
  raise(signal_number);
}

void canvas_open(TermCanvas *canvas) {
  static const int CRASHES[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT,
                                SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};
  for (size_t i = 0; i < LENGTH_OF(CRASHES); i++)
    sigaction(CRASHES[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND}, NULL);
  atexit(give_terminal_back);
  columns_use_utf8();
  initscr();
  cbreak();
  noecho();
  nonl();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(ESCAPE_DELAY_MS);
  const char *no_color = getenv("NO_COLOR");
  if (!(no_color && *no_color) && has_colors() && start_color() == OK && use_default_colors() == OK)
    canvas->colors = COLORS > 256 ? 8 : COLORS; // past 256, numbers are not those of the usual palette
}

void canvas_close(TermCanvas *canvas) {
  give_terminal_back();
  buffer_free(&canvas->scratch);
}

void canvas_resize(void) {
  struct winsize size;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
    resizeterm(size.ws_row, size.ws_col);
  clearok(curscr, true);
}

static void use_style(const TermCanvas *canvas, Style style) {
  style.foreground = style.foreground > canvas->colors ? 0 : style.foreground;
  int pair = canvas->colors && (style.foreground || style.background)
                 ? alloc_pair(style.foreground - 1, style.background - 1)
                 : 0;
  pair = GREATER(pair, 0);
  attr_set(style.attributes, 0, &pair);
}

static const char *printable(TermCanvas *canvas, const char *text) {
  buffer_truncate(&canvas->scratch, 0);
  unicode_printable(&canvas->scratch, text);
  return buffer_string(&canvas->scratch);
}

int canvas_measure(TermCanvas *canvas, const char *text) {
  text = printable(canvas, text);
  return columns_of(text, canvas->scratch.size);
}

void canvas_text(TermCanvas *canvas, ScreenRect *row, Style style, const char *text) {
  if (row->width <= 0 || row->height <= 0)
    return;
  int columns = canvas_measure(canvas, text);
  Buffer *shown = &canvas->scratch;
  if (columns > row->width) {
    buffer_truncate(shown, columns_fit(shown->data, row->width - 1));
    buffer_add(shown, "…");
    columns = columns_of(shown->data, shown->size);
  }
  use_style(canvas, style);
  mvaddstr(row->y, row->x, buffer_string(shown));
  cut_left(row, columns);
}

void canvas_span(TermCanvas *canvas, ScreenRect *row, Style style, const char *text, size_t size) {
  Buffer span = {0};
  buffer_append(&span, text, size);
  canvas_text(canvas, row, style, span.data);
  buffer_free(&span);
}

void canvas_text_right(TermCanvas *canvas, ScreenRect *row, Style style, const char *text) {
  ScreenRect right = cut_right(row, canvas_measure(canvas, text));
  canvas_text(canvas, &right, style, text);
}

void canvas_fill(TermCanvas *canvas, ScreenRect box, Style style, const char *character) {
  use_style(canvas, style);
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      mvaddstr(y, x, character);
}

// The 256 colours hold a cube of six levels each of red, green and blue, from number 16 on.
static int cube_level(uint32_t channel) {
  int value = (int)(channel & 0xFF);
  return value < 48 ? 0 : GREATER((value - 35) / 40, 1);
}

int canvas_color(const TermCanvas *canvas, const char *color) {
  Color parsed;
  if (!canvas->colors || !color_parse(color, &parsed))
    return 0;
  int red = cube_level(parsed.rgb >> 16);
  int green = cube_level(parsed.rgb >> 8);
  int blue = cube_level(parsed.rgb);
  // The palette's black and white are invisible on one kind of background each, and its blue is too dark.
  if (parsed.palette == COLOR_BLACK || parsed.palette == COLOR_WHITE)
    return 0;
  if (parsed.palette != NO_PALETTE_COLOR && (parsed.palette != COLOR_BLUE || canvas->colors < 256))
    return TERM_COLOR(parsed.palette);
  if (canvas->colors >= 256)
    return TERM_COLOR(16 + 36 * red + 6 * green + blue);
  int nearest = (red > 1 ? COLOR_RED : 0) | (green > 1 ? COLOR_GREEN : 0) | (blue > 1 ? COLOR_BLUE : 0);
  return nearest == COLOR_BLACK || nearest == COLOR_WHITE ? 0 : TERM_COLOR(nearest);
}

static int within(int wanted, int most) {
  return GREATER(LESSER(wanted, most), 0);
}

ScreenRect cut_top(ScreenRect *box, int height) {
  ScreenRect part = {box->x, box->y, box->width, within(height, box->height)};
  box->y += part.height;
  box->height -= part.height;
  return part;
}

ScreenRect cut_bottom(ScreenRect *box, int height) {
  height = within(height, box->height);
  box->height -= height;
  return (ScreenRect){box->x, box->y + box->height, box->width, height};
}

ScreenRect cut_left(ScreenRect *box, int width) {
  ScreenRect part = {box->x, box->y, within(width, box->width), box->height};
  box->x += part.width;
  box->width -= part.width;
  return part;
}

ScreenRect cut_right(ScreenRect *box, int width) {
  width = within(width, box->width);
  box->width -= width;
  return (ScreenRect){box->x + box->width, box->y, width, box->height};
}
