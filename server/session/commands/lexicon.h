// Finds the entities that a word may name, among the many that every player knows by name, such as rooms.
// It is a cache: it may offer too many, and whoever asks checks each.
#pragma once

#include "server/session/commands/words.h"
#include "server/sim/sim.h"

typedef struct Lexicon Lexicon;

Lexicon *lexicon_new(void);
void lexicon_free(Lexicon *lexicon);

// Takes in what has changed. All that the lexicon has given out is valid until this is next called.
void lexicon_refresh(Lexicon *lexicon, Sim *sim);
// Like words_split, but each string is split only once.
Words lexicon_split(Lexicon *lexicon, const char *string);
// Appends, in order of creation, the entities that are nowhere and have a name that the words may match.
void lexicon_find(const Lexicon *lexicon, Words typed, Entities *out);

// Calls `visit` with the words of each name that a player may type for the entity: its titles and aliases,
// its own name, and the names and labels of the kind that it is taken for and of that kind's ancestors.
typedef void NameVisit(void *context, Words name, uint32_t language, bool is_of_kind);
void lexicon_each_name(Lexicon *lexicon, const State *state, const Record *record, const Kind *kind,
                       NameVisit *visit, void *context);
// The number in a name such as `tree_7`, which is only that of its kind and a number; else NULL.
const char *name_number(const Record *record);
