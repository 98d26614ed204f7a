// Opens and restores the beliefs, and marks what each change may concern.
#include "server/beliefs/internal.h"
#include "server/sim/workers.h"
#include "server/space/space.h"

void beliefs_open(Sim *sim) {
  if (!sim->world->minds.by_kind)
    return;
  sim->beliefs = NEW(Beliefs);
  sim->beliefs->scouts = NEW_ARRAY(Scout, workers_count(sim->workers));
}

void beliefs_close(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  if (!beliefs)
    return;
  EACH(lines, beliefs->by_slot) {
    if (lines->believer)
      ARRAY_FREE(lines->believer->in_sight);
    free(lines->believer);
    ARRAY_FREE(lines->watchers);
  }
  for (Scout *scout = beliefs->scouts; scout < beliefs->scouts + workers_count(sim->workers); scout++) {
    ARRAY_FREE(scout->flips);
    ARRAY_FREE(scout->suspects);
    ARRAY_FREE(scout->candidates);
    ARRAY_FREE(scout->found);
    ARRAY_FREE(scout->slots);
  }
  free(beliefs->scouts);
  grid_free(&beliefs->start_grid);
  ARRAY_FREE(beliefs->start_references);
  ARRAY_FREE(beliefs->by_slot);
  ARRAY_FREE(beliefs->is_holder);
  ARRAY_FREE(beliefs->is_hidden);
  ARRAY_FREE(beliefs->far_sighted);
  ARRAY_FREE(beliefs->lookers);
  ARRAY_FREE(beliefs->shown);
  ARRAY_FREE(beliefs->shifted);
  ARRAY_FREE(beliefs->undo);
  ARRAY_FREE(beliefs->memory_changes);
  ARRAY_FREE(beliefs->undo_order);
  ARRAY_FREE(beliefs->spare);
  ARRAY_FREE(beliefs->cells);
  ARRAY_FREE(beliefs->contents);
  ARRAY_FREE(beliefs->woken);
  ARRAY_FREE(beliefs->reads);
  ARRAY_FREE(beliefs->news);
  free(beliefs);
}

static void welcome(Sim *sim, const Record *record) {
  Beliefs *beliefs = sim->beliefs;
  ARRAY_RESIZE(beliefs->by_slot, sim->state->slot_count);
  ARRAY_RESIZE(beliefs->is_holder, sim->state->slot_count);
  ARRAY_RESIZE(beliefs->is_hidden, sim->state->slot_count);
  beliefs->is_holder.items[record->slot] = false;
  beliefs->is_hidden.items[record->slot] = record->values[FIELD_HIDDEN];
  const Mentality *mentality = minds_of(&sim->world->minds, record->kind);
  if (!mentality)
    return;
  Believer *believer = sightlines_of(sim, record)->believer = NEW(Believer);
  believer->mentality = mentality;
  sightlines_of(sim, record)->tracks = mentality->tracks;
  believer->view = view_of_mind(sim, record->id);
  if (beliefs->is_ready && mentality->tracks)
    wake_now(sim, INBOX_BELIEFS, (Sleeper){record->id, 0});
}

static void notice_cell(Sim *sim, const Record *record, const Change *change) {
  Beliefs *beliefs = sim->beliefs;
  FieldRole role = sim->world->minds.roles[change->field];
  if (role.is_learned && sightlines_of(sim, record)->watchers.count)
    ARRAY_PUSH(beliefs->undo, *change);
  if (role.is_memory)
    ARRAY_PUSH(beliefs->memory_changes, (MemoryChange){record->id, change->key, sim->cause.actor});
  const Field *facing = sim_traits(sim, record)->facing;
  if (change->field == FIELD_AT || change->field == FIELD_HIDDEN || change->field == FIELD_AWAY)
    ARRAY_PUSH(beliefs->shifted, record->id);
  else if (facing && change->field == facing->index && sim_traits(sim, record)->field_of_view)
    sightings_mark_looker(sim, record);
  else if (sim->senses->has_hosts_sight && is_hosts_sighting(sim, (Referrer){change->field, record->id}))
    sightings_mark_looker(sim, record);
}

void beliefs_notice(Sim *sim, const Record *record, const Change *change) {
  if (!sim->beliefs)
    return;
  if (change->type == CHANGE_SET && change->field == FIELD_HIDDEN)
    sim->beliefs->is_hidden.items[record->slot] = change->after;
  if (change->type == CHANGE_ADD)
    welcome(sim, record);
  else if (change->type == CHANGE_REMOVE)
    sightings_forget(sim, record);
  else if (sim->beliefs->is_ready)
    notice_cell(sim, record, change);
}

void beliefs_moved(Sim *sim, const Record *record, Value from, Value to) {
  (void)from, (void)to;
  if (!sim->beliefs || !sim->beliefs->is_ready || record->removed)
    return;
  sightings_mark_looker(sim, record);
  sightings_mark_shown(sim, record);
}

void beliefs_senses_changed(Sim *sim, const Record *record) {
  if (sim->beliefs && sim->beliefs->is_ready)
    ARRAY_PUSH(sim->beliefs->shifted, record->id);
}

void beliefs_screen_changed(Sim *sim, Value tile) {
  const Beliefs *beliefs = sim->beliefs;
  if (!beliefs || !beliefs->is_ready)
    return;
  Box box = box_around(&sim->senses->terrain, tile, beliefs->sight);
  for (Sweep sweep = sweep_begin(space_grid(sim), box, NULL); sweep_next(&sweep);) {
    const Record *record = state_record(sim->state, sweep.spot->entity);
    if (record && circle_holds(circle_of(&sightlines_of(sim, record)->viewpoint), tile))
      sightings_mark_looker(sim, record);
  }
  EACH(mind, beliefs->far_sighted)
    sightings_mark_looker(sim, state_record(sim->state, *mind));
}

// What the files give, at first or after an edit.
static void take_in_files(Sim *sim, bool is_edit) {
  starts_record(sim, is_edit);
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    memories_trim(sim, record);
}

static void get_ready(Sim *sim) {
  starts_index(sim);
  sightings_rebuild(sim);
  sim->beliefs->is_ready = true;
}

void beliefs_begin(Sim *sim) {
  senses_settle(sim);
  if (!sim->beliefs)
    return;
  take_in_files(sim, false);
  get_ready(sim);
}

void beliefs_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  (void)saved;
  if (!sim->beliefs)
    return;
  if (earlier)
    take_in_files(sim, true);
  get_ready(sim);
  sim->beliefs->was_restored = true;
}

// An edit goes on writing after the beliefs are restored. A session that is restored from its first keyframe
// has not seen that happen, so neither does this one.
void beliefs_end_restoring(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  if (!beliefs || !beliefs->was_restored)
    return;
  beliefs->was_restored = false;
  senses_settle(sim);
  if (beliefs->lookers.count || beliefs->shown.count || beliefs->shifted.count)
    sightings_rebuild(sim);
  beliefs->undo.count = 0;
}

void beliefs_settle(Sim *sim) {
  bool is_ready = sim->beliefs && sim->beliefs->is_ready;
  if (is_ready)
    memories_settle(sim);
  senses_settle(sim);
  if (is_ready)
    sightings_settle(sim);
}
