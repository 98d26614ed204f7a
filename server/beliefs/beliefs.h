// What NPCs believe of others, and which deeds they remember.
//
// All of it is kept in cells of the engine's own fields (server/world/minds.h), so it is recorded, saved and
// reloaded like any other state. What is in sight is read from the truth, and is written down only when it
// leaves. Each mind has a View, through which its goals, plans, walks and dialogues read the world.
#pragma once
#include "server/beliefs/accounts.h"
#include "server/lang/writes.h"
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

// Learning. Each leaves alone an entity that has no mind, or that knows already.

// Carries out an `inform` or a `forget`.
void beliefs_apply(Sim *sim, const Write *write);
// The mind has written the field, or with `is_onlooker` has seen that done, and so learns its value.
void beliefs_learn(Sim *sim, Entity mind, Entity subject, const Field *field, bool is_onlooker);
// A need that the scope's `self` believed to hold is false. It gives up the beliefs that misled it.
void beliefs_disprove(Sim *sim, const Scope *scope, const Expr *need);
// The mind has come to where it believed the entity to be, and that is not there.
void beliefs_lose_track(Sim *sim, Entity mind, Entity entity);

// Memories.

// The mind has done the deed, or seen it.
void memories_add(Sim *sim, Entity mind, Entity deed);
// Each of the two now believes that the other remembers it.
void memories_note_telling(Sim *sim, Entity teller, Entity hearer, Entity deed);
// Who told the mind of it: itself if it saw it, and NONE if it does not remember it or the teller is gone.
Entity memories_source(const Sim *sim, Entity mind, Entity deed, Reads *reads);
// The tick at which all forget it.
Tick deed_expiry(const Sim *sim, const Record *deed, Reads *reads);

// Gives the truth of a world with minds the functions that read them.
void beliefs_extend_truth(View *truth);

void beliefs_open(Sim *sim);
void beliefs_close(Sim *sim);
void beliefs_notice(Sim *sim, const Record *record, const Change *change);
void beliefs_moved(Sim *sim, const Record *record, Value from, Value to);
void beliefs_senses_changed(Sim *sim, const Record *record);
void beliefs_screen_changed(Sim *sim, Value tile);
// Once the world's entities are made: everyone takes a first look.
void beliefs_begin(Sim *sim);
// Before a tick begins.
void beliefs_end_restoring(Sim *sim);
// Called whenever writing pauses: brings memories, senses and beliefs up to date. Cheap if nothing is to do.
void beliefs_settle(Sim *sim);
void beliefs_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
