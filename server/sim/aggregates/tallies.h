// An aggregate is split into a tally, which depends on each member alone and is kept up, and what is left
// for the reader. In `sum(f.food for f in farmer if f.home = home and f != self and f.hp > 0)` the tally
// adds up the food of the living by home, and a reader picks its own home's total and takes itself out.
#pragma once
#include "server/sim/aggregates.h"

typedef ARRAY(const Expr *) Exprs;

// What one member adds, and to which total.
typedef struct Share {
  Value group;
  Value amount;
} Share;

typedef struct Tally {
  const Expr *aggregate; // the first that needed it: its operator, loop variable, kind and term
  Exprs filters;
  const Expr *group; // may be NULL
  // The member's own fields that are the term or the group, or NULL. A change to one wakes the member without
  // a watch, so most members need none.
  const Field *own_fields[2];
  Map shares;        // by member, of those who add anything
  Map totals;        // by group
  bool counts_ahead; // see aggregates_count_ahead
} Tally;

// One aggregate in the world's text. None of these read the loop's variable.
typedef struct TallyReading {
  uint32_t tally;
  const Expr *group;    // the total that it wants; may be NULL
  const Expr *excluded; // a member that it leaves out; may be NULL
  Exprs gates;          // unless all hold, no member counts
} TallyReading;

// An aggregate that is OP_IN_ORDER, and reads no variable from outside it.
typedef struct SharedFold {
  const Expr *expr;
  bool is_known; // unless INBOX_FOLDS says that something that it read has changed
  Value value;
  Reads reads;
} SharedFold;

// What a worker has found out about a member that was woken.
typedef struct Recount {
  Share share;
  bool has_changed;
  bool reads_others; // than it watches: those below
  uint32_t worker;
  uint32_t first_read;
  uint32_t read_count;
} Recount;

struct Aggregates {
  ARRAY(SharedFold) folds;
  Map folds_by_expr; // to the index plus one
  ARRAY(Tally) tallies;
  ARRAY(TallyReading) readings;
  Map readings_by_expr; // to the index plus one
  bool *is_own_field;   // by field: whether it is that of any tally
  bool counting;        // totals are being changed, so a nested aggregate cannot trust them
  Sleepers woken;
  ARRAY(Recount) recounts; // of those from `first_recounted` on
  uint32_t first_recounted;
  Reads *reads; // by worker
};

bool folds_lookup(Scope *scope, const Expr *expr, Value *out);

// Finds the aggregates in the world that can be kept.
void aggregates_analyse(Aggregates *aggregates, const World *world);
