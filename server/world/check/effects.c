#include <strings.h>

#include "server/world/check/check.h"

// What the effects of one string share.
typedef struct Clause {
  Compiler *compiler;
  Effect base;
  const Loop *loop; // open, and its set may be a chain
  EffectArray *out;
} Clause;

static void emit(const Clause *clause, Effect effect) {
  Compiler *compiler = clause->compiler;
  if (clause->out->count > MAX_EXPRESSION_SIZE)
    fail(compiler, compiler->span.start, "one list of effects is limited to %d", MAX_EXPRESSION_SIZE);
  if (failed(compiler))
    return;
  const Expr *sets = clause->loop ? clause->loop->set : NULL;
  do {
    if (clause->loop)
      effect.loop = keep_loop(compiler, *clause->loop, next_alternative(&sets));
    ARRAY_PUSH(*clause->out, effect);
  } while (sets);
}

// Whether the value, which can be of the type, always is. Only an entity may be found out later.
static bool is_certain(Compiler *compiler, const Expr *value, Type type, Span span) {
  if (type_covers(type, value->type) || (value->op == EXPR_CONSTANT && value->value == NONE))
    return true;
  if (type.base != TYPE_ENTITY)
    fail_type(compiler, span, value->type, type);
  return failed(compiler);
}

// Leaves the effect undone for a key of another kind.
static Effect with_key_checked(Compiler *compiler, Effect effect, Span span) {
  const Expr *key = effect.target->b;
  if (!key || is_certain(compiler, key, effect.target->field->key, span))
    return effect;
  const Expr *fits = make_is(compiler, key, effect.target->field->key.kind);
  effect.condition = effect.condition ? make_operator(compiler, EXPR_AND, effect.condition, fits) : fits;
  return effect;
}

static void change_member(const Clause *clause, EffectType type, const Expr *set, const Expr *member,
                          Span span) {
  Compiler *compiler = clause->compiler;
  Effect effect = clause->base;
  effect.type = type;
  effect.target = make_field(compiler, set->a, set->field, member);
  effect.value = make_constant(compiler, BOOL_TYPE, type == EFFECT_INSERT);
  emit(clause, type == EFFECT_INSERT ? with_key_checked(compiler, effect, span) : effect);
}

static void change_members_of(Clause clause, EffectType type, const Expr *set, const Expr *source,
                              Span span) {
  Compiler *compiler = clause.compiler;
  if (clause.loop)
    fail(compiler, span.start, "inside `for`, change a set one member at a time, with `+=` or `-=`");
  Type key = collection_key(compiler, source);
  if (!types_meet(key, set->field->key))
    fail_type(compiler, span, key, set->field->key);
  Loop loop = open_loop_over(compiler, source);
  clause.loop = &loop;
  if (!failed(compiler))
    change_member(&clause, type, set, make_variable(compiler, loop.variable), span);
  close_loop(compiler, &loop);
}

// `[3, 4]` is one member of a set of positions.
static bool lists_members(Compiler *compiler, const Syntax *value, Type key) {
  if (value->type != SYNTAX_LIST || key.base != TYPE_POSITION || !value->a)
    return value->type == SYNTAX_LIST;
  uint32_t draw = compiler->draw;
  bool is_coordinate = type_is_numeric(check_single(compiler, value->a, &key)->type.base);
  compiler->draw = draw;
  return !is_coordinate;
}

static void change_set(const Clause *clause, const Syntax *syntax, const Expr *set) {
  Compiler *compiler = clause->compiler;
  const Syntax *value = syntax->b;
  Type key = set->field->key;
  EffectType type = syntax->op == EXPR_SUBTRACT ? EFFECT_ERASE : EFFECT_INSERT;
  if (syntax->op == EXPR_EQUAL)
    change_members_of(*clause, EFFECT_ERASE, set, set, syntax->span);
  if (lists_members(compiler, value, key)) {
    for (const Syntax *item = value->a; item; item = item->next)
      change_member(clause, type, set, check_as(compiler, item, key), item->span);
    return;
  }
  if (syntax->op == EXPR_EQUAL && span_is(value->span, "none"))
    return;
  const Expr *source = check_any(compiler, value, &key);
  if (key.base == TYPE_POSITION && source->type.base == TYPE_ENTITY && !collection_of(source))
    source = make_tile(compiler, source);
  if (collection_of(source))
    change_members_of(*clause, type, set, source, value->span);
  else if (!types_meet(source->type, key))
    fail_type(compiler, value->span, source->type, key);
  else if (syntax->op == EXPR_EQUAL)
    fail(compiler, value->span.start, "`%s` is a set; add to it with `+=`, or replace it with `= [%.*s]`",
         set->field->name, SHOW_SPAN(value->span));
  else
    change_member(clause, type, set, source, value->span);
}

// An entity that turns out to be of another kind is stored as none.
const Expr *check_assigned(Compiler *compiler, const Syntax *syntax, Type type) {
  if (type.base == TYPE_TEXT && syntax->type == SYNTAX_STRING)
    return check_string(compiler, syntax);
  const Expr *value = check_as(compiler, syntax, type);
  if (type.base == TYPE_WORD && value->op == EXPR_CONSTANT && !type_has_word(type, value->value))
    return fail(compiler, syntax->span.start, "this must be %s",
                type_describe(&compiler->scratch, compiler->world->schema, type));
  if (is_certain(compiler, value, type, syntax->span))
    return value;
  const Expr *fits = make_is(compiler, value, type.kind);
  return make_if(compiler, fits, value, make_constant(compiler, type, NONE));
}

static bool is_bool_literal(Span span) {
  size_t length = (size_t)(span.end - span.start);
  const char *literal = length == strlen("true") ? "true" : "false";
  return length == strlen(literal) && strncasecmp(span.start, literal, length) == 0;
}

// `open = true and locked = false` would store a comparison, and leave `locked` as it is.
static bool joins_two_effects(const Syntax *value, Type type) {
  if (value->type != SYNTAX_OPERATOR || value->op != EXPR_AND || value->b->type != SYNTAX_OPERATOR ||
      value->b->op != EXPR_EQUAL)
    return false;
  while (value->type == SYNTAX_OPERATOR && value->op == EXPR_AND)
    value = value->a;
  return type.base != TYPE_BOOL || is_bool_literal(value->span);
}

static void change_cell(const Clause *clause, const Syntax *syntax, const Expr *cell) {
  Compiler *compiler = clause->compiler;
  Effect effect = clause->base;
  effect.target = cell;
  effect.type = syntax->op == EXPR_EQUAL ? EFFECT_ASSIGN
                : syntax->op == EXPR_ADD ? EFFECT_ADD
                                         : EFFECT_SUBTRACT;
  if (effect.type != EFFECT_ASSIGN && !type_is_numeric(cell->type.base))
    fail(compiler, syntax->span.start, "`+=` and `-=` are for numbers and sets, and `%s` is %s",
         cell->field->name, type_describe(&compiler->scratch, compiler->world->schema, cell->type));
  if (joins_two_effects(syntax->b, cell->type))
    fail(compiler, syntax->b->b->span.start, "`and` does not join effects; give several as a list: [a, b]");
  effect.value = check_assigned(compiler, syntax->b, cell->type);
  emit(clause, with_key_checked(compiler, effect, syntax->a->span));
}

static void change_target(const Clause *clause, const Syntax *syntax, const Expr *targets) {
  Compiler *compiler = clause->compiler;
  Span span = syntax->a->span;
  if (targets == compiler->last_derived)
    fail(compiler, span.start, "`%.*s` is derived; change the fields that it reads", SHOW_SPAN(span));
  bool is_place = syntax->a->type == SYNTAX_PATH || syntax->a->type == SYNTAX_INDEX;
  for (const Expr *target; !failed(compiler) && (target = next_alternative(&targets));) {
    if (!is_place || target->op != EXPR_FIELD)
      fail(compiler, span.start, "`%.*s` is not a field, so an effect cannot change it", SHOW_SPAN(span));
    else if (target->field->index == FIELD_DOING || target->field->index == FIELD_AWAY)
      fail(compiler, span.start, "`%s` is kept by the engine, and can only be read", target->field->name);
    else if (!collection_of(target))
      change_cell(clause, syntax, target);
    else if (target->field->shape == SHAPE_SET)
      change_set(clause, syntax, target);
    else
      fail(compiler, span.start, "`%.*s` holds many values; pick one with [ ]", SHOW_SPAN(span));
  }
}

// A parameter or loop variable cannot be changed, so a field of the same name is meant.
static const Expr *check_target(Compiler *compiler, const Syntax *syntax) {
  const Expr *target = check_any(compiler, syntax, NULL);
  if (target->op != EXPR_VARIABLE || syntax->type != SYNTAX_PATH ||
      !world_member(compiler->world, compiler->variables[SELF].type.kind,
                    span_string(compiler, syntax->name)))
    return target;
  Span outer = compiler->span;
  Span path = compiler->span = syntax->name;
  target = check_member(compiler, current_self(compiler), &path, NULL);
  compiler->span = outer;
  return target;
}

// The target of `with f = v`, which is a field of the new entity.
static const Expr *check_new_field(Compiler *compiler, const Syntax *syntax, const Expr *newcomer) {
  const Syntax *name = syntax->type == SYNTAX_INDEX ? syntax->a : syntax;
  if (name->type != SYNTAX_PATH || name->a)
    return fail(compiler, syntax->span.start, "`with` takes fields of the new entity: `with coins = 3`");
  Span path = name->name;
  const Expr *field = check_member(compiler, newcomer, &path, NULL);
  bool is_own = field->op == EXPR_FIELD && kind_is(newcomer->type.kind, field->field->owner);
  if (path.start < path.end || !is_own || field == compiler->last_derived)
    return fail(compiler, name->span.start, "`%s` has no field `%.*s` to set", newcomer->type.kind->name,
                SHOW_SPAN(name->span));
  if (name == syntax)
    return field;
  if (field->field->shape != SHAPE_TABLE)
    return fail(compiler, name->span.start, "`%s` takes no [ ]", field->field->name);
  return make_field(compiler, newcomer, field->field, check_as(compiler, syntax->b, field->field->key));
}

// After a fault the name is still declared, so that its uses report none.
static void name_spawn(const Clause *clause, Span alias, Spawn *spawn) {
  Compiler *compiler = clause->compiler;
  const char *name = check_variable_name(compiler, alias);
  if (clause->loop)
    fail(compiler, alias.start, "`as` names one entity, and `for` makes many; set their fields with `with`");
  if (find_variable(compiler, alias) >= 0)
    fail(compiler, alias.start, "`%s` already names something here", name);
  spawn->is_named = true;
  if (spawn->variable < MAX_VARIABLES)
    compiler_declare(compiler, (Variable){name, ENTITY_TYPE(spawn->kind), failed(compiler), .spawn = spawn});
}

static void check_spawn(const Clause *clause, const Syntax *syntax) {
  Compiler *compiler = clause->compiler;
  Spawn *spawn = ARENA_NEW(compiler->arena, Spawn);
  spawn->kind = check_kind(compiler, syntax->name);
  if (spawn->kind->index <= WORLD_KIND)
    fail(compiler, syntax->name.start, "`%s` cannot be spawned; name a kind of your own", spawn->kind->name);
  if (syntax->a)
    spawn->near = check_as(compiler, syntax->a, POSITION_TYPE);
  if (syntax->b)
    spawn->inside = check_as(compiler, syntax->b, ANY_ENTITY_TYPE(compiler->world->schema));
  spawn->is_invented = compiler->invents;
  spawn->variable = open_variable(compiler, "", ENTITY_TYPE(spawn->kind));
  EffectArray with = {0};
  Clause inner = {compiler, {.source = clause->base.source, .place = clause->base.place}, NULL, &with};
  for (const Syntax *change = syntax->c; change && !failed(compiler); change = change->next) {
    compiler->span = change->span;
    const Expr *target = check_new_field(compiler, change->a, make_variable(compiler, spawn->variable));
    if (collection_of(target) && change->op != EXPR_ADD)
      fail(compiler, change->span.start, "give a new entity's set its members with `+=`");
    change_target(&inner, change, target);
  }
  compiler->variable_count = spawn->variable;
  if (syntax->alias.start)
    name_spawn(clause, syntax->alias, spawn);
  ARENA_KEEP(compiler->arena, spawn->with, with);
  ARRAY_FREE(with);
  Effect effect = clause->base;
  effect.type = EFFECT_SPAWN;
  effect.spawn = spawn;
  emit(clause, effect);
}

static void check_removal(const Clause *clause, const Syntax *syntax) {
  Compiler *compiler = clause->compiler;
  Effect effect = clause->base;
  effect.type = EFFECT_REMOVE;
  effect.value = check_as(compiler, syntax->a, ANY_ENTITY_TYPE(compiler->world->schema));
  if (!failed(compiler) && effect.value->type.kind->index == WORLD_KIND)
    fail(compiler, syntax->a->span.start, "the world cannot be removed");
  emit(clause, effect);
}

static void check_telling(const Clause *clause, const Syntax *syntax) {
  EffectArray effects = {0};
  check_belief_effect(clause->compiler, syntax, clause->base, &effects);
  EACH(effect, effects)
    emit(clause, *effect);
  ARRAY_FREE(effects);
}

static void check_body(const Clause *clause, const Syntax *syntax) {
  if (syntax->type == SYNTAX_SPAWN)
    check_spawn(clause, syntax);
  else if (syntax->type == SYNTAX_REMOVE)
    check_removal(clause, syntax);
  else if (syntax->type == SYNTAX_INFORM)
    check_telling(clause, syntax);
  else
    change_target(clause, syntax, check_target(clause->compiler, syntax->a));
}

void check_effect(Compiler *compiler, const Syntax *syntax, Effect base, EffectArray *out) {
  if (failed(compiler))
    return;
  Clause clause = {compiler, base, NULL, out};
  if (syntax->type == SYNTAX_FOR) {
    Loop loop = open_loop(compiler, syntax);
    clause.loop = &loop;
    check_body(&clause, syntax->a);
    close_loop(compiler, &loop);
  } else if (syntax->type == SYNTAX_IF) {
    clause.base.condition = check_as(compiler, syntax->a, BOOL_TYPE);
    check_body(&clause, syntax->b);
  } else {
    check_body(&clause, syntax);
  }
}
