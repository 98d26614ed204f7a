// Finds a belief in a mind's tables, and stores one there.
//
// A belief's time is its own cell if it has one. Else it is the time at which the mind last saw the subject,
// which all the fields that it learned then share. Without either, or once that is forgotten, the world's
// starting value counts.
#include "server/beliefs/internal.h"

Familiarity familiarity_with(const Sim *sim, const Lesson *lesson, const Record *subject) {
  Familiarity familiarity = lesson->by_kind[subject->kind->index];
  EACH(named, lesson->entities)
    if (sim->named[named->entity] == subject->id)
      familiarity = GREATER(familiarity, named->familiarity);
  return familiarity;
}

// How long the mind keeps a belief, or 0 for ever.
static Tick retention(const Sim *sim, Entity mind, const Mentality *mentality, Reads *reads) {
  if (!mentality->forgets)
    return 0;
  if (mentality->forgets->op == EXPR_CONSTANT)
    return mentality->forgets->value;
  Scope scope = scope_of(sim, mind, NULL, 0);
  scope.reads = reads;
  Tick ticks = evaluate(&scope, mentality->forgets);
  return GREATER(ticks, 1);
}

static void date(const Sim *sim, Belief *belief, Value stamp, Tick kept_for) {
  Tick expiry = kept_for && stamp != AT_THE_START ? ticks_after(stamp - 1, kept_for) : 0;
  bool is_kept = stamp > 0 && (!expiry || sim->tick < expiry);
  belief->time = is_kept ? stamp - 1 : NEVER_LEARNED;
  belief->expiry = is_kept ? expiry : 0;
}

static Value cell_of(const Sim *sim, const Record *keeper, const Field *table, Entity subject) {
  return pairs_get(record_pairs(sim->state, keeper, table), subject);
}

Belief belief_find(const Sim *sim, Entity mind, Entity subject, const Field *field, Reads *reads) {
  Belief belief = belief_of_truth(subject, field);
  const Record *keeper = mind != subject ? state_record(sim->state, mind) : NULL;
  const Mentality *mentality = keeper ? minds_of(&sim->world->minds, keeper->kind) : NULL;
  const Lesson *lesson = mentality ? mentality->by_field[field->index] : NULL;
  const Record *record = lesson ? state_record(sim->state, subject) : NULL;
  Familiarity familiarity = record ? familiarity_with(sim, lesson, record) : COMMON_KNOWLEDGE;
  if (familiarity == COMMON_KNOWLEDGE)
    return belief;
  belief.lesson = lesson;
  if (lesson->is_visible && entities_have(&sightlines_of(sim, keeper)->believer->in_sight, subject))
    return belief;
  belief.keeper = mind;
  belief.tables = lesson->own;
  Value stamp = cell_of(sim, keeper, lesson->own->time, subject);
  if (!stamp && lesson->is_visible)
    stamp = cell_of(sim, keeper, mentality->seen, subject);
  date(sim, &belief, stamp, retention(sim, mind, mentality, reads));
  if (belief.time == NEVER_LEARNED && stamp != FORGOTTEN && familiarity == KNOWN_AT_START) {
    belief.keeper = WORLD_ENTITY;
    belief.tables = lesson->start;
    date(sim, &belief, state_get(sim->state, WORLD_ENTITY, lesson->start->time, subject), 0);
  }
  return belief;
}

Belief sighting_find(const Sim *sim, Entity mind, Entity subject, Reads *reads) {
  Belief belief = {NEVER_LEARNED, .subject = subject};
  const Believer *believer = believer_of(sim, mind);
  if (!believer || !state_record(sim->state, subject))
    return belief;
  if (subject == mind || entities_have(&believer->in_sight, subject))
    belief.time = LEARNED_NOW;
  else
    date(sim, &belief, state_get(sim->state, mind, believer->mentality->seen, subject),
         retention(sim, mind, believer->mentality, reads));
  return belief;
}

// Everyone knows what has been removed.
static Value unless_gone(const Sim *sim, ValueType type, Value value) {
  return type == TYPE_ENTITY && !state_record(sim->state, value) ? NONE : value;
}

static Pair next_row(const Sim *sim, Entity keeper, const BeliefTables *tables, Entity subject,
                     uint32_t *cursor) {
  const State *state = sim->state;
  Value first = state_get(state, keeper, tables->value, subject);
  for (Value count = state_get(state, keeper, tables->row_count, subject); (int64_t)*cursor < count;) {
    Value row = value_saturate((int64_t)first + (*cursor)++);
    Pair cell = {unless_gone(sim, tables->field->key.base, state_get(state, keeper, tables->row_keys, row)),
                 true};
    if (tables->row_values)
      cell.value =
          unless_gone(sim, tables->field->type.base, state_get(state, keeper, tables->row_values, row));
    if (cell.key && cell.value)
      return cell;
  }
  return (Pair){0};
}

Pair belief_next_cell(const Sim *sim, const Belief *belief, uint32_t *cursor) {
  if (belief_is_stored(belief))
    return next_row(sim, belief->keeper, belief->tables, belief->subject, cursor);
  const Pairs *cells =
      state_pairs(sim->state, belief->time == LEARNED_NOW ? belief->subject : NONE, belief->field);
  return *cursor < cells->count ? cells->items[(*cursor)++] : (Pair){0};
}

Value belief_value(const Sim *sim, const Belief *belief, Value key) {
  const Field *field = belief->field;
  if (!belief_is_stored(belief))
    return belief->time == LEARNED_NOW ? state_get(sim->state, belief->subject, field, key) : 0;
  if (field->shape == SHAPE_SINGLE)
    return unless_gone(sim, field->type.base,
                       state_get(sim->state, belief->keeper, belief->tables->value, belief->subject));
  uint32_t cursor = 0;
  for (Pair cell; (cell = belief_next_cell(sim, belief, &cursor)).key;)
    if (cell.key == key)
      return cell.value;
  return 0;
}

void belief_cells(const Sim *sim, const Belief *belief, Pairs *out) {
  out->count = 0;
  if (belief->field->shape == SHAPE_SINGLE) {
    ARRAY_PUSH(*out, (Pair){0, belief_value(sim, belief, 0)});
    return;
  }
  uint32_t cursor = 0;
  for (Pair cell; (cell = belief_next_cell(sim, belief, &cursor)).key;)
    ARRAY_PUSH(*out, cell);
}

static Value first_free_row(const Sim *sim, Entity keeper, const BeliefTables *tables) {
  int64_t end = 1;
  EACH(first, *state_pairs(sim->state, keeper, tables->value))
    end = GREATER(end, (int64_t)first->value + state_get(sim->state, keeper, tables->row_count, first->key));
  return value_saturate(end);
}

static void store_row(Sim *sim, Entity keeper, const BeliefTables *tables, int64_t row, Pair cell) {
  state_set(sim->state, keeper, tables->row_keys, value_saturate(row), cell.key);
  if (tables->row_values)
    state_set(sim->state, keeper, tables->row_values, value_saturate(row), cell.value);
}

// The rows stay where they are if they fit, and move to the end if not.
static void store_rows(Sim *sim, Entity keeper, const BeliefTables *tables, Entity subject,
                       const Pairs *cells) {
  State *state = sim->state;
  int64_t first = state_get(state, keeper, tables->value, subject);
  int64_t count = state_get(state, keeper, tables->row_count, subject);
  bool fits = cells->count <= count;
  for (int64_t i = count; i-- > (fits ? cells->count : 0);)
    store_row(sim, keeper, tables, first + i, (Pair){0});
  if (!fits)
    first = first_free_row(sim, keeper, tables);
  for (uint32_t i = 0; i < cells->count; i++)
    store_row(sim, keeper, tables, first + i, cells->items[i]);
  state_set(state, keeper, tables->value, subject, cells->count ? (Value)first : 0);
  state_set(state, keeper, tables->row_count, subject, (Value)cells->count);
}

void tables_store(Sim *sim, Entity keeper, const BeliefTables *tables, Entity subject, const Pairs *cells) {
  if (tables->field->shape != SHAPE_SINGLE) {
    store_rows(sim, keeper, tables, subject, cells);
    return;
  }
  Value value = cells->count ? cells->items[0].value : 0;
  state_set(sim->state, keeper, tables->value, subject, value);
  const Record *holder = tables->field->index == FIELD_AT ? state_record(sim->state, value) : NULL;
  if (holder)
    sim->beliefs->is_holder.items[holder->slot] = true;
}

void tables_stamp(Sim *sim, Entity mind, const BeliefTables *tables, Entity subject, Value stamp,
                  Entity source) {
  state_set(sim->state, mind, tables->time, subject, stamp);
  state_set(sim->state, mind, tables->source, subject, source == mind ? NONE : source);
}

static void prefetch_table(const Sim *sim, const Record *mind, const Field *table, bool of_cells) {
  enum { PAIRS_PER_LINE = 64 / sizeof(Pair), MOST_PAIRS = 16 * PAIRS_PER_LINE };
  const Pairs *cells = record_pairs(sim->state, mind, table);
  if (!of_cells)
    prefetch(cells);
  else
    for (uint32_t i = 0; i < LESSER(cells->count, MOST_PAIRS); i += PAIRS_PER_LINE)
      prefetch(&cells->items[i]);
}

void tables_prefetch(const Sim *sim, const Record *mind, bool of_cells) {
  const Mentality *mentality = minds_of(&sim->world->minds, mind->kind);
  prefetch_table(sim, mind, mentality->seen, of_cells);
  EACH(lesson, mentality->lessons) {
    prefetch_table(sim, mind, lesson->own->value, of_cells);
    prefetch_table(sim, mind, lesson->own->time, of_cells);
  }
}

typedef struct Tidying {
  Sim *sim;
  const Record *mind;
  const Mentality *mentality;
  Tick kept_for;
} Tidying;

static bool is_stale(const Tidying *tidying, Entity subject, Value stamp) {
  Belief belief;
  date(tidying->sim, &belief, stamp, tidying->kept_for);
  return belief.time == NEVER_LEARNED || !state_record(tidying->sim->state, subject);
}

// A FORGOTTEN is needed as long as what it outweighs would count.
static bool outweighs_something(const Tidying *tidying, const Lesson *lesson, Pair stamp) {
  Value seen = cell_of(tidying->sim, tidying->mind, tidying->mentality->seen, stamp.key);
  return !is_stale(tidying, stamp.key, seen) ||
         (stamp.value == FORGOTTEN && lesson->start && !is_stale(tidying, stamp.key, AT_THE_START));
}

static void tidy_lesson(const Tidying *tidying, const Lesson *lesson) {
  Sim *sim = tidying->sim;
  Entity mind = tidying->mind->id;
  for (uint32_t i = record_pairs(sim->state, tidying->mind, lesson->own->time)->count; i-- > 0;) {
    Pair stamp = record_pairs(sim->state, tidying->mind, lesson->own->time)->items[i];
    if (!is_stale(tidying, stamp.key, stamp.value) || outweighs_something(tidying, lesson, stamp))
      continue;
    tables_store(sim, mind, lesson->own, stamp.key, &(Pairs){0});
    if (lesson->twin)
      tables_store(sim, mind, lesson->twin->own, stamp.key, &(Pairs){0});
    tables_stamp(sim, mind, lesson->own, stamp.key, 0, NONE);
  }
}

static void tidy_sightings(const Tidying *tidying) {
  Sim *sim = tidying->sim;
  const Field *seen = tidying->mentality->seen;
  for (uint32_t i = record_pairs(sim->state, tidying->mind, seen)->count; i-- > 0;) {
    Pair stamp = record_pairs(sim->state, tidying->mind, seen)->items[i];
    if (!is_stale(tidying, stamp.key, stamp.value))
      continue;
    EACH(lesson, tidying->mentality->lessons)
      if (!cell_of(sim, tidying->mind, lesson->own->time, stamp.key))
        tables_store(sim, tidying->mind->id, lesson->own, stamp.key, &(Pairs){0});
    state_set(sim->state, tidying->mind->id, seen, stamp.key, 0);
  }
}

// The chance falls as the table grows, so that each new belief pays for a look at a few others. A draw needs
// nothing to be saved, as a count would.
void tables_tidy(Sim *sim, Entity mind, Entity subject, const Field *grown) {
  enum { LOOKS_PER_BELIEF = 6, FEWEST_BETWEEN = 4 };
  const Record *record = state_record(sim->state, mind);
  uint32_t between =
      GREATER(record_pairs(sim->state, record, grown)->count / LOOKS_PER_BELIEF, FEWEST_BETWEEN);
  if (hash_combine(pair_key(mind, subject), (uint32_t)sim->tick) % between)
    return;
  const Mentality *mentality = minds_of(&sim->world->minds, record->kind);
  Tidying tidying = {sim, record, mentality, retention(sim, mind, mentality, NULL)};
  tidy_sightings(&tidying);
  EACH(lesson, mentality->lessons)
    tidy_lesson(&tidying, lesson);
}
