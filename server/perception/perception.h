// Who perceives what. Each player's view is kept in their FIELD_PERCEIVES, so that it is recorded.
#pragma once
#include "server/perception/knowledge.h"
#include "server/perception/nearby.h"

bool perception_sees(const Sim *sim, Entity viewer, Entity target, Reads *reads);
// These append those who see the target, itself too, in order of creation: the players who are not away,
// or the entities of the kinds that have an `on_seeing`.
void perception_watching_players(const Sim *sim, Entity target, Entities *out);
void perception_witnesses(const Sim *sim, Entity target, Entities *out);
// Brings one player's view up to date, so that a command sees what happened earlier in the tick.
void perception_refresh(Sim *sim, Entity player);

// The entities that are nowhere, which every player knows by name, as of the last refresh; in order of
// creation.
const Entities *perception_nowhere(const Sim *sim);
// Appends those that have come to be nowhere or have got another name there since the last call. False if
// they were too many to keep track of.
bool perception_take_renamed(Sim *sim, Entities *out);

void perception_open(Sim *sim);
void perception_close(Sim *sim);
void perception_notice(Sim *sim, const Record *record, const Change *change);
// From the map, when an entity's tile, its own or its carrier's, has changed. Either may be NONE.
void perception_moved(Sim *sim, const Record *record, Value from, Value to);
// Ends a tick: brings every player's view up to date.
void perception_advance(Sim *sim);
