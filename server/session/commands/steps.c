#include "server/session/commands/steps.h"

#include "server/lang/prose.h"
#include "server/world/traversal.h"

// The steps that fail are only looked at for the wording of the refusal, so a sample will do.
enum { MOST_TRIES = 50000, MOST_STEPS = 1024, FAILURES_PER_PARAMETER = 16, MOST_FAILURES = 256 };

bool player_may(const Turn *turn, const Action *action) {
  return action->playable &&
         subject_includes(turn->sim, action->is.subject, state_record(turn->sim->state, turn->player));
}

static bool note_if_secret(const Expr *expr, void *reads_secret) {
  *(bool *)reads_secret |=
      expr->op == EXPR_FIELD && expr->field->seen_by != SEEN_BY_ALL && !expr_is_variable(expr->a, SELF);
  return true;
}

static bool may_be_implied(const Action *action, uint32_t index) {
  bool reads_secret = false;
  EACH(need, action->needs)
    if (need->expr->variables >> (index + 1) & 1)
      expr_each(need->expr, note_if_secret, &reads_secret);
  return !reads_secret && parameter_is_implied(action, index);
}

// The first entity that the player has not heard of, and with which the step could be taken; or NONE.
static Entity find_implied(const Turn *turn, const Step *step, uint32_t index) {
  const Action *action = step->action;
  Scope scope = step_scope(turn->sim, turn->player, step);
  Loop loop = {.variable = (uint8_t)(index + 1), .kind = action->is.parameters.items[index].type.kind};
  bool seeks_hidden = parameter_seeks_hidden(action, index);
  for (Walk walk = walk_begin(&scope, &loop); walk_next(&walk); turn->knowledge->work++) {
    Entity entity = scope.variables[loop.variable];
    if (!knowledge_of(turn->knowledge, entity) &&
        (seeks_hidden || !state_is_concealed(turn->sim->state, entity)) &&
        conditions_hold(&scope, action->needs))
      return entity;
  }
  return NONE;
}

// A verb may imply something that the player has never heard of: the bell that a rope rings. That is no
// choice of theirs, so the world fills it in. False if it cannot.
static bool fill_in_implied(const Turn *turn, Step *step) {
  uint32_t count = step->action->is.parameters.count;
  for (uint32_t index = 0; index < count; index++)
    if (step->arguments[index] == STRANGER &&
        step->action->is.parameters.items[index].type.base == TYPE_ENTITY &&
        !(step->arguments[index] = find_implied(turn, step, index)))
      return false;
  return true;
}

static void search_into(Finder *finder, const StepSearch *search, StepArray *steps) {
  if (!steps->count || steps->items[0].action == search->action)
    finder->gave_up |= !steps_search(search, steps);
}

// Tries again with a STRANGER for each parameter that the verbs imply.
static void try_implied(Finder *finder, StepSearch search) {
  static const Value stranger = STRANGER;
  ValueList named[MAX_PARAMETERS];
  for (uint32_t index = 0; index < search.action->is.parameters.count; index++) {
    if (search.named[index].count || !may_be_implied(search.action, index))
      continue;
    memcpy(named, search.named, sizeof named);
    named[index] = (ValueList){&stranger, 1};
    StepSearch with_stranger = search;
    with_stranger.named = named;
    with_stranger.least = DOUBTFUL;
    with_stranger.unseen = parameter_seeks_hidden(search.action, index) ? 1U << (index + 1) : 0;
    search_into(finder, &with_stranger, &finder->implied);
  }
}

static void find_closest(Finder *finder, StepSearch search) {
  search.least = IMPOSSIBLE;
  search.most_values = FAILURES_PER_PARAMETER;
  search.most_steps = MOST_FAILURES;
  StepArray steps = {0};
  steps_search(&search, &steps);
  Conditions needs = search.action->needs;
  EACH(step, steps) {
    Scope scope = step_scope(search.turn->sim, search.turn->player, step);
    uint32_t met = 0;
    while (met < needs.count &&
           knowledge_judge(search.turn->knowledge, scope, needs.items[met].expr) != IMPOSSIBLE)
      met++;
    if (met < needs.count && (!finder->closest.action || met > finder->needs_met)) {
      finder->closest = *step;
      finder->needs_met = met;
    }
  }
  ARRAY_FREE(steps);
}

void finder_try(Finder *finder, const Turn *turn, const Action *action, const ValueList *named) {
  StepSearch search = {turn, action, named, LIKELY, MOST_LISTED + 1, MOST_STEPS, .most_tries = MOST_TRIES};
  search_into(finder, &search, &finder->likely);
  if (!finder->likely.count)
    try_implied(finder, search);
  search.least = DOUBTFUL;
  if (!finder->likely.count)
    search_into(finder, &search, &finder->doubtful);
  if (!finder->likely.count && !finder->doubtful.count)
    find_closest(finder, search);
}

// The values of one parameter that the player could choose between.
static void list_options(const Turn *turn, const StepArray *steps, uint32_t index, ValueType type,
                         Values *out) {
  EACH(step, *steps) {
    Value value = step->arguments[index];
    if ((type != TYPE_ENTITY || knowledge_of(turn->knowledge, value)) &&
        thing_differs_from_all(turn, type, value, out))
      ARRAY_PUSH(*out, value);
  }
  if (!out->count)
    ARRAY_PUSH(*out, steps->items[0].arguments[index]);
}

// Leaves the one that is meant as the first, and gives RESULT_NOT_MINE; or asks which that is.
static Result choose(Turn *turn, StepArray *steps) {
  Parameters parameters = steps->items[0].action->is.parameters;
  Result result = RESULT_NOT_MINE;
  Values options = {0};
  for (uint32_t index = 0; index < parameters.count && result == RESULT_NOT_MINE; index++) {
    Type type = parameters.items[index].type;
    options.count = 0;
    list_options(turn, steps, index, type.base, &options);
    things_narrow(turn, type, &options);
    if (options.count > 1)
      result = things_ask_which(turn, type, &options);
    uint32_t kept = 0;
    EACH(step, *steps)
      if (step->arguments[index] == options.items[0])
        steps->items[kept++] = *step;
    steps->count = kept;
  }
  ARRAY_FREE(options);
  return result;
}

static Result take_chosen(Turn *turn, StepArray *steps) {
  Result result = choose(turn, steps);
  return result == RESULT_NOT_MINE ? turn_take_step(turn, steps->items) : result;
}

// The `else` of a need about what was sought says best that it is not there.
static Result refuse_search(Turn *turn, Step step, uint32_t index) {
  step.arguments[index] = NONE;
  Scope scope = step_scope(turn->sim, turn->player, &step);
  EACH(need, step.action->needs)
    if (need->otherwise && need->expr->variables >> (index + 1) & 1) {
      turn->refusal = prose_render(turn->arena, &scope, need->otherwise);
      return RESULT_REFUSED;
    }
  return turn_refuse(turn, "You find nothing.");
}

// The player's part is chosen before the world fills in the rest, so that no choice rests on a secret.
static Result take_implied(Turn *turn, StepArray *steps) {
  Result result = choose(turn, steps);
  if (result != RESULT_NOT_MINE)
    return result;
  Step step = steps->items[0];
  if (fill_in_implied(turn, &step))
    return turn_take_step(turn, &step);
  for (uint32_t index = 0; index < step.action->is.parameters.count; index++)
    if (!step.arguments[index] && parameter_seeks_hidden(step.action, index))
      return refuse_search(turn, step, index);
  return RESULT_NOT_MINE;
}

static Result conclude(Finder *finder, Turn *turn) {
  if (finder->gave_up)
    return turn_refuse(turn, "That could mean too many things. Name each of them.");
  if (finder->likely.count)
    return take_chosen(turn, &finder->likely);
  Result result = finder->implied.count ? take_implied(turn, &finder->implied) : RESULT_NOT_MINE;
  if (result != RESULT_NOT_MINE)
    return result;
  if (finder->doubtful.count)
    return take_chosen(turn, &finder->doubtful);
  return finder->closest.action ? turn_take_step(turn, &finder->closest) : RESULT_NOT_MINE;
}

static void finder_free(Finder *finder) {
  ARRAY_FREE(finder->likely);
  ARRAY_FREE(finder->implied);
  ARRAY_FREE(finder->doubtful);
}

Result finder_conclude(Finder *finder, Turn *turn) {
  Result result = conclude(finder, turn);
  finder_free(finder);
  return result;
}

Step refused_step(const Turn *turn, const Action *action, const ValueList *named) {
  Finder finder = {0};
  finder_try(&finder, turn, action, named);
  Step step = finder.gave_up || finder.implied.count ? (Step){0} : finder.closest;
  finder_free(&finder);
  return step;
}
