// What an actor wants and intends, and what the files that think for it share.
//
// A tick has three parts. Minds that were woken think, in parallel and against the frozen state. Those that
// need a plan then get a share of the tick's budget, likewise. A thought changes only its own mind, and
// leaves notes; last, one thread acts on the notes and verdicts, in order of creation.
#pragma once
#include "server/agents/agents.h"
#include "server/planner/planner.h"
#include "server/sim/hindsight.h"

// A mind's arrays are short and there are many, so they grow by no more than is needed.
#define ARRAY_FIT(array, total)                                                                              \
  ((total) > (array).capacity ? (void)((array).items = reallocate((array).items, (array).capacity = (total), \
                                                                  sizeof *(array).items))                    \
                              : (void)0)

// What wakes a mind. Dialogue uses the first when its partner changes. Each active goal has two tags from
// FIRST_GOAL_TAG on, for what its searches read.
enum { TAG_GOALS, TAG_PLAN, FIRST_GOAL_TAG };

typedef enum Standing {
  STANDING_OPEN,    // it has a plan, or will look for one when its turn comes
  STANDING_WAITING, // its only plans use a step that is set aside
  STANDING_STUCK,
  STANDING_ENDED, // kept for its cooldown, or because it has reported being stuck
} Standing;

// Searches wait for work in separate queues, so that hard ones never hold up easy ones. One that a turn does
// not finish moves to the next.
typedef enum Lane { LANE_QUICK, LANE_SLOW, LANE_LONG, LANE_COUNT } Lane;
enum { QUICK_WORK = 8 * 1000 };

// A mind's place in a lane.
typedef struct LanePlace {
  Entity owner;
  uint32_t goal; // in the quick lane, the index of the one that it waits for
} LanePlace;
typedef ARRAY(LanePlace) LanePlaces;

// A goal with its parameters bound.
typedef struct ActiveGoal {
  const Goal *goal;
  Planning *planning; // that has not finished, or NULL
  Value arguments[MAX_PARAMETERS];
  Value priority;
  uint32_t tag;
  Tick not_before; // when it may search again or, once ended, begin again
  Tick release;    // while waiting: when the first step that was set aside is free again
  Tick patience;   // while it waits for its first answer: when it will say so; else 0
  uint16_t pause;  // the ticks between searches, which grow while they find nothing
  uint8_t standing;
  uint8_t lane;
  bool searching : 1;        // it has no answer yet, even if its search had to be dropped
  bool holds : 1;            // a `keep` does
  bool accomplished : 1;     // the action of a `do` has been done, or a `want` has held in this tick
  bool reported : 1;         // as stuck, and has had no plan since
  bool watching : 1;         // what its last search read
  bool changed : 1;          // some of that, since
  bool restricted : 1;       // its last search had to leave out steps that were set aside
  bool ignores_backoffs : 1; // its search may use those, to tell waiting from being stuck
  bool was_outranked : 1;    // by what the actor is committed to
  bool is_overdue : 1;       // it has said that it has waited long for a plan
  bool was_displaced : 1;    // by another, while it was being pursued
  bool is_contested : 1;     // and has displaced one in turn
} ActiveGoal;

// A step that has failed.
typedef struct Backoff {
  Step step;
  Tick until;
  Tick length;
  char *reason; // if the host gave one; else NULL
} Backoff;

typedef struct Mind {
  ARRAY(ActiveGoal) goals; // in the order in which they began
  ARRAY(Step) plan;        // what is left of it, with the running step first
  ARRAY(Backoff) backoffs;
  Entity owner;     // NONE if it is unused
  uint32_t pursued; // the tag of an active goal, or 0
  uint32_t last_tag;
  Value urgency;       // of the goal whose step it has joined
  Value margin;        // and that goal's commitment
  Tick next_check;     // of a long plan as a whole
  Tick alarm;          // the latest that was set
  uint32_t thought;    // 1 + its index among this tick's, or 0
  uint8_t lanes;       // a bit for each that it is waiting in
  bool planned : 1;    // `plan` is for the pursued goal; it is empty if `counts_on` alone will meet that
  bool must_check : 1; // the plan must be checked
  bool waits : 1;      // for what it `counts_on`
  bool watching_plan : 1;
  bool is_committed : 1;  // a step of the pursued goal is under way, or a walk to one
  bool addressed : 1;     // a player is talking to it
  bool awaits_review : 1; // it has not thought since an edit
  bool told_idle : 1;     // these two are what the map was last told; neither, if that is not known
  bool told_busy : 1;
} Mind;

typedef enum GoalVerdict {
  VERDICT_UNDECIDED, // until a search has finished
  VERDICT_IDLE,
  VERDICT_STAY, // take no step, and do not roam
  VERDICT_FOLLOW_PLAN,
  VERDICT_STAY_JOINED,
} GoalVerdict;

// A watch to set.
typedef struct WatchNote {
  struct WatchNote *next;
  uint32_t tag;
  Reads reads;
} WatchNote;

// One mind's, in the order in which they were made.
typedef struct WatchNotes {
  Entity owner;
  const WatchNote *first;
} WatchNotes;

// An event to report.
typedef struct EventNote {
  struct EventNote *next;
  const Goal *goal;
  EventType type;
  const Value *arguments;
  const char *reason;
} EventNote;

// One mind's thinking in one tick.
typedef struct Thought {
  Mind *mind;
  WatchNote *first_watch;
  WatchNote *last_watch;
  EventNote *first_event;
  EventNote *last_event;
  Entity owner;  // of the mind
  uint32_t turn; // the work that it may spend in this round, in `lane`
  uint32_t spent;
  uint32_t plans;
  uint32_t served_goal; // as a LanePlace has them: that of its latest turn, and that of its next
  uint32_t wanted_goal;
  Tick alarm; // when it must think again, or 0
  uint8_t verdict;
  bool reviews_goals;
  bool talking;
  uint8_t lane;
  uint8_t wanted_lanes; // a bit for each
  bool has_answer;      // a search has ended in this turn
  bool acts;            // the verdict calls for beginning or stopping a step
  bool has_rebound;     // a goal has taken another `nearest`, and must be reviewed
} Thought;
typedef ARRAY(Thought) Thoughts;

enum { BATCHES_PER_JOB = 4 };

// One worker's scratch memory. It is padded so that no two workers write to one cache line.
typedef struct Thinker {
  const Sim *sim;
  Planner *planner;
  Arena notes;
  Reads reads;
  ARRAY(ActiveGoal *) ranking;
  ARRAY(Step) set_aside;
  ARRAY(Step) draft;
  Map goals_by_identity; // 1 + an index, for a mind that has many
  char padding[64];
} Thinker;

struct Agents {
  Sim *sim;
  Domain *domain;
  Thinker *thinkers;
  ARRAY(Mind) minds;
  ARRAY(uint32_t) unused;       // indexes of minds
  ARRAY(uint32_t) by_slot;      // 1 + the index of that entity's mind, or 0
  Entity newest;                // later entities have not been seen yet
  LanePlaces lanes[LANE_COUNT]; // those who want work, the next first
  Entities changed;             // the owners of the minds that this tick may have changed, with repeats
  AgentCounts counts;

  Sleepers woken;
  Thoughts thoughts;
  ARRAY(WatchNotes) watches; // that have been taken from those
  ARRAY(uint32_t) round;     // the indexes of the thoughts that are getting work
};

// NULL if it has none: it is a player, or has no goals and does not roam.
static inline Mind *mind_of(const Agents *agents, Entity actor) {
  const Record *record = state_record(agents->sim->state, actor);
  uint32_t number = record && record->slot < agents->by_slot.count ? agents->by_slot.items[record->slot] : 0;
  return number ? &agents->minds.items[number - 1] : NULL;
}

// The one that has this tag or the one before it, or NULL.
static inline ActiveGoal *mind_goal(const Mind *mind, uint32_t tag) {
  EACH(active, mind->goals)
    if (active->tag == (tag & ~1U))
      return active;
  return NULL;
}

static inline Scope active_goal_scope(const Sim *sim, const Mind *mind, const ActiveGoal *active) {
  return scope_in(sim_view(sim, mind->owner), mind->owner, active->arguments,
                  active->goal->is.parameters.count);
}

static inline Steps mind_steps(const Mind *mind) {
  return (Steps){mind->plan.items, mind->plan.count};
}

// It has nothing that a keyframe keeps.
static inline bool mind_is_blank(const Mind *mind) {
  return !mind->goals.count && !mind->backoffs.count && !mind->urgency && !mind->margin && !mind->alarm &&
         !mind->addressed && !mind->is_committed && !mind->awaits_review;
}

// carry.c
// Under an edited world, what its searches found no longer counts.
ActiveGoal active_goal_without_searches(const ActiveGoal *active);
// Makes all think again under an edited world: so many in each tick, or sooner if something wakes them.
void minds_wake_in_turn(Agents *agents);

// minds.c
// Gives a mind to each entity that is new and has use for one, and frees those of the removed.
void minds_keep_up(Agents *agents, bool wake);
// Hints that their minds are about to be used, and with `in_depth` their goals and plans too.
void minds_prefetch(const Agents *agents, const RecordBatch *actors, bool in_depth);
void mind_set_idle(Sim *sim, Mind *mind, bool idle);
// Empties the tick's thoughts and notes.
void thoughts_clear(Agents *agents);
void mind_wake(Sim *sim, Entity actor, uint32_t tag);
// The index of the mind's thought in this tick, which it gets if it has none.
uint32_t mind_thought(Agents *agents, Mind *mind);
// Makes the mind think again at that tick, unless it is to sooner.
void thought_set_alarm(const Sim *sim, Thought *thought, Tick tick);
void note_event(Thinker *thinker, Thought *thought, EventType type, const ActiveGoal *active,
                const char *reason);

// watching.c
void note_watch(Thinker *thinker, Thought *thought, uint32_t tag, const Reads *reads);
// Takes the watches that have been noted so far out of the thoughts.
void noted_watches_take(Agents *agents);
// Sets them. Minds may plan meanwhile.
void noted_watches_set(const Agents *agents);

// goals.c
// Ends and begins goals, and works out their priorities.
void goals_review(Thinker *thinker, Thought *thought);
// Moves the scope's first `nearest` on to the next nearest with which the goal could begin. False if there is
// none.
bool goal_bind_next(Scope *scope, const Goal *goal);
// Drops the goal, and begins it again with these arguments.
void active_goal_rebind(Thinker *thinker, Thought *thought, ActiveGoal *active, const Value *arguments);

// goal_bindings.c
// Calls `visit` for each binding of the goal's parameters that are not a `nearest`. `bounded` may leave out
// those with which it cannot begin, and needs the scope's `reads`.
bool goal_each_binding(Scope *scope, const Goal *goal, bool bounded, bool (*visit)(Scope *, void *),
                       void *context);
// Binds the others, or gives the first that has no value. `bounded` looks only as far as the goal could use.
// The first of them is the next one further off than `after`, if that is set.
const Parameter *goal_bind_nearest(Scope *scope, const Goal *goal, bool bounded, Entity after);
// A hash of the goal and those of its arguments that are not a `nearest`.
uint64_t goal_identity(const Goal *goal, const Value *arguments);
void goals_index(Thinker *thinker, const Mind *mind);
// The active goal, ended or not, for the binding that goal_each_binding has made, or NULL. It is found among
// those that the mind had at the thinker's last goals_index.
ActiveGoal *goal_find_active(const Thinker *thinker, const Mind *mind, const Goal *goal, const Scope *scope);

// ranking.c
// Fills the thinker's ranking with the goals that have begun, in the order in which they get their turn.
void ranking_make(Thinker *thinker, const Mind *mind);
// Notes which goals come after what the actor is committed to.
void ranking_note_outranked(const Sim *sim, Mind *mind);
// By how much another goal's priority must pass this one's to break off its step.
Value active_goal_margin(const Sim *sim, const Mind *mind, const ActiveGoal *active);
// Whether the goal has to wait for the step that the actor has joined.
bool active_goal_yields_to_joined(const Mind *mind, const ActiveGoal *active);
// Whether it has overtaken the pursued goal, but has to wait for the running step.
bool active_goal_is_held(const Sim *sim, const Mind *mind, const ActiveGoal *active);

// choice.c
// Reaches a verdict, searching as far as the thought's turn goes. May be repeated.
void choice_make(Thinker *thinker, Thought *thought);

// searching.c
bool active_goal_wants_search(const Sim *sim, const ActiveGoal *active);
// Searches as far as the thought's turn goes. True once the goal has a plan, which is then the mind's.
bool active_goal_search(Thinker *thinker, Thought *thought, ActiveGoal *active);
// For one that still wants a search: says so if it has waited long.
void active_goal_wait_for_turn(Thinker *thinker, Thought *thought, ActiveGoal *active);
void active_goal_pursue(Thinker *thinker, Thought *thought, ActiveGoal *active);
void active_goal_stop_searching(Thinker *thinker, Thought *thought, ActiveGoal *active);

// monitor.c
PlanRequest active_goal_request(const Sim *sim, const Mind *mind, const ActiveGoal *active);
void plan_drop(Thinker *thinker, Thought *thought);
// Checks the plan if it may have changed, and drops it if it is broken. A `fresh` one was made from this
// state.
bool plan_monitor(Thinker *thinker, Thought *thought, const ActiveGoal *active, bool fresh);
// Whether the first step of its plan is the actor's current one.
bool plan_is_running(const Sim *sim, const Mind *mind);
// Binds each `nearest` of a first step that has `claims` again. True if that changed the plan. If it
// `was_nearest` earlier in this tick, the search for another goes on from one that has been claimed since.
bool plan_bind_again(Thinker *thinker, Mind *mind, const ActiveGoal *active, bool was_nearest);

// order.c
void plan_put_in_order(Thinker *thinker, Mind *mind, const ActiveGoal *active);

// outcomes.c
// Tells minds of the steps that have ended, from the one of index `first` on. Returns how many there are.
uint32_t outcomes_learn(Agents *agents, uint32_t first);
bool action_moves_actor(const Action *action);
// The steps that are set aside now, in the thinker's memory.
Steps backoffs_steps(Thinker *thinker, const Mind *mind);
// When the first of those is free again.
Tick backoffs_release(const Sim *sim, const Mind *mind);

// budget.c
// Deals out the tick's work among those who want some.
void budget_spend(Agents *agents);

// invitations.c
void invitations_answer(Agents *agents);

// recollections.c. These are for the hindsight's subject.
void goal_remember_event(const Sim *sim, const Mind *mind, const ActiveGoal *active, EventType type);
// Of the step that has just failed.
void goal_remember_failure(const Sim *sim, const Mind *mind);
void goal_remember_flaw(const Sim *sim, const Mind *mind, const ActiveGoal *active, const char *flaw,
                        const Factors *factors);
