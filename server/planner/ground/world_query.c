#include "server/planner/ground/world_query.h"

#include "server/planner/ground/terms.h"

enum { FEW_SYMBOLS = 8 };

void query_begin(WorldQuery *query, const PlanRequest *request, Reads *reads) {
  query->request = request;
  query->reads = reads;
  query->symbols.count = query->answers.count = 0;
  query->view = request->view;
  if (query->by_entity.count)
    map_recycle(&query->by_entity);
  ARRAY_PUSH(query->symbols, (Symbol){0});
  query_symbol(query, request->actor);
  const Goal *goal = request->goal;
  if (goal->counts_on.count) {
    Scope scope = scope_in(request->view, request->actor, request->arguments, goal->is.parameters.count);
    scope.reads = reads;
    scope.planning = true;
    query->view = assume(&query->assumption, &scope, goal->counts_on);
  }
}

bool query_goal_holds(const WorldQuery *query, const PlanRequest *request, Reads *reads) {
  Scope scope = scope_in(query->view, request->actor, request->arguments, request->goal->is.parameters.count);
  scope.reads = reads;
  return conditions_hold(&scope, request->goal->want);
}

void query_free(WorldQuery *query) {
  ARRAY_FREE(query->symbols);
  ARRAY_FREE(query->answers);
  assumption_free(&query->assumption);
  ARRAY_FREE(query->vicinity);
  map_free(&query->by_entity);
}

Value query_symbol(WorldQuery *query, Entity entity) {
  uint32_t count = query->symbols.count;
  for (uint32_t symbol = 0; symbol < LESSER(count, FEW_SYMBOLS); symbol++)
    if (query->symbols.items[symbol].entity == entity)
      return (Value)symbol;
  uint64_t known = map_get(&query->by_entity, (uint64_t)entity);
  if (known)
    return (Value)known;
  const Kind *kind =
      entity > 0 ? view_kind(query->view, entity) : unborn_kind(query->domain->world->schema, entity);
  if (!kind)
    return NONE;
  if (count >= FEW_SYMBOLS)
    map_put(&query->by_entity, (uint64_t)entity, count);
  ARRAY_PUSH(query->symbols, (Symbol){entity, kind});
  return (Value)count;
}

Value query_encode(WorldQuery *query, ValueType type, Value value) {
  if (type == TYPE_ENTITY)
    return query_symbol(query, value);
  return type == TYPE_TEXT ? domain_text(query->domain, &query->request->view->state->texts, value) : value;
}

static Entity entity_of(const WorldQuery *query, Value symbol) {
  return symbols_decode(&query->symbols, TYPE_ENTITY, symbol);
}

static Value read_cell(const WorldQuery *query, const WorldQuestion *question) {
  const Field *field = question->field;
  Entity entity = entity_of(query, question->about);
  Value key = symbols_decode(&query->symbols, field->key.base, question->key);
  reads_add(query->reads, field_topic(field, entity));
  return view_cell(query->view, entity, field, key);
}

static Scope scope_for(const WorldQuery *query, const WorldQuestion *question) {
  Scope scope = {.view = query->view, .reads = query->reads, .planning = true};
  const Binding *binding = question->binding;
  for (uint32_t left = question->expr->variables | 1U << SELF; left; left &= left - 1) {
    int variable = __builtin_ctz(left);
    Value value = binding->values[variable];
    scope.variables[variable] = binding->symbols >> variable & 1 ? entity_of(query, value) : value;
  }
  return scope;
}

static Value read_expression(const WorldQuery *query, const WorldQuestion *question) {
  Scope scope = scope_for(query, question);
  const Expr *expr = question->expr;
  if (question->ask == ASK_NEAREST)
    return query->view->nearest(&scope,
                                (NearestQuery){.loop = expr->loop, .within = INT32_MAX, .to_be_used = true});
  return evaluate(&scope, expr);
}

static Value read_world(const WorldQuery *query, const WorldQuestion *question) {
  const PlanRequest *request = query->request;
  switch (question->ask) {
  case ASK_CELL:
    return read_cell(query, question);
  case ASK_NAMED:
    reads_add(query->reads, topic_of(CHANNEL_EXISTENCE, request->view->named[question->key]));
    return request->view->named[question->key];
  case ASK_ARGUMENT:
    return request->arguments[question->key];
  case ASK_VALUE:
  case ASK_NEAREST:
    return read_expression(query, question);
  case ASK_BLOCKED:
    return query->view->blocked(query->view, read_expression(query, question), query->reads);
  case ASK_TILE:
  case ASK_WAYPOINT:
    return query->view->tile(query->view, entity_of(query, question->about),
                             question->ask == ASK_TILE ? query->reads : NULL);
  case ASK_BARRIER:
    return query->view->barrier(query->view, request->actor,
                                question->about ? entity_of(query, question->about)
                                                : destination_of(TYPE_POSITION, question->key),
                                query->reads);
  default:
    return question->key;
  }
}

Value query_read(WorldQuery *query, const WorldQuestion *question) {
  Value value = read_world(query, question);
  return query_encode(query, question->type, value);
}

static void answer(WorldQuery *query, Value value) {
  ARRAY_PUSH(query->answers, value);
}

// Returns whether the items are to follow.
static bool answer_count(WorldQuery *query, const WorldQuestion *question, uint32_t count) {
  bool few = count <= (uint32_t)question->key;
  answer(query, few ? (Value)count : TOO_MANY);
  return few;
}

static void list_near(WorldQuery *query, const WorldQuestion *question) {
  NearestQuery next = {.loop = question->expr->loop, .within = INT32_MAX, .to_be_used = true};
  uint32_t count = query->answers.count;
  answer(query, 0);
  while (query->answers.items[count] < question->key) {
    Scope scope = scope_for(query, question);
    next.after = query->view->nearest(&scope, next);
    if (!next.after)
      return;
    answer(query, query_symbol(query, next.after));
    query->answers.items[count]++;
  }
}

static void list_nearby(WorldQuery *query, const Kind *kind) {
  uint32_t count = query->answers.count;
  answer(query, 0);
  EACH(entity, query->vicinity)
    if (kind_is(view_kind(query->view, *entity), kind)) {
      answer(query, query_symbol(query, *entity));
      query->answers.items[count]++;
    }
}

// Counts no further than the question's limit.
static uint32_t count_present(const WorldQuery *query, const WorldQuestion *question) {
  reads_add(query->reads, topic_of(FIELD_AWAY, NONE));
  uint32_t count = 0;
  for (uint32_t cursor = 0;
       count <= (uint32_t)question->key && query->view->member(query->view, question->kind, &cursor, true);)
    count++;
  return count;
}

static void list_members(WorldQuery *query, const WorldQuestion *question) {
  const View *view = query->view;
  reads_add(query->reads, topic_of(CHANNEL_MEMBERS, question->kind->index));
  uint32_t count = question->skips_absent ? count_present(query, question) : view_count(view, question->kind);
  bool are_few = answer_count(query, question, count);
  for (uint32_t cursor = 0; are_few && count > 0; count--)
    answer(query, query_symbol(query, view->member(view, question->kind, &cursor, question->skips_absent)));
}

static void list_keys(WorldQuery *query, const WorldQuestion *question) {
  Entity holder = entity_of(query, question->about);
  reads_add(query->reads, field_topic(question->field, holder));
  const Pairs *pairs = view_cells(query->view, holder, question->field);
  if (answer_count(query, question, pairs->count))
    EACH(pair, *pairs)
      answer(query, query_encode(query, question->type, pair->key));
}

static void list_holders(WorldQuery *query, const WorldQuestion *question) {
  const View *view = query->view;
  Entity held = entity_of(query, question->about);
  reads_add(query->reads, topic_of(CHANNEL_REFERRERS, held));
  ReferrerList lists[2] = {view->referrers(view, held, question->field, false)};
  if (!question->skips_absent)
    lists[1] = view->referrers(view, held, question->field, true);
  if (!answer_count(query, question, lists[0].count + lists[1].count))
    return;
  for (size_t i = 0; i < LENGTH_OF(lists); i++)
    EACH(holder, lists[i])
      answer(query, query_symbol(query, holder->entity));
}

static Value recall(WorldQuery *query, Value least, Value most) {
  uint32_t index = query->answers.count;
  Value value = index < query->recorded.count ? query->recorded.items[index] : 0;
  if (index >= query->recorded.count || value < least || value > most) {
    query->damaged = true;
    value = 0;
  }
  answer(query, value);
  return value;
}

static void recall_answer(WorldQuery *query, const WorldQuestion *question) {
  Value left = (Value)query->recorded.count - (Value)query->answers.count;
  Value count = question->ask >= ASK_MEMBERS ? recall(query, TOO_MANY, left) : 1;
  bool is_symbol = question->type == TYPE_ENTITY;
  Value most = is_symbol ? (Value)query->symbols.count - 1 : question->type == TYPE_BOOL ? 1 : INT32_MAX;
  for (Value i = 0; i < count; i++)
    recall(query, is_symbol || question->type == TYPE_BOOL ? 0 : INT32_MIN, most);
}

uint32_t query_ask(WorldQuery *query, const WorldQuestion *question) {
  uint32_t start = query->answers.count;
  if (!query->request)
    recall_answer(query, question);
  else if (question->ask == ASK_NEARBY)
    list_nearby(query, question->kind);
  else if (question->ask == ASK_NEAR)
    list_near(query, question);
  else if (question->ask == ASK_MEMBERS)
    list_members(query, question);
  else if (question->ask == ASK_KEYS)
    list_keys(query, question);
  else if (question->ask == ASK_HOLDERS)
    list_holders(query, question);
  else
    answer(query, query_read(query, question));
  return start;
}
