// Why an actor does what it does, and not something else.
#include "proto/model/show.h"
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"
#include "server/lang/prose.h"
#include "server/sim/bindings.h"

enum {
  BINDINGS_SHOWN = 12,          // of one goal, among those that have not begun
  WORK_PER_ANSWER = 500 * 1000, // to find out again why goals are stuck: a live session waits meanwhile
};

typedef struct Explainer {
  const Sim *sim;
  Thinker *thinker;
  Entity actor;
  const Mind *mind;
  const Goal *goal; // whose bindings are being visited
  uint32_t bindings_left;
  uint64_t work_left;
  json_t *goals;
  Buffer text;
} Explainer;

// Takes what has been written to the explainer's text.
static json_t *take_text(Explainer *explainer) {
  json_t *text = json_string(buffer_string(&explainer->text));
  buffer_truncate(&explainer->text, 0);
  return text;
}

static json_t *call_json(const Sim *sim, const char *key, const Definition *definition,
                         const Value *arguments) {
  json_t *with = json_object();
  for (uint32_t i = 0; i < definition->parameters.count; i++) {
    const Parameter *parameter = &definition->parameters.items[i];
    json_object_set_new(with, parameter->name, value_json(sim->state, parameter->type.base, arguments[i], 0));
  }
  Buffer label = {0};
  bindings_show(&label, sim, definition, arguments);
  json_t *call = json_pack("{ss so ss}", key, definition->name, "with", with, "label", buffer_string(&label));
  buffer_free(&label);
  return call;
}

static void add_goal(Explainer *explainer, const Goal *goal, const Value *arguments, Value priority,
                     const char *state) {
  json_t *entry = call_json(explainer->sim, "goal", &goal->is, arguments);
  json_object_set_new(entry, "priority", json_integer(priority));
  json_object_set_new(entry, "state", json_string(state));
  json_object_set_new(entry, "text", take_text(explainer));
  json_array_append_new(explainer->goals, entry);
}

static void explain_stuck(Explainer *explainer, const ActiveGoal *active) {
  Planner *planner = explainer->thinker->planner;
  Buffer *text = &explainer->text;
  PlanRequest request = active_goal_request(explainer->sim, explainer->mind, active);
  if (!explainer->work_left) {
    buffer_add(text, "It has no plan.");
    return;
  }
  PlanResult result = plan_begin(planner, &request, explainer->work_left, NULL);
  explainer->work_left -= LESSER(result.work, explainer->work_left);
  if (result.status == PLAN_UNFINISHED) {
    planning_free(result.planning);
    buffer_add(text, "A long search found no plan.");
  } else if (result.status == PLAN_FOUND) {
    buffer_add(text, "It had no plan when it last looked, and will find one when it next does.");
  } else {
    buffer_add(text, "It has no plan: ");
    // The chain, where there is one, tells the same as the reason in full.
    buffer_add(text, result.chain.count ? "" : result.reason);
    EACH(line, result.chain)
      buffer_format(text, "%s%s", line == result.chain.items ? "" : "; ", *line);
    buffer_add(text, ".");
  }
}

// Returns its state.
static const char *explain_goal(Explainer *explainer, const ActiveGoal *active, bool outranked) {
  const Mind *mind = explainer->mind;
  Buffer *text = &explainer->text;
  Entity talker = dialogue_partner(explainer->sim, explainer->actor, NULL);
  bool pursued = active->tag == mind->pursued;
  if (talker && !active->goal->pressing) {
    buffer_format(text, "It is not pressing, and waits for the conversation with %s to end.",
                  state_remains(explainer->sim->state, talker)->name);
    return "paused";
  }
  if (active->standing == STANDING_STUCK && !(outranked && active->changed)) {
    explain_stuck(explainer, active);
    return "stuck";
  }
  if (actions_stage(explainer->sim, explainer->actor) == STAGE_JOINED &&
      active_goal_yields_to_joined(mind, active)) {
    buffer_add(text, active->priority > mind->urgency
                         ? "It waits for the step that the actor has joined."
                         : "It is no more urgent than the step that the actor has joined.");
    return "outranked";
  }
  if (outranked) {
    const ActiveGoal *winner = mind_goal(mind, mind->pursued);
    bindings_show(text, explainer->sim, &winner->goal->is, winner->arguments);
    if (active_goal_is_held(explainer->sim, mind, active))
      buffer_format(text, " is in the middle of a step, which only a priority above %lld would break off.",
                    (long long)winner->priority + active_goal_margin(explainer->sim, mind, winner));
    else
      buffer_add(text,
                 winner->priority > active->priority ? " is more urgent." : " is as urgent, and came first.");
    return "outranked";
  }
  if (pursued && active->holds) {
    buffer_add(text, "It holds, so the actor stays as it is.");
    return "holding";
  }
  if (active->standing == STANDING_WAITING) {
    buffer_format(text, "Its only way is by a step that has failed. It tries again at tick %d.",
                  active->release);
    return "waiting";
  }
  if (!pursued || !mind->planned) {
    buffer_add(text, active->is_overdue ? "It has been waiting for a plan for a long time."
                                        : "It is looking for a plan.");
    return "planning";
  }
  if (mind->plan.count)
    buffer_format(text, "Its plan has %u step%s left.", mind->plan.count, mind->plan.count == 1 ? "" : "s");
  else
    buffer_add(text, "What it counts on will meet it.");
  return "pursued";
}

static void explain_active_goals(Explainer *explainer) {
  ranking_make(explainer->thinker, explainer->mind);
  bool outranked = false;
  EACH(ranked, explainer->thinker->ranking) {
    const ActiveGoal *active = *ranked;
    const char *state = explain_goal(explainer, active, outranked);
    add_goal(explainer, active->goal, active->arguments, active->priority, state);
    outranked |= active->tag == explainer->mind->pursued;
  }
}

static bool explain_unmet(Explainer *explainer, Scope *scope, Conditions conditions, const char *key) {
  const Condition *unmet = first_unmet(scope, conditions);
  if (unmet) {
    buffer_format(&explainer->text, "Its `%s` does not hold: ", key);
    expr_explain(&explainer->text, scope, unmet->expr);
    buffer_add(&explainer->text, ".");
  }
  return unmet;
}

// Why a goal has not begun. Returns its state.
static const char *explain_rest(Explainer *explainer, Scope *scope, const ActiveGoal *ended) {
  const Goal *goal = explainer->goal;
  Buffer *text = &explainer->text;
  const Parameter *missing = goal_bind_nearest(scope, goal, false, NONE);
  if (ended && explainer->sim->tick < ended->not_before) {
    buffer_format(text, "It cannot begin again until tick %d.", ended->not_before);
    return "cooling";
  }
  if (missing) {
    buffer_format(text, "There is no %s to be its `%s`.", missing->type.kind->name, missing->name);
    return "dormant";
  }
  if (goal->form == GOAL_WANT && conditions_hold(scope, goal->want)) {
    buffer_add(text, "What it wants holds:");
    EACH(condition, goal->want) {
      buffer_add(text, condition == goal->want.items ? " " : "; ");
      expr_explain(text, scope, condition->expr);
    }
    buffer_add(text, ".");
    return "met";
  }
  if (!explain_unmet(explainer, scope, goal->when, "when") &&
      !explain_unmet(explainer, scope, goal->during, "while"))
    buffer_add(text, "It begins in the next tick.");
  return "dormant";
}

static bool explain_binding(Scope *scope, void *context) {
  Explainer *explainer = context;
  const Goal *goal = explainer->goal;
  const ActiveGoal *active = goal_find_active(explainer->thinker, explainer->mind, goal, scope);
  if (active && active->standing != STANDING_ENDED)
    return true;
  if (!explainer->bindings_left) {
    json_t *last = json_array_get(explainer->goals, json_array_size(explainer->goals) - 1);
    const char *text = json_string_value(json_object_get(last, "text"));
    json_object_set_new(last, "text", json_sprintf("%s The goal has more bindings than these.", text));
    return false;
  }
  for (uint32_t i = 0; i < goal->is.parameters.count; i++)
    if (goal->is.parameters.items[i].nearest)
      scope->variables[i + 1] = NONE;
  const char *state = explain_rest(explainer, scope, active);
  add_goal(explainer, goal, &scope->variables[1], evaluate(scope, goal->priority), state);
  explainer->bindings_left--;
  return true;
}

static void explain_other_goals(Explainer *explainer) {
  const Sim *sim = explainer->sim;
  const Record *record = state_record(sim->state, explainer->actor);
  goals_index(explainer->thinker, explainer->mind);
  EACH(goal, sim_traits(sim, record)->goals) {
    if (!subject_includes(sim, (*goal)->is.subject, record))
      continue;
    Scope scope = scope_in(sim_view(sim, explainer->actor), explainer->actor, NULL, 0);
    explainer->goal = *goal;
    explainer->bindings_left = BINDINGS_SHOWN;
    goal_each_binding(&scope, *goal, false, explain_binding, explainer);
    bool has_binding = explainer->bindings_left < BINDINGS_SHOWN;
    EACH(active, explainer->mind->goals)
      has_binding |= active->goal == *goal;
    if (has_binding)
      continue;
    scope = scope_in(sim_view(sim, explainer->actor), explainer->actor, NULL, 0);
    buffer_add(&explainer->text, "There is nothing for its `with` to stand for.");
    add_goal(explainer, *goal, (Value[MAX_PARAMETERS]){0}, evaluate(&scope, (*goal)->priority), "dormant");
  }
}

static json_t *effects_json(Effects effects) {
  json_t *sources = json_array();
  const char *last = NULL;
  EACH(effect, effects) {
    // Assigning a set is spelled out as several effects.
    if (!last || strcmp(last, effect->source) != 0)
      json_array_append_new(sources, json_string(effect->source));
    last = effect->source;
  }
  return sources;
}

static json_t *step_json(const Sim *sim, const Step *step) {
  json_t *entry = call_json(sim, "action", &step->action->is, step->arguments);
  json_object_set_new(entry, "effects", effects_json(step->action->effects));
  json_object_set_new(entry, "expects", effects_json(step->action->expects));
  return entry;
}

static json_t *planned_steps_json(Explainer *explainer) {
  const Mind *mind = explainer->mind;
  const ActiveGoal *active = mind_goal(mind, mind->pursued);
  PlanRequest request = active_goal_request(explainer->sim, mind, active);
  const Purpose *purposes = plan_purposes(explainer->thinker->planner, &request, mind_steps(mind));
  json_t *steps = json_array();
  for (uint32_t i = 0; i < mind->plan.count; i++) {
    json_t *entry = step_json(explainer->sim, &mind->plan.items[i]);
    if (purposes[i].need)
      buffer_format(&explainer->text, "%s, for ", purposes[i].need);
    if (purposes[i].needed_by < mind->plan.count) {
      const Step *served = &mind->plan.items[purposes[i].needed_by];
      bindings_show(&explainer->text, explainer->sim, &served->action->is, served->arguments);
    } else {
      buffer_add(&explainer->text, "the goal");
    }
    json_object_set_new(entry, "serves", take_text(explainer));
    json_array_append_new(steps, entry);
  }
  return steps;
}

static json_t *plan_json(Explainer *explainer) {
  const Sim *sim = explainer->sim;
  const Mind *mind = explainer->mind;
  const Step *current = actions_current(sim, explainer->actor);
  bool by_plan = mind && mind->plan.count && mind->pursued && (!current || plan_is_running(sim, mind));
  json_t *steps = by_plan ? planned_steps_json(explainer) : json_array();
  if (!by_plan && current)
    json_array_append_new(steps, step_json(sim, current));
  if (!json_array_size(steps))
    return steps;
  if (by_plan && mind->waits)
    buffer_add(&explainer->text, "waiting for what the goal counts on");
  else
    actions_describe(&explainer->text, sim, explainer->actor);
  json_object_set_new(json_array_get(steps, 0), "progress", take_text(explainer));
  return steps;
}

static json_t *set_aside_json(const Explainer *explainer) {
  json_t *steps = json_array();
  if (!explainer->mind)
    return steps;
  EACH(backoff, explainer->mind->backoffs) {
    if (backoff->until <= explainer->sim->tick)
      continue;
    json_t *entry = call_json(explainer->sim, "action", &backoff->step.action->is, backoff->step.arguments);
    json_object_set_new(entry, "until", json_integer(backoff->until));
    json_array_append_new(steps, entry);
  }
  return steps;
}

static json_t *summary_json(Explainer *explainer) {
  const Sim *sim = explainer->sim;
  const Record *record = state_record(sim->state, explainer->actor);
  const Mind *mind = explainer->mind;
  const ActiveGoal *pursued = mind ? mind_goal(mind, mind->pursued) : NULL;
  Entity talker = dialogue_partner(sim, record->id, NULL);
  Buffer *text = &explainer->text;
  buffer_add(text, record->name);
  if (record->values[FIELD_IS_PLAYER]) {
    buffer_add(text, " is a player, whom no goal moves");
  } else if (talker) {
    buffer_format(text, " is talking to %s", state_remains(sim->state, talker)->name);
  } else if (actions_stage(sim, record->id) == STAGE_JOINED) {
    buffer_format(text, " has joined %s", state_remains(sim->state, actions_partner(sim, record->id))->name);
  } else if (pursued) {
    buffer_add(text, " pursues ");
    bindings_show(text, sim, &pursued->goal->is, pursued->arguments);
  } else if (mind && mind->lanes) {
    buffer_add(text, " is planning");
  } else {
    buffer_add(text, mind ? " has nothing that it can do" : " has no goals");
    buffer_add(text, sim_traits(sim, record)->roam ? ", and roams" : "");
  }
  buffer_add(text, ".");
  return take_text(explainer);
}

json_t *agents_explain(Agents *agents, Entity actor) {
  Explainer explainer = {.sim = agents->sim,
                         .thinker = agents->thinkers,
                         .actor = actor,
                         .mind = mind_of(agents, actor),
                         .work_left = WORK_PER_ANSWER,
                         .goals = json_array()};
  if (explainer.mind) {
    explain_active_goals(&explainer);
    explain_other_goals(&explainer);
  }
  json_t *answer = json_pack("{ss}", "actor", state_record(agents->sim->state, actor)->name);
  json_object_set_new(answer, "summary", summary_json(&explainer));
  json_object_set_new(answer, "goals", explainer.goals);
  json_object_set_new(answer, "plan", plan_json(&explainer));
  json_object_set_new(answer, "set_aside", set_aside_json(&explainer));
  json_object_set_new(answer, "lines", explanation_lines(answer));
  buffer_free(&explainer.text);
  return answer;
}
