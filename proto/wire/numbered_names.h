// Most entities are called after their kind, as `goblin_12` is, and are stored and sent by that number alone.
#pragma once
#include "proto/base/buffer.h"

// 0 if the name is not of that form.
int32_t number_in_name(const char *name, const char *kind);
// Replaces `out` with the name, and returns it.
const char *numbered_name(Buffer *out, const char *kind, uint32_t number);
