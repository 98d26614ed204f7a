// Carries out steps, for players and NPCs alike. An actor has at most one.
#pragma once
#include "server/sim/columns.h"
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

static inline Scope step_scope(const Sim *sim, Entity actor, const Step *step) {
  return scope_of(sim, actor, step->arguments, step->action->is.parameters.count);
}

// A step goes through these in order, leaving out those that its action has no use for.
typedef enum Stage {
  STAGE_IDLE,
  STAGE_IN_LINE,  // for its claims
  STAGE_WALKING,  // to its `goto`
  STAGE_INVITING, // the one whom it does this `together` with
  STAGE_RUNNING,  // since its `start`
  STAGE_JOINED,   // in another actor's step, which is running
} Stage;

typedef enum Outcome { OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_STOPPED } Outcome;

typedef struct Ending {
  Entity actor;
  Entity leader; // whose step it was, if the actor had only joined in; else NONE
  Step step;
  Outcome outcome;
  const char *const *reason; // unless done: a string per language that a player may read
  bool is_passing;           // its target moved, its way was shut, or its actor has learned better
  const char *host_reason;   // if the host gave one for its failure; else NULL
} Ending;
typedef LIST(const Ending) Endings;

// Makes this the actor's step, in place of any other: it waits for its claims, walks to its `goto`, and
// runs. Whatever becomes of it, even at once, is told by an Ending.
// A step that shuts a door is given the `later` ones of its plan, and is taken from their side of that door.
void actions_begin(Sim *sim, Entity actor, const Step *step, Steps later);
// Ends its step, if it has one, without effects. Other steps that name an actor who is removed watch its
// existence, and fail before the tick is over.
void actions_stop(Sim *sim, Entity actor);
// Every step that has ended in this tick so far, in order.
Endings actions_endings(const Sim *sim);
// The host's `done ID` and `fail ID REASON`. The reason may be NULL, and must last for the tick. False if no
// step has that id.
bool actions_report(Sim *sim, int64_t id, bool done, const char *reason);
// For a host that has missed them: adds the `start` events, by id, of the steps that still wait for its word
// and started later than that tick.
void actions_list_host_steps(const Sim *sim, Tick after, Events *out);
// A dialogue answers the step that is just starting; one that `takes: dialogue` then waits for it to end.
void actions_dialogue_queued(Sim *sim, Entity actor);
void actions_dialogue_ended(Sim *sim, Entity actor);

// Questions, safe to ask from workers.
// NULL if it is idle. Valid until the next step begins.
const Step *actions_current(const Sim *sim, Entity actor);
Stage actions_stage(const Sim *sim, Entity actor);
// Whether its step has what it expects, or has lost what it needs, and so is about to end by itself.
bool actions_is_decided(const Sim *sim, Entity actor);
// Whether its step has run its course since actions_advance, and only waits for the next to be done.
bool actions_is_finishing(const Sim *sim, Entity actor);
// Whether someone other than `actor` holds it or is next to, and is not so far off that `actor` would go
// first.
bool actions_claimed(const Sim *sim, Entity thing, Entity actor, Reads *reads);
// Why a player cannot take this step now, in each language and giving away no secret; NULL if they can.
const char *const *actions_refusal(const Sim *sim, Entity actor, const Step *step, Arena *arena);
// For authors: appends how far its step has come, such as `waiting for anvil, which boris holds`.
void actions_describe(Buffer *out, const Sim *sim, Entity actor);
// If something holds its step up, this appends a clause that says what, and returns the words that stand
// between the actor and the step, such as `waits to`. Else NULL.
const char *actions_explain_delay(Buffer *cause, const Sim *sim, Entity actor);

// Hints that a batch's steps are about to be read, or to begin or end; and that this one is about to begin.
void actions_prefetch_steps(const Sim *sim, const RecordBatch *actors);
void actions_prefetch_changes(const Sim *sim, const RecordBatch *actors);
void actions_prefetch_claims(const Sim *sim, const RecordBatch *things);
void actions_prefetch_arguments(const Sim *sim, const Step *step);

// Doing things `together`.
// Those who wait for an answer, the earliest first. Valid until a step begins or ends.
const Entities *actions_inviters(const Sim *sim);
// Whom the actor has invited, or is doing its step with; else NONE.
Entity actions_partner(const Sim *sim, Entity actor);
// If the partner agrees, it leaves its own step and both start; otherwise the inviter's step fails.
void actions_settle_invitation(Sim *sim, Entity inviter, bool agrees);
// Who has waited longest for this player's `yes` or `no`, or NONE.
Entity actions_asker(const Sim *sim, Entity player);
// A player's `yes` or `no`. False if they were not asked.
bool actions_answer(Sim *sim, Entity player, bool agrees);

// A saved step gives its action's place in a saved list of names, so that it can be read under an edited
// world. Restoring gives false if it no longer fits.
void step_save_names(Buffer *out, const Sim *sim);
void step_save(Buffer *out, const Sim *sim, const Step *step);
bool step_restore(const Sim *sim, const Packed *names, const Packed *saved, const Earlier *earlier,
                  Step *step);
// The definition whose name stands at `index` in `names`, or NULL.
const void *definition_restore(const Names *by_name, const Packed *names, const Packed *index);

void actions_open(Sim *sim);
void actions_close(Sim *sim);
void actions_begin_tick(Sim *sim);
void actions_advance(Sim *sim);
// Starts the steps whose turn has come or whose actors have arrived, and fails those that name an entity
// that is gone. agents_advance calls it once actors have given up the steps that they no longer want.
void actions_start_waiting(Sim *sim);
void actions_save(const Sim *sim, Buffer *out);
// The state is already restored. Under an edited world no wake-ups were kept.
void actions_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
void actions_carry(Sim *sim, const Earlier *earlier);
// The edited world's step for one of the earlier world. False if there is none.
bool step_carry(const Sim *sim, const Step *old, const Earlier *earlier, Step *step);

// The host's steps that do not carry over to an edited world end with a `stop` at the next tick.
// For a session whose events will not be sent: those that have just ended are among them.
void actions_keep_unsent_endings(Sim *sim);
// For a session that knows no more than its state: all that ran at an earlier keyframe, whose state this is,
// are among them.
void actions_recall_keyframe(Sim *sim, const Packed *saved, const State *state);
// Then, for each tick since: so are those that it started, and no longer those that it ended.
void actions_follow_recording(Sim *sim, const Events *events, const State *state);
