// All that the full screen holds. screen.c feeds it, keys.c steers it and layout.c draws it.
#pragma once
#include "client/term/screen/map_pane.h"
#include "client/term/screen/prompt.h"
#include "client/term/screen/story_pane.h"
#include "client/term/screen/talk_pane.h"
#include "client/term/screen/timeline.h"

typedef struct ScreenView {
  App app;
  TermCanvas canvas;
  StoryPane story;
  MapPane map;
  TalkPane talk;
  CommandPrompt prompt;
  Timeline timeline;
  bool awaits_answer;
  const char *heading;    // the compass direction of the latest arrow key
  const char *invitation; // or NULL
  bool inviting;          // it is on the screen
  bool changed;
  int64_t drawn_at;
  int64_t advanced_at;
} ScreenView;

void view_draw(ScreenView *view);
void view_take_keys(ScreenView *view);
// Appends what the keys do at the moment, in a few words.
void view_add_key_hints(Buffer *out, const ScreenView *view);

extern const LocalCommand SCREEN_COMMANDS[];
