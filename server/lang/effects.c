#include "server/lang/effects.h"

static Direction direction_of_write(const Effect *effect) {
  if (effect->value->op != EXPR_CONSTANT)
    return BOTH_WAYS;
  Direction sign = effect->value->value > 0 ? UP : DOWN;
  switch (effect_merging(effect)) {
  case MERGE_ADDS:
    return sign;
  case MERGE_SUBTRACTS:
    return direction_reversed(sign);
  case MERGE_REPLACES:
  case MERGE_PREVAILS:
    break;
  }
  return effect->target->field->type.base == TYPE_BOOL ? sign : BOTH_WAYS;
}

Direction effect_direction(const Effect *effect) {
  switch (effect_outcome(effect)) {
  case SPAWNS_ENTITY:
    return UP;
  case REMOVES_ENTITY:
    return DOWN;
  case WRITES_CELL:
    break;
  }
  return direction_of_write(effect);
}

void effects_each_expr(Effects effects, ExprVisit *visit, void *context) {
  EACH(effect, effects) {
    expr_each(effect->target, visit, context);
    expr_each(effect->value, visit, context);
    expr_each(effect->teller, visit, context);
    expr_each(effect->condition, visit, context);
    if (effect->loop) {
      expr_each(effect->loop->set, visit, context);
      expr_each(effect->loop->filter, visit, context);
    }
    if (effect->spawn) {
      expr_each(effect->spawn->near, visit, context);
      expr_each(effect->spawn->inside, visit, context);
      effects_each_expr(effect->spawn->with, visit, context);
    }
  }
}
