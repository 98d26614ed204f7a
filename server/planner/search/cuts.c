#include "server/planner/search/cuts.h"

#include "server/planner/search/phases.h"

enum { UNREACHED = 0x7F7F7F7F /* one byte over and over */, BUCKETS = 64, LONGEST_ESTIMATE_SHARE = 32 };

typedef struct Waiting {
  uint32_t fact;
  uint32_t next; // in its bucket
} Waiting;

// How a rule stands in the estimate at hand.
typedef struct Standing {
  uint32_t missing; // needs that have not been reached
  uint32_t dearest; // the need that costs most
  int32_t level;    // what that costs
} Standing;

struct Cuts {
  Arena arena;
  Moves sets;  // each is its cost, its size and its moves
  Moves notes; // for each node, where its sets are
  // By move, after one entry for the rules that have none.
  int32_t *full_cost;
  int32_t *cost;
  int32_t *savings;
  uint32_t *move_marks;
  // By rule.
  Standing *fresh;
  Standing *standings;
  // By fact.
  int32_t *levels;
  uint32_t *zone_marks;
  uint32_t *zone;
  uint32_t mark;
  uint32_t *ready;
  uint32_t buckets[BUCKETS];
  ARRAY(Waiting) waiting; // [0] ends a bucket
  Heap later;             // those of higher levels
  uint64_t touched;
};

void cuts_free(Cuts *cuts) {
  if (!cuts)
    return;
  arena_free(&cuts->arena);
  ARRAY_FREE(cuts->sets);
  ARRAY_FREE(cuts->notes);

  ARRAY_FREE(cuts->waiting);
  ARRAY_FREE(cuts->later);
  free(cuts);
}

void cuts_begin(Search *search) {
  if (!search->cuts)
    search->cuts = NEW(Cuts);
  Cuts *cuts = search->cuts;
  const Task *task = search->task;
  const Relaxed *relaxed = &task->relaxed;
  Arena *arena = &cuts->arena;
  arena_reset(arena);
  cuts->sets.count = cuts->notes.count = cuts->mark = 0;
  cuts->full_cost = ARENA_ARRAY(arena, int32_t, task->moves.count + 1) + 1;
  cuts->cost = ARENA_ARRAY(arena, int32_t, task->moves.count + 1) + 1;
  cuts->savings = ARENA_ARRAY(arena, int32_t, task->moves.count);
  cuts->move_marks = ARENA_ARRAY(arena, uint32_t, task->moves.count);
  cuts->fresh = ARENA_ARRAY(arena, Standing, relaxed->rules.count);
  cuts->standings = arena_take(arena, relaxed->rules.count * sizeof(Standing));
  cuts->levels = arena_take(arena, relaxed->facts.count * sizeof(int32_t));
  cuts->zone_marks = ARENA_ARRAY(arena, uint32_t, relaxed->facts.count);
  cuts->zone = arena_take(arena, relaxed->facts.count * sizeof(uint32_t));
  cuts->ready = arena_take(arena, (relaxed->facts.count + 1) * sizeof(uint32_t));
  ARRAY_RESERVE(cuts->waiting, relaxed->facts.count);
  ARRAY_RESERVE(cuts->sets, 4 * FEW_NODES);
  ARRAY_RESERVE(cuts->notes, 4 * FEW_NODES);
  Valuation start = valuation_of(search, search->start.items);
  Value most = UNREACHED / (Value)(relaxed->facts.count + 1); // so that no sum overflows
  for (uint32_t index = 0; index < task->moves.count; index++) {
    const PackedMove *move = &task->moves.items[index];
    Value least = move->has_moving_cost ? task->terms[move->cost].least : term_value(&start, move->cost);
    cuts->full_cost[index] = GREATER(LESSER(least, most), 0);
  }
  for (uint32_t index = 0; index < relaxed->rules.count; index++) {
    const Inference *rule = &relaxed->rules.items[index];
    bool is_barred = rule->move != NO_INDEX && search->is_barred.items[rule->move];
    cuts->fresh[index].missing = rule->needs.count + is_barred;
  }
}

// What the loops over facts in order of level use most. It lives on the stack, so that it stays in registers.
typedef struct Front {
  Cuts *cuts;
  const uint32_t *links;
  const Inference *rules;
  const int32_t *cost;
  int32_t *levels;
  uint32_t *ready; // facts of the level at hand, which need no sorting
  uint32_t ready_count;
  uint64_t filled; // a bit for each bucket that has facts of that level
} Front;

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE Front front_of(Cuts *cuts, const Relaxed *relaxed) {
  cuts->later.count = 0;
  cuts->waiting.count = 1;
  return (Front){cuts, relaxed->links.items, relaxed->rules.items, cuts->cost, cuts->levels, cuts->ready, 0,
                 0};
}

// Lowers what the rule gives to what it costs now.
ALWAYS_INLINE void offer(Front *front, uint32_t index, int32_t level, int32_t now) {
  const Inference *rule = &front->rules[index];
  Cuts *cuts = front->cuts;
  level += front->cost[rule->move];
  for (const uint32_t *fact = front->links + rule->gives.first, *end = fact + rule->gives.count; fact < end;
       fact++) {
    if (front->levels[*fact] <= level)
      continue;
    front->levels[*fact] = level;
    if (level == now) {
      front->ready[front->ready_count++] = *fact;
    } else if (level < BUCKETS) {
      ARRAY_PUSH(cuts->waiting, (Waiting){*fact, front->filled >> level & 1 ? cuts->buckets[level] : 0});
      cuts->buckets[level] = cuts->waiting.count - 1;
      front->filled |= (uint64_t)1 << level;
    } else {
      heap_push(&cuts->later, (HeapEntry){(uint64_t)level, .item = *fact});
    }
  }
}

// The next fact in order of level. False if there is none, or the goal's level is 0 and no other of use.
ALWAYS_INLINE bool take_fact(Front *front, uint32_t *fact) {
  Cuts *cuts = front->cuts;
  if (!front->levels[FACT_GOAL])
    return false;
  if (front->ready_count) {
    *fact = front->ready[--front->ready_count];
    return true;
  }
  while (front->filled) {
    int level = __builtin_ctzll(front->filled);
    Waiting first = cuts->waiting.items[cuts->buckets[level]];
    cuts->buckets[level] = first.next;
    front->filled ^= (uint64_t)!first.next << level;
    *fact = first.fact;
    if (front->levels[first.fact] == level)
      return true;
  }
  while (cuts->later.count) {
    HeapEntry entry = heap_pop(&cuts->later);
    *fact = entry.item;
    if ((uint64_t)front->levels[entry.item] == entry.key)
      return true;
  }
  return false;
}

// A fact's level is the cost of the dearest chain of rules that it cannot do without.
static void find_levels(Search *search, const Valuation *valuation) {
  Cuts *cuts = search->cuts;
  const Relaxed *relaxed = &search->task->relaxed;
  const Fact *facts = relaxed->facts.items;
  Standing *standings = memcpy(cuts->standings, cuts->fresh, relaxed->rules.count * sizeof(Standing));
  Front front = front_of(cuts, relaxed);
  memset(front.levels, UNREACHED & UINT8_MAX, relaxed->facts.count * sizeof *front.levels);
  front.ready_count = facts_that_hold(search, valuation, front.ready);
  for (uint32_t i = 0; i < front.ready_count; i++)
    front.levels[front.ready[i]] = 0;
  uint32_t touched = 0;
  for (uint32_t fact; take_fact(&front, &fact);) {
    int32_t level = front.levels[fact];
    Range uses = facts[fact].uses;
    touched += 4 + uses.count;
    for (const uint32_t *rule = front.links + uses.first, *end = rule + uses.count; rule < end; rule++) {
      Standing *standing = &standings[*rule];
      if (--standing->missing)
        continue;
      standing->dearest = fact;
      standing->level = level;
      offer(&front, *rule, level, level);
    }
  }
  cuts->touched += touched;
}

// Tells whether the rule's level has fallen.
ALWAYS_INLINE bool find_dearest(const Front *front, Range needs, Standing *standing) {
  uint32_t dearest = standing->dearest;
  int32_t level = front->levels[dearest];
  for (const uint32_t *need = front->links + needs.first, *end = need + needs.count; need < end; need++) {
    int32_t other = front->levels[*need];
    dearest = other > level ? *need : dearest;
    level = GREATER(other, level);
  }
  bool has_fallen = level < standing->level;
  standing->dearest = dearest;
  standing->level = level;
  return has_fallen;
}

// After the set's moves have become cheaper.
static void lower_levels(Cuts *cuts, const Relaxed *relaxed, const uint32_t *set) {
  const Fact *facts = relaxed->facts.items;
  Standing *standings = cuts->standings;
  Front front = front_of(cuts, relaxed);
  for (uint32_t i = 0; i < set[1]; i++) {
    Range rules = relaxed->rules_by_move.items[set[2 + i]];
    for (uint32_t rule = rules.first; rule < rules.first + rules.count; rule++)
      if (!standings[rule].missing)
        offer(&front, rule, standings[rule].level, NO_INDEX);
  }
  uint32_t touched = 0;
  for (uint32_t fact; take_fact(&front, &fact);) {
    Range uses = facts[fact].uses;
    touched += 4 + uses.count;
    for (const uint32_t *rule = front.links + uses.first, *end = rule + uses.count; rule < end; rule++) {
      Standing *standing = &standings[*rule];
      if (standing->dearest != fact || standing->missing)
        continue;
      touched += 2;
      if (find_dearest(&front, front.rules[*rule].needs, standing))
        offer(&front, *rule, standing->level, front.levels[fact]);
    }
  }
  cuts->touched += touched;
}

// The zone is the facts from which the goal follows at no cost, along dearest needs.
static uint32_t mark_zone(Cuts *cuts, const Relaxed *relaxed) {
  uint32_t size = 1;
  cuts->zone[0] = FACT_GOAL;
  cuts->zone_marks[FACT_GOAL] = ++cuts->mark;
  for (uint32_t at = 0; at < size; at++) {
    Range makers = relaxed->facts.items[cuts->zone[at]].makers;
    cuts->touched += 2 + 2 * makers.count;
    for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
      uint32_t rule = relaxed->links.items[i];
      const Standing *standing = &cuts->standings[rule];
      if (standing->missing || cuts->cost[relaxed->rules.items[rule].move] ||
          cuts->zone_marks[standing->dearest] == cuts->mark)
        continue;
      cuts->zone_marks[standing->dearest] = cuts->mark;
      cuts->zone[size++] = standing->dearest;
    }
  }
  return size;
}

// Adds the set of the moves that lead into the zone, and takes its cost off theirs.
static const uint32_t *cut(Cuts *cuts, const Relaxed *relaxed, uint32_t move_count) {
  uint32_t size = mark_zone(cuts, relaxed);
  ARRAY_RESERVE(cuts->sets, cuts->sets.count + move_count + 2);
  uint32_t *set = cuts->sets.items + cuts->sets.count;
  uint32_t count = 0;
  int32_t least = UNREACHED;
  for (uint32_t at = 0; at < size; at++) {
    Range makers = relaxed->facts.items[cuts->zone[at]].makers;
    for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
      uint32_t rule = relaxed->links.items[i];
      const Standing *standing = &cuts->standings[rule];
      int32_t move = relaxed->rules.items[rule].move;
      if (standing->missing || cuts->zone_marks[standing->dearest] == cuts->mark ||
          cuts->move_marks[move] == cuts->mark)
        continue;
      cuts->move_marks[move] = cuts->mark;
      set[2 + count++] = (uint32_t)move;
      least = LESSER(least, cuts->cost[move]);
    }
  }
  for (uint32_t i = 0; i < count; i++)
    cuts->cost[set[2 + i]] -= least;
  set[0] = (uint32_t)least;
  set[1] = count;
  ARRAY_PUSH(cuts->notes, cuts->sets.count);
  cuts->sets.count += count + 2;
  return set;
}

// With `charges`, it also takes the sets' costs off their moves.
static int64_t inherit(Cuts *cuts, const Node *parent, uint32_t move, bool charges) {
  int64_t total = 0;
  int32_t *cost = cuts->cost;
  ARRAY_RESERVE(cuts->notes, cuts->notes.count + parent->note_count);
  const uint32_t *note = cuts->notes.items + parent->notes;
  uint32_t *kept = cuts->notes.items + cuts->notes.count;
  for (const uint32_t *last = note + parent->note_count; note < last; note++) {
    const uint32_t *set = cuts->sets.items + *note;
    const uint32_t *end = set + 2 + set[1];
    const uint32_t *member = set + 2;
    while (member < end && *member != move)
      member++;
    cuts->touched += 1 + set[1] / 2;
    if (member < end)
      continue;
    int32_t share = (int32_t)set[0];
    for (member = set + 2; charges && member < end; member++)
      cost[*member] -= share;
    total += share;
    *kept++ = *note;
  }
  cuts->notes.count = (uint32_t)(kept - cuts->notes.items);
  return total;
}

void cuts_inherit(Search *search, uint32_t index) {
  Cuts *cuts = search->cuts;
  Node *node = &search->nodes.all.items[index];
  node->notes = cuts->notes.count;
  cuts->touched = 0;
  inherit(cuts, &search->nodes.all.items[node->parent], node->move, false);
  node->note_count = cuts->notes.count - node->notes;
  search->work += cuts->touched / 8;
}

int64_t cuts_estimate(Search *search, uint32_t index) {
  Cuts *cuts = search->cuts;
  const Task *task = search->task;
  Node *node = &search->nodes.all.items[index];
  memcpy(cuts->cost, cuts->full_cost, task->moves.count * sizeof *cuts->cost);
  cuts->touched = task->relaxed.rules.count / 4;
  node->notes = cuts->notes.count;
  int64_t total =
      index == ROOT_NODE ? 0 : inherit(cuts, &search->nodes.all.items[node->parent], node->move, true);
  Valuation valuation = valuation_of(search, nodes_state(&search->nodes, index));
  find_levels(search, &valuation);
  if (cuts->levels[FACT_GOAL] == UNREACHED)
    total = DEAD_END;
  // There is no pause within an estimate, so that of a huge task is cut short.
  uint64_t end = LESSER(search->phase_end, search->work + search->limit / LONGEST_ESTIMATE_SHARE);
  while (total != DEAD_END && cuts->levels[FACT_GOAL] && search->work + cuts->touched / 8 < end) {
    const uint32_t *set = cut(cuts, &task->relaxed, task->moves.count);
    total += set[0];
    lower_levels(cuts, &task->relaxed, set);
  }
  node->note_count = cuts->notes.count - node->notes;
  search->work += 1 + cuts->touched / 8;
  return total;
}

const int32_t *cuts_savings(Search *search, uint32_t index, int64_t *total) {
  Cuts *cuts = search->cuts;
  const Node *node = &search->nodes.all.items[index];
  memset(cuts->savings, 0, search->task->moves.count * sizeof *cuts->savings);
  *total = 0;
  for (uint32_t note = node->notes; note < node->notes + node->note_count; note++) {
    const uint32_t *set = cuts->sets.items + cuts->notes.items[note];
    *total += set[0];
    for (uint32_t i = 0; i < set[1]; i++)
      cuts->savings[set[2 + i]] += (int32_t)set[0];
  }
  search->work += node->note_count / 4;
  return cuts->savings;
}
