// Copies from one state to another that numbers its kinds, fields, words and texts in its own way. These are
// matched by name, and entities have the same ids in both.
#pragma once
#include "proto/model/state.h"

// A whole state is copied by these two, in this order.
void transfer_entities(const State *from, State *to);
void transfer_cells(const State *from, State *to);

// Whether the two hold the same sort of cells.
bool fields_are_alike(const Field *first, const Field *second);

// For texts one by one.
typedef struct Transfer Transfer;

Transfer *transfer_new(const State *from, State *to);
void transfer_free(Transfer *transfer);
// From now on a text takes its translations from a pinned one of `to` with the same first language.
void transfer_adopt_translations(Transfer *transfer);
// Its number in `to`, for a cell of that field.
Value transfer_text(Transfer *transfer, const Field *field, Value text);
