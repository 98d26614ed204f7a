// Why an actor does what it does, and not something else.
#include "proto/model/show.h"
#include "server/agents/explainer.h"
#include "server/dialogue/dialogue.h"
#include "server/sim/bindings.h"
#include "server/space/space.h"

enum {
  LIVE_WORK_PER_ANSWER = 500 * 1000,  // to plan again, where a running session waits meanwhile
  RECENT_TICKS = 3 * TICKS_PER_SECOND // for so long, the loss of a plan is the reason for the next
};

json_t *call_json(const Sim *sim, const char *key, const Definition *definition, const Value *arguments) {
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

void goal_show_aim(Buffer *out, const Scope *scope, const Goal *goal) {
  buffer_add(out, goal->form == GOAL_DO ? "wants to " : "wants ");
  if (goal->form == GOAL_DO)
    buffer_add(out, goal->action->is.name);
  quote_conditions(out, out->size, scope, goal->want);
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
    if (backoff->reason)
      json_object_set_new(entry, "reason", json_string(backoff->reason));
    json_array_append_new(steps, entry);
  }
  return steps;
}

static const ActiveGoal *pursued_goal(const Explainer *explainer) {
  return explainer->mind ? mind_goal(explainer->mind, explainer->mind->pursued) : NULL;
}

static bool roams(const Explainer *explainer) {
  return sim_traits(explainer->sim, state_record(explainer->sim->state, explainer->actor))->roam;
}

static void add_summary(Buffer *out, const Explainer *explainer) {
  const Sim *sim = explainer->sim;
  const Mind *mind = explainer->mind;
  const ActiveGoal *pursued = pursued_goal(explainer);
  Entity talker = dialogue_partner(sim, explainer->actor, NULL);
  buffer_add(out, explainer->name);
  if (state_builtin(sim->state, explainer->actor, FIELD_IS_PLAYER)) {
    buffer_add(out, " is a player, whom no goal moves");
  } else if (talker) {
    buffer_format(out, " is talking to %s", state_name(sim->state, talker));
  } else if (actions_stage(sim, explainer->actor) == STAGE_JOINED) {
    buffer_format(out, " has joined %s", state_name(sim->state, actions_partner(sim, explainer->actor)));
  } else if (pursued) {
    buffer_add(out, " pursues ");
    bindings_show(out, sim, &pursued->goal->is, pursued->arguments);
  } else if (mind && mind->lanes) {
    buffer_add(out, " is planning");
  } else {
    buffer_add(out, mind ? " has nothing that it can do" : " has no goals");
    buffer_add(out, mind && roams(explainer) ? ", and roams" : "");
  }
}

// These append the actor's reason and return true, if it is of their sort.

static bool explain_company(Buffer *out, const Explainer *explainer) {
  const Sim *sim = explainer->sim;
  Entity talker = dialogue_partner(sim, explainer->actor, NULL);
  if (actions_stage(sim, explainer->actor) == STAGE_JOINED) {
    const Step *step = actions_current(sim, explainer->actor);
    buffer_format(out, "Because %s asked, %s has joined in ",
                  state_name(sim->state, actions_partner(sim, explainer->actor)), explainer->name);
    plan_show_step(out, sim->state, step);
  } else if (talker && explainer->mind) {
    buffer_format(out, "Because %s is talking to %s, all goals that are not `pressing` wait",
                  state_name(sim->state, talker), explainer->name);
  }
  return out->size;
}

static void add_idling(Buffer *out, const Explainer *explainer) {
  buffer_format(out, "%s ", explainer->name);
  if (roams(explainer))
    space_explain_roaming(out, explainer->sim, explainer->actor);
  else
    buffer_add(out, "does nothing");
}

static bool explain_blocked(Buffer *out, const Explainer *explainer) {
  const ActiveGoal *pursued = pursued_goal(explainer);
  if (!explainer->of_blocked.size)
    return false;
  buffer_add(out, explainer->of_blocked.data);
  if (pursued && pursued->standing != STANDING_WAITING) {
    buffer_format(out, "; meanwhile %s pursues ", explainer->name);
    bindings_show(out, explainer->sim, &pursued->goal->is, pursued->arguments);
  }
  return true;
}

static bool explain_lost_plan(Buffer *out, const Explainer *explainer) {
  const ActiveGoal *pursued = pursued_goal(explainer);
  const Recollection *loss =
      pursued ? goal_recall(explainer, pursued->goal, pursued->arguments, RECALL_PLAN_LOST) : NULL;
  if (loss && explainer->sim->tick - loss->tick <= RECENT_TICKS && !pursued->holds)
    buffer_add(out, loss->text);
  return out->size;
}

static bool explain_delay(Buffer *out, const Explainer *explainer) {
  const Sim *sim = explainer->sim;
  Buffer cause = {0};
  const char *conduct = actions_explain_delay(&cause, sim, explainer->actor);
  if (conduct) {
    buffer_format(out, "Because %s, %s %s ", buffer_string(&cause), explainer->name, conduct);
    plan_show_step(out, sim->state, actions_current(sim, explainer->actor));
  }
  buffer_free(&cause);
  return conduct;
}

static bool explain_pursuit(Buffer *out, const Explainer *explainer) {
  const ActiveGoal *pursued = pursued_goal(explainer);
  if (!pursued)
    return false;
  buffer_add(out, explainer->of_pursued.data);
  const char *step = json_string_value(json_object_get(json_array_get(explainer->plan, 0), "reason"));
  bool is_the_aim = pursued->goal->form == GOAL_DO && explainer->mind->plan.count == 1;
  if (!step || is_the_aim || explainer->mind->waits)
    return true;
  const char *aim = strstr(step, ", so that "); // which has just been told
  buffer_add(out, ", and so is to ");
  buffer_append(out, step, aim ? (size_t)(aim - step) : strlen(step));
  return true;
}

static bool explain_speech(Buffer *out, const Explainer *explainer) {
  return dialogue_explain_speech(explainer->sim, explainer->actor, out);
}

static bool explain_idleness(Buffer *out, const Explainer *explainer) {
  if (!explainer->mind || explainer->mind->lanes)
    return false;
  if (explainer->of_resting.size)
    buffer_format(out, "%s; with no goal under way, ", explainer->of_resting.data);
  else
    buffer_add(out, "Having no goals, ");
  add_idling(out, explainer);
  return true;
}

// What an author would least expect comes first.
static void add_reason(Buffer *out, const Explainer *explainer) {
  static bool (*const SORTS[])(Buffer *, const Explainer *) = {
      explain_company, explain_blocked, explain_lost_plan, explain_delay,
      explain_pursuit, explain_speech,  explain_idleness};
  for (size_t i = 0; i < LENGTH_OF(SORTS); i++)
    if (SORTS[i](out, explainer))
      return;
  add_summary(out, explainer);
}

static json_t *sentence_json(const Explainer *explainer, void (*add)(Buffer *, const Explainer *)) {
  Buffer text = {0};
  add(&text, explainer);
  json_t *sentence = json_sprintf("%s.", text.data);
  buffer_free(&text);
  return sentence;
}

json_t *agents_explain(Agents *agents, Entity actor) {
  const Sim *sim = agents->sim;
  Explainer explainer = {.sim = sim,
                         .thinker = agents->thinkers,
                         .view = sim_view(sim, actor),
                         .actor = actor,
                         .name = state_name(sim->state, actor),
                         .mind = mind_of(agents, actor),
                         .work_left = sim->hindsight ? PLAN_WORK_LIMIT : LIVE_WORK_PER_ANSWER,
                         .goals = json_array()};
  if (explainer.mind)
    explain_goals(&explainer);
  explainer.plan = explain_plan(&explainer);
  json_t *answer =
      json_pack("{ss so so so so so}", "actor", explainer.name, "summary",
                sentence_json(&explainer, add_summary), "reason", sentence_json(&explainer, add_reason),
                "goals", explainer.goals, "plan", explainer.plan, "set_aside", set_aside_json(&explainer));
  json_object_set_new(answer, "beliefs", explain_beliefs(&explainer));
  buffer_free(&explainer.of_blocked);
  buffer_free(&explainer.of_pursued);
  buffer_free(&explainer.of_resting);
  return answer;
}
