// Turns events into lines of the story.
#pragma once
#include "client/term/app.h"

void narrate(App *app, const TroupeEvent *event);
// Call when no more events are waiting.
void narrate_new_room(App *app);
// Appends a tick as minutes and seconds, with hours if there are any.
void format_clock(Buffer *out, int32_t tick);
// Who says a line: the name that it gives, unless that only stands for the speaker's title.
const char *speaker_of(const TroupeEvent *line);
