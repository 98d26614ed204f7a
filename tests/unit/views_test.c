// Views under random writes of every sort: entities leave, change and come back, are made and removed within
// a tick, reuse slots, hide and show themselves; and clients join at any tick.
#include "tests/support/test.h"

#include <stdio.h>

#include "proto/wire/schemas.h"
#include "server/net/views/sight.h"
#include "tests/support/churn.h"
#include "tests/support/true_view.h"

typedef struct Onlooker {
  SharedViewType crowd;
  const char *player;
  uint32_t language;
  Sight sight;
  Schema *schema;
  Mirror mirror;
} Onlooker;

static void apply(Onlooker *onlooker, const Buffer *patch) {
  if (!patch->size)
    return;
  msgpack_unpacked value;
  assert_true(unpack(patch->data, patch->size, &value, &(Error){0}));
  assert_true(mirror_apply(&onlooker->mirror, &value.data, &(Error){0}));
  msgpack_unpacked_destroy(&value);
}

static void forget(Onlooker *onlooker) {
  mirror_free(&onlooker->mirror);
  schema_free(onlooker->schema);
  sight_free(&onlooker->sight);
}

static void join(Onlooker *onlooker, Scene *scene, Buffer *own) {
  forget(onlooker);
  const Buffer *schema = scene_schema(scene, onlooker->crowd, onlooker->language);
  msgpack_unpacked value;
  assert_true(unpack(schema->data, schema->size, &value, &(Error){0}));
  onlooker->schema = unpack_schema(&value.data, &(Error){0});
  msgpack_unpacked_destroy(&value);
  onlooker->mirror.state = state_new(onlooker->schema);
  if (onlooker->player)
    sight_snapshot(&onlooker->sight, scene, onlooker->player, onlooker->language, own);
  if (!onlooker->player || onlooker->sight.uses_shared_map)
    apply(onlooker, scene_snapshot(scene, onlooker->crowd, onlooker->language));
}

static void follow(Onlooker *onlooker, Scene *scene, Buffer *own) {
  state_settle(onlooker->mirror.state);
  if (!onlooker->player || onlooker->sight.uses_shared_map)
    apply(onlooker, scene_delta(scene, onlooker->crowd, onlooker->language));
  if (onlooker->player)
    sight_delta(&onlooker->sight, scene, onlooker->language, own);
}

static void check(Onlooker *onlooker, Scene *scene, bool rejoins, const char *place) {
  Buffer own = {0};
  if (rejoins || (onlooker->player && !sight_can_follow(&onlooker->sight, scene->state, onlooker->player)))
    join(onlooker, scene, &own);
  else
    follow(onlooker, scene, &own);
  apply(onlooker, &own);
  buffer_free(&own);
  SeenBy reach = shared_view_lens(onlooker->crowd, 0).reach;
  if (mirrored_view(&onlooker->mirror) !=
      true_view(scene->state, reach, onlooker->player, onlooker->language))
    fail_msg("%s: the mirror of %s (crowd %d) is wrong", place, onlooker->player, onlooker->crowd);
}

static void every_mirror_equals_its_view_at_every_tick(void **unused) {
  Schema *schema = churn_schema();
  uint64_t seeds = getenv("TROUPE_SOAK") ? 2000 : 20;
  for (uint64_t seed = 1; seed <= seeds; seed++) {
    Random random = {seed};
    State *state = churn_state(schema);
    Scene scene = {0};
    Onlooker onlookers[] = {{SHARED_VIEW_HOST},
                            {SHARED_VIEW_SPECTATORS},
                            {SHARED_VIEW_SPECTATORS, NULL, 1},
                            {SHARED_VIEW_MAP, "player_1"},
                            {SHARED_VIEW_MAP, "player_1", 1},
                            {SHARED_VIEW_MAP, "player_2"},
                            {SHARED_VIEW_MAP, "player_3", 1}};
    for (Tick tick = 0; tick < 400; tick++) {
      churn(state, &random, tick % 40 ? 12 : 200);
      scene_show(&scene, state, tick == 0);
      char place[64];
      snprintf(place, sizeof place, "seed %d, tick %d", (int)seed, tick);
      for (size_t i = 0; i < LENGTH_OF(onlookers); i++)
        check(&onlookers[i], &scene, tick == 0 || random_below(&random, 100) == 0, place);
      state_settle(state);
    }
    for (size_t i = 0; i < LENGTH_OF(onlookers); i++)
      forget(&onlookers[i]);
    scene_free(&scene);
    state_free(state);
  }
  schema_free(schema);
}

static void a_tick_that_changes_only_secrets_sends_nothing(void **unused) {
  Schema *schema = churn_schema();
  State *state = churn_state(schema);
  const Kind *player = schema_kind(schema, "player");
  Entity other = state_find(state, "player_2");
  Entity hidden = state_find(state, "player_3");
  state_set(state, state_find(state, "player_1"), schema_builtin(schema, FIELD_PERCEIVES), other, IN_SIGHT);
  state_set(state, hidden, schema_builtin(schema, FIELD_HIDDEN), 0, true);
  Scene scene = {0};
  Sight sight = {0};
  Buffer own = {0};
  scene_show(&scene, state, true);
  sight_snapshot(&sight, &scene, "player_1", 0, &own);
  own.size = 0;

  state_settle(state);
  state_set(state, other, kind_field(player, "memories.met"), WORLD_ENTITY, true);
  state_set(state, other, kind_field(player, "guilt"), 0, schema_word(schema, "murderer"));
  state_set(state, other, kind_field(player, "owner"), 0, hidden);
  state_set(state, other, kind_field(player, "trust"), hidden, 5);
  state_set(state, hidden, kind_field(player, "count"), 0, 5);
  scene_show(&scene, state, false);
  sight_delta(&sight, &scene, 0, &own);
  assert_int_equal(own.size, 0);
  assert_int_equal(scene_delta(&scene, SHARED_VIEW_SPECTATORS, 0)->size, 0);
  assert_true(scene_delta(&scene, SHARED_VIEW_HOST, 0)->size > 0);
  buffer_free(&own);
  sight_free(&sight);
  scene_free(&scene);
  state_free(state);
  schema_free(schema);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_mirror_equals_its_view_at_every_tick),
      cmocka_unit_test(a_tick_that_changes_only_secrets_sends_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
