#include "server/planner/ground/world_query.h"

#include "server/lang/tiles.h"
#include "server/planner/ground/terms.h"

// One who has read more cells than this watches the rest by their fields; sooner those that only the host
// changes.
enum { FEW_SYMBOLS = 8, MANY_READS = 4096, MANY_QUIET_READS = 64, RECENT_READS = 8 };

void query_begin(WorldQuery *query, const PlanRequest *request, Reads *reads) {
  query_resume(query, request, reads);
  query->symbols.count = query->answers.count = query->steps.count = 0;
  query->way_work = query->passed_over = 0;
  if (query->by_entity.count)
    map_recycle(&query->by_entity);
  ARRAY_PUSH(query->symbols, (Symbol){0});
  query_symbol(query, request->actor);
}

void query_resume(WorldQuery *query, const PlanRequest *request, Reads *reads) {
  query->request = request;
  query->reads = reads;
  query->view = request->view;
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
  ARRAY_FREE(query->relevant);
  ARRAY_FREE(query->routes);
  ARRAY_FREE(query->changed);
  ARRAY_FREE(query->changed_by);
  ARRAY_FREE(query->barriers);
  map_free(&query->by_entity);
}

Value query_add_symbol(WorldQuery *query, Entity entity, const Kind *kind) {
  uint32_t symbol = query->symbols.count;
  if (symbol >= FEW_SYMBOLS)
    map_put(&query->by_entity, (uint64_t)entity, symbol);
  ARRAY_PUSH(query->symbols, (Symbol){entity, kind});
  return (Value)symbol;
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
  return kind ? query_add_symbol(query, entity, kind) : NONE;
}

Value query_encode(WorldQuery *query, ValueType type, Value value) {
  if (type == TYPE_ENTITY)
    return query_symbol(query, value);
  return type == TYPE_TEXT ? domain_text(query->domain, &query->request->view->state->texts, value) : value;
}

static Entity entity_of(const WorldQuery *query, Value symbol) {
  return symbols_decode(&query->symbols, TYPE_ENTITY, symbol);
}

static bool has_many_reads(const WorldQuery *query, const Field *field) {
  return query->reads->count > (query->domain->is_mutable[field->index] ? MANY_READS : MANY_QUIET_READS);
}

// It is enough to watch a field once, and a search reads the same few by turns.
static void watch_whole_field(Reads *reads, const Field *field) {
  for (uint32_t i = 1; i <= RECENT_READS; i++)
    if (reads->items[reads->count - i] == field_topic(field, NONE))
      return;
  reads_add(reads, field_topic(field, NONE));
}

void query_watch(const WorldQuery *query, Entity entity, const Field *field, Value key) {
  if (!query->reads)
    return;
  bool is_many = has_many_reads(query, field);
  if (is_many && !field_is_of_minds(field) && !view_believes(query->view, field))
    watch_whole_field(query->reads, field);
  else
    view_watch(query->view, (CellRead){entity, field, key, is_many}, query->reads);
}

static Value read_cell(const WorldQuery *query, const WorldQuestion *question) {
  const Field *field = question->field;
  Entity entity = entity_of(query, question->about);
  Value key = symbols_decode(&query->symbols, field->key.base, question->key);
  query_watch(query, entity, field, key);
  return view_cell(query->view, entity, field, key);
}

static Scope scope_for(const WorldQuery *query, const WorldQuestion *question) {
  Scope scope = {.view = query->view, .reads = query->reads, .planning = true};
  const Binding *binding = question->binding;
  for (uint32_t left = question_variables(question); left; left &= left - 1) {
    int variable = __builtin_ctz(left);
    Value value = binding->values[variable];
    scope.variables[variable] = binding->symbols >> variable & 1 ? entity_of(query, value) : value;
  }
  return scope;
}

// As many as would be nearer if the kind were spread evenly over the map. Unlike a count, that is the same
// with and without an index.
static uint64_t estimate_passed_over(const View *view, Entity actor, const Kind *kind, Entity found,
                                     Value bound) {
  Value from = kind ? view->tile(view, actor, NULL) : NONE;
  if (!from)
    return 0;
  Value to = view->tile(view, found, NULL);
  uint64_t tiles = tile_count(&view->state->schema->terrain);
  uint64_t searched = 3 * (uint64_t)(to ? squared_distance(from, to) : (int64_t)bound * bound);
  return view_count(view, kind) * LESSER(searched, tiles) / tiles;
}

static Value read_expression(WorldQuery *query, const WorldQuestion *question) {
  Scope scope = scope_for(query, question);
  const Expr *expr = question->expr;
  if (question->ask != ASK_NEAREST)
    return evaluate(&scope, expr);
  Value bound = INT32_MAX;
  Entity found = query->view->nearest(
      &scope, (NearestQuery){.loop = expr->loop, .within = INT32_MAX, .to_be_used = true, .bound = &bound});
  query->passed_over +=
      estimate_passed_over(query->view, query->request->actor, expr->loop->kind, found, bound);
  return found;
}

static bool is_set_aside(const WorldQuery *query, const WorldQuestion *question) {
  if (!question->action)
    return query->request->set_aside.count;
  Scope scope = scope_for(query, question);
  Step step = {.action = question->action};
  memcpy(step.arguments, scope.variables + 1, sizeof step.arguments);
  EACH(other, query->request->set_aside)
    if (steps_equal(other, &step))
      return true;
  return false;
}

typedef struct WayAsker {
  const WorldQuery *query;
  const WorldQuestion *question;
} WayAsker;

static bool is_listed(const WorldQuery *query, const BarrierList *list, Entity obstacle) {
  while (list && entity_of(query, list->barrier) != obstacle)
    list = list->next;
  return list;
}

static bool may_pass(void *context, Entity obstacle) {
  const WayAsker *asker = context;
  const WorldQuery *query = asker->query;
  const BarrierList *only = asker->question->only;
  if (is_listed(query, asker->question->banned, obstacle) || (only && !is_listed(query, only, obstacle)))
    return false;
  Leeway leeway = (Leeway)asker->question->key;
  if (leeway == THROUGH_ANYTHING)
    return true;
  const KindFacts *facts = &query->domain->kinds[view_kind(query->view, obstacle)->index];
  return !view_builtin(query->view, obstacle, FIELD_IS_PLAYER) &&
         (facts->is_door || (facts->is_movable && leeway == THROUGH_MOVABLES));
}

static Way find_way(WorldQuery *query, const WorldQuestion *question) {
  const Action *action = question->action;
  Scope scope = scope_for(query, question);
  WayAsker asker = {query, question};
  WayQuery way = {
      .actor = query->request->actor, .from = question->origin, .context = &asker, .measures = question->key};
  way.target = question->about ? entity_of(query, question->about)
                               : destination_of(TYPE_POSITION, evaluate(&scope, action->destination));
  way.reach = action_reach(action, &scope);
  if (question->ask == ASK_BARRIERS) {
    way.may_pass = may_pass;
    way.lists_open_doors = question->lists_open_doors;
    way.through_fixed = question->key != THROUGH_DOORS;
  }
  query->barriers.count = 0;
  Way found = query->view->way(query->view, &way, &query->barriers, query->reads);
  query->way_work += found.work;
  return found;
}

static Value read_world(WorldQuery *query, const WorldQuestion *question) {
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
  case ASK_SCREENED:
    return query->view->screened(
        query->view, entity_of(query, question->about),
        query->view->tile(query->view, entity_of(query, question->key), query->reads), query->reads);
  case ASK_SET_ASIDE:
    return is_set_aside(query, question);
  case ASK_WAY: {
    Way way = find_way(query, question);
    return way.exists ? 1 + (question->key ? way.length : 0) : 0;
  }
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

// Begins a list whose length is not known yet, and tells where that is kept.
static uint32_t begin_list(WorldQuery *query) {
  answer(query, 0);
  return query->answers.count - 1;
}

static void add_to_list(WorldQuery *query, uint32_t list, Entity entity) {
  answer(query, query_symbol(query, entity));
  query->answers.items[list]++;
}

static void list_near(WorldQuery *query, const WorldQuestion *question) {
  Entities found = {0};
  NearestQuery next = {.loop = question->expr->loop,
                       .within = INT32_MAX,
                       .to_be_used = true,
                       .nearer = &found,
                       .most_nearer = (uint32_t)question->key - 1};
  while (found.count < (uint32_t)question->key) {
    Scope scope = scope_for(query, question);
    next.after = query->view->nearest(&scope, next);
    if (!next.after)
      break;
    ARRAY_PUSH(found, next.after);
  }
  uint32_t list = begin_list(query);
  EACH(entity, found)
    add_to_list(query, list, *entity);
  ARRAY_FREE(found);
}

static void list_relevant(WorldQuery *query, const Kind *kind) {
  query_rehearse(query);
  uint32_t list = begin_list(query);
  EACH(entity, query->relevant) {
    const Kind *own = view_kind(query->view, *entity);
    if (own && kind_is(own, kind))
      add_to_list(query, list, *entity);
  }
}

static void list_routes(WorldQuery *query) {
  uint32_t list = begin_list(query);
  EACH(entity, query->routes)
    add_to_list(query, list, *entity);
}

static void list_changed(WorldQuery *query, Value step) {
  query_rehearse(query);
  uint32_t list = begin_list(query);
  for (uint32_t i = 0; i < query->changed.count && query->changed_by.items[i] + 1 < step; i++)
    add_to_list(query, list, query->changed.items[i]);
}

static void list_later(WorldQuery *query, const WorldQuestion *question) {
  const View *view = query->view;
  reads_add(query->reads, topic_of(CHANNEL_MEMBERS, question->kind->index));
  uint32_t cursor = entities_rank(&view->state->populations[question->kind->index].ids,
                                  entity_of(query, question->about) + 1);
  uint32_t list = begin_list(query);
  for (Entity member; query->answers.items[list] < question->key &&
                      (member = view->member(view, question->kind, &cursor, false));)
    add_to_list(query, list, member);
}

static void list_around(WorldQuery *query, const WorldQuestion *question) {
  const View *view = query->view;
  Nearby nearby = {view->tile(view, query->request->actor, NULL), question->key, .taken = NEARBY_BATCH};
  uint32_t list = begin_list(query);
  for (Entity member; nearby.centre && (member = view->next_nearby(view, &nearby, question->kind));)
    add_to_list(query, list, member);
}

static void list_deciding(WorldQuery *query, const WorldQuestion *question) {
  const Expr *expr = question->expr;
  Scope scope = scope_for(query, question);
  uint32_t list = begin_list(query);
  bool is_all = expr->op == EXPR_ALL;
  for (Walk walk = walk_begin_for(&scope, expr->loop, expr->op == EXPR_ANY ? expr->a : NULL);
       query->answers.items[list] < question->key && walk_next(&walk);)
    if (!evaluate(&scope, expr->a) == is_all) {
      answer(query, query_encode(query, question->type, scope.variables[expr->loop->variable]));
      query->answers.items[list]++;
    }
}

static void list_barriers(WorldQuery *query, const WorldQuestion *question) {
  Way way = find_way(query, question);
  answer(query, way.exists ? (Value)query->barriers.count : TOO_MANY);
  EACH(barrier, query->barriers)
    answer(query, query_symbol(query, *barrier));
  answer(query, way.length);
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
  query_watch(query, holder, question->field, 0);
  if (answer_count(query, question, view_cell_count(query->view, holder, question->field)))
    EACH_CELL(cell, query->view, holder, question->field)
      answer(query, query_encode(query, question->type, cell.key));
}

static void list_believed_holders(WorldQuery *query, const WorldQuestion *question, Entity held) {
  const View *view = query->view;
  Entities holders = {0};
  for (Entity holder = NONE; (holder = view->next_holder(view, held, question->field, holder, query->reads));)
    if (!question->skips_absent || !record_is_absent(state_record(view->state, holder)))
      ARRAY_PUSH(holders, holder);
  if (answer_count(query, question, holders.count))
    EACH(holder, holders)
      answer(query, query_symbol(query, *holder));
  ARRAY_FREE(holders);
}

static void list_holders(WorldQuery *query, const WorldQuestion *question) {
  const View *view = query->view;
  Entity held = entity_of(query, question->about);
  if (query->reads && has_many_reads(query, question->field))
    watch_whole_field(query->reads, question->field);
  else
    reads_add(query->reads, topic_of(CHANNEL_REFERRERS, held));
  if (view_believes(view, question->field)) {
    list_believed_holders(query, question, held);
    return;
  }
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
  if (question->ask == ASK_BARRIERS)
    recall(query, 0, INT32_MAX);
}

static void ask_world(WorldQuery *query, const WorldQuestion *question) {
  switch (question->ask) {
  case ASK_MEMBERS:
    list_members(query, question);
    break;
  case ASK_NEAR:
    list_near(query, question);
    break;
  case ASK_RELEVANT:
    list_relevant(query, question->kind);
    break;
  case ASK_ROUTES:
    list_routes(query);
    break;
  case ASK_CHANGED:
    list_changed(query, question->key);
    break;
  case ASK_LATER:
    list_later(query, question);
    break;
  case ASK_AROUND:
    list_around(query, question);
    break;
  case ASK_DECIDING:
    list_deciding(query, question);
    break;
  case ASK_BARRIERS:
    list_barriers(query, question);
    break;
  case ASK_KEYS:
    list_keys(query, question);
    break;
  case ASK_HOLDERS:
    list_holders(query, question);
    break;
  default:
    answer(query, query_read(query, question));
  }
}

uint32_t query_ask(WorldQuery *query, const WorldQuestion *question) {
  uint32_t start = query->answers.count;
  uint64_t work_before = query->way_work;
  (query->request ? ask_world : recall_answer)(query, question);
  if (question_is_of_way(question) && query->request)
    answer(query, value_saturate((int64_t)(query->way_work - work_before)));
  else if (question_is_of_way(question))
    recall(query, 0, INT32_MAX);
  query->way_work = work_before;
  return start;
}
