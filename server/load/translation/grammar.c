// Warns of plurals and markup that a translator has broken.
#include <strings.h>

#include "proto/base/plural.h"
#include "server/load/translation/checks.h"
#include "server/world/markup.h"

static const char *tag_of(const Loader *loader, const Node *translation) {
  return loader->world->schema->languages.items[translation->language];
}

// `given` has a bit for each category.
static void require_forms(Loader *loader, const Node *translation, PluralType type, uint32_t given) {
  PluralExamples examples = plural_examples(type, tag_of(loader, translation));
  Buffer missing = {0};
  for (Plural category = 0; category <= PLURAL_OTHER; category++)
    if (!(given >> category & 1) && (examples.numbers[category] >= 0 || category == PLURAL_OTHER))
      buffer_format(&missing, "%s`%s`", missing.size ? ", " : "", PLURAL_NAMES[category]);
  if (missing.size)
    report_warning(loader, translation->place, "this %s lacks %s, which `%s` needs",
                   type == PLURAL_CARDINAL ? "plural" : "ordinal", missing.data, tag_of(loader, translation));
  buffer_free(&missing);
}

// A case for 0, 1 or 2 stands in for the category that is named after that number.
static uint32_t categories_of(const Selection *selection, const Expr *selector) {
  uint32_t given = 0;
  EACH(each, selection->cases) {
    if (!each->value) {
      given |= 1U << each->category;
    } else if (each->value->op == EXPR_CONSTANT) {
      double number =
          selector->type.base == TYPE_NUMBER ? number_real(each->value->value) : each->value->value;
      for (Plural category = PLURAL_ZERO; category <= PLURAL_TWO; category++)
        given |= (uint32_t)(number == (double)category) << category;
    }
  }
  return given;
}

void check_plural_forms(Loader *loader, const Node *translation, Template template) {
  EACH(piece, template) {
    if (!piece->selection)
      continue;
    if (piece->selection->language)
      require_forms(loader, translation, piece->selection->type,
                    categories_of(piece->selection, piece->expr));
    EACH(each, piece->selection->cases)
      check_plural_forms(loader, translation, each->text);
  }
}

static Detail tags_in(Loader *loader, YarnPieces pieces) {
  Buffer *text = &loader->yarn->literal;
  buffer_truncate(text, 0);
  EACH(piece, pieces)
    buffer_add(text, piece->literal ? piece->literal : "x");
  return markup_tags(&loader->arena, buffer_string(text));
}

static void check_plural_tag(Loader *loader, const Node *translation, const Detail *tag, PluralType type) {
  uint32_t given = 0;
  EACH(property, *tag) {
    Plural category = 0;
    while (category <= PLURAL_OTHER && strcasecmp(property->key, PLURAL_NAMES[category]) != 0)
      category++;
    if (category <= PLURAL_OTHER)
      given |= 1U << category;
    else if (strcasecmp(property->key, "value") != 0)
      report_warning(loader, translation->place,
                     "`%.60s` is not `zero`, `one`, `two`, `few`, `many` or `other`; keys are not translated",
                     property->key);
  }
  require_forms(loader, translation, type, given);
}

static bool is_known_tag(const char *name, Detail original) {
  static const char *const ALWAYS[] = {"select", "nomarkup", "b", "i"};
  for (size_t i = 0; i < LENGTH_OF(ALWAYS); i++)
    if (strcmp(name, ALWAYS[i]) == 0)
      return true;
  EACH(tag, original)
    if (strcmp(name, tag->key) == 0)
      return true;
  return false;
}

void check_translated_markup(Loader *loader, const Node *translation, YarnPieces pieces,
                             YarnPieces original) {
  if (!strchr(translation->text, '['))
    return;
  Detail original_tags = tags_in(loader, original);
  Detail tags = tags_in(loader, pieces);
  EACH(tag, tags) {
    if (strcmp(tag->key, "plural") == 0)
      check_plural_tag(loader, translation, tag, PLURAL_CARDINAL);
    else if (strcmp(tag->key, "ordinal") == 0)
      check_plural_tag(loader, translation, tag, PLURAL_ORDINAL);
    else if (!is_known_tag(tag->key, original_tags))
      report_warning(loader, translation->place,
                     "the original has no `[%.60s]`; the names of tags are not translated", tag->key);
  }
}
