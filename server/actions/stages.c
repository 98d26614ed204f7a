// A step's way from being begun to running.
#include "server/actions/activity.h"
#include "server/actions/secrets.h"
#include "server/beliefs/beliefs.h"
#include "server/space/space.h"

void activity_wake_at(Sim *sim, Entity actor, Tick tick) {
  wake_at(sim, INBOX_ACTIONS, (Sleeper){actor, 0}, tick);
}

void activity_show(Sim *sim, Entity actor, const Activity *activity) {
  Value word = activity ? activity->step.action->word : NONE;
  sim_set_builtin(sim, actor, FIELD_DOING, word);
  const Record *record = state_record(sim->state, actor);
  const Field *running = record ? sim_traits(sim, record)->running : NULL;
  if (running)
    state_set(sim->state, actor, running, 0, activity && activity->stage >= STAGE_RUNNING ? word : NONE);
}

// Until it has got there, an actor goes by what it believes.
static Scope activity_scope(const Sim *sim, Entity actor, const Activity *activity) {
  Scope scope = step_scope(sim, actor, &activity->step);
  if (activity->stage <= STAGE_WALKING)
    scope.view = sim_view(sim, actor);
  return scope;
}

Tick tick_after(const Sim *sim, Scope *scope, const Expr *duration) {
  Value ticks = evaluate(scope, duration);
  return value_saturate((int64_t)sim->tick + GREATER(ticks, 0));
}

Activity *activity_make(Sim *sim, Entity actor, const Step *step, Stage stage) {
  Actions *actions = sim->actions;
  assert(state_record(sim->state, actor) && !activity_of(sim, actor) && stage != STAGE_IDLE);
  if (actions->by_slot.count < sim->state->slot_count)
    ARRAY_RESIZE(actions->by_slot, sim->state->slot_count);
  if (!actions->unused.count) {
    ARRAY_PUSH(actions->unused, actions->activities.count);
    ARRAY_PUSH(actions->activities, (Activity){0});
  }
  uint32_t index = actions->unused.items[--actions->unused.count];
  actions->by_slot.items[state_record(sim->state, actor)->slot] = index + 1;
  Activity *activity = &actions->activities.items[index];
  *activity = (Activity){.step = *step,
                         .actor = actor,
                         .stage = (uint8_t)stage,
                         .claims = activity->claims,
                         .expectations = activity->expectations};
  return activity;
}

void activity_release(Sim *sim, Entity actor) {
  uint32_t *number = &sim->actions->by_slot.items[state_remains(sim->state, actor)->slot];
  assert(*number && !sim->actions->activities.items[*number - 1].claims.count);
  sim->actions->activities.items[*number - 1].actor = NONE;
  ARRAY_PUSH(sim->actions->unused, *number - 1);
  *number = 0;
}

static bool is_gone(const Sim *sim, Entity entity, Reads *reads) {
  if (entity <= NONE) // a destination may be a position
    return false;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, entity));
  return !state_record(sim->state, entity);
}

static bool is_away(const Sim *sim, Entity entity, Reads *reads) {
  reads_add(reads, field_topic(schema_builtin(sim->world->schema, FIELD_AWAY), entity));
  return state_builtin(sim->state, entity, FIELD_AWAY);
}

void activity_aim(const Sim *sim, Entity actor, Activity *activity) {
  const Action *action = activity->step.action;
  if (!action->destination)
    return;
  Scope scope = step_scope(sim, actor, &activity->step);
  scope.view = sim_beliefs(sim, actor);
  activity->destination =
      destination_of(action->destination->type.base, evaluate(&scope, action->destination));
  activity->reach = action_reach(action, &scope);
}

bool activity_names_gone(const Sim *sim, const Activity *activity, Reads *reads) {
  Parameters parameters = activity->step.action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && is_gone(sim, activity->step.arguments[i], reads))
      return true;
  EACH(claim, activity->claims)
    if (is_gone(sim, claim->thing, reads))
      return true;
  return is_gone(sim, activity->destination, reads) || is_gone(sim, activity->partner, reads);
}

// Once what was expected has come about, the needs have done their job: it may well have undone them.
static bool needs_apply(const Activity *activity) {
  return activity->stage != STAGE_RUNNING || activity->expecting || !activity->step.action->expects.count;
}

// An NPC learns from a need that it believed to hold. If it now knows better, it need not back off.
static Failure failure_by_need(Sim *sim, const Scope *scope, const Condition *need) {
  const View *view = sim_view(sim, scope->variables[SELF]);
  if (!view->believer || scope->view == view)
    return (Failure){.need = need, .is_passing = view->believer, .is_believed = view->believer};
  beliefs_disprove(sim, scope, need->expr);
  Scope believed = *scope;
  believed.view = view;
  believed.reads = NULL;
  return (Failure){.need = need, .is_passing = !evaluate(&believed, need->expr)};
}

// Fails the step unless they hold.
static bool meets_needs(Sim *sim, Activity *activity, Scope *scope, Conditions needs) {
  const Condition *need = first_unmet(scope, needs);
  if (need)
    activity_fail(sim, scope->variables[SELF], activity, failure_by_need(sim, scope, need));
  return !need;
}

bool activity_is_possible(Sim *sim, Entity actor, Activity *activity, Reads *reads) {
  if (!needs_apply(activity))
    return true;
  if (activity_names_gone(sim, activity, reads)) {
    activity_fail(sim, actor, activity, (Failure){.reason = "It is gone."});
    return false;
  }
  if (activity->stage == STAGE_INVITING && is_away(sim, activity->partner, reads)) {
    activity_fail(sim, actor, activity, (Failure){.reason = "There is nobody to do it with."});
    return false;
  }
  Scope scope = activity_scope(sim, actor, activity);
  scope.reads = reads;
  const Action *action = activity->step.action;
  if (!sim->beliefs || activity->stage > STAGE_WALKING)
    return meets_needs(sim, activity, &scope, action->needs);
  EACH(need, action->needs)
    if (!need_waits_for_arrival(&scope, action, need) &&
        !meets_needs(sim, activity, &scope, (Conditions){need, 1}))
      return false;
  return true;
}

bool activity_is_in_reach(Sim *sim, Entity actor, Activity *activity) {
  const Action *action = activity->step.action;
  if (!action->destination)
    return true;
  Scope scope = step_scope(sim, actor, &activity->step);
  Failure failure = {.reason = "It is out of reach.", .need = first_unmet(&scope, action->nearness)};
  failure.is_passing = !space_truly_within_reach(sim, actor, activity->destination, activity->reach);
  if (failure.is_passing && sim->beliefs && activity->destination > 0 &&
      space_within_reach(sim, actor, activity->destination, activity->reach, NULL)) {
    beliefs_lose_track(sim, actor, activity->destination);
    failure = (Failure){.reason = "It is no longer there.", .is_passing = true};
  }
  if (failure.is_passing || failure.need)
    activity_fail(sim, actor, activity, failure);
  return !failure.is_passing && !failure.need;
}

bool activity_review(Sim *sim, Entity actor, Activity *activity) {
  Reads *reads = &sim->actions->reads;
  reads->count = 0;
  if (!activity_is_possible(sim, actor, activity, reads))
    return false;
  if (activity->expecting)
    expectations_met(sim, activity, reads);
  if (activity->stage <= STAGE_WALKING && activity->destination && host_does_walks(sim))
    host_walk_watch(sim, activity, reads);
  wake_on(sim, INBOX_ACTIONS, (Sleeper){actor, 0}, reads);
  return true;
}

bool actions_is_decided(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  if (!activity || activity->stage == STAGE_JOINED)
    return false;
  if (!needs_apply(activity) || activity_names_gone(sim, activity, NULL))
    return true;
  Scope scope = activity_scope(sim, actor, activity);
  return (activity->expecting && expectations_met(sim, activity, NULL)) ||
         !conditions_hold(&scope, activity->step.action->needs);
}

void activity_await_host(Sim *sim, Activity *activity) {
  activity->awaiting = AWAITING_HOST;
  activity->host_id = ++sim->actions->last_host_id;
  map_put(&sim->actions->by_host_id, (uint64_t)activity->host_id, (uint64_t)activity->actor);
}

void activity_start(Sim *sim, Entity actor, Activity *activity) {
  const Action *action = activity->step.action;
  Scope scope = step_scope(sim, actor, &activity->step);
  assert(activity->stage < STAGE_RUNNING);
  activity->stage = STAGE_RUNNING;
  activity_show(sim, actor, activity);
  if (activity->destination)
    space_face(sim, actor, activity->destination);
  if (action->takes == TAKES_HOST)
    activity_await_host(sim, activity);
  report_publish(sim, report_step(sim, EVENT_START, actor, activity, NULL), actor, &activity->step, NULL);
  sim->everyone->step_started(sim, actor, &activity->step);

  activity->ends = activity->awaiting ? sim->tick : tick_after(sim, &scope, action->duration);
  if (!activity->awaiting)
    activity_wake_at(sim, actor, activity->ends);
  if (action->expects.count || action->takes == TAKES_HOST) {
    Tick timeout = tick_after(sim, &scope, action->timeout);
    activity->deadline = GREATER(timeout, activity->ends);
    activity_wake_at(sim, actor, activity->deadline);
  }
  if (action->expects.count) {
    expectations_form(&scope, activity);
    // They may hold already, so that no change will come to wake it.
    activity_wake_at(sim, actor, sim->tick);
  }
  if (action->expects.count || sim_beliefs(sim, actor)->believer) // it has watched only its beliefs so far
    activity_review(sim, actor, activity);
}

// A target may have moved on since the walker was told that it had arrived.
static Journey walk(Sim *sim, Entity actor, Activity *activity, bool has_set_out) {
  if (!activity->step.action->destination)
    return JOURNEY_ARRIVED;
  if (activity->destination && host_does_walks(sim))
    return host_walk_advance(sim, activity);
  Journey journey = has_set_out ? space_journey(sim, actor) : JOURNEY_ARRIVED;
  if (journey != JOURNEY_ARRIVED ||
      (has_set_out && space_within_reach(sim, actor, activity->destination, activity->reach, NULL)))
    return journey;
  return activity->destination ? space_go(sim, actor, activity->destination, activity->reach)
                               : JOURNEY_NO_WAY;
}

// One whose turn has just come sets out all the same. Else it would stay far off, and be overtaken for ever.
static void send_on_overtaken(Sim *sim, Entity actor, const Activity *activity) {
  EACH(claim, activity->claims) {
    Entity first = claims_first_in_line(sim, claim->thing);
    Activity *other = activity_of(sim, first);
    if (first == actor || other->stage != STAGE_IN_LINE)
      continue;
    activity_show(sim, first, other);
    other->stage = STAGE_WALKING;
    if (walk(sim, first, other, false) != JOURNEY_UNDER_WAY)
      activity_wake_at(sim, first, sim->tick);
  }
}

// Whether it holds its claims, or can overtake those who do. If not, it waits in line.
static bool take_claims(Sim *sim, Entity actor, Activity *activity) {
  bool has_turn = claims_may_overtake(sim, actor, activity);
  if (has_turn) {
    send_on_overtaken(sim, actor, activity);
    claims_overtake(sim, actor, activity);
  } else if (activity->stage == STAGE_WALKING) {
    space_halt(sim, actor);
    activity_show(sim, actor, NULL);
    activity->stage = STAGE_IN_LINE;
  }
  return has_turn;
}

static const char *why_no_way(const Sim *sim, Entity actor, const Activity *activity, bool has_set_out) {
  const View *view = sim_beliefs(sim, actor);
  if (!view->believer || activity->destination <= 0 || !view->has_lost(view, activity->destination, NULL))
    return "There is no way there.";
  return has_set_out ? "It is no longer there." : "You do not know where that is.";
}

// A believer finds out on arriving whether they hold.
static bool meets_needs_in_truth(Sim *sim, Entity actor, Activity *activity) {
  Scope scope = step_scope(sim, actor, &activity->step);
  return !sim_beliefs(sim, actor)->believer ||
         meets_needs(sim, activity, &scope, activity->step.action->needs);
}

void activity_proceed(Sim *sim, Entity actor, Activity *activity) {
  const Action *action = activity->step.action;
  bool has_set_out = activity->stage == STAGE_WALKING;
  if (!has_set_out && !take_claims(sim, actor, activity))
    return;
  activity_show(sim, actor, activity);
  activity->stage = STAGE_WALKING;
  Journey journey = walk(sim, actor, activity, has_set_out);
  if (journey == JOURNEY_NO_WAY)
    activity_fail(sim, actor, activity,
                  (Failure){why_no_way(sim, actor, activity, has_set_out), .is_passing = has_set_out});
  if (journey != JOURNEY_ARRIVED || !take_claims(sim, actor, activity) ||
      !activity_is_in_reach(sim, actor, activity) || !meets_needs_in_truth(sim, actor, activity))
    return;
  if (action->destination)
    space_follow(sim, actor);
  if (action->together)
    together_invite(sim, actor, activity);
  else
    activity_start(sim, actor, activity);
}

// Heads for the side of its door on which the first later step that goes elsewhere lies.
static void choose_side(const Sim *sim, Activity *activity, Steps later) {
  EACH(step, later) {
    Activity next = {.step = *step};
    activity_aim(sim, activity->actor, &next);
    if (!next.destination || next.destination == activity->destination)
      continue;
    Value doorstep =
        space_doorstep(sim, GREATER(activity->destination, NONE),
                       (WayQuery){activity->actor, .target = next.destination, .reach = next.reach});
    if (doorstep && !activity->reach)
      activity->destination = destination_of(TYPE_POSITION, doorstep);
    return;
  }
}

void actions_begin(Sim *sim, Entity actor, const Step *step, Steps later) {
  Step wanted = {.action = step->action};
  memcpy(wanted.arguments, step->arguments, step->action->is.parameters.count * sizeof(Value));
  actions_stop(sim, actor);
  Activity *activity = activity_make(sim, actor, &wanted, STAGE_IN_LINE);
  Scope scope = activity_scope(sim, actor, activity);
  activity_aim(sim, actor, activity);
  choose_side(sim, activity, later);
  EACH(claim, wanted.action->claims)
    claims_join_line(sim, actor, activity, evaluate(&scope, *claim));
  claims_announce(sim, actor, activity);
  if (activity_review(sim, actor, activity))
    activity_proceed(sim, actor, activity);
}
