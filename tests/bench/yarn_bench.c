// How fast Yarn loads and plays, beside Yarn Spinner if `--peer COMMAND` is given.
//
// The command gets the story's path. It prints the milliseconds that compiling took, and the nanoseconds for
// a line or an offer with and without its words filled in and its markup parsed. It plays `Scene0` to
// `Scene1999` side by side, and always picks the first option.
#include <stdio.h>
#include <unistd.h>

#include "server/dialogue/dialogue.h"
#include "server/load/load.h"
#include "tests/support/machine.h"
#include "tests/support/worlds.h"

enum { SCENES = 5000, VARIABLES = 200, PLAYERS = 2000, REPEATS = 5, SKIPPED_TICKS = 100, PACED_TICKS = 1200 };

// Each scene has 20 lines.
static Buffer write_story(void) {
  Buffer story = {0};
  for (int scene = 0; scene < SCENES; scene++) {
    int coins = scene % VARIABLES;
    buffer_format(&story, "title: Scene%d\n---\n", scene);
    buffer_format(&story, "Penny: Welcome to scene %d of our long story, traveller.\n", scene);
    buffer_add(&story, "Player: It has been a while since I came this way.\n");
    buffer_format(&story, "<<if $coins%d > 2 and visited(\"Scene0\")>>\n", coins);
    buffer_add(&story, "    Penny: You have done well for yourself.\n<<else>>\n");
    buffer_format(&story, "    Penny: Only {$coins%d} coins? That will not go far.\n<<endif>>\n", coins);
    buffer_format(&story, "Penny: Mind the [b]third[/b] step. #line:step%d\n", scene);
    buffer_add(&story, "The floor creaks, and somewhere a door closes.\n-> Ask about the locket.\n");
    buffer_format(&story, "    <<set $coins%d += 1>>\n    Penny: I found it by the river.\n", coins);
    buffer_format(&story, "-> Offer to pay. <<if $coins%d > 0>>\n    Penny: Keep your money.\n", coins);
    buffer_add(&story, "-> Say nothing.\nPenny: Come, there is more to see.\n");
    buffer_format(&story, "<<jump Scene%d>>\n===\n", (scene + 1) % SCENES);
  }
  return story;
}

// Each player has a room with someone to talk to.
static Buffer write_world(void) {
  Buffer world = {0};
  buffer_add(&world, "world: {player: {kind: guest}}\nkinds: {room: {}, guest: {}, guide: {}}\nentities:\n");
  for (int i = 0; i < PLAYERS; i++)
    buffer_format(&world, "  room%d: {kind: room}\n  guide%d: {kind: guide, title: Penny, at: room%d}\n", i,
                  i, i);
  buffer_add(&world, "dialogue:\n");
  for (int i = 0; i < PLAYERS; i++)
    buffer_format(&world, "  Scene%d: {for: guide, on: talk, when: self = guide%d}\n", i, i);
  return world;
}

static World *load(Sources sources, double *milliseconds) {
  Diagnostics diagnostics = {0};
  double start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  World *world = world_load_sources(sources, &diagnostics);
  *milliseconds = LESSER(*milliseconds, clock_ms(CLOCK_PROCESS_CPUTIME_ID) - start);
  if (!world || diagnostics.all.count)
    abort();
  diagnostics_free(&diagnostics);
  return world;
}

typedef struct Crowd {
  Session *session;
  Entity players[PLAYERS];
  double phase_began;
  double milliseconds; // in dialogue's commands and in the story phase
  double slowest;
  uint64_t steps;
} Crowd;

static void time_story_phase(void *context, Phase phase) {
  Crowd *crowd = context;
  if (phase == PHASE_MOVEMENT)
    crowd->phase_began = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  else if (phase == PHASE_STORY)
    crowd->milliseconds += clock_ms(CLOCK_PROCESS_CPUTIME_ID) - crowd->phase_began;
}

// They come over five seconds, so that they are not all in step.
static void gather(Crowd *crowd, const World *world) {
  enum { ARRIVALS = 20 };
  Session *session = crowd->session = session_new(world, 1, 1);
  Arena arena = {0};
  for (int first = 0; first < PLAYERS; first += ARRIVALS) {
    Command commands[3 * ARRIVALS];
    for (int i = first, count = 0; i < first + ARRIVALS; i++) {
      const char *name = arena_format(&arena, "p%d", i);
      commands[count++] = (Command){name, "join", .trusted = true};
      commands[count++] =
          (Command){"host", arena_format(&arena, "set %s.at = room%d", name, i), .trusted = true};
      commands[count++] = (Command){name, "talk to penny", .trusted = true};
    }
    session_tick(session, commands, LENGTH_OF(commands));
  }
  for (int i = 0; i < PLAYERS; i++)
    crowd->players[i] = state_find(session->sim->state, arena_format(&arena, "p%d", i));
  arena_free(&arena);
  session->phase_ended = time_story_phase;
  session->phase_context = crowd;
}

static void play(Crowd *crowd, Tick ticks, bool skips) {
  Sim *sim = crowd->session->sim;
  crowd->milliseconds = crowd->slowest = 0;
  crowd->steps = 0;
  for (Tick tick = 0; tick < ticks; tick++) {
    double before = crowd->milliseconds;
    double start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    Error error;
    for (int i = 0; i < PLAYERS; i++)
      if (dialogue_offered_at(sim, crowd->players[i]) >= 0)
        dialogue_choose(sim, crowd->players[i], 1, &error);
      else if (skips)
        dialogue_next(sim, crowd->players[i]);
    crowd->milliseconds += clock_ms(CLOCK_PROCESS_CPUTIME_ID) - start;
    Frame frame = session_tick(crowd->session, NULL, 0);
    EACH(event, frame.events->all)
      crowd->steps +=
          event->type == EVENT_SAY || (event->type == EVENT_CHOICES && event_detail(event, "choices")->count);
    crowd->slowest = GREATER(crowd->slowest, crowd->milliseconds - before);
  }
}

// Leaves the figures at 0 if the peer does not give them.
static void ask_peer(const char *peer, const Buffer *story, double figures[3]) {
  char path[] = "/tmp/troupe-yarn-XXXXXX";
  FILE *file = fdopen(mkstemp(path), "w");
  fwrite(story->data, 1, story->size, file);
  fclose(file);
  Buffer command = {0};
  buffer_format(&command, "%s %s", peer, path);
  FILE *output = popen(command.data, "r"); // NOLINT(cert-env33-c): the user names this command
  char line[200] = "";
  char *at = fgets(line, sizeof line, output);
  for (int i = 0; at && i < 3; i++)
    figures[i] = strtod(at, &at);
  pclose(output);
  unlink(path);
  buffer_free(&command);
}

static void print_row(const char *what, double own, double peer, const char *unit, const char *target) {
  printf("| %s | %.*f %s | ", what, own < 10 ? 2 : 0, own, unit);
  if (peer)
    printf("%.0f %s | %.1fx | %s |\n", peer, unit, peer / own, target);
  else
    printf("| | %s |\n", target);
}

int main(int count, char **arguments) {
  Buffer story = write_story();
  Buffer yaml = write_world();
  Source sources[] = {{"story.yarn", story.data, story.size}, {"world.yaml", yaml.data, yaml.size}};
  double loading = INFINITY;
  for (int i = 0; i < REPEATS; i++)
    world_free(load((Sources){sources, 1}, &loading));
  World *world = load((Sources){sources, 2}, &(double){0});
  Crowd *crowd = NEW(Crowd);
  gather(crowd, world);
  play(crowd, PACED_TICKS, false);
  double mean = crowd->milliseconds / PACED_TICKS;
  double slowest = crowd->slowest;
  double stepping = INFINITY;
  for (int i = 0; i < REPEATS; i++) {
    play(crowd, SKIPPED_TICKS, true);
    stepping = LESSER(stepping, crowd->milliseconds * 1e6 / (double)crowd->steps);
  }
  double peer[3] = {0};
  if (count == 3 && strcmp(arguments[1], "--peer") == 0)
    ask_peer(arguments[2], &story, peer);
  printf("| | Troupe | Yarn Spinner 3 | ratio | target |\n|---|---|---|---|---|\n");
  print_row("loading 100,000 lines", loading, peer[0], "ms", "under 300 ms, 10x");
  print_row("a line or an offer, with its words and markup", stepping, peer[1], "ns", "2x");
  print_row("the same, beside Yarn Spinner's bare line ids", stepping, peer[2], "ns", "");
  print_row("dialogue in a tick with 2,000 conversations, mean", mean, 0, "ms", "under 1 ms");
  print_row("the same, in the slowest of 1,200 ticks", slowest, 0, "ms", "");
  printf("\nCPU time on one thread. The story has %d nodes with lines, conditions, variables, markup, "
         "options and jumps. "
         "For the time of a step, %d players each go on at every tick; Troupe's includes the queue, who "
         "hears it, and the "
         "events. For the share of a tick, lines take their time.\n",
         SCENES, PLAYERS);
  session_free(crowd->session);
  free(crowd);
  world_free(world);
  buffer_free(&story);
  buffer_free(&yaml);
  return 0;
}
