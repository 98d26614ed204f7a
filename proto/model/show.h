// State as people and scripts read it.
#pragma once
#include <jansson.h>

#include "proto/model/state.h"

// For an entity that is named after its kind, the number in `tree_7`, or "" for `tree`; else NULL.
const char *name_after_kind(const Record *record);
// Appends what players call an entity.
void show_title(Buffer *out, const State *state, Entity entity, uint32_t language);
// Appends a value as an author writes it: 3, true, open, "text", ada, [4, 5], none.
void show_value(Buffer *out, const State *state, ValueType type, Value value);
// A whole field: 3, [ada, bo] or {ada: 2}. The order depends on no numbering, so equal fields read alike.
void show_cells(Buffer *out, const State *state, const Record *record, const Field *field);
// The same for cells that no entity has. A single field has one.
void show_pairs(Buffer *out, const State *state, const Field *field, const Pairs *pairs);
json_t *pairs_json(const State *state, const Field *field, const Pairs *pairs, uint32_t language);
json_t *value_json(const State *state, ValueType type, Value value, uint32_t language);
json_t *field_json(const State *state, const Record *record, const Field *field, uint32_t language);
// Its kind and fields, nested by group.
json_t *entity_json(const State *state, const Record *record, uint32_t language);
// Appends {"tick":…,"entities":{…}} and a line break.
void state_dump(Buffer *out, const State *state, Tick tick);
// These release the value.
void json_append(Buffer *out, json_t *value);
void json_print_line(json_t *value);
