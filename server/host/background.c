#include "server/host/background.h"

#include <unistd.h>
#include <uv.h>

enum { NICENESS = 10 }; // a tenth of a core that others want too

typedef struct BackgroundCall {
  void (*function)(void *context);
  void *context;
} BackgroundCall;

static void lower_and_call(void *argument) {
  const BackgroundCall *call = argument;
  uv_os_setpriority(gettid(), NICENESS); // Linux keeps one for each thread
  call->function(call->context);
}

void run_at_low_priority(void (*function)(void *context), void *context) {
  BackgroundCall call = {function, context};
  uv_thread_t thread;
  if (uv_thread_create(&thread, lower_and_call, &call) == 0)
    uv_thread_join(&thread);
  else
    function(context);
}
