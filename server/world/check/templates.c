// Text with `$name`, `$path.to.field` and `$(expression)` in it.
#include <ctype.h>

#include "server/world/check/check.h"

// Scripts that put no space after a name, as in `$selfさん`, end it where its ASCII ends.
static const Expr *check_named(Compiler *compiler, Span *path) {
  const char *ascii_end = path->start;
  while (ascii_end < path->end && (unsigned char)*ascii_end < 0x80)
    ascii_end++;
  Span whole = *path;
  const Expr *expr = check_path_in_text(compiler, path);
  if (!failed(compiler) || ascii_end == whole.end || ascii_end == whole.start)
    return expr;
  compiler->fault = (Fault){0};
  *path = (Span){whole.start, ascii_end - (ascii_end[-1] == '.')};
  return check_path_in_text(compiler, path);
}

// Reads what follows a `$`, and moves past it.
static const Expr *check_insertion(Compiler *compiler, const char **at) {
  const char *start = *at;
  const Expr *expr;
  if (*start == '(') {
    expr = check_any(compiler, parse_bracketed(compiler, start, at), NULL);
  } else {
    Span path = token_at(start).span;
    expr = check_named(compiler, &path);
    *at = path.end;
  }
  if (collection_of(expr) && (expr->op != EXPR_FIELD || expr->field->shape != SHAPE_SET))
    return fail(compiler, start, "this holds many values; show one of them, as in `$(trust[ada])`");
  // An entity shows as its title, and as its name if it has none.
  return expr->op == EXPR_FIELD && expr->field->index == FIELD_TITLE ? expr->a : expr;
}

// Ke$ha and $USD are no slips of the pen, so there a name that means nothing is only text.
static bool may_be_plain(const char *text, const char *dollar) {
  return dollar[1] != '(' && ((dollar > text && isalpha((unsigned char)dollar[-1])) ||
                              (isupper((unsigned char)dollar[1]) && !islower((unsigned char)dollar[2])));
}

// What is wrong with the name as the start of a path, if anything.
static Fault fault_of_name(Compiler *compiler, const char *name) {
  Span first = {name, name_end(name)};
  check_named(compiler, &first);
  Fault fault = compiler->fault;
  compiler->fault = (Fault){0};
  return fault;
}

Template check_template(Compiler *compiler, const char *text) {
  ARRAY(Piece) pieces = {0};
  const char *literal = text;
  for (const char *at = text; !failed(compiler) && (at = strchr(at, '$'));) {
    const char *dollar = at++;
    // A world's own field or entity called `plural` wins.
    bool selects = starts_selection(at) && fault_of_name(compiler, at).at;
    if ((*at != '(' && name_end(at) == at) ||
        (!selects && may_be_plain(text, dollar) && fault_of_name(compiler, at).unknown))
      continue;
    if (dollar > literal)
      ARRAY_PUSH(pieces,
                 (Piece){.literal = arena_substring(compiler->arena, literal, (size_t)(dollar - literal))});
    Piece piece = selects ? check_selection(compiler, &at) : (Piece){.expr = check_insertion(compiler, &at)};
    ARRAY_PUSH(pieces, piece);
    literal = at;
  }
  if (*literal)
    ARRAY_PUSH(pieces, (Piece){.literal = literal});
  Template template;
  ARENA_KEEP(compiler->arena, template, pieces);
  ARRAY_FREE(pieces);
  return template;
}

uint32_t template_variables(Template template) {
  uint32_t variables = 0;
  EACH(piece, template) {
    variables |= piece->expr ? piece->expr->variables : 0;
    if (!piece->selection)
      continue;
    EACH(each, piece->selection->cases)
      variables |= (each->value ? each->value->variables : 0) | template_variables(each->text);
  }
  return variables;
}
