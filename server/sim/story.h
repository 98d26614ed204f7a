// Rules, dialogue and conversations: what the world does and says in answer to what happens.
#pragma once
#include "server/sim/actions.h"

// Cues. They are queued, and fire when story_advance next runs.
// For `on: start`: returns whether a dialogue answers it, in which case actions_dialogue_ended follows.
bool story_action_started(Sim *sim, Entity actor, const Step *step);
// For every step that was started, however it ended. `witnesses` saw one that was done.
void story_action_ended(Sim *sim, Entity actor, const Step *step, Outcome outcome, const Entities *witnesses);
// Whether any `on_seeing` names the action, so that its witnesses are worth finding.
bool story_wants_witnesses(const Sim *sim, const Action *action);
void story_player_joined(Sim *sim, Entity player);
// A new connection has taken over a player who never left. It is no cue, but their choices are sent again.
void story_player_taken_over(Sim *sim, Entity player);
void story_player_left(Sim *sim, Entity player);
// Chat keeps the player's conversation from falling silent.
void story_player_spoke(Sim *sim, Entity player);

// Commands. An error's message is for the player or host who gave the command.
bool story_talk(Sim *sim, Entity player, Entity other, Error *error);
bool story_bye(Sim *sim, Entity player, Error *error);
// `number` counts from 1 among the choices on offer.
bool story_choose(Sim *sim, Entity player, uint32_t number, Error *error);
bool story_play(Sim *sim, const Dialogue *dialogue, Entity speaker, Error *error);
uint32_t story_choice_count(const Sim *sim, Entity player);
// Whether a line is being spoken that this player hears, or is about to be.
bool story_is_speaking_to(const Sim *sim, Entity player);

// The player who is talking to this entity, or whom this player is talking to; else NONE.
Entity story_partner(const Sim *sim, Entity entity, Reads *reads);
void story_end_conversation(Sim *sim, Entity entity);

// Sentences for `why`, a line each: which of the entity's dialogues fired, wait or cannot fire, and why.
void story_explain(const Sim *sim, Entity entity, Buffer *out);

Story *story_new(Sim *sim);
void story_free(Story *story);
void story_notice(Sim *sim, const Record *record, const Change *change);
void story_forget(Sim *sim, Entity removed);
void story_advance(Sim *sim);
// Ends the dialogues under way that are not among those kept, while their `after` can still be run.
void story_close_cut(Sim *sim, const Names *kept);
void story_save(const Sim *sim, Buffer *out);
void story_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
