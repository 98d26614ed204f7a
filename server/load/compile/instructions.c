// The instructions for a dialogue's `lines`, `choices` and `then`.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

static uint64_t add_source(uint64_t hash, const Expr *expr) {
  return hash_combine(hash, hash_bytes(expr->source, expr->source_length));
}

static uint32_t conditions_fingerprint(Conditions conditions) {
  uint64_t hash = 0;
  EACH(condition, conditions)
    hash = add_source(hash, condition->expr);
  return (uint32_t)hash;
}

// A line that waits is known by what it waits for, since that must not be skipped.
static uint32_t line_fingerprint(const Line *line) {
  if (line->until.count || !line->variants.count)
    return conditions_fingerprint(line->until);
  uint64_t hash = 0;
  EACH(piece, line->variants.items[0].text)
    hash = piece->expr ? add_source(hash, piece->expr) : hash_combine(hash, hash_string(piece->literal));
  return (uint32_t)hash;
}

static uint32_t effects_fingerprint(Effects effects) {
  uint64_t hash = 0;
  EACH(effect, effects)
    hash = hash_combine(hash, hash_string(effect->source));
  return (uint32_t)hash;
}

void read_line_code(Loader *loader, const Node *lines, InstructionArray *code) {
  uint32_t index = 0;
  EACH_ITEM(line, given_in_language(loader, lines, 0)) {
    Conditions when = read_conditions(loader, node_get(line, "when"));
    Effects effects = read_effects(loader, node_get(line, "effects"));
    uint32_t after = code->count + (when.count > 0) + (effects.count > 0) + 1;
    if (when.count)
      ARRAY_PUSH(*code,
                 (Instruction){OPCODE_BRANCH, .target = after, .fingerprint = conditions_fingerprint(when),
                               .place = line->place, .conditions = when});
    if (effects.count)
      ARRAY_PUSH(*code, (Instruction){OPCODE_EFFECTS, .fingerprint = effects_fingerprint(effects),
                                      .place = line->place, .effects = effects});
    ARRAY_PUSH(*code, (Instruction){OPCODE_LINE, .place = line->place, .line = index++});
  }
}

// The choice's own sequels are tried before the dialogue's. `choice` may be NULL.
static Instruction read_end(Loader *loader, Entry entry, const Node *choice) {
  const Node *lists[] = {node_get(choice, "then"), entry_get(entry, "then")};
  ARRAY(const Dialogue *) sequels = {0};
  for (size_t i = 0; i < LENGTH_OF(lists); i++)
    EACH_ITEM(name, lists[i]) {
      const Dialogue *sequel = dialogue_named(loader, name);
      if (sequel)
        ARRAY_PUSH(sequels, sequel);
      else
        report_unknown_name(loader, name->place, "unknown dialogue", name->text,
                            &loader->world->dialogues_by_name);
    }
  Instruction end = {sequels.count ? OPCODE_END : OPCODE_RETURN,
                     .fingerprint = (uint32_t)hash_combine(OPCODE_END, choice ? hash_string(choice->key) : 0),
                     .place = (choice ? choice : entry.own)->key_place};
  ARENA_KEEP(&loader->world->arena, end.sequels, sequels);
  ARRAY_FREE(sequels);
  return end;
}

static Choice read_choice(Loader *loader, const Node *node) {
  Choice choice = {.name = keep_string(loader, node->key), .place = node->key_place};
  choice.text = read_prose(loader, node_get(node, "text"));
  if (!choice.text && node_get(node, "text"))
    report_missing(loader, node, "`text`");
  choice.when = read_conditions(loader, node_get(node, "when"));
  choice.effects = read_effects(loader, node_get(node, "effects"));
  choice.once = read_word(node_get(node, "fire"), FIRE_WORDS);
  return choice;
}

void read_ending_code(Loader *loader, Entry entry, InstructionArray *code) {
  const Node *map = entry_get(entry, "choices");
  Choice *choices = ARENA_ARRAY(&loader->world->arena, Choice, node_count(map));
  if (node_count(map))
    ARRAY_PUSH(*code, (Instruction){OPCODE_OFFER, .target = code->count + 1, .fingerprint = OPCODE_OFFER,
                                    .place = map->key_place, .choices = {choices, map->count}});
  ARRAY_PUSH(*code, read_end(loader, entry, NULL));
  EACH_CHILD(node, map) {
    *choices = read_choice(loader, node);
    choices++->target = code->count;
    ARRAY_PUSH(*code, read_end(loader, entry, node));
  }
}

void keep_code(Loader *loader, Dialogue *dialogue, InstructionArray *code) {
  dialogue->has_effects = dialogue->before.count || dialogue->after.count;
  EACH(instruction, *code) {
    if (instruction->opcode == OPCODE_LINE && !instruction->from_yarn &&
        instruction->line < dialogue->lines[0].count)
      instruction->fingerprint = line_fingerprint(&dialogue->lines[0].items[instruction->line]);
    dialogue->has_effects |= instruction->opcode != OPCODE_LINE && instruction->opcode != OPCODE_RETURN;
  }
  ARENA_KEEP(&loader->world->arena, dialogue->code, *code);
  ARRAY_FREE(*code);
}
