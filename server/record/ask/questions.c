#include "server/record/ask/questions.h"

#include <stdio.h>
#include <strings.h>

#include "proto/base/spelling.h"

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
    error_set(error, STATUS_BAD_INPUT, "there is no `%s` at tick %d; did you mean `%s`?", name, tick,
              spelling.nearest);
  else
    error_set(error, STATUS_BAD_INPUT, "there is no `%s` at tick %d", name, tick);
  return NULL;
}

const char *field_written_name(const Field *field) {
  return field->name + field->is_image; // without its `~`
}

// A field of the author's own that is called `image` comes before the look.
static const Field *find_field(const Kind *kind, const char *name) {
  const Field *field = kind_field(kind, name);
  const Field *image = kind_field(kind, IMAGE_FIELD);
  return !field && image && strcmp(field_written_name(image), name) == 0 ? image : field;
}

const Field *field_named(const Record *record, const char *name, Error *error) {
  const Field *found = find_field(record->kind, name);
  if (found && found->seen_by != SEEN_BY_ENGINE)
    return found;
  // Yarn's `$job` is the field `story.job`, or else `job`.
  char in_story[200];
  snprintf(in_story, sizeof in_story, "story.%s", name + (*name == '$'));
  Spelling spelling = {.typed = name};
  const char *variable = NULL;
  EACH(field, record->kind->fields) {
    if ((*field)->seen_by == SEEN_BY_ENGINE)
      continue;
    if (strcmp((*field)->name, in_story) == 0)
      variable = (*field)->name;
    spelling_offer(&spelling, field_written_name(*field));
  }
  if (variable)
    spelling.nearest = variable;
  if (spelling.nearest)
    error_set(error, STATUS_BAD_INPUT, "%s has no field `%s`; did you mean `%s`?", record->name, name,
              spelling.nearest);
  else
    error_set(error, STATUS_BAD_INPUT, "%s has no field `%s`", record->name, name);
  return NULL;
}

Tick stretch_end(const Recording *recording, Tick tick, Tick limit) {
  Keyframe next = keyframe_after(recording, (Keyframe){.tick = tick});
  return next.id ? LESSER(GREATER(next.tick, tick), limit) : limit;
}

bool field_is_unchanged(const Replay *replay, Tick tick, Entity entity, const char *name, TickSpan *span) {
  const Field *field = field_of(replay->state, entity, name);
  return field && untouched_span(replay->recording->database, replay->keyframe.segment, tick,
                                 touched_column(field->index), entity, span);
}

const Field *field_of(const State *state, Entity entity, const char *name) {
  const Record *record = state_record(state, entity);
  return record ? find_field(record->kind, name) : NULL;
}
