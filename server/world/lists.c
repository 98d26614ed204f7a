#include "server/world/lists.h"

Spans split_list(const char *source) {
  Spans items = {0};
  Token token = token_at(source);
  const char *start = token.span.end;
  for (int depth = span_is(token.span, "["); depth && token.type != TOKEN_END;) {
    token = token_at(token.span.end);
    depth += span_is(token.span, "[") + span_is(token.span, "(") - span_is(token.span, "]") -
             span_is(token.span, ")");
    if (depth == span_is(token.span, ",")) {
      ARRAY_PUSH(items, ((Span){token_at(start).span.start, token.span.start}));
      start = token.span.end;
    }
  }
  if (!items.count || !span_is(token.span, "]") || token_at(token.span.end).type != TOKEN_END) {
    items.count = 0;
    ARRAY_PUSH(items, ((Span){source, source + strlen(source)}));
  }
  return items;
}
