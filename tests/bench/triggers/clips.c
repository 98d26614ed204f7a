// The workload in CLIPS, compiled by hand into its fastest form. Counters only rise, so a trigger can
// turn true only when one reaches the very threshold of a `>=` or `=` clause. Each such clause is a rule
// on a short-lived fact about the update, and asks the host for the trigger's other counters.
#include <clips/clips.h>

#include "proto/base/buffer.h"
#include "tests/bench/triggers/workload.h"

typedef struct Host {
  int counters[CHARACTERS][COUNTERS];
  void *templates[COUNTERS];
  uint32_t update;
  Tally tally;
} Host;

static int read_counter(void *clips) {
  const Host *host = GetEnvironmentContext(clips);
  return host->counters[EnvRtnLong(clips, 1)][EnvRtnLong(clips, 2)];
}

static int note_firing(void *clips) {
  Host *host = GetEnvironmentContext(clips);
  tally_add(&host->tally, host->update, (uint32_t)EnvRtnLong(clips, 1));
  return 0;
}

// Empties the source.
static void build(void *clips, Buffer *source) {
  if (!EnvBuild(clips, source->data)) {
    fprintf(stderr, "CLIPS refused %s\n", source->data);
    exit(EXIT_FAILURE);
  }
  buffer_free(source);
}

static void build_rule(void *clips, const Clauses *trigger, uint32_t number, const Clause *rising) {
  Buffer source = {0};
  buffer_format(&source, "(defrule t%u_%d (counter%d (who ?who) (value %d)) => ", number, rising->counter,
                rising->counter, rising->threshold);
  if (trigger->count > 1)
    buffer_add(&source, trigger->count > 2 ? "(if (and " : "(if ");
  for (const Clause *other = trigger->items; other < trigger->items + trigger->count; other++)
    if (other != rising)
      buffer_format(&source, "(%s (counter ?who %d) %d)", relation_symbol(other->relation), other->counter,
                    other->threshold);
  if (trigger->count > 1)
    buffer_format(&source, "%s then (fired %u)))", trigger->count > 2 ? ")" : "", number);
  else
    buffer_format(&source, "(fired %u))", number);
  build(clips, &source);
}

static void *set_up(Host *host, const Workload *workload) {
  void *clips = CreateEnvironment();
  SetEnvironmentContext(clips, host);
  EnvSetFactDuplication(clips, TRUE);
  EnvDefineFunction2(clips, "counter", 'i', PTIEF read_counter, "read_counter", "22i");
  EnvDefineFunction2(clips, "fired", 'v', PTIEF note_firing, "note_firing", "11i");
  for (int counter = 0; counter < COUNTERS; counter++) {
    char name[32];
    snprintf(name, sizeof name, "counter%d", counter);
    Buffer source = {0};
    buffer_format(&source, "(deftemplate %s (slot who) (slot value))", name);
    build(clips, &source);
    host->templates[counter] = EnvFindDeftemplate(clips, name);
  }
  for (uint32_t number = 0; number < workload->triggers.count; number++) {
    const Clauses *trigger = &workload->triggers.items[number];
    for (uint32_t i = 0; i < trigger->count; i++)
      if (trigger->items[i].relation != NOT_ABOVE)
        build_rule(clips, trigger, number, &trigger->items[i]);
  }
  EnvReset(clips);
  return clips;
}

static void put_number(void *clips, void *fact, const char *slot, int number) {
  DATA_OBJECT value = {.type = INTEGER, .value = EnvAddLong(clips, number)};
  EnvPutFactSlot(clips, fact, slot, &value);
}

Tally run_in_clips(const Workload *workload) {
  Host *host = NEW(Host);
  memcpy(host->counters, workload->starts, sizeof host->counters);
  void *clips = set_up(host, workload);
  double start = cpu_seconds();
  for (; host->update < UPDATES; host->update++) {
    Update update = workload->updates[host->update];
    void *fact = EnvCreateFact(clips, host->templates[update.counter]);
    put_number(clips, fact, "who", update.character);
    put_number(clips, fact, "value", ++host->counters[update.character][update.counter]);
    fact = EnvAssert(clips, fact);
    EnvRun(clips, -1);
    EnvRetract(clips, fact);
  }
  Tally tally = host->tally;
  tally.seconds = cpu_seconds() - start;
  DestroyEnvironment(clips);
  free(host);
  return tally;
}
