// Signals as a descriptor, for the terminal client, which waits in poll(). Windows has no such client.
#pragma once
#include <signal.h>

#include "proto/base/error.h"

// Blocks the signals of a list that ends in 0, so that they arrive on the descriptor; -1 if it fails.
// Children inherit the blocking unless they are spawned with POSIX_SPAWN_SETSIGMASK.
int signals_catch(const int *numbers, Error *error);
// Waits for one, and returns its number; 0 if it fails.
int signals_next(int descriptor);
