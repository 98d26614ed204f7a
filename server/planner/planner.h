// Goal-oriented action planning (Orkin, 2006): finds the steps that take one actor to one goal, and checks
// plans against the present.
//
// A request goes through three stages. ground/ works back from the goal to the steps and variables that can
// matter. task/ packs those into states of a few words, and builds the delete relaxation. search/ looks for a
// plan in that task. In a large world, explore/ first finds the entities that are worth grounding.
//
// The world is read only through a view. While the state is frozen, each worker may call any function with
// its own Planner. Results and the work charged depend only on the state and the request.
#pragma once
#include "proto/wire/pack.h"
#include "server/lang/factors.h"
#include "server/lang/forecast.h"
#include "server/world/world.h"

// What is prepared once per world. It is never changed, so all workers share it.
typedef struct Domain Domain;
// One worker's scratch memory.
typedef struct Planner Planner;
// The work on a request that has used up its allowance, and may go on in a later tick.
typedef struct Planning Planning;

Domain *domain_new(const World *world);
void domain_free(Domain *domain);
// Whether it can make some door solid.
bool domain_may_shut(const Domain *domain, const Action *action);
Planner *planner_new(const Domain *domain);
void planner_free(Planner *planner);

// A unit of work is some tens of nanoseconds. A search gives up after PLAN_WORK_LIMIT in all, and is refused
// if it has more possible steps than one for each WORK_PER_GROUNDING of that.
enum { PLAN_WORK_LIMIT = 4 * 1000 * 1000, WORK_PER_GROUNDING = 200 };

typedef struct PlanRequest {
  const View *view; // the world as the actor takes it to be
  Entity actor;
  const Goal *goal;
  const Value *arguments; // of the goal's parameters
  SearchMode search;      // usually the goal's
  Steps set_aside;        // steps that the plan must not use; unused arguments are 0
  uint64_t limit;         // of work in all; 0 is PLAN_WORK_LIMIT
  bool is_for_author;     // if there is no plan, the reason may take time that is not charged
} PlanRequest;

typedef enum PlanStatus {
  PLAN_FOUND,      // without steps if the goal holds already, or will by `counts_on` alone
  PLAN_IMPOSSIBLE, // or, for `shallow`, no line helps
  PLAN_TOO_HARD,   // it ran out of budget, or has too many groundings
  PLAN_UNFINISHED, // give `planning` to plan_continue or planning_free
} PlanStatus;

// For a goal without a plan: lines that lead from the goal down to the need that nothing meets. Empty if
// each need can be met by itself.
typedef LIST(const char *const) Chain;

// What it points to, but for `planning`, lasts until this Planner is next used.
typedef struct PlanResult {
  PlanStatus status;
  // Those to take before planning again. For `shallow` that is one, and a plan that works on what it spawns
  // stops after the spawn.
  Steps steps;
  uint32_t foreseen; // how many more follow them in `steps.items`
  int64_t cost;
  bool optimal;
  uint64_t expanded;
  uint64_t work;      // spent by this call
  uint64_t overrun;   // spent beside that, on looking far for a `nearest`, which no allowance can cut short
  const char *reason; // without a plan: one line for `stuck`
  Chain chain;
  // With a chain, the two parts of the reason: the facts at its root, and the need that they keep from being
  // met.
  const Factors *factors;
  const char *impasse;
  bool is_barred; // one of its links is a way over the map
  Planning *planning;
} PlanResult;

// In a step that is only foreseen, an entity below 0 is one that an earlier step is to make.
// This shows it as `new sword 1`, and any other value as show_value does.
void plan_show_argument(Buffer *out, const State *state, ValueType type, Value value);
// What it stands for: its kind, or else its name.
static inline const char *parameter_noun(const Parameter *parameter) {
  return parameter->type.base == TYPE_ENTITY ? parameter->type.kind->name : parameter->name;
}

// Appends `name(a, b)`.
void plan_show_step(Buffer *out, const State *state, const Step *step);
// Adds what the step expects and does.
void plan_foresee(Forecast *forecast, Entity actor, const Step *step);

// Makes ahead of time what this request shares with others of its goal, whatever the state, and gets
// memory ready. Optional.
void plan_prepare(Planner *planner, const PlanRequest *request);
// Works until it has an answer or has spent about `allowance`. Without a plan, `reads` (which may be NULL)
// gets the topics after whose change it is worth trying again, as far as they are known.
PlanResult plan_begin(Planner *planner, const PlanRequest *request, uint64_t allowance, Reads *reads);
// For the same request; any worker's Planner will do. Unless the result is PLAN_UNFINISHED again, the
// planning has been freed. In one state, how the work is cut into allowances changes no result. As the state
// may have changed meanwhile, check a plan that comes of it before using it.
PlanResult plan_continue(Planner *planner, const PlanRequest *request, Planning *planning, uint64_t allowance,
                         Reads *reads);
void planning_free(Planning *planning);
// One value: how far it has widened, what it was told of the world, and the work spent.
void planning_save(const Planning *planning, Buffer *out);
// For the same world only, and the request's goal, search and limit. Does the work again as far as it had
// got; NULL if the data is damaged.
Planning *planning_restore(Planner *planner, const PlanRequest *request, const Packed *saved);

typedef struct PlanCheck {
  bool valid;    // taken in order from now, the steps can all be taken and meet the goal
  uint32_t skip; // how many at the front have become needless; `valid` and `waits` are of the rest
  bool waits;    // the next step's needs hold only by `counts_on`, or with no step left, the goal does
} PlanCheck;

// `steps` is the rest of a plan, with the running step first if `running`. What a running step `expects`
// may have come about in part. A plan need not meet the goal if it is of `shallow`, or ends in making what
// other steps can work on. `reads` (which may be NULL) gets the topics that the answer relies on.
PlanCheck plan_check(Planner *planner, const PlanRequest *request, Steps steps, bool running, Reads *reads);

// Right after plan_check has found these steps not valid: the first that cannot be taken and its need, as in
// `step 2, cook, needs fire`, with the factors of that moment. It lasts until this Planner is next used.
const char *plan_flaw(Planner *planner, const PlanRequest *request, Steps steps, bool running,
                      Factors *factors);

// What a step is for: the first later need, or part of the goal, that it helps to meet.
typedef struct Purpose {
  const char *need;   // as its author wrote it
  uint32_t needed_by; // the index of a step, or the number of steps for the goal
  const Expr *source; // of the need; NULL if the author did not write it
} Purpose;

// One for each step. They last until this Planner is next used.
const Purpose *plan_purposes(Planner *planner, const PlanRequest *request, Steps steps);
