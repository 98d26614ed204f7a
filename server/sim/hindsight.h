// What `why` collects while it simulates a recording again: who last wrote each cell, and what the systems
// note about one entity, the subject. A running session has none, and then nothing is known of the past.
// Nothing that is simulated may read it.
#pragma once
#include "server/lang/factors.h"
#include "server/sim/sim.h"

typedef struct LastWrite {
  Tick tick;
  Entity entity;
  Value before;
  Value after;
  Entity actor;         // of the effect
  Entity deed;          // the first among the arguments of what the effect belongs to
  bool is_claim;        // the effect is an `inform … that`
  bool is_at_start;     // its entity was made with it
  bool is_in_commands;  // that phase of the tick
  uint32_t fellows;     // how many others, just before in this tick, added to the cell in the same way
  const Effect *effect; // of the world's, or NULL
  const char *typed;    // the host's effect, or NULL
  bool is_written;      // by the host, as a value
} LastWrite;

// Whether an effect or the host made it, and not the engine by itself. Takes NULL.
static inline bool write_has_author(const LastWrite *write) {
  return write && (write->effect || write->typed || write->is_written);
}

typedef enum RecollectionType {
  RECALL_GOAL_BEGUN,
  RECALL_GOAL_ENDED,
  RECALL_PLAN_LOST,
  RECALL_STEP_FAILED,
  RECALL_FIRED,
  RECALL_MISSED,
  RECALL_UNSEEN,
  RECALL_PLAY_FIRED,
  RECALL_PLAY_ENDED,
} RecollectionType;

// Words that were true at a tick.
typedef struct Recollection {
  Tick tick;
  char *text;
} Recollection;

enum { NO_SUBJECT = -1 }; // NONE would match an event without an actor

struct Hindsight {
  Tick since; // it knows the ticks after this one
  Entity subject;
  bool is_in_commands;
  Entity last_old; // later entities were made in this phase
  Map writes_by_cell;
  ARRAY(LastWrite) writes;
  Map recollections_by_key;
  ARRAY(Recollection) recollections;
  Map names_by_entity; // of those that were removed
  ARRAY(const char *) names;
  Arena arena;
};

void hindsight_free(Hindsight *hindsight);
// To be told of each change of the state.
void hindsight_notice(const Sim *sim, const Record *record, const Change *change);
// As a System's `prefetch_move`.
void hindsight_prefetch_move(const Sim *sim, const Record *record, uint32_t level);

// These give NULL if none is known. With NONE for the entity, it is the last that an effect made on any.
const LastWrite *hindsight_write(const Sim *sim, Entity entity, const Field *field, Value key);
// The last that had an author, before the engine wrote the cell again.
const LastWrite *hindsight_overwritten(const Sim *sim, Entity entity, const Field *field, Value key);
// For a last write that has `fellows`: one of those, counted from the earliest.
const LastWrite *hindsight_fellow(const Sim *sim, Entity entity, const Field *field, Value key,
                                  uint32_t index);
const LastWrite *hindsight_removal(const Sim *sim, const char *name);
// Also of one that has been removed meanwhile.
const char *hindsight_name(const Sim *sim, Entity entity);

static inline bool hindsight_follows(const Sim *sim, Entity entity) {
  return sim->hindsight && sim->hindsight->subject == entity;
}

// Only while it follows the entity, and only on the thread that works on that one. It keeps a copy of the
// text, in place of the last of that type and key.
void hindsight_remember(const Sim *sim, RecollectionType type, uint64_t key, const char *text);
// NULL if there is none. Valid until the next is made.
const Recollection *hindsight_recall(const Sim *sim, Entity entity, RecollectionType type, uint64_t key);

// blame.c
// What an effect belongs to.
typedef struct EffectOwner {
  const char *sort; // action, rule, dialogue or choice
  const char *name;
  Parameters parameters;
  const Action *action; // if it is one, as is the next
  const Rule *rule;
} EffectOwner;

EffectOwner effect_owner(const World *world, const Effect *effect);
// Appends the factors, each with whoever brought it about as far as that is known.
void blame_factors(Buffer *out, const Sim *sim, const Factors *factors);
// Appends `Because FACTORS, ` if there are any, and frees them.
void blame_because(Buffer *out, const Sim *sim, Factors *factors);
// Appends the latest changes of the factors' cells from that tick on, as in `the host changed n from 1 to 2`.
// False if there are none.
bool blame_changes(Buffer *out, const Sim *sim, const Factors *factors, Tick from);
