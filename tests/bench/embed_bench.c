// What a session in a game's process costs the game's frame, while the game moves its NPCs and feeds their
// positions 60 times a second; and the size of its recording, and the time to save and load.
//   embed_bench [SECONDS OF PLAY]
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/support/games.h"
#include "tests/support/machine.h"
#include "tests/support/stage.h"

enum { FRAMES_PER_SECOND = 60, SIDE = 200, MOST_NPCS = 1000, SAVES = 5 };

typedef enum Feeding { FEEDS_TILES, FEEDS_NUMBERS, FEEDS_PLACES } Feeding;

typedef struct Walker {
  int64_t step; // 0 while it stands
  int frames_left;
  int32_t done_at; // the tick at which its last step was reported, or 0
  float heading;
} Walker;

typedef struct Crowd {
  TroupeClient *host;
  size_t count;
  TroupeEntity entities[MOST_NPCS];
  Walker walkers[MOST_NPCS];
  float axes[3][MOST_NPCS];
  TroupeVector positions[MOST_NPCS];
  int32_t longest_wait; // in ticks, from `done` to the next start
} Crowd;

// In the host's space, each step is a walk to a `goto`.
static TroupeClient *host_crowd(size_t count, Feeding feeding, const char *recording) {
  bool is_hosts = feeding == FEEDS_PLACES;
  Buffer yaml = {0};
  buffer_format(&yaml,
                is_hosts ? "world: {space: host, bounds: {from: [0, 0, 0], to: [%d, %d, 20]}}\n"
                         : "map: {size: [%d, %d]}\n",
                SIDE, SIDE);
  buffer_format(&yaml,
                "kinds: {guard: {fields: {east: number, north: number, up: number, rounds: int}}}\n"
                "entities: {guard: {kind: guard, count: %zu%s}}\n"
                "actions: {patrol: {by: guard, effects: rounds += 1, %s}}\n"
                "goals: {watch: {for: guard, do: patrol, cooldown: 0s}}\n",
                count, is_hosts ? ", pos: [100, 100, 10]" : "", is_hosts ? "goto: '[random(200), random(200), 0.5]'" : "takes: host");
  TroupeClient *host = game_host(yaml.data, (TroupeHostOptions){.seed = 1, .recording = recording});
  buffer_free(&yaml);
  return host;
}

// Each walks a curve over hilly ground, and turns at the map's edge.
static void move(Crowd *crowd, float seconds) {
  for (size_t i = 0; i < crowd->count; i++) {
    Walker *walker = &crowd->walkers[i];
    TroupeVector *at = &crowd->positions[i];
    bool is_near_edge = fminf(at->x, at->y) < 5 || fmaxf(at->x, at->y) > SIDE - 5;
    walker->heading = is_near_edge ? atan2f(SIDE / 2.0F - at->y, SIDE / 2.0F - at->x)
                                   : walker->heading + seconds * 0.05F * (float)(i % 7);
    crowd->axes[0][i] = at->x += 2 * seconds * cosf(walker->heading);
    crowd->axes[1][i] = at->y += 2 * seconds * sinf(walker->heading);
    crowd->axes[2][i] = at->z = 10 + 3 * sinf(at->x / 20) * cosf(at->y / 20);
  }
}

static void feed(Crowd *crowd, Feeding feeding) {
  static const char *const AXES[] = {"east", "north", "up"};
  TroupeClient *host = crowd->host;
  if (feeding != FEEDS_NUMBERS)
    troupe_set_positions(host, troupe_field_id(host, "pos"), crowd->entities, crowd->positions, crowd->count);
  for (size_t axis = 0; feeding == FEEDS_NUMBERS && axis < LENGTH_OF(AXES); axis++)
    troupe_set_numbers(host, troupe_field_id(host, AXES[axis]), crowd->entities, crowd->axes[axis],
                       crowd->count);
  for (Walker *walker = crowd->walkers; walker < crowd->walkers + crowd->count; walker++) {
    if (walker->step && --walker->frames_left == 0) {
      troupe_finish_step(host, walker->step, true);
      walker->done_at = troupe_status(host)->tick;
    }
  }
}

// A step lasts from 2 to 12 seconds.
static void take_events(Crowd *crowd) {
  for (const TroupeEvent *event; (event = troupe_poll(crowd->host));) {
    if (event->type != TROUPE_START)
      continue;
    Walker *walker = &crowd->walkers[event->actor_id - crowd->entities[0]];
    if (walker->done_at)
      crowd->longest_wait = GREATER(crowd->longest_wait, event->tick - walker->done_at);
    walker->done_at = 0;
    walker->step = event->id;
    walker->frames_left = 2 * FRAMES_PER_SECOND + (int)(event->id * 7919 % (10 * FRAMES_PER_SECOND));
  }
}

static void gather(Crowd *crowd) {
  for (size_t i = 0; i < crowd->count; i++) {
    crowd->entities[i] = troupe_next(crowd->host, i ? crowd->entities[i - 1] : TROUPE_WORLD);
    crowd->positions[i] = (TroupeVector){(float)(10 + i * 37 % 180), (float)(10 + i * 91 % 180), 0};
    crowd->walkers[i].heading = (float)i;
  }
  take_events(crowd);
}

static void time_saves(TroupeClient *host) {
  double saving = 0;
  double loading = 0;
  for (int i = 0; i < SAVES; i++) {
    double start = clock_ms(CLOCK_MONOTONIC);
    Buffer save = game_save(host);
    double saved = clock_ms(CLOCK_MONOTONIC);
    game_carry_out(host, troupe_load(host, save.data, save.size, false));
    saving += saved - start;
    loading += clock_ms(CLOCK_MONOTONIC) - saved;
    buffer_free(&save);
  }
  printf(" %.1f | %.1f |", saving / SAVES, loading / SAVES);
}

static double megabytes_at(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 ? (double)file.st_size / 1e6 : 0;
}

static void measure(size_t count, Feeding feeding, bool records, int seconds) {
  Stage stage = stage_new();
  Crowd *crowd = NEW(Crowd);
  crowd->host = host_crowd(count, feeding, records ? stage.db : NULL);
  crowd->count = count;
  gather(crowd);
  double total = 0;
  double worst = 0;
  int frames = seconds * FRAMES_PER_SECOND;
  for (int frame = 0; frame < frames; frame++) {
    float length = (1 + 0.1F * sinf((float)frame * 12.9898F)) / FRAMES_PER_SECOND; // frames are uneven
    move(crowd, length);
    double start = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    feed(crowd, feeding);
    troupe_advance(crowd->host, length);
    take_events(crowd);
    double spent = clock_ms(CLOCK_THREAD_CPUTIME_ID) - start;
    total += spent;
    worst = GREATER(worst, spent);
  }
  static const char *const FED[] = {"`pos` on a map", "3 `number`s", "`pos` in the host's space"};
  printf("| %zu | %s | %s | %.3f | %.2f | %d |", count, FED[feeding], records ? "yes" : "no", total / frames,
         worst, crowd->longest_wait);
  double megabytes = 0;
  if (records) {
    troupe_close(crowd->host);
    megabytes = megabytes_at(stage.db);
    crowd->host = troupe_host(&(TroupeHostOptions){.recording = stage.db, .resume = true});
  }
  time_saves(crowd->host);
  troupe_close(crowd->host);
  printf(records ? " %.0f |\n" : " |\n", megabytes * 3600 / seconds);
  stage_remove(&stage);
  free(crowd);
}

int main(int count, char **arguments) {
  int seconds = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 120;
  puts("| NPCs | fed | recorded | frame, mean, ms | worst | ticks from `done` to the next start | save, ms | "
       "load, ms | MB an hour |\n|--:|---|---|--:|--:|--:|--:|--:|--:|");
  for (Feeding feeding = FEEDS_TILES; feeding <= FEEDS_PLACES; feeding++) {
    measure(MOST_NPCS, feeding, false, seconds);
    measure(MOST_NPCS, feeding, true, seconds);
    measure(MOST_NPCS / 5, feeding, true, seconds);
  }
  puts("| target | | | 0.3 | 2 | 1 | 20 | 20 | 100 for 200 |\n\n"
       "A frame's time is the CPU time of the game's thread in the library. Saving and loading are wall "
       "time.");
  return 0;
}
