// `label`: what players read for a kind, a field, a word or an action.
#include "server/load/compile/compile.h"
#include "server/load/formats/formats.h"

Label read_label(Loader *loader, const Node *node) {
  Schema *schema = loader->world->schema;
  const char **label = NULL;
  for (uint32_t language = 0; node && language < schema->languages.count; language++) {
    const Node *text = in_language(loader, node, language);
    if (!text)
      continue;
    label = label ? label : ARENA_ARRAY(&schema->arena, const char *, schema->languages.count);
    label[language] = arena_string(&schema->arena, read_plain_text(loader, text));
  }
  return label;
}

static uint64_t word_key(Type type, Value word) {
  return hash_combine((uintptr_t)type.words.items, (uint32_t)word);
}

Node *word_label_node(const Loader *loader, Type type, Value word) {
  uint64_t found = map_get(&loader->word_labels_by_key, word_key(type, word));
  return found ? loader->word_labels.items[found - 1].label : NULL;
}

void declare_word_label(Loader *loader, Type type, Value word, Node *label) {
  const Node *earlier = word_label_node(loader, type, word);
  if (earlier)
    report_twice(loader, "label", earlier->key_place, label->key_place);
  ARRAY_PUSH(loader->word_labels, (WordLabel){type, word, label});
  map_put(&loader->word_labels_by_key, word_key(type, word), loader->word_labels.count);
}

static bool lists_word(Type type, Value word) {
  return type.base == TYPE_WORD && type_has_word(type, word);
}

void declare_field_word_labels(Loader *loader, const Field *field, const Node *labels) {
  const Schema *schema = loader->world->schema;
  const Type lists[] = {field->type, field->key};
  EACH_CHILD(label, labels) {
    Value word = schema_word(schema, label->key);
    Spelling spelling = {.typed = label->key};
    bool is_known = false;
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
      if ((word || strcmp(label->key, "none") == 0) && lists_word(lists[i], word)) {
        declare_word_label(loader, lists[i], word, label);
        is_known = true;
      }
    }
    for (size_t i = 0; !is_known && i < LENGTH_OF(lists); i++)
      EACH(known, lists[i].words)
        spelling_offer(&spelling, schema->words.items[*known]);
    if (!is_known)
      report_unknown(loader, label->key_place, "this field has no word", &spelling);
  }
}

// A field's word goes by its own label or by its name, and never by another field's label. Any other list,
// such as a parameter's, calls it what the first field with a label for it does.
static void label_field_words(Loader *loader, Type type, const Label *plain, Label *elsewhere) {
  EACH(word, type.words) {
    Label own = read_label(loader, word_label_node(loader, type, *word));
    schema_label_word(loader->world->schema, type, *word, own ? own : plain[*word]);
    elsewhere[*word] = elsewhere[*word] ? elsewhere[*word] : own;
  }
}

static void label_words(Loader *loader) {
  Schema *schema = loader->world->schema;
  Label *plain = ARENA_ARRAY(&loader->arena, Label, schema->words.count);
  Label *elsewhere = ARENA_ARRAY(&loader->arena, Label, schema->words.count);
  for (uint32_t word = 0; word < schema->words.count; word++)
    plain[word] = read_label(loader, names_get(&loader->plain_word_labels, schema->words.items[word]));
  EACH(entry, loader->word_labels)
    schema_label_word(schema, entry->list, entry->word, read_label(loader, entry->label));
  EACH(entry, loader->fields) {
    label_field_words(loader, entry->field->type, plain, elsewhere);
    label_field_words(loader, entry->field->key, plain, elsewhere);
  }
  for (uint32_t word = 0; word < schema->words.count; word++)
    if (elsewhere[word] || plain[word])
      schema_label_word(schema, (Type){0}, (Value)word, elsewhere[word] ? elsewhere[word] : plain[word]);
}

void compile_labels(Loader *loader) {
  Schema *schema = loader->world->schema;
  EACH(kind, schema->kinds)
    (*kind)->label = read_label(loader, node_get(loader->kind_nodes.items[(*kind)->index], "label"));
  EACH(entry, loader->fields)
    entry->field->label = read_label(loader, entry->label);
  if (loader->word_labels.count || loader->plain_word_labels.entries.count)
    label_words(loader);
  const Action *action = loader->world->actions.items;
  EACH_CHILD(node, node_get(loader->root, "actions"))
    schema_label_word(schema, schema_builtin(schema, FIELD_DOING)->type, action++->word,
                      read_label(loader, node_get(node, "label")));
}
