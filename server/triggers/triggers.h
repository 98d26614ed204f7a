// When rules and dialogues fire: on a condition that turns true, at intervals, or in answer to what happens.
// A rule's effects are applied here. A dialogue is handed to the Responder.
#pragma once

#include "server/sim/system.h"
#include "server/triggers/explain.h"
#include "server/triggers/first_names.h"
#include "server/triggers/labels.h"
#include "server/triggers/notes.h"
#include "server/triggers/once.h"

// All that triggers know of playing a dialogue.
typedef struct Responder {
  bool (*accepts)(const Sim *sim, const Firing *firing);
  // Whether its `while` holds; if so, it gives its priority.
  bool (*appraise)(const Sim *sim, const Firing *firing, Value *priority);
  void (*queue)(Sim *sim, const Firing *firing);
  // The one that was just queued answers the start of its speaker's step.
  void (*answers_step)(Sim *sim, Entity speaker);
  // Finds a playing that answered the same and was cut off, after it had itself made its `when` false.
  bool (*find_unfinished)(const Sim *sim, const Firing *prompted, Firing *out);
  // The number of the latest that was queued, which is higher than any before.
  Value (*last_turn)(const Sim *sim);
  // Tells whether a dialogue will answer the player's `talk`.
  bool (*answer_talk)(Sim *sim, Entity player, Entity other);
  void (*no_answer)(Sim *sim, Entity player, Entity other);
} Responder;
void triggers_set_responder(Sim *sim, const Responder *responder);

const Reactions *triggers_reactions(const Sim *sim);
// Empty if the entity has none, or is gone.
const Notes *triggers_notes(const Sim *sim, Entity entity);
// The entity must exist.
Notes *triggers_notes_to_change(Sim *sim, Entity entity);

// 0 if it is not cooling down.
Tick firing_cools_until(const Sim *sim, const Firing *firing);
// Whether `once`, the cooldown and the queue let it fire.
bool firing_is_allowed(const Sim *sim, const Firing *firing);
// Queues a dialogue, or carries out a rule.
void firing_fire(Sim *sim, const Firing *firing);
// For a dialogue that is queued without firing_fire, as it starts.
void firing_begin_cooldown(Sim *sim, const Firing *firing);
// Notes that it was the best match at this turn, so that its equals come first the next time.
void firing_note_turn(Sim *sim, const Firing *firing, Value turn);
// Undoes once_spend for a dialogue that was cut off. A `when` that still holds does not fire anew.
void firing_refund(Sim *sim, const Firing *firing);
// The dialogue that would best answer the player now. Its `reaction` is NULL if none fits.
Firing triggers_best_answer(Sim *sim, Entity player, Entity other);
// Any of those with `on: talk`, whether it fits or not.
Firing triggers_any_answer(const Sim *sim, Entity player, Entity other);

// Cues wait for triggers_answer_cues. This returns whether anything might answer.
bool triggers_cue(Sim *sim, Cue cue, const Action *action, Entity self, const Value *given);
// Likewise for all who see the actor now. `step` is NULL for joining and leaving.
void triggers_cue_onlookers(Sim *sim, Cue cue, Entity actor, const Step *step);

// Begins the triggers' part of a tick.
void triggers_answer_cues(Sim *sim);
// Fires what has turned true or is due, and what that brings about, until there is no more.
void triggers_run(Sim *sim);

void triggers_open(Sim *sim);
void triggers_close(Sim *sim);
void triggers_notice(Sim *sim, const Record *record, const Change *change);
void triggers_forget(Sim *sim, Entity removed);
void triggers_step_started(Sim *sim, Entity actor, const Step *step);
void triggers_step_ended(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses);
void triggers_save(const Sim *sim, Buffer *out);
void triggers_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
