// Minds in a keyframe. Under an edited world, goals and backoffs are kept by name, and plans are made anew.
#include "server/agents/mind.h"
#include "server/sim/bindings.h"
#include "server/sim/changed_owners.h"

enum { LOOK_AHEAD = 8 };

enum {
  SAVED_ACTION_NAMES,
  SAVED_GOAL_NAMES,
  SAVED_MINDS,
  SAVED_LANES,
  SAVED_AWAITED_GOALS = SAVED_LANES + LANE_COUNT, // of those in the quick lane
  SAVED_CHANGED_OWNERS, // this and the next are there only if SAVED_MINDS is from the tick before
  SAVED_CHANGED_MINDS,
  SAVED_PARTS
};

// clang-format off
#define MIND_FLAGS(FLAG, mind) \
  FLAG((mind)->planned) FLAG((mind)->must_check) FLAG((mind)->waits) FLAG((mind)->watching_plan) FLAG((mind)->addressed) \
  FLAG((mind)->is_committed) FLAG((mind)->awaits_review)
#define MIND_COLUMNS(COLUMN, mind) \
  COLUMN((mind)->pursued) COLUMN((mind)->last_tag) COLUMN((mind)->urgency) COLUMN((mind)->alarm)
#define MIND_LATER_COLUMNS(COLUMN, mind) COLUMN((mind)->margin) COLUMN((mind)->next_check)
#define GOAL_FLAGS(FLAG, active) \
  FLAG((active)->holds) FLAG((active)->accomplished) FLAG((active)->reported) FLAG((active)->watching) \
  FLAG((active)->changed) FLAG((active)->restricted) FLAG((active)->ignores_backoffs) FLAG((active)->searching) \
  FLAG((active)->was_outranked) FLAG((active)->is_overdue) FLAG((active)->was_displaced) \
  FLAG((active)->is_contested)
#define GOAL_COLUMNS(COLUMN, active) \
  COLUMN((active)->priority) COLUMN((active)->tag) COLUMN((active)->standing) COLUMN((active)->not_before) \
  COLUMN((active)->release) COLUMN((active)->pause) COLUMN((active)->lane)
// clang-format on

enum {
  MIND_OWNER,
  MIND_BITS,
  MIND_NUMBERS,
  MIND_GOALS = MIND_NUMBERS + COLUMN_COUNT(MIND_COLUMNS),
  MIND_PLAN,
  MIND_BACKOFFS,
  MIND_LATER_NUMBERS, // these read as 0 in the keyframes of earlier engines, as does GOAL_PATIENCE
  MIND_ITEMS = MIND_LATER_NUMBERS + COLUMN_COUNT(MIND_LATER_COLUMNS),
};

enum {
  GOAL_GOAL,
  GOAL_ARGUMENTS,
  GOAL_BITS,
  GOAL_NUMBERS,
  GOAL_SEARCH = GOAL_NUMBERS + COLUMN_COUNT(GOAL_COLUMNS),
  GOAL_PATIENCE,
  GOAL_ITEMS,
};

static void save_goal(Buffer *out, const Sim *sim, const ActiveGoal *active) {
  pack_array(out, GOAL_ITEMS);
  pack_int(out, active->goal->is.index);
  bindings_save(out, sim, active->goal->is.parameters, active->arguments);
  SAVE_FLAGS(out, GOAL_FLAGS, active);
  SAVE_COLUMNS(out, GOAL_COLUMNS, active);
  if (active->planning)
    planning_save(active->planning, out);
  else
    pack_nil(out);
  pack_int(out, active->patience);
}

static void save_mind(Buffer *out, const Sim *sim, const Mind *mind) {
  pack_array(out, MIND_ITEMS);
  pack_int(out, mind->owner);
  SAVE_FLAGS(out, MIND_FLAGS, mind);
  SAVE_COLUMNS(out, MIND_COLUMNS, mind);
  pack_array(out, mind->goals.count);
  EACH(active, mind->goals)
    save_goal(out, sim, active);
  pack_array(out, mind->plan.count);
  EACH(step, mind->plan)
    step_save(out, sim, step);
  pack_array(out, mind->backoffs.count);
  EACH(backoff, mind->backoffs) {
    pack_array(out, backoff->reason ? 4 : 3);
    step_save(out, sim, &backoff->step);
    pack_int(out, backoff->until);
    pack_int(out, backoff->length);
    if (backoff->reason)
      pack_string(out, backoff->reason);
  }
  SAVE_COLUMNS(out, MIND_LATER_COLUMNS, mind);
}

static void save_minds(Buffer *out, const Sim *sim, const Entities *owners) {
  const Agents *agents = sim->agents;
  ARRAY(const Mind *) minds = {0};
  ARRAY_RESERVE(minds, LESSER(agents->minds.count, owners->count));
  EACH(owner, *owners) {
    uint32_t slot = state_slot(sim->state, *owner);
    if (slot < agents->by_slot.count && agents->by_slot.items[slot])
      ARRAY_PUSH(minds, &agents->minds.items[agents->by_slot.items[slot] - 1]);
  }
  PackedRows rows = {0};
  EACH(mind, minds) {
    if (mind_end - mind > 2 * LOOK_AHEAD) {
      const Mind *next = mind[LOOK_AHEAD];
      prefetch_bytes(mind[2 * LOOK_AHEAD], sizeof(Mind));
      prefetch_bytes(next->goals.items, next->goals.count * sizeof(ActiveGoal));
      prefetch_bytes(next->plan.items, next->plan.count * sizeof(Step));
      prefetch_bytes(next->backoffs.items, next->backoffs.count * sizeof(Backoff));
    }
    if (!mind_is_blank(*mind))
      save_mind(rows_add(&rows), sim, *mind);
  }
  rows_pack(out, &rows);
  ARRAY_FREE(minds);
}

static void save_names(Buffer *out, const Sim *sim) {
  step_save_names(out, sim);
  pack_array(out, sim->world->goals.count);
  EACH(goal, sim->world->goals)
    pack_string(out, goal->is.name);
}

static void save_lanes(Buffer *out, const Agents *agents) {
  for (Lane lane = 0; lane < LANE_COUNT; lane++) {
    pack_array(out, agents->lanes[lane].count);
    EACH(place, agents->lanes[lane])
      pack_int(out, place->owner);
  }
  pack_array(out, agents->lanes[LANE_QUICK].count);
  EACH(place, agents->lanes[LANE_QUICK])
    pack_int(out, place->goal);
}

void agents_save_ahead(const Sim *sim, Buffer *out) {
  save_names(out, sim);
  save_minds(out, sim, &sim->state->populations[ROOT_KIND].ids);
}

void agents_save(const Sim *sim, Buffer *out) {
  pack_array(out, SAVED_CHANGED_OWNERS);
  agents_save_ahead(sim, out);
  save_lanes(out, sim->agents);
}

void agents_save_rest(const Sim *sim, const Buffer *ahead, Buffer *out) {
  pack_array(out, SAVED_PARTS);
  buffer_append(out, ahead->data, ahead->size);
  save_lanes(out, sim->agents);
  Entities changed = changed_owners_save(out, &sim->agents->changed);
  save_minds(out, sim, &changed);
  ARRAY_FREE(changed);
}

typedef struct MindRestorer {
  Agents *agents;
  const Packed *action_names;
  const Packed *goal_names;
  const Earlier *earlier; // may be NULL
} MindRestorer;

static Rebinding goal_rebinding(const Earlier *earlier, const Goal *goal) {
  return (Rebinding){earlier,
                     earlier ? names_get(&earlier->renames->old->goals_by_name, goal->is.name) : NULL};
}

static void restore_goal(const MindRestorer *restorer, Mind *mind, const Packed *saved) {
  const Sim *sim = restorer->agents->sim;
  const Goal *goal =
      definition_restore(&sim->world->goals_by_name, restorer->goal_names, packed_item(saved, GOAL_GOAL));
  ActiveGoal active = {.goal = goal};
  RESTORE_FLAGS(saved_value(saved, GOAL_BITS), GOAL_FLAGS, &active);
  RESTORE_COLUMNS(saved, GOAL_NUMBERS, GOAL_COLUMNS, &active);
  active.standing = LESSER(active.standing, STANDING_ENDED);
  active.lane %= LANE_COUNT;
  active.patience = saved_value(saved, GOAL_PATIENCE);
  if (restorer->earlier)
    active = active_goal_without_searches(&active);
  if (!goal || active.tag < FIRST_GOAL_TAG || active.tag > MAX_TAG || active.tag % 2 ||
      !subject_includes(sim, goal->is.subject, state_record(sim->state, mind->owner)) ||
      !bindings_restore(sim, goal->is.parameters, packed_item(saved, GOAL_ARGUMENTS),
                        goal_rebinding(restorer->earlier, goal), active.arguments))
    return;
  const Packed *search = packed_item(saved, GOAL_SEARCH);
  PlanRequest request = active_goal_request(sim, mind, &active);
  if (!restorer->earlier && search && search->type != MSGPACK_OBJECT_NIL)
    active.planning = planning_restore(restorer->agents->thinkers->planner, &request, search);
  ARRAY_PUSH(mind->goals, active);
}

static void restore_plan(const MindRestorer *restorer, Mind *mind, const Packed *saved) {
  const Packed *steps = packed_item(saved, MIND_PLAN);
  RESTORE_FLAGS(saved_value(saved, MIND_BITS), MIND_FLAGS, mind);
  ARRAY_FIT(mind->plan, packed_count(steps));
  for (uint32_t i = 0; i < packed_count(steps); i++) {
    Step step;
    if (!step_restore(restorer->agents->sim, restorer->action_names, packed_item(steps, i), NULL, &step)) {
      mind->plan.count = 0;
      mind->planned = mind->waits = false;
      return;
    }
    ARRAY_PUSH(mind->plan, step);
  }
  mind->waits |= mind->planned && !mind->plan.count;
}

static void restore_mind(const MindRestorer *restorer, const Packed *saved) {
  Mind *mind = mind_of(restorer->agents, saved_value(saved, MIND_OWNER));
  if (!mind)
    return;
  RESTORE_COLUMNS(saved, MIND_NUMBERS, MIND_COLUMNS, mind);
  RESTORE_COLUMNS(saved, MIND_LATER_NUMBERS, MIND_LATER_COLUMNS, mind);
  mind->last_tag &= MAX_TAG & ~1U;
  const Packed *goals = packed_item(saved, MIND_GOALS);
  for (uint32_t i = 0; i < packed_count(goals); i++)
    restore_goal(restorer, mind, packed_item(goals, i));
  const ActiveGoal *pursued = mind_goal(mind, mind->pursued);
  mind->pursued = pursued ? pursued->tag : 0;
  if (restorer->earlier)
    mind->alarm = mind->next_check = 0; // no wake-ups were kept
  else
    restore_plan(restorer, mind, saved);
  const Packed *backoffs = packed_item(saved, MIND_BACKOFFS);
  for (uint32_t i = 0; i < packed_count(backoffs); i++) {
    const Packed *item = packed_item(backoffs, i);
    Backoff backoff = {.until = saved_value(item, 1), .length = saved_value(item, 2)};
    if (!step_restore(restorer->agents->sim, restorer->action_names, packed_item(item, 0), restorer->earlier,
                      &backoff.step))
      continue;
    const char *reason = packed_string(packed_item(item, 3), &restorer->agents->sim->events.arena);
    backoff.reason = reason ? string_copy(reason) : NULL;
    ARRAY_PUSH(mind->backoffs, backoff);
  }
}

static void restore_minds(const MindRestorer *restorer, const Packed *saved, const Entities *outdated) {
  for (uint32_t i = 0; i < packed_count(saved); i++)
    if (!entities_have(outdated, saved_value(packed_item(saved, i), MIND_OWNER)))
      restore_mind(restorer, packed_item(saved, i));
}

static void restore_lane(Agents *agents, Lane lane, const Packed *saved, const Packed *goals) {
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    Mind *mind = mind_of(agents, saved_value(saved, i));
    if (mind && mind->lanes >> lane & 1)
      continue;
    if (mind)
      mind->lanes |= (uint8_t)(1U << lane);
    uint32_t goal = (uint32_t)saved_value(goals, i);
    ARRAY_PUSH(agents->lanes[lane],
               (LanePlace){saved_value(saved, i), goal < agents->sim->world->goals.count ? goal : 0});
  }
}

void agents_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  Agents *agents = sim->agents;
  minds_keep_up(agents, false);
  MindRestorer restorer = {agents, packed_item(saved, SAVED_ACTION_NAMES),
                           packed_item(saved, SAVED_GOAL_NAMES), earlier};
  Entities changed = changed_owners_restore(packed_item(saved, SAVED_CHANGED_OWNERS));
  restore_minds(&restorer, packed_item(saved, SAVED_MINDS), &changed);
  restore_minds(&restorer, packed_item(saved, SAVED_CHANGED_MINDS), &(Entities){0});
  ARRAY_FREE(changed);
  for (Lane lane = 0; !earlier && lane < LANE_COUNT; lane++)
    restore_lane(agents, lane, packed_item(saved, SAVED_LANES + lane),
                 lane == LANE_QUICK ? packed_item(saved, SAVED_AWAITED_GOALS) : NULL);
  if (earlier)
    minds_wake_in_turn(agents);
}
