#include "server/lang/assumption.h"

static const Assumption *assumption_of(const View *view) {
  return (const Assumption *)view; // its first member
}

static Value assumed_cell(const View *view, Entity entity, const Field *field, Value key) {
  const Assumption *assumption = assumption_of(view);
  Merge merge = merge_begin(field->type.base, view_cell(assumption->base, entity, field, key));
  bool is_written = false;
  EACH(write, assumption->writes)
    if (entity && write->entity == entity && write->key == key && effect_field(write->effect) == field) {
      merge_write(&merge, effect_merging(write->effect), write->value);
      is_written = true;
    }
  return is_written ? merge_result(&merge, field->min, field->max) : merge.base;
}

// By how much the write changes the number of a kind's members.
static int newcomers(const View *view, const Write *write, const Kind *kind) {
  const Kind *removed = view_kind(view, write->entity);
  switch (effect_outcome(write->effect)) {
  case SPAWNS_ENTITY:
    return kind_is(write->effect->spawn->kind, kind);
  case REMOVES_ENTITY:
    return -(removed && kind_is(removed, kind));
  case WRITES_CELL:
    break;
  }
  return 0;
}

static bool assumed_total(Scope *scope, const Expr *aggregate, Value *out) {
  const Assumption *assumption = assumption_of(scope->view);
  const Loop *loop = aggregate->loop;
  if (aggregate->op == EXPR_SUM && !loop->filter && aggregate->a->op == EXPR_CONSTANT) {
    int64_t count = view_count(scope->view, loop->kind);
    EACH(write, assumption->writes)
      count += newcomers(scope->view, write, loop->kind);
    reads_add(scope->reads, topic_of(CHANNEL_MEMBERS, loop->kind->index));
    *out = operator_apply(EXPR_MULTIPLY, count, aggregate->a->value);
    return true;
  }
  EACH(write, assumption->writes)
    if (effect_field(write->effect) && expr_reads_field(aggregate, effect_field(write->effect)))
      return false;
  return assumption->base->total && assumption->base->total(scope, aggregate, out);
}

const View *assume(Assumption *assumption, Scope *scope, Effects effects) {
  if (!effects.count)
    return scope->view;
  assumption->writes.count = 0;
  effects_resolve((Resolver){.scope = scope, .out = &assumption->writes}, effects);
  assumption->base = scope->view;
  View *view = &assumption->view;
  *view = *scope->view;
  view->cell = assumed_cell;
  view->total = assumed_total;
  EACH(write, assumption->writes) {
    const Field *field = effect_field(write->effect);
    // Sets and the index of referrers know no better.
    view->is_indexed &= !field || (field->type.base != TYPE_ENTITY && field->key.base != TYPE_ENTITY);
  }
  return view;
}

void assumption_free(Assumption *assumption) {
  ARRAY_FREE(assumption->writes);
}
