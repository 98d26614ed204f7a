#include "server/planner/ground/survey.h"

#include "server/planner/ground/terms.h"

enum { FEW_SYMBOLS = 8 };

void survey_begin(Survey *survey, const PlanRequest *request, Reads *reads) {
  survey->request = request;
  survey->reads = reads;
  survey->symbols.count = survey->answers.count = 0;
  survey->view = request->view;
  if (survey->by_entity.count)
    map_recycle(&survey->by_entity);
  ARRAY_PUSH(survey->symbols, (Symbol){0});
  survey_symbol(survey, request->actor);
  const Goal *goal = request->goal;
  if (goal->counts_on.count) {
    Scope scope = scope_in(request->view, request->actor, request->arguments, goal->is.parameters.count);
    scope.reads = reads;
    scope.planning = true;
    survey->view = assume(&survey->assumption, &scope, goal->counts_on);
  }
}

void survey_free(Survey *survey) {
  ARRAY_FREE(survey->symbols);
  ARRAY_FREE(survey->answers);
  assumption_free(&survey->assumption);
  ARRAY_FREE(survey->vicinity);
  map_free(&survey->by_entity);
}

Value survey_symbol(Survey *survey, Entity entity) {
  uint32_t count = survey->symbols.count;
  for (uint32_t symbol = 0; symbol < LESSER(count, FEW_SYMBOLS); symbol++)
    if (survey->symbols.items[symbol].entity == entity)
      return (Value)symbol;
  uint64_t known = map_get(&survey->by_entity, (uint64_t)entity);
  if (known)
    return (Value)known;
  const Kind *kind =
      entity > 0 ? view_kind(survey->view, entity) : unborn_kind(survey->domain->world->schema, entity);
  if (!kind)
    return NONE;
  if (count >= FEW_SYMBOLS)
    map_put(&survey->by_entity, (uint64_t)entity, count);
  ARRAY_PUSH(survey->symbols, (Symbol){entity, kind});
  return (Value)count;
}

Value survey_encode(Survey *survey, ValueType type, Value value) {
  if (type == TYPE_ENTITY)
    return survey_symbol(survey, value);
  return type == TYPE_TEXT ? domain_text(survey->domain, &survey->request->view->state->texts, value) : value;
}

static Entity entity_of(const Survey *survey, Value symbol) {
  return symbols_decode(&survey->symbols, TYPE_ENTITY, symbol);
}

static Value read_cell(const Survey *survey, const Question *question) {
  const Field *field = question->field;
  Entity entity = entity_of(survey, question->about);
  Value key = symbols_decode(&survey->symbols, field->key.base, question->key);
  reads_add(survey->reads, field_topic(field, entity));
  return view_cell(survey->view, entity, field, key);
}

static Scope scope_for(const Survey *survey, const Question *question) {
  Scope scope = {.view = survey->view, .reads = survey->reads, .planning = true};
  const Binding *binding = question->binding;
  for (uint32_t left = question->expr->variables | 1U << SELF; left; left &= left - 1) {
    int variable = __builtin_ctz(left);
    Value value = binding->values[variable];
    scope.variables[variable] = binding->symbols >> variable & 1 ? entity_of(survey, value) : value;
  }
  return scope;
}

static Value read_expression(const Survey *survey, const Question *question) {
  Scope scope = scope_for(survey, question);
  const Expr *expr = question->expr;
  if (question->ask == ASK_NEAREST)
    return survey->view->nearest(&scope,
                                 (NearestQuery){.loop = expr->loop, .within = INT32_MAX, .to_be_used = true});
  return evaluate(&scope, expr);
}

static Value read_world(const Survey *survey, const Question *question) {
  const PlanRequest *request = survey->request;
  switch (question->ask) {
  case ASK_CELL:
    return read_cell(survey, question);
  case ASK_NAMED:
    reads_add(survey->reads, topic_of(CHANNEL_EXISTENCE, request->view->named[question->key]));
    return request->view->named[question->key];
  case ASK_ARGUMENT:
    return request->arguments[question->key];
  case ASK_VALUE:
  case ASK_NEAREST:
    return read_expression(survey, question);
  case ASK_TILE:
  case ASK_WAYPOINT:
    return survey->view->tile(survey->view, entity_of(survey, question->about),
                              question->ask == ASK_TILE ? survey->reads : NULL);
  case ASK_BARRIER:
    return survey->view->barrier(survey->view, request->actor, entity_of(survey, question->about),
                                 survey->reads);
  default:
    return question->key;
  }
}

Value survey_read(Survey *survey, const Question *question) {
  Value value = read_world(survey, question);
  return survey_encode(survey, question->type, value);
}

static void answer(Survey *survey, Value value) {
  ARRAY_PUSH(survey->answers, value);
}

// Returns whether the items are to follow.
static bool answer_count(Survey *survey, const Question *question, uint32_t count) {
  bool few = count <= (uint32_t)question->key;
  answer(survey, few ? (Value)count : TOO_MANY);
  return few;
}

static void list_near(Survey *survey, const Question *question) {
  NearestQuery query = {.loop = question->expr->loop, .within = INT32_MAX, .to_be_used = true};
  uint32_t count = survey->answers.count;
  answer(survey, 0);
  while (survey->answers.items[count] < question->key) {
    Scope scope = scope_for(survey, question);
    query.after = survey->view->nearest(&scope, query);
    if (!query.after)
      return;
    answer(survey, survey_symbol(survey, query.after));
    survey->answers.items[count]++;
  }
}

static void list_nearby(Survey *survey, const Kind *kind) {
  uint32_t count = survey->answers.count;
  answer(survey, 0);
  EACH(entity, survey->vicinity)
    if (kind_is(view_kind(survey->view, *entity), kind)) {
      answer(survey, survey_symbol(survey, *entity));
      survey->answers.items[count]++;
    }
}

// Counts no further than the question's limit.
static uint32_t count_present(const Survey *survey, const Question *question) {
  reads_add(survey->reads, topic_of(FIELD_AWAY, NONE));
  uint32_t count = 0;
  for (uint32_t cursor = 0;
       count <= (uint32_t)question->key && survey->view->member(survey->view, question->kind, &cursor, true);)
    count++;
  return count;
}

static void list_members(Survey *survey, const Question *question) {
  const View *view = survey->view;
  reads_add(survey->reads, topic_of(CHANNEL_MEMBERS, question->kind->index));
  uint32_t count =
      question->skips_absent ? count_present(survey, question) : view_count(view, question->kind);
  bool are_few = answer_count(survey, question, count);
  for (uint32_t cursor = 0; are_few && count > 0; count--)
    answer(survey,
           survey_symbol(survey, view->member(view, question->kind, &cursor, question->skips_absent)));
}

static void list_keys(Survey *survey, const Question *question) {
  Entity holder = entity_of(survey, question->about);
  reads_add(survey->reads, field_topic(question->field, holder));
  const Pairs *pairs = view_cells(survey->view, holder, question->field);
  if (answer_count(survey, question, pairs->count))
    EACH(pair, *pairs)
      answer(survey, survey_encode(survey, question->type, pair->key));
}

static void list_holders(Survey *survey, const Question *question) {
  const View *view = survey->view;
  Entity held = entity_of(survey, question->about);
  reads_add(survey->reads, topic_of(CHANNEL_REFERRERS, held));
  ReferrerList lists[2] = {view->referrers(view, held, question->field, false)};
  if (!question->skips_absent)
    lists[1] = view->referrers(view, held, question->field, true);
  if (!answer_count(survey, question, lists[0].count + lists[1].count))
    return;
  for (size_t i = 0; i < LENGTH_OF(lists); i++)
    EACH(holder, lists[i])
      answer(survey, survey_symbol(survey, holder->entity));
}

static Value recall(Survey *survey, Value least, Value most) {
  uint32_t index = survey->answers.count;
  Value value = index < survey->recorded.count ? survey->recorded.items[index] : 0;
  if (index >= survey->recorded.count || value < least || value > most) {
    survey->damaged = true;
    value = 0;
  }
  answer(survey, value);
  return value;
}

static void recall_answer(Survey *survey, const Question *question) {
  Value left = (Value)survey->recorded.count - (Value)survey->answers.count;
  Value count = question->ask >= ASK_MEMBERS ? recall(survey, TOO_MANY, left) : 1;
  bool is_symbol = question->type == TYPE_ENTITY;
  Value most = is_symbol ? (Value)survey->symbols.count - 1 : question->type == TYPE_BOOL ? 1 : INT32_MAX;
  for (Value i = 0; i < count; i++)
    recall(survey, is_symbol || question->type == TYPE_BOOL ? 0 : INT32_MIN, most);
}

uint32_t survey_ask(Survey *survey, const Question *question) {
  uint32_t start = survey->answers.count;
  if (!survey->request)
    recall_answer(survey, question);
  else if (question->ask == ASK_NEARBY)
    list_nearby(survey, question->kind);
  else if (question->ask == ASK_NEAR)
    list_near(survey, question);
  else if (question->ask == ASK_MEMBERS)
    list_members(survey, question);
  else if (question->ask == ASK_KEYS)
    list_keys(survey, question);
  else if (question->ask == ASK_HOLDERS)
    list_holders(survey, question);
  else
    answer(survey, survey_read(survey, question));
  return start;
}
