// Times a live session's ticks, for /metrics.
#pragma once
#include "server/record/recorder.h"

// These follow the session's own phases.
enum { PHASE_RECORDING = PHASE_COUNT, PHASE_SENDING, METERED_PHASE_COUNT };
enum { TICK_BUCKET_COUNT = 8 };

// A zeroed one is ready.
typedef struct Meter {
  uint64_t tick_began;
  uint64_t phase_began;
  uint64_t phase_nanoseconds[METERED_PHASE_COUNT];
  uint64_t ticks;
  uint64_t ticks_within[TICK_BUCKET_COUNT];
  uint64_t earlier_plans; // of the sessions that reloads have replaced
} Meter;

void meter_begin_tick(Meter *meter);
// Fits Session.phase_ended.
void meter_end_phase(void *context, Phase phase);
void meter_end_tick(Meter *meter);
// The recorder may be NULL.
void meter_report(const Meter *meter, const Session *session, Recorder *recorder, Buffer *out);
