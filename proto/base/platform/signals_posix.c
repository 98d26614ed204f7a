#include "proto/base/platform/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_catch(const int *numbers, Error *error) {
  sigset_t signals;
  sigemptyset(&signals);
  for (; *numbers; numbers++)
    sigaddset(&signals, *numbers);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  if (descriptor < 0)
    error_set(error, STATUS_FAILED, "cannot wait for signals: %s", strerror(errno));
  return descriptor;
}

int signals_next(int descriptor) {
  struct signalfd_siginfo info;
  return read(descriptor, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}
