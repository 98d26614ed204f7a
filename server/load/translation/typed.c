// Warns of verbs, aliases and built-in commands that players could not type as they were meant.
#include <ctype.h>

#include "proto/base/unicode.h"
#include "server/load/translation/catalog.h"
#include "server/world/phrases.h"

// In one letter case, without spaces, and with a bare `$` for each parameter.
static const char *shape_of(Loader *loader, const char *command) {
  Buffer folded = {0};
  unicode_fold(&folded, command);
  char *shape = arena_zeroed(&loader->arena, folded.size + 1);
  char *end = shape;
  for (const char *at = buffer_string(&folded); *at; at++) {
    if (*at != ' ')
      *end++ = *at;
    if (at[0] == '$' && at[1] == '(' && strchr(at, ')'))
      at = strchr(at, ')');
    else if (*at == '$')
      while (isalnum((unsigned char)at[1]) || at[1] == '_')
        at++;
  }
  buffer_free(&folded);
  return shape;
}

static const char *shape_of_phrase(Loader *loader, const Phrase *phrase, const char *text) {
  bool object_follows = phrase->takes_object && !strchr(text, '$');
  return shape_of(loader, object_follows ? arena_format(&loader->arena, "%s $", text) : text);
}

static bool has_comma(const char *text) {
  return strpbrk(text, ",;") || strstr(text, "、") || strstr(text, "，");
}

// Fills `commands`, from a shape to its Phrase.
static void check_commands(Loader *loader, uint32_t language, Names *commands) {
  const Node *phrases = node_get(node_get(loader->root, "world"), "phrases");
  for (const Phrase *phrase = PHRASES; phrase->name; phrase++) {
    if (!phrase->is_command)
      continue;
    const char *text = phrase_in(loader->world, language, phrase->english);
    const char *shape = shape_of_phrase(loader, phrase, text);
    const Node *node = given_in_language(loader, node_get(phrases, phrase->name), language);
    if (node && has_comma(text))
      report_warning(loader, node->place, "`%.100s` is read as one command; a built-in one has one wording",
                     text);
    const Phrase *other = names_get(commands, shape);
    if (!other) {
      names_put(commands, shape, phrase);
      continue;
    }
    node = node ? node : given_in_language(loader, node_get(phrases, other->name), language);
    if (node)
      report_warning(loader, node->place, "`%.100s` stands for both `%s` and `%s`; give each its own words",
                     text, other->english, phrase->english);
  }
}

// A world may mean to replace a built-in command, and then so may its translations.
static bool replaces(Loader *loader, const CatalogText *verbs, const Phrase *phrase) {
  const char *english = shape_of_phrase(loader, phrase, phrase_in(loader->world, 0, phrase->english));
  EACH_ITEM(verb, verbs->original)
    if (strcmp(shape_of(loader, verb->text), english) == 0)
      return true;
  return false;
}

static void check_list(Loader *loader, const CatalogText *text, const Node *list, const Names *commands) {
  bool are_verbs = path_ends_with(text->id, "/verbs");
  EACH_ITEM(item, list) {
    if (list->translation->from_file && has_comma(item->text) &&
        (text->is_optional || !has_comma(text->source)))
      report_warning(loader, item->place, "`%.100s` is read as one %s; put each on a line of its own",
                     item->text, are_verbs ? "verb" : "alias");
    const Phrase *hidden = are_verbs ? names_get(commands, shape_of(loader, item->text)) : NULL;
    if (hidden && !replaces(loader, text, hidden))
      report_warning(loader, item->place, "the verb `%.100s` hides the built-in command `%s`", item->text,
                     hidden->english);
  }
}

void check_typed_texts(Loader *loader, uint32_t language) {
  Names commands = {0};
  check_commands(loader, language, &commands);
  EACH(text, loader->catalog->texts)
    if (text->sort == TEXT_LIST && text->renditions[language].target)
      check_list(loader, text, text->renditions[language].node, &commands);
  names_free(&commands);
}
