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
  return trigger->once || trigger->cue == CUE_TALK || trigger->cue == CUE_EVERY ||
         (trigger->cue == CUE_WHEN && trigger->cooldown);
}

bool queue_has_space(const Sim *sim, const Firing *firing) {
  uint32_t waiting = 0;
  EACH(play, speaker_state(sim, firing->self)->plays)
    waiting += firings_equal(&(*play)->firing, firing) && !play_is_on_stage(*play) &&
               ((*play)->occasion != OCCASION_OVER || (*play)->beat != BEAT_QUEUED);
  const Dialogue *dialogue = firing->reaction->dialogue;
  bool matters = dialogue->has_effects || state_builtin(sim->state, firing->self, FIELD_IS_PLAYER);
  return waiting < (waits_singly(firing->reaction->trigger) ? 1
                    : matters                               ? MAX_WAITING_COPIES
                                                            : MAX_WAITING_CHATTER);
}

bool queue_accepts(const Sim *sim, const Firing *firing) {
  interpreter_clear_problem(sim);
  return queue_has_space(sim, firing) &&
         (!firing->reaction->dialogue->is_group ||
          saliency_has_content(sim, firing, play_of(sim, firing, NONE).player));
}

Play *queue_add(Sim *sim, const Firing *firing, Entity player) {
  Play *play = NEW(Play);
  *play = play_of(sim, firing, player);
  play->turn = sim->dialogue->turns = sim->dialogue->turns % INT32_MAX + 1;
  Speaker *speaker = speaker_to_change(sim, firing->self);
  ARRAY_PUSH(speaker->plays, play);
  const Dialogue *dialogue = play_dialogue(play);
  if (!waits_singly(&dialogue->trigger) && !queue_has_space(sim, firing))
    EVENTS_ADD(&sim->events, EVENT_WARNING, firing->self,
               STRING_DETAIL("text", arena_format(&sim->events.arena,
                                                  "as many copies of %s are waiting as may; more are dropped",
                                                  dialogue->trigger.is.name)));
  audience_hold(sim, play, audience_find(sim, play, firing->self), 1);
  queue_wake(sim, firing->self);
  return play;
}

static int compare_plays(const void *left, const void *right) {
  const Play *a = *(Play *const *)left;
  const Play *b = *(Play *const *)right;
  if (a->follows != b->follows)
    return COMPARE(b->follows, a->follows);
  return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a->turn, b->turn);
}

static bool listener_is_away(const Sim *sim, const Play *play, Reads *reads) {
  if (!play->listener)
    return false;
  reads_add(reads, topic_of(FIELD_AWAY, play->listener));
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, play->listener));
  return state_builtin(sim->state, play->listener, FIELD_AWAY);
}

static bool is_in_the_way(const Sim *sim, Entity entity, const Play *play) {
  const Play *engaged = speaker_state(sim, entity)->engaged;
  return engaged && !(play_dialogue(play)->interrupts && play->priority > engaged->priority);
}

static Entity first_engaged(const Sim *sim, const Play *play, Reads *reads) {
  // In a long queue this is the answer for all.
  if (is_in_the_way(sim, play->firing.self, play))
    return play->firing.self;
  Entities cast = {0};
  play_find_cast(sim, play, reads, &cast);
  Entity engaged = NONE;
  for (uint32_t i = 0; i < cast.count && !engaged; i++)
    if (is_in_the_way(sim, cast.items[i], play))
      engaged = cast.items[i];
  ARRAY_FREE(cast);
  return engaged;
}

static bool is_guarded(const Play *play) {
  return play_dialogue(play)->trigger.when.count && play_dialogue(play)->has_effects;
}

// An earlier playing that waits at an `until` may yet make its `when` false.
static bool waits_for_itself(const Sim *sim, const Play *play) {
  if (play->beat == BEAT_QUEUED && is_guarded(play))
    EACH(other, speaker_state(sim, play->firing.self)->plays)
      if ((*other)->beat != BEAT_QUEUED && firings_equal(&(*other)->firing, &play->firing) &&
          (*other)->listener == play->listener)
        return true;
  return false;
}

Entity queue_obstacle(const Sim *sim, const Play *play, Reads *reads) {
  if (listener_is_away(sim, play, reads))
    return play->listener;
  if (play_is_owned(sim, play) && !dialogue_partner(sim, play->addressee, reads))
    return play->addressee;
  Entity obstacle = first_engaged(sim, play, reads);
  if (obstacle) {
    reads_add(reads, topic_of(CHANNEL_ENGAGEMENT, obstacle));
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, obstacle));
    return obstacle;
  }
  if (!waits_for_itself(sim, play))
    return NONE;
  reads_add(reads, topic_of(CHANNEL_QUEUE, play->firing.self));
  return play->firing.self;
}

// A `when` that turns false in a tick in which its dialogue has had effects was made false by them.
static void watch_guard(const Sim *sim, Play *play, Reads *reads) {
  if (!is_guarded(play))
    return;
  const Trigger *trigger = &play_dialogue(play)->trigger;
  if (play_conditions_hold(sim, play, trigger->when, reads))
    play->guard = GUARD_HOLDS;
  else if (play->guard == GUARD_HOLDS)
    play->guard = sim->dialogue->acted_at[trigger->is.index] == sim->tick + 1 ? GUARD_UNDONE : GUARD_FALSE;
}

// Of a play that is off stage. A provisional one is judged only when it can start.
static bool has_lapsed(const Sim *sim, const Play *play, Reads *reads) {
  if (play->beat == BEAT_QUEUED && play->occasion == OCCASION_OVER && play->first_chance < sim->tick)
    return true;
  return !play->is_provisional && !play_may_last(sim, play, reads);
}

static void wake_later(Sim *sim, const Play *play, Tick tick) {
  wake_at(sim, INBOX_DIALOGUE, (Sleeper){play->firing.self, 0}, tick);
}

// A player who does as they are told while the line is still going need not do it again.
static void watch_until(const Sim *sim, Play *play, Reads *reads) {
  if ((play->beat != BEAT_SPEAKING && play->beat != BEAT_READING && play->beat != BEAT_UNTIL) ||
      play->until_met || !play_line(play)->until.count)
    return;
  Scope scope = interpreter_scope(sim, play);
  scope.reads = reads;
  play->until_met = conditions_hold(&scope, play_line(play)->until);
}

static bool needs_moving_on(Sim *sim, Play *play, Reads *reads) {
  if (play->cut || listener_is_away(sim, play, reads) || sim->tick >= play_beat_ends(play) ||
      !play_may_last(sim, play, reads))
    return true;
  if (play->beat == BEAT_READING && !play_waits_for_next(sim, play))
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
  watch_guard(sim, play, reads);
  if (play_is_on_stage(play) ? needs_moving_on(sim, play, reads) : has_lapsed(sim, play, reads)) {
    ARRAY_PUSH(dialogues->due, play);
    return;
  }
  if (play_is_on_stage(play) ||
      (play->beat == BEAT_UNTIL && !play->until_met && play_line(play)->until.count))
    return;
  if (!queue_obstacle(sim, play, reads)) {
    ARRAY_PUSH(dialogues->ready, play);
    return;
  }
  play->has_waited = true;
  if (play->beat == BEAT_QUEUED && play->occasion == OCCASION_OVER)
    wake_later(sim, play, sim->tick + 1);
}

static void review(Sim *sim, Entity entity) {
  Dialogues *dialogues = sim->dialogue;
  Reads *reads = &dialogues->reads;
  reads->count = 0;
  if (speaker_state(sim, entity)->offer_is_void)
    choices_withdraw_void(sim, entity);
  EACH(play, speaker_state(sim, entity)->plays)
    review_play(sim, *play, reads);
  cut_find_returning(sim, entity, reads, &dialogues->returning);
  if (conversation_is_over(sim, entity, reads))
    ARRAY_PUSH(dialogues->parting, entity);
  else if (conversation_can_go_on(sim, entity, reads))
    ARRAY_PUSH(dialogues->reuniting, entity);
  wake_on(sim, INBOX_DIALOGUE, (Sleeper){entity, 0}, reads);
}

// At an `until`, or while its named listener is away, the speaker has said all that could be said.
static void lapse(Sim *sim, Play *play) {
  if (play->is_suspended)
    cut_off(sim, play, CUT_WHILE);
  else
    play_close(sim, play, false);
}

static void move_on(Sim *sim, Play *play) {
  if (play->is_retired || !state_record(sim->state, play->firing.self))
    return;
  queue_wake(sim, play->firing.self);
  if (play->beat == BEAT_READING && !play_waits_for_next(sim, play))
    play->span = 0;
  if (!play_is_on_stage(play))
    lapse(sim, play);
  else if (play->cut)
    cut_off(sim, play, play->cut);
  else if (listener_is_away(sim, play, NULL))
    play_leave_stage(sim, play);
  else if (!play_may_last(sim, play, NULL))
    cut_off(sim, play, CUT_WHILE);
  else
    play_go_on(sim, play);
}

// What is picked in its place takes its turn.
static void pick_anew(Sim *sim, Play *play) {
  bool was_owned = play_is_owned(sim, play);
  play_retire(sim, play, false);
  Play *picked = NULL;
  if (!play->is_sequel)
    picked = conversation_pick_answer(sim, play->addressee, play->partner);
  else if (play_instruction(play)->opcode == OPCODE_END)
    picked = start_sequel(sim, play);
  if (!picked && !play->is_sequel)
    conversation_report_no_answer(sim, play->addressee, play->partner);
  if (picked && was_owned)
    conversation_own(sim, picked, play->addressee, play->partner);
  if (picked)
    picked->turn = play->turn;
}

// The `before` of a play that went ahead of it may have changed things. False if none may start after this
// one in the same pass.
static bool start_if_still_ready(Sim *sim, Play *play) {
  if (play->is_retired || !state_record(sim->state, play->firing.self) || has_lapsed(sim, play, NULL))
    return true;
  if (queue_obstacle(sim, play, NULL)) {
    play->has_waited = true;
    return true;
  }
  if (play->is_provisional && play->has_waited) {
    pick_anew(sim, play);
    return false;
  }
  watch_guard(sim, play, NULL);
  bool is_moot =
      play->guard == GUARD_UNDONE || once_is_spent(sim, &play->firing) || !play_may_last(sim, play, NULL);
  if (play->beat == BEAT_QUEUED && is_moot)
    play_close(sim, play, false);
  else
    play_take_stage(sim, play);
  return true;
}

static void end_orphans(Sim *sim) {
  Plays orphans = sim->dialogue->orphans;
  sim->dialogue->orphans = (Plays){0};
  EACH(entry, orphans) {
    Play *play = *entry;
    if (play->is_retired)
      continue;
    if (play_is_on_stage(play)) {
      cut_report(sim, play, CUT_REMOVED);
      conversation_report_end(sim, play->addressee);
    }
    play_close(sim, play, false);
  }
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
  dialogues->due.count = dialogues->ready.count = dialogues->returning.count = 0;
  dialogues->parting.count = dialogues->reuniting.count = 0;
  wakeups_take(sim, INBOX_DIALOGUE, &dialogues->woken);
  EACH(sleeper, dialogues->woken)
    review(sim, sleeper->owner);
  EACH(play, dialogues->ready)
    queue_wake(sim, (*play)->firing.self);

  EACH(kept, dialogues->returning)
    cut_queue_again(sim, *kept);
  EACH(player, dialogues->parting)
    conversation_close(sim, *player);
  EACH(player, dialogues->reuniting)
    conversation_go_on(sim, *player);
  EACH(play, dialogues->due)
    move_on(sim, *play);
  if (dialogues->returning.count || dialogues->parting.count || dialogues->reuniting.count ||
      dialogues->due.count)
    return true;
  ARRAY_SORT(dialogues->ready, compare_plays);
  bool goes_on = true;
  EACH(play, dialogues->ready)
    if (goes_on || ((*play)->is_provisional && (*play)->has_waited))
      goes_on &= start_if_still_ready(sim, *play);
  return dialogues->ready.count;
}
