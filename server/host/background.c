#include "server/host/background.h"

#include "proto/base/platform/process.h"

#include "proto/base/rescue.h"
#include "server/sim/threads.h"

typedef struct BackgroundCall {
  Background background;
  void (*function)(void *context);
  void *context;
  bool has_ended;
} BackgroundCall;

static void lower_and_call(void *argument) {
  BackgroundCall *call = argument;
  if (call->background == BACKGROUND_IDLE_TIME)
    thread_use_idle_time();
  else
    thread_lower_priority();
  call->has_ended = rescued_call(call->function, call->context);
}

bool run_in_background(Background background, void (*function)(void *context), void *context) {
  BackgroundCall call = {background, function, context, false};
  Thread thread;
  if (!thread_start(&thread, "troupe background", lower_and_call, &call))
    return rescued_call(function, context);
  thread_join(&thread);
  return call.has_ended;
}
