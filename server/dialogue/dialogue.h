// Plays dialogues: their queue, lines and choices, and the conversations in which players hear them.
#pragma once
#include "server/actions/actions.h"
#include "server/sim/system.h"

// These also cue `on: join` and `on: leave`.
void dialogue_player_joined(Sim *sim, Entity player);
// A new connection has taken over a player who never left. It is no cue, but what waits for their answer is
// sent again.
void dialogue_player_taken_over(Sim *sim, Entity player);
void dialogue_player_left(Sim *sim, Entity player);
// Chat keeps the player's conversation from falling silent.
void dialogue_player_spoke(Sim *sim, Entity player);

// Commands. An error's message is for the player or host who gave the command.
bool dialogue_talk(Sim *sim, Entity player, Entity other, Error *error);
bool dialogue_bye(Sim *sim, Entity player, Error *error);
bool dialogue_choose(Sim *sim, Entity player, uint32_t number, Error *error);
bool dialogue_play(Sim *sim, const Dialogue *dialogue, Entity speaker, Error *error);

typedef enum Skip { SKIP_DONE, SKIP_REFUSED, SKIP_SHARED, SKIP_NOT_YET } Skip;
// Ends the line that the player is hearing. SKIP_NOT_YET means that one is about to begin, and SKIP_SHARED
// that others are hearing it too.
Skip dialogue_next(Sim *sim, Entity player);
// Whether dialogue_next would end a line now.
bool dialogue_may_skip(Sim *sim, Entity player);
bool dialogue_waits_for_next(const Sim *sim, Entity player);
// Ends a line only if its time is up, and it waits for `next`.
void dialogue_read_on(Sim *sim, Entity player);

// Whether the player is in a dialogue that may yet come to choices.
bool dialogue_may_offer(const Sim *sim, Entity player);
// The tick at which the player's open offer was first made, or -1 if they have none.
Tick dialogue_offered_at(const Sim *sim, Entity player);
// 0 unless a choice of that name is on offer. `dialogue` may be NULL for any.
uint32_t dialogue_number_of(const Sim *sim, Entity player, const char *dialogue, const char *name);
typedef struct Answer {
  uint32_t number;
  const char *name;
  const char *text; // valid in this tick
} Answer;
typedef ARRAY(Answer) Answers;
// These append the choices on offer.
void dialogue_list_answers(Sim *sim, Entity player, uint32_t language, Answers *out);
void dialogue_list_numbers(const Sim *sim, Entity player, Values *out);
// For a client that has missed them: adds the events of the line that waits for this player's `next`, and of
// their open choices. The session stays as it is.
void dialogue_list_open(const Sim *sim, Entity player, Events *out);
// Whether the player takes part in a dialogue, rather than just overhearing one.
bool dialogue_is_with(const Sim *sim, Entity player);
// Whether a line is being spoken that this player hears, or is about to be.
bool dialogue_is_speaking_to(const Sim *sim, Entity player);

// The player who is talking to this entity, or whom this player is talking to; else NONE.
Entity dialogue_partner(const Sim *sim, Entity entity, Reads *reads);
void dialogue_prefetch_partners(const Sim *sim, const RecordBatch *actors);
void dialogue_end_conversation(Sim *sim, Entity entity);

// Sentences for `why`, a line each: which of the entity's dialogues fired, wait or cannot fire, and why.
void dialogue_explain(const Sim *sim, Entity entity, Buffer *out);
// If it is known why the entity is speaking, this appends that as a sentence without its full stop.
bool dialogue_explain_speech(const Sim *sim, Entity entity, Buffer *out);

// For the truth: works out one of Yarn's functions.
Value dialogue_call(Scope *scope, const Expr *call);

void dialogue_open(Sim *sim);
void dialogue_close(Sim *sim);
void dialogue_notice(Sim *sim, const Record *record, const Change *change);
void dialogue_forget(Sim *sim, Entity removed);
void dialogue_step_ended(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses);
// The story phase of a tick: triggers fire and dialogues move on, in turns, until neither has more to do.
void dialogue_advance(Sim *sim);
// Ends the dialogues under way that are not among those kept, while their `after` can still be run.
void dialogue_close_cut(Sim *sim, const Names *kept);
void dialogue_save(const Sim *sim, Buffer *out);
void dialogue_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
