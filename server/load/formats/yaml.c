#include <yaml.h>

#include "server/load/formats/formats.h"
#include "server/load/formats/yaml_anchors.h"
#include "server/load/forms.h"

typedef struct YamlReader {
  Loader *loader;
  const Source *source;
  yaml_parser_t parser;
  yaml_event_t event;
  bool stopped;
  bool has_surrogate_pairs;
  Anchors anchors;
  // libyaml counts characters, and quoting the file takes bytes.
  const char *text;
  const char *cursor;
  size_t cursor_index;
} YamlReader;

static Place place_of(const YamlReader *reader, yaml_mark_t mark) {
  return (Place){reader->source->path, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static bool continues_character(char byte) {
  return (byte & 0xC0) == 0x80;
}

// NULL in a file that libyaml decodes from UTF-16.
static const char *pointer_to(YamlReader *reader, yaml_mark_t mark) {
  if (reader->parser.encoding != YAML_UTF8_ENCODING)
    return NULL;
  for (; reader->cursor_index < mark.index && *reader->cursor; reader->cursor_index++)
    while (continues_character(*++reader->cursor)) {
    }
  for (; reader->cursor_index > mark.index; reader->cursor_index--)
    while (--reader->cursor > reader->text && continues_character(*reader->cursor)) {
    }
  return reader->cursor;
}

static const char *trap_at(YamlReader *reader, yaml_mark_t mark) {
  const char *at = pointer_to(reader, mark);
  return at ? explain_yaml_trap(reader->loader, reader->text, at) : NULL;
}

static void report_problem(YamlReader *reader) {
  Loader *loader = reader->loader;
  const yaml_parser_t *parser = &reader->parser;
  if (parser->error == YAML_READER_ERROR || parser->error == YAML_MEMORY_ERROR) {
    const char *at = reader->source->data + LESSER(parser->problem_offset, reader->source->size);
    report_error(loader, place_after((Place){reader->source->path, 1, 1}, reader->text, at),
                 "%s; save the file as UTF-8 text",
                 parser->problem ? parser->problem : "this cannot be read");
    return;
  }
  Place place = place_of(reader, parser->problem_mark);
  const char *trap = trap_at(reader, parser->problem_mark);
  if (trap)
    report_error(loader, place, "%s", trap);
  else if (parser->context)
    report_error(loader, place, "this is not valid YAML: %s %s that starts at line %zu, column %zu",
                 parser->problem, parser->context, parser->context_mark.line + 1,
                 parser->context_mark.column + 1);
  else
    report_error(loader, place, "this is not valid YAML: %s; check the indentation", parser->problem);
}

// Moves to the next event, and gives false if there is none.
static bool advance(YamlReader *reader) {
  yaml_event_delete(&reader->event);
  if (!reader->stopped && !yaml_parser_parse(&reader->parser, &reader->event)) {
    report_problem(reader);
    reader->stopped = true;
  }
  return !reader->stopped;
}

static void stop(YamlReader *reader, const char *what, int limit) {
  report_error(reader->loader, place_of(reader, reader->event.start_mark), "this is past the limit of %d %s",
               limit, what);
  reader->stopped = true;
}

// What YAML may write before a value. Either may be NULL.
typedef struct Properties {
  const yaml_char_t *anchor;
  const yaml_char_t *tag;
} Properties;

static Properties properties_of(const yaml_event_t *event) {
  if (event->type == YAML_SCALAR_EVENT)
    return (Properties){event->data.scalar.anchor, event->data.scalar.tag};
  if (event->type == YAML_SEQUENCE_START_EVENT)
    return (Properties){event->data.sequence_start.anchor, event->data.sequence_start.tag};
  return (Properties){event->data.mapping_start.anchor, event->data.mapping_start.tag};
}

static void report_tag(YamlReader *reader, Place place, const char *tag) {
  if (has_enough_errors(reader->loader))
    return;
  bool may_be_prose = reader->event.type == YAML_SCALAR_EVENT && *tag == '!';
  const char *trap = may_be_prose ? trap_at(reader, reader->event.start_mark) : NULL;
  report_error(reader->loader, place, "%s",
               trap ? trap : "YAML's tags are not read; leave this one out, as a value's key gives its type");
}

static void find_raw_scalar(YamlReader *reader, Node *node) {
  const yaml_event_t *event = &reader->event;
  const char *start = pointer_to(reader, event->start_mark);
  if (!start)
    return;
  const char *end = pointer_to(reader, event->end_mark);
  node->raw = start;
  if (event->data.scalar.anchor) {
    node->raw += strlen("&") + strlen((const char *)event->data.scalar.anchor);
    node->raw = LESSER(node->raw + strspn(node->raw, " \t\r\n"), end);
    node->place = place_after(node->place, start, node->raw);
  }
  node->raw_length = (uint32_t)(end - node->raw);
}

static void read_scalar(YamlReader *reader, Node *node) {
  const yaml_event_t *event = &reader->event;
  size_t length = event->data.scalar.length;
  char *text = arena_copy(&reader->loader->arena, event->data.scalar.value, length + 1);
  find_raw_scalar(reader, node);
  if (reader->has_surrogate_pairs && event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)
    length = drop_pair_padding(text, length);
  else if (reader->has_surrogate_pairs && node->raw)
    restore_surrogate_pairs(text, (Span){node->raw, node->raw + node->raw_length});
  if (strlen(text) != length)
    report_error(reader->loader, node->place, "text cannot hold a NUL character");
  node->text = text;
  node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static void read_into(YamlReader *reader, Node *node, uint32_t depth);

// `~` is the usual glyph of water.
static bool is_null(const Node *node, const char *key) {
  static const char *const SPELLINGS[] = {"null", "Null", "NULL", NULL};
  if (!node->plain)
    return false;
  return strcmp(node->text, "~") == 0 ? strcmp(key, "glyph") != 0 : is_among_keys(SPELLINGS, node->text);
}

// Reads what starts at the current event. `key` is "" outside a map.
static Node *read_value(YamlReader *reader, const char *key, uint32_t depth) {
  Node *node = node_new(reader->loader, NODE_SCALAR, place_of(reader, reader->event.start_mark));
  read_into(reader, node, depth);
  if (is_null(node, key)) {
    node->text = "";
    node->raw = NULL;
  }
  return node;
}

static bool is_plain_text(const Node *node) {
  return node && node->type == NODE_SCALAR && node->plain && node->raw && *node->text;
}

static bool has_open_bracket(const char *text) {
  int depth = 0;
  for (; *text; text++)
    depth += (*text == '(') - (*text == ')');
  return depth > 0;
}

// Reports a scalar that a comma split, and mends it so that no other error follows.
static void rejoin(YamlReader *reader, Node *scalar, const char *rest, bool in_map) {
  report_comma_in_text(reader->loader, scalar, in_map);
  if (strlen(scalar->text) < LONGEST_NAME)
    scalar->text = arena_format(&reader->loader->arena, "%s, %s", scalar->text, rest);
}

static void read_list(YamlReader *reader, Node *list, uint32_t depth) {
  bool in_brackets = reader->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
  while (advance(reader) && reader->event.type != YAML_SEQUENCE_END_EVENT) {
    Node *item = read_value(reader, "", depth + 1);
    if (in_brackets && is_plain_text(item) && is_plain_text(list->last) &&
        has_open_bracket(list->last->text) && strchr(item->text, ')'))
      rejoin(reader, list->last, item->text, false);
    else
      node_append(reader->loader, list, item);
  }
}

static bool lacks_colon(const Node *key) {
  const char *after = key->raw ? key->raw + key->raw_length : ":";
  return after[strspn(after, " \t\r\n")] != ':';
}

static void report_joined_key(YamlReader *reader, Node *map, const Node *key) {
  Span name = {key->text, name_end(key->text)};
  report_error(reader->loader, key->place, "`%.*s:` needs a plain space after it", SHOW_SPAN(name));
  map->faulty = true;
}

// False after an error.
static bool read_key(YamlReader *reader, Node *key, uint32_t depth) {
  yaml_mark_t mark = reader->event.start_mark;
  bool is_alias = reader->event.type == YAML_ALIAS_EVENT;
  bool may_be_name = is_alias || reader->event.type == YAML_SCALAR_EVENT;
  *key = (Node){.type = NODE_SCALAR, .text = "", .place = place_of(reader, mark)};
  if (may_be_name)
    read_into(reader, key, depth);
  if (!may_be_name || key->type != NODE_SCALAR) {
    const char *trap = is_alias ? NULL : trap_at(reader, mark);
    report_error(reader->loader, place_of(reader, mark), "%s", trap ? trap : "a key must be a plain name");
    reader->stopped = true;
  }
  reader->stopped |= key->faulty;
  key->raw = is_alias ? NULL : key->raw;
  return !reader->stopped;
}

static void add_entry(YamlReader *reader, Node *map, const Node *key, Node *value) {
  value->key = key->text;
  value->key_place = key->place;
  Node *earlier = node_find(map, key->text);
  bool stands_alone = node_is_blank(value) && lacks_colon(key);
  if (stands_alone && *name_end(key->text) == ':') {
    report_joined_key(reader, map, key);
  } else if (stands_alone && is_plain_text(map->last)) {
    rejoin(reader, map->last, key->text, true);
  } else if (!earlier) {
    node_append(reader->loader, map, value);
  } else if (earlier->is_merged) {
    node_become(earlier, value);
    earlier->key_place = key->place;
  } else {
    report_twice(reader->loader, key->text, earlier->key_place, key->place);
  }
}

static void read_map(YamlReader *reader, Node *map, uint32_t depth) {
  bool has_merged = false;
  while (advance(reader) && reader->event.type != YAML_MAPPING_END_EVENT) {
    Node key;
    if (!read_key(reader, &key, depth + 1) || !advance(reader))
      return;
    Node *value = read_value(reader, key.text, depth + 1);
    bool merges = key.plain && strcmp(key.text, "<<") == 0;
    bool only_holds_anchors = depth == 0 && strncmp(key.text, IGNORED_PREFIX, strlen(IGNORED_PREFIX)) == 0;
    if (merges && has_merged)
      report_error(reader->loader, key.place, "a map has one `<<`; to merge several, write `<<: [*a, *b]`");
    if (merges)
      merge_entries(reader->loader, map, value);
    else if (!only_holds_anchors)
      add_entry(reader, map, &key, value);
    has_merged |= merges;
  }
}

static void read_written_value(YamlReader *reader, Node *node, uint32_t depth) {
  const yaml_event_t *event = &reader->event;
  Properties properties = properties_of(event);
  Anchor *anchor = NULL;
  if (properties.anchor)
    anchor = begin_anchor(&reader->anchors, (const char *)properties.anchor, node->place,
                          pointer_to(reader, event->start_mark));
  node->faulty = properties.tag != NULL;
  if (properties.tag)
    report_tag(reader, node->place, (const char *)properties.tag);
  if (event->type == YAML_SEQUENCE_START_EVENT) {
    node->type = NODE_LIST;
    read_list(reader, node, depth);
  } else if (event->type == YAML_MAPPING_START_EVENT) {
    node->type = NODE_MAP;
    read_map(reader, node, depth);
  } else if (!node->faulty) {
    read_scalar(reader, node);
  }
  if (anchor)
    complete_anchor(anchor, node);
}

// Fills in a blank node, which has its place, with what starts at the current event.
static void read_into(YamlReader *reader, Node *node, uint32_t depth) {
  const yaml_event_t *event = &reader->event;
  if (depth > MAX_NESTING)
    stop(reader, "levels of nesting", MAX_NESTING);
  else if (reader->loader->node_count > MAX_NODES)
    stop(reader, "values in one world", MAX_NODES);
  else if (event->type != YAML_ALIAS_EVENT)
    read_written_value(reader, node, depth);
  else if (!expand_alias(&reader->anchors, (const char *)event->data.alias.anchor,
                         pointer_to(reader, event->start_mark), node, depth))
    reader->stopped = true;
}

Node *read_yaml(Loader *loader, const Source *source) {
  const char *input = replace_surrogate_pairs(loader, source);
  YamlReader reader = {.loader = loader,
                       .source = source,
                       .has_surrogate_pairs = input != source->data,
                       .anchors = {.loader = loader, .text = source_text(source)},
                       .text = source_text(source),
                       .cursor = source_text(source)};
  yaml_parser_initialize(&reader.parser);
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)input, source->size);
  Node *root = node_new(loader, NODE_SCALAR, (Place){source->path, 1, 1});
  while (advance(&reader) && reader.event.type != YAML_STREAM_END_EVENT) {
    if (reader.event.type != YAML_DOCUMENT_START_EVENT || !advance(&reader))
      continue;
    Node *document = read_value(&reader, "", 0);
    if (node_is_blank(root)) {
      root = document;
    } else if (!node_is_blank(document)) {
      report_error(loader, document->place,
                   "this is a second YAML document, after `---`; give it a file of its own");
      reader.stopped = true;
    }
  }
  if (!reader.stopped)
    check_unused_anchors(&reader.anchors);
  names_free(&reader.anchors.by_name);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return reader.stopped ? NULL : root;
}
