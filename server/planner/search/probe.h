// Carries out as much of a rough plan as the real task allows, so that one estimate serves for many steps.
#pragma once
#include "server/planner/search/search.h"

void probe_begin(Search *search);
void probe_free(Probe *probe);
// Follows the latest bill, which must be that of the node, and gives the node at which it stops.
uint32_t probe_from(Search *search, uint32_t node);
