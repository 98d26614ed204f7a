// Fills in an action's parameters from what a player knows, and keeps the steps whose needs seem to hold.
#pragma once

#include "server/session/commands/things.h"

typedef ARRAY(Step) StepArray;

typedef struct StepSearch {
  const Turn *turn;
  const Action *action;
  const ValueList *named; // by parameter; one without values is filled in
  Likelihood least;       // that each need must have
  uint32_t most_values;   // of one parameter that the player can tell apart, given the earlier ones
  uint32_t most_steps;
  uint32_t most_tries;
  uint32_t unseen;   // a bit for each variable that is to be something hidden; its needs are not judged
  bool is_for_offer; // a parameter that no verb names may then be STRANGER
} StepSearch;

// Appends steps, those with the nearest things first. False if it ran out of tries.
bool steps_search(const StepSearch *search, StepArray *out);

// Whether the action has verbs and none of them names the parameter, so that it is not the player's to
// choose.
bool parameter_is_implied(const Action *action, uint32_t index);
// Whether a need reads the parameter's `hidden`, as that of a verb such as `search` does.
bool parameter_seeks_hidden(const Action *action, uint32_t index);
