// Makes a language's XLIFF file anew from the catalog, keeping all that translators have put into the old
// one.
#include "proto/base/file.h"

#include "proto/base/plural.h"
#include "server/load/translation/catalog.h"

static const char *state_of(const Rendition *rendition, bool is_kept) {
  if (!rendition->target)
    return rendition->is_apart ? "" : "needs-translation";
  if (rendition->needs_review)
    return "needs-review-translation";
  const char *state = is_kept ? rendition->unit->state : "";
  return strcmp(state, "final") == 0 || strcmp(state, "signed-off") == 0 ? state : "translated";
}

// Such as "Plural forms: one (as for 1), other."
static void describe_forms(Buffer *out, PluralType type, const char *language) {
  buffer_format(out, "%s%s forms: ", out->size ? " " : "", type == PLURAL_CARDINAL ? "Plural" : "Ordinal");
  PluralExamples examples = plural_examples(type, language);
  for (Plural category = 0; category < PLURAL_OTHER; category++)
    if (examples.numbers[category] >= 0)
      buffer_format(out, "%s (as for %d), ", PLURAL_NAMES[category], examples.numbers[category]);
  buffer_add(out, "other.");
}

static const char *note_for(Loader *loader, const CatalogText *text, uint32_t language) {
  bool counts = strstr(text->source, "$plural(") || strstr(text->source, "[plural ");
  bool ranks = strstr(text->source, "$ordinal(") || strstr(text->source, "[ordinal ");
  if (!counts && !ranks)
    return text->guidance;
  const char *tag = loader->world->schema->languages.items[language];
  Buffer note = {0};
  buffer_add(&note, text->guidance ? text->guidance : "");
  if (counts)
    describe_forms(&note, PLURAL_CARDINAL, tag);
  if (ranks)
    describe_forms(&note, PLURAL_ORDINAL, tag);
  const char *kept = arena_string(&loader->arena, note.data);
  buffer_free(&note);
  return kept;
}

static XliffUnit unit_for(Loader *loader, const CatalogText *text, uint32_t language) {
  const Rendition *rendition = &text->renditions[language];
  const XliffUnit *old = rendition->unit;
  XliffUnit unit = {text->id,
                    text->source,
                    rendition->target ? rendition->target : "",
                    .place = text->place,
                    .guidance = note_for(loader, text, language),
                    .is_closed = rendition->is_apart};
  unit.place.file = xliff_text(&loader->arena, unit.place.file);
  bool is_kept = old && rendition->target && strcmp(old->target, rendition->target) == 0;
  unit.state = state_of(rendition, is_kept);
  // Tools that work through PO take all else for fuzzy.
  unit.approved = rendition->target && !rendition->needs_review;
  if (rendition->is_apart) {
    unit.target = old ? old->target : "";
    unit.guidance =
        arena_format(&loader->arena, "Translated at %s:%u, together with the lines around it.",
                     xliff_text(&loader->arena, rendition->node->place.file), rendition->node->place.line);
  }
  if (!old)
    return unit;
  unit.notes = old->notes;
  if (rendition->needs_review) {
    bool was_in_review =
        old->previous_source && strncmp(old->state, "needs-review", strlen("needs-review")) == 0;
    unit.previous_source = was_in_review ? old->previous_source : old->source;
    unit.previous_source = strcmp(unit.previous_source, text->source) == 0 ? NULL : unit.previous_source;
  }
  return unit;
}

// A text may come back, and then so does its translation.
static void keep_unused(Loader *loader, const Xliff *old, const bool *is_used, Xliff *out) {
  uint32_t number = 0;
  for (uint32_t index = 0; index < old->units.count; index++) {
    XliffUnit unit = old->units.items[index];
    if (is_used[index] || !*unit.target)
      continue;
    unit.id = arena_format(&loader->arena, "unused/%u", ++number);
    unit.place = (Place){0};
    unit.guidance = "The world no longer has this text.";
    unit.is_closed = true;
    unit.approved = !xliff_awaits_review(&unit);
    ARRAY_PUSH(out->units, unit);
  }
}

// A world of one file knows its own translations by this.
static const char *original_of(Loader *loader, const Xliff *old) {
  if (old && *old->original)
    return old->original;
  return loader->document_count == 1 ? xliff_text(&loader->arena, loader->sources.items[0]->path) : "world";
}

void export_catalog(Loader *loader, uint32_t language, TranslationFile *out) {
  const char *const *tags = loader->world->schema->languages.items;
  const Xliff *old = loader->catalog->files[language];
  Xliff xliff = {old ? old->path : arena_format(&loader->arena, "%s.xlf", tags[language]),
                 original_of(loader, old), language ? tags[0] : "en",
                 .target_language = old && *old->target_language ? old->target_language : tags[language]};
  out->path = shown_path(loader, xliff.path);
  if (!old && link_status(out->path).type != NO_FILE)
    report_error(loader, (Place){.file = xliff.path},
                 "this is of another world or language; move it away first");
  bool *is_used = NEW_ARRAY(bool, old ? old->units.count + 1 : 1);
  EACH(text, loader->catalog->texts) {
    const Rendition *rendition = &text->renditions[language];
    if (!language && text->sort != TEXT_PHRASE)
      continue;
    if (old && rendition->unit)
      is_used[rendition->unit - old->units.items] = true;
    ARRAY_PUSH(xliff.units, unit_for(loader, text, language));
  }
  if (old)
    keep_unused(loader, old, is_used, &xliff);
  xliff_write(&out->contents, &xliff);
  if (out->contents.size > MAX_XLIFF_SIZE || xliff.units.count > MAX_XLIFF_UNITS)
    report_error(loader, (Place){.file = xliff.path}, "this would be past the limit of %d MiB or %d units",
                 MAX_XLIFF_SIZE >> 20, MAX_XLIFF_UNITS);
  free(is_used);
  ARRAY_FREE(xliff.units);
}
