#include "proto/base/platform.h"

#include <stdio.h>
#include <time.h>

#ifdef _WIN32

void locale_use_plain(SavedLocale *saved) {
  saved->mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  snprintf(saved->name, sizeof saved->name, "%s", setlocale(LC_ALL, NULL));
  setlocale(LC_ALL, "C");
}

void locale_restore(const SavedLocale *saved) {
  setlocale(LC_ALL, saved->name);
  _configthreadlocale(saved->mode);
}

void pipe_signal_hold(SavedPipeSignal *saved) {
  (void)saved;
}

void pipe_signal_release(const SavedPipeSignal *saved) {
  (void)saved;
}

void pipe_signal_restore_handler(const SavedPipeSignal *saved) {
  (void)saved;
}

#else

void locale_use_plain(SavedLocale *saved) {
  saved->locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void locale_restore(const SavedLocale *saved) {
  freelocale(uselocale(saved->locale));
}

static sigset_t only_pipe_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  return set;
}

void pipe_signal_hold(SavedPipeSignal *saved) {
  sigset_t set = only_pipe_signal();
  pthread_sigmask(SIG_BLOCK, &set, &saved->blocked);
  sigaction(SIGPIPE, NULL, &saved->action);
}

void pipe_signal_release(const SavedPipeSignal *saved) {
  sigset_t set = only_pipe_signal();
  if (sigismember(&saved->blocked, SIGPIPE))
    return;
  sigtimedwait(&set, NULL, &(struct timespec){0}); // takes one that was raised meanwhile
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

void pipe_signal_restore_handler(const SavedPipeSignal *saved) {
  sigaction(SIGPIPE, &saved->action, NULL);
}

#endif
