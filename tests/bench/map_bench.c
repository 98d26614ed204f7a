// The map's parts on their own: views and kept aggregates.
#include <stdio.h>
#include <time.h>

#include "server/sim/aggregates.h"
#include "tests/support/maps.h"

static double cpu_ms(void) {
  return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static void step_within(Sim *sim, Random *random, Entity entity, int32_t side) {
  int32_t direction = random_below(random, 4);
  int32_t x = position_x(map_position(sim, entity)) + (direction == 0) - (direction == 1);
  int32_t y = position_y(map_position(sim, entity)) + (direction == 2) - (direction == 3);
  const uint8_t *walls = sim->world->schema->terrain.walls;
  if (x >= 0 && y >= 0 && x < side && y < side && !(walls && walls[y * side + x]))
    sim_set_builtin(sim, entity, FIELD_POS, position_at(x, y));
}

static void time_views(int32_t entities, int32_t viewers, int32_t walls, const char *target) {
  enum { SIDE = 256, TICKS = 200 };
  Random random = {1};
  Sim *sim = map_open_random("kinds: {unit: {sight: 16}}", &random, SIDE, SIDE, walls);
  Entity first = sim->state->last_id + 1;
  for (int32_t i = 0; i < entities; i++)
    sim_set_builtin(sim, map_spawn(sim, "unit", map_random_tile(sim, &random)), FIELD_IS_PLAYER, i < viewers);
  map_tick(sim);
  double began = cpu_ms();
  for (int32_t tick = 0; tick < TICKS; tick++) {
    for (int32_t i = 0; i < entities / 4; i++)
      step_within(sim, &random, first + random_below(&random, entities), SIDE);
    map_tick(sim);
  }
  printf("| %d | %d | %d%% | %.2f | %s |\n", entities, viewers, walls, (cpu_ms() - began) / TICKS, target);
  map_close(sim);
}

static void time_aggregates(int32_t farmers) {
  Random random = {3};
  Sim *sim = map_open(
      "kinds: {farmer: {fields: {food: int}}}\n"
      "actions: {eat: {by: farmer, effects: food = sum(f.food for f in farmer if f != self) % 7 + 1}}\n",
      1, 1);
  const Expr *sum = sim->world->actions.items[0].effects.items[0].value;
  Entity first = sim->state->last_id + 1;
  for (int32_t i = 0; i < farmers; i++)
    map_spawn(sim, "farmer", NONE);
  map_tick(sim);
  enum { TURNS = 500000 };
  double began = cpu_ms();
  for (int32_t turn = 0; turn < TURNS; turn++) {
    Scope scope = scope_of(sim, first + random_below(&random, farmers), NULL, 0);
    map_set_field(sim, scope.variables[SELF], "food", 0, evaluate(&scope, sum));
    aggregates_refresh(sim);
    state_settle(sim->state);
  }
  printf("| %d | %.0f |\n", farmers, 1e6 * (cpu_ms() - began) / TURNS);
  map_close(sim);
}

int main(void) {
  printf("| entities | players with `sight: 16` | walls | CPU ms a tick | target |\n"
         "|---:|---:|---:|---:|---|\n");
  time_views(10000, 0, 0, "");
  time_views(10000, 200, 0, "about 0.5");
  time_views(10000, 200, 10, "");
  time_views(12000, 2000, 0, "well within 50");
  printf(
      "\nA quarter of the entities step in each tick, on 256 by 256 tiles. The time covers the writes, the "
      "spatial index and the players' views.\n\n"
      "| members | CPU ns a turn |\n|---:|---:|\n");
  for (int32_t farmers = 1000; farmers <= 100000; farmers *= 10)
    time_aggregates(farmers);
  printf("\nIn a turn, one member reads the sum of all the others' food and then changes its own.\n");
  return 0;
}
