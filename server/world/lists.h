// Lists that are written in one string, as by the host and in Yarn.
#pragma once
#include "proto/base/array.h"
#include "server/world/lexer.h"

typedef ARRAY(Span) Spans;

// The items of `[a, b]`, or else the whole source as one. The caller frees the array.
Spans split_list(const char *source);
