// Players coming, going, and talking to someone.
#include "server/dialogue/internal.h"
#include "server/perception/perception.h"
#include "server/world/phrases.h"

Entity dialogue_partner(const Sim *sim, Entity entity, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_PARTNER, entity));
  return speaker_state(sim, entity)->partner;
}

void dialogue_prefetch_partners(const Sim *sim, const RecordBatch *actors) {
  const Dialogues *dialogues = sim->dialogue;
  EACH_IN_BATCH(actor, actors)
    if (actor->slot < dialogues->speakers.count)
      prefetch(&dialogues->speakers.items[actor->slot]);
  EACH_IN_BATCH(actor, actors)
    prefetch(&speaker_state(sim, actor->id)->partner);
}

static void set_partner(Sim *sim, Entity entity, Entity partner) {
  Speaker *speaker = speaker_to_change(sim, entity);
  speaker->partner = partner;
  speaker->left = NONE;
  speaker->is_apart = false;
  speaker->silent_at = 0;
  wakeups_announce(sim, topic_of(CHANNEL_PARTNER, entity));
  wake_now(sim, INBOX_AGENTS, (Sleeper){entity, 0}); // every mind wants to know, so none has to watch
  queue_wake(sim, entity);
}

static void begin_silence(Sim *sim, Entity player) {
  speaker_to_change(sim, player)->silent_at = ticks_after(sim->tick, sim->world->talk.timeout);
}

static void tell(Sim *sim, Entity player, const char *phrase) {
  const char *const *texts = phrase_everywhere(&sim->events.arena, sim->world, phrase, NULL);
  Event *event = EVENTS_ADD(&sim->events, EVENT_TELL, player, TEXT_DETAIL("text", texts));
  event_set_listeners(&sim->events, event, &player, 1);
}

// A line with an `until` has sent the player off to do something, so it outlasts the conversation.
static void drop_answer(Sim *sim, Entity player) {
  Play *answer = speaker_state(sim, player)->answer;
  if (answer && answer != sim->dialogue->running &&
      (answer->beat == BEAT_SPEAKING || answer->beat == BEAT_READING) && play_line(answer)->until.count) {
    speaker_to_change(sim, player)->answer = NULL;
    queue_wake(sim, answer->firing.self);
  } else if (answer) {
    cut_off(sim, answer, CUT_CONVERSATION);
  }
}

// The choices of a dialogue that has no named listener went to the player only as the speaker's partner.
static void drop_question(Sim *sim, Entity speaker, Entity chooser) {
  Play *play = speaker_state(sim, speaker)->engaged;
  if (play && play->beat == BEAT_CHOOSING && play->chooser == chooser && !play->listener &&
      !play_is_owned(sim, play))
    cut_off(sim, play, CUT_DECLINED);
}

static void part(Sim *sim, Entity entity) {
  Entity partner = speaker_state(sim, entity)->partner;
  if (!partner && !speaker_state(sim, entity)->left)
    return;
  set_partner(sim, entity, NONE);
  if (!partner)
    return;
  set_partner(sim, partner, NONE);
  drop_answer(sim, partner);
  drop_question(sim, partner, entity);
  drop_question(sim, entity, partner);
}

void dialogue_end_conversation(Sim *sim, Entity entity) {
  drop_answer(sim, entity);
  part(sim, entity);
}

static void unite(Sim *sim, Entity player, Entity other) {
  dialogue_end_conversation(sim, other);
  set_partner(sim, player, other);
  set_partner(sim, other, player);
  begin_silence(sim, player);
}

// The one who began it has `silent_at`.
void conversation_keep_alive(Sim *sim, Entity entity, Tick from_now) {
  Entity partner = speaker_state(sim, entity)->partner;
  if (!partner)
    return;
  Speaker *speaker = speaker_to_change(sim, speaker_state(sim, entity)->silent_at ? entity : partner);
  speaker->silent_at =
      GREATER(speaker->silent_at, ticks_after(sim->tick, ticks_after(from_now, sim->world->talk.timeout)));
}

bool conversation_is_over(Sim *sim, Entity player, Reads *reads) {
  const Speaker *speaker = speaker_state(sim, player);
  if (!speaker->silent_at)
    return false;
  // A scene that has itself parted the two plays to its end.
  bool plays_on = speaker->is_apart && speaker->answer;
  bool lingers = sim->world->talk.lingers;
  if (plays_on || (!lingers && speaker->answer))
    reads_add(reads, topic_of(CHANNEL_QUEUE, speaker->answer->firing.self));
  bool has_run_out = !lingers && !speaker->answer && !speaker->awaits_answer;
  if (sim->tick >= speaker->silent_at || has_run_out ||
      (speaker->partner && !perception_sees(sim, player, speaker->partner, reads) && !plays_on))
    return true;
  if (speaker->silent_at != NEVER)
    wake_at(sim, INBOX_DIALOGUE, (Sleeper){player, 0}, wakeups_horizon(sim, player, speaker->silent_at));
  return false;
}

void conversation_report_end(Sim *sim, Entity player) {
  if (entity_is_player(sim, player) && !state_builtin(sim->state, player, FIELD_AWAY))
    tell(sim, player, "The conversation is over.");
}

void conversation_close(Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  bool has_timed_out = speaker->silent_at && sim->tick >= speaker->silent_at;
  dialogue_end_conversation(sim, player);
  if (has_timed_out)
    conversation_report_end(sim, player);
}

bool conversation_can_go_on(const Sim *sim, Entity player, Reads *reads) {
  Entity other = speaker_state(sim, player)->left;
  if (!other || !speaker_state(sim, player)->answer)
    return false;
  reads_add(reads, topic_of(FIELD_AWAY, player));
  return !state_builtin(sim->state, player, FIELD_AWAY) && state_record(sim->state, other) &&
         !dialogue_partner(sim, other, reads) && perception_sees(sim, player, other, reads);
}

void conversation_go_on(Sim *sim, Entity player) {
  if (conversation_can_go_on(sim, player, NULL))
    unite(sim, player, speaker_state(sim, player)->left);
}

// Another player can answer for themselves.
void conversation_report_no_answer(Sim *sim, Entity player, Entity other) {
  if (!entity_is_player(sim, other) && state_record(sim->state, player))
    tell(sim, player, "There is no answer.");
}

void conversation_own(Sim *sim, Play *play, Entity player, Entity partner) {
  play->addressee = player;
  play->partner = partner;
  speaker_to_change(sim, player)->answer = play;
}

static Play *as_answer(Sim *sim, Play *play, Entity player, Entity other) {
  play->is_provisional = true;
  conversation_own(sim, play, player, other);
  return play;
}

// What was cut off comes first, unless it has to compete with other answers to `talk`, and is outranked.
// With little at stake, it gives way to any that is picked before it.
Play *conversation_pick_answer(Sim *sim, Entity player, Entity other) {
  if (!state_record(sim->state, player))
    return NULL;
  cut_drop_lapsed(sim, player, other);
  const Play *kept = cut_find_for_talk(sim, player, other);
  Firing best = triggers_best_answer(sim, player, other);
  bool is_outranked = kept && best.reaction && kept->firing.reaction->trigger->cue == CUE_TALK &&
                      (play_of(sim, &best, player).priority > kept->priority ||
                       (best.reaction != kept->firing.reaction && stakes_are_light(kept)));
  if (kept && !is_outranked)
    return as_answer(sim, cut_queue_again(sim, kept), player, other);
  if (!best.reaction)
    return NULL;
  Play *answer = queue_add(sim, &best, player);
  play_remember_firing(sim, answer, NULL);
  return as_answer(sim, answer, player, other);
}

bool conversation_answer(Sim *sim, Entity player, Entity other) {
  if (!state_record(sim->state, player))
    return true;
  Speaker *speaker = speaker_to_change(sim, player);
  speaker->awaits_answer = false;
  if (!sim->world->talk.lingers)
    queue_wake(sim, player); // to watch for the end of the answer
  if (speaker->answer || speaker->partner != other || conversation_pick_answer(sim, player, other))
    return true;
  // Something may fit once the speaker is free. Until then, any of the answers holds its place.
  Firing placeholder = triggers_any_answer(sim, player, other);
  const Play *ahead = speaker_state(sim, other)->engaged;
  if (!placeholder.reaction || !ahead || ahead->beat == BEAT_CHOOSING)
    return false;
  as_answer(sim, queue_add(sim, &placeholder, player), player, other)->has_waited = true;
  return true;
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
  if (!partner && speaker_state(sim, player)->left != other)
    dialogue_end_conversation(sim, player);
  if (!partner)
    unite(sim, player, other);
  conversation_keep_alive(sim, player, 0);
  Speaker *speaker = speaker_to_change(sim, player);
  speaker->is_apart = false;
  if (dialogue_offered_at(sim, player) >= 0 &&
      (speaker->offer->firing.self == other || speaker->offer == speaker->answer)) {
    choices_send(sim, speaker->offer);
    return true;
  }
  speaker->hears_until = GREATER(speaker->hears_until, sim->tick + 1);
  speaker->awaits_answer = triggers_cue(sim, CUE_TALK, NULL, other, &player);
  if (!speaker->awaits_answer && !conversation_answer(sim, player, other))
    conversation_report_no_answer(sim, player, other);
  return true;
}

// It also turns down the choices of someone who spoke first.
bool dialogue_bye(Sim *sim, Entity player, Error *error) {
  const Speaker *speaker = speaker_state(sim, player);
  Entity partner = speaker->partner ? speaker->partner : speaker->left;
  dialogue_end_conversation(sim, player);
  Entity asker = dialogue_offered_at(sim, player) >= 0 ? speaker->offer->firing.self : NONE;
  if (asker && asker != player && (!partner || asker == partner))
    cut_off(sim, speaker->offer, CUT_DECLINED);
  else if (!partner)
    return error_set(error, STATUS_BAD_INPUT, "You are not talking to anyone.");
  return true;
}

void dialogue_player_spoke(Sim *sim, Entity player) {
  conversation_keep_alive(sim, player, 0);
}

void dialogue_player_taken_over(Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  if (dialogue_offered_at(sim, player) >= 0)
    choices_send(sim, speaker->offer);
  else if (dialogue_waits_for_next(sim, player))
    cut_suspend(sim, speaker->answer);
}

void dialogue_list_open(const Sim *sim, Entity player, Events *out) {
  const Speaker *speaker = speaker_state(sim, player);
  uint32_t first = out->all.count;
  // The same session, but that its events go to `out`.
  Sim redirected = *sim;
  redirected.events = *out;
  if (dialogue_waits_for_next(sim, player))
    (play_instruction(speaker->answer)->from_yarn ? yarn_repeat : lines_repeat)(&redirected, speaker->answer);
  if (dialogue_offered_at(sim, player) >= 0)
    choices_send(&redirected, speaker->offer);
  *out = redirected.events;
  for (uint32_t i = first; i < out->all.count; i++)
    event_set_listeners(out, &out->all.items[i], &player, 1);
}

// One who left and came back within a tick still has their choices.
void dialogue_player_joined(Sim *sim, Entity player) {
  dialogue_player_taken_over(sim, player);
  triggers_cue(sim, CUE_JOIN, NULL, player, NULL);
  triggers_cue_onlookers(sim, CUE_SEEING_JOIN, player, NULL);
}

// A conversation with a dialogue under way waits for them, while their partner is free.
void dialogue_player_left(Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  Entity partner = speaker->partner;
  if (partner && speaker->answer)
    cut_suspend(sim, speaker->answer);
  if (partner)
    part(sim, player);
  if (partner && speaker->answer) {
    speaker_to_change(sim, player)->left = partner;
    begin_silence(sim, player);
  }
  triggers_cue(sim, CUE_LEAVE, NULL, player, NULL);
  triggers_cue_onlookers(sim, CUE_SEEING_LEAVE, player, NULL);
}

bool dialogue_is_with(const Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  return speaker->answer || speaker->awaits_answer || speaker->engaged || speaker->offer;
}

// An answer that waits for the speaker to finish with someone else counts as about to be spoken.
bool dialogue_is_speaking_to(const Sim *sim, Entity player) {
  const Speaker *speaker = speaker_state(sim, player);
  if (sim->dialogue->tick < speaker->hears_until)
    return true;
  const Play *ahead = speaker->answer ? speaker_state(sim, speaker->answer->firing.self)->engaged : NULL;
  return ahead && ahead != speaker->answer && ahead->beat != BEAT_CHOOSING && ahead->beat != BEAT_READING;
}
