// Lets whoever reads the time sleep until what it reads can change.
#pragma once
#include "server/lang/evaluate.h"

// The value of an expression that has `clock_parts`. To the scope's reads it adds the next tick at which time
// alone can change that value, if there is one.
Value evaluate_on_clock(Scope *scope, const Expr *expr);
