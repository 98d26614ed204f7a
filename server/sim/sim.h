// A world in motion: its state, and the systems that act on it. Nothing here has a clock, a socket or a file.
#pragma once
#include "proto/model/event.h"
#include "server/lang/evaluate.h"
#include "server/world/world.h"

typedef struct Actions Actions;
typedef struct Agents Agents;
typedef struct Aggregates Aggregates;
typedef struct Beliefs Beliefs;
typedef struct Dialogues Dialogues;
typedef struct Drifts Drifts;
typedef struct EffectScratch EffectScratch;
typedef struct Hindsight Hindsight;
typedef struct Perception Perception;
typedef struct Presence Presence;
typedef struct Referrers Referrers;
typedef struct Senses Senses;
typedef struct Space Space;
typedef struct System System;
typedef struct Triggers Triggers;
typedef struct Wakeups Wakeups;
typedef struct Workers Workers;

enum { MAX_LIVING_ENTITIES = 2000000 };

// For an observer of the state that asks why a change is made. Zero outside effects.
typedef struct Cause {
  const Effect *effect;
  Entity actor;
  const Value *arguments; // of what the effect belongs to
  bool is_written;        // by the host, as a value and not as an effect
} Cause;

typedef struct Sim {
  const World *world;
  State *state;
  uint64_t seed;
  Tick tick;
  Events events;  // of this tick
  Entity *named;  // by index in world->entities; NONE once removed
  uint32_t draws; // lists of effects applied this tick, so that each draws other random numbers
  Cause cause;
  Hindsight *hindsight; // NULL unless `why` is simulating this again
  View truth;
  const System *everyone; // see system.h
  Workers *workers;
  EffectScratch *effect_scratch;

  // Kept up with every write; made anew from the state when a session is restored.
  Presence *presence;
  Referrers *referrers;
  Aggregates *aggregates;
  Senses *senses;
  Perception *perception;
  Beliefs *beliefs; // NULL in a world without minds

  // These have state of their own, which a keyframe keeps.
  Wakeups *wakeups;
  Drifts *drifts;
  Space *space;
  Actions *actions;
  Triggers *triggers;
  Dialogues *dialogue;
  Agents *agents;
} Sim;

// A scope in which expressions read the truth.
static inline Scope scope_of(const Sim *sim, Entity self, const Value *arguments, uint32_t count) {
  return scope_in(&sim->truth, self, arguments, count);
}

// The world as the entity believes it to be, which for most is the truth.
static inline const View *sim_beliefs(const Sim *sim, Entity entity) {
  return sim->truth.as_seen_by ? sim->truth.as_seen_by(&sim->truth, entity) : &sim->truth;
}

// What the engine goes by when it thinks or speaks for the entity. Players do their own thinking.
static inline const View *sim_view(const Sim *sim, Entity entity) {
  const View *view = sim_beliefs(sim, entity);
  return view->believer && state_builtin(sim->state, entity, FIELD_IS_PLAYER) ? &sim->truth : view;
}

// The Sim behind a scope's view.
static inline const Sim *scope_sim(const Scope *scope) {
  return scope->view->source;
}

// Makes the entities that the world's files name.
void sim_create_named(Sim *sim);
// Sets `named` from the names of the entities that exist, after a state has been read in.
void sim_find_named(Sim *sim);

// state_set, with the language's rules: setting `at` or `pos` clears the other, nothing ends up inside
// itself or off the map, and no cell refers to an entity that is gone.
// False if the write was left out for one of the first two reasons.
bool sim_write(Sim *sim, Entity entity, const Field *field, Value key, Value value);
// Makes an entity with its starting values, and no event. Without a name it gets the next of `kind_1`,
// `kind_2`, ….
Entity sim_create(Sim *sim, const Blueprint *blueprint, const char *name);
// Gives an entity its kind's and its blueprint's starting values: all of them, or `only` one field's.
void sim_apply_starts(Sim *sim, Entity entity, const Blueprint *blueprint, const Field *only);

static inline void sim_set_builtin(Sim *sim, Entity entity, BuiltinField field, Value value) {
  sim_write(sim, entity, schema_builtin(sim->world->schema, field), 0, value);
}

static inline const Traits *sim_traits(const Sim *sim, const Record *record) {
  return &sim->world->traits[record->kind->index];
}

static inline bool subject_includes(const Sim *sim, Subject subject, const Record *record) {
  return subject.entity == WHOLE_KIND ? kind_is(record->kind, subject.kind)
                                      : sim->named[subject.entity] == record->id;
}

static inline Tick ticks_after(Tick tick, Tick ticks) {
  return value_saturate((int64_t)tick + ticks);
}
