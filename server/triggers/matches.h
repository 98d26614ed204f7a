// Finds the bindings for which a `when` holds, without trying them all. Each part of the condition is
// checked as soon as its parameters have values, and one such as `p.at = self.at` or `p in friends` says
// where to look.
#pragma once
#include "server/triggers/reactions.h"

// Sets the reaction's `sieves`.
void matches_prepare(Reaction *reaction, Arena *arena);
// Visits them in the order of bindings_each. The scope has self, and the parameters that the cue gives.
void matches_each(Scope *scope, const Reaction *reaction, void (*visit)(Scope *, void *), void *context);
