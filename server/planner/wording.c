#include "server/planner/wording.h"

#include "proto/model/show.h"

static Buffer *text_of(const NeedWriter *writer) {
  return &writer->planner->text;
}

static const Traits *traits_of(const NeedWriter *writer, Entity entity) {
  const Kind *kind = view_kind(writer->request->view, entity);
  return kind ? &writer->planner->domain->world->traits[kind->index] : NULL;
}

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
  plan_show_argument(text_of(writer), writer->request->view->state, type,
                     symbols_decode(writer->symbols, type, value));
}

static void add_need(const NeedWriter *writer, const Need *need) {
  if (need->source) {
    buffer_append(text_of(writer), need->source->source, need->source->source_length);
    return;
  }
  const char *gap = need->about ? strchr(need->meaning, '$') : NULL;
  if (gap) {
    buffer_append(text_of(writer), need->meaning, (size_t)(gap - need->meaning));
    add_value(writer, TYPE_ENTITY, need->about);
  }
  buffer_add(text_of(writer), gap ? gap + 1 : need->meaning);
}

const char *need_text(Planner *planner, const PlanRequest *request, const Need *need) {
  NeedWriter writer = {planner, request, &planner->query.symbols};
  add_need(&writer, need);
  return planner_take_text(planner);
}

static void add_step(const NeedWriter *writer, const UnmetNeed *link) {
  Parameters parameters = link->action->is.parameters;
  if (!(link->bound & ((2U << parameters.count) - 2)))
    parameters.count = 0;
  buffer_add(text_of(writer), link->action->is.name);
  for (uint32_t i = 0; i < parameters.count; i++) {
    buffer_add(text_of(writer), i ? ", " : "(");
    if (link->bound >> (i + 1) & 1)
      add_value(writer, parameters.items[i].type.base, link->binding.values[i + 1]);
    else
      buffer_format(text_of(writer), "any %s", parameters.items[i].name);
  }
  buffer_add(text_of(writer), parameters.count ? ")" : "");
}

Scope scope_of_link(const NeedWriter *writer, const UnmetNeed *link) {
  Scope scope = {.view = writer->request->view, .planning = true};
  for (uint32_t i = 0; i < MAX_VARIABLES; i++)
    scope.variables[i] = symbols_decode(
        writer->symbols, link->binding.symbols >> i & 1 ? TYPE_ENTITY : TYPE_INT, link->binding.values[i]);
  return scope;
}

static void add_filled_need(const NeedWriter *writer, const Scope *scope, const Need *need) {
  if (need->source)
    quote_expr(text_of(writer), scope, need->source);
  else
    add_need(writer, need);
}

bool is_of_barrier(const Need *need) {
  return need->is_of_way && *need->meaning == '$';
}

static bool passes_all(void *context, Entity obstacle) {
  (void)context, (void)obstacle;
  return true;
}

// Adds what makes it solid, unless it always is. False if it is not solid in that view.
static bool add_solidity(const NeedWriter *writer, const View *view, Entity barrier, Factors *factors) {
  const Traits *traits = traits_of(writer, barrier);
  Scope scope = scope_in(view, barrier, NULL, 0);
  if (!traits || !traits->solid || !evaluate(&scope, traits->solid))
    return false;
  if (traits->solid->op != EXPR_CONSTANT)
    factors_add(factors, &scope, traits->solid);
  return true;
}

// For two that are both on the map. The scope may be that of a later step.
static void add_blocker(const NeedWriter *writer, const Scope *scope, WayQuery query, Factors *factors) {
  const View *view = writer->request->view;
  const char *actor = state_name(view->state, query.actor);
  const Expr *speed = traits_of(writer, query.actor)->speed;
  Entities obstacles = {0};
  if (speed && speed->op == EXPR_CONSTANT && speed->value <= 0)
    factors_say(factors, "the `speed` of %s %s 0", actor, factors_verb(factors));
  else if (!view->way(view, &query, &obstacles, NULL).exists)
    factors_say(factors, "%s %s %s off from %s",
                query.target > 0 ? state_name(view->state, query.target) : "that tile", factors_verb(factors),
                view->state->schema->terrain.walls ? "walled" : "cut", actor);
  EACH(obstacle, obstacles)
    if (add_solidity(writer, scope->view, *obstacle, factors)) {
      factors_say(factors, "%s %s in the way", state_name(view->state, *obstacle), factors_verb(factors));
      break;
    }
  ARRAY_FREE(obstacles);
}

// It may search the whole map. `about` is NONE for a step that goes to a position.
static void add_no_way(const NeedWriter *writer, Scope *scope, const Action *action, Entity about,
                       Factors *factors) {
  const View *view = writer->request->view;
  Entity actor = writer->request->actor;
  const Expr *destination = action->destination;
  Entity placeless = !view->tile(view, actor, NULL) ? actor : view->tile(view, about, NULL) ? NONE : about;
  WayQuery query = {
      actor, .target = about ? about : destination_of(destination->type.base, evaluate(scope, destination)),
      .reach = action_reach(action, scope), .may_pass = passes_all, .through_fixed = true};
  if (placeless)
    factors_say(factors, "%s %s no place on the map", state_name(view->state, placeless),
                factors_verb_to_have(factors));
  else if (query.target)
    add_blocker(writer, scope, query, factors);
}

// For a need that the author did not write. Some say all that there is to say by themselves. The action is
// NULL for the goal.
static void add_unwritten_factors(const NeedWriter *writer, Scope *scope, const Action *action,
                                  const Need *need, Factors *factors) {
  const View *view = writer->request->view;
  Entity about = symbols_decode(writer->symbols, TYPE_ENTITY, need->about);
  const Kind *kind = view_kind(view, about);
  if (about > 0 && !kind)
    factors_add_gone(factors, view, about);
  else if (is_of_barrier(need))
    add_solidity(writer, view, about, factors);
  else if (need->is_of_way && kind && view->believer && view->has_lost(view, about, NULL))
    factors_say(factors, "%s does not know where %s is", state_name(view->state, view->believer),
                state_name(view->state, about));
  else if (need->is_of_way && factors->is_thorough && about >= 0 && action && action->destination)
    add_no_way(writer, scope, action, about, factors);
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
  NeedWriter writer = {planner, request, &planner->query.symbols};
  Forecast forecast;
  forecast_begin(&forecast, request->view);
  for (uint32_t i = 0; i < index; i++)
    plan_foresee(&forecast, request->actor, &steps.items[i]);
  const Step *step = index < steps.count ? &steps.items[index] : NULL;
  Scope scope = scope_in(&forecast.view, request->actor, step ? step->arguments : request->arguments,
                         (step ? step->action->is : request->goal->is).parameters.count);
  scope.planning = true;
  if (step) {
    buffer_format(&planner->text, "step %u, ", index + 1);
    plan_show_step(&planner->text, request->view->state, step);
  }
  buffer_add(&planner->text, step ? ", needs " : "after its last step the goal still needs ");
  add_filled_need(&writer, &scope, need);
  if (!need->source)
    add_unwritten_factors(&writer, &scope, step ? step->action : NULL, need, factors);
  else if (!evaluate(&scope, need->source))
    factors_add(factors, &scope, need->source);
  forecast_free(&forecast);
  return planner_take_text(planner);
}

const Parameter *lacking_parameter(const UnmetNeed *link) {
  if (link->need.source || link->need.meaning || !link->action || link->bound == UINT32_MAX)
    return NULL;
  uint32_t index = (uint32_t)__builtin_ctz(~link->bound) - 1;
  return index < link->action->is.parameters.count ? &link->action->is.parameters.items[index] : NULL;
}

const Expr *bound_need(const UnmetNeed *link) {
  return link->need.source && !(link->need.source->variables & ~link->bound) ? link->need.source : NULL;
}

static void add_need_of_link(const NeedWriter *writer, const UnmetNeed *link) {
  const Parameter *lacking = lacking_parameter(link);
  Scope scope = scope_of_link(writer, link);
  if (bound_need(link))
    add_filled_need(writer, &scope, &link->need);
  else if (link->need.source || link->need.meaning)
    add_need(writer, &link->need);
  else
    buffer_format(text_of(writer), "some %s", lacking ? parameter_noun(lacking) : "member");
}

const ChainLink *link_after(const NeedWriter *writer, const ChainLink *earlier, UnmetNeed unmet) {
  ChainLink link = {earlier, unmet, .step = writer->request->goal->is.name};
  if (unmet.action) {
    add_step(writer, &unmet);
    link.step = planner_take_text(writer->planner);
  }
  add_need_of_link(writer, &unmet);
  link.need = planner_take_text(writer->planner);
  if (earlier && !strcmp(earlier->step, link.step) && !strcmp(earlier->need, link.need))
    link.earlier = earlier->earlier;
  return arena_copy(&writer->planner->results, &link, sizeof link);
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
  EACH(action, traits_of(writer, actor)->actions) {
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

void add_root_factors(const NeedWriter *writer, const ChainLink *root, Factors *factors) {
  const UnmetNeed *link = &root->unmet;
  const Parameter *lacking = lacking_parameter(link);
  Scope scope = scope_of_link(writer, link);
  if (bound_need(link)) {
    if (!factors_add_no_place(factors, scope, link->need.source))
      factors_add(factors, &scope, link->need.source);
    drop_actors_place(factors, writer->request->actor);
  } else if (lacking && lacking->nearest && !(lacking->nearest->variables & ~link->bound)) {
    if (root->earlier && root->earlier->unmet.need.source)
      add_lacking_alternatives(writer, root->earlier->unmet.need.source, factors);
    factors_add_no_nearest(factors, scope, lacking->nearest->loop);
  } else if (lacking && lacking->type.base == TYPE_ENTITY && !view_count(scope.view, lacking->type.kind)) {
    factors_say(factors, "there is no %s", lacking->type.kind->name);
  } else if (link->need.meaning && has_no_destination(link, &scope)) {
    factors_add(factors, &scope, link->action->destination);
  } else {
    add_unwritten_factors(writer, &scope, link->action, &link->need, factors);
  }
}
