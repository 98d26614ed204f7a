// The ways in which a mind comes to believe something, or ceases to.
#include "server/beliefs/internal.h"

static bool has_any_value(const Sim *sim, const Record *record, const Field *field) {
  if (!kind_is(record->kind, field->owner))
    return false;
  return field->shape == SHAPE_SINGLE ? record->values[field->offset] != 0
                                      : record_pairs(sim->state, record, field)->count > 0;
}

// What the subject is believed to hold has moved with it.
static void list_kinds(Sim *sim, const Believer *believer, const Record *subject) {
  Entities *moved = &sim->beliefs->contents;
  moved->count = 0;
  ARRAY_PUSH(*moved, subject->id);
  believed_add_contents(&believer->view, moved, 0);
  EACH(entity, *moved)
    for (const Kind *kind = state_record(sim->state, *entity)->kind; kind; kind = kind->parent)
      reads_add(&sim->beliefs->news, whereabouts_topic(believer->view.believer, kind));
}

// Those who go through a crowd for the few with some flag are not woken by each passer-by who lacks it.
static void list_fields(Sim *sim, const Believer *believer, const Record *subject, bool by_sight) {
  Entity mind = believer->view.believer;
  EACH(lesson, believer->mentality->lessons)
    if (!by_sight || has_any_value(sim, subject, lesson->own->field) ||
        state_get(sim->state, mind, lesson->own->value, subject->id) ||
        (lesson->start && state_get(sim->state, WORLD_ENTITY, lesson->start->value, subject->id)))
      reads_add(&sim->beliefs->news, mind_topic(CHANNEL_BELIEF_OF_FIELD, mind, lesson->own->field->index));
}

void learning_list_news(Sim *sim, Entity mind, const Record *subject, bool by_sight) {
  const Believer *believer = believer_of(sim, mind);
  reads_add(&sim->beliefs->news, mind_topic(CHANNEL_BELIEF_OF_ENTITY, mind, subject->id));
  if (wakeups_heeded(sim, CHANNEL_BELIEF_OF_FIELD))
    list_fields(sim, believer, subject, by_sight);
  if (lesson_of_places(believer->mentality))
    list_kinds(sim, believer, subject);
}

void learning_spread_news(Sim *sim) {
  wakeups_announce_all(sim, &sim->beliefs->news);
  ARRAY_EMPTY(sim->beliefs->news);
}

static void announce(Sim *sim, Entity mind, Entity subject) {
  learning_list_news(sim, mind, state_record(sim->state, subject), false);
  learning_spread_news(sim);
}

// Gives the cell that value, keeping the keys in order and, in a set or table, none that is 0.
static void put_cell(Pairs *cells, Pair cell) {
  ARRAY_RANK(rank, *cells, other, other->key < cell.key);
  if (rank < cells->count && cells->items[rank].key == cell.key)
    ARRAY_REMOVE(*cells, rank);
  if (cell.value || !cell.key)
    ARRAY_INSERT(*cells, rank, cell);
}

// In the host's space, that is any move by less than a quarter of the mind's `sight`.
static bool is_step(const Sim *sim, Entity mind, const Change *change) {
  const Terrain *terrain = &sim->senses->terrain;
  if (change->field != FIELD_POS || !change->before || !change->after)
    return false;
  if (!terrain_is_hosts(terrain))
    return next_to(change->before, change->after);
  int32_t sight = sightlines_of(sim, state_record(sim->state, mind))->viewpoint.sight;
  return sight > 0 && 16 * squared_separation(terrain, change->before, change->after) <= squared_reach(sight);
}

// Sets `cells` to the field as it was at the last settling. One who is seen to walk off is believed to be on
// the tile that it stepped to, as the tile that it left is in plain view and empty.
static void recall_last_look(Sim *sim, Entity mind, const Record *subject, const Field *field) {
  Beliefs *beliefs = sim->beliefs;
  if (beliefs->undo_order.count < beliefs->undo.count) {
    for (uint32_t i = 0; i < beliefs->undo.count; i++)
      ARRAY_PUSH(beliefs->undo_order, pair_key(beliefs->undo.items[i].entity, (int32_t)i));
    numbers_sort_by_high_half(&beliefs->undo_order, &beliefs->spare);
  }
  Belief truth = belief_of_truth(subject->id, field);
  belief_cells(sim, &truth, &beliefs->cells);
  ARRAY_RANK(end, beliefs->undo_order, entry, *entry >> 32 <= (uint32_t)subject->id);
  for (uint32_t i = end; i-- > 0 && beliefs->undo_order.items[i] >> 32 == (uint32_t)subject->id;) {
    const Change *change = &beliefs->undo.items[(uint32_t)beliefs->undo_order.items[i]];
    if (change->field == field->index)
      put_cell(&beliefs->cells,
               (Pair){change->key, is_step(sim, mind, change) ? change->after : change->before});
  }
}

void learning_note_departure(Sim *sim, Entity mind, const Record *subject) {
  const Mentality *mentality = believer_of(sim, mind)->mentality;
  EACH(lesson, mentality->lessons) {
    if (!lesson->is_visible || !familiarity_with(sim, lesson, subject))
      continue;
    recall_last_look(sim, mind, subject, lesson->own->field);
    tables_store(sim, mind, lesson->own, subject->id, &sim->beliefs->cells);
    if (state_get(sim->state, mind, lesson->own->time, subject->id))
      tables_stamp(sim, mind, lesson->own, subject->id, 0, NONE);
  }
  state_set(sim->state, mind, mentality->seen, subject->id, time_of_learning(sim) + 1);
  learning_check_place(sim, mind, subject->id);
  tables_tidy(sim, mind, subject->id, mentality->seen);
}

bool place_is_in_view(const Sim *sim, const Viewpoint *viewpoint, const Field *field, Value place,
                      Reads *reads) {
  if (field->index == FIELD_AT)
    return place && viewpoint_sees_into(sim, viewpoint, place, reads);
  const Terrain *terrain = &sim->senses->terrain;
  if (!place || !on_map(terrain, point_of(place)) || !circle_holds(circle_of(viewpoint), place))
    return false;
  senses_watch_line(sim, viewpoint->tile, place, reads);
  return viewpoint_covers(terrain, viewpoint, place);
}

// The belief in the other half of a place.
static Belief twin_of(const Belief *belief) {
  Belief twin = *belief;
  twin.lesson = belief->lesson->twin;
  twin.field = twin.lesson->own->field;
  twin.tables = belief->keeper == WORLD_ENTITY ? twin.lesson->start : twin.lesson->own;
  return twin;
}

static Belief place_of(const Sim *sim, Entity mind, Entity subject) {
  return belief_find(sim, mind, subject, schema_builtin(sim->world->schema, FIELD_POS), NULL);
}

// What is hidden could not be seen there anyway.
bool place_is_refuted(const Sim *sim, Entity mind, Entity subject) {
  Belief pos = place_of(sim, mind, subject);
  if (!belief_is_stored(&pos) || state_builtin(sim->state, subject, FIELD_HIDDEN))
    return false;
  const Viewpoint *viewpoint = &sightlines_of(sim, state_record(sim->state, mind))->viewpoint;
  Belief at = twin_of(&pos);
  return place_is_in_view(sim, viewpoint, pos.field, belief_value(sim, &pos, 0), NULL) ||
         place_is_in_view(sim, viewpoint, at.field, belief_value(sim, &at, 0), NULL);
}

// Makes the value unknown. It keeps its time: knowing that a thing is not here says nothing against news of
// where it is, while the news that led here must not lead here again.
static void doubt(Sim *sim, Entity mind, const Belief *belief) {
  const Lesson *lesson = belief->lesson;
  tables_store(sim, mind, lesson->own, belief->subject, &(Pairs){0});
  if (lesson->twin)
    tables_store(sim, mind, lesson->twin->own, belief->subject, &(Pairs){0});
  if (belief->keeper == WORLD_ENTITY)
    state_set(sim->state, mind, lesson->own->time, belief->subject, belief->time + 1);
  state_set(sim->state, mind, lesson->own->source, belief->subject, NONE);
  announce(sim, mind, belief->subject);
}

void learning_check_place(Sim *sim, Entity mind, Entity subject) {
  if (!place_is_refuted(sim, mind, subject))
    return;
  Belief place = place_of(sim, mind, subject);
  doubt(sim, mind, &place);
}

// Once the values are stored.
static void conclude(Sim *sim, Entity mind, const Belief *belief, Value stamp, Entity source) {
  tables_stamp(sim, mind, belief->lesson->own, belief->subject, stamp, source);
  announce(sim, mind, belief->subject);
  if (belief->lesson->twin)
    learning_check_place(sim, mind, belief->subject);
  tables_tidy(sim, mind, belief->subject, belief->lesson->own->time);
}

// Takes over what the teller believes, or for NONE the truth.
static void copy(Sim *sim, Entity mind, const Belief *own, Entity teller) {
  const Lesson *halves[] = {own->lesson, own->lesson->twin};
  for (size_t i = 0; i < LENGTH_OF(halves) && halves[i]; i++) {
    Belief told = belief_find(sim, teller, own->subject, halves[i]->own->field, NULL);
    belief_cells(sim, &told, &sim->beliefs->cells);
    tables_store(sim, mind, halves[i]->own, own->subject, &sim->beliefs->cells);
  }
}

// Its twin becomes none.
static void assign(Sim *sim, Entity mind, const Belief *own, const Pairs *cells) {
  if (own->lesson->twin)
    tables_store(sim, mind, own->lesson->twin->own, own->subject, &(Pairs){0});
  tables_store(sim, mind, own->lesson->own, own->subject, cells);
}

void beliefs_apply(Sim *sim, const Write *write) {
  const Field *field = minds_role(&sim->world->minds, effect_field(write->effect)).stands_for;
  Entity mind = write->entity;
  Belief own = belief_find(sim, mind, write->key, field, NULL);
  if (own.time == LEARNED_NOW)
    return;
  if (write->effect->type == EFFECT_FORGET) {
    assign(sim, mind, &own, &(Pairs){0});
    conclude(sim, mind, &own, FORGOTTEN, NONE);
    return;
  }
  Tick time = time_of_learning(sim);
  if (write->effect->type == EFFECT_CLAIM) {
    assign(sim, mind, &own, &(Pairs){&(Pair){0, write->value}, 1, 1});
  } else {
    time = LESSER(time, belief_find(sim, write->teller, own.subject, field, NULL).time);
    if (time < own.time || time == NEVER_LEARNED) // another teller of this list had newer news
      return;
    copy(sim, mind, &own, write->teller);
  }
  conclude(sim, mind, &own, time + 1, write->teller);
  perception_introduce(sim, mind, own.subject);
}

void beliefs_learn(Sim *sim, Entity mind, Entity subject, const Field *field, bool is_onlooker) {
  Belief own = belief_find(sim, mind, subject, field, NULL);
  if (own.time == LEARNED_NOW || (is_onlooker && !own.lesson->is_visible))
    return;
  copy(sim, mind, &own, NONE);
  conclude(sim, mind, &own, time_of_learning(sim) + 1, NONE);
}

// A `bool` that was wrong tells the truth. Any other value is only known to be wrong.
static void correct(Sim *sim, Entity mind, const Belief *belief, Value key) {
  const Field *field = belief->field;
  Value truth = state_get(sim->state, belief->subject, field, key);
  if (belief_value(sim, belief, key) == truth)
    return;
  bool is_flag = field->type.base == TYPE_BOOL;
  if (!is_flag && field->shape == SHAPE_SINGLE) {
    if (belief_is_stored(belief))
      doubt(sim, mind, belief);
    return;
  }
  belief_cells(sim, belief, &sim->beliefs->cells);
  put_cell(&sim->beliefs->cells, (Pair){key, is_flag && truth});
  assign(sim, mind, belief, &sim->beliefs->cells);
  conclude(sim, mind, belief, time_of_learning(sim) + 1, NONE);
}

static void correct_cell(Sim *sim, const View *view, CellRead cell) {
  Entity mind = view->believer;
  if (is_others_memory(view, cell.entity, cell.field)) {
    if (cell.key)
      memories_share(sim, mind, cell.entity, cell.key,
                     state_get(sim->state, cell.entity, cell.field, cell.key));
    return;
  }
  Belief belief = belief_find(sim, mind, cell.entity, cell.field, NULL);
  if (belief.time == LEARNED_NOW)
    return;
  if (cell.key || cell.field->shape == SHAPE_SINGLE)
    correct(sim, mind, &belief, cell.key);
  else if (belief_is_stored(&belief)) // it went through the whole set
    doubt(sim, mind, &belief);
}

void beliefs_disprove(Sim *sim, const Scope *scope, const Expr *need) {
  const View *view = sim_view(sim, scope->variables[SELF]);
  if (!view->believer)
    return;
  Scope judged = *scope;
  judged.reads = NULL;
  while (need->op == EXPR_AND)
    need = evaluate(&judged, need->a) ? need->b : need->a;
  judged.view = view;
  CellReads cells = {0};
  if (evaluate(&judged, need))
    beliefs_list_reads(&judged, need, &cells);
  EACH(cell, cells)
    correct_cell(sim, view, *cell);
  ARRAY_FREE(cells);
}

// Of the entity and what it is believed to be in, the first that is believed to be where it is not.
void beliefs_lose_track(Sim *sim, Entity mind, Entity entity) {
  const View *view = sim_beliefs(sim, mind);
  for (uint32_t links = 0; view->believer && entity && links < sim->state->slot_count; links++) {
    Entity holder = view_builtin(view, entity, FIELD_AT);
    if (holder != state_builtin(sim->state, entity, FIELD_AT) ||
        view_builtin(view, entity, FIELD_POS) != state_builtin(sim->state, entity, FIELD_POS)) {
      Belief place = place_of(sim, mind, entity);
      if (belief_is_stored(&place))
        doubt(sim, mind, &place);
      return;
    }
    entity = holder;
  }
}
