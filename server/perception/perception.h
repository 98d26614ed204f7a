// Who perceives what. Each player's view is kept in their FIELD_PERCEIVES, so that it is recorded.
#pragma once
#include "server/perception/knowledge.h"
#include "server/perception/nearby.h"
#include "server/perception/sight.h"

bool perception_sees(const Sim *sim, Entity viewer, Entity target, Reads *reads);
// These three are for a View. A believer judges what others see by its beliefs.
bool perception_sees_in(const View *view, Entity viewer, Entity target, Reads *reads);
bool perception_is_screened(const View *view, Entity viewer, Value position, Reads *reads);
bool perception_blame_senses(Factors *factors, const View *view, Entity viewer, Entity target);
// These append those who see the target, itself too, in order of creation: the players who are not away,
// or those who can be witnesses.
void perception_watching_players(const Sim *sim, Entity target, Entities *out);
void perception_witnesses(const Sim *sim, Entity target, Entities *out);
// Appends the witnesses who hear a noise that the entity makes, in order of creation.
void perception_hearers(const Sim *sim, Entity source, Value noise, Entities *out);

// A player who remembers has heard of the entity, and can name it from now on. Others are left alone.
void perception_introduce(Sim *sim, Entity player, Entity entity);
// Whether it is a deed that the player remembers.
bool perception_recalls(const Sim *sim, Entity player, Entity deed);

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
void perception_prefetch_move(const Sim *sim, const Record *record, Value from, uint32_t level);
void perception_senses_changed(Sim *sim, const Record *record);
void perception_screen_changed(Sim *sim, Value tile);
// Ends a tick: brings every player's view up to date.
void perception_advance(Sim *sim);
