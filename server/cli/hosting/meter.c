#include "server/cli/hosting/meter.h"

#include <uv.h>

#include "server/agents/agents.h"
#include "server/net/metrics.h"

static const double BUCKET_SECONDS[TICK_BUCKET_COUNT] = {0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5};

static double seconds(uint64_t nanoseconds) {
  return (double)nanoseconds / 1e9;
}

void meter_begin_tick(Meter *meter) {
  meter->tick_began = meter->phase_began = uv_hrtime();
}

void meter_end_phase(void *context, Phase phase) {
  Meter *meter = context;
  uint64_t now = uv_hrtime();
  meter->phase_nanoseconds[phase] += now - meter->phase_began;
  meter->phase_began = now;
}

void meter_end_tick(Meter *meter) {
  meter->ticks++;
  for (int i = 0; i < TICK_BUCKET_COUNT; i++)
    meter->ticks_within[i] += seconds(meter->phase_began - meter->tick_began) <= BUCKET_SECONDS[i];
}

static const char *metered_phase_name(int phase) {
  if (phase < PHASE_COUNT)
    return phase_name((Phase)phase);
  return phase == PHASE_RECORDING ? "recording" : "sending";
}

void meter_report(const Meter *meter, const Session *session, Recorder *recorder, Buffer *out) {
  double total = 0;
  metric_describe(out, "phase_seconds_total", "counter", "Time spent in each phase of the tick.");
  for (int phase = 0; phase < METERED_PHASE_COUNT; phase++) {
    total += seconds(meter->phase_nanoseconds[phase]);
    buffer_format(out, "troupe_phase_seconds_total{phase=\"%s\"} %.9f\n", metered_phase_name(phase),
                  seconds(meter->phase_nanoseconds[phase]));
  }
  metric_describe(out, "tick_seconds", "histogram", "Time that a whole tick takes.");
  for (int i = 0; i < TICK_BUCKET_COUNT; i++)
    buffer_format(out, "troupe_tick_seconds_bucket{le=\"%g\"} %.0f\n", BUCKET_SECONDS[i],
                  (double)meter->ticks_within[i]);
  buffer_format(out,
                "troupe_tick_seconds_bucket{le=\"+Inf\"} %.0f\ntroupe_tick_seconds_sum %.9f\n"
                "troupe_tick_seconds_count %.0f\n",
                (double)meter->ticks, total, (double)meter->ticks);

  const State *state = session->sim->state;
  metric_gauge(out, "entities", "Entities that exist.",
               state_count(state, state->schema->kinds.items[ROOT_KIND]));
  metric_counter(out, "plans_total", "Plans made.",
                 (double)(meter->earlier_plans + agents_counts(session->sim->agents).plans));
  if (!recorder)
    return;
  RecorderStatus status = recorder_status(recorder);
  metric_gauge(out, "store_lag_ticks", "Ticks that are not yet on disk.", session->sim->tick - status.stored);
  metric_gauge(out, "store_queued_bytes", "Bytes that wait for the disk.", (double)status.queued_bytes);
}
