#include "server/load/compile/compile.h"
#include "server/load/forms.h"

const char *keep_string(Loader *loader, const char *string) {
  return arena_string(&loader->world->arena, string);
}

static bool is_name(const char *name) {
  return *name && !*name_end(name) && strlen(name) <= LONGEST_NAME;
}

static void report_bad_name(Loader *loader, const char *name, Place place, const char *what) {
  char *mended = arena_string(&loader->arena, name);
  for (char *at = mended; (at = strpbrk(at, " -."));)
    *at = '_';
  Spelling spelling = {.nearest = is_name(mended) ? mended : NULL};
  report_error(loader, place,
               "`%.200s` cannot be the name of %s: a name is up to %d letters, digits and `_`, and starts "
               "with no digit%s",
               name, what, LONGEST_NAME, spelling_hint(&loader->arena, &spelling));
}

bool check_name(Loader *loader, const char *name, Place place, const char *what) {
  if (!is_name(name))
    report_bad_name(loader, name, place, what);
  else if (name_is_reserved(name))
    report_error(loader, place, "`%s` is a word of the language, so it cannot be the name of %s", name, what);
  else
    return true;
  return false;
}

Value read_integer(Loader *loader, const Node *node, Value least, Value most, Value fallback) {
  int64_t number;
  if (node_is_blank(node))
    return fallback;
  if (node->type != NODE_SCALAR || !parse_integer(node->text, &number))
    report_error(loader, node->place, "expected a whole number%s%.100s%s", *node->text ? ", not `" : "",
                 node->text, *node->text ? "`" : "");
  else if (number < least || number > most)
    report_error(loader, node->place, "%s%.200s%s must be from %d to %d, not %.30s", node->key ? "`" : "",
                 node->key ? node->key : "this", node->key ? "`" : "", least, most, node->text);
  else
    return (Value)number;
  return fallback;
}

static const char *show_bound(Loader *loader, const char *words, Value bound) {
  return arena_format(&loader->arena, "%s %.*g", words, DBL_DIG, number_decimal(bound));
}

Value read_number(Loader *loader, const Node *node, Value least, Value most, Value fallback) {
  Value number;
  if (node_is_blank(node))
    return fallback;
  if (node->type != NODE_SCALAR || !number_parse(node->text, &number))
    report_error(loader, node->place, "expected a number such as `1.5`, within ±3.4e38%s%.100s%s",
                 *node->text ? ", not `" : "", node->text, *node->text ? "`" : "");
  else if (number < least || number > most)
    report_error(loader, node->place, "this must be %s, not %.30s",
                 number < least ? show_bound(loader, "at least", least) : show_bound(loader, "at most", most),
                 node->text);
  else
    return number;
  return fallback;
}

bool read_flag(const Node *node) {
  return node && parse_bool(node->text) > 0;
}

int read_word(const Node *node, const char *const *words) {
  return node ? GREATER(word_index(words, node->text), 0) : 0;
}

const Kind *read_kind(Loader *loader, const char *name, Place place) {
  const Kind *kind = schema_kind(loader->world->schema, name);
  if (!kind)
    report_unknown_name(loader, place, "unknown kind", name, &loader->world->schema->kinds_by_name);
  return kind;
}

const Blueprint *read_entity(Loader *loader, const char *name, Place place) {
  const Blueprint *entity = names_get(&loader->world->entities_by_name, name);
  if (!entity)
    report_unknown_name(loader, place, "unknown entity", name, &loader->world->entities_by_name);
  return entity && entity->kind ? entity : NULL;
}

Subject read_subject(Loader *loader, const char *name, Place place) {
  const World *world = loader->world;
  const Kind *kind = schema_kind(world->schema, name);
  if (kind)
    return (Subject){kind, WHOLE_KIND};
  const Blueprint *entity = names_get(&world->entities_by_name, name);
  if (entity)
    return (Subject){entity->kind, (int32_t)(entity - world->entities.items)};
  Spelling spelling = {.typed = name};
  if (!has_enough_errors(loader)) {
    spelling_offer_names(&spelling, &world->schema->kinds_by_name);
    spelling_offer_names(&spelling, &world->entities_by_name);
  }
  report_unknown(loader, place, "unknown kind or entity", &spelling);
  return (Subject){NULL, WHOLE_KIND};
}

Value read_position(Loader *loader, const Node *node) {
  const Terrain *terrain = &loader->world->schema->terrain;
  if (terrain_is_hosts(terrain))
    return read_host_position(loader, node);
  if (node->type != NODE_LIST || node->count != 2 || node_is_blank(node->first) ||
      node_is_blank(node->last)) {
    if (!node->faulty)
      report_error(loader, node->place, "a position is two numbers, such as [3, 4]");
    return NONE;
  }
  Value x = read_integer(loader, node->first, INT32_MIN, INT32_MAX, 0);
  Value y = read_integer(loader, node->last, INT32_MIN, INT32_MAX, 0);
  if (x >= 0 && y >= 0 && x < terrain->width && y < terrain->height)
    return position_at(x, y);
  if (terrain->width)
    report_error(loader, node->place, "[%d, %d] is off the map, which reaches from [0, 0] to [%d, %d]", x, y,
                 terrain->width - 1, terrain->height - 1);
  else if (!node_get(loader->root, "map") && !loader->unread_texts.count)
    report_error(loader, node->place, "a position needs a `map`, and this world has none");
  return NONE;
}

// Where a value is expected, these mean something else.
static bool is_literal(const char *word) {
  static const char *const LITERALS[] = {"self", "not", "true", "false"};
  for (size_t i = 0; i < LENGTH_OF(LITERALS); i++)
    if (strcmp(word, LITERALS[i]) == 0)
      return true;
  return false;
}

// The item is the word, or `{WORD: {label: …, was: …}}`.
static void add_word(Loader *loader, const Node *item, Type *type) {
  const char *name = item->type == NODE_MAP ? item->first->key : item->text;
  if ((!is_name(name) || is_literal(name)) && !check_name(loader, name, item->place, "a word in a list"))
    return;
  Value word = schema_add_word(loader->world->schema, name);
  if (type->words.count && type_has_word(*type, word))
    report_error(loader, item->place, "`%s` is in this list twice", name);
  else
    type->words.items[type->words.count++] = word;
  if (node_get(item->first, "was"))
    read_former_words(loader, *type, word, node_get(item->first, "was"));
  if (node_get(item->first, "label"))
    declare_word_label(loader, *type, word, node_get(item->first, "label"));
}

Type read_word_list(Loader *loader, const Node *list) {
  Schema *schema = loader->world->schema;
  Type type = {.base = TYPE_WORD};
  if (!list->count || list->count > MAX_WORDS_IN_A_LIST) {
    report_error(loader, list->place, "a list of words has from 1 to %d of them", MAX_WORDS_IN_A_LIST);
    return type;
  }
  type.words.items = ARENA_ARRAY(&schema->arena, Value, list->count);
  EACH_CHILD(item, list) {
    if (!item->faulty && item->type == NODE_MAP && (item->count != 1 || item->first->type != NODE_MAP))
      report_error(loader, item->place,
                   "a word with more to it is written as in `{finished: {label: all done, was: done}}`");
    else if (!item->faulty && node_is_blank(item))
      report_error(loader, item->place,
                   "this is empty or null; write `none` for no word, or \"null\" in quotes");
    else if (!item->faulty)
      add_word(loader, item, &type);
  }
  return type;
}

bool may_inherit(Loader *loader, uint64_t count, Place place) {
  bool was_within = loader->inherited_count <= MAX_INHERITED;
  loader->inherited_count += count;
  if (was_within && loader->inherited_count > MAX_INHERITED)
    report_error(loader, place,
                 "with all that they inherit, the kinds are past the limit of %d fields, actions and goals",
                 MAX_INHERITED);
  return loader->inherited_count <= MAX_INHERITED;
}
