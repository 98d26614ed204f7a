#include "proto/model/labels.h"

#include <utf8proc.h>

void label_show(Buffer *out, Label label, const char *name, uint32_t language) {
  const char *own = label_in(label, language);
  size_t start = out->size;
  buffer_add(out, own ? own : name);
  for (size_t i = start; !own && i < out->size; i++)
    if (out->data[i] == '_')
      out->data[i] = ' ';
}

static uint64_t word_key(const Value *list, Value word) {
  return hash_combine((uintptr_t)list, (uint32_t)word);
}

void schema_label_word(Schema *schema, Type type, Value word, Label label) {
  ARRAY_PUSH(schema->word_labels, label);
  map_put(&schema->word_labels_by_key, word_key(type.words.items, word), schema->word_labels.count);
}

Label schema_word_label(const Schema *schema, Type type, Value word) {
  uint64_t found = map_get(&schema->word_labels_by_key, word_key(type.words.items, word));
  found = found ? found : map_get(&schema->word_labels_by_key, word_key(NULL, word));
  return found ? schema->word_labels.items[found - 1] : NULL;
}

bool kind_has_labelled_field(const Kind *kind) {
  EACH(field, kind->fields)
    if ((*field)->labelled)
      return true;
  return false;
}

static const char *own_phrase(const Schema *schema, uint32_t language, const char *english) {
  return label_in(names_get(&schema->phrases, english), language);
}

const char *schema_phrase(const Schema *schema, uint32_t language, const char *english) {
  const char *own = own_phrase(schema, language, english);
  return own ? own : english;
}

void blank_fill(Buffer *out, const char *text, const char *blank, const char *what) {
  for (const char *found; (found = strstr(text, blank)); text = found + strlen(blank)) {
    buffer_append(out, text, (size_t)(found - text));
    buffer_add(out, what);
  }
  buffer_add(out, text);
}

// Chinese and Japanese, whose characters are wide, put no spaces. Any other wish is written in the phrase.
static const char *space_for(const char *word) {
  utf8proc_int32_t first;
  utf8proc_iterate((const utf8proc_uint8_t *)word, (utf8proc_ssize_t)strlen(word), &first);
  bool is_hangul = first >= 0xAC00 && first <= 0xD7A3;
  bool is_wide = first > 0 && utf8proc_charwidth(first) == 2 && !is_hangul;
  return !*word || is_wide || *word == ' ' || word[strlen(word) - 1] == ' ' ? "" : " ";
}

void list_conjoin(Buffer *out, const char *word) {
  buffer_format(out, "%s%s%s", space_for(word), word, space_for(word));
}

void list_separate(Buffer *out, const Schema *schema, uint32_t language, uint32_t index, uint32_t count) {
  if (!index)
    return;
  const char *last = index + 1 == count ? own_phrase(schema, language, "and") : NULL;
  const char *comma = schema_phrase(schema, language, ",");
  if (last)
    list_conjoin(out, last);
  else
    buffer_format(out, "%s%s", comma, space_for(comma));
}
