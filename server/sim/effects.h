// Carries out a list of effects, all at once.
#pragma once
#include "server/sim/evaluate.h"

// One effect with its operands worked out, for one member of its loop.
typedef struct Write {
  const Effect *effect;
  Entity entity;
  Value key;
  Value value; // what is assigned, added or subtracted; for a spawn, the position, and `key` is the container
} Write;
typedef ARRAY(Write) Writes;

// Appends what the effects would do, reading the state as it is. A spawn is followed by the writes
// of its `with`, whose entity is NONE.
void effects_resolve(Scope *scope, Effects effects, Writes *out);
// Of one cell's writes, the last assignment (or an insertion, over any erasure) comes first; what is
// added and subtracted follows, and the sum is clamped once. Then come spawns, then removals.
void effects_apply(Sim *sim, Scope *scope, Effects effects);

EffectScratch *effect_scratch_new(void);
void effect_scratch_free(EffectScratch *scratch);
