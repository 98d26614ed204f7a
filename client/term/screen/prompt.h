// The command line with its completion, and the row of hints under it.
#pragma once
#include "client/term/app.h"
#include "client/term/screen/canvas.h"
#include "client/term/text/completion.h"
#include "client/term/text/editor.h"

typedef struct Prompt {
  Editor editor;
  Phrases possible; // the server's suggestions
  bool stale;
  int64_t question; // the open request for them, or 0
  int64_t asked_at;
  Phrases matches;
  uint32_t picked; // 1 + the match that Tab has put on the line, or 0
} Prompt;

void prompt_hear(Prompt *prompt, App *app, const TroupeEvent *event);
// Asks the server what is possible, if that may have changed. Returns when to call again, or -1.
int prompt_refresh(Prompt *prompt, App *app, int64_t now);
// Call when anything but Tab has changed the line.
void prompt_edited(Prompt *prompt, App *app);
// Completes as far as the matches agree, and from there goes through them, forwards (1) or back (-1).
void prompt_complete(Prompt *prompt, int direction);
// Takes the completion that is shown after the cursor. False if there is none.
bool prompt_accept(Prompt *prompt);
// Leaves the terminal's cursor on the line.
void prompt_draw(const Prompt *prompt, Canvas *canvas, Box row);
void prompt_draw_matches(const Prompt *prompt, Canvas *canvas, Box row);
void prompt_free(Prompt *prompt);
