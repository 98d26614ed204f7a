// Plays a recording to any number of clients, with the host's pause, step, speed, seek and next.
#pragma once
#include "proto/base/program.h"
#include "server/record/file/catalog.h"

// Runs until SIGTERM or SIGINT, starting at the tick. It follows a session that is still being recorded.
bool theatre_serve(const Invocation *invocation, Recording *recording, Tick start, Error *error);
