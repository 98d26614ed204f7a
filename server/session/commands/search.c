// A depth-first search that judges each need as soon as its parameters have values. A player may know
// thousands of rooms by name, so those are not tried one by one: the needs are first judged for a STRANGER,
// and if that fails, only the entities that it was compared with can do better.
#include "server/session/commands/search.h"

#include "server/space/space.h"

typedef struct Searcher {
  const StepSearch *search;
  Knowledge *knowledge;
  StepArray *found;
  uint32_t most_found;
  uint32_t tries;
  Step step;
} Searcher;

bool parameter_is_implied(const Action *action, uint32_t index) {
  EACH(verb, action->verbs)
    EACH(part, verb->parts)
      if (!part->word && part->parameter == index)
        return false;
  const Parameter *parameter = &action->is.parameters.items[index];
  return action->verbs.count && parameter->type.base == TYPE_ENTITY && !parameter->nearest;
}

bool parameter_seeks_hidden(const Action *action, uint32_t index) {
  EACH(need, action->needs)
    if (expr_requires(need->expr, index + 1, FIELD_HIDDEN))
      return true;
  return false;
}

// Judges the needs that can be judged once so many parameters are bound, and not before.
static bool needs_seem_met(const Searcher *searcher, uint32_t bound) {
  const StepSearch *search = searcher->search;
  if (search->least == IMPOSSIBLE)
    return true;
  Scope scope = step_scope(search->turn->sim, search->turn->player, &searcher->step);
  EACH(need, search->action->needs) {
    bool is_due =
        (need->expr->variables | 1U << SELF) >> bound == 1 && !(need->expr->variables & search->unseen);
    if (is_due && knowledge_judge(searcher->knowledge, scope, need->expr) < search->least)
      return false;
  }
  return true;
}

static void offer_if_it_may_be(const Searcher *searcher, Entity entity, const Kind *kind, Values *out) {
  if (knowledge_may_be(searcher->knowledge, state_record(searcher->knowledge->sim->state, entity), kind))
    ARRAY_PUSH(*out, entity);
}

static void list_known_by_name(Searcher *searcher, uint32_t index, Values *out) {
  Knowledge *knowledge = searcher->knowledge;
  Entities names = {0};
  searcher->step.arguments[index] = STRANGER;
  knowledge->near_misses.count = 0;
  if (needs_seem_met(searcher, index + 1))
    knowledge_list_names(knowledge, &names);
  else
    EACH(entity, knowledge->near_misses)
      if (knowledge_of(knowledge, *entity) == KNOWN_BY_NAME)
        ARRAY_PUSH(names, *entity);
  entities_order(&names, 0);
  knowledge->work += names.count;
  EACH(entity, names)
    offer_if_it_may_be(searcher, *entity, searcher->step.action->is.parameters.items[index].type.kind, out);
  ARRAY_FREE(names);
}

static void keep_nearest(const Searcher *searcher, const Loop *loop, Values *values) {
  const Turn *turn = searcher->search->turn;
  Scope scope = step_scope(turn->sim, turn->player, &searcher->step);
  uint32_t count = values->count;
  values->count = 0;
  for (uint32_t i = 0; i < count && !values->count; i++) {
    Entity entity = scope.variables[loop->variable] = values->items[i];
    if (entity != turn->player &&
        (!loop->filter || knowledge_judge(searcher->knowledge, scope, loop->filter) == LIKELY) &&
        space_can_use(&scope, entity))
      values->items[values->count++] = entity;
  }
}

// What the player has answered comes first, as a range may have more numbers than are ever tried.
static void list_numbers(const Searcher *searcher, const Parameter *parameter, Values *out) {
  const StepSearch *search = searcher->search;
  Value number;
  EACH(answer, search->turn->answers)
    if (words_are_number(*answer, &number) && number >= parameter->least && number <= parameter->most)
      ARRAY_PUSH(*out, number);
  for (int64_t next = parameter->least; next <= parameter->most && out->count <= search->most_tries; next++)
    ARRAY_PUSH(*out, (Value)next);
  searcher->knowledge->work += out->count / 16;
}

static void list_values(Searcher *searcher, uint32_t index, Values *out) {
  const Parameter *parameter = &searcher->step.action->is.parameters.items[index];
  EACH(value, searcher->search->named[index])
    ARRAY_PUSH(*out, *value);
  if (out->count)
    return;
  EACH(word, parameter->type.words)
    ARRAY_PUSH(*out, *word);
  if (parameter->type.base == TYPE_INT)
    list_numbers(searcher, parameter, out);
  if (parameter->type.base != TYPE_ENTITY)
    return;
  EACH(entity, *knowledge_seen(searcher->knowledge))
    offer_if_it_may_be(searcher, *entity, parameter->type.kind, out);
  if (parameter->nearest)
    keep_nearest(searcher, parameter->nearest->loop, out);
  else
    list_known_by_name(searcher, index, out);
}

static bool search_from(Searcher *searcher, uint32_t index);

static bool is_over(const Searcher *searcher) {
  return searcher->found->count >= searcher->most_found || searcher->tries > searcher->search->most_tries;
}

// Returns whether any led to a step. Of things that are alike, the first to do so stands for all.
static bool try_values(Searcher *searcher, uint32_t index, const Values *values) {
  const StepSearch *search = searcher->search;
  ValueType type = search->action->is.parameters.items[index].type.base;
  Values good = {0};
  for (uint32_t i = 0; i < values->count && good.count < search->most_values && !is_over(searcher); i++) {
    if (!thing_differs_from_all(search->turn, type, values->items[i], &good))
      continue;
    searcher->tries++;
    searcher->step.arguments[index] = values->items[i];
    if (needs_seem_met(searcher, index + 1) && search_from(searcher, index + 1))
      ARRAY_PUSH(good, values->items[i]);
  }
  bool found = good.count > 0;
  ARRAY_FREE(good);
  return found;
}

static bool try_answered(Searcher *searcher, uint32_t index, const Values *values) {
  const Turn *turn = searcher->search->turn;
  Values answered = {0};
  for (uint32_t i = 0; turn->answers.count && i < values->count; i++)
    ARRAY_PUSH(answered, values->items[i]);
  things_narrow(turn, searcher->step.action->is.parameters.items[index].type, &answered);
  bool found = answered.count < values->count && try_values(searcher, index, &answered);
  ARRAY_FREE(answered);
  return found;
}

// Whether there is something hidden to be found must not decide whether `search` is offered.
static bool try_stranger(Searcher *searcher, uint32_t index) {
  const Action *action = searcher->step.action;
  if (!searcher->search->is_for_offer || !parameter_is_implied(action, index))
    return false;
  searcher->step.arguments[index] = STRANGER;
  return (parameter_seeks_hidden(action, index) || needs_seem_met(searcher, index + 1)) &&
         search_from(searcher, index + 1);
}

static bool search_from(Searcher *searcher, uint32_t index) {
  if (index == searcher->step.action->is.parameters.count) {
    ARRAY_PUSH(*searcher->found, searcher->step);
    return true;
  }
  Values values = {0};
  list_values(searcher, index, &values);
  bool found = try_answered(searcher, index, &values) || try_values(searcher, index, &values) ||
               try_stranger(searcher, index);
  ARRAY_FREE(values);
  return found;
}

bool steps_search(const StepSearch *search, StepArray *out) {
  Searcher searcher = {search, search->turn->knowledge, out, out->count + search->most_steps,
                       .step.action = search->action};
  if (needs_seem_met(&searcher, 0))
    search_from(&searcher, 0);
  searcher.knowledge->work += searcher.tries;
  return searcher.tries <= search->most_tries;
}
