// Fields that move towards a resting value by themselves. One that is at rest costs nothing.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

void drifts_open(Sim *sim);
void drifts_close(Sim *sim);
void drifts_notice(Sim *sim, const Record *record, const Change *change);
void drifts_advance(Sim *sim);
void drifts_save(const Sim *sim, Buffer *out);
void drifts_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
void drifts_carry(Sim *sim, const Earlier *earlier);
