// RON, as docs/grammar.md of github.com/ron-rs/ron defines it.
#include <ctype.h>
#include <utf8proc.h>

#include "proto/base/unicode.h"
#include "server/load/formats/formats.h"
#include "server/load/forms.h"

typedef struct RonReader {
  Loader *loader;
  const char *at;
  const char *measured; // how far `place` has been brought
  Place place;
  bool failed;
} RonReader;

static const char *const SPACES[] = {"\u00A0", "\xC2\x85", "\u200E", "\u200F", "\u2028", "\u2029"};
static const char *const EXTENSIONS[] = {"unwrap_newtypes", "implicit_some", "unwrap_variant_newtypes",
                                         "explicit_struct_names", NULL};
static const char *const SUFFIXES[] = {"i8",  "i16", "i32", "i64",  "i128", "u8",
                                       "u16", "u32", "u64", "u128", "f32",  "f64"};

static Place here(RonReader *reader) {
  if (reader->at > reader->measured) {
    reader->place = place_after(reader->place, reader->measured, reader->at);
    reader->measured = reader->at;
  }
  return reader->place;
}

// Reports the first fault, and skips the rest of the file.
static Node *fail(RonReader *reader, Place place, const char *message) {
  if (!reader->failed)
    report_error(reader->loader, place, "%s", message);
  reader->failed = true;
  reader->at = strchr(reader->at, 0);
  return node_new(reader->loader, NODE_SCALAR, place);
}

static Node *fail_expecting(RonReader *reader, const char *wanted) {
  Arena *arena = &reader->loader->arena;
  Span found = token_at(reader->at).span;
  return fail(reader, here(reader),
              *reader->at ? arena_format(arena, "expected %s, not `%.*s`", wanted, SHOW_SPAN(found))
                          : arena_format(arena, "expected %s, but the file ends here", wanted));
}

static bool take(RonReader *reader, const char *text) {
  bool found = *reader->at == *text && strncmp(reader->at, text, strlen(text)) == 0;
  reader->at += found ? strlen(text) : 0;
  return found;
}

static void skip_block_comment(RonReader *reader) {
  Place start = here(reader);
  for (size_t depth = 0; *reader->at;) {
    if (take(reader, "/*"))
      depth++;
    else if (!take(reader, "*/"))
      reader->at++;
    else if (--depth == 0)
      return;
  }
  fail(reader, start, "this comment is never closed");
}

static void skip_space(RonReader *reader) {
  for (const char *before = NULL; before != reader->at;) {
    before = reader->at;
    reader->at += strspn(reader->at, " \t\n\r\v\f");
    for (size_t i = 0; *reader->at & 0x80 && i < LENGTH_OF(SPACES); i++)
      take(reader, SPACES[i]);
    if (take(reader, "//"))
      reader->at += strcspn(reader->at, "\r\n");
    else if (reader->at[0] == '/' && reader->at[1] == '*')
      skip_block_comment(reader);
  }
}

static bool accept(RonReader *reader, const char *text) {
  skip_space(reader);
  return take(reader, text);
}

static void expect(RonReader *reader, const char *text) {
  if (!accept(reader, text))
    fail_expecting(reader, arena_format(&reader->loader->arena, "`%s`", text));
}

// NULL if there is none here.
static const char *read_identifier(RonReader *reader) {
  skip_space(reader);
  bool raw = reader->at[0] == 'r' && reader->at[1] == '#' && reader->at[2] != '#' && reader->at[2] != '"';
  const char *start = reader->at + (raw ? 2 : 0);
  const char *end = name_end(start);
  while (raw && *end && strchr("0123456789.+-", *end))
    end = name_end(end + 1);
  if (end == start)
    return NULL;
  reader->at = end;
  return arena_substring(&reader->loader->arena, start, (size_t)(end - start));
}

static int32_t read_hex(RonReader *reader, int least, int most) {
  char digits[8] = "";
  int count = 0;
  while (count < most && isxdigit((unsigned char)*reader->at))
    digits[count++] = *reader->at++;
  return count < least ? -1 : (int32_t)strtol(digits, NULL, 16);
}

static void read_escape(RonReader *reader, Buffer *out) {
  Place start = here(reader);
  reader->at++;
  static const char LETTERS[] = "'\"\\nrt0";
  const char *letter = *reader->at ? strchr(LETTERS, *reader->at) : NULL;
  int32_t code = -1;
  if (letter) {
    buffer_append(out, &"'\"\\\n\r\t"[letter - LETTERS], 1);
    reader->at++;
    return;
  }
  if (take(reader, "x") && (code = read_hex(reader, 2, 2)) >= 0) {
    buffer_append(out, &(char){(char)code}, 1);
    return;
  }
  if (take(reader, "u")) {
    bool braced = take(reader, "{");
    code = read_hex(reader, 1, 6);
    code = braced && !take(reader, "}") ? -1 : code;
  }
  utf8proc_uint8_t bytes[4];
  if (code >= 0 && utf8proc_codepoint_valid(code))
    buffer_append(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
  else
    fail(reader, start, "this is not an escape; RON has \\n, \\t, \\\", \\\\, \\x41 and \\u{e9}");
}

static bool ends_string(const char *at, char quote, size_t hashes) {
  return *at == quote && strspn(at + 1, "#") >= hashes;
}

// From its opening quote, or the `r` of a raw one.
static Node *read_string(RonReader *reader, Place place, bool of_bytes) {
  bool raw = take(reader, "r");
  size_t hashes = strspn(reader->at, "#");
  char quote = reader->at[hashes];
  reader->at += hashes + 1;
  Buffer text = {0};
  while (*reader->at && !ends_string(reader->at, quote, hashes)) {
    if (*reader->at == '\\' && !raw)
      read_escape(reader, &text);
    else if (reader->at[0] == '\r' && reader->at[1] == '\n')
      reader->at++; // so that a file says the same whatever its line endings
    else
      buffer_append(&text, reader->at++, 1);
  }
  const char *string = arena_string(&reader->loader->arena, buffer_string(&text));
  bool is_text = strlen(string) == text.size && unicode_valid(string, text.size);
  buffer_free(&text);
  if (!*reader->at)
    return fail(reader, place, "this string is never closed");
  reader->at += hashes + 1;
  if (!is_text)
    return fail(reader, place,
                of_bytes ? "these bytes are not text" : "this string holds a NUL, or is not UTF-8");
  if (quote == '\'' && unicode_length(string) != 1)
    return fail(reader, place, "single quotes hold one character; put text in double quotes");
  return node_scalar(reader->loader, string, place);
}

static bool starts_string(const char *at) {
  return *at == '"' || *at == '\'' || (*at == 'r' && at[1 + strspn(at + 1, "#")] == '"');
}

static const char *number_end(const char *at) {
  bool is_hex = strncmp(at + (*at == '+' || *at == '-'), "0x", 2) == 0;
  for (const char *start = at;; at++) {
    bool is_sign =
        (*at == '+' || *at == '-') && (at == start || (!is_hex && tolower((unsigned char)at[-1]) == 'e'));
    if (!is_sign && !isalnum((unsigned char)*at) && *at != '_' && !(*at == '.' && at[1] != '.'))
      return at;
  }
}

// Gives it in plain decimals, or NULL if it is no number.
static const char *plain_number(Arena *arena, Span span) {
  char *digits = arena_zeroed(arena, (size_t)(span.end - span.start) + 1);
  char *end = digits;
  bool negative = *span.start == '-';
  for (const char *at = span.start + (negative || *span.start == '+'); at < span.end; at++)
    if (*at != '_')
      *end++ = *at;
  int base = digits[0] != '0' ? 10 : digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : digits[1] == 'b' ? 2 : 10;
  const char *start = digits + (base == 10 ? 0 : 2);
  double number = base == 10 ? strtod(start, &end) : (double)strtoull(start, &end, base);
  bool has_suffix = false;
  for (size_t i = 0; i < LENGTH_OF(SUFFIXES); i++)
    has_suffix |= strcmp(end, SUFFIXES[i]) == 0;
  if (end == start || (*end && !has_suffix))
    return NULL;
  char *text = arena_format(arena, "%s%.6f", negative ? "-" : "", number);
  for (end = strchr(text, 0); strchr(text, '.') && (end[-1] == '0' || end[-1] == '.');)
    *--end = 0;
  return text;
}

static bool starts_number(const char *at) {
  return isdigit((unsigned char)*at) || *at == '+' || *at == '-' || (*at == '.' && at[1] != '.');
}

// A range has no meaning in a world, so it is kept only as its text.
static Node *read_number(RonReader *reader, Place place) {
  Arena *arena = &reader->loader->arena;
  const char *text = "";
  for (int end = 0; end < 2; end++) {
    if (starts_number(reader->at)) {
      Span span = {reader->at, number_end(reader->at)};
      const char *number = plain_number(arena, span);
      if (!number)
        return fail(reader, here(reader), arena_format(arena, "`%.*s` is not a number", SHOW_SPAN(span)));
      text = arena_format(arena, "%s%s", text, number);
      reader->at = span.end;
    }
    if (end || !accept(reader, ".."))
      break;
    text = arena_format(arena, "%s..%s", text, take(reader, "=") ? "=" : "");
    skip_space(reader);
  }
  Node *node = node_scalar(reader->loader, text, place);
  node->plain = true;
  return node;
}

static Node *read_value(RonReader *reader, uint32_t depth);

static void add_entry(RonReader *reader, Node *map, const Node *key, uint32_t depth) {
  expect(reader, ":");
  Node *value = read_value(reader, depth + 1);
  const Node *earlier = node_find(map, key->text);
  value->key_place = key->place;
  if (key->type != NODE_SCALAR)
    fail(reader, key->place, "a key here must be a string or a name");
  else if (!earlier)
    node_put(reader->loader, map, key->text, value);
  else if (!reader->failed)
    report_twice(reader->loader, key->text, earlier->key_place, key->place);
}

// Reads up to the closer, with the opener already taken. In `( )`, the first item decides between a
// struct and a tuple.
static Node *read_items(RonReader *reader, Node *node, const char *closer, uint32_t depth) {
  while (!reader->failed && !accept(reader, closer)) {
    Node *item = read_value(reader, depth + 1);
    skip_space(reader);
    if (*closer == ')' && !node->count && *reader->at == ':')
      node->type = NODE_MAP;
    if (node->type == NODE_LIST)
      node_append(reader->loader, node, item);
    else if (*closer == ')' && (!item->plain || item->type != NODE_SCALAR))
      fail(reader, item->place, "expected a field's name, without quotes");
    else
      add_entry(reader, node, item, depth);
    if (!accept(reader, ",") && *reader->at != *closer)
      fail_expecting(reader, arena_format(&reader->loader->arena, "`,` or `%s`", closer));
  }
  return node;
}

static Node *read_named(RonReader *reader, const char *name, Place place, uint32_t depth) {
  if (!accept(reader, "(")) {
    Node *word = node_scalar(reader->loader, strcmp(name, "None") == 0 ? "" : name, place);
    word->plain = true;
    return word;
  }
  Node *node = read_items(reader, node_new(reader->loader, NODE_LIST, place), ")", depth);
  node->text = name;
  if (strcmp(name, "Some") != 0)
    return node;
  return node->type == NODE_LIST && node->count == 1 ? node->first
                                                     : fail(reader, place, "`Some` holds one value");
}

static Node *read_value(RonReader *reader, uint32_t depth) {
  Loader *loader = reader->loader;
  skip_space(reader);
  Place place = here(reader);
  if (depth > MAX_NESTING || loader->node_count >= MAX_NODES)
    return fail(reader, place,
                arena_format(&loader->arena, "this is past the limit of %d levels of nesting or %d values",
                             MAX_NESTING, MAX_NODES));
  if (take(reader, "["))
    return read_items(reader, node_new(loader, NODE_LIST, place), "]", depth);
  if (take(reader, "{"))
    return read_items(reader, node_new(loader, NODE_MAP, place), "}", depth);
  if (take(reader, "("))
    return read_items(reader, node_new(loader, NODE_LIST, place), ")", depth);
  bool of_bytes = *reader->at == 'b' && starts_string(reader->at + 1) && take(reader, "b");
  if (starts_string(reader->at))
    return read_string(reader, place, of_bytes);
  if (starts_number(reader->at) || *reader->at == '.')
    return read_number(reader, place);
  const char *name = read_identifier(reader);
  return name ? read_named(reader, name, place, depth) : fail_expecting(reader, "a value");
}

// Dialogue has no place where an extension would change what is meant, so they are only checked.
static void read_extension_names(RonReader *reader) {
  do {
    skip_space(reader);
    Place place = here(reader);
    const char *name = read_identifier(reader);
    if (name && word_index(EXTENSIONS, name) < 0)
      fail(reader, place, arena_format(&reader->loader->arena, "RON has no extension `%.200s`", name));
  } while (accept(reader, ","));
}

static void read_attributes(RonReader *reader) {
  while (accept(reader, "#")) {
    expect(reader, "!");
    expect(reader, "[");
    if (accept(reader, "type") || accept(reader, "schema")) {
      expect(reader, "=");
      read_value(reader, 0);
    } else {
      expect(reader, "enable");
      expect(reader, "(");
      read_extension_names(reader);
      expect(reader, ")");
    }
    expect(reader, "]");
  }
}

// The first byte that is a NUL or not UTF-8, which may be the end.
static const char *text_end(const char *at) {
  utf8proc_int32_t code;
  for (utf8proc_ssize_t size;
       *at && (size = utf8proc_iterate((const utf8proc_uint8_t *)at, (int)strnlen(at, 4), &code)) > 0;)
    at += size;
  return at;
}

Node *read_ron(Loader *loader, const Source *source) {
  const char *text = source_text(source);
  RonReader reader = {.loader = loader, .at = text, .measured = text, .place = {source->path, 1, 1}};
  const char *end = text_end(text);
  if (end < source->data + source->size)
    fail(&reader, place_after(reader.place, text, end),
         "this is a NUL or not UTF-8; save the file as UTF-8 text");
  read_attributes(&reader);
  Node *value = read_value(&reader, 0);
  skip_space(&reader);
  if (*reader.at)
    fail_expecting(&reader, "the end of the file");
  return reader.failed ? NULL : value;
}
