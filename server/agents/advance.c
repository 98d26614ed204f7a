// The phase of a tick in which actors think, and then act on it.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"
#include "server/sim/aggregates.h"
#include "server/sim/bindings.h"
#include "server/sim/workers.h"

enum { THOUGHTS_PER_BATCH = 128 };

static void gather_woken(Agents *agents) {
  wakeups_take(agents->sim, INBOX_AGENTS, &agents->woken);
  EACH(sleeper, agents->woken) {
    Mind *mind = mind_of(agents, sleeper->owner);
    if (!mind)
      continue;
    uint32_t thought = mind_thought(agents, mind);
    if (sleeper->tag == TAG_GOALS) {
      agents->thoughts.items[thought].reviews_goals = true;
    } else if (sleeper->tag == TAG_PLAN) {
      mind->must_check = true;
    } else {
      // One change is reason enough to search again; more need not wake it.
      wake_on(agents->sim, INBOX_AGENTS, *sleeper, NULL);
      ActiveGoal *active = mind_goal(mind, sleeper->tag);
      if (active)
        active->changed = true;
    }
  }
}

static void think(void *context, uint32_t index, uint32_t worker) {
  Agents *agents = context;
  Thought *thought = &agents->thoughts.items[index];
  if (thought->reviews_goals)
    goals_review(&agents->thinkers[worker], thought);
  choice_make(&agents->thinkers[worker], thought);
}

static void report(Sim *sim, Entity actor, const Note *note) {
  const Definition *goal = &note->goal->is;
  const char *reason = note->event.reason;
  Detail details[] = {STRING_DETAIL("goal", goal->name),
                      bindings_detail(sim, goal->parameters, note->event.arguments),
                      STRING_DETAIL("reason", reason ? arena_string(&sim->events.arena, reason) : NULL)};
  events_add(&sim->events, note->event.type, actor, details, reason ? 3 : 2);
}

static void act_on_notes(Sim *sim, const Thought *thought) {
  Mind *mind = thought->mind;
  for (const Note *note = thought->first_note; note; note = note->next) {
    if (note->goal)
      report(sim, mind->owner, note);
    else
      wake_on(sim, INBOX_AGENTS, (Sleeper){mind->owner, note->watch.tag}, &note->watch.reads);
  }
  if (thought->has_rebound)
    mind_wake(sim, mind->owner, TAG_GOALS);
  Tick alarm = wakeups_horizon(sim, mind->owner, thought->alarm);
  if (alarm && alarm != mind->alarm) {
    mind->alarm = alarm;
    wake_at(sim, INBOX_AGENTS, (Sleeper){mind->owner, TAG_GOALS}, alarm);
  }
}

static void begin_step(Agents *agents, const Mind *mind) {
  const Step *step = mind->plan.items;
  Steps later = {step + 1, domain_may_shut(agents->domain, step->action) ? mind->plan.count - 1 : 0};
  actions_begin(agents->sim, mind->owner, step, later);
}

static void take_first_step(Agents *agents, Mind *mind) {
  Sim *sim = agents->sim;
  assert(mind->plan.count);
  agents->counts.steps_begun++;
  mind->is_committed = true;
  ranking_note_outranked(sim, mind);
  begin_step(agents, mind);
  // Another may have claimed its `nearest` earlier in this very tick.
  if (actions_stage(sim, mind->owner) == STAGE_IN_LINE &&
      plan_bind_again(agents->thinkers, mind, mind_goal(mind, mind->pursued))) {
    begin_step(agents, mind);
    mind_wake(sim, mind->owner, TAG_PLAN);
  }
}

static void act_on_verdict(Agents *agents, const Thought *thought) {
  Sim *sim = agents->sim;
  Mind *mind = thought->mind;
  GoalVerdict verdict = thought->verdict;
  agents->counts.thoughts++;
  agents->counts.plans += thought->plans;
  mind->thought = 0;
  if (verdict == VERDICT_UNDECIDED || verdict == VERDICT_STAY_JOINED)
    return;
  mind_set_idle(sim, mind, verdict == VERDICT_IDLE);
  if (verdict == VERDICT_FOLLOW_PLAN && thought->talking)
    dialogue_end_conversation(sim, mind->owner);
  if (thought->acts && verdict == VERDICT_FOLLOW_PLAN && !mind->waits)
    take_first_step(agents, mind);
  else if (thought->acts)
    actions_stop(sim, mind->owner);
}

static int compare_thoughts(const void *a, const void *b) {
  return COMPARE(((const Thought *)a)->mind->owner, ((const Thought *)b)->mind->owner);
}

// At the start of each batch of thoughts, fetches their owners' watches together.
static void prefetch_watches(const Agents *agents, const Thought *first) {
  uint32_t index = (uint32_t)(first - agents->thoughts.items);
  if (index % PREFETCH_BATCH || agents->thoughts.count - index < PREFETCH_BATCH)
    return;
  const Record *owners[PREFETCH_BATCH];
  for (uint32_t i = 0; i < PREFETCH_BATCH; i++)
    owners[i] = state_remains(agents->sim->state, first[i].mind->owner);
  wakeups_prefetch_watches(agents->sim, owners, PREFETCH_BATCH);
}

static void act(Agents *agents) {
  // Every watch is set before any step begins, so that none misses what an earlier actor changes.
  EACH(thought, agents->thoughts) {
    prefetch_watches(agents, thought);
    act_on_notes(agents->sim, thought);
  }
  EACH(thought, agents->thoughts) {
    prefetch_watches(agents, thought);
    act_on_verdict(agents, thought);
  }
  thoughts_clear(agents);
}

void agents_advance(Agents *agents) {
  Sim *sim = agents->sim;
  assert(!agents->thoughts.count);
  aggregates_refresh(sim);
  minds_keep_up(agents, true);
  uint32_t learned = outcomes_learn(agents, 0);
  gather_woken(agents);
  uint32_t woken = agents->thoughts.count;
  aggregates_expect_readers(sim, woken);
  workers_run(sim->workers, think, agents, woken, THOUGHTS_PER_BATCH);
  budget_spend(agents);
  if (agents->thoughts.count > woken)
    ARRAY_SORT(agents->thoughts, compare_thoughts);
  act(agents);
  actions_start_waiting(sim);
  invitations_answer(agents);
  outcomes_learn(agents, learned);
}
