// The host's controls for time: pausing, stepping and speed, and in a replay, seeking.
#pragma once
#include "client/term/app.h"
#include "client/term/screen/canvas.h"

typedef struct Timeline {
  double tick;       // estimated between deltas, since a quiet stretch of a replay sends none
  int64_t seek;      // the command under way, or 0
  int32_t target;    // the tick that the user has asked for meanwhile
  int32_t requested; // where that command goes
} Timeline;

// Returns how many ticks that is.
double timeline_advance(Timeline *timeline, const TroupeStatus *status, int64_t milliseconds);
void timeline_on_event(Timeline *timeline, TroupeClient *client, const TroupeEvent *event);
// One seek is under way at a time, so that a held key does not queue them up.
void timeline_skip(Timeline *timeline, TroupeClient *client, int64_t ticks);
void timeline_change_speed(TroupeClient *client, int direction);
void timeline_draw(const Timeline *timeline, const TroupeStatus *status, TermCanvas *canvas, ScreenRect row);
