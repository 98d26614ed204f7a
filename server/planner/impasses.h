// Puts the routes to a goal that are blocked into a result's reason and chain.
#pragma once
#include "server/planner/wording.h"

// Why the need at the end of a route is not met.
typedef enum ImpasseType {
  IMPASSE_NO_ACTION,
  IMPASSE_CIRCLE,
  IMPASSE_SHORTAGE, // steps use up what it needs
  IMPASSE_NO_ORDER, // steps change what it reads, but never so that it holds
} ImpasseType;

typedef struct Impasses {
  Planner *planner;
  uint32_t count;
  Map told; // the ends of routes, and the ways to each of their links
  ARRAY(const char *) lines;
  Buffer summary;
  const char *sole_verdict; // what the summary goes on to say if it stays at one route
} Impasses;

// Empties the planner's `results`.
Impasses impasses_begin(Planner *planner);
// Leaves it out if a route that ends at the same need of the same action has been added.
void impasses_add(Impasses *impasses, const NeedWriter *writer, const ChainLink *root, ImpasseType type);
// Sets the result's chain, reason, factors and impasse, or returns false if there are no routes. Frees them.
bool impasses_end(Impasses *impasses, PlanResult *result);

// remedies.c. These are for authors, and append to the planner's `text`.
// Says so and returns true if a field's `min` or `max` rules the need out.
bool remedies_add_bound(const NeedWriter *writer, const UnmetNeed *link, const Factors *factors);
// Names the actor's effects that move the factors' numbers the wrong way, and so may be slips of the pen.
void remedies_add_own(const NeedWriter *writer, const UnmetNeed *link, const Factors *factors);
// Sets the factors' remedies, and names what they belong to. False if there are none.
bool remedies_add_others(const NeedWriter *writer, const UnmetNeed *link, Factors *factors);
