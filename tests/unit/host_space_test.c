// Space that the host owns, against plain geometry on the positions that the host has fed.
#include <math.h>

#include "proto/wire/coordinates.h"
#include "server/lang/lengths.h"
#include "tests/support/games.h"
#include "tests/support/random.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static double random_between(Random *random, double least, double most) {
  return least + (most - least) * random_below(random, 1000001) / 1e6;
}

static Coordinates random_place(Random *random, Coordinates from, Coordinates to) {
  Coordinates place;
  for (int axis = 0; axis < MAX_AXES; axis++)
    place.at[axis] = random_between(random, from.at[axis], to.at[axis]);
  return place;
}

static double plain_distance(Coordinates a, Coordinates b) {
  return sqrt(pow(a.at[0] - b.at[0], 2) + pow(a.at[1] - b.at[1], 2) + pow(a.at[2] - b.at[2], 2));
}

static void check_packing(const Lattice *lattice) {
  Buffer bytes = {0};
  pack_lattice(&bytes, lattice);
  msgpack_unpacked packed;
  Lattice read;
  assert_true(unpack(bytes.data, bytes.size, &packed, &(Error){0}) && unpack_lattice(&packed.data, &read));
  assert_memory_equal(&read, lattice, offsetof(Lattice, axes) + sizeof read.axes);
  msgpack_unpacked_destroy(&packed);
  buffer_free(&bytes);
}

static Value check_rounding(const Terrain *terrain, Coordinates place) {
  const Lattice *lattice = &terrain->lattice;
  Value position = lattice_position(lattice, place);
  assert_true(position > 0 && on_map(terrain, point_of(position)));
  Coordinates rounded = lattice_coordinates(lattice, position);
  for (int axis = 0; axis < MAX_AXES; axis++) {
    assert_true(fabs(rounded.at[axis] - place.at[axis]) <= lattice_length(lattice, 0.500001));
    rounded.at[axis] = (float)rounded.at[axis];
  }
  assert_int_equal(lattice_position(lattice, rounded), position);
  return position;
}

static void any_bounds_keep_their_places_and_distances(void **unused) {
  (void)unused;
  Random random = {1};
  for (int round = 0; round < 2000; round++) {
    uint32_t dimensions = 2 + (uint32_t)random_below(&random, 2);
    Coordinates from = {0};
    Coordinates to = {0};
    for (uint32_t axis = 0; axis < dimensions; axis++) {
      from.at[axis] = random_between(&random, -0.5, 0.5) * pow(10, random_below(&random, 7));
      to.at[axis] = from.at[axis] + random_between(&random, 0.01, 0.5) * pow(10, random_below(&random, 7));
    }
    Lattice lattice = lattice_covering(dimensions, from, to);
    Terrain terrain = terrain_of_lattice(&lattice);
    check_packing(&lattice);
    Value a = check_rounding(&terrain, round % 8 ? random_place(&random, from, to) : from);
    Value b = check_rounding(&terrain, round % 8 ? random_place(&random, from, to) : to);
    double plain = plain_distance(lattice_coordinates(&lattice, a), lattice_coordinates(&lattice, b));
    assert_true(fabs(number_real(length_between(&terrain, a, b)) - plain) <= plain * 1e-6);
    assert_true(squared_separation(&terrain, a, b) < INT32_MAX);
    assert_true(GREATER(squared_distance(a, b), squared_separation(&terrain, a, b)) <=
                squared_reach(radius_between(&terrain, a, b)));
    to.at[round % dimensions] += lattice_length(&lattice, 1.001);
    assert_int_equal(lattice_position(&lattice, to), NONE);
  }
}

// No two points of these lattices are exactly a range apart.
static const char CROWD[] =
    "world: {space: host, bounds: {from: [%g, %g, %g], to: [%g, %g, %g]}, player: {kind: %s}}\n"
    "kinds:\n"
    "  quarry: {}\n"
    "  coin: {}\n"
    "  watcher:\n"
    "    sight: 12.50007\n"
    "    learns: [quarry.pos, coin.at]\n"
    "    fields: {near: quarry, gap: number, seen: int, close: int, alert: bool, heard: int, noticed: int,\n"
    "             known: int, suspect: quarry, belief: position, shifted: position, height: number}\n"
    "  sentry: {is: watcher, sight: host}\n"
    "entities:\n"
    "  quarry: {kind: quarry, count: 24}\n"
    "  watcher: {kind: watcher, count: 6}\n"
    "  sentry: {kind: sentry, count: 4}\n"
    "  coin: {kind: coin, at: quarry_1}\n"
    "actions: {bark: {by: quarry_2, noise: 20.30007}}\n"
    "goals: {barking: {for: quarry_2, do: bark, cooldown: 0s}}\n"
    "rules:\n"
    "  measure:\n"
    "    for: watcher\n"
    "    every: 1 tick\n"
    "    effects:\n"
    "      - near = nearest(quarry)\n"
    "      - gap = distance(self, nearest(quarry))\n"
    "      - seen = count(q for q in quarry if sees(self, q))\n"
    "      - close = count(q for q in quarry if distance(self, q) <= 7.30007)\n"
    "      - known = count(q for q in quarry if age(q.pos) = 0) + count(c for c in coin if age(c.at) = 0)\n"
    "      - belief = believes(self, quarry_1.pos)\n"
    "      - suspect = believes(self, nearest(q for q in quarry if sees(self, q)))\n"
    "      - \"shifted = [pos.x, pos.y, pos.z]\"\n"
    "      - height = pos.y\n"
    "  alarm: {for: watcher, when: 'any(distance(self, q) < 5.00007 for q in quarry)', effects: alert = "
    "true}\n"
    "  calm: {for: watcher, when: 'not any(distance(self, q) < 5.00007 for q in quarry)', effects: alert = "
    "false}\n"
    "  listen: {for: watcher, on_hearing: bark, effects: heard = world.tick}\n"
    "  notice: {for: watcher, on_seeing: bark, effects: noticed = world.tick}\n";

enum { QUARRIES = 24, SENTRIES = 5, BODIES = QUARRIES + 11, PLAYER = BODIES - 1 };

// The quarries come first, then the watchers, the sentries and the player.
typedef struct Crowd {
  TroupeClient *host;
  TroupeClient *ann;
  Random random;
  Coordinates from;
  Coordinates to;
  bool is_ann_a_sentry;
  TroupeEntity entities[BODIES];
  TroupeVector fed[BODIES];
  TroupeVector kept[BODIES];
  bool told[BODIES][QUARRIES];
} Crowd;

static bool is_sentry(const Crowd *crowd, int body) {
  return body == PLAYER ? crowd->is_ann_a_sentry : body >= BODIES - SENTRIES;
}

static double gap_between(const Crowd *crowd, int a, int b) {
  const TroupeVector *kept = crowd->kept;
  return plain_distance((Coordinates){{kept[a].x, kept[a].y, kept[a].z}},
                        (Coordinates){{kept[b].x, kept[b].y, kept[b].z}});
}

static bool sees(const Crowd *crowd, int viewer, int quarry) {
  return is_sentry(crowd, viewer) ? crowd->told[viewer][quarry]
                                  : gap_between(crowd, viewer, quarry) <= 12.50007;
}

// Most take a step or stand, and a few jump.
static void feed(Crowd *crowd, bool is_first) {
  Random *random = &crowd->random;
  for (int i = 0; i < BODIES; i++) {
    int choice = is_first ? 0 : random_below(random, 40);
    TroupeVector *fed = &crowd->fed[i];
    Coordinates place = {{fed->x, fed->y, fed->z}};
    for (int axis = 0; axis < MAX_AXES && choice < 20; axis++)
      place.at[axis] = fmin(fmax(place.at[axis] + random_between(random, -1, 1), crowd->from.at[axis]),
                            crowd->to.at[axis]);
    place = choice ? place : random_place(random, crowd->from, crowd->to);
    *fed = (TroupeVector){(float)place.at[0], (float)place.at[1], (float)place.at[2]};
    int quarry = random_below(random, random_below(random, 2) ? 2 : QUARRIES);
    if (is_sentry(crowd, i))
      troupe_set_sight(crowd->host, crowd->entities[i], crowd->entities[quarry],
                       crowd->told[i][quarry] = random_below(random, 3) == 0);
  }
  troupe_set_positions(crowd->host, troupe_field_id(crowd->host, "pos"), crowd->entities, crowd->fed, BODIES);
}

static TroupeValue field_of(const Crowd *crowd, int body, const char *field) {
  return troupe_get(crowd->host, crowd->entities[body], field);
}

static void assert_position(const Crowd *crowd, int body, const char *field, const TroupeVector *expected) {
  TroupeVector found;
  assert_int_equal(troupe_get_positions(crowd->host, troupe_field_id(crowd->host, field),
                                        &crowd->entities[body], &found, 1),
                   1);
  assert_memory_equal(&found, expected, sizeof found);
}

static void check_distances(const Crowd *crowd, int watcher) {
  double least = INFINITY;
  int close = 0;
  for (int quarry = 0; quarry < QUARRIES; quarry++) {
    least = fmin(least, gap_between(crowd, watcher, quarry));
    close += gap_between(crowd, watcher, quarry) <= 7.30007;
  }
  assert_float_equal(
      gap_between(crowd, watcher, field_of(crowd, watcher, "near").number - crowd->entities[0]), least, 1e-4);
  assert_float_equal(field_of(crowd, watcher, "gap").real, least, 1e-4);
  assert_int_equal(field_of(crowd, watcher, "close").number, close);
  assert_int_equal(field_of(crowd, watcher, "alert").number, least < 5.00007);
  assert_true(field_of(crowd, watcher, "height").real == crowd->kept[watcher].y);
  assert_position(crowd, watcher, "shifted", &crowd->kept[watcher]);
}

static void check_senses(const Crowd *crowd, int watcher, bool has_barked) {
  int seen = 0;
  double least = INFINITY;
  for (int quarry = 0; quarry < QUARRIES; quarry++) {
    seen += sees(crowd, watcher, quarry);
    least = sees(crowd, watcher, quarry) ? fmin(least, gap_between(crowd, watcher, quarry)) : least;
  }
  assert_int_equal(field_of(crowd, watcher, "seen").number, seen);
  assert_true(field_of(crowd, watcher, "known").number >= seen + sees(crowd, watcher, 0));
  TroupeEntity suspect = field_of(crowd, watcher, "suspect").number;
  assert_int_equal(suspect != 0, seen != 0);
  if (suspect)
    assert_float_equal(gap_between(crowd, watcher, suspect - crowd->entities[0]), least, 1e-4);
  if (sees(crowd, watcher, 0))
    assert_position(crowd, watcher, "belief", &crowd->kept[0]);
  int32_t tick = troupe_status(crowd->host)->tick;
  assert_int_equal(field_of(crowd, watcher, "noticed").number == tick, has_barked && sees(crowd, watcher, 1));
  assert_int_equal(field_of(crowd, watcher, "heard").number == tick,
                   has_barked && !sees(crowd, watcher, 1) && gap_between(crowd, watcher, 1) <= 20.30007);
}

static bool ann_sees(const Crowd *crowd, TroupeEntity entity) {
  TroupeInfo info;
  return troupe_next(crowd->ann, entity - 1) == entity && troupe_info(crowd->ann, entity, &info) &&
         info.in_sight;
}

static void check_view(const Crowd *crowd) {
  while (troupe_poll(crowd->ann))
    continue;
  for (int quarry = 0; quarry < QUARRIES; quarry++) {
    TroupeVector shown;
    assert_int_equal(ann_sees(crowd, crowd->entities[quarry]), sees(crowd, PLAYER, quarry));
    if (troupe_get_positions(crowd->ann, troupe_field_id(crowd->ann, "pos"), &crowd->entities[quarry], &shown,
                             1))
      assert_memory_equal(&shown, &crowd->kept[quarry], sizeof shown);
  }
  assert_int_equal(ann_sees(crowd, troupe_find(crowd->host, "coin")), sees(crowd, PLAYER, 0));
}

static void check_tick(Crowd *crowd) {
  bool has_barked = false;
  troupe_advance(crowd->host, 1.0 / TROUPE_TICKS_PER_SECOND);
  for (const TroupeEvent *event; (event = troupe_poll(crowd->host));)
    has_barked |= event->type == TROUPE_FINISH && strcmp(event->name, "done") == 0;
  TroupeFieldId pos = troupe_field_id(crowd->host, "pos");
  assert_int_equal(troupe_get_positions(crowd->host, pos, crowd->entities, crowd->kept, BODIES), BODIES);
  for (int watcher = QUARRIES; watcher < BODIES; watcher++) {
    check_distances(crowd, watcher);
    check_senses(crowd, watcher, has_barked);
  }
  check_view(crowd);
}

static void check_crowd(Crowd *crowd) {
  Stage stage = stage_new();
  Buffer yaml = {0};
  const double *from = crowd->from.at;
  const double *to = crowd->to.at;
  buffer_format(&yaml, CROWD, from[0], from[1], from[2], to[0], to[1], to[2],
                crowd->is_ann_a_sentry ? "sentry" : "watcher");
  crowd->host = game_host(yaml.data, (TroupeHostOptions){.seed = 1, .recording = stage.db});
  crowd->ann = troupe_join(crowd->host, &(TroupeOptions){.name = "ann"});
  game_await(crowd->host, crowd->host, TROUPE_OTHER, "join");
  for (int i = 0; i < PLAYER; i++)
    crowd->entities[i] = troupe_find(crowd->host, "quarry_1") + i;
  crowd->entities[PLAYER] = troupe_find(crowd->host, "ann");
  game_run(crowd->host, 2);
  for (int tick = 0; tick < 150; tick++) {
    feed(crowd, tick == 0);
    check_tick(crowd);
  }
  troupe_close(crowd->ann);
  troupe_close(crowd->host);
  Buffer verdict = program_output("replay %s --verify --threads 2", stage.db);
  assert_non_null(strstr(verdict.data, "are the same when simulated again"));
  buffer_free(&verdict);
  buffer_free(&yaml);
  stage_remove(&stage);
}

static void senses_follow_plain_geometry_or_the_hosts_word(void **unused) {
  (void)unused;
  static const Coordinates CORNERS[][2] = {{{{-40, -2, -30}}, {{45, 14, 30}}},
                                           {{{100, -70, -5}}, {{220, 10, 5}}},
                                           {{{-15, -15, -15}}, {{15, 15, 15}}},
                                           {{{-2, -90, -90}}, {{2, 90, 90}}}};
  for (uint32_t i = 0; i < LENGTH_OF(CORNERS); i++)
    check_crowd(
        &(Crowd){.random = {i + 1}, .from = CORNERS[i][0], .to = CORNERS[i][1], .is_ann_a_sentry = i % 2});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_bounds_keep_their_places_and_distances),
      cmocka_unit_test(senses_follow_plain_geometry_or_the_hosts_word),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
