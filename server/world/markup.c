#include "server/world/markup.h"

#include <ctype.h>
#include <strings.h>

#include "proto/base/plural.h"
#include "proto/base/unicode.h"

typedef struct MarkupTag {
  const char *name; // "" in `[/]`
  bool closes;
  bool is_whole; // it closes itself
  LIST(const Detail) properties;
  uint32_t start; // in code points
  uint32_t end;   // UINT32_MAX while it is open
} MarkupTag;

typedef struct MarkupReader {
  Arena *arena;
  const char *language;
  const char *at;
  Buffer text;
  uint32_t length; // of that, in code points
  ARRAY(MarkupTag) tags;
  uint32_t tags_read;
  Marked result;
} MarkupReader;

static void add_text(MarkupReader *reader, const char *text, size_t size) {
  buffer_append(&reader->text, text, size);
  for (size_t i = 0; i < size; i++)
    reader->length += ((unsigned char)text[i] & 0xC0) != 0x80;
}

static const char *past_spaces(const char *at) {
  return at + strspn(at, " \t");
}

static const char *read_name(Arena *arena, const char **at) {
  const char *start = *at = past_spaces(*at);
  while (isalnum((unsigned char)**at) || (unsigned char)**at >= 0x80 || (**at && strchr("_-.|", **at)))
    ++*at;
  const char *name = arena_substring(arena, start, (size_t)(*at - start));
  *at = past_spaces(*at);
  return name;
}

static Detail bare_value(const char *key, const char *text) {
  char *end;
  long long number = strtoll(text, &end, 10);
  if (end > text && !*end && number == (int32_t)number)
    return NUMBER_DETAIL(key, number);
  if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
    return BOOL_DETAIL(key, tolower((unsigned char)*text) == 't');
  return STRING_DETAIL(key, text);
}

// Its key is NULL if it has no end.
static Detail read_value(Arena *arena, const char *key, const char **at) {
  const char *start = past_spaces(*at);
  char quote = 0;
  if (*start == '"' || *start == *MARKUP_VALUE)
    quote = *start++;
  const char *end = start;
  while (*end && (quote ? *end != quote : !strchr(" \t]", *end) && strncmp(end, "/]", 2) != 0))
    end += quote && end[0] == '\\' && end[1] ? 2 : 1;
  char *text = arena_zeroed(arena, (size_t)(end - start) + 1);
  for (char *to = text; start < end; start++) {
    start += start[0] == '\\' && start[1] && strchr("\\\"[]:", start[1]);
    *to++ = *start;
  }
  *at = past_spaces(end + (quote && *end));
  return !*end ? (Detail){0} : quote == '"' ? STRING_DETAIL(key, text) : bare_value(key, text);
}

// Reads what follows a `[`, and gives what follows the `]`. NULL if it is no tag.
static const char *read_tag(Arena *arena, const char *at, MarkupTag *tag) {
  at = past_spaces(at);
  *tag = (MarkupTag){.closes = *at == '/', .end = UINT32_MAX};
  at += tag->closes;
  const char *key = tag->name = read_name(arena, &at);
  ARRAY(Detail) properties = {0};
  bool is_sound = *tag->name || tag->closes;
  while (is_sound && !tag->closes && *at != ']' && *at != '/') {
    if (properties.count || *at != '=')
      key = read_name(arena, &at);
    is_sound = *key && *at++ == '=';
    if (is_sound)
      ARRAY_PUSH(properties, read_value(arena, key, &at));
    is_sound = is_sound && ARRAY_LAST(properties).key;
  }
  ARENA_KEEP(arena, tag->properties, properties);
  ARRAY_FREE(properties);
  if (!is_sound)
    return NULL;
  tag->is_whole = !tag->closes && *at == '/';
  at = past_spaces(at + tag->is_whole);
  return *at == ']' ? at + 1 : NULL;
}

static const Detail *property_named(const MarkupTag *tag, const char *key) {
  EACH(property, tag->properties)
    if (strcasecmp(property->key, key) == 0)
      return property;
  return NULL;
}

static const char *property_text(Arena *arena, const Detail *property) {
  if (property->type == DETAIL_NUMBER)
    return arena_format(arena, "%lld", (long long)property->number);
  return property->type == DETAIL_STRING ? property->string : property->number ? "True" : "False";
}

// `[select]`, `[plural]` or `[ordinal]`. A form that is not given falls back to `other`, and then to the
// value.
static void add_replacement(MarkupReader *reader, const MarkupTag *tag) {
  const char *value = property_text(reader->arena, property_named(tag, "value"));
  PluralType type = *tag->name == 'p' ? PLURAL_CARDINAL : PLURAL_ORDINAL;
  const Detail *form =
      property_named(tag, *tag->name == 's' ? value : PLURAL_NAMES[plural_of(type, reader->language, value)]);
  form = form ? form : property_named(tag, "other");
  for (const char *at = form ? property_text(reader->arena, form) : "%"; *at; at++) {
    bool is_escaped = at[0] == '\\' && at[1] == '%';
    at += is_escaped;
    if (*at == '%' && !is_escaped)
      add_text(reader, value, strlen(value));
    else
      add_text(reader, at, 1);
  }
}

// The first tag that would close one of this name, or NULL.
static const char *find_closing(const char *at, const char *name, bool by_name_only) {
  for (; (at = strchr(at, '[')); at++) {
    const char *slash = past_spaces(at + 1);
    const char *named = *slash == '/' ? past_spaces(slash + 1) : NULL;
    if (named && ((*named == ']' && !by_name_only) ||
                  (strncmp(named, name, strlen(name)) == 0 && *past_spaces(named + strlen(name)) == ']')))
      return at;
  }
  return NULL;
}

static bool close_tags(MarkupReader *reader, const char *name) {
  for (uint32_t i = reader->tags.count; i-- > 0;) {
    MarkupTag *open = &reader->tags.items[i];
    if (open->end != UINT32_MAX || (*name && strcmp(open->name, name) != 0))
      continue;
    open->end = reader->length;
    if (*name)
      return true;
  }
  return !*name;
}

// A tag that stands alone between words takes one space with it.
static void add_whole(MarkupReader *reader, MarkupTag tag, const char **after) {
  const Detail *trims = property_named(&tag, "trimwhitespace");
  bool follows_space = !reader->text.size || reader->text.data[reader->text.size - 1] == ' ';
  *after += follows_space && **after == ' ' && (!trims || trims->type != DETAIL_BOOL || trims->number);
  tag.end = tag.start;
  ARRAY_PUSH(reader->tags, tag);
}

// Gives why it cannot be carried out, or NULL. An open tag with properties may last to the end of the line.
static const char *apply_tag(MarkupReader *reader, MarkupTag tag, const char **after) {
  tag.start = reader->length;
  bool replaces =
      strcmp(tag.name, "select") == 0 || strcmp(tag.name, "plural") == 0 || strcmp(tag.name, "ordinal") == 0;
  bool is_verbatim = strcmp(tag.name, "nomarkup") == 0;
  if (tag.closes)
    return close_tags(reader, tag.name) ? NULL : "closes a tag that is not open";
  if (replaces && !property_named(&tag, "value"))
    return "has no `value`";
  const char *closing = replaces || tag.is_whole ? NULL : find_closing(*after, tag.name, is_verbatim);
  if (replaces) {
    add_replacement(reader, &tag);
  } else if (tag.is_whole) {
    add_whole(reader, tag, after);
  } else if (!closing && !tag.properties.count) {
    return "is never closed";
  } else if (is_verbatim && closing) {
    for (const char *at = *after; at < closing; at++)
      add_text(reader, *at == *MARKUP_SPEAKER ? ":" : at, *at != *MARKUP_VALUE);
    *after = strchr(closing, ']') + 1;
  } else {
    ARRAY_PUSH(reader->tags, tag);
  }
  return NULL;
}

static void read_bracket(MarkupReader *reader) {
  MarkupTag tag;
  const char *start = reader->at;
  const char *after = ++reader->tags_read > MAX_MARKUP_TAGS ? NULL : read_tag(reader->arena, start + 1, &tag);
  const char *problem = after                                 ? apply_tag(reader, tag, &after)
                        : reader->tags_read > MAX_MARKUP_TAGS ? "is past the limit of 256 tags in a line"
                                                              : "is not markup";
  reader->at = problem ? start + 1 : after;
  if (!problem)
    return;
  add_text(reader, "[", 1);
  size_t length = strcspn(start, "]" MARKUP_SPEAKER MARKUP_VALUE);
  if (!reader->result.problem)
    reader->result.problem =
        arena_format(reader->arena, "`%.*s` %s", (int)(length + (start[length] == ']')), start, problem);
}

// What came before was the speaker's name, with any markup that lies within it.
static void end_name(MarkupReader *reader) {
  while (reader->text.size && reader->text.data[reader->text.size - 1] == ' ')
    buffer_truncate(&reader->text, reader->text.size - 1);
  reader->result.name = arena_string(reader->arena, buffer_string(&reader->text));
  buffer_truncate(&reader->text, 0);
  reader->length = 0;
  uint32_t kept = 0;
  EACH(tag, reader->tags)
    if (tag->end == UINT32_MAX || tag->is_whole)
      reader->tags.items[kept++] =
          (MarkupTag){tag->name, .properties = {tag->properties.items, tag->properties.count},
                      .end = tag->is_whole ? 0 : UINT32_MAX};
  reader->tags.count = kept;
  reader->at = past_spaces(reader->at + 1);
}

static Detail describe_tag(MarkupReader *reader, const MarkupTag *tag) {
  Detail *parts = ARENA_ARRAY(reader->arena, Detail, 5);
  parts[0] = STRING_DETAIL("name", tag->name);
  parts[1] = (Detail){"range", DETAIL_LIST, 2, .items = &parts[3]};
  parts[2] = (Detail){"properties", DETAIL_MAP, tag->properties.count, .items = tag->properties.items};
  parts[3] = NUMBER_DETAIL(NULL, tag->start);
  parts[4] = NUMBER_DETAIL(NULL, LESSER(tag->end, reader->length));
  return (Detail){.type = DETAIL_MAP, .count = 3, .items = parts};
}

static Marked read_all(MarkupReader *reader) {
  while (*reader->at) {
    const char *at = reader->at;
    size_t plain = strcspn(at, "[\\" MARKUP_SPEAKER MARKUP_VALUE);
    bool is_escape = *at == '\\' && at[1] && strchr("\\[]:", at[1]);
    if (*at == '[') {
      read_bracket(reader);
    } else if (*at == *MARKUP_SPEAKER) {
      end_name(reader);
    } else {
      add_text(reader, at + is_escape, plain ? plain : *at == '\\');
      reader->at += plain ? plain : 1U + is_escape;
    }
  }
  Detail *items = ARENA_ARRAY(reader->arena, Detail, reader->tags.count);
  reader->result.markup.items = items;
  EACH(tag, reader->tags) {
    const Detail *name = strcmp(tag->name, "character") == 0 ? property_named(tag, "name") : NULL;
    if (name)
      reader->result.name = property_text(reader->arena, name);
    else
      items[reader->result.markup.count++] = describe_tag(reader, tag);
  }
  reader->result.text = arena_string(reader->arena, buffer_string(&reader->text));
  buffer_free(&reader->text);
  ARRAY_FREE(reader->tags);
  return reader->result;
}

Marked markup_read(Arena *arena, const char *source, const char *language) {
  Marked plain = {.text = source, .markup = {"markup", DETAIL_LIST, .items = NULL}};
  if (strpbrk(source, "[\\"))
    return read_all(&(MarkupReader){arena, language, source, .result = plain});
  const char *colon = strchr(source, *MARKUP_SPEAKER);
  if (!colon)
    return plain;
  plain.text = past_spaces(colon + 1);
  while (colon > source && colon[-1] == ' ')
    colon--;
  plain.name = arena_substring(arena, source, (size_t)(colon - source));
  return plain;
}

Detail markup_tags(Arena *arena, const char *source) {
  ARRAY(Detail) found = {0};
  uint32_t tried = 0;
  for (const char *at = source; *at && tried < MAX_MARKUP_TAGS; at += at[0] == '\\' && at[1] ? 2 : 1) {
    MarkupTag tag;
    tried += *at == '[';
    if (*at == '[' && read_tag(arena, at + 1, &tag) && !tag.closes)
      ARRAY_PUSH(found, (Detail){tag.name, DETAIL_MAP, tag.properties.count, .items = tag.properties.items});
  }
  Detail tags = {.type = DETAIL_MAP};
  ARENA_KEEP(arena, tags, found);
  ARRAY_FREE(found);
  return tags;
}

void speaker_key(Buffer *out, const char *name) {
  buffer_truncate(out, 0);
  buffer_add(out, name);
  bool is_ascii = true;
  for (char *at = out->data; *at; at++) {
    is_ascii &= (unsigned char)*at < 0x80;
    *at = (char)(*at == '_' ? ' ' : tolower((unsigned char)*at));
  }
  if (is_ascii)
    return;
  char *lowered = string_copy(out->data);
  buffer_truncate(out, 0);
  unicode_fold(out, lowered);
  free(lowered);
}
