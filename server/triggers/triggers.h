// When rules and dialogues fire: on a condition that turns true, at intervals, or in answer to what happens.
// A rule's effects are applied here. A dialogue is handed to the Responder.
#pragma once

#include "server/sim/earlier.h"
#include "server/triggers/first_names.h"
#include "server/triggers/labels.h"
#include "server/triggers/notes.h"
#include "server/triggers/once.h"

// All that triggers know of playing a dialogue.
typedef struct Responder {
  bool (*has_room)(const Sim *sim, const Firing *firing);
  // Returns the number of its turn, which is higher than any before.
  Value (*queue)(Sim *sim, const Firing *firing);
  // The one that was just queued answers the start of its speaker's step.
  void (*answers_step)(Sim *sim, Entity speaker);
  // Nothing has answered the player's `talk`.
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
// Queues a dialogue, and returns its turn; or carries out a rule.
Value firing_fire(Sim *sim, const Firing *firing);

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
void triggers_step_ended(Sim *sim, Entity actor, const Step *step, const Entities *witnesses);
void triggers_save(const Sim *sim, Buffer *out);
void triggers_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
