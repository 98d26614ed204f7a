// What a host that owns the space tells and is told.
#include "client/lib/internal.h"

static void set_for_pair(TroupeClient *host, TroupeEntity holder, const char *field, TroupeEntity key,
                         TroupeInput value) {
  troupe_set_member(host, holder, troupe_field_id(host, field), &(TroupeInput){TROUPE_ENTITY, .number = key},
                    &value);
}

void troupe_set_sight(TroupeClient *host, TroupeEntity viewer, TroupeEntity target, bool sees) {
  set_for_pair(host, viewer, "in_sight", target, (TroupeInput){TROUPE_BOOL, .number = sees});
}

void troupe_set_way_cost(TroupeClient *host, TroupeEntity walker, TroupeEntity target, float cost) {
  set_for_pair(host, walker, "way_cost", target, (TroupeInput){TROUPE_NUMBER, .real = cost});
}

bool troupe_event_walk(const TroupeEvent *event, TroupeWalk *walk) {
  bool is_step = event->type == TROUPE_START || event->type == TROUPE_FINISH;
  if (!is_step || !troupe_event_count(event, "with.to") ||
      strcmp(troupe_event_string(event, "action"), "goto") != 0 || !event->id)
    return false;
  *walk = (TroupeWalk){.to = {troupe_event_real(event, "with.to.0"), troupe_event_real(event, "with.to.1"),
                              troupe_event_real(event, "with.to.2")},
                       .reach = troupe_event_real(event, "with.reach")};
  return true;
}
