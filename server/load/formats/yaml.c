#include <yaml.h>

#include "server/load/formats/formats.h"

typedef struct YamlReader {
  Loader *loader;
  const Source *source;
  yaml_parser_t parser;
  yaml_event_t event;
  bool stopped;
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

static Node *stop(YamlReader *reader, const char *what, int limit) {
  Place place = place_of(reader, reader->event.start_mark);
  report_error(reader->loader, place, "this is past the limit of %d %s", limit, what);
  reader->stopped = true;
  return node_new(reader->loader, NODE_SCALAR, place);
}

static bool is_decorated(const yaml_event_t *event) {
  if (event->type == YAML_SCALAR_EVENT)
    return event->data.scalar.anchor || event->data.scalar.tag;
  if (event->type == YAML_SEQUENCE_START_EVENT)
    return event->data.sequence_start.anchor || event->data.sequence_start.tag;
  return event->type == YAML_ALIAS_EVENT || event->data.mapping_start.anchor || event->data.mapping_start.tag;
}

static void report_decoration(YamlReader *reader) {
  bool may_be_prose = reader->event.type == YAML_SCALAR_EVENT || reader->event.type == YAML_ALIAS_EVENT;
  const char *trap = may_be_prose ? trap_at(reader, reader->event.start_mark) : NULL;
  report_error(
      reader->loader, place_of(reader, reader->event.start_mark), "%s",
      trap ? trap : "YAML's tags, anchors and aliases are not supported; share with `is` or `dialogue_sets`");
}

// Fills in the node from the current event, a scalar.
static void fill_scalar(YamlReader *reader, Node *node) {
  const yaml_event_t *event = &reader->event;
  const char *value = (const char *)event->data.scalar.value;
  size_t length = event->data.scalar.length;
  if (strlen(value) != length)
    report_error(reader->loader, node->place, "text cannot hold a NUL character");
  node->text = arena_copy(&reader->loader->arena, value, length + 1);
  node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  node->raw = pointer_to(reader, event->start_mark);
  if (node->raw)
    node->raw_length = (uint32_t)(pointer_to(reader, event->end_mark) - node->raw);
}

static Node *read_node(YamlReader *reader, uint32_t depth);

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
    Node *item = read_node(reader, depth + 1);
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

static void read_map(YamlReader *reader, Node *map, uint32_t depth) {
  Loader *loader = reader->loader;
  while (advance(reader) && reader->event.type != YAML_MAPPING_END_EVENT) {
    Node key = {.place = place_of(reader, reader->event.start_mark)};
    if (reader->event.type != YAML_SCALAR_EVENT || is_decorated(&reader->event)) {
      const char *trap = trap_at(reader, reader->event.start_mark);
      report_error(loader, key.place, "%s", trap ? trap : "a key must be a plain name");
      reader->stopped = true;
      return;
    }
    fill_scalar(reader, &key);
    if (!advance(reader))
      return;
    Node *value = read_node(reader, depth + 1);
    value->key = key.text;
    value->key_place = key.place;
    const Node *earlier = node_find(map, key.text);
    bool stands_alone = node_is_blank(value) && lacks_colon(&key);
    if (stands_alone && *name_end(key.text) == ':')
      report_joined_key(reader, map, &key);
    else if (stands_alone && is_plain_text(map->last))
      rejoin(reader, map->last, key.text, true);
    else if (earlier)
      report_twice(loader, key.text, earlier->key_place, key.place);
    else
      node_append(loader, map, value);
  }
}

// Reads what starts at the current event.
static Node *read_node(YamlReader *reader, uint32_t depth) {
  if (depth > MAX_NESTING)
    return stop(reader, "levels of nesting", MAX_NESTING);
  if (reader->loader->node_count >= MAX_NODES)
    return stop(reader, "values in one world", MAX_NODES);
  yaml_event_type_t type = reader->event.type;
  Node *node = node_new(reader->loader, NODE_SCALAR, place_of(reader, reader->event.start_mark));
  node->faulty = is_decorated(&reader->event);
  if (node->faulty)
    report_decoration(reader);
  if (type == YAML_SEQUENCE_START_EVENT) {
    node->type = NODE_LIST;
    read_list(reader, node, depth);
  } else if (type == YAML_MAPPING_START_EVENT) {
    node->type = NODE_MAP;
    read_map(reader, node, depth);
  } else if (!node->faulty) {
    fill_scalar(reader, node);
  }
  return node;
}

Node *read_yaml(Loader *loader, const Source *source) {
  YamlReader reader = {
      .loader = loader, .source = source, .text = source_text(source), .cursor = source_text(source)};
  yaml_parser_initialize(&reader.parser);
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source->data, source->size);
  Node *root = node_new(loader, NODE_SCALAR, (Place){source->path, 1, 1});
  while (advance(&reader) && reader.event.type != YAML_STREAM_END_EVENT) {
    if (reader.event.type != YAML_DOCUMENT_START_EVENT || !advance(&reader))
      continue;
    Node *document = read_node(&reader, 0);
    if (node_is_blank(root)) {
      root = document;
    } else if (!node_is_blank(document)) {
      report_error(loader, document->place,
                   "this is a second YAML document, after `---`; give it a file of its own");
      reader.stopped = true;
    }
  }
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return reader.stopped ? NULL : root;
}
