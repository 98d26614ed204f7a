// Yarn's `once` goes by its line's tag or words. When an edit changes those, it is found again among the
// node's new ones: by the same words, or else as the only one with nearly the same.
#include "server/session/edits/carry.h"

enum { LEAST_PERCENT_ALIKE = 70 };

typedef struct OnceBlock {
  const char *key; // in FIELD_PLAYED
  const char *words;
  Place place;
  bool is_paired;
} OnceBlock;
typedef ARRAY(OnceBlock) OnceBlocks;

static const char *words_of(Arena *arena, Template text) {
  const char *words = "";
  EACH(piece, text)
    words = arena_format(arena, "%s%s", words, piece->literal ? piece->literal : "{}");
  return words;
}

// Of the instructions from `at` up to `end`.
static const char *first_words(Arena *arena, const Dialogue *dialogue, uint32_t at, uint32_t end) {
  for (; at < end; at++) {
    const Instruction *instruction = &dialogue->code.items[at];
    if (instruction->opcode == OPCODE_LINE)
      return words_of(arena, dialogue->lines[0].items[instruction->line].variants.items[0].text);
    if (instruction->opcode == OPCODE_OFFER)
      return words_of(arena, instruction->choices.items[0].text->by_language[0]);
  }
  return "";
}

// NULL unless the effects use up a `once`.
static const char *key_of(const World *world, Effects effects) {
  const Expr *mark = effects.count ? effects.items[0].target : NULL;
  return mark && strcmp(effects.items[0].source, "once") == 0 ? texts_get(&world->texts, mark->b->value, 0)
                                                              : NULL;
}

static OnceBlocks find_blocks(Arena *arena, const World *world, const Dialogue *dialogue) {
  OnceBlocks blocks = {0};
  for (uint32_t at = 0; at < dialogue->code.count; at++) {
    const Instruction *instruction = &dialogue->code.items[at];
    // It follows the branch that asks whether it is used up.
    if (instruction->opcode == OPCODE_EFFECTS && key_of(world, instruction->effects))
      ARRAY_PUSH(blocks, (OnceBlock){key_of(world, instruction->effects),
                                     first_words(arena, dialogue, at, instruction[-1].target),
                                     .place = instruction->place});
    if (!instruction_has_choices(instruction))
      continue;
    EACH(choice, instruction->choices) {
      if (!key_of(world, choice->effects))
        continue;
      uint32_t end = choice == &ARRAY_LAST(instruction->choices) ? instruction->target : choice[1].target;
      const char *words = choice->text ? words_of(arena, choice->text->by_language[0])
                                       : first_words(arena, dialogue, choice->target, end);
      ARRAY_PUSH(blocks, (OnceBlock){key_of(world, choice->effects), words, .place = choice->place});
    }
  }
  return blocks;
}

// By the share of neighbouring pairs of bytes that they have in common: the Dice coefficient.
static bool are_alike(const char *a, const char *b) {
  Map pairs = {0};
  size_t shared = 0;
  size_t total = 0;
  for (; a[0] && a[1]; a++, total++)
    map_put(&pairs, pair_key(a[0], a[1]), map_get(&pairs, pair_key(a[0], a[1])) + 1);
  for (; b[0] && b[1]; b++, total++) {
    uint64_t left = map_get(&pairs, pair_key(b[0], b[1]));
    shared += left > 0;
    map_put(&pairs, pair_key(b[0], b[1]), left - (left > 0));
  }
  map_free(&pairs);
  return total && 2 * shared * 100 >= total * LEAST_PERCENT_ALIKE;
}

static OnceBlock *first_same(const OnceBlocks *blocks, const OnceBlock *other) {
  EACH(block, *blocks)
    if (!block->is_paired && strcmp(block->words, other->words) == 0)
      return block;
  return NULL;
}

static OnceBlock *only_alike(const OnceBlocks *blocks, const OnceBlock *other) {
  OnceBlock *found = NULL;
  EACH(block, *blocks) {
    if (block->is_paired || !are_alike(block->words, other->words))
      continue;
    if (found)
      return NULL;
    found = block;
  }
  return found;
}

static void pair(Carry *carry, OnceBlock *old, OnceBlock *edited) {
  old->is_paired = edited->is_paired = true;
  Value key = texts_find_plain(&carry->old_state->texts, old->key);
  if (key)
    carry->mark_keys[key] = texts_add_plain(&carry->sim->state->texts, edited->key);
}

static bool was_used(const Carry *carry, const OnceBlock *block) {
  const State *state = carry->old_state;
  const Field *played = schema_builtin(state->schema, FIELD_PLAYED);
  Value key = texts_find_plain(&state->texts, block->key);
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
    if (state_get(state, record->id, played, key))
      return true;
  return state_get(state, WORLD_ENTITY, played, key);
}

// Deleting one loses nothing, unless a new one could be it.
static void report_unpaired(Carry *carry, const OnceBlocks *old, const OnceBlocks *edited) {
  const OnceBlock *successor = NULL;
  EACH(block, *edited)
    successor = successor || block->is_paired ? successor : block;
  EACH(block, *old) {
    if (!successor || block->is_paired || !was_used(carry, block))
      continue;
    const char *subject = arena_format(&carry->arena, "the `once` of \"%s\"", block->words);
    const char *what = arena_format(
        &carry->arena,
        "is gone, and the new one at %s:%u does not know that it was used; if they are the same, "
        "give the line a `#line:` tag first, and reword it in a later edit",
        successor->place.file, successor->place.line);
    losses_add(&carry->losses, (Loss){subject, NULL, what, hash_string(block->key), .is_played = true});
  }
}

// A tagged one keeps its key in any node. In a node that is renamed, the rest are paired by their words.
static void pair_in_node(Carry *carry, const Dialogue *origin, const Dialogue *successor) {
  OnceBlocks old = find_blocks(&carry->arena, carry->old_world, origin);
  OnceBlocks edited = find_blocks(&carry->arena, carry->world, successor);
  EACH(block, old)
    block->is_paired = texts_find_plain(&carry->world->texts, block->key);
  EACH(block, edited)
    block->is_paired = texts_find_plain(&carry->old_world->texts, block->key);
  EACH(block, old) {
    OnceBlock *same = block->is_paired ? NULL : first_same(&edited, block);
    if (same)
      pair(carry, block, same);
  }
  EACH(block, old) {
    OnceBlock *alike = block->is_paired ? NULL : only_alike(&edited, block);
    if (alike && only_alike(&old, alike) == block)
      pair(carry, block, alike);
  }
  report_unpaired(carry, &old, &edited);
  ARRAY_FREE(old);
  ARRAY_FREE(edited);
}

void pair_once_blocks(Carry *carry) {
  EACH(origin, carry->old_world->dialogues) {
    int32_t successor = carry->renames->dialogues.successors[origin->trigger.is.index];
    if (origin->from_yarn && successor != UNPAIRED && carry->world->dialogues.items[successor].from_yarn)
      pair_in_node(carry, origin, &carry->world->dialogues.items[successor]);
  }
}
