// What the steps of carrying a session over share. It is a three-way merge: of the old files, of the session
// as it was played under them, and of the edited files. What still is as the old files began it follows the
// edited ones.
//
// The merge may go in several rounds, as the live migration of a virtual machine does. Each brings the new
// state up to date with a later moment of the old one, and leaves alone the entities that are *settled*: play
// has not changed them since they were merged, and what they became depends on nothing else that may change.
// The rounds before the last make a *draft*. The result is that of one round at the last moment.
#pragma once
#include "proto/base/error.h"
#include "server/session/edits/alignment.h"
#include "server/session/edits/changed.h"
#include "server/session/edits/losses.h"
#include "server/session/save_transfer.h"
#include "server/sim/batches.h"
#include "server/sim/sim.h"

typedef struct Whereabouts {
  Entity at;
  Value pos;
} Whereabouts;

// An entity on its way to the new session.
typedef struct Transit {
  const Record *old;     // NULL for one that the edit adds. Stale if it was settled when the round began
  const Blueprint *from; // what it was made from, in the old files
  const Blueprint *to;
  const Record *record; // NULL for one that the edit drops
  Entity id;
  Whereabouts place; // chosen before it is written
  bool is_standing;  // on a tile that play has chosen
  bool has_marks;
  bool has_fixed_name; // it does not depend on the names of others
  bool is_settled;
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
  const World *old_world;
  const World *world;
  Renames *renames;
  Sim *sim;
  Alignment alignment;
  Blueprint *old_plain; // by kind: those with no first values of their own
  Blueprint *plain;
  Pairing entities;              // of the two worlds
  ARRAY(Scattering) scatterings; // in order of creation
  Buffer scattered;              // the mark that keeps those
  ARRAY(Transit) transits;       // in order of creation
  Entity newest;                 // later entities have no transit yet
  Entity *old_named;             // like Sim's `named`

  // Of one round.
  const State *old_state; // under the old world's schema, with its numbers for texts
  Transfer *transfer;
  Losses losses;
  Arena arena;
  Transits pending;   // those that it merges, in order of creation
  Transits displaced; // from tiles that are gone, walled up or taken
  Value *mark_keys;   // by old text: its new number, once that is known
  Traces *rule_traces;
  Traces *dialogue_traces;

  // Scratch.
  Values old_starts;
  Values starts;
  Pairs old_cells;
  Pairs cells;
} Carry;

// For a loop over a list of them: fetches the records of one that is soon to come.
static inline void prefetch_transits(Transit *const *next, Transit *const *end) {
  enum { LOOK_AHEAD = 8 };
  if (end - next <= 2 * LOOK_AHEAD)
    return;
  prefetch(next[2 * LOOK_AHEAD]);
  prefetch_record(next[LOOK_AHEAD]->old);
  prefetch_record(next[LOOK_AHEAD]->record);
}

static inline bool kinds_are_related(const Kind *a, const Kind *b) {
  return a && b && (kind_is(a, b) || kind_is(b, a));
}

static inline Loss loss_of_field(const Record *old, const Field *field, const char *what, bool is_played) {
  return (Loss){old->name, field->name, what, .is_played = is_played};
}

// rounds.c
// Of the state, any moment will do.
Carry *carry_new(const World *old_world, bool knows_old_files, const State *old_state, Sim *sim);
void carry_free(Carry *carry);
// Each runs a round, or gives false and does nothing if the edited world cannot take the entities. `changed`
// has all that play has changed since the round before. The last leaves the losses in the Carry.
bool carry_draft(Carry *carry, const State *old_state, const Changed *changed);
bool carry_finish(Carry *carry, const State *old_state, const Changed *changed, Error *error);

// blueprints.c: fills `entities`.
void match_blueprints(Carry *carry);

// scatterings.c
void find_scatterings(Carry *carry);
void store_scatterings(Carry *carry);
// NULL if it was not scattered.
const Scattering *scattering_of(const Carry *carry, Entity entity);

// entities.c
// False if an entity of the edited world has a player's name.
bool check_players(const World *world, const State *old_state, Error *error);
// These fill `transits`, and add the entities with only their marks.
void carry_old_entities(Carry *carry, const Changed *changed);
void add_new_entities(Carry *carry);
// It must have one.
Transit *transit_of(const Carry *carry, Entity entity);
// The name that an entity of the old files may have been given without a `was`, or NULL.
const char *guess_successor(const Carry *carry, const Blueprint *from);

// starts.c. Entities are given as their ids in the session, or NONE if they are gone.
// The first values of the single fields, by offset. A later `at` or `pos` has cleared the other.
void find_start_values(const World *world, const Blueprint *blueprint, const Entity *named, Values *out);
// Those of a set or table.
void find_start_cells(const World *world, const Blueprint *blueprint, const Entity *named, const Field *field,
                      Pairs *out);
// Whether a first value refers to one of the world's entities that these two take for different ones.
bool starts_differ(const World *world, const Blueprint *blueprint, const Entity *named, const Entity *others);

// values.c
// All but `pos`. The index of references is quickest to fill in order of entities and fields, so `at` is
// among them.
void carry_values(Carry *carry, Transit *transit);
// Takes out what an earlier round has written in a set or table.
void empty_table(State *state, const Record *record, const Field *field);
// Whether play has left its mark on the entity. Where it stands counts only if `with_position`.
bool is_changed_by_play(Carry *carry, const Record *old, const Blueprint *from, bool with_position);

// places.c
// Chooses the place of each that is pending, and writes its `pos`.
void choose_places(Carry *carry);
// Once all values are written: finds tiles for those who have lost theirs.
void make_way(Carry *carry);

// once_blocks.c: before marks are carried, fills in `mark_keys` for those whose line was tagged or reworded.
void pair_once_blocks(Carry *carry);

// marks.c
// Its `played` counts and its marks.
void carry_marks(Carry *carry, Transit *transit);
// Only notes the traces, for one whose marks an earlier round has carried.
void trace_marks(Carry *carry, const Record *old);
// Once all marks are carried: lists the rules and dialogues that are gone, or cut off from theirs.
void list_lost_triggers(Carry *carry);
// One of the world entity's marks. 0 is none.
Value world_mark(const State *state, const char *key);
void set_world_mark(State *state, const char *key, Value value);
