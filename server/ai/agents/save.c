// Minds in a keyframe. Under an edited world, goals and setbacks are kept by name, and plans are made anew.
#include "proto/base/sort.h"
#include "server/ai/agents/mind.h"
#include "server/sim/bindings.h"

enum {
  SAVED_ACTION_NAMES,
  SAVED_GOAL_NAMES,
  SAVED_MINDS,
  SAVED_LANES,
  SAVED_PARTS = SAVED_LANES + LANE_COUNT
};

enum {
  MIND_OWNER,
  MIND_FLAGS,
  MIND_PURSUED,
  MIND_LAST_TAG,
  MIND_URGENCY,
  MIND_ALARM,
  MIND_PURSUITS,
  MIND_PLAN,
  MIND_SETBACKS,
  MIND_ITEMS,
};

enum {
  PURSUIT_GOAL,
  PURSUIT_ARGUMENTS,
  PURSUIT_FLAGS,
  PURSUIT_PRIORITY,
  PURSUIT_TAG,
  PURSUIT_STANDING,
  PURSUIT_NOT_BEFORE,
  PURSUIT_RELEASE,
  PURSUIT_PAUSE,
  PURSUIT_LANE,
  PURSUIT_SEARCH,
  PURSUIT_ITEMS,
};

static void save_pursuit(Buffer *out, const Sim *sim, const Pursuit *pursuit) {
  pack_array(out, PURSUIT_ITEMS);
  pack_int(out, pursuit->goal->is.index);
  bindings_save(out, sim, pursuit->goal->is.parameters, pursuit->arguments);
  pack_int(out, pursuit->holds | pursuit->accomplished << 1 | pursuit->reported << 2 |
                    pursuit->watching << 3 | pursuit->changed << 4 | pursuit->restricted << 5 |
                    pursuit->probing << 6 | pursuit->searching << 7);
  pack_int(out, pursuit->priority);
  pack_int(out, pursuit->tag);
  pack_int(out, pursuit->standing);
  pack_int(out, pursuit->not_before);
  pack_int(out, pursuit->release);
  pack_int(out, pursuit->pause);
  pack_int(out, pursuit->lane);
  if (pursuit->search)
    search_save(pursuit->search, out);
  else
    pack_nil(out);
}

static void save_mind(Buffer *out, const Sim *sim, const Mind *mind) {
  pack_array(out, MIND_ITEMS);
  pack_int(out, mind->owner);
  pack_int(out, mind->planned | mind->doubts << 1 | mind->waits << 2 | mind->watching_plan << 3 |
                    mind->addressed << 4);
  pack_int(out, mind->pursued);
  pack_int(out, mind->last_tag);
  pack_int(out, mind->urgency);
  pack_int(out, mind->alarm);
  pack_array(out, mind->pursuits.count);
  EACH(pursuit, mind->pursuits)
    save_pursuit(out, sim, pursuit);
  pack_array(out, mind->plan.count);
  EACH(step, mind->plan)
    step_save(out, sim, step);
  pack_array(out, mind->setbacks.count);
  EACH(setback, mind->setbacks) {
    pack_array(out, 3);
    step_save(out, sim, &setback->step);
    pack_int(out, setback->until);
    pack_int(out, setback->length);
  }
}

static bool is_blank(const Mind *mind) {
  return !mind->pursuits.count && !mind->setbacks.count && !mind->urgency && !mind->alarm && !mind->addressed;
}

void agents_save(const Agents *agents, Buffer *out) {
  const Sim *sim = agents->sim;
  pack_array(out, SAVED_PARTS);
  step_save_names(out, sim);
  pack_array(out, sim->world->goals.count);
  EACH(goal, sim->world->goals)
    pack_string(out, goal->is.name);
  Numbers by_owner = {0};
  Numbers spare = {0};
  for (uint32_t i = 0; i < agents->minds.count; i++)
    if (!is_blank(&agents->minds.items[i]))
      ARRAY_PUSH(by_owner, pair_key(agents->minds.items[i].owner, (int32_t)i));
  numbers_sort_unique(&by_owner, &spare);
  pack_array(out, by_owner.count);
  EACH(key, by_owner)
    save_mind(out, sim, &agents->minds.items[(uint32_t)*key]);
  ARRAY_FREE(by_owner);
  ARRAY_FREE(spare);
  for (Lane lane = 0; lane < LANE_COUNT; lane++) {
    pack_array(out, agents->lanes[lane].count);
    EACH(actor, agents->lanes[lane])
      pack_int(out, *actor);
  }
}

typedef struct Restorer {
  Agents *agents;
  const Packed *action_names;
  const Packed *goal_names;
  bool same_world;
  const Earlier *earlier; // may be NULL
} Restorer;

static Rebinding goal_rebinding(const Earlier *earlier, const Goal *goal) {
  return (Rebinding){earlier,
                     earlier ? names_get(&earlier->renames->old->goals_by_name, goal->is.name) : NULL};
}

static void restore_pursuit(const Restorer *restorer, Mind *mind, const Packed *saved) {
  const Sim *sim = restorer->agents->sim;
  const Goal *goal =
      definition_restore(&sim->world->goals_by_name, restorer->goal_names, packed_item(saved, PURSUIT_GOAL));
  Value flags = saved_value(saved, PURSUIT_FLAGS);
  Value standing = saved_value(saved, PURSUIT_STANDING);
  Value tag = saved_value(saved, PURSUIT_TAG);
  Pursuit pursuit = {.goal = goal,
                     .priority = saved_value(saved, PURSUIT_PRIORITY),
                     .tag = (uint32_t)tag,
                     .not_before = saved_value(saved, PURSUIT_NOT_BEFORE),
                     .standing = standing == STANDING_ENDED ? STANDING_ENDED : STANDING_OPEN,
                     .accomplished = flags & 1 << 1,
                     .reported = flags & 1 << 2};
  if (!goal || tag < FIRST_PURSUIT_TAG || tag > MAX_TAG || tag % 2 ||
      !subject_includes(sim, goal->is.subject, state_record(sim->state, mind->owner)) ||
      !bindings_restore(sim, goal->is.parameters, packed_item(saved, PURSUIT_ARGUMENTS),
                        goal_rebinding(restorer->earlier, goal), pursuit.arguments))
    return;
  if (restorer->same_world) {
    pursuit.standing = (uint8_t)(standing & STANDING_ENDED);
    pursuit.release = saved_value(saved, PURSUIT_RELEASE);
    pursuit.pause = (uint16_t)saved_value(saved, PURSUIT_PAUSE);
    pursuit.holds = flags & 1;
    pursuit.watching = flags & 1 << 3;
    pursuit.changed = flags & 1 << 4;
    pursuit.restricted = flags & 1 << 5;
    pursuit.probing = flags & 1 << 6;
    pursuit.searching = flags & 1 << 7;
    pursuit.lane = (uint8_t)((uint32_t)saved_value(saved, PURSUIT_LANE) % LANE_COUNT);
    const Packed *search = packed_item(saved, PURSUIT_SEARCH);
    if (search && search->type != MSGPACK_OBJECT_NIL)
      pursuit.search = search_restore(restorer->agents->thinkers->planner, sim, search);
  }
  ARRAY_PUSH(mind->pursuits, pursuit);
}

static void restore_plan(const Restorer *restorer, Mind *mind, const Packed *saved) {
  Value flags = saved_value(saved, MIND_FLAGS);
  const Packed *steps = packed_item(saved, MIND_PLAN);
  mind->alarm = saved_value(saved, MIND_ALARM);
  mind->doubts = flags & 1 << 1;
  mind->watching_plan = flags & 1 << 3;
  mind->addressed = flags & 1 << 4;
  ARRAY_FIT(mind->plan, packed_count(steps));
  for (uint32_t i = 0; i < packed_count(steps); i++) {
    Step step;
    if (!step_restore(restorer->agents->sim, restorer->action_names, packed_item(steps, i), NULL, &step)) {
      mind->plan.count = 0;
      return;
    }
    ARRAY_PUSH(mind->plan, step);
  }
  mind->planned = flags & 1;
  mind->waits = flags & 1 << 2 || (mind->planned && !mind->plan.count);
}

static void restore_mind(const Restorer *restorer, const Packed *saved) {
  Mind *mind = mind_of(restorer->agents, saved_value(saved, MIND_OWNER));
  if (!mind)
    return;
  mind->last_tag = (uint32_t)saved_value(saved, MIND_LAST_TAG) & MAX_TAG & ~1U;
  mind->urgency = saved_value(saved, MIND_URGENCY);
  const Packed *pursuits = packed_item(saved, MIND_PURSUITS);
  for (uint32_t i = 0; i < packed_count(pursuits); i++)
    restore_pursuit(restorer, mind, packed_item(pursuits, i));
  const Pursuit *pursued = mind_pursuit(mind, (uint32_t)saved_value(saved, MIND_PURSUED));
  mind->pursued = pursued ? pursued->tag : 0;
  if (restorer->same_world)
    restore_plan(restorer, mind, saved);
  const Packed *setbacks = packed_item(saved, MIND_SETBACKS);
  for (uint32_t i = 0; i < packed_count(setbacks); i++) {
    const Packed *item = packed_item(setbacks, i);
    Setback setback = {.until = saved_value(item, 1), .length = saved_value(item, 2)};
    if (step_restore(restorer->agents->sim, restorer->action_names, packed_item(item, 0), restorer->earlier,
                     &setback.step))
      ARRAY_PUSH(mind->setbacks, setback);
  }
}

static void restore_lane(Agents *agents, Lane lane, const Packed *saved) {
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    Mind *mind = mind_of(agents, saved_value(saved, i));
    if (mind && mind->lanes >> lane & 1)
      continue;
    if (mind)
      mind->lanes |= (uint8_t)(1U << lane);
    ARRAY_PUSH(agents->lanes[lane], saved_value(saved, i));
  }
}

void agents_restore(Agents *agents, const Packed *saved, const Earlier *earlier) {
  bool same_world = !earlier;
  minds_keep_up(agents, !same_world);
  Restorer restorer = {agents, packed_item(saved, SAVED_ACTION_NAMES), packed_item(saved, SAVED_GOAL_NAMES),
                       same_world, earlier};
  const Packed *minds = packed_item(saved, SAVED_MINDS);
  for (uint32_t i = 0; i < packed_count(minds); i++)
    restore_mind(&restorer, packed_item(minds, i));
  for (Lane lane = 0; same_world && lane < LANE_COUNT; lane++)
    restore_lane(agents, lane, packed_item(saved, SAVED_LANES + lane));
}
