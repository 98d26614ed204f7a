#include "server/planner/task/task.h"

#include "server/planner/ground/internal.h"

typedef struct Packer {
  Grounder *grounder;
  Task *task;
  Slot *slots;
  ARRAY(StateBits) bits; // of the test or the writes at hand
  TermId rest;
  TermId guard;
} Packer;

static void lay_out_state(Packer *packer) {
  Grounder *grounder = packer->grounder;
  Task *task = packer->task;
  task->slots = packer->slots = ARENA_ARRAY(&task->arena, Slot, grounder->variables.count);
  EACH(update, grounder->updates) {
    const Term *term = term_at(grounder, update->target);
    packer->slots[update->variable].mask =
        term->least < 0 ? UINT32_MAX : UINT32_MAX >> __builtin_clz((uint32_t)term->most | 1);
  }
  // Wide ones first, so that single bits fill the gaps.
  uint32_t *used = ARENA_ARRAY(&grounder->arena, uint32_t, grounder->variables.count + 1);
  task->width = 1;
  for (int wide = 1; wide >= 0; wide--) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < grounder->variables.count; i++) {
      Slot *slot = &packer->slots[i];
      uint32_t size = (uint32_t)__builtin_popcount(slot->mask);
      if (!size || (size > 1) != wide)
        continue;
      while (used[word] + size > 64)
        word++;
      *slot = (Slot){word, used[word], slot->mask};
      used[word] += size;
      task->width = GREATER(task->width, word + 1);
    }
  }
}

static StateBits bits_of(Slot slot, Value value) {
  return (StateBits){(uint64_t)slot.mask << slot.shift, (uint64_t)((uint32_t)value & slot.mask) << slot.shift,
                     slot.word};
}

// Whether the term says that a packed variable has one value.
static bool as_bits(const Packer *packer, TermId id, StateBits *bits) {
  const Term *term = term_at(packer->grounder, id);
  Value value = term->op != EXPR_NOT;
  if (term->op == EXPR_EQUAL && term_at(packer->grounder, term->b)->op == EXPR_CONSTANT)
    value = term_at(packer->grounder, term->b)->value;
  else if (term->op != EXPR_NOT && term->op != EXPR_VARIABLE)
    return false;
  const Term *variable = term->op == EXPR_VARIABLE ? term : term_at(packer->grounder, term->a);
  if (variable->op != EXPR_VARIABLE || !packer->slots[variable->value].mask)
    return false;
  *bits = bits_of(packer->slots[variable->value], value);
  return true;
}

typedef struct TermMotion {
  const Slot *slots;
  bool moves;
} TermMotion;

static void note_motion(void *context, uint32_t variable, Direction direction) {
  (void)direction;
  TermMotion *motion = context;
  motion->moves |= motion->slots[variable].mask != 0;
}

static bool term_moves(const Packer *packer, TermId term) {
  TermMotion motion = {packer->slots, false};
  term_each_variable(packer->grounder->terms.all.items, term, UP, note_motion, &motion);
  return motion.moves;
}

// False if it contradicts what is there.
static bool merge_bits(Packer *packer, StateBits bits) {
  EACH(other, packer->bits)
    if (other->word == bits.word) {
      bool agrees = !((other->value ^ bits.value) & other->mask & bits.mask);
      other->mask |= bits.mask;
      other->value |= bits.value;
      return agrees;
    }
  ARRAY_PUSH(packer->bits, bits);
  return true;
}

static BitsList keep_bits(Packer *packer) {
  BitsList list;
  ARENA_KEEP(&packer->task->arena, list, packer->bits);
  packer->bits.count = 0;
  return list;
}

static void add_need(Packer *packer, TermId id) {
  Grounder *grounder = packer->grounder;
  Term term = *term_at(grounder, id);
  StateBits bits;
  if (term.op == EXPR_AND) {
    add_need(packer, term.a);
    add_need(packer, term.b);
  } else if (as_bits(packer, id, &bits)) {
    if (!merge_bits(packer, bits))
      packer->guard = TERM_FALSE;
  } else if (term_moves(packer, id)) {
    packer->rest = both(grounder, packer->rest, id);
  } else {
    packer->guard = both(grounder, packer->guard, id);
  }
}

static PackedTest pack_test(Packer *packer, Range needs) {
  packer->rest = packer->guard = TERM_TRUE;
  for (uint32_t i = 0; i < needs.count; i++)
    add_need(packer, packer->grounder->needs.items[needs.first + i].term);
  return (PackedTest){keep_bits(packer), packer->rest};
}

static void pack_updates(Packer *packer, Range range, PackedMove *packed) {
  Grounder *grounder = packer->grounder;
  const Update *update = range.count ? grounder->updates.items + range.first : NULL;
  Update *moving = NULL;
  for (uint32_t left = range.count; left;) {
    uint32_t count = 0;
    bool is_constant = true;
    for (; count < left && update[count].variable == update->variable; count++)
      is_constant &= !update[count].adds && update[count].condition == TERM_TRUE &&
                     term_at(grounder, update[count].value)->op == EXPR_CONSTANT;
    if (is_constant) {
      Value value = term_at(grounder, update[count - 1].value)->value;
      merge_bits(packer, bits_of(packer->slots[update->variable], update_clamp(update, value)));
    } else {
      if (!moving)
        packed->updates.items = moving = arena_take(&packer->task->arena, left * sizeof(Update));
      memcpy(moving + packed->updates.count, update, count * sizeof(Update));
      packed->updates.count += count;
    }
    update += count;
    left -= count;
  }
  packed->writes = keep_bits(packer);
}

static void pack_moves(Packer *packer) {
  Grounder *grounder = packer->grounder;
  Task *task = packer->task;
  PackedMove *moves = ARENA_ARRAY(&task->arena, PackedMove, grounder->moves.count);
  uint32_t *guarded = arena_take(&task->arena, grounder->moves.count * sizeof(uint32_t));
  const Value *arguments =
      arena_copy(&task->arena, grounder->arguments.items, grounder->arguments.count * sizeof(Value));
  EACH(move, grounder->moves) {
    PackedMove *packed = &moves[task->moves.count];
    packed->needs = pack_test(packer, move->needs);
    packed->guard = packer->guard;
    packed->cost = move->cost;
    packed->has_moving_cost = term_moves(packer, move->cost);
    packed->all_updates = move->updates;
    packed->action = move->action;
    packed->arguments = arguments + move->arguments;
    pack_updates(packer, move->updates, packed);
    if (packed->guard != TERM_TRUE)
      guarded[task->guarded.count++] = task->moves.count;
    task->moves.count++;
  }
  task->moves.items = moves;
  task->guarded.items = guarded;
}

typedef struct Gating {
  TermId term; // TERM_TRUE for none
  uint32_t move;
} Gating;
typedef ARRAY(Gating) Gatings;

// Pushes the values of one variable of which the term needs one; false if it is not of that form.
static bool push_gates(const Packer *packer, TermId id, StateBits *shared, uint32_t move, Gatings *gatings) {
  const Term *term = term_at(packer->grounder, id);
  if (term->op == EXPR_OR)
    return push_gates(packer, term->a, shared, move, gatings) &&
           push_gates(packer, term->b, shared, move, gatings);
  StateBits bits;
  if (!as_bits(packer, id, &bits) || !bits.value ||
      (shared->mask && (bits.mask != shared->mask || bits.word != shared->word)))
    return false;
  *shared = bits;
  for (uint32_t i = gatings->count; i-- && gatings->items[i].move == move;)
    if (gatings->items[i].term == id)
      return true;
  ARRAY_PUSH(*gatings, (Gating){id, move});
  return true;
}

static bool push_gates_of_need(const Packer *packer, TermId id, uint32_t move, Gatings *gatings) {
  const Term *term = term_at(packer->grounder, id);
  if (term->op == EXPR_AND)
    return push_gates_of_need(packer, term->a, move, gatings) ||
           push_gates_of_need(packer, term->b, move, gatings);
  uint32_t before = gatings->count;
  if (push_gates(packer, id, &(StateBits){0}, move, gatings))
    return true;
  gatings->count = before;
  return false;
}

static void pack_gates(Packer *packer) {
  Grounder *grounder = packer->grounder;
  Task *task = packer->task;
  Gatings gatings = {0};
  for (uint32_t move = 0; move < grounder->moves.count; move++) {
    Range needs = grounder->moves.items[move].needs;
    bool gated = false;
    for (uint32_t i = 0; i < needs.count && !gated; i++)
      gated = push_gates_of_need(packer, grounder->needs.items[needs.first + i].term, move, &gatings);
    if (!gated)
      ARRAY_PUSH(gatings, (Gating){TERM_TRUE, move});
  }
  uint32_t *gate_of = ARENA_ARRAY(&grounder->arena, uint32_t, grounder->terms.all.count); // 1 + its index
  Gate *gates = ARENA_ARRAY(&task->arena, Gate, LESSER(gatings.count, grounder->terms.all.count));
  EACH(gating, gatings) {
    if (!gate_of[gating->term]) {
      as_bits(packer, gating->term, &gates[task->gates.count].bits);
      gate_of[gating->term] = ++task->gates.count;
    }
    gates[gate_of[gating->term] - 1].moves.count++;
  }
  uint32_t next = 0;
  for (uint32_t i = 0; i < task->gates.count; i++)
    range_lay_out(&gates[i].moves, &next);
  uint32_t *gated = arena_take(&task->arena, gatings.count * sizeof(uint32_t));
  EACH(gating, gatings) {
    Range *range = &gates[gate_of[gating->term] - 1].moves;
    gated[range->first + range->count++] = gating->move;
  }
  task->gates.items = gates;
  task->gated = gated;
  ARRAY_FREE(gatings);
}

static void pack_facts(Packer *packer, const Relaxed *relaxed) {
  Task *task = packer->task;
  Arena *arena = &task->arena;
  ARENA_KEEP(arena, task->relaxed.facts, relaxed->facts);
  ARENA_KEEP(arena, task->relaxed.rules, relaxed->rules);
  ARENA_KEEP(arena, task->relaxed.links, relaxed->links);
  ARENA_KEEP(arena, task->relaxed.drains, relaxed->drains);
  ARENA_KEEP(arena, task->relaxed.drains_by_move, relaxed->drains_by_move);
  ARENA_KEEP(arena, task->relaxed.rules_by_move, relaxed->rules_by_move);
  task->relaxed.has_supplies = relaxed->has_supplies;
  task->relaxed.has_value_triggers = relaxed->has_value_triggers;
  FactBits *bit_facts = arena_take(arena, relaxed->facts.count * sizeof(FactBits));
  uint32_t *term_facts = arena_take(arena, relaxed->facts.count * sizeof(uint32_t));
  uint32_t *settled_facts = arena_take(arena, relaxed->facts.count * sizeof(uint32_t));
  for (uint32_t fact = 0; fact < relaxed->facts.count; fact++) {
    TermId term = relaxed->facts.items[fact].term;
    StateBits bits;
    if (relaxed->facts.items[fact].type != FACT_TEST)
      continue;
    if (as_bits(packer, term, &bits))
      bit_facts[task->bit_facts.count++] = (FactBits){bits, fact};
    else if (term_moves(packer, term))
      term_facts[task->term_facts.count++] = fact;
    else
      settled_facts[task->settled_facts.count++] = fact;
  }
  task->bit_facts.items = bit_facts;
  task->term_facts.items = term_facts;
  task->settled_facts.items = settled_facts;
}

static StateBits only_bits(BitsList list) {
  return list.count ? list.items[0] : (StateBits){0};
}

static bool is_tiny(const Task *task) {
  bool tiny = task->width == 1 && task->moves.count <= TINY_MOVES && task->want.rest == TERM_TRUE &&
              task->during == TERM_TRUE;
  EACH(move, task->moves)
    tiny = tiny && move->needs.rest == TERM_TRUE && !move->updates.count &&
           task->terms[move->cost].op == EXPR_CONSTANT && task->terms[move->cost].value <= TINY_COST;
  return tiny;
}

static const Tiny *pack_tiny(Task *task) {
  Tiny *tiny = ARENA_NEW(&task->arena, Tiny);
  tiny->goal = only_bits(task->want.bits);
  tiny->least_cost = TINY_COST;
  for (uint32_t index = 0; index < task->moves.count; index++) {
    const PackedMove *move = &task->moves.items[index];
    StateBits needs = only_bits(move->needs.bits);
    tiny->keep[index] = ~only_bits(move->writes).mask;
    tiny->set[index] = only_bits(move->writes).value;
    tiny->cost[index] = (uint8_t)task->terms[move->cost].value;
    tiny->least_cost = LESSER(tiny->least_cost, tiny->cost[index]);
    for (uint32_t nibble = 0; nibble < NIBBLES; nibble++, needs.mask >>= 4, needs.value >>= 4) {
      if (needs.mask)
        tiny->nibbles = GREATER(tiny->nibbles, nibble + 1);
      for (uint64_t value = 0; value < NIBBLES; value++)
        tiny->sieve[nibble][value] |= (uint64_t)((value & needs.mask) == (needs.value & (NIBBLES - 1)))
                                      << index;
    }
  }
  return tiny;
}

static WorldQuestion keep_question(Task *task, WorldQuestion question) {
  if (question.binding)
    question.binding = arena_copy(&task->arena, question.binding, sizeof(Binding));
  return question;
}

static void pack_variables(Packer *packer) {
  const Grounder *grounder = packer->grounder;
  Task *task = packer->task;
  Input *inputs = arena_take(&task->arena, grounder->variables.count * sizeof(Input));
  Term *terms = arena_copy(&task->arena, grounder->terms.all.items, grounder->terms.all.count * sizeof(Term));
  for (uint32_t i = 0; i < grounder->variables.count; i++) {
    const TaskVariable *variable = &grounder->variables.items[i];
    Slot slot = packer->slots[i];
    if (variable->read)
      inputs[task->inputs.count++] = (Input){keep_question(task, variable->question), i, slot};
    EACH(symbol, grounder->nearest)
      packer->grounder->omissions.uses_up_nearest |=
          slot.mask && variable->aspect < ASPECT_TALLY && variable->question.about == *symbol;
    Term *term = &terms[variable->term];
    if (slot.mask)
      *term = (Term){EXPR_FIELD, term->value, slot.word,  slot.shift,
                     slot.mask,  term->least, term->most, term->is_number};
  }
  task->inputs.items = inputs;
  task->terms = terms;
  task->terrain = grounder->terms.terrain;
  task->variable_count = grounder->variables.count;
}

static void keep_query(Task *task, const Grounder *grounder) {
  ARENA_KEEP(&task->arena, task->answers, grounder->query->answers);
  if (grounder->breadth != GROUND_GENERAL)
    return;
  WorldQuestion *questions = arena_take(&task->arena, grounder->questions.count * sizeof(WorldQuestion));
  EACH(question, grounder->questions)
    questions[task->questions.count++] = keep_question(task, *question);
  task->questions.items = questions;
  ARENA_KEEP(&task->arena, task->symbols, grounder->query->symbols);
}

static void pack(Task *task, Grounder *grounder, const Relaxed *relaxed) {
  Packer packer = {.grounder = grounder, .task = task};
  lay_out_state(&packer);
  pack_moves(&packer);
  task->want = pack_test(&packer, grounder->wants);
  task->want.rest = both(grounder, packer.guard, task->want.rest);
  task->during = grounder->during;
  task->estimate = grounder->estimate;
  task->updates = arena_copy(&task->arena, grounder->updates.items, grounder->updates.count * sizeof(Update));
  pack_gates(&packer);
  pack_facts(&packer, relaxed);
  pack_variables(&packer);
  task->tiny = is_tiny(task) ? pack_tiny(task) : NULL;
  ARRAY_FREE(packer.bits);
  grounder->effort += 4 * (uint64_t)task->moves.count;
}

Task *task_new(Grounder *grounder, Relaxer *relaxer) {
  Task *task = NEW(Task);
  task->goal = grounder->goal;
  task->breadth = grounder->breadth;
  task->refusal = grounder->refusal;
  if (!task->refusal) {
    const Relaxed *relaxed = relax(relaxer, grounder);
    if (grounder->breadth != GROUND_GENERAL) {
      relaxer_reach(relaxer);
      if (relaxer_prune(relaxer))
        relaxed = relax(relaxer, grounder);
    }
    task->refusal = grounder->refusal; // relaxing counts towards the limit too
    if (!task->refusal)
      pack(task, grounder, relaxed);
  }
  task->omissions = grounder->omissions;
  keep_query(task, grounder);
  task->effort = grounder->effort;
  return task;
}

void task_free(Task *task) {
  if (task)
    arena_free(&task->arena);
  free(task);
}
