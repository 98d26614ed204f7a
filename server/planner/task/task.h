// All that a search reads: states of a few words, and moves that test and set their bits.
#pragma once
#include "server/planner/task/relaxed.h"

enum { NIBBLES = 16, TINY_MOVES = 64, TINY_COST = 63 };

typedef struct StateBits {
  uint64_t mask;
  uint64_t value;
  uint32_t word;
} StateBits;
typedef LIST(const StateBits) BitsList;

typedef struct PackedTest {
  BitsList bits;
  TermId rest;
} PackedTest;

typedef struct PackedMove {
  PackedTest needs;
  BitsList writes;
  LIST(const Update) updates; // those that depend on the state
  Range all_updates;          // among the task's
  TermId guard;               // the needs that no move changes
  TermId cost;
  bool has_moving_cost; // else it is the same in every state of one search
  const Action *action;
  const Value *arguments;
} PackedMove;

// Where a variable lies in a state. One that no move changes has a mask of 0, and is only in the values.
typedef struct Slot {
  uint32_t word;
  uint32_t shift;
  uint32_t mask;
} Slot;

typedef struct Input {
  WorldQuestion question;
  uint32_t variable;
  Slot slot;
} Input;

// Moves that need these bits, so that most are never looked at.
typedef struct Gate {
  StateBits bits;
  Range moves; // in `gated`
} Gate;

typedef struct FactBits {
  StateBits bits;
  uint32_t fact;
} FactBits;

// One word, at most TINY_MOVES moves, small fixed costs, and nothing but bits to test and set.
typedef struct Tiny {
  uint64_t sieve[NIBBLES][NIBBLES]; // by nibble of the state and its value: the moves that it allows
  uint32_t nibbles;
  uint64_t keep[TINY_MOVES];
  uint64_t set[TINY_MOVES];
  uint8_t cost[TINY_MOVES];
  uint32_t least_cost;
  StateBits goal;
} Tiny;

typedef struct Task {
  Arena arena;
  // For which requests it holds.
  const Goal *goal;
  Breadth breadth;
  LIST(const Value) answers;
  LIST(const WorldQuestion) questions; // of a general task, as are the next
  LIST(const Symbol) symbols;          // only their kinds count
  Omissions omissions;
  const char *refusal; // if set, there is nothing below
  uint64_t effort;     // of making it

  LIST(const Input) inputs;
  uint32_t variable_count;
  uint32_t width; // of a state, in words
  const Slot *slots;
  const Term *terms;
  const Terrain *terrain;
  const Update *updates; // all of them
  LIST(const PackedMove) moves;
  LIST(const uint32_t) guarded; // the moves that have a guard
  LIST(const Gate) gates;
  const uint32_t *gated;
  PackedTest want;
  TermId during;
  TermId estimate;
  const Tiny *tiny; // may be NULL

  Relaxed relaxed; // in the arena
  // Each FACT_TEST is in one of these.
  LIST(const FactBits) bit_facts;
  LIST(const uint32_t) term_facts;
  LIST(const uint32_t) settled_facts; // no move changes them
} Task;

// From a grounder that has just run, refused or not.
Task *task_new(Grounder *grounder, Relaxer *relaxer);
void task_free(Task *task);

static inline bool bits_hold(const StateBits *bits, const uint64_t *state) {
  return (state[bits->word] & bits->mask) == bits->value;
}

static inline bool test_holds(const PackedTest *test, const Valuation *valuation) {
  for (uint32_t i = 0; i < test->bits.count; i++)
    if (!bits_hold(&test->bits.items[i], valuation->state))
      return false;
  return test->rest == TERM_TRUE || term_value(valuation, test->rest);
}

static inline void slot_store(Slot slot, uint64_t *state, Value value) {
  uint64_t kept = state[slot.word] & ~((uint64_t)slot.mask << slot.shift);
  state[slot.word] = kept | (uint64_t)((uint32_t)value & slot.mask) << slot.shift;
}

static inline void task_apply(const Task *task, const PackedMove *move, const Valuation *before,
                              uint64_t *after) {
  for (uint32_t word = 0; word < task->width; word++)
    after[word] = before->state[word];
  for (uint32_t i = 0; i < move->writes.count; i++) {
    const StateBits *bits = &move->writes.items[i];
    after[bits->word] = (after[bits->word] & ~bits->mask) | bits->value;
  }
  if (!move->updates.count)
    return;
  for (const Update *update = move->updates.items, *end = update + move->updates.count; update < end;) {
    Slot slot = task->slots[update->variable];
    slot_store(slot, after, updates_combine(before, &update, end));
  }
}
