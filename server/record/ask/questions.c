#include "server/record/ask/questions.h"

#include <strings.h>

#include "proto/base/spelling.h"
#include "server/record/file/touched.h"

const Record *actor_named(const State *state, Tick tick, const char *name, Error *error) {
  const Record *exact = state_record(state, state_find(state, name));
  if (exact)
    return exact;
  Spelling spelling = {.typed = name};
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    if (strcasecmp(record->name, name) == 0)
      return record;
    spelling_offer(&spelling, record->name);
  }
  if (spelling.nearest)
    error_set(error, STATUS_BAD_INPUT, "there is no `%s` at tick %d; did you mean `%s`?", name, tick, spelling.nearest);
  else
    error_set(error, STATUS_BAD_INPUT, "there is no `%s` at tick %d", name, tick);
  return NULL;
}

const Field *field_named(const Record *record, const char *name, Error *error) {
  Spelling spelling = {.typed = name};
  EACH(field, record->kind->fields) {
    if ((*field)->seen_by == SEEN_BY_ENGINE)
      continue;
    if (strcmp((*field)->name, name) == 0)
      return *field;
    spelling_offer(&spelling, (*field)->name);
  }
  if (spelling.nearest)
    error_set(error, STATUS_BAD_INPUT, "%s has no field `%s`; did you mean `%s`?", record->name, name, spelling.nearest);
  else
    error_set(error, STATUS_BAD_INPUT, "%s has no field `%s`", record->name, name);
  return NULL;
}

Stretch stretch_from(const Recording *recording, Keyframe from) {
  Keyframe next = keyframe_after(recording, from);
  return (Stretch){from, next, next.id ? LESSER(next.tick, recording->last) : recording->last};
}

bool stretch_may_touch(const Recording *recording, Stretch stretch, uint32_t column, Entity entity) {
  return !stretch.next.id || keyframe_touched(recording->database, stretch.next, column, entity);
}

bool stretch_may_change(const Replay *replay, Stretch stretch, Entity entity, int32_t field) {
  return stretch.from.segment != replay->keyframe.segment ||
         stretch_may_touch(replay->recording, stretch, TOUCHED_IN_EXISTENCE, entity) ||
         (field >= 0 && stretch_may_touch(replay->recording, stretch, touched_column((uint32_t)field), entity));
}

const Field *field_of(const State *state, Entity entity, const char *name) {
  const Record *record = state_record(state, entity);
  return record ? kind_field(record->kind, name) : NULL;
}
