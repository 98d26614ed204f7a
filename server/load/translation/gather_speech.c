// Finds the lines and choices of a dialogue, and the texts in quotes of effects and expressions.
#include "server/load/translation/catalog.h"

// The same words in quotes are one text, wherever they stand.
static void add_quotation(Loader *loader, const char *id, const Node *scalar, Quotation quotation) {
  const Schema *schema = loader->world->schema;
  Catalog *catalog = loader->catalog;
  Span span = quotation.span;
  const char *written = arena_substring(&loader->arena, span.start, (size_t)(span.end - span.start));
  if (!quotation.texts[0] || !*quotation.texts[0] || names_get(&catalog->quoted_translations, written))
    return;
  names_put(&catalog->quoted_translations, written,
            ARENA_ARRAY(&loader->arena, QuotedTranslation, schema->languages.count));
  Place place = node_place_of(scalar, (size_t)(span.start - scalar->text));
  Node *holder = node_new(loader, NODE_MAP, place);
  for (uint32_t language = 0; language < schema->languages.count; language++)
    if (quotation.texts[language])
      node_put(loader, holder, schema->languages.items[language],
               node_scalar(loader, quotation.texts[language], place));
  uint32_t index = catalog->texts.count;
  catalog_add_held(loader, holder, (CatalogText){id, .what = "this text in quotes"});
  if (catalog->texts.count > index)
    ARRAY_PUSH(catalog->quoted, (QuotedText){written, index});
}

void gather_quoted(Loader *loader, const char *path, const Node *node, bool are_effects) {
  Quotations quotations = {0};
  uint32_t number = 0;
  EACH_ITEM(item, node) {
    quotations.count = 0;
    if (strpbrk(item->text, "\"'"))
      list_quotations(&loader->compiler, item->text, are_effects, &quotations);
    EACH(quotation, quotations)
      add_quotation(loader, arena_format(&loader->arena, "%s/%u", path, ++number), item, *quotation);
  }
  ARRAY_FREE(quotations);
}

static void gather_effects(Loader *loader, const char *path, const Node *map, const char *key) {
  if (node_get(map, key))
    gather_quoted(loader, arena_format(&loader->arena, "%s/%s", path, key), node_get(map, key), true);
}

static uint32_t item_count(const Node *node) {
  return node->type == NODE_LIST ? node->count : 1;
}

static Node *first_item(const Node *node) {
  return (Node *)(node && node->type == NODE_LIST ? node->first : node);
}

static Node *text_of(Node *line) {
  Node *text = node_find(line, "text");
  return text ? text : line;
}

// Where one language has each of a list's items, as the list is gone through.
typedef struct ListCursor {
  Node *whole; // NULL if the language has no list of its own
  Node *item;  // NULL if that has another length
} ListCursor;

static ListCursor cursor_at_start(Node *list, uint32_t count) {
  return (ListCursor){list, list && item_count(list) == count ? first_item(list) : NULL};
}

static void advance(ListCursor *cursor) {
  if (cursor->item && cursor->item != cursor->whole)
    cursor->item = cursor->item->next;
}

// Where a line's words go in a language: in that language's own list of lines, or else beside the original.
static ListCursor place_of_line(Loader *loader, Node *line, ListCursor lines, uint32_t language,
                                uint32_t variants) {
  if (lines.whole && !lines.item)
    return lines;
  Node *text = lines.whole ? text_of(lines.item) : catalog_place_in(loader, text_of(line), language);
  if (text && text->type == NODE_MAP) {
    Node *own = (Node *)given_in_language(loader, text, 0);
    text = own ? own
               : node_put(loader, text, loader->world->schema->languages.items[0],
                          node_scalar(loader, "", text->place));
  }
  if (text && variants > 1 && (node_is_blank(text) || (text->type == NODE_LIST && !text->count))) {
    node_become(text, node_new(loader, NODE_LIST, text->place));
    for (uint32_t i = 0; i < variants; i++)
      node_append(loader, text, node_scalar(loader, "", text->place));
  }
  return cursor_at_start(text, variants);
}

static void gather_line(Loader *loader, Node *line, const ListCursor *lists, CatalogText text) {
  uint32_t language_count = loader->world->schema->languages.count;
  const Node *original = given_in_language(loader, text_of(line), 0);
  if (!original)
    return;
  uint32_t count = item_count(original);
  ListCursor variants[MAX_LANGUAGES];
  for (uint32_t language = 1; language < language_count; language++)
    variants[language] = place_of_line(loader, line, lists[language], language, count);
  const char *id = text.id;
  uint32_t number = 0;
  EACH_ITEM(variant, given_in_language(loader, text_of(line), 0)) {
    text.id = count > 1 ? arena_format(&loader->arena, "%s.%u", id, ++number) : id;
    text.original = variant;
    Rendition *renditions = node_is_blank(variant) ? NULL : catalog_add(loader, text);
    for (uint32_t language = 1; language < language_count; language++) {
      ListCursor *cursor = &variants[language];
      if (renditions)
        renditions[language] = (Rendition){cursor->item ? cursor->item : cursor->whole,
                                           .is_apart = cursor->whole && !cursor->item};
      advance(cursor);
    }
  }
}

static const char *said_by(Loader *loader, const Node *speaker) {
  return speaker ? arena_format(&loader->arena, "Said by %s.", xliff_text(&loader->arena, speaker->text))
                 : NULL;
}

static const Node *subject_of(const Loader *loader, const Node *dialogue) {
  const Node *set = node_get(dialogue, "set");
  const Node *subject = node_get(dialogue, "for");
  if (!subject && set)
    subject = node_get(node_get(node_get(loader->root, "dialogue_sets"), set->text), "for");
  return subject ? subject : node_get(loader->player.node, "kind");
}

static void gather_lines(Loader *loader, const char *path, const Node *dialogue) {
  uint32_t language_count = loader->world->schema->languages.count;
  Node *all = node_get(dialogue, "lines");
  Node *lines = (Node *)given_in_language(loader, all, 0);
  if (!lines)
    return;
  if (lines->type == NODE_SCALAR) {
    Node *only = arena_copy(&loader->arena, lines, sizeof *lines);
    node_become(lines, node_new(loader, NODE_LIST, lines->place));
    node_append(loader, lines, only);
  }
  ListCursor lists[MAX_LANGUAGES];
  for (uint32_t language = 1; language < language_count; language++)
    lists[language] = cursor_at_start((Node *)given_in_language(loader, all, language), lines->count);
  const char *by_subject = said_by(loader, subject_of(loader, dialogue));
  uint32_t number = 0;
  EACH_CHILD(line, lines) {
    const Node *speaker = node_get(line, "speaker");
    const char *id = arena_format(&loader->arena, "%s/lines/%u", path, ++number);
    gather_effects(loader, id, line, "effects");
    gather_line(loader, line, lists,
                (CatalogText){id, arena_format(&loader->arena, "line %u of `%s`", number, dialogue->key),
                              .guidance = speaker ? said_by(loader, speaker) : by_subject});
    for (uint32_t language = 1; language < language_count; language++)
      advance(&lists[language]);
  }
}

void gather_dialogue(Loader *loader, const char *path, Node *dialogue) {
  gather_effects(loader, path, dialogue, "before");
  gather_lines(loader, path, dialogue);
  EACH_CHILD(choice, node_get(dialogue, "choices")) {
    const char *id = arena_format(&loader->arena, "%s/choices/%s", path, choice->key);
    catalog_add_held(loader, node_get(choice, "text"),
                     (CatalogText){id, "`text`", .guidance = "An answer that the player may choose."});
    gather_effects(loader, id, choice, "effects");
  }
  gather_effects(loader, path, dialogue, "after");
}
