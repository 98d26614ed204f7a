// Path finding on generated maps, or on the Moving AI maps in the folder that TROUPE_MAPS names.
#include <glob.h>
#include <stdio.h>
#include <time.h>

#include "server/effects/effects.h"
#include "server/space/movement.h"
#include "server/systems/systems.h"
#include "tests/support/terrains.h"

enum { STARTS = 10, TRIPS_PER_START = 50, TRIPS = STARTS * TRIPS_PER_START, CHANGES = 200 };

static const int32_t TILES_PER_WOLF[] = {5000, 300};

static const char KINDS[] = "kinds:\n"
                            "  walker: {}\n"
                            "  coward: {avoid: tile.danger}\n"
                            "  wolf: {emits: {danger: {strength: 100, radius: 5, decay: 30}}}\n"
                            "  door: {fields: {open: bool}, solid: not open}\n";

typedef struct Trip {
  Value from;
  Value to;
  int32_t cost; // of the cheapest way
} Trip;

typedef struct Excess {
  double sum;
  double worst;
} Excess;

static double cpu_us(void) {
  return 1e6 * (double)clock() / CLOCKS_PER_SEC;
}

// Half are from anywhere to anywhere, and half are short.
static void choose_trips(const Sim *sim, Random *random, Trip *trips) {
  PlainSearch plain = plain_search_new(&sim->world->schema->terrain);
  for (int32_t count = 0; count < TRIPS;) {
    Value from = map_random_tile(sim, random);
    plain_search_from(&plain, from);
    for (int32_t tries = 0, end = LESSER(count + TRIPS_PER_START, TRIPS); tries < 10000 && count < end;
         tries++) {
      Value to = map_random_tile(sim, random);
      int32_t cost = plain_search_cost(&plain, (Aim){to, 1});
      if (cost != PLAIN_UNREACHED && cost >= 10 * STRAIGHT_COST &&
          (count % 2 || tile_distance(from, to) < 80))
        trips[count++] = (Trip){from, to, cost};
    }
  }
  plain_search_free(&plain);
}

static void note_excess(Excess *excess, int64_t cost, const Trip *trip) {
  double per_cent = 100 * fabs((double)cost / trip->cost - 1);
  excess->sum += per_cent;
  excess->worst = GREATER(excess->worst, per_cent);
}

static Route route_for(const Trip *trip) {
  return (Route){.start = trip->from, .aim = {trip->to, 1}};
}

static double time_to_set_out(Sim *sim, const char *kind, const Trip *trips) {
  Tolls tolls;
  tolls_init(&tolls, sim, state_record(sim->state, map_spawn(sim, kind, NONE)));
  Pathfinder *finder = pathfinder_borrow(sim, 0);
  double began = cpu_us();
  for (const Trip *trip = trips; trip < trips + TRIPS; trip++) {
    Route route = route_for(trip);
    route_continue(finder, &tolls, &route, UINT32_MAX);
    route_free(&route);
  }
  pathfinder_give_back(sim, finder);
  return (cpu_us() - began) / TRIPS;
}

static void measure_walks(Sim *sim, const char *kind, const Trip *trips) {
  Excess excess = {0};
  Entity walker = map_spawn(sim, kind, NONE);
  Tolls tolls;
  tolls_init(&tolls, sim, state_record(sim->state, walker));
  Pathfinder *finder = pathfinder_borrow(sim, 0);
  double began = cpu_us();
  for (const Trip *trip = trips; trip < trips + TRIPS; trip++) {
    Route route = route_for(trip);
    int64_t cost = 0;
    do {
      route_continue(finder, &tolls, &route, UINT32_MAX);
      while (route.steps.count) {
        uint32_t direction = route_direction(route.steps.items[--route.steps.count]);
        route.start = position_of(point_step(point_of(route.start), direction));
        cost += step_cost(direction) + STRAIGHT_COST * toll_at(&tolls, point_of(route.start));
      }
    } while (route.waypoints.count);
    note_excess(&excess, cost, trip);
    route_free(&route);
  }
  pathfinder_give_back(sim, finder);
  printf(" %.0f | %.1f%%, %.1f%% |", (cpu_us() - began) / TRIPS, excess.sum / TRIPS, excess.worst);
}

static void measure_ways(Sim *sim, const Trip *trips) {
  Excess excess = {0};
  Entity walker = map_spawn(sim, "walker", NONE);
  double began = cpu_us();
  for (const Trip *trip = trips; trip < trips + TRIPS; trip++) {
    sim_set_builtin(sim, walker, FIELD_POS, trip->from);
    Way way = space_way(sim, &(WayQuery){.actor = walker, .target = -trip->to, .reach = 1, .measures = true},
                        NULL, NULL);
    note_excess(&excess, (int64_t)way.length * STRAIGHT_COST, trip);
  }
  printf(" %.1f | %.1f%%, %.1f%% |", (cpu_us() - began) / TRIPS, excess.sum / TRIPS, excess.worst);
}

// Counts making the door's cluster anew, which is otherwise left to the next search there.
static double time_to_mend(Sim *sim, Random *random) {
  double began = cpu_us();
  for (int32_t i = 0; i < CHANGES; i++) {
    Value tile = map_random_tile(sim, random);
    Entity door = map_spawn(sim, "door", tile);
    doors_settle(sim);
    graph_cluster(&sim->space->graph, point_of(tile));
    effects_remove(sim, door);
    graph_cluster(&sim->space->graph, point_of(tile));
  }
  return (cpu_us() - began) / (2 * CHANGES);
}

static void add_tolls_to_costs(Sim *sim, Trip *trips) {
  const Terrain *terrain = &sim->world->schema->terrain;
  PlainSearch plain = plain_search_new(terrain);
  for (int32_t i = 0; i < terrain->width * terrain->height; i++)
    if (plain.tolls[i] != PLAIN_BLOCKED)
      plain.tolls[i] = space_influence(sim, 0, position_at(i % terrain->width, i / terrain->width), NULL);
  for (Trip *trip = trips; trip < trips + TRIPS; trip++) {
    if (trip == trips || trip->from != trip[-1].from)
      plain_search_from(&plain, trip->from);
    trip->cost = plain_search_cost(&plain, (Aim){trip->to, 1});
  }
  plain_search_free(&plain);
}

static void measure_among_wolves(Sim *sim, Random *random, Trip *trips) {
  const Terrain *terrain = &sim->world->schema->terrain;
  for (size_t i = 0; i < LENGTH_OF(TILES_PER_WOLF); i++) {
    while (state_count(sim->state, map_kind(sim, "wolf")) < tile_count(terrain) / (size_t)TILES_PER_WOLF[i])
      map_spawn(sim, "wolf", map_random_tile(sim, random));
    add_tolls_to_costs(sim, trips);
    printf(" %.0f |", time_to_set_out(sim, "coward", trips));
    measure_walks(sim, "coward", trips);
  }
}

static void measure(const char *name, Terrain terrain) {
  Random random = {1};
  Trip trips[TRIPS];
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  double began = cpu_us();
  sim_free(sim_new(sim->world, 1, 1));
  printf("| %s | %.0f |", name, (cpu_us() - began) / 1000);
  choose_trips(sim, &random, trips);
  printf(" %.1f |", time_to_set_out(sim, "walker", trips));
  measure_walks(sim, "walker", trips);
  measure_ways(sim, trips);
  measure_among_wolves(sim, &random, trips);
  printf(" %.1f |\n", time_to_mend(sim, &random));
  map_close(sim);
  free(terrain.walls);
}

static bool is_passable(void *context, Entity obstacle) {
  (void)context;
  (void)obstacle;
  return true;
}

static double slowest_tick_to_set_out(Sim *sim, Random *random, int32_t walkers) {
  for (int32_t i = 0; i < walkers; i++) {
    Entity walker = map_spawn(sim, "walker", map_random_tile(sim, random));
    space_go(sim, walker, -map_random_tile(sim, random), 0);
  }
  double slowest = 0;
  for (uint32_t waiting = 1; waiting; waiting = sim->space->movement->long_searchers.count) {
    double began = cpu_us();
    map_tick(sim);
    slowest = fmax(slowest, cpu_us() - began);
  }
  return slowest;
}

static void measure_vast_maze(int32_t corridor) {
  enum { SIDE = 4096, WALKERS = 20 };
  Random random = {3};
  Terrain terrain = terrain_generate(LANDSCAPE_MAZE, &random, SIDE, SIDE, corridor);
  double began = cpu_us();
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  printf("| %d | %.1f |", corridor, (cpu_us() - began) / 1e6);
  printf(" %.1f |", slowest_tick_to_set_out(sim, &random, WALKERS) / 1000);
  printf(" %d |", sim->tick);
  double slowest[2] = {0};
  EACH_MEMBER(walker, sim->state, map_kind(sim, "walker")) {
    began = cpu_us();
    map_spawn(sim, "door", map_random_tile(sim, &random));
    doors_settle(sim);
    slowest[0] = fmax(slowest[0], cpu_us() - began);
    began = cpu_us();
    space_way(
        sim,
        &(WayQuery){.actor = walker->id, .target = -map_random_tile(sim, &random), .may_pass = is_passable},
        NULL, NULL);
    slowest[1] = fmax(slowest[1], cpu_us() - began);
  }
  printf(" %.1f | %.1f |\n", slowest[0] / 1000, slowest[1] / 1000);
  map_close(sim);
  free(terrain.walls);
}

static Terrain read_terrain(const char *path) {
  Terrain terrain = {0};
  char line[MAX_MAP_SIDE];
  FILE *file = fopen(path, "r");
  while (fgets(line, sizeof line, file) && strncmp(line, "map", 3) != 0)
    if (strchr(line, ' '))
      *(line[0] == 'w' ? &terrain.width : &terrain.height) = (int32_t)strtol(strchr(line, ' '), NULL, 10);
  terrain.walls = NEW_ARRAY(uint8_t, (size_t)terrain.width * (size_t)terrain.height);
  for (int32_t y = 0; y < terrain.height && fgets(line, sizeof line, file); y++)
    for (int32_t x = 0; x < terrain.width; x++)
      terrain.walls[y * terrain.width + x] = !strchr(".GS", line[x]);
  fclose(file);
  return terrain;
}

static void measure_folder(const char *folder) {
  Buffer pattern = {0};
  buffer_format(&pattern, "%s/*.map", folder);
  glob_t found = {0};
  glob(pattern.data, 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++)
    measure(basename(found.gl_pathv[i]), read_terrain(found.gl_pathv[i]));
  globfree(&found);
  buffer_free(&pattern);
}

int main(void) {
  enum { SIDE = 512 };
  Random random = {2};
  printf("| map | ms to prepare | µs to set out | µs for all legs | longer than the shortest: mean, worst | "
         "µs for the planner's way | its length's error | "
         "among few dangers: µs to set out | all legs | dearer than the cheapest | "
         "among many: µs to set out | all legs | dearer than the cheapest | µs to mend |\n"
         "|---|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|\n");
  const char *folder = getenv("TROUPE_MAPS");
  if (folder) {
    measure_folder(folder);
  } else {
    measure("rubble", terrain_generate(LANDSCAPE_RUBBLE, &random, SIDE, SIDE, 20));
    measure("rocks", terrain_generate(LANDSCAPE_ROCKS, &random, SIDE, SIDE, 30));
    measure("rooms", terrain_generate(LANDSCAPE_ROOMS, &random, SIDE, SIDE, 12));
    measure("maze", terrain_generate(LANDSCAPE_MAZE, &random, SIDE, SIDE, 3));
  }
  printf(
      "\nCPU time on one thread, for %d trips a map, of which half are to a place within 80 tiles. "
      "Generated maps are 512 by 512 tiles. Walkers `avoid` one danger of radius 5 in %d tiles, and then in "
      "%d. To mend is to add or remove a door.\n",
      TRIPS, TILES_PER_WOLF[0], TILES_PER_WOLF[1]);
  if (folder)
    return 0;
  printf("\n| corridors' width | s to load | slowest tick, ms | ticks until 20 have set out | slowest "
         "mending, ms | slowest way through doors, ms |\n|---:|---:|---:|---:|---:|---:|\n");
  measure_vast_maze(1);
  measure_vast_maze(4);
  printf("\nMazes of 4,096 by 4,096 tiles without loops, so that each door cuts the map in two.\n");
  return 0;
}
