// Visits expressions and all their parts.
#pragma once
#include "server/world/world.h"

// Returns whether to visit the expression's parts too.
typedef bool ExprVisit(const Expr *expr, void *context);

// Takes NULL.
void expr_each(const Expr *expr, ExprVisit *visit, void *context);
void traits_each_expr(const Traits *traits, ExprVisit *visit, void *context);
// All but those in text for players, which a translation may change.
void world_each_expr(const World *world, ExprVisit *visit, void *context);
