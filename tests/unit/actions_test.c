// Who is told of a step, and how much.
#include "server/actions/actions.h"

#include "tests/support/test.h"
#include "tests/support/worlds.h"

static const char MANOR[] =
    "world: {player: {kind: person, at: hall}}\n"
    "kinds:\n"
    "  room: {fields: {lit: {type: bool, start: true}}}\n"
    "  thing: {}\n"
    "  person:\n"
    "    fields:\n"
    "      code: {type: int, start: 4711, seen_by: host}\n"
    "      memories: {pin: {type: int, start: 1234}}\n"
    "entities:\n"
    "  hall: {kind: room}\n"
    "  attic: {kind: room}\n"
    "  vase: {kind: thing, at: hall}\n"
    "  trunk: {kind: thing, at: attic}\n"
    "  will: {kind: thing, at: hall, hidden: true}\n"
    "  ned: {kind: person, at: hall}\n"
    "  ghost: {kind: person, at: hall, hidden: true}\n"
    "actions:\n"
    "  covet: {by: person, with: {thing: thing}, tell: $self covets $thing.}\n"
    "  sigh: {by: person, with: {thing: thing}, tell: $self sighs.}\n"
    "  reveal: {by: person, with: {thing: thing}, effects: thing.hidden = false, tell: $self finds $thing.}\n"
    "  walk: {by: person, with: {to: room}, effects: self.at = to, tell: $self walks., tell_self: You "
    "walk.}\n"
    "  vault: {by: person, with: {thing: thing}, takes: host}\n"
    "  read: {by: person, needs: not self.at.lit}\n"
    "  dial: {by: person, needs: code = 1}\n"
    "  recall: {by: person, needs: memories.pin = 1}\n"
    "  inherit: {by: person, needs: will.at = self}\n"
    "  unpack: {by: person, needs: trunk.at = self}\n";

typedef struct Scene {
  World *world;
  Session *session;
  Buffer audience;
} Scene;

static int set_up(void **state) {
  Scene *scene = NEW(Scene);
  scene->world = world_from_text(MANOR);
  scene->session = session_new(scene->world, 1, 1);
  session_command(scene->session, "ann", "join");
  session_command(scene->session, "bob", "join");
  session_command(scene->session, "host", "set bob.at = attic");
  *state = scene;
  return 0;
}

static int tear_down(void **state) {
  Scene *scene = *state;
  session_free(scene->session);
  world_free(scene->world);
  buffer_free(&scene->audience);
  free(scene);
  return 0;
}

static Step step_named(const Sim *sim, const char *action, const char *argument) {
  return (Step){names_get(&sim->world->actions_by_name, action),
                {argument ? state_find(sim->state, argument) : 0}};
}

// Has the actor take a step, and lists who gets each event of that type. The host gets them all.
static const char *audience(Scene *scene, const char *actor, const char *action, const char *argument,
                            EventType type) {
  Sim *sim = scene->session->sim;
  Step step = step_named(sim, action, argument);
  session_run(scene->session, 1);
  actions_begin(sim, state_find(sim->state, actor), &step, (Steps){0});
  if (type == EVENT_DONE || type == EVENT_TELL)
    session_run(scene->session, 1);
  buffer_truncate(&scene->audience, 0);
  EACH(event, sim->events.all) {
    if (event->type != type)
      continue;
    buffer_add(&scene->audience, scene->audience.size ? "; host" : "host");
    buffer_add(&scene->audience, event->for_spectators ? " spectators" : "");
    EACH(player, event->listeners)
      buffer_format(&scene->audience, " %s", state_record(sim->state, *player)->name);
  }
  return buffer_string(&scene->audience);
}

static void a_step_reaches_those_who_perceive_all_that_it_names(void **state) {
  Scene *scene = *state;
  for (EventType type = EVENT_START; type <= EVENT_DONE; type++) {
    assert_string_equal(audience(scene, "ned", "covet", "vase", type), "host spectators ann");
    assert_string_equal(audience(scene, "ned", "covet", "trunk", type), "host spectators");
    assert_string_equal(audience(scene, "ned", "covet", "will", type), "host");
    assert_string_equal(audience(scene, "ghost", "covet", "vase", type), "host");
  }
}

static void a_tell_reaches_both_ends_of_a_walk(void **state) {
  Scene *scene = *state;
  assert_string_equal(audience(scene, "ned", "walk", "attic", EVENT_TELL), "host spectators ann bob");
  assert_string_equal(audience(scene, "ann", "walk", "attic", EVENT_TELL), "host ann; host spectators bob");
}

static void a_tell_names_nothing_that_stays_hidden(void **state) {
  Scene *scene = *state;
  assert_string_equal(audience(scene, "ned", "covet", "will", EVENT_TELL), "host");
  assert_string_equal(audience(scene, "ghost", "sigh", "vase", EVENT_TELL), "host");
  assert_string_equal(audience(scene, "ned", "sigh", "will", EVENT_TELL), "host spectators ann");
  assert_string_equal(audience(scene, "ned", "reveal", "will", EVENT_TELL), "host spectators ann");
}

static void a_failure_reaches_those_who_may_read_its_need(void **state) {
  Scene *scene = *state;
  assert_string_equal(audience(scene, "ned", "read", NULL, EVENT_FAIL), "host spectators ann");
  assert_string_equal(audience(scene, "ned", "unpack", NULL, EVENT_FAIL), "host spectators");
  assert_string_equal(audience(scene, "ned", "recall", NULL, EVENT_FAIL), "host");
  assert_string_equal(audience(scene, "ann", "recall", NULL, EVENT_FAIL), "host ann");
  assert_string_equal(audience(scene, "ann", "dial", NULL, EVENT_FAIL), "host");
  assert_string_equal(audience(scene, "ann", "inherit", NULL, EVENT_FAIL), "host");
}

static const char *refusal(const Scene *scene, const char *action) {
  Sim *sim = scene->session->sim;
  Step step = step_named(sim, action, NULL);
  return actions_refusal(sim, state_find(sim->state, "ann"), &step, &sim->events.arena)[0];
}

static void a_refusal_quotes_only_a_need_without_secrets(void **state) {
  assert_string_equal(refusal(*state, "read"), "You cannot do that now: it needs not self.at.lit.");
  assert_string_equal(refusal(*state, "dial"), "You cannot do that now.");
  assert_string_equal(refusal(*state, "inherit"), "You cannot do that now.");
  assert_string_equal(refusal(*state, "unpack"), "You cannot do that now.");
}

static void a_late_host_is_told_of_the_steps_that_wait_for_it(void **state) {
  Scene *scene = *state;
  Sim *sim = scene->session->sim;
  audience(scene, "ghost", "vault", "vase", EVENT_START);
  Tick first = sim->tick;
  audience(scene, "ann", "vault", "vase", EVENT_START);
  audience(scene, "ned", "vault", "trunk", EVENT_START);
  session_command(scene->session, "host", "done 2");
  Events events = {0};
  actions_list_host_steps(sim, -1, &events);
  actions_list_host_steps(sim, first, &events);
  assert_int_equal(events.all.count, 3);
  for (uint32_t i = 0; i < events.all.count; i++)
    assert_int_equal(event_detail(&events.all.items[i], "id")->number, i ? 3 : 1);
  assert_int_equal(event_detail(&events.all.items[1], "with")->items->number,
                   state_find(sim->state, "trunk"));
  events_free(&events);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(a_step_reaches_those_who_perceive_all_that_it_names, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_tell_reaches_both_ends_of_a_walk, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_tell_names_nothing_that_stays_hidden, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_failure_reaches_those_who_may_read_its_need, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_refusal_quotes_only_a_need_without_secrets, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_late_host_is_told_of_the_steps_that_wait_for_it, set_up, tear_down),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
