// Steps that spoil nothing for the others are taken first. When there is none, the next in the rough plan's
// own order is; but not if a step has just taken what others were counting on, since with a new rough plan
// they might find another way, and be done before the actor leaves.
#include "server/ai/plan/search/probe.h"

#include "server/ai/plan/search/phases.h"
#include "server/ai/plan/search/sketch.h"

enum { MOST_REPEATS = 4096 };

// A fact that steps of the rough plan need.
typedef struct Reliance {
  uint32_t mark; // the rest counts only if this is the probe's
  uint32_t needers;
  uint32_t givers;
  bool holds;
} Reliance;

typedef struct Watch {
  uint32_t fact;
  int32_t next;
} Watch;

typedef enum Harm { HARMLESS, BORROWS, SPOILS } Harm;

struct Probe {
  Arena arena;
  Reliance *reliances;  // by fact
  int32_t *first_watch; // by variable: the facts that read it
  ARRAY(Watch) watches;
  Moves pending; // rules
  Moves changed; // the facts that the step at hand would turn
  uint32_t mark;
  uint32_t node;
  uint64_t touched;
};

void probe_begin(Search *search) {
  if (!search->probe)
    search->probe = NEW(Probe);
  Probe *probe = search->probe;
  arena_reset(&probe->arena);
  probe->reliances = ARENA_ARRAY(&probe->arena, Reliance, search->task->relaxed.facts.count);
  probe->first_watch = arena_take(&probe->arena, search->task->variable_count * sizeof(int32_t));
  probe->mark = 0;
}

void probe_free(Probe *probe) {
  if (!probe)
    return;
  arena_free(&probe->arena);
  ARRAY_FREE(probe->watches);
  ARRAY_FREE(probe->pending);
  ARRAY_FREE(probe->changed);
  free(probe);
}

static void rely_on_needs(Search *search, const Inference *rule) {
  Probe *probe = search->probe;
  const Relaxed *relaxed = &search->task->relaxed;
  const uint32_t *links = relaxed->links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    Reliance *reliance = &probe->reliances[links[i]];
    if (reliance->mark == probe->mark) {
      reliance->needers++;
      continue;
    }
    *reliance = (Reliance){probe->mark, 1, 0, !search->sketch->costs[links[i]]};
    Range variables = relaxed->facts.items[links[i]].variables;
    for (uint32_t j = variables.first; j < variables.first + variables.count; j++) {
      ARRAY_PUSH(probe->watches, (Watch){links[i], probe->first_watch[links[j]]});
      probe->first_watch[links[j]] = (int32_t)probe->watches.count - 1;
    }
  }
}

static void count_gifts(Search *search, const Inference *rule, uint32_t change) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->gives.first; i < rule->gives.first + rule->gives.count; i++)
    search->probe->reliances[links[i]].givers += change;
}

static void count_needs(Search *search, const Inference *rule, uint32_t change) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++)
    search->probe->reliances[links[i]].needers += change;
}

static void take_over_bill(Search *search) {
  Probe *probe = search->probe;
  const Inference *rules = search->task->relaxed.rules.items;
  probe->mark++;
  probe->watches.count = probe->pending.count = 0;
  memset(probe->first_watch, NO_INDEX, search->task->variable_count * sizeof(int32_t));
  rely_on_needs(search, &rules[GOAL_RULE]);
  EACH(rule, search->sketch->order) {
    ARRAY_PUSH(probe->pending, *rule);
    rely_on_needs(search, &rules[*rule]);
  }
  EACH(rule, probe->pending)
    count_gifts(search, &rules[*rule], 1);
  probe->touched = 8 * (uint64_t)probe->pending.count;
}

// FACT_ALWAYS if all hold.
static inline uint32_t first_lacking(const Search *search, const Inference *rule) {
  const uint32_t *links = search->task->relaxed.links.items;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++)
    if (!search->probe->reliances[links[i]].holds)
      return links[i];
  return FACT_ALWAYS;
}

// Drafts the state after the rule's move, and lists what changes. With `until_spoiled`, only that far.
static Harm rehearse(Search *search, const Inference *rule, bool until_spoiled) {
  Probe *probe = search->probe;
  const Task *task = search->task;
  const PackedMove *move = &task->moves.items[rule->move];
  nodes_reserve(&search->nodes, 1);
  Valuation before = valuation_of(search, nodes_state(&search->nodes, probe->node));
  Valuation after = valuation_of(search, nodes_draft(&search->nodes));
  task_apply(task, move, &before, nodes_draft(&search->nodes));
  Harm harm = HARMLESS;
  probe->changed.count = 0;
  probe->touched += 4 + move->all_updates.count;
  count_needs(search, rule, (uint32_t)-1);
  for (uint32_t i = 0; i < move->all_updates.count && !(until_spoiled && harm == SPOILS); i++) {
    const Update *update = &task->updates[move->all_updates.first + i];
    if (term_value(&before, update->target) == term_value(&after, update->target))
      continue;
    for (int32_t at = probe->first_watch[update->variable]; at != NO_INDEX;
         at = probe->watches.items[at].next) {
      uint32_t fact = probe->watches.items[at].fact;
      const Reliance *reliance = &probe->reliances[fact];
      probe->touched++;
      if ((until_spoiled && !reliance->holds) ||
          (term_value(&after, task->relaxed.facts.items[fact].term) != 0) == reliance->holds)
        continue;
      ARRAY_PUSH(probe->changed, fact << 1 | !reliance->holds);
      if (reliance->holds && reliance->needers && !task->relaxed.facts.items[fact].supply)
        harm = GREATER(harm, reliance->givers ? BORROWS : SPOILS);
    }
  }
  count_needs(search, rule, 1);
  return harm;
}

// False if the probe ends with that.
static bool take(Search *search, uint32_t position) {
  Probe *probe = search->probe;
  const Inference *rule = &search->task->relaxed.rules.items[probe->pending.items[position]];
  uint32_t move = (uint32_t)rule->move;
  int32_t times = rule->gain == NO_INDEX ? 1 : LESSER(search->sketch->times[move], MOST_REPEATS);
  bool goes_on = true;
  for (; times > 0 && goes_on && first_lacking(search, rule) == FACT_ALWAYS; times--) {
    rehearse(search, rule, false);
    EACH(change, probe->changed)
      probe->reliances[*change >> 1].holds = *change & 1;
    probe->node = node_reached(search, probe->node, move);
    Valuation now = valuation_of(search, nodes_state(&search->nodes, probe->node));
    goes_on = may_go_on(search, &now) && !test_holds(&search->task->want, &now);
    search->sketch->times[move] -= rule->gain != NO_INDEX && search->sketch->times[move] > 1;
    probe->touched += 16;
  }
  count_needs(search, rule, (uint32_t)-1);
  count_gifts(search, rule, (uint32_t)-1);
  ARRAY_REMOVE(probe->pending, position);
  return goes_on;
}

// NO_INDEX if the next is not ready. Quantities are listed before what supplies them, so with those it is
// the first that is.
static int32_t next_in_order(const Search *search) {
  const Relaxed *relaxed = &search->task->relaxed;
  for (uint32_t position = 0; position < search->probe->pending.count; position++) {
    uint32_t lacking = first_lacking(search, &relaxed->rules.items[search->probe->pending.items[position]]);
    if (lacking == FACT_ALWAYS)
      return (int32_t)position;
    if (!relaxed->has_supplies)
      break;
  }
  return NO_INDEX;
}

uint32_t probe_from(Search *search, uint32_t node) {
  Probe *probe = search->probe;
  const Inference *rules = search->task->relaxed.rules.items;
  probe->node = node;
  take_over_bill(search);
  bool goes_on = true;
  bool has_borrowed = false;
  while (goes_on) {
    uint32_t before = probe->pending.count;
    probe->touched += before;
    for (uint32_t position = 0; position < probe->pending.count && goes_on;) {
      const Inference *rule = &rules[probe->pending.items[position]];
      Harm harm = first_lacking(search, rule) == FACT_ALWAYS ? rehearse(search, rule, true) : SPOILS;
      has_borrowed |= harm == BORROWS;
      if (harm == SPOILS)
        position++;
      else
        goes_on = take(search, position);
    }
    if (probe->pending.count < before)
      continue;
    int32_t next = has_borrowed ? NO_INDEX : next_in_order(search);
    goes_on = next != NO_INDEX && take(search, (uint32_t)next);
  }
  search->work += probe->touched / 8;
  return probe->node;
}
