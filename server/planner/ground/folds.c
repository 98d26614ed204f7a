// The aggregates that go through their members in order. Of entities that steps spawn, they count only those
// that later steps can name.
#include "server/planner/ground/internal.h"

TermId translate_fold(Grounder *grounder, Binding *binding, const Expr *expr) {
  Terms *terms = &grounder->terms;
  TermId sum = TERM_FALSE;
  uint32_t first = push_members(grounder, binding, expr->loop);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case member = grounder->cases.items[i];
    bind_variable(binding, expr->loop->variable, loop_type(expr->loop).base, member.value);
    TermId share = term_if(terms, member.condition, translate(grounder, binding, expr->a), TERM_FALSE);
    sum = term_apply(terms, EXPR_NUMBER_ADD, sum, share);
  }
  grounder->cases.count = first;
  return sum;
}
