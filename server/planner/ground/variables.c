#include "server/planner/ground/internal.h"

static uint64_t question_key(GroundMemo memo, const WorldQuestion *question) {
  uint64_t what = ((uintptr_t)question->field + question->ask) * 2 + question->skips_absent;
  uint64_t key = memo_key(memo, what, pair_key(question->about, question->key ^ question->origin << 1));
  return question->binding ? binding_hash(key, question->binding, question_variables(question)) : key;
}

static WorldQuestion kept(Grounder *grounder, WorldQuestion question) {
  if (question.binding)
    question.binding = arena_copy(&grounder->arena, question.binding, sizeof(Binding));
  return question;
}

uint32_t ask_anew(Grounder *grounder, WorldQuestion question) {
  ARRAY_PUSH(grounder->questions, kept(grounder, question));
  uint32_t start = query_ask(grounder->query, &question);
  spend(grounder, 1 + grounder->query->answers.count - start);
  if (question_is_of_way(&question))
    spend(grounder, (uint32_t)ARRAY_LAST(grounder->query->answers));
  if (grounder->query->symbols.count >= MAX_SYMBOL / 2)
    grounder->refusal = "it involves too many entities";
  return start;
}

static uint32_t ask_once(Grounder *grounder, WorldQuestion question) {
  uint64_t key = question_key(MEMO_ANSWER, &question);
  uint64_t known = map_get(&grounder->known, key);
  if (!known) {
    known = ask_anew(grounder, question) + 1;
    map_put(&grounder->known, key, known);
  }
  return (uint32_t)known - 1;
}

Value ask(Grounder *grounder, WorldQuestion question) {
  uint32_t start = ask_once(grounder, question);
  return grounder->query->answers.items[start];
}

Value ask_named(Grounder *grounder, int32_t index) {
  return ask(grounder, (WorldQuestion){ASK_NAMED, TYPE_ENTITY, .key = index});
}

static uint32_t most_listed(const Grounder *grounder) {
  if (grounder->breadth == GROUND_GENERAL)
    return SMALL_LIST;
  return is_local(grounder) ? MAX_LIST : grounder->horizon->most_listed;
}

bool ask_list(Grounder *grounder, WorldQuestion question, bool few, Range *items) {
  if (!question.key)
    question.key = few ? SMALL_LIST : (Value)most_listed(grounder);
  uint32_t start = ask_once(grounder, question);
  Value count = grounder->query->answers.items[start];
  *items = (Range){start + 1, (uint32_t)GREATER(count, 0)};
  if (count == TOO_MANY && !few) {
    grounder->refusal = "it ranges over more than 32,768 entities";
    grounder->omissions.has_long_list = true;
  }
  return count != TOO_MANY;
}

static TermId add_variable(Grounder *grounder, TaskVariable variable) {
  const WorldQuestion *question = &variable.question;
  Value least = type_is_numeric(question->type) || question->type == TYPE_TEXT ? INT32_MIN : 0;
  Value most = question->type == TYPE_BOOL     ? 1
               : question->type == TYPE_ENTITY ? MAX_SYMBOL
               : question->type == TYPE_WORD ? GREATER((Value)grounder->domain->world->schema->words.count, 2)
                                             : INT32_MAX;
  if (question->ask == ASK_CELL && type_is_numeric(question->type)) {
    least = LESSER(question->field->min, 0);
    most = GREATER(question->field->max, 0);
    // So that `at.loaves > 0` has no case for the many rooms on the way that have none.
    if (grounder->breadth == GROUND_LOCAL && !(variable.movable & UP))
      most = GREATER(variable.present, 0);
    if (grounder->breadth == GROUND_LOCAL && !(variable.movable & DOWN))
      least = LESSER(variable.present, 0);
  }
  variable.term = term_variable(&grounder->terms, grounder->variables.count, question->type, least, most);
  variable.last_update = NO_INDEX;
  ARRAY_PUSH(grounder->variables, variable);
  spend(grounder, 4);
  return variable.term;
}

// Numbers and positions are what most often differs between actors of a kind, so a general task takes them as
// given.
static bool may_be_folded(const Grounder *grounder, const WorldQuestion *question) {
  if (grounder->breadth != GROUND_GENERAL || question->ask == ASK_NOTHING)
    return true;
  bool often_differs = type_is_numeric(question->type) || question->type == TYPE_POSITION;
  return question->ask == ASK_CELL && !grounder->domain->is_mutable[question->field->index] &&
         (!often_differs || question->field->shape != SHAPE_SINGLE);
}

static TermId settle(Grounder *grounder, TaskVariable variable) {
  if (grounder->breadth == GROUND_GENERAL &&
      (variable.movable || !may_be_folded(grounder, &variable.question)))
    return add_variable(grounder, variable);
  variable.asked = grounder->questions.count;
  uint32_t start = ask_anew(grounder, variable.question);
  variable.present = grounder->query->answers.items[start];
  if (variable.question.type == TYPE_BOOL && !(variable.movable & (variable.present ? DOWN : UP)))
    variable.movable = STILL;
  return variable.movable ? add_variable(grounder, variable) : constant(grounder, variable.present);
}

TermId variable_for(Grounder *grounder, WorldQuestion question, uint32_t aspect, Direction movable) {
  uint64_t key = question_key(MEMO_VARIABLE, &question) + ((uint64_t)aspect << 4);
  uint64_t known = map_get(&grounder->known, key);
  if (!known) {
    known = settle(grounder, (TaskVariable){kept(grounder, question), aspect, .movable = movable}) + 1;
    map_put(&grounder->known, key, known);
  }
  return (TermId)known - 1;
}

static void find_writers(Grounder *grounder, TaskVariable *variable) {
  const WorldQuestion *cell = &variable->question;
  const EffectWriters *writers = domain_writers(grounder->domain, variable->aspect);
  bool is_named = cell->type == TYPE_ENTITY || cell->type == TYPE_WORD;
  if (is_named)
    variable->sources.items = arena_take(&grounder->arena, (writers->count + 1) * sizeof(ValueSpan *));
  if (is_unborn(grounder, cell->about)) {
    static const ValueSpan anything = {.open = true};
    variable->movable = BOTH_WAYS;
    if (is_named)
      variable->sources.items[variable->sources.count++] = &anything;
  }
  EACH(writer, *writers) {
    if (!is_named && (variable->movable & writer->direction) == writer->direction)
      continue;
    if (!writer_reaches(grounder, writer, cell->about, cell->key))
      continue;
    variable->movable |= writer->direction;
    if (is_named && !writer->clears)
      variable->sources.items[variable->sources.count++] =
          span_of(grounder, writer->action, writer->effect->value);
  }
}

TermId cell_term(Grounder *grounder, const Field *field, Value symbol, Value key) {
  if (symbol == NEW_SYMBOL)
    return new_entity_cell(grounder, field, key);
  uint64_t memo = cell_key(field, symbol, key);
  uint64_t known = map_get(&grounder->cells, memo);
  if (!known) {
    TaskVariable variable = {.question = {ASK_CELL, field->type.base, symbol, key, .field = field},
                             .aspect = field->index};
    find_writers(grounder, &variable);
    known = settle(grounder, variable) + 1;
    map_put(&grounder->cells, memo, known);
  }
  return (TermId)known - 1;
}

TermId existence_term(Grounder *grounder, Value symbol) {
  if (is_unborn(grounder, symbol))
    return variable_for(grounder, (WorldQuestion){ASK_NOTHING, TYPE_BOOL, symbol, .key = false},
                        ASPECT_EXISTENCE, BOTH_WAYS);
  EACH(remover, grounder->removers)
    if (symbol != NEW_SYMBOL && writer_reaches(grounder, *remover, symbol, 0))
      return variable_for(grounder, (WorldQuestion){ASK_NOTHING, TYPE_BOOL, symbol, .key = true},
                          ASPECT_EXISTENCE, DOWN);
  return TERM_TRUE;
}

TermId place_term(Grounder *grounder) {
  return variable_for(grounder, (WorldQuestion){ASK_WAYPOINT, TYPE_POSITION, .about = ACTOR_SYMBOL},
                      ASPECT_PLACE, BOTH_WAYS);
}

TermId done_term(Grounder *grounder) {
  return variable_for(grounder, (WorldQuestion){ASK_NOTHING, TYPE_BOOL, .key = false}, ASPECT_DONE, UP);
}

bool variable_may_hold(const Grounder *grounder, TaskVariable *variable, Value value) {
  const WorldQuestion *question = &variable->question;
  if (question->ask != ASK_CELL || !value || (question->type != TYPE_ENTITY && question->type != TYPE_WORD))
    return true;
  if (question->type == TYPE_ENTITY && !symbol_is(grounder, value, question->field->type.kind))
    return false;
  if (grounder->breadth == GROUND_GENERAL || value == variable->present)
    return true;
  EACH(source, variable->sources)
    if (span_holds(grounder, *source, value))
      return true;
  variable->is_decisive = true;
  return false;
}
