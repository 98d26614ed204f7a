// Characters with counters, triggers that compare some counters with constants, and updates that each
// add 1 to one counter.
#pragma once
#include "proto/base/array.h"

enum { CHARACTERS = 100, COUNTERS = 200, UPDATES = 200000, MAX_CLAUSES = 3 };

typedef enum Relation { NOT_BELOW, NOT_ABOVE, EQUAL_TO, RELATION_COUNT } Relation;

typedef struct Clause {
  int counter;
  Relation relation;
  int threshold;
} Clause;

typedef struct Clauses {
  Clause items[MAX_CLAUSES];
  uint32_t count;
} Clauses;

typedef struct Update {
  int character;
  int counter;
} Update;

typedef struct Workload {
  ARRAY(Clauses) triggers;
  int starts[CHARACTERS][COUNTERS];
  Update updates[UPDATES];
} Workload;

// What one pass over the updates came to. Triggers that hold at the start do not count.
typedef struct Tally {
  double seconds;
  uint64_t fired;
  uint64_t checksum; // of which trigger fired at which update
} Tally;

Workload *workload_new(uint32_t trigger_count);
void workload_free(Workload *workload);
// As both languages write it.
const char *relation_symbol(Relation relation);
void tally_add(Tally *tally, uint32_t update, uint32_t trigger);
double cpu_seconds(void);

Tally run_in_clips(const Workload *workload);
