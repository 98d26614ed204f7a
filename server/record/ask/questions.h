// What the questions of inquiry.h share.
#pragma once
#include "server/record/ask/follower.h"
#include "server/record/file/touched.h"
#include "server/record/inquiry.h"
#include "server/record/read/cells.h"
#include "server/record/read/rerun.h"

struct Inquiry {
  Recording recording;
  Replay *replay;
  Rerun *rerun;
  Follower follower;
};

// A question's arguments, checked. Strings that were left out are NULL.
typedef struct Query {
  const char *actor;
  const char *field;
  const char *belief;
  const char *deed;
  bool wants_mind;
  const char *text;
  const char *event;
  const char *language;
  Tick tick;
  bool is_about_now; // it named no tick
  Tick from;
  Tick to;
  uint32_t limit;
} Query;

json_t *answer_why(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_history(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_search(Inquiry *inquiry, const Query *query, Error *error);
json_t *answer_timeline(Inquiry *inquiry, const Query *query, Error *error);
// The report on an actor, as lines for a terminal that are not yet escaped.
json_t *report_lines(const json_t *report, bool has_chains);

// Who last changed the field of an entity of the replay's state, and when. Moves the replay.
json_t *explain_last_change(Inquiry *inquiry, FieldRef ref, Error *error);

// Sets `tick` to that of the change, or if there is none to the first at which the field had this value.
bool find_last_change(Replay *replay, FieldRef ref, Tick *tick, bool *is_found, Error *error);
// The report on the query's `belief` or `deed`. Moves the replay and the rerun.
json_t *explain_tellers(Inquiry *inquiry, const Query *query, Error *error);

// These suggest the nearest name if there is none such.
const Record *actor_named(const State *state, Tick tick, const char *name, Error *error);
const Field *field_named(const Record *record, const char *name, Error *error);
// As authors write it.
const char *field_written_name(const Field *field);
// NULL if the entity does not exist, or has no such field.
const Field *field_of(const State *state, Entity entity, const char *name);

// The tick of the first keyframe from this one on, but no later than `limit`.
Tick stretch_end(const Recording *recording, Tick tick, Tick limit);
// Whether the field is known not to change around the tick. Only ticks of the replay's segment are known.
bool field_is_unchanged(const Replay *replay, Tick tick, Entity entity, const char *name, TickSpan *span);
