#include "server/triggers/thresholds.h"

// A cell of self that lies within limits, or if `outside` does not.
typedef struct Comparison {
  const Field *field;
  Value key;
  int64_t least;
  int64_t most;
  bool outside;
} Comparison;

typedef struct Threshold {
  uint32_t field;
  uint32_t reaction;
  int64_t level;
} Threshold;

typedef struct ThresholdIndexing {
  Thresholds *thresholds;
  ARRAY(Threshold) found;
  Reaction *reaction;
} ThresholdIndexing;

static int64_t level_of(Value key, int64_t value) {
  return key * ((int64_t)1 << 32) + (value - INT32_MIN);
}

static bool reads_only_self(const Expr *expr) {
  if (!expr || expr->op == EXPR_CONSTANT || expr->op == EXPR_VARIABLE || expr->op == EXPR_ENTITY)
    return true;
  if (expr->op == EXPR_FIELD)
    return expr_is_variable(expr->a, SELF) && !field_is_of_minds(expr->field) && reads_only_self(expr->b);
  if (operator_has(expr->op, OP_AGGREGATES))
    return !expr->loop->kind && reads_only_self(expr->loop->set) && reads_only_self(expr->loop->filter) &&
           reads_only_self(expr->a);
  if (operator_is_pure(expr->op) || expr->op == EXPR_IF)
    return reads_only_self(expr->a) && reads_only_self(expr->b) && reads_only_self(expr->c);
  return false;
}

// Text numbers are not compared as numbers, so a text is not a cell in this sense.
static bool as_cell(const Expr *expr, Comparison *out) {
  if (expr->op != EXPR_FIELD || expr->field->type.base == TYPE_TEXT)
    return false;
  if (expr->b ? expr->b->op != EXPR_CONSTANT : expr->field->shape != SHAPE_SINGLE)
    return false;
  *out = (Comparison){expr->field, expr->b ? expr->b->value : 0, INT32_MIN, INT32_MAX, false};
  return true;
}

static bool as_comparison(const Expr *expr, Comparison *out) {
  if (expr->op == EXPR_NOT && as_comparison(expr->a, out)) {
    out->outside = !out->outside;
    return true;
  }
  if (expr->type.base == TYPE_BOOL && as_cell(expr, out)) {
    out->least = 1;
    return true;
  }
  if (!operator_has(expr->op, OP_COMPARES))
    return false;
  bool mirrored = expr->a->op == EXPR_CONSTANT;
  const Expr *constant = mirrored ? expr->a : expr->b;
  if (constant->op != EXPR_CONSTANT || !as_cell(mirrored ? expr->b : expr->a, out))
    return false;
  int64_t limit = constant->value;
  bool strict = expr->op == EXPR_LESS || expr->op == EXPR_GREATER;
  bool less = expr->op == EXPR_LESS || expr->op == EXPR_LESS_EQUAL;
  if (expr->op == EXPR_EQUAL || expr->op == EXPR_NOT_EQUAL)
    out->least = out->most = limit;
  else if (less != mirrored)
    out->most = limit - strict;
  else
    out->least = limit + strict;
  out->outside = expr->op == EXPR_NOT_EQUAL;
  return true;
}

static void add_threshold(ThresholdIndexing *indexing, const Comparison *comparison, int64_t value) {
  if (value > INT32_MIN && value <= INT32_MAX)
    ARRAY_PUSH(indexing->found, (Threshold){comparison->field->index, indexing->reaction->number,
                                            level_of(comparison->key, value)});
}

static void index_expression(ThresholdIndexing *indexing, const Expr *expr) {
  Comparison comparison;
  if (!expr)
    return;
  if (as_comparison(expr, &comparison)) {
    add_threshold(indexing, &comparison, comparison.least);
    add_threshold(indexing, &comparison, comparison.most + 1);
    return;
  }
  if (expr->op == EXPR_FIELD) {
    FieldIndex *index = &indexing->thresholds->fields.items[expr->field->index];
    if (!index->readers.count || ARRAY_LAST(index->readers) != indexing->reaction->number)
      ARRAY_PUSH(index->readers, indexing->reaction->number);
  } else if (expr->op == EXPR_ENTITY) {
    map_put(&indexing->thresholds->mentioned, (uint32_t)expr->value, true);
  } else if (operator_has(expr->op, OP_AGGREGATES)) {
    index_expression(indexing, expr->loop->set);
    index_expression(indexing, expr->loop->filter);
  }
  index_expression(indexing, expr->a);
  index_expression(indexing, expr->b);
  index_expression(indexing, expr->c);
}

static bool can_be_indexed(const Reaction *reaction) {
  EACH(condition, reaction->trigger->when)
    if (!reads_only_self(condition->expr))
      return false;
  return reaction->has_bit;
}

static void index_reaction(ThresholdIndexing *indexing, Reaction *reaction) {
  indexing->reaction = reaction;
  reaction->indexed = true;
  EACH(condition, reaction->trigger->when)
    index_expression(indexing, condition->expr);
}

static int compare_thresholds(const void *left, const void *right) {
  const Threshold *a = left;
  const Threshold *b = right;
  return a->level != b->level ? COMPARE(a->level, b->level) : COMPARE(a->reaction, b->reaction);
}

static void file_threshold(FieldIndex *index, const Threshold *threshold) {
  if (!index->starts.count)
    ARRAY_PUSH(index->starts, 0);
  if (!index->levels.count || ARRAY_LAST(index->levels) != threshold->level) {
    ARRAY_PUSH(index->levels, threshold->level);
    ARRAY_PUSH(index->starts, 0);
  }
  ARRAY_PUSH(index->reactions, threshold->reaction);
  ARRAY_LAST(index->starts) = index->reactions.count;
}

void thresholds_init(Thresholds *thresholds, Reactions *reactions, const World *world) {
  const Schema *schema = world->schema;
  thresholds->fields.count = schema->fields.count;
  thresholds->fields.items = NEW_ARRAY(FieldIndex, schema->fields.count);
  ThresholdIndexing indexing = {.thresholds = thresholds};
  EACH(reaction, reactions->all)
    if (can_be_indexed(reaction) && !world->shuns_fast_paths)
      index_reaction(&indexing, reaction);
  ARRAY_SORT(indexing.found, compare_thresholds);
  EACH(threshold, indexing.found)
    file_threshold(&thresholds->fields.items[threshold->field], threshold);
  ARRAY_FREE(indexing.found);
}

void thresholds_free(Thresholds *thresholds) {
  EACH(index, thresholds->fields) {
    ARRAY_FREE(index->levels);
    ARRAY_FREE(index->starts);
    ARRAY_FREE(index->reactions);
    ARRAY_FREE(index->readers);
  }
  free(thresholds->fields.items);
  map_free(&thresholds->mentioned);
}

// The search has no branch that depends on the data, as none could be predicted.
static inline uint32_t count_up_to(const FieldIndex *index, int64_t level) {
  const int64_t *levels = index->levels.items;
  uint32_t first = 0;
  for (uint32_t count = index->levels.count; count > 1; count -= count / 2)
    first += (levels[first + count / 2] <= level) * (count / 2);
  return first + (levels[first] <= level);
}

void thresholds_crossed(const FieldIndex *index, const Change *change, Suspects *out) {
  EACH(reader, index->readers)
    ARRAY_PUSH(*out, suspect_of(change->entity, *reader));
  if (!index->levels.count)
    return;
  uint32_t low = count_up_to(index, level_of(change->key, LESSER(change->before, change->after)));
  uint32_t high = count_up_to(index, level_of(change->key, GREATER(change->before, change->after)));
  for (uint32_t i = index->starts.items[low], end = index->starts.items[high]; i < end; i++)
    ARRAY_PUSH(*out, suspect_of(change->entity, index->reactions.items[i]));
}
