// How many updates a second the trigger phase keeps up with, beside CLIPS.
#include <inttypes.h>
#include <stdio.h>

#include "server/dialogue/dialogue.h"
#include "tests/bench/triggers/workload.h"
#include "tests/support/worlds.h"

enum { REPEATS = 5 };

typedef struct Size {
  uint32_t triggers;
  int target; // times the speed of CLIPS
} Size;

static World *world_of(const Workload *workload) {
  Buffer yaml = {0};
  buffer_add(&yaml, "kinds:\n  character:\n    fields:\n      memories:\n");
  for (int counter = 0; counter < COUNTERS; counter++)
    buffer_format(&yaml, "        c%d: int\n", counter);
  buffer_add(&yaml, "entities:\n");
  for (int character = 0; character < CHARACTERS; character++) {
    buffer_format(&yaml, "  e%d:\n    kind: character\n    memories:\n", character);
    for (int counter = 0; counter < COUNTERS; counter++)
      buffer_format(&yaml, "      c%d: %d\n", counter, workload->starts[character][counter]);
  }
  buffer_add(&yaml, "rules:\n");
  for (uint32_t number = 0; number < workload->triggers.count; number++) {
    const Clauses *trigger = &workload->triggers.items[number];
    buffer_format(&yaml, "  t%u:\n    for: character\n    effects: []\n    when:\n", number);
    for (const Clause *clause = trigger->items; clause < trigger->items + trigger->count; clause++)
      buffer_format(&yaml, "      - memories.c%d %s %d\n", clause->counter, relation_symbol(clause->relation),
                    clause->threshold);
  }
  World *world = world_from_text(yaml.data);
  buffer_free(&yaml);
  return world;
}

static void end_tick(Sim *sim) {
  events_clear(&sim->events);
  state_settle(sim->state);
}

// Reading a rule's number back from its name is no part of the work, so a timed pass only counts events.
static Tally run_in_troupe(const World *world, const Workload *workload, bool with_checksum) {
  Sim *sim = sim_new(world, 1, 1);
  sim->tick = 0;
  sim_populate(sim);
  dialogue_advance(sim);
  end_tick(sim);
  const Kind *kind = schema_kind(world->schema, "character");
  const Field *const *counters = kind->fields.items + kind_field(kind, "memories.c0")->offset;
  Entity first = state_find(sim->state, "e0");
  Tally tally = {0};
  double start = cpu_seconds();
  for (uint32_t i = 0; i < UPDATES; i++) {
    Entity character = first + workload->updates[i].character;
    const Field *counter = counters[workload->updates[i].counter];
    state_set(sim->state, character, counter, 0, state_get(sim->state, character, counter, 0) + 1);
    dialogue_advance(sim);
    if (with_checksum)
      EACH(event, sim->events.all)
        tally_add(&tally, i, (uint32_t)strtoul(event_detail(event, "rule")->string + 1, NULL, 10));
    else
      tally.fired += sim->events.all.count;
    end_tick(sim);
  }
  tally.seconds = cpu_seconds() - start;
  sim_free(sim);
  return tally;
}

static double millions_a_second(double seconds) {
  return UPDATES / seconds / 1e6;
}

// Whether the two agree on what fired.
static bool measure(Size size) {
  Workload *workload = workload_new(size.triggers);
  World *world = world_of(workload);
  Tally ours = run_in_troupe(world, workload, true);
  double our_best = ours.seconds;
  double their_best = 0;
  bool agree = true;
  for (int i = 0; i < REPEATS; i++) {
    Tally timed = run_in_troupe(world, workload, false);
    our_best = LESSER(our_best, timed.seconds);
    agree &= timed.fired == ours.fired;
#ifdef WITH_CLIPS
    Tally theirs = run_in_clips(workload);
    their_best = i ? LESSER(their_best, theirs.seconds) : theirs.seconds;
    agree &= theirs.fired == ours.fired && theirs.checksum == ours.checksum;
#endif
  }
  printf("| %u | %" PRIu64 " | %.2f M | ", size.triggers, ours.fired, millions_a_second(our_best));
  if (their_best > 0)
    printf("%.2f M | %.1fx | %dx |\n", millions_a_second(their_best), their_best / our_best, size.target);
  else
    printf("not installed | | %dx |\n", size.target);
  world_free(world);
  workload_free(workload);
  return agree;
}

int main(void) {
  static const Size sizes[] = {{100, 2}, {1000, 2}, {10000, 10}};
  printf("| triggers | fired | Troupe, updates a second | CLIPS 6.30, hand-compiled | ratio | target |\n"
         "|---|---|---|---|---|---|\n");
  for (size_t i = 0; i < LENGTH_OF(sizes); i++)
    if (!measure(sizes[i])) {
      fprintf(stderr, "The runs disagree on what fired.\n");
      return EXIT_FAILURE;
    }
  printf("\n%d characters have %d counters each, and every trigger (one to three comparisons). Each of %d "
         "updates adds 1 to a counter through the engine's setter and is followed by the whole story phase, "
         "which makes an event for each rule that fires; the figures are the best CPU time of %d runs, and "
         "the two engines must agree on which trigger fired at which update.\n",
         CHARACTERS, COUNTERS, UPDATES, REPEATS);
}
