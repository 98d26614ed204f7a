// Finds the step that a player means, among those whose parameters have the values that they named.
#pragma once

#include "server/session/commands/search.h"

// The readings of one command that have been tried. A zeroed one has found nothing.
typedef struct Finder {
  StepArray likely;   // all of one action, as are the next
  StepArray implied;  // with a STRANGER for the world to fill in
  StepArray doubtful; // by what is out of the player's sight
  Step closest;       // if there is none of those, the one that meets the most needs; its action may be NULL
  uint32_t needs_met;
  bool gave_up; // some reading had too many ways to fill in what was left out
} Finder;

// Tries an action with `named[i]` for each parameter. One that has no values there is filled in.
void finder_try(Finder *finder, const Turn *turn, const Action *action, const ValueList *named);
// Takes the step, asks which was meant, or says why it cannot be taken; RESULT_NOT_MINE if nothing was found.
// Frees the finder.
Result finder_conclude(Finder *finder, Turn *turn);

// The step whose refusal the player would read, if they can tell that there is none to take. Else its action
// is NULL.
Step refused_step(const Turn *turn, const Action *action, const ValueList *named);

bool player_may(const Turn *turn, const Action *action);
