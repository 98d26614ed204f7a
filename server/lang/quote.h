// The author's own words, with `self` and the parameters filled in: `office.lock.at = ada`.
#pragma once
#include "server/lang/effects.h"
#include "server/lang/evaluate.h"

void quote_expr(Buffer *out, const Scope *scope, const Expr *expr);
// As said of whatever `holder` stands for: `sheep.meat >= 3` becomes `meat >= 3`.
void quote_predicate(Buffer *out, const Scope *scope, const Expr *expr, const Expr *holder);
// Joined by `and`. They follow any that were appended after the first `start` bytes.
void quote_conditions(Buffer *out, size_t start, const Scope *scope, Conditions conditions);
// The same for those that do not hold.
void quote_unmet(Buffer *out, size_t start, Scope *scope, Conditions conditions);
// Whether the sides of an `and` or an `or` stand in its source. Those of a derived field or a function do
// not.
static inline bool junction_is_written(const Expr *junction) {
  return (uintptr_t)junction->b->source - (uintptr_t)junction->source - 1 < junction->source_length;
}

// Takes the effects that one source was spelled out as.
void quote_effect(Buffer *out, const Scope *scope, uint32_t parameter_count, Effects parts);
