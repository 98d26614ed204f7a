// Decides which translation of each text is used, puts it into the tree, and tells what is still missing.
#include "server/load/translation/catalog.h"

static bool is_blank(const char *text) {
  return !text[strspn(text, " \t\r\n")];
}

// Some tools fill an untranslated unit's target with its source.
static const char *target_of(const XliffUnit *unit) {
  if (!unit || is_blank(unit->target))
    return NULL;
  bool is_new = strcmp(unit->state, "new") == 0 || strcmp(unit->state, "needs-translation") == 0;
  return is_new && !unit->approved && strcmp(unit->target, unit->source) == 0 ? NULL : unit->target;
}

static const char *place_text(Loader *loader, Place place) {
  return arena_format(&loader->arena, "%s:%u:%u", shown_path(loader, place.file), place.line, place.column);
}

static Node *tree_of(Loader *loader, const CatalogText *text, const XliffUnit *unit) {
  if (text->sort != TEXT_LIST)
    return node_scalar(loader, unit->target, unit->place);
  Node *list = node_new(loader, NODE_LIST, unit->place);
  char *rest = arena_string(&loader->arena, unit->target);
  for (const char *line; (line = strsep(&rest, "\r\n"));)
    if (!is_blank(line))
      node_append(loader, list, node_scalar(loader, line + strspn(line, " \t"), unit->place));
  return list;
}

// Where both the world and the file have a translation, the file's is the translator's latest word, unless
// the source has changed since.
static void apply(Loader *loader, const CatalogText *text, Rendition *rendition, uint32_t language) {
  const XliffUnit *unit = rendition->unit;
  const char *target = target_of(unit);
  if (rendition->is_apart) {
    if (target)
      report_warning(loader, unit->place, "this is not used: %s is translated at %s, and not one for one",
                     text->what, place_text(loader, rendition->node->place));
    return;
  }
  const char *written = catalog_text_of(loader, rendition->node);
  bool is_stale = target && (rendition->is_guess || strcmp(unit->source, text->source) != 0);
  bool differs = target && strcmp(written, target) != 0;
  bool from_file = differs && (is_blank(written) || !is_stale);
  if (from_file && !is_blank(written))
    report_warning(loader, rendition->node->place,
                   "%s has another translation of this, which is used; make them alike, or take this one out",
                   place_text(loader, unit->place));
  if (from_file)
    node_become(rendition->node, tree_of(loader, text, unit));
  rendition->target = from_file ? target : is_blank(written) ? NULL : written;
  rendition->needs_review = target && (from_file || !differs) && (is_stale || xliff_awaits_review(unit));
  if (!rendition->target)
    return;
  Translation translation = {text->original, from_file, from_file && rendition->needs_review};
  rendition->node->translation = arena_copy(&loader->arena, &translation, sizeof translation);
  rendition->node->language = (uint8_t)language;
  const char *mismatch = text->sort == TEXT_YARN
                             ? yarn_mismatch(loader, text->source, rendition->target, translation.is_draft)
                             : NULL;
  if (mismatch && !report_mismatch(loader, &translation, rendition->node->place, mismatch))
    rendition->node->text = "";
}

static void pass_on_quoted(Loader *loader) {
  Catalog *catalog = loader->catalog;
  EACH(quoted, catalog->quoted) {
    QuotedTranslation *table = names_get(&catalog->quoted_translations, quoted->written);
    for (uint32_t language = 1; language < loader->world->schema->languages.count; language++) {
      const Node *node = catalog->texts.items[quoted->index].renditions[language].node;
      if (node && node->translation && node->translation->from_file)
        table[language] = (QuotedTranslation){arena_string(&loader->world->arena, node->text),
                                              place_text(loader, node->place), node->translation->is_draft};
    }
  }
  loader->compiler.translations = &catalog->quoted_translations;
}

void apply_translations(Loader *loader) {
  EACH(text, loader->catalog->texts)
    for (uint32_t language = 0; language < loader->world->schema->languages.count; language++)
      if (text->renditions[language].node)
        apply(loader, text, &text->renditions[language], language);
  pass_on_quoted(loader);
}

// Whether readers of the language get it in that one or in a variant of it.
static bool is_translated(const Schema *schema, const CatalogText *text, uint32_t language) {
  const char *source_language = text->sort == TEXT_PHRASE ? "en" : schema->languages.items[0];
  if (text->is_optional || languages_are_related(schema->languages.items[language], source_language))
    return true;
  for (uint32_t serving = language;; serving = schema_fallback(schema, serving)) {
    if (text->renditions[serving].target || text->renditions[serving].is_apart)
      return languages_are_related(schema->languages.items[serving], schema->languages.items[language]);
    if (!serving)
      return false;
  }
}

Coverage count_coverage(Loader *loader, uint32_t language) {
  const Schema *schema = loader->world->schema;
  Coverage coverage = {.language =
                           arena_string(&loader->diagnostics->arena, schema->languages.items[language])};
  EACH(text, loader->catalog->texts) {
    coverage.texts += language || text->sort == TEXT_PHRASE;
    coverage.untranslated += !is_translated(schema, text, language);
    coverage.to_review += text->renditions[language].needs_review;
  }
  return coverage;
}

static void report_language(Loader *loader, uint32_t language) {
  const Schema *schema = loader->world->schema;
  const char *tag = schema->languages.items[language];
  uint32_t phrases = 0;
  EACH(text, loader->catalog->texts) {
    const Rendition *rendition = &text->renditions[language];
    bool is_missing = !is_translated(schema, text, language);
    phrases += is_missing && text->sort == TEXT_PHRASE;
    if (is_missing && text->sort != TEXT_PHRASE)
      report_on_language(loader, text->place, language, "%.300s is not translated into `%s`", text->what,
                         tag);
    if (rendition->needs_review)
      report_on_language(loader, rendition->unit->place, language, "the translation of %.300s needs review",
                         text->what);
  }
  check_typed_texts(loader, language);
  const Xliff *file = loader->catalog->files[language];
  if (phrases)
    report_on_language(
        loader, (Place){.file = file ? file->path : loader->sources.items[0]->path}, language,
        "%u of the engine's own phrases %s not translated into `%s`; `troupe translate` lists them", phrases,
        phrases == 1 ? "is" : "are", tag);
  Coverage coverage = count_coverage(loader, language);
  if (language || coverage.untranslated || file)
    ARRAY_PUSH(loader->diagnostics->coverage, coverage);
}

void report_coverage(Loader *loader) {
  for (uint32_t language = 0; language < loader->world->schema->languages.count; language++)
    report_language(loader, language);
}
