#include "server/record/read/difference.h"

#include "tests/support/test.h"

static void two_engines_may_explain_the_same_events_differently(void **unused) {
  (void)unused;
  Schema *schema = schema_new();
  State *state = state_new(schema);
  Events old = {0};
  Events new = {0};
  EVENTS_ADD(&old, EVENT_STUCK, NONE, STRING_DETAIL("goal", "dine"), STRING_DETAIL("reason", "in old words"));
  EVENTS_ADD(&new, EVENT_REPLAN, NONE, STRING_DETAIL("goal", "dine"));
  EVENTS_ADD(&new, EVENT_STUCK, NONE, STRING_DETAIL("goal", "dine"), STRING_DETAIL("reason", "in new words"));
  EVENTS_ADD(&new, EVENT_REPLAN, NONE, STRING_DETAIL("goal", "rest"));
  Frame recorded = {0, state, &old};
  Frame simulated = {0, state, &new};
  Difference difference = {0};
  assert_true(events_differ(&recorded, &simulated, false, &difference));
  assert_false(events_differ(&recorded, &simulated, true, &difference));
  EVENTS_ADD(&new, EVENT_STUCK, NONE, STRING_DETAIL("goal", "rest"));
  assert_true(events_differ(&recorded, &simulated, true, &difference));
  assert_string_equal(difference.field.data, "event 2");
  difference_free(&difference);
  events_free(&old);
  events_free(&new);
  state_free(state);
  schema_free(schema);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(two_engines_may_explain_the_same_events_differently)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
