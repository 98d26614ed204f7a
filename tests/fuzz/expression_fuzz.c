// The input is tried as a condition and as an effect, and what compiles is carried out.
#include "server/effects/effects.h"
#include "server/world/typed.h"
#include "tests/support/worlds.h"

static const char WORLD[] =
    "map: {size: [8, 8]}\n"
    "kinds:\n"
    "  room: {fields: {exits: set of room, n: bool}, emits: {light: {strength: 9, radius: 2}}}\n"
    "  cart: {fields: {exits: set of room, trust: int per room}}\n"
    "  man:\n"
    "    fields: {n: int, name: text, door: [open, shut], home: room, pals: set of man,\n"
    "             trust: int per man, mood: {fear: int}, skills: 'set of [cook, open]'}\n"
    "    derived: {calm: mood.fear < n, ways: at.exits, rich: any(p.n < n for p in pals)}\n"
    "entities:\n"
    "  hall: {kind: room, exits: [hall], pos: [1, 1]}\n"
    "  ada: {kind: man, at: hall, pals: [ada]}\n"
    "actions: {walk: {by: man}}\n"
    "dialogue: {hi: {for: man}}\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const World *world;
  world = world ? world : world_from_text(WORLD);
  Sim *sim = sim_new(world, 1, 1);
  sim_populate(sim);
  Arena arena = {0};
  const char *source = arena_substring(&arena, (const char *)data, size);
  Typed typed = {world, sim->state, schema_kind(world->schema, "man"), &arena};
  Scope scope = scope_of(sim, state_find(sim->state, "ada"), NULL, 0);
  Conditions conditions;
  Effects effects;
  Error error;
  if (typed_condition(typed, source, &conditions, &error))
    conditions_hold(&scope, conditions);
  if (typed_effect(typed, source, &effects, &error))
    effects_apply(sim, &scope, effects);
  arena_free(&arena);
  sim_free(sim);
  return 0;
}
