// Questions about a session's past and present, for `troupe why` and the inspector.
#pragma once
#include <jansson.h>

#include "server/session/session.h"

typedef struct Inquiry Inquiry;

// Reads the file through a connection of its own, and follows it as it grows.
Inquiry *inquiry_open(const char *path, int64_t number, Error *error);
void inquiry_close(Inquiry *inquiry);

// Without `at`, a question is about the last stored tick. Every key but `actor` and `field` may be left out.
//   why       {actor, at, field}                    → {actor, tick, lines: [sentence], goals, plan, change}
//   history   {actor, field, from, to, limit}       → {points: [[tick, value]]}
//   search    {from, to, text, actor, event, limit} → {events: [event], next: the tick to go on from, or null}
//   timeline  {}                                    → {first, last, segments, marks: [{tick, event, count}]}
// An answer may take up to a second. Any one thread at a time may ask.
json_t *inquiry_answer(Inquiry *inquiry, const char *question, const json_t *arguments, Error *error);

// The answer to `why` for a session as it is now. It needs no recording, and changes nothing.
json_t *inquiry_why_now(Session *session, const char *actor, Error *error);
