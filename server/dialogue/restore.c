#include "server/dialogue/saving.h"

static void void_offer(Sim *sim, Entity player) {
  if (!state_record(sim->state, player))
    return;
  speaker_to_change(sim, player)->offer_is_void = true;
  queue_wake(sim, player);
}

static void restore_speaker(Sim *sim, const Packed *row) {
  Entity entity = saved_value(row, SPEAKER_ENTITY);
  if (!state_record(sim->state, entity))
    return;
  Speaker saved = {0};
  RESTORE_COLUMNS(row, SPEAKER_NUMBERS, SPEAKER_COLUMNS, &saved);
  RESTORE_COLUMNS(row, SPEAKER_MORE_NUMBERS, MORE_SPEAKER_COLUMNS, &saved);
  Speaker *speaker = speaker_to_change(sim, entity);
  speaker->hears_until = saved.hears_until;
  speaker->heard = saved.heard;
  speaker->is_apart = saved.is_apart;
  speaker->awaits_answer = saved.awaits_answer;
  if (saved.left && saved.silent_at && !speaker->partner) {
    speaker->left = saved.left;
    speaker->silent_at = saved.silent_at;
    queue_wake(sim, entity);
    return;
  }
  if (packed_bool(packed_item(row, SPEAKER_OFFER_IS_VOID)))
    void_offer(sim, entity);
  // The row of the one who began a conversation stands for both.
  if (!saved.silent_at || speaker->partner || saved.partner == entity ||
      !state_record(sim->state, saved.partner) || speaker_state(sim, saved.partner)->partner)
    return;
  speaker->partner = saved.partner;
  speaker->silent_at = saved.silent_at;
  speaker_to_change(sim, saved.partner)->partner = entity;
  queue_wake(sim, entity);
}

static bool holds_offer(const Packed *row) {
  return packed_count(packed_item(row, PLAY_OFFERED)) || packed_bool(packed_item(row, PLAY_HOLDS_OFFER));
}

// One that is gone keeps its number from being used again.
static void restore_choices(const Play *play, const Packed *names, bool keeps_gaps, ChoiceIndexes *out) {
  Choices choices = play_instruction(play)->choices;
  for (uint32_t i = 0; i < packed_count(names); i++) {
    uint32_t index = 0;
    while (index < choices.count && !packed_equals(packed_item(names, i), choices.items[index].name))
      index++;
    if (index < choices.count || keeps_gaps)
      ARRAY_PUSH(*out, index);
  }
}

static void restore_offer(Sim *sim, Play *play, const Packed *row) {
  const Packed *numbered = packed_item(row, PLAY_NUMBERED);
  if (play->beat != BEAT_QUEUED && play_instruction(play)->opcode == OPCODE_OFFER)
    restore_choices(play, numbered ? numbered : packed_item(row, PLAY_OFFERED), true, &play->numbered);
  if (!holds_offer(row))
    return;
  if (play->beat != BEAT_CHOOSING || !state_record(sim->state, play->chooser) ||
      speaker_state(sim, play->chooser)->offer) {
    void_offer(sim, play->chooser);
    return;
  }
  speaker_to_change(sim, play->chooser)->offer = play;
  restore_choices(play, packed_item(row, PLAY_OFFERED), false, &play->offered);
}

static const Dialogue *origin_of(const LabelReader *labels, const Packed *row) {
  return (const Dialogue *)labels->origins.items[saved_value(row, FIRING_REACTION)];
}

// False if its instruction is gone. If its dialogue is, so is its reaction.
static bool restore_frame(const LabelReader *labels, const Packed *saved, CallFrame *frame) {
  frame->at = (uint32_t)saved_value(saved, FRAME_AT);
  if (labels_restore_firing(labels, saved, &frame->firing) && frame->firing.reaction->dialogue)
    return bookmark_find(frame, (uint32_t)packed_int(packed_item(saved, FRAME_FINGERPRINT)),
                         origin_of(labels, saved));
  frame->firing.reaction = NULL;
  return false;
}

static Opcode opcode_at(const CallFrame *frame) {
  return frame_dialogue(frame)->code.items[frame->at].opcode;
}

static void restore_moves(const LabelReader *labels, const Packed *saved, bool with_commands,
                          CallFrames *out) {
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    CallFrame frame;
    if (restore_frame(labels, packed_item(saved, i), &frame) &&
        (opcode_at(&frame) == OPCODE_EFFECTS || (with_commands && opcode_at(&frame) == OPCODE_COMMAND)))
      ARRAY_PUSH(*out, frame);
  }
}

// An edit may have changed the order of a node group's members.
static bool premise_suits(const LabelReader *labels, const Premise *premise) {
  const Instruction *instruction = &frame_dialogue(&premise->frame)->code.items[premise->frame.at];
  return instruction->opcode == OPCODE_BRANCH ||
         (instruction->opcode == OPCODE_SELECT && premise->member < instruction->choices.count &&
          (!labels->earlier || premise->is_undone));
}

static void restore_stakes(const LabelReader *labels, Stakes *stakes, const Packed *row) {
  RESTORE_COLUMNS(row, PLAY_STAKES_NUMBERS, STAKES_COLUMNS, stakes);
  const Packed *questions = packed_item(row, PLAY_QUESTIONS);
  for (uint32_t i = 0; i < packed_count(questions); i++)
    ARRAY_PUSH(stakes->questions, saved_value(questions, i));
  const Packed *premises = packed_item(row, PLAY_PREMISES);
  for (uint32_t i = 0; i < packed_count(premises); i++) {
    const Packed *saved = packed_item(premises, i);
    Premise premise = {0};
    RESTORE_COLUMNS(saved, 1, PREMISE_COLUMNS, &premise);
    if (restore_frame(labels, packed_item(saved, 0), &premise.frame) && premise_suits(labels, &premise))
      ARRAY_PUSH(stakes->premises, premise);
  }
}

// Gives whether the play is still at the instruction that it was at. A dialogue that is gone is left out.
static bool restore_frames(const LabelReader *labels, Play *play, const Packed *row) {
  const Packed *frames = packed_item(row, PLAY_FRAMES);
  play->here.firing = play->firing;
  if (!frames) {
    uint32_t fingerprint = (uint32_t)packed_int(packed_item(packed_item(row, PLAY_BOOKMARK), 0));
    return bookmark_find(&play->here, fingerprint, origin_of(labels, row));
  }
  bool is_in_place = false;
  for (uint32_t i = 0; i < LESSER(packed_count(frames), MAX_CALL_DEPTH + 1); i++) {
    const Packed *saved = packed_item(frames, i);
    CallFrame frame;
    is_in_place = restore_frame(labels, saved, &frame);
    if (!frame.firing.reaction)
      continue;
    if (play->beat != BEAT_QUEUED && !play->follows)
      note_moved_effects(play, &frame, origin_of(labels, saved), (uint32_t)saved_value(saved, FRAME_AT));
    ARRAY_PUSH(play->callers, frame);
  }
  if (play->callers.count)
    play->here = play->callers.items[--play->callers.count];
  else
    play->here.at = play_dialogue(play)->code.count - 1;
  return is_in_place;
}

static bool beat_suits(Beat beat, Opcode opcode) {
  if (beat == BEAT_RUNNING)
    return true;
  return opcode == (beat == BEAT_CHOOSING ? OPCODE_OFFER : beat == BEAT_WAITING ? OPCODE_WAIT : OPCODE_LINE);
}

// The keyframe may be damaged, or the dialogue edited.
static void fit_progress(const Sim *sim, Play *play, bool on_stage, bool is_in_place) {
  play->occasion = LESSER(play->occasion, OCCASION_OVER);
  play->cut = LESSER(play->cut, CUT_ERROR);
  play->beat = GREATER(on_stage ? BEAT_LEAD_IN : BEAT_QUEUED, LESSER(play->beat, BEAT_READING));
  play->span = GREATER(play->span, 0);
  if (play->beat != BEAT_QUEUED && !(is_in_place && beat_suits(play->beat, play_instruction(play)->opcode))) {
    play->beat = BEAT_RUNNING;
    play->span = 0;
  }
  play->began = GREATER(0, LESSER(play->began, on_stage ? sim->tick : play->span));
}

static void restore_trail(const LabelReader *labels, Play *play, const Packed *row) {
  const Packed *trail = packed_item(row, PLAY_TRAIL);
  uint32_t decisions = (uint32_t)packed_int(packed_item(row, PLAY_DECISIONS));
  for (uint32_t i = 0; i < LESSER(decisions, TRAIL_LENGTH); i++) {
    TakenBranch decision = {labels_reaction(labels, trail, 3 * i), (uint32_t)saved_value(trail, 3 * i + 1),
                            saved_value(trail, 3 * i + 2)};
    if (!decision.reaction || !decision.reaction->dialogue ||
        decision.at >= decision.reaction->dialogue->code.count)
      return;
    const Instruction *instruction = &decision.reaction->dialogue->code.items[decision.at];
    if (instruction_has_choices(instruction) ? decision.outcome >= (int32_t)instruction->choices.count
                                             : instruction->opcode != OPCODE_BRANCH)
      return;
    play->trail[i] = decision;
  }
  play->decisions = decisions;
}

// The first engines did not save it, as a conversation then owned nothing.
static void restore_owner(Sim *sim, Play *play, const Packed *row) {
  const Speaker *addressee = speaker_state(sim, play->addressee);
  bool is_owned = packed_bool(packed_item(row, PLAY_IS_OWNED));
  if (!packed_item(row, PLAY_IS_OWNED)) {
    play->partner = play->firing.self;
    play->player = play_of(sim, &play->firing, play->addressee).player;
    is_owned = addressee->partner == play->firing.self && play->beat != BEAT_UNTIL;
  }
  if (is_owned && !addressee->answer && (addressee->partner || addressee->left))
    speaker_to_change(sim, play->addressee)->answer = play;
}

static void file_play(Sim *sim, Play *play) {
  Entity self = play->firing.self;
  Plays *plays =
      state_record(sim->state, self) ? &speaker_to_change(sim, self)->plays : &sim->dialogue->orphans;
  ARRAY_PUSH(*plays, play);
  if (plays != &sim->dialogue->orphans)
    queue_wake(sim, self);
}

static void drop_play(Sim *sim, const Play *play, const Packed *row) {
  if (play->occasion == OCCASION_RUNNING && state_record(sim->state, play->firing.self))
    actions_dialogue_ended(sim, play->firing.self);
  if (holds_offer(row))
    void_offer(sim, play->chooser);
}

// NULL if its dialogue is gone.
static Play *read_play(Sim *sim, const LabelReader *labels, const Packed *row) {
  Play *play = NEW(Play);
  RESTORE_COLUMNS(row, PLAY_NUMBERS, PLAY_COLUMNS, play);
  RESTORE_COLUMNS(row, PLAY_MORE_NUMBERS, MORE_PLAY_COLUMNS, play);
  if (!labels_restore_firing(labels, row, &play->firing) || !play->firing.reaction->dialogue) {
    drop_play(sim, play, row);
    play_free(play);
    return NULL;
  }
  restore_moves(labels, packed_item(row, PLAY_DONE), true, &play->done);
  restore_moves(labels, packed_item(row, PLAY_OWED), false, &play->owed);
  restore_stakes(labels, &play->stakes, row);
  bool is_in_place = restore_frames(labels, play, row);
  fit_progress(sim, play, packed_count(packed_item(row, PLAY_CAST)), is_in_place);
  if (!labels->earlier)
    restore_trail(labels, play, row);
  return play;
}

static void restore_play(Sim *sim, const LabelReader *labels, const Packed *row) {
  Play *play = read_play(sim, labels, row);
  if (!play)
    return;
  const Packed *cast = packed_item(row, PLAY_CAST);
  for (uint32_t i = 0; i < packed_count(cast); i++)
    play_engage(sim, play, saved_value(cast, i));
  restore_offer(sim, play, row);
  restore_owner(sim, play, row);
  // Choices are offered anew, in their edited words.
  if (labels->earlier)
    play->offered.count = 0;
  if (labels->earlier && play->occasion == OCCASION_RUNNING && !actions_current(sim, play->firing.self))
    play->occasion = OCCASION_OVER;
  file_play(sim, play);
}

static void restore_kept(Sim *sim, const LabelReader *labels, const Packed *row) {
  Play *play = read_play(sim, labels, row);
  if (!play)
    return;
  Entity holder = play_holder(play);
  if (!state_record(sim->state, holder)) {
    play_free(play);
    return;
  }
  play->beat = BEAT_RUNNING;
  Speaker *speaker = speaker_to_change(sim, holder);
  ARRAY_PUSH(speaker->kept, play);
  queue_wake(sim, holder);
}

// With nothing saved, the marks still show which `once` dialogues began and never finished. They play
// again from their first line, so that their `after` is not lost.
static void revive_unfinished(Sim *sim, const Record *record) {
  const Field *played = schema_builtin(sim->world->schema, FIELD_PLAYED);
  if (!record_pairs(sim->state, record, schema_builtin(sim->world->schema, FIELD_MARKS))->count)
    return;
  EACH(reaction, triggers_reactions(sim)->all) {
    const Dialogue *dialogue = reaction->dialogue;
    Firing firing = {.reaction = reaction, .self = record->id};
    if (!dialogue || dialogue->trigger.is.parameters.count || dialogue->during.count ||
        !subject_includes(sim, reaction->subject, record) || !once_is_spent(sim, &firing) ||
        state_get(sim->state, record->id, played, dialogue->name_text))
      continue;
    queue_add(sim, &firing, NONE)->beat = BEAT_RUNNING;
  }
}

void dialogue_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  sim->dialogue->tick = sim->tick;
  if (!packed_get(saved, "labels")) {
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      revive_unfinished(sim, record);
    return;
  }
  LabelReader labels = labels_read(sim, saved, earlier);
  sim->dialogue->turns = packed_int32(packed_get(saved, "turns"));
  const Packed *speakers = packed_get(saved, "speakers");
  for (uint32_t i = 0; i < packed_count(speakers); i++)
    restore_speaker(sim, packed_item(speakers, i));
  const Packed *plays = packed_get(saved, "plays");
  for (uint32_t i = 0; i < packed_count(plays); i++)
    restore_play(sim, &labels, packed_item(plays, i));
  const Packed *kept = packed_get(saved, "kept");
  for (uint32_t i = 0; i < packed_count(kept); i++)
    restore_kept(sim, &labels, packed_item(kept, i));
  labels_free(&labels);
}
