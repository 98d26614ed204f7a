// Times a live session's ticks, for /metrics.
#pragma once
#include "server/record/recorder.h"

// The host's own two phases, numbered after the session's.
enum { PHASE_RECORDING = PHASE_COUNT, PHASE_SENDING, TIMED_PHASE_COUNT };
enum { TICK_BUCKET_COUNT = 8 };

// A zeroed one is ready.
typedef struct TickMetrics {
  uint64_t tick_began;
  uint64_t phase_began;
  uint64_t phase_nanoseconds[TIMED_PHASE_COUNT];
  uint64_t ticks;
  uint64_t ticks_within[TICK_BUCKET_COUNT];
  uint64_t earlier_plans; // of the sessions that reloads have replaced
} TickMetrics;

void tick_metrics_begin_tick(TickMetrics *metrics);
// Has the signature of Session.phase_ended.
void tick_metrics_end_phase(void *context, Phase phase);
void tick_metrics_end_tick(TickMetrics *metrics);
// The recorder may be NULL.
void tick_metrics_report(const TickMetrics *metrics, const Session *session, Recorder *recorder, Buffer *out);
