// Candidates are tried strictly from the nearest outwards, so that what a search reads does not depend on
// the order of the index.
#include "server/space/ring.h"

enum { WIDE_RADIUS = 24, LEAST_CROWD = 48 };

static bool can_reach(Scope *scope, Entity entity) {
  const Sim *sim = scope_sim(scope);
  Value from = space_tile_of(sim, scope->variables[SELF], NULL);
  Value tile = scope->view->tile(scope->view, entity, NULL);
  if (!from || !tile)
    return !from;
  if (terrain_is_hosts(sim->space->terrain))
    return !space_host_bars(sim, scope->variables[SELF], entity, scope->reads);
  if (ground_has_way(&sim->space->ground, PASSAGE_CLEARED, from, (Aim){tile, 1}))
    return true;
  reads_add_openings(sim, PASSAGE_CLEARED, from, (Aim){tile, 1}, scope->reads);
  return false;
}

static bool is_claimed(Scope *scope, Entity entity) {
  return scope->view->claimed(scope->view, entity, scope->variables[SELF], scope->reads);
}

bool space_can_use(Scope *scope, Entity entity) {
  return !is_claimed(scope, entity) && can_reach(scope, entity);
}

static Entity first_that_fits(Scope *scope, NearestQuery query, Ring *ring) {
  // Who reads a good part of a kind had better watch its fields as a whole.
  if (ring->count > GREATER(LEAST_CROWD, state_count(scope->view->state, query.loop->kind) / 8))
    scope->in_crowd |= 1U << query.loop->variable;
  for (uint32_t tried = 0; ring->count; tried++) {
    if (query.loop->filter && tried % BATCH_SIZE == 0)
      ring_prefetch(ring, scope_sim(scope), query);
    Entity entity = ring_take(ring);
    scope->variables[query.loop->variable] = entity;
    if (entity == scope->variables[SELF] || (query.loop->filter && !evaluate(scope, query.loop->filter)))
      continue;
    if (query.to_be_used && is_claimed(scope, entity))
      continue;
    if (query.to_be_used && !can_reach(scope, entity))
      ring->has_unreachable = true;
    else if (query.nearer && query.nearer->count < query.most_nearer)
      ARRAY_PUSH(*query.nearer, entity);
    else
      return entity;
  }
  return NONE;
}

void reads_add_members(Scope *scope, const Kind *kind, Value from, int32_t radius) {
  const Terrain *terrain = &scope->view->state->schema->terrain;
  uint32_t scale = 0;
  while (scale < SCALES - 1 && 1 << scale_bits(scale) < radius >> terrain->fine_bits)
    scale++;
  reads_add_box(scope->reads, kind_channel(kind, scale), scale_bits(scale),
                box_around(terrain, from, radius));
}

// One who is shut in need not look further than its walls. The effort to find out grows with the search.
static int32_t limit_by_enclosure(Scope *scope, int32_t searched, int32_t limit) {
  const Sim *sim = scope_sim(scope);
  Value from = space_tile_of(sim, scope->variables[SELF], NULL);
  const Regions *regions = sim->space->ground.regions[PASSAGE_CLEARED];
  Box box;
  uint32_t patches = SIDES + (uint32_t)(squared_reach(searched) / CLUSTER_TILES);
  if (!regions_enclose(regions, regions_outset(regions, from), patches, &box))
    return limit;
  reads_add_box(scope->reads, CHANNEL_CLEARED, CLUSTER_BITS, box);
  Point here = point_of(from);
  Value furthest = position_at(GREATER(here.x - box.low.x, box.high.x - here.x),
                               GREATER(here.y - box.low.y, box.high.y - here.y));
  return LESSER(limit, tile_distance(position_at(0, 0), furthest) + 2);
}

static Entity search_outwards(Scope *scope, NearestQuery query, bool has_trigger) {
  const Sim *sim = scope_sim(scope);
  const Terrain *terrain = sim->space->terrain;
  int32_t limit = LESSER(query.within, terrain->width + terrain->height);
  Entity found = NONE;
  Ring ring;
  Value start = space_tile_of(sim, query.after, scope->reads);
  ring.terrain = terrain;
  ring.beyond = start ? pair_key((int32_t)squared_separation(terrain, query.from, start), query.after) : 0;
  ring.reach = -1;
  ring.many = ring.spare = (Numbers){0};
  ring.has_unreachable = false;
  uint32_t in_crowd = scope->in_crowd;
  for (int32_t radius =
           (FIRST_RADIUS << terrain->fine_bits) + (start ? radius_between(terrain, query.from, start) : 0);
       !found && ring.reach < squared_reach(limit);
       radius += radius < WIDE_RADIUS << terrain->fine_bits ? radius : radius / 3) {
    ring.reach = squared_reach(LESSER(radius, limit));
    ring.count = ring.many.count = 0;
    ring_fill(&ring, sim, query.loop->kind, query.from,
              box_around(terrain, query.from, LESSER(radius, limit)));
    found = first_that_fits(scope, query, &ring);
    ring.beyond = pair_key((int32_t)LESSER(ring.reach, INT32_MAX), INT32_MAX);
    if (!found && ring.has_unreachable && radius < limit && !terrain_is_hosts(terrain) &&
        query.from == space_tile_of(sim, scope->variables[SELF], NULL))
      limit = limit_by_enclosure(scope, radius, limit);
  }
  scope->in_crowd = in_crowd;
  ARRAY_FREE(ring.many);
  ARRAY_FREE(ring.spare);
  if (scope->reads && !has_trigger)
    reads_add_members(scope, query.loop->kind, query.from,
                      found ? radius_between(terrain, query.from, space_tile_of(sim, found, NULL)) : limit);
  return found;
}

// Of what is not on the map, that in the same room comes first.
static int64_t remoteness(const Scope *scope, Value from, Entity entity) {
  const View *view = scope->view;
  Value tile = from ? view->tile(view, entity, scope->reads) : NONE;
  if (tile)
    return squared_separation(&scope->view->state->schema->terrain, from, tile);
  Entity room = view_builtin(view, scope->variables[SELF], FIELD_AT);
  if (!room)
    return INT64_MAX;
  return view_read(view, entity, FIELD_AT, scope->reads) == room ? INT64_MAX - 1 : INT64_MAX;
}

// The lowest comes first.
static int64_t rank_of(Scope *scope, NearestQuery query, Entity entity) {
  if (!query.loop->score)
    return remoteness(scope, query.from, entity);
  scope->variables[query.loop->variable] = entity;
  return (int64_t)INT32_MAX - evaluate(scope, query.loop->score);
}

// A `best` may be of what is on no map, such as a deed, or of what is yet to be found.
static bool is_eligible(Scope *scope, NearestQuery query, Entity entity) {
  const View *view = scope->view;
  if (query.loop->score && !view->tile(view, entity, scope->reads))
    return !query.to_be_used || !is_claimed(scope, entity);
  return !(view->believer && view->has_lost(view, entity, scope->reads)) &&
         (!query.to_be_used || space_can_use(scope, entity));
}

static bool is_absent(const Scope *scope, Entity entity) {
  const Record *record = state_record(scope->view->state, entity);
  reads_add_presence(scope->reads, record);
  return record && record_is_absent(record);
}

Entity space_nearest_of_all(const Scope *outer, NearestQuery query) {
  Scope scope = *outer; // a walk that is left early leaves its traces
  Entity self = scope.variables[SELF];
  int64_t reach = query.within < INT32_MAX ? squared_reach(query.within) : INT64_MAX;
  int64_t unbeatable = query.from || query.loop->score ? 0 : remoteness(&scope, NONE, self);
  reads_add(scope.reads, topic_of(FIELD_AT, self));
  int64_t start = query.after ? rank_of(&scope, query, query.after) : -1;
  Entity found = NONE;
  Walk walk = walk_begin(&scope, query.loop);
  walk_skip_absent(&walk);
  while (reach >= unbeatable && walk_next(&walk)) {
    Entity entity = scope.variables[query.loop->variable];
    if (is_absent(&scope, entity))
      continue;
    int64_t how_far = rank_of(&scope, query, entity);
    bool is_later = how_far > start || (how_far == start && entity > query.after);
    if (entity != self && is_later && how_far <= reach && is_eligible(&scope, query, entity)) {
      found = entity;
      reach = how_far - 1;
    }
  }
  return found;
}

static bool is_tile_of(const Expr *expr, uint32_t variable) {
  return expr->op == EXPR_TILE && expr_is_variable(expr->a, variable);
}

static bool is_distance_to(const Expr *expr, uint32_t variable) {
  return expr->op == EXPR_DISTANCE && ((is_tile_of(expr->a, SELF) && is_tile_of(expr->b, variable)) ||
                                       (is_tile_of(expr->b, SELF) && is_tile_of(expr->a, variable)));
}

Value space_reach(Scope *scope, const Expr *condition, uint32_t variable, uint32_t unbound) {
  Operator op = condition->op;
  if (op == EXPR_AND) {
    Value first = space_reach(scope, condition->a, variable, unbound);
    Value second = space_reach(scope, condition->b, variable, unbound);
    return LESSER(first, second);
  }
  if (!operator_has(op, OP_ORDERS))
    return INT32_MAX;
  bool less = op == EXPR_LESS || op == EXPR_LESS_EQUAL;
  const Expr *limit = less ? condition->b : condition->a;
  if (!is_distance_to(less ? condition->a : condition->b, variable) || limit->variables & unbound)
    return INT32_MAX;
  if (!scope && limit->op != EXPR_CONSTANT)
    return INT32_MAX;
  if (!scope) // the constant bounds are for proximity triggers, which count whole tiles
    return limit->type.base == TYPE_INT ? GREATER(limit->value, 0) : INT32_MAX;
  Value reach = evaluate(scope, limit);
  return radius_of(&scope->view->state->schema->terrain, GREATER(reach, 0));
}

NearestQuery space_bound_nearest(Scope *scope, NearestQuery query) {
  uint32_t variable = query.loop->variable;
  if (query.loop->score) {
    query.within = INT32_MAX;
  } else if (!query.from && query.loop->filter) {
    Value reach = space_reach(scope, query.loop->filter, variable, 1U << variable);
    query.within = LESSER(query.within, reach);
  }
  if (query.bound)
    *query.bound = query.within;
  return query;
}

Entity space_nearest(Scope *scope, NearestQuery query) {
  const Sim *sim = scope_sim(scope);
  const Kind *kind = query.loop->kind;
  query = space_bound_nearest(scope, query);
  Topic proximity =
      scope->reads && !query.from ? proximity_topic(sim, scope->variables[SELF], kind, query.within) : 0;
  if (proximity)
    reads_add(scope->reads, proximity);
  if (!query.from)
    query.from = space_tile_of(sim, scope->variables[SELF], proximity ? NULL : scope->reads);
  if (query.within < 0 || (!query.from && query.within < INT32_MAX))
    return NONE;
  bool past_the_map = query.after && !space_tile_of(sim, query.after, NULL);
  if (!kind || !query.from || past_the_map || query.loop->score || sim->world->shuns_fast_paths ||
      !on_map(sim->space->terrain, point_of(query.from)))
    return space_nearest_of_all(scope, query);
  Entity found = search_outwards(scope, query, proximity != 0);
  if (found && proximity) { // either may move away
    space_tile_of(sim, scope->variables[SELF], scope->reads);
    space_tile_of(sim, found, scope->reads);
  }
  return found || query.within < INT32_MAX || query.to_be_used ? found : space_nearest_of_all(scope, query);
}
