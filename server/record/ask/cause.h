// Finds who changed a field in a tick, by simulating that tick again and watching.
#pragma once
#include <jansson.h>

#include "server/record/ask/questions.h"

// Sets `cause` in `change` to action, rule, dialogue, choice, host, start, command, movement, drift or step,
// with `by`, `name`, `effect` and `place` where they apply, and appends it to the sentence.
bool find_cause(Inquiry *inquiry, Tick tick, FieldRef ref, json_t *change, Buffer *sentence, Error *error);
