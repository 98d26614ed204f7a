// What actors ask of the planner beside plans, and plans for large problems.
#include "server/effects/effects.h"
#include "server/planner/planner.h"
#include "server/sim/aggregates.h"
#include "tests/support/problems.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

typedef struct Setting {
  World *world;
  Sim *sim;
  Domain *domain;
  Planner *planner;
  PlanRequest request;
  ARRAY(Step) plan;
  Reads reads;
} Setting;

static Setting setting_new(World *world, const char *actor, const char *goal, SearchMode search) {
  Setting setting = {world, sim_new(world, 1, 1), domain_new(world)};
  sim_populate(setting.sim);
  aggregates_refresh(setting.sim);
  setting.planner = planner_new(setting.domain);
  setting.request =
      (PlanRequest){&setting.sim->truth, state_find(setting.sim->state, actor), .search = search};
  EACH(candidate, world->goals)
    if (!strcmp(candidate->is.name, goal))
      setting.request.goal = candidate;
  return setting;
}

static Setting setting_of_text(Buffer *text, SearchMode search) {
  World *world = world_from_text(buffer_string(text));
  buffer_free(text);
  return setting_new(world, "agent", "solve", search);
}

static void setting_free(Setting *setting) {
  ARRAY_FREE(setting->plan);
  ARRAY_FREE(setting->reads);
  planner_free(setting->planner);
  domain_free(setting->domain);
  sim_free(setting->sim);
  world_free(setting->world);
}

static PlanResult make_plan(Setting *setting) {
  setting->plan.count = setting->reads.count = 0;
  PlanResult result = plan_begin(setting->planner, &setting->request, UINT64_MAX, &setting->reads);
  EACH(step, result.steps)
    ARRAY_PUSH(setting->plan, *step);
  return result;
}

static PlanCheck check_plan(Setting *setting) {
  setting->reads.count = 0;
  Steps steps = {setting->plan.items, setting->plan.count};
  return plan_check(setting->planner, &setting->request, steps, false, &setting->reads);
}

static const Field *field_of(const Setting *setting, const char *entity, const char *field) {
  const State *state = setting->sim->state;
  return kind_field(state_record(state, state_find(state, entity))->kind, field);
}

static void put(Setting *setting, const char *entity, const char *place) {
  const State *state = setting->sim->state;
  sim_set_builtin(setting->sim, state_find(state, entity), FIELD_AT, state_find(state, place));
}

static bool has_read(const Setting *setting, const char *entity, const char *field) {
  Topic wanted = field_topic(field_of(setting, entity, field), state_find(setting->sim->state, entity));
  EACH(topic, setting->reads)
    if (*topic == wanted)
      return true;
  return false;
}

static void carry_out(Setting *setting) {
  EACH(step, setting->plan) {
    Scope scope =
        scope_of(setting->sim, setting->request.actor, step->arguments, step->action->is.parameters.count);
    assert_true(conditions_hold(&scope, step->action->needs));
    effects_apply(setting->sim, &scope, step->action->expects);
    effects_apply(setting->sim, &scope, step->action->effects);
  }
  Scope scope = scope_of(setting->sim, setting->request.actor, NULL, 0);
  assert_true(conditions_hold(&scope, setting->request.goal->want));
}

static void a_check_finds_needless_and_broken_steps(void **unused) {
  (void)unused;
  Setting setting = setting_new(sample_world("tower"), "ada", "read_up", SEARCH_AUTO);
  make_plan(&setting);
  PlanCheck check = check_plan(&setting);
  assert_true(check.valid && !check.skip && !check.waits);
  assert_true(has_read(&setting, "red_card", "at") && has_read(&setting, "archive", "lock"));
  assert_false(has_read(&setting, "boris", "at"));
  put(&setting, "blue_card", "ada");
  check = check_plan(&setting);
  assert_true(check.valid);
  assert_int_equal(check.skip, 3);
  put(&setting, "red_card", "lobby");
  assert_false(check_plan(&setting).valid);
  setting_free(&setting);
}

static void a_goal_out_of_reach_waits_only_on_what_could_help(void **unused) {
  (void)unused;
  Setting setting = setting_new(sample_world("tower"), "ada", "read_up", SEARCH_AUTO);
  put(&setting, "red_card", "nowhere");
  assert_int_equal(make_plan(&setting).status, PLAN_IMPOSSIBLE);
  assert_true(has_read(&setting, "red_card", "at") && has_read(&setting, "archive", "lock"));
  assert_false(has_read(&setting, "lift", "doors") || has_read(&setting, "boris", "at"));
  setting_free(&setting);
}

static void nor_does_it_wait_on_the_elevator_of_a_tall_tower(void **unused) {
  (void)unused;
  Setting setting = setting_new(problem_tall_tower(2, 1), "ada", "read_up", SEARCH_AUTO);
  put(&setting, "card_1", "nowhere");
  assert_int_equal(make_plan(&setting).status, PLAN_IMPOSSIBLE);
  assert_true(has_read(&setting, "card_1", "at"));
  assert_false(has_read(&setting, "lift", "doors"));
  assert_false(has_read(&setting, "lift", "stop"));
  assert_false(has_read(&setting, "lift", "requests"));
  assert_false(has_read(&setting, "foyer_3", "button_lit"));
  assert_false(has_read(&setting, "staff_100", "at"));
  setting_free(&setting);
}

static void a_step_that_is_set_aside_is_not_used(void **unused) {
  (void)unused;
  Setting setting = setting_new(sample_world("tower"), "ada", "read_up", SEARCH_AUTO);
  make_plan(&setting);
  Step first = setting.plan.items[0];
  setting.request.set_aside = (Steps){&first, 1};
  assert_int_equal(make_plan(&setting).status, PLAN_IMPOSSIBLE);
  put(&setting, "blue_card", "boris");
  assert_int_equal(make_plan(&setting).cost, 16);
  carry_out(&setting);
  setting_free(&setting);
}

static void auto_gets_through_a_tall_tower_with_little_work(void **unused) {
  (void)unused;
  for (int locks = 1; locks <= 50; locks += 7) {
    Setting setting = setting_new(problem_tall_tower(locks, (uint64_t)locks), "ada", "read_up", SEARCH_AUTO);
    PlanResult result = make_plan(&setting);
    assert_int_equal(result.status, PLAN_FOUND);
    assert_in_range(result.work, 1, 250 * 1000);
    assert_in_range(result.cost, 1, 10 * locks + 16);
    assert_true(check_plan(&setting).valid);
    carry_out(&setting);
    setting_free(&setting);
  }
}

static int64_t cost_of_solving(Buffer *text, SearchMode search) {
  Setting setting = setting_of_text(text, search);
  PlanResult result = make_plan(&setting);
  assert_int_equal(result.status, PLAN_FOUND);
  carry_out(&setting);
  setting_free(&setting);
  return result.cost;
}

// Eight balls have more states than the blind search takes on.
static void two_hands_carry_two_balls_a_trip(void **unused) {
  (void)unused;
  Buffer text = {0};
  for (int balls = 2; balls <= 8; balls += 2)
    for (SearchMode search = SEARCH_OPTIMAL; search <= SEARCH_GREEDY; search++) {
      problem_hands(&text, balls);
      assert_int_equal(cost_of_solving(&text, search), 3 * balls - 1);
    }
}

static void greedy_plans_are_valid_and_not_far_from_the_cheapest(void **unused) {
  (void)unused;
  Buffer text = {0};
  for (uint64_t seed = 0; seed < 12; seed++) {
    int64_t costs[SEARCH_GREEDY + 1];
    for (SearchMode search = SEARCH_OPTIMAL; search <= SEARCH_GREEDY; search++) {
      if (seed % 2)
        problem_blocks(&text, 6, seed);
      else
        problem_parcels(&text, 4, 5, seed);
      costs[search] = cost_of_solving(&text, search);
    }
    assert_in_range(costs[SEARCH_GREEDY], costs[SEARCH_OPTIMAL], 2 * costs[SEARCH_OPTIMAL]);
  }
  problem_huts(&text, 50);
  assert_in_range(cost_of_solving(&text, SEARCH_AUTO), 400, 430);
}

static Planning *restore_bytes(const Setting *setting, const Buffer *saved) {
  msgpack_unpacked unpacked;
  Error error;
  bool is_readable = unpack(saved->data, saved->size, &unpacked, &error);
  Planning *search =
      is_readable ? planning_restore(setting->planner, &setting->request, &unpacked.data) : NULL;
  msgpack_unpacked_destroy(&unpacked);
  return search;
}

static void a_damaged_search_is_refused_or_runs_safely(void **unused) {
  (void)unused;
  Random random = {1};
  for (int parcels = 2; parcels <= 26; parcels += 24) {
    Buffer saved = {0};
    problem_parcels(&saved, parcels, 6, 1);
    Setting setting = setting_of_text(&saved, SEARCH_GREEDY);
    PlanResult result = plan_begin(setting.planner, &setting.request, 1, NULL);
    while (!result.expanded) // until it has been grounded
      result = plan_continue(setting.planner, &setting.request, result.planning, 1, NULL);
    planning_save(result.planning, &saved);
    planning_free(result.planning);
    int refused = 0;
    for (int round = 0; round < 400; round++) {
      char *byte = &saved.data[random_below(&random, (int32_t)saved.size)];
      char original = *byte;
      *byte = (char)(round % 2 ? random_below(&random, 256) : original + 1);
      Planning *search = restore_bytes(&setting, &saved);
      refused += !search;
      if (search)
        planning_free(plan_continue(setting.planner, &setting.request, search, 2000, NULL).planning);
      *byte = original;
    }
    assert_in_range(refused, 1, 399);
    assert_null(planning_restore(setting.planner, &setting.request, NULL));
    buffer_free(&saved);
    setting_free(&setting);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_check_finds_needless_and_broken_steps),
      cmocka_unit_test(a_goal_out_of_reach_waits_only_on_what_could_help),
      cmocka_unit_test(nor_does_it_wait_on_the_elevator_of_a_tall_tower),
      cmocka_unit_test(a_step_that_is_set_aside_is_not_used),
      cmocka_unit_test(auto_gets_through_a_tall_tower_with_little_work),
      cmocka_unit_test(two_hands_carry_two_balls_a_trip),
      cmocka_unit_test(greedy_plans_are_valid_and_not_far_from_the_cheapest),
      cmocka_unit_test(a_damaged_search_is_refused_or_runs_safely),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
