// The delete relaxation of a task (Bonet and Geffner, 2001): what once holds goes on holding. It has facts,
// and rules that lead from some to others. A comparison of numbers needs a supply, the fact that a variable
// moves up or down, as in Metric-FF (Hoffmann, 2003). Every heuristic is worked out on it, and what it cannot
// reach no plan can.
#pragma once
#include "server/planner/ground/grounder.h"

enum { FACT_ALWAYS, FACT_GOAL };
enum { GOAL_RULE }; // needs the parts of the goal

enum { VALUE_TRIGGERS = 1024 };

// Stands for a variable's taking or leaving a value. These follow the variables, and several may share one.
static inline uint32_t value_trigger(uint32_t variable_count, uint32_t variable, Value value) {
  return variable_count + (variable * 331 + (uint32_t)value) % VALUE_TRIGGERS;
}

typedef enum FactType {
  FACT_TEST,    // a term that is looked up in the state
  FACT_DERIVED, // an `and` or an `or`, which follows from others
  FACT_SUPPLY,  // that a variable moves one way: true in no state
} FactType;

typedef struct Fact {
  FactType type;
  TermId term;         // of a supply, its variable
  Direction direction; // of a supply
  uint32_t supply;     // of a comparison that only one variable can meet; else 0
  Range uses;          // in `links`: the rules that need it
  Range makers;        // and those that give it
  Range triggers;      // and what may turn it: variables that change, or value_triggers
} Fact;

typedef struct Inference {
  int32_t move; // whose cost it bears, or NO_INDEX
  Range needs;  // facts, in `links`; never empty
  Range gives;
  Value rate;      // from a supply to a comparison: by how much one unit of it helps
  int32_t gain;    // to a supply: the update that moves it
  uint32_t source; // and if that adds another variable to it, the supply of that one
} Inference;

// A move uses up what one of its own needs asks for.
typedef struct Drain {
  uint32_t need;
  TermId amount;
} Drain;

typedef struct Relaxed {
  ARRAY(Fact) facts;
  ARRAY(Inference) rules; // a move's are together
  ARRAY(uint32_t) links;
  ARRAY(Drain) drains;
  ARRAY(Range) drains_by_move;
  ARRAY(Range) rules_by_move;
  bool has_supplies;
  bool has_value_triggers;
} Relaxed;

typedef struct Relaxer Relaxer;
Relaxer *relaxer_new(void);
void relaxer_free(Relaxer *relaxer);
// Adds terms to the grounder's. The result lasts until the next call.
const Relaxed *relax(Relaxer *relaxer, Grounder *grounder);
// By fact: whether it can be reached from the variables' present values. Needs a breadth that knows them.
const bool *relaxer_reach(Relaxer *relaxer);
// The fact of a need of the goal or of a move, or one that it cannot do without which is out of reach.
// FACT_ALWAYS if it is within reach.
uint32_t relaxer_unreached(Relaxer *relaxer, TermId need);
// Drops the grounder's moves that are out of reach, and tells whether there were any.
bool relaxer_prune(Relaxer *relaxer);
