// What the user enters on a terminal: commands for the server, and the client's own, which start with a
// slash.
#pragma once
#include "client/term/app.h"
#include "client/term/text/completion.h"

void enter_line(App *app, const char *line);
// Adds the client's own commands, and those that the host has in every world. Names are added only
// where what was typed asks for one.
void suggest_local_commands(App *app, const char *typed, Phrases *out);
// The choice that enter_line would answer with and show, or NULL.
const OfferedChoice *choice_typed(const App *app, const char *line);
