// A view is all that expressions, agents and the planner can read of a world. The truth is one view; what an
// NPC believes, what a player knows and what a goal counts on are others. A view that differs from another in
// a few ways starts as a copy of it, and replaces those functions.
//
// Reading changes nothing, so workers may do it while the state is frozen. Each function that takes `reads`,
// which may be NULL, adds what its answer depends on.
#pragma once

#include "server/lang/expression.h"
#include "server/lang/reads.h"

typedef struct View View;
typedef struct Scope Scope;
typedef struct Factors Factors;

// A cell that refers to some entity.
typedef struct Referrer {
  uint32_t field; // its index
  Entity entity;  // which has the field
} Referrer;
typedef LIST(const Referrer) ReferrerList;

typedef struct CellRead {
  Entity entity;
  const Field *field;
  Value key;     // 0 for all of a set or table
  bool in_crowd; // it is one of too many to watch one by one
} CellRead;

// Where a `goto` leads: an entity, or with a minus sign a position.
typedef Value Destination;

static inline Destination destination_of(ValueType type, Value value) {
  return type == TYPE_POSITION ? -value : value;
}

typedef struct NearestQuery {
  const Loop *loop;
  Value from;      // a position; NONE is self's
  Value within;    // nothing further off counts; INT32_MAX for no limit
  bool to_be_used; // only what self can reach, and nobody else has claimed
  Entity after;    // if set, only what is further off than this, or as far and younger
  // For a caller that wants many: the view may append so many of the nearest here, and give the one after
  // them.
  Entities *nearer;
  uint32_t most_nearer;
  Value *bound; // if set, it gets `within`, as far as the filter lowers that
} NearestQuery;

// Asks for the shortest way from the actor's tile to within reach of the target.
typedef struct WayQuery {
  Entity actor;
  Value from; // if set, in place of the actor's tile
  Destination target;
  Value reach; // 0 for an action without `reach`
  // Asked, perhaps more than once, about each barrier that blocks now and that the search meets. If it is
  // NULL, none may be passed.
  bool (*may_pass)(void *context, Entity obstacle);
  void *context;
  bool through_fixed;    // it is asked about what is always solid too. Slow: for when there is no other way
  bool lists_open_doors; // among its obstacles. Only with `may_pass`
  bool measures;         // without this or `may_pass`, only `exists` is worked out, in constant time
} WayQuery;

typedef struct Way {
  bool exists;
  Value length;  // in whole tiles, rounded; `avoid` plays no part
  uint32_t work; // in units of some tens of nanoseconds
} Way;

enum { NEARBY_BATCH = 24 };

// The members of a kind around a tile. They are taken in order of creation, a batch at a time, so that
// nothing is allocated.
typedef struct Nearby {
  Value centre;
  int32_t reach;
  Entity last; // that was taken
  uint32_t count;
  uint32_t taken;
  Entity batch[NEARBY_BATCH];
} Nearby;

struct View {
  const State *state;  // which entities exist, their kinds and names, and the texts
  const Entity *named; // by number among the world's own entities; NONE once removed
  const Tick *tick;
  uint64_t seed;
  const void *source; // for the functions below
  Entity believer;    // whose beliefs it shows, or NONE
  bool is_indexed;    // loops may be narrowed through `referrers` and `begin_nearby`

  // If set, it may give an expression's value in place of the evaluator, and then returns true.
  bool (*intercept)(Scope *scope, const Expr *expr, Value *out);
  // If these are NULL, the state's own are meant.
  Value (*cell)(const View *view, Entity entity, const Field *field, Value key);
  Pair (*next_cell)(const View *view, Entity entity, const Field *field, uint32_t *cursor);
  void (*watch)(const View *view, CellRead cell, Reads *reads);

  // The next of a kind from `*cursor` on, which starts at 0; or NONE.
  Entity (*member)(const View *view, const Kind *kind, uint32_t *cursor, bool skips_absent);
  // Those whose field is, holds or has as a key `target`, in order of creation. Players who are absent and
  // `at` it are a list of their own.
  ReferrerList (*referrers)(const View *view, Entity target, const Field *field, bool absent);
  // Only of a believer: whether `referrers` is of no use for the field. If so, `next_holder` gives the first
  // of them after `after`, absent players too.
  bool (*is_believed)(const View *view, const Field *field);
  Entity (*next_holder)(const View *view, Entity target, const Field *field, Entity after, Reads *reads);
  // Finds the members that may pass a condition such as `sees(a, x)` or `distance(a, x) <= n`. False if it is
  // of another form.
  bool (*begin_nearby)(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition);
  Entity (*next_nearby)(const View *view, Nearby *nearby, const Kind *kind);
  // If set, it may give an aggregate over a kind without visiting the members, and then returns true.
  bool (*total)(Scope *scope, const Expr *aggregate, Value *out);

  // Works out an EXPR_YARN, which may add a text. Only the truth has it, and workers never meet one.
  Value (*call)(Scope *scope, const Expr *expr);
  // These two are NULL in a world without minds. The first gives the truth for NONE, and for an entity that
  // has no mind. The second works out an EXPR_LEARNED_AT, EXPR_SOURCE or EXPR_HEEDS.
  const View *(*as_seen_by)(const View *view, Entity mind);
  Value (*recall)(Scope *scope, const Expr *expr);
  // Only of a believer: whether it does not know where the entity is.
  bool (*has_lost)(const View *view, Entity entity, Reads *reads);

  // Never self. Off the map, those in self's room come first. Ties go by order of creation.
  Entity (*nearest)(Scope *scope, NearestQuery query);
  // Where it or its carrier stands, or NONE.
  Value (*tile)(const View *view, Entity entity, Reads *reads);
  Value (*influence)(const View *view, uint32_t layer, Value position, Reads *reads);
  bool (*occupied)(const View *view, const Kind *kind, Value position, Reads *reads);
  // Whether a wall or something solid is there.
  bool (*blocked)(const View *view, Value position, Reads *reads);
  bool (*sees)(const View *view, Entity viewer, Entity target, Reads *reads);
  // Whether the position is outside the viewer's field of view, or behind a wall or something opaque.
  bool (*screened)(const View *view, Entity viewer, Value position, Reads *reads);
  // If set, it adds the sense that keeps the viewer from seeing the target, and tells whether there is one.
  bool (*blame_senses)(Factors *factors, const View *view, Entity viewer, Entity target);
  // Appends the obstacles that the way passes, in order; `obstacles` may be NULL. Only a way that does not
  // exist adds reads.
  Way (*way)(const View *view, const WayQuery *query, Entities *obstacles, Reads *reads);
  // Whether someone other than `actor` has claimed it.
  bool (*claimed)(const View *view, Entity thing, Entity actor, Reads *reads);
};

// NULL if it does not exist.
static inline const Kind *view_kind(const View *view, Entity entity) {
  const Record *record = state_record(view->state, entity);
  return record ? record->kind : NULL;
}

static inline uint32_t view_count(const View *view, const Kind *kind) {
  return state_count(view->state, kind);
}

// 0 if the entity is gone or lacks the field.
static inline Value view_cell(const View *view, Entity entity, const Field *field, Value key) {
  return view->cell ? view->cell(view, entity, field, key) : state_get(view->state, entity, field, key);
}

static inline Value view_builtin(const View *view, Entity entity, BuiltinField field) {
  return view_cell(view, entity, schema_builtin(view->state->schema, field), 0);
}

// The next of a set's or a table's cells from `*cursor` on, which starts at 0. After the last, its key is 0.
static inline Pair view_next_cell(const View *view, Entity entity, const Field *field, uint32_t *cursor) {
  if (view->next_cell)
    return view->next_cell(view, entity, field, cursor);
  const Pairs *cells = state_pairs(view->state, entity, field);
  return *cursor < cells->count ? cells->items[(*cursor)++] : (Pair){0};
}

#define EACH_CELL(cell, view, entity, field)                        \
  for (uint32_t cell##_cursor = 0, cell##_once = 1; cell##_once--;) \
    for (Pair cell; ((cell) = view_next_cell(view, entity, field, &cell##_cursor)).key;)

static inline uint32_t view_cell_count(const View *view, Entity entity, const Field *field) {
  if (!view->next_cell)
    return state_pairs(view->state, entity, field)->count;
  uint32_t count = 0;
  EACH_CELL(cell, view, entity, field)
    count++;
  return count;
}

// Adds the topics that tell of a change to the cell.
static inline void view_watch(const View *view, CellRead cell, Reads *reads) {
  if (!reads || !cell.entity)
    return;
  if (view->watch)
    view->watch(view, cell, reads);
  else
    reads_add(reads, field_topic(cell.field, cell.in_crowd ? NONE : cell.entity));
}

// Reads a built-in field, and watches it.
static inline Value view_read(const View *view, Entity entity, BuiltinField field, Reads *reads) {
  view_watch(view, (CellRead){entity, .field = schema_builtin(view->state->schema, field)}, reads);
  return view_builtin(view, entity, field);
}

static inline bool view_believes(const View *view, const Field *field) {
  return view->believer && view->is_believed(view, field);
}

// A number below `limit`, or 0, that depends only on the seed, the tick and the arguments.
static inline Value view_random(const View *view, Entity entity, uint64_t draw, Value limit) {
  uint64_t hash = hash_combine(hash_combine(view->seed, pair_key(*view->tick, entity)), draw);
  return limit > 0 ? (Value)((hash >> 32) * (uint64_t)limit >> 32) : 0;
}

// Whether players are of this kind.
static inline bool kind_has_players(const Schema *schema, const Kind *kind) {
  return schema->player_kind && kind_is(schema->player_kind, kind);
}
