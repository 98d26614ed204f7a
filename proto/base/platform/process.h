// The settings of a process and its threads. A game that has Troupe inside may have chosen the locale and the
// signals otherwise than Troupe needs them, so those are changed for one thread and a short while.
#pragma once
#include <locale.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct SavedLocale {
  int mode;
  wchar_t name[1024]; // "" if it was plain already
} SavedLocale;
typedef struct SavedPipeSignal {
  bool unused; // there is no such signal
} SavedPipeSignal;
#else
typedef struct SavedLocale {
  locale_t locale;
} SavedLocale;
typedef struct SavedPipeSignal {
  sigset_t blocked;
  struct sigaction action;
} SavedPipeSignal;
#endif

// Has the thread read and write numbers and letters as the "C" locale does, so that 1.5 is never "1,5".
void locale_use_plain(SavedLocale *saved);
void locale_restore(const SavedLocale *saved);

// Between these two, writing to a closed socket does not raise SIGPIPE.
void pipe_signal_hold(SavedPipeSignal *saved);
void pipe_signal_release(const SavedPipeSignal *saved);
// Call while holding it, after starting libwebsockets, which has the whole process ignore that signal.
void pipe_signal_restore_handler(const SavedPipeSignal *saved);

// To about a tenth of a core that others want too.
void thread_lower_priority(void);
// To little more than the time that no one else wants. Whoever wakes takes the core at once.
void thread_use_idle_time(void);
void memory_prefer_huge_pages(void *memory, size_t size);

// The rest is for a program of Troupe's own.

// Readies the standard streams for bytes that pass unchanged, and returns the arguments in UTF-8.
char **process_start(int *count, char **arguments);
void pipe_signal_ignore(void);
void signal_ignore(int number);
bool signal_is_ignored(int number);
// Sockets count too.
uint64_t open_files_limit(void);
// Returns the new limit, which is lower if the system allows no more.
uint64_t open_files_set_limit(uint64_t wanted);
