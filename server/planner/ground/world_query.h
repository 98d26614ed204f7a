// All that the planner reads of the world, as questions to its view.
//
// Entities are answered as symbols, numbered as they first come up, so two actors in like circumstances give
// like answers and can share a task. Asking a task's questions again tells whether it still fits, and what it
// depends on. The answers alone are enough to make it anew, which is how a search is saved.
#pragma once
#include "server/lang/assumption.h"
#include "server/planner/domain.h"

enum { ACTOR_SYMBOL = 1, MAX_SYMBOL = (1 << 20) - 1, TOO_MANY = -1 };

// How many of a kind a plan can make and then work on: at first, and at the widest.
enum { FIRST_UNBORN = 3, MOST_UNBORN = 192 };

static inline Entity unborn_entity(const Kind *kind, int32_t number) {
  return -1 - (kind->index * MOST_UNBORN + number);
}

static inline const Kind *unborn_kind(const Schema *schema, Entity entity) {
  return schema->kinds.items[(-1 - entity) / MOST_UNBORN];
}

// The values of an expression's variables.
typedef struct Binding {
  uint32_t symbols; // a bit for each that is a symbol
  Value values[MAX_VARIABLES];
} Binding;

typedef enum Ask {
  ASK_NOTHING,  // the answer is `key`
  ASK_NAMED,    // world->entities[key]
  ASK_ARGUMENT, // the goal's, number `key`
  ASK_CELL,
  ASK_VALUE,     // of `expr`
  ASK_NEAREST,   // for the parameter whose `nearest` is `expr`
  ASK_TILE,      // of `about`
  ASK_WAYPOINT,  // the same for a cost, which cannot make a plan possible
  ASK_BLOCKED,   // whether the position that `expr` gives is
  ASK_SCREENED,  // whether `about` has no view of where the symbol `key` stands
  ASK_SET_ASIDE, // whether the step of `action` is or, without an action, any step
  // For a step of `action`, to `about` or else to its position: 1 + the length of a way that nothing bars, or
  // 0. The length is 0 unless `key` is set. The work that it took follows.
  ASK_WAY,
  // These give a count and that many values, or TOO_MANY if there are more than `key`.
  ASK_MEMBERS,
  ASK_NEAR,     // like ASK_NEAREST, with those that come next: never TOO_MANY
  ASK_RELEVANT, // the members that matter to the errand: never TOO_MANY
  ASK_LATER,    // the first `key` members that were created after `about`
  ASK_AROUND,   // the members within `key` tiles of the actor: never TOO_MANY
  ASK_DECIDING, // the first `key` members that make `expr` true if it is an `any`, or false if an `all`
  ASK_ROUTES,   // the query's `routes`
  ASK_CHANGED,  // what the steps that are being checked change, before the `key`th of them
  // Like ASK_WAY: the barriers on the shortest way through those that the Leeway `key` allows, that are not
  // `banned` and, if it is set, are among `only`. TOO_MANY if there is no such way. Its length and the work
  // follow.
  ASK_BARRIERS,
  ASK_KEYS,    // of a field of `about`
  ASK_HOLDERS, // those whose field is or holds `about`
} Ask;

// What a way may lead through.
typedef enum Leeway {
  THROUGH_DOORS = 1, // what is solid only at times
  THROUGH_MOVABLES,  // and what some action removes or moves
  THROUGH_ANYTHING,  // to name what is in the way
} Leeway;

// A list of barriers, by their symbols. NULL is empty.
typedef struct BarrierList {
  const struct BarrierList *next;
  Value barrier;
} BarrierList;

typedef struct WorldQuestion {
  Ask ask;
  ValueType type; // of the answer
  Value about;
  Value key;
  union {
    const Field *field;
    const Kind *kind;
    const Expr *expr;
    const Action *action;
  };
  const Binding *binding;
  const BarrierList *banned;
  const BarrierList *only;
  Value origin;          // of a way that does not start where the actor stands
  bool lists_open_doors; // for ASK_BARRIERS
  bool skips_absent;     // for ASK_MEMBERS and ASK_HOLDERS: absent players are left out
} WorldQuestion;

static inline bool question_is_of_way(const WorldQuestion *question) {
  return question->ask == ASK_WAY || question->ask == ASK_BARRIERS;
}

// A bit for each variable of its binding that the answer depends on.
static inline uint32_t question_variables(const WorldQuestion *question) {
  bool is_of_step = question->ask == ASK_SET_ASIDE || question_is_of_way(question);
  return is_of_step ? (2U << question->action->is.parameters.count) - 1
                    : question->expr->variables | 1U << SELF;
}

typedef struct Symbol {
  Entity entity;
  const Kind *kind;
} Symbol;
typedef ARRAY(Symbol) Symbols;

typedef struct WorldQuery {
  const Domain *domain;
  const PlanRequest *request; // NULL when the answers come from `recorded`
  Reads *reads;
  Symbols symbols; // [0] is none
  Map by_entity;   // those after the first few
  Values answers;
  Entities relevant;
  Steps steps; // of a plan that is being checked, until `relevant` has been worked out from them
  // For each way that the explorer has found: its barriers in order, its target or for a position the actor,
  // and NONE.
  Entities routes;
  Entities changed;     // by those steps
  Values changed_by;    // beside that: the index of the step
  Entities barriers;    // scratch
  uint64_t way_work;    // that query_read has spent
  uint64_t passed_over; // about how many entities it has looked at for `nearest`, and not taken
  const View *view;     // the request's, with what the goal `counts_on`
  Assumption assumption;
  LIST(const Value) recorded;
  bool damaged; // what was recorded does not fit the questions
} WorldQuery;

void query_begin(WorldQuery *query, const PlanRequest *request, Reads *reads);
// Goes on with the symbols and answers that it has, in a later tick.
void query_resume(WorldQuery *query, const PlanRequest *request, Reads *reads);
void query_free(WorldQuery *query);
// Whether the goal's conditions hold now, given what it `counts_on`. The query must have begun with the
// request.
bool query_goal_holds(const WorldQuery *query, const PlanRequest *request, Reads *reads);
// Takes `steps` in order from now, unless that has been done. Sets `changed`, and makes `relevant` the
// entities that they name or store.
void query_rehearse(WorldQuery *query);
// Adds a cell to the reads, or its whole field if there are many already.
void query_watch(const WorldQuery *query, Entity entity, const Field *field, Value key);
// For an entity that has none.
Value query_add_symbol(WorldQuery *query, Entity entity, const Kind *kind);
// NONE for an entity that is gone.
Value query_symbol(WorldQuery *query, Entity entity);
// For a question with one answer, which is not kept.
Value query_read(WorldQuery *query, const WorldQuestion *question);
// Appends the answer to `answers`, and tells where it starts.
uint32_t query_ask(WorldQuery *query, const WorldQuestion *question);
// A value of the world as tasks know it, and back.
Value query_encode(WorldQuery *query, ValueType type, Value value);

static inline Value symbols_decode(const Symbols *symbols, ValueType type, Value value) {
  if (type != TYPE_ENTITY)
    return value;
  return (uint32_t)value < symbols->count ? symbols->items[value].entity : NONE;
}
