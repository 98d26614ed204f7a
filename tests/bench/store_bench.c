// What recording costs, how large it is, and how quickly any moment of it is reached.
// `store_bench --hour` runs whole hours, which takes many minutes.
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/base/file.h"
#include "server/load/load.h"
#include "server/record/inquiry.h"
#include "server/record/read/replay.h"
#include "server/record/read/restore.h"
#include "server/record/recorder.h"
#include "tests/support/machine.h"
#include "tests/support/random.h"
#include "tests/support/villages.h"

enum { HOUR = 3600 * TICKS_PER_SECOND, CROWD = 10000, SIDE = 256, PROBES = 6 };

static void must(bool succeeded, const Error *error) {
  if (!succeeded)
    exit((int)error_print(error));
}

static double bytes_of(const char *path) {
  struct stat file = {0};
  stat(path, &file);
  return (double)file.st_size;
}

typedef struct Run {
  World *world;
  Session *session;
  Recorder *recorder;
} Run;

static Run run_begin(const char *world, const char *path) {
  Error error;
  Run run = {.world = world_open(world, &error)};
  must(run.world, &error);
  run.session = session_new(run.world, 1, 1);
  run.recorder = recorder_begin(path, run.session, NULL, &error);
  must(run.recorder, &error);
  return run;
}

static void run_record(Run *run) {
  Error error;
  must(recorder_add(run->recorder, run->session, NULL, 0, &error), &error);
  recorder_save_if_due(run->recorder, run->session);
}

static void run_end(Run *run) {
  Error error;
  must(recorder_close(run->recorder, run->session, &error), &error);
  session_free(run->session);
  world_free(run->world);
}

typedef struct Workload {
  Sim *sim;
  Random random;
  Entity order[CROWD];
} Workload;

// The next of a shuffle.
static Entity pick(Workload *workload, int32_t index) {
  int32_t other = index + random_below(&workload->random, CROWD - index);
  Entity entity = workload->order[other];
  workload->order[other] = workload->order[index];
  return workload->order[index] = entity;
}

static void workload_tick(Workload *workload) {
  State *state = workload->sim->state;
  const Kind *kind = schema_kind(state->schema, "unit");
  const Field *axes[] = {kind_field(kind, "x"), kind_field(kind, "y")};
  const Field *hp = kind_field(kind, "hp");
  state_settle(state);
  events_clear(&workload->sim->events);
  bool scattering = ++workload->sim->tick == 1;
  for (int32_t index = 0; scattering && index < 2 * CROWD; index++)
    state_set(state, workload->order[index / 2], axes[index % 2], 0, random_below(&workload->random, SIDE));
  for (int32_t index = 0; index < CROWD / 4; index++) {
    Entity entity = pick(workload, index);
    const Field *axis = axes[random_below(&workload->random, 2)];
    Value step = random_below(&workload->random, 2) ? 1 : -1;
    Value at = state_get(state, entity, axis, 0);
    state_set(state, entity, axis, 0, at + step < 0 || at + step >= SIDE ? at - step : at + step);
  }
  for (int32_t index = 0; index < CROWD / 50; index++) {
    Entity entity = pick(workload, index);
    state_set(state, entity, hp, 0,
              (state_get(state, entity, hp, 0) + 89 + random_below(&workload->random, 10)) % 100 + 1);
  }
}

static double workload_megabytes_an_hour(Tick ticks) {
  const char *text = "kinds: {unit: {fields: {x: int, y: int, hp: {type: int, start: 100}, action: int}}}\n"
                     "entities: {unit: {kind: unit, count: 10000}}\n";
  Error error;
  must(file_write("crowd.yaml", text, strlen(text), &error), &error);
  Run run = run_begin("crowd.yaml", "crowd.db");
  session_tick(run.session, NULL, 0);
  run_record(&run);
  Workload *workload = NEW(Workload);
  workload->sim = run.session->sim;
  for (int32_t index = 0; index < CROWD; index++)
    workload->order[index] = WORLD_ENTITY + 1 + index;
  while (workload->sim->tick < ticks) {
    workload_tick(workload);
    run_record(&run);
  }
  free(workload);
  run_end(&run);
  return bytes_of("crowd.db") / 1e6 * HOUR / ticks;
}

static double idle_tower_kilobytes(void) {
  Run run = run_begin(TROUPE_SOURCE_DIR "/worlds/tower", "tower.db");
  while (session_tick(run.session, NULL, 0).tick <= HOUR)
    run_record(&run);
  run_end(&run);
  return bytes_of("tower.db") / 1e3;
}

static void record_village(Tick ticks) {
  Error error;
  must(villages_write("village", CROWD / NPCS_PER_VILLAGE, &error), &error);
  Run run = run_begin("village", "village.db");
  double simulating = 0;
  double recording = 0;
  double process = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  for (Tick tick = 0; tick <= ticks; tick++) {
    double start = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    session_tick(run.session, NULL, 0);
    double middle = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    run_record(&run);
    recording += clock_ms(CLOCK_THREAD_CPUTIME_ID) - middle;
    simulating += middle - start;
  }
  double writing = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - process - simulating - recording;
  run_end(&run);
  printf("| village: recording adds to the tick thread's %.2f ms | %.1f%% | under 5%% |\n",
         simulating / ticks, 100 * recording / simulating);
  printf("| village: the writer's thread, a tick | %.2f ms | |\n", writing / ticks);
  printf("| village: an hour | %.0f MB | |\n", bytes_of("village.db") / 1e6 * HOUR / ticks);
}

static void seek(const Recording *recording, Tick tick) {
  Error error;
  Replay *replay = replay_new(recording);
  must(replay_seek(replay, tick, &error), &error);
  replay_free(replay);
}

static void ask_why(const Recording *recording, Tick tick, const char *field) {
  Error error;
  Inquiry *inquiry = inquiry_open("village.db", recording->number, &error);
  must(inquiry, &error);
  json_t *question = json_pack("{sssiss?}", "actor", "soldier_1", "tick", tick, "field", field);
  json_t *answer = inquiry_answer(inquiry, "why", question, &error);
  must(answer, &error);
  json_decref(answer);
  json_decref(question);
  inquiry_close(inquiry);
}

static void why(const Recording *recording, Tick tick) {
  ask_why(recording, tick, NULL);
}

static void why_moved(const Recording *recording, Tick tick) {
  ask_why(recording, tick, "pos");
}

static void why_untouched(const Recording *recording, Tick tick) {
  ask_why(recording, tick, "glyph");
}

static void resume(const Recording *recording, Tick tick) {
  Error error;
  RestoredSession restored;
  must(recording_restore(recording, tick, (Edit){0}, 1, NULL, &restored, &error), &error);
  restored_session_free(&restored);
}

// The worst places are just before a keyframe. These are spread over the session.
static void probe(const Recording *recording, const char *name, void (*reach)(const Recording *, Tick),
                  const char *target) {
  double worst[2] = {0};
  for (int index = 0; index < PROBES; index++) {
    Keyframe keyframe = keyframe_up_to(recording, (Tick)((int64_t)recording->last * index / PROBES));
    Tick tick = keyframe_after(recording, keyframe).tick - 1;
    double start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    reach(recording, tick);
    double spent = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - start;
    worst[2 * index / PROBES] = GREATER(worst[2 * index / PROBES], spent);
  }
  printf("| village: %s, worst in the first and second half | %.0f and %.0f ms | %s |\n", name, worst[0],
         worst[1], target);
}

int main(int argc, char **argv) {
  bool whole = argc > 1 && strcmp(argv[1], "--hour") == 0;
  char folder[] = "/tmp/store_bench.XXXXXX";
  if (!mkdtemp(folder) || chdir(folder) != 0) {
    perror(folder);
    return STATUS_FAILED;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  Tick crowd_ticks = whole ? HOUR : HOUR / 10;
  Tick village_ticks = whole ? HOUR : HOUR / 60;
  puts("| recording | measured | target |\n|---|---|---|");
  printf("| an hour of 10,000 entities, a quarter moving each tick | %.0f MB | under 200 MB |\n",
         workload_megabytes_an_hour(crowd_ticks));
  printf("| an idle hour of the tower | %.0f KB | under 100 KB |\n", idle_tower_kilobytes());
  record_village(village_ticks);
  Error error;
  Recording recording;
  must(recording_open("village.db", ACCESS_READ, LATEST_SESSION, &recording, &error), &error);
  probe(&recording, "seeking", seek, "under 100 ms");
  probe(&recording, "`why`", why, "under 1 s");
  probe(&recording, "`why --field` of one that keeps changing", why_moved, "under 1 s");
  probe(&recording, "`why --field` of one that never changed", why_untouched, "under 1 s");
  probe(&recording, "resuming after a crash", resume, "under 1 s");
  database_close(recording.database);
  printf("\nCPU time, with one worker. The crowd ran for %d ticks and the village of 10,000 NPCs for %d; "
         "sizes are scaled\n"
         "to an hour of %d. Each moment is the last tick before a keyframe, reached from nothing.\n",
         crowd_ticks, village_ticks, HOUR);
  folder_remove(folder);
  return STATUS_DONE;
}
