// From effects to updates. Only what some wanted variable is part of is worked out.
#include "server/planner/ground/internal.h"

void add_update(Grounder *grounder, uint32_t move, TermId target, TermId condition, TermId value, bool adds) {
  if (term_at(grounder, target)->op != EXPR_VARIABLE || condition == TERM_FALSE ||
      (adds && value == TERM_FALSE))
    return;
  TaskVariable *variable = variable_of(grounder, target);
  if (!variable->movable)
    return;
  const WorldQuestion *question = &variable->question;
  bool is_bounded = question->ask == ASK_CELL && type_is_numeric(question->type);
  Update update = {move,
                   (uint32_t)term_at(grounder, target)->value,
                   target,
                   condition,
                   value,
                   adds,
                   grounder->rank,
                   grounder->expects != NULL,
                   is_bounded ? question->field->min : INT32_MIN,
                   is_bounded ? question->field->max : INT32_MAX};
  ARRAY_PUSH(grounder->earlier_update, variable->last_update);
  variable->last_update = (int32_t)grounder->updates.count;
  ARRAY_PUSH(grounder->updates, update);
  spend(grounder, 2);
  want_operands(grounder, &update);
}

static bool adds(const Effect *effect) {
  return merging_adds(effect_merging(effect));
}

static TermId written_value(Grounder *grounder, Binding *binding, const Effect *effect) {
  TermId value = translate(grounder, binding, effect->value);
  const Kind *kind = kind_of_type(effect->target->field->type);
  if (kind && effect->value->type.kind && !kind_is(effect->value->type.kind, kind))
    return narrowed(grounder, value, kind);
  return effect_merging(effect) == MERGE_SUBTRACTS
             ? term_apply(&grounder->terms, EXPR_NEGATE, value, TERM_FALSE)
             : value;
}

// One case for each time that an effect is applied.
static uint32_t push_rounds(Grounder *grounder, Binding *binding, const Loop *loop) {
  if (loop)
    return push_members(grounder, binding, loop);
  ARRAY_PUSH(grounder->cases, (Case){0, TERM_TRUE});
  return grounder->cases.count - 1;
}

static void bind_member(Binding *binding, const Loop *loop, Value member) {
  bind_variable(binding, loop->variable, loop_type(loop).base, member);
}

static TermId hits(Grounder *grounder, Binding *binding, const Effect *effect, WorldQuestion cell) {
  const Expr *target = effect->target;
  TermId hit = effect->condition ? translate(grounder, binding, effect->condition) : TERM_TRUE;
  if (cell.about != NEW_SYMBOL)
    hit = both(grounder, hit,
               equal(grounder, translate(grounder, binding, target->a), constant(grounder, cell.about)));
  if (target->b)
    hit = both(grounder, hit,
               equal(grounder, translate(grounder, binding, target->b), constant(grounder, cell.key)));
  return hit;
}

// The rule of server/lang/merge.h, as a term.
TermId cell_after(Grounder *grounder, Binding *binding, Effects effects, WorldQuestion cell, TermId before) {
  Terms *terms = &grounder->terms;
  Operator plus = operator_for(EXPR_ADD, cell.field->type.base);
  TermId base = before;
  TermId added = TERM_FALSE;
  TermId inserted = TERM_FALSE;
  EACH(effect, effects) {
    if (effect_field(effect) != cell.field)
      continue;
    uint32_t first = push_rounds(grounder, binding, effect->loop);
    for (uint32_t i = first; i < grounder->cases.count; i++) {
      Case member = grounder->cases.items[i];
      if (effect->loop)
        bind_member(binding, effect->loop, member.value);
      TermId hit = both(grounder, member.condition, hits(grounder, binding, effect, cell));
      TermId value = hit == TERM_FALSE ? TERM_FALSE : written_value(grounder, binding, effect);
      switch (effect_merging(effect)) {
      case MERGE_PREVAILS:
        inserted = either(grounder, inserted, hit);
        break;
      case MERGE_ADDS:
      case MERGE_SUBTRACTS:
        added = term_apply(terms, plus, added, term_if(terms, hit, value, TERM_FALSE));
        break;
      case MERGE_REPLACES:
        base = term_if(terms, hit, value, base);
        break;
      }
    }
    grounder->cases.count = first;
  }
  TermId after = term_if(terms, inserted, TERM_TRUE, term_apply(terms, plus, base, added));
  if (after == before || !type_is_numeric(cell.field->type.base))
    return after;
  after = term_apply(terms, EXPR_MAX, after, constant(grounder, cell.field->min));
  return term_apply(terms, EXPR_MIN, after, constant(grounder, cell.field->max));
}

// One effect of one move, for one member of its loop.
typedef struct Writing {
  const EffectWriter *writer;
  uint32_t move;
  Binding *binding;
  TermId condition;
  int32_t variable; // for a spawn or a sweep: the only one on whose behalf it is written, or NO_INDEX
} Writing;

static void write_cell(Grounder *grounder, const Writing *writing, Case holder, Case key, TermId value) {
  const Effect *effect = writing->writer->effect;
  const Field *field = grounder->domain->world->schema->fields.items[writing->writer->aspect];
  TermId condition = both(grounder, writing->condition, both(grounder, holder.condition, key.condition));
  if (effect->target->field->index == FIELD_AT && term_at(grounder, value)->op == EXPR_CONSTANT &&
      term_at(grounder, value)->value == holder.value)
    return; // nothing goes inside itself
  if (domain_may_enclose(grounder->domain, writing->writer))
    condition =
        both(grounder, condition, term_not(&grounder->terms, within_term(grounder, value, holder.value)));
  if (writing->writer->clears) {
    condition = both(grounder, condition, term_not(&grounder->terms, equal(grounder, value, TERM_FALSE)));
    value = TERM_FALSE;
  }
  add_update(grounder, writing->move, cell_term(grounder, field, holder.value, key.value), condition, value,
             adds(effect));
}

static void write_cells(Grounder *grounder, const Writing *writing) {
  const Expr *target = writing->writer->effect->target;
  TermId value = written_value(grounder, writing->binding, writing->writer->effect);
  if (is_plain_cell(grounder, target) && target->field->index >= BUILTIN_FIELD_COUNT) {
    add_update(grounder, writing->move, plain_cell(grounder, writing->binding, target), writing->condition,
               value, adds(writing->writer->effect));
    return;
  }
  uint32_t holders =
      push_cases(grounder, translate(grounder, writing->binding, target->a), target->field->owner);
  uint32_t keys = grounder->cases.count;
  if (target->b)
    push_cases(grounder, translate(grounder, writing->binding, target->b), kind_of_type(target->field->key));
  else
    ARRAY_PUSH(grounder->cases, (Case){0, TERM_TRUE});
  for (uint32_t holder = holders; holder < keys && !grounder->refusal; holder++)
    for (uint32_t key = keys; key < grounder->cases.count; key++)
      write_cell(grounder, writing, grounder->cases.items[holder], grounder->cases.items[key], value);
  grounder->cases.count = holders;
}

static void write_removal(Grounder *grounder, const Writing *writing) {
  TermId removed = translate(grounder, writing->binding, writing->writer->effect->value);
  uint32_t first = push_cases(grounder, removed, NULL);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case one = grounder->cases.items[i];
    TermId target = existence_term(grounder, one.value);
    add_update(grounder, writing->move, target, both(grounder, writing->condition, one.condition), TERM_FALSE,
               false);
  }
  grounder->cases.count = first;
}

static void write_spawns(Grounder *grounder, Writing writing) {
  if (writing.variable != NO_INDEX)
    write_spawn(grounder, writing.move, writing.writer, writing.binding, writing.condition,
                (uint32_t)writing.variable);
  else
    EACH(variable, grounder->spawned)
      write_spawn(grounder, writing.move, writing.writer, writing.binding, writing.condition,
                  (uint32_t)*variable);
}

static void write_once(Grounder *grounder, Writing writing) {
  const Effect *effect = writing.writer->effect;
  if (effect->condition)
    writing.condition =
        both(grounder, writing.condition, translate(grounder, writing.binding, effect->condition));
  if (writing.condition == TERM_FALSE)
    return;
  switch (effect_outcome(effect)) {
  case WRITES_CELL:
    write_cells(grounder, &writing);
    break;
  case SPAWNS_ENTITY:
    write_spawns(grounder, writing);
    break;
  case REMOVES_ENTITY:
    write_removal(grounder, &writing);
    break;
  }
}

// A sweep is written only for the members whose cells are wanted, however large the crowd.
static uint32_t push_swept(Grounder *grounder, const Writing *writing) {
  uint32_t first = grounder->cases.count;
  for (uint32_t i = 0; i < grounder->holders.count; i++) {
    const TaskVariable *variable = &grounder->variables.items[grounder->holders.items[i]];
    Value holder = variable->question.about;
    if (writing->variable == NO_INDEX ? variable->aspect != writing->writer->aspect
                                      : writing->variable != grounder->holders.items[i])
      continue;
    TermId condition = visits(grounder, writing->binding, writing->writer->effect->loop, holder);
    ARRAY_PUSH(grounder->cases, (Case){holder, condition});
  }
  spend(grounder, grounder->holders.count / 16);
  return first;
}

static void write_effect(Grounder *grounder, Writing writing) {
  const EffectWriter *writer = writing.writer;
  const Loop *loop = writer->effect->loop;
  grounder->rank = writer->rank;
  grounder->arrival = grounder->moves.items[writing.move].waypoint;
  grounder->expects = writer->action->expects.count && !writer->is_expected ? &writer->action->expects : NULL;
  grounder->expects_binding = writing.binding;
  uint32_t first =
      writer->sweeps ? push_swept(grounder, &writing) : push_rounds(grounder, writing.binding, loop);
  for (uint32_t i = first; i < grounder->cases.count && !grounder->refusal; i++) {
    if (loop)
      bind_member(writing.binding, loop, grounder->cases.items[i].value);
    writing.condition = grounder->cases.items[i].condition;
    if (writing.condition != TERM_FALSE)
      write_once(grounder, writing);
  }
  grounder->cases.count = first;
  grounder->expects = NULL;
  grounder->arrival = TERM_FALSE;
}

// With NONE for a holder, of all that is not a sweep.
static uint64_t tracking_key(uint32_t aspect, Value holder) {
  return memo_key(MEMO_TRACKED, aspect, (uint64_t)holder);
}

// False if it was already.
static bool mark_tracked(Grounder *grounder, uint32_t aspect, Value holder) {
  bool is_new = !map_get(&grounder->known, tracking_key(aspect, holder));
  map_put(&grounder->known, tracking_key(aspect, holder), true);
  return is_new;
}

void add_updates(Grounder *grounder, uint32_t move) {
  Binding binding = move_binding(grounder, &grounder->moves.items[move]);
  bool sweeps = false;
  EACH(writer, grounder->domain->by_action[grounder->moves.items[move].action->is.index]) {
    sweeps |= writer->sweeps;
    if (map_get(&grounder->known, tracking_key(writer->aspect, NONE)))
      write_effect(grounder, (Writing){writer, move, &binding, TERM_TRUE, NO_INDEX});
  }
  if (sweeps)
    ARRAY_PUSH(grounder->sweeping, (Value)move);
}

static void write_aspect(Grounder *grounder, uint32_t move, uint32_t aspect, bool sweeps, uint32_t variable) {
  EACH(writer, grounder->domain->by_action[grounder->moves.items[move].action->is.index])
    if (writer->aspect == aspect && writer->sweeps == sweeps && spend(grounder, 1)) {
      Binding binding = move_binding(grounder, &grounder->moves.items[move]);
      write_effect(grounder, (Writing){writer, move, &binding, TERM_TRUE, (int32_t)variable});
    }
}

static bool is_swept(const Grounder *grounder, uint32_t aspect) {
  EACH(writer, *domain_writers(grounder->domain, aspect))
    if (writer->sweeps)
      return true;
  return false;
}

void track(Grounder *grounder, uint32_t variable) {
  uint32_t aspect = grounder->variables.items[variable].aspect;
  Value holder = grounder->variables.items[variable].question.about;
  if (is_spawned(grounder, &grounder->variables.items[variable])) {
    mark_tracked(grounder, ASPECT_TALLY, NONE);
    ARRAY_PUSH(grounder->spawned, (Value)variable);
    for (uint32_t move = 0; move < grounder->moves.count; move++)
      write_aspect(grounder, move, ASPECT_TALLY, false, variable);
  }
  if (aspect >= ASPECT_TALLY)
    return;
  if (mark_tracked(grounder, aspect, NONE))
    for (uint32_t move = 0; move < grounder->moves.count; move++)
      write_aspect(grounder, move, aspect, false, variable);
  if (is_swept(grounder, aspect) && mark_tracked(grounder, aspect, holder)) {
    ARRAY_PUSH(grounder->holders, (Value)variable);
    EACH(move, grounder->sweeping)
      write_aspect(grounder, (uint32_t)*move, aspect, true, variable);
  }
}
