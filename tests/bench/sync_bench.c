// State sync beside Colyseus.
//
//   sync_bench [--colyseus COMMAND]
//
// `COMMAND ENTITIES CLIENTS VIEW_RADIUS` runs the same workload on Colyseus, and prints a line of JSON with
// cpu_ms_tick, bytes_client_tick and rss_mb. Without it, figures that were measured earlier stand in.
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#include "proto/base/buffer.h"
#include "tests/bench/sync/trial.h"

typedef struct Workload {
  const char *name;
  Trial trial;
  int peer_radius;
  const char *target;
  Measures peer_earlier;
} Workload;

// The peer's view is a square of 33 by 33 tiles. A circle of radius 18 has as many.
static const Workload WORKLOADS[] = {
    {"1,000 entities, 100 clients", {1000, 100}, 0, "within 1.3x of libuv", {1.95, 1754, 81}},
    {"10,000 entities, 100 clients", {10000, 100}, 0, "3x Colyseus", {4.29, 18405, 81}},
    {"10,000 entities, 200 views", {10000, 200, 18}, 16, "8x Colyseus", {21.5, 351, 207}},
};

typedef struct Results {
  Measures ours[CARRIAGE_COUNT];
  Measures peer;
} Results;

static Measures measured_by(Buffer *command) {
  FILE *output = popen(command->data, "r");
  json_t *json = json_loadf(output, 0, NULL);
  Measures measures;
  if (pclose(output) != 0 ||
      json_unpack(json, "{sFsFsF}", "cpu_ms_tick", &measures.cpu_ms, "bytes_client_tick", &measures.bytes,
                  "rss_mb", &measures.resident_mb) != 0) {
    fprintf(stderr, "no figures from: %s\n", command->data);
    exit(1);
  }
  json_decref(json);
  buffer_free(command);
  return measures;
}

// Each trial has a process of its own, so that its memory is its own too.
static Results run_workload(const Workload *workload, const char *peer_command) {
  Results results = {.peer = workload->peer_earlier};
  const Trial *trial = &workload->trial;
  Buffer command = {0};
  for (Carriage carriage = 0; carriage < CARRIAGE_COUNT; carriage++) {
    buffer_format(&command, "/proc/%d/exe --trial %d,%d,%d,%d,%.0f", getpid(), trial->entities,
                  trial->clients, trial->sight, carriage, results.ours[OVER_TCP].bytes);
    results.ours[carriage] = measured_by(&command);
  }
  if (peer_command) {
    buffer_format(&command, "%s %d %d %d", peer_command, trial->entities, trial->clients,
                  workload->peer_radius);
    results.peer = measured_by(&command);
  }
  return results;
}

static void print_tables(const Results *all) {
  puts("| server CPU, ms a tick | TCP | WebSocket | TLS | libuv sending alone | Colyseus | TCP over libuv | "
       "Colyseus over our WebSocket | target |\n|---|---|---|---|---|---|---|---|---|");
  for (size_t i = 0; i < LENGTH_OF(WORKLOADS); i++) {
    const Measures *ours = all[i].ours;
    double tcp = ours[OVER_TCP].cpu_ms;
    printf("| %s | %.2f | %.2f | %.2f | %.2f | %.2f | %.2fx | %.1fx | %s |\n", WORKLOADS[i].name, tcp,
           ours[OVER_WEBSOCKET].cpu_ms, ours[OVER_TLS].cpu_ms, ours[LIBUV_ALONE].cpu_ms, all[i].peer.cpu_ms,
           tcp / ours[LIBUV_ALONE].cpu_ms, all[i].peer.cpu_ms / ours[OVER_WEBSOCKET].cpu_ms,
           WORKLOADS[i].target);
  }
  puts("\n| bytes for each client and tick | TCP | WebSocket | TLS | Colyseus | WebSocket of Colyseus's | "
       "target |\n"
       "|---|---|---|---|---|---|---|");
  for (size_t i = 0; i < LENGTH_OF(WORKLOADS); i++) {
    const Measures *ours = all[i].ours;
    printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f%% | at most 40%% |\n", WORKLOADS[i].name,
           ours[OVER_TCP].bytes, ours[OVER_WEBSOCKET].bytes, ours[OVER_TLS].bytes, all[i].peer.bytes,
           100 * ours[OVER_WEBSOCKET].bytes / all[i].peer.bytes);
  }
  puts("\n| resident memory, MB | TCP | WebSocket | TLS | Colyseus | WebSocket of Colyseus's | target |\n"
       "|---|---|---|---|---|---|---|");
  for (size_t i = 0; i < LENGTH_OF(WORKLOADS); i++) {
    const Measures *ours = all[i].ours;
    printf("| %s | %.1f | %.1f | %.1f | %.0f | %.0f%% | at most 25%% |\n", WORKLOADS[i].name,
           ours[OVER_TCP].resident_mb, ours[OVER_WEBSOCKET].resident_mb, ours[OVER_TLS].resident_mb,
           all[i].peer.resident_mb, 100 * ours[OVER_WEBSOCKET].resident_mb / all[i].peer.resident_mb);
  }
}

static int run_one_trial(char *numbers) {
  int fields[5];
  for (size_t i = 0; i < LENGTH_OF(fields); i++)
    fields[i] = (int)strtol(numbers + (i > 0), &numbers, 10);
  Measures measures = trial_run((Trial){fields[0], fields[1], fields[2], (Carriage)fields[3], fields[4]});
  printf("{\"cpu_ms_tick\": %f, \"bytes_client_tick\": %f, \"rss_mb\": %f}\n", measures.cpu_ms,
         measures.bytes, measures.resident_mb);
  return 0;
}

int main(int argc, char **argv) {
  if (argc == 3 && strcmp(argv[1], "--trial") == 0)
    return run_one_trial(argv[2]);
  const char *peer_command = argc == 3 && strcmp(argv[1], "--colyseus") == 0 ? argv[2] : NULL;
  if (argc > 1 && !peer_command) {
    fputs("usage: sync_bench [--colyseus COMMAND]\n", stderr);
    return 2;
  }
  Results all[LENGTH_OF(WORKLOADS)];
  for (size_t i = 0; i < LENGTH_OF(WORKLOADS); i++)
    all[i] = run_workload(&WORKLOADS[i], peer_command);
  print_tables(all);
  printf("\nEach tick, at 20 a second, a quarter of the entities step one tile and a fiftieth lose health, "
         "through "
         "a real session's setter (in order of creation) and perception, and go to players on loopback; "
         "nothing is recorded. CPU is "
         "the "
         "server process's user and system time, and Colyseus's figures (0.18.17, over WebSocket) are %s.\n",
         peer_command ? "from this run" : "from an earlier run on like hardware");
  return 0;
}
