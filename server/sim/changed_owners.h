// A system that saves a tick ahead of a keyframe saves again those entities that the tick has changed. This
// is their list in the keyframe. Both functions give it in order and without repeats, and the caller frees
// that.
#pragma once
#include "proto/model/value.h"
#include "proto/wire/pack.h"

Entities changed_owners_save(Buffer *out, const Entities *changed);
Entities changed_owners_restore(const Packed *saved);
