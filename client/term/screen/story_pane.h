// All that has been said and told, wrapped to the pane, with a way back through it.
#pragma once
#include "client/term/app.h"
#include "client/term/screen/canvas.h"
#include "proto/base/array.h"

typedef struct StoryEntry {
  LineKind line_kind;
  int32_t tick;
  size_t speaker_size; // of the start of the text, with its colon
  char *text;
  const Emphasis *emphasis; // for each byte of the text, and in its block of memory; or NULL
} StoryEntry;

typedef struct StoryPane {
  ARRAY(StoryEntry) passages;
  int scrolled;    // rows back from the end
  int answer_rows; // how tall the pane would like to be, for that answer
  bool starts_at_answer;
  ScreenRect box; // as last drawn
} StoryPane;

StoryEntry passage_new(LineKind line_kind, int32_t tick, const char *speaker, const char *text,
                       const Emphasis *emphasis);
int passage_rows(const StoryEntry *passage, int width);
// Draws its rows from the `skipped`th on, taking them off the top of the box.
void passage_draw(const StoryEntry *passage, TermCanvas *canvas, ScreenRect *box, int skipped);

// Takes the passage over.
void story_pane_add(StoryPane *story, StoryEntry passage);
// When a replay seeks: forgets what is now in the future, and marks the gap.
void story_pane_jump(StoryPane *story, int32_t tick);
// By pages; negative ones go back.
void story_pane_scroll(StoryPane *story, int pages);
// Has the answer that has just come shown from its start, however long it is.
void story_pane_show_answer(StoryPane *story);
// Goes back to the end.
void story_pane_return(StoryPane *story);
void story_pane_draw(StoryPane *story, TermCanvas *canvas, ScreenRect box);
void story_pane_free(StoryPane *story);
