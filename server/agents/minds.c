// Makes and frees minds, and keeps the notes of their thoughts.
#include "server/agents/mind.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { SPARE_THOUGHTS = 4096 };

static void mind_free(Mind *mind) {
  EACH(active, mind->goals)
    planning_free(active->planning);
  ARRAY_FREE(mind->goals);
  ARRAY_FREE(mind->plan);
  EACH(backoff, mind->backoffs)
    free(backoff->reason);
  ARRAY_FREE(mind->backoffs);
  *mind = (Mind){0};
}

void agents_open(Sim *sim) {
  Agents *agents = sim->agents = NEW(Agents);
  agents->sim = sim;
  agents->domain = domain_new(sim->world);
  agents->thinkers = NEW_ARRAY(Thinker, workers_count(sim->workers));
  for (uint32_t i = 0; i < workers_count(sim->workers); i++)
    agents->thinkers[i] = (Thinker){.sim = sim, .planner = planner_new(agents->domain)};
}

void agents_close(Sim *sim) {
  Agents *agents = sim->agents;
  EACH(mind, agents->minds)
    mind_free(mind);
  for (uint32_t i = 0; i < workers_count(agents->sim->workers); i++) {
    Thinker *thinker = &agents->thinkers[i];
    planner_free(thinker->planner);
    arena_free(&thinker->notes);
    ARRAY_FREE(thinker->reads);
    ARRAY_FREE(thinker->ranking);
    ARRAY_FREE(thinker->set_aside);
    ARRAY_FREE(thinker->draft);
    map_free(&thinker->goals_by_identity);
  }
  free(agents->thinkers);
  domain_free(agents->domain);
  ARRAY_FREE(agents->minds);
  ARRAY_FREE(agents->unused);
  ARRAY_FREE(agents->by_slot);
  for (Lane lane = 0; lane < LANE_COUNT; lane++)
    ARRAY_FREE(agents->lanes[lane]);
  ARRAY_FREE(agents->changed);
  ARRAY_FREE(agents->woken);
  ARRAY_FREE(agents->thoughts);
  ARRAY_FREE(agents->watches);
  ARRAY_FREE(agents->round);
  free(agents);
}

AgentCounts agents_counts(const Agents *agents) {
  return agents->counts;
}

static bool needs_a_mind(const Sim *sim, const Record *record) {
  const Traits *traits = sim_traits(sim, record);
  if (record->values[FIELD_IS_PLAYER])
    return false;
  EACH(goal, traits->goals)
    if (subject_includes(sim, (*goal)->is.subject, record))
      return true;
  return traits->roam;
}

void mind_wake(Sim *sim, Entity actor, uint32_t tag) {
  wake_now(sim, INBOX_AGENTS, (Sleeper){actor, tag});
}

static void take_mind_from(Agents *agents, const Record *record) {
  uint32_t *number = record->slot < agents->by_slot.count ? &agents->by_slot.items[record->slot] : NULL;
  if (!number || !*number)
    return;
  mind_free(&agents->minds.items[*number - 1]);
  ARRAY_PUSH(agents->unused, *number - 1);
  *number = 0;
}

static void give_mind_to(Agents *agents, const Record *record) {
  if (agents->by_slot.count <= record->slot)
    ARRAY_RESIZE(agents->by_slot, agents->sim->state->slot_count);
  if (!agents->unused.count) {
    ARRAY_PUSH(agents->unused, agents->minds.count);
    ARRAY_PUSH(agents->minds, (Mind){0});
  }
  uint32_t index = agents->unused.items[--agents->unused.count];
  agents->minds.items[index].owner = record->id;
  agents->by_slot.items[record->slot] = index + 1;
}

void minds_keep_up(Agents *agents, bool wake) {
  const State *state = agents->sim->state;
  EACH(removed, state->removed)
    take_mind_from(agents, *removed);
  while (agents->newest < state->last_id) {
    const Record *record = state_record(state, ++agents->newest);
    if (!record || !needs_a_mind(agents->sim, record))
      continue;
    give_mind_to(agents, record);
    if (wake)
      mind_wake(agents->sim, record->id, TAG_GOALS);
  }
}

void minds_prefetch(const Agents *agents, const RecordBatch *actors, bool in_depth) {
  EACH_IN_BATCH(actor, actors)
    if (actor->slot < agents->by_slot.count)
      prefetch(&agents->by_slot.items[actor->slot]);
  EACH_IN_BATCH(actor, actors) {
    const Mind *mind = mind_of(agents, actor->id);
    if (mind) {
      prefetch(mind);
      prefetch(&mind->lanes);
    }
  }
  EACH_IN_BATCH(actor, actors) {
    const Mind *mind = in_depth ? mind_of(agents, actor->id) : NULL;
    if (mind && mind->goals.count) {
      prefetch(mind->goals.items);
      prefetch(&ARRAY_LAST(mind->goals).lane);
      prefetch(mind->plan.items);
    }
  }
}

void mind_set_idle(Sim *sim, Mind *mind, bool idle) {
  if (!(idle ? mind->told_idle : mind->told_busy))
    space_set_idle(sim, mind->owner, idle);
  mind->told_idle = idle;
  mind->told_busy = !idle;
}

void thoughts_clear(Agents *agents) {
  // Everyone thinks in the first tick, and few in the others.
  bool has_spare = agents->thoughts.capacity > SPARE_THOUGHTS + 4 * agents->thoughts.count;
  agents->thoughts.count = 0;
  if (has_spare) {
    ARRAY_FREE(agents->thoughts);
    ARRAY_FREE(agents->watches);
    ARRAY_FREE(agents->woken);
  }
  for (uint32_t i = 0; i < workers_count(agents->sim->workers); i++)
    (has_spare ? arena_free : arena_reset)(&agents->thinkers[i].notes);
}

uint32_t mind_thought(Agents *agents, Mind *mind) {
  if (!mind->thought) {
    ARRAY_PUSH(agents->thoughts, (Thought){.mind = mind, .owner = mind->owner});
    ARRAY_PUSH(agents->changed, mind->owner);
    mind->thought = agents->thoughts.count;
  }
  return mind->thought - 1;
}

void thought_set_alarm(const Sim *sim, Thought *thought, Tick tick) {
  if (tick > sim->tick && (!thought->alarm || tick < thought->alarm))
    thought->alarm = tick;
}

void note_event(Thinker *thinker, Thought *thought, EventType type, const ActiveGoal *active,
                const char *reason) {
  if (hindsight_follows(thinker->sim, thought->mind->owner))
    goal_remember_event(thinker->sim, thought->mind, active, type);
  EventNote *note = ARENA_NEW(&thinker->notes, EventNote);
  *(thought->last_event ? &thought->last_event->next : &thought->first_event) = note;
  thought->last_event = note;
  note->goal = active->goal;
  note->type = type;
  note->arguments = arena_copy(&thinker->notes, active->arguments, sizeof active->arguments);
  note->reason = reason ? arena_string(&thinker->notes, reason) : NULL;
}
