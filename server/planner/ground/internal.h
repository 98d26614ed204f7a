// What the parts of the grounder ask of each other.
#pragma once
#include "server/planner/ground/grounder.h"

// The entity that a spawn is about to make.
enum { NEW_SYMBOL = MAX_SYMBOL, MAX_LOOP = 4096 };

// Keeps apart the keys of `known`.
typedef enum GroundMemo {
  MEMO_ANSWER,

  MEMO_READING,
  MEMO_VARIABLE,
  MEMO_SPAN,
  MEMO_PARAMETER,
  MEMO_WRITTEN,
  MEMO_TRACKED,
  MEMO_BOUND,
  MEMO_MOVE,
  MEMO_CHAIN,
  MEMO_BARRIER,
  MEMO_CLEAR,
  MEMO_RELEVANT,
  MEMO_NEAREST,
} GroundMemo;

static inline uint64_t memo_key(GroundMemo memo, uint64_t a, uint64_t b) {
  return hash_combine(a << 4 | memo, b);
}

// Adds the values of those variables to the hash.
static inline uint64_t binding_hash(uint64_t hash, const Binding *binding, uint32_t variables) {
  for (; variables; variables &= variables - 1)
    hash = hash_combine(hash, (uint32_t)binding->values[__builtin_ctz(variables)]);
  return hash;
}

static inline uint64_t cell_key(const Field *field, Value symbol, Value key) {
  return pair_key(symbol, key) + field->index * 0x9E3779B97F4A7C15U;
}

static inline const Term *term_at(const Grounder *grounder, TermId term) {
  return &grounder->terms.all.items[term];
}

static inline TaskVariable *variable_of(const Grounder *grounder, TermId term) {
  return &grounder->variables.items[term_at(grounder, term)->value];
}

static inline TermId constant(Grounder *grounder, Value value) {
  return term_constant(&grounder->terms, value);
}

static inline TermId both(Grounder *grounder, TermId a, TermId b) {
  return a == TERM_TRUE ? b : term_apply(&grounder->terms, EXPR_AND, a, b);
}

static inline TermId either(Grounder *grounder, TermId a, TermId b) {
  return term_apply(&grounder->terms, EXPR_OR, a, b);
}

// NULL stands for anything, and only for what is not an entity.
static inline const Kind *kind_of_type(Type type) {
  return type.base == TYPE_ENTITY ? type.kind : NULL;
}

static inline Type loop_type(const Loop *loop) {
  return loop->kind ? (Type){.base = TYPE_ENTITY, .kind = loop->kind} : loop->set->field->key;
}

static inline void bind_variable(Binding *binding, uint32_t variable, ValueType type, Value value) {
  binding->values[variable] = value;
  binding->symbols = (binding->symbols & ~(1U << variable)) | (uint32_t)(type == TYPE_ENTITY) << variable;
}

static inline bool symbol_is(const Grounder *grounder, Value symbol, const Kind *kind) {
  const Symbols *symbols = &grounder->query->symbols;
  if (symbol == NEW_SYMBOL)
    return grounder->spawning && kind_is(grounder->spawning->kind, kind);
  return symbol > 0 && (uint32_t)symbol < symbols->count && kind_is(symbols->items[symbol].kind, kind);
}

static inline bool is_unborn(const Grounder *grounder, Value symbol) {
  return symbols_decode(&grounder->query->symbols, TYPE_ENTITY, symbol) < 0;
}

// Whether spawns change it: it is a tally, or belongs to an entity that does not exist yet.
static inline bool is_spawned(const Grounder *grounder, const TaskVariable *variable) {
  return variable->aspect == ASPECT_TALLY ||
         (variable->aspect < ASPECT_TALLY && is_unborn(grounder, variable->question.about));
}

// Counts effort. False once grounding has been refused.
static inline bool spend(Grounder *grounder, uint32_t effort) {
  grounder->effort += effort;
  if (grounder->effort > grounder->effort_limit && !grounder->refusal)
    grounder->refusal = "it has too many possible steps to look at";
  return !grounder->refusal;
}

// Whether large kinds stand only for their relevant members.
static inline bool is_local(const Grounder *grounder) {
  return grounder->breadth == GROUND_LOCAL || grounder->breadth == GROUND_STEPS;
}

// variables.c: questions, and the variables that stand for their answers.
Value ask(Grounder *grounder, WorldQuestion question);
// Where the answer starts among the world query's. The question is not looked for among earlier ones.
uint32_t ask_anew(Grounder *grounder, WorldQuestion question);
Value ask_named(Grounder *grounder, int32_t index);
// Where the items are in the world query's answers. Unless the question has its own limit: with `few`, a
// longer list than SMALL_LIST gives false; otherwise one that is too long refuses the grounding.
bool ask_list(Grounder *grounder, WorldQuestion question, bool few, Range *items);

// A variable for the answer, or the answer itself if it may be folded in.
TermId variable_for(Grounder *grounder, WorldQuestion question, uint32_t aspect, Direction movable);
TermId cell_term(Grounder *grounder, const Field *field, Value symbol, Value key);
TermId existence_term(Grounder *grounder, Value symbol);
TermId place_term(Grounder *grounder);
TermId done_term(Grounder *grounder);
// Whether it can hold that value now or after some steps.
bool variable_may_hold(const Grounder *grounder, TaskVariable *variable, Value value);

// spans.c: what the actor's steps can reach, judged without grounding them.
bool is_for_actor(Grounder *grounder, const Action *action);
// The same, but of a plan that is being checked, only its own actions.
bool can_do(Grounder *grounder, const Action *action);
bool field_is_written(Grounder *grounder, const Field *field);
// Whether no step changes it, and its present cells may be folded in.
bool field_is_fixed(Grounder *grounder, const Field *field);
// Whether it may be removed or spawned, by the list of writers.
bool kind_is_touched(Grounder *grounder, const EffectWriters *writers, const Kind *kind);
// Whether steps can change its value other than by removing entities.
bool expr_varies(Grounder *grounder, const Expr *expr);
// The same, or by removing an entity that is not the value of one of its variables.
bool expr_may_change(Grounder *grounder, const Expr *expr);
// Whether a plan has to keep it true, even of an entity that passes it now.
static inline bool criterion_varies(Grounder *grounder, const Criterion *criterion) {
  return !criterion->is_of_range && expr_may_change(grounder, criterion->expr);
}
const ValueSpan *span_of(Grounder *grounder, const Action *action, const Expr *expr);
const ValueSpan *parameter_span(Grounder *grounder, const Action *action, uint32_t index);
bool span_holds(const Grounder *grounder, const ValueSpan *span, Value value);
bool writer_reaches(Grounder *grounder, const EffectWriter *writer, Value symbol, Value key);
// Pushes on `scratch` the values of a `nearest` parameter.
void push_nearest(Grounder *grounder, const Parameter *parameter, const Binding *binding);
// Whether push_nearest has found this value of the parameter to pass its filter now. The others that it
// pushes, which the goal names or a step makes, may not.
bool is_found_nearest(const Grounder *grounder, const Parameter *parameter, const Binding *binding,
                      Value symbol);
// Sorts the values on `scratch` from `first` on, and drops repeats.
void scratch_make_distinct(Grounder *grounder, uint32_t first);

// cases.c. These push on `cases` and tell where they began; the caller pops. None is never a case.
// Only entities of the kind count, if there is one.
uint32_t push_cases(Grounder *grounder, TermId term, const Kind *kind);
// Binds the loop's variable to the value, and gives when the loop visits it.
TermId visits(Grounder *grounder, Binding *binding, const Loop *loop, Value value);
uint32_t push_members(Grounder *grounder, Binding *binding, const Loop *loop);
// A variable whose values are to be found, given those that are bound.
typedef struct Sought {
  uint32_t variable;
  uint32_t bound;
  bool skips_absent;
  bool is_parameter; // and so has few values where the grounding is local
} Sought;
// Pushes on `scratch` the only values with which the condition can hold, if it tells them.
bool push_implied(Grounder *grounder, Binding *binding, const Expr *condition, Sought sought);
bool is_large_kind(Grounder *grounder, const Kind *kind);
// Pushes on `scratch` the members of a kind, but for absent players.
void push_present(Grounder *grounder, const Kind *kind);
// Pushes on `scratch` the items of ask_list.
bool push_list(Grounder *grounder, WorldQuestion question, bool few);
bool push_every_value(Grounder *grounder, Type type, Value least, Value most);
// Pushes on `scratch` the entities that the writers can reach; false if that may be any.
bool push_reached(Grounder *grounder, const EffectWriters *writers, const Kind *kind);
// push_members, given the values on `scratch` from `first_value` on, which it pops.
uint32_t push_visits(Grounder *grounder, Binding *binding, const Loop *loop, uint32_t first_value);

// confinement.c: makes steps need that they store only relevant entities in variables that are confined.
void confine_variables(Grounder *grounder);

// journeys.c
// Sets `walks`, `measures_ways` and `opens_doors`.
void find_journeys(Grounder *grounder);
// Sets the move's waypoint and way, and pushes on `open_needs` what getting there needs. False if it cannot.
bool open_journey(Grounder *grounder, Binding *binding, Move *move);
// That the barrier is not solid, is gone, or has been moved.
TermId clearance_term(Grounder *grounder, Value barrier);
// Makes each `goto` move the actor and cost the way there.
void add_journeys(Grounder *grounder);
// Whether some move that has been made can shut a door.
bool must_mind_sides(Grounder *grounder);

// ways.c
typedef struct WayOption {
  struct WayOption *next; // which is no shorter
  Value length;
  Range barriers; // in the world query's answers
} WayOption;
// The step of `action` goes to `target` or, if that is none, to its position.
typedef struct Trip {
  const Action *action;
  const Binding *binding;
  Value target;
  Value origin; // NONE for where the actor stands
} Trip;
const BarrierList *barriers_with(Grounder *grounder, const BarrierList *others, Value barrier);
// With a last item that is no barrier, so that it is never empty.
const BarrierList *no_barriers(Grounder *grounder);
Value way_barrier(const Grounder *grounder, const WayOption *way, uint32_t index);
// That all its barriers can be passed.
TermId way_is_open(Grounder *grounder, const WayOption *way);
// An ASK_WAY or an ASK_BARRIERS.
WorldQuestion way_question(const Trip *trip, Ask ask, Value key);
// False if there is no such way.
bool ask_barriers(Grounder *grounder, WorldQuestion question, WayOption *way);
// The ways that are worth weighing, the shortest first; NULL if there is none.
const WayOption *list_ways(Grounder *grounder, const Trip *trip);
// For a target whose shortest way is not clear: notes it among the omissions if that is a `nearest`.
void note_if_barred(Grounder *grounder, Value target);
// Whether a position that a step goes to is the same whenever the step is taken.
bool is_foreseen(Grounder *grounder, const Expr *position);

static inline Need need_of_way(Value target, TermId term) {
  return (Need){term, .meaning = target ? "a way to $" : "a way there", .about = target, .is_of_way = true};
}

static inline Need need_of_barrier(Value barrier, TermId term) {
  return (Need){term, .meaning = "$ out of the way", .about = barrier, .is_of_way = true};
}

// What bars the shortest way, where nothing can clear any; NONE if walls do.
Value find_blocker(Grounder *grounder, const Trip *trip);

// sides.c
// That the barrier is clear or, if the grounder minds sides, that the actor is past it.
TermId passage_term(Grounder *grounder, Value barrier);
// The same ways, with the doors that are open now among their barriers.
WayOption *with_open_doors(Grounder *grounder, const Trip *trip, const WayOption *way);
// For the move that is being made, which takes the first of these ways that is open.
void note_crossings(Grounder *grounder, const Trip *trip, const WayOption *way, TermId is_taken);
// Makes each `goto` need the doors that it passes on its way back, and change the actor's sides.
void add_sides(Grounder *grounder);

// translate.c
TermId translate(Grounder *grounder, Binding *binding, const Expr *expr);
// Whether it is `x.field`, or `x.field[y]` for an entity y, with nothing to complicate reading or writing it.
static inline bool is_plain_cell(const Grounder *grounder, const Expr *expr) {
  bool has_plain_key = expr->b ? expr->b->op == EXPR_VARIABLE && expr->field->key.base == TYPE_ENTITY
                               : expr->field->shape == SHAPE_SINGLE;
  return expr->a->op == EXPR_VARIABLE && has_plain_key && expr->field->index != FIELD_POS &&
         !grounder->removers.count && !grounder->expects;
}
TermId plain_cell(Grounder *grounder, const Binding *binding, const Expr *expr);
TermId equal(Grounder *grounder, TermId a, TermId b);
// The entity if it is of the kind, else none.
TermId narrowed(Grounder *grounder, TermId entity, const Kind *kind);
TermId builtin_term(Grounder *grounder, TermId entity, BuiltinField field);
// term_apply, split into cases where that lets estimates see more.
TermId apply_operator(Grounder *grounder, Operator op, TermId a, TermId b);

// places.c
TermId tile_term(Grounder *grounder, TermId entity);
// The tile that a `goto` heads for.
TermId waypoint_term(Grounder *grounder, TermId entity);
// Where the move's `goto` leaves the actor.
TermId arrival_term(Grounder *grounder, const Move *move);
// Whether the entity is the container, or inside it at any depth.
TermId within_term(Grounder *grounder, TermId entity, Value container);
TermId sight_term(Grounder *grounder, TermId viewer, TermId target);

// positions.c: pushes on `scratch` the values for a parameter of the action, given those that are `bound`.
void push_positions(Grounder *grounder, const Action *action, const Binding *binding, uint32_t bound);

// aggregates.c
TermId translate_aggregate(Grounder *grounder, Binding *binding, const Expr *expr);

// folds.c
TermId translate_fold(Grounder *grounder, Binding *binding, const Expr *expr);

// spawns.c
void find_unborn(Grounder *grounder);
// Pushes on `scratch` those of the kind.
void push_unborn(Grounder *grounder, const Kind *kind);
bool may_be_unborn(const Grounder *grounder, const Kind *kind);
// For a variable that is_spawned.
bool spawn_changes(const Grounder *grounder, const Spawn *spawn, const TaskVariable *variable);
void write_spawn(Grounder *grounder, uint32_t move, const EffectWriter *writer, Binding *binding,
                 TermId condition, uint32_t index);
// For an EXPR_NEWBORN: the entity, or none if the step does not make it.
TermId newborn_term(Grounder *grounder, Binding *binding, const Spawn *spawn);
TermId new_entity_cell(Grounder *grounder, const Field *field, Value key);

// moves.c
// Whether an NPC leaves absent players alone as values of this parameter.
bool skips_absent(const Domain *domain, const Action *action, uint32_t variable);
bool is_away(Grounder *grounder, Value symbol);
// Pushes it on `open_needs`. False if it can never hold; the steps of a plan that is being checked are kept
// all the same.
bool open_need(Grounder *grounder, Need need);
// For one that has been made.
void move_add_need(Grounder *grounder, Move *move, Need need);
// Grounds the action for every value of the parameters that are not `bound`. Ruled-out ones are noted on
// the variable that their effect would have changed.
void ground_action(Grounder *grounder, const Action *action, Binding *binding, uint32_t bound,
                   uint32_t variable, const Effect *effect);
void ground_step(Grounder *grounder, const Step *step);
Binding move_binding(const Grounder *grounder, const Move *move);

// updates.c
// The term for a cell after the effects, given that for it before them.
TermId cell_after(Grounder *grounder, Binding *binding, Effects effects, WorldQuestion cell, TermId before);
// Gives a new move its updates of all that is tracked.
void add_updates(Grounder *grounder, uint32_t move);
// Gives all moves their updates of the variable's aspect, unless they have them.
void track(Grounder *grounder, uint32_t variable);
void add_update(Grounder *grounder, uint32_t move, TermId target, TermId condition, TermId value, bool adds);

// grounder.c
// Whether the parameter, which is not a `nearest`, may have a value that is not an entity.
bool parameter_may_be(const Parameter *parameter, Value value);
void want(Grounder *grounder, TermId term, Direction direction);
void want_operands(Grounder *grounder, const Update *update);
