// The host's commands that a server answers at once, and that therefore need no room in the window.
#pragma once
#include <stdbool.h>

bool command_is_control(const char *text);

// The refusal of every command that has no ack when a save is loaded.
#define REFUSED_BY_LOAD "A save was loaded first."
