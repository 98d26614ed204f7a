#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "proto/base/memory.h"
#include "proto/base/platform/process.h"

enum { NICENESS = 10 };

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

void thread_lower_priority(void) {
  setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS); // Linux keeps one for each thread
}

void thread_use_idle_time(void) {
  sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}); // this too is the thread's own
}

void memory_prefer_huge_pages(void *memory, size_t size) {
  size_t before = (uintptr_t)memory % (size_t)getpagesize();
  madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

// If a standard stream is closed, the next file or socket would get its number, and libuv aborts on closing
// such a one. The stand-in is read-only, so writing to it still fails.
char **process_start(int *count, char **arguments) {
  (void)count;
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
  signal_ignore(SIGXFSZ); // a file that cannot grow is an error to report, like a full disk
  return arguments;
}

void pipe_signal_ignore(void) {
  signal_ignore(SIGPIPE);
}

void signal_ignore(int number) {
  signal(number, SIG_IGN);
}

bool signal_is_ignored(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  return action.sa_handler == SIG_IGN;
}

uint64_t open_files_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

uint64_t open_files_set_limit(uint64_t wanted) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = LESSER(wanted, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
  return open_files_limit();
}
