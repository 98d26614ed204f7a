#include "server/lang/factors.h"

#include "server/lang/lengths.h"

#include "proto/model/show.h"
#include "server/lang/sight.h"

const char *factors_verb(const Factors *factors) {
  static const char *const VERBS[] = {"is", "was", "would be"};
  return VERBS[factors->tense];
}

static const char *verb_if(const Factors *factors, bool holds) {
  static const char *const NEGATED[] = {"is not", "was not", "would not be"};
  return holds ? factors_verb(factors) : NEGATED[factors->tense];
}

void factors_add_one(Factors *factors, Factor factor) {
  EACH(known, *factors)
    if (!strcmp(known->text, factor.text))
      return;
  factor.text = arena_string(&factors->arena, factor.text);
  if (factors->count < MOST_FACTORS)
    factors->items[factors->count++] = factor;
  else
    factors->has_more = true;
}

// Frees the text.
static void add_with_text(Factors *factors, Factor factor, Buffer *text) {
  factor.text = buffer_string(text);
  factors_add_one(factors, factor);
  buffer_free(text);
}

void factors_say(Factors *factors, const char *format, ...) {
  Buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  add_with_text(factors, (Factor){0}, &text);
}

void factors_free(Factors *factors) {
  arena_free(&factors->arena);
  factors->count = 0;
  factors->has_more = false;
}

static void add_gone(Factors *factors, const char *name, size_t length) {
  Buffer text = {0};
  name = arena_substring(&factors->arena, name, length);
  buffer_format(&text, "%s %s gone", name, factors_verb(factors));
  add_with_text(factors, (Factor){.type = FACTOR_GONE, .name = name}, &text);
}

void factors_add_gone(Factors *factors, const View *view, Entity entity) {
  const Record *record = state_remains(view->state, entity);
  const char *name = record ? record->name : "what it names";
  add_gone(factors, name, strlen(name));
}

void factors_add_cell(Factors *factors, const View *view, Entity entity, const Field *field, Value key) {
  const State *state = view->state;
  Value value = view_cell(view, entity, field, key);
  Buffer text = {0};
  if (field->shape == SHAPE_SET) {
    show_value(&text, state, field->key.base, key);
    buffer_format(&text, " %s in ", verb_if(factors, value));
  }
  if (entity != factors->subject)
    buffer_format(&text, "%s.", state_name(state, entity));
  buffer_add(&text, field->name);
  if (field->shape == SHAPE_TABLE) {
    buffer_add(&text, "[");
    show_value(&text, state, field->key.base, key);
    buffer_add(&text, "]");
  }
  if (field->shape != SHAPE_SET) {
    buffer_format(&text, " %s ", factors_verb(factors));
    show_value(&text, state, field->type.base, value);
  }
  if (view_believes(view, field) && factors->tense != TENSE_CONDITIONAL &&
      value != state_get(state, entity, field, key))
    buffer_format(&text, " as far as %s %s", state_name(state, view->believer),
                  factors->tense == TENSE_PAST ? "knew" : "knows");
  add_with_text(factors, (Factor){.type = FACTOR_CELL, .entity = entity, field, key, value}, &text);
}

static void add_as_written(Factors *factors, Scope *scope, const Expr *expr) {
  Buffer text = {0};
  quote_expr(&text, scope, expr);
  buffer_format(&text, "%s %s ", text.size ? "" : "its condition", factors_verb(factors));
  show_value(&text, scope->view->state, expr->type.base, evaluate(scope, expr));
  add_with_text(factors, (Factor){0}, &text);
}

static void add_field(Factors *factors, Scope *scope, const Expr *expr) {
  Entity holder = evaluate(scope, expr->a);
  const Kind *kind = view_kind(scope->view, holder);
  if (expr->field->seen_by == SEEN_BY_ENGINE)
    add_as_written(factors, scope, expr);
  else if (kind && kind_is(kind, expr->field->owner))
    factors_add_cell(factors, scope->view, holder, expr->field, expr->b ? evaluate(scope, expr->b) : 0);
  else if (holder && !kind)
    factors_add_gone(factors, scope->view, holder);
  else
    factors_add(factors, scope, expr->a);
}

static void add_influence(Factors *factors, Scope *scope, const Expr *expr) {
  const State *state = scope->view->state;
  Factor factor = {.type = FACTOR_INFLUENCE,
                   .key = evaluate(scope, expr->a),
                   .value = evaluate(scope, expr),
                   .layer = (uint32_t)expr->value};
  Buffer text = {0};
  buffer_format(&text, "tile.%s %s %d at ", state->schema->layers.items[factor.layer], factors_verb(factors),
                factor.value);
  show_value(&text, state, TYPE_POSITION, factor.key);
  add_with_text(factors, factor, &text);
}

// Adds the first `hidden` or `away` that conceals it, if there is one.
static bool add_concealment(Factors *factors, const View *view, Entity target) {
  static const BuiltinField FIELDS[] = {FIELD_HIDDEN, FIELD_AWAY};
  for (uint32_t links = 0; target && links < view->state->slot_count; links++) {
    for (size_t i = 0; i < LENGTH_OF(FIELDS); i++)
      if (view_builtin(view, target, FIELDS[i])) {
        factors_add_cell(factors, view, target, schema_builtin(view->state->schema, FIELDS[i]), 0);
        return true;
      }
    target = view_builtin(view, target, FIELD_AT);
  }
  return false;
}

void factors_add_unseen(Factors *factors, const View *view, Entity viewer, Entity target) {
  const State *state = view->state;
  if (view->believer == viewer) // what it sees is no matter of belief
    view = view->as_seen_by(view, NONE);
  if (add_concealment(factors, view, target) ||
      (view->blame_senses && view->blame_senses(factors, view, viewer, target)))
    return;
  Value from = view->tile(view, viewer, NULL);
  Value to = view->tile(view, target, NULL);
  if (!from || !to) {
    factors_add_cell(factors, view, target, schema_builtin(state->schema, FIELD_AT), 0);
    factors_add_cell(factors, view, viewer, schema_builtin(state->schema, FIELD_AT), 0);
  } else if (terrain_is_hosts(&state->schema->terrain)) {
    factors_say(factors, "%s %s %g away, beyond the `sight` of %s", state_name(state, target),
                factors_verb(factors), number_real(length_between(&state->schema->terrain, from, to)),
                state_name(state, viewer));
  } else if (state->schema->terrain.walls && !line_is_clear(&state->schema->terrain, from, to)) {
    factors_say(factors, "a wall %s between %s and %s", factors_verb(factors), state_name(state, viewer),
                state_name(state, target));
  } else {
    factors_say(factors, "%s %s %d tiles away, beyond the `sight` of %s", state_name(state, target),
                factors_verb(factors), tile_distance(from, to), state_name(state, viewer));
  }
}

static void add_sight(Factors *factors, Scope *scope, const Expr *expr) {
  const View *view = scope->view;
  Entity viewer = evaluate(scope, expr->a);
  Entity target = evaluate(scope, expr->b);
  if (!view_kind(view, viewer) || !view_kind(view, target))
    add_as_written(factors, scope, expr);
  else if (evaluate(scope, expr))
    factors_say(factors, "%s %s in sight of %s", state_name(view->state, target), factors_verb(factors),
                state_name(view->state, viewer));
  else
    factors_add_unseen(factors, view, viewer, target);
}

static bool has_same_source(const Expr *a, const Expr *b) {
  return a->source == b->source && a->source_length == b->source_length;
}

// Reading a field that not all kinds have is spelled out with a test of the kind.
static bool is_unwritten_test(const Expr *part, const Expr *whole) {
  return part->op == EXPR_IS && has_same_source(part, whole);
}

// `world.seconds` and `home.x` are arithmetic that the author did not write, whose parts have no names of
// their own.
static bool is_shorthand(const Expr *expr) {
  return expr->type.base != TYPE_BOOL && expr->b && has_same_source(expr->b, expr);
}

static bool find_world_reading(const Expr *expr, void *found) {
  *(bool *)found |= !operator_has(expr->op, OP_ATOM | OP_PURE) && expr->op != EXPR_ENTITY;
  return true;
}

bool expr_reads_world(const Expr *expr) {
  bool found = false;
  expr_each(expr, find_world_reading, &found);
  return found;
}

static void add_junction(Factors *factors, Scope *scope, const Expr *expr) {
  Value value = evaluate(scope, expr);
  const Expr *sides[] = {expr->a, expr->b};
  for (size_t i = 0; i < LENGTH_OF(sides); i++)
    if (evaluate(scope, sides[i]) == value && !(value && is_unwritten_test(sides[i], expr)))
      factors_add(factors, scope, sides[i]);
}

static void add_choice(Factors *factors, Scope *scope, const Expr *expr) {
  const Expr *taken = evaluate(scope, expr->a) ? expr->b : expr->c;
  if (!expr_reads_world(taken) || !is_unwritten_test(expr->a, expr))
    factors_add(factors, scope, expr->a);
  if (expr_reads_world(taken))
    factors_add(factors, scope, taken);
}

static bool names_the_gone(Scope *scope, const Expr *expr) {
  return expr && expr->op == EXPR_ENTITY && !evaluate(scope, expr);
}

static void add_operands(Factors *factors, Scope *scope, const Expr *expr) {
  const Expr *operands[] = {expr->a, expr->b};
  for (size_t i = 0; i < LENGTH_OF(operands); i++)
    if (expr_reads_world(operands[i]) || names_the_gone(scope, operands[i]))
      factors_add(factors, scope, operands[i]);
}

static void add_kind(Factors *factors, Scope *scope, const Expr *expr) {
  Entity entity = evaluate(scope, expr->a);
  const Kind *kind = view_kind(scope->view, entity);
  if (kind)
    factors_say(factors, "%s %s of the kind %s", state_name(scope->view->state, entity),
                verb_if(factors, kind_is(kind, expr->kind)), expr->kind->name);
  else
    factors_add(factors, scope, expr->a);
}

void factors_add(Factors *factors, Scope *scope, const Expr *expr) {
  if (expr->op == EXPR_AND || expr->op == EXPR_OR)
    add_junction(factors, scope, expr);
  else if (expr->op == EXPR_IF)
    add_choice(factors, scope, expr);
  else if (expr->op == EXPR_FIELD)
    add_field(factors, scope, expr);
  else if (expr->op == EXPR_ANY || expr->op == EXPR_ALL)
    factors_add_quantifier(factors, *scope, expr);
  else if (expr->op == EXPR_INFLUENCE)
    add_influence(factors, scope, expr);
  else if (expr->op == EXPR_SEES)
    add_sight(factors, scope, expr);
  else if (names_the_gone(scope, expr))
    add_gone(factors, expr->source, expr->source_length);
  else if (expr->op == EXPR_IS)
    add_kind(factors, scope, expr);
  else if (operator_is_pure(expr->op) && !is_shorthand(expr) && expr_reads_world(expr))
    add_operands(factors, scope, expr);
  else
    add_as_written(factors, scope, expr);
}

void factors_add_conditions(Factors *factors, Scope *scope, Conditions conditions, bool holding) {
  EACH(condition, conditions)
    if ((evaluate(scope, condition->expr) != 0) == holding)
      factors_add(factors, scope, condition->expr);
}

void factors_show(Buffer *out, const Factors *factors, FactorRemark *remark, const void *context) {
  for (uint32_t i = 0; i < factors->count; i++) {
    bool is_last = i + 1 == factors->count && !factors->has_more;
    buffer_format(out, "%s%s", !i ? "" : is_last ? " and " : ", ", factors->items[i].text);
    if (remark)
      remark(out, factors, &factors->items[i], context);
  }
  buffer_add(out, factors->has_more ? " and so on" : "");
}

void expr_explain(Buffer *out, Scope *scope, const Expr *expr) {
  quote_expr(out, scope, expr);
  if (!expr_reads_world(expr))
    return;
  Factors factors = {.subject = scope->variables[SELF]};
  factors_add(&factors, scope, expr);
  buffer_add(out, " (");
  factors_show(out, &factors, NULL, NULL);
  buffer_add(out, ")");
  factors_free(&factors);
}
