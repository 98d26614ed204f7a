#include "server/session/reload_starts.h"

Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field) {
  EACH(start, blueprint->starts)
    if (start->field == field)
      return blueprint->starts;
  return world->traits[blueprint->kind->index].starts;
}
