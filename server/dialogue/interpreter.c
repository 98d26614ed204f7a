// Carries out a dialogue's instructions. All those between two lines are carried out in one go, so nothing
// can cut in among them.
#include "server/dialogue/internal.h"
#include "server/effects/effects.h"
#include "server/perception/perception.h"
#include "server/world/yarn_functions.h"

// Without a line, an offer or a wait. What sends an event or queues a dialogue counts for many.
enum { MAX_STEPS = 100000, STEPS_FOR_AN_EVENT = 100, STEPS_FOR_A_SEQUEL = 2000 };

Scope interpreter_scope(const Sim *sim, const Play *play) {
  Scope scope = play_scope(sim, play, &play->here.firing);
  if (frame_dialogue(&play->here)->from_yarn) // so that a loop draws anew
    scope.salt += (uint32_t)hash_number(pair_key((int32_t)play->steps, (int32_t)play->decisions));
  return scope;
}

static bool find_draw(const Expr *expr, void *context) {
  *(bool *)context |= expr->op == EXPR_RANDOM || (expr->op == EXPR_YARN && expr->value >= YARN_RANDOM);
  return true;
}

bool condition_draws(const Condition *condition) {
  bool draws = false;
  expr_each(condition->expr, find_draw, &draws);
  return draws;
}

static bool is_in_conversation(const Sim *sim, const Play *play) {
  return play->partner && speaker_state(sim, play->addressee)->partner == play->partner;
}

void interpreter_apply(Sim *sim, const Play *play, const Firing *firing, Effects effects) {
  if (!effects.count)
    return;
  Scope scope = play_scope(sim, play, firing);
  bool saw = is_in_conversation(sim, play) && perception_sees(sim, play->addressee, play->partner, NULL);
  effects_apply(sim, &scope, effects);
  if (is_in_conversation(sim, play) && saw != perception_sees(sim, play->addressee, play->partner, NULL))
    speaker_to_change(sim, play->addressee)->is_apart = saw;
  sim->dialogue->acted_at[play_dialogue(play)->trigger.is.index] = sim->tick + 1;
}

static void apply_in(Sim *sim, Play *play, const CallFrame *frame, Effects effects) {
  uint32_t changes = sim->state->changes.count;
  interpreter_apply(sim, play, &frame->firing, effects);
  stakes_note_changes(sim, play, changes);
}

static void apply_here(Sim *sim, Play *play, Effects effects) {
  apply_in(sim, play, &play->here, effects);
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
  for (uint32_t i = play->done.count; i-- > 0;)
    if (play->done.items[i].firing.reaction == frame->firing.reaction)
      ARRAY_REMOVE(play->done, i);
  if (finished)
    count_as_heard(sim, play, frame);
  if (dialogue == play_dialogue(play))
    return;
  if (finished)
    count_in_played(sim, frame->firing.self, dialogue->name_text);
  apply_in(sim, play, frame, dialogue->after);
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
  if (play_dialogue(play)->after.count)
    stakes_note_changes(sim, play, changes);
  stakes_note_jump(play);
  if (play_dialogue(play)->trigger.once)
    stakes_raise(play, STAKE_UNTIL_JUMP);
  stakes_end_run(sim, play);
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
  if (interpreter_stop_if_failed(sim, play))
    return;
  stakes_note_branch(sim, play, holds ? 0 : NO_CHOICE);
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
  if (frame_dialogue(&play->here)->is_group && !play->here.at)
    stakes_note_branch(sim, play, index);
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
  stakes_raise(play, STAKE_UNTIL_OFFER);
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

static void go_into(Sim *sim, Play *play, Firing firing) {
  bool is_own = firing.reaction == play->firing.reaction;
  play->here = (CallFrame){is_own ? play->firing : firing, 0};
  if (!is_own)
    apply_here(sim, play, firing.reaction->dialogue->before);
}

static void enter(Sim *sim, Play *play, const Instruction *instruction) {
  if (instruction->opcode == OPCODE_CALL && play->callers.count == MAX_CALL_DEPTH) {
    stop_with_warning(sim, play, "its detours nest more than 256 deep");
    return;
  }
  const Dialogue *destination = find_destination(sim, play, instruction);
  if (!destination)
    return;
  Firing firing = firing_handed_on(sim, destination, &play->here.firing, play->player);
  if (instruction->opcode == OPCODE_CALL) {
    play->here.at++;
    ARRAY_PUSH(play->callers, play->here);
  } else {
    stakes_note_jump(play);
    interpreter_unwind(sim, play, true);
  }
  go_into(sim, play, firing);
}

// On a detour, a sequel is part of the detour.
static void go_back(Sim *sim, Play *play) {
  if (!play->callers.count) {
    end(sim, play);
    return;
  }
  leave(sim, play, &play->here, true);
  Firing sequel = play_instruction(play)->opcode == OPCODE_END ? find_sequel(sim, play) : (Firing){0};
  if (!sequel.reaction) {
    play->here = play->callers.items[--play->callers.count];
    return;
  }
  firing_begin_cooldown(sim, &sequel);
  once_spend(sim, &sequel);
  if (sequel.reaction->trigger->once)
    stakes_raise(play, STAKE_UNTIL_JUMP);
  go_into(sim, play, sequel);
}

static void carry_out(Sim *sim, Play *play) {
  const Instruction *instruction = play_instruction(play);
  play->after_line &= instruction->opcode == OPCODE_OFFER;
  if (frames_take(&play->done, &play->here)) {
    play->here.at++;
    return;
  }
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
    if (instruction->sequels.count)
      go_back(sim, play);
    else
      end(sim, play);
    break;
  }
}

static void begin_run(Sim *sim, Play *play) {
  sim->dialogue->running = play;
  stakes_begin_run(sim, play);
  EACH(place, play->owed)
    apply_in(sim, play, place, frame_dialogue(place)->code.items[place->at].effects);
  play->owed.count = 0;
}

static void finish_run(Sim *sim, Play *play) {
  interpreter_clear_problem(sim);
  while (play->beat == BEAT_RUNNING && !play->is_retired) {
    if (++play->steps > MAX_STEPS)
      stop_with_warning(sim, play, "it goes round and round without a line");
    else
      carry_out(sim, play);
  }
  sim->dialogue->running = NULL;
  if (play->is_retired)
    return;
  stakes_end_run(sim, play);
  if (play->cut)
    cut_off(sim, play, play->cut);
}

void interpreter_run(Sim *sim, Play *play) {
  begin_run(sim, play);
  finish_run(sim, play);
}

void interpreter_take_choice(Sim *sim, Play *play, uint32_t index) {
  const Instruction *instruction = play_instruction(play);
  bool has_speaker = speaker_state(sim, play->firing.self)->engaged == play;
  choices_withdraw(sim, play);
  play->numbered.count = 0;
  play->after_line = false;
  play_begin_beat(sim, play, BEAT_RUNNING, 0);
  begin_run(sim, play);
  if (index == NO_CHOICE) {
    decide(play, -1, instruction->target);
  } else {
    const Choice *choice = &instruction->choices.items[index];
    stakes_note_answer(play);
    if (choice->once)
      stakes_raise(play, STAKE_UNTIL_RETURN);
    once_choose(sim, &play->here.firing, choice, play->chooser);
    apply_here(sim, play, choice->effects);
    decide(play, (int32_t)index, choice->target);
  }
  finish_run(sim, play);
  // The speaker had tired of waiting, and may be in another dialogue by now.
  if (!has_speaker && !play->is_retired)
    cut_suspend(sim, play);
  queue_wake(sim, play->firing.self);
}
