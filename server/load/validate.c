#include <strings.h>

#include "server/load/formats/formats.h"
#include "server/load/forms.h"

int word_index(const char *const *words, const char *text) {
  for (int i = 0; words[i]; i++)
    if (strcasecmp(words[i], text) == 0)
      return i;
  return -1;
}

bool is_among_keys(const char *const *keys, const char *key) {
  while (*keys && strcmp(*keys, key) != 0)
    keys++;
  return *keys;
}

int parse_bool(const char *text) {
  static const char *const SPELLINGS[] = {"false", "true", "no", "yes", "off", "on", NULL};
  int index = word_index(SPELLINGS, text);
  return index < 0 ? -1 : index % 2;
}

bool parse_integer(const char *text, int64_t *number) {
  char *end;
  *number = strtoll(text, &end, 10);
  const char *rest = *end == '.' && end[1] == '0' ? end + 1 + strspn(end + 1, "0") : end;
  return end > text && !*rest;
}

const Key *find_key(const Key *keys, const char *name) {
  for (const Key *key = keys; key && key->name; key++)
    if (*key->name == *name && strcmp(key->name, name) == 0)
      return key;
  return NULL;
}

static void offer_keys(Spelling *spelling, const Key *keys) {
  for (const Key *key = keys; key && key->name; key++)
    spelling_offer(spelling, key->name);
}

static const char *list_keys(Loader *loader, const char *list, const Key *keys) {
  for (const Key *key = keys; key && key->name; key++)
    list = arena_format(&loader->arena, "%s%s%s", list, *list ? ", " : "", key->name);
  return list;
}

static bool looks_like_language(const char *key) {
  size_t letters = strspn(key, "abcdefghijklmnopqrstuvwxyz");
  return (letters == 2 || letters == 3) && (!key[letters] || key[letters] == '-' || key[letters] == '_');
}

static void report_unknown_key(Loader *loader, const Node *map, const Node *entry, const Form *form) {
  Spelling spelling = {.typed = entry->key};
  offer_keys(&spelling, form->keys);
  offer_keys(&spelling, form->shared_keys);
  if (form->by_language && !spelling.nearest) {
    // Beside other keys, it is a key too.
    if (map->count == 1 && !looks_like_language(entry->key) && report_colon_in_text(loader, entry))
      return;
    EACH(language, loader->world->schema->languages)
      spelling_offer(&spelling, *language);
    if (!form->keys || (looks_like_language(entry->key) && !node_find(map, "text"))) {
      report_error(loader, entry->key_place, "`%.200s` is not one of the world's `languages`%s", entry->key,
                   spelling.nearest && loader->world->schema->languages.count > 1
                       ? spelling_hint(&loader->arena, &spelling)
                       : "; list it there, as in `world: {languages: [en, de]}`");
      return;
    }
  }
  if (strcmp(entry->key, "once") == 0 &&
      (find_key(form->keys, "fire") || find_key(form->shared_keys, "fire")))
    spelling.nearest = "fire: once";
  if (map == loader->root && loader->alias_uses.count && (!spelling.nearest || spelling.distance > 1))
    report_error(loader, entry->key_place,
                 "unknown key `%.200s`; if it only holds anchors, call it `%s%.200s`", entry->key,
                 IGNORED_PREFIX, entry->key + strspn(entry->key, "._"));
  else if (spelling.nearest)
    report_error(loader, entry->key_place, "unknown key `%.200s`; did you mean `%s`?", entry->key,
                 spelling.nearest);
  else if (!(form->scalar && strchr(entry->key, ' ') && report_colon_in_text(loader, entry)))
    report_error(loader, entry->key_place, "unknown key `%.200s`; the keys here are: %s", entry->key,
                 list_keys(loader, list_keys(loader, "", form->keys), form->shared_keys));
}

static void blank_out(Node *node) {
  node_become(node, &(Node){.type = NODE_SCALAR, .text = "", .place = node->place, .faulty = true});
}

// `de` and `DE` are different keys, but one language.
static void check_language_once(Loader *loader, const Node *map, const Node *entry) {
  const Node *first = given_in_language(loader, map, (uint32_t)language_named(loader, entry->key));
  if (first && first != entry && !node_is_blank(entry))
    report_twice(loader, entry->key, first->key_place, entry->key_place);
}

// Where any key may be a field, one that is missing is most likely there, but misspelt.
static void report_required(Loader *loader, Node *map, const Key *key) {
  EACH_CHILD(entry, map) {
    Spelling spelling = {.typed = entry->key};
    spelling_offer(&spelling, key->name);
    if (spelling.nearest && spelling.distance <= 1 && !entry->faulty && !node_is_blank(entry)) {
      report_unknown(loader, entry->key_place, "unknown key", &spelling);
      map->faulty = true;
    }
  }
  report_missing(loader, map, arena_format(&loader->arena, "`%s`", key->name));
}

// A blank value of a key is the same as no key, but a blank definition or list item is an empty one.
static void validate_entry(Loader *loader, Node *entry, const Form *form) {
  if (node_is_blank(entry) && form->keys && !form->scalar)
    entry->type = NODE_MAP;
  validate(loader, entry, form);
}

static void mark_language(Node *node, uint8_t language) {
  node->language = language;
  EACH_CHILD(child, node)
    mark_language(child, language);
}

static void validate_map(Loader *loader, Node *map, const Form *form) {
  EACH_CHILD(entry, map) {
    const Key *key = find_key(form->keys, entry->key);
    key = key ? key : find_key(form->shared_keys, entry->key);
    if (key) {
      validate(loader, entry, key->form);
    } else if (form->others && (!form->by_language || language_named(loader, entry->key) >= 0)) {
      validate_entry(loader, entry, form->others);
      if (form->by_language) {
        check_language_once(loader, map, entry);
        mark_language(entry, (uint8_t)language_named(loader, entry->key));
      }
    } else {
      report_unknown_key(loader, map, entry, form);
      blank_out(entry);
    }
    map->faulty |= entry->faulty;
  }
  for (const Key *key = form->keys; key && key->name; key++)
    if (key->required && !node_get(map, key->name))
      report_required(loader, map, key);
}

static bool is_allowed_word(Loader *loader, const Node *node, const Form *form) {
  if (word_index(form->words, node->text) >= 0)
    return true;
  Spelling spelling = {.typed = node->text};
  const char *list = "";
  for (const char *const *word = form->words; *word; word++) {
    spelling_offer(&spelling, *word);
    list = arena_format(&loader->arena, "%s%s`%s`", list, !*list ? "" : word[1] ? ", " : " or ", *word);
  }
  report_error(loader, node->place, "`%s` is %s, not `%.200s`%s", node->key, list, node->text,
               spelling_hint(&loader->arena, &spelling));
  return false;
}

static bool has_shape(const Node *node, const Form *form) {
  int64_t number;
  if (node->type != NODE_SCALAR)
    return node->type == NODE_LIST ? form->items != NULL : form->keys || form->others;
  if (form->scalar == SCALAR_INTEGER)
    return parse_integer(node->text, &number);
  return form->scalar == SCALAR_BOOL ? parse_bool(node->text) >= 0 : form->scalar == SCALAR_ANY;
}

static void report_shape(Loader *loader, const Node *node, const Form *form) {
  if (form->scalar == SCALAR_ANY && node->type == NODE_MAP && node->count == 1 && !node->key &&
      report_colon_in_text(loader, node->first))
    return;
  const char *found = node->type == NODE_SCALAR ? arena_format(&loader->arena, "`%.100s`", node->text)
                      : node->type == NODE_LIST ? "a list"
                                                : "a map";
  if (node->key)
    report_error(loader, node->place, "`%.200s` takes %s, not %s", node->key, form->expected, found);
  else
    report_error(loader, node->place, "expected %s, not %s", form->expected, found);
}

void validate(Loader *loader, Node *node, const Form *form) {
  if (node_is_blank(node))
    return;
  if (!has_shape(node, form)) {
    report_shape(loader, node, form);
    blank_out(node);
  } else if (node->type == NODE_MAP) {
    validate_map(loader, node, form->marker && !node_find(node, form->marker) ? form->unmarked : form);
  } else if (node->type == NODE_LIST) {
    EACH_CHILD(item, node) {
      validate_entry(loader, item, form->items);
      node->faulty |= item->faulty;
    }
  } else if (form->words && !is_allowed_word(loader, node, form)) {
    blank_out(node);
  }
}
