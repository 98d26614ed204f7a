// The order in which an actor's goals get their turn: by priority, but that it finishes what it has begun. A
// goal that overtakes only because priorities are changing waits for the running step, unless it is far more
// urgent.
#include "server/agents/mind.h"

Value active_goal_margin(const Sim *sim, const Mind *mind, const ActiveGoal *active) {
  if (!active->goal->commitment)
    return (Value)(llabs(active->priority) / 2);
  Scope scope = active_goal_scope(sim, mind, active);
  Value margin = evaluate(&scope, active->goal->commitment);
  return GREATER(margin, 0);
}

static bool has_crept_up(const ActiveGoal *active) {
  return active->was_outranked && active->goal->priority->op != EXPR_CONSTANT;
}

bool active_goal_yields_to_joined(const Mind *mind, const ActiveGoal *active) {
  return active->priority <= (int64_t)mind->urgency + (has_crept_up(active) ? mind->margin : 0);
}

bool active_goal_is_held(const Sim *sim, const Mind *mind, const ActiveGoal *active) {
  const ActiveGoal *pursued =
      mind->is_committed && has_crept_up(active) ? mind_goal(mind, mind->pursued) : NULL;
  return pursued && active->priority > pursued->priority &&
         active->priority <= (int64_t)pursued->priority + active_goal_margin(sim, mind, pursued);
}

void ranking_note_outranked(const Sim *sim, Mind *mind) {
  bool is_joined = actions_stage(sim, mind->owner) == STAGE_JOINED;
  const ActiveGoal *pursued = mind->is_committed ? mind_goal(mind, mind->pursued) : NULL;
  EACH(active, mind->goals)
    active->was_outranked =
        (is_joined || pursued) &&
        (active->was_outranked || active->priority <= (is_joined ? mind->urgency : pursued->priority));
}

// Active goals lie in the order in which they began.
static int compare_urgency(const void *a, const void *b) {
  const ActiveGoal *first = *(ActiveGoal *const *)a;
  const ActiveGoal *second = *(ActiveGoal *const *)b;
  return first->priority != second->priority ? COMPARE(second->priority, first->priority)
                                             : COMPARE(first, second);
}

// Those that are as urgent as the pursued goal, or are held, go right behind it.
static void put_pursued_first(Thinker *thinker, const Mind *mind) {
  ActiveGoal **ranking = thinker->ranking.items;
  uint32_t place = 0;
  while (place < thinker->ranking.count && ranking[place]->tag != mind->pursued)
    place++;
  for (uint32_t i = place < thinker->ranking.count ? place : 0; i-- > 0;) {
    ActiveGoal *rival = ranking[i];
    if (rival->priority != ranking[place]->priority && !active_goal_is_held(thinker->sim, mind, rival))
      continue;
    memmove(ranking + i, ranking + i + 1, (place - i) * sizeof(ActiveGoal *));
    ranking[place--] = rival;
  }
}

void ranking_make(Thinker *thinker, const Mind *mind) {
  bool sorted = true;
  thinker->ranking.count = 0;
  EACH(active, mind->goals) {
    if (active->standing == STANDING_ENDED)
      continue;
    if (thinker->ranking.count && ARRAY_LAST(thinker->ranking)->priority < active->priority)
      sorted = false;
    ARRAY_PUSH(thinker->ranking, active);
  }
  if (!sorted)
    ARRAY_SORT(thinker->ranking, compare_urgency);
  put_pursued_first(thinker, mind);
}
