// Steps that spoil nothing for the others are taken first. When there is none, the next in the relaxed plan's
// own order is; but not if a step has just taken what others were counting on, since with a new relaxed plan
// they might find another way, and be done before the actor leaves.
#include "server/planner/search/lookahead.h"

#include "server/planner/search/phases.h"
#include "server/planner/search/relaxed_plan.h"

enum { MOST_REPEATS = 4096, LONGEST_PROBE_SHARE = 64 };

// A fact that steps of the relaxed plan need.
typedef struct Reliance {
  uint32_t mark; // the rest counts only if this is the lookahead's
  uint32_t needers;
  uint32_t givers;
  uint32_t rehearsal; // the latest in which it was looked at
  bool holds;
} Reliance;

typedef struct FactWatch {
  uint32_t fact;
  int32_t next;
} FactWatch;

typedef enum Harm { HARMLESS, BORROWS, SPOILS } Harm;

struct Lookahead {
  Arena arena;
  Reliance *reliances;  // by fact
  int32_t *first_watch; // by trigger: the facts that it may turn
  uint32_t trigger_count;
  ARRAY(FactWatch) watches;
  Moves pending; // rules
  Moves changed; // the facts that the step at hand would turn
  uint32_t mark;
  uint32_t rehearsal;
  uint32_t node;
  uint64_t touched;
  uint64_t end; // of the work that it may do, since it cannot pause
};

void lookahead_begin(Search *search) {
  if (!search->lookahead)
    search->lookahead = NEW(Lookahead);
  Lookahead *lookahead = search->lookahead;
  arena_reset(&lookahead->arena);
  lookahead->reliances = ARENA_ARRAY(&lookahead->arena, Reliance, search->task->relaxed.facts.count);
  lookahead->trigger_count =
      search->task->variable_count + (search->task->relaxed.has_value_triggers ? VALUE_TRIGGERS : 0);
  lookahead->first_watch = arena_take(&lookahead->arena, lookahead->trigger_count * sizeof(int32_t));
  lookahead->mark = 0;
}

void lookahead_free(Lookahead *lookahead) {
  if (!lookahead)
    return;
  arena_free(&lookahead->arena);
  ARRAY_FREE(lookahead->watches);
  ARRAY_FREE(lookahead->pending);
  ARRAY_FREE(lookahead->changed);
  free(lookahead);
}

static void rely_on_needs(Search *search, const Inference *rule) {
  Lookahead *lookahead = search->lookahead;
  const Relaxed *relaxed = &search->task->relaxed;
  const uint32_t *links = relaxed->links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    Reliance *reliance = &lookahead->reliances[links[i]];
    if (reliance->mark == lookahead->mark) {
      reliance->needers++;
      continue;
    }
    *reliance = (Reliance){lookahead->mark, 1, 0, 0, !search->relaxed_plan->costs[links[i]]};
    Range triggers = relaxed->facts.items[links[i]].triggers;
    for (uint32_t j = triggers.first; j < triggers.first + triggers.count; j++) {
      ARRAY_PUSH(lookahead->watches, (FactWatch){links[i], lookahead->first_watch[links[j]]});
      lookahead->first_watch[links[j]] = (int32_t)lookahead->watches.count - 1;
    }
  }
}

static void count_gifts(Search *search, const Inference *rule, uint32_t change) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->gives.first; i < rule->gives.first + rule->gives.count; i++)
    search->lookahead->reliances[links[i]].givers += change;
}

static void count_needs(Search *search, const Inference *rule, uint32_t change) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++)
    search->lookahead->reliances[links[i]].needers += change;
}

static void take_over_bill(Search *search) {
  Lookahead *lookahead = search->lookahead;
  const Inference *rules = search->task->relaxed.rules.items;
  lookahead->mark++;
  lookahead->rehearsal = 0;
  lookahead->end = search->work + GREATER(search->limit, PLAN_WORK_LIMIT) / LONGEST_PROBE_SHARE;
  lookahead->watches.count = lookahead->pending.count = 0;
  memset(lookahead->first_watch, NO_INDEX, lookahead->trigger_count * sizeof(int32_t));
  rely_on_needs(search, &rules[GOAL_RULE]);
  EACH(rule, search->relaxed_plan->order) {
    ARRAY_PUSH(lookahead->pending, *rule);
    rely_on_needs(search, &rules[*rule]);
  }
  EACH(rule, lookahead->pending)
    count_gifts(search, &rules[*rule], 1);
  lookahead->touched = 8 * (uint64_t)lookahead->pending.count;
}

// FACT_ALWAYS if all hold.
static inline uint32_t first_lacking(const Search *search, const Inference *rule) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++)
    if (!search->lookahead->reliances[links[i]].holds)
      return links[i];
  return FACT_ALWAYS;
}

// Lists the facts of the trigger that the drafted state turns.
static Harm note_turns(Search *search, uint32_t trigger, const Valuation *after) {
  Lookahead *lookahead = search->lookahead;
  const Fact *facts = search->task->relaxed.facts.items;
  Harm harm = HARMLESS;
  for (int32_t at = lookahead->first_watch[trigger]; at != NO_INDEX; at = lookahead->watches.items[at].next) {
    uint32_t fact = lookahead->watches.items[at].fact;
    Reliance *reliance = &lookahead->reliances[fact];
    lookahead->touched++;
    bool is_repeat = reliance->rehearsal == lookahead->rehearsal;
    reliance->rehearsal = lookahead->rehearsal;
    if (is_repeat || (term_value(after, facts[fact].term) != 0) == reliance->holds)
      continue;
    ARRAY_PUSH(lookahead->changed, fact << 1 | !reliance->holds);
    if (reliance->holds && reliance->needers && !facts[fact].supply)
      harm = GREATER(harm, reliance->givers ? BORROWS : SPOILS);
  }
  return harm;
}

// Drafts the state after the rule's move, and lists what changes.
static Harm rehearse(Search *search, const Inference *rule) {
  Lookahead *lookahead = search->lookahead;
  const Task *task = search->task;
  const PackedMove *move = &task->moves.items[rule->move];
  nodes_reserve(&search->nodes, 1);
  Valuation before = valuation_of(search, nodes_state(&search->nodes, lookahead->node));
  Valuation after = valuation_of(search, nodes_draft(&search->nodes));
  task_apply(task, move, &before, nodes_draft(&search->nodes));
  Harm worst = HARMLESS;
  lookahead->changed.count = 0;
  lookahead->rehearsal++;
  lookahead->touched += task->width / 4 + 4 + move->all_updates.count;
  count_needs(search, rule, (uint32_t)-1);
  for (uint32_t i = 0; i < move->all_updates.count; i++) {
    const Update *update = &task->updates[move->all_updates.first + i];
    Value old = term_value(&before, update->target);
    Value new = term_value(&after, update->target);
    uint32_t triggers[] = {update->variable, value_trigger(task->variable_count, update->variable, old),
                           value_trigger(task->variable_count, update->variable, new)};
    for (size_t j = 0; old != new &&j < (task->relaxed.has_value_triggers ? LENGTH_OF(triggers) : 1); j++) {
      Harm harm = note_turns(search, triggers[j], &after);
      worst = GREATER(worst, harm);
    }
  }
  count_needs(search, rule, 1);
  return worst;
}

// Whether the drafted step loses more than half of what it is to add, as eating does for one who is full.
static bool is_wasted(Search *search, const Inference *rule) {
  if (rule->gain == NO_INDEX || !search->task->updates[rule->gain].adds)
    return false;
  const Update *update = &search->task->updates[rule->gain];
  Valuation before = valuation_of(search, nodes_state(&search->nodes, search->lookahead->node));
  Valuation after = valuation_of(search, nodes_draft(&search->nodes));
  Value reached = term_value(&after, update->target);
  bool is_number = search->task->terms[update->target].is_number;
  int64_t moved =
      quantity_of(reached, is_number) - quantity_of(term_value(&before, update->target), is_number);
  return (reached == update->min || reached == update->max) &&
         2 * llabs(moved) < llabs(quantity_of(term_value(&before, update->value), is_number));
}

// False if the lookahead ends with that.
static bool take(Search *search, uint32_t position) {
  Lookahead *lookahead = search->lookahead;
  const Inference *rule = &search->task->relaxed.rules.items[lookahead->pending.items[position]];
  uint32_t move = (uint32_t)rule->move;
  int32_t times = rule->gain == NO_INDEX ? 1 : LESSER(search->relaxed_plan->times[move], MOST_REPEATS);
  bool goes_on = true;
  for (; times > 0 && goes_on && first_lacking(search, rule) == FACT_ALWAYS; times--) {
    rehearse(search, rule);
    if (is_wasted(search, rule))
      break;
    EACH(change, lookahead->changed)
      lookahead->reliances[*change >> 1].holds = *change & 1;
    lookahead->node = node_reached(search, lookahead->node, move);
    Valuation now = valuation_of(search, nodes_state(&search->nodes, lookahead->node));
    goes_on = may_go_on(search, &now) && !test_holds(&search->task->want, &now) &&
              work_so_far(search) + lookahead->touched / 8 < lookahead->end;
    search->relaxed_plan->times[move] -= rule->gain != NO_INDEX && search->relaxed_plan->times[move] > 1;
    lookahead->touched += 16;
  }
  count_needs(search, rule, (uint32_t)-1);
  count_gifts(search, rule, (uint32_t)-1);
  ARRAY_REMOVE(lookahead->pending, position);
  return goes_on;
}

// NO_INDEX if the next is not ready. Quantities are listed before what supplies them, so with those it is
// the first that is.
static int32_t next_in_order(const Search *search) {
  const Relaxed *relaxed = &search->task->relaxed;
  for (uint32_t position = 0; position < search->lookahead->pending.count; position++) {
    uint32_t lacking =
        first_lacking(search, &relaxed->rules.items[search->lookahead->pending.items[position]]);
    if (lacking == FACT_ALWAYS)
      return (int32_t)position;
    if (!relaxed->has_supplies)
      break;
  }
  return NO_INDEX;
}

// False if the lookahead ends with one of them.
static bool take_harmless_steps(Search *search, bool *has_borrowed) {
  Lookahead *lookahead = search->lookahead;
  for (uint32_t before = UINT32_MAX; lookahead->pending.count < before;) {
    before = lookahead->pending.count;
    lookahead->touched += before;
    for (uint32_t position = 0; position < lookahead->pending.count;) {
      const Inference *rule = &search->task->relaxed.rules.items[lookahead->pending.items[position]];
      Harm harm = first_lacking(search, rule) == FACT_ALWAYS ? rehearse(search, rule) : SPOILS;
      *has_borrowed |= harm == BORROWS;
      if (harm == SPOILS)
        position++;
      else if (!take(search, position))
        return false;
    }
  }

  return true;
}

uint32_t lookahead_from(Search *search, uint32_t node) {
  Lookahead *lookahead = search->lookahead;
  lookahead->node = node;
  take_over_bill(search);
  bool has_borrowed = false;
  while (take_harmless_steps(search, &has_borrowed) && !has_borrowed) {
    int32_t next = next_in_order(search);
    if (next == NO_INDEX || !take(search, (uint32_t)next))
      break;
  }
  search->work += lookahead->touched / 8;
  return lookahead->node;
}
