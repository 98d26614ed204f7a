#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "proto/base/spelling.h"
#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/cli/common.h"
#include "server/load/load.h"
#include "server/planner/planner.h"
#include "server/sim/aggregates.h"
#include "server/sim/bindings.h"
#include "server/space/space.h"
#include "server/systems/systems.h"

// A search that the user names gets a far larger budget, since no tick is waiting for it.
enum { NAMED_SEARCH_LIMIT = 250 * PLAN_WORK_LIMIT };

static const char *const search_names[] = {"auto", "optimal", "greedy", "shallow"};

typedef struct PlanCommand {
  const Invocation *invocation;
  const Sim *sim;
  PlanRequest request;
  Value arguments[MAX_PARAMETERS];
  int merit; // of those arguments; 0 until some are found
  Planner *planner;
  PlanResult result;
  double prepare_us;
  double search_us;
} PlanCommand;

// CPU time, so that other programs on the machine do not affect the figure.
static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  int64_t eighths = (now.tv_sec * 1000000000 + now.tv_nsec) / 125; // which print exactly
  return (double)eighths / 8;
}

static bool fail_unknown(Error *error, const char *what, const char *name, const Spelling *spelling) {
  if (spelling->nearest)
    return error_set(error, STATUS_BAD_INPUT, "there is no %s `%s`; did you mean `%s`?", what, name,
                     spelling->nearest);
  return error_set(error, STATUS_BAD_INPUT, "there is no %s `%s`", what, name);
}

static bool find_actor_and_goal(PlanCommand *command, Error *error) {
  PlanRequest *request = &command->request;
  const Sim *sim = command->sim;
  const char *actor = command->invocation->arguments.items[1];
  const char *goal = command->invocation->arguments.items[2];
  request->actor = state_find(sim->state, actor);
  if (!request->actor) {
    Spelling spelling = {.typed = actor};
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      spelling_offer(&spelling, record->name);
    return fail_unknown(error, "entity", actor, &spelling);
  }
  EACH(candidate, sim->world->goals)
    if (!strcmp(candidate->is.name, goal))
      request->goal = candidate;
  if (!request->goal) {
    Spelling spelling = {.typed = goal};
    EACH(candidate, sim->world->goals)
      spelling_offer(&spelling, candidate->is.name);
    return fail_unknown(error, "goal", goal, &spelling);
  }
  Subject subject = request->goal->is.subject;
  if (!subject_includes(sim, subject, state_record(sim->state, request->actor)))
    return error_set(error, STATUS_BAD_INPUT, "`%s` is a goal for %s, not for %s", goal,
                     subject.entity == WHOLE_KIND ? subject.kind->name
                                                  : sim->world->entities.items[subject.entity].name,
                     actor);
  return true;
}

static bool choose_search(PlanCommand *command, Error *error) {
  PlanRequest *request = &command->request;
  const char *name = option_text(command->invocation, "search", search_names[request->goal->search]);
  uint32_t mode = 0;
  while (mode < LENGTH_OF(search_names) && strcmp(search_names[mode], name) != 0)
    mode++;
  if (mode == LENGTH_OF(search_names))
    return error_set(error, STATUS_BAD_INPUT, "--search takes auto, optimal, greedy or shallow, not `%s`",
                     name);
  request->search = (SearchMode)mode;
  bool is_patient =
      option_given(command->invocation, "search") && (mode == SEARCH_OPTIMAL || mode == SEARCH_GREEDY);
  int64_t limit = is_patient ? NAMED_SEARCH_LIMIT : PLAN_WORK_LIMIT;
  bool valid = option_number(command->invocation, "budget", 1, INT64_MAX / 2, &limit, error);
  request->limit = (uint64_t)limit;
  return valid;
}

// The index of the parameter that a `--with NAME=VALUE` names, or the number of parameters if it names none.
static uint32_t parameter_named(Parameters parameters, const char *assignment) {
  size_t length = strcspn(assignment, "=");
  uint32_t index = 0;
  while (index < parameters.count && (!assignment[length] || strlen(parameters.items[index].name) != length ||
                                      strncmp(parameters.items[index].name, assignment, length) != 0))
    index++;
  return index;
}

static bool fits_options(const PlanCommand *command, const Scope *scope) {
  Parameters parameters = command->request.goal->is.parameters;
  Buffer shown = {0};
  bool fits = true;
  EACH(option, command->invocation->options) {
    if (strcmp(option->name, "with") != 0)
      continue;
    uint32_t index = parameter_named(parameters, option->value);
    buffer_truncate(&shown, 0);
    show_value(&shown, scope->view->state, parameters.items[index].type.base, scope->variables[index + 1]);
    fits = fits && !strcmp(buffer_string(&shown), strchr(option->value, '=') + 1);
  }
  buffer_free(&shown);
  return fits;
}

// Picks the goal's arguments: the first with which the goal would begin, or failing that, the first with
// which it is not yet met.
static bool weigh_arguments(Scope *scope, void *context) {
  enum { POSSIBLE = 1, UNMET, BEGINS };
  PlanCommand *command = context;
  const Goal *goal = command->request.goal;
  if (!fits_options(command, scope))
    return true;
  int merit = POSSIBLE;
  if (goal->form == GOAL_DO || !conditions_hold(scope, goal->want))
    merit = conditions_hold(scope, goal->when) && conditions_hold(scope, goal->during) ? BEGINS : UNMET;
  if (merit > command->merit) {
    command->merit = merit;
    memcpy(command->arguments, scope->variables + 1, sizeof command->arguments);
  }
  return merit < BEGINS;
}

static bool choose_arguments(PlanCommand *command, Error *error) {
  PlanRequest *request = &command->request;
  const Definition *goal = &request->goal->is;
  EACH(option, command->invocation->options)
    if (!strcmp(option->name, "with") &&
        parameter_named(goal->parameters, option->value) == goal->parameters.count)
      return error_set(error, STATUS_BAD_INPUT, "--with takes NAME=VALUE for a parameter of `%s`, not `%s`",
                       goal->name, option->value);
  Scope scope = scope_of(command->sim, request->actor, NULL, 0);
  bindings_each(&scope, goal->parameters, 0, weigh_arguments, command);
  request->arguments = command->arguments;
  if (command->merit)
    return true;
  if (option_given(command->invocation, "with"))
    return error_set(error, STATUS_BAD_INPUT, "--with gives `%s` a value that its parameter cannot have",
                     goal->name);
  return error_set(error, STATUS_NO, "in the world's first state, nothing fits the parameters of `%s`",
                   goal->name);
}

static json_t *arguments_json(const Sim *sim, const Definition *definition, const Value *arguments) {
  json_t *with = json_object();
  for (uint32_t i = 0; i < definition->parameters.count; i++) {
    const Parameter *parameter = &definition->parameters.items[i];
    Buffer unborn = {0};
    if (parameter->type.base == TYPE_ENTITY && arguments[i] < 0)
      plan_show_argument(&unborn, sim->state, TYPE_ENTITY, arguments[i]);
    json_object_set_new(with, parameter->name,
                        unborn.size ? json_string(unborn.data)
                                    : value_json(sim->state, parameter->type.base, arguments[i], 0));
    buffer_free(&unborn);
  }
  return with;
}

static void print_json(const PlanCommand *command, Steps line, const Purpose *purposes, Chain chain) {
  const PlanRequest *request = &command->request;
  const PlanResult *result = &command->result;
  json_t *steps = json_array();
  for (uint32_t i = 0; i < line.count; i++) {
    const Definition *action = &line.items[i].action->is;
    json_t *step =
        json_pack("{s:s, s:o, s:s}", "action", action->name, "with",
                  arguments_json(command->sim, action, line.items[i].arguments), "serves", purposes[i].need);
    if (purposes[i].needed_by < line.count)
      json_object_set_new(step, "needed_by", json_integer(purposes[i].needed_by));
    json_array_append_new(steps, step);
  }
  json_t *obstacle = chain.count ? json_array() : NULL;
  EACH(link, chain)
    json_array_append_new(obstacle, json_string(*link));
  bool found = result->status == PLAN_FOUND;
  json_print_line(json_pack("{s:b, s:o, s:b, s:o, s:I, s:f, s:f, s:I, s:s, s:o, s:s*, s:o*}", "found", found,
                            "cost", found ? json_integer(result->cost) : json_null(), "optimal",
                            result->optimal, "steps", steps, "expanded", (json_int_t)result->expanded,
                            "search_us", command->search_us, "prepare_us", command->prepare_us, "work",
                            (json_int_t)result->work, "search", search_names[request->search], "with",
                            arguments_json(command->sim, &request->goal->is, request->arguments), "reason",
                            result->reason, "chain", obstacle));
}

static void print_line(Buffer *line) {
  Buffer printable = {0};
  unicode_printable(&printable, buffer_string(line));
  puts(buffer_string(&printable));
  buffer_free(&printable);
  buffer_truncate(line, 0);
}

static void print_steps(const PlanCommand *command, Steps steps, const Purpose *purposes, Buffer *line) {
  size_t column = 0;
  for (int printing = 0; printing <= 1; printing++)
    for (uint32_t i = 0; i < steps.count; i++) {
      buffer_format(line, "%3u. ", i + 1);
      plan_show_step(line, command->sim->state, &steps.items[i]);
      column = GREATER(column, line->size);
      buffer_format(line, "%*s  for ", (int)(column - line->size), "");
      if (purposes[i].needed_by < steps.count)
        buffer_format(line, "step %u: %s", purposes[i].needed_by + 1, purposes[i].need);
      else
        buffer_format(line, "the goal: %s", purposes[i].need);
      if (printing)
        print_line(line);
      buffer_truncate(line, 0);
    }
}

static void print_text(const PlanCommand *command, Steps steps, const Purpose *purposes, Chain chain) {
  const PlanRequest *request = &command->request;
  const PlanResult *result = &command->result;
  Buffer line = {0};
  buffer_format(&line, "%s, ", command->invocation->arguments.items[1]);
  bindings_show(&line, command->sim, &request->goal->is, request->arguments);
  if (result->status != PLAN_FOUND)
    buffer_format(&line, ": no plan%s%s", chain.count ? "" : ": ", chain.count ? "" : result->reason);
  else if (!steps.count)
    buffer_add(&line, ": nothing to do");
  else if (request->search == SEARCH_SHALLOW)
    buffer_format(&line, ": the first step of this line, which costs %" PRId64, result->cost);
  else
    buffer_format(&line, ": cost %" PRId64 "%s", result->cost, result->optimal ? ", the cheapest" : "");
  print_line(&line);
  print_steps(command, steps, purposes, &line);
  EACH(link, chain) {
    buffer_format(&line, "  %s", *link);
    print_line(&line);
  }
  buffer_free(&line);
}

static bool report(PlanCommand *command, Error *error) {
  PlanResult *result = &command->result;
  Arena kept = {0};
  Steps steps = {.count = result->steps.count + result->foreseen};
  steps.items = arena_copy(&kept, result->steps.items, steps.count * sizeof(Step));
  const Purpose *purposes = steps.count ? plan_purposes(command->planner, &command->request, steps) : NULL;
  (command->invocation->json ? print_json : print_text)(command, steps, purposes, result->chain);
  arena_free(&kept);
  if (result->status != PLAN_FOUND)
    return error_set(error, STATUS_NO, "%s", "");
  if (result->work > PLAN_WORK_LIMIT)
    fprintf(stderr, "note: this took %" PRIu64 " units of work; a session gives up after %d\n", result->work,
            PLAN_WORK_LIMIT);
  return true;
}

static bool find_plan(PlanCommand *command, Error *error) {
  double start = microseconds();
  Domain *domain = domain_new(command->sim->world);
  command->planner = planner_new(domain);
  command->request.is_for_author = true;
  plan_prepare(command->planner, &command->request);
  double prepared = microseconds();
  command->result = plan_begin(command->planner, &command->request, UINT64_MAX, NULL);
  command->search_us = microseconds() - prepared;
  command->prepare_us = prepared - start;
  bool found = report(command, error);
  planner_free(command->planner);
  domain_free(domain);
  return found;
}

static bool run(const Invocation *invocation, Error *error) {
  int64_t seed = 1;
  uint32_t threads;
  if (!option_number(invocation, "seed", 0, INT64_MAX, &seed, error) ||
      !option_threads(invocation, &threads, error))
    return false;
  World *world = world_open(invocation->arguments.items[0], error);
  if (!world)
    return false;
  Sim *sim = sim_new(world, (uint64_t)seed, 1);
  sim_populate(sim);
  aggregates_refresh(sim);
  space_advance(sim); // which finds out what is solid
  PlanCommand command = {.invocation = invocation, .sim = sim, .request.view = &sim->truth};
  bool found = find_actor_and_goal(&command, error);
  command.request.view = sim_view(sim, command.request.actor);
  found = found && choose_search(&command, error) && choose_arguments(&command, error) &&
          find_plan(&command, error);
  sim_free(sim);
  world_free(world);
  return found;
}

const Program plan_program = {
    .name = "troupe plan",
    .arguments = "WORLD ACTOR GOAL",
    .summary = "Print an actor's plan for a goal from the world's first state, and what each step is for",
    .example = "troupe plan worlds/tower ada read_up",
    .options = (const Option[]){{"search", "MODE", "auto, optimal, greedy or shallow (default: the goal's)"},
                                {"with", "NAME=VALUE",
                                 "a parameter of the goal (default: the first with which it would begin)"},
                                {"budget", "N", "the units of work after which to give up"},
                                {"seed", "N", "for what the world scatters (default: 1)"},
                                {"threads", "N", "accepted as elsewhere; one search runs on one thread"},
                                {0}},
    .run = run,
};
