#include "server/actions/resuming.h"

#include "server/sim/turns.h"

static bool can_go_on(const Sim *sim, const Activity *old) {
  const Record *record = state_record(sim->state, old->actor);
  const Action *action = old->step.action;
  if (!record || activity_of(sim, old->actor))
    return false;
  if (old->stage != STAGE_WALKING && old->awaiting == AWAITING_HOST && action->takes != TAKES_HOST)
    return false;
  return old->stage == STAGE_JOINED || subject_includes(sim, action->is.subject, record);
}

Activity *activity_resume(Sim *sim, const Activity *old, bool is_edited) {
  if (!can_go_on(sim, old))
    return NULL;
  Activity *activity = activity_make(sim, old->actor, &old->step, old->stage);
  activity->ends = old->ends;
  activity->destination = old->destination;
  activity->awaiting = old->awaiting;
  activity->reach = GREATER(LESSER(old->reach, unlimited_length(&sim->world->schema->terrain)), 0);
  activity->partner = old->partner;
  activity->host_id = old->host_id;
  activity->expecting = old->expecting;
  if (!is_edited || old->awaiting || old->partner || old->expecting) // else it waits for nothing any more
    activity->deadline = old->deadline;
  if (old->stage == STAGE_WALKING && (is_edited || !host_does_walks(sim))) // it sets out anew
    activity->host_id = activity->awaiting = AWAITING_NOTHING;
  else if (old->stage == STAGE_WALKING)
    activity->aim = GREATER(old->aim, NONE);
  if (is_edited && old->expecting) {
    Scope scope = step_scope(sim, old->actor, &activity->step);
    expectations_form(&scope, activity);
  }
  return activity;
}

// Gives it the edited world's kind, or field and key. False if they are gone.
static bool rename_expectation(const Sim *sim, const Earlier *earlier, const char *name, Expectation *old) {
  if (old->test == TEST_SPAWNED) {
    const Kind *origin = schema_kind(earlier->state->schema, name);
    const Kind *kind = origin ? renamed_kind(earlier->renames, origin) : NULL;
    old->about = kind ? kind->index : 0;
    return kind;
  }
  const Field *field = field_after_edit(earlier, sim->state, old->entity, name);
  if (!field)
    return false;
  old->about = field->index;
  const Field *origin = kind_field(state_record(earlier->state, old->entity)->kind, name);
  if (origin->key.base != TYPE_WORD || field->key.base != TYPE_WORD)
    return true;
  return (uint32_t)old->key < earlier->state->schema->words.count &&
         rename_word(earlier->renames, origin->key, field->key, &old->key);
}

void expectation_count_on(const Sim *sim, Activity *activity, Expectation old, const char *name,
                          const Earlier *earlier) {
  if (old.test == TEST_EQUAL || !rename_expectation(sim, earlier, name, &old))
    return;
  EACH(expectation, *activity->expectations) {
    bool same_cell = old.entity == expectation->entity && old.key == expectation->key;
    if (old.test == expectation->test && old.about == expectation->about &&
        (same_cell || old.test == TEST_SPAWNED))
      *expectation = old;
  }
}

// Whether the other half of a step for two has been restored as well.
static bool has_its_partner(const Sim *sim, Entity actor, const Activity *activity) {
  if (activity->stage == STAGE_INVITING)
    return activity->step.action->together && state_record(sim->state, activity->partner);
  if (!activity->partner)
    return activity->stage != STAGE_JOINED;
  const Activity *other = activity_of(sim, activity->partner);
  return other && other->partner == actor && other->stage + activity->stage == STAGE_RUNNING + STAGE_JOINED;
}

void invitation_resume(Sim *sim, Entity inviter) {
  const Activity *activity = activity_of(sim, inviter);
  if (activity && activity->stage == STAGE_INVITING && has_its_partner(sim, inviter, activity) &&
      together_place(sim, inviter) == sim->actions->inviters.count)
    ARRAY_PUSH(sim->actions->inviters, inviter);
}

void activities_check_partners(Sim *sim) {
  Actions *actions = sim->actions;
  EACH(activity, actions->activities) {
    Entity actor = activity->actor;
    bool unlisted =
        activity->stage == STAGE_INVITING && together_place(sim, actor) == actions->inviters.count;
    if (unlisted || !has_its_partner(sim, actor, activity))
      activity_release(sim, actor);
    else if (activity->host_id)
      map_put(&actions->by_host_id, (uint64_t)activity->host_id, (uint64_t)actor);
  }
}

void claim_resume(Sim *sim, Entity actor, Entity thing) {
  Activity *activity = activity_of(sim, actor);
  if (activity)
    claims_join_line(sim, actor, activity, thing);
}

// The edit may have moved the destination, or given the action one.
static void keep_up_again(Sim *sim, Entity actor, Activity *activity) {
  Value reach = activity->reach;
  if (!activity->destination || !expr_has(activity->step.action->destination, OP_READS_CHANCE))
    activity_aim(sim, actor, activity);
  if (host_does_walks(sim) && activity->stage != STAGE_IN_LINE) // the host may have left it further off
    activity->reach = GREATER(activity->reach, reach);
  if (activity->stage == STAGE_IN_LINE || !activity->destination || host_does_walks(sim))
    return;
  space_go(sim, actor, activity->destination, activity->reach);
  space_follow(sim, actor);
}

void activity_adopt(Sim *sim, Entity actor, uint32_t *waiting) {
  Activity *activity = activity_of(sim, actor);
  bool doing = activity && activity->stage != STAGE_IN_LINE;
  if (activity && activity->stage == STAGE_WALKING) {
    space_halt(sim, actor);
    activity_aim(sim, actor, activity);
    activity->stage = STAGE_IN_LINE;
  } else if (activity && activity->stage != STAGE_JOINED && activity->step.action->destination) {
    keep_up_again(sim, actor, activity);
  }
  activity_show(sim, actor, doing ? activity : NULL);
  if (!activity)
    return;
  activity_wake_at(sim, actor,
                   activity->stage == STAGE_IN_LINE ? turn_after_edit(sim, (*waiting)++) : sim->tick);
  if (activity->ends > sim->tick)
    activity_wake_at(sim, actor, activity->ends);
  if (activity->deadline > sim->tick)
    activity_wake_at(sim, actor, activity->deadline);
}
