// What pursuing goals costs a session: a whole hour, and the slowest tick when planning is hard.
#include <stdio.h>
#include <time.h>

#include "server/agents/agents.h"
#include "tests/support/problems.h"
#include "tests/support/worlds.h"

enum { HOUR = 3600 * TICKS_PER_SECOND, TRIAL = 30 * TICKS_PER_SECOND };

static double processor_ms(void) {
  return (double)clock() * 1e3 / CLOCKS_PER_SEC;
}

// `visitor` joins and does nothing; it may be NULL. Frees the world.
static void measure(const char *name, World *world, const char *visitor, Tick ticks, const char *target) {
  Session *session = session_new(world, 1, 1);
  double total = 0;
  double slowest = 0;
  for (Tick tick = 0; tick < ticks; tick++) {
    double began = processor_ms();
    if (visitor && !tick)
      session_command(session, visitor, "join");
    else
      session_tick(session, NULL, 0);
    double took = processor_ms() - began;
    total += took;
    slowest = GREATER(slowest, took);
  }
  AgentCounts counts = agents_counts(session->sim->agents);
  printf("| %s | %d | %llu | %llu | %.0f | %.1f | %s |\n", name, ticks, (unsigned long long)counts.plans,
         (unsigned long long)counts.steps_ended, total, slowest, target);
  session_free(session);
  world_free(world);
}

// The dreamers want a number that cannot be had, and the workers make chairs for ever.
static World *workshop(int dreamers, int workers) {
  Buffer text = {0};
  buffer_format(
      &text,
      "kinds: {person: {fields: {wood: int, chairs: int}}, dreamer: {is: person}, worker: {is: person}}\n"
      "entities: {dreamer: {kind: dreamer, count: %d}, worker: {kind: worker, count: %d}}\n"
      "actions:\n"
      "  chop: {by: person, effects: wood += 2, takes: (10 + random(20)) ticks}\n"
      "  build: {by: person, needs: wood >= 6, effects: [wood -= 6, chairs += 1], takes: 1s}\n"
      "goals:\n"
      "  dream: {for: dreamer, want: [wood * wood = 5, chairs >= 1]}\n"
      "  work: {for: worker, do: build}\n",
      dreamers, workers);
  World *world = world_from_text(text.data);
  buffer_free(&text);
  return world;
}

int main(void) {
  const char *on_time = "slowest under 50";
  puts("| world | ticks | plans | steps | in all, ms | slowest tick, ms | target "
       "|\n|---|---:|---:|---:|---:|---:|---|");
  measure("an hour of the tower", sample_world("tower"), NULL, HOUR, "in all under 1,000");
  measure("the same with a visitor who never follows", sample_world("tower"), "ann", HOUR,
          "in all under 1,000");
  measure("a tower of 30 floors in which 200 staff are stuck", problem_tall_tower(3, 1), NULL, TRIAL,
          on_time);
  measure("1 impossible goal among 1,000 workers", workshop(1, 1000), NULL, TRIAL, on_time);
  measure("200 impossible goals among 1,000 workers", workshop(200, 1000), NULL, TRIAL, on_time);
  measure("1 impossible goal among 10,000 workers", workshop(1, 10000), NULL, TRIAL, on_time);
  puts("\nCPU time of whole ticks on one thread, without recording. The first tick, which makes the entities "
       "and in "
       "which all of them choose a goal, is included.");
  return 0;
}
