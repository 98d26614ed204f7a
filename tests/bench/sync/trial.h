// One run of the state-sync workload: each tick a quarter of the entities step one tile, and a fiftieth lose
// health.
#pragma once
#include <stdatomic.h>
#include <sys/types.h>

#include "proto/base/memory.h"

typedef enum Carriage { OVER_TCP, OVER_WEBSOCKET, OVER_TLS, LIBUV_ALONE, CARRIAGE_COUNT } Carriage;

typedef struct Trial {
  int entities; // the clients' own characters among them
  int clients;
  int sight; // 0 has no limit
  Carriage carriage;
  int bytes; // for each client and tick, if libuv sends alone
} Trial;

typedef struct Measures {
  double cpu_ms; // of a tick
  double bytes;  // for each client and tick
  double resident_mb;
} Measures;

// Runs in this process, which should do nothing else.
Measures trial_run(Trial trial);

// Starts a process that joins as that many players, then reads and counts their bytes until they end.
pid_t readers_start(Trial trial, uint16_t port, const char *key, atomic_ullong *bytes);
