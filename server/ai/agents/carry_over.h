// Minds under an edited world.
#pragma once
#include "server/ai/agents.h"
#include "server/sim/earlier.h"

// Like agents_restore, but that it follows renamed words.
void agents_carry_over(Agents *agents, const Packed *saved, const Earlier *earlier);
