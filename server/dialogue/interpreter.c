// Carries out a dialogue's instructions. All those between two lines are carried out in one go, so nothing
// can cut in among them.
#include "server/dialogue/internal.h"
#include "server/effects/effects.h"

// Without a line, an offer or a wait. What sends an event or queues a dialogue counts for many.
enum { MAX_STEPS = 100000, STEPS_FOR_AN_EVENT = 100, STEPS_FOR_A_SEQUEL = 2000 };

Scope interpreter_scope(const Sim *sim, const Play *play) {
  Scope scope = play_scope(sim, play, &play->here.firing);
  if (frame_dialogue(&play->here)->from_yarn) // so that a loop draws anew
    scope.salt += (uint32_t)hash_number(pair_key((int32_t)play->steps, (int32_t)play->decisions));
  return scope;
}

bool interpreter_apply(Sim *sim, const Play *play, const Firing *firing, Effects effects) {
  if (!effects.count)
    return false;
  uint32_t changes = sim->state->changes.count;
  Scope scope = play_scope(sim, play, firing);
  effects_apply(sim, &scope, effects);
  sim->dialogue->acted_at[play_dialogue(play)->trigger.is.index] = sim->tick + 1;
  return sim->state->changes.count != changes;
}

static void apply_here(Sim *sim, Play *play, Effects effects) {
  if (interpreter_apply(sim, play, &play->here.firing, effects))
    play->stake = STAKE_UNTIL_JUMP;
}

void count_in_played(Sim *sim, Entity holder, Value key) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  state_set(sim->state, holder, played, key,
            value_saturate((int64_t)state_get(sim->state, holder, played, key) + 1));
}

static Entity story_holder(const Play *play) {
  return play->player ? play->player : WORLD_ENTITY;
}

// What was said to nobody in particular counts for all who heard its end.
static void count_as_heard(Sim *sim, const Play *play, const CallFrame *frame) {
  const Dialogue *dialogue = frame_dialogue(frame);
  EACH(subtitle, dialogue->subtitles)
    if (frame->at >= subtitle->first && frame->at < subtitle->end)
      count_in_played(sim, story_holder(play), subtitle->visits_key);
  if (dialogue->from_yarn && !play->player)
    count_in_played(sim, WORLD_ENTITY, dialogue->heard_key);
  Entity player = play->player ? play->player : play->chooser;
  if (player) {
    count_in_played(sim, player, dialogue->heard_key);
    return;
  }
  const Entities *audience =
      audience_find(sim, play, state_record(sim->state, play->firing.self) ? play->firing.self : NONE);
  EACH(listener, *audience)
    count_in_played(sim, *listener, dialogue->heard_key);
}

static void leave(Sim *sim, Play *play, const CallFrame *frame, bool finished) {
  const Dialogue *dialogue = frame_dialogue(frame);
  if (finished)
    count_as_heard(sim, play, frame);
  if (dialogue == play_dialogue(play))
    return;
  if (finished)
    count_in_played(sim, frame->firing.self, dialogue->name_text);
  if (interpreter_apply(sim, play, &frame->firing, dialogue->after))
    play->stake = STAKE_UNTIL_JUMP;
}

void interpreter_unwind(Sim *sim, Play *play, bool finished) {
  leave(sim, play, &play->here, finished);
  while (play->callers.count)
    leave(sim, play, &play->callers.items[--play->callers.count], finished);
}

static void decide(Play *play, int32_t outcome, uint32_t target) {
  play->trail[play->decisions++ % TRAIL_LENGTH] =
      (TakenBranch){play->here.firing.reaction, play->here.at, outcome};
  play->here.at = target;
}

static void stop_with_warning(Sim *sim, Play *play, const char *problem) {
  Place place = play_instruction(play)->place;
  const char *text = arena_format(&sim->events.arena, "%s:%u:%u: `%s` is stopped: %s", place.file, place.line,
                                  place.column, frame_dialogue(&play->here)->trigger.is.name, problem);
  Entity speaker = state_remains(sim->state, play->firing.self) ? play->firing.self : NONE;
  EVENTS_ADD(&sim->events, EVENT_WARNING, speaker, STRING_DETAIL("text", text));
  sim->dialogue->running = NULL;
  cut_off(sim, play, CUT_ERROR);
}

void interpreter_clear_problem(const Sim *sim) {
  sim->dialogue->problem = NULL;
  sim->dialogue->effort = 0;
}

bool interpreter_stop_if_failed(Sim *sim, Play *play) {
  if (sim->dialogue->problem && !play->is_retired)
    stop_with_warning(sim, play, sim->dialogue->problem);
  return play->is_retired;
}

// A sequel carries on what was at stake, since the way to it may not be open again.
static void end(Sim *sim, Play *play) {
  bool was_owned = play_is_owned(sim, play);
  uint32_t changes = sim->state->changes.count;
  bool has_sequels = play_instruction(play)->opcode == OPCODE_END && play_instruction(play)->sequels.count;
  play_close(sim, play, true);
  if (!has_sequels || play->cut == CUT_ERROR)
    return;
  bool has_changed =
      play->stake || (play_dialogue(play)->after.count && changes != sim->state->changes.count);
  play->stake = play_dialogue(play)->trigger.once || play->chose_once ? STAKE_UNTIL_JUMP
                : has_changed                                         ? STAKE_UNTIL_OFFER
                                                                      : STAKE_NONE;
  play->steps += STEPS_FOR_A_SEQUEL;
  Play *sequel = start_sequel(sim, play);
  if (sequel && was_owned && speaker_state(sim, play->addressee)->partner == play->partner)
    conversation_own(sim, sequel, play->addressee, play->partner);
}

static void begin_line(Sim *sim, Play *play) {
  play->until_met = false;
  play->spread = 0;
  play_begin_beat(sim, play, BEAT_LEAD_IN, play_line(play)->pre_delay);
  if (play->span)
    audience_hold(sim, play, audience_find(sim, play, lines_speaker(sim, play)), play->span);
}

static void branch(Sim *sim, Play *play, const Instruction *instruction) {
  Scope scope = interpreter_scope(sim, play);
  bool holds = conditions_hold(&scope, instruction->conditions);
  if (!interpreter_stop_if_failed(sim, play))
    decide(play, holds, holds ? play->here.at + 1 : instruction->target);
}

// A member of a node group counts its visits as it leaves, which it is about to.
static void go_to(Sim *sim, Play *play, uint32_t target) {
  EACH(subtitle, frame_dialogue(&play->here)->subtitles)
    if (play->here.at >= subtitle->first && play->here.at < subtitle->end && target >= subtitle->end)
      count_in_played(sim, story_holder(play), subtitle->visits_key);
  play->here.at = target;
}

// A value that cannot be worked out must not be stored.
static void apply(Sim *sim, Play *play, const Instruction *instruction) {
  if (instruction->can_fail) {
    Scope scope = interpreter_scope(sim, play);
    evaluate(&scope, instruction->effects.items[0].value);
  }
  if (interpreter_stop_if_failed(sim, play))
    return;
  apply_here(sim, play, instruction->effects);
  if (!interpreter_stop_if_failed(sim, play))
    play->here.at++;
}

static void select_member(Sim *sim, Play *play, const Instruction *instruction) {
  Scope scope = interpreter_scope(sim, play);
  uint32_t index = saliency_pick(sim, &scope, instruction->choices, story_holder(play));
  play->steps += instruction->choices.count / STEPS_FOR_AN_EVENT;
  if (interpreter_stop_if_failed(sim, play))
    return;
  if (index == NO_CHOICE) {
    decide(play, -1, instruction->target);
    return;
  }
  const Choice *member = &instruction->choices.items[index];
  count_in_played(sim, story_holder(play), member->seen_key);
  apply_here(sim, play, member->effects);
  decide(play, (int32_t)index, member->target);
}

// The game may have acted on it, so it is not sent twice.
static void send_command(Sim *sim, Play *play) {
  yarn_send_command(sim, play);
  if (interpreter_stop_if_failed(sim, play))
    return;
  play->steps += STEPS_FOR_AN_EVENT;
  play->stake = GREATER(play->stake, STAKE_UNTIL_OFFER);
  play->here.at++;
}

static void begin_wait(Sim *sim, Play *play, const Instruction *instruction) {
  Scope scope = interpreter_scope(sim, play);
  Tick ticks = saturated_int(round(number_real(evaluate(&scope, instruction->value)) * TICKS_PER_SECOND));
  if (interpreter_stop_if_failed(sim, play))
    return;
  play->steps = 0;
  play_begin_beat(sim, play, BEAT_WAITING, GREATER(ticks, 1));
  Entity speaker = state_record(sim->state, play->firing.self) ? play->firing.self : NONE;
  audience_hold(sim, play, audience_find(sim, play, speaker), play->span);
}

// NULL if the play has been stopped.
static const Dialogue *find_destination(Sim *sim, Play *play, const Instruction *instruction) {
  if (instruction->destination)
    return instruction->destination;
  Scope scope = interpreter_scope(sim, play);
  Value title = evaluate(&scope, instruction->value);
  const char *name = texts_get(&sim->state->texts, title, 0);
  const Dialogue *destination = names_get(&sim->world->dialogues_by_name, name);
  if (!interpreter_stop_if_failed(sim, play) && !destination)
    stop_with_warning(sim, play, arena_format(&sim->events.arena, "there is no node `%s`", name));
  return play->is_retired ? NULL : destination;
}

static void enter(Sim *sim, Play *play, const Instruction *instruction) {
  if (instruction->opcode == OPCODE_CALL && play->callers.count == MAX_CALL_DEPTH) {
    stop_with_warning(sim, play, "its detours nest more than 256 deep");
    return;
  }
  const Dialogue *destination = find_destination(sim, play, instruction);
  if (!destination)
    return;
  Firing firing = destination == play_dialogue(play)
                      ? play->firing
                      : firing_handed_on(sim, destination, &play->here.firing, play->player);
  if (instruction->opcode == OPCODE_CALL) {
    play->here.at++;
    ARRAY_PUSH(play->callers, play->here);
  } else {
    play->stake = LESSER(play->stake, STAKE_UNTIL_OFFER);
    interpreter_unwind(sim, play, true);
  }
  play->here = (CallFrame){firing, 0};
  if (destination != play_dialogue(play))
    apply_here(sim, play, destination->before);
}

static void go_back(Sim *sim, Play *play) {
  if (!play->callers.count) {
    end(sim, play);
    return;
  }
  leave(sim, play, &play->here, true);
  play->here = play->callers.items[--play->callers.count];
}

static void carry_out(Sim *sim, Play *play) {
  const Instruction *instruction = play_instruction(play);
  play->after_line &= instruction->opcode == OPCODE_OFFER;
  switch (instruction->opcode) {
  case OPCODE_LINE:
    begin_line(sim, play);
    break;
  case OPCODE_OFFER:
    play_begin_beat(sim, play, BEAT_CHOOSING, 0);
    break;
  case OPCODE_BRANCH:
    branch(sim, play, instruction);
    break;
  case OPCODE_GOTO:
    go_to(sim, play, instruction->target);
    break;
  case OPCODE_EFFECTS:
    apply(sim, play, instruction);
    break;
  case OPCODE_SELECT:
    select_member(sim, play, instruction);
    break;
  case OPCODE_COMMAND:
    send_command(sim, play);
    break;
  case OPCODE_WAIT:
    begin_wait(sim, play, instruction);
    break;
  case OPCODE_JUMP:
  case OPCODE_CALL:
    enter(sim, play, instruction);
    break;
  case OPCODE_RETURN:
    go_back(sim, play);
    break;
  case OPCODE_END:
    end(sim, play);
    break;
  }
}

void interpreter_run(Sim *sim, Play *play) {
  interpreter_clear_problem(sim);
  sim->dialogue->running = play;
  while (play->beat == BEAT_RUNNING && !play->is_retired) {
    if (++play->steps > MAX_STEPS)
      stop_with_warning(sim, play, "it goes round and round without a line");
    else
      carry_out(sim, play);
  }
  sim->dialogue->running = NULL;
  if (play->cut && !play->is_retired)
    cut_off(sim, play, play->cut);
}

void interpreter_take_choice(Sim *sim, Play *play, uint32_t index) {
  const Instruction *instruction = play_instruction(play);
  bool has_speaker = speaker_state(sim, play->firing.self)->engaged == play;
  choices_withdraw(sim, play);
  play->numbered.count = 0;
  play->after_line = false;
  play_begin_beat(sim, play, BEAT_RUNNING, 0);
  sim->dialogue->running = play;
  if (index == NO_CHOICE) {
    decide(play, -1, instruction->target);
  } else {
    const Choice *choice = &instruction->choices.items[index];
    play->chose_once = choice->once;
    once_choose(sim, &play->here.firing, choice, play->chooser);
    apply_here(sim, play, choice->effects);
    decide(play, (int32_t)index, choice->target);
  }
  interpreter_run(sim, play);
  // The speaker had tired of waiting, and may be in another dialogue by now.
  if (!has_speaker && !play->is_retired)
    cut_suspend(sim, play);
  queue_wake(sim, play->firing.self);
}
