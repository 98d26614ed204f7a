#include "client/term/screen/screen.h"

#include <unistd.h>

#include "client/lib/clock.h"
#include "client/term/narrator.h"
#include "client/term/screen/view.h"
// Last, since it makes macros of such words as `lines` and `columns`.
#include <term.h>

enum { FRAME_MS = 33, REPLAY_CLOCK_MS = 200 };

bool screen_is_possible(void) {
  int problem;
  if (setupterm(NULL, STDOUT_FILENO, &problem) != OK)
    return false;
  bool moves_cursor = cursor_address != NULL;
  del_curterm(cur_term);
  return moves_cursor;
}

static void show(App *app, LineKind line_kind, const char *speaker, const char *text,
                 const Emphasis *emphasis) {
  ScreenView *view = (ScreenView *)app;
  story_pane_add(&view->story,
                 passage_new(line_kind, troupe_status(app->client)->tick, speaker, text, emphasis));
  view->changed = true;
}

static void advance_time(ScreenView *view) {
  const TroupeStatus *status = troupe_status(view->app.client);
  int64_t now = clock_ms();
  double ticks = timeline_advance(&view->timeline, status, now - view->advanced_at);
  view->advanced_at = now;
  view->changed |= talk_pane_advance(&view->talk, ticks, status->tick) || (status->replay && ticks > 0);
}

static void on_event(App *app, const TroupeEvent *event) {
  ScreenView *view = (ScreenView *)app;
  const TroupeStatus *status = troupe_status(app->client);
  if (event->type == TROUPE_STATUS) // the speed may have changed
    view->advanced_at = clock_ms();
  else if (event->type == TROUPE_SAY || event->type == TROUPE_DELTA || event->type == TROUPE_SNAPSHOT)
    advance_time(view);
  if (event->type == TROUPE_SNAPSHOT && status->replay)
    story_pane_jump(&view->story, status->tick);
  if (event->type == TROUPE_LAYER && !event->ok)
    buffer_truncate(&view->map.layer, 0);
  narrate(app, event);
  if (view->awaits_answer && (event->type == TROUPE_ACK || event->type == TROUPE_WHY)) {
    story_pane_show_answer(&view->story);
    view->awaits_answer = status->unacknowledged > 0;
  }
  if (strcmp(event->name, "warning") == 0) // such as the errors of a world that was just saved
    story_pane_show_answer(&view->story);
  talk_pane_on_event(&view->talk, app, event);
  timeline_on_event(&view->timeline, app->client, event);
  prompt_on_event(&view->prompt, app, event);
  view->changed = true;
}

static void redraw_at_once(ScreenView *view) {
  view->changed = true;
  view->drawn_at = 0;
}

static void on_input(App *app) {
  advance_time((ScreenView *)app);
  view_take_keys((ScreenView *)app);
  redraw_at_once((ScreenView *)app);
}

static void on_resize(App *app) {
  canvas_resize();
  redraw_at_once((ScreenView *)app);
}

// With nothing being said and no replay playing, there is no timer at all.
static int time_until_stale(const ScreenView *view) {
  const TroupeStatus *status = troupe_status(view->app.client);
  if (status->paused)
    return -1;
  double ticks = talk_pane_next_end(&view->talk);
  double milliseconds = ticks * 1000 / TROUPE_TICKS_PER_SECOND / status->speed + 1;
  return sooner_timeout(ticks < 0 ? -1 : (int)LESSER(milliseconds, INT32_MAX),
                        status->replay ? REPLAY_CLOCK_MS : -1);
}

static int present(App *app) {
  ScreenView *view = (ScreenView *)app;
  advance_time(view);
  int64_t now = view->advanced_at;
  int timeout = sooner_timeout(prompt_refresh(&view->prompt, app, now), time_until_stale(view));
  if (view->changed && now < view->drawn_at + FRAME_MS)
    return sooner_timeout(timeout, (int)(view->drawn_at + FRAME_MS - now));
  if (view->changed) {
    view_draw(view);
    view->changed = false;
    view->drawn_at = app->has_joined ? now : 0;
  }
  app->reading = true;
  return timeout;
}

static const Frontend FACE = {show, on_event, on_input, on_resize, present, SCREEN_COMMANDS};

bool screen_run(const Settings *settings, Error *error) {
  ScreenView view = {.app = {.frontend = &FACE},
                     .invitation = settings->invitation,
                     .inviting = settings->invitation != NULL,
                     .changed = true,
                     .advanced_at = clock_ms()};
  canvas_open(&view.canvas);
  bool left = app_run(&view.app, settings, error);
  canvas_close(&view.canvas);
  story_pane_free(&view.story);
  talk_pane_free(&view.talk);
  prompt_free(&view.prompt);
  buffer_free(&view.map.layer);
  return left;
}
