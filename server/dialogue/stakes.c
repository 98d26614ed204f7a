// What a dialogue that is cut off has at stake, and so whether it goes on later or starts from the top.
//
// What a player has paid is at stake until they are back at a question that they had answered before. Any
// other place at a question is kept only while the conditions that led there are as the dialogue left them.
#include "server/dialogue/internal.h"

static uint32_t question_at(const Play *play) {
  const Instruction *offer = play_instruction(play);
  return (uint32_t)hash_combine(play->here.firing.reaction->label_hash,
                                hash_combine(offer->fingerprint, offer->block));
}

// The count of the questions if this is not among them.
static uint32_t find_question(const Play *play) {
  uint32_t question = question_at(play);
  uint32_t index = 0;
  while (index < play->stakes.questions.count && (uint32_t)play->stakes.questions.items[index] != question)
    index++;
  return index;
}

void stakes_raise(Play *play, Stake level) {
  Stakes *stakes = &play->stakes;
  if (stakes->questions.count) {
    stakes->is_paid = true;
    level = STAKE_UNTIL_RETURN;
  }
  if (stakes->level != STAKE_UNTIL_RETURN)
    stakes->answered_before = stakes->questions.count;
  stakes->level = GREATER(stakes->level, level);
}

// As opposed to a change in the world, such as a payment.
static bool is_remembering(const Sim *sim, const Change *change) {
  return change->type == CHANGE_SET &&
         (change->field == FIELD_PLAYED ||
          strncmp(sim->world->schema->fields.items[change->field]->name, "story.", strlen("story.")) == 0);
}

void stakes_note_changes(const Sim *sim, Play *play, uint32_t first) {
  for (uint32_t i = first; i < sim->state->changes.count; i++)
    stakes_raise(play,
                 is_remembering(sim, &sim->state->changes.items[i]) ? STAKE_UNTIL_JUMP : STAKE_UNTIL_RETURN);
}

// Starting from the top would not lead here again, as in a `once` block.
static bool is_shut_in(const Stakes *stakes) {
  EACH(premise, stakes->premises)
    if (premise->is_undone && premise->encloses)
      return true;
  return false;
}

void stakes_note_answer(Play *play) {
  if (find_question(play) == play->stakes.questions.count)
    ARRAY_PUSH(play->stakes.questions, (Value)question_at(play));
  if (is_shut_in(&play->stakes))
    stakes_raise(play, STAKE_UNTIL_RETURN);
}

void stakes_note_offer(Play *play) {
  Stakes *stakes = &play->stakes;
  uint32_t index = find_question(play);
  // A question that leads back to itself may be a hub with no way out, which must not hold the player.
  if (index < stakes->questions.count) {
    stakes->is_paid = false;
    EACH(premise, stakes->premises)
      premise->encloses = false;
  }
  if (stakes->level == STAKE_UNTIL_RETURN ? index < stakes->answered_before
                                          : stakes->level == STAKE_UNTIL_OFFER && !is_shut_in(stakes))
    stakes->level = STAKE_NONE;
}

static const Instruction *premise_instruction(const Premise *premise) {
  return &frame_dialogue(&premise->frame)->code.items[premise->frame.at];
}

static void note_blocks_left(Play *play) {
  EACH(premise, play->stakes.premises)
    if (premise->frame.firing.reaction == play->here.firing.reaction &&
        play->here.at >= premise_instruction(premise)->target)
      premise->encloses = false;
}

void stakes_note_jump(Play *play) {
  note_blocks_left(play);
  if (play->stakes.level == STAKE_UNTIL_JUMP)
    play->stakes.level = STAKE_UNTIL_OFFER;
}

static Conditions premise_conditions(const Premise *premise) {
  const Instruction *instruction = premise_instruction(premise);
  return instruction->opcode == OPCODE_BRANCH ? instruction->conditions
                                              : instruction->choices.items[premise->member].when;
}

static bool premise_holds(const Sim *sim, const Play *play, const Premise *premise) {
  Scope scope = play_scope(sim, play, &premise->frame.firing);
  return conditions_hold(&scope, premise_conditions(premise));
}

static bool is_left_to_chance(Conditions conditions) {
  EACH(condition, conditions)
    if (condition_draws(condition))
      return true;
  return false;
}

void stakes_note_branch(const Sim *sim, Play *play, uint32_t taken) {
  Stakes *stakes = &play->stakes;
  if (stakes->questions.count || !play_is_owned(sim, play))
    return;
  uint32_t count = 0;
  EACH(premise, stakes->premises)
    if (premise->frame.firing.reaction != play->here.firing.reaction || premise->frame.at != play->here.at)
      stakes->premises.items[count++] = *premise;
  stakes->premises.count = count;
  const Instruction *instruction = play_instruction(play);
  uint32_t members = instruction->opcode == OPCODE_BRANCH ? 1 : instruction->choices.count;
  for (uint32_t member = 0; member < members; member++) {
    Premise premise = {play->here, member, .encloses = member == taken};
    if (!premise_conditions(&premise).count || is_left_to_chance(premise_conditions(&premise)))
      continue;
    premise.held = premise_holds(sim, play, &premise);
    ARRAY_PUSH(stakes->premises, premise);
  }
}

static bool has_turned(const Sim *sim, const Play *play, const Premise *premise) {
  return !premise->is_undone && premise_holds(sim, play, premise) != premise->held;
}

void stakes_begin_run(const Sim *sim, Play *play) {
  EACH(premise, play->stakes.premises)
    premise->had_turned = has_turned(sim, play, premise);
}

void stakes_end_run(const Sim *sim, Play *play) {
  note_blocks_left(play);
  EACH(premise, play->stakes.premises)
    premise->is_undone |= !premise->had_turned && has_turned(sim, play, premise);
}

bool stakes_are_light(const Play *kept) {
  const Instruction *ahead = play_instruction(kept);
  while (ahead->opcode == OPCODE_LINE)
    ahead++;
  return ahead->opcode == OPCODE_OFFER && !kept->stakes.is_paid && !is_shut_in(&kept->stakes) &&
         !play_dialogue(kept)->trigger.once && !play_dialogue(kept)->before.count &&
         kept->guard != GUARD_UNDONE;
}

bool stakes_have_lapsed(const Sim *sim, const Play *kept) {
  if (stakes_are_light(kept))
    EACH(premise, kept->stakes.premises)
      if (has_turned(sim, kept, premise))
        return true;
  return false;
}

void stakes_copy(Stakes *to, const Stakes *from) {
  stakes_free(to);
  *to = (Stakes){from->level, from->is_paid, .answered_before = from->answered_before};
  EACH(question, from->questions)
    ARRAY_PUSH(to->questions, *question);
  EACH(premise, from->premises)
    ARRAY_PUSH(to->premises, *premise);
}

void stakes_free(Stakes *stakes) {
  ARRAY_FREE(stakes->questions);
  ARRAY_FREE(stakes->premises);
}
