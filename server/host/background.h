// Long work beside a running session, which must not take a core from its ticks.
#pragma once
#include <stdbool.h>

// Runs the function on a new thread of low priority, and waits for it. For a thread of libuv's pool, whose
// own priority could not be raised again.
// False if memory ran out, which the loop's thread must then pass on.
bool run_at_low_priority(void (*function)(void *context), void *context);
