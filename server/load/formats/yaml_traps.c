#include <ctype.h>

#include "server/load/formats/formats.h"

enum { LONGEST_QUOTE = 300 };

// What a value stands in.
typedef enum Setting { IN_BLOCK, IN_BRACES, IN_BRACKETS } Setting;

static const char *skip_spaces(const char *at) {
  return at + strspn(at, " \t");
}

static const char *line_end(const char *at) {
  return at + strcspn(at, "\r\n");
}

static const char *quoted(Loader *loader, Span span) {
  span.end = LESSER(span.end, span.start + LONGEST_QUOTE);
  while (span.end > span.start && isspace((unsigned char)span.end[-1]))
    span.end--;
  char *text = arena_zeroed(&loader->arena, 2 * (size_t)(span.end - span.start) + 3);
  char *out = text;
  *out++ = '"';
  for (const char *at = span.start; at < span.end; at++) {
    if (*at == '"' || *at == '\\')
      *out++ = '\\';
    *out++ = *at;
  }
  *out = '"';
  return text;
}

// What follows `key: `, or NULL if the text does not start so.
static const char *after_key(const char *at) {
  if (isupper((unsigned char)*at))
    return NULL;
  const char *end = at;
  while (isalnum((unsigned char)*end) || (*end && strchr("_.-<", *end)))
    end++;
  return end > at && *end == ':' && (!end[1] || isspace((unsigned char)end[1])) ? skip_spaces(end + 1) : NULL;
}

static const char *value_end(const char *start, Setting setting) {
  const char *end = line_end(start);
  int depth = 0;
  for (const char *at = start; setting != IN_BLOCK && at < end; at++) {
    depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    bool separates = *at == ',' && !depth && (setting == IN_BRACKETS || after_key(skip_spaces(at + 1)));
    if (separates || (depth < 0 && *at != ')'))
      return at;
    depth = GREATER(depth, 0);
  }
  return end;
}

// Past an anchor that ends before `at`.
static const char *skip_anchor(const char *start, const char *at) {
  const char *end = *start == '&' ? start + strcspn(start, " \t\r\n") : start;
  return end > start + 1 && end < at ? skip_spaces(end) : start;
}

// The innermost value around `at`, as its author most likely meant it.
static Span value_around(const char *start, const char *at, Setting *setting) {
  for (;;) {
    start = skip_spaces(start);
    const char *value = *setting == IN_BRACKETS ? NULL : after_key(start);
    start = skip_anchor(value && value <= at ? value : start, at);
    const char *end = value_end(start, *setting);
    const char *closer = *start == '[' ? memrchr(start, ']', (size_t)(end - start)) : NULL;
    if (end < at && *end == ',') {
      start = end + 1;
    } else if (start < at && *start == '{' && after_key(skip_spaces(start + 1))) {
      *setting = IN_BRACES;
      start++;
    } else if (start < at && closer && skip_spaces(closer + 1) >= end) {
      *setting = IN_BRACKETS;
      start++;
    } else {
      return (Span){start, end};
    }
  }
}

static const char *trap_in(Loader *loader, Span value, Setting setting) {
  size_t length = (size_t)(value.end - value.start);
  if (!length)
    return NULL;
  char first = *value.start;
  const char *closer =
      strchr("\"'[{", first) ? memchr(value.start + 1, first > '\'' ? first + 2 : first, length - 1) : NULL;
  if (strchr("!*&@`%|>", first) ||
      (closer && skip_spaces(closer + 1) < value.end && !strchr(":#", *skip_spaces(closer + 1))))
    return arena_format(&loader->arena, "YAML gives a leading `%c` a meaning of its own", first);
  if (strchr("\"'[{", first))
    return NULL;
  if (memmem(value.start, length, ": ", 2) || value.end[-1] == ':')
    return "YAML reads `: ` as the end of a key";
  for (const char *at = value.start; setting != IN_BLOCK && at < value.end; at++)
    if (strchr("[{?", *at))
      return arena_format(&loader->arena, "inside { } or [ ], YAML gives `%c` a meaning of its own", *at);
  return NULL;
}

static const char *line_start(const char *text, const char *at) {
  while (at > text && at[-1] != '\n' && at[-1] != '\r')
    at--;
  return at;
}

// `key:value` is one scalar to YAML, which fails only on the line after it.
static const char *explain_missing_space(Loader *loader, const char *line) {
  const char *key = line + strspn(line, " -");
  const char *end = name_end(key);
  if (end == key || *end != ':' || !end[1] || isspace((unsigned char)end[1]))
    return NULL;
  return arena_format(&loader->arena, "`%.*s:` needs a plain space after it", SHOW_SPAN(((Span){key, end})));
}

// Only the start of it is shown, so only that is searched.
const char *quoted_yaml_value(Loader *loader, const char *text, const char *at) {
  const char *start = line_start(at - LESSER(at - text, LONGEST_QUOTE), at);
  size_t before = (size_t)(at - start);
  const char *value = arena_substring(&loader->arena, at, strnlen(at, LONGEST_QUOTE));
  bool is_in_flow = memchr(start, '{', before) || memchr(start, '[', before);
  return quoted(loader, (Span){value, value_end(value, is_in_flow ? IN_BRACKETS : IN_BLOCK)});
}

// YAML takes these for the start of a value, and so fails up to a few lines later.
static const char *explain_foreign_line(const char *text, const char *line) {
  enum { LINES_BACK = 3 };
  for (int back = 0; back <= LINES_BACK; back++) {
    const char *start = skip_spaces(line);
    if (strncmp(start, "//", 2) == 0 || strncmp(start, "/*", 2) == 0)
      return "a comment starts with `#`, and not with `//` or `/*`";
    if (strncmp(start, "```", 3) == 0)
      return "this file has Markdown's ``` around it; take those lines out";
    while (line > text && isspace((unsigned char)line[-1]))
      line--;
    line = line_start(text, line);
  }
  return NULL;
}

const char *explain_yaml_trap(Loader *loader, const char *text, const char *at) {
  const char *start = line_start(text, at);
  if (memchr(start, '\t', (size_t)(skip_spaces(start) - start)) || *at == '\t')
    return "YAML does not allow a tab here; indent with spaces";
  if (line_end(start) - start > 10 * LONGEST_QUOTE)
    return NULL;
  const char *foreign = explain_foreign_line(text, start);
  if (foreign)
    return foreign;
  const char *before = start;
  while (before > text && isspace((unsigned char)before[-1]))
    before--;
  const char *spacing = explain_missing_space(loader, start);
  spacing = spacing ? spacing : explain_missing_space(loader, line_start(text, before));
  if (spacing)
    return spacing;
  for (start = skip_spaces(start); start[0] == '-' && start[1] == ' ';)
    start = skip_spaces(start + 1);
  Setting setting = IN_BLOCK;
  Span value = value_around(start, at, &setting);
  if (*value.start == '*' && memmem(start, (size_t)(value.start - start), "<<:", strlen("<<:")))
    return NULL; // that is surely meant as an alias
  // A line that starts with its key, and fails at that key, is wrongly indented.
  const char *trap = value.start == start && after_key(start) ? NULL : trap_in(loader, value, setting);
  return trap ? arena_format(&loader->arena, "%s; put the value in quotes: %s", trap, quoted(loader, value))
              : NULL;
}

void report_comma_in_text(Loader *loader, const Node *scalar, bool in_map) {
  if (has_enough_errors(loader))
    return;
  Span value = {scalar->raw, value_end(scalar->raw, in_map ? IN_BRACES : IN_BRACKETS)};
  report_error(loader, scalar->place, "inside %s, YAML ends a value at a comma; put it in quotes: %s",
               in_map ? "{ }" : "[ ]", quoted(loader, value));
}

bool report_colon_in_text(Loader *loader, const Node *entry) {
  if (entry->type != NODE_SCALAR || !entry->raw)
    return false;
  const char *text = arena_format(&loader->arena, "%s: %.*s", entry->key, (int)entry->raw_length, entry->raw);
  report_error(loader, entry->key_place, "YAML reads `: ` as the end of a key; put the value in quotes: %s",
               quoted(loader, (Span){text, strchr(text, 0)}));
  return true;
}

// `#1`, `# 1` and a lone `#` for a value are surely text; a comment set off by several spaces surely is not.
void check_comment_in_text(Loader *loader, const Node *scalar, bool is_prose) {
  if (!scalar || !scalar->plain || !scalar->raw)
    return;
  const char *end = scalar->raw + scalar->raw_length;
  const char *hash = skip_spaces(end);
  if (*hash != '#' || (*scalar->text && hash - end > 1))
    return;
  const char *comment = skip_spaces(hash + 1);
  bool is_empty = comment == line_end(hash);
  bool is_text =
      is_empty ? !*scalar->text : comment == hash + 1 || (is_prose && isdigit((unsigned char)*comment));
  if (!is_text && (!is_prose || !*scalar->text))
    return;
  const char *form = quoted(loader, (Span){skip_spaces(scalar->raw), line_end(hash)});
  Place place = place_after(scalar->place, scalar->raw, hash);
  if (is_text)
    report_error(loader, place, "YAML reads ` #` as the start of a comment; put the value in quotes: %s",
                 form);
  else
    report_warning(
        loader, place,
        "YAML reads ` #` as the start of a comment; if it is one, put two spaces before it, and if not, "
        "put the value in quotes: %s",
        form);
}

void check_commas_in_list(Loader *loader, const Node *list) {
  EACH_CHILD(item, list) {
    const Node *next = item->next;
    if (!next || !item->plain || !next->plain || !item->raw || item->place.line != next->place.line)
      continue;
    const char *end = item->raw + item->raw_length;
    if (isupper((unsigned char)*item->text) && isalpha((unsigned char)end[-1]) &&
        islower((unsigned char)*next->text))
      report_warning(
          loader, item->place,
          "inside [ ], YAML ends a value at a comma; if this is one sentence, put it in quotes: %s",
          quoted(loader, (Span){item->raw, next->raw + next->raw_length}));
  }
}
