#include "server/planner/wording.h"

#include "proto/model/show.h"

typedef struct NeedWriter {
  Buffer *out;
  const PlanRequest *request;
  const Symbols *symbols;
  const World *world;
} NeedWriter;

const char *planner_take_text(Planner *planner) {
  const char *text = arena_string(&planner->results, buffer_string(&planner->text));
  buffer_truncate(&planner->text, 0);
  return text;
}

void plan_show_argument(Buffer *out, const State *state, ValueType type, Value value) {
  if (type != TYPE_ENTITY || value >= 0) {
    show_value(out, state, type, value);
    return;
  }
  const Kind *kind = unborn_kind(state->schema, value);
  buffer_format(out, "new %s %d", kind->name, unborn_entity(kind, 0) - value + 1);
}

static void add_value(const NeedWriter *writer, ValueType type, Value value) {
  plan_show_argument(writer->out, writer->request->view->state, type,
                     symbols_decode(writer->symbols, type, value));
}

static void add_need(const NeedWriter *writer, const Need *need) {
  if (need->source) {
    buffer_append(writer->out, need->source->source, need->source->source_length);
    return;
  }
  const char *gap = need->about ? strchr(need->meaning, '$') : NULL;
  if (gap) {
    buffer_append(writer->out, need->meaning, (size_t)(gap - need->meaning));
    add_value(writer, TYPE_ENTITY, need->about);
  }
  buffer_add(writer->out, gap ? gap + 1 : need->meaning);
}

static NeedWriter writer_for(Planner *planner, const PlanRequest *request, const Symbols *symbols) {
  return (NeedWriter){&planner->text, request, symbols, planner->domain->world};
}

const char *need_text(Planner *planner, const PlanRequest *request, const Need *need) {
  NeedWriter writer = writer_for(planner, request, &planner->query.symbols);
  add_need(&writer, need);
  return planner_take_text(planner);
}

static void add_step(const NeedWriter *writer, const UnmetNeed *link) {
  Parameters parameters = link->action->is.parameters;
  if (!(link->bound & ((2U << parameters.count) - 2)))
    parameters.count = 0;
  buffer_add(writer->out, link->action->is.name);
  for (uint32_t i = 0; i < parameters.count; i++) {
    buffer_add(writer->out, i ? ", " : "(");
    if (link->bound >> (i + 1) & 1)
      add_value(writer, parameters.items[i].type.base, link->binding.values[i + 1]);
    else
      buffer_format(writer->out, "any %s", parameters.items[i].name);
  }
  buffer_add(writer->out, parameters.count ? ")" : "");
}

static Scope scope_of_link(const NeedWriter *writer, const UnmetNeed *link) {
  Scope scope = {.view = writer->request->view, .planning = true};
  for (uint32_t i = 0; i < MAX_VARIABLES; i++)
    scope.variables[i] = symbols_decode(
        writer->symbols, link->binding.symbols >> i & 1 ? TYPE_ENTITY : TYPE_INT, link->binding.values[i]);
  return scope;
}

static void add_filled_need(const NeedWriter *writer, const Scope *scope, const Need *need) {
  if (need->source)
    quote_expr(writer->out, scope, need->source);
  else
    add_need(writer, need);
}

static bool is_of_barrier(const Need *need) {
  return need->is_of_way && *need->meaning == '$';
}

// For a need that the author did not write. Some say all that there is to say by themselves.
static void add_unwritten_factors(const NeedWriter *writer, const Need *need, Factors *factors) {
  const View *view = writer->request->view;
  Entity about = symbols_decode(writer->symbols, TYPE_ENTITY, need->about);
  const Kind *kind = view_kind(view, about);
  const Expr *solid = kind ? writer->world->traits[kind->index].solid : NULL;
  Scope scope = scope_in(view, about, NULL, 0);
  if (about > 0 && !kind)
    factors_add_gone(factors, view, about);
  else if (need->is_of_way && !is_of_barrier(need) && kind && view->believer &&
           view->has_lost(view, about, NULL))
    factors_say(factors, "%s does not know where %s is", state_name(view->state, view->believer),
                state_name(view->state, about));
  else if (is_of_barrier(need) && solid && solid->op != EXPR_CONSTANT && evaluate(&scope, solid))
    factors_add(factors, &scope, solid);
}

void plan_foresee(Forecast *forecast, Entity actor, const Step *step) {
  Scope scope = scope_in(&forecast->view, actor, step->arguments, step->action->is.parameters.count);
  scope.planning = true;
  forecast_apply(forecast, &scope, step->action->expects);
  forecast_apply(forecast, &scope, step->action->effects);
}

void plan_show_step(Buffer *out, const State *state, const Step *step) {
  Parameters parameters = step->action->is.parameters;
  buffer_add(out, step->action->is.name);
  for (uint32_t i = 0; i < parameters.count; i++) {
    buffer_add(out, i ? ", " : "(");
    plan_show_argument(out, state, parameters.items[i].type.base, step->arguments[i]);
  }
  buffer_add(out, parameters.count ? ")" : "");
}

const char *planner_word_flaw(Planner *planner, const PlanRequest *request, Steps steps, uint32_t index,
                              const Need *need, Factors *factors) {
  NeedWriter writer = writer_for(planner, request, &planner->query.symbols);
  Forecast forecast;
  forecast_begin(&forecast, request->view);
  for (uint32_t i = 0; i < index; i++)
    plan_foresee(&forecast, request->actor, &steps.items[i]);
  const Step *step = index < steps.count ? &steps.items[index] : NULL;
  Scope scope = scope_in(&forecast.view, request->actor, step ? step->arguments : request->arguments,
                         (step ? step->action->is : request->goal->is).parameters.count);
  scope.planning = true;
  if (step) {
    buffer_format(writer.out, "step %u, ", index + 1);
    plan_show_step(writer.out, request->view->state, step);
  }
  buffer_add(writer.out, step ? ", needs " : "after its last step the goal still needs ");
  add_filled_need(&writer, &scope, need);
  if (!need->source)
    add_unwritten_factors(&writer, need, factors);
  else if (!evaluate(&scope, need->source))
    factors_add(factors, &scope, need->source);
  forecast_free(&forecast);
  return planner_take_text(planner);
}

// The parameter for which the link has no value, if that is what it lacks.
static const Parameter *lacking_parameter(const UnmetNeed *link) {
  if (link->need.source || link->need.meaning || !link->action || link->bound == UINT32_MAX)
    return NULL;
  uint32_t index = (uint32_t)__builtin_ctz(~link->bound) - 1;
  return index < link->action->is.parameters.count ? &link->action->is.parameters.items[index] : NULL;
}

static bool has_bound_need(const UnmetNeed *link) {
  return link->need.source && !(link->need.source->variables & ~link->bound);
}

static void add_link(const NeedWriter *writer, const UnmetNeed *link) {
  if (link->action)
    add_step(writer, link);
  else
    buffer_add(writer->out, writer->request->goal->is.name);
  buffer_add(writer->out, " needs ");
  const Parameter *lacking = lacking_parameter(link);
  Scope scope = scope_of_link(writer, link);
  if (has_bound_need(link))
    add_filled_need(writer, &scope, &link->need);
  else if (link->need.source || link->need.meaning)
    add_need(writer, &link->need);
  else
    buffer_format(writer->out, "some %s", lacking ? parameter_noun(lacking) : "member");
}

static bool may_change(const Action *action, const Expr *need) {
  EACH(effect, action->effects)
    if (effect_field(effect) && expr_reads_field(need, effect_field(effect)))
      return true;
  return false;
}

// The other actions that could meet the need may lack a `nearest` too, and any of them would do.
static void add_lacking_alternatives(const NeedWriter *writer, const Expr *need, Factors *factors) {
  const View *view = writer->request->view;
  Entity actor = writer->request->actor;
  Scope scope = scope_in(view, actor, NULL, 0);
  EACH(action, writer->world->traits[view_kind(view, actor)->index].actions) {
    Subject subject = (*action)->is.subject;
    if ((subject.entity != WHOLE_KIND && view->named[subject.entity] != actor) || !may_change(*action, need))
      continue;
    EACH(parameter, (*action)->is.parameters) {
      const Expr *nearest = parameter->nearest;
      if (nearest && nearest->variables == 1U << SELF &&
          !view->nearest(&scope, (NearestQuery){nearest->loop, .within = INT32_MAX, .to_be_used = true}))
        factors_add_no_nearest(factors, scope, nearest->loop);
    }
  }
}

// Where the actor is, is no cause if something else is: it could go elsewhere.
static void drop_actors_place(Factors *factors, Entity actor) {
  for (uint32_t i = 0; factors->count > 1 && i < factors->count; i++) {
    const Factor *factor = &factors->items[i];
    if (factor->type == FACTOR_CELL && factor->entity == actor && factor->field->index == FIELD_AT)
      ARRAY_REMOVE(*factors, i);
  }
}

static bool has_no_destination(const UnmetNeed *link, Scope *scope) {
  const Expr *destination = link->action ? link->action->destination : NULL;
  return destination && !(destination->variables & ~link->bound) && !evaluate(scope, destination);
}

static void add_root_factors(const NeedWriter *writer, const UnmetNeeds *chain, Factors *factors) {
  const UnmetNeed *link = &ARRAY_LAST(*chain);
  const Parameter *lacking = lacking_parameter(link);
  Scope scope = scope_of_link(writer, link);
  if (has_bound_need(link)) {
    if (!factors_add_no_place(factors, scope, link->need.source))
      factors_add(factors, &scope, link->need.source);
    drop_actors_place(factors, writer->request->actor);
  } else if (lacking && lacking->nearest && !(lacking->nearest->variables & ~link->bound)) {
    if (chain->count > 1 && link[-1].need.source)
      add_lacking_alternatives(writer, link[-1].need.source, factors);
    factors_add_no_nearest(factors, scope, lacking->nearest->loop);
  } else if (lacking && lacking->type.base == TYPE_ENTITY && !view_count(scope.view, lacking->type.kind)) {
    factors_say(factors, "there is no %s", lacking->type.kind->name);
  } else if (link->need.meaning && has_no_destination(link, &scope)) {
    factors_add(factors, &scope, link->action->destination);
  } else {
    add_unwritten_factors(writer, &link->need, factors);
  }
}

// Words the last link twice: for the chain, with its factors, and for the reason, after them.
static const char *word_root(Planner *planner, const NeedWriter *writer, bool is_circular,
                             PlanResult *result) {
  Factors *factors = &planner->factors;
  factors_free(factors);
  factors->is_thorough = writer->request->is_for_author;
  add_root_factors(writer, &planner->chain, factors);
  factors_show(writer->out, factors, NULL, NULL);
  const char *shown = planner_take_text(planner);
  add_link(writer, &ARRAY_LAST(planner->chain));
  const char *link = planner_take_text(planner);
  const char *verdict = is_circular ? ", which only steps that wait on it could meet"
                        : lacking_parameter(&ARRAY_LAST(planner->chain)) && *shown
                            ? ""
                            : ", which nothing can meet";
  Arena *arena = &planner->results;
  result->factors = factors;
  result->impasse = arena_format(arena, "%s%s", link, verdict);
  result->reason = *shown ? arena_format(arena, "%s, and %s", shown, result->impasse) : result->impasse;
  return *shown ? arena_format(arena, "%s (%s)%s", link, shown, verdict) : result->impasse;
}

void planner_word_chain(Planner *planner, const PlanRequest *request, const Symbols *symbols,
                        bool is_circular, PlanResult *result) {
  uint32_t count = planner->chain.count;
  NeedWriter writer = writer_for(planner, request, symbols);
  arena_reset(&planner->results);
  const char **lines = ARENA_ARRAY(&planner->results, const char *, count);
  for (uint32_t i = 0; i + 1 < count; i++) {
    add_link(&writer, &planner->chain.items[i]);
    lines[i] = planner_take_text(planner);
  }
  lines[count - 1] = word_root(planner, &writer, is_circular, result);
  result->chain = (Chain){lines, count};
  EACH(link, planner->chain)
    result->is_barred |= link->need.is_of_way;
}
