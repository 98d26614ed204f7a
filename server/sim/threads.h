// Starts every thread of Troupe's own: through the game's hook if it has set one, and else through libuv.
#pragma once
#include <stdbool.h>
#include <uv.h>

// It must stay where it is until it has been joined.
typedef struct Thread {
  void (*run)(void *argument);
  void *argument;
  uv_thread_t own;
  void *of_game;
} Thread;

bool thread_start(Thread *thread, const char *name, void (*run)(void *argument), void *argument);
void thread_join(Thread *thread);
