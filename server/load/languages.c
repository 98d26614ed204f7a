#include <ctype.h>

#include "server/load/loader.h"

enum { LONGEST_TAG = 35 };

int language_named(const Loader *loader, const char *tag) {
  return schema_language_named(loader->world->schema, tag, strlen(tag));
}

bool is_language_tag(const char *tag) {
  bool well_formed = isalpha((unsigned char)*tag) && strlen(tag) <= LONGEST_TAG;
  for (const char *at = tag; *at; at++)
    well_formed &= isalnum((unsigned char)*at) || *at == '-' || *at == '_';
  return well_formed;
}

int add_language(Loader *loader, const char *tag, Place place) {
  Schema *schema = loader->world->schema;
  if (language_named(loader, tag) >= 0)
    return language_named(loader, tag);
  if (!is_language_tag(tag)) {
    report_error(loader, place, "`%.60s` is not a language tag such as `en` or `pt-BR`", tag);
    return -1;
  }
  if (schema->languages.count == MAX_LANGUAGES) {
    report_error(loader, place, "a world is limited to %d languages", MAX_LANGUAGES);
    return -1;
  }
  char *kept = arena_string(&schema->arena, tag);
  for (char *at = kept; (at = strchr(at, '_'));)
    *at = '-';
  ARRAY_PUSH(schema->languages, kept);
  return (int)schema->languages.count - 1;
}

static void declare_language(Loader *loader, const Node *node) {
  int earlier = language_named(loader, node->text);
  if (earlier >= 0)
    report_error(loader, node->place, "the language `%s` is listed twice", node->text);
  else
    add_language(loader, node->text, node->place);
}

void declare_languages(Loader *loader, Node **documents, uint32_t count) {
  Schema *schema = loader->world->schema;
  for (uint32_t i = 0; i < count && !schema->languages.count; i++)
    EACH_ITEM(language, node_get(node_get(documents[i], "world"), "languages"))
      if (language->type == NODE_SCALAR)
        declare_language(loader, language);
  if (!schema->languages.count)
    ARRAY_PUSH(schema->languages, "en");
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
    language = schema_fallback(loader->world->schema, language);
  return language;
}

const Node *in_language(const Loader *loader, const Node *node, uint32_t language) {
  return given_in_language(loader, node, serving_language(loader, node, language));
}
