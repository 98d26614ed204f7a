// How a tick's cost grows from 1,000 to 100,000 NPCs that plan, walk and fight, while recording.
//   village_bench [NPCS [TICKS [THREADS]]]
//   village_bench --write FOLDER NPCS
#include <malloc.h>
#include <stdio.h>

#include "server/agents/agents.h"
#include "server/load/load.h"
#include "server/record/recorder.h"
#include "server/space/space.h"
#include "tests/support/machine.h"
#include "tests/support/villages.h"

enum { WARM_UP_TICKS = 200, DEFAULT_TICKS = 600, DEFAULT_THREADS = 2, RECORDING = PHASE_COUNT };

typedef struct Figures {
  int32_t wanted;
  int32_t ticks;
  uint32_t threads;
  double npcs; // this and the next four are means over the ticks
  double entities;
  double cpu_ms; // of all threads
  double phase_ms[PHASE_COUNT + 1];
  double median_ms;
  double slow_ms;      // the 99th percentile
  double slow_main_ms; // the same in the main thread's CPU time, which other programs disturb less
  double slowest_main_ms;
  double start_seconds;
  double map_bytes;
  double other_bytes;
  AgentCounts agents;
  SpaceCounts space;
  uint64_t deaths;
  double phase_began;
} Figures;

static double bytes_allocated(void) {
  struct mallinfo2 info = mallinfo2();
  return (double)(info.uordblks + info.hblkhd);
}

static void time_phase(void *context, Phase phase) {
  Figures *figures = context;
  double now = clock_ms(CLOCK_THREAD_CPUTIME_ID);
  figures->phase_ms[phase] += (now - figures->phase_began) / figures->ticks;
  figures->phase_began = now;
}

static Frame tick(Session *session, Recorder *recorder) {
  Error error;
  Frame frame = session_tick(session, NULL, 0);
  exit_unless(recorder_add(recorder, session, NULL, 0, &error), &error);
  recorder_save_if_due(recorder, session);
  return frame;
}

static void count_frame(Figures *figures, Frame frame) {
  const Schema *schema = frame.state->schema;
  const Kind *unit = schema_kind(schema, "unit");
  figures->npcs += state_count(frame.state, unit) / (double)figures->ticks;
  figures->entities += state_count(frame.state, schema->kinds.items[ROOT_KIND]) / (double)figures->ticks;
  EACH(record, frame.state->removed)
    figures->deaths += kind_is((*record)->kind, unit);
}

static void measure_ticks(Figures *figures, Session *session, Recorder *recorder) {
  double *wall = NEW_ARRAY(double, (size_t)figures->ticks);
  double *on_main = NEW_ARRAY(double, (size_t)figures->ticks);
  AgentCounts agents = agents_counts(session->sim->agents);
  SpaceCounts space = space_counts(session->sim);
  session->phase_ended = time_phase;
  session->phase_context = figures;
  double cpu = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  for (int32_t i = 0; i < figures->ticks; i++) {
    double began = clock_ms(CLOCK_MONOTONIC);
    double main_began = figures->phase_began = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    Frame frame = tick(session, recorder);
    time_phase(figures, (Phase)RECORDING);
    wall[i] = clock_ms(CLOCK_MONOTONIC) - began;
    on_main[i] = figures->phase_began - main_began;
    count_frame(figures, frame);
  }
  Error error;
  exit_unless(recorder_flush(recorder, &error), &error);
  figures->cpu_ms = (clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu) / figures->ticks;
  figures->median_ms = percentile(wall, figures->ticks, 50);
  figures->slow_ms = percentile(wall, figures->ticks, 99);
  figures->slow_main_ms = percentile(on_main, figures->ticks, 99);
  figures->slowest_main_ms = percentile(on_main, figures->ticks, 100);
  figures->agents = agents_counts(session->sim->agents);
  figures->agents.plans -= agents.plans;
  figures->agents.steps_ended -= agents.steps_ended;
  figures->space = space_counts(session->sim);
  figures->space.steps -= space.steps;
  figures->space.tiles_searched -= space.tiles_searched;
  figures->agents.thoughts -= agents.thoughts;
  figures->space.paths -= space.paths;
  free(wall);
  free(on_main);
}

static void measure(Figures *figures) {
  Error error;
  char folder[] = "/tmp/troupe-villages-XXXXXX";
  exit_unless(mkdtemp(folder) || error_set(&error, STATUS_FAILED, "cannot make %s", folder), &error);
  exit_unless(villages_write(folder, figures->wanted / NPCS_PER_VILLAGE, &error), &error);
  Buffer database = {0};
  buffer_format(&database, "%s/troupe.db", folder);

  double began = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  double bytes_before = bytes_allocated();
  World *world = world_open(folder, &error);
  exit_unless(world, &error);
  double bytes_loaded = bytes_allocated();
  Session *session = session_new(world, 1, figures->threads);
  figures->map_bytes = bytes_allocated() - bytes_loaded;
  Recorder *recorder = recorder_begin(database.data, session, NULL, &error);
  exit_unless(recorder, &error);
  tick(session, recorder);
  figures->start_seconds = (clock_ms(CLOCK_PROCESS_CPUTIME_ID) - began) / 1e3;

  for (int32_t i = 0; i < WARM_UP_TICKS; i++)
    tick(session, recorder);
  measure_ticks(figures, session, recorder);
  figures->other_bytes = bytes_allocated() - bytes_before - figures->map_bytes;

  exit_unless(recorder_close(recorder, NULL, &error), &error);
  session_free(session);
  world_free(world);
  buffer_free(&database);
  folder_remove(folder);
}

#define ROW(label, target, format, ...)                        \
  do {                                                         \
    printf("| %s |", label);                                   \
    for (const Figures *run = runs; run < runs + count; run++) \
      printf(" " format " |", __VA_ARGS__);                    \
    printf(" %s |\n", target);                                 \
  } while (0)

static void report(const Figures *runs, size_t count) {
  ROW("NPCs at the start", "target", "%d", run->wanted);
  ROW("---", "---", "%s", "---:");
  ROW("NPCs alive, mean", "", "%.0f", run->npcs);
  ROW("entities, mean", "", "%.0f", run->entities);
  ROW("tick, median, ms", "", "%.2f", run->median_ms);
  ROW("tick, 99th percentile, ms", "< 50", "%.2f", run->slow_ms);
  ROW("the same in the main thread's CPU time, ms", "", "%.2f", run->slow_main_ms);
  ROW("the slowest by that measure, with a stage of a keyframe, ms", "", "%.2f", run->slowest_main_ms);
  ROW("CPU time of all threads, ms a tick", "", "%.2f", run->cpu_ms);
  ROW("CPU time, ns an NPC and tick", "within 1.5x", "%.0f", run->cpu_ms * 1e6 / run->npcs);
  for (Phase phase = 0; phase <= (Phase)RECORDING; phase++) {
    char label[80];
    snprintf(label, sizeof label, "main thread: %s, ms",
             phase < PHASE_COUNT ? phase_name(phase) : "recording");
    ROW(label, "", "%.3f", run->phase_ms[phase]);
  }
  ROW("NPCs that think a tick", "", "%.1f", (double)run->agents.thoughts / run->ticks);
  ROW("plans a tick", "", "%.1f", (double)run->agents.plans / run->ticks);
  ROW("actions ended a tick", "", "%.1f", (double)run->agents.steps_ended / run->ticks);
  ROW("paths a tick", "", "%.1f", (double)run->space.paths / run->ticks);
  ROW("tiles searched a tick", "", "%.0f", (double)run->space.tiles_searched / run->ticks);
  ROW("steps on the map a tick", "", "%.0f", (double)run->space.steps / run->ticks);
  ROW("deaths a tick", "", "%.2f", (double)run->deaths / run->ticks);
  ROW("memory of the map's tiles, MB", "", "%.1f", run->map_bytes / 1e6);
  ROW("all other memory, bytes an NPC", "< 2048", "%.0f", run->other_bytes / run->npcs);
  ROW("the same, bytes an entity (with trees, sheep and buildings)", "", "%.0f",
      run->other_bytes / run->entities);
  ROW("start-up, CPU s", "< 3", "%.2f", run->start_seconds);
  printf("\nOne map is tiled with villages of %d NPCs under the rules in `tests/bench/villages`, and "
         "recorded to "
         "a file; %d ticks on %u threads are timed after %d of warm-up. Start-up runs from reading the files "
         "to the "
         "end of tick 0, and memory is all that is allocated, used or not, with the recorder's.\n",
         NPCS_PER_VILLAGE, runs->ticks, runs->threads, WARM_UP_TICKS);
}

static int32_t argument(int count, char **arguments, int index, int32_t least, int32_t otherwise) {
  long number = index < count ? strtol(arguments[index], NULL, 10) : otherwise;
  return (int32_t)LESSER(GREATER(number, least), INT32_MAX);
}

int main(int count, char **arguments) {
  if (count == 4 && strcmp(arguments[1], "--write") == 0) {
    Error error;
    int32_t npcs = argument(count, arguments, 3, NPCS_PER_VILLAGE, 0);
    exit_unless(villages_write(arguments[2], npcs / NPCS_PER_VILLAGE, &error), &error);
    return 0;
  }
  Figures runs[] = {{.wanted = argument(count, arguments, 1, NPCS_PER_VILLAGE, 1000)},
                    {.wanted = 10000},
                    {.wanted = 100000}};
  size_t run_count = count > 1 ? 1 : LENGTH_OF(runs);
  for (size_t i = 0; i < run_count; i++) {
    runs[i].ticks = argument(count, arguments, 2, 1, DEFAULT_TICKS);
    runs[i].threads = (uint32_t)argument(count, arguments, 3, 1, DEFAULT_THREADS);
    measure(&runs[i]);
  }
  report(runs, run_count);
  return 0;
}
