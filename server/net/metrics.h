// Prometheus's text format. Every name gets "troupe_" before it.
#pragma once
#include "proto/base/buffer.h"

static inline void metric_describe(Buffer *out, const char *name, const char *type, const char *help) {
  buffer_format(out, "# HELP troupe_%s %s\n# TYPE troupe_%s %s\n", name, help, name, type);
}

static inline void metric_gauge(Buffer *out, const char *name, const char *help, double value) {
  metric_describe(out, name, "gauge", help);
  buffer_format(out, "troupe_%s %.15g\n", name, value);
}

static inline void metric_counter(Buffer *out, const char *name, const char *help, double value) {
  metric_describe(out, name, "counter", help);
  buffer_format(out, "troupe_%s %.15g\n", name, value);
}
