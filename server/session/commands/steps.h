// Finds the step that a player means, among those whose parameters have the values that they named.
#pragma once
#include "server/session/commands/things.h"

typedef ARRAY(Step) Steps;

// A zeroed one has found nothing.
typedef struct Finder {
  Steps possible; // all of one action
  Step closest;   // if none is possible, the one that meets the most needs; its action may be NULL
  uint32_t needs_met;
} Finder;

// Tries an action with `named[i]` for each parameter. One that has no values there is left to be filled
// in, from at most `limit` candidates.
void finder_try(Finder *finder, const Turn *turn, const Action *action, const Values *named, uint32_t limit);
// Takes the step, asks which was meant, or says why it cannot be taken; RESULT_NOT_MINE if nothing was found.
// Frees the finder.
Result finder_conclude(Finder *finder, Turn *turn);
// Narrows values down by those of the answers that the player has given which fit any.
void answers_narrow(const Turn *turn, ValueType type, Values *values);
bool player_may(const Turn *turn, const Action *action);
void named_values_free(Values *named);

enum { MOST_CANDIDATES = 256 };
