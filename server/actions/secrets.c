// What a player or a spectator may learn from a step: its arguments, its narration, or why it failed.
#include "server/actions/secrets.h"

#include "server/actions/activity.h"
#include "server/lang/prose.h"
#include "server/perception/perception.h"
#include "server/world/traversal.h"

static Value value_before(const State *state, const Record *record, BuiltinField field,
                          uint32_t first_change) {
  for (uint32_t i = first_change; i < state->changes.count; i++) {
    const Change *change = &state->changes.items[i];
    if (change->type == CHANGE_SET && change->entity == record->id && change->field == field)
      return change->before;
  }
  return record->values[field];
}

static bool was_secret(const State *state, Entity entity, uint32_t first_change) {
  const Record *link = state_remains(state, entity);
  for (uint32_t links = 0; link && links < state->slot_count; links++) {
    if (value_before(state, link, FIELD_HIDDEN, first_change))
      return true;
    link = state_remains(state, value_before(state, link, FIELD_AT, first_change));
  }
  return false;
}

static bool is_secret(const State *state, Entity entity) {
  return was_secret(state, entity, state->changes.count);
}

bool stayed_secret(const State *state, Entity entity, uint32_t first_change) {
  return is_secret(state, entity) && was_secret(state, entity, first_change);
}

static Acquaintance acquaintance(const Sim *sim, Entity viewer, Entity entity) {
  if (!entity || entity == viewer || entity == WORLD_ENTITY)
    return IN_SIGHT;
  if (!viewer)
    return is_secret(sim->state, entity) ? UNKNOWN : IN_SIGHT;
  const Record *record = state_remains(sim->state, entity);
  if (record && record->values[FIELD_HIDDEN])
    return perception_recalls(sim, viewer, entity) ? KNOWN_BY_NAME : UNKNOWN;
  if (perception_sees(sim, viewer, entity, NULL))
    return IN_SIGHT;
  bool known = state_get(sim->state, viewer, schema_builtin(sim->world->schema, FIELD_PERCEIVES), entity);
  return known ? KNOWN_BY_NAME : UNKNOWN;
}

static bool note_if_private(const Expr *expr, void *is_private) {
  *(bool *)is_private |= expr->op == EXPR_FIELD && expr->field->seen_by != SEEN_BY_ALL;
  return true;
}

// A number or word that has to match a secret, as the code of a lock does, would give that secret away.
static bool is_password(const Action *action, uint32_t index) {
  bool is_private = false;
  EACH(need, action->needs)
    if (need->expr->variables >> (index + 1) & 1)
      expr_each(need->expr, note_if_private, &is_private);
  return is_private;
}

bool may_know_step(const Sim *sim, Entity viewer, Entity actor, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY ? !acquaintance(sim, viewer, step->arguments[i])
                                                     : viewer != actor && is_password(step->action, i))
      return false;
  return true;
}

// A pickpocket's prize is concealed, but the pocket is not.
static bool sees_place_of(const Sim *sim, Entity viewer, Entity entity) {
  for (uint32_t links = 0; state_record(sim->state, entity) && links < sim->state->slot_count; links++) {
    if (perception_sees(sim, viewer, entity, NULL))
      return true;
    entity = state_builtin(sim->state, entity, FIELD_AT);
  }
  return false;
}

static bool makes_out_entity(const Sim *sim, Entity onlooker, Entity entity) {
  const Minds *minds = &sim->world->minds;
  const Record *record = state_remains(sim->state, entity);
  if (!record || !minds_is_deed(minds, record->kind))
    return entity == onlooker || !is_secret(sim->state, entity);
  const Field *memory = minds_memory(minds, state_remains(sim->state, onlooker)->kind);
  return memory && state_get(sim->state, onlooker, memory, entity);
}

bool makes_out_step(const Sim *sim, Entity onlooker, Entity actor, const Step *step) {
  const Action *action = step->action;
  for (uint32_t i = 0; i < action->is.parameters.count; i++)
    if (action->is.parameters.items[i].type.base == TYPE_ENTITY
            ? !makes_out_entity(sim, onlooker, step->arguments[i])
            : is_password(action, i))
      return false;
  if (!action->destination || action->destination->type.base != TYPE_ENTITY ||
      !sim->world->schema->terrain.width)
    return true;
  Scope scope = step_scope(sim, actor, step);
  return sees_place_of(sim, onlooker, evaluate(&scope, action->destination));
}

bool may_know_all(const Sim *sim, Entity viewer, const Entities *entities) {
  EACH(entity, *entities)
    if (!acquaintance(sim, viewer, *entity))
      return false;
  return true;
}

static bool is_disguised_to(const Sim *sim, Entity viewer, Entity entity) {
  const Record *record = state_remains(sim->state, entity);
  return record && entity != viewer && kind_is_disguised(record->kind);
}

// An explanation lists the members of a set.
static bool may_know_members(const Sim *sim, Entity viewer, Entity owner, const Field *field) {
  if (field->shape == SHAPE_SET && field->key.base == TYPE_ENTITY)
    EACH(member, *state_pairs(sim->state, owner, field))
      if (!acquaintance(sim, viewer, member->key))
        return false;
  return true;
}

static bool may_know_cell(Scope *scope, Entity viewer, const Expr *cell) {
  const Sim *sim = scope_sim(scope);
  const Field *field = cell->field;
  Entity owner = evaluate(scope, cell->a);
  bool is_own = viewer && owner == viewer;
  bool is_public = field->seen_by == SEEN_BY_ALL && !kind_is_disguised(field->owner) &&
                   acquaintance(sim, viewer, owner) == IN_SIGHT;
  if (is_public && is_disguised_to(sim, viewer, owner)) {
    const Kind *kind = state_remains(sim->state, owner)->kind;
    is_public = kind_is(kind, field->owner) == kind_is(kind->seen_as, field->owner);
  }
  return (is_own ? field->seen_by <= SEEN_BY_SELF : is_public) && may_know_members(sim, viewer, owner, field);
}

// Whether the operator itself gives nothing away, whatever its operands do.
static bool may_know_operator(Scope *scope, Entity viewer, const Expr *expr) {
  switch (expr->op) {
  case EXPR_FIELD:
    return may_know_cell(scope, viewer, expr);
  case EXPR_IS:
    return !kind_is_disguised(expr->kind) &&
           !is_disguised_to(scope_sim(scope), viewer, evaluate(scope, expr->a));
  case EXPR_TILE:
    return acquaintance(scope_sim(scope), viewer, evaluate(scope, expr->a)) == IN_SIGHT;
  default: // a loop, like the map's other questions, ranges over entities that the viewer may not perceive
    return !operator_has(expr->op, OP_LOOPS | OP_READS_MAP | OP_READS_CHANCE);
  }
}

bool may_know_expr(Scope *scope, Entity viewer, const Expr *expr) {
  if (!expr)
    return true;
  if (!may_know_operator(scope, viewer, expr) ||
      (expr->type.base == TYPE_ENTITY && !acquaintance(scope_sim(scope), viewer, evaluate(scope, expr))))
    return false;
  return may_know_expr(scope, viewer, expr->a) && may_know_expr(scope, viewer, expr->b) &&
         may_know_expr(scope, viewer, expr->c);
}

bool need_waits_for_arrival(Scope *scope, const Action *action, const Condition *need) {
  const Sim *sim = scope_sim(scope);
  Entity actor = scope->variables[SELF];
  const Expr *destination = action->destination;
  return sim_beliefs(sim, actor) != sim_view(sim, actor) && destination &&
         destination->type.base == TYPE_ENTITY && sim->world->schema->terrain.width &&
         !perception_sees(sim, actor, evaluate(scope, destination), NULL) &&
         !may_know_expr(scope, actor, need->expr);
}

uint32_t hidden_variables(const Sim *sim, Entity actor, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  uint32_t hidden = is_secret(sim->state, actor) ? 1U << SELF : 0;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY ? is_secret(sim->state, step->arguments[i])
                                                     : is_password(step->action, i))
      hidden |= 1U << (i + 1);
  return hidden;
}

void list_secret_names(Scope *scope, const Prose *prose, uint32_t first_change, Entities *out) {
  Entities named = {0};
  prose_list_names(scope, prose, &named);
  EACH(entity, named)
    if (stayed_secret(scope->view->state, *entity, first_change))
      ARRAY_PUSH(*out, *entity);
  ARRAY_FREE(named);
}
