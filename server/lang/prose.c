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

static void begin_note(Buffer *notes) {
  buffer_add(notes, notes->size ? ", " : "");
}

static void note_value(Buffer *notes, Scope *scope, const Expr *expr) {
  Buffer note = {0};
  // Another entity's derived field names that entity's fields as if they were ours.
  bool is_bare = expr->op == EXPR_FIELD && expr->source_length == strlen(expr->field->name) &&
                 !strncmp(expr->source, expr->field->name, expr->source_length);
  if (is_bare && evaluate(scope, expr->a) != scope->variables[SELF]) {
    show_value(&note, scope->view->state, TYPE_ENTITY, evaluate(scope, expr->a));
    buffer_add(&note, ".");
  }
  buffer_format(&note, "%.*s is ", (int)expr->source_length, expr->source);
  show_value(&note, scope->view->state, expr->type.base, evaluate(scope, expr));
  if (expr->source_length && !strstr(buffer_string(notes), note.data)) {
    begin_note(notes);
    buffer_add(notes, note.data);
  }
  buffer_free(&note);
}

static void note_exception(Buffer *notes, Scope scope, const Expr *all) {
  for (Walk walk = walk_begin(&scope, all->loop); walk_next(&walk);) {
    if (evaluate(&scope, all->a))
      continue;
    begin_note(notes);
    buffer_add(notes, "not for ");
    ValueType type = all->loop->kind ? TYPE_ENTITY : all->loop->set->field->key.base;
    show_value(notes, scope.view->state, type, scope.variables[all->loop->variable]);
    return;
  }
}

static void note_members(Buffer *notes, Scope *scope, const Expr *test) {
  enum { MOST_LISTED = 8 };
  const State *state = scope->view->state;
  const Pairs *members = state_pairs(state, evaluate(scope, test->a), test->field);
  begin_note(notes);
  if (evaluate(scope, test->a) != scope->variables[SELF]) {
    show_value(notes, state, TYPE_ENTITY, evaluate(scope, test->a));
    buffer_add(notes, ".");
  }
  buffer_format(notes, "%s is [", test->field->name);
  for (uint32_t i = 0; i < LESSER(members->count, MOST_LISTED); i++) {
    buffer_add(notes, i ? ", " : "");
    show_value(notes, state, test->field->key.base, members->items[i].key);
  }
  buffer_add(notes, members->count > MOST_LISTED ? ", …]" : "]");
}

// `world.seconds` and `home.x` are arithmetic that the author did not write, whose parts have no names of
// their own.
static bool is_shorthand(const Expr *expr) {
  const Expr *part = expr->b;
  return expr->type.base != TYPE_BOOL && part && part->source == expr->source &&
         part->source_length == expr->source_length;
}

static void note_values(Buffer *notes, Scope *scope, const Expr *expr) {
  if (!expr || expr->op == EXPR_CONSTANT || expr->op == EXPR_ENTITY)
    return;
  if (expr->op == EXPR_ALL) {
    note_exception(notes, *scope, expr);
  } else if (expr->op == EXPR_FIELD && expr->field->shape == SHAPE_SET) {
    note_members(notes, scope, expr);
  } else if ((operator_is_pure(expr->op) && !is_shorthand(expr)) || expr->op == EXPR_IS) {
    note_values(notes, scope, expr->a);
    note_values(notes, scope, expr->b);
  } else {
    note_value(notes, scope, expr);
  }
}

void expr_explain(Buffer *out, Scope *scope, const Expr *expr) {
  Buffer notes = {0};
  note_values(&notes, scope, expr);
  buffer_append(out, expr->source, expr->source_length);
  if (notes.size)
    buffer_format(out, " (%s)", notes.data);
  buffer_free(&notes);
}
