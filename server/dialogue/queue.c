// Whose turn it is. A pass first reviews the entities that were woken, which changes nothing that another
// review could see, and only then acts. So the outcome does not depend on who else was woken.
#include "server/dialogue/internal.h"

// These keep a queue that fills faster than it is spoken from growing for ever. Chatter is cut short sooner
// than what has effects, or what a player has brought about.
enum { MAX_WAITING_CHATTER = 16, MAX_WAITING_COPIES = 256 };

void queue_wake(Sim *sim, Entity entity) {
  wake_now(sim, INBOX_DIALOGUE, (Sleeper){entity, 0});
}

// What fires again by itself, as time passes, need not wait in line twice.
static bool waits_singly(const Trigger *trigger) {
  return trigger->once || trigger->cue == CUE_EVERY || (trigger->cue == CUE_WHEN && trigger->cooldown);
}

bool queue_has_room(const Sim *sim, const Firing *firing) {
  uint32_t waiting = 0;
  EACH(play, speaker_state(sim, firing->self)->plays)
    waiting += firings_equal(&(*play)->firing, firing) && !play_is_on_stage(*play) &&
               ((*play)->occasion != OCCASION_OVER || (*play)->beat != BEAT_QUEUED);
  const Dialogue *dialogue = firing->reaction->dialogue;
  bool matters = dialogue->before.count || dialogue->after.count ||
                 state_builtin(sim->state, firing->self, FIELD_IS_PLAYER);
  return waiting < (waits_singly(firing->reaction->trigger) ? 1
                    : matters                               ? MAX_WAITING_COPIES
                                                            : MAX_WAITING_CHATTER);
}

Value queue_add(Sim *sim, const Firing *firing) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  Scope scope = firing_scope(sim, firing);
  Play *play = NEW(Play);
  play->firing = *firing;
  play->priority = evaluate(&scope, dialogue->priority);
  play->turn = sim->dialogue->turns = sim->dialogue->turns % INT32_MAX + 1;
  play->first_chance = NEVER;
  if (dialogue->heard_by == HEARD_BY_ONE)
    play->listener = evaluate(&scope, dialogue->listener);
  if (dialogue->trigger.cue == CUE_TALK)
    play->addressee = firing->arguments[0];
  Speaker *speaker = speaker_to_change(sim, firing->self);
  ARRAY_PUSH(speaker->plays, play);
  if (!waits_singly(&dialogue->trigger) && !queue_has_room(sim, firing))
    EVENTS_ADD(&sim->events, EVENT_WARNING, firing->self,
               STRING_DETAIL("text", arena_format(&sim->events.arena,
                                                  "as many copies of %s are waiting as may; more are dropped",
                                                  dialogue->trigger.is.name)));
  lines_hold_attention(sim, play, 1);
  queue_wake(sim, firing->self);
  return play->turn;
}

Play *queue_last(const Sim *sim, Entity speaker) {
  assert(speaker_state(sim, speaker)->plays.count);
  return ARRAY_LAST(speaker_state(sim, speaker)->plays);
}

int queue_compare(const Play *a, const Play *b) {
  if (a->follows != b->follows)
    return COMPARE(b->follows, a->follows);
  return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a->turn, b->turn);
}

static int compare_plays(const void *left, const void *right) {
  return queue_compare(*(Play *const *)left, *(Play *const *)right);
}

static bool listener_is_away(const Sim *sim, const Play *play, Reads *reads) {
  if (!play->listener)
    return false;
  reads_add(reads, topic_of(FIELD_AWAY, play->listener));
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, play->listener));
  return state_builtin(sim->state, play->listener, FIELD_AWAY);
}

static Entity first_engaged(const Sim *sim, const Play *play, Reads *reads) {
  // In a long queue this is the answer for all.
  if (speaker_state(sim, play->firing.self)->engaged)
    return play->firing.self;
  Entities cast = {0};
  play_find_cast(sim, play, reads, &cast);
  Entity engaged = NONE;
  for (uint32_t i = 0; i < cast.count && !engaged; i++)
    if (speaker_state(sim, cast.items[i])->engaged)
      engaged = cast.items[i];
  ARRAY_FREE(cast);
  return engaged;
}

Entity queue_obstacle(const Sim *sim, const Play *play, Reads *reads) {
  if (listener_is_away(sim, play, reads))
    return play->listener;
  Entity obstacle = first_engaged(sim, play, reads);
  if (obstacle) {
    reads_add(reads, topic_of(CHANNEL_ENGAGEMENT, obstacle));
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, obstacle));
  }
  return obstacle;
}

static bool conditions_hold_for(const Sim *sim, const Play *play, Conditions conditions, Reads *reads) {
  Scope scope = firing_scope(sim, &play->firing);
  scope.reads = reads;
  return conditions_hold(&scope, conditions);
}

// Of a play that is off stage.
static bool has_lapsed(const Sim *sim, const Play *play, Reads *reads) {
  if (play->beat == BEAT_QUEUED && play->occasion == OCCASION_OVER && play->first_chance < sim->tick)
    return true;
  return !conditions_hold_for(sim, play, play_dialogue(play)->during, reads);
}

static void wake_later(Sim *sim, const Play *play, Tick tick) {
  wake_at(sim, INBOX_DIALOGUE, (Sleeper){play->firing.self, 0}, tick);
}

// A player who does as they are told while the line is still going need not do it again.
static void watch_until(const Sim *sim, Play *play, Reads *reads) {
  if ((play->beat == BEAT_SPEAKING || play->beat == BEAT_UNTIL) && !play->until_met)
    play->until_met = conditions_hold_for(sim, play, play_line(play)->until, reads);
}

static bool needs_moving_on(Sim *sim, Play *play, Reads *reads) {
  if (listener_is_away(sim, play, reads) || sim->tick >= play_beat_ends(play))
    return true;
  if (play->beat == BEAT_CHOOSING && choices_are_stale(sim, play, reads))
    return true;
  Tick next = play->beat == BEAT_SPEAKING ? lines_spread(sim, play, sim->tick - play->began) : play->span;
  if (next != NEVER)
    wake_later(sim, play, ticks_after(play->began, next));
  return false;
}

static void review_play(Sim *sim, Play *play, Reads *reads) {
  Dialogues *dialogues = sim->dialogue;
  play->first_chance = LESSER(play->first_chance, sim->tick);
  watch_until(sim, play, reads);
  if (play_is_on_stage(play) ? needs_moving_on(sim, play, reads) : has_lapsed(sim, play, reads)) {
    ARRAY_PUSH(dialogues->due, play);
    return;
  }
  if (play_is_on_stage(play) || (play->beat == BEAT_UNTIL && !play->until_met))
    return;
  if (!queue_obstacle(sim, play, reads))
    ARRAY_PUSH(dialogues->ready, play);
  else if (play->beat == BEAT_QUEUED && play->occasion == OCCASION_OVER)
    wake_later(sim, play, sim->tick + 1);
}

static void review(Sim *sim, Entity entity, Entities *parting) {
  Reads *reads = &sim->dialogue->reads;
  reads->count = 0;
  if (speaker_state(sim, entity)->offer_is_void)
    choices_withdraw_void(sim, entity);
  EACH(play, speaker_state(sim, entity)->plays)
    review_play(sim, *play, reads);
  if (conversation_is_over(sim, entity, reads))
    ARRAY_PUSH(*parting, entity);
  wake_on(sim, INBOX_DIALOGUE, (Sleeper){entity, 0}, reads);
}

static void move_on(Sim *sim, Play *play) {
  if (!state_record(sim->state, play->firing.self))
    return;
  queue_wake(sim, play->firing.self);
  if (!play_is_on_stage(play))
    play_close(sim, play, false);
  else if (listener_is_away(sim, play, NULL))
    play_leave_stage(sim, play);
  else
    play_go_on(sim, play);
}

// The `before` of a play that went ahead of it may have changed things.
static void start_if_still_ready(Sim *sim, Play *play) {
  if (state_record(sim->state, play->firing.self) && !has_lapsed(sim, play, NULL) &&
      !queue_obstacle(sim, play, NULL))
    play_take_stage(sim, play);
}

static void end_orphans(Sim *sim) {
  Plays orphans = sim->dialogue->orphans;
  sim->dialogue->orphans = (Plays){0};
  EACH(play, orphans)
    play_close(sim, *play, false);
  ARRAY_FREE(orphans);
}

// A play that has ended may free the way for one of higher priority, or fire one, so none starts in the
// same pass.
bool queue_advance(Sim *sim) {
  Dialogues *dialogues = sim->dialogue;
  if (dialogues->orphans.count) {
    end_orphans(sim);
    return true;
  }
  Entities parting = {0};
  dialogues->due.count = dialogues->ready.count = 0;
  wakeups_take(sim, INBOX_DIALOGUE, &dialogues->woken);
  EACH(sleeper, dialogues->woken)
    review(sim, sleeper->owner, &parting);
  EACH(play, dialogues->ready)
    queue_wake(sim, (*play)->firing.self);

  bool something_ends = parting.count || dialogues->due.count;
  EACH(player, parting)
    dialogue_end_conversation(sim, *player);
  ARRAY_FREE(parting);
  EACH(play, dialogues->due)
    move_on(sim, *play);
  if (something_ends)
    return true;
  ARRAY_SORT(dialogues->ready, compare_plays);
  EACH(play, dialogues->ready)
    start_if_still_ready(sim, *play);
  return dialogues->ready.count;
}
