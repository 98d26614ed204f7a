// Moving through a Yarn file.
#include <ctype.h>
#include <stdio.h>

#include "server/load/yarn/syntax.h"

enum { TAB_WIDTH = 8 }; // as in Yarn Spinner

Place parser_place(YarnParser *parser) {
  for (; parser->placed < parser->at; parser->placed++)
    parser->place.column += ((unsigned char)*parser->placed & 0xC0) != 0x80;
  return parser->place;
}

void parser_fail(YarnParser *parser, const char *format, ...) {
  if (parser->has_failed)
    return;
  char message[600];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  report_error(parser->loader, parser_place(parser), "%s", message);
  parser->has_failed = true;
}

void parser_skip_spaces(YarnParser *parser) {
  while (*parser->at == ' ' || *parser->at == '\t')
    parser->at++;
}

static bool is_line_break(char character) {
  return character == '\n' || character == '\r';
}

bool parser_is_at_line_end(const YarnParser *parser) {
  return !*parser->at || is_line_break(*parser->at) || (parser->at[0] == '/' && parser->at[1] == '/');
}

static void begin_line(YarnParser *parser) {
  parser->at += parser->at[0] == '\r' && parser->at[1] == '\n' ? 2 : 1;
  parser->placed = parser->at;
  parser->place.line++;
  parser->place.column = 1;
  parser->has_failed = false;
  for (parser->indent = 0; *parser->at == ' ' || *parser->at == '\t'; parser->at++)
    parser->indent += *parser->at == '\t' ? TAB_WIDTH : 1;
}

void parser_advance(YarnParser *parser) {
  parser->blank_indent = UINT32_MAX;
  parser_skip_spaces(parser);
  while (parser->has_failed || parser_is_at_line_end(parser)) {
    parser->at += strcspn(parser->at, "\r\n");
    if (!*parser->at)
      return;
    begin_line(parser);
    if (is_line_break(*parser->at))
      parser->blank_indent = LESSER(parser->blank_indent, parser->indent);
  }
}

bool parser_take(YarnParser *parser, const char *symbol) {
  parser_skip_spaces(parser);
  if (*parser->at != *symbol || strncmp(parser->at, symbol, strlen(symbol)) != 0)
    return false;
  parser->at += strlen(symbol);
  return true;
}

static bool begins_name(char character) {
  return isalpha((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

const char *yarn_name_end(const char *text) {
  const char *end = text;
  while (begins_name(*end) || (end > text && isdigit((unsigned char)*end)))
    end++;
  return end;
}

bool parser_take_word(YarnParser *parser, const char *word) {
  parser_skip_spaces(parser);
  return *parser->at == *word && (size_t)(yarn_name_end(parser->at) - parser->at) == strlen(word) &&
         parser_take(parser, word);
}

const char *parser_take_name(YarnParser *parser) {
  parser_skip_spaces(parser);
  const char *start = parser->at;
  parser->at = yarn_name_end(start);
  return parser->at > start ? arena_substring(&parser->loader->arena, start, (size_t)(parser->at - start))
                            : NULL;
}
