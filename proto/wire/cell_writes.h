// Values that a host writes to cells. Fields and words go by name, so the same writes fit a reloaded world. A
// client gathers them until it sends them, and a session until its next tick. Each keeps only a cell's
// latest.
#pragma once
#include "proto/model/state.h"
#include "proto/wire/pack.h"

typedef enum DatumType {
  DATUM_NONE,
  DATUM_BOOL,
  DATUM_INT,
  DATUM_REAL,
  DATUM_VECTOR,
  DATUM_STRING
} DatumType;

// A value as a host gives it. What it means depends on the field: an int may be an entity, a string a word.
typedef struct Datum {
  DatumType type;
  union {
    int32_t whole; // also a bool
    float real;
    float vector[3];
    const char *string;
  };
} Datum;

typedef struct CellWrite {
  Entity entity;
  uint32_t field; // from cell_writes_field
  Datum key;      // of a set or table; else DATUM_NONE
  Datum value;
} CellWrite;

// A zeroed one is empty.
typedef struct CellWrites {
  ARRAY(CellWrite) all; // in the order in which their cells were first written; it owns their strings
  ARRAY(char *) fields;
  Map fields_by_name;
  Map places;    // by a cell's hash: 1 + its index in `all`
  uint32_t next; // the index after that of the latest write
  // Before the last clearing, `all` had this many. They are still in its memory and in `places`, for as long
  // as the cells come in the same order again.
  uint32_t earlier;
} CellWrites;

// The number of a field's name, which is above 0 and stays the same until the writes are freed.
uint32_t cell_writes_field(CellWrites *writes, const char *name);

static inline const char *cell_writes_field_name(const CellWrites *writes, uint32_t field) {
  return writes->fields.items[field - 1];
}

// Copies its strings.
void cell_writes_add(CellWrites *writes, const CellWrite *write);

// The same for a single field and a value that is no string. A game writes the same cells in the same order
// frame after frame, so the cell after the latest is tried first.
static inline void cell_writes_put(CellWrites *writes, Entity entity, uint32_t field, Datum value) {
  CellWrite *next =
      writes->next < GREATER(writes->all.count, writes->earlier) ? &writes->all.items[writes->next] : NULL;
  if (!next || next->entity != entity || next->field != field || next->key.type != DATUM_NONE ||
      next->value.type == DATUM_STRING) {
    cell_writes_add(writes, &(CellWrite){entity, field, .value = value});
    return;
  }
  next->value = value;
  writes->next++;
  writes->all.count = GREATER(writes->all.count, writes->next);
}
void cell_writes_clear(CellWrites *writes);
void cell_writes_free(CellWrites *writes);

// As the `write` of docs/protocol.md: a list of [field, entities, values] or [field, entities, values, keys].
void pack_cell_writes(Buffer *out, const CellWrites *writes);
// Adds them. False, having added only those before it, if one has another form.
bool unpack_cell_writes(const Packed *packed, CellWrites *writes, Error *error);

void pack_datum(Buffer *out, const Datum *datum);
// A string is put in the arena. False if it is no datum.
bool unpack_datum(const Packed *packed, Arena *arena, Datum *datum);
// A string points into the state or its schema.
Datum datum_of_value(const State *state, ValueType type, Value value);
