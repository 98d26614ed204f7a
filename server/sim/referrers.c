#include "server/sim/referrers.h"

#include "server/sim/wakeups.h"

typedef ARRAY(Referrer) Cells; // by field, then entity

struct Referrers {
  Map by_target; // 1 + an index into `lists`; by id, because a restored cell may come before its target
  ARRAY(Cells) lists;
  ARRAY(uint32_t) free_lists;
};

void referrers_open(Sim *sim) {
  sim->referrers = NEW(Referrers);
}

void referrers_close(Sim *sim) {
  Referrers *referrers = sim->referrers;
  EACH(list, referrers->lists)
    ARRAY_FREE(*list);
  ARRAY_FREE(referrers->lists);
  ARRAY_FREE(referrers->free_lists);
  map_free(&referrers->by_target);
  free(referrers);
}

ReferrerList referrers_of(const Sim *sim, Entity target) {
  uint64_t found = map_get(&sim->referrers->by_target, (uint64_t)target);
  const Cells *cells = found ? &sim->referrers->lists.items[found - 1] : &(Cells){0};
  return (ReferrerList){cells->items, cells->count};
}

static uint32_t rank(ReferrerList list, Referrer referrer) {
  ARRAY_RANK(before, list, other,
             other->field < referrer.field ||
                 (other->field == referrer.field && other->entity < referrer.entity));
  return before;
}

static ReferrerList filed_under(const Sim *sim, Entity target, uint32_t field) {
  ReferrerList all = referrers_of(sim, target);
  uint32_t first = rank(all, (Referrer){field, NONE});
  uint32_t end = rank(all, (Referrer){field + 1, NONE});
  return all.count ? (ReferrerList){all.items + first, end - first} : all;
}

ReferrerList referrers_through(const Sim *sim, Entity target, const Field *field) {
  return filed_under(sim, target, field->index);
}

ReferrerList referrers_absent(const Sim *sim, Entity target, const Field *field) {
  return field->index == FIELD_AT ? filed_under(sim, target, AT_OF_ABSENT) : (ReferrerList){0};
}

void referrers_add_contents(const Sim *sim, Entities *holders, uint32_t first) {
  // Nothing is inside itself, except in a damaged recording.
  uint64_t end = holders->count + (uint64_t)(holders->count - first) * sim->state->slot_count;
  for (uint32_t next = first; next < holders->count && next < end; next++) {
    ReferrerList contents = filed_under(sim, holders->items[next], FIELD_AT);
    EACH(content, contents)
      ARRAY_PUSH(*holders, content->entity);
  }
}

static Cells *cells_of(Referrers *referrers, Entity target) {
  uint64_t found = map_get(&referrers->by_target, (uint64_t)target);
  if (!found) {
    if (!referrers->free_lists.count) {
      ARRAY_PUSH(referrers->free_lists, referrers->lists.count);
      ARRAY_PUSH(referrers->lists, (Cells){0});
    }
    found = referrers->free_lists.items[--referrers->free_lists.count] + 1;
    map_put(&referrers->by_target, (uint64_t)target, found);
  }
  return &referrers->lists.items[found - 1];
}

static void refer(Sim *sim, Entity target, Referrer referrer, bool begins) {
  if (!target)
    return;
  Referrers *referrers = sim->referrers;
  Cells *cells = cells_of(referrers, target);
  uint32_t index = rank((ReferrerList){cells->items, cells->count}, referrer);
  assert(begins || (index < cells->count && cells->items[index].entity == referrer.entity));
  if (begins)
    ARRAY_INSERT(*cells, index, referrer);
  else
    ARRAY_REMOVE(*cells, index);
  if (!cells->count) {
    ARRAY_PUSH(referrers->free_lists, (uint32_t)(cells - referrers->lists.items));
    map_put(&referrers->by_target, (uint64_t)target, 0);
  }
  wakeups_announce(sim, topic_of(CHANNEL_REFERRERS, target));
}

static Referrer referrer_of(const Record *record, uint32_t field) {
  return (Referrer){field == FIELD_AT && record_is_absent(record) ? AT_OF_ABSENT : field, record->id};
}

static void refile_place(Sim *sim, const Record *player) {
  Entity place = player->values[FIELD_AT];
  Referrer right = referrer_of(player, FIELD_AT);
  Referrer wrong = {right.field == FIELD_AT ? AT_OF_ABSENT : FIELD_AT, player->id};
  ReferrerList filed = filed_under(sim, place, wrong.field);
  uint32_t index = rank(filed, wrong);
  if (index < filed.count && filed.items[index].entity == player->id) {
    refer(sim, place, right, true);
    refer(sim, place, wrong, false);
  }
}

static void notice_cell(Sim *sim, const Record *record, const Field *field, Value key, Value before,
                        Value after) {
  if (field->seen_by == SEEN_BY_ENGINE)
    return;
  if (field->index == FIELD_AWAY)
    refile_place(sim, record);
  Referrer referrer = referrer_of(record, field->index);
  if (field->key.base == TYPE_ENTITY && !before != !after)
    refer(sim, key, referrer, after);
  if (field->type.base == TYPE_ENTITY) {
    refer(sim, before, referrer, false);
    refer(sim, after, referrer, true);
  }
}

void referrers_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_SET)
    notice_cell(sim, record, sim->world->schema->fields.items[change->field], change->key, change->before,
                change->after);
  if (change->type != CHANGE_REMOVE)
    return;
  EACH(field, record->kind->fields) {
    if ((*field)->shape == SHAPE_SINGLE)
      notice_cell(sim, record, *field, 0, record->values[(*field)->offset], 0);
    else
      EACH(pair, *record_pairs(sim->state, record, *field))
        notice_cell(sim, record, *field, pair->key, pair->value, 0);
  }
}
