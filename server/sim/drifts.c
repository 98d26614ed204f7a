// A field that drifts has its next step booked, unless it is at rest. If its `to`, `by` and `every` are
// constants, steps fall due in the order in which they were booked, and a plain queue does for a timer.
// Otherwise the entity sleeps on an alarm and on what those expressions read.
#include "server/sim/drifts.h"

#include "proto/base/sort.h"
#include "server/sim/aggregates.h"

typedef struct Appointment {
  Entity entity;
  Tick tick;
} Appointment;

// A drift's expressions, worked out.
typedef struct DriftPace {
  Value to;
  Value by;
  Tick every;
} DriftPace;

// One drifting field.
typedef struct DriftLane {
  const Drift *drift;
  bool is_constant;
  DriftPace pace;           // if it is constant, as are the next two
  ARRAY(Appointment) queue; // may hold some that `next_step` no longer confirms
  uint32_t head;
  ARRAY(Tick) next_step; // by slot; 0 while at rest
} DriftLane;

struct Drifts {
  ARRAY(DriftLane) lanes;
  uint32_t *lane_numbers; // by field: 1 + the index of its lane, or 0
  Pairs cells;
  Sleepers woken;
  Reads reads;
};

static DriftLane lane_for(const Drift *drift) {
  bool is_constant =
      drift->to->op == EXPR_CONSTANT && drift->by->op == EXPR_CONSTANT && drift->every->op == EXPR_CONSTANT;
  return (DriftLane){drift, is_constant, .pace = {drift->to->value, drift->by->value, drift->every->value}};
}

void drifts_open(Sim *sim) {
  const Schema *schema = sim->world->schema;
  Drifts *drifts = sim->drifts = NEW(Drifts);
  drifts->lane_numbers = NEW_ARRAY(uint32_t, schema->fields.count);
  for (uint32_t kind = 0; kind < schema->kinds.count; kind++)
    EACH(drift, sim->world->traits[kind].drifts) {
      if (drifts->lane_numbers[drift->field->index])
        continue;
      ARRAY_PUSH(drifts->lanes, lane_for(drift));
      drifts->lane_numbers[drift->field->index] = drifts->lanes.count;
    }
}

void drifts_close(Sim *sim) {
  Drifts *drifts = sim->drifts;
  EACH(lane, drifts->lanes) {
    ARRAY_FREE(lane->queue);
    ARRAY_FREE(lane->next_step);
  }
  ARRAY_FREE(drifts->lanes);
  ARRAY_FREE(drifts->cells);
  ARRAY_FREE(drifts->woken);
  ARRAY_FREE(drifts->reads);
  free(drifts->lane_numbers);
  free(drifts);
}

static DriftLane *lane_of(const Drifts *drifts, uint32_t field) {
  uint32_t number = drifts->lane_numbers[field];
  return number ? &drifts->lanes.items[number - 1] : NULL;
}

static Value stepped(const Field *field, DriftPace pace, Value value) {
  bool rises = value < pace.to;
  Value next = operator_apply(operator_for(EXPR_ADD, field->type.base), value, rises ? pace.by : -pace.by);
  return rises ? LESSER(next, pace.to) : GREATER(next, pace.to);
}

// Of a table, the cells that are not 0 drift.
static bool is_at_rest(const Sim *sim, const Record *record, const Field *field, Value to) {
  if (field->shape == SHAPE_SINGLE)
    return record->values[field->offset] == to;
  EACH(cell, *record_pairs(sim->state, record, field))
    if (cell->value != to)
      return false;
  return true;
}

static Sleeper sleeper_of(const Sim *sim, const DriftLane *lane, const Record *record) {
  return (Sleeper){record->id, (uint32_t)(lane - sim->drifts->lanes.items)};
}

static void book(Sim *sim, DriftLane *lane, const Record *record, Tick tick) {
  lane->next_step.items[record->slot] = tick;
  if (lane->is_constant)
    ARRAY_PUSH(lane->queue, (Appointment){record->id, tick});
  else
    wake_at(sim, INBOX_DRIFTS, sleeper_of(sim, lane, record), tick);
}

// The clock starts when a field leaves its rest, and other writes do not set it back.
static void reconsider(Sim *sim, DriftLane *lane, const Record *record) {
  Tick *next_step = &lane->next_step.items[record->slot];
  if (!lane->is_constant) {
    if (!*next_step) // expressions wait until the writes of this moment are over
      wake_now(sim, INBOX_DRIFTS, sleeper_of(sim, lane, record));
  } else if (is_at_rest(sim, record, lane->drift->field, lane->pace.to)) {
    *next_step = 0;
  } else if (!*next_step) {
    book(sim, lane, record, ticks_after(GREATER(sim->tick, 0), lane->pace.every));
  }
}

void drifts_notice(Sim *sim, const Record *record, const Change *change) {
  if (change->type == CHANGE_SET) {
    DriftLane *lane = lane_of(sim->drifts, change->field);
    if (lane)
      reconsider(sim, lane, record);
  } else if (change->type == CHANGE_ADD) {
    EACH(drift, sim_traits(sim, record)->drifts) {
      DriftLane *lane = lane_of(sim->drifts, drift->field->index);
      if (record->slot >= lane->next_step.count)
        ARRAY_RESIZE(lane->next_step, state_slots_wanted(sim->state));
      lane->next_step.items[record->slot] = 0;
      reconsider(sim, lane, record);
    }
  }
}

static void take_step(Sim *sim, const Record *record, const Field *field, DriftPace pace) {
  if (field->shape == SHAPE_SINGLE) {
    state_set(sim->state, record->id, field, 0, stepped(field, pace, record->values[field->offset]));
    return;
  }
  Pairs *cells = &sim->drifts->cells;
  cells->count = 0;
  EACH(cell, *record_pairs(sim->state, record, field))
    ARRAY_PUSH(*cells, *cell);
  EACH(cell, *cells)
    state_set(sim->state, record->id, field, cell->key, stepped(field, pace, cell->value));
}

static void prefetch_appointments(const Sim *sim, const DriftLane *lane) {
  const Appointment *coming = lane->queue.items + lane->head;
  Pipeline at = {0, (int32_t)(lane->queue.count - lane->head)};
  AT_STAGE(i, at, 6)
    prefetch_place(sim->state, coming[i].entity);
  AT_STAGE(i, at, 4)
    prefetch_record(state_remains(sim->state, coming[i].entity));
  AT_STAGE(i, at, 2) {
    const Record *record = state_remains(sim->state, coming[i].entity);
    if (record)
      prefetch(&lane->next_step.items[record->slot]);
  }
}

static void advance_lane(Sim *sim, DriftLane *lane) {
  while (lane->head < lane->queue.count && lane->queue.items[lane->head].tick <= sim->tick) {
    prefetch_appointments(sim, lane);
    Appointment due = lane->queue.items[lane->head++];
    const Record *record = state_record(sim->state, due.entity);
    if (!record || lane->next_step.items[record->slot] != due.tick)
      continue;
    // The write is noticed, which books the next step.
    lane->next_step.items[record->slot] = 0;
    take_step(sim, record, lane->drift->field, lane->pace);
  }
  if (lane->head > lane->queue.count / 2) {
    lane->queue.count -= lane->head;
    memmove(lane->queue.items, lane->queue.items + lane->head, lane->queue.count * sizeof(Appointment));
    lane->head = 0;
  }
}

static DriftPace pace_of(Sim *sim, const Drift *drift, const Record *record) {
  aggregates_refresh(sim);
  Scope scope = scope_of(sim, record->id, NULL, 0);
  scope.reads = &sim->drifts->reads;
  scope.reads->count = 0;
  Value to = evaluate(&scope, drift->to);
  Value by = evaluate(&scope, drift->by);
  Tick every = evaluate(&scope, drift->every);
  return (DriftPace){LESSER(GREATER(to, drift->field->min), drift->field->max), by, GREATER(every, 1)};
}

// Takes the step if it is due, and books the next. A shorter `every` brings a booked step forward, unless it
// is drawn at random.
static void look_at(Sim *sim, DriftLane *lane, const Record *record) {
  const Drift *drift = lane->drift;
  Tick *next_step = &lane->next_step.items[record->slot];
  DriftPace pace = pace_of(sim, drift, record);
  if (*next_step && *next_step <= sim->tick) {
    if (pace.by > 0)
      take_step(sim, record, drift->field, pace);
    *next_step = 0;
    pace = pace_of(sim, drift, record);
  }
  wake_on(sim, INBOX_DRIFTS, sleeper_of(sim, lane, record), &sim->drifts->reads);
  Tick due = ticks_after(sim->tick, pace.every);
  if (*next_step ? due < *next_step && !expr_has(drift->every, OP_READS_CHANCE)
                 : pace.by > 0 && !is_at_rest(sim, record, drift->field, pace.to))
    book(sim, lane, record, due);
}

void drifts_advance(Sim *sim) {
  Drifts *drifts = sim->drifts;
  EACH(lane, drifts->lanes)
    advance_lane(sim, lane);
  wakeups_take(sim, INBOX_DRIFTS, &drifts->woken);
  EACH(sleeper, drifts->woken) {
    const Record *record = state_record(sim->state, sleeper->owner);
    DriftLane *lane = sleeper->tag < drifts->lanes.count ? &drifts->lanes.items[sleeper->tag] : NULL;
    if (lane && kind_is(record->kind, lane->drift->field->owner)) // else it is from a damaged keyframe
      look_at(sim, lane, record);
  }
}

// A list of [kind, field, [gap to the next entity that drifts, ticks until its step, …]].
void drifts_save(const Sim *sim, Buffer *out) {
  pack_array(out, sim->drifts->lanes.count);
  EACH(lane, sim->drifts->lanes) {
    const Field *field = lane->drift->field;
    Buffer steps = {0};
    size_t count = 0;
    Entity previous = NONE;
    EACH_SLOT(id, slot, sim->state, field->owner->index) {
      Tick next_step = lane->next_step.items[slot];
      if (!next_step)
        continue;
      pack_int(&steps, *id - previous);
      pack_int(&steps, next_step - sim->tick);
      previous = *id;
      count += 2;
    }
    pack_array(out, 3);
    pack_string(out, field->owner->name);
    pack_string(out, field->name);
    pack_array(out, count);
    buffer_append(out, steps.data, steps.size);
    buffer_free(&steps);
  }
}

// What drifts by constants was booked as the state was read in. It gets a whole interval from now.
static void begin_restoring(Sim *sim) {
  EACH(lane, sim->drifts->lanes) {
    Tick tick = ticks_after(sim->tick, lane->pace.every);
    EACH(next_step, lane->next_step)
      *next_step = *next_step ? tick : 0;
  }
}

// `field` and `record` may be NULL.
static void restore_step(Sim *sim, const Record *record, const Field *field, Tick tick) {
  DriftLane *lane = field ? lane_of(sim->drifts, field->index) : NULL;
  if (!record || !lane || !kind_is(record->kind, field->owner) || tick <= 0)
    return;
  Tick *next_step = &lane->next_step.items[record->slot];
  if (lane->is_constant)
    *next_step = LESSER(*next_step, tick);
  else
    book(sim, lane, record, tick);
}

static void queue_anew(const Sim *sim, DriftLane *lane) {
  Numbers steps = {0};
  Numbers spare = {0};
  EACH_MEMBER(record, sim->state, lane->drift->field->owner)
    if (lane->next_step.items[record->slot])
      ARRAY_PUSH(steps, pair_key(lane->next_step.items[record->slot], record->id));
  numbers_sort_by_high_half(&steps, &spare);
  lane->queue.count = 0;
  EACH(step, steps)
    ARRAY_PUSH(lane->queue, (Appointment){(Entity)*step, (Tick)(*step >> 32)});
  ARRAY_FREE(steps);
  ARRAY_FREE(spare);
}

static void end_restoring(Sim *sim) {
  EACH(lane, sim->drifts->lanes)
    if (lane->is_constant)
      queue_anew(sim, lane);
}

static void restore_lane(Sim *sim, const Packed *saved, const Earlier *earlier, Arena *arena) {
  const char *owner_name = packed_string(packed_item(saved, 0), arena);
  const char *name = packed_string(packed_item(saved, 1), arena);
  const Packed *steps = packed_item(saved, 2);
  const Kind *owner = owner_name ? schema_kind(sim->world->schema, owner_name) : NULL;
  const Field *same_field = owner && name ? kind_field(owner, name) : NULL;
  Entity entity = NONE;
  for (uint32_t i = 0; i + 1 < packed_count(steps); i += 2) {
    entity = value_saturate((int64_t)entity + packed_int32(packed_item(steps, i)));
    const Field *field = earlier ? field_after_edit(earlier, sim->state, entity, name) : same_field;
    restore_step(sim, state_record(sim->state, entity), field,
                 ticks_after(sim->tick, packed_int32(packed_item(steps, i + 1))));
  }
}

void drifts_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  begin_restoring(sim);
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(saved); i++)
    restore_lane(sim, packed_item(saved, i), earlier, &arena);
  arena_free(&arena);
  end_restoring(sim);
}

static void carry_lane(Sim *sim, const DriftLane *lane, const Earlier *earlier) {
  const Field *origin = lane->drift->field;
  EACH_MEMBER(old, earlier->state, origin->owner) {
    Tick tick = lane->next_step.items[old->slot];
    const Record *record = tick ? state_record(sim->state, old->id) : NULL;
    if (record)
      restore_step(sim, record, renamed_field(earlier->renames, old->kind, record->kind, origin), tick);
  }
}

void drifts_carry(Sim *sim, const Earlier *earlier) {
  begin_restoring(sim);
  EACH(lane, earlier->live->drifts->lanes)
    carry_lane(sim, lane, earlier);
  end_restoring(sim);
}
