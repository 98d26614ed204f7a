#include "server/host/tick_metrics.h"

#include <uv.h>

#include "server/agents/agents.h"
#include "server/net/metrics.h"

static const double BUCKET_SECONDS[TICK_BUCKET_COUNT] = {0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5};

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
  metrics->phase_began = now;
}

void tick_metrics_end_tick(TickMetrics *metrics) {
  metrics->ticks++;
  for (int i = 0; i < TICK_BUCKET_COUNT; i++)
    metrics->ticks_within[i] += seconds(metrics->phase_began - metrics->tick_began) <= BUCKET_SECONDS[i];
}

static const char *timed_phase_name(int phase) {
  if (phase < PHASE_COUNT)
    return phase_name((Phase)phase);
  return phase == PHASE_RECORDING ? "recording" : "sending";
}

void tick_metrics_report(const TickMetrics *metrics, const Session *session, Recorder *recorder,
                         Buffer *out) {
  double total = 0;
  metric_describe(out, "phase_seconds_total", "counter", "Time spent in each phase of the tick.");
  for (int phase = 0; phase < TIMED_PHASE_COUNT; phase++) {
    total += seconds(metrics->phase_nanoseconds[phase]);
    buffer_format(out, "troupe_phase_seconds_total{phase=\"%s\"} %.9f\n", timed_phase_name(phase),
                  seconds(metrics->phase_nanoseconds[phase]));
  }
  metric_describe(out, "tick_seconds", "histogram", "Time that a whole tick takes.");
  for (int i = 0; i < TICK_BUCKET_COUNT; i++)
    buffer_format(out, "troupe_tick_seconds_bucket{le=\"%g\"} %.0f\n", BUCKET_SECONDS[i],
                  (double)metrics->ticks_within[i]);
  buffer_format(out,
                "troupe_tick_seconds_bucket{le=\"+Inf\"} %.0f\ntroupe_tick_seconds_sum %.9f\n"
                "troupe_tick_seconds_count %.0f\n",
                (double)metrics->ticks, total, (double)metrics->ticks);

  const State *state = session->sim->state;
  metric_gauge(out, "entities", "Entities that exist.",
               state_count(state, state->schema->kinds.items[ROOT_KIND]));
  metric_counter(out, "plans_total", "Plans made.",
                 (double)(metrics->earlier_plans + agents_counts(session->sim->agents).plans));
  if (!recorder)
    return;
  RecorderStatus status = recorder_status(recorder);
  metric_gauge(out, "store_lag_ticks", "Ticks that are not yet on disk.", session->sim->tick - status.stored);
  metric_gauge(out, "store_queued_bytes", "Bytes that wait for the disk.", (double)status.queued_bytes);
}
