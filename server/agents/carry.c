// Minds under an edited world: goals and backoffs are kept by name, and plans are made anew.
#include "server/agents/mind.h"
#include "server/sim/bindings.h"
#include "server/sim/turns.h"

ActiveGoal active_goal_without_searches(const ActiveGoal *active) {
  return (ActiveGoal){.goal = active->goal,
                      .priority = active->priority,
                      .tag = active->tag,
                      .not_before = active->not_before,
                      .standing = active->standing == STANDING_ENDED ? STANDING_ENDED : STANDING_OPEN,
                      .accomplished = active->accomplished,
                      .reported = active->reported};
}

void minds_wake_in_turn(Agents *agents) {
  Sim *sim = agents->sim;
  for (uint32_t i = 0; i < agents->minds.count; i++) { // they were made in order of creation
    Mind *mind = &agents->minds.items[i];
    Tick turn = turn_after_edit(sim, i);
    mind->awaits_review = turn > sim->tick;
    wake_at(sim, INBOX_AGENTS, (Sleeper){mind->owner, TAG_GOALS}, turn);
  }
}

static void carry_goal(const Sim *sim, Mind *mind, const ActiveGoal *old, const Earlier *earlier) {
  ActiveGoal active = active_goal_without_searches(old);
  const Goal *goal = active.goal = names_get(&sim->world->goals_by_name, old->goal->is.name);
  if (goal && subject_includes(sim, goal->is.subject, state_record(sim->state, mind->owner)) &&
      bindings_carry(sim, goal->is.parameters, old->arguments, (Rebinding){earlier, &old->goal->is},
                     active.arguments))
    ARRAY_PUSH(mind->goals, active);
}

static void carry_mind(const Sim *sim, Mind *mind, const Mind *old, const Earlier *earlier) {
  mind->last_tag = old->last_tag;
  mind->urgency = old->urgency;
  mind->margin = old->margin;
  ARRAY_FIT(mind->goals, old->goals.count);
  EACH(active, old->goals)
    carry_goal(sim, mind, active, earlier);
  const ActiveGoal *pursued = mind_goal(mind, old->pursued);
  mind->pursued = pursued ? pursued->tag : 0;
  EACH(failed, old->backoffs) {
    Backoff backoff = {.until = failed->until, .length = failed->length};
    if (!step_carry(sim, &failed->step, earlier, &backoff.step))
      continue;
    backoff.reason = failed->reason ? string_copy(failed->reason) : NULL;
    ARRAY_PUSH(mind->backoffs, backoff);
  }
}

void agents_carry(Sim *sim, const Earlier *earlier) {
  Agents *agents = sim->agents;
  ARRAY_RESERVE(agents->minds, earlier->live->agents->minds.count);
  minds_keep_up(agents, false);
  for (uint32_t first = 0; first < agents->minds.count; first += BATCH_SIZE) {
    RecordBatch owners;
    owners.count = 0;
    for (uint32_t i = first; i < batch_end(first, agents->minds.count); i++)
      record_batch_add(&owners, earlier->state, agents->minds.items[i].owner);
    minds_prefetch(earlier->live->agents, &owners, true);
    EACH_IN_BATCH(owner, &owners) {
      const Mind *old = mind_of(earlier->live->agents, owner->id);
      if (old && !mind_is_blank(old))
        carry_mind(sim, mind_of(agents, owner->id), old, earlier);
    }
  }
  minds_wake_in_turn(agents);
}
