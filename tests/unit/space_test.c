// The map's incremental answers against plain recomputation.
#include <math.h>

#include "server/space/internal.h"
#include "tests/support/terrains.h"
#include "tests/support/test.h"

enum { WIDTH = 43, HEIGHT = 29, TILES = WIDTH * HEIGHT };

static const char WORLD[] =
    "kinds:\n"
    "  thing: {fields: {size: int}}\n"
    "  rock: {is: thing, solid: true}\n"
    "  door: {is: thing, solid: size = 0}\n"
    "  fire:\n"
    "    is: thing\n"
    "    emits:\n"
    "      heat: {strength: 100, radius: 6, decay: 30}\n"
    "      light: {strength: 7, radius: 11, decay: 0}\n"
    "  ice: {is: thing, emits: {heat: {strength: -25, radius: 2, decay: 45}}}\n"
    "  walker: {is: thing, avoid: tile.heat}\n"
    "goals:\n"
    "  lurk: {for: walker, with: {it: nearest thing}, while: \"distance(self, it) <= 5\", want: it.size = "
    "0}\n"
    "actions:\n"
    "  take: {by: walker, with: {it: nearest thing if it.size = 1}, effects: it.size = 0}\n";
static const char *const KINDS[] = {"rock", "rock", "door", "fire", "ice", "walker", NULL};

static Sim *crowded_map(Random *random, int32_t walls, int32_t things) {
  Sim *sim = map_open_random(WORLD, random, WIDTH, HEIGHT, walls);
  for (int32_t i = 0; i < things; i++)
    map_spawn(sim, KINDS[i % 6], map_random_tile(sim, random));
  map_tick(sim);
  return sim;
}

static void stir(Sim *sim, Random *random) {
  map_stir(sim, random, KINDS);
  Entity thing = map_random_member(sim, random, "thing");
  map_set_field(sim, thing, "size", 0, random_below(random, 3));
  map_tick(sim);
}

static Value plain_tile(const Sim *sim, Entity entity) {
  while (entity && !map_position(sim, entity))
    entity = state_builtin(sim->state, entity, FIELD_AT);
  return map_position(sim, entity);
}

static int32_t plain_distance(Value a, Value b) {
  return (int32_t)lround(hypot(position_x(a) - position_x(b), position_y(a) - position_y(b)));
}

static int32_t plain_weight(const Emission *emission, int32_t distance) {
  int64_t numerator = emission->strength;
  int64_t denominator = 1;
  for (int32_t i = 0; emission->decay && i < distance; i++) {
    numerator *= 100 - emission->decay;
    denominator *= 100;
  }
  return (int32_t)divide_down(numerator, denominator);
}

static int32_t plain_influence(const Sim *sim, uint32_t layer, Value tile) {
  int32_t sum = 0;
  EACH_MEMBER(record, sim->state, map_kind(sim, "thing")) {
    Value source = plain_tile(sim, record->id);
    EACH(emission, sim_traits(sim, record)->emits)
      if (source && emission->layer == layer && plain_distance(source, tile) <= emission->radius)
        sum += plain_weight(emission, plain_distance(source, tile));
  }
  return sum;
}

static void influence_matches_recomputation(void **unused) {
  Random random = {1};
  Sim *sim = crowded_map(&random, 0, 30);
  Area area = {-2, -1, WIDTH + 4, HEIGHT + 2};
  int32_t kept[(WIDTH + 4) * (HEIGHT + 2)];
  int32_t computed[LENGTH_OF(kept)];
  for (uint32_t round = 0; round < 40; round++) {
    for (int i = 0; i < 25; i++)
      stir(sim, &random);
    space_read_layer(sim, round % 2, area, kept);
    space_compute_layer(sim->world, sim->state, round % 2, area, computed);
    assert_memory_equal(kept, computed, sizeof kept);
    for (int32_t y = 0; y < HEIGHT; y++)
      for (int32_t x = 0; x < WIDTH; x++)
        assert_int_equal(kept[(y + 1) * area.width + x + 2],
                         plain_influence(sim, round % 2, position_at(x, y)));
  }
  map_close(sim);
}

// Enough step at once for threads to share the work, which is then broken off to widen the layer.
static void influence_stays_exact_as_it_outgrows_16_bits(void **unused) {
  enum { LONG_SIDE = 300, SHORT_SIDE = 12, EMITTERS = 1200 };
  static const int32_t STRENGTHS[] = {2500, -2500, 16383, 16384, -100000};
  Random random = {11};
  for (uint32_t round = 0; round < 2 * LENGTH_OF(STRENGTHS); round++) {
    Buffer text = {0};
    buffer_format(&text,
                  "map: {size: [%d, %d]}\n"
                  "kinds: {thing: {emits: {heat: {strength: %d, radius: 3, decay: 20}}}}\n",
                  LONG_SIDE, SHORT_SIDE, STRENGTHS[round / 2]);
    Sim *sim = map_open(text.data, 1, 2);
    if (round % 2)
      space_hold(sim);
    for (int i = 0; i < EMITTERS; i++)
      map_spawn(sim, "thing", map_random_tile(sim, &random));
    for (int i = 0; i < EMITTERS; i++)
      map_stir(sim, &random, (const char *const[]){"thing", NULL});
    space_catch_up(sim);
    assert_null(sim->space->influence.layers->narrow);
    for (int i = 0; i < 200; i++) {
      Value tile = map_random_tile(sim, &random);
      assert_int_equal(space_influence(sim, 0, tile, NULL), plain_influence(sim, 0, tile));
    }
    map_close(sim);
    buffer_free(&text);
  }
}

static void assert_heat(const Sim *sim, Value expected) {
  Value painted;
  space_compute_layer(sim->world, sim->state, 0, (Area){1, 1, 1, 1}, &painted);
  assert_int_equal(painted, expected);
  assert_int_equal(space_influence(sim, 0, position_at(1, 1), NULL), expected);
}

static void influence_stops_at_the_end_of_an_int_and_comes_back_exactly(void **unused) {
  enum { EMITTERS = 22000, STRENGTH = 100000 };
  for (int32_t round = 0; round < 2; round++) {
    int32_t sign = round ? 1 : -1;
    Buffer text = {0};
    buffer_format(&text, "map: {size: [9, 9]}\nkinds: {thing: {emits: {heat: {strength: %d, radius: 1}}}}\n",
                  sign * STRENGTH);
    Sim *sim = map_open(text.data, 1, 2);
    for (int i = 0; i < EMITTERS; i++)
      map_spawn(sim, "thing", position_at(1, 1));
    assert_heat(sim, sign < 0 ? INT32_MIN : INT32_MAX);
    for (Entity thing = sim->state->last_id; thing > sim->state->last_id - 1000; thing--)
      sim_set_builtin(sim, thing, FIELD_POS, position_at(7, 7));
    assert_heat(sim, sign * STRENGTH * (EMITTERS - 1000));
    map_close(sim);
    buffer_free(&text);
  }
}

static void decay_is_rounded_down_once(void **unused) {
  Sim *sim = map_open("map: {size: [9, 1]}\n"
                      "kinds: {fire: {emits: {heat: {strength: 100, radius: 5, decay: 30}}}}\n"
                      "entities: {hearth: {kind: fire, pos: [0, 0]}}\n",
                      1, 1);
  int32_t row[7];
  space_read_layer(sim, 0, (Area){0, 0, 7, 1}, row);
  assert_memory_equal(row, ((int32_t[]){100, 70, 49, 34, 24, 16, 0}), sizeof row);
  map_close(sim);
}

static PlainSearch plain_ground(const Sim *sim, bool doors_block) {
  const Terrain *terrain = &sim->world->schema->terrain;
  PlainSearch plain = plain_search_new(terrain);
  EACH_MEMBER(record, sim->state, map_kind(sim, "thing")) {
    Value tile = record->values[FIELD_POS];
    bool shut =
        doors_block && record->kind == map_kind(sim, "door") && !map_get_field(sim, record->id, "size");
    if (tile && (shut || record->kind == map_kind(sim, "rock")))
      plain.tolls[plain_index(terrain, tile)] = PLAIN_BLOCKED;
  }
  return plain;
}

static void regions_tell_whether_there_is_a_way(void **unused) {
  Random random = {2};
  int32_t answers[2] = {0};
  for (int32_t walls = 0; walls <= 30; walls += 10) {
    Sim *sim = crowded_map(&random, walls, 900 - 25 * walls);
    for (int round = 0; round < 30; round++) {
      for (int i = 0; i < 40; i++)
        stir(sim, &random);
      Passage passage = round % 2 ? PASSAGE_NOW : PASSAGE_CLEARED;
      Value from = map_random_tile(sim, &random);
      PlainSearch plain = plain_ground(sim, passage == PASSAGE_NOW);
      plain_search_from(&plain, from);
      for (int32_t i = 0; i < TILES; i++) {
        Aim aim = {position_at(i % WIDTH, i / WIDTH), i % 4};
        bool has_way = ground_has_way(&sim->space->ground, passage, from, aim);
        assert_int_equal(has_way, plain_search_cost(&plain, aim) != PLAIN_UNREACHED);
        answers[has_way]++;
      }
      plain_search_free(&plain);
    }
    map_close(sim);
  }
  assert_true(answers[false] > 1000 && answers[true] > 1000);
}

static Entity plain_nearest(const Sim *sim, Entity self, NearestQuery query) {
  PlainSearch plain = plain_ground(sim, false);
  Value from = plain_tile(sim, self);
  if (query.to_be_used)
    plain_search_from(&plain, from);
  Entity found = NONE;
  double least = 0;
  EACH_MEMBER(record, sim->state, map_kind(sim, "thing")) {
    Value tile = plain_tile(sim, record->id);
    double distance = tile ? sqrt((double)squared_distance(from, tile)) : INT32_MAX;
    if (record->id == self || map_get_field(sim, record->id, "size") != 1 ||
        lround(distance) > query.within ||
        (query.to_be_used && (!tile || plain_search_cost(&plain, (Aim){tile, 1}) == PLAIN_UNREACHED)) ||
        (found && distance >= least))
      continue;
    found = record->id;
    least = distance;
  }
  plain_search_free(&plain);
  return found;
}

static Entity nearest(const Sim *sim, Entity self, NearestQuery query, Reads *reads) {
  Scope scope = scope_of(sim, self, NULL, 0);
  scope.reads = reads;
  return space_nearest(&scope, query);
}

// Asking again and again for the one after lists them all, nearest first.
static void check_listing(const Sim *sim, Entity self, NearestQuery query) {
  int32_t unlisted = 0;
  EACH_MEMBER(record, sim->state, map_kind(sim, "thing"))
    unlisted += record->id != self && map_get_field(sim, record->id, "size") == 1;
  query.to_be_used = false;
  for (Value last = 0; (query.after = nearest(sim, self, query, NULL)); unlisted--) {
    Value distance = tile_distance(plain_tile(sim, self), plain_tile(sim, query.after));
    assert_true(distance >= last && unlisted > 0);
    last = distance;
  }
  assert_int_equal(unlisted, 0);
}

static void nearest_matches_a_scan_and_wakes_its_readers(void **unused) {
  Random random = {4};
  Reads reads = {0};
  for (int32_t round = 0; round < 12; round++) {
    Sim *sim = crowded_map(&random, round % 2 * 33, round < 6 ? 12 : 400);
    NearestQuery query = {.loop = sim->world->actions.items[0].is.parameters.items[0].nearest->loop};
    for (int32_t i = 0; i < 600; i++) {
      Entity self = map_random_member(sim, &random, i % 3 ? "walker" : "thing");
      query.within = i % 2 ? INT32_MAX : random_below(&random, 12);
      query.to_be_used = i % 11 == 0;
      if (!plain_tile(sim, self))
        continue;
      reads.count = 0;
      Entity found = nearest(sim, self, query, &reads);
      assert_int_equal(found, plain_nearest(sim, self, query));
      if (i % 50 == 1)
        check_listing(sim, self, query);
      map_woken(sim);
      map_watch(sim, 0, &reads);
      stir(sim, &random);
      if (!query.to_be_used && nearest(sim, self, query, NULL) != found)
        assert_true(map_woken(sim));
    }
    map_close(sim);
  }
  ARRAY_FREE(reads);
}

static void without_a_map_the_nearest_is_in_the_same_room(void **unused) {
  Sim *sim = map_open(
      "kinds: {room: {}, tree: {}, cat: {}}\n"
      "entities: {den: {kind: room}, yard: {kind: room}, oak: {kind: tree, at: den},\n"
      "           elm: {kind: tree, at: yard}, ash: {kind: tree, at: yard}, tom: {kind: cat, at: yard}}\n",
      1, 1);
  NearestQuery query = {.loop = &(Loop){.variable = 1, .kind = map_kind(sim, "tree")}, .within = INT32_MAX};
  Entity tom = state_find(sim->state, "tom");
  assert_int_equal(nearest(sim, tom, query, NULL), state_find(sim->state, "elm"));
  sim_set_builtin(sim, tom, FIELD_AT, NONE);
  assert_int_equal(nearest(sim, tom, query, NULL), state_find(sim->state, "oak"));
  map_close(sim);
}

static void a_change_of_influence_or_occupant_wakes_its_readers(void **unused) {
  Random random = {5};
  Sim *sim = crowded_map(&random, 0, 30);
  const Kind *thing = map_kind(sim, "thing");
  Reads reads = {0};
  for (int round = 0; round < 2000; round++) {
    Value tile = plain_tile(sim, map_random_member(sim, &random, "thing"));
    reads.count = 0;
    Value before =
        round % 2 ? space_influence(sim, 0, tile, &reads) : space_occupied(sim, thing, tile, &reads);
    map_woken(sim);
    map_watch(sim, 0, &reads);
    stir(sim, &random);
    if (before != (round % 2 ? space_influence(sim, 0, tile, NULL) : space_occupied(sim, thing, tile, NULL)))
      assert_true(map_woken(sim));
  }
  ARRAY_FREE(reads);
  map_close(sim);
}

static void near_fills_the_map_from_the_middle(void **unused) {
  Random random = {6};
  Sim *sim = crowded_map(&random, 20, 0);
  Value centre = position_at(30, 9);
  for (Value closest = centre; closest;) {
    PlainSearch plain = plain_ground(sim, true);
    closest = NONE;
    for (int32_t i = 0; i < TILES; i++) {
      Value tile = position_at(i % WIDTH, i / WIDTH);
      if (plain.tolls[i] != PLAIN_BLOCKED &&
          (!closest || squared_distance(centre, tile) < squared_distance(centre, closest)))
        closest = tile;
    }
    plain_search_free(&plain);
    assert_int_equal(space_near(sim, centre), closest);
    map_spawn(sim, "rock", closest);
  }
  map_close(sim);
}

static const char SCATTERED[] =
    "map: {size: [30, 20]}\n"
    "kinds: {town: {solid: true}, tree: {solid: true}, sheep: {}, flea: {}}\n"
    "entities: {hall: {kind: town, pos: [4, 5]}, well: {kind: town, pos: [12, 12]}}\n"
    "scatter:\n"
    "  - {kind: tree, count: 12, around: hall, range: 14, spacing: 2, keep_from: {town: 4}}\n"
    "  - {kind: sheep, count: 8, keep_from: {well: 6, tree: 1, sheep: 3}}\n"
    "  - {kind: flea, count: 100, around: [29, 0], range: 1}\n";

static void assert_keeps_from(const Sim *sim, const Record *record, const char *kind, int32_t radius) {
  EACH_MEMBER(other, sim->state, map_kind(sim, kind))
    assert_true(other == record ||
                plain_distance(record->values[FIELD_POS], other->values[FIELD_POS]) > radius);
}

static void scatter_honours_bounds_spacing_and_exclusions(void **unused) {
  uint64_t previous = 0;
  for (uint64_t seed = 1; seed <= 20; seed++) {
    Sim *sim = map_open(SCATTERED, seed, 1);
    assert_int_equal(state_count(sim->state, map_kind(sim, "tree")), 12);
    assert_int_equal(state_count(sim->state, map_kind(sim, "sheep")), 8);
    EACH_MEMBER(tree, sim->state, map_kind(sim, "tree")) {
      Point point = point_of(tree->values[FIELD_POS]);
      assert_true(point.x % 2 == 0 && point.y % 2 == 0 && point.x < 30 && point.y < 20);
      assert_true(plain_distance(tree->values[FIELD_POS], position_at(4, 5)) <= 14);
      assert_keeps_from(sim, tree, "town", 4);
      assert_keeps_from(sim, tree, "tree", 1);
    }
    EACH_MEMBER(sheep, sim->state, map_kind(sim, "sheep")) {
      assert_true(plain_distance(sheep->values[FIELD_POS], position_at(12, 12)) > 6);
      assert_keeps_from(sim, sheep, "tree", 1);
      assert_keeps_from(sim, sheep, "sheep", 3);
    }
    uint32_t fleas = state_count(sim->state, map_kind(sim, "flea"));
    char warning[40];
    snprintf(warning, sizeof warning, "only %u of 100 flea", fleas);
    assert_in_range(fleas, 3, 4);
    assert_int_equal(sim->events.all.count, 1);
    assert_non_null(strstr(event_detail(sim->events.all.items, "text")->string, warning));
    assert_int_not_equal(sim->state->hash, previous);
    previous = sim->state->hash;
    map_close(sim);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(influence_matches_recomputation),
      cmocka_unit_test(influence_stays_exact_as_it_outgrows_16_bits),
      cmocka_unit_test(influence_stops_at_the_end_of_an_int_and_comes_back_exactly),
      cmocka_unit_test(decay_is_rounded_down_once),
      cmocka_unit_test(regions_tell_whether_there_is_a_way),
      cmocka_unit_test(nearest_matches_a_scan_and_wakes_its_readers),
      cmocka_unit_test(without_a_map_the_nearest_is_in_the_same_room),
      cmocka_unit_test(a_change_of_influence_or_occupant_wakes_its_readers),
      cmocka_unit_test(near_fills_the_map_from_the_middle),
      cmocka_unit_test(scatter_honours_bounds_spacing_and_exclusions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
