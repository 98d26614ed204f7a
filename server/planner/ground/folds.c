// The aggregates that go through their members in order. Of entities that steps spawn, they count only those
// that later steps can name.
#include "server/planner/ground/internal.h"

typedef struct FoldMember {
  Value member;
  TermId counts;
  TermId score;
} FoldMember;

typedef LIST(FoldMember) FoldMembers;

static FoldMembers list_members(Grounder *grounder, Binding *binding, const Expr *expr) {
  uint32_t first = push_members(grounder, binding, expr->loop);
  FoldMembers all = {ARENA_ARRAY(&grounder->arena, FoldMember, grounder->cases.count - first), 0};
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case member = grounder->cases.items[i];
    bind_variable(binding, expr->loop->variable, loop_type(expr->loop).base, member.value);
    all.items[all.count++] =
        (FoldMember){member.value, member.condition, translate(grounder, binding, expr->a)};
  }
  grounder->cases.count = first;
  return all;
}

static TermId sum_term(Terms *terms, FoldMembers all) {
  TermId sum = TERM_FALSE;
  EACH(one, all)
    sum = term_apply(terms, EXPR_NUMBER_ADD, sum, term_if(terms, one->counts, one->score, TERM_FALSE));
  return sum;
}

// `op` is EXPR_MAX or EXPR_MIN.
static TermId extreme_term(Grounder *grounder, FoldMembers all, Operator op) {
  Terms *terms = &grounder->terms;
  TermId neutral = constant(grounder, op == EXPR_MAX ? INT32_MIN : INT32_MAX);
  TermId extreme = neutral;
  TermId has_any = TERM_FALSE;
  EACH(one, all) {
    extreme = term_apply(terms, op, extreme, term_if(terms, one->counts, one->score, neutral));
    has_any = either(grounder, has_any, one->counts);
  }
  return term_if(terms, has_any, extreme, TERM_FALSE);
}

// A member wins if it beats each one before it, and none after it beats it.
static TermId best_term(Grounder *grounder, FoldMembers all) {
  Terms *terms = &grounder->terms;
  TermId best = TERM_FALSE;
  EACH(one, all) {
    TermId wins = one->counts;
    for (uint32_t i = 0; i < all.count && wins != TERM_FALSE && spend(grounder, 1); i++) {
      const FoldMember *rival = &all.items[i];
      if (rival == one)
        continue;
      TermId beats =
          apply_operator(grounder, rival < one ? EXPR_LESS : EXPR_LESS_EQUAL, rival->score, one->score);
      wins = both(grounder, wins, either(grounder, term_not(terms, rival->counts), beats));
    }
    best = term_case(terms, wins, constant(grounder, one->member), best);
  }
  return best;
}

TermId translate_fold(Grounder *grounder, Binding *binding, const Expr *expr) {
  FoldMembers all = list_members(grounder, binding, expr);
  if (expr->op == EXPR_NUMBER_SUM)
    return sum_term(&grounder->terms, all);
  if (expr->op == EXPR_BEST)
    return best_term(grounder, all);
  return extreme_term(grounder, all, expr->op == EXPR_HIGHEST ? EXPR_MAX : EXPR_MIN);
}
