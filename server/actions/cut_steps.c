// The host waits for the end of each step that it has been given an id for. Where an edit takes such a step
// away, the next tick begins with its `stop`.
#include "server/actions/activity.h"

enum { CUT_ID, CUT_ACTOR, CUT_ACTOR_NAME, CUT_ACTION, CUT_ITEMS };

static uint32_t rank_of(const Actions *actions, int64_t id) {
  ARRAY_RANK(rank, actions->cut_steps, cut, cut->id < id);
  return rank;
}

static bool is_at(const Actions *actions, uint32_t rank, int64_t id) {
  return rank < actions->cut_steps.count && actions->cut_steps.items[rank].id == id;
}

void cut_steps_add(Sim *sim, CutStep cut) {
  Actions *actions = sim->actions;
  uint32_t rank = rank_of(actions, cut.id);
  if (!cut.id || is_at(actions, rank, cut.id))
    return;
  cut.actor_name = arena_string(&actions->cut_names, cut.actor_name ? cut.actor_name : "none");
  cut.action = arena_string(&actions->cut_names, cut.action ? cut.action : "none");
  ARRAY_INSERT(actions->cut_steps, rank, cut);
  actions->last_host_id = GREATER(actions->last_host_id, cut.id);
}

static CutStep step_of_event(const Event *event, const State *state) {
  const Detail *id = event_detail(event, "id");
  const Detail *action = event_detail(event, "action");
  if (!id || id->type != DETAIL_NUMBER || !action || action->type != DETAIL_STRING)
    return (CutStep){0};
  const Record *actor = state_remains(state, event->actor);
  return (CutStep){id->number, event->actor, actor ? actor->name : NULL, action->string};
}

void actions_keep_unsent_endings(Sim *sim) {
  EACH(event, sim->events.all)
    if (event->type != EVENT_START)
      cut_steps_add(sim, step_of_event(event, sim->state));
}

void actions_follow_recording(Sim *sim, const Events *events, const State *state) {
  Actions *actions = sim->actions;
  EACH(event, events->all) {
    CutStep cut = step_of_event(event, state);
    uint32_t rank = rank_of(actions, cut.id);
    if (event->type == EVENT_START)
      cut_steps_add(sim, cut);
    else if (is_at(actions, rank, cut.id))
      ARRAY_REMOVE(actions->cut_steps, rank);
  }
}

void cut_steps_report(Sim *sim) {
  Actions *actions = sim->actions;
  Arena *arena = &sim->events.arena;
  EACH(cut, actions->cut_steps) {
    bool exists = state_record(sim->state, cut->actor);
    Detail details[] = {STRING_DETAIL("action", arena_string(arena, cut->action)),
                        {.key = "with", .type = DETAIL_MAP},
                        NUMBER_DETAIL("id", cut->id),
                        STRING_DETAIL("actor", arena_string(arena, cut->actor_name))};
    events_add(&sim->events, EVENT_STOP, exists ? cut->actor : NONE, details, LENGTH_OF(details) - exists);
  }
  ARRAY_FREE(actions->cut_steps);
  arena_free(&actions->cut_names);
}

void cut_steps_save(const Sim *sim, Buffer *out) {
  pack_array(out, sim->actions->cut_steps.count);
  EACH(cut, sim->actions->cut_steps) {
    pack_array(out, CUT_ITEMS);
    pack_int(out, cut->id);
    pack_int(out, cut->actor);
    pack_string(out, cut->actor_name);
    pack_string(out, cut->action);
  }
}

void cut_steps_restore(Sim *sim, const Packed *saved) {
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    const Packed *row = packed_item(saved, i);
    cut_steps_add(sim, (CutStep){packed_int(packed_item(row, CUT_ID)), saved_value(row, CUT_ACTOR),
                                 packed_string(packed_item(row, CUT_ACTOR_NAME), &arena),
                                 packed_string(packed_item(row, CUT_ACTION), &arena)});
  }
  arena_free(&arena);
}
