// What the files of this folder share.
#pragma once
#include "server/beliefs/beliefs.h"
#include "server/perception/perception.h"
#include "server/space/space.h"

// Each is about a hash of a mind and one more number. Two that collide only wake each other's readers in
// vain.
enum {
  CHANNEL_BELIEF_OF_ENTITY = CHANNEL_BELIEFS, // anything that it believes of that entity
  CHANNEL_BELIEF_OF_FIELD,                    // that field of anyone
  CHANNEL_BELIEF_OF_KIND,                     // where one of that kind is; the first of several
};

// So that a kind whose whereabouts nobody watches costs next to nothing.
enum { BELIEF_KIND_CHANNELS = CHANNEL_SPACE - CHANNEL_BELIEF_OF_KIND };

// In place of a field: the `memories.deeds` of any kind.
enum { ANY_MEMORY = MAX_FIELDS };

static inline Topic mind_topic(uint32_t channel, Entity mind, int32_t about) {
  return topic_of(channel, (int32_t)(uint32_t)hash_number(pair_key(mind, about)) | 1);
}

static inline Topic whereabouts_topic(Entity mind, const Kind *kind) {
  return mind_topic(CHANNEL_BELIEF_OF_KIND + (uint32_t)kind->index % BELIEF_KIND_CHANNELS, mind, kind->index);
}

// A table of times holds 1 + a tick, or one of these.
enum {
  FORGOTTEN = -1,   // it has been made to forget, which outweighs a sighting and a starting value
  AT_THE_START = 1, // what `knows` gives, which is never forgotten
};

// What is learned in tick 0 is newer than the start.
static inline Tick time_of_learning(const Sim *sim) {
  return GREATER(sim->tick, 1);
}

typedef struct Believer {
  const Mentality *mentality;
  Entities in_sight; // of the kinds that it tracks, sorted
  View view;
} Believer;

// An entity as one who sees and is seen, as of the last settling.
typedef struct Sightlines {
  Viewpoint viewpoint; // of a mind that tracks anything
  bool must_look;      // it is among the lookers
  bool must_show;      // and among the shown
  bool sees_far;
  Believer *believer; // or NULL
  const bool *tracks; // its mentality's, or NULL
  Entities watchers;  // the minds that have it in sight, sorted
} Sightlines;

// One worker's findings. Each is a mind and an entity, as a pair_key.
typedef struct Scout {
  Numbers flips;    // it has come into sight, or left it
  Numbers suspects; // it is not where it is believed to be
  Entities candidates;
  Entities found;
  ARRAY(uint32_t) slots;
  char padding[64];
} Scout;

// A starting value that refers to an entity.
typedef struct StartReference {
  uint32_t field;
  Entity target;
  Entity holder;
} StartReference;

typedef struct MemoryChange {
  Entity mind;
  Entity deed;
  Entity teller;
} MemoryChange;

struct Beliefs {
  ARRAY(Sightlines) by_slot;
  // By slot: someone may believe that it holds something. Being true of too many costs only time.
  ARRAY(bool) is_holder;
  ARRAY(bool) is_hidden; // by slot
  Entities far_sighted;  // too much so to be found by sweeping the map
  int32_t sight;         // none of the other minds sees further

  // The starting values that some minds know.
  Grid start_grid;                        // has no cells if no position is among them
  ARRAY(StartReference) start_references; // sorted

  bool is_ready;     // else the state is still being filled, and what changes is no news
  bool was_restored; // since the last tick

  // What has happened since the last settling.
  Entities lookers;   // minds whose view may have changed
  Entities shown;     // entities that may have come into someone's sight, or left it
  Entities shifted;   // the same, with all that they hold
  ARRAY(Change) undo; // of learned fields
  ARRAY(MemoryChange) memory_changes;

  // Scratch.
  Scout *scouts;
  Numbers undo_order;
  Numbers spare;
  Pairs cells;
  Entities contents;
  Sleepers woken;
  Reads reads;
  Reads news;
};

static inline Sightlines *sightlines_of(const Sim *sim, const Record *record) {
  return &sim->beliefs->by_slot.items[record->slot];
}

// NULL if the entity is gone, or has no mind.
static inline Believer *believer_of(const Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record ? sightlines_of(sim, record)->believer : NULL;
}

// NULL unless it learns where some things are.
static inline const Lesson *lesson_of_places(const Mentality *mentality) {
  return mentality->by_field[FIELD_POS];
}

// tables.c: one belief, in its cells.

// What a mind believes of one field of one entity.
typedef struct Belief {
  Tick time;            // LEARNED_NOW if it is the truth; NEVER_LEARNED if there is none
  Tick expiry;          // when it will be forgotten, or 0
  const Lesson *lesson; // NULL if it is common knowledge
  Entity subject;
  const Field *field;
  Entity keeper; // the mind, or for a starting value the world
  const BeliefTables *tables;
} Belief;

Familiarity familiarity_with(const Sim *sim, const Lesson *lesson, const Record *subject);
// `reads` gets only what the mind's `forgets` reads.
Belief belief_find(const Sim *sim, Entity mind, Entity subject, const Field *field, Reads *reads);
// The same for when the mind saw the entity, which has no field.
Belief sighting_find(const Sim *sim, Entity mind, Entity subject, Reads *reads);
Value belief_value(const Sim *sim, const Belief *belief, Value key);
// As view_next_cell.
Pair belief_next_cell(const Sim *sim, const Belief *belief, uint32_t *cursor);
// Replaces `out` with all its cells. A single field has one, whose key is 0.
void belief_cells(const Sim *sim, const Belief *belief, Pairs *out);
void tables_store(Sim *sim, Entity keeper, const BeliefTables *tables, Entity subject, const Pairs *cells);
// `stamp` is 1 + a tick, FORGOTTEN, or 0 for the time at which the mind last saw the subject.
void tables_stamp(Sim *sim, Entity mind, const BeliefTables *tables, Entity subject, Value stamp,
                  Entity source);
// A hint that the mind is about to note a departure: first for the tables' heads, and then for their cells.
void tables_prefetch(const Sim *sim, const Record *mind, bool of_cells);
// Called for each new belief. Now and then it frees the cells of what is forgotten or gone.
void tables_tidy(Sim *sim, Entity mind, Entity subject, const Field *grown);

static inline bool belief_is_stored(const Belief *belief) {
  return belief->time != LEARNED_NOW && belief->time != NEVER_LEARNED;
}

static inline Belief belief_of_truth(Entity subject, const Field *field) {
  return (Belief){LEARNED_NOW, .subject = subject, .field = field};
}

// starts.c: what `knows` gives.

// Notes the values of the known entities that have none noted: of all, or only of those that the files name.
void starts_record(Sim *sim, bool only_named);
void starts_index(Sim *sim);
// The first whose field referred to the target, from those after `after`; or NONE.
Entity starts_next_holder(const Sim *sim, Entity target, const Field *field, Entity after);

// sightings.c

void sightings_mark_looker(Sim *sim, const Record *record);
void sightings_mark_shown(Sim *sim, const Record *record);
void sightings_forget(Sim *sim, const Record *removed);
void sightings_settle(Sim *sim);
// Finds anew what is in whose sight. Writes nothing, and wakes nobody.
void sightings_rebuild(Sim *sim);

// learning.c

// Writes down what the mind last saw of an entity that has just left its sight.
void learning_note_departure(Sim *sim, Entity mind, const Record *subject);
// Whether the viewer would see a thing at that `pos` or `at`.
bool place_is_in_view(const Sim *sim, const Viewpoint *viewpoint, const Field *field, Value place,
                      Reads *reads);
// Whether the mind sees that the entity is not where it believes it to be.
bool place_is_refuted(const Sim *sim, Entity mind, Entity subject);
// If so, it no longer knows where that is.
void learning_check_place(Sim *sim, Entity mind, Entity subject);
// Notes that the mind's beliefs about the subject have changed. `by_sight` is for one that came or left.
void learning_list_news(Sim *sim, Entity mind, const Record *subject, bool by_sight);
// Wakes those who read what was noted.
void learning_spread_news(Sim *sim);

// view.c
View view_of_mind(const Sim *sim, Entity mind);

// places.c: the functions of a believer's View that are about where things are.
Value believed_tile(const View *view, Entity entity, Reads *reads);
bool believed_lost(const View *view, Entity entity, Reads *reads);
Entity believed_next_holder(const View *view, Entity target, const Field *field, Entity after, Reads *reads);
// Appends all that it believes to be in those from `first` on, at any depth.
void believed_add_contents(const View *view, Entities *holders, uint32_t first);

// nearby.c: and those that search the map.
Entity believed_nearest(Scope *scope, NearestQuery query);
bool believed_occupied(const View *view, const Kind *kind, Value position, Reads *reads);
bool believed_begin_nearby(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition);
Entity believed_next_nearby(const View *view, Nearby *nearby, const Kind *kind);

// memories.c

// Whether the mind, which remembers, believes that the other does.
bool memories_are_shared(const Sim *sim, Entity mind, Entity other, Entity deed);
// As view_next_cell, over those deeds.
Pair memories_next_shared(const Sim *sim, Entity mind, Entity other, uint32_t *cursor);
void memories_share(Sim *sim, Entity mind, Entity other, Entity deed, bool is_shared);
// Drops what is more than it can hold.
void memories_trim(Sim *sim, const Record *mind);
void memories_settle(Sim *sim);

// Whether the believer has only beliefs about this field of that entity, which is a `memories.deeds`.
static inline bool is_others_memory(const View *view, Entity entity, const Field *field) {
  const Sim *sim = view->source;
  return sim->world->minds.roles[field->index].is_memory && view->believer && entity != view->believer &&
         believer_of(sim, view->believer)->mentality->deeds;
}
