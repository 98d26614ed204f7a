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

static void check_blank(Loader *loader, const Phrase *phrase, const Node *text) {
  if (text && !strstr(text->text, PHRASE_BLANK) != !strstr(phrase->english, PHRASE_BLANK))
    report_error(loader, text->place, "this must have `" PHRASE_BLANK "` if and only if the English has: %s",
                 phrase->english);
}

void compile_phrases(Loader *loader) {
  World *world = loader->world;
  EACH_CHILD(node, node_get(node_get(loader->root, "world"), "phrases")) {
    const Phrase *phrase = find_phrase(loader, node);
    if (!phrase)
      continue;
    const char **by_language = ARENA_ARRAY(&world->arena, const char *, world->schema->languages.count);
    for (uint32_t language = 0; language < world->schema->languages.count; language++) {
      check_blank(loader, phrase, given_in_language(loader, node, language));
      const Node *text = in_language(loader, node, language);
      by_language[language] = text ? keep_string(loader, text->text) : phrase->english;
    }
    names_put(&world->phrases_by_english, phrase->english, by_language);
  }
}
