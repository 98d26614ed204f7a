// What the steps of carrying a session over share. It is a three-way merge: of the old files, of the session
// as it was played under them, and of the edited files. What still is as the old files began it follows the
// edited ones.
#pragma once
#include "proto/base/error.h"
#include "server/session/edits/alignment.h"
#include "server/session/edits/losses.h"
#include "server/session/save_transfer.h"
#include "server/sim/sim.h"

// An entity of the new session.
typedef struct Transit {
  const Record *old;     // NULL for one that the edit adds
  const Blueprint *from; // what it was made from, in the old files
  const Blueprint *to;
  const Record *record;
  Entity at; // chosen before it is written
} Transit;
typedef ARRAY(Transit *) Transits;

// The entities that one entry of `scatter` has made.
typedef struct Scattering {
  Entity first;
  Entity last;
  const Scatter *from;
  const Scatter *to; // or NULL
} Scattering;

// What the marks show that a rule or dialogue has left behind.
typedef struct Traces {
  bool has_fired_once;
  bool was_played;
} Traces;

typedef struct Carry {
  const State *old_state; // under the old world's schema, with its numbers for texts
  const World *old_world;
  const World *world;
  Renames *renames;
  Sim *sim;
  const Sim *origin; // may be NULL
  Transfer *transfer;
  Losses losses;
  Arena arena;

  Alignment alignment;
  Pairing entities;              // of the two worlds
  Entity *old_named;             // like Sim's `named`
  ARRAY(Scattering) scatterings; // in order of creation
  ARRAY(Transit) transits;       // likewise, and so by slot
  Transits standing;             // on tiles that play has chosen
  Transits displaced;            // from tiles that are gone, walled up or taken

  Value *mark_keys; // by old text: its new number, once that is known
  Traces *rule_traces;
  Traces *dialogue_traces;

  // Scratch.
  Values old_starts;
  Values starts;
  Pairs old_cells;
  Pairs cells;
} Carry;

static inline bool kinds_are_related(const Kind *a, const Kind *b) {
  return a && b && (kind_is(a, b) || kind_is(b, a));
}

static inline Loss loss_of_field(const Record *old, const Field *field, const char *what, bool is_played) {
  return (Loss){old->name, field->name, what, .is_played = is_played};
}

// blueprints.c: fills `entities`.
void match_blueprints(Carry *carry);

// scatterings.c
void find_scatterings(Carry *carry);
void store_scatterings(Carry *carry);
// NULL if it was not scattered.
const Scattering *scattering_of(const Carry *carry, Entity entity);

// entities.c: adds them with no values, and fills `transits`. False if the edited world cannot take them.
bool carry_entities(Carry *carry, Error *error);
// The name that an entity of the old files may have been given without a `was`, or NULL.
const char *guess_successor(const Carry *carry, const Blueprint *from);

// starts.c. Entities are given as their ids in the session, or NONE if they are gone.
// The first values of the single fields, by offset. A later `at` or `pos` has cleared the other.
void find_start_values(const World *world, const Blueprint *blueprint, const Entity *named, Values *out);
// Those of a set or table.
void find_start_cells(const World *world, const Blueprint *blueprint, const Entity *named, const Field *field,
                      Pairs *out);

// values.c
// All but `pos`. The index of references is quickest to fill in order of entities and fields, so `at` is
// among them.
void carry_values(Carry *carry, const Transit *transit);
// Whether play has left its mark on the entity. Where it stands counts only if `with_position`.
bool is_changed_by_play(Carry *carry, const Record *old, const Blueprint *from, bool with_position);

// places.c
// Writes `pos`, and chooses each transit's `at`.
void choose_places(Carry *carry);
// Once all values are written: finds tiles for those who have lost theirs.
void make_way(Carry *carry);

// once_blocks.c: before marks are carried, fills in `mark_keys` for those whose line was tagged or reworded.
void pair_once_blocks(Carry *carry);

// marks.c
// Its `played` counts and its marks.
void carry_marks(Carry *carry, const Record *old);
// Once all marks are carried: lists the rules and dialogues that are gone, or cut off from theirs.
void list_lost_triggers(Carry *carry);
// One of the world entity's marks. 0 is none.
Value world_mark(const State *state, const char *key);
void set_world_mark(State *state, const char *key, Value value);
