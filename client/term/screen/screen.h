// The client as a full screen of panes.
#pragma once
#include "client/term/app.h"

// Whether the terminal is known, and can move its cursor.
bool screen_is_possible(void);
bool screen_run(const Settings *settings, Error *error);
