#include "server/sim/threads.h"

#include "proto/base/hooks.h"
#include "proto/base/platform/process.h"

static void run_in_plain_locale(void *argument) {
  const Thread *thread = argument;
  SavedLocale locale;
  locale_use_plain(&locale);
  thread->run(thread->argument);
  locale_restore(&locale);
}

bool thread_start(Thread *thread, const char *name, void (*run)(void *argument), void *argument) {
  *thread = (Thread){.run = run, .argument = argument};
  if (!process_hooks.start_thread)
    return uv_thread_create(&thread->own, run_in_plain_locale, thread) == 0;
  thread->of_game = process_hooks.start_thread(process_hooks.context, name, run_in_plain_locale, thread);
  return thread->of_game != NULL;
}

void thread_join(Thread *thread) {
  if (thread->of_game)
    process_hooks.join_thread(process_hooks.context, thread->of_game);
  else
    uv_thread_join(&thread->own);
}
