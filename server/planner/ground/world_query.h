// All that the planner reads of the world, as questions to its view.
//
// Entities are answered as symbols, numbered as they first come up, so two actors in like circumstances give
// like answers and can share a task. Asking a task's questions again tells whether it still fits, and what it
// depends on. The answers alone are enough to make it anew, which is how a search is saved.
#pragma once
#include "server/lang/assumption.h"
#include "server/planner/domain.h"

enum { ACTOR_SYMBOL = 1, MAX_SYMBOL = (1 << 20) - 1, TOO_MANY = -1 };

// How many of a kind a plan can make and then work on.
enum { UNBORN_PER_KIND = 3 };

static inline Entity unborn_entity(const Kind *kind, int32_t number) {
  return -1 - (kind->index * UNBORN_PER_KIND + number);
}

static inline const Kind *unborn_kind(const Schema *schema, Entity entity) {
  return schema->kinds.items[(-1 - entity) / UNBORN_PER_KIND];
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
  ASK_VALUE,    // of `expr`
  ASK_NEAREST,  // for the parameter whose `nearest` is `expr`
  ASK_TILE,     // of `about`
  ASK_WAYPOINT, // the same for a cost, which cannot make a plan possible
  ASK_BARRIER,  // on the way to `about`, or if that is none to the position `key`
  ASK_BLOCKED,  // whether the position that `expr` gives is
  // These give a count and that many values, or TOO_MANY if there are more than `key`.
  ASK_MEMBERS,
  ASK_NEAR,    // like ASK_NEAREST, with those that come next: never TOO_MANY
  ASK_NEARBY,  // the members in the vicinity: never TOO_MANY
  ASK_KEYS,    // of a field of `about`
  ASK_HOLDERS, // those whose field is or holds `about`
} Ask;

typedef struct WorldQuestion {
  Ask ask;
  ValueType type; // of the answer
  Value about;
  Value key;
  union {
    const Field *field;
    const Kind *kind;
    const Expr *expr;
  };
  const Binding *binding;
  bool skips_absent; // for ASK_MEMBERS and ASK_HOLDERS: absent players are left out
} WorldQuestion;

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
  Entities vicinity;
  const View *view; // the request's, with what the goal `counts_on`
  Assumption assumption;
  LIST(const Value) recorded;
  bool damaged; // what was recorded does not fit the questions
} WorldQuery;

void query_begin(WorldQuery *query, const PlanRequest *request, Reads *reads);
void query_free(WorldQuery *query);
// Whether the goal's conditions hold now, given what it `counts_on`. The query must have begun with the
// request.
bool query_goal_holds(const WorldQuery *query, const PlanRequest *request, Reads *reads);
// Makes the vicinity that many entities: those with the fewest references between them and the actor.
void query_find_vicinity(WorldQuery *query, const PlanRequest *request, uint32_t size);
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
