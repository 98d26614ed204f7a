#include "server/world/types.h"

enum { WORDS_SHOWN = 8 };

bool type_has_word(Type type, Value word) {
  EACH(known, type.words)
    if (*known == word)
      return true;
  return !type.words.count;
}

bool types_meet(Type a, Type b) {
  if (a.base != b.base)
    return false;
  if (a.base == TYPE_ENTITY)
    return kinds_meet(a.kind, b.kind);
  EACH(word, a.words)
    if (type_has_word(b, *word))
      return true;
  return !a.words.count;
}

bool type_covers(Type whole, Type part) {
  if (whole.base != part.base)
    return false;
  if (whole.base == TYPE_ENTITY)
    return kind_is(part.kind, whole.kind);
  if (whole.words.items == part.words.items)
    return true;
  EACH(word, part.words)
    if (!type_has_word(whole, *word))
      return false;
  return part.words.count || !whole.words.count;
}

Type types_join(Arena *arena, Type a, Type b) {
  if (type_covers(b, a))
    return b;
  if (type_covers(a, b))
    return a;
  if (a.base == TYPE_ENTITY) {
    while (!kind_is(b.kind, a.kind))
      a.kind = a.kind->parent;
    return a;
  }
  Type both = {.base = TYPE_WORD, .words.items = ARENA_ARRAY(arena, Value, a.words.count + b.words.count)};
  EACH(word, a.words)
    both.words.items[both.words.count++] = *word;
  EACH(word, b.words)
    if (!type_has_word(a, *word))
      both.words.items[both.words.count++] = *word;
  return both;
}

static const char *describe_words(Arena *arena, const Schema *schema, Type type) {
  const char *text = type.words.count == 1 ? "the word" : "one of";
  for (uint32_t i = 0; i < LESSER(type.words.count, WORDS_SHOWN); i++)
    text = arena_format(arena, "%s%s `%s`", text, i ? "," : "", schema->words.items[type.words.items[i]]);
  return type.words.count > WORDS_SHOWN ? arena_format(arena, "%s, …", text) : text;
}

const char *type_describe(Arena *arena, const Schema *schema, Type type) {
  switch (type.base) {
  case TYPE_BOOL:
    return "true or false";
  case TYPE_INT:
    return "a whole number";
  case TYPE_NUMBER:
    return "a number with a fraction";
  case TYPE_WORD:
    return describe_words(arena, schema, type);
  case TYPE_TEXT:
    return "text";
  case TYPE_ENTITY:
    return type.kind->parent ? arena_format(arena, "an entity of kind `%s`", type.kind->name) : "an entity";
  default:
    return "a position";
  }
}
