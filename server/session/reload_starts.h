// Where an entity's first values come from.
#pragma once
#include "server/world/world.h"

// The list that gives the field its starts: the blueprint's, or else its kind's.
Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field);
