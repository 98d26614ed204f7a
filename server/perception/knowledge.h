// What one player can tell. Whatever is offered to a player, or chosen for them, is worked out from this
// alone, so that it is the same in any two worlds that look the same to them.
#pragma once

#include "server/sim/wakeups.h"

// Stands for any entity that the player has never heard of.
enum { STRANGER = INT32_MAX };

// How far a value can be trusted.
typedef enum Certainty {
  CERTAIN,
  ASSUMED, // it reads something out of sight, which is taken to be unset
  SECRET,  // it reads something that the player is never shown
} Certainty;

// Start with {sim, player}. It is valid until the state changes.
typedef struct Knowledge {
  View view; // made when first needed
  const Sim *sim;
  Entity player;
  uint64_t work; // counts the entities and conditions looked at
  // The entities that STRANGER has been compared with. For any other that is out of sight, a condition would
  // have come out as it did for STRANGER.
  Entities near_misses;
  Certainty certainty; // of the expression at hand
  bool is_listed;
  Entities seen;
  bool has_mentioned;
  Entities mentioned;
} Knowledge;

void knowledge_free(Knowledge *knowledge);

Acquaintance knowledge_of(const Knowledge *knowledge, Entity entity);
// The kind that the player takes it for.
const Kind *knowledge_kind(const Knowledge *knowledge, const Record *record);
// Whether, for all that the player knows, it is of that kind.
bool knowledge_may_be(const Knowledge *knowledge, const Record *record, const Kind *kind);
// All that is in sight but the world: the nearest first, then in order of creation.
const Entities *knowledge_seen(Knowledge *knowledge);
// Appends those known only by name, in order of creation.
void knowledge_list_names(const Knowledge *knowledge, Entities *out);
// Those of them that are somewhere, and so are known only because a field refers to them.
const Entities *knowledge_mentioned(Knowledge *knowledge);

typedef enum Likelihood { IMPOSSIBLE, DOUBTFUL, LIKELY } Likelihood;
// How likely the player finds it that a condition holds. One that turns on a secret is LIKELY.
Likelihood knowledge_judge(Knowledge *knowledge, Scope scope, const Expr *condition);
