// What the files that build the relaxed task, and find what it reaches, have in common.
#pragma once
#include "server/planner/task/relaxed.h"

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
  Indexes first_assigning;         // by term: 1 + the first update that assigns this constant, or 0
  Indexes next_assigning;          // by update: likewise the next
  ARRAY(bool) has_computed_update; // by variable
  ARRAY(Achievement) achievements;
  ARRAY(Achievement) by_move;
  ARRAY(Range) achievements_of; // by move
  Indexes stack;
  Values present;
  uint64_t operations; // in terms that were evaluated, and not yet charged
  ARRAY(bool) reached;
};

// relaxed.c
uint32_t relaxer_supply_for(Relaxer *relaxer, uint32_t variable, Direction direction);
// Pushes on `stack` the fact of each part of the term that `and` joins, unless it is there from `first` on.
void relaxer_push_parts(Relaxer *relaxer, TermId id, uint32_t first);
// Pops its needs from `stack`. More that it gives may be pushed on `links` next.
Inference *relaxer_add_rule(Relaxer *relaxer, int32_t move, uint32_t first, uint32_t gives);

// makers.c
// Adds rules without moves, and achievements; and the facts that those need.
void relaxer_find_makers(Relaxer *relaxer, uint32_t fact);
