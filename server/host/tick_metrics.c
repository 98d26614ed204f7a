#include "server/host/tick_metrics.h"

#include <uv.h>

#include "server/agents/agents.h"
#include "server/net/metrics.h"
#include "server/record/inquiry.h"

static const double BUCKET_SECONDS[TIME_BUCKET_COUNT] = {0.0001, 0.001, 0.005, 0.01, 0.015, 0.02,
                                                         0.025,  0.03,  0.035, 0.04, 0.045, 0.05,
                                                         0.06,   0.075, 0.1,   0.25, 0.5};

enum { NANOSECONDS_TO_RESTORE_AN_ENTITY = 10 * 1000 }; // an NPC, while the live session has the cores

static double seconds(uint64_t nanoseconds) {
  return (double)nanoseconds / 1e9;
}

void tick_metrics_begin_tick(TickMetrics *metrics) {
  metrics->tick_began = metrics->phase_began = uv_hrtime();
}

void tick_metrics_end_phase(void *context, Phase phase) {
  TickMetrics *metrics = context;
  uint64_t now = uv_hrtime();
  metrics->phase_nanoseconds[phase] += now - metrics->phase_began;
  metrics->since_keyframe += phase < PHASE_COUNT ? now - metrics->phase_began : 0;
  metrics->phase_began = now;
}

static void histogram_add(TimeHistogram *histogram, uint64_t nanoseconds) {
  histogram->count++;
  histogram->nanoseconds += nanoseconds;
  for (int i = 0; i < TIME_BUCKET_COUNT; i++)
    histogram->within[i] += seconds(nanoseconds) <= BUCKET_SECONDS[i];
}

void tick_metrics_end_tick(TickMetrics *metrics, uint64_t due) {
  metrics->last_tick = metrics->phase_began - metrics->tick_began;
  histogram_add(&metrics->ticks, metrics->last_tick);
  histogram_add(&metrics->latencies, metrics->phase_began - LESSER(due, metrics->tick_began));
}

void tick_metrics_end_stage(TickMetrics *metrics, KeyframeProgress progress) {
  if (progress == KEYFRAME_NOT_DUE)
    return;
  metrics->last_stage = uv_hrtime() - metrics->phase_began;
  histogram_add(&metrics->keyframes, metrics->last_stage);
  if (progress != KEYFRAME_SAVED)
    return;
  metrics->before_keyframe = metrics->since_keyframe;
  metrics->since_keyframe = 0;
}

void tick_metrics_begin_segment(TickMetrics *metrics) {
  metrics->since_keyframe = metrics->before_keyframe = 0;
}

uint64_t tick_metrics_rerun_nanoseconds(const TickMetrics *metrics, const Session *session) {
  const State *state = session->sim->state;
  uint64_t entities = state_count(state, state->schema->kinds.items[ROOT_KIND]);
  bool goes_further_back = metrics->since_keyframe <= metrics->before_keyframe / LEAST_SHARE_OF_INTERVAL;
  return entities * NANOSECONDS_TO_RESTORE_AN_ENTITY + metrics->since_keyframe +
         (goes_further_back ? metrics->before_keyframe : 0);
}

static void histogram_report(Buffer *out, const char *name, const char *help,
                             const TimeHistogram *histogram) {
  metric_describe(out, name, "histogram", help);
  for (int i = 0; i < TIME_BUCKET_COUNT; i++)
    buffer_format(out, "troupe_%s_bucket{le=\"%g\"} %.0f\n", name, BUCKET_SECONDS[i],
                  (double)histogram->within[i]);
  buffer_format(out, "troupe_%s_bucket{le=\"+Inf\"} %.0f\ntroupe_%s_sum %.9f\ntroupe_%s_count %.0f\n", name,
                (double)histogram->count, name, seconds(histogram->nanoseconds), name,
                (double)histogram->count);
}

static const char *timed_phase_name(int phase) {
  if (phase < PHASE_COUNT)
    return phase_name((Phase)phase);
  return phase == PHASE_RECORDING ? "recording" : "sending";
}

void tick_metrics_report(const TickMetrics *metrics, const Session *session, Recorder *recorder,
                         Buffer *out) {
  metric_describe(out, "phase_seconds_total", "counter", "Time spent in each phase of the tick.");
  for (int phase = 0; phase < TIMED_PHASE_COUNT; phase++)
    buffer_format(out, "troupe_phase_seconds_total{phase=\"%s\"} %.9f\n", timed_phase_name(phase),
                  seconds(metrics->phase_nanoseconds[phase]));
  histogram_report(out, "tick_seconds", "Time that a whole tick takes.", &metrics->ticks);
  histogram_report(out, "tick_latency_seconds", "Time from when a tick is due until it has been sent.",
                   &metrics->latencies);

  const State *state = session->sim->state;
  metric_gauge(out, "entities", "Entities that exist.",
               state_count(state, state->schema->kinds.items[ROOT_KIND]));
  metric_counter(out, "plans_total", "Plans made.",
                 (double)(metrics->earlier_plans + agents_counts(session->sim->agents).plans));
  if (!recorder)
    return;
  histogram_report(out, "keyframe_seconds", "Time that a stage of a keyframe takes, between two ticks.",
                   &metrics->keyframes);
  RecorderStatus status = recorder_status(recorder);
  metric_gauge(out, "store_lag_ticks", "Ticks that are not yet on disk.", session->sim->tick - status.stored);
  metric_gauge(out, "store_queued_bytes", "Bytes that wait for the disk.", (double)status.queued_bytes);
}
