// What players read in place of the names of kinds, fields and words, and of the engine's own English.
#pragma once
#include "proto/base/buffer.h"
#include "proto/model/schema.h"

#define PHRASE_BLANK "$what"

// NULL where the world gives none. Takes NULL.
static inline const char *label_in(Label label, uint32_t language) {
  return label ? label[language] : NULL;
}

// Appends the label, or else the name with spaces for underscores.
void label_show(Buffer *out, Label label, const char *name, uint32_t language);

// A word may have another label in each list that has it. A `type` without a list stands for all others.
void schema_label_word(Schema *schema, Type type, Value word, Label label);
Label schema_word_label(const Schema *schema, Type type, Value word);

// If so, players are shown only its fields that are `labelled`.
bool kind_has_labelled_field(const Kind *kind);

// As with gettext, code names a phrase by its English, so that it reads as what it says. What the world
// leaves alone comes back as it is.
const char *schema_phrase(const Schema *schema, uint32_t language, const char *english);
// Appends the text with `what` in place of each `blank`.
void blank_fill(Buffer *out, const char *text, const char *blank, const char *what);
// Appends what goes before the item at `index` in a list of `count`: nothing, a comma, or before the last
// one the world's word for "and", if it has one. A `count` of 0 is for a list that has no last item.
void list_separate(Buffer *out, const Schema *schema, uint32_t language, uint32_t index, uint32_t count);
// Appends a word such as "or" with the spaces that its script puts around it.
void list_conjoin(Buffer *out, const char *word);
