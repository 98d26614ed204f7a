// Compiles the text of Yarn's lines, options and commands, in each language.
#include "server/load/translation/checks.h"
#include "server/load/yarn/syntax.h"
#include "server/world/markup.h"

static void check_markup(Loader *loader, YarnPieces pieces, Place place) {
  Buffer *text = &loader->yarn->literal;
  bool has_tags = false;
  EACH(piece, pieces)
    has_tags |= piece->literal && strchr(piece->literal, '[');
  if (!has_tags)
    return;
  buffer_truncate(text, 0);
  EACH(piece, pieces)
    buffer_add(text, piece->literal ? piece->literal : "x");
  const char *problem = markup_read(&loader->arena, text->data, "en").problem;
  if (problem)
    report_warning(loader, place, "%s, so it is shown as text; for a bracket, write `\\[`", problem);
}

Template compile_yarn_pieces(Loader *loader, const Dialogue *dialogue, YarnPieces pieces) {
  Piece *compiled = ARENA_ARRAY(&loader->world->arena, Piece, pieces.count);
  uint32_t count = 0;
  EACH(piece, pieces) {
    const Expr *expr =
        piece->expr ? yarn_raw(loader, compile_yarn_value(loader, dialogue, piece->expr)).expr : NULL;
    // The world's own values are shown as in its other texts.
    if (expr && expr->op == EXPR_YARN && expr->value == YARN_TO_STRING)
      expr = expr->a;
    if (piece->literal || (expr && !report_yarn_fault(loader, piece->expr->place)))
      compiled[count++] = (Piece){piece->literal, .expr = expr};
  }
  return (Template){compiled, count};
}

// NULL if its readers get the first language.
static const Node *translation_of(const Loader *loader, const YarnLine *line, uint32_t language) {
  while (language && line->translations && node_is_blank(line->translations[language]))
    language = schema_fallback(loader->world->schema, language);
  return language && line->translations ? line->translations[language] : NULL;
}

const Template *compile_yarn_text(Loader *loader, const Dialogue *dialogue, const YarnText *text) {
  uint32_t language_count = loader->world->schema->languages.count;
  Template *by_language = ARENA_ARRAY(&loader->world->arena, Template, language_count);
  const YarnText *original = text->shadowed ? names_get(&loader->yarn->lines_by_id, text->shadowed) : NULL;
  const YarnLine *line = &(original ? original : text)->line;
  // A `dice` draws the same in every language, and translations use up no draws.
  uint32_t first_draw = loader->compiler.draw;
  by_language[0] = compile_yarn_pieces(loader, dialogue, text->pieces);
  check_markup(loader, text->pieces, text->line.place);
  uint32_t next_draw = loader->compiler.draw;
  for (uint32_t language = 1; language < language_count; language++) {
    const Node *translation = translation_of(loader, line, language);
    by_language[language] = by_language[0];
    if (!translation)
      continue;
    YarnPieces pieces = parse_translated_line(loader, line, translation);
    loader->compiler.draw = first_draw;
    by_language[language] = compile_yarn_pieces(loader, dialogue, pieces);
    check_markup(loader, pieces, translation->place);
    check_translated_markup(loader, translation, pieces, text->pieces);
  }
  loader->compiler.draw = next_draw;
  return by_language;
}

static void add_speaker(Loader *loader, const char *name, const Blueprint *entity, Names *shared) {
  World *world = loader->world;
  Buffer *folded = &loader->yarn->literal;
  speaker_key(folded, name);
  const Blueprint *known = names_get(&world->speakers_by_name, folded->data);
  if (!known)
    names_put(&world->speakers_by_name, keep_string(loader, folded->data), entity);
  else if (known != entity)
    names_put(shared, keep_string(loader, folded->data), known);
}

// A name comes before a title. A title that several have names none of them.
void list_speakers(Loader *loader) {
  World *world = loader->world;
  if (!loader->yarn)
    return;
  Names shared = {0};
  EACH(entity, world->entities)
    if (entity->kind && entity->kind->index != WORLD_KIND)
      EACH(start, starts_for(world, entity, schema_builtin(world->schema, FIELD_TITLE)))
        if (start->field->index == FIELD_TITLE && start->value)
          add_speaker(loader, texts_get(&world->texts, start->value, 0), entity, &shared);
  EACH(entry, shared.entries)
    names_put(&world->speakers_by_name, entry->name, NULL);
  names_free(&shared);
  EACH(entity, world->entities)
    if (entity->kind && entity->kind->index != WORLD_KIND) {
      speaker_key(&loader->yarn->literal, entity->name);
      names_put(&world->speakers_by_name, keep_string(loader, loader->yarn->literal.data), entity);
    }
}
