// Questions about a session's past and present, for `troupe why` and the inspector.
#pragma once
#include <jansson.h>

#include "server/session/session.h"

typedef struct Inquiry Inquiry;

// In this first part of the time between two keyframes, `why` may simulate again from the keyframe before.
enum { LEAST_SHARE_OF_INTERVAL = 4 };

// Reads the file through a connection of its own, and follows it as it grows.
Inquiry *inquiry_open(const char *path, int64_t number, Error *error);
void inquiry_close(Inquiry *inquiry);
// For simulating again. It is 1 unless this is called before the first question.
void inquiry_set_threads(Inquiry *inquiry, uint32_t threads);

// Keys in brackets may be left out. `tick` and `to` are the last stored tick unless given, `from` the first.
//
//   why       {actor, [tick, mind, and one of field, belief and deed]}
//             → {text, text_with_chains, report}
//   history   {actor, field, [from, to, limit]}
//             → {points: [[tick, value]], complete: whether no change is left out}
//   search    {[from, to, text, actor, event, language, limit]}
//             → {events, next: the `from` to go on with, or null}
//   timeline  {[from, to]}
//             → {first, last, segments, marks: [{tick, event, count}]}
//
// docs/why.md describes the report. The texts are safe for a terminal.
// An answer may take up to a second. Any one thread at a time may ask.
json_t *inquiry_answer(Inquiry *inquiry, const char *question, const json_t *arguments, Error *error);

// The answer to `why` for a session as it is now. It needs no recording and changes nothing, but knows
// nothing of the past. If the session `is_recorded`, a last line says how to learn that.
json_t *inquiry_why_now(Session *session, const json_t *arguments, bool is_recorded, Error *error);
