#include "server/load/translation/catalog.h"

#include <ctype.h>

// The file's name says the language, and `target-language` does where the name says another thing, as in
// `texts.xlf`. Tools turn `de` into `de-DE` there.
static const char *language_of(Loader *loader, const Xliff *xliff) {
  const char *name = strrchr(xliff->path, '/') ? strrchr(xliff->path, '/') + 1 : xliff->path;
  const char *stem = arena_substring(&loader->arena, name, (size_t)(strrchr(name, '.') - name));
  const char *stated = xliff->target_language;
  return !*stated || (languages_are_related(stem, stated) && is_language_tag(stem)) ? stem : stated;
}

void catalog_read_file(Loader *loader, const Source *source) {
  Xliff *xliff = ARENA_NEW(&loader->arena, Xliff);
  if (!xliff_read(loader, source->path, source->data, source->size, xliff))
    return;
  Place place = {.file = source->path};
  int language = add_language(loader, language_of(loader, xliff), place);
  const Xliff *other = language < 0 ? NULL : loader->catalog->files[language];
  if (other)
    report_error(loader, place, "this and %s are both for `%s`; see their `target-language`",
                 shown_path(loader, other->path), loader->world->schema->languages.items[language]);
  if (language < 0 || other)
    ARRAY_FREE(xliff->units);
  else
    loader->catalog->files[language] = xliff;
}

bool catalog_is_of_use(const Loader *loader) {
  const Schema *schema = loader->world->schema;
  return schema->languages.count > 1 || !languages_are_related(schema->languages.items[0], "en");
}

bool catalog_has_files(const Loader *loader) {
  for (uint32_t language = 0; language < loader->world->schema->languages.count; language++)
    if (loader->catalog->files[language])
      return true;
  return false;
}

void catalog_translate(Loader *loader) {
  gather_texts(loader);
  for (uint32_t language = 0; language < loader->world->schema->languages.count; language++)
    if (loader->catalog->files[language])
      pair_units(loader, language);
  apply_translations(loader);
}

void catalog_free(Catalog *catalog) {
  for (size_t language = 0; language < LENGTH_OF(catalog->files); language++)
    if (catalog->files[language])
      ARRAY_FREE(catalog->files[language]->units);
  ARRAY_FREE(catalog->texts);
  ARRAY_FREE(catalog->quoted);
  names_free(&catalog->quoted_translations);
  names_free(&catalog->speakers_by_title);
  map_free(&catalog->gathered);
  free(catalog);
}

Node *catalog_place_in(Loader *loader, Node *holder, uint32_t language) {
  const char *const *tags = loader->world->schema->languages.items;
  Node *given = (Node *)given_in_language(loader, holder, language);
  if (given || !loader->catalog->files[language])
    return given;
  if (holder->type != NODE_MAP) {
    Node *original = arena_copy(&loader->arena, holder, sizeof *holder);
    node_become(holder, node_new(loader, NODE_MAP, holder->place));
    node_put(loader, holder, tags[0], original);
  }
  Node *blank = node_find(holder, tags[language]);
  return blank ? blank : node_put(loader, holder, tags[language], node_scalar(loader, "", holder->place));
}

static void add_trimmed(Buffer *out, const char *text) {
  buffer_add(out, text);
  while (out->size && out->data[out->size - 1] == '\n')
    buffer_truncate(out, out->size - 1);
}

const char *catalog_text_of(Loader *loader, const Node *node) {
  const char *text = node->text;
  if (node->type != NODE_SCALAR || (*text && strchr(text, 0)[-1] == '\n')) {
    Buffer lines = {0};
    EACH_ITEM(item, node) {
      buffer_add(&lines, lines.size ? "\n" : "");
      add_trimmed(&lines, item->text);
    }
    text = arena_string(&loader->arena, buffer_string(&lines));
    buffer_free(&lines);
  }
  return xliff_text(&loader->arena, text);
}

Rendition *catalog_add(Loader *loader, CatalogText text) {
  if (text.original) {
    text.source = catalog_text_of(loader, text.original);
    text.place = text.original->place;
  }
  text.id = xliff_text(&loader->arena, text.id);
  text.renditions = ARENA_ARRAY(&loader->arena, Rendition, loader->world->schema->languages.count);
  ARRAY_PUSH(loader->catalog->texts, text);
  return text.renditions;
}

void catalog_add_held(Loader *loader, Node *holder, CatalogText text) {
  const Schema *schema = loader->world->schema;
  bool first_is_source = text.sort != TEXT_PHRASE || languages_are_related(schema->languages.items[0], "en");
  const Node *original = first_is_source ? given_in_language(loader, holder, 0) : NULL;
  bool is_malformed = original && original->type != NODE_SCALAR && text.sort != TEXT_LIST;
  if (!holder || is_malformed || !(original || text.source) ||
      map_get(&loader->catalog->gathered, (uintptr_t)holder))
    return;
  map_put(&loader->catalog->gathered, (uintptr_t)holder, true);
  Node *places[MAX_LANGUAGES];
  // Backwards, since making the holder a map moves its first language.
  for (uint32_t language = schema->languages.count; language-- > first_is_source;)
    places[language] = catalog_place_in(loader, holder, language);
  text.original = original ? given_in_language(loader, holder, 0) : NULL;
  Rendition *renditions = catalog_add(loader, text);
  for (uint32_t language = first_is_source; language < schema->languages.count; language++)
    renditions[language].node = places[language];
}

size_t id_list_length(const char *id) {
  const char *slash = strrchr(id, '/');
  return slash && isdigit((unsigned char)slash[1]) ? (size_t)(slash - id) : strlen(id);
}
