// Drops history, and gives its space back to the disk.
#pragma once
#include "server/record/file/catalog.h"

bool recording_drop(const Recording *recording, Error *error);
// Moves `first` up to the tick. It only gets as far as the keyframe before that where this engine cannot
// simulate the recording, or a server is still writing after that keyframe.
bool recording_prune(Recording *recording, Tick before, uint32_t threads, Error *error);
// Within the caller's transaction, drops the ticks up to the second keyframe, unless that leaves fewer than
// `kept`. Taking one such step at a time, a recorder never holds up its commits for long.
void recording_prune_step(Database *database, int64_t session, Tick kept);
