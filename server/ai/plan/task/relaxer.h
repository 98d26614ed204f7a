// What building the relaxed task and finding what it reaches have in common.
#pragma once
#include "server/ai/plan/task/relaxed.h"

typedef ARRAY(uint32_t) Indexes;

// A move gives a fact if the terms hold too.
typedef struct Achievement {
  uint32_t move;
  uint32_t fact;
  TermId condition;
  int32_t gain;
  uint32_t source;
} Achievement;

struct Relaxer {
  Grounder *grounder;
  Relaxed relaxed;
  Indexes fact_of_term;    // 0 if it has none
  Indexes supplies;        // by variable, up and then down
  ARRAY(Range) updates_of; // by variable, in `update_order`
  Indexes update_order;
  ARRAY(Achievement) achievements;
  ARRAY(Achievement) by_move;
  ARRAY(Range) achievements_of; // by move
  Indexes stack;
  Values present;
  ARRAY(bool) reached;
};
