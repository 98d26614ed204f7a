// Players' views, which are kept up change by change, against asking about every entity.
#include "server/perception/perception.h"
#include "server/sim/presence.h"
#include "server/space/space.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

static void bring_back(Sim *sim, Entity player) {
  space_find_room(sim, player);
  sim_set_builtin(sim, player, FIELD_AWAY, false);
}

static const char WORLD[] = "world: {fields: {star: thing}}\n"
                            "kinds:\n"
                            "  thing:\n"
                            "    fields:\n"
                            "      friend: thing\n"
                            "      links: set of thing\n"
                            "      secret: {type: thing, seen_by: self}\n"
                            "      plot: {type: thing, seen_by: host}\n"
                            "      range: {type: int, start: 5}\n"
                            "  box: {is: thing}\n"
                            "  hero: {is: thing}\n"
                            "  mole: {is: hero, sight: 7}\n"
                            "  owl: {is: hero, sight: range}\n"
                            "  god: {is: hero}\n"
                            "  spy: {is: thing, sight: 9}\n"
                            "actions: {wave: {by: hero, effects: range = 1}}\n"
                            "rules: {notice: {for: spy, on_seeing: wave, effects: range = 2}}\n";
static const char *const KINDS[] = {"box", "box", "box", "spy", "mole", "owl", "god", NULL};

static bool refers_to(const Sim *sim, const Record *record, Entity viewer, Entity target) {
  EACH(field, record->kind->fields) {
    if ((*field)->seen_by != SEEN_BY_ALL && !((*field)->seen_by == SEEN_BY_SELF && record->id == viewer))
      continue;
    if ((*field)->shape == SHAPE_SET
            ? (*field)->key.base == TYPE_ENTITY && state_get(sim->state, record->id, *field, target)
            : (*field)->type.base == TYPE_ENTITY && record->values[(*field)->offset] == target)
      return true;
  }
  return false;
}

static Acquaintance plain_acquaintance(const Sim *sim, Entity viewer, const Record *target) {
  if (perception_sees(sim, viewer, target->id, NULL))
    return IN_SIGHT;
  if (target->values[FIELD_HIDDEN])
    return UNKNOWN;
  if (!target->values[FIELD_AT] && !target->values[FIELD_POS] && !record_is_absent(target))
    return KNOWN_BY_NAME;
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    if (refers_to(sim, record, viewer, target->id) && perception_sees(sim, viewer, record->id, NULL))
      return KNOWN_BY_NAME;
  return UNKNOWN;
}

// As a client would work it out.
static Acquaintance stored_acquaintance(const Sim *sim, Entity viewer, Entity target) {
  if (state_builtin(sim->state, viewer, FIELD_SEES_ALL_MAP) && map_position(sim, target) &&
      !state_is_concealed(sim->state, target))
    return IN_SIGHT;
  return (Acquaintance)state_get(sim->state, viewer, schema_builtin(sim->world->schema, FIELD_PERCEIVES),
                                 target);
}

static void check_view(const Sim *sim, Entity player) {
  bool away = state_builtin(sim->state, player, FIELD_AWAY);
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    assert_int_equal(stored_acquaintance(sim, player, record->id),
                     away ? UNKNOWN : plain_acquaintance(sim, player, record));
  EACH(cell, *state_pairs(sim->state, player, schema_builtin(sim->world->schema, FIELD_PERCEIVES)))
    assert_non_null(state_record(sim->state, cell->key));
}

static void check_audience(const Sim *sim, Entity target, bool of_players) {
  Entities found = {0};
  (of_players ? perception_watching_players : perception_witnesses)(sim, target, &found);
  uint32_t count = 0;
  EACH_MEMBER(record, sim->state, map_kind(sim, of_players ? "hero" : "spy")) {
    bool listens = !of_players || (record->values[FIELD_IS_PLAYER] && !record->values[FIELD_AWAY]);
    if (listens && perception_sees(sim, record->id, target, NULL))
      assert_true(count < found.count && found.items[count++] == record->id);
  }
  assert_int_equal(count, found.count);
  ARRAY_FREE(found);
}

static void change_something(Sim *sim, Random *random) {
  static const char *const references[] = {"friend", "secret", "plot"};
  Entity thing = map_random_member(sim, random, "thing");
  Entity other = map_random_member(sim, random, "thing");
  Entity hero = map_random_member(sim, random, "hero");
  int32_t choice = random_below(random, 24);
  if (choice < 3)
    map_set_field(sim, thing, references[choice], 0, other);
  else if (choice == 3)
    map_set_field(sim, thing, "links", other, random_below(random, 2));
  else if (choice == 4)
    map_set_field(sim, thing, "hidden", 0, random_below(random, 5) == 0);
  else if (choice == 5)
    map_set_field(sim, hero, "range", 0, random_below(random, 12) * random_below(random, 12) - 1);
  else if (choice == 6 && state_builtin(sim->state, hero, FIELD_IS_PLAYER))
    (random_below(random, 3) ? bring_back : presence_leave)(sim, hero);
  else if (choice == 7)
    sim_set_builtin(sim, hero, FIELD_IS_PLAYER, true);
  else if (choice == 8)
    sim_set_builtin(sim, thing, FIELD_POS, NONE);
  else if (choice == 9)
    map_set_field(sim, WORLD_ENTITY, "star", 0, other);
  else
    map_stir(sim, random, KINDS);
}

static void check_changes(uint64_t seed) {
  Random random = {seed};
  Sim *sim = map_open_random(WORLD, &random, 50, 36, seed % 2 ? 8 : 0);
  for (int32_t i = 0; i < 42; i++)
    map_spawn(sim, KINDS[i % 7], map_random_tile(sim, &random));
  for (int tick = 0; tick < 150; tick++) {
    for (int32_t changes = random_below(&random, 16); changes > 0; changes--) {
      change_something(sim, &random);
      check_audience(sim, map_random_member(sim, &random, "thing"), changes % 3);
      Entity hero = map_random_member(sim, &random, "hero");
      if (changes == 5 && state_builtin(sim->state, hero, FIELD_IS_PLAYER)) {
        perception_refresh(sim, hero);
        if (!state_builtin(sim->state, hero, FIELD_AWAY))
          check_view(sim, hero);
      }
    }
    map_tick(sim);
    EACH_MEMBER(hero, sim->state, map_kind(sim, "hero"))
      if (hero->values[FIELD_IS_PLAYER])
        check_view(sim, hero->id);
  }
  map_close(sim);
}

static void views_and_audiences_match_recomputation(void **unused) {
  for (uint64_t seed = 1; seed <= (getenv("TROUPE_SOAK") ? 400U : 10U); seed++)
    check_changes(seed);
}

static void a_change_of_sight_wakes_its_readers(void **unused) {
  Random random = {1};
  Sim *sim = map_open_random(WORLD, &random, 16, 12, 8);
  Reads reads = {0};
  for (int round = 0; round < 20000; round++) {
    Entity viewer = map_random_member(sim, &random, "thing");
    Entity target = map_random_member(sim, &random, "thing");
    reads.count = 0;
    bool saw = perception_sees(sim, viewer, target, &reads);
    map_woken(sim);
    map_watch(sim, 0, &reads);
    change_something(sim, &random);
    if (saw != perception_sees(sim, viewer, target, NULL))
      assert_true(map_woken(sim));
    map_tick(sim);
  }
  ARRAY_FREE(reads);
  map_close(sim);
}

static Acquaintance knows(const Sim *sim, const char *viewer, const char *target) {
  return stored_acquaintance(sim, state_find(sim->state, viewer), state_find(sim->state, target));
}

static Sim *open_with_players(const char *yaml) {
  Sim *sim = map_open(yaml, 1, 1);
  EACH_MEMBER(record, sim->state, map_kind(sim, "hero"))
    sim_set_builtin(sim, record->id, FIELD_IS_PLAYER, true);
  map_tick(sim);
  return sim;
}

static void rooms_show_their_contents_and_name_what_they_refer_to(void **unused) {
  Sim *sim = open_with_players("kinds: {room: {fields: {lock: item}}, item: {}, hero: {}}\n"
                               "entities:\n"
                               "  foyer: {kind: room, lock: key}\n"
                               "  cellar: {kind: room}\n"
                               "  vault: {kind: room, hidden: true}\n"
                               "  lift: {kind: room, at: foyer}\n"
                               "  key: {kind: item, at: cellar}\n"
                               "  wine: {kind: item, at: cellar}\n"
                               "  safe: {kind: item, at: foyer, hidden: true}\n"
                               "  gold: {kind: item, at: safe}\n"
                               "  hat: {kind: item, at: ann}\n"
                               "  ann: {kind: hero, at: foyer}\n"
                               "  bob: {kind: hero, at: lift}\n");
  assert_int_equal(knows(sim, "ann", "world"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "foyer"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "hat"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "lift"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "cellar"), KNOWN_BY_NAME);
  assert_int_equal(knows(sim, "ann", "key"), KNOWN_BY_NAME);
  assert_int_equal(knows(sim, "ann", "wine"), UNKNOWN);
  assert_int_equal(knows(sim, "ann", "vault"), UNKNOWN);
  assert_int_equal(knows(sim, "ann", "safe"), UNKNOWN);
  assert_int_equal(knows(sim, "ann", "gold"), UNKNOWN);
  assert_int_equal(knows(sim, "bob", "lift"), IN_SIGHT);
  assert_int_equal(knows(sim, "bob", "foyer"), KNOWN_BY_NAME);
  assert_int_equal(knows(sim, "bob", "ann"), UNKNOWN);
  map_close(sim);
}

static void walls_and_distance_limit_sight(void **unused) {
  Sim *sim =
      open_with_players("kinds: {hero: {sight: 4}, item: {solid: true}}\n"
                        "entities: {ann: {kind: hero}, a: {kind: item}, b: {kind: item}, c: {kind: item},\n"
                        "           d: {kind: item}, e: {kind: item}}\n"
                        "map:\n"
                        "  legend: {\".\": floor, \"#\": wall, \"@\": ann, a: a, b: b, c: c, d: d, e: e}\n"
                        "  rows: [\"@.a.bc\", \".#....\", \"#.#...\", \"d..e..\"]\n");
  assert_int_equal(knows(sim, "ann", "a"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "b"), IN_SIGHT);
  assert_int_equal(knows(sim, "ann", "c"), UNKNOWN);
  assert_int_equal(knows(sim, "ann", "d"), UNKNOWN);
  assert_int_equal(knows(sim, "ann", "e"), UNKNOWN);
  map_close(sim);
}

static void unlimited_sight_on_open_ground_needs_no_cells(void **unused) {
  Sim *sim = open_with_players("map: {size: [40, 40]}\n"
                               "kinds: {hero: {}, tree: {}}\n"
                               "scatter: [{kind: tree, count: 500}, {kind: hero, count: 1}]\n");
  Entity hero = presence_players(sim)->items[0];
  assert_true(state_builtin(sim->state, hero, FIELD_SEES_ALL_MAP));
  assert_int_equal(state_pairs(sim->state, hero, schema_builtin(sim->world->schema, FIELD_PERCEIVES))->count,
                   2);
  map_close(sim);
}

static void a_crowd_leaves_view_at_once(void **unused) {
  Sim *sim =
      open_with_players("map: {size: [40, 40]}\n"
                        "kinds: {hero: {sight: 3}, tree: {}}\n"
                        "entities: {ann: {kind: hero, pos: [0, 0]}, tree: {kind: tree, count: 600}}\n");
  EACH_MEMBER(tree, sim->state, map_kind(sim, "tree"))
    sim_set_builtin(sim, tree->id, FIELD_POS, position_at(tree->id % 40, tree->id / 40));
  map_tick(sim);
  check_view(sim, presence_players(sim)->items[0]);
  map_close(sim);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(views_and_audiences_match_recomputation),
      cmocka_unit_test(a_change_of_sight_wakes_its_readers),
      cmocka_unit_test(rooms_show_their_contents_and_name_what_they_refer_to),
      cmocka_unit_test(a_crowd_leaves_view_at_once),
      cmocka_unit_test(walls_and_distance_limit_sight),
      cmocka_unit_test(unlimited_sight_on_open_ground_needs_no_cells),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
