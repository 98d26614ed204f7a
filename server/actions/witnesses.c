// Who sees or hears a step being done, and what they learn and remember of it.
#include "server/actions/activity.h"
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

void witnesses_before_effects(Sim *sim, Entity actor, const Step *step) {
  Actions *actions = sim->actions;
  Witnessing *witnesses = &actions->witnesses;
  witnesses->seers.count = witnesses->hearers.count = actions->deeds.count = 0;
  if (!actions->is_witnessed[step->action->is.index])
    return;
  beliefs_settle(sim);
  perception_witnesses(sim, actor, &witnesses->seers);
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
      EACH(seer, sim->actions->witnesses.seers)
        beliefs_learn(sim, *seer, cell->entity, cell->field, true);
  }
}

void witnesses_after_effects(Sim *sim, Entity actor, Entity partner, const Step *step) {
  Actions *actions = sim->actions;
  Witnessing *witnesses = &actions->witnesses;
  if (!actions->is_witnessed[step->action->is.index])
    return;
  if (state_record(sim->state, actor))
    perception_witnesses(sim, actor, &witnesses->seers);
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
    EACH(seer, witnesses->seers)
      memories_add(sim, *seer, *deed);
  }
  beliefs_settle(sim);
}
