// For authors: why a walker stands still or takes the way that it does.
#include "server/sim/hindsight.h"
#include "server/space/pushing.h"
#include "server/space/roam.h"

// The direct way is looked for among the tiles that are this near to its two ends.
enum { DIRECT_MARGIN = 20, LONGEST_DIRECT_SEARCH = 128 };

// What `avoid` adds to some steps.
typedef struct Fare {
  int64_t total;
  int32_t highest;
  Value dearest; // the tile with that toll
} Fare;

static Fare fare_of(Tolls *tolls, Value start, const RouteSteps *steps) {
  Fare fare = {0};
  Point point = point_of(start);
  for (uint32_t i = steps->count; i-- > 0;) {
    point = point_step(point, route_direction(steps->items[i]));
    int32_t toll = toll_at(tolls, point);
    fare.total += toll;
    if (toll > fare.highest)
      fare = (Fare){fare.total, toll, position_of(point)};
  }
  return fare;
}

// The steps of one who avoids nothing, as far as the route has been worked out.
static void find_direct_steps(const Sim *sim, const Route *route, RouteSteps *steps) {
  Aim aim = route->waypoints.count ? (Aim){ARRAY_LAST(route->waypoints).tile, 0} : route->aim;
  Tolls none;
  tolls_init(&none, sim, NULL);
  if (straight_way(&none, route->start, aim, steps) >= 0 ||
      tile_distance(route->start, aim.tile) > LONGEST_DIRECT_SEARCH)
    return;
  int32_t most_cost =
      octile_cost(point_of(route->start), point_of(aim.tile), 0) + 2 * DIRECT_MARGIN * STRAIGHT_COST;
  Pathfinder *finder = pathfinder_borrow(sim, 0);
  jump_search(&finder->jumps, sim->space, (TileQuery){route->start, aim, .is_careful = true}, most_cost,
              steps);
  pathfinder_give_back(sim, finder);
}

static void blame_expr(Buffer *out, const Sim *sim, Scope scope, const Expr *expr) {
  Factors factors = {0};
  factors_add(&factors, &scope, expr);
  blame_factors(out, sim, &factors);
  factors_free(&factors);
}

static const char *explain_avoiding(Buffer *cause, const Sim *sim, const Record *record, const Route *route) {
  Tolls tolls;
  tolls_init(&tolls, sim, record);
  if (!tolls.avoid || !route->steps.count || route->start != body_of(sim, record)->tile)
    return NULL;
  RouteSteps steps = {0};
  find_direct_steps(sim, route, &steps);
  Fare direct = fare_of(&tolls, route->start, &steps);
  Fare taken = fare_of(&tolls, route->start, &route->steps);
  ARRAY_FREE(steps);
  bool is_detour = direct.total > taken.total;
  if (!is_detour && !taken.total)
    return NULL;
  blame_expr(cause, sim, scope_of(sim, record->id, is_detour ? &direct.dearest : &taken.dearest, 1),
             tolls.avoid);
  buffer_format(cause, ", and `avoid: %.*s` ", (int)tolls.avoid->source_length, tolls.avoid->source);
  if (!is_detour) {
    buffer_format(cause, "makes its way as costly as %lld more tiles, with no cheaper one found",
                  (long long)taken.total);
    return "walks into what it avoids on its way to";
  }
  buffer_format(cause, "would add %lld tiles to the direct way", (long long)direct.total);
  if (taken.total)
    buffer_format(cause, " but adds only %lld to this one", (long long)taken.total);
  return "takes a detour on its way to";
}

static bool passes_all(void *context, Entity obstacle) {
  (void)context;
  (void)obstacle;
  return true;
}

static const char *explain_shut_door(Buffer *cause, const Sim *sim, Entity actor, const Mover *mover) {
  if (!sim->space->has_doors)
    return NULL;
  WayQuery query = {actor, .target = mover->target, .reach = mover->reach, .measures = true};
  Way open = space_way(sim, &query, NULL, NULL);
  query.may_pass = passes_all;
  Entities doors = {0};
  Way direct = space_way(sim, &query, &doors, NULL);
  const Record *door = doors.count ? state_record(sim->state, doors.items[0]) : NULL;
  ARRAY_FREE(doors);
  if (!door || !is_door(sim_traits(sim, door)) || !open.exists || direct.length >= open.length)
    return NULL;
  blame_expr(cause, sim, scope_of(sim, door->id, NULL, 0), sim_traits(sim, door)->solid);
  Value saved = open.length - direct.length;
  buffer_format(cause, ", and so %s shuts a way that is %d tile%s shorter", door->name, saved,
                saved == 1 ? "" : "s");
  return "takes a detour on its way to";
}

static bool explain_no_speed(Buffer *cause, const Sim *sim, const Record *record) {
  if (speed_of(sim, record) > 0)
    return false;
  const Expr *speed = sim_traits(sim, record)->speed;
  if (speed->op != EXPR_CONSTANT) {
    blame_expr(cause, sim, scope_of(sim, record->id, NULL, 0), speed);
    buffer_add(cause, ", and so ");
  }
  buffer_format(cause, "the `speed` of %s is %d", record->name, speed_of(sim, record));
  return true;
}

static void explain_long_search(Buffer *cause, const Sim *sim, Entity walker) {
  const Entities *line = &sim->space->movement->long_searchers;
  uint32_t ahead = 0;
  while (ahead < line->count && line->items[ahead] != walker)
    ahead++;
  if (ahead)
    buffer_format(cause, "the search for its way takes long, and waits for %u other%s", ahead,
                  ahead == 1 ? "" : "s");
  else
    buffer_add(cause, "the search for so long a way is not over");
}

static const char *explain_turning(Buffer *cause, const Route *route) {
  Value tile = route->turned_at[0];
  if (!tile)
    return NULL;
  buffer_format(cause,
                "it looked for another way at [%d, %d], where its `avoid` had made the way ahead costly",
                position_x(tile), position_y(tile));
  return "takes a detour on its way to";
}

static bool explain_halt(Buffer *cause, const Sim *sim, const Record *record, const Mover *mover) {
  uint32_t heading = walker_heading(sim, record);
  const Record *ahead = heading != NO_DIRECTION && walker_is_ready(sim, record)
                            ? walker_at(sim, point_step(walker_point(sim, record), heading))
                            : NULL;
  if (explain_no_speed(cause, sim, record))
    return true;
  if (mover->long_search)
    explain_long_search(cause, sim, record->id);
  else if (ahead)
    buffer_format(cause, "%s is in the way", ahead->name);
  return mover->long_search || ahead;
}

const char *space_explain_walk(Buffer *cause, const Sim *sim, Entity actor) {
  const Record *record = state_record(sim->state, actor);
  const Mover *mover = body_of(sim, record)->mover;
  if (!mover || mover->journey != JOURNEY_UNDER_WAY || !body_of(sim, record)->tile)
    return NULL;
  if (explain_halt(cause, sim, record, mover))
    return "stands still on its way to";
  const char *detour = explain_avoiding(cause, sim, record, &mover->route);
  detour = detour ? detour : explain_shut_door(cause, sim, actor, mover);
  return detour ? detour : explain_turning(cause, &mover->route);
}

// The first that some neighbouring tile passes, or NULL.
static const Preference *preference_in_force(const Sim *sim, const Record *record) {
  Point here = walker_point(sim, record);
  uint32_t free_steps = ground_free_steps(&sim->space->ground, here);
  EACH(preference, sim_traits(sim, record)->roam->prefer)
    for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
      if (!(free_steps >> direction & 1))
        continue;
      Value tile = position_of(point_step(here, direction));
      Scope scope = scope_of(sim, record->id, &tile, 1);
      scope.salt = (uint32_t)tile;
      if (!roam_skips(sim, record, tile) && conditions_hold(&scope, preference->where))
        return preference;
    }
  return NULL;
}

void space_explain_roaming(Buffer *out, const Sim *sim, Entity actor) {
  const Record *record = state_record(sim->state, actor);
  Buffer cause = {0};
  if (!body_of(sim, record)->standing)
    buffer_add(&cause, "it does not stand on the map");
  else if (!explain_no_speed(&cause, sim, record) && roam_choose(sim, record) == NO_DIRECTION)
    buffer_add(&cause, "every tile beside it is blocked or skipped");
  const Preference *preference = cause.size ? NULL : preference_in_force(sim, record);
  buffer_format(out, "%s%s", cause.size ? "cannot roam, as " : "roams", buffer_string(&cause));
  buffer_free(&cause);
  if (!preference)
    return;
  const Expr *score = preference->score;
  if (score)
    buffer_format(out, " to the %s %.*s", preference->lowest ? "lowest" : "highest",
                  (int)score->source_length, score->source);
  EACH(condition, preference->where)
    buffer_format(out, " %s %.*s", condition == preference->where.items ? "where" : "and",
                  (int)condition->expr->source_length, condition->expr->source);
}
