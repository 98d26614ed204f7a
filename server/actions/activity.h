// What the files that carry out steps share.
#pragma once
#include "proto/base/sort.h"
#include "server/actions/actions.h"
#include "server/sim/hindsight.h"
#include "server/sim/system.h"
#include "server/space/space.h"

// What a running step waits for, beside its time and what it expects.
typedef enum Awaiting { AWAITING_NOTHING, AWAITING_DIALOGUE, AWAITING_HOST } Awaiting;

typedef enum Test { TEST_EQUAL, TEST_AT_LEAST, TEST_AT_MOST, TEST_GONE, TEST_SPAWNED } Test;

// One thing that a step `expects`, with its operands as they were at the start.
typedef struct Expectation {
  Test test;
  uint32_t about; // the index of a field, or for TEST_SPAWNED of a kind
  Entity entity;  // for TEST_SPAWNED, the last that was made before the step
  Value key;
  Value value;
} Expectation;
typedef ARRAY(Expectation) Expectations;

// A place in the line of those who claim one thing, in the order in which they began. An actor holds its
// claims when it is first in all of its lines. It joins them all at once, so nobody waits in a circle. Only
// one who is still far off is overtaken, and that too in all lines at once.
typedef struct Claim {
  Entity thing;
  Entity next; // who stands behind, or NONE
} Claim;

// An actor's step, and how far it has come.
typedef struct Activity {
  Step step;
  Entity actor;     // NONE once it is released
  uint8_t stage;    // a Stage
  uint8_t awaiting; // an Awaiting
  bool expecting;   // until all of `expectations` have held at once
  Tick ends;        // no sooner than this; while it is `awaiting`, the tick of its start
  Tick deadline;    // for a partner, the host, or what it expects
  Destination destination;
  Value reach; // as it was when the step began, or as far as the host has left the actor
  Value aim;   // of a walk that the host carries out; else NONE
  Entity partner;
  int64_t host_id; // or 0
  ARRAY(Claim) claims;
  Expectations *expectations; // NULL until it is first needed
} Activity;

// A step with an id that an edit has taken away, until the host has been told.
typedef struct CutStep {
  int64_t id;
  Entity actor;
  const char *actor_name; // for when it is gone
  const char *action;
} CutStep;

struct Actions {
  ARRAY(Activity) activities;
  ARRAY(uint32_t) unused;  // indexes of activities
  ARRAY(uint32_t) by_slot; // 1 + the index of that entity's activity, or 0
  Map lines;               // by thing: the first and the last who claim it, as a pair_key
  Entities inviters;
  Map by_host_id;
  int64_t last_host_id;
  bool *is_witnessed;       // by action: whether it matters who sees or hears it
  ARRAY(CutStep) cut_steps; // by id
  Arena cut_names;
  ARRAY(Ending) endings;

  Sleepers woken;
  Reads reads;
  Entities watchers;
  Entities audience;
  Entities onlookers;
  Witnessing witnesses;
  Entities deeds;
  Entities beholders; // those of its seers who can make it out
};

// Why a step fails.
typedef struct Failure {
  const char *reason;    // if not for a need; names nothing secret
  const Condition *need; // or NULL
  bool is_passing;       // as for an Ending
  bool is_believed;      // the need is false in the actor's beliefs, whatever the truth
  bool is_hosts;         // the reason is in the host's own words
} Failure;

// NULL if it has no step. Valid until activity_make is next called.
static inline Activity *activity_of(const Sim *sim, Entity actor) {
  const Record *record = state_remains(sim->state, actor);
  const Actions *actions = sim->actions;
  uint32_t number =
      record && record->slot < actions->by_slot.count ? actions->by_slot.items[record->slot] : 0;
  return number ? &actions->activities.items[number - 1] : NULL;
}

// stages.c
Activity *activity_make(Sim *sim, Entity actor, const Step *step, Stage stage);
// But for `actor`, its contents stay as they are until activity_make is next called.
void activity_release(Sim *sim, Entity actor);
// Takes a step that is not yet running as far as it can go now.
void activity_proceed(Sim *sim, Entity actor, Activity *activity);
void activity_start(Sim *sim, Entity actor, Activity *activity);
// Gives it the next id, under which the host reports its end.
void activity_await_host(Sim *sim, Activity *activity);
// Fails it and gives false if a need is broken or it names something gone.
bool activity_is_possible(Sim *sim, Entity actor, Activity *activity, Reads *reads);
// Fails it and gives false if the actor is not as near to its `goto` as the step needs.
bool activity_is_in_reach(Sim *sim, Entity actor, Activity *activity);
// The same as activity_is_possible; and if it goes on, watches all that it relies on or expects.
bool activity_review(Sim *sim, Entity actor, Activity *activity);
// Sets its destination, which is NONE if the step has no `goto`, and its reach.
void activity_aim(const Sim *sim, Entity actor, Activity *activity);
bool activity_names_gone(const Sim *sim, const Activity *activity, Reads *reads);
// Sets `doing` to the step's action, or for NULL to none.
void activity_show(Sim *sim, Entity actor, const Activity *activity);
void activity_wake_at(Sim *sim, Entity actor, Tick tick);
Tick tick_after(const Sim *sim, Scope *scope, const Expr *duration);

// endings.c
void activity_complete(Sim *sim, Entity actor, Activity *activity);
void activity_fail(Sim *sim, Entity actor, Activity *activity, Failure failure);

// host_walks.c
static inline bool host_does_walks(const Sim *sim) {
  return terrain_is_hosts(&sim->world->schema->terrain);
}

// Takes in the host's answer and the target's moves, and starts the host's step if one is needed.
Journey host_walk_advance(Sim *sim, Activity *activity);
// Whether that would do anything.
bool host_walk_has_news(const Sim *sim, const Activity *activity);
void host_walk_watch(const Sim *sim, const Activity *activity, Reads *reads);
// Adds an event for the host alone. The reason may be NULL.
void host_walk_report(Sim *sim, EventType type, const Activity *activity, const char *reason);
// Does nothing unless the host is carrying out a walk for it.
void host_walk_end(Sim *sim, Activity *activity, EventType type, const char *reason);

// witnesses.c
void witnesses_find_actions(Sim *sim);
// These two fill `witnesses`. Those count who see the actor just before or just after the effects.
void witnesses_before_effects(Sim *sim, Entity actor, const Step *step);
void witnesses_after_effects(Sim *sim, Entity actor, Entity partner, const Step *step);

// cut_steps.c
// Copies the names. Does nothing for an id that is 0, or that it has already.
void cut_steps_add(Sim *sim, CutStep cut);
void cut_steps_report(Sim *sim);
void cut_steps_save(const Sim *sim, Buffer *out);
void cut_steps_restore(Sim *sim, const Packed *saved);

// claims.c
void claims_join_line(Sim *sim, Entity actor, Activity *activity, Entity thing);
// Wakes those who had found free what the actor has just claimed.
void claims_announce(Sim *sim, Entity actor, const Activity *activity);
void claims_release(Sim *sim, Entity actor, Activity *activity);
// A thing for which another comes first, or NONE if the actor holds them all.
Entity claims_awaited(const Sim *sim, Entity actor, const Activity *activity);
// Whether the actor would go before all who are ahead of it, since they have much further to walk.
bool claims_may_overtake(const Sim *sim, Entity actor, const Activity *activity);
void claims_overtake(Sim *sim, Entity actor, Activity *activity);
Entity claims_first_in_line(const Sim *sim, Entity thing);
// Appends those who claim it, of whom there is at least one.
void claims_list_line(const Sim *sim, Entity thing, Entities *out);
// Fills an empty list, in order, with a pair_key of each claimed thing and its only claimant, or else NONE.
void claims_list_things(const Sim *sim, Numbers *out);

// expectations.c
void expectations_form(Scope *scope, Activity *activity);
bool expectation_is_met(const Sim *sim, const Expectation *expectation, Reads *reads);
bool expectations_met(const Sim *sim, const Activity *activity, Reads *reads);

// explain.c
// For the hindsight's subject.
void activity_remember_failure(const Sim *sim, Entity actor, const Activity *activity, Failure failure);

// together.c
void together_invite(Sim *sim, Entity actor, Activity *activity);
// Its index among the inviters, or their number if it is not one.
uint32_t together_place(const Sim *sim, Entity inviter);
void together_withdraw(Sim *sim, Entity inviter);

// reports.c
// Adds a `start`, `done`, `fail` or `stop` event, for the host alone so far, and returns its index.
uint32_t report_step(Sim *sim, EventType type, Entity actor, const Activity *activity, const char *reason);
// Adds the players who perceive the actor now to `onlookers`, and those of them who may know its step to
// `audience`.
void report_find_audience(Sim *sim, Entity actor, const Step *step, Entities *onlookers, Entities *audience);
void report_address(Sim *sim, uint32_t event, Entities *audience, bool for_spectators);
// The event for those who perceive the actor now. With a need, only for those who may know all of it.
void report_publish(Sim *sim, uint32_t event, Entity actor, const Step *step, const Condition *need);
void report_tell(Sim *sim, Entity actor, const Step *step, Entities *onlookers, uint32_t first_change);
const char *const *failure_for_players(Scope *scope, Failure failure, Arena *arena);
const char *failure_for_host(Scope *scope, Failure failure, Arena *arena);
// Sorts, and drops repeats and `unwanted`.
void entities_tidy(Entities *entities, Entity unwanted);
