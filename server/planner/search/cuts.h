// The LM-cut estimate, which is never too high. It finds sets of moves of which every plan takes one, and
// shares the moves' costs out among them. A state inherits its parent's sets, less those that the move
// between them is in, and only what is left is worked out anew.
#pragma once
#include "server/planner/search/search.h"

void cuts_begin(Search *search);
void cuts_free(Cuts *cuts);
// Sets the node's notes, and gives its estimate or DEAD_END. Its parent must have been estimated.
int64_t cuts_estimate(Search *search, uint32_t index);
// Sets its notes to what it inherits, and no more.
void cuts_inherit(Search *search, uint32_t index);
// By move: how much of the `total` of the sets of the node it takes away. Valid until the next call.
const int32_t *cuts_savings(Search *search, uint32_t index, int64_t *total);
