// Parses a file's nodes and their headers, and turns those that are a dialogue's keys into a document.
#include "proto/base/unicode.h"
#include "server/load/forms.h"
#include "server/load/yarn/syntax.h"

static const char *const SINGLE_KEYS[] = {"for",      "on",       "on_seeing",  "on_hearing", "every", "fire",
                                          "cooldown", "priority", "interrupts", "heard_by",   "set",   NULL};
// These may be given more than once.
static const char *const LIST_KEYS[] = {"while", "before", "after", "then", "was", NULL};

// Up to the end of the line, or one of the `stops`.
static Node *parse_scalar(YarnParser *parser, const char *stops) {
  parser_skip_spaces(parser);
  Place place = parser_place(parser);
  const char *start = parser->at;
  while (!parser_is_at_line_end(parser) && !strchr(stops, *parser->at))
    parser->at++;
  size_t length = (size_t)(parser->at - start);
  while (length && (start[length - 1] == ' ' || start[length - 1] == '\t'))
    length--;
  Node *scalar = node_scalar(parser->loader, arena_substring(&parser->loader->arena, start, length), place);
  scalar->raw = start;
  scalar->raw_length = (uint32_t)length;
  scalar->plain = true;
  return scalar;
}

static void parse_when(YarnParser *parser) {
  parser_skip_spaces(parser);
  Statement *when = new_statement(parser, STATEMENT_ITEM);
  when->once = parser_take_word(parser, "once");
  if (when->once ? parser_take_word(parser, "if") : !parser_take_word(parser, "always"))
    when->expr = parse_yarn_value(parser, &parser->yarn->boolean);
  when->span.end = parser->at;
  Statement **last = &parser->node->when;
  while (*last)
    last = &(*last)->next;
  *last = when;
}

// `with: ware: ware, buyer: guest`
static Node *parse_parameters(YarnParser *parser) {
  Node *map = node_new(parser->loader, NODE_MAP, parser_place(parser));
  bool has_braces = parser_take(parser, "{");
  do {
    const char *name = parser_take_name(parser);
    if (!name || !parser_take(parser, ":") || node_find(map, name))
      parser_fail(parser, "`with` takes parameters, each once, such as `ware: ware, buyer: guest`");
    else
      node_put(parser->loader, map, name, parse_scalar(parser, ",}"));
  } while (!parser->has_failed && parser_take(parser, ","));
  if (has_braces && !parser_take(parser, "}"))
    parser_fail(parser, "expected `}`");
  return map;
}

static void add_key(YarnParser *parser, const char *key, Node *value) {
  Loader *loader = parser->loader;
  Node *known = node_find(parser->node->headers, key);
  if (is_among_keys(LIST_KEYS, key))
    node_append(loader,
                known
                    ? known
                    : node_put(loader, parser->node->headers, key, node_new(loader, NODE_LIST, value->place)),
                value);
  else if (known)
    report_twice(loader, key, known->place, value->place);
  else
    node_put(loader, parser->node->headers, key, value);
}

static void take_title(YarnParser *parser, const Node *title) {
  YarnNode *node = parser->node;
  if (node->title)
    report_twice(parser->loader, "title", node->place, title->place);
  node->title = title->text;
  node->place = title->place;
}

static void advise_on_header(YarnParser *parser, const char *key, Place place) {
  static const char *const OTHER_KEYS[] = {"title", "subtitle", "tracking", "when", "with", NULL};
  static const char *const *const KEYS[] = {SINGLE_KEYS, LIST_KEYS, OTHER_KEYS};
  if (!is_first_mention(parser->yarn, "header", key))
    return;
  Spelling spelling = {.typed = key};
  for (size_t i = 0; i < LENGTH_OF(KEYS); i++)
    for (const char *const *known = KEYS[i]; *known; known++)
      spelling_offer(&spelling, *known);
  const char *meant = strcmp(key, "once") == 0 ? "fire: once" : is_slip(&spelling) ? spelling.nearest : NULL;
  if (meant)
    report_warning(parser->loader, place,
                   "the header `%s` means nothing, so it is passed over; did you mean `%s`?", key, meant);
}

// Headers that mean nothing here, such as an editor's `position`, are passed over.
static void parse_header(YarnParser *parser) {
  Place place = parser_place(parser);
  const char *key = parser_take_name(parser);
  if (!key || !parser_take(parser, ":")) {
    parser_fail(parser, "expected a header such as `title: Start`, or the `---` that begins the node");
  } else if (strcmp(key, "when") == 0) {
    parse_when(parser);
  } else if (strcmp(key, "with") == 0) {
    add_key(parser, key, parse_parameters(parser));
  } else {
    Node *value = parse_scalar(parser, "");
    if (strcmp(key, "title") == 0)
      take_title(parser, value);
    else if (strcmp(key, "subtitle") == 0 && *value->text)
      parser->node->subtitle = value->text;
    else if (strcmp(key, "tracking") == 0)
      parser->node->is_untracked = strcmp(value->text, "never") == 0;
    else if (*value->text && (is_among_keys(SINGLE_KEYS, key) || is_among_keys(LIST_KEYS, key)))
      add_key(parser, key, value);
    else
      advise_on_header(parser, key, place);
  }
  parser_skip_spaces(parser);
  if (!parser_is_at_line_end(parser))
    parser_fail(parser, "expected the end of this header");
  parser_advance(parser);
}

static bool are_alike(const Node *a, const Node *b) {
  const Node *other = b->first;
  if (a->count != b->count || strcmp(a->text, b->text) != 0)
    return false;
  for (const Node *child = a->first; child; child = child->next, other = other->next)
    if (!are_alike(child, other) || (child->key && strcmp(child->key, other->key) != 0))
      return false;
  return true;
}

// A node group is one dialogue, so its members share their keys.
static void join_group(Loader *loader, YarnNode *first, YarnNode *member) {
  if (!first->when || !member->when)
    report_error(loader, member->place,
                 "there is a node `%.200s` already, at %s:%u; nodes can share a title only if each has a "
                 "`when:` header",
                 member->title, shown_path(loader, first->place.file), first->place.line);
  for (Node *header = node_take_children(member->headers), *next; header; header = next) {
    next = header->next;
    const Node *known = node_find(first->headers, header->key);
    if (!known)
      node_append(loader, first->headers, header);
    else if (!are_alike(known, header))
      report_error(loader, header->place,
                   "the members of a node group share their `%s`, and it is different at %s:%u", header->key,
                   shown_path(loader, known->place.file), known->place.line);
  }
  first->is_untracked |= member->is_untracked;
  first->last = first->last->next = member;
}

static void file_node(Loader *loader, YarnNode *node) {
  YarnNode *first = names_get(&loader->yarn->nodes, node->title);
  node->last = node;
  if (first)
    join_group(loader, first, node);
  else
    names_put(&loader->yarn->nodes, node->title, node);
}

static void parse_node(YarnParser *parser) {
  Loader *loader = parser->loader;
  YarnNode *node = parser->node = ARENA_NEW(&loader->arena, YarnNode);
  Place start = node->place = parser_place(parser);
  node->headers = node_new(loader, NODE_MAP, start);
  uint32_t errors = loader->error_count;
  while (*parser->at && strncmp(parser->at, "---", 3) != 0 && loader->error_count == errors)
    parse_header(parser);
  if (loader->error_count == errors && !*parser->at)
    report_error(loader, start, "this node has no body, which begins with `---` and ends with `===`");
  else if (loader->error_count == errors && !node->title)
    report_error(loader, start, "this node needs a header such as `title: Start`");
  bool is_sound = loader->error_count == errors;
  if (is_sound) {
    parser->at += strspn(parser->at, "-");
    parser_advance(parser);
    node->body = parse_body(parser);
    if (!*parser->at)
      report_error(loader, node->place, "`%.200s` does not end with `===`", node->title);
    file_node(loader, node);
  }
  while (*parser->at && !parser_take(parser, "===")) {
    parser->at += strcspn(parser->at, "\r\n");
    parser_advance(parser);
  }
  parser->at += strspn(parser->at, "=");
  parser_advance(parser);
}

// Control characters are refused, as markup_read takes some for marks of its own.
static bool check_characters(Loader *loader, const Source *source) {
  const char *text = source_text(source);
  const char *end = source->data + source->size;
  Place place = {source->path, 1, 1};
  for (const char *line = text; line < end; place.line++) {
    const char *at = line;
    unsigned char bits = 0;
    for (; (unsigned char)*at >= ' ' || *at == '\t' || *at == '\r'; at++)
      bits |= (unsigned char)*at;
    if (bits >= 0x80 && !unicode_valid(line, (size_t)(at - line))) {
      report_error(loader, place, "this line is not UTF-8; save the file in that encoding");
      return false;
    }
    if (at < end && *at != '\n') {
      report_error(loader, place_after(place, line, at),
                   "this is a control character; a Yarn file is text in UTF-8");
      return false;
    }
    line = at + 1;
  }
  return true;
}

void read_yarn(Loader *loader, const Source *source) {
  if (!loader->yarn)
    loader->yarn = yarn_new();
  uint32_t errors = loader->error_count;
  const char *text = source_text(source);
  YarnParser parser = {loader, loader->yarn, .at = text, .place = {source->path, 1, 1}, .placed = text};
  if (check_characters(loader, source)) {
    parser_advance(&parser);
    while (*parser.at && !has_enough_errors(loader)) {
      if (*parser.at == '#') { // a tag for the whole file
        parser.at += strcspn(parser.at, "\r\n");
        parser_advance(&parser);
      } else {
        parse_node(&parser);
      }
    }
  }
  if (loader->error_count != errors) {
    loader->yarn->is_broken = true;
    ARRAY_PUSH(loader->unread_texts, source->data);
  }
}

Node *yarn_document(Loader *loader) {
  if (!loader->yarn || !loader->yarn->nodes.entries.count)
    return NULL;
  Place place = ((const YarnNode *)loader->yarn->nodes.entries.items[0].value)->place;
  Node *document = node_new(loader, NODE_MAP, place);
  Node *dialogues = node_put(loader, document, "dialogue", node_new(loader, NODE_MAP, place));
  EACH(entry, loader->yarn->nodes.entries) {
    const YarnNode *node = entry->value;
    node->headers->place = node->place;
    node_put(loader, dialogues, node->title, node->headers);
  }
  return document;
}

bool is_yarn_node(const Loader *loader, const char *name) {
  return loader->yarn && names_get(&loader->yarn->nodes, name);
}
