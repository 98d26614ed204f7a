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

static bool can_witness(const Witnesses *witnesses, const Kind *kind) {
  EACH(witness, witnesses->kinds)
    if (kind_is(kind, *witness))
      return true;
  return false;
}

static void add_trigger(Witnesses *witnesses, const Trigger *trigger) {
  if (cue_is_for_onlookers(trigger->cue) && !can_witness(witnesses, trigger->is.subject.kind))
    ARRAY_PUSH(witnesses->kinds, trigger->is.subject.kind);
}

void witnesses_init(Witnesses *witnesses, const World *world) {
  EACH(rule, world->rules)
    add_trigger(witnesses, &rule->trigger);
  EACH(dialogue, world->dialogues)
    add_trigger(witnesses, &dialogue->trigger);
  EACH(kind, world->schema->kinds) {
    const Traits *traits = &world->traits[(*kind)->index];
    int32_t sight = traits->sight && !sight_varies(traits) ? traits->sight->value : UNLIMITED_SIGHT;
    if (can_witness(witnesses, *kind))
      witnesses->sight = GREATER(witnesses->sight, sight);
  }
}

void witnesses_free(Witnesses *witnesses) {
  ARRAY_FREE(witnesses->kinds);
}

static void admit_witness(const Sim *sim, Entity entity, Entity target, Entities *out) {
  const Record *record = state_record(sim->state, entity);
  if (record && can_witness(&sim->perception->witnesses, record->kind) &&
      perception_sees(sim, entity, target, NULL))
    ARRAY_PUSH(*out, entity);
}

static void admit_from_map(const Sim *sim, Entity target, Value tile, Entities *out) {
  const Witnesses *witnesses = &sim->perception->witnesses;
  if (witnesses->sight <= FURTHEST_NEAR_SIGHT && target != WORLD_ENTITY) {
    Box box = box_around(sim->perception->terrain, tile, witnesses->sight);
    for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);)
      admit_witness(sim, sweep.spot->entity, target, out);
    return;
  }
  EACH(kind, witnesses->kinds)
    EACH_MEMBER(record, sim->state, *kind)
      admit_witness(sim, record->id, target, out);
}

void perception_witnesses(const Sim *sim, Entity target, Entities *out) {
  uint32_t first = out->count;
  Value tile = space_tile_of(sim, target, NULL);
  if (tile || target == WORLD_ENTITY)
    admit_from_map(sim, target, tile, out);
  const Record *link = state_record(sim->state, target);
  for (uint32_t links = 0; link && links < sim->state->slot_count; links++) {
    admit_witness(sim, link->id, target, out);
    ReferrerList inside = referrers_through(sim, link->id, schema_builtin(sim->world->schema, FIELD_AT));
    EACH(occupant, inside)
      admit_witness(sim, occupant->entity, target, out);
    link = state_record(sim->state, link->values[FIELD_AT]);
  }
  entities_order(out, first);
}
