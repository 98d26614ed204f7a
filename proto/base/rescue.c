#include "proto/base/rescue.h"

#include <stdio.h>

#include "proto/base/error.h"

static _Thread_local Rescue *innermost; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void rescue_begin(Rescue *rescue) {
  rescue->outer = innermost;
  innermost = rescue;
}

void rescue_end(Rescue *rescue) {
  innermost = rescue->outer;
}

void out_of_memory(void) {
  Rescue *rescue = innermost;
  if (!rescue) {
    fputs("troupe: out of memory\n", stderr);
    _Exit(STATUS_FAILED);
  }
  rescue_end(rescue);
  longjmp(rescue->point, 1);
}

bool rescued_call(void (*function)(void *context), void *context) {
  IF_MEMORY_RUNS_OUT()
    return false;
  function(context);
  return true;
}
