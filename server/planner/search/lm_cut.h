// The LM-cut heuristic (Helmert and Domshlak, 2009), which is never too high. It finds landmarks, sets of
// moves of which every plan takes one, and shares the moves' costs out among them.
//
// It is incremental (Pommerening and Helmert, 2013): a state inherits its parent's landmarks, less those that
// the move between them is in, and only the rest is worked out anew.
#pragma once
#include "server/planner/search/search.h"

void lm_cut_begin(Search *search);
void lm_cut_free(LmCut *lm_cut);
// Sets the node's notes, and gives its estimate or DEAD_END. Its parent must have been estimated.
int64_t lm_cut_estimate(Search *search, uint32_t index);
// Sets its notes to what it inherits, and no more.
void lm_cut_inherit(Search *search, uint32_t index);
// By move: how much of the `total` of the sets of the node it takes away. Valid until the next call.
const int32_t *lm_cut_savings(Search *search, uint32_t index, int64_t *total);
