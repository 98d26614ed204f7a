// Minds in a keyframe. Under an edited world, goals and setbacks are kept by name, and plans are made anew.
#include "proto/base/sort.h"
#include "server/agents/mind.h"
#include "server/sim/bindings.h"

enum {
  SAVED_ACTION_NAMES,
  SAVED_GOAL_NAMES,
  SAVED_MINDS,
  SAVED_LANES,
  SAVED_PARTS = SAVED_LANES + LANE_COUNT
};

// clang-format off
#define MIND_FLAGS(FLAG, mind) \
  FLAG((mind)->planned) FLAG((mind)->doubts) FLAG((mind)->waits) FLAG((mind)->watching_plan) FLAG((mind)->addressed)
#define MIND_COLUMNS(COLUMN, mind) \
  COLUMN((mind)->pursued) COLUMN((mind)->last_tag) COLUMN((mind)->urgency) COLUMN((mind)->alarm)
#define PURSUIT_FLAGS(FLAG, pursuit) \
  FLAG((pursuit)->holds) FLAG((pursuit)->accomplished) FLAG((pursuit)->reported) FLAG((pursuit)->watching) \
  FLAG((pursuit)->changed) FLAG((pursuit)->restricted) FLAG((pursuit)->probing) FLAG((pursuit)->searching)
#define PURSUIT_COLUMNS(COLUMN, pursuit) \
  COLUMN((pursuit)->priority) COLUMN((pursuit)->tag) COLUMN((pursuit)->standing) COLUMN((pursuit)->not_before) \
  COLUMN((pursuit)->release) COLUMN((pursuit)->pause) COLUMN((pursuit)->lane)
// clang-format on

enum {
  MIND_OWNER,
  MIND_BITS,
  MIND_NUMBERS,
  MIND_PURSUITS = MIND_NUMBERS + COLUMN_COUNT(MIND_COLUMNS),
  MIND_PLAN,
  MIND_SETBACKS,
  MIND_ITEMS,
};

enum {
  PURSUIT_GOAL,
  PURSUIT_ARGUMENTS,
  PURSUIT_BITS,
  PURSUIT_NUMBERS,
  PURSUIT_SEARCH = PURSUIT_NUMBERS + COLUMN_COUNT(PURSUIT_COLUMNS),
  PURSUIT_ITEMS,
};

static void save_pursuit(Buffer *out, const Sim *sim, const Pursuit *pursuit) {
  pack_array(out, PURSUIT_ITEMS);
  pack_int(out, pursuit->goal->is.index);
  bindings_save(out, sim, pursuit->goal->is.parameters, pursuit->arguments);
  SAVE_FLAGS(out, PURSUIT_FLAGS, pursuit);
  SAVE_COLUMNS(out, PURSUIT_COLUMNS, pursuit);
  if (pursuit->search)
    search_save(pursuit->search, out);
  else
    pack_nil(out);
}

static void save_mind(Buffer *out, const Sim *sim, const Mind *mind) {
  pack_array(out, MIND_ITEMS);
  pack_int(out, mind->owner);
  SAVE_FLAGS(out, MIND_FLAGS, mind);
  SAVE_COLUMNS(out, MIND_COLUMNS, mind);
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

void agents_save(const Sim *sim, Buffer *out) {
  const Agents *agents = sim->agents;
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
  const Earlier *earlier; // may be NULL
} Restorer;

static Rebinding goal_rebinding(const Earlier *earlier, const Goal *goal) {
  return (Rebinding){earlier,
                     earlier ? names_get(&earlier->renames->old->goals_by_name, goal->is.name) : NULL};
}

// Under an edited world, what its searches found no longer counts.
static Pursuit without_searches(const Pursuit *pursuit) {
  return (Pursuit){.goal = pursuit->goal,
                   .priority = pursuit->priority,
                   .tag = pursuit->tag,
                   .not_before = pursuit->not_before,
                   .standing = pursuit->standing == STANDING_ENDED ? STANDING_ENDED : STANDING_OPEN,
                   .accomplished = pursuit->accomplished,
                   .reported = pursuit->reported};
}

static void restore_pursuit(const Restorer *restorer, Mind *mind, const Packed *saved) {
  const Sim *sim = restorer->agents->sim;
  const Goal *goal =
      definition_restore(&sim->world->goals_by_name, restorer->goal_names, packed_item(saved, PURSUIT_GOAL));
  Pursuit pursuit = {.goal = goal};
  RESTORE_FLAGS(saved_value(saved, PURSUIT_BITS), PURSUIT_FLAGS, &pursuit);
  RESTORE_COLUMNS(saved, PURSUIT_NUMBERS, PURSUIT_COLUMNS, &pursuit);
  pursuit.standing = LESSER(pursuit.standing, STANDING_ENDED);
  pursuit.lane %= LANE_COUNT;
  if (restorer->earlier)
    pursuit = without_searches(&pursuit);
  if (!goal || pursuit.tag < FIRST_PURSUIT_TAG || pursuit.tag > MAX_TAG || pursuit.tag % 2 ||
      !subject_includes(sim, goal->is.subject, state_record(sim->state, mind->owner)) ||
      !bindings_restore(sim, goal->is.parameters, packed_item(saved, PURSUIT_ARGUMENTS),
                        goal_rebinding(restorer->earlier, goal), pursuit.arguments))
    return;
  const Packed *search = packed_item(saved, PURSUIT_SEARCH);
  if (!restorer->earlier && search && search->type != MSGPACK_OBJECT_NIL)
    pursuit.search = search_restore(restorer->agents->thinkers->planner, search);
  ARRAY_PUSH(mind->pursuits, pursuit);
}

static void restore_plan(const Restorer *restorer, Mind *mind, const Packed *saved) {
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

static void restore_mind(const Restorer *restorer, const Packed *saved) {
  Mind *mind = mind_of(restorer->agents, saved_value(saved, MIND_OWNER));
  if (!mind)
    return;
  RESTORE_COLUMNS(saved, MIND_NUMBERS, MIND_COLUMNS, mind);
  mind->last_tag &= MAX_TAG & ~1U;
  const Packed *pursuits = packed_item(saved, MIND_PURSUITS);
  for (uint32_t i = 0; i < packed_count(pursuits); i++)
    restore_pursuit(restorer, mind, packed_item(pursuits, i));
  const Pursuit *pursued = mind_pursuit(mind, mind->pursued);
  mind->pursued = pursued ? pursued->tag : 0;
  if (restorer->earlier)
    mind->alarm = 0; // no wake-ups were kept
  else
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

void agents_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  Agents *agents = sim->agents;
  minds_keep_up(agents, earlier != NULL);
  Restorer restorer = {agents, packed_item(saved, SAVED_ACTION_NAMES), packed_item(saved, SAVED_GOAL_NAMES),
                       earlier};
  const Packed *minds = packed_item(saved, SAVED_MINDS);
  for (uint32_t i = 0; i < packed_count(minds); i++)
    restore_mind(&restorer, packed_item(minds, i));
  for (Lane lane = 0; !earlier && lane < LANE_COUNT; lane++)
    restore_lane(agents, lane, packed_item(saved, SAVED_LANES + lane));
}
