// Visits a world's expressions, and all their parts.
#pragma once
#include "server/world/world.h"

void traits_each_expr(const Traits *traits, ExprVisit *visit, void *context);
// All but those in text for players, which a translation may change.
void world_each_expr(const World *world, ExprVisit *visit, void *context);
