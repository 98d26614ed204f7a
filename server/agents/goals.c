// When goals begin and end.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"

typedef struct Review {
  Thinker *thinker;
  Thought *thought;
  const Goal *goal;
} Review;

// A bit for each variable whose entity has been removed.
static uint32_t gone_variables(const Sim *sim, const ActiveGoal *active, Reads *reads) {
  Parameters parameters = active->goal->is.parameters;
  uint32_t gone = 0;
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (parameters.items[i].type.base != TYPE_ENTITY)
      continue;
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, active->arguments[i]));
    if (!view_kind(&sim->truth, active->arguments[i]))
      gone |= 1U << (i + 1);
  }
  return gone;
}

static void weigh(Scope *scope, ActiveGoal *active) {
  active->priority = evaluate(scope, active->goal->priority);
  active->holds = active->goal->form == GOAL_KEEP && conditions_hold(scope, active->goal->want);
  if (active->holds)
    active->reported = false;
}

static void end_goal(Thinker *thinker, Thought *thought, ActiveGoal *active, bool met) {
  Mind *mind = thought->mind;
  note_event(thinker, thought, met ? EVENT_MET : EVENT_DROPPED, active, NULL);
  active_goal_stop_searching(thinker, thought, active);
  if (mind->pursued == active->tag) {
    plan_drop(thinker, thought);
    mind->pursued = 0;
  }
  Scope scope = active_goal_scope(thinker->sim, mind, active);
  Value cooldown = active->goal->cooldown ? evaluate(&scope, active->goal->cooldown) : 0;
  active->standing = STANDING_ENDED;
  active->not_before = value_saturate((int64_t)thinker->sim->tick + cooldown);
  if (met)
    active->reported = false;
}

static void review_goal(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  const Goal *goal = active->goal;
  Scope scope = active_goal_scope(thinker->sim, thought->mind, active);
  uint32_t reads_before = thinker->reads.count;
  scope.reads = &thinker->reads;
  bool met = active->accomplished || (goal->form == GOAL_WANT && conditions_hold(&scope, goal->want));
  if (met || gone_variables(thinker->sim, active, scope.reads) || !conditions_hold(&scope, goal->during)) {
    thinker->reads.count = reads_before;
    end_goal(thinker, thought, active, met);
  } else {
    weigh(&scope, active);
  }
}

static bool is_worth_keeping(const Sim *sim, const ActiveGoal *active) {
  if (active->standing != STANDING_ENDED)
    return true;
  uint32_t gone = gone_variables(sim, active, NULL);
  return (active->reported && !gone) ||
         (sim->tick < active->not_before && !(gone & ~nearest_variables(active->goal->is.parameters)));
}

// Whether the conditions hold that read one of these variables, or with `reading` false, that read none.
static bool some_hold(Scope *scope, Conditions conditions, uint32_t variables, bool reading) {
  EACH(condition, conditions)
    if (((condition->expr->variables & variables) != 0) == reading && !evaluate(scope, condition->expr))
      return false;
  return true;
}

// Finding the nearest costs the most and is woken the most, so all else is asked first.
static bool can_begin(Scope *scope, const Goal *goal) {
  uint32_t nearest = nearest_variables(goal->is.parameters);
  if (!some_hold(scope, goal->when, nearest, false) || !some_hold(scope, goal->during, nearest, false))
    return false;
  if (nearest &&
      (goal_bind_nearest(scope, goal, true, NONE) || !some_hold(scope, goal->when, nearest, true) ||
       !some_hold(scope, goal->during, nearest, true)))
    return false;
  return goal->form != GOAL_WANT || !conditions_hold(scope, goal->want);
}

bool goal_bind_next(Scope *scope, const Goal *goal) {
  uint32_t first = (uint32_t)__builtin_ctz(nearest_variables(goal->is.parameters));
  while (!goal_bind_nearest(scope, goal, true, scope->variables[first]))
    if (conditions_hold(scope, goal->when) && conditions_hold(scope, goal->during) &&
        (goal->form != GOAL_WANT || !conditions_hold(scope, goal->want)))
      return true;
  return false;
}

void active_goal_rebind(Thinker *thinker, Thought *thought, ActiveGoal *active, const Value *arguments) {
  note_event(thinker, thought, EVENT_DROPPED, active, NULL);
  memcpy(active->arguments, arguments, active->goal->is.parameters.count * sizeof(Value));
  note_event(thinker, thought, EVENT_GOAL, active, NULL);
  thought->has_rebound = true;
}

static uint32_t next_tag(Mind *mind) {
  bool start_again = !mind->goals.count || mind->last_tag + 3 > MAX_TAG;
  mind->last_tag = start_again ? FIRST_GOAL_TAG : mind->last_tag + 2;
  return mind->last_tag;
}

static bool consider(Scope *scope, void *context) {
  const Review *review = context;
  const Goal *goal = review->goal;
  Mind *mind = review->thought->mind;
  ActiveGoal *earlier = goal_find_active(review->thinker, mind, goal, scope);
  if (earlier && (earlier->standing != STANDING_ENDED || scope_sim(scope)->tick < earlier->not_before))
    return true;
  if (!can_begin(scope, goal))
    return true;
  ActiveGoal active = {.goal = goal, .tag = next_tag(mind)};
  memcpy(active.arguments, &scope->variables[1], goal->is.parameters.count * sizeof(Value));
  if (earlier) {
    active.reported =
        earlier->reported && !memcmp(earlier->arguments, active.arguments, sizeof active.arguments);
    earlier->reported = false; // and so no longer worth keeping
  }
  gone_variables(scope_sim(scope), &active, scope->reads);
  weigh(scope, &active);
  if (earlier && earlier == &ARRAY_LAST(mind->goals)) {
    *earlier = active;
  } else {
    if (!mind->goals.count)
      ARRAY_FIT(mind->goals, 1);
    ARRAY_PUSH(mind->goals, active);
  }
  note_event(review->thinker, review->thought, EVENT_GOAL, &active, NULL);
  return true;
}

static void forget_ended(const Sim *sim, Mind *mind) {
  uint32_t kept = 0;
  EACH(active, mind->goals)
    if (is_worth_keeping(sim, active))
      mind->goals.items[kept++] = *active;
  mind->goals.count = kept;
  if (!kept) {
    ARRAY_FREE(mind->goals);
    ARRAY_FREE(mind->plan);
  }
}

void goals_review(Thinker *thinker, Thought *thought) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  thinker->reads.count = 0;
  EACH(active, mind->goals)
    if (active->standing != STANDING_ENDED)
      review_goal(thinker, thought, active);

  goals_index(thinker, mind);
  const Record *record = state_record(sim->state, mind->owner);
  Scope scope = scope_in(sim_view(sim, mind->owner), mind->owner, NULL, 0);
  scope.reads = &thinker->reads;
  EACH(goal, sim_traits(sim, record)->goals)
    if (subject_includes(sim, (*goal)->is.subject, record))
      goal_each_binding(&scope, *goal, true, consider, &(Review){thinker, thought, *goal});
  forget_ended(sim, mind);
  mind->addressed = dialogue_partner(sim, mind->owner, NULL);
  if (!wakeups_has_watch(sim, INBOX_AGENTS, (Sleeper){mind->owner, TAG_GOALS}, &thinker->reads))
    note_watch(thinker, thought, TAG_GOALS, &thinker->reads);
}
