// Long work beside a running session, which must not take a core from its ticks.
#pragma once
#include <stdbool.h>

// With idle time, ticks on several threads are as quick as without the work, but on a machine that has none
// to spare the work hardly gets on.
typedef enum Background { BACKGROUND_LOW_PRIORITY, BACKGROUND_IDLE_TIME } Background;

// Runs the function on a new thread, and waits for it. For a thread of libuv's pool, whose own priority could
// not be raised again.
// False if memory ran out, which the loop's thread must then pass on.
bool run_in_background(Background background, void (*function)(void *context), void *context);
