// The entities that a run of ticks has added, changed or removed.
#pragma once
#include "proto/model/state.h"

typedef ARRAY(uint64_t) Changed; // a bit for each id

// Adds those in the state's log.
static inline void changed_note(Changed *changed, const State *state) {
  ARRAY_RESIZE(*changed, (uint32_t)state->last_id / 64 + 1);
  EACH(change, state->changes)
    changed->items[change->entity / 64] |= (uint64_t)1 << change->entity % 64;
}

static inline bool changed_has(const Changed *changed, Entity entity) {
  return (uint32_t)entity / 64 < changed->count && changed->items[entity / 64] >> entity % 64 & 1;
}
