#include "server/planner/search/sketch.h"

#include "server/planner/search/phases.h"

enum { UNREACHED = INT32_MAX, DEAREST = 1 << 28, MOST_TIMES = 1 << 24, SETTLING_ROUNDS = 4 };

typedef struct Progress {
  uint32_t missing;
  int32_t cost;
} Progress;

// How much of a supply is asked for.
typedef struct Stock {
  int64_t lacking; // for the most demanding test; negative if there is more than that
  int64_t spent;   // by the moves that use it up
  int64_t covered;
  bool is_listed;
} Stock;

void sketch_free(Sketch *sketch) {
  if (!sketch)
    return;
  arena_free(&sketch->arena);
  ARRAY_FREE(sketch->used);
  ARRAY_FREE(sketch->order);
  ARRAY_FREE(sketch->short_supplies);
  free(sketch);
}

void sketch_begin(Search *search, bool by_cost, uint32_t shuffle) {
  if (!search->sketch)
    search->sketch = NEW(Sketch);
  Sketch *sketch = search->sketch;
  const Task *task = sketch->task = search->task;
  const Relaxed *relaxed = &task->relaxed;
  Arena *arena = &sketch->arena;
  uint32_t facts = relaxed->facts.count;
  arena_reset(arena);
  sketch->mark = sketch->used.count = 0;
  sketch->weights = (int32_t *)arena_take(arena, (task->moves.count + 1) * sizeof(int32_t)) + 1;
  sketch->times = ARENA_ARRAY(arena, int32_t, task->moves.count);
  sketch->fresh = arena_take(arena, relaxed->rules.count * sizeof(Progress));
  sketch->progress = arena_take(arena, relaxed->rules.count * sizeof(Progress));
  sketch->costs = arena_take(arena, facts * sizeof(int32_t));
  sketch->suppliers = arena_take(arena, facts * sizeof(int32_t));
  sketch->marks = ARENA_ARRAY(arena, uint32_t, facts);
  sketch->rule_marks = ARENA_ARRAY(arena, uint32_t, relaxed->rules.count);
  sketch->stocks = arena_take(arena, relaxed->has_supplies ? facts * sizeof(Stock) : 0);
  sketch->queue = arena_take(arena, (facts + 1) * sizeof(uint32_t));
  ARRAY_RESERVE(sketch->used, task->moves.count);
  Valuation start = valuation_of(search, search->start.items);
  sketch->weights[NO_INDEX] = 0;
  int64_t total = 0;
  for (uint32_t move = 0; move < task->moves.count; move++) {
    int64_t cost = by_cost ? move_cost(search, move, &start) : 0;
    int32_t weight = 1 + (int32_t)GREATER(LESSER(cost, DEAREST >> 12), 0);
    if (shuffle)
      weight *= 4 + (int32_t)(hash_combine(shuffle, move) % 8);
    sketch->weights[move] = weight;
    total += weight;
  }
  sketch->unit = task->moves.count ? (int32_t)(total / task->moves.count) : 1;
  for (uint32_t index = 0; index < relaxed->rules.count; index++) {
    const Inference *rule = &relaxed->rules.items[index];
    bool is_barred = rule->move != NO_INDEX && search->is_barred.items[rule->move];
    sketch->fresh[index] = (Progress){rule->needs.count + is_barred, sketch->weights[rule->move]};
  }
}

// Breadth first, which needs no heap: a fact that is found cheaper later gets the better supplier, though
// what follows from it is not priced again.
bool sketch_choose(Search *search, const Valuation *valuation, bool only_there) {
  Sketch *sketch = search->sketch;
  const Relaxed *relaxed = &search->task->relaxed;
  const uint32_t *links = relaxed->links.items;
  Progress *progress = memcpy(sketch->progress, sketch->fresh, relaxed->rules.count * sizeof(Progress));
  int32_t *costs = sketch->costs;
  int32_t *suppliers = sketch->suppliers;
  uint32_t *queue = sketch->queue;
  for (uint32_t fact = 0; fact < relaxed->facts.count; fact++) {
    costs[fact] = UNREACHED;
    suppliers[fact] = NO_INDEX;
  }
  sketch->where_supplied = *valuation;
  uint32_t end = sketch->holding = facts_that_hold(search, valuation, queue);
  for (uint32_t at = 0; at < end; at++)
    costs[queue[at]] = 0;
  uint32_t touched = relaxed->rules.count / 8;
  // What is used up may have to be supplied from further off than the goal.
  bool stops_at_goal = only_there && !relaxed->has_supplies;
  for (uint32_t at = 0; at < end && !(stops_at_goal && queue[at] == FACT_GOAL); at++) {
    int32_t cost = costs[queue[at]];
    Range uses = relaxed->facts.items[queue[at]].uses;
    touched += 2 + uses.count;
    for (const uint32_t *use = links + uses.first, *last = use + uses.count; use < last; use++) {
      Progress *rule = &progress[*use];
      rule->cost = LESSER(rule->cost + cost, DEAREST);
      if (--rule->missing)
        continue;
      Range gives = relaxed->rules.items[*use].gives;
      for (const uint32_t *fact = links + gives.first, *stop = fact + gives.count; fact < stop; fact++) {
        if (rule->cost >= costs[*fact] && suppliers[*fact] != NO_INDEX)
          continue;
        queue[end] = *fact;
        end += costs[*fact] == UNREACHED;
        costs[*fact] = LESSER(costs[*fact], rule->cost);
        suppliers[*fact] = (int32_t)*use;
      }
    }
  }
  search->work += 1 + touched / 10;
  return costs[FACT_GOAL] != UNREACHED;
}

static Stock *stock_of(Sketch *sketch, uint32_t supply) {
  Stock *stock = &sketch->stocks[supply];
  if (sketch->marks[supply] != sketch->mark)
    *stock = (Stock){.lacking = INT32_MIN};
  sketch->marks[supply] = sketch->mark;
  if (!stock->is_listed)
    ARRAY_PUSH(sketch->short_supplies, supply);
  stock->is_listed = true;
  return stock;
}

static int64_t divide_up(int64_t a, int64_t b) {
  return b == 1 ? a : -divide_down(-a, b);
}

// By how much a comparison fails; 0 or less if it holds.
static int64_t gap_of(const Sketch *sketch, const Term *test) {
  return (int64_t)term_value(&sketch->valuation, test->a) - term_value(&sketch->valuation, test->b) +
         (test->op == EXPR_LESS);
}

// For a comparison that has a supply of its own.
static int64_t lack_of(const Sketch *sketch, const Fact *fact) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  Value rate = relaxed->rules.items[relaxed->links.items[fact->makers.first]].rate;
  return divide_up(gap_of(sketch, &sketch->task->terms[fact->term]), rate);
}

static void ask_for(Sketch *sketch, uint32_t supply, int64_t lacking, int64_t spent) {
  Stock *stock = stock_of(sketch, supply);
  stock->lacking = GREATER(stock->lacking, lacking);
  stock->spent = LESSER(stock->spent + spent, (int64_t)1 << 48);
}

static void follow_rule(Sketch *sketch, const Inference *rule, int64_t times, uint32_t passed_on);

// Even if that holds, what other moves use up of it must be made good.
static bool is_exact_quantity(const Sketch *sketch, const Fact *fact) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  if (sketch->task->terms[fact->term].op != EXPR_EQUAL || !fact->makers.count)
    return false;
  const Inference *rule = &relaxed->rules.items[relaxed->links.items[fact->makers.first]];
  return rule->move == NO_INDEX && relaxed->facts.items[relaxed->links.items[rule->needs.first]].supply;
}

static void want_fact(Sketch *sketch, uint32_t index) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  const Fact *fact = &relaxed->facts.items[index];
  if (sketch->marks[index] == sketch->mark)
    return;
  sketch->marks[index] = sketch->mark;
  sketch->touched++;
  if (fact->supply) {
    ask_for(sketch, fact->supply, lack_of(sketch, fact), 0);
    return;
  }
  if ((sketch->is_where_supplied ? !sketch->costs[index] : term_value(&sketch->valuation, fact->term)) &&
      !(relaxed->has_supplies && is_exact_quantity(sketch, fact)))
    return;
  if (sketch->suppliers[index] == NO_INDEX) {
    sketch->bill.is_spoiled |= !sketch->costs[index];
    return;
  }
  const Inference *rule = &relaxed->rules.items[sketch->suppliers[index]];
  uint32_t first_need = relaxed->links.items[rule->needs.first];
  if (relaxed->facts.items[first_need].type != FACT_SUPPLY) {
    follow_rule(sketch, rule, 1, 0);
    return;
  }
  const Term *test = &sketch->task->terms[fact->term];
  bool is_comparison = test->op == EXPR_LESS || test->op == EXPR_LESS_EQUAL;
  ask_for(sketch, first_need, is_comparison ? divide_up(gap_of(sketch, test), rule->rate) : 1, 0);
}

static bool follows_from(const Relaxed *relaxed, uint32_t fact, uint32_t supply) {
  Range makers = relaxed->facts.items[fact].makers;
  for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
    const Inference *rule = &relaxed->rules.items[relaxed->links.items[i]];
    if (rule->move != NO_INDEX)
      return false;
    if (relaxed->links.items[rule->needs.first] == supply)
      return true;
  }
  return false;
}

static void count_move(Sketch *sketch, uint32_t move, int64_t times) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  int64_t more = LESSER(times, MOST_TIMES) - sketch->times[move];
  if (more <= 0)
    return;
  if (!sketch->times[move])
    sketch->used.items[sketch->used.count++] = move;
  sketch->times[move] += (int32_t)more;
  sketch->bill.cost += more * sketch->weights[move];
  sketch->bill.steps += more;
  Range drains = relaxed->drains_by_move.items[move];
  for (uint32_t i = drains.first; i < drains.first + drains.count; i++) {
    const Drain *drain = &relaxed->drains.items[i];
    const Fact *need = &relaxed->facts.items[drain->need];
    int64_t amount = term_value(&sketch->valuation, drain->amount);
    if (relaxed->facts.items[need->supply].direction == UP)
      amount = -amount;
    if (amount <= 0)
      continue;
    sketch->marks[drain->need] = sketch->mark;
    ask_for(sketch, need->supply, lack_of(sketch, need) - amount, more * amount);
  }
}

// The position of the need to see to first: the dearest, or of the goal's parts the cheapest that is unmet.
static uint32_t first_to_follow(const Sketch *sketch, const Inference *rule) {
  const uint32_t *needs = sketch->task->relaxed.links.items + rule->needs.first;
  bool is_goal = rule == &sketch->task->relaxed.rules.items[GOAL_RULE];
  uint32_t first = 0;
  for (uint32_t i = 1; i < rule->needs.count; i++) {
    int32_t cost = sketch->costs[needs[i]];
    int32_t best = sketch->costs[needs[first]];
    if (is_goal ? cost && (!best || cost < best) : cost > best)
      first = i;
  }
  return first;
}

// The needs that `passed_on`, a supply, would meet have been seen to.
static void follow_rule(Sketch *sketch, const Inference *rule, int64_t times, uint32_t passed_on) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  const uint32_t *needs = relaxed->links.items + rule->needs.first;
  uint32_t index = (uint32_t)(rule - relaxed->rules.items);
  if (rule->move != NO_INDEX)
    count_move(sketch, (uint32_t)rule->move, times);
  if (sketch->rule_marks[index] == sketch->mark)
    return;
  sketch->rule_marks[index] = sketch->mark;
  if (sketch->is_where_supplied && !passed_on)
    want_fact(sketch, needs[first_to_follow(sketch, rule)]);
  for (uint32_t i = 0; i < rule->needs.count; i++)
    if (!passed_on || !follows_from(relaxed, needs[i], passed_on))
      want_fact(sketch, needs[i]);
  if (sketch->is_where_supplied && rule->move != NO_INDEX)
    ARRAY_PUSH(sketch->order, index);
}

// How far one use of the rule moves its supply.
static int64_t gain_of(const Sketch *sketch, const Inference *rule) {
  const Update *update = &sketch->task->updates[rule->gain];
  int64_t gain = term_value(&sketch->valuation, update->value);
  int64_t now = update->adds ? 0 : term_value(&sketch->valuation, update->target);
  return GREATER(llabs(gain != now ? gain - now : gain), 1);
}

// How often its supplier must be used to make up for all that is asked of it so far.
static int64_t times_needed(const Sketch *sketch, uint32_t supply) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  int64_t deficit = sketch->stocks[supply].lacking + sketch->stocks[supply].spent;
  if (deficit <= sketch->stocks[supply].covered || sketch->suppliers[supply] == NO_INDEX)
    return 0;
  const Inference *rule = &relaxed->rules.items[sketch->suppliers[supply]];
  int64_t gain;
  if (rule->source) { // it passes on a load: the one at hand, or the next
    int32_t loader = sketch->suppliers[rule->source];
    gain = term_value(&sketch->where_supplied, relaxed->facts.items[rule->source].term);
    int64_t next = loader == NO_INDEX ? 1 : gain_of(sketch, &relaxed->rules.items[loader]);
    gain = GREATER(gain, next);
  } else {
    gain = gain_of(sketch, rule);
  }
  int64_t times = divide_up(deficit, gain);
  return LESSER(times, MOST_TIMES);
}

static void settle(Sketch *sketch, uint32_t supply) {
  const Relaxed *relaxed = &sketch->task->relaxed;
  Stock *stock = &sketch->stocks[supply];
  int64_t times = times_needed(sketch, supply);
  stock->is_listed = false;
  if (!times)
    return;
  const Inference *rule = &relaxed->rules.items[sketch->suppliers[supply]];
  int64_t uncovered = stock->lacking + stock->spent - stock->covered;
  stock->covered += uncovered;
  if (rule->source)
    ask_for(sketch, rule->source,
            -(int64_t)term_value(&sketch->valuation, relaxed->facts.items[rule->source].term), uncovered);
  follow_rule(sketch, rule, times, rule->source);
}

Bill sketch_bill(Search *search, const Valuation *valuation, bool is_where_supplied) {
  Sketch *sketch = search->sketch;
  const Relaxed *relaxed = &search->task->relaxed;
  EACH(move, sketch->used)
    sketch->times[*move] = 0;
  sketch->used.count = sketch->order.count = sketch->short_supplies.count = sketch->touched = 0;
  sketch->mark++;
  sketch->bill = (Bill){0};
  sketch->valuation = *valuation;
  sketch->is_where_supplied = is_where_supplied;
  follow_rule(sketch, &relaxed->rules.items[GOAL_RULE], 1, 0);
  EACH(supply, sketch->short_supplies)
    sketch->bill.goal_steps += times_needed(sketch, *supply);
  // Supplies that feed each other would never be settled.
  for (uint32_t i = 0; i < LESSER(sketch->short_supplies.count, SETTLING_ROUNDS * relaxed->facts.count); i++)
    settle(sketch, sketch->short_supplies.items[i]);
  search->work += 1 + sketch->touched / 4 + sketch->short_supplies.count / 2;
  return sketch->bill;
}
