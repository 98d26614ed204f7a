// Lookahead as in YAHSP (Vidal, 2004): carries out as much of a relaxed plan as the real task allows, so that
// one estimate serves for many steps.
#pragma once
#include "server/planner/search/search.h"

void lookahead_begin(Search *search);
void lookahead_free(Lookahead *lookahead);
// Follows the latest relaxed plan, which must be that of the node, and gives the node at which it stops.
uint32_t lookahead_from(Search *search, uint32_t node);
