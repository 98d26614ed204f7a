#include "server/session/commands/steps.h"

#include "server/sim/space.h"

enum { MOST_TRIES = 20000 };

typedef struct Trial {
  Finder *finder;
  const Turn *turn;
  const Values *named;
  uint32_t limit;
  uint32_t tries;
  Step step;
} Trial;

bool player_may(const Turn *turn, const Action *action) {
  return action->playable &&
         subject_includes(turn->sim, action->is.subject, state_record(turn->sim->state, turn->player));
}

void named_values_free(Values *named) {
  for (uint32_t i = 0; i < MAX_PARAMETERS; i++)
    ARRAY_FREE(named[i]);
}

static void weigh(Trial *trial) {
  Finder *finder = trial->finder;
  const Action *action = trial->step.action;
  Scope scope = step_scope(trial->turn->sim, trial->turn->player, &trial->step);
  const Condition *unmet = first_unmet(&scope, action->needs);
  uint32_t met = unmet ? (uint32_t)(unmet - action->needs.items) : 0;
  if (!unmet && (!finder->possible.count || finder->possible.items[0].action == action)) {
    ARRAY_PUSH(finder->possible, trial->step);
  } else if (unmet && (!finder->closest.action || met > finder->needs_met)) {
    finder->closest = trial->step;
    finder->needs_met = met;
  }
}

static void list_entities(const Trial *trial, const Parameter *parameter, Values *out) {
  const Turn *turn = trial->turn;
  if (parameter->nearest) {
    Scope scope = step_scope(turn->sim, turn->player, &trial->step);
    NearestQuery query = {.loop = parameter->nearest->loop, .within = INT32_MAX, .to_be_used = true};
    Entity nearest = space_nearest(&scope, query);
    if (nearest)
      ARRAY_PUSH(*out, nearest);
    return;
  }
  things_known(turn, parameter->type.kind, KNOWN_BY_NAME, trial->limit, out);
  // A verb may imply something that the player has never heard of: the bell that a rope rings.
  if (state_count(turn->sim->state, parameter->type.kind) <= trial->limit)
    EACH_MEMBER(record, turn->sim->state, parameter->type.kind)
      if (!acquaintance_of(turn, record->id))
        ARRAY_PUSH(*out, record->id);
}

static void list_candidates(const Trial *trial, const Parameter *parameter, Values *out) {
  if (parameter->type.base == TYPE_ENTITY)
    list_entities(trial, parameter, out);
  EACH(word, parameter->type.words)
    ARRAY_PUSH(*out, *word);
  for (int64_t number = parameter->least;
       parameter->type.base == TYPE_INT && number <= parameter->most && out->count < trial->limit; number++)
    ARRAY_PUSH(*out, (Value)number);
}

static void try_from(Trial *trial, uint32_t index) {
  Parameters parameters = trial->step.action->is.parameters;
  if (++trial->tries > MOST_TRIES)
    return;
  if (index == parameters.count) {
    weigh(trial);
    return;
  }
  Values filled = {0};
  const Values *values = trial->named[index].count ? &trial->named[index] : &filled;
  if (!values->count)
    list_candidates(trial, &parameters.items[index], &filled);
  EACH(value, *values) {
    trial->step.arguments[index] = *value;
    try_from(trial, index + 1);
  }
  ARRAY_FREE(filled);
}

void finder_try(Finder *finder, const Turn *turn, const Action *action, const Values *named, uint32_t limit) {
  try_from(&(Trial){finder, turn, named, limit, .step.action = action}, 0);
}

void answers_narrow(const Turn *turn, ValueType type, Values *values) {
  char *lines = arena_string(turn->arena, turn->answers ? turn->answers : "");
  for (char *line; (line = strsep(&lines, "\n"));) {
    Words words = words_split(turn->arena, line);
    uint32_t kept = 0;
    EACH(value, *values)
      if (words.count && value_is_named(turn, type, *value, words))
        values->items[kept++] = *value;
    values->count = kept ? kept : values->count;
  }
}

static bool is_listed(const Turn *turn, ValueType type, const Values *values, Value value) {
  EACH(other, *values)
    if (*other == value || (type == TYPE_ENTITY && things_are_alike(turn, *other, value)))
      return true;
  return false;
}

// The values of one parameter that the player could choose between.
static void list_options(const Turn *turn, const Steps *steps, uint32_t index, ValueType type, Values *out) {
  EACH(step, *steps) {
    Value value = step->arguments[index];
    if ((type != TYPE_ENTITY || acquaintance_of(turn, value)) && !is_listed(turn, type, out, value))
      ARRAY_PUSH(*out, value);
  }
  if (!out->count)
    ARRAY_PUSH(*out, steps->items[0].arguments[index]);
}

static Result choose(Turn *turn, Steps *steps) {
  Parameters parameters = steps->items[0].action->is.parameters;
  Result result = RESULT_NOT_MINE;
  Values options = {0};
  for (uint32_t index = 0; index < parameters.count && result == RESULT_NOT_MINE; index++) {
    ValueType type = parameters.items[index].type.base;
    options.count = 0;
    list_options(turn, steps, index, type, &options);
    answers_narrow(turn, type, &options);
    if (options.count > 1)
      result = things_ask_which(turn, type, &options);
    uint32_t kept = 0;
    EACH(step, *steps)
      if (step->arguments[index] == options.items[0])
        steps->items[kept++] = *step;
    steps->count = kept;
  }
  ARRAY_FREE(options);
  return result == RESULT_NOT_MINE ? turn_take_step(turn, steps->items) : result;
}

Result finder_conclude(Finder *finder, Turn *turn) {
  Result result = RESULT_NOT_MINE;
  if (finder->possible.count)
    result = choose(turn, &finder->possible);
  else if (finder->closest.action)
    result = turn_take_step(turn, &finder->closest);
  ARRAY_FREE(finder->possible);
  return result;
}
