// A world's actions, indexed by what they change.
#pragma once
#include "server/planner/planner.h"

// What a step can change: a field, by its index, or one of these.
typedef enum Aspect {
  ASPECT_EXISTENCE = MAX_FIELDS,
  ASPECT_TALLY, // a count or sum that new entities add to
  ASPECT_PLACE, // where the latest `goto` led
  ASPECT_DONE,  // whether the action of a `do` goal has been taken
  ASPECT_FIXED, // what plans take as it is now, such as influence
} Aspect;

static inline bool kinds_overlap(const Kind *a, const Kind *b) {
  return a && b && (kind_is(a, b) || kind_is(b, a));
}

// One effect of one action, or one that it expects.
typedef struct EffectWriter {
  const Action *action;
  const Effect *effect;
  uint32_t aspect;
  Direction direction;
  uint16_t rank;  // among its action's
  bool sweeps;    // it changes each member of a loop over a kind
  bool is_single; // it spawns one, the first of that kind in its action, which later steps can name
  bool is_expected;
  bool clears; // it sets `at` or `pos`, and `aspect` is the other
} EffectWriter;
typedef ARRAY(EffectWriter) EffectWriters;

// An action that works on entities of a kind, of which some action makes new ones.
typedef struct User {
  const Action *action;
  const Kind *kind;
} User;

typedef struct KindFacts {
  bool is_door;    // it is solid only at times, and a plan may see to that
  bool is_movable; // it can be solid, and a plan may remove or move it
  bool is_placed;  // some action asks where one is, or goes there
} KindFacts;

struct Domain {
  const World *world;
  EffectWriters *by_action; // in the order in which they take effect
  EffectWriters *by_field;
  EffectWriters removers;
  EffectWriters spawners;
  ARRAY(User) users_of_spawns;
  ARRAY(const Action *) journeys; // those with a `goto`, if there is a map
  ARRAY(const Expr *) senses;     // each `sight`, `conceals`, `opaque` and `aware` that is not constant
  bool *is_mutable;               // by field: whether anything but the host changes it
  bool *may_shut;                 // by action
  KindFacts *kinds;               // by kind
  uint32_t small_kind;            // one with more members is not grounded whole at first; tests lower it
  bool has_doors;
  bool has_remote_doors; // whose `solid` reads more than their own fields
  bool has_movables;
  bool has_screens; // something is opaque, or has a field of view
  Map texts;        // from a hash to the first of the world's texts that has it
};

static inline const EffectWriters *domain_writers(const Domain *domain, uint32_t aspect) {
  if (aspect < ASPECT_EXISTENCE)
    return &domain->by_field[aspect];
  return aspect == ASPECT_EXISTENCE ? &domain->removers : &domain->spawners;
}

static inline bool domain_walks(const Domain *domain, const Action *action) {
  return action->destination && domain->journeys.count;
}

// Whether a plan may stop after the action, to go on with what it makes.
bool domain_makes_usable(const Domain *domain, const Action *action);
// Whether the effect sets an `at`, and by the kinds involved might put an entity into something that it
// holds.
bool domain_may_enclose(const Domain *domain, const EffectWriter *writer);

// One number for all texts that compare equal, the same in every session.
Value domain_text(const Domain *domain, const Texts *texts, Value text);
