// `*.d_group.ron`: one dialogue, as Bevy games keep it.
#include <ctype.h>

#include "server/load/formats/formats.h"
#include "server/load/forms.h"

#define FORM(...) (&(const Form){__VA_ARGS__})
#define KEYS(...) ((const Key[]){__VA_ARGS__, {0}})
#define LIST_OF(form) FORM(.expected = "a list", .items = (form))

static const char *const COMPARISONS[] = {"Equal",   "NotEqual",       "Less", "LessOrEqual",
                                          "Greater", "GreaterOrEqual", NULL};
static const char *const SIGNS[] = {"=", "!=", "<", "<=", ">", ">="};
static const char *const GROUPS[][2] = {{"Memory", "memories"}, {"Mood", "mood"}};

static const Form ANY = {.scalar = SCALAR_ANY, .items = &ANY, .others = &ANY};
static const Form WORD = {.expected = "a name", .scalar = SCALAR_ANY};
static const Form STRING = {.expected = "a string", .scalar = SCALAR_ANY};
static const Form SECONDS = {.expected = "a number of seconds", .scalar = SCALAR_ANY};
static const Form INTEGER = {.expected = "a whole number", .scalar = SCALAR_INTEGER};
static const Form TAGGED = {.expected = "(t: …, c: …)",
                            .keys = KEYS({"t", &WORD, .required = true}, {"c", &ANY, .required = true})};
static const Form AMOUNT = {
    .expected = "(value: …, comparison: …, threshold: …)",
    .keys = KEYS({"value", &WORD, .required = true},
                 {"comparison", FORM(.expected = "a name", .scalar = SCALAR_ANY, .words = COMPARISONS),
                  .required = true},
                 {"threshold", &INTEGER, .required = true})};
static const Form LINE = {
    .expected = "(text: …)",
    .keys = KEYS({"text", .form = FORM(.expected = "a string", .scalar = SCALAR_ANY, .items = &STRING)},
                 {"audio", .form = FORM(.expected = "a string", .scalar = SCALAR_ANY, .items = &STRING)},
                 {"speaker", .form = &WORD}, {"length", .form = &SECONDS}, {"pre_delay", .form = &SECONDS},
                 {"post_delay", .form = &SECONDS})};
static const Form METADATA = {
    .expected = "(id: …)",
    .keys = KEYS({"id", &STRING, .required = true}, {"set", .form = &WORD},
                 {"watch_keys", .form = LIST_OF(&ANY)}, {"conditions", .form = LIST_OF(&ANY)},
                 {"fire_mode", .form = FORM(.expected = "a name", .scalar = SCALAR_ANY,
                                            .words = (const char *const[]){"Once", "Always", NULL})},
                 {"priority", .form = &INTEGER}, {"cooldown", .form = &SECONDS},
                 {"before_dialogue", .form = LIST_OF(&ANY)}, {"after_dialogue", .form = LIST_OF(&ANY)})};
static const Form GROUP = {
    .expected = "(metadata: …, dialogue: …)",
    .keys = KEYS({"metadata", &METADATA, .required = true},
                 {"dialogue", .form = FORM(.expected = "a map by language", .others = LIST_OF(&LINE))})};

// `ItemsIronOre` and `items.iron_ore` are the same once squashed.
static const char *squashed(Loader *loader, const char *name) {
  char *letters = arena_zeroed(&loader->arena, strlen(name) + 1);
  for (char *out = letters; *name; name++)
    if (!strchr("_.-", *name))
      *out++ = (char)tolower((unsigned char)*name);
  return letters;
}

static Node *camel_cased(Loader *loader, const char *text, Place place) {
  Node *node = node_scalar(loader, text, place);
  ARRAY_PUSH(loader->camel_cased, node);
  return node;
}

// Reads an enum's variant, written `(t: Name, c: contents)` or `Name(contents)`. False if it is neither.
static bool read_variant(Loader *loader, Node *node, const Node **name, Node **contents) {
  if (node->type != NODE_SCALAR && *node->text && !node_find(node, "t")) {
    *name = node_scalar(loader, node->text, node->place);
    *contents = node;
  } else {
    validate(loader, node, &TAGGED);
    *name = node_get(node, "t");
    *contents = node_get(node, "c");
  }
  while (*contents && (*contents)->type == NODE_LIST && (*contents)->count == 1)
    *contents = (*contents)->first;
  return *name && *contents;
}

// The group that a name such as `MemoryAmount` starts with, and in `rest` what follows; else NULL.
static const char *group_of(const char *name, const char **rest) {
  for (size_t i = 0; i < LENGTH_OF(GROUPS); i++)
    if (strncmp(name, GROUPS[i][0], strlen(GROUPS[i][0])) == 0) {
      *rest = name + strlen(GROUPS[i][0]);
      return GROUPS[i][1];
    }
  return NULL;
}

// `MemoryGroup(Items)` covers all that starts with `memories.items`, and `Mood` all of `mood`.
static bool is_watched(Loader *loader, const Node *watch_keys, const char *path) {
  path = squashed(loader, path);
  EACH_CHILD(key, watch_keys) {
    const Node *tag = node_get(key, "t");
    const Node *inner = tag ? node_get(key, "c") : key->first;
    const char *rest;
    const char *group = group_of(tag ? tag->text : key->text, &rest);
    if (!group)
      continue;
    const char *prefix =
        squashed(loader, arena_format(&loader->arena, "%s%s", group, inner ? inner->text : ""));
    if (strncmp(path, prefix, strlen(prefix)) == 0)
      return true;
  }
  return false;
}

static void read_condition(Loader *loader, Node *node, const Node *watch_keys, Node *out) {
  const Node *name;
  Node *amount;
  if (!read_variant(loader, node, &name, &amount))
    return;
  const char *rest;
  const char *group = group_of(name->text, &rest);
  if (!group || strcmp(rest, "Amount") != 0) {
    report_error(loader, name->place, "a condition is `MemoryAmount` or `MoodAmount`, not `%.200s`",
                 name->text);
    return;
  }
  validate(loader, amount, &AMOUNT);
  const Node *value = node_get(amount, "value");
  const Node *comparison = node_get(amount, "comparison");
  const Node *threshold = node_get(amount, "threshold");
  if (!value || !comparison || !threshold)
    return;
  const char *path = arena_format(&loader->arena, "%s.%s", group, value->text);
  const char *sign = SIGNS[word_index(COMPARISONS, comparison->text)];
  node_append(loader, out,
              camel_cased(loader, arena_format(&loader->arena, "%s %s %s", path, sign, threshold->text),
                          value->place));
  if (watch_keys && !is_watched(loader, watch_keys, path))
    report_warning(loader, value->place,
                   "`watch_keys` does not cover `%.200s`; Troupe watches it all the same, but a game that "
                   "relies on them would not",
                   value->text);
}

static void read_grant(Loader *loader, Node *node, Node *out) {
  const Node *name;
  Node *contents;
  if (!read_variant(loader, node, &name, &contents))
    return;
  if (strncmp(name->text, "Grant", strlen("Grant")) != 0 || !name->text[strlen("Grant")]) {
    report_error(loader, name->place,
                 "an effect is `Grant` and a field, such as `GrantRecipes`, not `%.200s`", name->text);
    return;
  }
  if (contents->type == NODE_MAP && contents->count == 1)
    contents = contents->first;
  EACH_ITEM(item, contents) {
    const char *effect = arena_format(&loader->arena, "%s += %s", name->text + strlen("Grant"), item->text);
    if (item->type == NODE_SCALAR)
      node_append(loader, out, camel_cased(loader, effect, item->place));
    else
      report_error(loader, item->place, "`%.200s` takes one list of names, or one number", name->text);
  }
}

static void add_seconds(Loader *loader, Node *number) {
  if (number)
    number->text = arena_format(&loader->arena, "%ss", number->text);
}

static void adapt_line(Loader *loader, Node *line) {
  add_seconds(loader, node_get(line, "length"));
  add_seconds(loader, node_get(line, "pre_delay"));
  add_seconds(loader, node_get(line, "post_delay"));
  if (node_get(line, "speaker"))
    ARRAY_PUSH(loader->camel_cased, node_get(line, "speaker"));
}

// Adds a list that stands where `original` does.
static Node *put_list(Loader *loader, Node *dialogue, const char *key, const Node *original) {
  return node_put(loader, dialogue, key, node_new(loader, NODE_LIST, original->key_place));
}

static void put_copy(Loader *loader, Node *dialogue, const char *key, const Node *original) {
  if (original)
    node_put(loader, dialogue, key, arena_copy(&loader->arena, original, sizeof *original));
}

static void read_metadata(Loader *loader, const Node *metadata, Node *dialogue) {
  put_copy(loader, dialogue, "set", node_get(metadata, "set"));
  put_copy(loader, dialogue, "fire", node_get(metadata, "fire_mode"));
  put_copy(loader, dialogue, "priority", node_get(metadata, "priority"));
  put_copy(loader, dialogue, "cooldown", node_get(metadata, "cooldown"));
  add_seconds(loader, node_get(dialogue, "cooldown"));
  if (node_get(dialogue, "set"))
    ARRAY_PUSH(loader->camel_cased, node_get(dialogue, "set"));
  const Node *conditions = node_get(metadata, "conditions");
  Node *when = conditions ? put_list(loader, dialogue, "when", conditions) : NULL;
  EACH_CHILD(condition, conditions)
    read_condition(loader, condition, node_get(metadata, "watch_keys"), when);
  static const char *const EFFECTS[][2] = {{"before_dialogue", "before"}, {"after_dialogue", "after"}};
  for (size_t i = 0; i < LENGTH_OF(EFFECTS); i++) {
    const Node *grants = node_get(metadata, EFFECTS[i][0]);
    Node *effects = node_count(grants) ? put_list(loader, dialogue, EFFECTS[i][1], grants) : NULL;
    EACH_CHILD(grant, grants)
      read_grant(loader, grant, effects);
  }
}

Node *read_dialogue_group(Loader *loader, const Source *source) {
  Node *group = read_ron(loader, source);
  if (!group)
    return NULL;
  uint32_t errors_before = loader->error_count;
  if (node_is_blank(group))
    group->type = NODE_MAP;
  validate(loader, group, &GROUP);
  if (loader->error_count > errors_before || !node_get(node_get(group, "metadata"), "id"))
    return NULL;
  const Node *metadata = node_get(group, "metadata");
  const Node *id = node_get(metadata, "id");
  Node *document = node_new(loader, NODE_MAP, group->place);
  Node *dialogues = node_put(loader, document, "dialogue", node_new(loader, NODE_MAP, group->place));
  Node *dialogue = node_put(loader, dialogues, id->text, node_new(loader, NODE_MAP, id->place));
  dialogue->from_ron = true;
  read_metadata(loader, metadata, dialogue);
  EACH_CHILD(lines, node_get(group, "dialogue"))
    EACH_CHILD(line, lines)
      adapt_line(loader, line);
  put_copy(loader, dialogue, "lines", node_get(group, "dialogue"));
  return document;
}

// A squashed name that two of the world's names share maps to "".
static void add_spelling(Loader *loader, Names *spellings, const char *name) {
  const char *key = squashed(loader, name);
  const char *other = names_get(spellings, key);
  names_put(spellings, key, other && strcmp(other, name) != 0 ? "" : name);
}

static void add_spellings(Loader *loader, Names *spellings, const Names *names) {
  EACH(entry, names->entries)
    add_spelling(loader, spellings, entry->name);
}

// A word that names nothing, or several things, is left in snake_case for the compiler to look up.
static void respell_word(Loader *loader, const Names *spellings, const char *word, Buffer *out) {
  bool has_capital = strpbrk(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
  const char *name = has_capital ? names_get(spellings, squashed(loader, word)) : word;
  if (name && *name) {
    buffer_add(out, name);
    return;
  }
  for (const char *at = word; *at; at++)
    buffer_format(out, "%s%c", isupper((unsigned char)*at) && at > word && at[-1] != '.' ? "_" : "",
                  tolower((unsigned char)*at));
}

void respell_ron_names(Loader *loader) {
  if (!loader->camel_cased.count)
    return;
  Names spellings = {0};
  Names set_spellings = {0};
  add_spellings(loader, &spellings, &loader->world->members_by_name);
  add_spellings(loader, &spellings, &loader->world->schema->words_by_name);
  add_spellings(loader, &spellings, &loader->world->entities_by_name);
  EACH_CHILD(set, node_get(loader->root, "dialogue_sets"))
    add_spelling(loader, &set_spellings, set->key);
  Buffer text = {0};
  EACH(node, loader->camel_cased) {
    bool is_set = (*node)->key && strcmp((*node)->key, "set") == 0;
    char *rest = arena_string(&loader->arena, (*node)->text);
    buffer_truncate(&text, 0);
    for (const char *word; (word = strsep(&rest, " "));) {
      respell_word(loader, is_set ? &set_spellings : &spellings, word, &text);
      buffer_add(&text, rest ? " " : "");
    }
    (*node)->text = arena_string(&loader->arena, buffer_string(&text));
  }
  buffer_free(&text);
  names_free(&spellings);
  names_free(&set_spellings);
}
