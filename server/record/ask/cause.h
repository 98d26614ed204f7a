// Finds who changed a field in a tick, by simulating that tick again and watching.
#pragma once
#include <jansson.h>

#include "server/record/read/cells.h"
#include "server/record/read/rerun.h"

// Sets `cause` in `change` to action, rule, dialogue, choice, host, start, command, movement, drift or step,
// with `by`, `name`, `effect` and `place` where they apply, and appends it to the sentence.
bool find_cause(Rerun *rerun, Tick tick, FieldRef ref, json_t *change, Buffer *sentence, Error *error);
