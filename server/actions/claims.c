// Who holds what, and whose turn is next.
#include "server/actions/activity.h"

static Topic claim_topic(Entity thing) {
  return topic_of(CHANNEL_ACTIONS, thing);
}

Entity claims_first_in_line(const Sim *sim, Entity thing) {
  return (Entity)(map_get(&sim->actions->lines, (uint64_t)thing) >> 32);
}

static Entity last_in_line(const Sim *sim, Entity thing) {
  return (Entity)(uint32_t)map_get(&sim->actions->lines, (uint64_t)thing);
}

// NULL if the activity does not claim it.
static Claim *claim_on(const Activity *activity, Entity thing) {
  EACH(claim, activity->claims)
    if (claim->thing == thing)
      return claim;
  return NULL;
}

static Entity next_in_line(const Sim *sim, Entity thing, Entity after) {
  return claim_on(activity_of(sim, after), thing)->next;
}

void claims_list_line(const Sim *sim, Entity thing, Entities *out) {
  ARRAY_PUSH(*out, claims_first_in_line(sim, thing));
  while (ARRAY_LAST(*out) != last_in_line(sim, thing))
    ARRAY_PUSH(*out, next_in_line(sim, thing, ARRAY_LAST(*out)));
}

bool actions_claimed(const Sim *sim, Entity thing, Entity actor, Reads *reads) {
  reads_add(reads, claim_topic(thing));
  Entity first = claims_first_in_line(sim, thing);
  return first && first != actor;
}

Entity claims_awaited(const Sim *sim, Entity actor, const Activity *activity) {
  EACH(claim, activity->claims)
    if (actions_claimed(sim, claim->thing, actor, NULL))
      return claim->thing;
  return NONE;
}

void claims_join_line(Sim *sim, Entity actor, Activity *activity, Entity thing) {
  if (!state_record(sim->state, thing) || claim_on(activity, thing))
    return;
  Entity first = claims_first_in_line(sim, thing);
  if (first)
    claim_on(activity_of(sim, last_in_line(sim, thing)), thing)->next = actor;
  map_put(&sim->actions->lines, (uint64_t)thing, pair_key(first ? first : actor, actor));
  ARRAY_PUSH(activity->claims, (Claim){thing, NONE});
}

void claims_announce(Sim *sim, Entity actor, const Activity *activity) {
  EACH(claim, activity->claims)
    if (claims_first_in_line(sim, claim->thing) == actor)
      wakeups_announce(sim, claim_topic(claim->thing));
}

static void leave_line(Sim *sim, Entity actor, Claim claim) {
  Entity first = claims_first_in_line(sim, claim.thing);
  Entity last = last_in_line(sim, claim.thing);
  Entity ahead = NONE;
  for (Entity waiter = first; waiter != actor; waiter = next_in_line(sim, claim.thing, waiter))
    ahead = waiter;
  map_put(&sim->actions->lines, (uint64_t)claim.thing,
          pair_key(ahead ? first : claim.next, claim.next ? last : ahead));
  if (ahead) {
    claim_on(activity_of(sim, ahead), claim.thing)->next = claim.next;
    return;
  }
  wakeups_announce(sim, claim_topic(claim.thing));
  if (claim.next)
    activity_wake_at(sim, claim.next, sim->tick);
}

void claims_release(Sim *sim, Entity actor, Activity *activity) {
  EACH(claim, activity->claims)
    leave_line(sim, actor, *claim);
  activity->claims.count = 0;
}
