// Steps in a keyframe.
#include "proto/base/sort.h"
#include "server/actions/resuming.h"
#include "server/sim/bindings.h"
#include "server/sim/columns.h"
#include "server/space/space.h"

enum { LOOK_AHEAD = 16 };

// Engine 1 did not write SAVED_CUT_STEPS.
enum {
  SAVED_NAMES,
  SAVED_LAST_HOST_ID,
  SAVED_ACTIVITIES,
  SAVED_LINES,
  SAVED_INVITERS,
  SAVED_CUT_STEPS,
  SAVED_PARTS
};

// The items of a saved activity. Most have no use for those from ITEM_AWAITING on, and leave them out.
enum {
  ITEM_ACTOR,
  ITEM_STEP,
  ITEM_STAGE,
  ITEM_ENDS,
  ITEM_DESTINATION,
  ITEM_AWAITING,
  ITEM_DEADLINE,
  ITEM_PARTNER,
  ITEM_HOST_ID,
  ITEM_EXPECTATIONS,
  ITEM_REACH,
  ITEM_COUNT,
  ITEM_AIM = ITEM_COUNT, // only if it has one
};

// clang-format off
#define EXPECTATION_COLUMNS(COLUMN, expectation) \
  COLUMN((expectation)->test) COLUMN((expectation)->about) COLUMN((expectation)->entity) \
  COLUMN((expectation)->key) COLUMN((expectation)->value)
// clang-format on

void step_save_names(Buffer *out, const Sim *sim) {
  pack_array(out, sim->world->actions.count);
  EACH(action, sim->world->actions)
    pack_string(out, action->is.name);
}

void step_save(Buffer *out, const Sim *sim, const Step *step) {
  pack_array(out, 2);
  pack_int(out, step->action->is.index);
  bindings_save(out, sim, step->action->is.parameters, step->arguments);
}

bool step_restore(const Sim *sim, const Packed *names, const Packed *saved, const Earlier *earlier,
                  Step *step) {
  *step = (Step){.action = definition_restore(&sim->world->actions_by_name, names, packed_item(saved, 0))};
  if (!step->action)
    return false;
  Rebinding rebinding = {
      earlier, earlier ? names_get(&earlier->renames->old->actions_by_name, step->action->is.name) : NULL};
  return bindings_restore(sim, step->action->is.parameters, packed_item(saved, 1), rebinding,
                          step->arguments);
}

const void *definition_restore(const Names *by_name, const Packed *names, const Packed *index) {
  Arena arena = {0};
  const char *name = index ? packed_string(packed_item(names, (uint32_t)packed_int(index)), &arena) : NULL;
  const void *definition = name ? names_get(by_name, name) : NULL;
  arena_free(&arena);
  return definition;
}

static void save_expectations(Buffer *out, const Sim *sim, const Activity *activity) {
  if (!activity->expecting) {
    pack_nil(out);
    return;
  }
  pack_array(out, activity->expectations->count);
  EACH(expectation, *activity->expectations) {
    pack_array(out, COLUMN_COUNT(EXPECTATION_COLUMNS) + 1);
    SAVE_COLUMNS(out, EXPECTATION_COLUMNS, expectation);
    pack_string(out, expectation_name(sim, expectation));
  }
}

static void save_activity(Buffer *out, const Sim *sim, const Activity *activity) {
  bool plain = !activity->awaiting && !activity->partner && !activity->host_id && !activity->expecting &&
               !activity->reach;
  pack_array(out, plain ? ITEM_AWAITING : ITEM_COUNT + (activity->aim != NONE));
  pack_int(out, activity->actor);
  step_save(out, sim, &activity->step);
  pack_int(out, activity->stage);
  pack_int(out, activity->ends);
  pack_int(out, activity->destination);
  if (plain)
    return;
  pack_int(out, activity->awaiting);
  pack_int(out, activity->deadline);
  pack_int(out, activity->partner);
  pack_int(out, activity->host_id);
  save_expectations(out, sim, activity);
  pack_int(out, activity->reach);
  if (activity->aim)
    pack_int(out, activity->aim);
}

static void save_activities(Buffer *out, const Sim *sim) {
  const Actions *actions = sim->actions;
  ARRAY(const Activity *) activities = {0};
  ARRAY_RESERVE(activities, actions->activities.count);
  EACH_SLOT(id, slot, sim->state, ROOT_KIND)
    if (slot < actions->by_slot.count && actions->by_slot.items[slot])
      ARRAY_PUSH(activities, &actions->activities.items[actions->by_slot.items[slot] - 1]);
  pack_array(out, activities.count);
  EACH(activity, activities) {
    if (activity_end - activity > LOOK_AHEAD)
      prefetch_bytes(activity[LOOK_AHEAD], sizeof(Activity));
    save_activity(out, sim, *activity);
  }
  ARRAY_FREE(activities);
}

static void save_lines(Buffer *out, const Sim *sim) {
  Numbers claimed = {0};
  claims_list_things(sim, &claimed);
  pack_array(out, 2 * (size_t)claimed.count);
  Entities line = {0};
  EACH(entry, claimed) {
    Entity thing = (Entity)(*entry >> 32);
    Entity only_claimant = (Entity)(uint32_t)*entry;
    line.count = 0;
    if (only_claimant)
      ARRAY_PUSH(line, only_claimant);
    else
      claims_list_line(sim, thing, &line);
    pack_int(out, thing);
    save_entities(out, &line);
  }
  ARRAY_FREE(claimed);
  ARRAY_FREE(line);
}

void actions_save(const Sim *sim, Buffer *out) {
  pack_array(out, SAVED_PARTS);
  step_save_names(out, sim);
  pack_int(out, sim->actions->last_host_id);
  save_activities(out, sim);
  save_lines(out, sim);
  save_entities(out, &sim->actions->inviters);
  cut_steps_save(sim, out);
}

static Expectation saved_expectation(const Packed *saved) {
  Expectation expectation;
  RESTORE_COLUMNS(saved, 0, EXPECTATION_COLUMNS, &expectation);
  return expectation;
}

static void restore_expectations(Sim *sim, Activity *activity, const Packed *saved) {
  const Schema *schema = sim->world->schema;
  if (!activity->expectations)
    activity->expectations = NEW(Expectations);
  activity->expectations->count = 0;
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    Expectation expectation = saved_expectation(packed_item(saved, i));
    if (expectation.about < (expectation.test == TEST_SPAWNED ? schema->kinds.count : schema->fields.count))
      ARRAY_PUSH(*activity->expectations, expectation);
  }
}

static void reform_expectations(Sim *sim, Activity *activity, const Packed *saved, const Earlier *earlier) {
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    const char *name = packed_string(packed_item(packed_item(saved, i), 5), &arena);
    if (name)
      expectation_count_on(sim, activity, saved_expectation(packed_item(saved, i)), name, earlier);
  }
  arena_free(&arena);
}

static void restore_activity(Sim *sim, const Packed *names, const Packed *saved, const Earlier *earlier) {
  Value stage = saved_value(saved, ITEM_STAGE);
  const Packed *expectations = packed_item(saved, ITEM_EXPECTATIONS);
  Activity read = {.actor = saved_value(saved, ITEM_ACTOR),
                   .stage = (uint8_t)stage,
                   .awaiting = (uint8_t)saved_value(saved, ITEM_AWAITING),
                   .expecting = expectations && expectations->type == MSGPACK_OBJECT_ARRAY,
                   .ends = saved_value(saved, ITEM_ENDS),
                   .deadline = saved_value(saved, ITEM_DEADLINE),
                   .destination = saved_value(saved, ITEM_DESTINATION),
                   .reach = saved_value(saved, ITEM_REACH),
                   .aim = saved_value(saved, ITEM_AIM),
                   .partner = saved_value(saved, ITEM_PARTNER),
                   .host_id = packed_int(packed_item(saved, ITEM_HOST_ID))};
  if (stage <= STAGE_IDLE || stage > STAGE_JOINED ||
      !step_restore(sim, names, packed_item(saved, ITEM_STEP), earlier, &read.step))
    return;
  Activity *activity = activity_resume(sim, &read, earlier != NULL);
  if (activity && activity->expecting && earlier)
    reform_expectations(sim, activity, expectations, earlier);
  else if (activity && activity->expecting)
    restore_expectations(sim, activity, expectations);
}

static void restore_lines(Sim *sim, const Packed *saved) {
  for (uint32_t i = 0; i + 1 < packed_count(saved); i += 2) {
    const Packed *line = packed_item(saved, i + 1);
    for (uint32_t place = 0; place < packed_count(line); place++)
      claim_resume(sim, saved_value(line, place), saved_value(saved, i));
  }
}

// `state` is the one that they were saved with.
static void cut_lost_host_steps(Sim *sim, const Packed *saved, const State *state) {
  const Packed *activities = packed_item(saved, SAVED_ACTIVITIES);
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(activities); i++) {
    const Packed *row = packed_item(activities, i);
    int64_t id = packed_int(packed_item(row, ITEM_HOST_ID));
    const Record *actor = state_record(state, saved_value(row, ITEM_ACTOR));
    if (!id || !actor || map_get(&sim->actions->by_host_id, (uint64_t)id))
      continue;
    const Packed *action =
        packed_item(packed_item(saved, SAVED_NAMES), (uint32_t)saved_value(packed_item(row, ITEM_STEP), 0));
    bool is_walk = saved_value(row, ITEM_STAGE) == STAGE_WALKING;
    cut_steps_add(sim,
                  (CutStep){id, actor->id, actor->name, is_walk ? HOST_WALK : packed_string(action, &arena)});
  }
  arena_free(&arena);
}

static void restore_host_ids(Sim *sim, const Packed *saved) {
  sim->actions->last_host_id = packed_int(packed_item(saved, SAVED_LAST_HOST_ID));
  cut_steps_restore(sim, packed_item(saved, SAVED_CUT_STEPS));
}

void actions_recall_keyframe(Sim *sim, const Packed *saved, const State *state) {
  restore_host_ids(sim, saved);
  cut_lost_host_steps(sim, saved, state);
}

void actions_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  restore_host_ids(sim, saved);
  const Packed *activities = packed_item(saved, SAVED_ACTIVITIES);
  for (uint32_t i = 0; i < packed_count(activities); i++)
    restore_activity(sim, packed_item(saved, SAVED_NAMES), packed_item(activities, i), earlier);
  const Packed *inviters = packed_item(saved, SAVED_INVITERS);
  for (uint32_t i = 0; i < packed_count(inviters); i++)
    invitation_resume(sim, saved_value(inviters, i));
  activities_check_partners(sim);
  restore_lines(sim, packed_item(saved, SAVED_LINES));
  if (!earlier)
    return;
  cut_lost_host_steps(sim, saved, earlier->state);
  uint32_t waiting = 0;
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    activity_adopt(sim, record->id, &waiting);
}
