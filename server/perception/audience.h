// Who can be a witness: an entity that an `on_seeing` may be for.
#pragma once
#include "server/world/world.h"

typedef struct Witnesses {
  ARRAY(const Kind *) kinds; // with their descendants
  int32_t sight;             // none of them sees further
} Witnesses;

void witnesses_init(Witnesses *witnesses, const World *world);
void witnesses_free(Witnesses *witnesses);
