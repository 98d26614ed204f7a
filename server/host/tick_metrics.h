// Times a live session's ticks, for /metrics and to foresee how long `why` would take.
#pragma once
#include "server/record/recorder.h"

// The host's own two phases, numbered after the session's.
enum { PHASE_RECORDING = PHASE_COUNT, PHASE_SENDING, TIMED_PHASE_COUNT };
enum { TIME_BUCKET_COUNT = 17 };

typedef struct TimeHistogram {
  uint64_t count;
  uint64_t nanoseconds; // in all
  uint64_t within[TIME_BUCKET_COUNT];
} TimeHistogram;

// A zeroed one is ready. Times are uv_hrtime's.
typedef struct TickMetrics {
  uint64_t tick_began;
  uint64_t phase_began;
  uint64_t phase_nanoseconds[TIMED_PHASE_COUNT];
  TimeHistogram ticks;
  TimeHistogram latencies;
  TimeHistogram keyframes;
  uint64_t last_tick;       // the time that it took
  uint64_t last_stage;      // the time that the latest stage of a keyframe took
  uint64_t since_keyframe;  // the time of the session's own phases, as is the next
  uint64_t before_keyframe; // from the one before that
  uint64_t earlier_plans;   // of the sessions that reloads have replaced
} TickMetrics;

void tick_metrics_begin_tick(TickMetrics *metrics);
// Has the signature of Session.phase_ended.
void tick_metrics_end_phase(void *context, Phase phase);
// `due` is when it should have begun.
void tick_metrics_end_tick(TickMetrics *metrics, uint64_t due);
// For the stage of a keyframe that may have been saved just after the tick.
void tick_metrics_end_stage(TickMetrics *metrics, KeyframeProgress progress);
// For a session that is new or edited, and so begins with a keyframe.
void tick_metrics_begin_segment(TickMetrics *metrics);
// About how long it takes to simulate the session again up to now, from where `why` would.
uint64_t tick_metrics_rerun_nanoseconds(const TickMetrics *metrics, const Session *session);
// The recorder may be NULL.
void tick_metrics_report(const TickMetrics *metrics, const Session *session, Recorder *recorder, Buffer *out);
