// What keeps a rule or a dialogue from firing.
#pragma once
#include "server/triggers/explain.h"

enum { MOST_CONTENDERS = 4 };

// The bindings that have the least against them, in that order.
typedef struct Contenders {
  Firing firings[MOST_CONTENDERS];
  uint32_t faults[MOST_CONTENDERS];
  uint32_t count;
  uint32_t tried;
} Contenders;

// The first `given` parameters keep their values.
Contenders contenders_find(const Sim *sim, const Firing *prompted, uint32_t given);
// Appends a clause, or returns false if nothing hinders it. Unless `is_bound`, it passes over what depends on
// the parameters.
bool hindrance_explain(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound, Tense tense);
