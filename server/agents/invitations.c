// Whether an NPC joins in a step that another wants to do `together` with it.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"

// The priority of the goal that the actor is acting for. A player has that of a goal which gives none.
static Value urgency_of(const Agents *agents, Entity actor, Value without_a_goal) {
  const Mind *mind = mind_of(agents, actor);
  if (mind && actions_stage(agents->sim, actor) == STAGE_JOINED)
    return mind->urgency;
  const ActiveGoal *active = mind ? mind_goal(mind, mind->pursued) : NULL;
  return active ? active->priority : without_a_goal;
}

// The commitment of the goal that the actor is acting for.
static Value margin_of(const Agents *agents, Entity actor) {
  const Mind *mind = mind_of(agents, actor);
  if (mind && actions_stage(agents->sim, actor) == STAGE_JOINED)
    return mind->margin;
  const ActiveGoal *active = mind ? mind_goal(mind, mind->pursued) : NULL;
  return active ? active_goal_margin(agents->sim, mind, active) : 0;
}

static bool has_changing_priority(const Agents *agents, Entity actor) {
  const Mind *mind = mind_of(agents, actor);
  const ActiveGoal *active = mind ? mind_goal(mind, mind->pursued) : NULL;
  return active && active->goal->priority->op != EXPR_CONSTANT;
}

static bool agrees(const Agents *agents, Entity partner, Entity inviter, Value urgency) {
  const Sim *sim = agents->sim;
  Entity talker = dialogue_partner(sim, partner, NULL);
  if (talker)
    return talker == inviter;
  // A pair that has started is not split for a goal that is only as urgent, or none would ever finish.
  if (actions_stage(sim, partner) >= STAGE_RUNNING && actions_partner(sim, partner)) {
    int64_t margin = has_changing_priority(agents, inviter) ? margin_of(agents, partner) : 0;
    return urgency_of(agents, partner, INT32_MAX) + margin < urgency;
  }
  return urgency_of(agents, partner, INT32_MIN) <= urgency;
}

void invitations_answer(Agents *agents) {
  Sim *sim = agents->sim;
  const Entities *inviters = actions_inviters(sim);
  uint32_t passed_over = 0;
  while (passed_over < inviters->count) {
    Entity inviter = inviters->items[passed_over];
    Entity partner = actions_partner(sim, inviter);
    if (state_builtin(sim->state, partner, FIELD_IS_PLAYER) || actions_is_finishing(sim, partner)) {
      passed_over++;
      continue;
    }
    Value urgency = urgency_of(agents, inviter, 0);
    bool agreed = agrees(agents, partner, inviter, urgency);
    actions_settle_invitation(sim, inviter, agreed);
    Mind *mind = mind_of(agents, partner);
    if (mind && agreed && actions_partner(sim, partner) == inviter) {
      ARRAY_PUSH(agents->changed, partner);
      mind->urgency = urgency;
      mind->margin = margin_of(agents, inviter);
      ranking_note_outranked(sim, mind);
      mind_set_idle(sim, mind, false);
    }
    // The partner's own invitation may have been among those passed over.
    passed_over = 0;
  }
}
