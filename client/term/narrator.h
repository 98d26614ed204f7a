// Turns events into lines of the story.
#pragma once
#include "client/term/app.h"

void narrate(App *app, const TroupeEvent *event);
// Call when no more events are waiting.
void narrate_new_room(App *app);
// Appends a tick as minutes and seconds, with hours if there are any.
void format_clock(Buffer *out, int32_t tick);

// Of a TROUPE_CHOICES. One who watches is offered none.
size_t choice_count(const App *app, const TroupeEvent *event);
const char *choice_text(const TroupeEvent *event, size_t index);
