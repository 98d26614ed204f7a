// What differs between systems and is not in libuv: the settings of a process, which a game that has Troupe
// inside may have chosen otherwise than Troupe needs them. These change them for one thread and a short
// while.
#pragma once
#include <locale.h>
#include <signal.h>
#include <stdbool.h>

#ifdef _WIN32
typedef struct SavedLocale {
  int mode;
  char name[512];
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
