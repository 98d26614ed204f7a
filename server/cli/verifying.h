// `troupe replay --verify`.
#pragma once
#include "proto/base/program.h"
#include "server/record/file/catalog.h"

// Checks all ticks up to this one, or with --at only those since the keyframe before it.
bool verify_and_report(const Invocation *invocation, const Recording *recording, Tick tick, Error *error);
