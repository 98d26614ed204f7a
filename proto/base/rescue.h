// Where a thread goes when memory runs out. It jumps there, as Lua does on an error, so whatever it was
// working on is left half done, and must not be used again. Without a rescue, the program says so and exits.
#pragma once
#include <setjmp.h>
#include <stdbool.h>

// After the jump, a rescue reads only variables that never change, but gcc warns of all the others.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

typedef struct Rescue Rescue;
struct Rescue {
  jmp_buf point;
  Rescue *outer;
};

void rescue_begin(Rescue *rescue);
void rescue_end(Rescue *rescue);

// Runs the statement that follows it if memory runs out before the enclosing block ends.
#define IF_MEMORY_RUNS_OUT()                          \
  __attribute__((cleanup(rescue_end))) Rescue rescue; \
  rescue_begin(&rescue);                              \
  if (setjmp(rescue.point))

// Jumps to the thread's innermost rescue. Also for passing on that another thread has run out.
_Noreturn void out_of_memory(void);
// Calls the function. False if memory ran out in it.
bool rescued_call(void (*function)(void *context), void *context);
