// The values that a host writes as data, with no text to parse and no ack for each.
#pragma once
#include "proto/wire/cell_writes.h"
#include "server/sim/sim.h"

// A cell that a write has changed, and what it held just after.
typedef struct HostCell {
  Entity entity;
  uint16_t field;
  Value key;
  Value value;
} HostCell;

typedef ARRAY(HostCell) HostCells;

// A zeroed one is empty. Like commands, writes come from outside, so a keyframe has none of this.
typedef struct HostWrites {
  CellWrites waiting; // for the next tick
  HostCells written;  // in the last tick, in order: all that a recording needs in order to simulate again
  uint32_t warnings;  // for the host, since the caller last set this to 0
  Error first_warning;
  HostCell fed_walker; // the latest write to the position of one entity that is on a walk
  Tick walker_fed_at;
} HostWrites;

// Carries out those that wait. One for an entity that has gone is passed over.
void writes_apply(Sim *sim, HostWrites *writes);
void writes_free(HostWrites *writes);

// The field of that name that a host may write, or NULL.
const Field *write_find_field(const Kind *kind, const char *name, Error *error);
// Turns the write's key and value into the field's own, or says why they do not fit.
bool write_resolve(Sim *sim, const Field *field, const CellWrite *write, HostCell *cell, Error *error);
