// The phase of a tick in which actors think, and then act on it.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"
#include "server/sim/aggregates.h"
#include "server/sim/bindings.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

enum { NOTES_AHEAD = 8, WATCHES_WORTH_A_THREAD = 256 };

static void gather_woken(Agents *agents) {
  wakeups_take_all(agents->sim, INBOX_AGENTS, &agents->woken);
  EACH(sleeper, agents->woken) {
    uint32_t index = (uint32_t)(sleeper - agents->woken.items);
    if (index % BATCH_SIZE == 0) {
      RecordBatch actors = sleepers_batch(agents->sim, &agents->woken, index);
      minds_prefetch(agents, &actors, false);
    }
    Mind *mind = mind_of(agents, sleeper->owner);
    if (!mind)
      continue;
    uint32_t thought = mind_thought(agents, mind);
    agents->thoughts.items[thought].reviews_goals |= mind->awaits_review;
    mind->awaits_review = false;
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

// The owners of those thoughts of the batch that begins at `first` which are `wanted`, or with NULL of all.
static RecordBatch owners_of(const Agents *agents, uint32_t first, bool (*wanted)(const Thought *)) {
  const Thought *end = agents->thoughts.items + batch_end(first, agents->thoughts.count);
  for (const Thought *thought = agents->thoughts.items + first; thought < end; thought++) {
    prefetch(&thought->mind->lanes);
    prefetch_place(agents->sim->state, thought->owner);
  }
  RecordBatch owners;
  owners.count = 0;
  for (const Thought *thought = agents->thoughts.items + first; thought < end; thought++)
    if (!wanted || wanted(thought))
      record_batch_add(&owners, agents->sim->state, thought->owner);
  return owners;
}

static void think(void *context, uint32_t batch, uint32_t worker) {
  Agents *agents = context;
  uint32_t first = batch * BATCH_SIZE;
  RecordBatch owners = owners_of(agents, first, NULL);
  minds_prefetch(agents, &owners, true);
  actions_prefetch_steps(agents->sim, &owners);
  wakeups_prefetch_watches(agents->sim, &owners, 0);
  dialogue_prefetch_partners(agents->sim, &owners);
  space_prefetch_surroundings(agents->sim, &owners);
  for (uint32_t i = first; i < batch_end(first, agents->thoughts.count); i++) {
    Thought *thought = &agents->thoughts.items[i];
    if (thought->reviews_goals)
      goals_review(&agents->thinkers[worker], thought);
    choice_make(&agents->thinkers[worker], thought);
  }
}

static void report(Sim *sim, Entity actor, const EventNote *note) {
  const Definition *goal = &note->goal->is;
  const char *reason = note->reason;
  Detail details[] = {STRING_DETAIL("goal", goal->name),
                      bindings_detail(sim, goal->parameters, note->arguments),
                      STRING_DETAIL("reason", reason ? arena_string(&sim->events.arena, reason) : NULL)};
  events_add(&sim->events, note->type, actor, details, reason ? 3 : 2);
}

static void act_on_notes(Sim *sim, const Thought *thought) {
  Mind *mind = thought->mind;
  for (const EventNote *note = thought->first_event; note; note = note->next)
    report(sim, thought->owner, note);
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
      plan_bind_again(agents->thinkers, mind, mind_goal(mind, mind->pursued), true)) {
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

// The first `woken` are in order of their owners already. Those that follow have waited for a turn.
static void order_thoughts(Agents *agents, uint32_t woken) {
  Thoughts *thoughts = &agents->thoughts;
  Numbers order = {0};
  Numbers spare = {0};
  for (uint32_t i = woken; i < thoughts->count; i++)
    ARRAY_PUSH(order, pair_key(thoughts->items[i].owner, (int32_t)i));
  numbers_sort_unique(&order, &spare);
  Thought *late = NEW_ARRAY(Thought, order.count);
  for (uint32_t i = 0; i < order.count; i++)
    late[i] = thoughts->items[(uint32_t)order.items[i]];
  for (uint32_t left = order.count; left;) {
    Thought *place = &thoughts->items[woken + left - 1];
    bool is_late = !woken || late[left - 1].owner > thoughts->items[woken - 1].owner;
    *place = is_late ? late[--left] : thoughts->items[--woken];
  }
  free(late);
  ARRAY_FREE(order);
  ARRAY_FREE(spare);
}

static void prefetch_notes(const Thought *thought) {
  prefetch_to_write(&thought->mind->alarm);
  if (thought->first_event)
    prefetch_bytes(thought->first_event, 2 * sizeof(EventNote)); // its arguments come right after it
}

static bool touches_the_world(const Thought *thought) {
  return thought->acts || (thought->verdict == VERDICT_IDLE) != thought->mind->told_idle;
}

static void prefetch_verdicts(const Agents *agents, uint32_t first) {
  RecordBatch actors = owners_of(agents, first, touches_the_world);
  minds_prefetch(agents, &actors, true);
  actions_prefetch_changes(agents->sim, &actors);
  for (uint32_t i = first; i < batch_end(first, agents->thoughts.count); i++)
    if (agents->thoughts.items[i].acts && agents->thoughts.items[i].mind->plan.count)
      actions_prefetch_arguments(agents->sim, agents->thoughts.items[i].mind->plan.items);
}

static void act(Agents *agents) {
  // Every watch is set before any step begins, so that none misses what an earlier actor changes.
  noted_watches_take(agents);
  noted_watches_set(agents);
  EACH(thought, agents->thoughts) {
    if (thought_end - thought > NOTES_AHEAD)
      prefetch_notes(thought + NOTES_AHEAD);
    act_on_notes(agents->sim, thought);
  }
  for (uint32_t i = 0; i < agents->thoughts.count; i++) {
    if (i % BATCH_SIZE == 0)
      prefetch_verdicts(agents, i);
    act_on_verdict(agents, &agents->thoughts.items[i]);
  }
  thoughts_clear(agents);
}

static void set_watches(void *agents, uint32_t index, uint32_t worker) {
  (void)index, (void)worker;
  noted_watches_set(agents);
}

// Planning reads no watch, so those that are known by now are set beside it.
static void plan_and_watch(Agents *agents) {
  noted_watches_take(agents);
  bool side_by_side = agents->watches.count >= WATCHES_WORTH_A_THREAD;
  if (side_by_side)
    workers_start(agents->sim->workers, set_watches, agents, 1);
  else
    noted_watches_set(agents);
  budget_spend(agents);
  if (side_by_side)
    workers_finish(agents->sim->workers);
}

void agents_advance(Agents *agents) {
  Sim *sim = agents->sim;
  assert(!agents->thoughts.count);
  ARRAY_EMPTY(agents->changed);
  aggregates_refresh(sim);
  minds_keep_up(agents, true);
  uint32_t learned = outcomes_learn(agents, 0);
  gather_woken(agents);
  uint32_t woken = agents->thoughts.count;
  aggregates_expect_readers(sim, woken);
  workers_run(sim->workers, think, agents, batches_in(woken), BATCHES_PER_JOB);
  plan_and_watch(agents);
  if (agents->thoughts.count > woken)
    order_thoughts(agents, woken);
  act(agents);
  actions_start_waiting(sim);
  invitations_answer(agents);
  outcomes_learn(agents, learned);
}
