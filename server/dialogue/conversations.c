// Players coming, going, and talking to someone.
#include "server/dialogue/internal.h"
#include "server/perception/perception.h"
#include "server/world/phrases.h"

Entity dialogue_partner(const Sim *sim, Entity entity, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_PARTNER, entity));
  return speaker_state(sim, entity)->partner;
}

static void set_partner(Sim *sim, Entity entity, Entity partner) {
  Speaker *speaker = speaker_to_change(sim, entity);
  speaker->partner = partner;
  speaker->silent_at = 0;
  wakeups_announce(sim, topic_of(CHANNEL_PARTNER, entity));
  queue_wake(sim, entity);
}

// A named listener who has only lost their connection keeps their choices.
static void dismiss_choices(const Sim *sim, Entity speaker, Entity chooser, bool disconnected) {
  EACH(play, speaker_state(sim, speaker)->plays)
    if ((*play)->chooser == chooser && !(disconnected && (*play)->listener))
      (*play)->dismissed = true;
}

static void part(Sim *sim, Entity entity, bool disconnected) {
  Entity partner = speaker_state(sim, entity)->partner;
  if (!partner)
    return;
  dismiss_choices(sim, partner, entity, disconnected);
  dismiss_choices(sim, entity, partner, false);
  set_partner(sim, entity, NONE);
  set_partner(sim, partner, NONE);
}

void dialogue_end_conversation(Sim *sim, Entity entity) {
  part(sim, entity, false);
}

// The one who began it has `silent_at`.
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now) {
  Entity partner = speaker_state(sim, entity)->partner;
  if (!partner)
    return;
  Speaker *speaker = speaker_to_change(sim, speaker_state(sim, entity)->silent_at ? entity : partner);
  speaker->silent_at =
      GREATER(speaker->silent_at, ticks_after(sim->tick, ticks_after(from_now, SILENCE_TICKS)));
}

bool conversation_is_over(Sim *sim, Entity player, Reads *reads) {
  const Speaker *speaker = speaker_state(sim, player);
  if (!speaker->silent_at)
    return false;
  if (sim->tick >= speaker->silent_at || !perception_sees(sim, player, speaker->partner, reads))
    return true;
  wake_at(sim, INBOX_DIALOGUE, (Sleeper){player, 0}, speaker->silent_at);
  return false;
}

// Another player can answer for themselves.
void conversation_report_no_answer(Sim *sim, Entity player, Entity other) {
  if (state_builtin(sim->state, other, FIELD_IS_PLAYER) || !state_record(sim->state, player))
    return;
  const char *const *texts = phrase_everywhere(&sim->events.arena, sim->world, "There is no answer.", NULL);
  Event *event = EVENTS_ADD(&sim->events, EVENT_TELL, player, TEXT_DETAIL("text", texts));
  event_set_listeners(&sim->events, event, &player, 1);
}

bool dialogue_talk(Sim *sim, Entity player, Entity other, Error *error) {
  if (other == player)
    return error_set(error, STATUS_BAD_INPUT, "You cannot talk to yourself.");
  if (!state_record(sim->state, other))
    return error_set(error, STATUS_BAD_INPUT, "There is nobody to talk to.");
  if (!perception_sees(sim, player, other, NULL) || state_builtin(sim->state, other, FIELD_AWAY))
    return error_set(error, STATUS_BAD_INPUT, "That one is not here to talk to.");
  Entity partner = speaker_state(sim, other)->partner;
  if (partner && partner != player)
    return error_set(error, STATUS_BAD_INPUT, "That one is busy with someone else.");
  if (!partner) {
    dialogue_end_conversation(sim, player);
    set_partner(sim, player, other);
    set_partner(sim, other, player);
    speaker_to_change(sim, player)->silent_at = ticks_after(sim->tick, SILENCE_TICKS);
  }
  conversation_keep_alive(sim, player, 0);
  Speaker *speaker = speaker_to_change(sim, player);
  if (dialogue_choice_count(sim, player) && speaker->offer->firing.self == other) {
    choices_send(sim, speaker->offer);
    return true;
  }
  speaker->hears_until = GREATER(speaker->hears_until, sim->tick + 1);
  if (!triggers_cue(sim, CUE_TALK, NULL, other, &player))
    conversation_report_no_answer(sim, player, other);
  return true;
}

// It also turns down the choices of someone who spoke first.
bool dialogue_bye(Sim *sim, Entity player, Error *error) {
  const Speaker *speaker = speaker_state(sim, player);
  if (speaker->partner) {
    dialogue_end_conversation(sim, player);
    return true;
  }
  if (!dialogue_choice_count(sim, player) || speaker->offer->firing.self == player)
    return error_set(error, STATUS_BAD_INPUT, "You are not talking to anyone.");
  speaker->offer->dismissed = true;
  queue_wake(sim, speaker->offer->firing.self);
  return true;
}

void dialogue_player_spoke(Sim *sim, Entity player) {
  conversation_keep_alive(sim, player, 0);
}

void dialogue_player_taken_over(Sim *sim, Entity player) {
  if (dialogue_choice_count(sim, player))
    choices_send(sim, speaker_state(sim, player)->offer);
}

// One who left and came back within a tick still has their choices.
void dialogue_player_joined(Sim *sim, Entity player) {
  dialogue_player_taken_over(sim, player);
  triggers_cue(sim, CUE_JOIN, NULL, player, NULL);
  triggers_cue_onlookers(sim, CUE_SEEING_JOIN, player, NULL);
}

void dialogue_player_left(Sim *sim, Entity player) {
  part(sim, player, true);
  triggers_cue(sim, CUE_LEAVE, NULL, player, NULL);
  triggers_cue_onlookers(sim, CUE_SEEING_LEAVE, player, NULL);
}

// An answer that waits for the speaker to finish with someone else counts as about to be spoken.
bool dialogue_is_speaking_to(const Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  if (sim->dialogue->tick < speaker->hears_until)
    return true;
  const Speaker *partner = speaker_state(sim, speaker->partner);
  if (!partner->engaged || partner->engaged->beat == BEAT_CHOOSING)
    return false;
  EACH(play, partner->plays)
    if ((*play)->addressee == player && (*play)->beat == BEAT_QUEUED)
      return true;
  return false;
}
