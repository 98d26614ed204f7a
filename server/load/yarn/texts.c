// Parses the text of lines, options and commands, and gives lines their ids.
#include <ctype.h>

#include "server/load/yarn/syntax.h"
#include "server/world/lists.h"
#include "server/world/markup.h"

static void end_literal(YarnParser *parser) {
  Buffer *literal = &parser->yarn->literal;
  if (literal->size)
    ARRAY_PUSH(parser->yarn->pieces, (YarnPiece){.literal = arena_substring(&parser->loader->world->arena,
                                                                            literal->data, literal->size)});
  buffer_truncate(literal, 0);
}

// `[select value={$x} …` gets quotes, so that it also works for a string that is empty or has spaces.
static void parse_insertion(YarnParser *parser, bool is_in_tag) {
  Buffer *literal = &parser->yarn->literal;
  bool is_property = is_in_tag && literal->size && literal->data[literal->size - 1] == '=';
  buffer_add(literal, is_property ? MARKUP_VALUE : "");
  end_literal(parser);
  parser->at++;
  const YarnExpr *expr = parse_yarn_expression(parser);
  ARRAY_PUSH(parser->yarn->pieces, (YarnPiece){.expr = expr});
  if (!parser_take(parser, "}"))
    parser_fail(parser, "expected `}`; for a brace in the text, write `\\{`");
  buffer_add(literal, is_property ? MARKUP_VALUE : "");
}

// Those that markup has a meaning for are left to it.
static void parse_escape(YarnParser *parser) {
  char escaped = parser->at[1];
  bool is_ours = escaped && strchr("<>{}#/", escaped);
  bool is_pair = is_ours || (escaped && strchr("\\[]:", escaped));
  buffer_append(&parser->yarn->literal, parser->at + is_ours, is_pair && !is_ours ? 2 : 1);
  parser->at += is_pair ? 2 : 1;
}

static bool ends_text(const YarnParser *parser) {
  return parser_is_at_line_end(parser) || *parser->at == '#' ||
         (parser->at[0] == '<' && parser->at[1] == '<');
}

bool is_time_or_link(const char *colon, const char *after) {
  return (isdigit((unsigned char)colon[-1]) && isdigit((unsigned char)*after)) ||
         strncmp(after, "\\/", 2) == 0;
}

// A colon that nothing follows names no speaker.
static bool ends_speaker(const YarnParser *parser, const char *start) {
  YarnParser rest = *parser;
  rest.at++;
  parser_skip_spaces(&rest);
  return parser->at > start && !is_time_or_link(parser->at, parser->at + 1) && !ends_text(&rest);
}

static YarnText *begin_text(YarnParser *parser) {
  parser_skip_spaces(parser);
  YarnText *text = ARENA_NEW(&parser->loader->arena, YarnText);
  text->line.place = parser_place(parser);
  parser->yarn->pieces.count = 0;
  buffer_truncate(&parser->yarn->literal, 0);
  return text;
}

static size_t trimmed_length(const char *start, size_t length) {
  while (length && (start[length - 1] == ' ' || start[length - 1] == '\t'))
    length--;
  return length;
}

static void end_text(YarnParser *parser, YarnText *text, const char *start) {
  Buffer *literal = &parser->yarn->literal;
  buffer_truncate(literal, trimmed_length(literal->data, literal->size));
  end_literal(parser);
  ARENA_KEEP(&parser->loader->arena, text->pieces, parser->yarn->pieces);
  text->line.source =
      arena_substring(&parser->loader->arena, start, trimmed_length(start, (size_t)(parser->at - start)));
  if (parser->at - start > MAX_YARN_LINE)
    parser_fail(parser, "a line is limited to %d KiB", MAX_YARN_LINE >> 10);
}

YarnText *parse_yarn_text(YarnParser *parser, bool is_option) {
  YarnText *text = begin_text(parser);
  text->line.is_option = is_option;
  Buffer *literal = &parser->yarn->literal;
  const char *start = parser->at;
  bool is_in_tag = false;
  bool may_name_speaker = !is_option;
  for (;;) {
    size_t plain = strcspn(parser->at, "\r\n#<{\\/:[]");
    buffer_append(literal, parser->at, plain);
    parser->at += plain;
    if (parser->has_failed || ends_text(parser))
      break;
    if (*parser->at == '{') {
      parse_insertion(parser, is_in_tag);
    } else if (*parser->at == '\\') {
      parse_escape(parser);
    } else if (*parser->at == ':' && may_name_speaker && !is_in_tag && ends_speaker(parser, start)) {
      text->line.speaker =
          arena_substring(&parser->loader->arena, start, trimmed_length(start, (size_t)(parser->at - start)));
      may_name_speaker = false;
      buffer_add(literal, MARKUP_SPEAKER);
      parser->at++;
    } else {
      is_in_tag = *parser->at == '[' || (is_in_tag && *parser->at != ']');
      buffer_append(literal, parser->at++, 1);
    }
  }
  end_text(parser, text, start);
  const char *link = strstr(text->line.source, "[[");
  if (link && strstr(link, "]]") && (link == text->line.source || link[-1] != '\\'))
    report_error(parser->loader, text->line.place,
                 "`[[…]]` is Yarn 1; write an option with `->`, and `<<jump NODE>>` under it");
  return text;
}

YarnText *parse_yarn_command(YarnParser *parser) {
  YarnText *text = begin_text(parser);
  const char *start = parser->at;
  while (!parser->has_failed && *parser->at && !strchr("\r\n", *parser->at) &&
         strncmp(parser->at, ">>", 2) != 0) {
    if (*parser->at == '{')
      parse_insertion(parser, false);
    else
      buffer_append(&parser->yarn->literal, parser->at++, 1);
  }
  end_text(parser, text, start);
  return text;
}

void parse_hashtags(YarnParser *parser, YarnText *text) {
  Arena *arena = &parser->loader->world->arena;
  parser->yarn->tags.count = 0;
  while (!parser->has_failed && parser_take(parser, "#")) {
    parser_skip_spaces(parser);
    size_t length = strcspn(parser->at, " \t\r\n#<");
    if (length)
      ARRAY_PUSH(parser->yarn->tags, arena_substring(arena, parser->at, length));
    parser->at += length;
  }
  if (text && parser->yarn->tags.count)
    ARENA_KEEP(arena, text->tags, parser->yarn->tags);
}

const char *name_by_content(Loader *loader, const char *node, uint64_t hash) {
  enum { DIGITS = 8 };
  uint64_t key = hash_combine(hash_string(node), (uint32_t)hash);
  uint64_t repeats = map_get(&loader->yarn->repeats, key) + 1;
  map_put(&loader->yarn->repeats, key, repeats);
  char *name = arena_take(&loader->arena, strlen(node) + DIGITS + 2);
  char *digits = stpcpy(stpcpy(name, node), "-");
  for (int i = 0; i < DIGITS; i++)
    digits[i] = "0123456789abcdef"[hash >> 4 * i & 15];
  digits[DIGITS] = 0;
  return repeats > 1 ? arena_format(&loader->arena, "%s-%u", name, (uint32_t)repeats) : name;
}

void register_line(YarnParser *parser, YarnText *text) {
  Loader *loader = parser->loader;
  YarnLine *line = &text->line;
  line->node = parser->node->title;
  EACH(tag, text->tags) {
    bool is_shadow = strncmp(*tag, "shadow:", strlen("shadow:")) == 0;
    if (!is_shadow && strncmp(*tag, "line:", strlen("line:")) != 0)
      continue;
    if (line->id || text->shadowed)
      report_error(loader, line->place, "a line has at most one `#line:` or `#shadow:` tag");
    if (is_shadow)
      text->shadowed = arena_format(&loader->arena, "line:%s", *tag + strlen("shadow:"));
    else
      line->id = *tag;
  }
  const YarnText *first = line->id ? names_get(&parser->yarn->lines_by_id, line->id) : NULL;
  if (first)
    report_twice(loader, arena_format(&loader->arena, "#%s", line->id), first->line.place, line->place);
  else if (line->id)
    names_put(&parser->yarn->lines_by_id, line->id, text);
  else
    line->id = name_by_content(loader, line->node, hash_string(line->source));
  if (text->shadowed)
    ARRAY_PUSH(parser->yarn->shadows, text);
  else
    ARRAY_PUSH(parser->yarn->lines, line);
}

void check_shadows(Loader *loader) {
  EACH(entry, loader->yarn->shadows) {
    const YarnText *shadow = *entry;
    const YarnText *original = names_get(&loader->yarn->lines_by_id, shadow->shadowed);
    if (!original)
      report_error(loader, shadow->line.place, "there is no `#%.200s` for this to shadow", shadow->shadowed);
    else if (strcmp(original->line.source, shadow->line.source) != 0)
      report_error(loader, shadow->line.place, "a shadow has the same text as its line, which is at %s:%u",
                   shown_path(loader, original->line.place.file), original->line.place.line);
    EACH(piece, shadow->pieces)
      if (piece->expr)
        report_error(loader, piece->expr->place, "a shadow line has no expressions");
  }
}

YarnPieces parse_translation(Loader *loader, const YarnLine *line, const Node *translation) {
  const char *source = keep_string(loader, translation->text);
  YarnParser parser = {loader, loader->yarn,       names_get(&loader->yarn->nodes, line->node),
                       source, translation->place, .placed = source};
  // Where the original names no speaker, a colon is only a colon, as it is in an option.
  const YarnText *text = parse_yarn_text(&parser, !line->speaker);
  if (parser.at[strspn(parser.at, " \t\r\n")])
    parser_fail(&parser, "a Yarn line ends here; in the text, write `\\#`, `\\<` and `\\/`");
  return parser.has_failed ? (YarnPieces){0} : text->pieces;
}

YarnLines yarn_lines(const Loader *loader) {
  return loader->yarn ? (YarnLines){loader->yarn->lines.items, loader->yarn->lines.count} : (YarnLines){0};
}

Node *yarn_effect_list(Loader *loader, const YarnLine *command) {
  Node *list = node_new(loader, NODE_LIST, command->place);
  Spans items = split_list(command->source);
  EACH(item, items) {
    const char *source = arena_substring(&loader->arena, item->start, (size_t)(item->end - item->start));
    Node *scalar = node_scalar(loader, source, place_after(command->place, command->source, item->start));
    scalar->raw = source;
    scalar->raw_length = (uint32_t)strlen(source);
    scalar->plain = true;
    node_append(loader, list, scalar);
  }
  ARRAY_FREE(items);
  return list;
}

YarnLines yarn_effects(const Loader *loader) {
  return loader->yarn ? (YarnLines){loader->yarn->effects.items, loader->yarn->effects.count}
                      : (YarnLines){0};
}
