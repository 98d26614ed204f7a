#include "server/planner/search/lm_cut.h"

#include "server/planner/search/phases.h"

enum { UNREACHED = 0x7F7F7F7F /* one byte over and over */, BUCKETS = 64, LONGEST_ESTIMATE_SHARE = 32 };

typedef struct WaitingFact {
  uint32_t fact;
  uint32_t next; // in its bucket
} WaitingFact;

// How a rule stands in the estimate at hand.
typedef struct RuleStanding {
  uint32_t missing; // needs that have not been reached
  uint32_t dearest; // the need that costs most
  int32_t level;    // what that costs
} RuleStanding;

struct LmCut {
  Arena arena;
  Moves sets;  // each is its cost, its size and its moves
  Moves notes; // for each node, where its sets are
  // By move, after one entry for the rules that have none.
  int32_t *full_cost;
  int32_t *cost;
  int32_t *savings;
  uint32_t *move_marks;
  // By rule.
  RuleStanding *fresh;
  RuleStanding *standings;
  // By fact.
  int32_t *levels;
  uint32_t *zone_marks;
  uint32_t *zone;
  uint32_t mark;
  uint32_t *ready;
  uint32_t buckets[BUCKETS];
  ARRAY(WaitingFact) waiting; // [0] ends a bucket
  Heap later;                 // those of higher levels
  uint64_t touched;
};

void lm_cut_free(LmCut *lm_cut) {
  if (!lm_cut)
    return;
  arena_free(&lm_cut->arena);
  ARRAY_FREE(lm_cut->sets);
  ARRAY_FREE(lm_cut->notes);

  ARRAY_FREE(lm_cut->waiting);
  ARRAY_FREE(lm_cut->later);
  free(lm_cut);
}

void lm_cut_begin(Search *search) {
  if (!search->lm_cut)
    search->lm_cut = NEW(LmCut);
  LmCut *lm_cut = search->lm_cut;
  const Task *task = search->task;
  const Relaxed *relaxed = &task->relaxed;
  Arena *arena = &lm_cut->arena;
  arena_reset(arena);
  lm_cut->sets.count = lm_cut->notes.count = lm_cut->mark = 0;
  lm_cut->full_cost = ARENA_ARRAY(arena, int32_t, task->moves.count + 1) + 1;
  lm_cut->cost = ARENA_ARRAY(arena, int32_t, task->moves.count + 1) + 1;
  lm_cut->savings = ARENA_ARRAY(arena, int32_t, task->moves.count);
  lm_cut->move_marks = ARENA_ARRAY(arena, uint32_t, task->moves.count);
  lm_cut->fresh = ARENA_ARRAY(arena, RuleStanding, relaxed->rules.count);
  lm_cut->standings = arena_take(arena, relaxed->rules.count * sizeof(RuleStanding));
  lm_cut->levels = arena_take(arena, relaxed->facts.count * sizeof(int32_t));
  lm_cut->zone_marks = ARENA_ARRAY(arena, uint32_t, relaxed->facts.count);
  lm_cut->zone = arena_take(arena, relaxed->facts.count * sizeof(uint32_t));
  lm_cut->ready = arena_take(arena, (relaxed->facts.count + 1) * sizeof(uint32_t));
  ARRAY_RESERVE(lm_cut->waiting, relaxed->facts.count);
  ARRAY_RESERVE(lm_cut->sets, 4 * FEW_NODES);
  ARRAY_RESERVE(lm_cut->notes, 4 * FEW_NODES);
  Valuation start = valuation_of(search, search->start.items);
  Value most = UNREACHED / (Value)(relaxed->facts.count + 1); // so that no sum overflows
  for (uint32_t index = 0; index < task->moves.count; index++) {
    const PackedMove *move = &task->moves.items[index];
    Value least = move->has_moving_cost ? task->terms[move->cost].least : term_value(&start, move->cost);
    lm_cut->full_cost[index] = GREATER(LESSER(least, most), 0);
  }
  for (uint32_t index = 0; index < relaxed->rules.count; index++) {
    const Inference *rule = &relaxed->rules.items[index];
    bool is_barred = rule->move != NO_INDEX && search->is_barred.items[rule->move];
    lm_cut->fresh[index].missing = rule->needs.count + is_barred;
  }
}

// What the loops over facts in order of level use most. It lives on the stack, so that it stays in registers.
typedef struct Front {
  LmCut *lm_cut;
  const uint32_t *links;
  const Inference *rules;
  const int32_t *cost;
  int32_t *levels;
  uint32_t *ready; // facts of the level at hand, which need no sorting
  uint32_t ready_count;
  uint64_t filled; // a bit for each bucket that has facts of that level
} Front;

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE Front front_of(LmCut *lm_cut, const Relaxed *relaxed) {
  lm_cut->later.count = 0;
  lm_cut->waiting.count = 1;
  return (Front){
      lm_cut, relaxed->links.items, relaxed->rules.items, lm_cut->cost, lm_cut->levels, lm_cut->ready, 0, 0};
}

// Lowers what the rule gives to what it costs now.
ALWAYS_INLINE void offer(Front *front, uint32_t index, int32_t level, int32_t now) {
  const Inference *rule = &front->rules[index];
  LmCut *lm_cut = front->lm_cut;
  level += front->cost[rule->move];
  for (const uint32_t *fact = front->links + rule->gives.first, *end = fact + rule->gives.count; fact < end;
       fact++) {
    if (front->levels[*fact] <= level)
      continue;
    front->levels[*fact] = level;
    if (level == now) {
      front->ready[front->ready_count++] = *fact;
    } else if (level < BUCKETS) {
      ARRAY_PUSH(lm_cut->waiting,
                 (WaitingFact){*fact, front->filled >> level & 1 ? lm_cut->buckets[level] : 0});
      lm_cut->buckets[level] = lm_cut->waiting.count - 1;
      front->filled |= (uint64_t)1 << level;
    } else {
      heap_push(&lm_cut->later, (HeapEntry){(uint64_t)level, .item = *fact});
    }
  }
}

// The next fact in order of level. False if there is none, or the goal's level is 0 and no other of use.
ALWAYS_INLINE bool take_fact(Front *front, uint32_t *fact) {
  LmCut *lm_cut = front->lm_cut;
  if (!front->levels[FACT_GOAL])
    return false;
  if (front->ready_count) {
    *fact = front->ready[--front->ready_count];
    return true;
  }
  while (front->filled) {
    int level = __builtin_ctzll(front->filled);
    WaitingFact first = lm_cut->waiting.items[lm_cut->buckets[level]];
    lm_cut->buckets[level] = first.next;
    front->filled ^= (uint64_t)!first.next << level;
    *fact = first.fact;
    if (front->levels[first.fact] == level)
      return true;
  }
  while (lm_cut->later.count) {
    HeapEntry entry = heap_pop(&lm_cut->later);
    *fact = entry.item;
    if ((uint64_t)front->levels[entry.item] == entry.key)
      return true;
  }
  return false;
}

// A fact's level is the cost of the dearest chain of rules that it cannot do without.
static void find_levels(Search *search, const Valuation *valuation) {
  LmCut *lm_cut = search->lm_cut;
  const Relaxed *relaxed = &search->task->relaxed;
  const Fact *facts = relaxed->facts.items;
  RuleStanding *standings =
      memcpy(lm_cut->standings, lm_cut->fresh, relaxed->rules.count * sizeof(RuleStanding));
  Front front = front_of(lm_cut, relaxed);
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
      RuleStanding *standing = &standings[*rule];
      if (--standing->missing)
        continue;
      standing->dearest = fact;
      standing->level = level;
      offer(&front, *rule, level, level);
    }
  }
  lm_cut->touched += touched;
}

// Tells whether the rule's level has fallen.
ALWAYS_INLINE bool find_dearest(const Front *front, Range needs, RuleStanding *standing) {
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
static void lower_levels(LmCut *lm_cut, const Relaxed *relaxed, const uint32_t *set) {
  const Fact *facts = relaxed->facts.items;
  RuleStanding *standings = lm_cut->standings;
  Front front = front_of(lm_cut, relaxed);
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
      RuleStanding *standing = &standings[*rule];
      if (standing->dearest != fact || standing->missing)
        continue;
      touched += 2;
      if (find_dearest(&front, front.rules[*rule].needs, standing))
        offer(&front, *rule, standing->level, front.levels[fact]);
    }
  }
  lm_cut->touched += touched;
}

// The zone is the facts from which the goal follows at no cost, along dearest needs.
static uint32_t mark_zone(LmCut *lm_cut, const Relaxed *relaxed) {
  uint32_t size = 1;
  lm_cut->zone[0] = FACT_GOAL;
  lm_cut->zone_marks[FACT_GOAL] = ++lm_cut->mark;
  for (uint32_t at = 0; at < size; at++) {
    Range makers = relaxed->facts.items[lm_cut->zone[at]].makers;
    lm_cut->touched += 2 + 2 * makers.count;
    for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
      uint32_t rule = relaxed->links.items[i];
      const RuleStanding *standing = &lm_cut->standings[rule];
      if (standing->missing || lm_cut->cost[relaxed->rules.items[rule].move] ||
          lm_cut->zone_marks[standing->dearest] == lm_cut->mark)
        continue;
      lm_cut->zone_marks[standing->dearest] = lm_cut->mark;
      lm_cut->zone[size++] = standing->dearest;
    }
  }
  return size;
}

// Adds the set of the moves that lead into the zone, and takes its cost off theirs.
static const uint32_t *cut(LmCut *lm_cut, const Relaxed *relaxed, uint32_t move_count) {
  uint32_t size = mark_zone(lm_cut, relaxed);
  ARRAY_RESERVE(lm_cut->sets, lm_cut->sets.count + move_count + 2);
  uint32_t *set = lm_cut->sets.items + lm_cut->sets.count;
  uint32_t count = 0;
  int32_t least = UNREACHED;
  for (uint32_t at = 0; at < size; at++) {
    Range makers = relaxed->facts.items[lm_cut->zone[at]].makers;
    for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
      uint32_t rule = relaxed->links.items[i];
      const RuleStanding *standing = &lm_cut->standings[rule];
      int32_t move = relaxed->rules.items[rule].move;
      if (standing->missing || lm_cut->zone_marks[standing->dearest] == lm_cut->mark ||
          lm_cut->move_marks[move] == lm_cut->mark)
        continue;
      lm_cut->move_marks[move] = lm_cut->mark;
      set[2 + count++] = (uint32_t)move;
      least = LESSER(least, lm_cut->cost[move]);
    }
  }
  for (uint32_t i = 0; i < count; i++)
    lm_cut->cost[set[2 + i]] -= least;
  set[0] = (uint32_t)least;
  set[1] = count;
  ARRAY_PUSH(lm_cut->notes, lm_cut->sets.count);
  lm_cut->sets.count += count + 2;
  return set;
}

// With `charges`, it also takes the sets' costs off their moves.
static int64_t inherit(LmCut *lm_cut, const SearchNode *parent, uint32_t move, bool charges) {
  int64_t total = 0;
  int32_t *cost = lm_cut->cost;
  ARRAY_RESERVE(lm_cut->notes, lm_cut->notes.count + parent->note_count);
  const uint32_t *note = lm_cut->notes.items + parent->notes;
  uint32_t *kept = lm_cut->notes.items + lm_cut->notes.count;
  for (const uint32_t *last = note + parent->note_count; note < last; note++) {
    const uint32_t *set = lm_cut->sets.items + *note;
    const uint32_t *end = set + 2 + set[1];
    const uint32_t *member = set + 2;
    while (member < end && *member != move)
      member++;
    lm_cut->touched += 1 + set[1] / 2;
    if (member < end)
      continue;
    int32_t share = (int32_t)set[0];
    for (member = set + 2; charges && member < end; member++)
      cost[*member] -= share;
    total += share;
    *kept++ = *note;
  }
  lm_cut->notes.count = (uint32_t)(kept - lm_cut->notes.items);
  return total;
}

void lm_cut_inherit(Search *search, uint32_t index) {
  LmCut *lm_cut = search->lm_cut;
  SearchNode *node = &search->nodes.all.items[index];
  node->notes = lm_cut->notes.count;
  lm_cut->touched = 0;
  inherit(lm_cut, &search->nodes.all.items[node->parent], node->move, false);
  node->note_count = lm_cut->notes.count - node->notes;
  search->work += lm_cut->touched / 8;
}

int64_t lm_cut_estimate(Search *search, uint32_t index) {
  LmCut *lm_cut = search->lm_cut;
  const Task *task = search->task;
  SearchNode *node = &search->nodes.all.items[index];
  memcpy(lm_cut->cost, lm_cut->full_cost, task->moves.count * sizeof *lm_cut->cost);
  lm_cut->touched = task->relaxed.rules.count / 4;
  node->notes = lm_cut->notes.count;
  int64_t total =
      index == ROOT_NODE ? 0 : inherit(lm_cut, &search->nodes.all.items[node->parent], node->move, true);
  Valuation valuation = valuation_of(search, nodes_state(&search->nodes, index));
  find_levels(search, &valuation);
  if (lm_cut->levels[FACT_GOAL] == UNREACHED)
    total = DEAD_END;
  // There is no pause within an estimate, so that of a huge task is cut short.
  uint64_t end = LESSER(search->phase_end, search->work + search->limit / LONGEST_ESTIMATE_SHARE);
  while (total != DEAD_END && lm_cut->levels[FACT_GOAL] && search->work + lm_cut->touched / 8 < end) {
    const uint32_t *set = cut(lm_cut, &task->relaxed, task->moves.count);
    total += set[0];
    lower_levels(lm_cut, &task->relaxed, set);
  }
  node->note_count = lm_cut->notes.count - node->notes;
  search->work += 1 + lm_cut->touched / 8;
  return total;
}

const int32_t *lm_cut_savings(Search *search, uint32_t index, int64_t *total) {
  LmCut *lm_cut = search->lm_cut;
  const SearchNode *node = &search->nodes.all.items[index];
  memset(lm_cut->savings, 0, search->task->moves.count * sizeof *lm_cut->savings);
  *total = 0;
  for (uint32_t note = node->notes; note < node->notes + node->note_count; note++) {
    const uint32_t *set = lm_cut->sets.items + lm_cut->notes.items[note];
    *total += set[0];
    for (uint32_t i = 0; i < set[1]; i++)
      lm_cut->savings[set[2 + i]] += (int32_t)set[0];
  }
  search->work += node->note_count / 4;
  return lm_cut->savings;
}
