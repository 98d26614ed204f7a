// The one rule of who sees what. Perception applies it to values and the planner to terms, each through its
// own SightLogic. In both, 0 is none or false and 1 is true.
//
// A viewer sees itself and the world. For anything else, the rule is applied to the target and then to each
// thing that holds it, until one of these links decides.
#pragma once
#include "server/lang/operators.h"
#include "server/lang/tiles.h"

enum { UNLIMITED_SIGHT = 2 * MAX_MAP_SIDE, FULL_CIRCLE = 360 };

typedef struct SightLogic {
  Value (*field)(void *link, BuiltinField field);
  Value (*apply)(void *link, Operator op, Value a, Value b);
  // Whether the position, which may be none, is within the viewer's range and behind no wall.
  Value (*covers)(void *link, Value position);
  // Whether the link holds the target, and conceals what it holds from the viewer.
  Value (*conceals)(void *link);
} SightLogic;

typedef struct Sighting {
  Value is_seen;
  Value may_be_seen; // if its holder is
  Value holder;
} Sighting;

// `room` is what the viewer is in. Each early return only spares reading fields that no longer matter.
static inline Sighting sight_of_link(const SightLogic *logic, void *link, Value entity, Value viewer,
                                     Value room) {
  Value is_hidden = logic->field(link, FIELD_HIDDEN);
  Value is_concealed = logic->apply(link, EXPR_OR, is_hidden, logic->field(link, FIELD_AWAY));
  is_concealed = logic->apply(link, EXPR_OR, is_concealed, logic->conceals(link));
  Value shows = logic->apply(link, EXPR_NOT, is_concealed, NONE);
  Value in_view = logic->apply(link, EXPR_EQUAL, entity, room);
  if (!shows || in_view == true)
    return (Sighting){.is_seen = shows};

  Value position = logic->field(link, FIELD_POS);
  Value is_off_map = logic->apply(link, EXPR_EQUAL, position, NONE);
  in_view = logic->apply(link, EXPR_OR, in_view, logic->covers(link, position));
  if (!is_off_map)
    return (Sighting){.is_seen = logic->apply(link, EXPR_AND, shows, in_view)};

  // What the viewer carries or shares a room with is seen even if that holder is hidden.
  Value holder = logic->field(link, FIELD_AT);
  Value is_in_room = logic->apply(link, EXPR_AND, logic->apply(link, EXPR_EQUAL, holder, room),
                                  logic->apply(link, EXPR_NOT_EQUAL, room, NONE));
  in_view = logic->apply(link, EXPR_OR, in_view, is_in_room);
  in_view = logic->apply(link, EXPR_OR, in_view, logic->apply(link, EXPR_EQUAL, holder, viewer));
  return (Sighting){logic->apply(link, EXPR_AND, shows, in_view), shows, holder};
}

// Whether no wall lies between two tiles. The answer is the same both ways.
bool line_is_clear(const Terrain *terrain, Value from, Value to);
// How many do. A gap between two that touch at a corner counts as one.
int32_t line_count_walls(const Terrain *terrain, Value from, Value to);
