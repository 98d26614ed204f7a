#include "server/perception/nearby.h"

#include "server/perception/sight.h"
#include "server/space/space.h"

// Whether it has one value for all members of the loop.
static bool is_steady(const Expr *expr, uint32_t variable) {
  if (!expr || expr->op == EXPR_CONSTANT || expr->op == EXPR_ENTITY)
    return true;
  if (expr->op == EXPR_VARIABLE)
    return (uint32_t)expr->value != variable;
  return (expr->op == EXPR_FIELD || expr->op == EXPR_TILE || operator_is_pure(expr->op)) &&
         is_steady(expr->a, variable) && is_steady(expr->b, variable) && is_steady(expr->c, variable);
}

// One who is inside something also sees what is not on the map.
static bool bound_by_sight(Nearby *nearby, Scope *scope, uint32_t variable, const Expr *sees) {
  if (!expr_is_variable(sees->b, variable) || !is_steady(sees->a, variable))
    return false;
  const Record *viewer = state_record(scope->view->state, evaluate(scope, sees->a));
  if (!viewer)
    return false;
  Viewpoint viewpoint = viewpoint_in(scope->view, viewer, scope->reads);
  nearby->centre = viewpoint.tile;
  nearby->reach = viewpoint.sight;
  return !viewpoint.room;
}

static bool bound_by_distance(Nearby *nearby, Scope *scope, uint32_t variable, const Expr *distance,
                              const Expr *limit) {
  if (distance->op != EXPR_DISTANCE || !is_steady(limit, variable))
    return false;
  bool is_from_first = is_steady(distance->a, variable);
  const Expr *centre = is_from_first ? distance->a : distance->b;
  const Expr *member = is_from_first ? distance->b : distance->a;
  if (!is_steady(centre, variable) || member->op != EXPR_TILE || !expr_is_variable(member->a, variable))
    return false;
  nearby->centre = evaluate(scope, centre);
  nearby->reach = radius_of(&scope->view->state->schema->terrain, evaluate(scope, limit));
  return true;
}

static bool find_bound(Nearby *nearby, Scope *scope, uint32_t variable, const Expr *condition) {
  switch (condition->op) {
  case EXPR_SEES:
    return bound_by_sight(nearby, scope, variable, condition);
  case EXPR_LESS:
  case EXPR_LESS_EQUAL:
    return bound_by_distance(nearby, scope, variable, condition->a, condition->b);
  case EXPR_GREATER:
  case EXPR_GREATER_EQUAL:
    return bound_by_distance(nearby, scope, variable, condition->b, condition->a);
  default:
    return false;
  }
}

static void fill_batch(Nearby *nearby, const Sim *sim, const Kind *kind) {
  nearby->count = nearby->taken = 0;
  const Terrain *terrain = &sim->world->schema->terrain;
  Box box = box_around(terrain, nearby->centre, nearby->reach);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, kind); sweep_next(&sweep);) {
    Entity entity = sweep.spot->entity;
    bool is_full = nearby->count == NEARBY_BATCH;
    if (entity <= nearby->last || (is_full && entity > nearby->batch[NEARBY_BATCH - 1]) ||
        squared_separation(terrain, nearby->centre, sweep.spot->tile) > squared_reach(nearby->reach))
      continue;
    nearby->count += !is_full;
    uint32_t place = nearby->count - 1;
    for (; place && nearby->batch[place - 1] > entity; place--)
      nearby->batch[place] = nearby->batch[place - 1];
    nearby->batch[place] = entity;
  }
}

bool nearby_bound(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition) {
  const Sim *sim = scope_sim(scope);
  const Terrain *terrain = &sim->world->schema->terrain;
  // The world is seen from everywhere.
  if (!terrain->width || loop->kind->index == ROOT_KIND ||
      !find_bound(nearby, scope, loop->variable, condition))
    return false;
  if (!nearby->centre || !on_map(terrain, point_of(nearby->centre)) ||
      nearby->reach > GREATER(terrain->width, terrain->height) / 4)
    return false;
  nearby->reach = GREATER(nearby->reach, 0);
  nearby->last = NONE;
  reads_add_members(scope, loop->kind, nearby->centre, nearby->reach);
  return true;
}

bool nearby_begin(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition) {
  if (!nearby_bound(nearby, scope, loop, condition))
    return false;
  fill_batch(nearby, scope_sim(scope), loop->kind);
  return true;
}

Entity nearby_next(Nearby *nearby, const Sim *sim, const Kind *kind) {
  if (nearby->taken == NEARBY_BATCH)
    fill_batch(nearby, sim, kind);
  if (nearby->taken == nearby->count)
    return NONE;
  nearby->last = nearby->batch[nearby->taken++];
  return nearby->last;
}
