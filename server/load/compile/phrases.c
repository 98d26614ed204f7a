// `world.phrases`
#include "server/world/phrases.h"

#include "server/load/compile/compile.h"

static const Phrase *find_phrase(Loader *loader, const Node *node) {
  Spelling spelling = {.typed = node->key};
  for (const Phrase *phrase = PHRASES; phrase->name; phrase++) {
    if (strcmp(phrase->name, node->key) == 0)
      return phrase;
    spelling_offer(&spelling, phrase->name);
  }
  report_unknown(loader, node->key_place, "unknown phrase", &spelling);
  return NULL;
}

static bool has_same_blanks(const Phrase *phrase, const char *text) {
  bool has_what = strstr(text, PHRASE_BLANK);
  return (has_what == !!strstr(phrase->english, PHRASE_BLANK) || phrase->takes_object) &&
         !strstr(text, PHRASE_LIMIT) == !strstr(phrase->english, PHRASE_LIMIT);
}

// NULL if it is not to be used.
static const char *read_phrase(Loader *loader, const Phrase *phrase, const Node *node) {
  Buffer text = {0};
  blank_fill(&text, node->text, "$(what)", PHRASE_BLANK);
  const char *kept = arena_string(&loader->world->schema->arena, buffer_string(&text));
  buffer_free(&text);
  if (has_same_blanks(phrase, kept))
    return kept;
  const char *message = arena_format(
      &loader->arena, "this must have `" PHRASE_BLANK "`%s if and only if the English has: %s",
      strstr(phrase->english, PHRASE_LIMIT) || strstr(kept, PHRASE_LIMIT) ? " and `" PHRASE_LIMIT "`" : "",
      phrase->english);
  if (node->translation && node->translation->is_draft)
    report_mismatch(loader, node->translation, node->place, message);
  else
    report_error(loader, node->place, "%s", message);
  return NULL;
}

// Readers of English have the engine's own, and need not fall back on another first language.
static const Node *phrase_for(const Loader *loader, const Node *node, uint32_t language) {
  const char *const *tags = loader->world->schema->languages.items;
  const Node *text = in_language(loader, node, language);
  bool is_foreign = text == given_in_language(loader, node, 0) && !languages_are_related(tags[0], "en");
  return is_foreign && languages_are_related(tags[language], "en") ? NULL : text;
}

void compile_phrases(Loader *loader) {
  Schema *schema = loader->world->schema;
  EACH_CHILD(node, node_get(node_get(loader->root, "world"), "phrases")) {
    const Phrase *phrase = find_phrase(loader, node);
    if (!phrase)
      continue;
    const char **label = ARENA_ARRAY(&schema->arena, const char *, schema->languages.count);
    for (uint32_t language = 0; language < schema->languages.count; language++) {
      const Node *text = phrase_for(loader, node, language);
      label[language] = text ? read_phrase(loader, phrase, text) : NULL;
      if (label[language])
        names_put(&schema->phrases, phrase->english, label);
    }
  }
}
