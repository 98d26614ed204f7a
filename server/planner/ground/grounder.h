// Grounding: turns actions with parameters into moves over numbered variables, by regression from the goal.
//
// Each variable that the goal reads is wanted in some direction. Only effects that can move it that way are
// bound to entities, and the needs of those moves make further variables wanted. Whatever no move can change
// is folded in as a constant. So the size of a task follows the goal, not the world.
#pragma once
#include "server/planner/ground/terms.h"
#include "server/planner/ground/world_query.h"

typedef enum Breadth {
  // For any state: only what never changes in this world is folded in. For small tasks, which are kept.
  GROUND_GENERAL,
  // For the present: all that this actor cannot change is folded in.
  GROUND_PRESENT,
  // The same, with only the relevant entities for parameters.
  GROUND_LOCAL,
  // As for the present, without the short cuts that would hide why a step is out of the question.
  GROUND_THOROUGH,
  // Only the given steps: move i is step i.
  GROUND_STEPS,
} Breadth;

enum { NO_INDEX = -1, MAX_LIST = 32768, SMALL_LIST = 64 };

enum { FIRST_WAYS = 8, MOST_WAYS = 4096 };

// How much of the world a grounding takes in. It is widened for as long as that may bring a plan.
typedef struct Horizon {
  uint32_t most_listed; // a grounding of the whole world gives up at a longer list of entities
  uint32_t nearest;     // how many stand for a `nearest`
  uint32_t ways;        // how many ways through barriers are tried to each destination
  uint32_t unborn;      // how many new entities of a kind steps can name
  bool moves_obstacles; // ways may lead through what a step can remove or move, though others exist
} Horizon;

// Where the horizon has left something out.
typedef struct Omissions {
  bool has_long_list : 1;
  bool has_more_nearest : 1;
  bool has_barred_nearest : 1;   // something bars the way to one
  bool has_crowd_of_nearest : 1; // the goal ranges over too many of their kind to name them all
  bool uses_up_nearest : 1;      // a move changes what one stands for
  bool has_unborn : 1;
  bool has_deep_nesting : 1; // which no horizon takes in
  bool has_more_ways : 1;
  bool has_movables : 1;
} Omissions;

// The values that an expression of an action may ever have.
typedef struct ValueSpan {
  bool open;                // any of its type
  const Kind *kind;         // of an open span of entities
  LIST(const Value) values; // else these, ascending
} ValueSpan;

typedef struct Need {
  TermId term;
  const Expr *source;  // NULL for one that the author did not write
  const char *meaning; // of such a one, with `$` for the name of `about`
  Value about;
  bool is_of_way;
} Need;

// A link in the chain from a goal down to the need that nothing meets.
typedef struct UnmetNeed {
  const Action *action; // NULL for the goal
  Binding binding;
  uint32_t bound; // a bit for each variable that has a value
  Need need;      // with neither source nor meaning, a value for the first parameter that has none
} UnmetNeed;
typedef ARRAY(UnmetNeed) UnmetNeeds;

// A way to change a variable that was ruled out.
typedef struct Miss {
  const struct Miss *earlier;
  const Effect *effect; // NULL unless it would have changed a cell
  UnmetNeed unmet;
} Miss;

typedef struct TaskVariable {
  WorldQuestion question; // for its first value
  uint32_t aspect;
  TermId term;
  Value present;     // unless the breadth is general
  Direction movable; // the ways in which this actor's steps might move it
  Direction wanted;  // the ways in which that might help
  Direction pursued; // those whose steps have been grounded
  bool read;
  bool is_decisive; // its present value has ruled something out
  bool is_confined; // it is taken to refer only to relevant entities
  uint32_t asked;   // unless the breadth is general: which of the questions gave that value
  int32_t last_update;
  LIST(const ValueSpan *) sources; // of what may be assigned to it, if it holds a word or an entity
  const Miss *miss;
} TaskVariable;

typedef struct Range {
  uint32_t first;
  uint32_t count;
} Range;

// Turns counts into empty ranges that follow each other from `*next` on.
static inline void range_lay_out(Range *range, uint32_t *next) {
  range->first = *next;
  *next += range->count;
  range->count = 0;
}

// A step that the actor might take.
typedef struct Move {
  const Action *action;
  uint32_t arguments; // in `arguments`
  Range needs;
  Range updates; // once grounding is over
  TermId cost;
  TermId waypoint; // the tile of its `goto`
  TermId way;      // how far that is from where the actor stands now, if it has been measured
} Move;

// One of the values that a term may have, and when it does.
typedef struct Case {
  Value value;
  TermId condition;
} Case;

// That a move's walk passes a door, or ends at what may be one.
typedef struct Crossing {
  uint32_t move;
  Value door;
  TermId condition;
  bool is_target;
} Crossing;

typedef struct Grounder {
  const Domain *domain;
  WorldQuery *query;
  const Goal *goal;
  Breadth breadth;
  const Horizon *horizon;
  Steps steps;
  uint64_t effort_limit;
  uint32_t move_limit;

  // What comes of it.
  uint64_t effort;
  const char *refusal; // the limit that was passed
  Omissions omissions;
  Terms terms;
  ARRAY(WorldQuestion) questions; // those whose answers were folded in
  ARRAY(TaskVariable) variables;
  ARRAY(Move) moves;
  Values arguments;
  ARRAY(Need) needs;
  ARRAY(Update) updates; // in the end by move, then variable
  Values nearest;        // the symbols that `nearest` parameters stand for
  Range wants;           // in `needs`
  TermId during;
  TermId estimate;

  Arena arena;
  Map cells; // 1 + the term of each that has come up
  Map tried; // the bindings that have been, by a hash
  Map known; // whatever else is worked out only once, by a hash of what it is
  Binding goal_binding;
  ARRAY(Case) cases;      // a stack
  ARRAY(Need) open_needs; // a stack: those of the step that is being bound
  Values scratch;         // a stack
  Values earlier_update;  // by update: the one before it of its variable
  Values pending;         // variables that have come to be wanted
  Values unborn;          // the symbols of entities that steps may make and then work on
  Values holders;         // a wanted variable for each entity and field that a loop over a kind may write
  Values sweeping;        // the moves that have such a loop
  Values spawned;         // the wanted variables that spawns change
  ARRAY(const EffectWriter *) removers; // this actor's
  bool walks;                           // it has an action with a `goto`
  bool measures_ways;                   // the choice between its steps may turn on walls or doors
  bool opens_doors;
  bool minds_sides;            // of doors, as its steps can shut them
  ARRAY(Crossing) crossings;   // by move
  const BarrierList *hopeless; // barriers that no step can clear
  const Spawn *spawning;       // whose new entity is NEW_SYMBOL
  Binding *spawning_binding;
  TermId arrival;         // while translating effects: the waypoint of their move
  uint16_t rank;          // of the effect that is being translated
  const Effects *expects; // while translating the effects that follow these
  const Binding *expects_binding;
} Grounder;

// Empties it, and finds out what the actor can do at all. The world query must have begun.
void grounder_begin(Grounder *grounder);
// The world query must have begun, and the fields up to `move_limit` be set. False if it was refused.
bool ground(Grounder *grounder);
void grounder_free(Grounder *grounder);
