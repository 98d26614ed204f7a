// Effects and commands that an edit moves across a dialogue's place, so that each still runs once.
#include "server/dialogue/internal.h"

bool frames_take(CallFrames *frames, const CallFrame *place) {
  for (uint32_t i = 0; i < frames->count; i++)
    if (frames->items[i].firing.reaction == place->firing.reaction && frames->items[i].at == place->at) {
      ARRAY_REMOVE(*frames, i);
      return true;
    }
  return false;
}

// Whether every way to `to` leads through `through`, which lies before it.
static bool dominates(Instructions code, uint32_t through, uint32_t to) {
  for (uint32_t at = 0; at < through; at++) {
    const Instruction *instruction = &code.items[at];
    if (instruction->target > through && instruction->target <= to)
      return false;
    if (instruction_has_choices(instruction))
      EACH(choice, instruction->choices)
        if (choice->target > through && choice->target <= to)
          return false;
  }
  return true;
}

static bool acts(const Instruction *instruction) {
  return instruction->opcode == OPCODE_EFFECTS || instruction->opcode == OPCODE_COMMAND;
}

// Tells apart those that are written alike, by how many have been counted before.
static uint64_t count_in(Map *counts, const Instruction *instruction) {
  uint64_t rank = map_get(counts, identity_of(instruction)) + 1;
  map_put(counts, identity_of(instruction), rank);
  return hash_combine(identity_of(instruction), rank);
}

// `from` is the instruction's place in the old code, and `old_at` that of the frame.
static void note_move(Play *play, const CallFrame *frame, Instructions old, uint32_t old_at, uint32_t from,
                      uint32_t to) {
  Instructions code = frame_dialogue(frame)->code;
  const Instruction *moved = &old.items[from];
  CallFrame place = {frame->firing, to};
  if (from < old_at && to >= frame->at &&
      (moved->block == code.items[to].block || dominates(old, from, old_at)))
    ARRAY_PUSH(play->done, place);
  bool was_coming = from > old_at && (!moved->block || moved->block == old.items[old_at].block);
  if (was_coming && to < frame->at && !frames_take(&play->done, &place) && moved->opcode == OPCODE_EFFECTS &&
      dominates(code, to, frame->at))
    ARRAY_PUSH(play->owed, place);
}

// Those that are written alike are paired in order, if there are as many as before.
void note_moved_effects(Play *play, const CallFrame *frame, const Dialogue *old, uint32_t old_at) {
  Instructions code = frame_dialogue(frame)->code;
  if (!old || old == frame_dialogue(frame) || old_at >= old->code.count)
    return;
  Map counts = {0};
  Map places = {0};
  for (uint32_t at = 0; at < code.count; at++)
    if (acts(&code.items[at]))
      map_put(&places, count_in(&counts, &code.items[at]), at + 1);
  Map old_counts = {0};
  EACH(instruction, old->code)
    if (acts(instruction))
      count_in(&old_counts, instruction);
  Map passed = {0};
  for (uint32_t at = 0; at < old->code.count; at++) {
    const Instruction *instruction = &old->code.items[at];
    uint64_t identity = identity_of(instruction);
    if (acts(instruction) && map_get(&counts, identity) == map_get(&old_counts, identity))
      note_move(play, frame, old->code, old_at, at,
                (uint32_t)map_get(&places, count_in(&passed, instruction)) - 1);
  }
  map_free(&counts);
  map_free(&places);
  map_free(&old_counts);
  map_free(&passed);
}
