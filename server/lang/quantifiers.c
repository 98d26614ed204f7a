// The factors of what is said of a whole kind or set: `no sheep or tree has tile.enemy = 0`.
#include "proto/model/show.h"
#include "server/lang/factors.h"
#include "server/lang/forecast.h"

enum { LARGE_KIND = 1024 };

typedef ARRAY(const Expr *) Conjuncts;

static bool may_visit_all(const Factors *factors, const View *view, const Kind *kind) {
  return !kind || factors->is_thorough || view_count(view, kind) <= LARGE_KIND;
}

static void list_conjuncts(const Expr *expr, Conjuncts *out) {
  if (!expr || (expr->op == EXPR_CONSTANT && expr->value))
    return;
  if (expr->op == EXPR_AND && junction_is_written(expr)) {
    list_conjuncts(expr->a, out);
    list_conjuncts(expr->b, out);
  } else {
    ARRAY_PUSH(*out, expr);
  }
}

// What follows `has`.
static void add_predicate(Buffer *out, const Scope *scope, const Expr *expr, const Expr *holder) {
  const Expr *flag = expr->op == EXPR_NOT ? expr->a : expr;
  buffer_add(out, out->size ? " and " : "");
  bool is_flag = flag->op == EXPR_FIELD && !flag->b;
  quote_predicate(out, scope, is_flag ? flag : expr, holder);
  buffer_add(out, !is_flag ? "" : flag == expr ? " = true" : " = false");
}

static Expr variable_of_loop(const Loop *loop) {
  return (Expr){EXPR_VARIABLE, .value = loop->variable};
}

static const char *name_members(Factors *factors, const Scope *scope, const Loop *loop) {
  if (loop->kind)
    return loop->kind->name;
  Buffer text = {0};
  buffer_add(&text, "member of ");
  quote_expr(&text, scope, loop->set);
  const char *kept = arena_string(&factors->arena, text.data);
  buffer_free(&text);
  return kept;
}

// Kinds that lack the same share one factor.
static void add_lack(Factors *factors, Factor lack) {
  Factor *shared = NULL;
  EACH(known, *factors)
    if (known->predicate && !strcmp(known->predicate, lack.predicate))
      shared = known;
  if (shared && strstr(shared->members, lack.members))
    return;
  Arena *arena = &factors->arena;
  lack.members = shared ? arena_format(arena, "%s or %s", shared->members, lack.members) : lack.members;
  lack.predicate = arena_string(arena, lack.predicate);
  lack.text = *lack.predicate ? arena_format(arena, "no %s %s %s", lack.members,
                                             factors_verb_to_have(factors), lack.predicate)
                              : arena_format(arena, "there %s no %s", factors_verb(factors), lack.members);
  if (shared)
    *shared = lack;
  else
    factors_add_one(factors, lack);
}

// What the members of a loop make of its filter and a further condition.
typedef struct MemberSurvey {
  Conjuncts conjuncts;
  bool *is_met; // by conjunct: by some member
  uint32_t members;
  Value last;
  Value passing; // the first that meets them all, or NONE
} MemberSurvey;

// Of a kind that is too large, it only counts the members.
static MemberSurvey survey_members(const Factors *factors, Scope scope, const Loop *loop,
                                   const Expr *condition, bool skips_self) {
  MemberSurvey survey = {0};
  list_conjuncts(loop->filter, &survey.conjuncts);
  list_conjuncts(condition, &survey.conjuncts);
  survey.is_met = NEW_ARRAY(bool, survey.conjuncts.count + 1);
  if (!may_visit_all(factors, scope.view, loop->kind)) {
    survey.members = view_count(scope.view, loop->kind);
    return survey;
  }
  Loop all = {loop->variable, loop->kind, .set = loop->set};
  for (Walk walk = walk_begin(&scope, &all); !survey.passing && walk_next(&walk);) {
    if (skips_self && scope.variables[loop->variable] == scope.variables[SELF])
      continue;
    survey.members++;
    survey.last = scope.variables[loop->variable];
    uint32_t met = 0;
    for (uint32_t i = 0; i < survey.conjuncts.count; i++)
      if (evaluate(&scope, survey.conjuncts.items[i])) {
        survey.is_met[i] = true;
        met++;
      }
    survey.passing = met == survey.conjuncts.count ? survey.last : NONE;
  }
  return survey;
}

static void survey_free(MemberSurvey *survey) {
  ARRAY_FREE(survey->conjuncts);
  free(survey->is_met);
}

// Names the conjuncts that rule everyone out by themselves, or else all of them.
static void add_none_passes(Factors *factors, Scope *scope, const Loop *loop, const MemberSurvey *survey) {
  if (survey->members == 1) {
    scope->variables[loop->variable] = survey->last;
    EACH(conjunct, survey->conjuncts)
      if (!evaluate(scope, *conjunct))
        factors_add(factors, scope, *conjunct);
    return;
  }
  bool one_decides = memchr(survey->is_met, false, survey->conjuncts.count);
  Expr member = variable_of_loop(loop);
  Buffer predicate = {0};
  for (uint32_t i = 0; survey->members && i < survey->conjuncts.count; i++)
    if (!one_decides || !survey->is_met[i])
      add_predicate(&predicate, scope, survey->conjuncts.items[i], &member);
  add_lack(factors,
           (Factor){.members = name_members(factors, scope, loop), .predicate = buffer_string(&predicate)});
  buffer_free(&predicate);
}

// Those for which an `any` holds, or an `all` does not.
static void add_deciding_members(Factors *factors, Scope *scope, const Expr *quantifier) {
  const Loop *loop = quantifier->loop;
  const Expr *told = quantifier->a->op == EXPR_CONSTANT ? loop->filter : quantifier->a;
  const Expr *wanted = quantifier->op == EXPR_ANY ? quantifier->a : NULL;
  for (Walk walk = walk_begin_for(scope, loop, wanted); !factors->has_more && walk_next(&walk);) {
    if ((evaluate(scope, quantifier->a) != 0) != (quantifier->op == EXPR_ANY))
      continue;
    if (told)
      factors_add(factors, scope, told);
    else
      factors_say(factors, "there %s some %s", factors_verb(factors), name_members(factors, scope, loop));
    if (!told || factors->subject)
      return;
  }
}

static void add_all_pass(Factors *factors, Scope *scope, const Expr *all) {
  Expr member = variable_of_loop(all->loop);
  Buffer predicate = {0};
  Buffer filter = {0};
  add_predicate(&predicate, scope, all->a, &member);
  if (all->loop->filter)
    add_predicate(&filter, scope, all->loop->filter, &member);
  factors_say(factors, "every %s%s%s %s %s", name_members(factors, scope, all->loop),
              filter.size ? " with " : "", buffer_string(&filter), factors_verb_to_have(factors),
              buffer_string(&predicate));
  buffer_free(&predicate);
  buffer_free(&filter);
}

void factors_add_quantifier(Factors *factors, Scope scope, const Expr *quantifier) {
  bool holds = evaluate(&scope, quantifier);
  if (holds == (quantifier->op == EXPR_ANY)) {
    add_deciding_members(factors, &scope, quantifier);
  } else if (holds) {
    add_all_pass(factors, &scope, quantifier);
  } else {
    MemberSurvey survey = survey_members(factors, scope, quantifier->loop, quantifier->a, false);
    add_none_passes(factors, &scope, quantifier->loop, &survey);
    survey_free(&survey);
  }
}

void factors_add_no_nearest(Factors *factors, Scope scope, const Loop *loop) {
  const View *view = scope.view;
  MemberSurvey survey = survey_members(factors, scope, loop, NULL, true);
  if (!may_visit_all(factors, view, loop->kind))
    survey.passing = view->nearest(&scope, (NearestQuery){loop, .within = INT32_MAX});
  const char *which = loop->filter ? " that would do" : "";
  if (!survey.passing)
    add_none_passes(factors, &scope, loop, &survey);
  else if (view->claimed(view, survey.passing, scope.variables[SELF], NULL))
    factors_say(factors, "no %s%s %s free", loop->kind->name, which, factors_verb(factors));
  else
    factors_say(factors, "no %s%s %s within reach", loop->kind->name, which, factors_verb(factors));
  survey_free(&survey);
}

static bool find_field_of_place(const Expr *expr, void *context) {
  const Expr **found = context;
  const Expr *holder = expr->op == EXPR_FIELD ? expr->a : NULL;
  if (holder && holder->op == EXPR_FIELD && holder->field->index == FIELD_AT &&
      expr_is_variable(holder->a, SELF))
    *found = expr;
  return !*found;
}

bool factors_add_no_place(Factors *factors, Scope scope, const Expr *need) {
  const Expr *read = NULL;
  expr_each(need, find_field_of_place, &read);
  if (!read || !may_visit_all(factors, scope.view, read->field->owner))
    return false;
  const View *view = scope.view;
  const Kind *kind = read->field->owner;
  Forecast there;
  forecast_begin(&there, view);
  scope.view = &there.view;
  bool holds = false;
  uint32_t cursor = 0;
  for (Entity place; !holds && (place = view->member(view, kind, &cursor, false));) {
    forecast_set(&there, scope.variables[SELF], read->a->field, 0, place);
    holds = evaluate(&scope, need);
  }
  if (!holds && view_count(view, kind) == 1) {
    factors_add(factors, &scope, need);
  } else if (!holds) {
    Buffer predicate = {0};
    add_predicate(&predicate, &scope, need, read->a);
    add_lack(factors, (Factor){.type = FACTOR_CELL,
                               .field = read->field,
                               .key = read->b ? evaluate(&scope, read->b) : 0,
                               .members = kind->name,
                               .predicate = buffer_string(&predicate)});
    buffer_free(&predicate);
  }
  forecast_free(&there);
  return !holds;
}
