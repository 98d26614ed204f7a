// Changes the world as effects say: writes cells, spawns entities and removes them.
#pragma once

#include "server/effects/deeds.h"
#include "server/lang/writes.h"
#include "server/sim/sim.h"

enum { MAX_TEXT_BYTES = 64 << 10 };

// All at once: every operand is worked out first. Then come the cells, each merged by the rule of
// server/lang/merge.h, then spawns, then removals.
void effects_apply(Sim *sim, Scope *scope, Effects effects);

typedef struct WrittenCell {
  Entity entity;
  const Field *field;
} WrittenCell;
typedef LIST(const WrittenCell) WrittenCells;

// The learned fields that the latest list of effects has written, whether or not that changed them.
WrittenCells effects_written(const Sim *sim);
// Fills in a text, and adds it to the state's. Below 0 if it is too long.
Value effects_make_text(Sim *sim, Scope *scope, const Prose *prose);

// Makes one of a kind. NONE, with a warning, if there are MAX_LIVING_ENTITIES already.
Entity effects_spawn(Sim *sim, const Kind *kind);
// Once it has its place and fields, which decide who sees it appear.
void effects_report_spawn(Sim *sim, Entity entity);
// Clears every reference to it, and reports it.
void effects_remove(Sim *sim, Entity entity);

void effects_open(Sim *sim);
void effects_close(Sim *sim);
