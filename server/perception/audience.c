// Finds those who see an entity.
#include "server/perception/views.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

typedef struct Audience {
  Entity target;
  Entities *players;
} Audience;

static void admit_if_sure(const Sim *sim, PlayerView *view, void *context) {
  Audience *audience = context;
  if (!view->unsure && viewpoint_sees(sim, &view->viewpoint, audience->target, NULL))
    ARRAY_PUSH(*audience->players, view->viewpoint.viewer);
}

void perception_watching_players(const Sim *sim, Entity target, Entities *out) {
  const Perception *perception = sim->perception;
  const Record *record = state_record(sim->state, target);
  if (!record || !perception->views.count)
    return;
  uint32_t first = out->count;
  views_overlooking(sim, record, admit_if_sure, &(Audience){target, out});
  EACH(view, perception->unsure) {
    Entity player = (*view)->viewpoint.viewer;
    if (!state_builtin(sim->state, player, FIELD_AWAY) && perception_sees(sim, player, target, NULL))
      ARRAY_PUSH(*out, player);
  }
  entities_order(out, first);
}

static void add_trigger(Witnesses *witnesses, const Trigger *trigger) {
  if (cue_is_for_onlookers(trigger->cue) || trigger->cue == CUE_HEARING)
    witnesses->is_witness[trigger->is.subject.kind->index] = true;
}

static Interval bounds_of(const Expr *expr) {
  if (expr->op == EXPR_CONSTANT)
    return (Interval){expr->value, expr->value};
  if (expr->op == EXPR_IF)
    return interval_hull(bounds_of(expr->b), bounds_of(expr->c));
  if (expr->op == EXPR_FIELD)
    return (Interval){LESSER(expr->field->min, 0), GREATER(expr->field->max, 0)};
  return operator_is_pure(expr->op)
             ? operator_bounds(expr->op, bounds_of(expr->a), expr->b ? bounds_of(expr->b) : (Interval){0})
             : ANY_VALUE;
}

void witnesses_init(Witnesses *witnesses, const World *world) {
  witnesses->is_witness = NEW_ARRAY(bool, world->schema->kinds.count);
  witnesses->sees_far = NEW_ARRAY(bool, world->schema->kinds.count);
  EACH(rule, world->rules)
    add_trigger(witnesses, &rule->trigger);
  EACH(dialogue, world->dialogues)
    add_trigger(witnesses, &dialogue->trigger);
  EACH(each, world->schema->kinds) {
    const Kind *kind = *each;
    bool *is_witness = &witnesses->is_witness[kind->index];
    *is_witness |=
        minds_of(&world->minds, kind) || (kind->parent && witnesses->is_witness[kind->parent->index]);
    const Expr *sight = world->traits[kind->index].sight;
    const Terrain *terrain = &world->schema->terrain;
    int32_t furthest = sight ? radius_of(terrain, bounds_of(sight).most) : UNLIMITED_SIGHT;
    if (world->traits[kind->index].in_sight)
      continue;
    witnesses->sees_far[kind->index] = *is_witness && !is_near_sight(terrain, furthest);
    if (*is_witness && is_near_sight(terrain, furthest))
      witnesses->sight = GREATER(witnesses->sight, furthest);
  }
}

void witnesses_free(Witnesses *witnesses) {
  free(witnesses->is_witness);
  free(witnesses->sees_far);
  ARRAY_FREE(witnesses->far);
}

void witnesses_keep_up(Witnesses *witnesses, const Record *record) {
  if (witnesses->sees_far[record->kind->index])
    entities_put(&witnesses->far, record->id, !record->removed);
}

static void admit_witness(const Sim *sim, Entity entity, Entity target, Entities *out) {
  const Record *record = state_record(sim->state, entity);
  if (record && sim->perception->witnesses.is_witness[record->kind->index] &&
      perception_sees(sim, entity, target, NULL))
    ARRAY_PUSH(*out, entity);
}

static void admit_from_map(const Sim *sim, Entity target, Value tile, Entities *out) {
  const Witnesses *witnesses = &sim->perception->witnesses;
  Circle circle = circle_of(&(Viewpoint){.tile = tile, .sight = witnesses->sight});
  Box box = box_around(sim->perception->terrain, tile, witnesses->sight);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);)
    if (witnesses->is_witness[sweep.spot->kind] && circle_holds(circle, sweep.spot->tile))
      admit_witness(sim, sweep.spot->entity, target, out);
  EACH(witness, witnesses->far)
    admit_witness(sim, *witness, target, out);
}

void perception_witnesses(const Sim *sim, Entity target, Entities *out) {
  uint32_t first = out->count;
  Value tile = space_tile_of(sim, target, NULL);
  if (tile)
    admit_from_map(sim, target, tile, out);
  if (target == WORLD_ENTITY)
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      admit_witness(sim, record->id, target, out);
  const Record *link = state_record(sim->state, target);
  for (uint32_t links = 0; link && links < sim->state->slot_count; links++) {
    admit_witness(sim, link->id, target, out);
    EACH_HOSTS_VIEWER(viewer, sim, link->id)
      admit_witness(sim, viewer->entity, target, out);
    ReferrerList inside = referrers_through(sim, link->id, schema_builtin(sim->world->schema, FIELD_AT));
    EACH(occupant, inside)
      admit_witness(sim, occupant->entity, target, out);
    link = state_record(sim->state, link->values[FIELD_AT]);
  }
  entities_order(out, first);
}
