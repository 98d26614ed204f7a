// Long work beside a running session, which must not take a core from its ticks.
#pragma once

// Runs the function on a new thread of low priority, and waits for it. For a thread of libuv's pool, whose
// own priority could not be raised again.
void run_at_low_priority(void (*function)(void *context), void *context);
