// What the kinds of a world learn and remember, and the engine's own fields in which they keep it.
#pragma once
#include "server/lang/expression.h"

enum { MAX_REMEMBERED = 4000, DEEDS_PER_MASK = 32 };

// Tables, by the entity that a belief is about, that hold what their owner believes of one field.
typedef struct BeliefTables {
  const Field *field;
  const Field *value;  // for a set or table: the number of its first row
  const Field *time;   // 1 + the tick at which it was true; `pos` and `at` share this and the next
  const Field *source; // who told it
  // The cells of a set or table are kept as rows with consecutive numbers.
  const Field *row_count;
  const Field *row_keys;   // by row
  const Field *row_values; // by row; NULL for a set
} BeliefTables;

typedef enum Familiarity { COMMON_KNOWLEDGE, LEARNED, KNOWN_AT_START } Familiarity;

typedef struct LearnedEntity {
  int32_t entity; // an index into world->entities
  Familiarity familiarity;
} LearnedEntity;

// A field that a kind has to find out, and of whom.
typedef struct Lesson Lesson;
struct Lesson {
  const BeliefTables *own;
  const BeliefTables *start; // the world's tables of starting values; NULL unless it `knows` some
  const Lesson *twin;        // `at` for `pos`, and the other way round
  uint8_t *by_kind;          // a Familiarity
  LIST(const LearnedEntity) entities;
  bool is_visible; // false of what others remember
};

// The mind of a kind, with all that it inherits.
typedef struct Mentality {
  LIST(Lesson) lessons;
  const Lesson **by_field;
  bool *tracks;      // by kind: whether it notes those that come into sight and leave it
  const Field *seen; // by entity: 1 + the tick at which that left its sight
  const Expr *forgets;

  uint32_t remembers;
  const Field *deeds;   // `memories.deeds`; NULL if it has none, as are the next
  const Field *tellers; // by deed, unless it saw that
  // Who it believes to remember what: by entity, a bit for each deed. `bits` has the number of a deed's bit.
  const Field *bits;
  LIST(const Field *const) masks;
} Mentality;

// What a field has to do with minds.
typedef struct FieldRole {
  bool is_learned;         // by some kind
  bool is_memory;          // it is a `memories.deeds`
  const Field *stands_for; // if it is the `value` of some mind's tables
} FieldRole;

typedef struct DeedFields {
  const Kind *kind; // `deed`; NULL if the world has none
  const Field *actor;
  const Field *where;
  const Field *time;
  const Field *real;
} DeedFields;

// A kind of deed that records an action.
typedef struct DeedRecipe {
  const Kind *kind;
  const Field *const *arguments; // a field for each of the action's parameters
} DeedRecipe;

typedef struct Minds {
  const Mentality **by_kind; // NULL for a kind without a mind; NULL as a whole if there is no mind
  FieldRole *roles;          // by field
  bool *is_tracked;          // by kind: by some mind
  LIST(const BeliefTables *const) tables; // of all minds
  LIST(const BeliefTables *const) starts; // of the world entity
  DeedFields deed;
} Minds;

static inline const Mentality *minds_of(const Minds *minds, const Kind *kind) {
  return minds->by_kind ? minds->by_kind[kind->index] : NULL;
}

static inline FieldRole minds_role(const Minds *minds, const Field *field) {
  return minds->roles ? minds->roles[field->index] : (FieldRole){0};
}

// The kind's `memories.deeds`, or NULL.
static inline const Field *minds_memory(const Minds *minds, const Kind *kind) {
  const Mentality *mentality = minds_of(minds, kind);
  return mentality ? mentality->deeds : NULL;
}

static inline bool minds_is_deed(const Minds *minds, const Kind *kind) {
  return minds->deed.kind && kind_is(kind, minds->deed.kind);
}

static inline bool field_is_place(const Field *field) {
  return field->index == FIELD_AT || field->index == FIELD_POS;
}
