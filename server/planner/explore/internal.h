// What the parts of the explorer share. All of it lives in the grounder's arena, and entities are symbols.
#pragma once

#include "server/planner/explore/explorer.h"
#include "server/planner/ground/internal.h"
#include "server/planner/search/heap.h"

enum { MAX_LITERALS = 64, LAST_COST = 1 << 28 };

typedef struct Subgoal Subgoal;
typedef struct Method Method;
typedef struct Waiter Waiter;

// Looks for ways over the map to one destination.
typedef struct RouteSearch {
  Subgoal *subgoal;
  Trip trip;
  Value bound; // the length of the way that nothing bars
  bool has_looked;
} RouteSearch;

// What steps may change: a field's cell, a `sum` or `count`, or with neither whether the holder exists.
typedef struct CellName {
  const Field *field;
  const Expr *sum;
  Value holder;
  Value key; // of a sum, the hash of its variables
} CellName;

// The subgoals that an attempt rests on, the latest first. Their values are those that it takes cells to
// have.
typedef struct Support {
  const struct Support *earlier;
  Subgoal *subgoal; // or if NULL,
  Value entity;     // one that a step names
  bool is_chosen;   // though another of its kind might do
} Support;

typedef struct Witness {
  const struct Witness *next;
  const Support *support;
} Witness;

typedef struct Asker {
  const struct Asker *next;
  const Method *method;
} Asker;

typedef struct OpenCell {
  CellName name;
  Value present;
  Subgoal *reached; // its values, the latest first
  Waiter *waiters;  // for any value
  const Asker *askers;
  Method *methods;        // that bring about any value
  const Binding *binding; // of a sum
  uint32_t awaited;       // how many of its values someone waits for
  struct OpenCell *earlier;
  bool is_demanded;
  bool is_traced;
} OpenCell;

struct Subgoal {
  OpenCell *cell; // NULL for a condition
  Interval value; // a number's is all that it may pass through
  int32_t cost;
  uint32_t witness_count;
  const Support *support; // the cheapest witness
  const Witness *others;
  const Subgoal *origin; // the value of its cell from which that witness set out
  Subgoal *next_reached;
  Waiter *waiters;
  Method *methods;
  const Method *best; // that of `support`
  RouteSearch *route; // if it is that there is a way
  bool is_of_barrier;
  uint8_t depth; // 1 + how many more detours from it have been listed as relevant
  bool is_reached;
  bool is_demanded;
  bool is_traced;
};

// That an expression has a value, or has any other.
typedef struct Literal {
  const Expr *expr;
  Value value;
  bool is_equal;
  const Expr *source; // the need that it is a part of
} Literal;

typedef struct Attempt {
  Method *method;
  const Support *support;
  uint64_t met;    // a bit for each literal
  uint32_t bound;  // and for each variable
  uint32_t chosen; // those for which any member of their kind might do
  uint32_t parts_met;
  int32_t cost;
  bool has_way;
  Binding binding;
} Attempt;

struct Waiter {
  Waiter *next;
  Attempt attempt;
};

// Where the attempt that got furthest has stopped.
typedef struct Stall {
  uint32_t progress;
  UnmetNeed unmet;
  Subgoal *subgoal; // that it waits for
  OpenCell *cell;   // or whose values it goes through
  const Literal *literal;
} Stall;

typedef LIST(Subgoal *) Subgoals;

// One way to a subgoal, or to any value of a cell: values for some variables with which all literals hold.
struct Method {
  Method *next;
  Subgoal *subgoal;
  OpenCell *cell;
  const Action *action;
  const EffectWriter *writer;
  const Loop *loop; // of the variable that is not a parameter
  uint32_t variables;
  LIST(const Literal) literals;
  Subgoals parts;        // that it needs as well
  const Value *blockers; // if those are barriers' being clear: the barriers
  Interval gives;        // to a sum
  bool is_atom;          // its one literal is what its subgoal stands for
  bool is_retired;       // nobody wants the cell's values any longer
  Stall stall;
};

// An attempt whose variable takes each entity of a kind that is found.
typedef struct OpenBinder {
  Attempt attempt;
  uint32_t variable;
  const Kind *kind;
} OpenBinder;

// The members of a kind, a page at a time: in order of creation, or outwards over the map.
typedef struct MemberStream {
  const Kind *kind;
  Value after;
  Value radius; // 0 for the former
  int32_t cost;
  bool is_queued;
} MemberStream;

// Of equally cheap tasks, they come in this order.
typedef enum Errand { ATTEMPTING, REACHING, REACHING_PLACE, ROUTING, FINDING, STREAMING } Errand;

typedef struct FoundEntity {
  Value symbol;
  int32_t cost;
} FoundEntity;

struct Explorer {
  WorldQuery query;
  Grounder grounder;
  Exploration exploration;
  Horizon horizon;
  Subgoal *goal;
  OpenCell *cells; // the latest first
  Heap queue;
  ARRAY(void *) queued;    // what the queue's entries are about
  Map table;               // cells, subgoals and streams, by a hash of what they are
  ARRAY(Literal) literals; // scratch
  ARRAY(FoundEntity) found;
  uint32_t offered;     // how many of those the binders have had
  ARRAY(bool) is_found; // by symbol
  ARRAY(OpenBinder *) binders;
  const BarrierList *barriers;         // all that have been in the way
  ARRAY(RouteSearch *) waiting_routes; // for one more of those to be cleared
  Values named;                        // entities that conditions which it cannot follow are about
  bool has_set_aside;
  bool has_gaps; // it may have missed something
};

typedef enum TableEntry {
  OF_CELL,
  OF_VALUE,
  OF_CONDITION,
  OF_BARRIER,
  OF_WAY,
  OF_STREAM,
  OF_MOBILITY
} TableEntry;

static inline uint64_t table_key(TableEntry entry, const void *what, uint64_t detail) {
  return hash_combine((uintptr_t)what * 8 + entry, detail);
}

static inline void *table_get(const Explorer *explorer, uint64_t key) {
  return (void *)(uintptr_t)map_get(&explorer->table, key); // NOLINT(performance-no-int-to-ptr)
}

#define EXPLORER_NEW(explorer, type) ARENA_NEW(&(explorer)->grounder.arena, type)

static inline bool is_point(Interval value) {
  return value.least == value.most;
}

static inline Interval point_at(Value value) {
  return (Interval){value, value};
}

// Such as `self.at`: what many needs read, and which takes very many values.
static inline bool is_actors_place(CellName name) {
  return name.holder == ACTOR_SYMBOL && name.field && name.field->type.base == TYPE_ENTITY;
}

// explorer.c
void enqueue_errand(Explorer *explorer, Errand errand, int32_t cost, void *subject);
// Where the answer starts. Unlike the grounder's questions, it is not kept.
const Value *explorer_ask(Explorer *explorer, WorldQuestion question);
// Pushes a list on the grounder's `scratch`.
void explorer_push_list(Explorer *explorer, WorldQuestion question);

// readings.c
// Works an expression out as far as an attempt's binding and support fix it.
typedef struct Reading {
  Explorer *explorer;
  const Attempt *attempt;
  CellName place; // the first of the actor's places that it has left open, if its holder is set
  CellName other; // likewise, of all other cells
  CellName last;  // the one that the last field to be read has left open
  bool uses_support;
  bool is_opaque; // steps may change a part that it cannot follow
} Reading;
// All that it may be, in any state that steps can lead to.
Interval read_bounds(Reading *reading, const Expr *expr);
Interval bounds_of_type(const Field *field);
// The ways in which the actor's steps may move the field of an entity of that kind; of the actor for NULL.
Direction mobility_of(Explorer *explorer, const Field *field, const Kind *kind);
bool may_be_removed(Explorer *explorer, Value symbol);

static inline bool is_open(CellName name) {
  return name.holder;
}

// subgoals.c
OpenCell *open_cell(Explorer *explorer, CellName name, const Binding *binding);
Subgoal *value_subgoal(Explorer *explorer, OpenCell *cell, Interval value);
// Records that the attempt, which is complete, brings it about.
void offer(Explorer *explorer, Subgoal *subgoal, const Attempt *attempt);
void reach(Explorer *explorer, Subgoal *subgoal);
// The attempt goes on once the subgoal is reached; or once for each value of the cell.
void wait_for(Explorer *explorer, const Attempt *attempt, Subgoal *subgoal);
void branch_on(Explorer *explorer, const Attempt *attempt, OpenCell *cell);
// Makes sure that values of the cell are sought, for as long as the method is wanted.
void demand_cell(Explorer *explorer, OpenCell *cell, const Method *asker);
bool is_wanted(const Explorer *explorer, Method *method);
const Support *support_with(Explorer *explorer, const Support *earlier, Subgoal *subgoal, Value entity);

// methods.c
// Starts the methods for one value of the cell or, without a subgoal, for any.
void start_writers(Explorer *explorer, OpenCell *cell, Subgoal *subgoal);
// With `shares_support`, the subgoal takes cells to have the values that the attempt does.
Subgoal *condition_subgoal(Explorer *explorer, const Attempt *attempt, Literal literal, bool shares_support);
Subgoal *goal_subgoal(Explorer *explorer);
bool is_composite(const Expr *expr);
// With a new method, for the subgoal or else for any value of the cell. Without a binding it has only the
// actor.
Attempt attempt_new(Explorer *explorer, Subgoal *subgoal, OpenCell *cell, const Binding *binding);
// These start a method for a subgoal. Those with `from` have its binding and support.
void start_with_parts(Explorer *explorer, Attempt attempt, Subgoal **parts, uint32_t count);
void start_condition(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal);
void start_atom(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal);
void start_removal(Explorer *explorer, Subgoal *subgoal, Value symbol);

// routes.c
// That there is a way for the step, to the entity or else to its position.
Subgoal *way_subgoal(Explorer *explorer, const Attempt *attempt, Value target);
// Tries the shortest way round all barriers that have not been cleared.
void search_route(Explorer *explorer, RouteSearch *search, int32_t cost);
// After a barrier has been cleared.
void wake_routes(Explorer *explorer, int32_t cost);
bool is_barrier(const Explorer *explorer, Value symbol);
// From the actor; 0 if either is off the map.
Value straight_distance(Explorer *explorer, Value target);

// attempts.c
// Takes it as far as it goes now.
void advance(Explorer *explorer, Attempt attempt);
void note_stall(const Attempt *attempt, Stall stall);

// candidates.c
// Goes on with each value of some variable that has none.
void bind_next(Explorer *explorer, const Attempt *attempt);
// Waits for just those of the actor's places in which the literal holds. False if it cannot tell which.
bool wait_for_places(Explorer *explorer, const Attempt *attempt, const Literal *literal, OpenCell *place);
// False if the variable cannot have that value.
bool bind_given(Explorer *explorer, Attempt *attempt, uint32_t variable, Value value);
void find_entity(Explorer *explorer, Value symbol, int32_t cost);
// Gives the binders one more entity that has been found. False if there is none, or no binder.
bool offer_found(Explorer *explorer);
void stream_members(Explorer *explorer, MemberStream *stream);
