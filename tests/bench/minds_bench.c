// How a tick's cost grows from 2,000 to 20,000 NPCs who see, believe, witness and gossip, while recording.
//   minds_bench [NPCS [TICKS [THREADS]]]
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "proto/base/file.h"
#include "server/load/load.h"
#include "server/record/recorder.h"
#include "tests/support/machine.h"

enum {
  WARM_UP_TICKS = 1400, // by then as much is forgotten as is learned
  DEFAULT_TICKS = 600,
  DEFAULT_THREADS = 2,
  TILES_PER_NPC = 40,
  BLOCK = 16, // each block of the town has a house with a door
  HOUSE = 5,
  LARGEST_RULES = 1 << 20,
};

typedef struct Town {
  int32_t npcs;
  int32_t ticks;
  uint32_t threads;
  double median_ms;
  double slow_ms;     // the 99th percentile
  double late_ms;     // the same from when a tick is due
  double keyframe_ms; // the longest pause for one
  double cpu_ms;
  double moves; // a tick
  double beliefs;
  double belief_bytes;
  double memories;
  double memory_bytes;
} Town;

static bool is_wall(int32_t x, int32_t y) {
  bool is_on_edge = x == 0 || y == 0 || x == HOUSE - 1 || y == HOUSE - 1;
  return x < HOUSE && y < HOUSE && is_on_edge && !(x == HOUSE / 2 && y == HOUSE - 1);
}

static World *build_town(const char *folder, int32_t npcs) {
  Error error;
  Buffer text = {0};
  exit_unless(file_read(TROUPE_SOURCE_DIR "/tests/bench/gossips/people.yaml", LARGEST_RULES, &text, &error),
              &error);
  int32_t side = (int32_t)sqrt((double)npcs * TILES_PER_NPC);
  buffer_format(&text, "scatter: [{kind: person, count: %d}, {kind: pilferer, count: %d}, ", npcs - npcs / 10,
                npcs / 10);
  buffer_format(&text, "{kind: ware, count: %d}]\nmap:\n  rows: |\n", npcs / 2);
  for (int32_t y = 0; y < side; y++) {
    buffer_add(&text, "    ");
    for (int32_t x = 0; x < side; x++)
      buffer_add(&text, is_wall(x % BLOCK, y % BLOCK) ? "#" : ".");
    buffer_add(&text, "\n");
  }
  Buffer path = {0};
  buffer_format(&path, "%s/town.yaml", folder);
  exit_unless(file_write(path.data, text.data, text.size, &error), &error);
  World *world = world_open(path.data, &error);
  exit_unless(world, &error);
  buffer_free(&text);
  buffer_free(&path);
  return world;
}

static Frame tick(Session *session, Recorder *recorder) {
  Error error;
  Frame frame = session_tick(session, NULL, 0);
  exit_unless(recorder_add(recorder, session, NULL, 0, &error), &error);
  return frame;
}

// As a server does, it waits until each tick is due, and saves keyframes between ticks.
static void time_ticks(Town *town, Session *session, Recorder *recorder) {
  double *wall = NEW_ARRAY(double, (size_t)town->ticks);
  double *since_due = NEW_ARRAY(double, (size_t)town->ticks);
  double cpu = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  double due = clock_ms(CLOCK_MONOTONIC);
  for (int32_t i = 0; i < town->ticks; i++, due += 1000.0 / TICKS_PER_SECOND) {
    usleep((useconds_t)(1000 * fmax(due - clock_ms(CLOCK_MONOTONIC), 0)));
    double began = clock_ms(CLOCK_MONOTONIC);
    Frame frame = tick(session, recorder);
    double ended = clock_ms(CLOCK_MONOTONIC);
    wall[i] = ended - began;
    since_due[i] = ended - due;
    recorder_save_if_due(recorder, session);
    town->keyframe_ms = fmax(town->keyframe_ms, clock_ms(CLOCK_MONOTONIC) - ended);
    EACH(change, frame.state->changes)
      town->moves += (change->type == CHANGE_SET && change->field == FIELD_POS) / (double)town->ticks;
  }
  Error error;
  exit_unless(recorder_flush(recorder, &error), &error);
  town->cpu_ms = (clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu) / town->ticks;
  town->median_ms = percentile(wall, town->ticks, 50);
  town->slow_ms = percentile(wall, town->ticks, 99);
  town->late_ms = percentile(since_due, town->ticks, 99);
  free(wall);
  free(since_due);
}

// With the room that it has to grow.
static double table_bytes(const State *state, const Record *mind, const Field *table) {
  return (double)(record_pairs(state, mind, table)->capacity * sizeof(Pair));
}

// A belief is what one mind holds of one entity's place. A memory includes who told it.
static void weigh_minds(Town *town, const Sim *sim) {
  const State *state = sim->state;
  EACH_MEMBER(mind, state, schema_kind(state->schema, "person")) {
    const Mentality *mentality = minds_of(&sim->world->minds, mind->kind);
    const Lesson *place = mentality->by_field[FIELD_POS];
    const Field *tables[] = {mentality->seen, place->own->value, place->twin->own->value, place->own->time,
                             place->own->source};
    for (size_t i = 0; i < LENGTH_OF(tables); i++)
      town->belief_bytes += table_bytes(state, mind, tables[i]);
    town->beliefs += record_pairs(state, mind, mentality->seen)->count;
    EACH(told, *record_pairs(state, mind, place->own->time))
      town->beliefs += !state_get(state, mind->id, mentality->seen, told->key);
    town->memory_bytes +=
        table_bytes(state, mind, mentality->deeds) + table_bytes(state, mind, mentality->tellers);
    town->memories += record_pairs(state, mind, mentality->deeds)->count;
  }
}

static void measure(Town *town) {
  Error error;
  char folder[] = "/tmp/troupe-minds-XXXXXX";
  exit_unless(mkdtemp(folder) || error_set(&error, STATUS_FAILED, "cannot make %s", folder), &error);
  World *world = build_town(folder, town->npcs);
  Buffer database = {0};
  buffer_format(&database, "%s/troupe.db", folder);
  Session *session = session_new(world, 1, town->threads);
  Recorder *recorder = recorder_begin(database.data, session, NULL, &error);
  exit_unless(recorder, &error);
  for (int32_t i = 0; i < WARM_UP_TICKS; i++) {
    tick(session, recorder);
    recorder_save_if_due(recorder, session);
  }
  exit_unless(recorder_flush(recorder, &error), &error);
  time_ticks(town, session, recorder);
  weigh_minds(town, session->sim);
  exit_unless(recorder_close(recorder, NULL, &error), &error);
  session_free(session);
  world_free(world);
  buffer_free(&database);
  folder_remove(folder);
}

static void report(const Town *town) {
  printf("%d NPCs, of whom %.0f step in a tick\n", town->npcs, town->moves);
  printf("  a tick: median %.1f ms, p99 %.1f ms; from due until done, p99 %.1f ms\n", town->median_ms,
         town->slow_ms, town->late_ms);
  printf("  the longest pause for a keyframe: %.1f ms\n", town->keyframe_ms);
  printf("  CPU time of all threads: %.0f ns for an NPC and tick\n", town->cpu_ms * 1e6 / town->npcs);
  printf("  %.1f beliefs an NPC, of %.1f bytes; %.1f memories, of %.1f bytes\n", town->beliefs / town->npcs,
         town->belief_bytes / town->beliefs, town->memories / town->npcs,
         town->memory_bytes / town->memories);
}

int main(int count, char **arguments) {
  static const int32_t SIZES[] = {2000, 20000};
  for (size_t i = 0; i < (count > 1 ? 1 : LENGTH_OF(SIZES)); i++) {
    Town town = {count > 1 ? (int32_t)strtol(arguments[1], NULL, 10) : SIZES[i],
                 count > 2 ? (int32_t)strtol(arguments[2], NULL, 10) : DEFAULT_TICKS,
                 .threads = count > 3 ? (uint32_t)strtol(arguments[3], NULL, 10) : DEFAULT_THREADS};
    measure(&town);
    report(&town);
  }
  printf("\nEach session records, and runs at 20 ticks a second after %d ticks of warm-up.\n", WARM_UP_TICKS);
  return 0;
}
