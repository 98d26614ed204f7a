// Who holds what, and whose turn is next.
#include "server/actions/activity.h"
#include "server/lang/lengths.h"
#include "server/space/space.h"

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

void claims_list_things(const Sim *sim, Numbers *out) {
  const Map *lines = &sim->actions->lines;
  ARRAY_RESERVE(*out, lines->count + 1);
  for (uint32_t i = 0; i < lines->capacity; i++) {
    MapEntry line = lines->entries[i];
    Entity first = (Entity)(line.value >> 32);
    out->items[out->count] = pair_key((Entity)line.key, first == (Entity)(uint32_t)line.value ? first : NONE);
    out->count += line.value != 0; // a branch would be a coin toss
  }
  Numbers spare = {0};
  numbers_sort_by_high_half(out, &spare);
  ARRAY_FREE(spare);
}

// In tiles; 0 once it is there, or if it need not go anywhere.
static int64_t left_to_walk(const Sim *sim, Entity actor, Destination destination, Value reach,
                            Reads *reads) {
  Value from = destination ? space_tile_of(sim, actor, reads) : NONE;
  Value to = space_aim(sim, actor, destination, NULL);
  if (!from || !to)
    return 0;
  const Terrain *terrain = &sim->world->schema->terrain;
  int64_t beyond_reach =
      (int64_t)whole_distance(terrain, from, to) - GREATER(length_rounded(terrain, reach), 1);
  return beyond_reach > 0 ? beyond_reach : !space_within_reach(sim, actor, destination, reach, NULL);
}

static int64_t remoteness(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  return activity->stage <= STAGE_WALKING
             ? left_to_walk(sim, actor, activity->destination, activity->reach, NULL)
             : 0;
}

// Whether all who are ahead of the actor, or all of the line if it is not in it, are more than twice as far
// off.
static bool are_all_far(const Sim *sim, Entity thing, Entity actor, int64_t own) {
  for (Entity other = claims_first_in_line(sim, thing); other && other != actor;
       other = next_in_line(sim, thing, other))
    if (remoteness(sim, other) <= 2 * own)
      return false;
  return true;
}

bool actions_claimed(const Sim *sim, Entity thing, Entity actor, Reads *reads) {
  reads_add(reads, claim_topic(thing));
  Entity first = claims_first_in_line(sim, thing);
  if (!first || first == actor)
    return false;
  int64_t theirs = remoteness(sim, first);
  int64_t own = theirs ? left_to_walk(sim, actor, thing, 0, reads) : 0;
  return theirs <= 2 * own || !are_all_far(sim, thing, actor, own);
}

Entity claims_awaited(const Sim *sim, Entity actor, const Activity *activity) {
  EACH(claim, activity->claims)
    if (claims_first_in_line(sim, claim->thing) != actor)
      return claim->thing;
  return NONE;
}

bool claims_may_overtake(const Sim *sim, Entity actor, const Activity *activity) {
  int64_t own = remoteness(sim, actor);
  EACH(claim, activity->claims)
    if (!are_all_far(sim, claim->thing, actor, own))
      return false;
  return true;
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

// Tells whether the actor was first.
static bool step_out(Sim *sim, Entity actor, Claim claim) {
  Entity first = claims_first_in_line(sim, claim.thing);
  Entity last = last_in_line(sim, claim.thing);
  Entity ahead = NONE;
  for (Entity waiter = first; waiter != actor; waiter = next_in_line(sim, claim.thing, waiter))
    ahead = waiter;
  map_put(&sim->actions->lines, (uint64_t)claim.thing,
          pair_key(ahead ? first : claim.next, claim.next ? last : ahead));
  if (ahead)
    claim_on(activity_of(sim, ahead), claim.thing)->next = claim.next;
  return !ahead;
}

void claims_overtake(Sim *sim, Entity actor, Activity *activity) {
  EACH(claim, activity->claims) {
    if (claims_first_in_line(sim, claim->thing) == actor)
      continue;
    step_out(sim, actor, *claim);
    claim->next = claims_first_in_line(sim, claim->thing);
    map_put(&sim->actions->lines, (uint64_t)claim->thing, pair_key(actor, last_in_line(sim, claim->thing)));
    wakeups_announce(sim, claim_topic(claim->thing));
  }
}

// The first, and the first of the nearest if that is another, as it may now overtake.
static void wake_line(Sim *sim, Entity thing) {
  Entity first = claims_first_in_line(sim, thing);
  Entity nearest = first;
  int64_t least = INT64_MAX;
  for (Entity other = first; other && least; other = next_in_line(sim, thing, other))
    if (remoteness(sim, other) < least) {
      least = remoteness(sim, other);
      nearest = other;
    }
  if (first)
    activity_wake_at(sim, first, sim->tick);
  if (nearest != first)
    activity_wake_at(sim, nearest, sim->tick);
}

static void leave_line(Sim *sim, Entity actor, Claim claim) {
  if (step_out(sim, actor, claim))
    wakeups_announce(sim, claim_topic(claim.thing));
  wake_line(sim, claim.thing);
}

void claims_release(Sim *sim, Entity actor, Activity *activity) {
  EACH(claim, activity->claims)
    leave_line(sim, actor, *claim);
  activity->claims.count = 0;
}
