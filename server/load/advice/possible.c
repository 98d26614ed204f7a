#include "server/load/advice/possible.h"

enum { MOST_BOUNDS = 64 };

static Interval overlap(Interval a, Interval b) {
  return (Interval){GREATER(a.least, b.least), LESSER(a.most, b.most)};
}

static void allow_numbers(Possible *possible, const Field *field, Interval range) {
  range.least = GREATER(LESSER(range.least, field->max), field->min);
  range.most = GREATER(LESSER(range.most, field->max), field->min);
  possible->ranges[field->index] = interval_hull(possible->ranges[field->index], range);
}

static void allow_word(Possible *possible, const Field *field, Value word) {
  map_put(&possible->words, pair_key(field->index, word), true);
}

static void allow_starts(Possible *possible, Starts starts) {
  EACH(start, starts) {
    allow_numbers(possible, start->field, (Interval){start->value, start->value});
    bool is_set = start->field->shape == SHAPE_SET;
    if ((is_set ? start->field->key : start->field->type).base == TYPE_WORD)
      allow_word(possible, start->field, is_set ? start->key : start->value);
  }
}

static void allow_kind(Possible *possible, const Kind *kind) {
  for (; kind && !possible->has_kinds[kind->index]; kind = kind->parent)
    possible->has_kinds[kind->index] = true;
}

static void allow_blueprint(Possible *possible, const Blueprint *blueprint) {
  allow_kind(possible, blueprint->kind);
  allow_starts(possible, blueprint->starts);
}

static void allow_change(Possible *possible, const Effect *effect) {
  const Field *field = effect->target->field;
  const Expr *value = field->shape == SHAPE_SET ? effect->target->b : effect->value;
  bool known = value->op == EXPR_CONSTANT;
  Direction direction = effect_direction(effect);
  if (field->shape == SHAPE_SET && direction == DOWN)
    return;
  if (known && value->type.base == TYPE_WORD)
    allow_word(possible, field, value->value);
  possible->any_word[field->index] |= !known;
  Value end = direction == UP ? INT32_MAX : INT32_MIN;
  if (effect->value->op != EXPR_CONSTANT)
    allow_numbers(possible, field, ANY_VALUE);
  else if (merging_adds(effect_merging(effect)))
    allow_numbers(possible, field, (Interval){end, end});
  else
    allow_numbers(possible, field, (Interval){effect->value->value, effect->value->value});
}

static void allow_effects(void *context, Effects effects) {
  Possible *possible = context;
  EACH(effect, effects) {
    switch (effect_outcome(effect)) {
    case WRITES_CELL:
      allow_change(possible, effect);
      break;
    case SPAWNS_ENTITY:
      allow_kind(possible, effect->spawn->kind);
      allow_effects(possible, effect->spawn->with);
      break;
    case REMOVES_ENTITY:
      break;
    }
  }
}

static void allow_anything(Possible *possible, const Field *field) {
  possible->ranges[field->index] = ANY_VALUE;
  possible->any_word[field->index] = true;
}

// What the engine writes in a world with senses or minds.
static void allow_minds(Possible *possible) {
  const World *world = possible->world;
  EACH(field, world->schema->fields)
    if (field_is_of_minds(*field) || minds_role(&world->minds, *field).is_memory ||
        minds_role(&world->minds, *field).is_learned || minds_is_deed(&world->minds, (*field)->owner) ||
        *field == world->traits[(*field)->owner->index].facing)
      allow_anything(possible, *field);
  EACH(action, world->actions)
    EACH(recipe, action->deeds)
      allow_kind(possible, recipe->kind);
}

Possible possible_in(const World *world) {
  const Schema *schema = world->schema;
  Possible possible = {.world = world,
                       .ranges = NEW_ARRAY(Interval, schema->fields.count),
                       .any_word = NEW_ARRAY(bool, schema->fields.count),
                       .has_kinds = NEW_ARRAY(bool, schema->kinds.count)};
  for (uint32_t field = 0; field < BUILTIN_FIELD_COUNT; field++) {
    possible.ranges[field] = (Interval){0, INT32_MAX};
    possible.any_word[field] = true;
  }
  for (uint32_t kind = 0; kind < schema->kinds.count; kind++) {
    allow_starts(&possible, world->traits[kind].starts);
    EACH(drift, world->traits[kind].drifts)
      allow_numbers(&possible, drift->field,
                    drift->to->op == EXPR_CONSTANT ? (Interval){drift->to->value, drift->to->value}
                                                   : ANY_VALUE);
  }
  EACH(entity, world->entities)
    allow_blueprint(&possible, entity);
  EACH(scatter, world->scatters)
    allow_blueprint(&possible, &scatter->blueprint);
  if (world->player)
    allow_blueprint(&possible, world->player);
  world_each_effects(world, allow_effects, &possible);
  allow_minds(&possible);
  return possible;
}

void possible_free(Possible *possible) {
  free(possible->ranges);
  free(possible->any_word);
  free(possible->has_kinds);
  map_free(&possible->words);
}

static bool is_word(const Expr *expr) {
  return expr && expr->op == EXPR_CONSTANT && expr->type.base == TYPE_WORD && expr->value != NONE;
}

static bool never_has(const Possible *possible, const Expr *cell, const Expr *word) {
  return cell->op == EXPR_FIELD && is_word(word) && !possible->any_word[cell->field->index] &&
         !map_get(&possible->words, pair_key(cell->field->index, word->value));
}

// The numbers that stand in this relation to `value`, or more.
static Interval satisfying(Operator op, Interval value) {
  switch (op) {
  case EXPR_EQUAL:
    return value;
  case EXPR_LESS:
  case EXPR_LESS_EQUAL:
    return (Interval){INT32_MIN, value_saturate((int64_t)value.most - (op == EXPR_LESS))};
  case EXPR_GREATER:
  case EXPR_GREATER_EQUAL:
    return (Interval){value_saturate((int64_t)value.least + (op == EXPR_GREATER)), INT32_MAX};
  default:
    return ANY_VALUE;
  }
}

static bool is_empty(Interval range) {
  return range.least > range.most;
}

static Interval range_of(const Possible *possible, const Expr *expr);

static Interval range_of_operator(const Possible *possible, const Expr *expr) {
  if (expr->op == EXPR_EQUAL &&
      (never_has(possible, expr->a, expr->b) || never_has(possible, expr->b, expr->a)))
    return (Interval){0, 0};
  return operator_bounds(expr->op, range_of(possible, expr->a),
                         expr->b ? range_of(possible, expr->b) : (Interval){0});
}

static Interval range_of(const Possible *possible, const Expr *expr) {
  if (expr->type.base != TYPE_BOOL && !type_is_numeric(expr->type.base))
    return ANY_VALUE;
  Interval all = expr->type.base == TYPE_BOOL ? (Interval){0, 1} : ANY_VALUE;
  if (expr->op == EXPR_CONSTANT)
    return (Interval){expr->value, expr->value};
  if (expr->op == EXPR_FIELD && expr->field->shape == SHAPE_SET && never_has(possible, expr, expr->b))
    return (Interval){0, 0};
  if (expr->op == EXPR_FIELD)
    return overlap(all, possible->ranges[expr->field->index]);
  return operator_is_pure(expr->op) ? range_of_operator(possible, expr) : all;
}

// What the conditions so far ask of one cell.
typedef struct CellBound {
  const Expr *cell;
  Interval range;
} CellBound;

typedef struct CellBounds {
  CellBound items[MOST_BOUNDS];
  uint32_t count;
} CellBounds;

static bool same_cell(const Expr *a, const Expr *b) {
  if (!a || !b)
    return a == b;
  if (a->op != b->op)
    return false;
  if (a->op == EXPR_FIELD)
    return a->field == b->field && same_cell(a->a, b->a) && same_cell(a->b, b->b);
  return (a->op == EXPR_CONSTANT || a->op == EXPR_VARIABLE || a->op == EXPR_ENTITY) && a->value == b->value;
}

static bool narrow(CellBounds *bounds, const Expr *cell, Interval range) {
  for (uint32_t i = 0; i < bounds->count; i++)
    if (same_cell(bounds->items[i].cell, cell)) {
      bounds->items[i].range = overlap(bounds->items[i].range, range);
      return !is_empty(bounds->items[i].range);
    }
  if (bounds->count < MOST_BOUNDS)
    bounds->items[bounds->count++] = (CellBound){cell, range};
  return true;
}

// False if the condition contradicts the bounds, which it adds to.
static bool agrees(CellBounds *bounds, const Expr *expr) {
  if (expr->op == EXPR_AND)
    return agrees(bounds, expr->a) && agrees(bounds, expr->b);
  if (expr->op == EXPR_FIELD)
    return narrow(bounds, expr, (Interval){1, 1});
  if (expr->op == EXPR_NOT)
    return narrow(bounds, expr->a, (Interval){0, 0});
  if (!operator_has(expr->op, OP_COMPARES) || expr->b->op != EXPR_CONSTANT || expr->b->type.base == TYPE_TEXT)
    return true;
  return narrow(bounds, expr->a, satisfying(expr->op, (Interval){expr->b->value, expr->b->value}));
}

const Condition *first_impossible(const Possible *possible, Conditions conditions) {
  CellBounds bounds;
  bounds.count = 0;
  EACH(condition, conditions)
    if (!range_of(possible, condition->expr).most || !agrees(&bounds, condition->expr))
      return condition;
  return NULL;
}
