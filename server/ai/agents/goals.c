// When goals begin and end. A goal's `nearest` parameters are no part of its identity: a soldier has one
// `defend`, whichever goblin it is about.
#include "server/ai/agents/mind.h"
#include "server/sim/bindings.h"
#include "server/sim/space.h"
#include "server/sim/story.h"

typedef struct Binder {
  const Goal *goal;
  uint32_t next; // the first parameter that is still to be bound
  bool (*visit)(Scope *, void *);
  void *context;
} Binder;

typedef struct Review {
  Thinker *thinker;
  Thought *thought;
  const Goal *goal;
} Review;

static bool bind_rest(Scope *scope, void *context) {
  Binder binder = *(Binder *)context;
  Parameters parameters = binder.goal->is.parameters;
  uint32_t first = binder.next;
  while (first < parameters.count && parameters.items[first].nearest)
    first++;
  if (first == parameters.count)
    return binder.visit(scope, binder.context);
  binder.next = first + 1;
  return bindings_each(scope, (Parameters){parameters.items, binder.next}, first, bind_rest, &binder);
}

bool goal_each_binding(Scope *scope, const Goal *goal, bool (*visit)(Scope *, void *), void *context) {
  return bind_rest(scope, &(Binder){goal, 0, visit, context});
}

// A bit for the variable of each `nearest`.
static uint32_t nearest_variables(const Goal *goal) {
  uint32_t variables = 0;
  for (uint32_t i = 0; i < goal->is.parameters.count; i++)
    if (goal->is.parameters.items[i].nearest)
      variables |= 1U << (i + 1);
  return variables;
}

static Value reach_of_all(Scope *scope, Conditions conditions, uint32_t variable, uint32_t unbound) {
  Value least = INT32_MAX;
  EACH(condition, conditions) {
    Value reach = space_reach(scope, condition->expr, variable, unbound);
    least = LESSER(least, reach);
  }
  return least;
}

const Parameter *goal_bind_nearest(Scope *scope, const Goal *goal, bool bounded) {
  uint32_t unbound = nearest_variables(goal);
  for (uint32_t variable = 1; unbound; variable++) {
    const Parameter *parameter = &goal->is.parameters.items[variable - 1];
    if (!parameter->nearest)
      continue;
    NearestQuery query = {.loop = parameter->nearest->loop, .within = INT32_MAX, .to_be_used = true};
    if (bounded) {
      Value to_begin = reach_of_all(scope, goal->when, variable, unbound);
      Value to_last = reach_of_all(scope, goal->during, variable, unbound);
      query.within = LESSER(to_begin, to_last);
    }
    Entity nearest = space_nearest(scope, query);
    if (!nearest)
      return parameter;
    scope->variables[variable] = nearest;
    unbound &= ~(1U << variable);
  }
  return NULL;
}

Pursuit *goal_pursuit(const Mind *mind, const Goal *goal, const Scope *scope) {
  Parameters parameters = goal->is.parameters;
  EACH(pursuit, mind->pursuits) {
    bool same = pursuit->goal == goal;
    for (uint32_t i = 0; same && i < parameters.count; i++)
      same = parameters.items[i].nearest || pursuit->arguments[i] == scope->variables[i + 1];
    if (same)
      return pursuit;
  }
  return NULL;
}

// A bit for each variable whose entity has been removed.
static uint32_t gone_variables(const Sim *sim, const Pursuit *pursuit, Reads *reads) {
  Parameters parameters = pursuit->goal->is.parameters;
  uint32_t gone = 0;
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (parameters.items[i].type.base != TYPE_ENTITY)
      continue;
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, pursuit->arguments[i]));
    if (!state_record(sim->state, pursuit->arguments[i]))
      gone |= 1U << (i + 1);
  }
  return gone;
}

static void weigh(Scope *scope, Pursuit *pursuit) {
  pursuit->priority = evaluate(scope, pursuit->goal->priority);
  pursuit->holds = pursuit->goal->form == GOAL_KEEP && conditions_hold(scope, pursuit->goal->want);
  if (pursuit->holds)
    pursuit->reported = false;
}

static void end_pursuit(Thinker *thinker, Thought *thought, Pursuit *pursuit, bool met) {
  Mind *mind = thought->mind;
  note_event(thinker, thought, met ? EVENT_MET : EVENT_DROPPED, pursuit, NULL);
  pursuit_stop_searching(thinker, thought, pursuit);
  if (mind->pursued == pursuit->tag) {
    plan_drop(thinker, thought);
    mind->pursued = 0;
  }
  Scope scope = pursuit_scope(thinker->sim, mind, pursuit);
  Value cooldown = pursuit->goal->cooldown ? evaluate(&scope, pursuit->goal->cooldown) : 0;
  pursuit->standing = STANDING_ENDED;
  pursuit->not_before = value_saturate((int64_t)thinker->sim->tick + cooldown);
  if (met)
    pursuit->reported = false;
}

static void review_pursuit(Thinker *thinker, Thought *thought, Pursuit *pursuit) {
  const Goal *goal = pursuit->goal;
  Scope scope = pursuit_scope(thinker->sim, thought->mind, pursuit);
  uint32_t reads_before = thinker->reads.count;
  scope.reads = &thinker->reads;
  bool met = goal->form == GOAL_WANT ? conditions_hold(&scope, goal->want) : pursuit->accomplished;
  if (met || gone_variables(thinker->sim, pursuit, scope.reads) || !conditions_hold(&scope, goal->during)) {
    thinker->reads.count = reads_before;
    end_pursuit(thinker, thought, pursuit, met);
  } else {
    weigh(&scope, pursuit);
  }
}

static bool is_worth_keeping(const Sim *sim, const Pursuit *pursuit) {
  if (pursuit->standing != STANDING_ENDED)
    return true;
  uint32_t gone = gone_variables(sim, pursuit, NULL);
  return (pursuit->reported && !gone) ||
         (sim->tick < pursuit->not_before && !(gone & ~nearest_variables(pursuit->goal)));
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
  uint32_t nearest = nearest_variables(goal);
  if (!some_hold(scope, goal->when, nearest, false) || !some_hold(scope, goal->during, nearest, false))
    return false;
  if (nearest && (goal_bind_nearest(scope, goal, true) || !some_hold(scope, goal->when, nearest, true) ||
                  !some_hold(scope, goal->during, nearest, true)))
    return false;
  return goal->form != GOAL_WANT || !conditions_hold(scope, goal->want);
}

static uint32_t next_tag(Mind *mind) {
  bool start_again = !mind->pursuits.count || mind->last_tag + 3 > MAX_TAG;
  mind->last_tag = start_again ? FIRST_PURSUIT_TAG : mind->last_tag + 2;
  return mind->last_tag;
}

static bool consider(Scope *scope, void *context) {
  const Review *review = context;
  const Goal *goal = review->goal;
  Mind *mind = review->thought->mind;
  const Pursuit *earlier = goal_pursuit(mind, goal, scope);
  if (earlier && (earlier->standing != STANDING_ENDED || scope->sim->tick < earlier->not_before))
    return true;
  if (!can_begin(scope, goal))
    return true;
  Pursuit pursuit = {.goal = goal, .tag = next_tag(mind)};
  memcpy(pursuit.arguments, &scope->variables[1], goal->is.parameters.count * sizeof(Value));
  if (earlier) {
    pursuit.reported =
        earlier->reported && !memcmp(earlier->arguments, pursuit.arguments, sizeof pursuit.arguments);
    uint32_t index = (uint32_t)(earlier - mind->pursuits.items);
    ARRAY_REMOVE(mind->pursuits, index);
  }
  gone_variables(scope->sim, &pursuit, scope->reads);
  weigh(scope, &pursuit);
  ARRAY_PUSH(mind->pursuits, pursuit);
  note_event(review->thinker, review->thought, EVENT_GOAL, &pursuit, NULL);
  return true;
}

void goals_review(Thinker *thinker, Thought *thought) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  thinker->reads.count = 0;
  uint32_t kept = 0;
  EACH(pursuit, mind->pursuits) {
    if (pursuit->standing != STANDING_ENDED)
      review_pursuit(thinker, thought, pursuit);
    if (is_worth_keeping(sim, pursuit))
      mind->pursuits.items[kept++] = *pursuit;
  }
  mind->pursuits.count = kept;

  const Record *record = state_record(sim->state, mind->owner);
  Scope scope = scope_of(sim, mind->owner, NULL, 0);
  scope.reads = &thinker->reads;
  EACH(goal, sim_traits(sim, record)->goals)
    if (subject_includes(sim, (*goal)->is.subject, record))
      goal_each_binding(&scope, *goal, consider, &(Review){thinker, thought, *goal});
  mind->addressed = story_partner(sim, mind->owner, &thinker->reads);
  if (!mind->pursuits.count) {
    ARRAY_FREE(mind->pursuits);
    ARRAY_FREE(mind->plan);
  }
  note_watch(thinker, thought, TAG_GOALS, &thinker->reads);
}
