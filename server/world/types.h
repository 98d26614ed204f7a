// How the types of values relate to each other.
#pragma once
#include "proto/model/schema.h"

#define BOOL_TYPE ((Type){.base = TYPE_BOOL})
#define INT_TYPE ((Type){.base = TYPE_INT})
#define NUMBER_TYPE ((Type){.base = TYPE_NUMBER})
#define TEXT_TYPE ((Type){.base = TYPE_TEXT})
#define POSITION_TYPE ((Type){.base = TYPE_POSITION})
#define ENTITY_TYPE(of) ((Type){.base = TYPE_ENTITY, .kind = (of)})
#define ANY_ENTITY_TYPE(schema) ENTITY_TYPE((schema)->kinds.items[ROOT_KIND])

// Whether an entity can be of both.
static inline bool kinds_meet(const Kind *a, const Kind *b) {
  return kind_is(a, b) || kind_is(b, a);
}

bool type_has_word(Type type, Value word);
// Whether a value can be of both.
bool types_meet(Type a, Type b);
// The same, or one is an int and the other a number.
static inline bool types_compare(Type a, Type b) {
  return types_meet(a, b) || (type_is_numeric(a.base) && type_is_numeric(b.base));
}
// Whether every value of `part` is one of `whole`.
bool type_covers(Type whole, Type part);
// The narrowest type that covers two of one base.
Type types_join(Arena *arena, Type a, Type b);
// For messages: "a number", "one of `open`, `closed`", "an entity of kind `room`".
const char *type_describe(Arena *arena, const Schema *schema, Type type);
