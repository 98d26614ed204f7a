// The world as one mind believes it to be, and the operators that look into minds.
#include "server/beliefs/internal.h"
#include "server/sim/aggregates.h"

static const Field *stands_for(const View *view, const Field *field) {
  return ((const Sim *)view->source)->world->minds.roles[field->index].stands_for;
}

// In any view, a cell of a mind's own table is what that mind believes, however it has come to.
static Belief belief_behind(const View *view, Entity entity, const Field *field, Value key, Reads *reads) {
  const Field *learned = stands_for(view, field);
  if (learned)
    return belief_find(view->source, entity, key, learned, reads);
  return view->believer ? belief_find(view->source, view->believer, entity, field, reads)
                        : belief_of_truth(entity, field);
}

static Value believed_cell(const View *view, Entity entity, const Field *field, Value key) {
  if (is_others_memory(view, entity, field))
    return memories_are_shared(view->source, view->believer, entity, key);
  Belief belief = belief_behind(view, entity, field, key, NULL);
  return belief_value(view->source, &belief, belief.field == field ? key : 0);
}

static Pair next_believed_cell(const View *view, Entity entity, const Field *field, uint32_t *cursor) {
  if (is_others_memory(view, entity, field))
    return memories_next_shared(view->source, view->believer, entity, cursor);
  Belief belief = belief_find(view->source, view->believer, entity, field, NULL);
  return belief_next_cell(view->source, &belief, cursor);
}

static void watch_age(Entity mind, const Belief *belief, Reads *reads) {
  reads_add(reads, mind_topic(CHANNEL_BELIEF_OF_ENTITY, mind, belief->subject));
  if (belief->expiry)
    reads_add(reads, topic_of(CHANNEL_TICK, belief->expiry));
}

// What happens out of sight wakes nobody. In a crowd it does, since any member may come into sight.
static void watch_believed(const View *view, CellRead cell, Reads *reads) {
  Entity mind = view->believer;
  if (is_others_memory(view, cell.entity, cell.field)) {
    reads_add(reads, cell.in_crowd ? mind_topic(CHANNEL_BELIEF_OF_FIELD, mind, ANY_MEMORY)
                                   : mind_topic(CHANNEL_BELIEF_OF_ENTITY, mind, cell.entity));
    return;
  }
  Belief belief = belief_behind(view, cell.entity, cell.field, cell.key, reads);
  if (belief.field != cell.field) {
    mind = cell.entity;
    cell.in_crowd = false;
  }
  if (belief.time == LEARNED_NOW || cell.in_crowd)
    reads_add(reads, field_topic(belief.field, cell.in_crowd ? NONE : belief.subject));
  if (!belief.lesson)
    return;
  reads_add(reads, cell.in_crowd ? mind_topic(CHANNEL_BELIEF_OF_FIELD, mind, belief.field->index)
                                 : mind_topic(CHANNEL_BELIEF_OF_ENTITY, mind, belief.subject));
  if (belief.expiry)
    reads_add(reads, topic_of(CHANNEL_TICK, belief.expiry));
  if (!belief_is_stored(&belief))
    return;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, belief.subject));
  Value value = belief.field->type.base == TYPE_ENTITY ? belief_value(view->source, &belief, cell.key) : NONE;
  if (value)
    reads_add(reads, topic_of(CHANNEL_EXISTENCE, value));
}

static bool is_believed(const View *view, const Field *field) {
  return believer_of(view->source, view->believer)->mentality->by_field[field->index] ||
         is_others_memory(view, NONE, field);
}

typedef struct BeliefSearch {
  const View *view;
  bool found;
} BeliefSearch;

static bool look_for_beliefs(const Expr *expr, void *context) {
  BeliefSearch *search = context;
  search->found |= expr->op == EXPR_FIELD
                       ? is_believed(search->view, expr->field)
                       : operator_has(expr->op, OP_READS_MAP) && expr->op != EXPR_INFLUENCE;
  return !search->found;
}

// The totals that are kept are those of the truth.
static bool believed_total(Scope *scope, const Expr *aggregate, Value *out) {
  BeliefSearch search = {.view = scope->view};
  expr_each(aggregate, look_for_beliefs, &search);
  return !search.found && aggregates_lookup(scope, aggregate, out);
}

View view_of_mind(const Sim *sim, Entity mind) {
  View view = sim->truth;
  view.believer = mind;
  view.next_cell = next_believed_cell;
  view.is_believed = is_believed;
  view.next_holder = believed_next_holder;
  view.has_lost = believed_lost;
  view.total = view.total ? believed_total : NULL;
  if (!lesson_of_places(minds_of(&sim->world->minds, state_record(sim->state, mind)->kind)))
    return view;
  view.tile = believed_tile;
  view.nearest = believed_nearest;
  view.occupied = believed_occupied;
  view.begin_nearby = believed_begin_nearby;
  view.next_nearby = believed_next_nearby;
  return view;
}

static const View *as_seen_by(const View *view, Entity mind) {
  const Sim *sim = view->source;
  const Believer *believer = believer_of(sim, mind);
  return believer ? &believer->view : &sim->truth;
}

static Entity source_of(const Sim *sim, Entity mind, const Belief *belief) {
  if (!belief->lesson || belief->time == NEVER_LEARNED || belief->keeper == WORLD_ENTITY)
    return NONE;
  Entity teller =
      belief->tables ? state_get(sim->state, mind, belief->tables->source, belief->subject) : NONE;
  if (!teller)
    return mind;
  return state_record(sim->state, teller) ? teller : NONE;
}

static bool heeds(const Sim *sim, Entity mind, const Belief *own, Value value, Reads *reads) {
  if (own->time == LEARNED_NOW)
    return false;
  if (!field_is_place(own->field) || view_read(&sim->truth, own->subject, FIELD_HIDDEN, reads))
    return true;
  Viewpoint viewpoint = viewpoint_of(sim, state_record(sim->state, mind), reads);
  return !place_is_in_view(sim, &viewpoint, own->field, value, reads);
}

static Value recall(Scope *scope, const Expr *expr) {
  const Sim *sim = scope_sim(scope);
  Entity mind = evaluate_operand(scope, expr->a);
  Entity subject = evaluate_operand(scope, expr->b);
  if (expr->op == EXPR_SOURCE && !expr->field)
    return memories_source(sim, mind, subject, scope->reads);
  Belief belief = expr->field ? belief_find(sim, mind, subject, expr->field, scope->reads)
                              : sighting_find(sim, mind, subject, scope->reads);
  watch_age(mind, &belief, scope->reads);
  if (expr->op == EXPR_LEARNED_AT)
    return mind && subject ? belief.time : NEVER_LEARNED;
  if (expr->op == EXPR_SOURCE)
    return source_of(sim, mind, &belief);
  return heeds(sim, mind, &belief, expr->c ? evaluate_operand(scope, expr->c) : NONE, scope->reads);
}

void beliefs_extend_truth(View *truth) {
  truth->cell = believed_cell;
  truth->watch = watch_believed;
  truth->as_seen_by = as_seen_by;
  truth->recall = recall;
}
