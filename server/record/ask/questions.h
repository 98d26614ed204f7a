// What the questions of inquiry.h share.
#pragma once
#include "server/record/inquiry.h"
#include "server/record/read/rerun.h"

struct Inquiry {
  Recording recording;
  Replay *replay;
  Rerun *rerun;
};

// A question's arguments, checked. Strings that were left out are NULL.
typedef struct Query {
  const char *actor;
  const char *field;
  const char *text;
  const char *event;
  const char *language;
  Tick tick;
  Tick from;
  Tick to;
  uint32_t limit;
} Query;

json_t *answer_why(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_history(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_search(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_timeline(Inquiry *inquiry, const Query *query, Error *error);
// Who last changed the field of an entity of the replay's state, and when. Moves the replay.
json_t *explain_last_change(Inquiry *inquiry, Entity entity, const char *field, Error *error);

// These suggest the nearest name if there is none such.
const Record *actor_named(const State *state, Tick tick, const char *name, Error *error);
const Field *field_named(const Record *record, const char *name, Error *error);
// NULL if the entity does not exist, or has no such field.
const Field *field_of(const State *state, Entity entity, const char *name);

// The ticks after one keyframe, up to the next or to the end.
typedef struct Stretch {
  Keyframe from;
  Keyframe next;
  Tick end;
} Stretch;

// Playing this many takes about half a second at worst.
enum { STRETCHES_PER_ANSWER = 12 };

Stretch stretch_from(const Recording *recording, Keyframe from);
// False if it is known that the stretch has nothing for the entity in that column of touched.h.
bool stretch_may_touch(const Recording *recording, Stretch stretch, uint32_t column, Entity entity);
// The same for a field, by its index in the segment in which the replay stands; -1 if it has none there.
bool stretch_may_change(const Replay *replay, Stretch stretch, Entity entity, int32_t field);
