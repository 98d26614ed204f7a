// The planner against exhaustive search through the simulation's own conditions and effects.
#include <stdio.h>

#include "server/effects/effects.h"
#include "server/planner/ground/world_query.h"
#include "server/sim/aggregates.h"
#include "server/sim/bindings.h"
#include "tests/support/puzzles.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

enum { MOST_STATES = 120, NO_PLAN = -1, UNDECIDED = -2 };

typedef ARRAY(Step) StepArray;

typedef struct Visit {
  uint64_t hash;
  int64_t cost;
  uint32_t parent;
  Step step;
  bool is_goal;
  bool is_closed;
} Visit;

typedef struct Puzzle {
  uint64_t seed;
  Buffer text;
  World *world;
  const Goal *goal;
  Entity agent;
  ARRAY(Visit) visits;
} Puzzle;

static uint64_t seed_count(uint64_t usual) {
  return getenv("TROUPE_SOAK") ? usual * 100 : usual;
}

static void require(const Puzzle *puzzle, bool holds, const char *what) {
  if (!holds)
    fprintf(stderr, "# seed %lu: %s\n%s", puzzle->seed, what, buffer_string(&puzzle->text));
  assert_true(holds);
}

static Sim *first_state(const World *world) {
  Sim *sim = sim_new(world, 1, 1);
  sim_populate(sim);
  aggregates_refresh(sim);
  return sim;
}

static Puzzle puzzle_new(uint64_t seed, SearchMode search, bool expects) {
  Puzzle puzzle = {.seed = seed};
  puzzle_write(&puzzle.text, seed, search, expects);
  puzzle.world = world_from_text(buffer_string(&puzzle.text));
  puzzle.goal = puzzle.world->goals.items;
  Sim *sim = first_state(puzzle.world);
  puzzle.agent = state_find(sim->state, "agent");
  sim_free(sim);
  return puzzle;
}

static void puzzle_free(Puzzle *puzzle) {
  world_free(puzzle->world);
  buffer_free(&puzzle->text);
  ARRAY_FREE(puzzle->visits);
}

static bool goal_says(const Puzzle *puzzle, const Sim *sim, Conditions conditions) {
  Scope scope = scope_of(sim, puzzle->agent, NULL, 0);
  return conditions_hold(&scope, conditions);
}

// `last` is NULL before any step.
static bool is_met(const Puzzle *puzzle, const Sim *sim, const Step *last) {
  if (puzzle->goal->form == GOAL_DO)
    return last && last->action == puzzle->goal->action;
  return goal_says(puzzle, sim, puzzle->goal->want);
}

// Gives its cost, or NO_PLAN if it cannot be taken.
static int64_t take(const Puzzle *puzzle, Sim *sim, const Step *step) {
  const Action *action = step->action;
  Scope scope = scope_of(sim, puzzle->agent, step->arguments, action->is.parameters.count);
  for (uint32_t i = 0; i < action->is.parameters.count; i++)
    if (!parameter_allows(sim, &action->is.parameters.items[i], step->arguments[i]))
      return NO_PLAN;
  if (!conditions_hold(&scope, action->needs))
    return NO_PLAN;
  int64_t cost = evaluate(&scope, action->cost);
  effects_apply(sim, &scope, action->expects);
  effects_apply(sim, &scope, action->effects);
  return cost;
}

static void retrace(const Puzzle *puzzle, Sim *sim, uint32_t visit) {
  if (!visit)
    return;
  retrace(puzzle, sim, puzzle->visits.items[visit].parent);
  take(puzzle, sim, &puzzle->visits.items[visit].step);
}

static Sim *state_of(const Puzzle *puzzle, uint32_t visit) {
  Sim *sim = first_state(puzzle->world);
  retrace(puzzle, sim, visit);
  state_settle(sim->state);
  return sim;
}

static Sim *undo(const Puzzle *puzzle, Sim *sim, uint32_t visit) {
  EACH(change, sim->state->changes)
    if (change->type != CHANGE_SET) {
      sim_free(sim);
      return state_of(puzzle, visit);
    }
  for (uint32_t i = sim->state->changes.count; i--;) {
    Change change = sim->state->changes.items[i];
    state_set(sim->state, change.entity, sim->world->schema->fields.items[change.field], change.key,
              change.before);
  }
  aggregates_refresh(sim);
  state_settle(sim->state);
  return sim;
}

typedef struct Lister {
  const Action *action;
  StepArray steps;
} Lister;

static bool list_step(Scope *scope, void *context) {
  Lister *lister = context;
  Step step = {lister->action};
  memcpy(step.arguments, scope->variables + 1, lister->action->is.parameters.count * sizeof(Value));
  if (conditions_hold(scope, lister->action->needs))
    ARRAY_PUSH(lister->steps, step);
  return true;
}

static void note_visit(Puzzle *puzzle, Visit visit) {
  EACH(known, puzzle->visits)
    if (known->hash == visit.hash && known->is_goal == visit.is_goal) {
      if (visit.cost < known->cost)
        *known = visit;
      return;
    }
  ARRAY_PUSH(puzzle->visits, visit);
}

static void visit_successors(Puzzle *puzzle, uint32_t visit) {
  Sim *sim = state_of(puzzle, visit);
  Lister lister = {0};
  if (!visit || goal_says(puzzle, sim, puzzle->goal->during))
    EACH(action, puzzle->world->actions) {
      Scope scope = scope_of(sim, puzzle->agent, NULL, 0);
      lister.action = action;
      bindings_each(&scope, action->is.parameters, 0, list_step, &lister);
    }
  EACH(step, lister.steps) {
    int64_t cost = puzzle->visits.items[visit].cost + take(puzzle, sim, step);
    note_visit(puzzle, (Visit){sim->state->hash, cost, visit, *step, is_met(puzzle, sim, step)});
    sim = undo(puzzle, sim, visit);
  }
  ARRAY_FREE(lister.steps);
  sim_free(sim);
}

static int64_t cheapest_by_exhaustion(Puzzle *puzzle) {
  Sim *sim = first_state(puzzle->world);
  ARRAY_PUSH(puzzle->visits, (Visit){sim->state->hash, .is_goal = is_met(puzzle, sim, NULL)});
  sim_free(sim);
  for (int round = 0; round < MOST_STATES; round++) {
    Visit *next = NULL;
    EACH(visit, puzzle->visits)
      if (!visit->is_closed && (!next || visit->cost < next->cost))
        next = visit;
    if (!next || next->is_goal)
      return next ? next->cost : NO_PLAN;
    next->is_closed = true;
    visit_successors(puzzle, (uint32_t)(next - puzzle->visits.items));
  }
  return UNDECIDED;
}

// Puzzles spawn one kind, which is only ever the first parameter.
static void name_the_spawned(Entity last_of_world, Step *step) {
  if (step->arguments[0] < 0)
    step->arguments[0] = last_of_world + 1 + (-1 - step->arguments[0]) % MOST_UNBORN;
}

// Takes the steps, checking the rest of the plan before each as an actor does.
static void carry_out(const Puzzle *puzzle, Planner *planner, PlanRequest request, PlanResult result) {
  uint32_t count = result.steps.count + result.foreseen;
  Step *steps = NEW_ARRAY(Step, count + 1);
  for (uint32_t i = 0; i < count; i++)
    steps[i] = result.steps.items[i];
  Sim *sim = first_state(puzzle->world);
  request.view = &sim->truth;
  Entity last_of_world = sim->state->last_id;
  int64_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    require(puzzle, !i || goal_says(puzzle, sim, puzzle->goal->during), "a step breaks `while`");
    Steps rest = {steps + i, result.steps.count - i};
    require(puzzle, i >= result.steps.count || plan_check(planner, &request, rest, false, NULL).valid,
            "the check refuses a good plan");
    name_the_spawned(last_of_world, &steps[i]);
    int64_t cost = take(puzzle, sim, &steps[i]);
    require(puzzle, cost != NO_PLAN, "a step cannot be taken");
    total += cost;
  }
  require(puzzle, total == result.cost, "the cost is not as reported");
  if (request.search != SEARCH_SHALLOW)
    require(puzzle, is_met(puzzle, sim, count ? &steps[count - 1] : NULL), "the plan misses the goal");
  sim_free(sim);
  free(steps);
}

static void every_search_agrees_with_exhaustion(void **unused) {
  (void)unused;
  uint32_t long_plans = 0;
  uint32_t impossible = 0;
  for (uint64_t seed = 0; seed < seed_count(450); seed++) {
    Puzzle puzzle = puzzle_new(seed, SEARCH_AUTO, true);
    int64_t cheapest = cheapest_by_exhaustion(&puzzle);
    Sim *sim = first_state(puzzle.world);
    Domain *domain = domain_new(puzzle.world);
    Planner *planner = planner_new(domain);
    // The second time round, every kind counts as large, so that the explorer chooses what is grounded.
    for (uint32_t trial = 0; trial < 2 * (SEARCH_SHALLOW + 1); trial++) {
      SearchMode search = (SearchMode)(trial % (SEARCH_SHALLOW + 1));
      if (trial > SEARCH_SHALLOW)
        domain->small_kind = 1;
      PlanRequest request = {&sim->truth, puzzle.agent, puzzle.goal, NULL, search};
      PlanResult result = plan_begin(planner, &request, UINT64_MAX, NULL);
      bool found = result.status == PLAN_FOUND;
      if (search != SEARCH_SHALLOW && cheapest != UNDECIDED)
        require(&puzzle, cheapest == NO_PLAN ? result.status == PLAN_IMPOSSIBLE : found,
                "wrong about there being a plan");
      if (found && cheapest != UNDECIDED && (search == SEARCH_OPTIMAL || result.optimal))
        require(&puzzle, result.optimal && result.cost == cheapest, "not the cheapest");
      long_plans += search == SEARCH_OPTIMAL && result.steps.count >= 3;
      impossible += search == SEARCH_OPTIMAL && !found;
      if (found)
        carry_out(&puzzle, planner, request, result);
      else
        require(&puzzle, result.reason && *result.reason, "no reason");
    }
    planner_free(planner);
    domain_free(domain);
    sim_free(sim);
    puzzle_free(&puzzle);
  }
  assert_in_range(long_plans, 15, UINT32_MAX);
  assert_in_range(impossible, 20, UINT32_MAX);
}

static bool never_sees(const View *view, Entity viewer, Entity target, Reads *reads) {
  (void)view, (void)viewer, (void)target, (void)reads;
  return false;
}

static void an_empty_plan_whose_goal_is_false_is_no_plan(void **unused) {
  (void)unused;
  World *world = world_from_text("kinds: {room: {}, npc: {}}\n"
                                 "entities: {hall: {kind: room}, ann: {kind: npc, at: hall}}\n"
                                 "actions: {walk: {by: npc, with: {to: room}, effects: self.at = to}}\n"
                                 "goals: {look: {for: npc, want: 'sees(self, hall)'}}\n");
  Sim *sim = first_state(world);
  View blind = sim->truth;
  blind.sees = never_sees;
  Domain *domain = domain_new(world);
  Planner *planner = planner_new(domain);
  PlanRequest request = {&sim->truth, state_find(sim->state, "ann"), world->goals.items};
  assert_int_equal(plan_begin(planner, &request, UINT64_MAX, NULL).status, PLAN_FOUND);
  request.view = &blind;
  assert_int_equal(plan_begin(planner, &request, UINT64_MAX, NULL).status, PLAN_IMPOSSIBLE);
  assert_false(plan_check(planner, &request, (Steps){0}, false, NULL).valid);
  planner_free(planner);
  domain_free(domain);
  sim_free(sim);
  world_free(world);
}

static bool same_result(PlanResult a, PlanResult b) {
  bool same =
      a.status == b.status && a.cost == b.cost && a.expanded == b.expanded && a.steps.count == b.steps.count;
  for (uint32_t i = 0; same && i < a.steps.count; i++)
    same = steps_equal(&a.steps.items[i], &b.steps.items[i]);
  return same;
}

// One planner sees many states of a world, and so has tasks at hand; a new one has none.
static void kept_tasks_change_nothing(void **unused) {
  (void)unused;
  for (uint64_t seed = 0; seed < seed_count(100); seed++) {
    Puzzle puzzle = puzzle_new(seed, SEARCH_AUTO, true);
    cheapest_by_exhaustion(&puzzle);
    Domain *domain = domain_new(puzzle.world);
    Planner *veteran = planner_new(domain);
    for (uint32_t visit = 0; visit < puzzle.visits.count; visit += 1 + visit / 4) {
      Sim *sim = state_of(&puzzle, visit);
      Planner *novice = planner_new(domain);
      PlanRequest request = {&sim->truth, puzzle.agent, puzzle.goal, NULL, (SearchMode)(visit % 4)};
      PlanResult expected = plan_begin(novice, &request, UINT64_MAX, NULL);
      PlanResult actual = plan_begin(veteran, &request, UINT64_MAX, NULL);
      require(&puzzle, same_result(expected, actual) && expected.work == actual.work, "a kept task shows");
      planner_free(novice);
      sim_free(sim);
    }
    planner_free(veteran);
    domain_free(domain);
    puzzle_free(&puzzle);
  }
}

static Planning *saved_and_restored(Planner *planner, const PlanRequest *request, Planning *search) {
  Buffer saved = {0};
  planning_save(search, &saved);
  planning_free(search);
  msgpack_unpacked unpacked;
  Error error;
  assert_true(unpack(saved.data, saved.size, &unpacked, &error));
  search = planning_restore(planner, request, &unpacked.data);
  msgpack_unpacked_destroy(&unpacked);
  buffer_free(&saved);
  return search;
}

static void pausing_and_restoring_change_nothing(void **unused) {
  (void)unused;
  uint32_t pauses = 0;
  for (uint64_t seed = 0; seed < seed_count(400); seed++) {
    Puzzle puzzle = puzzle_new(seed, SEARCH_AUTO, true);
    Sim *sim = first_state(puzzle.world);
    Domain *domain = domain_new(puzzle.world);
    if (seed % 2)
      domain->small_kind = 1;
    Planner *steady = planner_new(domain);
    Planner *halting = planner_new(domain);
    PlanRequest request = {&sim->truth, puzzle.agent, puzzle.goal, NULL, (SearchMode)(seed % 3)};
    PlanResult expected = plan_begin(steady, &request, UINT64_MAX, NULL);
    PlanResult actual = plan_begin(halting, &request, 1, NULL);
    for (uint64_t allowance = 1; actual.status == PLAN_UNFINISHED; allowance *= 2, pauses++) {
      Planning *search = saved_and_restored(halting, &request, actual.planning);
      require(&puzzle, search, "a search cannot be restored");
      actual = plan_continue(halting, &request, search, allowance, NULL);
    }
    require(&puzzle, same_result(expected, actual), "pausing shows");
    planner_free(steady);
    planner_free(halting);
    domain_free(domain);
    sim_free(sim);
    puzzle_free(&puzzle);
  }
  assert_in_range(pauses, 100, UINT32_MAX);
}

static bool has_event(Frame frame, EventType type) {
  EACH(event, frame.events->all)
    if (event->type == type)
      return true;
  return false;
}

static void actors_meet_their_goals_without_a_failure(void **unused) {
  (void)unused;
  uint32_t met = 0;
  for (uint64_t seed = 0; seed < seed_count(500); seed++) {
    Puzzle puzzle = puzzle_new(seed, (SearchMode)(seed % 4), false);
    Sim *sim = first_state(puzzle.world);
    Domain *domain = domain_new(puzzle.world);
    Planner *planner = planner_new(domain);
    PlanRequest request = {&sim->truth, puzzle.agent, puzzle.goal, NULL, puzzle.goal->search};
    PlanResult result = plan_begin(planner, &request, UINT64_MAX, NULL);
    // A goal does not begin unless its `while` holds.
    if (result.steps.count && goal_says(&puzzle, sim, puzzle.goal->during)) {
      Session *session = session_new(puzzle.world, 1, 1);
      bool is_done = false;
      for (Tick tick = 0; tick < 60 && !is_done; tick++) {
        Frame frame = session_tick(session, NULL, 0);
        require(&puzzle, !has_event(frame, EVENT_FAIL), "a step fails");
        is_done = has_event(frame, EVENT_MET);
      }
      require(&puzzle, is_done || request.search == SEARCH_SHALLOW, "the goal is not met");
      met += is_done;
      session_free(session);
    }
    planner_free(planner);
    domain_free(domain);
    sim_free(sim);
    puzzle_free(&puzzle);
  }
  assert_in_range(met, 50, UINT32_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_search_agrees_with_exhaustion),
      cmocka_unit_test(kept_tasks_change_nothing),
      cmocka_unit_test(an_empty_plan_whose_goal_is_false_is_no_plan),
      cmocka_unit_test(pausing_and_restoring_change_nothing),
      cmocka_unit_test(actors_meet_their_goals_without_a_failure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
