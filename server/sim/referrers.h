// For each entity, the cells that refer to it: what is in a room, who calls a hall home.
// Fields that are SEEN_BY_ENGINE are left out.
#pragma once
#include "server/sim/sim.h"

// The `at` of absent players is filed under this, so that those who are there can be visited alone.
enum { AT_OF_ABSENT = FIELD_AWAY };

static inline const Field *referrer_field(const Schema *schema, Referrer referrer) {
  return schema->fields.items[referrer.field == AT_OF_ABSENT ? FIELD_AT : referrer.field];
}

// Those whose field is, holds or has as a key `target`, in order of creation. Valid until the next write.
// For `at`, it leaves out absent players.
ReferrerList referrers_through(const Sim *sim, Entity target, const Field *field);
// Those whom that leaves out.
ReferrerList referrers_absent(const Sim *sim, Entity target, const Field *field);
// Appends all that is in those from `first` on, at any depth, but for absent players.
void referrers_add_contents(const Sim *sim, Entities *holders, uint32_t first);
// Through any field.
ReferrerList referrers_of(const Sim *sim, Entity target);

void referrers_open(Sim *sim);
void referrers_close(Sim *sim);
void referrers_notice(Sim *sim, const Record *record, const Change *change);
