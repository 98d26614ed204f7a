#include "server/planner/search/lm_cut.h"
#include "server/planner/search/lookahead.h"
#include "server/planner/search/phases.h"
#include "server/planner/search/relaxed_plan.h"

// How long `auto` tries for the cheapest plan.
enum { AUTO_WORK = 80 * 1000 };

Search *search_new(void) {
  return NEW(Search);
}

void search_free(Search *search) {
  if (!search)
    return;
  task_free(search->own_task);
  ARRAY_FREE(search->symbols);
  ARRAY_FREE(search->values);
  ARRAY_FREE(search->start);
  ARRAY_FREE(search->barred);
  ARRAY_FREE(search->is_barred);
  ARRAY_FREE(search->settled);
  ARRAY_FREE(search->open);
  ARRAY_FREE(search->applicable);
  ARRAY_FREE(search->plan);
  nodes_free(&search->nodes);
  free(search->blind);
  lm_cut_free(search->lm_cut);
  greedy_free(search->greedy);
  lookahead_free(search->lookahead);
  relaxed_plan_free(search->relaxed_plan);
  free(search);
}

void search_pose(Search *search) {
  const Task *task = search->task;
  ARRAY_RESERVE(search->start, task->width);
  for (uint32_t word = 0; word < task->width; word++)
    search->start.items[word] = 0;
  EACH(input, task->inputs)
    slot_store(input->slot, search->start.items, search->values.items[input->variable]);
  Valuation start = valuation_of(search, search->start.items);
  search->set_aside = search->barred.count;
  EACH(move, task->guarded)
    if (!term_value(&start, task->moves.items[*move].guard))
      ARRAY_PUSH(search->barred, *move);
  search_rewind(search);
}

void search_rewind(Search *search) {
  search->phase = search->mode == SEARCH_SHALLOW  ? PHASE_SHALLOW
                  : search->mode == SEARCH_GREEDY ? PHASE_GREEDY
                  : search->task->tiny            ? PHASE_BLIND
                                                  : PHASE_ASTAR;
  search->has_begun = search->optimal = false;
  search->work = search->operations = search->expanded = 0;
  search->plan.count = search->nodes.all.count = 0;
  search->cost = 0;
}

void plant_root(Search *search) {
  Nodes *nodes = &search->nodes;
  nodes_reset(nodes, search->task->width);
  nodes_reserve(nodes, 1);
  memcpy(nodes_draft(nodes), search->start.items, nodes->width * sizeof(uint64_t));
  nodes->all.items[nodes_intern(nodes)].cost = 0;
  search->open.count = 0;
}

Valuation open_node(Search *search, uint32_t node) {
  const Task *task = search->task;
  Valuation valuation = valuation_of(search, nodes_state(&search->nodes, node));
  uint32_t *applicable = search->applicable.items;
  uint32_t count = 0;
  uint32_t tried = 0;
  EACH(gate, task->gates) {
    if (!bits_hold(&gate->bits, valuation.state))
      continue;
    tried += gate->moves.count;
    for (uint32_t i = gate->moves.first; i < gate->moves.first + gate->moves.count; i++) {
      applicable[count] = task->gated[i];
      count += move_applies(search, task->gated[i], &valuation);
    }
  }
  search->applicable.count = count;
  search->work += 1 + task->gates.count / 32 + tried / 8;
  nodes_reserve(&search->nodes, count);
  return valuation_of(search, nodes_state(&search->nodes, node));
}

uint32_t node_reached(Search *search, uint32_t parent, uint32_t move) {
  Valuation before = valuation_of(search, nodes_state(&search->nodes, parent));
  int64_t cost = search->nodes.all.items[parent].cost + move_cost(search, move, &before);
  uint32_t index = nodes_intern(&search->nodes);
  SearchNode *node = &search->nodes.all.items[index];
  if (cost < node->cost) {
    node->cost = cost;
    node->parent = parent;
    node->move = move;
  }
  return index;
}

void trace_plan(Search *search, uint32_t last) {
  const SearchNode *nodes = search->nodes.all.items;
  uint32_t length = 0;
  for (uint32_t node = last; node != ROOT_NODE; node = nodes[node].parent)
    length++;
  ARRAY_RESERVE(search->plan, length);
  search->plan.count = length;
  search->cost = 0;
  for (uint32_t node = last; node != ROOT_NODE; node = nodes[node].parent) {
    Valuation before = valuation_of(search, nodes_state(&search->nodes, nodes[node].parent));
    search->plan.items[--length] = nodes[node].move;
    search->cost += move_cost(search, nodes[node].move, &before);
  }
}

uint32_t facts_that_hold(Search *search, const Valuation *valuation, uint32_t *facts) {
  const Task *task = search->task;
  uint32_t count = search->settled.count;
  memcpy(facts, search->settled.items, count * sizeof *facts);
  EACH(test, task->bit_facts) {
    facts[count] = test->fact;
    count += bits_hold(&test->bits, valuation->state);
  }
  EACH(fact, task->term_facts) {
    facts[count] = *fact;
    count += term_value(valuation, task->relaxed.facts.items[*fact].term) != 0;
  }
  search->work += task->bit_facts.count / 32 + task->term_facts.count / 16;
  return count;
}

// What all phases but the blind one need.
static void begin_phase(Search *search) {
  const Task *task = search->task;
  Valuation start = valuation_of(search, search->start.items);
  search->is_barred.count = search->settled.count = 0;
  ARRAY_RESIZE(search->is_barred, task->moves.count);
  ARRAY_RESERVE(search->applicable, task->moves.count + 1);
  EACH(move, search->barred)
    search->is_barred.items[*move] = true;
  EACH(fact, task->settled_facts)
    if (term_value(&start, task->relaxed.facts.items[*fact].term))
      ARRAY_PUSH(search->settled, *fact);
  plant_root(search);
  search->phase_end = search->mode == SEARCH_AUTO && search->phase == PHASE_ASTAR
                          ? search->work + LESSER(AUTO_WORK, search->limit / 2)
                          : UINT64_MAX;
}

void search_reserve(Search *search) {
  ARRAY_RESERVE(search->plan, FEW_NODES);
  if (search->phase == PHASE_BLIND) {
    blind_reserve(search);
    return;
  }
  begin_phase(search);
  nodes_reserve(&search->nodes, FEW_NODES);
  ARRAY_RESIZE(search->open, FEW_NODES);
  memset(search->nodes.all.items, 0, FEW_NODES * sizeof(SearchNode));
  if (search->phase == PHASE_ASTAR)
    lm_cut_begin(search);
}

static PlanStatus run_phase(Search *search, uint64_t pause) {
  if (search->phase == PHASE_BLIND)
    return search_blindly(search);
  if (!search->has_begun)
    begin_phase(search);
  search->pause = LESSER(pause, search->phase_end);
  if (search->phase == PHASE_ASTAR)
    return search_astar(search);
  return search->phase == PHASE_GREEDY ? search_greedily(search) : search_shallowly(search);
}

PlanStatus search_run(Search *search, uint64_t pause) {
  for (;;) {
    PlanStatus status = run_phase(search, LESSER(pause, search->limit));
    work_so_far(search);
    if (status != PLAN_UNFINISHED)
      return status;
    if (search->work >= search->limit || search->nodes.all.count >= MAX_NODES)
      return PLAN_TOO_HARD;
    if (search->phase != PHASE_BLIND && search->work < search->phase_end)
      return PLAN_UNFINISHED;
    search->phase++;
    search->has_begun = false;
  }
}
