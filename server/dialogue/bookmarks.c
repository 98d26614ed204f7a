// Keeps a dialogue's place when an edit adds, removes, moves or rewords its lines.
//
// As in a patience diff, an instruction that occurs once in both versions is an anchor. Between two anchors,
// instructions of one sort are paired in order, so that a reworded line is still the same line. Those under
// different choices are never paired, unless the choice itself is new.
#include "server/dialogue/internal.h"

enum { UNPAIRED_INSTRUCTION = -1 };

// One version of a dialogue.
typedef struct Draft {
  Instructions code;
  Map places; // by identity: 1 + the index of the instruction, or REPEATED
  Map blocks;
} Draft;

static const uint64_t REPEATED = UINT64_MAX;

static Draft draft_of(const Dialogue *dialogue) {
  Draft draft = {.code = dialogue->code};
  for (uint32_t i = 0; i < draft.code.count; i++) {
    uint64_t identity = identity_of(&draft.code.items[i]);
    map_put(&draft.places, identity, map_get(&draft.places, identity) ? REPEATED : i + 1);
    map_put(&draft.blocks, draft.code.items[i].block, true);
  }
  return draft;
}

static int64_t anchor_of(const Draft *old, const Draft *edited, uint32_t at) {
  uint64_t identity = identity_of(&old->code.items[at]);
  uint64_t place = map_get(&edited->places, identity);
  bool is_unique = place && place != REPEATED && map_get(&old->places, identity) != REPEATED;
  return is_unique ? (int64_t)place - 1 : UNPAIRED_INSTRUCTION;
}

// Of its fingerprint and block, only what the other version knows counts.
static uint64_t sort_of(const Draft *draft, const Draft *other, uint32_t at) {
  const Instruction *instruction = &draft->code.items[at];
  uint64_t what = map_get(&other->places, identity_of(instruction)) ? identity_of(instruction)
                                                                    : ~(uint64_t)instruction->opcode;
  return hash_combine(what, map_get(&other->blocks, instruction->block) ? instruction->block : UINT64_MAX);
}

static int64_t counterpart_of(const Draft *old, const Draft *edited, uint32_t at) {
  if (anchor_of(old, edited, at) >= 0)
    return anchor_of(old, edited, at);
  uint64_t sort = sort_of(old, edited, at);
  uint32_t rank = 0;
  int64_t start = UNPAIRED_INSTRUCTION;
  for (uint32_t i = at; i-- > 0 && (start = anchor_of(old, edited, i)) < 0;)
    rank += sort_of(old, edited, i) == sort;
  int64_t end = UNPAIRED_INSTRUCTION;
  for (uint32_t i = at + 1; i < old->code.count && end <= start; i++)
    end = anchor_of(old, edited, i);
  for (int64_t i = start + 1; i < (end > start ? end : edited->code.count); i++)
    if (sort_of(edited, old, (uint32_t)i) == sort && !rank--)
      return i;
  return UNPAIRED_INSTRUCTION;
}

// Where the old version goes on if this instruction does nothing. Targets always lie ahead.
static uint32_t successor_of(Instructions code, uint32_t at) {
  const Instruction *instruction = &code.items[at];
  if (instruction_has_choices(instruction) || instruction->opcode == OPCODE_GOTO)
    return instruction->target;
  bool ends = instruction->opcode == OPCODE_JUMP || instruction->opcode == OPCODE_RETURN ||
              instruction->opcode == OPCODE_END;
  return ends ? code.count : at + 1;
}

static uint32_t first_ending(Instructions code) {
  uint32_t at = code.count - 1;
  while (at && (code.items[at - 1].opcode == OPCODE_RETURN || code.items[at - 1].opcode == OPCODE_END) &&
         !code.items[at - 1].from_yarn)
    at--;
  return at;
}

// The nearest with that fingerprint. Without one, the same index.
static uint32_t settle(Instructions code, uint32_t at, uint32_t fingerprint) {
  at = LESSER(at, code.count - 1);
  for (uint32_t off = 0; fingerprint && off < code.count; off++) {
    if (at + off < code.count && code.items[at + off].fingerprint == fingerprint)
      return at + off;
    if (off <= at && code.items[at - off].fingerprint == fingerprint)
      return at - off;
  }
  return at;
}

bool bookmark_find(CallFrame *frame, uint32_t fingerprint, const Dialogue *old) {
  const Dialogue *dialogue = frame_dialogue(frame);
  uint32_t at = settle((old ? old : dialogue)->code, frame->at, fingerprint);
  frame->at = at;
  if (!old || old == dialogue)
    return true;
  Draft drafts[] = {draft_of(old), draft_of(dialogue)};
  int64_t found = counterpart_of(&drafts[0], &drafts[1], at);
  bool survives = found >= 0;
  while (found < 0 && (at = successor_of(old->code, at)) < old->code.count)
    found = counterpart_of(&drafts[0], &drafts[1], at);
  frame->at = found < 0 ? first_ending(dialogue->code) : (uint32_t)found;
  for (size_t i = 0; i < LENGTH_OF(drafts); i++) {
    map_free(&drafts[i].places);
    map_free(&drafts[i].blocks);
  }
  return survives;
}
