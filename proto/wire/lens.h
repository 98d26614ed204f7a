// What a reader of the state may see, and in which language.
#pragma once
#include "proto/model/event.h"

typedef struct Lens {
  // The most private fields shown: SEEN_BY_ALL for spectators, _SELF for players, _HOST for the host
  // and _ENGINE for a recording. The first two see nothing that is hidden.
  SeenBy reach;
  int32_t language; // or EVERY_LANGUAGE
  Entity self;      // whose `self` fields are shown, and who is not hidden from itself; or NONE
} Lens;

#define RECORDING_LENS ((Lens){.reach = SEEN_BY_ENGINE, .language = EVERY_LANGUAGE})

static inline bool lens_shows_field(const Lens *lens, Entity entity, const Field *field) {
  if (field->seen_by == SEEN_BY_SELF && lens->reach == SEEN_BY_SELF)
    return entity == lens->self;
  return field->seen_by <= lens->reach;
}

static inline const Kind *lens_kind(const Lens *lens, const Record *record) {
  return lens->reach >= SEEN_BY_HOST || record->id == lens->self ? record->kind : record->kind->seen_as;
}

// Whether the reader may learn that the kind exists. Players know their own, even if it is in disguise.
static inline bool lens_shows_kind(const Lens *lens, const Schema *schema, const Kind *kind) {
  return lens->reach >= SEEN_BY_HOST || !kind_is_disguised(kind) ||
         (lens->reach == SEEN_BY_SELF && schema->player_kind && kind_is(schema->player_kind, kind));
}

static inline bool lens_hides(const Lens *lens, const State *state, Entity entity) {
  if (lens->reach >= SEEN_BY_HOST || entity == lens->self)
    return false;
  const Record *record = state_remains(state, entity);
  return record && record->values[FIELD_HIDDEN];
}
