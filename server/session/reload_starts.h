// Compares starting values between worlds, and with what an entity holds now. Two fingerprints are equal
// if the cells have the same names, numbers and first-language texts.
#pragma once
#include "proto/model/state.h"
#include "server/world/world.h"

uint64_t starts_fingerprint(const World *world, const Blueprint *blueprint, const Field *field);
uint64_t cells_fingerprint(const State *state, const Record *record, const Field *field);
// The list that gives the field its starts: the blueprint's, or else its kind's.
Starts starts_for(const World *world, const Blueprint *blueprint, const Field *field);
