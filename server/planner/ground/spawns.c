// Entities that steps make. The first few of a kind that other steps can work on are in the task from the
// start, as entities that do not exist yet. The rest only add to tallies.
#include "server/planner/ground/internal.h"

// Whether an action of the actor's takes one of the kind as a parameter, or changes all of them.
static bool is_worked_on(Grounder *grounder, const Kind *kind) {
  EACH(user, grounder->domain->users_of_spawns)
    if (kind_is(kind, user->kind) && is_for_actor(grounder, user->action))
      return true;
  return false;
}

static Value unborn_symbol(Grounder *grounder, const Kind *kind, int32_t number) {
  return ask(grounder, (WorldQuestion){ASK_NOTHING, TYPE_ENTITY, .key = unborn_entity(kind, number)});
}

static bool has_unborn(const Grounder *grounder, const Kind *kind) {
  EACH(symbol, grounder->unborn)
    if (grounder->query->symbols.items[*symbol].kind == kind)
      return true;
  return false;
}

void find_unborn(Grounder *grounder) {
  grounder->unborn.count = 0;
  EACH(spawner, grounder->domain->spawners) {
    const Kind *kind = spawner->effect->spawn->kind;
    if (!spawner->is_single || !can_do(grounder, spawner->action) || has_unborn(grounder, kind) ||
        !is_worked_on(grounder, kind))
      continue;
    for (int32_t number = 0; number < (int32_t)grounder->horizon->unborn; number++) {
      Value symbol = unborn_symbol(grounder, kind, number);
      if (is_unborn(grounder, symbol))
        ARRAY_PUSH(grounder->unborn, symbol);
    }
  }
}

void push_unborn(Grounder *grounder, const Kind *kind) {
  EACH(symbol, grounder->unborn)
    if (symbol_is(grounder, *symbol, kind))
      ARRAY_PUSH(grounder->scratch, *symbol);
}

bool may_be_unborn(const Grounder *grounder, const Kind *kind) {
  EACH(symbol, grounder->unborn)
    if (symbol_is(grounder, *symbol, kind))
      return true;
  return false;
}

bool spawn_changes(const Grounder *grounder, const Spawn *spawn, const TaskVariable *variable) {
  if (variable->aspect == ASPECT_TALLY)
    return kind_is(spawn->kind, variable->question.expr->loop->kind);
  return grounder->query->symbols.items[variable->question.about].kind == spawn->kind;
}

// That a spawn of the kind makes this one: the first that does not exist. With NONE, that it makes another.
static TermId is_next(Grounder *grounder, const Kind *kind, Value symbol) {
  TermId all_exist = TERM_TRUE;
  EACH(unborn, grounder->unborn) {
    if (grounder->query->symbols.items[*unborn].kind != kind)
      continue;
    TermId exists = existence_term(grounder, *unborn);
    if (*unborn == symbol)
      return both(grounder, all_exist, term_not(&grounder->terms, exists));
    all_exist = both(grounder, all_exist, exists);
  }
  return all_exist;
}

static Value start_symbol(Grounder *grounder, ValueType type, Value value) {
  if (type == TYPE_TEXT)
    return domain_text(grounder->domain, &grounder->domain->world->texts, value);
  return type == TYPE_ENTITY && value ? ask_named(grounder, value - 1) : value;
}

TermId new_entity_cell(Grounder *grounder, const Field *field, Value key) {
  const Spawn *spawn = grounder->spawning;
  Binding *binding = grounder->spawning_binding;
  TermId value = TERM_FALSE;
  EACH(start, grounder->domain->world->traits[spawn->kind->index].starts)
    if (start->field == field && start_symbol(grounder, field->key.base, start->key) == key)
      value = constant(grounder, start_symbol(grounder, field->type.base, start->value));
  if (field->index == FIELD_AT && spawn->inside)
    value = translate(grounder, binding, spawn->inside);
  if (field->index == FIELD_AT && spawn->near && spawn->near->op == EXPR_TILE &&
      !grounder->domain->world->schema->terrain.width) {
    TermId neighbour = translate(grounder, binding, spawn->near->a);
    TermId room = builtin_term(grounder, neighbour, FIELD_AT);
    value = term_if(&grounder->terms, equal(grounder, room, TERM_FALSE), neighbour, room);
  }
  return cell_after(grounder, binding, spawn->with,
                    (WorldQuestion){.about = NEW_SYMBOL, .key = key, .field = field}, value);
}

static void write_tally(Grounder *grounder, uint32_t move, TermId condition, const TaskVariable *tally) {
  const Expr *expr = tally->question.expr;
  Binding binding = *tally->question.binding;
  bind_variable(&binding, expr->loop->variable, TYPE_ENTITY, NEW_SYMBOL);
  if (expr->loop->filter)
    condition = both(grounder, condition, translate(grounder, &binding, expr->loop->filter));
  TermId value = translate(grounder, &binding, expr->a);
  if (expr->op != EXPR_SUM)
    condition = both(grounder, condition, expr->op == EXPR_ANY ? value : term_not(&grounder->terms, value));
  add_update(grounder, move, tally->term, condition, expr->op == EXPR_SUM ? value : expr->op == EXPR_ANY,
             expr->op == EXPR_SUM);
}

static TermId has_room(Grounder *grounder, Binding *binding, const Spawn *spawn) {
  if (!spawn->inside)
    return TERM_TRUE;
  return apply_operator(grounder, EXPR_NOT_EQUAL, translate(grounder, binding, spawn->inside), TERM_FALSE);
}

TermId newborn_term(Grounder *grounder, Binding *binding, const Spawn *spawn) {
  const EffectWriter *writer = grounder->domain->spawners.items;
  while (writer->effect->spawn != spawn)
    writer++;
  TermId happens = has_room(grounder, binding, spawn);
  if (writer->effect->condition)
    happens = both(grounder, happens, translate(grounder, binding, writer->effect->condition));
  TermId entity = TERM_FALSE;
  EACH(symbol, grounder->unborn)
    if (writer->is_single && grounder->query->symbols.items[*symbol].kind == spawn->kind)
      entity = term_case(&grounder->terms, both(grounder, happens, is_next(grounder, spawn->kind, *symbol)),
                         constant(grounder, *symbol), entity);
  return entity;
}

void write_spawn(Grounder *grounder, uint32_t move, const EffectWriter *writer, Binding *binding,
                 TermId condition, uint32_t index) {
  TaskVariable variable = grounder->variables.items[index];
  const Spawn *spawn = writer->effect->spawn;
  bool is_tally = variable.aspect == ASPECT_TALLY;
  if (!spawn_changes(grounder, spawn, &variable) || !(is_tally || writer->is_single))
    return;
  bind_variable(binding, spawn->variable, TYPE_ENTITY, NONE);
  condition = both(grounder, condition, has_room(grounder, binding, spawn));
  if (writer->is_single)
    condition =
        both(grounder, condition, is_next(grounder, spawn->kind, is_tally ? NONE : variable.question.about));
  grounder->spawning = spawn;
  grounder->spawning_binding = binding;
  if (is_tally)
    write_tally(grounder, move, condition, &variable);
  else if (variable.aspect == ASPECT_EXISTENCE)
    add_update(grounder, move, variable.term, condition, TERM_TRUE, false);
  else
    add_update(grounder, move, variable.term, condition,
               new_entity_cell(grounder, variable.question.field, variable.question.key), false);
  grounder->spawning = NULL;
}
