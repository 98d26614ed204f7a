// Divides the screen: a header; the story, under the map if there is one, beside the side pane; what is
// being said; a replay's timeline; the command line; hints.
#include "client/term/screen/side_pane.h"
#include "client/term/screen/view.h"
#include "client/term/text/columns.h"

enum {
  LEAST_WIDTH_FOR_SIDE = 60,
  LEAST_SIDE_WIDTH = 26,
  MOST_SIDE_WIDTH = 42,
  LEAST_STORY_HEIGHT = 3,
  LEAST_HEIGHT_FOR_HINTS = 12,
};

static void add_role(Buffer *out, App *app) {
  const TroupeStatus *status = troupe_status(app->client);
  TroupeInfo self;
  bool has_self = troupe_info(app->client, status->self, &self);
  if (status->replay)
    buffer_add(out, " · replay");
  else if (status->role != TROUPE_PLAYER)
    buffer_format(out, " · %s",
                  status->role == TROUPE_HOST ? "host" : troupe_phrase(app->client, "spectator"));
  if (has_self)
    buffer_format(out, status->role == TROUPE_PLAYER ? " · %s" : " · through the eyes of %s", self.title);
  if (app->followed.size) {
    buffer_add(out, " · ");
    app_add_phrase(out, app, "following $what", app->followed.data);
  }
}

static void add_count(Buffer *out, const App *app, const char *english, int64_t count) {
  buffer_add(out, " ");
  app_add_count(out, app, english, count);
  buffer_add(out, " ·");
}

// Before joining there are no phrases, so there is only the circle.
static void add_connection(Buffer *out, const App *app) {
  static const char *const STATES[] = {
      [TROUPE_CONNECTING] = "",
      [TROUPE_ONLINE] = "connected",
      [TROUPE_RECONNECTING] = "reconnecting",
      [TROUPE_OFFLINE] = "disconnected",
  };
  const TroupeStatus *status = troupe_status(app->client);
  if (!status->replay && status->paused)
    add_count(out, app, "paused at tick $what", status->tick);
  if (!status->replay && status->speed != 1)
    buffer_format(out, " %g× ·", status->speed);
  if (status->role == TROUPE_PLAYER && status->unacknowledged > 1)
    add_count(out, app, "$what queued", status->unacknowledged - 1);
  buffer_format(out, " %s %s ", status->connection == TROUPE_ONLINE ? "●" : "○",
                troupe_phrase(app->client, STATES[status->connection]));
}

static void draw_header(ScreenView *view, ScreenRect row) {
  TermCanvas *canvas = &view->canvas;
  const TroupeStatus *status = troupe_status(view->app.client);
  Style bar = {.attributes = A_REVERSE,
               .foreground = status->connection == TROUPE_RECONNECTING ? TERM_COLOR(COLOR_YELLOW) : 0};
  canvas_fill(canvas, row, bar, " ");
  Buffer text = {0};
  add_connection(&text, &view->app);
  canvas_text_right(canvas, &row, bar, text.data);
  cut_left(&row, 1);
  TroupeInfo world = {.title = "Troupe"};
  troupe_info(view->app.client, TROUPE_WORLD, &world);
  canvas_text(canvas, &row, (Style){A_REVERSE | A_BOLD, bar.foreground, 0}, world.title);
  buffer_truncate(&text, 0);
  add_role(&text, &view->app);
  canvas_text(canvas, &row, bar, buffer_string(&text));
  buffer_free(&text);
}

static void draw_hints(ScreenView *view, ScreenRect row) {
  const CommandPrompt *prompt = &view->prompt;
  bool typing = prompt->editor.line.size;
  if (!typing && view->app.has_joined) {
    Buffer hints = {0};
    view_add_key_hints(&hints, view);
    canvas_text_right(&view->canvas, &row, FAINT, hints.data);
    buffer_free(&hints);
    cut_right(&row, 3);
  }
  if (typing || troupe_status(view->app.client)->role == TROUPE_PLAYER)
    prompt_draw_matches(prompt, &view->canvas, row);
}

static ScreenRect inset(ScreenRect box) {
  cut_left(&box, 1);
  cut_right(&box, 1);
  return box;
}

static int story_height_under_map(const ScreenView *view, int height) {
  int wanted = view->story.scrolled ? height : GREATER(height / 5, view->story.answer_rows);
  return GREATER(LESSER(wanted, height * 3 / 4), LEAST_STORY_HEIGHT);
}

// Returns the row of the rule under the map, or -1.
static int draw_main(ScreenView *view, ScreenRect box) {
  int32_t width;
  int32_t height;
  if (!troupe_map_size(view->app.client, &width, &height)) {
    story_pane_draw(&view->story, &view->canvas, inset(box));
    return -1;
  }
  // A small map leaves the rest to the story.
  int story_height = GREATER(story_height_under_map(view, box.height), box.height - height - 1);
  story_pane_draw(&view->story, &view->canvas, inset(cut_bottom(&box, story_height)));
  ScreenRect rule = cut_bottom(&box, 1);
  map_pane_draw(&view->map, &view->app, &view->canvas, inset(box));
  canvas_fill(&view->canvas, rule, FAINT, "─");
  cut_right(&rule, 1);
  map_pane_draw_key(&view->map, &view->canvas, &rule);
  return rule.height ? rule.y : -1;
}

// As wide as the screen, so that links can be copied from it.
static void draw_invitation(ScreenView *view, ScreenRect *box) {
  Buffer text = {0};
  app_add_invitation(&text, &view->app, view->invitation);
  for (const char *rest = buffer_string(&text); *rest; rest += *rest == '\n') {
    size_t size = LESSER(strcspn(rest, "\n"), columns_wrap(rest, inset(*box).width));
    ScreenRect row = inset(cut_top(box, 1));
    canvas_span(&view->canvas, &row, FAINT, rest, size);
    rest = columns_next_row(rest, size);
  }
  ScreenRect rule = cut_top(box, 1);
  canvas_fill(&view->canvas, rule, FAINT, "─");
  cut_right(&rule, 1);
  buffer_truncate(&text, 0);
  buffer_format(&text, " %s ", troupe_phrase(view->app.client, "/invite shows this again"));
  canvas_text_right(&view->canvas, &rule, FAINT, text.data);
  buffer_free(&text);
}

static void draw_body(ScreenView *view, ScreenRect box) {
  TermCanvas *canvas = &view->canvas;
  ScreenRect rule = cut_bottom(&box, 1);
  canvas_fill(canvas, rule, FAINT, "─");
  int side_width = GREATER(LESSER(box.width / 3, MOST_SIDE_WIDTH), LEAST_SIDE_WIDTH);
  ScreenRect side = cut_right(&box, box.width >= LEAST_WIDTH_FOR_SIDE ? side_width : 0);
  ScreenRect divider = cut_right(&box, side.width > 0);
  int map_rule = draw_main(view, box);
  canvas_fill(canvas, divider, FAINT, "│");
  canvas_fill(canvas, (ScreenRect){divider.x, rule.y, divider.width, rule.height}, FAINT, "┴");
  canvas_fill(canvas, (ScreenRect){divider.x, map_rule, divider.width, map_rule >= 0}, FAINT, "┤");
  cut_left(&rule, 1);
  const char *const more[] = {" ", troupe_phrase(view->app.client, "more below: PgDn"), " "};
  for (size_t i = 0; view->story.scrolled && i < LENGTH_OF(more); i++)
    canvas_text(canvas, &rule, STRONG, more[i]);
  if (!side.width)
    return;
  Panel panel = panel_build(&view->app, view->map.area);
  side_pane_draw(&panel, canvas, inset(side));
  panel_free(&panel);
}

void view_draw(ScreenView *view) {
  TermCanvas *canvas = &view->canvas;
  const TroupeStatus *status = troupe_status(view->app.client);
  erase();
  ScreenRect box = {0, 0, COLS, LINES};
  draw_hints(view, inset(cut_bottom(&box, LINES >= LEAST_HEIGHT_FOR_HINTS)));
  ScreenRect prompt = inset(cut_bottom(&box, 1));
  draw_header(view, cut_top(&box, 1));
  if (status->replay)
    timeline_draw(&view->timeline, status, canvas, inset(cut_bottom(&box, 1)));
  // Some rows are kept for it, so that the panes above do not jump at every line.
  int kept = LESSER(box.height / 8, app_has_map(&view->app) && box.height < 30 ? 1 : 2);
  int talk_height = GREATER(talk_pane_rows(&view->talk, inset(box).width), kept);
  talk_pane_draw(&view->talk, canvas, inset(cut_bottom(&box, LESSER(talk_height, box.height / 2))));
  if (view->inviting && view->app.has_joined && box.height >= LEAST_HEIGHT_FOR_HINTS)
    draw_invitation(view, &box);
  draw_body(view, box);
  prompt_draw(&view->prompt, canvas, prompt);
  refresh();
}
