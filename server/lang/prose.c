#include "server/lang/prose.h"

#include "proto/model/labels.h"
#include "proto/model/show.h"

static void show_number(Buffer *out, const Schema *schema, Value number, uint32_t language) {
  Buffer digits = {0};
  number_show_rounded(&digits, number_real(number));
  blank_fill(out, digits.data, ".", schema_phrase(schema, language, "."));
  buffer_free(&digits);
}

void prose_show_value(Buffer *out, const State *state, Type type, Value value, uint32_t language) {
  const Schema *schema = state->schema;
  if (type.base == TYPE_ENTITY)
    show_title(out, state, value, language);
  else if (type.base == TYPE_NUMBER)
    show_number(out, schema, value, language);
  else if (type.base == TYPE_TEXT)
    buffer_add(out, texts_get(&state->texts, value, language));
  else if (type.base == TYPE_BOOL)
    buffer_add(out, schema_phrase(schema, language, value ? "true" : "false"));
  else if (type.base == TYPE_WORD && (value || label_in(schema_word_label(schema, type, value), language)))
    label_show(out, schema_word_label(schema, type, value), schema->words.items[value], language);
  else if (type.base != TYPE_INT && !value)
    buffer_add(out, schema_phrase(schema, language, "none"));
  else
    show_value(out, state, type.base, value);
}

// By the digits that a reader would be shown.
static Plural category_of(const Selection *selection, ValueType type, Value value) {
  if (!selection->language)
    return PLURAL_OTHER;
  Buffer digits = {0};
  if (type == TYPE_INT)
    buffer_format(&digits, "%d", value);
  else if (value && fabs(number_real(value)) < 1e-4) // which is shown with an exponent
    buffer_format(&digits, "%.50f", number_real(value));
  else
    number_show_rounded(&digits, number_real(value));
  Plural category = plural_of(selection->type, selection->language, digits.data);
  buffer_free(&digits);
  return category;
}

static bool are_equal(const State *state, ValueType type, Value a, Value b) {
  return type == TYPE_TEXT ? state->texts.all.items[a].hash == state->texts.all.items[b].hash : a == b;
}

static Template selected_text(Scope *scope, const Piece *piece) {
  ValueType type = piece->expr->type.base;
  Value value = evaluate(scope, piece->expr);
  Plural category = category_of(piece->selection, type, value);
  const TextCase *best = NULL;
  EACH(each, piece->selection->cases) {
    if (each->value && are_equal(scope->view->state, type, value, evaluate(scope, each->value)))
      return each->text;
    if (!each->value && (each->category == category || (each->category == PLURAL_OTHER && !best)))
      best = each;
  }
  return best ? best->text : (Template){0};
}

static void render_expr(Buffer *out, Scope *scope, const Expr *expr, uint32_t language) {
  const State *state = scope->view->state;
  while (expr->op == EXPR_IF)
    expr = evaluate(scope, expr->a) ? expr->b : expr->c;
  if (expr->op == EXPR_FORMAT) {
    template_render(out, scope, expr->text->by_language[language], language);
  } else if (expr->op == EXPR_FIELD && expr->field->index == FIELD_TITLE) {
    show_title(out, state, evaluate(scope, expr->a), language);
  } else if (expr->op == EXPR_FIELD && expr->field->shape != SHAPE_SINGLE && !expr->b) {
    Entity holder = evaluate(scope, expr->a);
    uint32_t count = view_cell_count(scope->view, holder, expr->field);
    uint32_t index = 0;
    EACH_CELL(member, scope->view, holder, expr->field) {
      list_separate(out, state->schema, language, index++, count);
      prose_show_value(out, state, expr->field->key, member.key, language);
    }
  } else {
    prose_show_value(out, state, expr->type, evaluate(scope, expr), language);
  }
}

void template_render(Buffer *out, Scope *scope, Template template, uint32_t language) {
  EACH(piece, template) {
    if (piece->selection)
      template_render(out, scope, selected_text(scope, piece), language);
    else if (piece->expr)
      render_expr(out, scope, piece->expr, language);
    else
      buffer_add(out, piece->literal);
  }
}

const char *const *prose_render(Arena *arena, Scope *scope, const Prose *prose) {
  uint32_t count = scope->view->state->texts.language_count;
  const char **strings = ARENA_ARRAY(arena, const char *, count);
  Buffer text = {0};
  for (uint32_t language = 0; language < count; language++) {
    buffer_truncate(&text, 0);
    template_render(&text, scope, prose->by_language[language], language);
    strings[language] = arena_string(arena, buffer_string(&text));
  }
  buffer_free(&text);
  return strings;
}

static void list_names(Scope *scope, const Expr *expr, Entities *out) {
  while (expr->op == EXPR_IF)
    expr = evaluate(scope, expr->a) ? expr->b : expr->c;
  const Field *field = expr->op == EXPR_FIELD ? expr->field : NULL;
  if (expr->op == EXPR_FORMAT) {
    prose_list_names(scope, expr->text, out);
  } else if (field && (field->index == FIELD_TITLE || field->index == FIELD_ALIASES)) {
    ARRAY_PUSH(*out, evaluate(scope, expr->a));
  } else if (field && field->shape != SHAPE_SINGLE && !expr->b) {
    Entity holder = evaluate(scope, expr->a);
    EACH_CELL(member, scope->view, holder, field)
      if (field->key.base == TYPE_ENTITY)
        ARRAY_PUSH(*out, member.key);
  } else if (expr->type.base == TYPE_ENTITY) {
    ARRAY_PUSH(*out, evaluate(scope, expr));
  }
}

void template_list_names(Scope *scope, Template template, Entities *out) {
  EACH(piece, template) {
    if (piece->selection)
      template_list_names(scope, selected_text(scope, piece), out);
    else if (piece->expr)
      list_names(scope, piece->expr, out);
  }
}

void prose_list_names(Scope *scope, const Prose *prose, Entities *out) {
  for (uint32_t language = 0; language < scope->view->state->texts.language_count; language++)
    template_list_names(scope, prose->by_language[language], out);
}
