// The client as plain lines or JSON: for pipes, scripts and screen readers.
#pragma once
#include "client/term/app.h"

// Returns when the input has ended and all of it has been acknowledged.
bool lines_run(const Settings *settings, Error *error);
