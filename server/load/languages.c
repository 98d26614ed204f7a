#include <ctype.h>
#include <strings.h>

#include "server/load/loader.h"

enum { LONGEST_TAG = 35 };

static int tag_character(char character) {
  return character == '_' ? '-' : tolower((unsigned char)character);
}

static int language_with_prefix(const Schema *schema, const char *tag, size_t length) {
  for (uint32_t language = 0; language < schema->languages.count; language++) {
    const char *known = schema->languages.items[language];
    size_t same = 0;
    while (same < length && tag_character(known[same]) == tag_character(tag[same]))
      same++;
    if (same == length && !known[same])
      return (int)language;
  }
  return -1;
}

int language_named(const Loader *loader, const char *tag) {
  return language_with_prefix(loader->world->schema, tag, strlen(tag));
}

static void declare_language(Loader *loader, const Node *node) {
  Schema *schema = loader->world->schema;
  char *tag = arena_string(&schema->arena, node->text);
  bool well_formed = isalpha((unsigned char)*tag) && strlen(tag) <= LONGEST_TAG;
  for (char *at = tag; *at; at++) {
    *at = (char)(*at == '_' ? '-' : *at);
    well_formed &= isalnum((unsigned char)*at) || *at == '-';
  }
  if (!well_formed)
    report_error(loader, node->place, "`%.60s` is not a language tag such as `en` or `pt-BR`", node->text);
  else if (language_named(loader, tag) >= 0)
    report_error(loader, node->place, "the language `%s` is listed twice", tag);
  else if (schema->languages.count == MAX_LANGUAGES)
    report_error(loader, node->place, "a world is limited to %d languages", MAX_LANGUAGES);
  else
    ARRAY_PUSH(schema->languages, tag);
}

void declare_languages(Loader *loader, Node **documents, uint32_t count) {
  Schema *schema = loader->world->schema;
  for (uint32_t i = 0; i < count && !schema->languages.count; i++)
    EACH_ITEM(language, node_get(node_get(documents[i], "world"), "languages"))
      if (language->type == NODE_SCALAR)
        declare_language(loader, language);
  if (!schema->languages.count)
    ARRAY_PUSH(schema->languages, "en");
  texts_init(&loader->world->texts, schema->languages.count);
}

uint32_t fallback_language(const Loader *loader, uint32_t language) {
  const Schema *schema = loader->world->schema;
  const char *tag = schema->languages.items[language];
  for (size_t length = strlen(tag); language && length-- > 1;) {
    int wider = tag[length] == '-' ? language_with_prefix(schema, tag, length) : -1;
    if (wider >= 0)
      return (uint32_t)wider;
  }
  return 0;
}

static bool is_empty(const Node *node) {
  return node_is_blank(node) || (node->type == NODE_LIST && !node->count);
}

const Node *given_in_language(const Loader *loader, const Node *node, uint32_t language) {
  if (!node || node->type != NODE_MAP)
    return language == 0 && !is_empty(node) ? node : NULL;
  EACH_CHILD(entry, node)
    if (language_named(loader, entry->key) == (int)language && !is_empty(entry))
      return entry;
  return NULL;
}

// The language whose entry a reader of this one gets.
static uint32_t serving_language(const Loader *loader, const Node *node, uint32_t language) {
  while (language && !given_in_language(loader, node, language))
    language = fallback_language(loader, language);
  return language;
}

const Node *in_language(const Loader *loader, const Node *node, uint32_t language) {
  return given_in_language(loader, node, serving_language(loader, node, language));
}

bool is_untranslated(const Loader *loader, const Node *node, uint32_t language) {
  const char *const *tags = loader->world->schema->languages.items;
  const char *wanted = tags[language];
  const char *served = tags[serving_language(loader, node, language)];
  size_t length = strcspn(wanted, "-");
  bool related = strcspn(served, "-") == length && strncasecmp(wanted, served, length) == 0;
  return !related && given_in_language(loader, node, 0);
}

void check_translated(Loader *loader, const Node *node, const char *what) {
  for (uint32_t language = 1; language < loader->world->schema->languages.count; language++)
    if (is_untranslated(loader, node, language))
      report_untranslated(loader, given_in_language(loader, node, 0)->place, language,
                          arena_format(&loader->arena, "`%s`", what));
}
