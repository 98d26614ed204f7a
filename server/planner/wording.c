#include "server/planner/wording.h"

#include "proto/model/show.h"
#include "server/lang/prose.h"

typedef struct NeedWriter {
  Buffer *out;
  const PlanRequest *request;
  const Symbols *symbols;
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

const char *need_text(Planner *planner, const PlanRequest *request, const Need *need) {
  add_need(&(NeedWriter){&planner->text, request, &planner->query.symbols}, need);
  return planner_take_text(planner);
}

static void add_step(const NeedWriter *writer, const UnmetNeed *link) {
  Parameters parameters = link->action->is.parameters;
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

// Whether it lacks a `nearest` of which there is one, but another has it.
static bool is_all_claimed(const NeedWriter *writer, const UnmetNeed *link) {
  if (link->need.source || link->need.meaning || !link->action)
    return false;
  uint32_t index = (uint32_t)__builtin_ctz(~link->bound) - 1;
  if (index >= link->action->is.parameters.count)
    return false;
  const Expr *nearest = link->action->is.parameters.items[index].nearest;
  if (!nearest || nearest->variables & ~link->bound)
    return false;
  Scope scope = scope_of_link(writer, link);
  Entity found = evaluate(&scope, nearest);
  return found && scope.view->claimed(scope.view, found, writer->request->actor, NULL);
}

static void add_lacking_parameter(const NeedWriter *writer, const UnmetNeed *link) {
  uint32_t index = (uint32_t)__builtin_ctz(~link->bound) - 1;
  Parameters parameters = link->action->is.parameters;
  if (index < parameters.count && parameters.items[index].nearest)
    add_need(writer, &(Need){.source = parameters.items[index].nearest});
  else
    buffer_format(writer->out, "some %s", index < parameters.count ? parameters.items[index].name : "member");
}

// With the values that it reads now.
static void add_present_need(const NeedWriter *writer, const UnmetNeed *link) {
  Scope scope = scope_of_link(writer, link);
  expr_explain(writer->out, &scope, link->need.source);
}

static void add_link(const NeedWriter *writer, const UnmetNeed *link, bool is_last) {
  if (link->action)
    add_step(writer, link);
  else
    buffer_add(writer->out, writer->request->goal->is.name);
  buffer_add(writer->out, " needs ");
  if (link->need.source && is_last && !(link->need.source->variables & ~link->bound))
    add_present_need(writer, link);
  else if (link->need.source || link->need.meaning)
    add_need(writer, &link->need);
  else
    add_lacking_parameter(writer, link);
}

void planner_word_chain(Planner *planner, const PlanRequest *request, const Symbols *symbols,
                        bool is_circular, PlanResult *result) {
  uint32_t count = planner->chain.count;
  arena_reset(&planner->results);
  const char **lines = ARENA_ARRAY(&planner->results, const char *, count);
  for (uint32_t i = 0; i < count; i++) {
    NeedWriter writer = {&planner->text, request, symbols};
    add_link(&writer, &planner->chain.items[i], i + 1 == count);
    if (i + 1 == count && is_all_claimed(&writer, &planner->chain.items[i]))
      buffer_add(&planner->text, ", and none is free");
    else if (i + 1 == count)
      buffer_add(&planner->text,
                 is_circular ? ", which only steps that wait on it could meet" : ", which nothing can meet");
    lines[i] = planner_take_text(planner);
    result->is_barred |= planner->chain.items[i].need.is_of_way;
  }
  result->chain = (Chain){lines, count};
  result->reason =
      count == 1 ? lines[0]
                 : arena_format(&planner->results, "%s, and for that %s", lines[count - 2], lines[count - 1]);
}
