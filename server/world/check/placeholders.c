// A translation must show all that its original shows, and nothing that the original does not read. What it
// selects by is its own affair, since languages differ in which words change with number or gender.
#include "server/world/check/check.h"

// Its source without spaces, and without the texts in quotes, which a translator changes.
static const char *placeholder_key(Compiler *compiler, const Expr *expr) {
  const char *source = arena_substring(&compiler->scratch, expr->source, expr->source_length);
  char *key = arena_zeroed(&compiler->scratch, expr->source_length + 1);
  char *end = key;
  for (Token token = token_at(source); token.type != TOKEN_END; token = token_at(token.span.end))
    if (token.type != TOKEN_STRING)
      end = mempcpy(end, token.span.start, (size_t)(token.span.end - token.span.start));
  return key;
}

typedef struct Placeholders {
  Names shown; // to their expressions
  Names read;
} Placeholders;

static void gather(Compiler *compiler, Template template, Placeholders *out) {
  EACH(piece, template) {
    if (!piece->expr || piece->expr->op == EXPR_CONSTANT)
      continue;
    const char *key = placeholder_key(compiler, piece->expr);
    names_put(&out->read, key, piece->expr);
    if (!piece->selection) {
      names_put(&out->shown, key, piece->expr);
      continue;
    }
    EACH(each, piece->selection->cases)
      gather(compiler, each->text, out);
  }
}

static void require_all(Compiler *compiler, const Names *wanted, const Names *present, const char *at,
                        const char *verb, const char *contrast) {
  EACH(entry, wanted->entries) {
    const Expr *expr = entry->value;
    Span source = {expr->source, expr->source + expr->source_length};
    bool is_path = token_at(source.start).type == TOKEN_NAME && token_at(source.start).span.end >= source.end;
    if (!names_get(present, entry->name))
      fail(compiler, at, "this translation %s `$%s%.*s%s`, which the original %s", verb, is_path ? "" : "(",
           SHOW_SPAN(source), is_path ? "" : ")", contrast);
  }
}

bool compare_placeholders(Compiler *compiler, Template original, Template translation, const char *at) {
  Placeholders sides[2] = {0};
  gather(compiler, original, &sides[0]);
  gather(compiler, translation, &sides[1]);
  require_all(compiler, &sides[1].shown, &sides[0].read, at, "has", "does not");
  require_all(compiler, &sides[0].shown, &sides[1].shown, at, "lacks", "has");
  for (size_t i = 0; i < LENGTH_OF(sides); i++) {
    names_free(&sides[i].shown);
    names_free(&sides[i].read);
  }
  return !failed(compiler);
}
