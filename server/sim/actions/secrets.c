// What a player or a spectator may learn from a step's arguments, or from why it failed.
#include "server/sim/actions/activity.h"
#include "server/sim/perception.h"

static bool is_hidden(const Sim *sim, Entity entity) {
  const Record *record = state_remains(sim->state, entity);
  return record && record->values[FIELD_HIDDEN];
}

static Acquaintance acquaintance(const Sim *sim, Entity viewer, Entity entity) {
  if (!entity || entity == viewer || entity == WORLD_ENTITY)
    return IN_SIGHT;
  if (is_hidden(sim, entity))
    return UNKNOWN;
  if (!viewer || perception_sees(sim, viewer, entity, NULL))
    return IN_SIGHT;
  bool known = state_get(sim->state, viewer, schema_builtin(sim->world->schema, FIELD_PERCEIVES), entity);
  return known ? KNOWN_BY_NAME : UNKNOWN;
}

bool may_know_step(const Sim *sim, Entity viewer, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !acquaintance(sim, viewer, step->arguments[i]))
      return false;
  return true;
}

static bool may_know_cell(Scope *scope, Entity viewer, const Expr *cell) {
  Entity owner = evaluate(scope, cell->a);
  if (cell->field->seen_by == SEEN_BY_SELF)
    return viewer && owner == viewer;
  return cell->field->seen_by == SEEN_BY_ALL && acquaintance(scope->sim, viewer, owner) == IN_SIGHT;
}

bool may_know_expr(Scope *scope, Entity viewer, const Expr *expr) {
  if (!expr)
    return true;
  // A loop, like the map's questions, ranges over entities that the viewer may not perceive.
  bool ranges = expr->op > EXPR_IF && expr->op != EXPR_DISTANCE;
  if (expr->op == EXPR_TILE) {
    if (acquaintance(scope->sim, viewer, evaluate(scope, expr->a)) != IN_SIGHT)
      return false;
  } else if (ranges || (expr->op == EXPR_FIELD && !may_know_cell(scope, viewer, expr))) {
    return false;
  }
  if (expr->type.base == TYPE_ENTITY && !acquaintance(scope->sim, viewer, evaluate(scope, expr)))
    return false;
  return may_know_expr(scope, viewer, expr->a) && may_know_expr(scope, viewer, expr->b) &&
         may_know_expr(scope, viewer, expr->c);
}

uint32_t hidden_variables(const Sim *sim, Entity actor, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  uint32_t hidden = is_hidden(sim, actor) ? 1U << SELF : 0;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && is_hidden(sim, step->arguments[i]))
      hidden |= 1U << (i + 1);
  return hidden;
}
