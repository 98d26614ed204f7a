// The lines that are being spoken, each for as long as it lasts, and the choices.
#pragma once
#include "client/term/screen/story_pane.h"

typedef struct ShownLine {
  StoryEntry passage;
  TroupeEntity speaker;
  int64_t last_tick;
  double ticks_left;
  bool waits; // for `next`, however long that takes
} ShownLine;

typedef struct TalkPane {
  ARRAY(ShownLine) subtitles;
  ARRAY(StoryEntry) choices;
} TalkPane;

void talk_pane_on_event(TalkPane *talk, const App *app, const TroupeEvent *event);
// Lets that many ticks pass, and returns whether a subtitle has ended.
bool talk_pane_advance(TalkPane *talk, double ticks, int32_t now);
// Whether a line stays until the player goes on.
bool talk_pane_waits(const TalkPane *talk);
// In ticks; negative if there is no subtitle.
double talk_pane_next_end(const TalkPane *talk);
int talk_pane_rows(const TalkPane *talk, int width);
void talk_pane_draw(const TalkPane *talk, TermCanvas *canvas, ScreenRect box);
void talk_pane_free(TalkPane *talk);
