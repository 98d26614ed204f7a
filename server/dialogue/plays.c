// The course of one dialogue in time: `before`, the beats of its lines, `after`.
#include "server/dialogue/internal.h"

static Entity parameter_named_other(const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  const Parameter *other = parameters_find(parameters, "other");
  return other && other->type.base == TYPE_ENTITY ? firing->arguments[other - parameters.items] : NONE;
}

static Entity first_player(const Sim *sim, Entity first, Entity second) {
  return entity_is_player(sim, first) ? first : entity_is_player(sim, second) ? second : NONE;
}

Play play_of(const Sim *sim, const Firing *firing, Entity player) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  Play play = {.firing = *firing, .here = {*firing, 0}, .first_chance = NEVER, .guard = GUARD_HOLDS};
  play.player = first_player(sim, player, first_player(sim, parameter_named_other(firing), firing->self));
  Scope scope = play_scope(sim, &play, firing);
  play.priority = evaluate(&scope, dialogue->priority);
  if (dialogue->heard_by == HEARD_BY_ONE)
    play.listener = evaluate(&scope, dialogue->listener);
  else if (dialogue->heard_by == HEARD_BY_PLAYER && dialogue->trigger.cue != CUE_TALK)
    play.listener = first_player(sim, firing->self, NONE);
  play.player = first_player(sim, play.listener, play.player);
  return play;
}

Scope play_scope(const Sim *sim, const Play *play, const Firing *firing) {
  Scope scope = firing_scope(sim, firing);
  if (firing->reaction->dialogue->from_yarn && state_record(sim->state, play->player))
    scope.variables[firing->reaction->trigger->is.parameters.count + 1] = play->player;
  return scope;
}

static bool hold_in(const Sim *sim, const Play *play, const Firing *firing, Conditions conditions,
                    Reads *reads) {
  if (!conditions.count)
    return true;
  Scope scope = play_scope(sim, play, firing);
  scope.reads = reads;
  return conditions_hold(&scope, conditions);
}

bool play_conditions_hold(const Sim *sim, const Play *play, Conditions conditions, Reads *reads) {
  return hold_in(sim, play, &play->firing, conditions, reads);
}

bool play_may_last(const Sim *sim, const Play *play, Reads *reads) {
  EACH(caller, play->callers)
    if (!hold_in(sim, play, &caller->firing, frame_dialogue(caller)->during, reads))
      return false;
  bool has_moved = play->beat != BEAT_QUEUED && play->here.firing.reaction != play->firing.reaction;
  return play_conditions_hold(sim, play, play_dialogue(play)->during, reads) &&
         (!has_moved || hold_in(sim, play, &play->here.firing, frame_dialogue(&play->here)->during, reads));
}

static void add_member(const Sim *sim, Entities *cast, Entity entity) {
  EACH(member, *cast)
    if (*member == entity)
      return;
  if (state_record(sim->state, entity))
    ARRAY_PUSH(*cast, entity);
}

// Yarn's speakers are not held, so that many players can be in one scene at once.
void play_find_cast(const Sim *sim, const Play *play, Reads *reads, Entities *out) {
  add_member(sim, out, play->firing.self);
  add_member(sim, out, play->listener);
  CallFrame frame = play->beat == BEAT_QUEUED ? (CallFrame){play->firing, 0} : play->here;
  const Dialogue *dialogue = frame_dialogue(&frame);
  if (dialogue->from_yarn)
    return;
  Scope scope = firing_scope(sim, &frame.firing);
  scope.reads = reads;
  for (uint32_t i = frame.at; i < dialogue->code.count; i++) {
    const Instruction *instruction = &dialogue->code.items[i];
    if (instruction->opcode == OPCODE_LINE && dialogue->lines[0].items[instruction->line].speaker)
      add_member(sim, out, evaluate(&scope, dialogue->lines[0].items[instruction->line].speaker));
  }
}

void play_engage(Sim *sim, Play *play, Entity member) {
  ARRAY_PUSH(play->cast, member);
  if (state_record(sim->state, member))
    speaker_to_change(sim, member)->engaged = play;
}

void play_release(Sim *sim, Play *play) {
  EACH(member, play->cast) {
    if (speaker_state(sim, *member)->engaged != play)
      continue;
    speaker_to_change(sim, *member)->engaged = NULL;
    wakeups_announce(sim, topic_of(CHANNEL_ENGAGEMENT, *member));
  }
  play->cast.count = 0;
}

void play_begin_beat(const Sim *sim, Play *play, Beat beat, Tick span) {
  play->beat = beat;
  play->began = sim->tick;
  play->span = span;
  play->is_skipped = false;
}

static void engage_cast(Sim *sim, Play *play) {
  Entities cast = {0};
  play_find_cast(sim, play, NULL, &cast);
  EACH(member, cast) {
    Play *other = speaker_state(sim, *member)->engaged;
    if (other)
      cut_interrupt(sim, other);
    play_engage(sim, play, *member);
  }
  ARRAY_FREE(cast);
}

static void begin(Sim *sim, Play *play) {
  if (play->is_provisional)
    firing_begin_cooldown(sim, &play->firing);
  if (play->is_provisional && !play->is_sequel)
    firing_note_turn(sim, &play->firing, play->turn);
  play->is_provisional = false;
  play->here = (CallFrame){play->firing, 0};
  engage_cast(sim, play);
  cut_take_over(sim, play);
  cut_note(sim, &play->firing, CUT_NONE);
  bool has_begun_before = play->beat != BEAT_QUEUED || once_was_refunded(sim, &play->firing);
  play_begin_beat(sim, play, BEAT_RUNNING, 0);
  once_spend(sim, &play->firing);
  sim->dialogue->running = play;
  if (!has_begun_before)
    interpreter_apply(sim, play, &play->firing, play_dialogue(play)->before);
  sim->dialogue->running = NULL;
}

static void go_past_line(const Sim *sim, Play *play) {
  play->after_line = play_instruction(play)->opcode == OPCODE_LINE && !play_line(play)->until.count;
  play->here.at++;
  play_begin_beat(sim, play, BEAT_RUNNING, 0);
}

// The queue comes back to it in its next pass, once rules have seen what `before` did.
void play_take_stage(Sim *sim, Play *play) {
  assert(!play_is_on_stage(play));
  play->follows = play->is_suspended = false;
  if (play->beat == BEAT_QUEUED) {
    begin(sim, play);
    return;
  }
  engage_cast(sim, play);
  if (play->beat == BEAT_UNTIL) {
    const Speaker *addressee = speaker_state(sim, play->addressee);
    if (addressee->partner && addressee->partner == play->partner && !addressee->answer)
      conversation_own(sim, play, play->addressee, play->partner);
    go_past_line(sim, play);
  } else if (play->beat == BEAT_CHOOSING) {
    play_begin_beat(sim, play, BEAT_CHOOSING, 0);
  } else {
    Entity speaker = play_is_in_line(play) ? lines_speaker(sim, play) : play->firing.self;
    if (play->beat != BEAT_READING)
      audience_hold(sim, play, audience_find(sim, play, speaker), play->span - play->began);
    play->began = sim->tick - play->began;
  }
}

// Its clock stops, so that nothing is said to a listener who is away.
void play_leave_stage(Sim *sim, Play *play) {
  choices_withdraw(sim, play);
  play_release(sim, play);
  play->began = LESSER(sim->tick - play->began, play->span);
}

static void end_line(Sim *sim, Play *play) {
  if (play->beat == BEAT_SPEAKING)
    lines_spread(sim, play, play->span);
  if (play->beat == BEAT_SPEAKING && play->span && !play->is_skipped && play_waits_for_next(sim, play)) {
    play_begin_beat(sim, play, BEAT_READING, NEVER);
    return;
  }
  if (play->until_met || hold_in(sim, play, &play->here.firing, play_line(play)->until, NULL)) {
    go_past_line(sim, play);
    return;
  }
  if (play_is_owned(sim, play))
    speaker_to_change(sim, play->addressee)->answer = NULL;
  play_begin_beat(sim, play, BEAT_UNTIL, 0);
  play_leave_stage(sim, play);
}

static void speak(Sim *sim, Play *play) {
  interpreter_clear_problem(sim);
  Tick span = play_instruction(play)->from_yarn ? yarn_say(sim, play) : lines_say(sim, play);
  if (play->is_retired)
    return;
  if (span)
    play->steps = 0;
  play_begin_beat(sim, play, BEAT_SPEAKING, span);
  lines_spread(sim, play, 0);
}

// After effects, the queue comes back in its next pass, once rules have seen them and `while` is checked.
void play_go_on(Sim *sim, Play *play) {
  uint32_t changes = sim->state->changes.count;
  while (play_is_on_stage(play) && changes == sim->state->changes.count) {
    if (play->beat == BEAT_CHOOSING) {
      choices_refresh(sim, play);
      if (play->beat == BEAT_CHOOSING && play->span)
        return;
    } else if (sim->tick < play_beat_ends(play)) {
      return;
    } else if (play->beat == BEAT_RUNNING) {
      interpreter_run(sim, play);
    } else if (play->beat == BEAT_LEAD_IN) {
      speak(sim, play);
    } else if (play->beat == BEAT_WAITING) {
      go_past_line(sim, play);
    } else {
      end_line(sim, play);
    }
  }
}

void plays_remove(Plays *plays, const Play *play) {
  for (uint32_t i = 0; i < plays->count; i++)
    if (plays->items[i] == play)
      ARRAY_REMOVE(*plays, i);
}

void play_retire(Sim *sim, Play *play, bool is_kept) {
  Entity self = play->firing.self;
  play_remember_ending(sim, play);
  choices_withdraw(sim, play);
  play_release(sim, play);
  if (play_is_owned(sim, play))
    speaker_to_change(sim, play->addressee)->answer = NULL;
  plays_remove(&sim->dialogue->orphans, play);
  if (state_record(sim->state, self)) {
    plays_remove(&speaker_to_change(sim, self)->plays, play);
    wakeups_announce(sim, topic_of(CHANNEL_QUEUE, self));
    if (play->occasion == OCCASION_RUNNING)
      actions_dialogue_ended(sim, self);
  }
  play->occasion = OCCASION_NONE;
  play->is_retired = true;
  if (!is_kept)
    ARRAY_PUSH(sim->dialogue->retired, play);
}

void play_close(Sim *sim, Play *play, bool finished) {
  play_retire(sim, play, false);
  if (play->beat == BEAT_QUEUED)
    return;
  interpreter_unwind(sim, play, finished);
  if (finished)
    count_in_played(sim, play->firing.self, play_dialogue(play)->name_text);
  interpreter_apply(sim, play, &play->firing, play_dialogue(play)->after);
}

void play_free(Play *play) {
  ARRAY_FREE(play->callers);
  ARRAY_FREE(play->done);
  ARRAY_FREE(play->owed);
  stakes_free(&play->stakes);
  ARRAY_FREE(play->cast);
  ARRAY_FREE(play->offered);
  ARRAY_FREE(play->numbered);
  free(play);
}
