// Terms: expressions with their entities filled in, over numbered variables.
//
// They are hash-consed, so equal terms share one number. Each carries bounds on its value, and is simplified
// as it is made. Constants fold by the language's own operator_apply.
#pragma once
#include "server/lang/lengths.h"
#include "server/planner/domain.h"

typedef uint32_t TermId;
enum { TERM_FALSE, TERM_TRUE }; // also the numbers 0 and 1

// Besides the pure operators and EXPR_CONSTANT:
//   EXPR_VARIABLE  number `value`
//   EXPR_FIELD     a variable of a packed state: word a, shifted by b, masked by c
//   EXPR_IF        with `value` set, c is 0 whenever a holds
//   EXPR_DISTANCE  as in the language; or with `value` set, as a cost: whole, and 0 if either position is
//   none EXPR_SEES      no wall lies between two positions, and neither is none
typedef struct Term {
  Operator op;
  Value value;
  TermId a;
  TermId b;
  TermId c;
  Value least;
  Value most;
  bool is_number; // as far as is known: a constant has no type
} Term;

typedef struct Terms {
  const Terrain *terrain;
  ARRAY(Term) all;
  Map by_content;
  ARRAY(TermId) small_numbers;
} Terms;

void terms_reset(Terms *terms);
void terms_free(Terms *terms);
// Keeps a small map's memory, and does not leave a large one to be wiped for each small task.
void map_recycle(Map *map);

TermId term_constant(Terms *terms, Value value);
TermId term_variable(Terms *terms, uint32_t variable, ValueType type, Value least, Value most);
// For operators of one operand, b is TERM_FALSE. Negations end up at the leaves, and comparisons as
// `<`, `<=`, `=` or `!=`, the last two with any constant as b.
TermId term_apply(Terms *terms, Operator op, TermId a, TermId b);
TermId term_not(Terms *terms, TermId id);
TermId term_if(Terms *terms, TermId condition, TermId then, TermId otherwise);
// The same, where `others` is 0 whenever the condition holds.
TermId term_case(Terms *terms, TermId condition, TermId then, TermId others);
TermId term_distance(Terms *terms, TermId from, TermId to, bool as_cost);
TermId term_clear_line(Terms *terms, TermId from, TermId to);

static inline bool term_is_boolean(const Term *term) {
  return term->least >= 0 && term->most <= 1;
}

// Calls `visit` for each variable, with the way in which it must move for the term to move in `direction`.
typedef void VariableVisitor(void *context, uint32_t variable, Direction direction);
void term_each_variable(const Term *terms, TermId id, Direction direction, VariableVisitor *visit,
                        void *context);

enum { OPERATIONS_PER_UNIT = 6 }; // of work

typedef struct Valuation {
  const Term *terms;
  const Value *values;   // by variable
  const uint64_t *state; // if any are packed
  uint64_t *operations;  // counts those that are worked out
  const Terrain *terrain;
} Valuation;

Value term_compute(const Valuation *valuation, const Term *term);

static inline Value term_value(const Valuation *valuation, TermId id) {
  const Term *term = &valuation->terms[id];
  if (term->op == EXPR_CONSTANT)
    return term->value;
  if (term->op == EXPR_FIELD)
    return (Value)((uint32_t)(valuation->state[term->a] >> term->b) & term->c);
  return term->op == EXPR_VARIABLE ? valuation->values[term->value] : term_compute(valuation, term);
}

// Estimates count an int in ones, and a number in parts of this size.
enum { PARTS_OF_ONE = 1024 };

static inline int64_t quantity_of(Value value, bool is_number) {
  return is_number ? saturated_int(round(number_real(value) * PARTS_OF_ONE)) : value;
}

// What a move does to one variable if the condition holds.
typedef struct Update {
  uint32_t move;
  uint32_t variable;
  TermId target; // the variable itself
  TermId condition;
  TermId value;
  bool adds;     // else it assigns
  uint16_t rank; // of its effect in the action; of two assignments the later wins
  bool is_later; // it is an effect that follows what the move expects
  Value min;
  Value max;
} Update;

static inline Value update_clamp(const Update *update, int64_t value) {
  return (Value)GREATER(update->min, LESSER(update->max, value));
}

// The new value of the variable of the update at `*cursor`, which is moved past all updates of that variable.
static inline Value updates_combine(const Valuation *before, const Update **cursor, const Update *end) {
  const Update *first = *cursor;
  const Update *update = first;
  bool of_numbers = before->terms[first->target].is_number;
  Merge merge = {term_value(before, first->target), .of_numbers = of_numbers};
  for (; update < end && update->variable == first->variable; update++) {
    if (update > first && update->is_later != update[-1].is_later)
      merge = (Merge){merge_result(&merge, first->min, first->max), .of_numbers = of_numbers};
    if (update->condition == TERM_TRUE || term_value(before, update->condition))
      merge_write(&merge, update->adds ? MERGE_ADDS : MERGE_REPLACES, term_value(before, update->value));
  }
  *cursor = update;
  return merge_result(&merge, first->min, first->max);
}
