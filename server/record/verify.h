// Simulates a recording again, and checks it against what was stored.
#pragma once
#include "server/record/file/catalog.h"
#include "server/record/read/difference.h"

typedef struct Verification {
  Tick from; // these are for the caller to set
  Tick to;
  uint32_t threads;
  void (*progress)(void *context, Tick tick, Tick last); // may be NULL
  void *progress_context;

  int64_t engine;        // ENGINE_VERSION, unless another engine recorded some of the checked ticks
  Difference difference; // its field is empty unless there was one
} Verification;

// Moves `from` back to the keyframe before it. Fails with STATUS_NO if it is not what this engine does.
bool recording_verify(const Recording *recording, Verification *verification, Error *error);
