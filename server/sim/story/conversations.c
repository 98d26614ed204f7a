// Players coming, going, and talking to someone.
#include "server/sim/perception.h"
#include "server/sim/story/internal.h"
#include "server/world/phrases.h"

Entity story_partner(const Sim *sim, Entity entity, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_PARTNER, entity));
  return mind_of(sim, entity)->partner;
}

static void set_partner(Sim *sim, Entity entity, Entity partner) {
  Mind *mind = mind_to_change(sim, entity);
  mind->partner = partner;
  mind->silent_at = 0;
  wakeups_announce(sim, topic_of(CHANNEL_PARTNER, entity));
  queue_wake(sim, entity);
}

// A named listener who has only lost their connection keeps their choices.
static void dismiss_choices(const Sim *sim, Entity speaker, Entity chooser, bool disconnected) {
  EACH(play, mind_of(sim, speaker)->plays)
    if ((*play)->chooser == chooser && !(disconnected && (*play)->listener))
      (*play)->dismissed = true;
}

static void part(Sim *sim, Entity entity, bool disconnected) {
  Entity partner = mind_of(sim, entity)->partner;
  if (!partner)
    return;
  dismiss_choices(sim, partner, entity, disconnected);
  dismiss_choices(sim, entity, partner, false);
  set_partner(sim, entity, NONE);
  set_partner(sim, partner, NONE);
}

void story_end_conversation(Sim *sim, Entity entity) {
  part(sim, entity, false);
}

// The one who began it has `silent_at`.
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now) {
  Entity partner = mind_of(sim, entity)->partner;
  if (!partner)
    return;
  Mind *mind = mind_to_change(sim, mind_of(sim, entity)->silent_at ? entity : partner);
  mind->silent_at = GREATER(mind->silent_at, ticks_after(sim->tick, ticks_after(from_now, SILENCE_TICKS)));
}

bool conversation_is_over(Sim *sim, Entity player, Reads *reads) {
  const Mind *mind = mind_of(sim, player);
  if (!mind->silent_at)
    return false;
  if (sim->tick >= mind->silent_at || !perception_sees(sim, player, mind->partner, reads))
    return true;
  wake_at(sim, INBOX_DIALOGUE, (Sleeper){player, 0}, mind->silent_at);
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

bool story_talk(Sim *sim, Entity player, Entity other, Error *error) {
  if (other == player)
    return error_set(error, STATUS_BAD_INPUT, "You cannot talk to yourself.");
  if (!state_record(sim->state, other))
    return error_set(error, STATUS_BAD_INPUT, "There is nobody to talk to.");
  if (!perception_sees(sim, player, other, NULL) || state_builtin(sim->state, other, FIELD_AWAY))
    return error_set(error, STATUS_BAD_INPUT, "That one is not here to talk to.");
  Entity partner = mind_of(sim, other)->partner;
  if (partner && partner != player)
    return error_set(error, STATUS_BAD_INPUT, "That one is busy with someone else.");
  if (!partner) {
    story_end_conversation(sim, player);
    set_partner(sim, player, other);
    set_partner(sim, other, player);
    mind_to_change(sim, player)->silent_at = ticks_after(sim->tick, SILENCE_TICKS);
  }
  conversation_keep_alive(sim, player, 0);
  Mind *mind = mind_to_change(sim, player);
  if (story_choice_count(sim, player) && mind->offer->firing.self == other) {
    choices_send(sim, mind->offer);
    return true;
  }
  mind->hears_until = GREATER(mind->hears_until, sim->tick + 1);
  if (!cues_add(sim, CUE_TALK, NULL, other, &player))
    conversation_report_no_answer(sim, player, other);
  return true;
}

// It also turns down the choices of someone who spoke first.
bool story_bye(Sim *sim, Entity player, Error *error) {
  const Mind *mind = mind_of(sim, player);
  if (mind->partner) {
    story_end_conversation(sim, player);
    return true;
  }
  if (!story_choice_count(sim, player) || mind->offer->firing.self == player)
    return error_set(error, STATUS_BAD_INPUT, "You are not talking to anyone.");
  mind->offer->dismissed = true;
  queue_wake(sim, mind->offer->firing.self);
  return true;
}

void story_player_spoke(Sim *sim, Entity player) {
  conversation_keep_alive(sim, player, 0);
}

void story_player_taken_over(Sim *sim, Entity player) {
  if (story_choice_count(sim, player))
    choices_send(sim, mind_of(sim, player)->offer);
}

// One who left and came back within a tick still has their choices.
void story_player_joined(Sim *sim, Entity player) {
  story_player_taken_over(sim, player);
  cues_add(sim, CUE_JOIN, NULL, player, NULL);
  cues_add_for_onlookers(sim, CUE_SEEING_JOIN, player, NULL);
}

void story_player_left(Sim *sim, Entity player) {
  part(sim, player, true);
  cues_add(sim, CUE_LEAVE, NULL, player, NULL);
  cues_add_for_onlookers(sim, CUE_SEEING_LEAVE, player, NULL);
}

// An answer that waits for the speaker to finish with someone else counts as about to be spoken.
bool story_is_speaking_to(const Sim *sim, Entity player) {
  const Mind *mind = mind_of(sim, player);
  if (sim->story->tick < mind->hears_until)
    return true;
  const Mind *partner = mind_of(sim, mind->partner);
  if (!partner->engaged || partner->engaged->beat == BEAT_CHOOSING)
    return false;
  EACH(play, partner->plays)
    if ((*play)->addressee == player && (*play)->beat == BEAT_QUEUED)
      return true;
  return false;
}
