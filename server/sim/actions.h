// Carries out steps, for players and NPCs alike. An actor has at most one.
#pragma once
#include "server/sim/evaluate.h"

typedef struct Step {
  const Action *action;
  Value arguments[MAX_PARAMETERS];
} Step;

typedef enum Outcome { OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_STOPPED } Outcome;

typedef struct Ending {
  Entity actor;
  Step step;
  Outcome outcome;
  const char *const *reason; // unless done: a string per language that a player may read
} Ending;
typedef LIST(const Ending) Endings;

// Makes this the actor's step, which must be idle: it waits for its claims, walks to its `goto`, and
// runs. Whatever becomes of it, even at once, is told by an Ending.
void actions_begin(Sim *sim, Entity actor, const Step *step);
// Ends its step, if it has one, without effects.
void actions_stop(Sim *sim, Entity actor);
// NULL if it is idle.
const Step *actions_current(const Sim *sim, Entity actor);
// Every step that has ended in this tick so far, in order.
Endings actions_endings(const Sim *sim);
// Whether someone other than `actor` holds it.
bool actions_claimed(const Sim *sim, Entity thing, Entity actor, Reads *reads);
// Why a player cannot take this step now, in each language and giving away no secret; NULL if they can.
const char *const *actions_refusal(const Sim *sim, Entity actor, const Step *step, Arena *arena);
// The host's `done ID` and `fail ID`. False if no step has that id.
bool actions_report(Sim *sim, int64_t id, bool done);
// A player's `yes` or `no` to doing something `together`. False if they were not asked.
bool actions_answer(Sim *sim, Entity player, bool agrees);
// The dialogue that a `takes: dialogue` step waits for is over.
void actions_dialogue_ended(Sim *sim, Entity actor);

Actions *actions_new(Sim *sim);
void actions_free(Actions *actions);
// Called before anything that refers to the entity is cleared.
void actions_forget(Sim *sim, Entity removed);
void actions_begin_tick(Sim *sim);
void actions_advance(Sim *sim);
void actions_save(const Sim *sim, Buffer *out);
// The state is already restored. Under an edited world, `same_world` is false and no wake-ups were kept.
void actions_restore(Sim *sim, const Packed *saved, bool same_world);
