// Turns events into lines of the story.
#pragma once
#include "client/term/app.h"

void narrate(App *app, const TroupeEvent *event);
// Appends a tick as minutes and seconds, with hours if there are any.
void format_clock(Buffer *out, int32_t tick);
