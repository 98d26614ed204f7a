// How a host names an entity in a command.
#include "server/session/session.h"
#include "server/world/lexer.h"

#define BLANKS " \t\r\n"

static const char *without_quotes(Span string, Arena *arena) {
  char *name = arena_zeroed(arena, (size_t)(string.end - string.start));
  char *out = name;
  for (const char *at = string.start + 1; at < string.end - 1; at++) {
    at += *at == '\\';
    *out++ = *at;
  }
  return name;
}

static const char *name_of_id(const State *state, const char *written) {
  bool is_id = *written == '@' && !written[1 + strspn(written + 1, "0123456789")];
  const Record *record = is_id ? state_record(state, value_saturate(strtoll(written + 1, NULL, 10))) : NULL;
  return record ? record->name : written;
}

const char *command_take_name(const State *state, const char **text, const char *ends, Arena *arena) {
  const char *start = *text;
  const char *end = start + strcspn(start, ends);
  while (end > start && strchr(BLANKS, end[-1]))
    end--;
  const char *name = arena_substring(arena, start, (size_t)(end - start));
  Token token = token_at(start);
  // A quote that closes early, as in 'Tis O'Neil, is part of the name.
  if (token.type == TOKEN_STRING && token.span.end >= end) {
    name = without_quotes(token.span, arena);
    end = token.span.end;
  } else {
    name = arena_string(arena, name_of_id(state, name));
  }
  *text = end + strspn(end, BLANKS);
  return name;
}
