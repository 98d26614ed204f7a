#include "server/planner/horizon.h"

enum { NEAREST_IF_BARRED = 8, NEAREST_IF_USED_UP = 100, NEAREST_GROWTH = 8, GROWTH = 4 };

bool horizon_is_narrow(const Horizon *horizon, Omissions omissions) {
  return (omissions.has_more_nearest && omissions.uses_up_nearest && horizon->nearest < NEAREST_IF_USED_UP) ||
         (omissions.has_unborn && horizon->unborn == FIRST_UNBORN);
}

bool horizon_weigh_more(Horizon *horizon, Omissions omissions) {
  if (horizon->nearest > 1 || !omissions.has_barred_nearest || !omissions.has_more_nearest)
    return false;
  horizon->nearest = NEAREST_IF_BARRED;
  return true;
}

static bool take_more_nearest(Horizon *horizon, Omissions omissions, bool is_ruled_out) {
  bool wants_many = (omissions.uses_up_nearest && !is_ruled_out) || omissions.has_crowd_of_nearest;
  if (!omissions.has_more_nearest || !(wants_many || omissions.has_barred_nearest))
    return false;
  horizon->nearest = wants_many && horizon->nearest < NEAREST_IF_USED_UP ? NEAREST_IF_USED_UP
                                                                         : horizon->nearest * NEAREST_GROWTH;
  return true;
}

bool horizon_widen(Horizon *horizon, Omissions omissions, bool is_ruled_out) {
  bool has_grown = false;
  if (omissions.has_more_ways && horizon->ways < MOST_WAYS) {
    horizon->ways = LESSER(horizon->ways * GROWTH, MOST_WAYS);
    has_grown = true;
  }
  has_grown |= take_more_nearest(horizon, omissions, is_ruled_out);
  if (omissions.has_unborn && !is_ruled_out && horizon->unborn < MOST_UNBORN) {
    horizon->unborn = LESSER(horizon->unborn * GROWTH, MOST_UNBORN);
    has_grown = true;
  }
  if (!has_grown && omissions.has_movables && !horizon->moves_obstacles)
    horizon->moves_obstacles = has_grown = true;
  return has_grown;
}

const char *horizon_limit(const Horizon *horizon, Omissions omissions) {
  if (omissions.has_unborn && horizon->unborn == MOST_UNBORN)
    return "its steps would have to name more than 192 new entities of a kind";
  if (omissions.has_deep_nesting)
    return "its steps can put things into each other in more than 2,048 ways";
  if (omissions.has_more_ways)
    return "there are more than 4,096 ways through the doors to try";
  return NULL;
}
