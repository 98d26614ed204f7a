// Who sees or hears a step being done, and what they learn and remember of it.
#include "server/actions/activity.h"
#include "server/actions/secrets.h"
#include "server/beliefs/beliefs.h"
#include "server/effects/effects.h"
#include "server/perception/perception.h"

static void note_trigger(Actions *actions, const Trigger *trigger) {
  if (trigger->cue == CUE_SEEING || trigger->cue == CUE_HEARING)
    actions->is_witnessed[trigger->action->is.index] = true;
}

static bool teaches(const World *world, const Action *action) {
  EACH(effect, action->effects)
    if (effect_field(effect) && minds_role(&world->minds, effect_field(effect)).is_learned)
      return true;
  return false;
}

void witnesses_find_actions(Sim *sim) {
  Actions *actions = sim->actions;
  actions->is_witnessed = NEW_ARRAY(bool, sim->world->actions.count);
  EACH(action, sim->world->actions)
    actions->is_witnessed[action->is.index] = action->deeds.count || teaches(sim->world, action);
  EACH(rule, sim->world->rules)
    note_trigger(actions, &rule->trigger);
  EACH(dialogue, sim->world->dialogues)
    note_trigger(actions, &dialogue->trigger);
}

// Adds to the beholders those of the seers from `first` on who can make the step out now.
static void find_beholders(Sim *sim, Entity actor, const Step *step, uint32_t first) {
  Actions *actions = sim->actions;
  const Entities *seers = &actions->witnesses.seers;
  for (uint32_t i = first; sim->beliefs && i < seers->count; i++)
    if (makes_out_step(sim, seers->items[i], actor, step))
      ARRAY_PUSH(actions->beholders, seers->items[i]);
}

void witnesses_before_effects(Sim *sim, Entity actor, const Step *step) {
  Actions *actions = sim->actions;
  Witnessing *witnesses = &actions->witnesses;
  witnesses->seers.count = witnesses->hearers.count = actions->beholders.count = actions->deeds.count = 0;
  if (!actions->is_witnessed[step->action->is.index])
    return;
  beliefs_settle(sim);
  perception_witnesses(sim, actor, &witnesses->seers);
  find_beholders(sim, actor, step, 0);
  deeds_record(sim, actor, step, &actions->deeds);
  if (!step->action->noise)
    return;
  Scope scope = step_scope(sim, actor, step);
  witnesses->where = deed_place_of(sim, actor);
  perception_hearers(sim, actor, evaluate(&scope, step->action->noise), &witnesses->hearers);
}

static bool takes_part(Entity entity, Entity actor, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && step->arguments[i] == entity)
      return true;
  return entity == actor;
}

// The actor learns all that it has written, or it would never find that a lever had worked.
static void teach(Sim *sim, Entity actor, const Step *step) {
  WrittenCells written = effects_written(sim);
  EACH(cell, written) {
    beliefs_learn(sim, actor, cell->entity, cell->field, false);
    if (takes_part(cell->entity, actor, step))
      EACH(beholder, sim->actions->beholders)
        beliefs_learn(sim, *beholder, cell->entity, cell->field, true);
  }
}

void witnesses_after_effects(Sim *sim, Entity actor, Entity partner, const Step *step) {
  Actions *actions = sim->actions;
  Witnessing *witnesses = &actions->witnesses;
  if (!actions->is_witnessed[step->action->is.index])
    return;
  uint32_t earlier = witnesses->seers.count;
  if (state_record(sim->state, actor))
    perception_witnesses(sim, actor, &witnesses->seers);
  find_beholders(sim, actor, step, earlier);
  entities_tidy(&actions->beholders, actor);
  entities_tidy(&witnesses->seers, actor);
  uint32_t kept = 0;
  EACH(hearer, witnesses->hearers)
    if (*hearer != actor && !entities_have(&witnesses->seers, *hearer))
      witnesses->hearers.items[kept++] = *hearer;
  witnesses->hearers.count = kept;
  if (!sim->beliefs)
    return;
  if (step->action->effects.count)
    teach(sim, actor, step);
  EACH(deed, actions->deeds) {
    memories_add(sim, actor, *deed);
    memories_add(sim, partner, *deed);
    EACH(beholder, actions->beholders)
      memories_add(sim, *beholder, *deed);
  }
  beliefs_settle(sim);
}
