#include "client/term/screen/timeline.h"

#include <stdio.h>

#include "client/term/narrator.h"

double timeline_advance(Timeline *timeline, const TroupeStatus *status, int64_t milliseconds) {
  double ticks = status->paused ? 0 : (double)milliseconds * status->speed * TROUPE_TICKS_PER_SECOND / 1000;
  if (status->connection == TROUPE_ONLINE)
    timeline->tick = LESSER(timeline->tick + ticks, status->last_tick);
  return ticks;
}

static void send_seek(Timeline *timeline, TroupeClient *client) {
  char command[32];
  snprintf(command, sizeof command, "seek %d", timeline->target);
  timeline->requested = timeline->target;
  timeline->seek = troupe_command(client, command);
}

void timeline_on_event(Timeline *timeline, TroupeClient *client, const TroupeEvent *event) {
  if (event->type == TROUPE_SNAPSHOT || event->type == TROUPE_DELTA || event->type == TROUPE_STATUS)
    timeline->tick = troupe_status(client)->tick;
  if (event->type != TROUPE_ACK || event->id != timeline->seek)
    return;
  timeline->seek = 0;
  if (timeline->target != timeline->requested)
    send_seek(timeline, client);
}

static int32_t shown_tick(const Timeline *timeline) {
  return timeline->seek ? timeline->target : (int32_t)timeline->tick;
}

void timeline_skip(Timeline *timeline, TroupeClient *client, int64_t ticks) {
  const TroupeStatus *status = troupe_status(client);
  timeline->target =
      (int32_t)GREATER(LESSER(shown_tick(timeline) + ticks, status->last_tick), status->first_tick);
  if (!timeline->seek)
    send_seek(timeline, client);
}

void timeline_change_speed(TroupeClient *client, int direction) {
  static const double SPEEDS[] = {0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128};
  double now = troupe_status(client)->speed;
  double next = now;
  for (size_t i = 0; i < LENGTH_OF(SPEEDS); i++)
    if (direction > 0 ? next == now && SPEEDS[i] > now * 1.01 : SPEEDS[i] < now * 0.99)
      next = SPEEDS[i];
  char command[32];
  snprintf(command, sizeof command, "speed %g", next);
  troupe_command(client, command);
}

void timeline_draw(const Timeline *timeline, const TroupeStatus *status, TermCanvas *canvas, ScreenRect row) {
  int32_t tick = shown_tick(timeline);
  Buffer text = {0};
  buffer_format(&text, "%-7s %g× ", status->paused ? "paused" : "playing", status->speed);
  canvas_text(canvas, &row, STRONG, text.data);
  buffer_truncate(&text, 0);
  buffer_add(&text, " ");
  format_clock(&text, tick);
  buffer_add(&text, " / ");
  format_clock(&text, status->last_tick);
  buffer_format(&text, "  tick %-*d", snprintf(NULL, 0, "%d", status->last_tick), tick);
  canvas_text_right(canvas, &row, PLAIN, text.data);
  buffer_free(&text);
  int64_t length = GREATER((int64_t)status->last_tick - status->first_tick, 1);
  Style played = {.foreground = TERM_COLOR(COLOR_CYAN)};
  canvas_fill(canvas, cut_left(&row, (int)(((int64_t)tick - status->first_tick) * (row.width - 1) / length)),
              played, "━");
  canvas_fill(canvas, cut_left(&row, 1), played, "●");
  canvas_fill(canvas, row, FAINT, "─");
}
