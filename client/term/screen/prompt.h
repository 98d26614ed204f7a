// The command line with its completion, and the row of hints under it.
#pragma once
#include "client/term/app.h"
#include "client/term/screen/canvas.h"
#include "client/term/text/completion.h"
#include "client/term/text/editor.h"

typedef struct CommandPrompt {
  Editor editor;
  Phrases possible; // the server's suggestions
  bool stale;
  int64_t question; // the open request for them, or 0
  int64_t asked_at;
  Phrases matches;
  uint32_t picked; // 1 + the match that Tab has put on the line, or 0
} CommandPrompt;

void prompt_on_event(CommandPrompt *prompt, App *app, const TroupeEvent *event);
// Asks the server what is possible, if that may have changed. Returns when to call again, or -1.
int prompt_refresh(CommandPrompt *prompt, App *app, int64_t now);
// Call when anything but Tab has changed the line.
void prompt_edited(CommandPrompt *prompt, App *app);
// Completes as far as the matches agree, and from there goes through them, forwards (1) or back (-1).
void prompt_complete(CommandPrompt *prompt, int direction);
// Takes the completion that is shown after the cursor. False if there is none.
bool prompt_accept(CommandPrompt *prompt);
// Leaves the terminal's cursor on the line.
void prompt_draw(const CommandPrompt *prompt, TermCanvas *canvas, ScreenRect row);
void prompt_draw_matches(const CommandPrompt *prompt, TermCanvas *canvas, ScreenRect row);
void prompt_free(CommandPrompt *prompt);
