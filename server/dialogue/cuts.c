// Dialogues that are cut off, and how they go on.
//
// One that has something at stake is kept, outside the queue. When the same dialogue next starts for the same
// speaker, listener and binding, it takes over the place of the one that was kept.
#include "server/dialogue/internal.h"

const char *cut_name(Cut reason) {
  static const char *const NAMES[] = {"",     "declined",    "conversation", "while",
                                      "step", "interrupted", "error",        "removed"};
  return NAMES[reason];
}

void cut_report(Sim *sim, const Play *play, Cut reason) {
  Entity speaker = state_remains(sim->state, play->firing.self) ? play->firing.self : NONE;
  audience_find(sim, play, speaker);
  Entities *audience = &sim->dialogue->audience;
  Entity others[] = {play->addressee, play->chooser};
  for (size_t i = 0; i < LENGTH_OF(others); i++)
    if (entity_is_player(sim, others[i]))
      ARRAY_PUSH(*audience, others[i]);
  entities_order(audience, 0);
  EACH(player, *audience) {
    Speaker *listener = speaker_to_change(sim, *player);
    if (listener->heard == play->firing.self && play_is_on_stage(play))
      listener->hears_until = LESSER(listener->hears_until, sim->tick);
  }
  Event *event = EVENTS_ADD(&sim->events, EVENT_CUT, speaker,
                            STRING_DETAIL("dialogue", frame_dialogue(&play->here)->trigger.is.name),
                            STRING_DETAIL("reason", cut_name(reason)));
  audience_address(sim, play, event, audience);
}

void cut_suspend(Sim *sim, Play *play) {
  if (!play_is_on_stage(play))
    return;
  play_leave_stage(sim, play);
  play_begin_beat(sim, play, BEAT_RUNNING, 0);
  play->began = 0;
  play->is_suspended = true;
  queue_wake(sim, play->firing.self);
}

void cut_interrupt(Sim *sim, Play *play) {
  cut_report(sim, play, CUT_INTERRUPTED);
  cut_suspend(sim, play);
}

// Whether all that it names is still there, and no other playing has used it up.
static bool can_go_on(const Sim *sim, const Play *play) {
  Parameters parameters = play->firing.reaction->trigger->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++) {
    Value argument = play->firing.arguments[i];
    if (parameters.items[i].type.base == TYPE_ENTITY && argument && !state_record(sim->state, argument))
      return false;
  }
  return state_record(sim->state, play->firing.self) && state_record(sim->state, play_holder(play)) &&
         !once_is_spent(sim, &play->firing);
}

// Nothing else would start these again.
static bool has_lost_its_cue(const Play *play, bool is_owned) {
  return play->firing.reaction->trigger->cue == CUE_WHEN || (play->is_sequel && !is_owned);
}

// A question that is asked again begins with the line that led to it.
static void keep(Sim *sim, Play *play) {
  bool is_at_offer = play_instruction(play)->opcode == OPCODE_OFFER;
  if (is_at_offer && play->after_line && play->here.at && play_instruction(play)[-1].opcode == OPCODE_LINE)
    play->here.at--;
  play->beat = BEAT_RUNNING;
  play->numbered.count = 0;
  Speaker *holder = speaker_to_change(sim, play_holder(play));
  uint32_t count = 0;
  EACH(other, holder->kept) {
    if (can_go_on(sim, *other))
      holder->kept.items[count++] = *other;
    else
      ARRAY_PUSH(sim->dialogue->retired, *other);
  }
  holder->kept.count = count;
  ARRAY_PUSH(holder->kept, play);
  queue_wake(sim, play_holder(play));
}

Cut cut_noted(const Sim *sim, const Firing *firing) {
  Cut reason = (Cut)notes_get(triggers_notes(sim, firing->self), note_heading(firing->reaction, NOTE_CUT), 0);
  return LESSER(reason, CUT_REMOVED);
}

void cut_note(Sim *sim, const Firing *firing, Cut reason) {
  if (reason != cut_noted(sim, firing))
    notes_put(triggers_notes_to_change(sim, firing->self), note_heading(firing->reaction, NOTE_CUT), 0,
              (Value)reason);
}

void cut_off(Sim *sim, Play *play, Cut reason) {
  play->cut = reason;
  if (play == sim->dialogue->running)
    return;
  bool has_begun = play->beat != BEAT_QUEUED;
  if (has_begun) {
    choices_withdraw(sim, play);
    cut_report(sim, play, reason);
    if (state_record(sim->state, play->firing.self))
      firing_refund(sim, &play->firing);
  } else {
    play->here = (CallFrame){play->firing, 0};
  }
  const Dialogue *dialogue = play_dialogue(play);
  bool is_owned = play_is_owned(sim, play);
  bool has_stake =
      play->stakes.level ||
      (has_begun && (dialogue->trigger.once || dialogue->before.count || has_lost_its_cue(play, is_owned)));
  bool is_kept = has_stake && reason != CUT_ERROR && can_go_on(sim, play);
  play->comes_back = reason == CUT_WHILE && !is_owned && has_lost_its_cue(play, false);
  play->follows = !has_begun;
  play_retire(sim, play, is_kept);
  if (is_kept)
    keep(sim, play);
  else if (has_begun && state_record(sim->state, play->firing.self))
    cut_note(sim, &play->firing, reason);
}

static bool is_same_playing(const Play *a, const Play *b) {
  bool same_listener = a->listener == b->listener || play_dialogue(a)->heard_by != HEARD_BY_ONE;
  return firings_equal(&a->firing, &b->firing) && same_listener && a->player == b->player;
}

void cut_take_over(Sim *sim, Play *play) {
  EACH(entry, speaker_state(sim, play_holder(play))->kept) {
    Play *kept = *entry;
    if (!is_same_playing(kept, play))
      continue;
    if (kept->stakes.level >= play->stakes.level)
      stakes_copy(&play->stakes, &kept->stakes);
    play->is_sequel |= kept->is_sequel;
    if (!kept->follows) { // else it never began
      play->beat = BEAT_RUNNING;
      play->here = kept->here;
      play->guard = kept->guard;
      EACH(caller, kept->callers)
        ARRAY_PUSH(play->callers, *caller);
      EACH(place, kept->done)
        ARRAY_PUSH(play->done, *place);
      EACH(place, kept->owed)
        ARRAY_PUSH(play->owed, *place);
    }
    plays_remove(&speaker_to_change(sim, play_holder(play))->kept, kept);
    ARRAY_PUSH(sim->dialogue->retired, kept);
    return;
  }
}

static bool fits_again(const Sim *sim, const Play *kept, Reads *reads) {
  return can_go_on(sim, kept) && play_may_last(sim, kept, reads) &&
         (kept->guard == GUARD_UNDONE ||
          play_conditions_hold(sim, kept, play_dialogue(kept)->trigger.when, reads));
}

static bool is_in_queue(const Sim *sim, const Play *kept) {
  EACH(play, speaker_state(sim, kept->firing.self)->plays)
    if (is_same_playing(*play, kept) ||
        (kept->firing.reaction->trigger->once && firings_equal(&(*play)->firing, &kept->firing)))
      return true;
  return false;
}

void cut_find_returning(const Sim *sim, Entity holder, Reads *reads, Plays *out) {
  EACH(kept, speaker_state(sim, holder)->kept) {
    if (!(*kept)->comes_back)
      continue;
    reads_add(reads, topic_of(CHANNEL_QUEUE, (*kept)->firing.self));
    if (fits_again(sim, *kept, reads) && !is_in_queue(sim, *kept))
      ARRAY_PUSH(*out, *kept);
  }
}

Play *cut_queue_again(Sim *sim, const Play *kept) {
  Play *play = queue_add(sim, &kept->firing, kept->player);
  play->listener = kept->listener;
  play->player = kept->player;
  play->guard = GUARD_FALSE;
  return play;
}

void cut_drop_lapsed(Sim *sim, Entity player, Entity other) {
  Plays *kept = &speaker_to_change(sim, player)->kept;
  for (uint32_t i = kept->count; i-- > 0;) {
    Play *play = kept->items[i];
    if (play->partner != other || play->follows || !stakes_have_lapsed(sim, play))
      continue;
    ARRAY_REMOVE(*kept, i);
    ARRAY_PUSH(sim->dialogue->retired, play);
  }
}

const Play *cut_find_for_talk(const Sim *sim, Entity player, Entity other) {
  Entity holders[] = {player, other};
  for (size_t i = 0; i < LENGTH_OF(holders); i++)
    EACH(entry, speaker_state(sim, holders[i])->kept) {
      const Play *kept = *entry;
      bool was_talk = kept->addressee == player && kept->partner == other;
      bool was_asked = kept->cut == CUT_DECLINED && kept->chooser == player && kept->firing.self == other;
      if ((was_talk || was_asked) && fits_again(sim, kept, NULL) && !is_in_queue(sim, kept))
        return kept;
    }
  return NULL;
}

bool cut_find_unfinished(const Sim *sim, const Firing *prompted, Firing *out) {
  const Dialogue *dialogue = prompted->reaction->dialogue;
  if (!dialogue->trigger.when.count || !dialogue->has_effects)
    return false;
  Play play = play_of(sim, prompted, NONE);
  EACH(entry, speaker_state(sim, play_holder(&play))->kept) {
    const Play *kept = *entry;
    if (kept->guard == GUARD_UNDONE && kept->firing.reaction == prompted->reaction &&
        kept->firing.self == prompted->self &&
        !memcmp(kept->firing.arguments, prompted->arguments, dialogue->trigger.given * sizeof(Value)) &&
        !is_in_queue(sim, kept)) {
      *out = kept->firing;
      return true;
    }
  }
  return false;
}
