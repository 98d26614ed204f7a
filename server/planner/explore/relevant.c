// Gathers the entities that the ways to the goal involve.
#include "server/planner/explore/internal.h"

enum { MOST_DETOURS = 8, OTHER_ROUTES = 2, LOOKED_INTO = 32 };

typedef struct RelevantSubgoal {
  Subgoal *subgoal;
  uint8_t detours;
} RelevantSubgoal;

typedef struct Gatherer {
  Explorer *explorer;
  Entities *out;
  Entities *routes;
  ARRAY(RelevantSubgoal) open;
  Values stops;  // places in which the actor has more to do than to pass through
  Values chosen; // entities for which another of their kind might do
} Gatherer;

static void gather_subgoal(Gatherer *gatherer, Subgoal *subgoal, uint8_t detours) {
  if (subgoal->depth > detours)
    return;
  subgoal->depth = detours + 1;
  ARRAY_PUSH(gatherer->open, (RelevantSubgoal){subgoal, detours});
}

static void gather_entity(Gatherer *gatherer, Value symbol) {
  Entity entity = symbols_decode(&gatherer->explorer->query.symbols, TYPE_ENTITY, symbol);
  if (entity > 0)
    ARRAY_PUSH(*gatherer->out, entity);
}

static void gather_support(Gatherer *gatherer, const Subgoal *served, const Support *support,
                           uint8_t detours) {
  for (; support; support = support->earlier) {
    const OpenCell *cell = support->subgoal ? support->subgoal->cell : NULL;
    if (support->subgoal)
      gather_subgoal(gatherer, support->subgoal, detours);
    else
      gather_entity(gatherer, support->entity);
    if (cell && cell != served->cell && is_actors_place(cell->name))
      ARRAY_PUSH(gatherer->stops, support->subgoal->value.least);
    if (support->is_chosen)
      ARRAY_PUSH(gatherer->chosen, support->entity);
  }
}

// Gathers the first of that kind in the container, and what it lies in.
static bool gather_within(Gatherer *gatherer, Value container, const Kind *kind) {
  Explorer *explorer = gatherer->explorer;
  Values *scratch = &explorer->grounder.scratch;
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  uint32_t first = scratch->count;
  bool is_found = false;
  explorer_push_list(explorer,
                     (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY, container, .field = at, .skips_absent = true});
  for (uint32_t i = first; i < LESSER(scratch->count, first + LOOKED_INTO) && !is_found; i++) {
    Value thing = scratch->items[i];
    is_found = symbol_is(&explorer->grounder, thing, kind) || gather_within(gatherer, thing, kind);
    if (is_found)
      gather_entity(gatherer, thing);
  }
  scratch->count = first;
  return is_found;
}

// The towel that is soonest to be had may lie far from the bath. One that is where the actor has to go anyway
// makes for a shorter plan.
static void gather_handy(Gatherer *gatherer) {
  const Symbols *symbols = &gatherer->explorer->query.symbols;
  Map seen = {0};
  EACH(chosen, gatherer->chosen) {
    const Kind *kind = symbols->items[*chosen].kind;
    if (map_get(&seen, pair_key(NONE, kind->index + 1)))
      continue;
    map_put(&seen, pair_key(NONE, kind->index + 1), true);
    EACH(stop, gatherer->stops)
      if (*stop > 0 && !map_get(&seen, pair_key(*stop, kind->index))) {
        map_put(&seen, pair_key(*stop, kind->index), true);
        gather_within(gatherer, *stop, kind);
      }
  }
  map_free(&seen);
}

static bool is_passable(const Method *way) {
  bool is_clear = way->blockers;
  EACH(part, way->parts)
    is_clear &= (*part)->is_reached;
  return is_clear;
}

// The cheapest by the explorer's reckoning may not be so in a plan, so a few others go along. The latest to
// be found have the barriers that are easiest to clear.
static void gather_routes(Gatherer *gatherer, const Subgoal *subgoal) {
  const Symbols *symbols = &gatherer->explorer->query.symbols;
  Value target = subgoal->route->trip.target;
  uint32_t room = OTHER_ROUTES * gatherer->explorer->exploration.quota;
  for (const Method *way = subgoal->methods; way; way = way->next) {
    if (!is_passable(way) || (way != subgoal->best && !room))
      continue;
    room -= way != subgoal->best;
    for (uint32_t i = 0; i < way->parts.count; i++) {
      gather_subgoal(gatherer, way->parts.items[i], 0);
      ARRAY_PUSH(*gatherer->routes, symbols_decode(symbols, TYPE_ENTITY, way->blockers[i]));
    }
    ARRAY_PUSH(*gatherer->routes, symbols_decode(symbols, TYPE_ENTITY, target ? target : ACTOR_SYMBOL));
    ARRAY_PUSH(*gatherer->routes, NONE);
  }
}

static void gather_witnesses(Gatherer *gatherer, RelevantSubgoal relevant) {
  const Subgoal *subgoal = relevant.subgoal;
  const Field *field = subgoal->cell ? subgoal->cell->name.field : NULL;
  if (field)
    gather_entity(gatherer, subgoal->cell->name.holder);
  if (field && field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY)
    gather_entity(gatherer, subgoal->cell->name.key);
  if (field && field->type.base == TYPE_ENTITY && is_point(subgoal->value))
    gather_entity(gatherer, subgoal->value.least);
  if (subgoal->route)
    gather_routes(gatherer, subgoal);
  gather_support(gatherer, subgoal, subgoal->support, relevant.detours);
  for (const Witness *other = subgoal->others; other && relevant.detours; other = other->next)
    gather_support(gatherer, subgoal, other->support, relevant.detours - 1);
}

// What a condition that could not be followed is about, and the actor's way there if one has been found.
static void gather_named(Gatherer *gatherer) {
  Explorer *explorer = gatherer->explorer;
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  OpenCell *place = open_cell(explorer, (CellName){at, .holder = ACTOR_SYMBOL}, NULL);
  gather_entity(gatherer, place->present);
  EACH(symbol, explorer->named) {
    gather_entity(gatherer, *symbol);
    gather_subgoal(gatherer, value_subgoal(explorer, place, point_at(*symbol)), 0);
  }
}

void explorer_list_relevant(Explorer *explorer, Entities *out, Entities *routes) {
  Gatherer gatherer = {explorer, out, .routes = routes};
  // One who wants several of a thing needs other witnesses of a subgoal. With a greater quota, so do those.
  uint8_t detours = (uint8_t)LESSER(__builtin_ctz(explorer->exploration.quota) / 2, MOST_DETOURS);
  out->count = routes->count = 0;
  for (uint32_t variable = 0; variable <= explorer->grounder.goal->is.parameters.count; variable++)
    if (explorer->grounder.goal_binding.symbols >> variable & 1)
      gather_entity(&gatherer, explorer->grounder.goal_binding.values[variable]);
  gather_named(&gatherer);
  gather_subgoal(&gatherer, explorer->goal, detours);
  for (const Method *method = explorer->goal->methods; method; method = method->next)
    EACH(part, method->parts)
      gather_subgoal(&gatherer, *part, detours);
  while (gatherer.open.count)
    gather_witnesses(&gatherer, gatherer.open.items[--gatherer.open.count]);
  gather_handy(&gatherer);
  entities_order(out, 0);
  ARRAY_FREE(gatherer.stops);
  ARRAY_FREE(gatherer.chosen);
  ARRAY_FREE(gatherer.open);
}
