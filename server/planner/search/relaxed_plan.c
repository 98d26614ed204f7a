#include "server/planner/search/relaxed_plan.h"

#include "server/planner/search/phases.h"

enum { UNREACHED = INT32_MAX, DEAREST = 1 << 28, MOST_TIMES = 1 << 24, SETTLING_ROUNDS = 4 };

typedef struct RuleProgress {
  uint32_t missing;
  int32_t cost;
} RuleProgress;

// How much of a supply is asked for.
typedef struct Stock {
  int64_t lacking; // for the most demanding test; negative if there is more than that
  int64_t spent;   // by the moves that use it up
  int64_t covered;
  bool is_listed;
} Stock;

void relaxed_plan_free(RelaxedPlan *relaxed_plan) {
  if (!relaxed_plan)
    return;
  arena_free(&relaxed_plan->arena);
  ARRAY_FREE(relaxed_plan->used);
  ARRAY_FREE(relaxed_plan->order);
  ARRAY_FREE(relaxed_plan->short_supplies);
  free(relaxed_plan);
}

void relaxed_plan_begin(Search *search, bool by_cost, uint32_t shuffle) {
  if (!search->relaxed_plan)
    search->relaxed_plan = NEW(RelaxedPlan);
  RelaxedPlan *relaxed_plan = search->relaxed_plan;
  const Task *task = relaxed_plan->task = search->task;
  const Relaxed *relaxed = &task->relaxed;
  Arena *arena = &relaxed_plan->arena;
  uint32_t facts = relaxed->facts.count;
  arena_reset(arena);
  relaxed_plan->mark = relaxed_plan->used.count = 0;
  relaxed_plan->weights = (int32_t *)arena_take(arena, (task->moves.count + 1) * sizeof(int32_t)) + 1;
  relaxed_plan->times = ARENA_ARRAY(arena, int32_t, task->moves.count);
  relaxed_plan->fresh = arena_take(arena, relaxed->rules.count * sizeof(RuleProgress));
  relaxed_plan->progress = arena_take(arena, relaxed->rules.count * sizeof(RuleProgress));
  relaxed_plan->costs = arena_take(arena, facts * sizeof(int32_t));
  relaxed_plan->suppliers = arena_take(arena, facts * sizeof(int32_t));
  relaxed_plan->marks = ARENA_ARRAY(arena, uint32_t, facts);
  relaxed_plan->rule_marks = ARENA_ARRAY(arena, uint32_t, relaxed->rules.count);
  relaxed_plan->stocks = arena_take(arena, relaxed->has_supplies ? facts * sizeof(Stock) : 0);
  relaxed_plan->queue = arena_take(arena, (facts + 1) * sizeof(uint32_t));
  ARRAY_RESERVE(relaxed_plan->used, task->moves.count);
  Valuation start = valuation_of(search, search->start.items);
  relaxed_plan->weights[NO_INDEX] = 0;
  int64_t total = 0;
  for (uint32_t move = 0; move < task->moves.count; move++) {
    int64_t cost = by_cost ? move_cost(search, move, &start) : 0;
    int32_t weight = 1 + (int32_t)GREATER(LESSER(cost, DEAREST >> 12), 0);
    if (shuffle)
      weight *= 4 + (int32_t)(hash_combine(shuffle, move) % 8);
    relaxed_plan->weights[move] = weight;
    total += weight;
  }
  relaxed_plan->unit = task->moves.count ? (int32_t)(total / task->moves.count) : 1;
  for (uint32_t index = 0; index < relaxed->rules.count; index++) {
    const Inference *rule = &relaxed->rules.items[index];
    bool is_barred = rule->move != NO_INDEX && search->is_barred.items[rule->move];
    relaxed_plan->fresh[index] =
        (RuleProgress){rule->needs.count + is_barred, relaxed_plan->weights[rule->move]};
  }
}

// Breadth first, which needs no heap: a fact that is found cheaper later gets the better supplier, though
// what follows from it is not priced again.
bool relaxed_plan_choose(Search *search, const Valuation *valuation, bool only_there) {
  RelaxedPlan *relaxed_plan = search->relaxed_plan;
  const Relaxed *relaxed = &search->task->relaxed;
  const uint32_t *links = relaxed->links.items;
  RuleProgress *progress =
      memcpy(relaxed_plan->progress, relaxed_plan->fresh, relaxed->rules.count * sizeof(RuleProgress));
  int32_t *costs = relaxed_plan->costs;
  int32_t *suppliers = relaxed_plan->suppliers;
  uint32_t *queue = relaxed_plan->queue;
  for (uint32_t fact = 0; fact < relaxed->facts.count; fact++) {
    costs[fact] = UNREACHED;
    suppliers[fact] = NO_INDEX;
  }
  relaxed_plan->where_supplied = *valuation;
  uint32_t end = relaxed_plan->holding = facts_that_hold(search, valuation, queue);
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
      RuleProgress *rule = &progress[*use];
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

static Stock *stock_of(RelaxedPlan *relaxed_plan, uint32_t supply) {
  Stock *stock = &relaxed_plan->stocks[supply];
  if (relaxed_plan->marks[supply] != relaxed_plan->mark)
    *stock = (Stock){.lacking = INT32_MIN};
  relaxed_plan->marks[supply] = relaxed_plan->mark;
  if (!stock->is_listed)
    ARRAY_PUSH(relaxed_plan->short_supplies, supply);
  stock->is_listed = true;
  return stock;
}

static int64_t divide_up(int64_t a, int64_t b) {
  return b == 1 ? a : -divide_down(-a, b);
}

// A term's value, in the units of `like`.
static int64_t quantity_at(const Valuation *valuation, TermId term, TermId like) {
  return quantity_of(term_value(valuation, term), valuation->terms[like].is_number);
}

// By how much a comparison fails; 0 or less if it holds.
static int64_t gap_of(const RelaxedPlan *relaxed_plan, const Term *test) {
  const Valuation *valuation = &relaxed_plan->valuation;
  Value a = term_value(valuation, test->a);
  Value b = term_value(valuation, test->b);
  int64_t gap = (int64_t)a - b + (test->op == EXPR_LESS);
  if (!valuation->terms[test->a].is_number && !valuation->terms[test->b].is_number)
    return gap;
  int64_t parts = quantity_of(a, true) - quantity_of(b, true);
  return gap > 0 ? GREATER(parts, 1) : parts;
}

// For a comparison that has a supply of its own.
static int64_t lack_of(const RelaxedPlan *relaxed_plan, const Fact *fact) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  Value rate = relaxed->rules.items[relaxed->links.items[fact->makers.first]].rate;
  return divide_up(gap_of(relaxed_plan, &relaxed_plan->task->terms[fact->term]), rate);
}

static void ask_for(RelaxedPlan *relaxed_plan, uint32_t supply, int64_t lacking, int64_t spent) {
  Stock *stock = stock_of(relaxed_plan, supply);
  stock->lacking = GREATER(stock->lacking, lacking);
  stock->spent = LESSER(stock->spent + spent, (int64_t)1 << 48);
}

static void follow_rule(RelaxedPlan *relaxed_plan, const Inference *rule, int64_t times, uint32_t passed_on);

// Even if that holds, what other moves use up of it must be made good.
static bool is_exact_quantity(const RelaxedPlan *relaxed_plan, const Fact *fact) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  if (relaxed_plan->task->terms[fact->term].op != EXPR_EQUAL || !fact->makers.count)
    return false;
  const Inference *rule = &relaxed->rules.items[relaxed->links.items[fact->makers.first]];
  return rule->move == NO_INDEX && relaxed->facts.items[relaxed->links.items[rule->needs.first]].supply;
}

static void want_fact(RelaxedPlan *relaxed_plan, uint32_t index) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  const Fact *fact = &relaxed->facts.items[index];
  if (relaxed_plan->marks[index] == relaxed_plan->mark)
    return;
  relaxed_plan->marks[index] = relaxed_plan->mark;
  relaxed_plan->touched++;
  if (fact->supply) {
    ask_for(relaxed_plan, fact->supply, lack_of(relaxed_plan, fact), 0);
    return;
  }
  if ((relaxed_plan->is_where_supplied ? !relaxed_plan->costs[index]
                                       : term_value(&relaxed_plan->valuation, fact->term)) &&
      !(relaxed->has_supplies && is_exact_quantity(relaxed_plan, fact)))
    return;
  if (relaxed_plan->suppliers[index] == NO_INDEX) {
    relaxed_plan->total.is_spoiled |= !relaxed_plan->costs[index];
    return;
  }
  const Inference *rule = &relaxed->rules.items[relaxed_plan->suppliers[index]];
  uint32_t first_need = relaxed->links.items[rule->needs.first];
  if (relaxed->facts.items[first_need].type != FACT_SUPPLY) {
    follow_rule(relaxed_plan, rule, 1, 0);
    return;
  }
  const Term *test = &relaxed_plan->task->terms[fact->term];
  bool is_comparison = test->op == EXPR_LESS || test->op == EXPR_LESS_EQUAL;
  ask_for(relaxed_plan, first_need, is_comparison ? divide_up(gap_of(relaxed_plan, test), rule->rate) : 1, 0);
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

static void count_move(RelaxedPlan *relaxed_plan, uint32_t move, int64_t times) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  int64_t more = LESSER(times, MOST_TIMES) - relaxed_plan->times[move];
  if (more <= 0)
    return;
  if (!relaxed_plan->times[move])
    relaxed_plan->used.items[relaxed_plan->used.count++] = move;
  relaxed_plan->times[move] += (int32_t)more;
  relaxed_plan->total.cost += more * relaxed_plan->weights[move];
  relaxed_plan->total.steps += more;
  Range drains = relaxed->drains_by_move.items[move];
  for (uint32_t i = drains.first; i < drains.first + drains.count; i++) {
    const Drain *drain = &relaxed->drains.items[i];
    const Fact *need = &relaxed->facts.items[drain->need];
    int64_t amount =
        quantity_at(&relaxed_plan->valuation, drain->amount, relaxed->facts.items[need->supply].term);
    if (relaxed->facts.items[need->supply].direction == UP)
      amount = -amount;
    if (amount <= 0)
      continue;
    relaxed_plan->marks[drain->need] = relaxed_plan->mark;
    ask_for(relaxed_plan, need->supply, lack_of(relaxed_plan, need) - amount, more * amount);
  }
}

// The position of the need to see to first: the dearest, or of the goal's parts the cheapest that is unmet.
static uint32_t first_to_follow(const RelaxedPlan *relaxed_plan, const Inference *rule) {
  const uint32_t *needs = relaxed_plan->task->relaxed.links.items + rule->needs.first;
  bool is_goal = rule == &relaxed_plan->task->relaxed.rules.items[GOAL_RULE];
  uint32_t first = 0;
  for (uint32_t i = 1; i < rule->needs.count; i++) {
    int32_t cost = relaxed_plan->costs[needs[i]];
    int32_t best = relaxed_plan->costs[needs[first]];
    if (is_goal ? cost && (!best || cost < best) : cost > best)
      first = i;
  }
  return first;
}

// The needs that `passed_on`, a supply, would meet have been seen to.
static void follow_rule(RelaxedPlan *relaxed_plan, const Inference *rule, int64_t times, uint32_t passed_on) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  const uint32_t *needs = relaxed->links.items + rule->needs.first;
  uint32_t index = (uint32_t)(rule - relaxed->rules.items);
  if (rule->move != NO_INDEX)
    count_move(relaxed_plan, (uint32_t)rule->move, times);
  if (relaxed_plan->rule_marks[index] == relaxed_plan->mark)
    return;
  relaxed_plan->rule_marks[index] = relaxed_plan->mark;
  if (relaxed_plan->is_where_supplied && !passed_on)
    want_fact(relaxed_plan, needs[first_to_follow(relaxed_plan, rule)]);
  for (uint32_t i = 0; i < rule->needs.count; i++)
    if (!passed_on || !follows_from(relaxed, needs[i], passed_on))
      want_fact(relaxed_plan, needs[i]);
  if (relaxed_plan->is_where_supplied && rule->move != NO_INDEX)
    ARRAY_PUSH(relaxed_plan->order, index);
}

// How far one use of the rule moves its supply.
static int64_t gain_of(const RelaxedPlan *relaxed_plan, const Inference *rule) {
  const Update *update = &relaxed_plan->task->updates[rule->gain];
  int64_t gain = quantity_at(&relaxed_plan->valuation, update->value, update->target);
  int64_t now = update->adds ? 0 : quantity_at(&relaxed_plan->valuation, update->target, update->target);
  return GREATER(llabs(gain != now ? gain - now : gain), 1);
}

// How often its supplier must be used to make up for all that is asked of it so far.
static int64_t times_needed(const RelaxedPlan *relaxed_plan, uint32_t supply) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  int64_t deficit = relaxed_plan->stocks[supply].lacking + relaxed_plan->stocks[supply].spent;
  if (deficit <= relaxed_plan->stocks[supply].covered || relaxed_plan->suppliers[supply] == NO_INDEX)
    return 0;
  const Inference *rule = &relaxed->rules.items[relaxed_plan->suppliers[supply]];
  int64_t gain;
  if (rule->source) { // it passes on a load: the one at hand, or the next
    int32_t loader = relaxed_plan->suppliers[rule->source];
    TermId load = relaxed->facts.items[rule->source].term;
    gain = quantity_at(&relaxed_plan->where_supplied, load, load);
    int64_t next = loader == NO_INDEX ? 1 : gain_of(relaxed_plan, &relaxed->rules.items[loader]);
    gain = GREATER(gain, next);
  } else {
    gain = gain_of(relaxed_plan, rule);
  }
  int64_t times = divide_up(deficit, gain);
  return LESSER(times, MOST_TIMES);
}

static void settle(RelaxedPlan *relaxed_plan, uint32_t supply) {
  const Relaxed *relaxed = &relaxed_plan->task->relaxed;
  Stock *stock = &relaxed_plan->stocks[supply];
  int64_t times = times_needed(relaxed_plan, supply);
  stock->is_listed = false;
  if (!times)
    return;
  const Inference *rule = &relaxed->rules.items[relaxed_plan->suppliers[supply]];
  int64_t uncovered = stock->lacking + stock->spent - stock->covered;
  stock->covered += uncovered;
  TermId load = relaxed->facts.items[rule->source].term;
  if (rule->source)
    ask_for(relaxed_plan, rule->source, -quantity_at(&relaxed_plan->valuation, load, load), uncovered);
  follow_rule(relaxed_plan, rule, times, rule->source);
}

RelaxedCost relaxed_plan_extract(Search *search, const Valuation *valuation, bool is_where_supplied) {
  RelaxedPlan *relaxed_plan = search->relaxed_plan;
  const Relaxed *relaxed = &search->task->relaxed;
  EACH(move, relaxed_plan->used)
    relaxed_plan->times[*move] = 0;
  relaxed_plan->used.count = relaxed_plan->order.count = relaxed_plan->short_supplies.count =
      relaxed_plan->touched = 0;
  relaxed_plan->mark++;
  relaxed_plan->total = (RelaxedCost){0};
  relaxed_plan->valuation = *valuation;
  relaxed_plan->is_where_supplied = is_where_supplied;
  follow_rule(relaxed_plan, &relaxed->rules.items[GOAL_RULE], 1, 0);
  EACH(supply, relaxed_plan->short_supplies)
    relaxed_plan->total.goal_steps += times_needed(relaxed_plan, *supply);
  // Supplies that feed each other would never be settled.
  for (uint32_t i = 0; i < LESSER(relaxed_plan->short_supplies.count, SETTLING_ROUNDS * relaxed->facts.count);
       i++)
    settle(relaxed_plan, relaxed_plan->short_supplies.items[i]);
  search->work += 1 + relaxed_plan->touched / 4 + relaxed_plan->short_supplies.count / 2;
  return relaxed_plan->total;
}
