// The language's keys, as tables. The loader holds files against them, and the JSON Schema for
// editors is made from them.
#pragma once

#include "server/load/node.h"

typedef struct Form Form;

typedef struct Key {
  const char *name; // NULL ends a table
  const Form *form;
  const char *help;
  bool required;
} Key;

typedef enum Scalar { SCALAR_REFUSED, SCALAR_ANY, SCALAR_INTEGER, SCALAR_BOOL } Scalar;

// What may stand at one place: any of a scalar, a list and a map.
struct Form {
  const char *name;     // in the JSON Schema; needed if it is used twice or holds itself
  const char *expected; // for messages
  Scalar scalar;
  const char *const *words; // all that the scalar may be; ends in NULL
  const Form *items;        // of a list
  const Key *keys;          // of a map
  const Key *shared_keys;   // more of them
  const Form *others;       // under any other key
  bool by_language;         // such a key must be a language
  const char *marker;       // a map without this key is instead of the form `unmarked`
  const Form *unmarked;
};

// A key at the top of a file that starts so is not read. It is a place for YAML's anchors.
#define IGNORED_PREFIX "x-"

extern const Form DOCUMENT_FORM;
extern const Form KIND_FORM;
extern const Form BLUEPRINT_FORM;
extern const Form TEXT_FORM;
// In the order of their enums.
extern const char *const SEEN_BY_WORDS[];
extern const char *const SEARCH_WORDS[];
extern const char *const PACE_WORDS[];
extern const char *const SALIENCY_WORDS[];
extern const char *const FIRE_WORDS[];

// Reports all that does not fit the form, and blanks it, so that what is compiled has the right shape.
void validate(Loader *loader, Node *node, const Form *form);
// In a table of keys, which may be NULL. NULL if it is not there.
const Key *find_key(const Key *keys, const char *name);
// The scalar's index among the words, whatever its letter case; -1 if it is none of them.
int word_index(const char *const *words, const char *text);
// Unlike word_index, it minds letter case.
bool is_among_keys(const char *const *keys, const char *key);
// 0, 1, or -1 if it is neither.
int parse_bool(const char *text);
// It takes `3.0` too, as programs write JSON so.
bool parse_integer(const char *text, int64_t *number);
