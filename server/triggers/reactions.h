// What rules and dialogues have in common, worked out once for a world.
#pragma once
#include "server/sim/wakeups.h"

// A rule or a dialogue. What is needed to look at it comes first.
typedef struct Reaction {
  Subject subject;
  uint32_t number; // dialogues come first, each sort in the world's order
  uint32_t bit;    // for a `when` without parameters: its place among those of its kind
  bool has_bit;
  bool indexed; // reads only self's own fields, so the threshold index watches it
  const Trigger *trigger;
  const Dialogue *dialogue; // NULL for a rule
  const Rule *rule;         // NULL for a dialogue
  const char *label;        // "rule NAME" or "dialogue NAME"
  uint64_t label_hash;
  const Loop *sieves; // by variable: where to find its values, and what they must pass; see matches.h
} Reaction;
typedef ARRAY(const Reaction *) ReactionList;

// A reaction for one entity, with values for its parameters.
typedef struct Firing {
  const Reaction *reaction;
  Entity self;
  Value arguments[MAX_PARAMETERS];
} Firing;
typedef ARRAY(Firing) Firings;

typedef struct Reactions {
  Arena arena;
  LIST(Reaction) all;
  Names by_label;
  Map first_names;       // see first_names.h
  ReactionList *watched; // by kind, without what it inherits: those that fire by `when` or `every`
  uint32_t *bit_counts;  // by kind, with what it inherits
  Map by_cue;            // to 1 + an index in `cued`
  ARRAY(ReactionList) cued;
} Reactions;

void reactions_init(Reactions *reactions, const World *world);
void reactions_free(Reactions *reactions);
// Those that answer a cue, or NULL. The built-in cues have no action.
const ReactionList *reactions_to(const Reactions *reactions, Cue cue, const Action *action);

// A dialogue goes by what its speaker believes, and a rule by the truth.
static inline const View *reaction_view(const Sim *sim, const Reaction *reaction, Entity self) {
  return reaction->dialogue ? sim_view(sim, self) : &sim->truth;
}

// Entities that are gone read as none.
Scope firing_scope(const Sim *sim, const Firing *firing);
Firing firing_in_scope(const Reaction *reaction, const Scope *scope);
// Stands for the values of the parameters from `first` on, whatever is edited or translated.
uint64_t firing_fingerprint(const Sim *sim, const Firing *firing, uint32_t first);
bool firings_equal(const Firing *a, const Firing *b);
