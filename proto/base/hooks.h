// What a game that has Troupe in its process does in Troupe's place. troupe/client.h describes each.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Any may be NULL.
typedef struct Hooks {
  void *context;
  void *(*reallocate)(void *context, void *memory, size_t size);
  bool (*out_of_memory)(void *context, size_t size);
  void (*log)(void *context, const char *line);
  void *(*start_thread)(void *context, const char *name, void (*run)(void *argument), void *argument);
  void (*join_thread)(void *context, void *thread);
} Hooks;

// For the whole process. They are set before anything is allocated, and only read from then on.
extern Hooks process_hooks; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
