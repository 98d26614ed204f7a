// Saving a live session as bytes, and replacing it with one that was saved.
#pragma once
#include "server/host/host.h"

// Answers the question `save`.
void saves_answer(Host *host, ClientQuestion *question);
// For Feed.load.
bool saves_load(void *context, ByteCursor bytes, bool accepts_losses, Error *error);
