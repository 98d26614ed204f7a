// For an author: what could change the facts that keep a need from being met, outside the actor's plans.
#include "proto/model/show.h"
#include "server/planner/impasses.h"

enum { MOST_NAMED = 3 };

// A search through effects for those that would move one factor's cell the right way.
typedef struct RemedySearch {
  const NeedWriter *writer;
  const Factor *factor;
  Direction wanted;
  ARRAY(const Effect *) found;
  ARRAY(const char *) owners; // of those, for all factors so far
} RemedySearch;

static Direction wanted_of(const UnmetNeed *link, const Factor *factor) {
  const Field *field = factor->field;
  if (field->type.base == TYPE_BOOL && factor->entity && !link->need.source)
    return factor->value ? DOWN : UP;
  Direction pull = expr_pull(link->need.source, field, UP);
  return pull ? pull : BOTH_WAYS;
}

static bool is_amount(const Factor *factor) {
  return factor->type == FACTOR_CELL && type_is_numeric(factor->field->type.base);
}

static bool holds_with(const NeedWriter *writer, const UnmetNeed *link, const Factor *factor, Value value) {
  Scope scope = scope_of_link(writer, link);
  Forecast forecast;
  forecast_begin(&forecast, scope.view);
  forecast_set(&forecast, factor->entity, factor->field, factor->key, value);
  scope.view = &forecast.view;
  bool holds = evaluate(&scope, link->need.source);
  forecast_free(&forecast);
  return holds;
}

// Whether the need would hold far beyond the bound, but does not at it.
static bool is_beyond(const NeedWriter *writer, const UnmetNeed *link, const Factor *factor, Value bound,
                      Value far) {
  return bound != far && !holds_with(writer, link, factor, bound) && holds_with(writer, link, factor, far);
}

bool remedies_add_bound(const NeedWriter *writer, const UnmetNeed *link, const Factors *factors) {
  Buffer *out = &writer->planner->text;
  EACH(factor, *factors) {
    if (!is_amount(factor) || !factor->entity || !bound_need(link))
      continue;
    const Field *field = factor->field;
    bool is_above = is_beyond(writer, link, factor, field->max, INT32_MAX);
    if (!is_above && !is_beyond(writer, link, factor, field->min, INT32_MIN))
      continue;
    buffer_format(out, ", but the `%s` of %s is ", is_above ? "max" : "min", field->name);
    show_value(out, writer->request->view->state, field->type.base, is_above ? field->max : field->min);
    return true;
  }
  return false;
}

static bool includes(const View *view, Subject subject, Entity entity) {
  const Kind *kind = view_kind(view, entity);
  return subject.entity == WHOLE_KIND ? kind && kind_is(kind, subject.kind)
                                      : view->named[subject.entity] == entity;
}

// `self` is whom the effect's definition is for, or NULL for anyone.
static bool may_write(const View *view, const Effect *effect, const Factor *factor, const Subject *self) {
  if (effect_field(effect) != factor->field)
    return false;
  const Expr *holder = effect->target->a;
  const Expr *key = effect->target->b;
  if (key && key->op == EXPR_CONSTANT && key->value != factor->key)
    return false;
  if (!factor->entity)
    return true;
  if (holder->op == EXPR_ENTITY)
    return view->named[holder->value] == factor->entity;
  if (expr_is_variable(holder, SELF))
    return !self || includes(view, *self, factor->entity);
  return !holder->type.kind || includes(view, (Subject){holder->type.kind, WHOLE_KIND}, factor->entity);
}

// It is no surprise that an action takes away what it needs.
static bool is_suspect(const Action *action, const Effect *effect, Direction wanted) {
  EACH(need, action->needs)
    if (expr_pull(need->expr, effect_field(effect), UP) & wanted)
      return false;
  return effect_direction(effect) & direction_reversed(wanted);
}

static bool is_own(const PlanRequest *request, const Action *action) {
  return includes(request->view, action->is.subject, request->actor);
}

void remedies_add_own(const NeedWriter *writer, const UnmetNeed *link, const Factors *factors) {
  Buffer *out = &writer->planner->text;
  const PlanRequest *request = writer->request;
  uint32_t count = 0;
  EACH(action, writer->planner->domain->world->actions) {
    const Effect *found = NULL;
    EACH(effect, action->effects)
      EACH(factor, *factors)
        if (is_amount(factor) && is_own(request, action) &&
            may_write(request->view, effect, factor, &action->is.subject) &&
            is_suspect(action, effect, wanted_of(link, factor)))
          found = effect;
    if (found && count++ < MOST_NAMED)
      buffer_format(out, "%s%s has `%s`", count > 1 ? ", " : " (", action->is.name, found->source);
  }
  buffer_add(out, count > MOST_NAMED ? " and so on)" : count ? ")" : "");
}

static bool would_help(const RemedySearch *search, const Effect *effect) {
  const Factor *factor = search->factor;
  if (effect->type != EFFECT_ASSIGN || effect->value->op != EXPR_CONSTANT || !factor->entity)
    return effect_direction(effect) & search->wanted;
  Value value = effect->value->value;
  return value != factor->value && search->wanted & (value > factor->value ? UP : DOWN);
}

static void add_owner(RemedySearch *search, const char *owner) {
  EACH(known, search->owners)
    if (!strcmp(*known, owner))
      return;
  ARRAY_PUSH(search->owners, owner);
}

// Takes the first of the effects that would do.
static bool find_among(RemedySearch *search, Effects effects, const Subject *self) {
  EACH(effect, effects)
    if (may_write(search->writer->request->view, effect, search->factor, self) &&
        would_help(search, effect)) {
      ARRAY_PUSH(search->found, effect);
      return true;
    }
  return false;
}

static bool find_in_dialogue(RemedySearch *search, const Dialogue *dialogue) {
  const Subject *self = &dialogue->trigger.is.subject;
  EACH(instruction, dialogue->code) {
    if (instruction->opcode == OPCODE_EFFECTS && find_among(search, instruction->effects, self))
      return true;
    if (instruction_has_choices(instruction))
      EACH(choice, instruction->choices)
        if (find_among(search, choice->effects, self))
          return true;
  }
  return find_among(search, dialogue->before, self) || find_among(search, dialogue->after, self);
}

// An action of others that changes only their own field counts too, as its `by` may be the mistake.
static void find_actions(RemedySearch *search) {
  const PlanRequest *request = search->writer->request;
  Planner *planner = search->writer->planner;
  const World *world = planner->domain->world;
  EACH(action, world->actions) {
    Subject by = action->is.subject;
    if (is_own(request, action) ||
        !find_among(search, action->effects, search->factor->entity == request->actor ? NULL : &by))
      continue;
    add_owner(search,
              arena_format(&planner->results, "%s (`by: %s`)", action->is.name,
                           by.entity == WHOLE_KIND ? by.kind->name : world->entities.items[by.entity].name));
  }
}

static void find_remedies(RemedySearch *search) {
  const World *world = search->writer->planner->domain->world;
  const Factor *factor = search->factor;
  Arena *arena = &search->writer->planner->results;
  EACH(rule, world->rules)
    if (find_among(search, rule->effects, &rule->trigger.is.subject))
      add_owner(search, arena_format(arena, "the rule %s", rule->trigger.is.name));
  find_actions(search);
  EACH(dialogue, world->dialogues)
    if (find_in_dialogue(search, dialogue))
      add_owner(search, arena_format(arena, "the dialogue %s", dialogue->trigger.is.name));
  const Kind *kind = view_kind(search->writer->request->view, factor->entity);
  EACH(drift, world->traits[(kind ? kind : factor->field->owner)->index].drifts)
    if (drift->field == factor->field &&
        (drift->to->op != EXPR_CONSTANT || (drift->to->value != factor->value &&
                                            search->wanted & (drift->to->value > factor->value ? UP : DOWN))))
      add_owner(search, arena_format(arena, "the drift of %s", factor->field->name));
}

bool remedies_add_others(const NeedWriter *writer, const UnmetNeed *link, Factors *factors) {
  Buffer *out = &writer->planner->text;
  RemedySearch search = {.writer = writer};
  EACH(factor, *factors) {
    if (factor->type != FACTOR_CELL)
      continue;
    search.factor = factor;
    search.wanted = wanted_of(link, factor);
    search.found.count = 0;
    find_remedies(&search);
    ARENA_KEEP(&writer->planner->results, factor->remedies, search.found);
  }
  uint32_t count = search.owners.count;
  for (uint32_t i = 0; i < LESSER(count, MOST_NAMED); i++)
    buffer_format(out, "%s%s", !i ? ", though " : i + 1 == count ? " or " : ", ", search.owners.items[i]);
  buffer_add(out, count > MOST_NAMED ? " or another" : "");
  ARRAY_FREE(search.found);
  ARRAY_FREE(search.owners);
  return count;
}
